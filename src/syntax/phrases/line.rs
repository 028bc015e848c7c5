//! The key under which a line is remembered.

use crate::bytes::{Window, line_end};
use crate::scratch::{self, Scratch};

scratch::items!(Line);

/// The start of a line of a piece.
#[derive(Clone, Copy)]
pub struct Line {
    /// Past its first word, it has zeros for digits and for most of each word with a sigil.
    pub key: Window,
    pub hash: u32,
    pub start: u32,
    /// Of its newline, or else of the end of the text.
    pub newline: u32,
    /// Of what the key stands for: all of a short line, and the start of a longer one.
    pub end: u32,
}

/// A word can be read whole from any place in a key.
pub type LineText = [u8; Window::BYTES + 8];
/// With the bytes before it that a sigil can reach from.
type Around = [u8; Line::SIGIL_REACH + size_of::<LineText>()];

/// A copy of a text in which a fixed number of bytes can be read around the start of any line.
pub struct Padded(Scratch<u8>);

impl Padded {
    /// No line ends in it, since it is neither a newline nor a blank.
    const FILLING: Around = [u8::MAX; _];

    pub fn new(text: &[u8]) -> Self {
        let mut padded = Scratch::with_capacity(text.len() + 2 * size_of::<Around>());
        padded.extend_from_slice(&Self::FILLING[..Line::SIGIL_REACH]);
        padded.extend_from_slice(text);
        padded.extend_from_slice(&Self::FILLING);
        Padded(padded)
    }

    #[inline(always)]
    fn around(&self, start: u32) -> Option<&Around> {
        self.0.get(start as usize..start as usize + size_of::<Around>())?.first_chunk()
    }

    /// The line and what follows it.
    #[inline(always)]
    pub fn of(&self, line: &Line) -> Option<&LineText> {
        self.around(line.start)?.last_chunk()
    }

    /// The line at `start` of `text`, of which this is the copy.
    #[inline(always)]
    pub fn line(&self, text: &[u8], start: usize, sigil: Option<u8>) -> Option<Line> {
        let around = self.around(start as u32).filter(|_| start < text.len())?;
        let from = |offset: usize| around[offset..].first_chunk().map(Window::new);
        let window = from(Line::SIGIL_REACH)?;
        let (newlines, blanks) = (window.equal(b'\n').places(), window.within(0, b' ').places());
        let (length, newline) = match newlines.trailing_zeros() {
            length @ ..u32::BITS => (length, start + length as usize),
            _ => (before_comment(window, blanks), line_end(text, start + Window::BYTES)),
        };
        let operands = !Window::first((blanks & blanks.wrapping_add(1)).trailing_zeros() as usize);
        let mut key = window.replace(window.within(b'0', b'9') & operands, b'0');
        if let Some(sigil) = sigil {
            let behind = from(0)?.equal(sigil) | from(1)?.equal(sigil);
            key = key.replace(behind & window.within(b'a', b'z') & operands, b'0');
        }
        let key = key & Window::first(length as usize + 1);
        let (hash, start, newline) = (key.hash() as u32, start as u32, newline as u32);
        Some(Line { key, hash, start, newline, end: start + length })
    }
}

/// Where the blanks before a comment might start. clang pads with spaces, and gcc with a tab.
#[inline(always)]
fn before_comment(window: Window, blanks: u32) -> u32 {
    match blanks.leading_ones() {
        0 => window.equal(b'\t').places().checked_ilog2().unwrap_or(0),
        last => u32::BITS - last,
    }
}

impl Line {
    /// The key lacks the letters that stand this far behind a sigil, or one less.
    pub const SIGIL_REACH: usize = 3;
}
