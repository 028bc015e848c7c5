//! The key under which a line is remembered.

use crate::bytes::{Window, line_end};
use crate::scratch;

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
    /// Of what the key stands for.
    pub length: u8,
    /// The line goes on past that, so the key is of use only if blanks and a comment follow.
    pub goes_on: bool,
}

/// A word can be read whole from any place in a key.
pub type LineText = [u8; Window::BYTES + 8];
/// With the bytes before it that a sigil can reach from.
type Around = [u8; Line::SIGIL_REACH + size_of::<LineText>()];

/// A text in which a fixed number of bytes can be read around the start of any line.
pub struct Padded<'t> {
    text: &'t [u8],
    /// Copies of both ends. No line ends in the filling, which is neither a newline nor a blank.
    head: [u8; Line::SIGIL_REACH + size_of::<Around>()],
    tail: [u8; 2 * size_of::<Around>()],
}

impl<'t> Padded<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let (mut head, mut tail) = ([u8::MAX; _], [u8::MAX; _]);
        let length = text.len().min(size_of::<Around>());
        head[Line::SIGIL_REACH..][..length].copy_from_slice(&text[..length]);
        tail[size_of::<Around>() - length..][..length]
            .copy_from_slice(&text[text.len() - length..]);
        Padded { text, head, tail }
    }

    #[inline(always)]
    fn around(&self, start: usize) -> &Around {
        let rest = match start.checked_sub(Line::SIGIL_REACH) {
            Some(from) if from + size_of::<Around>() <= self.text.len() => &self.text[from..],
            Some(from) => &self.tail[from + size_of::<Around>() - self.text.len()..],
            None => &self.head[start..],
        };
        rest.first_chunk().unwrap_or(&[u8::MAX; _])
    }

    /// The line and what follows it.
    #[inline(always)]
    pub fn of(&self, line: &Line) -> &LineText {
        self.around(line.start as usize).last_chunk().unwrap_or(&[u8::MAX; _])
    }

    /// `None` at the end of the text.
    #[inline(always)]
    pub fn line(&self, start: usize, sigil: Option<u8>) -> Option<Line> {
        let around = (start < self.text.len()).then(|| self.around(start))?;
        let from = |offset: usize| around[offset..].first_chunk().map(Window::new);
        let window = from(Line::SIGIL_REACH)?;
        let (newlines, blanks) = (window.equal(b'\n').places(), window.within(0, b' ').places());
        let (length, newline) = match newlines.trailing_zeros() {
            length @ ..u32::BITS => (length, start + length as usize),
            _ => self.long_line(start, blanks, window.equal(b'\t').places()),
        };
        let operands = !Window::first((blanks & blanks.wrapping_add(1)).trailing_zeros() as usize);
        let mut key = window.replace(window.within(b'0', b'9') & operands, b'0');
        if let Some(sigil) = sigil {
            let behind = from(0)?.equal(sigil) | from(1)?.equal(sigil);
            key = key.replace(behind & window.within(b'a', b'z') & operands, b'0');
        }
        let key = key & Window::first(length as usize + 1);
        let (start, newline, length) = (start as u32, newline as u32, length as u8);
        Some(Line { key, hash: key.hash() as u32, start, newline, length, goes_on: newlines == 0 })
    }

    /// Where a comment might start, and where the line ends. clang pads with spaces, gcc with a tab.
    #[inline(always)]
    fn long_line(&self, start: usize, blanks: u32, tabs: u32) -> (u32, usize) {
        let length = match blanks.leading_ones() {
            0 => tabs.checked_ilog2().unwrap_or(0),
            last => u32::BITS - last,
        };
        (length, line_end(self.text, start + Window::BYTES))
    }
}

impl Line {
    /// The key lacks the letters that stand this far behind a sigil, or one less.
    pub const SIGIL_REACH: usize = 3;

    pub fn end(&self) -> usize {
        self.start as usize + usize::from(self.length)
    }
}
