//! Digests of a file's bytes as they are, so that none goes uncompared for want of a decoder.

use super::{Image, Role, Section};
use crate::input::listed::Bytes;
use object::read::elf::{ElfFile, FileHeader};
use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

type Extent = Range<usize>;

pub fn add_digests(image: &mut Image, file: &object::File, bytes: &[u8]) {
    let extent = |section: &object::Section| {
        let (start, size) = section.file_range().unwrap_or_default();
        let clamp = |at: u64| usize::try_from(at).unwrap_or(usize::MAX).min(bytes.len());
        clamp(start)..clamp(start.saturating_add(size))
    };
    let sections: Vec<(&Section, Extent)> =
        file.sections().map(|found| (&image.sections[found.index().0], extent(&found))).collect();
    let with_role = |roles: &'static [Role]| {
        sections
            .iter()
            .filter(move |(section, _)| roles.contains(&section.role))
            .map(|(_, extent)| extent.clone())
    };
    let stamps = stamps(file, bytes);

    let undecoded = match file {
        object::File::Elf32(elf) => {
            between_sections(elf, sections.iter().map(|(_, extent)| extent.clone()))
        }
        object::File::Elf64(elf) => {
            between_sections(elf, sections.iter().map(|(_, extent)| extent.clone()))
        }
        // The tables for the loader are not decoded in these formats.
        _ if image.is_linked => {
            let read = with_role(&[Role::Code, Role::Data, Role::Ignored, Role::Unread]);
            Some(digest(without(bytes, read.chain(stamps.clone()))))
        }
        _ => None,
    };

    let mut shape = Xxh3Default::new();
    let is_compared = |section: &Section| {
        section.is_loaded && !matches!(section.role, Role::Ignored | Role::Unread)
    };
    let loaded = sections.iter().filter(|(section, _)| is_compared(section));
    for (section, extent) in loaded.clone() {
        (&section.name, section.address, section.size).hash(&mut shape);
        (section.role == Role::Code).then(|| &bytes[extent.clone()]).hash(&mut shape);
        section.symbols.iter().for_each(|symbol| (&symbol.name, symbol.address).hash(&mut shape));
    }
    let digests = loaded
        .clone()
        .map(|(section, extent)| (section.name.clone(), xxh3_64(&bytes[extent.clone()])));
    let of_sections = Bytes { shape: shape.finish(), digests: digests.collect() };

    // The headers and the symbol table also speak of debug information and of source files.
    bytes.len().hash(&mut shape);
    file.symbols().for_each(|symbol| symbol.name_bytes().ok().hash(&mut shape));
    for (section, extent) in sections.iter().filter(|(section, _)| !is_compared(section)) {
        let is_debug = matches!(section.role, Role::Ignored | Role::Unread)
            && (!section.is_loaded || file.format() != BinaryFormat::Elf);
        (&section.name, extent, is_debug.then(|| &bytes[extent.clone()])).hash(&mut shape);
    }
    let others =
        loaded.map(|(_, extent)| extent.clone()).chain(with_role(&[Role::Ignored, Role::Unread]));
    let headers = digest(without(bytes, others.chain(stamps)));
    let of_headers = Bytes { shape: shape.finish(), digests: vec![("headers".into(), headers)] };
    (image.undecoded, image.bytes) = (undecoded, vec![of_sections, of_headers]);
}

/// Where Mach-O has its build id, and COFF its time and checksum.
fn stamps(file: &object::File, bytes: &[u8]) -> Vec<Extent> {
    let field = |start: usize, length: usize| start..start + length;
    match file.format() {
        BinaryFormat::MachO => {
            let id = file.mach_uuid().ok().flatten();
            Vec::from_iter(
                id.and_then(|id| Some(field(memchr::memmem::find(bytes, &id)?, id.len()))),
            )
        }
        BinaryFormat::Coff => vec![field(4, 4)],
        BinaryFormat::Pe => {
            let header = bytes
                .get(0x3C..)
                .and_then(<[u8]>::first_chunk)
                .map_or(0, |at| u32::from_le_bytes(*at) as usize);
            vec![field(header + 8, 4), field(header + 88, 4)]
        }
        _ => Vec::new(),
    }
}

/// A digest of what is in no section and no header, unless that is mere padding.
fn between_sections<Elf: FileHeader>(
    file: &ElfFile<Elf>,
    sections: impl Iterator<Item = Extent>,
) -> Option<u64> {
    let (header, endian) = (file.elf_header(), file.endian());
    let table = |start: u64, size: usize| start as usize..(start as usize).saturating_add(size);
    let headers = [
        table(0, size_of::<Elf>()),
        table(header.e_phoff(endian).into(), size_of_val(file.elf_program_headers())),
        table(
            header.e_shoff(endian).into(),
            file.elf_section_table().len() * size_of::<Elf::SectionHeader>(),
        ),
    ];
    // Linkers fill with zeros, or with one trap instruction over and over.
    let is_padding = |gap: &&[u8]| {
        let filled = &gap[..gap.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        filled.iter().all(|&byte| byte == filled[0])
    };
    let mut gaps = without(file.data(), sections.chain(headers));
    gaps.retain(|gap| !is_padding(gap));
    (!gaps.is_empty()).then(|| digest(gaps))
}

/// The parts of `bytes` that lie in none of `extents`.
fn without(bytes: &[u8], extents: impl Iterator<Item = Extent>) -> Vec<&[u8]> {
    let mut extents: Vec<Extent> = extents.collect();
    extents.sort_unstable_by_key(|extent| extent.start);
    let (mut parts, mut done) = (Vec::new(), 0);
    for extent in extents.into_iter().chain(std::iter::once(bytes.len()..bytes.len())) {
        parts
            .extend(bytes.get(done..extent.start.min(bytes.len())).filter(|part| !part.is_empty()));
        done = done.max(extent.end);
    }
    parts
}

fn digest(parts: Vec<&[u8]>) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.hash(&mut hasher);
    hasher.finish()
}
