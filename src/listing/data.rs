//! Writes the data of an image: objects under their symbols, constants under labels that the later
//! steps name by content, and jump tables as lists of labels.

use super::image::{self, Pointer, PointerKind, Referent};
use super::line::{section_name, symbol, with_addend};
use super::places::{Place, Places};
use std::ops::Range;

/// A longer run of zeros is written as one line.
const ZERO_RUN: usize = 16;
const ENTRY_BYTES: u8 = 4;

fn directive(bytes: u8) -> &'static str {
    match bytes {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

/// Statements for the jump tables among the constants `used` that lead into `code`.
pub fn tables(places: &mut Places, used: &[Place], code: &[Range<Place>]) -> Vec<String> {
    let mut statements = Vec::new();
    for &table in used {
        let Some(section) = places.data(table).filter(|_| !places.tables.contains_key(&table))
        else {
            continue;
        };
        let next = places
            .constants
            .range(table.plus(1)..)
            .next()
            .filter(|next| next.section == table.section);
        let end = next.map_or(section.end(), |next| next.address);
        let (mut at, mut entries) = (table, Vec::new());
        let mut is_whole = true;
        while at.address < end
            && let Some((target, bytes, is_relative)) = entry(places, section, table, at)
        {
            let is_inside = code.iter().any(|code| code.contains(&target));
            let name = if is_inside && places.is_instruction(target) {
                places.label(target)
            } else if code.iter().any(|code| code.end == target) {
                // A case that cannot happen.
                "function_end".to_owned()
            } else {
                is_whole = !places.is_in_loose_part(target);
                break;
            };
            entries.push((name, bytes, is_relative));
            at = at.plus(bytes.into());
        }
        if entries.len() < 2 || !is_whole {
            continue;
        }
        places.tables.insert(table, at.address);
        let label = places.label(table);
        statements
            .extend([format!(".section {}", section_name(&section.name)), format!("{label}:")]);
        for (name, bytes, is_relative) in entries {
            let base = if is_relative { format!("-{label}") } else { String::new() };
            statements.push(format!("{} {name}{base}", directive(bytes)));
        }
    }
    statements
}

/// Reads `at` as a table's entry: its target, its bytes, and whether it counts from the table.
fn entry(
    places: &Places,
    section: &image::Section,
    table: Place,
    at: Place,
) -> Option<(Place, u8, bool)> {
    let Some(pointers) = section.pointers.get(&at.address) else {
        let address = table.address.wrapping_add_signed(places.stored(at, ENTRY_BYTES)?);
        return places.is_linked.then(|| (places.locate(0, address), ENTRY_BYTES, true));
    };
    let target = places.target(pointers.first()?, at)?;
    match &pointers[..] {
        [pointer] if pointer.kind == PointerKind::Relative && pointer.bytes > 0 => {
            Some((target.plus(table.address.wrapping_sub(at.address) as i64), pointer.bytes, true))
        }
        // Counted from some other base, which the code adds.
        [pointer] if pointer.bytes > 0 => Some((target, pointer.bytes, false)),
        [first, second] if places.target(second, at)? == table => {
            Some((target, difference_bytes(places, first, second)?, true))
        }
        _ => None,
    }
}

fn difference_bytes(places: &Places, first: &Pointer, second: &Pointer) -> Option<u8> {
    let (PointerKind::Other(add), PointerKind::Other(subtract)) = (first.kind, second.kind) else {
        return None;
    };
    places.format.differences.get(&format!("{add} {subtract}")).copied().filter(|&bytes| bytes > 0)
}

/// All data that is not written with a function, a statement to a line.
pub fn write(places: &mut Places, line: &mut dyn FnMut(&str)) {
    let mut sections: Vec<(usize, &image::Section)> = places
        .sections()
        .filter(|(_, section)| section.is_loaded && !section.is_code && section.size > 0)
        .filter(|(_, section)| !places.is_generated(&section.name))
        .collect();
    sections.sort_by_key(|(_, section)| &section.name);
    // What pointers refer to must have its label before any section is cut up.
    for &(number, section) in &sections {
        for (&address, pointers) in &section.pointers {
            pointer(places, Place { section: number, address }, pointers);
        }
    }
    for (number, section) in sections {
        let mut heading = Some(format!("\t.section {}", section_name(&section.name)));
        let line = &mut |text: &str| {
            heading.take().iter().map(|h| &**h).chain([text]).for_each(&mut *line)
        };
        let cuts = cuts(places, number, section);
        for (index, &start) in cuts.iter().enumerate() {
            let end = cuts.get(index + 1).copied().unwrap_or(section.end());
            object(places, section, Place { section: number, address: start }, end, line);
        }
    }
    for (name, value) in places.image.iter().flat_map(|image| &image.absolute) {
        line(&format!("\t.set {}, {value}", symbol(name)));
    }
    for (name, size) in places.image.iter().flat_map(|image| &image.common) {
        line(&format!("\t.comm {}, {size}", symbol(name)));
    }
}

/// The addresses at which something starts or ends.
fn cuts(places: &Places, number: usize, section: &image::Section) -> Vec<u64> {
    let all = Place { section: number, address: section.address }..=Place {
        section: number,
        address: section.end(),
    };
    let mut cuts = vec![section.address];
    for (start, (_, size)) in places.named.range(all.clone()) {
        cuts.extend([start.address, start.address.saturating_add(*size).min(section.end())]);
    }
    cuts.extend(places.constants.range(all.clone()).map(|place| place.address));
    cuts.extend(places.tables.range(all).map(|(_, &end)| end));
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// The lines that say who else can see a symbol.
pub fn visibility(found: &image::Symbol, name: &str) -> Option<String> {
    let directive = if found.is_weak { ".weak" } else { ".globl" };
    found.is_global.then(|| format!("{directive} {name}"))
}

fn object(
    places: &mut Places,
    section: &image::Section,
    start: Place,
    end: u64,
    line: &mut dyn FnMut(&str),
) {
    let stored = section.bytes_at(start.address);
    let length = usize::try_from(end.saturating_sub(start.address)).unwrap_or(usize::MAX);
    let stored = &stored[..stored.len().min(length)];
    let has_pointers =
        section.pointers.range(start.address..end.max(start.address)).next().is_some();
    let is_inside = places.named.range(..start).next_back().is_some_and(|(before, (_, size))| {
        before.section == start.section && start.address - before.address < *size
    });
    let named = places.named.get(&start).map(|(name, _)| name.clone());
    if let Some(name) = &named {
        let from = section.symbols.partition_point(|found| found.address < start.address);
        let here =
            section.symbols[from..].iter().take_while(|found| found.address == start.address);
        for found in here.filter(|found| {
            found.is_global && !places.format.startup.matches(found.name.as_bytes())
        }) {
            let own = symbol(&found.name);
            visibility(found, &own).iter().for_each(|text| line(&format!("\t{text}")));
            if !name.starts_with(&own) {
                line(&format!("\t.set {own}, {name}"));
            }
        }
        line(&format!("{name}:"));
    } else if places.tables.contains_key(&start) {
        return;
    } else if !is_inside {
        let is_padding = !has_pointers && stored.iter().all(|&byte| byte == 0);
        if is_padding && !places.constants.contains(&start) {
            return;
        }
        line(&format!("{}:", places.label(start)));
    }
    let mut at = start.address;
    for (&address, pointers) in section.pointers.range(start.address..end.max(start.address)) {
        plain(places, section, at..address.max(at), false, line);
        let (text, bytes) = pointer(places, Place { address, ..start }, pointers);
        text.lines().for_each(|text| line(&format!("\t{text}")));
        at = at.max(address.saturating_add(bytes.into()));
    }
    plain(places, section, at..end.max(at), named.is_none() && !has_pointers, line);
}

/// The statements for the relocations at `at`, and how many bytes they stand for.
fn pointer(places: &mut Places, at: Place, pointers: &[Pointer]) -> (String, u8) {
    let mut name = |pointer: &Pointer| match (places.target(pointer, at), &pointer.referent) {
        (Some(target), _) => places.name_or_offset(target),
        (_, Referent::Symbol(name)) => with_addend(&symbol(name), places.addend(pointer, at)),
        _ => places.addend(pointer, at).to_string(),
    };
    let names: Vec<String> = pointers.iter().map(&mut name).collect();
    if let [first, second] = pointers
        && let Some(bytes) = difference_bytes(places, first, second)
    {
        return (format!("{} {}-({})", directive(bytes), names[0], names[1]), bytes);
    }
    match pointers {
        [Pointer { kind, bytes: bytes @ (1 | 2 | 4 | 8), .. }]
            if !matches!(kind, PointerKind::Other(_)) =>
        {
            let base = if *kind == PointerKind::Relative { "-." } else { "" };
            (format!("{} {}{base}", directive(*bytes), names[0]), *bytes)
        }
        _ => {
            let describe = |(pointer, name): (&Pointer, &String)| match pointer.kind {
                PointerKind::Other(number) => format!(".reloc ., {number}, {name}\n"),
                PointerKind::Relative => format!(".reloc ., relative, {name}\n"),
                PointerKind::Absolute => format!(".reloc ., absolute, {name}\n"),
            };
            (pointers.iter().zip(&names).map(describe).collect(), 0)
        }
    }
}

/// With `is_constant`, the zeros that follow a string are padding.
fn plain(
    places: &Places,
    section: &image::Section,
    range: Range<u64>,
    is_constant: bool,
    line: &mut dyn FnMut(&str),
) {
    let stored = section.bytes_at(range.start);
    let length = range.end - range.start;
    let mut rest = &stored[..stored.len().min(usize::try_from(length).unwrap_or(usize::MAX))];
    let unstored = length - rest.len() as u64;
    let is_little_endian = places.image.is_none_or(|image| image.is_little_endian);
    while !rest.is_empty() {
        let zeros = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == 0).count();
        let is_text = |byte: &&u8| byte.is_ascii_graphic() || b" \t\n\r".contains(byte);
        let text = rest.iter().take_while(is_text).count();
        let ends = zeros(&rest[text..]);
        // A small number in a table looks like a character.
        let is_string = ends > 0
            && (text >= 4
                || is_constant
                    && text > 0
                    && (text + ends == rest.len() || ends == 1)
                    && !(text == 1 && ends == 3));
        let used = if is_string {
            let escaped = rest[..text].escape_ascii().to_string().replace("\\'", "'");
            line(&format!("\t.string \"{escaped}\""));
            if is_constant && text + ends == rest.len() { rest.len() } else { text + 1 }
        } else if zeros(rest) >= ZERO_RUN {
            let run = zeros(rest) / 4 * 4;
            line(&format!("\t.zero {run}"));
            run
        } else if let Some(&word) = rest.first_chunk() {
            let value =
                if is_little_endian { i32::from_le_bytes(word) } else { i32::from_be_bytes(word) };
            line(&format!("\t.long {value}"));
            word.len()
        } else {
            line(&format!("\t.byte {}", rest[0]));
            1
        };
        rest = &rest[used..];
    }
    if unstored > 0 {
        line(&format!("\t.zero {unstored}"));
    }
}
