//! Finds a function's jump tables among the constants that it uses, and writes them as labels.

use super::data::{difference_bytes, directive, heading};
use super::image::{self, PointerKind};
use super::places::{Place, Places};
use std::ops::Range;

const ENTRY_BYTES: u8 = 4;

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
        statements.extend([format!(".section {}", heading(section)), format!("{label}:")]);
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
        let address = table.address.wrapping_add_signed(places.image?.stored(
            section,
            at.address,
            ENTRY_BYTES,
        )?);
        return places.is_linked.then(|| (places.at_address(address), ENTRY_BYTES, true));
    };
    let target = places.target(pointers.first()?)?;
    match &pointers[..] {
        [pointer] if pointer.kind == PointerKind::Relative && pointer.bytes > 0 => {
            Some((target.plus(table.address.wrapping_sub(at.address) as i64), pointer.bytes, true))
        }
        // Counted from some other base, which the code adds.
        [pointer] if pointer.kind == PointerKind::Absolute && pointer.bytes > 0 => {
            Some((target, pointer.bytes, false))
        }
        [first, second] if places.target(second)? == table => {
            Some((target, difference_bytes(places, first, second)?, true))
        }
        _ => None,
    }
}
