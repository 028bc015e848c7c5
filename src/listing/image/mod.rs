//! What a binary file holds besides the instructions that a disassembler prints.
//!
//! Each section gets a `Role`, which says how it is compared. One that the rules do not name is
//! data, and is written out.

mod code_objects;
mod elf;
mod files;
mod linkage;
mod pointers;
mod raw;
mod symbols;

use super::line::symbol;
use crate::input::listed::Bytes;
use crate::rules::glob::Globs;
use crate::rules::listing::Format;
pub use files::{Member, Outline, outline, read, sections_named, with_data_apart};
use object::{BinaryFormat, Object, ObjectComdat, ObjectKind, ObjectSection};
use object::{SectionFlags, SectionKind};
pub use pointers::{MIN_ADDRESS, Pointer, PointerKind, Referent};
use std::collections::BTreeMap;
pub use symbols::Symbol;

#[derive(Default)]
pub struct Image {
    pub is_linked: bool,
    /// It is linked for fixed addresses, so any number in it may be one.
    pub is_absolute: bool,
    /// Any word of its data may be a pointer, since the relocations for the loader are read only in ELF.
    pub has_unknown_pointers: bool,
    pub is_little_endian: bool,
    pub word_bytes: u8,
    pub sections: Vec<Section>,
    /// The indices of the loaded sections, in the order of their addresses. Sections may overlap, so
    /// each comes with the highest end up to it, which tells a backward search when to stop.
    by_address: Vec<(usize, u64)>,
    /// Statements for what the headers tell the linker and the loader, and for symbols outside
    /// the sections. Each may end in an address.
    pub headers: Vec<(String, Option<u64>)>,
    /// The values among those addresses that may as well be mere numbers.
    pub fixed_values: Vec<u64>,
    /// The symbols of other files of which there is more to say than the code does, and that.
    pub imports: BTreeMap<String, String>,
    /// Relocations for the loader that patch no data, with the addresses that they do patch.
    pub stray_pointers: Vec<(u64, Pointer)>,
    /// A digest of the bytes that are neither in a section nor understood.
    pub undecoded: Option<u64>,
    /// The lines of the notes that are written as text.
    pub documents: Vec<String>,
    pub bytes: Vec<Bytes>,
}

#[derive(Default)]
pub struct Section {
    pub name: String,
    /// What follows the name in its directive: flags, type and group.
    pub flags: String,
    pub address: u64,
    pub size: u64,
    pub alignment: u64,
    pub role: Role,
    /// It is there when the program runs.
    pub is_loaded: bool,
    pub is_writable: bool,
    /// The linker may merge and reorder its entries, so no code can rely on their neighbours.
    pub is_mergeable: bool,
    /// Only of data and of unwinding tables. Empty where all are zero.
    pub bytes: Vec<u8>,
    /// In the order of their addresses.
    pub symbols: Vec<Symbol>,
    pub pointers: BTreeMap<u64, Vec<Pointer>>,
    /// If it is unpacked, the offsets at which its fatbins start.
    pub fatbins: Vec<u64>,
}

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub enum Role {
    Code,
    Data,
    /// Only what it says of exception handlers is written.
    Unwinding,
    /// It follows from what is written, as symbol tables and the linker's stubs do.
    Derived,
    /// It is not compared, and the user is told so.
    Unread,
    /// It has no effect on what runs.
    #[default]
    Ignored,
}

fn text(name: object::Result<&[u8]>) -> String {
    String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
}

fn full_name(section: &object::Section) -> String {
    let segment = section.segment_name().ok().flatten().map(|segment| format!("{segment},"));
    segment.unwrap_or_default() + &text(section.name_bytes())
}

impl Image {
    fn new(format: &Format, file: &object::File, bytes: &[u8]) -> object::Result<Image> {
        let is_linked = file.kind() != ObjectKind::Relocatable;
        let mut image = Image {
            is_linked,
            // A DLL too is linked for one address, and patched if it has to move.
            is_absolute: file.kind() == ObjectKind::Executable || file.format() == BinaryFormat::Pe,
            has_unknown_pointers: is_linked && file.format() != BinaryFormat::Elf,
            is_little_endian: file.is_little_endian(),
            word_bytes: if file.is_64() { 8 } else { 4 },
            ..Image::default()
        };
        // Indices start at 1 in every format.
        for section in file.sections() {
            image.sections.resize_with(section.index().0, Section::default);
            image.sections.push(image.section(format, file, &section)?);
        }
        image.index_addresses();
        for group in file.comdats() {
            let signature = symbol(&text(group.name_bytes()));
            for index in group.sections() {
                if let Some(section) = image.sections.get_mut(index.0) {
                    section.flags += &format!(", {signature}, {:?}", group.kind());
                }
            }
        }
        image.add_symbols(file);
        match file {
            object::File::Elf32(elf) => elf::read(&mut image, format, elf)?,
            object::File::Elf64(elf) => elf::read(&mut image, format, elf)?,
            object::File::MachO32(macho) => linkage::load_commands(&mut image, macho)?,
            object::File::MachO64(macho) => linkage::load_commands(&mut image, macho)?,
            object::File::Coff(coff) => linkage::weak_aliases(&mut image, coff)?,
            object::File::CoffBig(coff) => linkage::weak_aliases(&mut image, coff)?,
            _ => {}
        }
        image.sort_symbols();
        format.descriptors.iter().for_each(|rules| code_objects::find_entries(&mut image, rules));
        format.notes.iter().for_each(|rules| code_objects::read_notes(&mut image, rules));
        pointers::find_unrelocated(&mut image, format);
        raw::add_digests(&mut image, file, bytes);
        Ok(image)
    }

    fn index_addresses(&mut self) {
        let mut loaded: Vec<(usize, &Section)> =
            self.sections.iter().enumerate().filter(|(_, section)| section.is_loaded).collect();
        loaded.sort_by_key(|(_, section)| section.address);
        let with_end = |end: &mut u64, (index, section): (usize, &Section)| {
            *end = section.end().max(*end);
            Some((index, *end))
        };
        self.by_address = loaded.into_iter().scan(0, with_end).collect();
    }

    pub fn sort_symbols(&mut self) {
        for section in &mut self.sections {
            section.symbols.sort_by(|a, b| (a.address, &a.name).cmp(&(b.address, &b.name)));
        }
    }

    /// Adds a statement that ends in `value`, or in what lies there if it may be an address.
    fn add_header_with(&mut self, text: String, value: u64) {
        if self.is_absolute && value >= MIN_ADDRESS && self.holder(value).is_some() {
            self.fixed_values.push(value);
            self.headers.push((text, Some(value)));
        } else {
            self.headers.push((format!("{text}{value:#x}"), None));
        }
    }

    fn section(
        &self,
        format: &Format,
        file: &object::File,
        section: &object::Section,
    ) -> object::Result<Section> {
        let name = full_name(section);
        let is_named = |globs: &Globs| globs.matches(name.as_bytes());
        let role = match section.kind() {
            _ if self.is_linked && is_named(&format.generated) => Role::Derived,
            SectionKind::Text => Role::Code,
            _ if is_named(&format.unpacked) => Role::Ignored,
            _ if is_named(&format.ignored_sections) && !elf::is_program_data(section.flags()) => {
                Role::Ignored
            }
            _ if is_named(&format.unread) => Role::Unread,
            _ if format.unwinding(&name).is_some() => Role::Unwinding,
            _ if elf::is_table(section.flags()) => Role::Derived,
            _ => Role::Data,
        };
        let (flags, is_loaded, is_mergeable) = match section.flags() {
            SectionFlags::Elf { sh_type, sh_flags } => elf::section_flags(sh_type, sh_flags),
            SectionFlags::MachO { flags, .. } => {
                use object::macho::{
                    S_4BYTE_LITERALS, S_8BYTE_LITERALS, S_16BYTE_LITERALS, S_CSTRING_LITERALS,
                };
                let literals =
                    [S_CSTRING_LITERALS, S_4BYTE_LITERALS, S_8BYTE_LITERALS, S_16BYTE_LITERALS];
                (format!("{:#x}", flags.0), true, literals.contains(&flags.typ()))
            }
            // These bits hold the alignment.
            SectionFlags::Coff { characteristics } => {
                (format!("{:#x}", characteristics.0 & !0xF0_0000), true, false)
            }
            _ => (String::new(), true, false),
        };
        let mut read = Section {
            name,
            flags,
            address: section.address(),
            size: section.size(),
            alignment: section.align().max(1),
            role,
            is_loaded,
            is_writable: matches!(section.kind(), SectionKind::Data | SectionKind::Tls)
                || section.kind().is_bss(),
            is_mergeable: is_mergeable && !self.is_linked,
            ..Section::default()
        };
        // A listing that is assembler text has the data too.
        if matches!(role, Role::Data | Role::Unwinding) && !format.is_assembly {
            read.bytes = section.data()?.to_vec();
        }
        if format.unpacked.matches(read.name.as_bytes()) {
            let entries = super::fatbin::entries(section.data()?);
            read.fatbins = entries.iter().map(|entry| entry.fatbin as u64).collect();
            read.fatbins.dedup();
        }
        let is_read = matches!(role, Role::Code | Role::Data | Role::Unwinding);
        for (offset, relocation) in section.relocations().filter(|_| is_read && !self.is_linked) {
            let address = read.address.wrapping_add(offset);
            let found = pointers::of_relocation(file, &relocation, |bytes| {
                self.stored(&read, address, bytes)
            });
            read.pointers.entry(address).or_default().extend(found);
        }
        Ok(read)
    }

    /// The signed number of `bytes` bytes that `section` stores at `address`.
    pub fn stored(&self, section: &Section, address: u64, bytes: u8) -> Option<i64> {
        let stored = section.bytes_at(address).get(..bytes.into())?;
        let push = |value: i64, byte: &u8| value << 8 | i64::from(*byte);
        let value = match self.is_little_endian {
            true => stored.iter().rev().fold(0, push),
            false => stored.iter().fold(0, push),
        };
        let unused = 64u32.checked_sub(8 * u32::from(bytes)).filter(|&bits| bits < 64)?;
        Some(value << unused >> unused)
    }

    /// The address that `section` stores at `address`.
    pub fn word(&self, section: &Section, address: u64) -> Option<u64> {
        let unused = 64 - 8 * u32::from(self.word_bytes);
        Some((self.stored(section, address, self.word_bytes)? as u64) << unused >> unused)
    }

    /// The index of the loaded section that holds `address`, or else ends there.
    pub fn holder(&self, address: u64) -> Option<usize> {
        let earlier = self.by_address[..self.count_up_to(address)].iter().rev();
        let near = earlier.take_while(|&&(_, end)| end >= address).map(|&(index, _)| index);
        let holding = near.filter(|&index| self.sections[index].end() >= address);
        // Zeroed thread-local data takes up no addresses of its own.
        let rank = |section: &Section| {
            (address < section.end(), !section.flags.contains('T') || !section.bytes.is_empty())
        };
        holding.max_by_key(|&index| (rank(&self.sections[index]), index))
    }

    /// The loaded sections that start above `address`, in order.
    pub fn sections_after(&self, address: u64) -> impl Iterator<Item = &Section> {
        self.by_address[self.count_up_to(address)..].iter().map(|&(index, _)| &self.sections[index])
    }

    fn count_up_to(&self, address: u64) -> usize {
        self.by_address.partition_point(|&(index, _)| self.sections[index].address <= address)
    }
}

impl Section {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size)
    }

    /// Whether it lists constructors or destructors.
    pub fn is_function_array(&self) -> bool {
        self.flags.ends_with("_array")
    }

    /// The bytes from `address` on that the file stores.
    pub fn bytes_at(&self, address: u64) -> &[u8] {
        let offset = usize::try_from(address.wrapping_sub(self.address)).unwrap_or(usize::MAX);
        self.bytes.get(offset..).unwrap_or_default()
    }

    pub fn symbols_at(&self, address: u64) -> &[Symbol] {
        let before = |end: u64| self.symbols.partition_point(|found| found.address < end);
        &self.symbols[before(address)..before(address.saturating_add(1))]
    }
}
