//! Signs that a text is not one program, or that tools would read it in different ways. Whatever
//! the filter made of it would be a guess.

use crate::{Input, Result, wrapping};
use memchr::{memchr, memchr_iter, memmem, memrchr};

const CONFLICT_MARKER: &[u8] = b"<<<<<<<";

/// What is wrong with the text, and on which line.
pub(crate) fn find(input: &Input) -> Result<Option<String>> {
    if let Some(line) = wrapping::fence_line(input)? {
        return Ok(Some(format!("a Markdown fence on line {line}, with other text around it")));
    }
    let mut what = "";
    let found = input.find(0, |lines| {
        let conflict = conflict(lines).map(|at| ("a merge conflict", at));
        let at;
        (what, at) = conflict.or_else(|| Some(("mixed line ends", stray_return(lines)?)))?;
        Some(at)
    })?;
    found.map(|at| Ok(format!("{what} on line {}", input.line_at(at)?))).transpose()
}

fn conflict(lines: &[u8]) -> Option<usize> {
    memchr(CONFLICT_MARKER[0], lines)?;
    memmem::find_iter(lines, CONFLICT_MARKER).find(|&at| {
        let is_whole = lines.get(at + CONFLICT_MARKER.len()).is_none_or(u8::is_ascii_whitespace);
        is_whole && lines[..at].last().is_none_or(|&before| before == b'\n')
    })
}

/// A carriage return with text on both sides. LLVM ends the line there, and with it a comment; the
/// GNU assembler reads a blank.
fn stray_return(lines: &[u8]) -> Option<usize> {
    let mut checked = 0;
    memchr_iter(b'\r', lines).find(|&at| {
        if at < checked || lines.get(at + 1) == Some(&b'\n') {
            return false;
        }
        let start = memrchr(b'\n', &lines[..at]).map_or(0, |newline| newline + 1);
        checked = memchr(b'\n', &lines[at..]).map_or(lines.len(), |length| at + length);
        lines[start..checked].trim_ascii().contains(&b'\r')
    })
}
