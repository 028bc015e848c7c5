//! Names that hold for a whole file: constants, symbols with noise in them, and labels that
//! several fragments share. Two of them never get one name, but for equal entries of constant
//! pools.

use super::content::Content;
use super::demangle::{demangle, is_mangled};
use super::families::Noise;
use super::mentions::Mentions;
use super::stem::{MAX_WORD_BYTES, last_component, push_number, push_word};
use crate::Options;
use crate::bytes::{NameKey, name_key};
use crate::flow::Reference;
use crate::rules::Dialect;
use crate::rules::schema::NamedBy;
use crate::syntax::{Fragment, FragmentId, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// No assembler takes this in a name, so a name with it cannot meet one that is left as written.
const MARK: &[u8] = b"#";
/// Noise of this many bytes is taken for a hash. The order of such symbols in the file may depend
/// on that hash, so namesakes among them are numbered by size instead.
const HASH_BYTES: usize = 8;
/// How many references deep a constant's content counts for its name.
const CONTENT_DEPTH: usize = 3;

/// Holds what `push_word` writes.
type Word = arrayvec::ArrayVec<u8, MAX_WORD_BYTES>;

pub struct Renamed {
    pub name: Box<[u8]>,
    /// What stands for it in the names of values. Empty for a label.
    pub word: Word,
    /// How other fragments than its own refer to it.
    pub reference: Reference,
    pub named_for: NamedFor,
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
    renamed: FxHashMap<NameKey, Renamed>,
}

impl Symbols {
    pub fn get(&self, name: &[u8]) -> Option<&Renamed> {
        self.renamed.get(&name_key(name))
    }

    pub fn canonical<'a>(&'a self, name: &'a [u8]) -> &'a [u8] {
        self.get(name).map_or(name, |renamed| &renamed.name)
    }

    /// Replaces canonical names. A symbol that had one of the new names, and is given no other, gets
    /// a prime, so that two symbols never come to share a name.
    pub fn rename(&mut self, names: &FxHashMap<Box<[u8]>, Box<[u8]>>) {
        let taken: FxHashSet<&[u8]> = names.values().map(|name| &**name).collect();
        // The table has only the symbols whose canonical names are not their own.
        for name in names.keys().chain(names.values()) {
            self.renamed.entry(name_key(name)).or_insert_with(|| Renamed {
                name: name.clone(),
                word: Word::try_from(&b"symbol"[..]).unwrap_or_default(),
                reference: Reference::None,
                named_for: NamedFor::Symbol,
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

    /// Lossy: all the panic locations in one source file get one name.
    pub fn add_location(&mut self, dialect: &Dialect, label: &[u8], file: &[u8]) {
        let name =
            [dialect.labels.constant_prefix.as_bytes(), b"location_\"", file, b"\""].concat();
        let word = Word::try_from(&b"location"[..]).unwrap_or_default();
        self.renamed.insert(
            name_key(label),
            Renamed {
                name: name.into(),
                word,
                reference: Reference::None,
                named_for: NamedFor::Symbol,
            },
        );
    }
}

struct Entry {
    content: Option<Box<Content>>,
    /// The fragment that defines it.
    home: Option<FragmentId>,
    /// The first function that mentions it.
    user: Option<FragmentId>,
    /// Its number of statements, if it is a function.
    statements: u32,
}

/// A name before it is made unique.
#[derive(Default)]
struct Proposal {
    name: Vec<u8>,
    by: NamedBy,
    named_for: NamedFor,
    has_hash: bool,
    /// Stands for the content, if that is what names it, and else for the name.
    hash: u64,
}

/// Gathers the mentions of all fragments, in the order of the file.
#[derive(Default)]
pub struct SymbolsBuilder {
    index: FxHashMap<Box<[u8]>, u32>,
    entries: Vec<Entry>,
    foreign: FxHashMap<NameKey, Reference>,
    labels: Vec<(FragmentId, Box<[u8]>)>,
    exported: FxHashSet<Box<[u8]>>,
}

impl SymbolsBuilder {
    pub fn add(&mut self, fragment: FragmentId, kind: FragmentKind, mentions: Mentions) {
        for mention in mentions.symbols {
            let index = *self.index.entry(mention.name).or_insert_with(|| {
                self.entries.push(Entry { content: None, home: None, user: None, statements: 0 });
                self.entries.len() as u32 - 1
            });
            let entry = &mut self.entries[index as usize];
            if mention.is_defined && entry.home.is_none() {
                (entry.home, entry.content) = (Some(fragment), mention.content.map(Box::new));
            }
            if mention.is_defined && kind == FragmentKind::Function {
                entry.statements = mentions.statements as u32;
            } else if kind == FragmentKind::Function {
                entry.user.get_or_insert(fragment);
            }
        }
        for (name, how) in mentions.foreign {
            let known = self.foreign.entry(name).or_default();
            *known = how.max(*known);
        }
        self.exported.extend(mentions.exported);
        if !mentions.labels.is_empty() {
            self.labels.push((fragment, mentions.labels.into()));
        }
    }

    pub fn finish(
        mut self,
        dialect: &Dialect,
        options: &Options,
        fragments: &TiSlice<FragmentId, Fragment>,
    ) -> Symbols {
        let mut symbols = Symbols::default();
        // Drop the label lists of fragments that share no label, which are most of them, to free
        // memory before the names are built.
        self.labels.retain(|(_, labels)| {
            labels
                .split(|&byte| byte == b'\n')
                .any(|label| self.foreign.contains_key(&name_key(label)))
        });
        if !options.assemblable {
            let mut names: Vec<&[u8]> = vec![b""; self.entries.len()];
            self.index.iter().for_each(|(name, &index)| names[index as usize] = name);
            let proposal = |(name, entry): (&&[u8], &Entry)| {
                proposal(dialect, options, name, entry, self.exported.contains(*name))
            };
            let mut proposals: Vec<Option<Proposal>> =
                names.iter().zip(&self.entries).map(proposal).collect();
            self.complete(dialect, fragments, &names, &mut proposals);
            self.make_unique(dialect, &names, proposals, &mut symbols);
        }
        // The binding decides whether a name is local, not its spelling.
        for name in self.exported.iter().filter(|name| dialect.labels.local.matches(name)) {
            let (word, reference) = (Word::default(), Reference::FromCode);
            symbols.renamed.insert(
                name_key(name),
                Renamed { name: name.clone(), word, reference, named_for: NamedFor::Symbol },
            );
        }
        self.name_shared_labels(dialect, options, fragments, &mut symbols);
        symbols
    }

    /// Adds the content or the user to the names that are to have them.
    fn complete(
        &self,
        dialect: &Dialect,
        fragments: &TiSlice<FragmentId, Fragment>,
        names: &[&[u8]],
        proposals: &mut [Option<Proposal>],
    ) {
        let proposed = |proposals: &'_ [Option<Proposal>], name: &[u8]| {
            self.index
                .get(name)
                .map(|&index| index as usize)
                .filter(|&index| proposals[index].is_some())
        };
        let with_content = || {
            self.entries.iter().enumerate().filter_map(|(i, e)| Some((i, e.content.as_deref()?)))
        };
        for _ in 0..CONTENT_DEPTH {
            let hash_of = |name: &[u8]| match proposed(proposals, name)
                .and_then(|index| proposals[index].as_ref())
            {
                Some(proposal) => proposal.hash,
                None if dialect.labels.local.matches(name) => 0,
                None => xxh3_64_with_seed(name, 0),
            };
            let mix =
                |hash: u64, name: &[u8]| xxh3_64_with_seed(&hash_of(name).to_le_bytes(), hash);
            let deeper: Vec<(usize, u64)> = with_content()
                .filter(|(_, content)| !content.references.is_empty())
                .map(|(index, content)| {
                    (
                        index,
                        content.references.iter().fold(content.hash, |hash, name| mix(hash, name)),
                    )
                })
                .collect();
            for (index, hash) in deeper {
                proposals[index]
                    .iter_mut()
                    .filter(|d| d.by == NamedBy::Content)
                    .for_each(|proposal| proposal.hash = hash);
            }
        }
        let (anchors, others): (Vec<usize>, Vec<usize>) =
            (0..names.len()).partition(|&i| dialect.labels.anchors.matches(names[i]));
        for index in others.into_iter().chain(anchors) {
            let (entry, Some(proposal)) = (&self.entries[index], &proposals[index]) else {
                continue;
            };
            let name_of = |name: &[u8]| match proposed(proposals, name)
                .and_then(|index| proposals[index].as_ref())
            {
                Some(other) => other.name.clone(),
                None if dialect.labels.local.matches(name) => Vec::new(),
                None => name.to_vec(),
            };
            let ending = match (proposal.by, entry.content.as_deref()) {
                (NamedBy::Content, Some(content)) if content.shown.is_empty() => [
                    b"anchor_".to_vec(),
                    content.references.first().map_or(Vec::new(), |first| name_of(first)),
                ]
                .concat(),
                (NamedBy::Content, Some(content)) if content.is_exact => content.shown.to_vec(),
                (NamedBy::Content, Some(content)) => {
                    [&content.shown, format!("#{:04x}", proposal.hash >> 48).as_bytes()].concat()
                }
                (NamedBy::User, _) => {
                    entry.user.map_or(Vec::new(), |user| name_of(&fragments[user].name))
                }
                _ => continue,
            };
            let named_for = match (proposal.by, entry.content.as_deref()) {
                (NamedBy::Content, Some(content)) if content.is_exact => NamedFor::Content,
                (NamedBy::Content, _) => {
                    NamedFor::Digest { stem_bytes: proposal.name.len() as u32 }
                }
                _ => NamedFor::Symbol,
            };
            if let Some(proposal) = &mut proposals[index] {
                proposal.name.extend_from_slice(&ending);
                proposal.named_for = named_for;
            }
        }
    }

    fn make_unique(
        &self,
        dialect: &Dialect,
        names: &[&[u8]],
        mut proposals: Vec<Option<Proposal>>,
        symbols: &mut Symbols,
    ) {
        let place = |(index, (proposal, entry)): (u32, (&Option<Proposal>, &Entry))| {
            let size = if proposal.as_ref()?.has_hash { entry.statements } else { 0 };
            Some((size, entry.home.is_none(), entry.home, index))
        };
        // Namesakes are numbered by size if their order is noise, and else as the file defines
        // them.
        let mut order: Vec<(u32, bool, Option<FragmentId>, u32)> =
            (0..).zip(proposals.iter().zip(&self.entries)).filter_map(place).collect();
        order.sort_unstable();
        symbols.renamed.reserve(order.len());
        let mut taken: FxHashMap<u64, u32> = FxHashMap::default();
        let mut pooled: FxHashMap<(u64, u64), u32> = FxHashMap::default();
        for index in order.into_iter().map(|(.., index)| index as usize) {
            let Some(Proposal { mut name, hash, named_for, .. }) = proposals[index].take() else {
                continue;
            };
            let (original, key) = (names[index], xxh3_64_with_seed(&name, 0));
            let mut next = || *taken.entry(key).and_modify(|count| *count += 1).or_insert(1);
            let number = match dialect.labels.pools.matches(original) {
                true => {
                    // Equal entries of pools share a name. `hash` cannot tell apart references to
                    // symbols that differ only in their noise, so mix in the original names.
                    let content = self.entries[index].content.iter();
                    let references = content.flat_map(|content| &content.references);
                    let exact = references.fold(hash, |hash, name| xxh3_64_with_seed(name, hash));
                    *pooled.entry((key, exact)).or_insert_with(next)
                }
                false => next(),
            };
            let word = self.word(dialect, original, &name, &self.entries[index]);
            if number > 1 {
                // The mark is doubled, so that the number cannot be mistaken for a hash after a
                // single `#`.
                name.extend_from_slice(format!("##{number}").as_bytes());
            }
            let reference = self.foreign.get(&name_key(original)).copied().unwrap_or_default();
            symbols.renamed.insert(
                name_key(original),
                Renamed { name: name.into(), word, reference, named_for },
            );
        }
    }

    fn word(&self, dialect: &Dialect, original: &[u8], name: &[u8], entry: &Entry) -> Word {
        let mut word: Vec<u8> = Vec::new();
        match &entry.content {
            _ if dialect.labels.anchors.matches(original) => push_word(&mut word, b"anchor"),
            Some(content) if dialect.labels.constants.matches(original) => {
                match content.shown.first() {
                    Some(b'0'..=b'9' | b'-') => push_number(&mut word, &content.shown, false),
                    _ => push_word(&mut word, &content.shown),
                }
            }
            _ if is_mangled(original) => push_word(&mut word, last_component(original)),
            _ => push_word(
                &mut word,
                name.split(|&byte| byte == MARK[0] || byte == b'.').next().unwrap_or(name),
            ),
        }
        Word::try_from(if word.is_empty() { &b"str"[..] } else { &word }).unwrap_or_default()
    }

    fn name_shared_labels(
        &mut self,
        dialect: &Dialect,
        options: &Options,
        fragments: &TiSlice<FragmentId, Fragment>,
        symbols: &mut Symbols,
    ) {
        let mut counts: FxHashMap<Vec<u8>, u32> = FxHashMap::default();
        for (fragment, labels) in std::mem::take(&mut self.labels) {
            let fragment = &fragments[fragment];
            for label in labels.split(|&byte| byte == b'\n') {
                let Some(&reference) =
                    self.foreign.get(&name_key(label)).filter(|_| symbols.get(label).is_none())
                else {
                    continue;
                };
                let name = if label[0].is_ascii_digit() || options.assemblable {
                    label.to_vec()
                } else {
                    let mut word = Vec::new();
                    push_word(
                        &mut word,
                        symbols
                            .get(&fragment.name)
                            .map_or(last_component(&fragment.name), |renamed| {
                                renamed.word.as_slice()
                            }),
                    );
                    let count =
                        counts.entry(word.clone()).and_modify(|count| *count += 1).or_insert(1);
                    [dialect.labels.prefix.as_bytes(), &word, MARK, count.to_string().as_bytes()]
                        .concat()
                };
                symbols.renamed.insert(
                    name_key(label),
                    Renamed {
                        name: name.into(),
                        word: Word::default(),
                        reference,
                        named_for: NamedFor::Symbol,
                    },
                );
            }
        }
    }
}

/// `None` for a symbol that stays as written.
fn proposal(
    dialect: &Dialect,
    options: &Options,
    original: &[u8],
    entry: &Entry,
    is_exported: bool,
) -> Option<Proposal> {
    let labels = &dialect.labels;
    if let Some(content) = &entry.content
        && !is_exported
        && (labels.constants.matches(original) || labels.anchors.matches(original))
    {
        let name = labels.constant_prefix.clone().into_bytes();
        return Some(Proposal {
            name,
            by: NamedBy::Content,
            hash: content.hash,
            ..Proposal::default()
        });
    }
    let mut proposal = Proposal { name: original.to_vec(), ..Proposal::default() };
    // The same name with digits for its noise, which a demangler can still read.
    let mut well_formed = original.to_vec();
    for family in &dialect.symbols {
        let is_foreign = family.defined && entry.home.is_none() || family.internal && is_exported;
        if family.by == NamedBy::Function || is_foreign {
            continue;
        }
        if let Some(noise) = Noise::find(family, &proposal.name) {
            proposal.has_hash |= noise.bytes() >= HASH_BYTES;
            proposal.name = noise.replace(&proposal.name, MARK);
            proposal.by = if proposal.by == NamedBy::Text { family.by } else { proposal.by };
            if options.demangle {
                well_formed = Noise::find(family, &well_formed)
                    .map_or(well_formed.clone(), |noise| noise.replace(&well_formed, b"0"));
            }
        }
    }
    let is_renamed = proposal.name != original;
    if options.demangle {
        let is_rust = original.windows(3).any(|w| w == b"17h")
            || original.starts_with(b"_R")
            || original.starts_with(b"__R");
        let source = if is_rust { original } else { &well_formed };
        proposal.name = demangle(source, is_renamed).map_or(proposal.name, String::into_bytes);
    }
    proposal.hash = match &entry.content {
        Some(content) if proposal.by == NamedBy::Content => content.hash,
        _ => xxh3_64_with_seed(&proposal.name, 0),
    };
    (proposal.name != original).then_some(proposal)
}
