//! A binary file as a whole, which is one object or an archive of them.

use super::{Image, elf, full_name, text};
use crate::rules::glob::Globs;
use crate::rules::listing::Format;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

/// An object file, or a member of an archive that is none.
pub enum Member {
    Image(Box<Image>),
    Other { name: String, digest: u64 },
}

/// What decides which disassembler reads a file.
pub struct Outline {
    /// The format and the machine of its first object, as in `Elf_X86_64`.
    pub kind: String,
    /// Of all its sections and common symbols.
    pub names: Vec<String>,
}

/// The file itself, or each member of an archive, with its name.
fn files(bytes: &[u8]) -> object::Result<Vec<(&[u8], &[u8])>> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return Ok(vec![(b"", bytes)]) };
    archive
        .members()
        .map(|member| member.and_then(|one| Ok((one.name(), one.data(bytes)?))))
        .collect()
}

/// `None` if it holds no object file with code or data, or is a damaged archive.
pub fn outline(bytes: &[u8]) -> Option<Outline> {
    let (mut kind, mut names) = (None, Vec::new());
    if bytes.starts_with(&crate::listing::fatbin::MAGIC) {
        // A bare fatbin is what a host file has in this section.
        return Some(Outline { kind: "Fatbin".into(), names: vec![".nv_fatbin".into()] });
    }
    for (_, bytes) in files(bytes).ok()? {
        let Ok(file) = object::File::parse(bytes) else { continue };
        if elf::has_only_debug_information(&file) {
            continue;
        }
        kind.get_or_insert_with(|| format!("{:?}_{}", file.format(), machine(&file, bytes)));
        names.extend(file.sections().map(|section| full_name(&section)));
        let common = file.symbols().filter(ObjectSymbol::is_common);
        names.extend(common.map(|symbol| text(symbol.name_bytes())));
    }
    Some(Outline { kind: kind?, names })
}

/// A copy in which the data of each 64-bit ELF object lies far behind its code. Where all sections
/// start at zero, GNU objdump passes over the symbols of the data to name each address in the code,
/// which takes quadratic time.
pub fn with_data_apart(bytes: &[u8]) -> Vec<u8> {
    const FAR: u64 = 1 << 40;
    let mut copy = bytes.to_vec();
    for (_, member) in files(bytes).unwrap_or_default() {
        let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(member);
        let Some(file) = file.ok().filter(|it| it.kind() == object::ObjectKind::Relocatable) else {
            continue;
        };
        let is_data = |kind| {
            matches!(
                kind,
                SectionKind::Data
                    | SectionKind::ReadOnlyData
                    | SectionKind::ReadOnlyString
                    | SectionKind::UninitializedData
            )
        };
        for section in file.sections().filter(|section| is_data(section.kind())) {
            let address = &section.elf_section_header().sh_addr;
            let offset = std::ptr::from_ref(address).addr() - bytes.as_ptr().addr();
            copy[offset..][..size_of_val(address)].copy_from_slice(&FAR.to_le_bytes());
        }
    }
    copy
}

/// The contents of the sections with these names in all its object files, or else all of it.
pub fn sections_named<'b>(bytes: &'b [u8], names: &Globs) -> Vec<&'b [u8]> {
    let mut found = Vec::new();
    for (_, bytes) in files(bytes).unwrap_or_default() {
        let Ok(file) = object::File::parse(bytes) else { continue };
        let named = file.sections().filter(|section| names.matches(full_name(section).as_bytes()));
        found.extend(named.map(|section| section.data().unwrap_or(bytes)));
    }
    if found.is_empty() { vec![bytes] } else { found }
}

pub fn read(format: &Format, bytes: &[u8]) -> object::Result<Vec<Member>> {
    let member = |(name, bytes): (&[u8], &[u8])| {
        Ok(match object::File::parse(bytes) {
            Ok(file) => Member::Image(Box::new(Image::new(format, &file, bytes)?)),
            Err(_) => {
                Member::Other { name: text(Ok(name)), digest: xxhash_rust::xxh3::xxh3_64(bytes) }
            }
        })
    };
    let mut members = files(bytes)?.into_iter().map(member).collect::<object::Result<Vec<_>>>()?;
    // A linker refuses an archive without its index.
    if ArchiveFile::parse(bytes).is_ok_and(|archive| matches!(archive.symbols(), Ok(None))) {
        members.push(Member::Other { name: "(no index)".into(), digest: 0 });
    }
    Ok(members)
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
