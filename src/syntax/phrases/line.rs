//! The key under which a line is remembered.

use crate::bytes::Window;

/// The start of a line of a piece.
pub struct Line<'t> {
    /// Past its first word, it has zeros for digits and for most of each word with a sigil.
    pub key: Window,
    pub start: u32,
    /// Without the newline, or else without the blanks at its end.
    pub length: u32,
    /// The line goes on past the key, with a blank.
    pub goes_on: bool,
    /// The line and what follows it.
    pub text: &'t [u8; Line::TEXT_BYTES],
}

pub struct Spare([u8; Line::SIGIL_REACH + Line::TEXT_BYTES]);

impl Default for Spare {
    fn default() -> Self {
        Spare([0; _])
    }
}

impl<'t> Line<'t> {
    /// A word can be read whole from any place in a key.
    const TEXT_BYTES: usize = Window::BYTES + 8;
    /// The key lacks the letters that stand this far behind a sigil, or one less.
    pub const SIGIL_REACH: usize = 3;

    /// `None` if it is too long to be remembered. Near an end of the text, it is copied to `spare`.
    #[inline(always)]
    pub fn at(
        text: &'t [u8],
        start: usize,
        sigil: Option<u8>,
        spare: &'t mut Spare,
    ) -> Option<Self> {
        let before = start.wrapping_sub(Self::SIGIL_REACH);
        let around = text.get(before..before.wrapping_add(size_of::<Spare>()));
        let around = around.and_then(<[u8]>::first_chunk).unwrap_or_else(|| {
            let rest = &text[start..text.len().min(start + Self::TEXT_BYTES)];
            // No line ends in the filling, which is neither a newline nor a blank.
            spare.0.fill(u8::MAX);
            spare.0[Self::SIGIL_REACH..][..rest.len()].copy_from_slice(rest);
            &spare.0
        });
        let from = |offset: usize| around[offset..].first_chunk().map(Window::new);
        let window = from(Self::SIGIL_REACH)?;
        let (newlines, blanks) = (window.equal(b'\n').places(), window.within(0, b' ').places());
        let (length, kept) = match newlines.trailing_zeros() {
            length @ ..u32::BITS => (length, length + 1),
            // gcc puts a tab before a comment.
            _ if blanks.leading_ones() == 0 => {
                let last_tab = window.equal(b'\t').places().checked_ilog2()?;
                (last_tab, last_tab + 1)
            }
            _ => (u32::BITS - blanks.leading_ones(), u32::BITS - blanks.leading_ones() + 1),
        };
        let operands = !Window::first((blanks & blanks.wrapping_add(1)).trailing_zeros() as usize);
        let mut key = window.replace(window.within(b'0', b'9') & operands, b'0');
        if let Some(sigil) = sigil {
            let behind = from(0)?.equal(sigil) | from(1)?.equal(sigil);
            key = key.replace(behind & window.within(b'a', b'z') & operands, b'0');
        }
        Some(Line {
            key: key & Window::first(kept as usize),
            start: start as u32,
            length,
            goes_on: newlines == 0,
            text: around[Self::SIGIL_REACH..].first_chunk()?,
        })
    }

    pub fn end(&self) -> usize {
        (self.start + self.length) as usize
    }
}
