//! Chooses the names that hold for a whole file, from what its fragments mention.
//!
//! Each symbol gets a proposal of its own. Those that depend on others are then completed, and last
//! the namesakes are numbered.

use super::content::Content;
use super::locations::{Location, Piece};
use super::mentions::Mentions;
use super::proposal::{Binding, MARK, Proposal, symbol_word};
use super::ranks::{Node, ranks};
use super::stem::{last_component, push_word};
use super::symbols::{NamedFor, Renamed, Symbols};
use crate::Options;
use crate::bytes::{NameKey, name_key};
use crate::flow::Reference;
use crate::ids::ids;
use crate::rules::Dialect;
use crate::rules::schema::NamedBy;
use crate::syntax::{Fragment, FragmentId, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many references deep a constant's content counts for its name.
const CONTENT_DEPTH: usize = 3;

ids!(u32: EntryId);

type Fragments = TiSlice<FragmentId, Fragment>;

/// A symbol that may be renamed.
#[derive(Default)]
struct Entry {
    original: Box<[u8]>,
    content: Option<Box<Content>>,
    /// The fragment that defines it.
    home: Option<FragmentId>,
    /// The first function that mentions it.
    user: Option<FragmentId>,
    /// A fragment other than its own mentions it.
    is_used: bool,
    /// Of its code, if it is a function; see `ranks`.
    weight: u64,
}

/// Gathers the mentions of all fragments, in the order of the file.
#[derive(Default)]
pub struct SymbolsBuilder {
    index: FxHashMap<NameKey, EntryId>,
    entries: TiVec<EntryId, Entry>,
    /// `None` for a symbol that stays as written.
    proposals: TiVec<EntryId, Option<Proposal>>,
    /// Each fragment with the symbols and the labels of others that it mentions.
    uses: Vec<(FragmentId, NameKey)>,
    foreign: FxHashMap<NameKey, Reference>,
    labels: Vec<(FragmentId, Box<[u8]>)>,
    exported: FxHashSet<Box<[u8]>>,
}

impl SymbolsBuilder {
    pub fn add(&mut self, fragment: FragmentId, kind: FragmentKind, mentions: Mentions) {
        for mention in mentions.symbols {
            let key = name_key(&mention.name);
            let id = *self.index.entry(key).or_insert_with(|| {
                self.entries.push_and_get_key(Entry { original: mention.name, ..Entry::default() })
            });
            let entry = &mut self.entries[id];
            if !mention.is_defined {
                self.uses.push((fragment, key));
            } else if entry.home.is_none() {
                (entry.home, entry.content) = (Some(fragment), mention.content.map(Box::new));
                entry.weight = if kind == FragmentKind::Function { mentions.weight } else { 0 };
            } else if let Some(content) = &mut entry.content {
                // A location's text would stand for the bytes of both definitions.
                content.piece = None;
            }
        }
        for (name, how) in mentions.foreign {
            let known = self.foreign.entry(name).or_default();
            *known = how.max(*known);
            self.uses.extend((how != Reference::Passive).then_some((fragment, name)));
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
        fragments: &Fragments,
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
            self.propose(dialect, options, fragments);
            self.name_locations(options, fragments);
            self.deepen_hashes(dialect);
            self.complete(dialect, fragments);
            self.make_unique(dialect, options, fragments, &mut symbols);
        }
        // The binding decides whether a name is local, not its spelling.
        for name in self.exported.iter().filter(|name| dialect.labels.local.matches(name)) {
            symbols.renamed.insert(name_key(name), Renamed::new(name, Reference::FromCode));
        }
        self.name_shared_labels(dialect, options, fragments, &mut symbols);
        symbols
    }

    fn find(&self, name: &[u8]) -> Option<EntryId> {
        self.index.get(&name_key(name)).copied()
    }

    fn proposed(&self, name: &[u8]) -> Option<&Proposal> {
        self.proposals[self.find(name)?].as_ref()
    }

    fn propose(&mut self, dialect: &Dialect, options: &Options, fragments: &Fragments) {
        for (user, key) in &self.uses {
            let Some(&id) = self.index.get(key) else { continue };
            let entry = &mut self.entries[id];
            entry.is_used |= entry.home != Some(*user);
            if fragments[*user].kind == FragmentKind::Function {
                entry.user.get_or_insert(*user);
            }
        }
        let propose = |entry: &Entry| {
            let is_exported = self.exported.contains(&entry.original);
            let binding = Binding { is_defined: entry.home.is_some(), is_exported };
            Proposal::new(dialect, options, &entry.original, entry.content.as_deref(), binding)
        };
        self.proposals = self.entries.iter().map(propose).collect();
    }

    /// The panic location that `entry` is, if it points to a source file's name and has its length.
    fn location(&self, entry: &Entry) -> Option<Location> {
        let record = entry.content.as_ref()?;
        let Some(Piece::Record { length, line, column }) = record.piece else { return None };
        let file = self.entries[self.find(record.references.first()?)?].content.as_ref()?;
        match &file.piece {
            Some(Piece::File(file, bytes)) if *bytes as u64 == length => {
                Some(Location { file: file.clone(), line, column })
            }
            _ => None,
        }
    }

    fn name_locations(&mut self, options: &Options, fragments: &Fragments) {
        for (id, entry) in self.entries.iter_enumerated() {
            let Some(location) = self.location(entry) else { continue };
            let user = entry.user.map(|user| &*fragments[user].name).map(|name| {
                self.proposed(name).map_or_else(|| symbol_word(name, name), |one| one.word)
            });
            if let Some(proposal) = &mut self.proposals[id]
                && proposal.by == NamedBy::Content
            {
                proposal.locate(options, location, &user.unwrap_or_default());
            }
        }
    }

    /// Mixes into the hash of each constant those of what it refers to.
    fn deepen_hashes(&mut self, dialect: &Dialect) {
        for _ in 0..CONTENT_DEPTH {
            let hash_of = |name: &[u8]| match self.proposed(name) {
                Some(proposal) => proposal.hash,
                None if dialect.labels.local.matches(name) => 0,
                None => xxh3_64(name),
            };
            let mix =
                |hash: u64, name: &[u8]| xxh3_64_with_seed(&hash_of(name).to_le_bytes(), hash);
            let deeper = |(id, entry): (EntryId, &Entry)| {
                let content = entry.content.as_ref().filter(|one| !one.references.is_empty())?;
                Some((id, content.references.iter().fold(content.hash, |all, one| mix(all, one))))
            };
            for (id, hash) in self.entries.iter_enumerated().filter_map(deeper).collect::<Vec<_>>()
            {
                if let Some(proposal) = &mut self.proposals[id]
                    && proposal.by == NamedBy::Content
                {
                    proposal.hash = hash;
                }
            }
        }
    }

    /// Adds the content or the user to the names that are to have them.
    fn complete(&mut self, dialect: &Dialect, fragments: &Fragments) {
        let is_anchor = |&id: &EntryId| dialect.labels.anchors.matches(&self.entries[id].original);
        let (anchors, others): (Vec<EntryId>, Vec<EntryId>) =
            self.entries.keys().partition(is_anchor);
        for id in others.into_iter().chain(anchors) {
            let (entry, Some(proposal)) = (&self.entries[id], &self.proposals[id]) else {
                continue;
            };
            let name_of = |name: &[u8]| match self.proposed(name) {
                Some(other) => other.name.clone(),
                None if dialect.labels.local.matches(name) => Vec::new(),
                None => name.to_vec(),
            };
            let digest = NamedFor::Digest { stem_bytes: proposal.name.len() as u32 };
            let (ending, named_for) = match (proposal.by, entry.content.as_deref()) {
                (NamedBy::Content, Some(content)) if content.shown.is_empty() => {
                    let first = content.references.first().map(|first| name_of(first));
                    ([&b"anchor_"[..], &first.unwrap_or_default()].concat(), digest)
                }
                (NamedBy::Content, Some(content)) if content.is_exact => {
                    (content.shown.to_vec(), NamedFor::Content)
                }
                (NamedBy::Content, Some(content)) => {
                    let hash = format!("#{:04x}", proposal.hash >> 48);
                    ([&content.shown, hash.as_bytes()].concat(), digest)
                }
                (NamedBy::User, _) => {
                    let user = entry.user.map(|user| name_of(&fragments[user].name));
                    (user.unwrap_or_default(), NamedFor::Symbol)
                }
                _ => continue,
            };
            if let Some(proposal) = &mut self.proposals[id] {
                proposal.name.extend_from_slice(&ending);
                proposal.named_for = named_for;
            }
        }
    }

    /// A rank for each fragment. Empty unless some namesakes have a hash, and so no sure order.
    fn ranks(&self, fragments: &Fragments) -> TiVec<FragmentId, u32> {
        let mut seen: FxHashSet<&[u8]> = FxHashSet::default();
        if self.proposals.iter().flatten().all(|one| !one.has_hash || seen.insert(&one.name)) {
            return TiVec::new();
        }
        let name_hash = |name: &[u8]| xxh3_64(self.proposed(name).map_or(name, |one| &one.name));
        let node = |Fragment { name, .. }: &Fragment| Node {
            name: name_hash(name),
            weight: self.find(name).map_or(0, |id| self.entries[id].weight),
        };
        let (mut nodes, mut edges): (TiVec<FragmentId, Node>, _) =
            (fragments.iter().map(node).collect(), Vec::new());
        for (user, key) in &self.uses {
            let Some(used) = self.index.get(key).map(|&id| &self.entries[id]) else { continue };
            match used.home {
                Some(home) => edges.extend((home != *user).then_some((*user, home))),
                None => nodes[*user].weight += name_hash(&used.original) >> 44,
            }
        }
        ranks(&nodes, &edges)
    }

    fn make_unique(
        &mut self,
        dialect: &Dialect,
        options: &Options,
        fragments: &Fragments,
        symbols: &mut Symbols,
    ) {
        // Namesakes are numbered as the file defines them, unless that order may follow from a
        // hash: their own, or that of the functions whose constants they are. Those that only other
        // files use keep their order, since nothing else would show that two have traded bodies.
        let ranks = self.ranks(fragments);
        let place = |(id, entry): (EntryId, &Entry)| {
            let proposal = self.proposals[id].as_ref()?;
            let is_ranked = proposal.has_hash || !matches!(proposal.named_for, NamedFor::Symbol);
            let is_ours = entry.is_used || !self.exported.contains(&entry.original);
            let rank = entry.home.filter(|_| is_ranked && is_ours).and_then(|home| ranks.get(home));
            let line = proposal.location.as_ref().map(|location| location.line);
            Some((entry.home.is_none(), line, rank, entry.home, id))
        };
        let mut order: Vec<_> = self.entries.iter_enumerated().filter_map(place).collect();
        order.sort_unstable();
        symbols.renamed.reserve(order.len());
        let mut taken: FxHashMap<u64, u32> = FxHashMap::default();
        let mut pooled: FxHashMap<(u64, u64), u32> = FxHashMap::default();
        for (.., id) in order {
            let Some(Proposal { mut name, word, hash, named_for, has_hash, location, .. }) =
                self.proposals[id].take()
            else {
                continue;
            };
            let (Entry { original, content, .. }, key) = (&self.entries[id], xxh3_64(&name));
            let mut next = || *taken.entry(key).and_modify(|count| *count += 1).or_insert(1);
            let number = if location.is_some() && options.lossy.panic_locations {
                1
            } else if dialect.labels.pools.matches(original) {
                // Equal entries of pools share a name. `hash` cannot tell apart references to
                // symbols that differ only in their noise, so mix in the original names.
                let references = content.iter().flat_map(|content| &content.references);
                let exact = references.fold(hash, |hash, name| xxh3_64_with_seed(name, hash));
                *pooled.entry((key, exact)).or_insert_with(next)
            } else {
                next()
            };
            if number > 1 {
                // The mark is doubled, so that the number cannot be mistaken for a hash after a
                // single `#`.
                name.extend_from_slice(format!("##{number}").as_bytes());
            }
            let original = name_key(original);
            let reference = self.foreign.get(&original).copied().unwrap_or_default();
            let renamed = Renamed { name: name.into(), word, reference, named_for, has_hash };
            symbols.renamed.insert(original, renamed);
            symbols.locations.extend(location.map(|location| (original, location.text().into())));
        }
    }

    fn name_shared_labels(
        &mut self,
        dialect: &Dialect,
        options: &Options,
        fragments: &Fragments,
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
                symbols.renamed.insert(name_key(label), Renamed::new(&name, reference));
            }
        }
    }
}
