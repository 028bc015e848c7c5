//! What an object file holds besides its code: symbols, data, and the relocations of that data.

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationFlags, RelocationKind, RelocationTarget, SectionKind, SymbolKind};
use std::collections::BTreeMap;

pub struct Image {
    /// The format and the machine, as in `Elf_X86_64`.
    pub kind: String,
    pub is_linked: bool,
    pub is_little_endian: bool,
    pub sections: Vec<Section>,
    /// Symbols that the linker is to make room for, with their sizes.
    pub common: Vec<(String, u64)>,
    /// Exported symbols that stand for a number.
    pub absolute: Vec<(String, u64)>,
}

#[derive(Default)]
pub struct Section {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub is_code: bool,
    /// It is there when the program runs.
    pub is_loaded: bool,
    /// Empty for code, and where all are zero.
    pub bytes: Vec<u8>,
    /// In the order of their addresses.
    pub symbols: Vec<Symbol>,
    pub pointers: BTreeMap<u64, Vec<Pointer>>,
}

pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    pub is_function: bool,
    pub is_global: bool,
    pub is_weak: bool,
}

/// A relocation in data.
pub struct Pointer {
    pub kind: PointerKind,
    pub bytes: u8,
    pub referent: Referent,
    pub addend: i64,
    /// The bytes that it covers hold a further addend.
    pub is_implicit: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum PointerKind {
    Absolute,
    Relative,
    /// By its number in the file's format.
    Other(u32),
}

pub enum Referent {
    Symbol(String),
    /// A section's index and an address in it.
    Place(usize, u64),
    /// The addend is an address in a linked file.
    Address,
}

/// One image for an object file, and one for each of an archive's. Empty for any other file.
pub fn read(bytes: &[u8]) -> Vec<Image> {
    let Ok(archive) = ArchiveFile::parse(bytes) else {
        return Image::parse(bytes).into_iter().collect();
    };
    let members = archive.members().map_while(Result::ok);
    members.filter_map(|member| Image::parse(member.data(bytes).ok()?)).collect()
}

fn text(name: object::Result<&[u8]>) -> String {
    String::from_utf8_lossy(name.unwrap_or_default()).into_owned()
}

/// A machine that the library does not know goes by its number in an ELF header.
fn machine(file: &object::File, bytes: &[u8]) -> String {
    match (file.architecture(), bytes.get(18..20)) {
        (object::Architecture::Unknown, Some(&[low, high])) => {
            u16::from_le_bytes([low, high]).to_string()
        }
        (known, _) => format!("{known:?}"),
    }
}

impl Image {
    /// The names of its sections and of its common symbols.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let common = self.common.iter().map(|(name, _)| name);
        self.sections.iter().map(|section| &section.name).chain(common)
    }

    fn parse(bytes: &[u8]) -> Option<Image> {
        let file = object::File::parse(bytes).ok()?;
        let mut image = Image {
            kind: format!("{:?}_{}", file.format(), machine(&file, bytes)),
            is_linked: file.kind() != object::ObjectKind::Relocatable,
            is_little_endian: file.is_little_endian(),
            sections: Vec::new(),
            common: Vec::new(),
            absolute: Vec::new(),
        };
        // Indices start at 1 in every format.
        for section in file.sections() {
            image.sections.resize_with(section.index().0, Section::default);
            image.sections.push(image.section(&file, &section));
        }
        image.add_symbols(&file);
        for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let symbol = |index| file.dynamic_symbol_table()?.symbol_by_index(index).ok();
            let mut pointer = pointer(&file, &relocation, symbol);
            if pointer.bytes == 0 {
                pointer.bytes = if file.is_64() { 8 } else { 4 };
            }
            let holds = |section: &&mut Section| {
                !section.bytes.is_empty() && address.wrapping_sub(section.address) < section.size
            };
            if let Some(section) = image.sections.iter_mut().find(holds) {
                section.pointers.entry(address).or_default().push(pointer);
            }
        }
        Some(image)
    }

    fn section(&self, file: &object::File, section: &object::Section) -> Section {
        let segment = section.segment_name().ok().flatten().map(|segment| format!("{segment},"));
        let is_code = section.kind() == SectionKind::Text;
        let is_loaded = match section.flags() {
            object::SectionFlags::Elf { sh_flags, .. } => sh_flags.contains(object::elf::SHF_ALLOC),
            _ => !matches!(section.kind(), SectionKind::Debug | SectionKind::DebugString),
        };
        let mut read = Section {
            name: segment.unwrap_or_default() + &text(section.name_bytes()),
            address: section.address(),
            size: section.size(),
            is_code,
            is_loaded,
            ..Section::default()
        };
        if is_loaded && !is_code {
            read.bytes = section.data().unwrap_or_default().to_vec();
            for (offset, relocation) in section.relocations().filter(|_| !self.is_linked) {
                let pointer = pointer(file, &relocation, |index| file.symbol_by_index(index).ok());
                read.pointers.entry(read.address.wrapping_add(offset)).or_default().push(pointer);
            }
        }
        read
    }

    fn add_symbols(&mut self, file: &object::File) {
        let is_stripped = file.symbols().next().is_none();
        for symbol in file.symbols().chain(file.dynamic_symbols().filter(|_| is_stripped)) {
            let name = text(symbol.name_bytes());
            if symbol.is_common() {
                self.common.push((name, symbol.size()));
            } else if symbol.is_global() && symbol.section() == object::SymbolSection::Absolute {
                self.absolute.push((name, symbol.address()));
            } else if let Some(index) = symbol.section_index()
                && let Some(section) = self.sections.get_mut(index.0)
                && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File)
                && !name.is_empty()
            {
                // In a linked file, a thread's variable has an offset for an address.
                let is_offset =
                    symbol.kind() == SymbolKind::Tls && symbol.address() < section.address;
                section.symbols.push(Symbol {
                    name,
                    address: symbol.address().wrapping_add(if is_offset {
                        section.address
                    } else {
                        0
                    }),
                    size: symbol.size(),
                    is_function: symbol.kind() == SymbolKind::Text,
                    is_global: symbol.is_global(),
                    is_weak: symbol.is_weak(),
                });
            }
        }
        for section in &mut self.sections {
            section.symbols.sort_by(|a, b| (a.address, &a.name).cmp(&(b.address, &b.name)));
        }
    }
}

fn pointer<'d: 'f, 'f>(
    file: &object::File,
    relocation: &object::Relocation,
    symbol: impl Fn(object::SymbolIndex) -> Option<object::Symbol<'d, 'f>>,
) -> Pointer {
    let referent = match relocation.target() {
        RelocationTarget::Symbol(index) => match symbol(index) {
            Some(symbol) => match symbol.section_index().filter(|_| symbol.is_local()) {
                Some(section) => Referent::Place(section.0, symbol.address()),
                None => Referent::Symbol(text(symbol.name_bytes())),
            },
            None => Referent::Symbol(format!("symbol {}", index.0)),
        },
        RelocationTarget::Section(section) => Referent::Place(section.0, 0),
        _ => Referent::Address,
    };
    let number: u32 = match relocation.flags() {
        RelocationFlags::Elf { r_type } => r_type.0,
        RelocationFlags::MachO { r_type, .. } => r_type.0.into(),
        RelocationFlags::Coff { typ } => typ.0.into(),
        _ => 0,
    };
    let is_linked = file.kind() != object::ObjectKind::Relocatable;
    Pointer {
        kind: match relocation.kind() {
            _ if relocation.subtractor().is_some() => PointerKind::Other(number),
            _ if is_linked && matches!(referent, Referent::Address) => PointerKind::Absolute,
            RelocationKind::Absolute => PointerKind::Absolute,
            RelocationKind::Relative => PointerKind::Relative,
            _ => PointerKind::Other(number),
        },
        bytes: relocation.size() / 8,
        referent,
        addend: relocation.addend(),
        is_implicit: relocation.has_implicit_addend(),
    }
}

impl Section {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size)
    }

    /// The bytes from `address` on that the file stores.
    pub fn bytes_at(&self, address: u64) -> &[u8] {
        let offset = usize::try_from(address.wrapping_sub(self.address)).unwrap_or(usize::MAX);
        self.bytes.get(offset..).unwrap_or_default()
    }
}
