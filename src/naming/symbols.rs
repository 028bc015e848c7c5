//! Names that hold for a whole file: constants, symbols with noise in them, and labels that
//! several fragments share. Two of them never get one name, but for equal entries of constant
//! pools. `builder` chooses them.

use super::stem::MAX_WORD_BYTES;
use crate::bytes::{NameKey, name_key};
use crate::flow::Reference;
use crate::syntax::{Fragment, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Holds what `push_word` writes.
pub type Word = tinyvec::ArrayVec<[u8; MAX_WORD_BYTES]>;

pub struct Renamed {
    pub name: Box<[u8]>,
    /// What stands for it in the names of values. Empty for a label.
    pub word: Word,
    /// How other fragments than its own refer to it.
    pub reference: Reference,
    pub named_for: NamedFor,
    /// Its name has a hash, by which the compiler may have sorted it among its namesakes.
    pub has_hash: bool,
}

impl Renamed {
    /// A name that has no word, as a label's.
    pub(super) fn new(name: &[u8], reference: Reference) -> Self {
        let (word, named_for) = (Word::default(), NamedFor::Symbol);
        Renamed { name: name.into(), word, reference, named_for, has_hash: false }
    }
}

/// What a canonical name tells.
#[derive(Clone, Copy, Default)]
pub enum NamedFor {
    #[default]
    Symbol,
    /// All that the constant holds.
    Content,
    /// A digest of what it holds, after a stem of this length.
    Digest { stem_bytes: u32 },
}

/// `name` without the number that tells it from its namesakes.
pub fn without_number(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name[..name.len() - digits].strip_suffix(b"##").filter(|_| digits > 0).unwrap_or(name)
}

#[derive(Default)]
pub struct Symbols {
    pub(super) renamed: FxHashMap<NameKey, Renamed>,
    /// For each panic location, the text that stands for its bytes.
    pub(super) locations: FxHashMap<NameKey, Box<[u8]>>,
}

impl Symbols {
    pub fn get(&self, name: &[u8]) -> Option<&Renamed> {
        self.renamed.get(&name_key(name))
    }

    pub fn canonical<'a>(&'a self, name: &'a [u8]) -> &'a [u8] {
        self.get(name).map_or(name, |renamed| &renamed.name)
    }

    /// What stands for the string in `fragment`, if that is a panic location.
    pub fn location(&self, fragment: &Fragment) -> Option<&[u8]> {
        let is_data = fragment.kind == FragmentKind::Data;
        is_data.then(|| self.locations.get(&name_key(&fragment.name)))?.map(|text| &**text)
    }

    /// Replaces canonical names. A symbol that had one of the new names, and is given no other, gets
    /// a prime, so that two symbols never come to share a name.
    pub fn rename(&mut self, names: &FxHashMap<Box<[u8]>, Box<[u8]>>) {
        let taken: FxHashSet<&[u8]> = names.values().map(|name| &**name).collect();
        // The table has only the symbols whose canonical names are not their own.
        for name in names.keys().chain(names.values()) {
            self.renamed.entry(name_key(name)).or_insert_with(|| Renamed {
                word: Word::try_from(&b"symbol"[..]).unwrap_or_default(),
                ..Renamed::new(name, Reference::None)
            });
        }
        for renamed in self.renamed.values_mut() {
            if let Some(name) = names.get(&renamed.name) {
                renamed.name = name.clone();
            } else if taken.contains(&*renamed.name) {
                renamed.name = [&renamed.name, &b"'"[..]].concat().into();
            }
        }
    }
}
