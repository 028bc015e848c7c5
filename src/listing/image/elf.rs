//! What ELF tells the linker and the loader, in words that do not depend on addresses.

use super::{Image, Pointer, PointerKind, Referent, Role, text};
use crate::listing::line::{quoted, symbol};
use crate::rules::listing::Format;
use object::read::elf::{Crel, ElfFile, FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Object, ObjectSection, ObjectSymbol, SymbolIndex, elf};
use rustc_hash::FxHashMap;

/// The sizes of the tables that are decoded, which follow from their entries.
const SIZES: [elf::DynamicTag; 9] = [
    elf::DT_STRSZ,
    elf::DT_RELSZ,
    elf::DT_RELASZ,
    elf::DT_RELRSZ,
    elf::DT_PLTRELSZ,
    elf::DT_RELCOUNT,
    elf::DT_RELACOUNT,
    elf::DT_VERDEFNUM,
    elf::DT_VERNEEDNUM,
];

/// Whether the section is one of those that are decoded here, or that only index them.
pub fn is_table(flags: object::SectionFlags) -> bool {
    use elf::*;
    let object::SectionFlags::Elf { sh_type, .. } = flags else { return false };
    [
        SHT_NULL,
        SHT_SYMTAB,
        SHT_SYMTAB_SHNDX,
        SHT_DYNSYM,
        SHT_STRTAB,
        SHT_REL,
        SHT_RELA,
        SHT_RELR,
        SHT_GROUP,
        SHT_DYNAMIC,
        SHT_HASH,
        SHT_GNU_HASH,
        SHT_GNU_VERSYM,
        SHT_GNU_VERDEF,
        SHT_GNU_VERNEED,
    ]
    .contains(&sh_type)
}

/// Whether a section is loaded, and is neither a note nor the names of a debugger's scripts. The
/// program may then read it, whatever it is called.
pub fn is_program_data(flags: object::SectionFlags) -> bool {
    let object::SectionFlags::Elf { sh_type, sh_flags } = flags else { return false };
    sh_flags.contains(elf::SHF_ALLOC)
        && !sh_flags.contains(elf::SHF_STRINGS)
        && sh_type != elf::SHT_NOTE
}

/// As a `.dwo` file, or what `objcopy --only-keep-debug` leaves.
pub fn has_only_debug_information(file: &object::File) -> bool {
    let flags = || {
        file.sections().filter_map(|section| match section.flags() {
            object::SectionFlags::Elf { sh_type, sh_flags } => Some((sh_type, sh_flags)),
            _ => None,
        })
    };
    let lacks_code =
        flags().any(|(kind, flags)| kind == elf::SHT_NOBITS && flags.contains(elf::SHF_EXECINSTR));
    let is_split = file.section_by_name(".debug_info.dwo").is_some();
    flags().all(|(kind, flags)| !flags.contains(elf::SHF_EXECINSTR) || kind == elf::SHT_NOBITS)
        && (lacks_code || is_split)
}

/// The flags and the type as a directive has them, whether it is loaded, and whether mergeable.
pub fn section_flags(kind: elf::SectionType, flags: elf::SectionFlags) -> (String, bool, bool) {
    use elf::*;
    let letters = [
        (SHF_ALLOC, 'a'),
        (SHF_WRITE, 'w'),
        (SHF_EXECINSTR, 'x'),
        (SHF_MERGE, 'M'),
        (SHF_STRINGS, 'S'),
        (SHF_GROUP, 'G'),
        (SHF_TLS, 'T'),
    ];
    let mut text: String = letters
        .iter()
        .filter(|(flag, _)| flags.contains(*flag))
        .map(|(_, letter)| letter)
        .collect();
    let others = letters.iter().fold(flags.0, |others, (flag, _)| others & !flag.0);
    text.extend((others != 0).then(|| format!("{others:#x}")));
    let kind = format!("{kind:?}").trim_start_matches("SHT_").to_lowercase();
    (format!("\"{text}\", %{kind}"), flags.contains(SHF_ALLOC), flags.contains(SHF_MERGE))
}

pub fn attributes(info: elf::SymbolInfo, other: elf::SymbolOther) -> Vec<String> {
    let visibility = match other.visibility() {
        elf::STV_DEFAULT => None,
        elf::STV_PROTECTED => Some(".protected {}".to_owned()),
        elf::STV_HIDDEN => Some(".hidden {}".to_owned()),
        _ => Some(".internal {}".to_owned()),
    };
    let kind = match info.st_type() {
        elf::STT_NOTYPE => None,
        elf::STT_FUNC => Some("function".to_owned()),
        elf::STT_OBJECT => Some("object".to_owned()),
        elf::STT_TLS => Some("tls_object".to_owned()),
        elf::STT_GNU_IFUNC => Some("gnu_indirect_function".to_owned()),
        other => Some(other.0.to_string()),
    };
    let is_usual = [elf::STB_LOCAL, elf::STB_GLOBAL, elf::STB_WEAK].contains(&info.st_bind());
    let binding = (!is_usual).then(|| format!(".binding {{}}, {:?}", info.st_bind()));
    let rest = (other.0 > 3).then(|| format!(".other {{}}, {:#x}", other.0 & !3));
    [binding, visibility, rest, kind.map(|kind| format!(".type {{}}, %{kind}"))]
        .into_iter()
        .flatten()
        .collect()
}

/// A common symbol has its alignment for its value.
pub fn common_alignment(file: &object::File, index: SymbolIndex) -> u64 {
    fn of<Elf: FileHeader>(file: &ElfFile<Elf>, index: SymbolIndex) -> u64 {
        file.elf_symbol_table()
            .symbol(index)
            .map_or(0, |symbol| symbol.st_value(file.endian()).into())
    }
    match file {
        object::File::Elf32(file) => of(file, index),
        object::File::Elf64(file) => of(file, index),
        _ => 0,
    }
}

pub fn read<Elf: FileHeader>(
    image: &mut Image,
    format: &Format,
    file: &ElfFile<Elf>,
) -> object::Result<()> {
    let (header, endian) = (file.elf_header(), file.endian());
    let (kind, ident, flags) = (header.e_type(endian), header.e_ident(), header.e_flags(endian));
    image.headers.push((
        format!(".elf {kind:?}, {:?}, {}, {:#x}", ident.os_abi, ident.abi_version, flags.0),
        None,
    ));
    if !image.is_linked {
        section_links(image, file);
        return Ok(());
    }
    image.headers.extend((file.entry() != 0).then(|| (".entry ".to_owned(), Some(file.entry()))));
    segments(image, file);
    dynamic_section(image, file)?;
    dynamic_symbols(image, file)?;
    dynamic_relocations(image, format, file)
}

/// The linker merges entries of the size given, and keeps a section only with the one it is tied to.
fn section_links<Elf: FileHeader>(image: &mut Image, file: &ElfFile<Elf>) {
    let endian = file.endian();
    for (index, header) in file.elf_section_table().enumerate() {
        let (flags, entry_bytes): (_, u64) =
            (header.sh_flags(endian), header.sh_entsize(endian).into());
        let tied = image
            .sections
            .get(header.link(endian).0)
            .filter(|_| flags.contains(elf::SHF_LINK_ORDER));
        let tied = tied.map(|section| format!(", {}", symbol(&section.name)));
        if let Some(section) = image.sections.get_mut(index.0) {
            section
                .flags
                .extend(flags.contains(elf::SHF_MERGE).then(|| format!(", {entry_bytes}")));
            section.flags.extend(tied);
        }
    }
}

/// A segment goes by the sections in it. One that holds only notes or unwinding tables just tells
/// where those are.
fn segments<Elf: FileHeader>(image: &mut Image, file: &ElfFile<Elf>) {
    let endian = file.endian();
    for segment in file.elf_program_headers() {
        let kind = segment.p_type(endian);
        let (start, size): (u64, u64) =
            (segment.p_vaddr(endian).into(), segment.p_memsz(endian).into());
        let inside = image.sections.iter().filter(|section| {
            let is_thread_local = section.flags.contains('T');
            let has_addresses = if kind == elf::PT_TLS {
                is_thread_local
            } else {
                !is_thread_local || !section.bytes.is_empty()
            };
            section.is_loaded
                && has_addresses
                && section.address < start.saturating_add(size)
                && start < section.end()
        });
        let compared =
            inside.clone().filter(|section| matches!(section.role, Role::Code | Role::Data));
        let names: Vec<&str> = compared.map(|section| &*section.name).collect();
        if kind == elf::PT_NOTE || kind == elf::PT_PHDR {
            continue;
        }
        let (access, alignment): (u32, u64) =
            (segment.p_flags(endian).0, segment.p_align(endian).into());
        let access: String = [(4, 'r'), (2, 'w'), (1, 'x')]
            .iter()
            .filter(|(bit, _)| access & bit != 0)
            .map(|(_, letter)| letter)
            .collect();
        let mut text =
            format!(".segment {kind:?}, \"{access}\", {alignment}, {}", quoted(&names.join(" ")));
        text.extend((inside.count() == 0 && kind != elf::PT_LOAD).then(|| format!(", {size}")));
        let loaded_at: u64 = segment.p_paddr(endian).into();
        if loaded_at == start {
            image.headers.push((text, None));
        } else {
            image.add_header_with(text + ", at ", loaded_at);
        }
    }
}

fn dynamic_section<Elf: FileHeader>(image: &mut Image, file: &ElfFile<Elf>) -> object::Result<()> {
    let table = file.elf_dynamic_table()?;
    for entry in table.iter().filter(|entry| !SIZES.contains(&entry.tag)) {
        let start = format!(".dynamic {:?}, ", entry.tag);
        image.headers.push(match entry.is_address() && entry.val != 0 {
            _ if entry.is_string() => (start + &quoted(&text(Ok(table.string(entry)?))), None),
            true => (start, Some(entry.val)),
            false => (format!("{start}{:#x}", entry.val), None),
        });
    }
    Ok(())
}

/// What the loader sees of a symbol is in the dynamic table, whatever the other one says.
fn dynamic_symbols<Elf: FileHeader>(image: &mut Image, file: &ElfFile<Elf>) -> object::Result<()> {
    let endian = file.endian();
    let versions = file.elf_section_table().versions(endian, file.data())?;
    let mut known: FxHashMap<(usize, u64, String), usize> = FxHashMap::default();
    for (index, section) in
        image.sections.iter_mut().enumerate().filter(|_| file.dynamic_symbol_table().is_some())
    {
        for (position, symbol) in
            section.symbols.iter_mut().enumerate().filter(|(_, symbol)| symbol.is_global)
        {
            let bare = symbol.name.split('@').next().unwrap_or_default();
            known.insert((index, symbol.address, bare.to_owned()), position);
            symbol.attributes.retain(|text| text != ".hidden {}");
            symbol.attributes.insert(1, ".hidden {}".to_owned());
        }
    }
    for found in file.dynamic_symbols().filter(|found| found.is_global()) {
        let mut read = image.symbol(file, &found);
        if let Some(versions) = &versions {
            let index = versions.version_index(endian, found.index());
            if let Some(version) = versions.version(index.index())? {
                let sign = if index.is_hidden() || version.file().is_some() { "@" } else { "@@" };
                let library =
                    version.file().map_or(String::new(), |name| format!(" in {}", text(Ok(name))));
                let version = quoted(&format!("{sign}{}{library}", text(Ok(version.name()))));
                read.attributes.insert(1, format!(".version {{}}, {version}"));
            }
        }
        match found.section_index().filter(|index| index.0 < image.sections.len()) {
            Some(index) => {
                let symbols = &mut image.sections[index.0].symbols;
                match known.remove(&(index.0, read.address, read.name.clone())) {
                    Some(position) => {
                        (symbols[position].attributes, symbols[position].size) =
                            (read.attributes, read.size)
                    }
                    None => symbols.push(read),
                }
            }
            None if found.is_undefined() => image.import(read.name, &read.attributes),
            None => {
                let name = symbol(&read.name);
                let value = format!(".export {name}, {}", read.address);
                image
                    .headers
                    .extend(read.statements(&name).chain([value]).map(|text| (text, None)));
            }
        }
    }
    Ok(())
}

fn dynamic_relocations<Elf: FileHeader>(
    image: &mut Image,
    format: &Format,
    file: &ElfFile<Elf>,
) -> object::Result<()> {
    let (endian, data) = (file.endian(), file.data());
    let versions = file.elf_section_table().versions(endian, data)?;
    let mut namesakes: FxHashMap<&[u8], u32> = FxHashMap::default();
    for found in file.dynamic_symbols() {
        *namesakes.entry(found.name_bytes()?).or_default() += 1;
    }
    let is_relative = |number: u32| format.relative_pointer == Some(number);
    for header in file
        .elf_section_table()
        .iter()
        .filter(|header| header.sh_flags(endian).contains(elf::SHF_ALLOC))
    {
        // Each with whether its addend is stored in the word that it patches.
        let mut all: Vec<(Crel, bool)> = Vec::new();
        all.extend(
            header
                .rel(endian, data)?
                .into_iter()
                .flat_map(|(all, _)| all)
                .map(|one| (Crel::from_rel(one, endian), true)),
        );
        all.extend(
            header
                .rela(endian, data)?
                .into_iter()
                .flat_map(|(all, _)| all)
                .map(|one| (Crel::from_rela(one, endian, false), false)),
        );
        let r_type = elf::RelocationType(format.relative_pointer.unwrap_or(0));
        all.extend(
            header
                .relr(endian, data)?
                .into_iter()
                .flatten()
                .map(|at| (Crel { r_offset: at.into(), r_sym: 0, r_type, r_addend: 0 }, true)),
        );
        for (relocation, is_stored) in all.into_iter().filter(|(one, _)| one.r_type.0 != 0) {
            let (at, number) = (relocation.r_offset, relocation.r_type.0);
            let holder = image.holder(at).filter(|&index| {
                image.sections[index].role == Role::Data && at < image.sections[index].end()
            });
            let stored = holder.and_then(|index| image.word(&image.sections[index], at));
            let referent = match relocation.symbol() {
                Some(index) => {
                    let table = file.elf_dynamic_symbol_table();
                    let found = table.symbol(index)?;
                    match table.symbol_section(endian, found, index)?.filter(|_| found.is_local()) {
                        Some(section) => Referent::Place(section.0, found.st_value(endian).into()),
                        None => {
                            let name = table.symbol_name(endian, found)?;
                            let mut spelled = text(Ok(name));
                            // Only its version tells a symbol from its namesakes.
                            if let Some(versions) =
                                versions.as_ref().filter(|_| namesakes.get(name) > Some(&1))
                                && let Some(version) = versions
                                    .version(versions.version_index(endian, index).index())?
                            {
                                spelled = format!("{spelled}@{}", text(Ok(version.name())));
                            }
                            Referent::Symbol(spelled, None)
                        }
                    }
                }
                None => Referent::Address,
            };
            // Until the loader has found a function, its slot leads to the stub that does so.
            let is_stub = |&address: &u64| {
                relocation.symbol().is_some()
                    && image.holder(address).is_some_and(|index| {
                        format.generated.matches(image.sections[index].name.as_bytes())
                    })
            };
            let addend = stored
                .filter(|stored| is_stored && !is_stub(stored))
                .map_or(relocation.r_addend, |stored| stored as i64);
            let kind = if is_relative(number) {
                PointerKind::Absolute
            } else {
                PointerKind::Other(number)
            };
            let pointer = Pointer { kind, bytes: image.word_bytes, referent, addend };
            match holder {
                Some(index) => image.sections[index].pointers.entry(at).or_default().push(pointer),
                None => image.stray_pointers.push((at, pointer)),
            }
        }
    }
    Ok(())
}
