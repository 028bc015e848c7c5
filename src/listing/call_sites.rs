//! Reads the table in which gcc and LLVM list a function's exception handlers, and writes it with
//! labels and symbols, as a compiler does. Its offsets would change with every edit of the code.
//!
//! ```text
//! .uleb128 .L0_4-.L0_0; .uleb128 .L0_9-.L0_4; .uleb128 .L0_1e-.L0_0; .catches _ZTIi, cleanup
//! ```

use super::image::{Image, Section};
use super::places::{Place, Places};
use gimli::{DwEhPe, EndianSlice, Reader, RunTimeEndian};
use std::ops::Range;

/// No handler has more clauses, and no list of allowed exceptions more types.
const MAX_CLAUSES: usize = 1 << 10;

type Cursor<'u> = EndianSlice<'u, RunTimeEndian>;

struct Table<'u> {
    image: &'u Image,
    section: &'u Section,
    start: Place,
    type_encoding: DwEhPe,
    /// The types stand before this address, and the lists of allowed exceptions after it.
    types: u64,
    /// Of all that has been read.
    end: u64,
}

/// The statements for the table at `start`, of the function that covers `code`. `None` if it is in
/// a form that this does not read; it is then data like any other.
pub fn statements(places: &mut Places, start: Place, code: Range<Place>) -> Option<Vec<String>> {
    let (image, section) = (places.image?, places.data(start)?);
    let mut table = Table {
        image,
        section,
        start,
        type_encoding: gimli::DW_EH_PE_omit,
        types: 0,
        end: start.address,
    };
    let mut cursor = table.cursor(start.address);
    (DwEhPe(cursor.read_u8().ok()?) == gimli::DW_EH_PE_omit).then_some(())?;
    table.type_encoding = DwEhPe(cursor.read_u8().ok()?);
    if table.type_encoding != gimli::DW_EH_PE_omit {
        let distance = cursor.read_uleb128().ok()?;
        table.types = table.address(&cursor).checked_add(distance)?;
    }
    let encoding = DwEhPe(cursor.read_u8().ok()?);
    let length = usize::try_from(cursor.read_uleb128().ok()?).ok()?;
    let mut sites = cursor.split(length).ok()?;
    let actions = table.address(&cursor);
    table.end = actions;
    // Where the linker may still shrink the code, the offsets are relocations already.
    section.pointers.range(start.address..actions).next().is_none().then_some(())?;

    let label = |places: &Places, offset: u64| {
        let place = code.start.plus(offset as i64);
        let is_inside = code.contains(&place) && places.is_instruction(place);
        is_inside
            .then(|| places.label(place))
            .or((place == code.end).then(|| "function_end".to_owned()))
    };
    let mut statements = vec![format!(".section {}", super::data::heading(section))];
    while !sites.is_empty() {
        let mut field = || match encoding {
            gimli::DW_EH_PE_uleb128 => sites.read_uleb128().ok(),
            gimli::DW_EH_PE_udata4 => sites.read_u32().ok().map(u64::from),
            _ => None,
        };
        let (from, length, pad) = (field()?, field()?, field()?);
        let (base, first, end) =
            (label(places, 0)?, label(places, from)?, label(places, from.checked_add(length)?)?);
        let pad = if pad == 0 { "0".to_owned() } else { format!("{}-{base}", label(places, pad)?) };
        statements.extend(
            [format!("{first}-{base}"), format!("{end}-{first}"), pad]
                .map(|value| format!(".uleb128 {value}")),
        );
        if let Some(action) = sites.read_uleb128().ok()?.checked_sub(1) {
            statements.push(format!(
                ".catches {}",
                table.clauses(places, actions.checked_add(action)?)?.join(", ")
            ));
        }
    }
    places.tables.insert(start, table.end);
    Some(statements)
}

impl<'u> Table<'u> {
    fn cursor(&self, address: u64) -> Cursor<'u> {
        let endian =
            if self.image.is_little_endian { RunTimeEndian::Little } else { RunTimeEndian::Big };
        EndianSlice::new(self.section.bytes_at(address), endian)
    }

    /// Of a cursor that reaches to the end of the section.
    fn address(&self, cursor: &Cursor) -> u64 {
        self.section.end().wrapping_sub(cursor.len() as u64)
    }

    /// Follows a chain of actions.
    fn clauses(&mut self, places: &mut Places, mut action: u64) -> Option<Vec<String>> {
        let mut clauses = Vec::new();
        while clauses.len() < MAX_CLAUSES {
            let mut cursor = self.cursor(action);
            clauses.push(match cursor.read_sleb128().ok()? {
                0 => "cleanup".to_owned(),
                // The code tells the clauses apart by these numbers.
                number @ 1.. => format!("{number} {}", self.type_name(places, number as u64)?),
                number => format!(
                    "{number} only({})",
                    self.allowed(places, number.unsigned_abs() - 1)?.join(" ")
                ),
            });
            let (link, distance) = (self.address(&cursor), cursor.read_sleb128().ok()?);
            self.end = self.end.max(self.address(&cursor));
            if distance == 0 {
                return Some(clauses);
            }
            action = link.checked_add_signed(distance)?;
        }
        None
    }

    fn allowed(&mut self, places: &mut Places, offset: u64) -> Option<Vec<String>> {
        let (mut cursor, mut names) = (self.cursor(self.types.checked_add(offset)?), Vec::new());
        while let number @ 1.. = cursor.read_uleb128().ok()? {
            names.push(self.type_name(places, number).filter(|_| names.len() < MAX_CLAUSES)?);
        }
        self.end = self.end.max(self.address(&cursor));
        Some(names)
    }

    fn type_name(&mut self, places: &mut Places, number: u64) -> Option<String> {
        let bytes: u8 = match self.type_encoding.format() {
            gimli::DW_EH_PE_absptr => self.image.word_bytes,
            gimli::DW_EH_PE_udata4 | gimli::DW_EH_PE_sdata4 => 4,
            gimli::DW_EH_PE_udata8 | gimli::DW_EH_PE_sdata8 => 8,
            _ => return None,
        };
        let at = self
            .types
            .checked_sub(number.checked_mul(bytes.into())?)
            .filter(|&at| at >= self.start.address)?;
        let stored = self.image.stored(self.section, at, bytes)?;
        self.end = self.end.max(self.types);
        let name = match (
            self.section.pointers.get(&at).map(Vec::as_slice),
            self.type_encoding.application(),
        ) {
            (Some([pointer]), _) => places.pointer_name(pointer),
            (Some(_), _) => return None,
            (None, _) if stored == 0 => return Some("any".to_owned()),
            (None, gimli::DW_EH_PE_absptr) => {
                places.name_or_offset(places.at_address(stored as u64))
            }
            (None, gimli::DW_EH_PE_pcrel) => {
                places.name_or_offset(places.at_address(at.wrapping_add_signed(stored)))
            }
            _ => return None,
        };
        Some(if self.type_encoding.is_indirect() { format!("*{name}") } else { name })
    }
}
