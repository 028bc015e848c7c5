//! The text of one fragment, as it is parsed.

use elsa::FrozenVec;
use std::borrow::Cow;
use std::ops::Deref;

/// Tokens borrow their text from here, and so do those that the parser spells anew.
pub struct Source<'t> {
    text: Cow<'t, [u8]>,
    spellings: FrozenVec<Box<[u8]>>,
}

impl<'t> Source<'t> {
    pub fn new(text: impl Into<Cow<'t, [u8]>>) -> Self {
        Source { text: text.into(), spellings: FrozenVec::new() }
    }

    /// A copy of `spelling` that lives as long as the text.
    pub(super) fn keep(&self, spelling: &[u8]) -> &[u8] {
        self.spellings.push_get(spelling.into())
    }
}

impl Deref for Source<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.text
    }
}
