//! Finds what unwinding tables say of exceptions: each function's personality routine, and the
//! table of its handlers. The rest of them describes frames, which is left out as in assembly.
//! In a linked file they also tell where functions start and end.

use super::image::{Image, Pointer, Role, Section};
use super::places::{Place, Places};
use crate::rules::listing::Format;
use crate::rules::schema::listing::Unwinding;
use gimli::{
    BaseAddresses, CallFrameInstruction, CieOrFde, EhFrame, EndianSlice, RunTimeEndian,
    UnwindSection,
};
use std::collections::BTreeMap;

/// In ARM's index, an entry for a function that no exception may pass.
const CANNOT_UNWIND: i64 = 1;

#[derive(Clone, Copy)]
pub enum Subject<'u> {
    Place(Place),
    /// In another file.
    Symbol(&'u Pointer),
}

#[derive(Clone, Copy)]
pub enum Record<'u> {
    Flag(&'static str),
    Personality(Subject<'u>),
    /// A table in the format of gcc's and LLVM's exception handling.
    CallSites(Subject<'u>),
    /// A table in any other.
    Data(Subject<'u>),
}

/// By the place of the code that they speak of.
pub type Handlers<'u> = BTreeMap<Place, Vec<Record<'u>>>;

struct Reader<'p, 'u> {
    places: &'p Places<'u>,
    image: &'u Image,
    section: &'u Section,
    found: &'p mut Handlers<'u>,
}

/// Fails with the name of a table that cannot be read.
pub fn read<'u>(places: &Places<'u>) -> Result<Handlers<'u>, String> {
    let mut found = Handlers::new();
    let Some(image) = places.image else { return Ok(found) };
    for section in image.sections.iter().filter(|section| section.role == Role::Unwinding) {
        let mut reader = Reader { places, image, section, found: &mut found };
        match places.format.unwinding(&section.name) {
            Some(Unwinding::Dwarf) => {
                reader.dwarf().map_err(|error| format!("{}: {error}", section.name))?
            }
            Some(Unwinding::Arm) => reader.arm(),
            Some(Unwinding::Functions) => reader.index(12),
            Some(Unwinding::ShortFunctions) => reader.index(8),
            Some(Unwinding::Compact) => reader.index(32),
            None => {}
        }
    }
    Ok(found)
}

/// The code that one entry of an unwinding table describes.
pub struct Frame {
    /// Its start, if the table does not say.
    pub end: u64,
    /// It starts inside a frame that other code has set up.
    pub is_continued: bool,
}

/// The entries of a linked file, by their starts. A damaged table is left to [`read`] to report.
pub fn frames(format: &Format, image: &Image) -> BTreeMap<u64, Frame> {
    let mut frames = BTreeMap::new();
    for section in image.sections.iter().filter(|section| section.role == Role::Unwinding) {
        match format.unwinding(&section.name) {
            Some(Unwinding::Dwarf) => _ = dwarf_frames(image, section, &mut frames),
            Some(Unwinding::Arm) => {
                for offset in (0..section.bytes.len() as u64).step_by(8) {
                    let at = section.address.wrapping_add(offset);
                    let start = at.wrapping_add_signed(distance31(image, section, at)) & !1;
                    frames.entry(start).or_insert(Frame { end: start, is_continued: false });
                }
            }
            _ => {}
        }
    }
    frames
}

fn dwarf_frames(
    image: &Image,
    section: &Section,
    frames: &mut BTreeMap<u64, Frame>,
) -> gimli::Result<()> {
    use CallFrameInstruction::{DefCfa, DefCfaExpression, DefCfaOffset, DefCfaRegister};
    let (table, bases) = dwarf_table(image, section);
    let mut entries = table.entries(&bases);
    while let Some(entry) = entries.next()? {
        let CieOrFde::Fde(partial) = entry else { continue };
        let entry = partial.parse(EhFrame::cie_from_offset)?;
        let first = entry.instructions(&table, &bases).next().ok().flatten();
        let is_continued = matches!(
            first,
            Some(
                DefCfa { .. }
                    | DefCfaOffset { .. }
                    | DefCfaRegister { .. }
                    | DefCfaExpression { .. }
            )
        );
        frames.insert(entry.initial_address(), Frame { end: entry.end_address(), is_continued });
    }
    Ok(())
}

fn dwarf_table<'s>(
    image: &Image,
    section: &'s Section,
) -> (EhFrame<EndianSlice<'s, RunTimeEndian>>, BaseAddresses) {
    let endian = if image.is_little_endian { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let mut table = EhFrame::new(&section.bytes, endian);
    table.set_address_size(image.word_bytes);
    (table, BaseAddresses::default().set_eh_frame(section.address))
}

/// A word of ARM's index, read as a distance of 31 bits.
fn distance31(image: &Image, section: &Section, at: u64) -> i64 {
    i64::from((image.stored(section, at, 4).unwrap_or_default() as i32) << 1 >> 1)
}

impl<'u> Reader<'_, 'u> {
    fn subject(&self, pointer: &'u Pointer) -> Subject<'u> {
        self.places.target(pointer).map_or(Subject::Symbol(pointer), Subject::Place)
    }

    fn code(&self, pointer: &Pointer) -> Option<Place> {
        self.places.definition(pointer).filter(|&place| self.places.is_code(place))
    }

    fn pointers(
        &self,
        offset: usize,
        length: usize,
    ) -> impl Iterator<Item = &'u Pointer> + Clone + use<'u> {
        let start = self.section.address.wrapping_add(offset as u64);
        self.section
            .pointers
            .range(start..start.saturating_add(length as u64))
            .flat_map(|(_, all)| all.first())
    }

    /// In an object file, the relocations of an entry tell what its fields will be.
    fn dwarf(&mut self) -> gimli::Result<()> {
        let (table, bases) = dwarf_table(self.image, self.section);
        let mut entries = table.entries(&bases);
        while let Some(entry) = entries.next()? {
            let CieOrFde::Fde(partial) = entry else { continue };
            let entry = partial.parse(EhFrame::cie_from_offset)?;
            let common = entry.cie();
            let stored =
                |pointer: gimli::Pointer| Subject::Place(self.places.at_address(pointer.pointer()));
            let mut own = self
                .pointers(entry.offset(), entry.entry_len() + 4)
                .filter(|_| !self.image.is_linked);
            let mut shared = self
                .pointers(common.offset(), common.entry_len() + 4)
                .filter(|_| !self.image.is_linked);
            let start = own.next().and_then(|first| self.places.definition(first));
            let start = start.unwrap_or_else(|| self.places.at_address(entry.initial_address()));
            let personality = shared
                .next()
                .map(|pointer| self.subject(pointer))
                .or(entry.personality().map(stored));
            let handlers = own
                .find(|pointer| self.code(pointer).is_none())
                .map(|pointer| self.subject(pointer));
            // An entry without a table may still have the field, with zero in it.
            let is_set = |pointer: &gimli::Pointer| {
                self.places.data(self.places.at_address(pointer.pointer())).is_some()
                    && (self.image.is_linked || self.section.address != 0)
            };
            let records = [
                entry.is_signal_trampoline().then_some(Record::Flag(".cfi_signal_frame")),
                personality.map(Record::Personality),
                handlers.or(entry.lsda().filter(is_set).map(stored)).map(Record::CallSites),
            ];
            for record in records.into_iter().flatten() {
                self.found.entry(start).or_default().push(record);
            }
        }
        Ok(())
    }

    /// Each entry is two words: the start of some code, and how to unwind it up to the next entry.
    fn arm(&mut self) {
        let mut was_barred = false;
        for offset in (0..self.section.bytes.len() as u64).step_by(8) {
            let at = self.section.address.wrapping_add(offset);
            let word = |at: u64| self.image.stored(self.section, at, 4).unwrap_or_default();
            let target = |at: u64| {
                let distance = distance31(self.image, self.section, at);
                let relocated = self
                    .section
                    .pointers
                    .get(&at)
                    .and_then(|all| all.iter().find_map(|one| self.places.home(one)));
                match relocated {
                    Some(base) => base.plus(distance),
                    None => self.places.at_address(at.wrapping_add_signed(distance)),
                }
            };
            let (start, how) = (target(at), at.wrapping_add(4));
            let is_barred = word(how) == CANNOT_UNWIND && !self.section.pointers.contains_key(&how);
            let record = match word(how) {
                _ if is_barred => Some(Record::Flag(".cantunwind")),
                0.. => Some(Record::Data(Subject::Place(target(how)))),
                _ => (was_barred && self.image.is_linked).then_some(Record::Flag(".canunwind")),
            };
            self.found
                .entry(Place { address: start.address & !1, ..start })
                .or_default()
                .extend(record);
            was_barred = is_barred;
        }
    }

    /// Each entry has so many bytes. Its first pointer is to its function, and any further one that
    /// is not to the end of that function is to a routine or a table.
    fn index(&mut self, entry_bytes: usize) {
        for offset in (0..self.section.bytes.len()).step_by(entry_bytes) {
            let mut pointers = self.pointers(offset, entry_bytes);
            let Some(first) = pointers.next() else { continue };
            let Some(start) = self.places.definition(first) else { continue };
            let others =
                pointers.filter(|other| self.places.home(other) != self.places.home(first));
            let records: Vec<Record> =
                others.map(|other| Record::Data(self.subject(other))).collect();
            self.found.entry(start).or_default().extend(records);
        }
    }
}
