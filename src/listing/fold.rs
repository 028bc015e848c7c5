//! Puts symbols and labels in place of the addresses and relocations of one function.

use super::code::{Instruction, Relocation};
use super::columns::Target;
use super::image::Referent;
use super::line::{number, symbol, symbol_and_addend, with_addend};
use super::places::{Access, Place, Places};
use super::reach::Use;
use crate::rules::listing::{Field, Format, Relocations};
use crate::rules::schema::listing::Base;

/// A return address is set up within this many instructions of its call.
const MAX_CALL_DISTANCE: usize = 64;

/// Gives whether some operand evidently waits for a relocation that the listing lacks.
pub fn fold(places: &mut Places, function: usize, code: &mut [Instruction]) -> bool {
    let Place { section, address: start } = places.start(function);
    find_homes(places, section, code);
    let mut lacks_relocations = super::pairs::join(places, section, code);
    lacks_relocations |= super::counter::join(places, section, code);
    name_returns(places, section, code);
    for index in 0..code.len() {
        let (instruction, later) = code[index..].split_first_mut().expect("the index is in range");
        let has_address = !instruction.is_done && instruction.target.is_some();
        if !has_address && instruction.relocations.is_empty() {
            continue;
        }
        places.access = access(places.format, &instruction.text);
        places.note_own_address(start, instruction);
        let mut unknown = Vec::new();
        for relocation in std::mem::take(&mut instruction.relocations) {
            if let Some(text) = relocated(places, instruction, &relocation, later.first_mut()) {
                instruction.resolve(text);
            } else {
                unknown.push(relocation);
            }
        }
        if !unknown.is_empty() {
            keep_relocations(places, instruction, &unknown);
        } else if let Some(distance) =
            own_distance(instruction).filter(|_| may_lack_relocation(places, instruction))
        {
            lacks_relocations = true;
            instruction
                .finish(instruction.with_target(&distance).unwrap_or(instruction.text.to_string()));
        } else if let Some(text) = resolved(places, section, instruction) {
            let is_foreign =
                |target: &Target| places.is_foreign(symbol_and_addend(target.symbol).0);
            lacks_relocations |= may_lack_relocation(places, instruction)
                && instruction.target.as_ref().is_some_and(is_foreign);
            instruction.resolve(text);
        }
    }
    note_unresolved(places, section, code);
    if places.is_absolute() {
        super::absolute::name_numbers(places, code);
    }
    if let Some(got) =
        places.format.got.as_ref().filter(|_| places.is_linked && places.image.is_some())
    {
        super::got::name_offsets(places, got, code);
    }
    lacks_relocations
}

/// What an instruction does with an address among its operands.
pub fn access(format: &Format, text: &str) -> Access {
    match format.accesses.iter().find(|(pattern, _)| pattern.matches(text)) {
        Some(&(_, Some(bytes))) => Access::Bytes(bytes),
        Some((_, None)) => Access::Address,
        None if format.jumps.matches(text) || format.calls.matches(text) => Access::Jump,
        None => Access::Address,
    }
}

/// Asks the image which local symbol each relocation means.
fn find_homes(places: &Places, section: usize, code: &mut [Instruction]) {
    let Some(read) = places.section(section) else { return };
    for instruction in code {
        for relocation in &mut instruction.relocations {
            let pointers = read.pointers.get(&relocation.address).into_iter().flatten();
            let mut named =
                pointers.filter(|pointer| !matches!(pointer.referent, Referent::Address));
            relocation.home = match (named.next(), named.next()) {
                (Some(pointer), None)
                    if matches!(pointer.referent, Referent::Place(..) | Referent::Section(_)) =>
                {
                    places.home(pointer)
                }
                _ => None,
            };
        }
    }
}

/// Notes the data that the instructions may use by a number, and not by a name.
fn note_unresolved(places: &mut Places, section: usize, code: &[Instruction]) {
    let format = places.format;
    let own_section = &places.unit.sections[section].name;
    for rule in &format.reaches {
        let found = code.iter().flat_map(|one| rule.pattern.all(&one.text));
        let mut names: Vec<String> = found
            .map(|found| found.expanded(&rule.with, own_section.trim_start_matches(".text.")))
            .collect();
        names.sort_unstable();
        names.dedup();
        places.uses.extend(names.into_iter().map(Use::Listed));
    }
    let Some(image) = places.image.filter(|image| image.is_linked) else { return };
    let is_unresolved = |at: usize| {
        let fits = |field: &Field| {
            let is_next = |then| code.get(at + 1).is_some_and(|next| is_plain(next, then));
            field.pattern.matches(&code[at].text) && field.then.as_ref().is_none_or(is_next)
        };
        let is_half =
            image.is_absolute && !code[at].is_constant && format.halves.matches(&code[at].text);
        (!code[at].is_symbolic || format.calls.matches(&code[at].text))
            && (is_half || format.unresolved.iter().any(fits))
    };
    if places.is_guessed(section) || (0..code.len()).any(is_unresolved) {
        places.uses.push(Use::Everything);
    }
}

/// `.+N`, if it seems to refer to itself or to what follows, as an operand of zero does.
fn own_distance(instruction: &Instruction) -> Option<String> {
    let (target, start) = (instruction.target.as_ref()?.address, instruction.address);
    (start..=instruction.end).contains(&target).then(|| format!(".+{}", target - start))
}

fn may_lack_relocation(places: &Places, instruction: &Instruction) -> bool {
    let format = places.format;
    places.image.is_none()
        && !places.unit.has_relocations
        && !format.relocations.is_empty()
        && (!places.is_linked || format.calls.matches(&instruction.text))
}

fn resolved(places: &mut Places, section: usize, instruction: &Instruction) -> Option<String> {
    let (format, target) = (places.format, instruction.target.as_ref()?);
    if target.operand.is_some() {
        return instruction.with_target(&places.annotated(section, target.address, target.symbol));
    }
    let (field, found) =
        format.relative.iter().find_map(|f| Some((f, f.pattern.find(&instruction.text)?)))?;
    Some(found.replaced(&field.with, &places.annotated(section, target.address, target.symbol)))
}

/// Puts labels in place of the constants that tell a subroutine where to go back to.
fn name_returns(places: &Places, section: usize, code: &mut [Instruction]) {
    let format = places.format;
    if format.returns.is_empty() {
        return;
    }
    let mut are_all_named = true;
    for call in 0..code.len() {
        if !format.calls.matches(&code[call].text) {
            continue;
        }
        let place = Place { section, address: code[call].end };
        let named = |instruction: &Instruction| {
            format.returns.iter().find_map(|field| {
                let found = field.pattern.find(&instruction.text)?;
                (number(found.get(field.number?))? as u64 == place.address
                    && places.is_instruction(place))
                .then(|| found.replaced(&field.with, &places.label(place)))
            })
        };
        let mut before = code[..call].iter_mut().rev().take(MAX_CALL_DISTANCE);
        match before.find_map(|instruction| Some((named(instruction)?, instruction))) {
            Some((text, instruction)) => instruction.finish(text),
            None => are_all_named = false,
        }
    }
    if are_all_named && code.first().is_some_and(|first| format.entry.matches(&first.text)) {
        for instruction in code {
            instruction.rewrite(&format.in_entry);
        }
    }
}

/// `None` if the rules do not know the relocation, or not in this instruction.
fn relocated(
    places: &mut Places,
    instruction: &Instruction,
    relocation: &Relocation,
    next: Option<&mut Instruction>,
) -> Option<String> {
    let format = places.format;
    let (rule, spelling) = format.relocations.iter().find_map(|rule| {
        let mut kinds = rule.kinds.iter().filter(|_| !relocation.is_odd);
        Some((rule, &kinds.find(|(kinds, _)| kinds.matches(relocation.kind.as_bytes()))?.1))
    })?;
    let mut addend = relocation.addend.wrapping_add(implied_addend(rule, instruction, relocation)?);
    let mut name = relocation.symbol;
    // Mach-O may name just a section, and the instruction then has the address in it.
    if let Some(section) = relocation.home.and_then(|home| places.section(home.section))
        && section.name.rsplit_once(',').is_some_and(|(_, own)| own == name)
    {
        (name, addend) = (&section.name, instruction.target.as_ref()?.address as i64);
    }
    let mut spelled = |stored: i64| match spelling.contains("{}") {
        true => spelling
            .replace("{}", &places.reference(name, relocation.home, addend.wrapping_add(stored))),
        false => spelling.clone(),
    };
    if instruction.target.as_ref().is_some_and(|target| target.operand.is_some()) {
        return instruction.with_target(&spelled(0));
    }
    let applies = |field: &&Field| {
        let is_next = |then| next.as_ref().is_some_and(|next| is_plain(next, then));
        field
            .last
            .is_none_or(|bytes| relocation.address.wrapping_add(bytes.into()) == instruction.end)
            && field.then.as_ref().is_none_or(is_next)
    };
    let mut fields = rule.fields.iter().filter(applies);
    let (field, found) =
        fields.find_map(|field| Some((field, field.pattern.find(&instruction.text)?)))?;
    let stored = field.number.map_or(Some(0), |group| stored_number(found.get(group)))?;
    if let Some(next) = next.filter(|_| field.then.is_some()) {
        next.finish(String::new());
    }
    Some(found.replaced(&field.with, &spelled(stored)))
}

fn is_plain(instruction: &Instruction, pattern: &crate::rules::listing::Any) -> bool {
    instruction.relocations.is_empty() && pattern.matches(&instruction.text)
}

/// A field of 32 bits is printed without its sign.
pub fn stored_number(text: &str) -> Option<i64> {
    let value = number(text)?;
    Some(u32::try_from(value).map_or(value, |value| (value as i32).into()))
}

/// What the printed address adds to the relocation's own addend.
fn implied_addend(
    rule: &Relocations,
    instruction: &Instruction,
    relocation: &Relocation,
) -> Option<i64> {
    let target = instruction.target.as_ref();
    let from = |base: u64| {
        let distance = target?.address.wrapping_sub(base);
        Some(u32::try_from(distance).map_or(distance as i64, |distance| (distance as i32).into()))
    };
    match rule.base {
        Base::None => Some(0),
        Base::Field => from(relocation.address),
        Base::FieldEnd => from(relocation.address.wrapping_add(4)),
        Base::Zero => {
            let is_symbol = symbol_and_addend(target?.symbol) == (relocation.symbol, 0);
            if is_symbol || target?.address == instruction.address { Some(0) } else { from(0) }
        }
    }
}

/// The numbers in the instruction stay, and a directive before it says what is done to them.
fn keep_relocations(
    places: &mut Places,
    instruction: &mut Instruction,
    relocations: &[Relocation],
) {
    let relative = instruction.target.as_ref().and_then(|target| {
        instruction
            .with_target(&own_distance(instruction).unwrap_or(format!("{:#x}", target.address)))
    });
    let mut text = String::new();
    for relocation in relocations {
        let offset = with_addend(".", relocation.address.wrapping_sub(instruction.address) as i64);
        // What the numbers add to the symbol is not known.
        places.uses.extend(relocation.home.map(|home| Use::Section(home.section)));
        let name = places.reference(relocation.symbol, relocation.home, 0);
        let (kind, target) = (symbol(relocation.kind), with_addend(&name, relocation.addend));
        text += &format!(".reloc {offset}, {kind}, {target} {} ", places.format.separator);
    }
    text += relative.as_deref().unwrap_or(&instruction.text);
    instruction.finish(text);
}
