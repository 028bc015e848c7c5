//! Finds a function's jump tables among the constants that it uses, and writes them as labels.

use super::data::{difference_bytes, directive, heading};
use super::image::{self, MIN_ADDRESS, PointerKind};
use super::places::{Place, Places};
use std::ops::Range;

/// Of a table whose entries count from its start.
pub const ENTRY_BYTES: u8 = 4;

/// What an entry counts from.
#[derive(Clone, Copy)]
enum Base {
    /// Zero, or a base that the code adds.
    None,
    Table,
    Got,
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
            && let Some((target, bytes, base)) = entry(places, section, table, at)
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
            entries.push((name, bytes, base));
            at = at.plus(bytes.into());
        }
        if entries.len() < 2 || !is_whole {
            continue;
        }
        places.tables.insert(table, at.address);
        let label = places.label(table);
        statements.extend([format!(".section {}", heading(section)), format!("{label}:")]);
        for (name, bytes, base) in entries {
            let base = match base {
                Base::None => String::new(),
                Base::Table => format!("-{label}"),
                Base::Got => "@GOTOFF".to_owned(),
            };
            statements.push(format!("{} {name}{base}", directive(bytes)));
        }
    }
    statements
}

/// Reads `at` as a table's entry: its target, its bytes, and what it counts from.
fn entry(
    places: &Places,
    section: &image::Section,
    table: Place,
    at: Place,
) -> Option<(Place, u8, Base)> {
    let Some(pointers) = section.pointers.get(&at.address) else {
        let stored =
            places.image?.stored(section, at.address, ENTRY_BYTES).filter(|_| places.is_linked)?;
        let from = |base: u64| places.at_address(base.wrapping_add_signed(stored));
        let (target, base) = match places.got {
            _ if places.is_absolute()
                && stored >= MIN_ADDRESS as i64
                && places.is_instruction(from(0)) =>
            {
                (from(0), Base::None)
            }
            Some(got) if places.is_instruction(from(got)) => (from(got), Base::Got),
            _ => (from(table.address), Base::Table),
        };
        return Some((target, ENTRY_BYTES, base));
    };
    let target = places.target(pointers.first()?)?;
    match &pointers[..] {
        [pointer] if pointer.kind == PointerKind::Relative && pointer.bytes > 0 => Some((
            target.plus(table.address.wrapping_sub(at.address) as i64),
            pointer.bytes,
            Base::Table,
        )),
        [pointer] if pointer.kind == PointerKind::Absolute && pointer.bytes > 0 => {
            Some((target, pointer.bytes, Base::None))
        }
        [first, second] if places.target(second)? == table => {
            Some((target, difference_bytes(places, first, second)?, Base::Table))
        }
        _ => None,
    }
}
