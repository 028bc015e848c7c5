//! What one symbol would be called if it had no namesake.

use super::content::Content;
use super::demangle::{demangle, is_mangled};
use super::families::Noise;
use super::locations::Location;
use super::rust;
use super::stem::{last_component, push_number, push_word};
use super::symbols::{NamedFor, Word};
use crate::Options;
use crate::rules::Dialect;
use crate::rules::schema::NamedBy;
use xxhash_rust::xxh3::xxh3_64;

/// No assembler takes this in a name, so a name with it cannot meet one that is left as written.
pub const MARK: &[u8] = b"#";
/// Noise of this many bytes is taken for a hash.
const HASH_BYTES: usize = 8;

/// What a file does with a symbol.
#[derive(Clone, Copy)]
pub struct Binding {
    pub is_defined: bool,
    pub is_exported: bool,
}

/// A name before it is made unique.
#[derive(Default)]
pub struct Proposal {
    pub name: Vec<u8>,
    /// What stands for it in the names of values.
    pub word: Word,
    pub by: NamedBy,
    pub named_for: NamedFor,
    pub has_hash: bool,
    /// Stands for the content, if that is what names it, and else for the name.
    pub hash: u64,
    pub location: Option<Box<Location>>,
}

impl Proposal {
    /// `None` for a symbol that stays as written.
    pub fn new(
        dialect: &Dialect,
        options: &Options,
        original: &[u8],
        content: Option<&Content>,
        binding: Binding,
    ) -> Option<Self> {
        let is_anchor = dialect.labels.anchors.matches(original);
        let is_constant = is_anchor || dialect.labels.constants.matches(original);
        if let Some(content) = content.filter(|_| is_constant && !binding.is_exported) {
            return Some(Proposal {
                name: dialect.labels.constant_prefix.clone().into_bytes(),
                word: word(if is_anchor { b"anchor" } else { &content.shown }, true),
                by: NamedBy::Content,
                hash: content.hash,
                ..Proposal::default()
            });
        }
        let mut proposal = Proposal::without_noise(dialect, original, binding, MARK);
        let is_renamed = proposal.is_some();
        if options.demangle {
            // A demangler can still read a C++ name that has digits for its noise. It leaves out
            // Rust's hashes by itself.
            let is_rust = original.windows(3).any(|w| w == b"17h")
                || original.starts_with(b"_R")
                || original.starts_with(b"__R");
            let well_formed = (is_renamed && !is_rust)
                .then(|| Proposal::without_noise(dialect, original, binding, b"0"))
                .flatten();
            let source = well_formed.as_ref().map_or(original, |other| &other.name);
            if let Some(name) = demangle(source, is_renamed) {
                let word = symbol_word(original, original);
                proposal.get_or_insert(Proposal { word, ..Proposal::default() }).name = name.into();
            }
        }
        let mut proposal = proposal.filter(|proposal| proposal.name != original)?;
        proposal.hash = match content {
            Some(content) if proposal.by == NamedBy::Content => content.hash,
            _ => xxh3_64(&proposal.name),
        };
        Some(proposal)
    }

    /// `original` with `filler` for its noise. `None` if it has none.
    fn without_noise(
        dialect: &Dialect,
        original: &[u8],
        binding: Binding,
        filler: &[u8],
    ) -> Option<Self> {
        let name = rust::with_full_hashes(original).unwrap_or_else(|| original.to_vec());
        let (mut proposal, mut has_noise) = (Proposal { name, ..Proposal::default() }, false);
        for family in &dialect.symbols {
            let is_foreign =
                family.defined && !binding.is_defined || family.internal && binding.is_exported;
            if family.by == NamedBy::Function || is_foreign {
                continue;
            }
            if let Some(noise) = Noise::find(family, &proposal.name) {
                has_noise = true;
                proposal.has_hash |= noise.bytes() >= HASH_BYTES;
                proposal.name = noise.replace(&proposal.name, filler);
                proposal.by = if proposal.by == NamedBy::Text { family.by } else { proposal.by };
            }
        }
        has_noise.then(|| Proposal { word: symbol_word(original, &proposal.name), ..proposal })
    }

    /// Names a panic location. `user` is the word of the first function that refers to it.
    pub fn locate(&mut self, options: &Options, location: Location, user: &[u8]) {
        self.named_for = NamedFor::Digest { stem_bytes: self.name.len() as u32 };
        self.name.extend_from_slice(b"location_");
        if options.lossy.panic_locations {
            self.name.extend([b"\"", &*location.file, b"\""].concat());
        } else {
            self.name.extend_from_slice(user);
            self.name.extend((!user.is_empty()).then_some(b'_'));
            self.name.extend_from_slice(format!("col{}", location.column).as_bytes());
        }
        (self.word, self.by) = (word(b"location", false), NamedBy::Text);
        (self.hash, self.location) = (xxh3_64(&self.name), Some(Box::new(location)));
    }
}

/// The word for a symbol. It is taken from `clean`, the name without noise, so that no hash gets
/// into the names of values.
pub fn symbol_word(original: &[u8], clean: &[u8]) -> Word {
    match rust::item_name(original) {
        Some(name) => word(name.as_bytes(), false),
        None if is_mangled(original) => word(last_component(clean), false),
        None => word(clean.split(|byte| b"#.".contains(byte)).next().unwrap_or(clean), false),
    }
}

fn word(text: &[u8], may_be_number: bool) -> Word {
    let mut word = Vec::new();
    match text {
        [b'0'..=b'9' | b'-', ..] if may_be_number => push_number(&mut word, text, false),
        _ => push_word(&mut word, text),
    }
    Word::try_from(if word.is_empty() { &b"str"[..] } else { &word }).unwrap_or_default()
}
