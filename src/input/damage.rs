//! Signs that a text is not one program, or that tools would read it in different ways. Whatever
//! the filter made of it would be a guess.

use super::{Input, wrapping};
use crate::Result;
use memchr::{memchr, memchr_iter, memmem, memrchr};

const CONFLICT_MARKER: &[u8] = b"<<<<<<<";

/// Each with its line.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Damage {
    #[error("a Markdown fence on line {0}, with other text around it")]
    Fence(u32),
    #[error("a merge conflict on line {0}")]
    Conflict(u32),
    #[error("mixed line ends on line {0}")]
    MixedLineEnds(u32),
}

/// What is wrong with the text, and on which line. It reads all of it; a reader that does so anyway
/// calls `at_start`, and then `in_lines` for each window.
pub(crate) fn find(input: &Input) -> Result<Option<Damage>> {
    let (mut line, mut found) = (1, at_start(input)?);
    input.find(0, |lines| {
        found = found.take().or_else(|| in_lines(lines, line));
        line = line.saturating_add(newlines(lines));
        found.as_ref().map(|_| 0)
    })?;
    Ok(found)
}

/// Only a fence near the start counts. Further on it is more likely in a comment of the program's
/// source, which listings and debug information quote.
pub(crate) fn at_start(input: &Input) -> Result<Option<Damage>> {
    let head = input.read(0..wrapping::EDGE_BYTES)?;
    let line = wrapping::first_fence(&head).map(|at| 1 + newlines(&head[..at]));
    Ok(line.map(Damage::Fence))
}

pub(crate) fn in_lines(lines: &[u8], first_line: u32) -> Option<Damage> {
    let line = |at: usize| first_line.saturating_add(newlines(&lines[..at]));
    let conflict = conflict(lines).map(line).map(Damage::Conflict);
    conflict.or_else(|| stray_return(lines).map(line).map(Damage::MixedLineEnds))
}

fn newlines(text: &[u8]) -> u32 {
    memchr_iter(b'\n', text).count() as u32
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
