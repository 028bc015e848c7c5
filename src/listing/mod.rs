//! Disassembly, and the files that it is made from, turned into ordinary assembler text.
//!
//! Line N of the result stands for line N of the listing. Every instruction gets a label, of which
//! the later passes keep those in use. An address that has no label or symbol stays as a number.
//!
//! ```text
//! 57: 0f 87 86 00 00 00   ja   e3 <pick+0x93>     .L0_57: ja .L0_e3
//! 5d: e8 00 00 00 00      call 62 <pick+0x12>     .L0_5d: call puts
//!         5e: R_X86_64_PLT32  puts-0x4
//! ```

mod absolute;
mod addresses;
mod bounds;
mod bundle;
mod call_sites;
mod code;
mod columns;
mod container;
mod counter;
mod data;
mod fatbin;
mod fold;
mod got;
mod handlers;
mod hidden_uses;
mod image;
mod line;
mod names;
mod outline;
mod output;
mod pairs;
mod places;
mod reach;
mod records;
mod sites;
mod tables;
mod text_first;
mod tools;
mod trailer;
mod write;

use crate::rules::Rules;
use crate::rules::glob::Globs;
use crate::rules::listing::Format;
use crate::rules::schema::{Detect, Merge};
use crate::{BinaryError, Error, Input, Options, Result};
pub(crate) use container::{Container, DeviceImage, Piece};
use image::{Image, Member, Role};
use line::Line;
use memchr::memmem;
use output::Output;
use std::io::{self, BufRead, BufReader, BufWriter};
use tools::Dump;

/// A listing shows what it is within this many bytes.
const HEAD_BYTES: u64 = 1 << 12;
const BUFFER_BYTES: usize = 1 << 16;

/// The assembler text for `input`, if that is a listing.
pub(crate) fn from_text(rules: &Rules, options: &Options, input: &Input) -> Result<Option<Input>> {
    let Some(format) = recognise(rules, options, input)? else { return Ok(None) };
    translate(&format, input, &mut [], |_| {})
}

/// The assembler text for `input`, if that is a file that a disassembler reads.
pub(crate) fn from_binary(
    rules: &Rules,
    options: &Options,
    input: &Input,
) -> Result<Option<Input>> {
    let Some(bytes) = tools::binary(input)? else { return Ok(None) };
    disassembled(rules, options, input.name(), &[&bytes], None)
}

/// One text for `files`, which are for one machine. It leaves out the sections that match the globs
/// `unpacked`.
fn disassembled(
    rules: &Rules,
    options: &Options,
    name: &str,
    files: &[&[u8]],
    unpacked: Option<&str>,
) -> Result<Option<Input>> {
    let Some(Dump { listing, is_complete, program, lacks }) =
        tools::disassemble(options, name, files)?
    else {
        return Ok(None);
    };
    let no_listing = || BinaryError::NoListing { program: program.clone() }.of(name);
    let mut format = recognise(rules, options, &listing)?.ok_or_else(no_listing)?;
    format.unpacked = Globs::new(unpacked.unwrap_or_default());
    let (mut images, mut others): (Vec<Image>, Vec<String>) = Default::default();
    for file in files {
        let members = image::read(&format, file);
        for member in members.map_err(|cause| BinaryError::Damaged(cause.to_string()).of(name))? {
            match member {
                Member::Image(image) => images.push(*image),
                Member::Other { name, digest } => {
                    others.push(format!(".member {}, {digest:#018x}", line::quoted(&name)))
                }
            }
        }
    }
    let bytes = images.iter_mut().flat_map(|image| std::mem::take(&mut image.bytes)).collect();
    let as_data = lacks.filter(|_| unpacked.is_none()).map(|package| {
        format!("its device code is shown as data; install {package} to have it read")
    });
    let warnings: Vec<String> = as_data.into_iter().chain(unread_warning(&images)).collect();
    let translated =
        translate(&format, &listing, if is_complete { &mut [] } else { &mut images }, |out| {
            out.listed.bytes = bytes;
            out.listed.warnings.extend(warnings);
            if !others.is_empty() {
                out.group("members", others);
            }
        });
    translated?.ok_or_else(no_listing).map(Some)
}

fn unread_warning(images: &[Image]) -> Option<String> {
    let mut sections = images.iter().flat_map(|image| &image.sections);
    let name = &sections.find(|section| section.role == Role::Unread)?.name;
    Some(format!(
        "the compiler's own form of the code, in {}, is not compared",
        name.escape_debug()
    ))
}

fn recognise(rules: &Rules, options: &Options, listing: &Input) -> Result<Option<Format>> {
    let head = listing.read(0..HEAD_BYTES)?;
    let mut marked = rules.layers.iter().filter(|layer| is_marked(&layer.detect, &head));
    Ok(marked
        .find_map(|layer| format(rules, &layer.dialect, options, &String::from_utf8_lossy(&head))))
}

/// `append` may add lines at the end.
fn translate(
    format: &Format,
    listing: &Input,
    images: &mut [Image],
    append: impl FnOnce(&mut Output),
) -> Result<Option<Input>> {
    let usual = text_first::in_usual_form(format, listing)?;
    let listing = usual.as_ref().unwrap_or(listing);
    let moved = records::with_records_moved(format, listing)?;
    let listing = moved.as_ref().unwrap_or(listing);
    let Some(units) = outline::units(format, listing)? else { return Ok(None) };
    let mut translated = written(listing.name(), |out| {
        write::all(format, listing, units, images, out)?;
        append(out);
        Ok(())
    })?;
    translated.listed.dialect.clone_from(&format.dialect);
    translated.listed.is_translated = true;
    Ok(Some(translated))
}

/// The lines of a listing, without the white space at their ends.
fn lines(listing: &Input) -> impl Iterator<Item = io::Result<String>> {
    let lines = BufReader::new(listing.reader()).split(b'\n');
    lines.map(|bytes| Ok(String::from_utf8_lossy(bytes?.trim_ascii_end()).into_owned()))
}

/// `listing` with each line as `change` makes it, which is given the line's index too.
fn map_lines(listing: &Input, mut change: impl FnMut(usize, &str) -> String) -> Result<Input> {
    written(listing.name(), |out| {
        for (index, text) in lines(listing).enumerate() {
            out.line(&change(index, &text.map_err(Error::file(listing.name()))?));
        }
        Ok(())
    })
}

/// The text that `write` writes.
fn written(name: &str, write: impl FnOnce(&mut Output) -> Result<()>) -> Result<Input> {
    let blame = || Error::file(format!("{name}: copying to {}", std::env::temp_dir().display()));
    let mut spool = BufWriter::with_capacity(BUFFER_BYTES, tempfile::spooled_tempfile(1 << 20));
    let mut out = Output::new(&mut spool);
    write(&mut out)?;
    let listed = out.finish().map_err(blame())?;
    let text = spool.into_inner().map_err(|error| blame()(error.into_error()))?;
    let mut input = Input::from_spool(name, text)?;
    input.listed = listed;
    Ok(input)
}

fn is_marked(detect: &Detect, text: &[u8]) -> bool {
    detect.listing.iter().any(|mark| memmem::find(text, mark.as_bytes()).is_some())
}

/// The rules for the machine that `head` shows, unless its mark was mere text in a string.
fn format(rules: &Rules, name: &str, options: &Options, head: &str) -> Option<Format> {
    let mut file = rules.merged(name);
    let general = Format::new(&file.listing);
    let lines = || head.lines().map(|text| (text, line::classify(&general, text)));
    let heading = lines().find_map(|(_, line)| match line {
        Line::File { format, .. } => Some(format),
        _ => None,
    });
    if heading.is_none() && !lines().any(|(_, line)| matches!(line, Line::Instruction { .. })) {
        return None;
    }
    // An excerpt has no heading, so its code must tell, or else the user.
    let wanted = options.dialect.as_deref().and_then(|wanted| wanted.split('+').next());
    let variants = rules.variants(name);
    let marked = variants.iter().map(|variant| &variant.heading);
    let marked = marked.filter(|it| is_marked(&it.detect, heading.unwrap_or(head).as_bytes()));
    // A file may give further marks to a variant of the file that it extends.
    let marked: Vec<&str> = marked.map(|variant| variant.name.as_str()).collect();
    for variant in variants.iter().rev() {
        let name = variant.heading.name.as_str();
        if heading.is_none() && wanted == Some(name) || marked.contains(&name) {
            file.listing.merge(variant.file().listing);
        }
    }
    let is_other_machine = heading.is_some()
        && !general.is_assembly
        && wanted.is_none()
        && file.listing.dialect == general.dialect;
    (!is_other_machine).then(|| Format::new(&file.listing))
}
