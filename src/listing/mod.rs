//! Disassembly, and the files that it is made from, turned into ordinary assembler text.
//!
//! Line N of the result stands for line N of the listing. Every instruction gets a label, of which
//! the later steps keep those in use. An address that has no label or symbol stays as a number.
//!
//! ```text
//! 57: 0f 87 86 00 00 00   ja   e3 <pick+0x93>     .L0_57: ja .L0_e3
//! 5d: e8 00 00 00 00      call 62 <pick+0x12>     .L0_5d: call puts
//!         5e: R_X86_64_PLT32  puts-0x4
//! ```

mod code;
mod data;
mod fold;
mod image;
mod line;
mod outline;
mod pairs;
mod places;
mod tools;
mod write;

use crate::listed::Listed;
use crate::rules::Rules;
use crate::rules::listing::Format;
use crate::rules::schema::{Detect, Merge, RuleFile};
use crate::{Error, Input, Options, Result};
use image::Image;
use line::Line;
use memchr::memmem;
use std::io::{BufWriter, Seek};

/// A listing shows what it is within this many bytes.
const HEAD_BYTES: u64 = 1 << 12;

/// The assembler text for `input`, if that is a listing.
pub(crate) fn from_text(rules: &Rules, options: &Options, input: &Input) -> Result<Option<Input>> {
    translate(rules, options, input, Vec::new())
}

/// The assembler text for `input`, if that is a file that a disassembler reads.
pub(crate) fn from_binary(
    rules: &Rules,
    options: &Options,
    input: &Input,
) -> Result<Option<Input>> {
    let Some(dump) = tools::disassemble(options, input)? else { return Ok(None) };
    let translated = translate(rules, options, &dump.listing, dump.images)?;
    let mut translated = translated.ok_or_else(|| {
        Error::Usage(format!("{}: what {} printed is no listing", input.name(), dump.program))
    })?;
    translated.listed.warnings.extend(dump.warning);
    Ok(Some(translated))
}

fn translate(
    rules: &Rules,
    options: &Options,
    listing: &Input,
    images: Vec<Image>,
) -> Result<Option<Input>> {
    let head = listing.read(0..HEAD_BYTES)?;
    let marked = rules.layers.iter().filter(|layer| is_marked(&layer.detect, &head));
    let mut formats = marked.filter_map(|layer| {
        format(rules.merged(&layer.dialect), options, &String::from_utf8_lossy(&head))
    });
    let Some(format) = formats.next() else { return Ok(None) };
    let Some(units) = outline::units(&format, listing)? else { return Ok(None) };

    let blame = || Error::file(format!("{}: {}", listing.name(), std::env::temp_dir().display()));
    let mut out = BufWriter::new(tempfile::spooled_tempfile(1 << 20));
    let warning = write::all(&format, listing, units, images, &mut out)?;
    let mut text = out.into_inner().map_err(|error| blame()(error.into_error()))?;
    text.rewind().map_err(blame())?;
    let mut translated = Input::from_reader(listing.name(), text)?;
    translated.listed =
        Listed { dialect: format.dialect, warnings: Vec::from_iter(warning), ..Listed::default() };
    Ok(Some(translated))
}

fn is_marked(detect: &Detect, text: &[u8]) -> bool {
    detect.listing.iter().any(|mark| memmem::find(text, mark.as_bytes()).is_some())
}

/// The rules for the machine that `head` shows, unless its mark was mere text in a string.
fn format(mut file: RuleFile, options: &Options, head: &str) -> Option<Format> {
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
    for variant in std::mem::take(&mut file.variants).into_iter().rev() {
        let is_wanted = heading.is_none() && wanted.is_some() && variant.name.as_deref() == wanted;
        if is_wanted || is_marked(&variant.detect, heading.unwrap_or(head).as_bytes()) {
            file.listing.merge(variant.listing);
        }
    }
    let is_other_machine = heading.is_some()
        && !general.is_assembly
        && wanted.is_none()
        && file.listing.dialect == general.dialect;
    (!is_other_machine).then(|| Format::new(&file.listing))
}
