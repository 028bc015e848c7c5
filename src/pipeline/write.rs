//! Joins the canonical pieces into one text.

use super::{File, MARKER, Report};
use crate::render::{Rendered, keep_lines};
use crate::syntax::PieceKind;
use crate::{Error, Result};
use std::io::Write;
use std::sync::Arc;

const BUFFER_BYTES: usize = 1 << 16;

struct Writer<'a, 'r> {
    file: &'a File<'r>,
    buffer: Vec<u8>,
    /// The directives that the output so far has left in effect.
    section: Vec<u8>,
    modes: &'a [Arc<[u8]>],
    /// Under `keep_lines`: the current line, whether it has text, and the marker until it is placed.
    position: (u32, bool),
    marker: Option<String>,
}

pub fn write(file: &File, out: &mut dyn Write) -> Result<Report> {
    write_observed(file, out, |_, _, _| {})
}

/// Shows `observe` each piece, and whether its first line only repeats the section in effect.
pub fn write_observed(
    file: &File,
    out: &mut dyn Write,
    mut observe: impl FnMut(u32, &Rendered, bool),
) -> Result<Report> {
    let marker = format!("{}{MARKER}{}", file.dialect.syntax.comment_sign(), file.dialect.name);
    let mut writer = Writer {
        file,
        buffer: Vec::new(),
        section: Vec::new(),
        modes: &[],
        position: (1, false),
        marker: None,
    };
    match file.options.keep_lines {
        true => writer.marker = Some(marker),
        false => writer.buffer = (marker + "\n").into_bytes(),
    }
    let report = file.render(&file.chosen()?, false, |index, rendered| {
        observe(index, &rendered, writer.repeats_section(&rendered));
        writer.add(index as usize, &rendered);
        if writer.buffer.len() >= BUFFER_BYTES && writer.marker.is_none() {
            out.write_all(&writer.buffer).map_err(Error::Output)?;
            writer.buffer.clear();
        }
        Ok(())
    })?;
    if file.options.keep_lines {
        let missing = file.layout.lines.saturating_sub(writer.position.0) + 1;
        writer.buffer.resize(writer.buffer.len() + missing as usize, b'\n');
        writer.place_marker();
    }
    out.write_all(&writer.buffer).map_err(Error::Output)?;
    Ok(report)
}

impl Writer<'_, '_> {
    fn repeats_section(&self, rendered: &Rendered) -> bool {
        rendered.starts_with_section && rendered.line(0) == self.section
    }

    fn add(&mut self, index: usize, rendered: &Rendered) {
        if self.file.options.keep_lines {
            keep_lines(rendered, &mut self.position, &mut self.buffer);
            return self.place_marker();
        }
        let piece = &self.file.layout.pieces[index];
        if piece.kind == PieceKind::Function {
            self.buffer.push(b'\n');
        }
        // A piece that has moved must not take on the modes of its new neighbour.
        for (group, mode) in piece.context.modes.iter().enumerate() {
            if !mode.is_empty() && self.modes.get(group) != Some(mode) {
                self.buffer.extend([b"\t", &**mode, b"\n"].concat());
            }
        }
        self.modes = self.file.layout.modes_after(index);
        let is_repeated = self.repeats_section(rendered);
        self.buffer.extend_from_slice(&rendered.text[rendered.line_start(is_repeated.into())..]);
        if let Some(last) = rendered.last_section {
            self.section.clear();
            self.section.extend_from_slice(&rendered.text[last.range()]);
        }
    }

    /// Puts the marker at the end of the first line, once that is complete.
    fn place_marker(&mut self) {
        if self.marker.is_some()
            && let Some(end) = memchr::memchr(b'\n', &self.buffer)
            && let Some(marker) = self.marker.take()
        {
            self.buffer
                .splice(end..end, (if end == 0 { "" } else { " " }).bytes().chain(marker.bytes()));
        }
    }
}
