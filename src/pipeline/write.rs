//! Joins the canonical fragments into one text.

use super::{Detail, MARKER, Module, Report};
use crate::print::{Printed, keep_lines};
use crate::syntax::{FragmentId, FragmentKind};
use crate::{Error, Result};
use std::io::Write;
use std::sync::Arc;

const BUFFER_BYTES: usize = 1 << 16;

struct Writer<'a, 'r> {
    module: &'a Module<'r>,
    buffer: Vec<u8>,
    /// The directives that the output so far has left in effect.
    section: Vec<u8>,
    modes: &'a [Arc<[u8]>],
    /// Under `keep_lines`: the current line, whether it has text, and the marker until it is
    /// placed.
    position: (u32, bool),
    marker: Option<String>,
}

pub fn write(module: &Module, out: &mut dyn Write) -> Result<Report> {
    write_observed(module, out, |_, _, _| {})
}

/// Shows `observe` each fragment, and whether its first line only repeats the section in effect.
pub fn write_observed(
    module: &Module,
    out: &mut dyn Write,
    mut observe: impl FnMut(FragmentId, &Printed, bool),
) -> Result<Report> {
    let marker = format!("{}{MARKER}{}", module.dialect.syntax.comment_sign(), module.dialect.name);
    let mut writer = Writer {
        module,
        buffer: Vec::new(),
        section: Vec::new(),
        modes: &[],
        position: (1, false),
        marker: None,
    };
    match module.options.keep_lines {
        true => writer.marker = Some(marker),
        false => writer.buffer = (marker + "\n").into_bytes(),
    }
    let report = module.print(&module.chosen()?, Detail::Text, |id, printed| {
        observe(id, &printed, writer.repeats_section(&printed));
        writer.add(id, &printed);
        if writer.buffer.len() >= BUFFER_BYTES && writer.marker.is_none() {
            out.write_all(&writer.buffer).map_err(Error::Output)?;
            writer.buffer.clear();
        }
        Ok(())
    })?;
    if module.options.keep_lines {
        let missing = module.layout.lines.saturating_sub(writer.position.0) + 1;
        writer.buffer.resize(writer.buffer.len() + missing as usize, b'\n');
        writer.place_marker();
    }
    out.write_all(&writer.buffer).map_err(Error::Output)?;
    Ok(report)
}

impl Writer<'_, '_> {
    fn repeats_section(&self, printed: &Printed) -> bool {
        printed.starts_with_section && printed.line(0) == self.section
    }

    fn add(&mut self, id: FragmentId, printed: &Printed) {
        if self.module.options.keep_lines {
            let syntax = &self.module.dialect.syntax;
            // A semicolon is the usual separator, unless it starts a comment.
            let separator = syntax.separators.first().filter(|_| syntax.comment_sign() == ";");
            keep_lines(
                printed,
                separator.map_or(";", |it| it),
                &mut self.position,
                &mut self.buffer,
            );
            return self.place_marker();
        }
        let fragment = &self.module.layout.fragments[id];
        if fragment.kind == FragmentKind::Function {
            self.buffer.push(b'\n');
        }
        // A fragment that has moved must not take on the modes of its new neighbour.
        for (group, mode) in fragment.context.modes.iter().enumerate() {
            if !mode.is_empty() && self.modes.get(group) != Some(mode) {
                self.buffer.extend([b"\t", &**mode, b"\n"].concat());
            }
        }
        self.modes = self.module.layout.modes_after(id);
        let is_repeated = self.repeats_section(printed);
        self.buffer.extend_from_slice(&printed.text[printed.line_start(is_repeated.into())..]);
        if let Some(last) = printed.last_section {
            self.section.clear();
            self.section.extend_from_slice(&printed.text[last.range()]);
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
