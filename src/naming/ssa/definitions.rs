//! Names what a module defines outside its functions, from the content: types, constants,
//! variables, attribute groups, metadata.
//!
//! ```text
//! %9 = OpTypeVector %6 4      %v4float        by a pattern in the rules
//! #5 = { nounwind }           #nounwind       short enough to spell out
//! !12 = !{!"int", !8, i64 0}  !int#07c3       a word, and a hash of all that it leads to
//! ```
//!
//! Two definitions never get one name, with one exception. A distinct node that is mentioned only
//! once, in a function, shares its name with its likes: each mention then means a node of its own.
//! All other distinct nodes have `##` in their names, so the two cases cannot be confused.

use super::Fragments;
use super::globals::{Annotation, Defined};
use super::stems::{given_name, push_constant, push_mnemonic};
use crate::ids::filled;
use crate::naming::Symbols;
use crate::naming::stem::{last_component, push_word};
use crate::rules::pattern::substitute;
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, Token, key};
use crate::syntax::{FragmentId, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How much longer than its definition a name from a pattern may be. Such a name contains its
/// operands' names, so without a limit it could grow exponentially.
const MAX_GROWTH_BYTES: usize = 64;
/// For a name that is made of whatever words the definition has.
const MAX_WORDS_BYTES: usize = 24;

pub struct Definition {
    pub key: Key,
    pub text: Box<[u8]>,
    pub fragment: FragmentId,
}

/// A name before it is made unique.
#[derive(Default)]
struct Proposal {
    sigil: u8,
    mnemonic: Vec<u8>,
    name: Vec<u8>,
    word: Vec<u8>,
    /// Of the definition, its annotations and all that they lead to.
    hash: u64,
    has_hash: bool,
    is_shared: bool,
    is_distinct: bool,
}

struct Namer<'a> {
    parser: Parser<'a>,
    symbols: &'a Symbols,
    fragments: &'a Fragments,
    definitions: &'a [Definition],
    annotations: &'a FxHashMap<Key, Vec<Annotation>>,
    uses: &'a TiSlice<FragmentId, Vec<(Key, u32)>>,
    index: FxHashMap<Key, usize>,
    /// How often each is mentioned by others, where a mention outside functions counts as many.
    mentions: Vec<u32>,
    is_reached: Vec<bool>,
    proposals: Vec<Option<Proposal>>,
    /// The order in which they were proposed, operands first.
    order: Vec<usize>,
    /// How many distinct nodes have had each hash.
    likes: FxHashMap<u64, u64>,
}

/// For each definition its name and what to sort it by, unless nothing needs it.
/// `uses` has what each fragment mentions.
pub fn name(
    parser: Parser,
    symbols: &Symbols,
    fragments: &Fragments,
    definitions: &[Definition],
    annotations: &FxHashMap<Key, Vec<Annotation>>,
    uses: &TiSlice<FragmentId, Vec<(Key, u32)>>,
) -> Vec<Option<(Defined, Vec<u8>)>> {
    let mut namer = Namer {
        parser,
        symbols,
        fragments,
        definitions,
        annotations,
        uses,
        index: definitions.iter().enumerate().map(|(index, d)| (d.key, index)).collect(),
        mentions: vec![0; definitions.len()],
        is_reached: vec![false; definitions.len()],
        proposals: definitions.iter().map(|_| None).collect(),
        order: Vec::new(),
        likes: FxHashMap::default(),
    };
    let mut defines: TiVec<FragmentId, Option<usize>> = filled(None, fragments.len());
    definitions.iter().enumerate().for_each(|(index, d)| defines[d.fragment] = Some(index));
    let mut as_written: FxHashSet<Key> = FxHashSet::default();
    for ((fragment, uses), &own) in fragments.iter().zip(uses).zip(&defines) {
        for &(key, count) in uses {
            let weight = if fragment.kind == FragmentKind::Function { count } else { 2 };
            match namer.index.get(&key) {
                Some(&index) if Some(index) == own => {}
                Some(&index) => {
                    namer.mentions[index] = namer.mentions[index].saturating_add(weight)
                }
                None => _ = as_written.insert(key),
            }
        }
    }

    // Distinct nodes with equal hashes are numbered in the order that they are reached. So visit
    // the roots by their names and annotations, and not by their positions in the file.
    let mut roots: Vec<usize> = (0..definitions.len()).filter(|&i| namer.is_root(i)).collect();
    roots.sort_by_cached_key(|&index| namer.remarks(index));
    roots.into_iter().for_each(|index| namer.reach(index, 0));
    for ((fragment, uses), _) in
        fragments.iter().zip(uses).zip(defines).filter(|(_, own)| own.is_none())
    {
        let user = key(0, symbols.canonical(&fragment.name));
        for (key, _) in uses {
            namer.index.get(key).copied().into_iter().for_each(|index| namer.reach(index, user));
        }
    }
    namer.make_unique(as_written)
}

impl<'a> Namer<'a> {
    fn annotations(&self, index: usize) -> &'a [Annotation] {
        self.annotations.get(&self.definitions[index].key).map_or(&[], Vec::as_slice)
    }

    /// The definition, then its annotations.
    fn body(&self, index: usize) -> (Body<'a>, Option<Statement>) {
        let mut body = Body::default();
        let statement = self.parser.add(&mut body, &self.definitions[index].text, 0, false);
        let annotations = self.annotations(index).iter();
        for annotation in annotations.filter(|annotation| annotation.has_meaning) {
            self.parser.add(&mut body, &annotation.text, 0, false);
        }
        (body, statement)
    }

    /// Whether it is shown even if nothing mentions it.
    fn is_root(&self, index: usize) -> bool {
        let (body, Some(statement)) = self.body(index) else { return true };
        let is_numbered = body.result(&statement).is_some_and(|name| name.class == Class::Numbered);
        let is_removable = is_numbered || self.parser.ssa.removable.matches(body.head(&statement));
        !is_removable || self.annotations(index).iter().any(|annotation| annotation.is_shown)
    }

    /// The sort key of a root: its given name and its annotations. Roots with neither come last.
    fn remarks(&self, index: usize) -> (bool, Vec<u8>) {
        let (body, _) = self.body(index);
        let mut text =
            given_name(self.parser, self.annotations(index)).unwrap_or_default().to_vec();
        let tokens = body.statements.iter().skip(1).flat_map(|statement| body.operands(statement));
        tokens
            .filter(|token| !token.is_name())
            .for_each(|token| token.write(token.text, &mut text));
        (text.is_empty(), text)
    }

    /// Proposes names for `start` and all that it refers to, operands first. `user` is a hash of
    /// the name of the fragment that led here, or 0 for a root.
    fn reach(&mut self, start: usize, user: u64) {
        if std::mem::replace(&mut self.is_reached[start], true) {
            return;
        }
        let mut path: Vec<(usize, usize)> = vec![(start, 0)];
        while let Some((index, done)) = path.pop() {
            let Some((key, _)) = self.uses[self.definitions[index].fragment].get(done) else {
                self.proposals[index] = Some(self.proposal(index, user));
                self.order.push(index);
                continue;
            };
            path.push((index, done + 1));
            if let Some(&next) = self.index.get(key)
                && !std::mem::replace(&mut self.is_reached[next], true)
            {
                path.push((next, 0));
            }
        }
    }

    fn proposed(&self, token: &Token) -> Option<&Proposal> {
        self.proposals[*self.index.get(&token.key).filter(|_| token.is_name())?].as_ref()
    }

    fn proposal(&mut self, index: usize, user: u64) -> Proposal {
        let (body, Some(statement)) = self.body(index) else { return Proposal::default() };
        let (ssa, own) = (self.parser.ssa, self.definitions[index].key);
        let mut proposal = Proposal {
            sigil: body.result(&statement).map_or(0, |name| name.sigil),
            mnemonic: body.head(&statement).to_vec(),
            is_distinct: ssa.distinct.matches(body.head(&statement)),
            ..Proposal::default()
        };
        let (mut text, mut is_in_cycle) = (Vec::new(), false);
        for (at, token) in body.tokens.iter_enumerated() {
            let (spelling, hash) = match (self.proposed(token), token.class) {
                _ if Some(at) == statement.result => (token.text, 0),
                (Some(operand), _) => (&*operand.name, operand.hash),
                (None, Class::Symbol) => {
                    let name = self.symbols.canonical(token.text);
                    (name, key(token.sigil, name))
                }
                _ if token.is_name() && self.index.contains_key(&token.key) => {
                    is_in_cycle |= token.key != own;
                    (&b"self"[..], 0)
                }
                _ => (token.text, key(token.sigil, token.text)),
            };
            text.extend(
                body.statements.raw[1..].iter().any(|s| s.tokens.start == at).then_some(b' '),
            );
            token.write(spelling, &mut text);
            proposal.hash = xxh3_64_with_seed(&hash.to_le_bytes(), proposal.hash);
        }

        let longest = self.definitions[index].text.len() + MAX_GROWTH_BYTES;
        let by_pattern = || {
            ssa.definitions.iter().find_map(|(pattern, template)| {
                let mut name = Vec::new();
                substitute(template.as_bytes(), &text, &pattern.find(&text, 0)?, &mut name);
                Some(name).filter(|name| (1..=longest).contains(&name.len()))
            })
        };
        let given = given_name(self.parser, self.annotations(index)).map(<[u8]>::to_vec);
        let is_function =
            self.fragments[self.definitions[index].fragment].kind == FragmentKind::Function;
        let is_exact = match given.or_else(by_pattern) {
            Some(mut name) => {
                let wants_hash = name.pop_if(|last| *last == b'#').is_some();
                proposal.word = self.word_of(&body, &statement, &name);
                proposal.name = name;
                !wants_hash
            }
            None => self.describe(&body, &statement, &mut proposal),
        };
        proposal.hash = xxh3_64_with_seed(&proposal.name, proposal.hash);
        proposal.is_shared =
            proposal.is_distinct && self.mentions[index] == 1 && !is_in_cycle && !is_function;
        if proposal.is_distinct && !proposal.is_shared {
            // Counted for each function, so that a new one leaves the others' nodes alone.
            let count = self.likes.entry(proposal.hash ^ user).or_default();
            *count += 1;
            proposal.hash = xxh3_64_with_seed(&count.to_le_bytes(), proposal.hash ^ user);
        }
        if !is_exact || proposal.is_distinct && !proposal.is_shared {
            proposal.add_hash();
        }
        proposal
    }

    /// The word that stands for a definition in other names: a constant's value, or else the last
    /// component of `name`.
    fn word_of(&self, body: &Body, statement: &Statement, name: &[u8]) -> Vec<u8> {
        let mut word = Vec::new();
        match body.operands(statement) {
            [kind, value]
                if kind.is_name() && name.ends_with(value.text) && value.class == Class::Number =>
            {
                push_constant(&mut word, value.text)
            }
            _ => {
                let path = name.split(|byte| b"<#".contains(byte)).next().unwrap_or(name);
                push_word(
                    &mut word,
                    path.rsplit(|byte| b".:".contains(byte)).next().unwrap_or(path),
                );
            }
        }
        word
    }

    /// Names a definition by its first words, and tells whether they say it all.
    fn describe(&self, body: &Body, statement: &Statement, proposal: &mut Proposal) -> bool {
        let ssa = self.parser.ssa;
        let operands = body.operands(statement);
        let mut is_exact = body.statements.len() == 1;
        let mut words: Vec<Vec<u8>> = vec![Vec::new()];
        if !proposal.is_distinct {
            push_mnemonic(ssa, body.head(statement), &mut words[0]);
        }
        for token in operands {
            let mut word = Vec::new();
            match (token.class, self.proposed(token)) {
                (_, Some(operand)) => word.clone_from(&operand.word),
                (Class::Word, _) if !ssa.keywords.matches(token.text) => {
                    push_word(&mut word, token.text)
                }
                (Class::Number, _) => push_constant(&mut word, token.text),
                (Class::Symbol, _) if self.symbols.get(token.text).is_some() => {
                    word.extend(self.symbols.get(token.text).iter().flat_map(|one| &one.word))
                }
                (Class::String | Class::Symbol, _) => {
                    let inner = token.text.strip_prefix(b"\"").unwrap_or(token.text);
                    let name = last_component(inner);
                    let is_path = !name.contains(&b' ') && token.class == Class::String;
                    let parts = name.splitn(if is_path { 3 } else { 1 }, |&byte| byte == b'.');
                    push_word(&mut word, parts.last().unwrap_or(name));
                }
                _ => {}
            }
            is_exact &= matches!(token.class, Class::Word | Class::Number | Class::Punct);
            // A leading string is the node's name.
            let is_title = token.class == Class::String && words.iter().all(Vec::is_empty);
            if !words.contains(&word) || is_exact {
                words.push(word);
            }
            if is_title || words.len() > MAX_WORDS_BYTES {
                is_exact = false;
                break;
            }
        }
        words.retain(|word| !word.is_empty());
        proposal.word = words.first().cloned().unwrap_or_else(|| b"node".to_vec());
        proposal.name.clone_from(&proposal.word);
        for word in words.iter().skip(1) {
            if proposal.name.len() + word.len() >= MAX_WORDS_BYTES {
                return false;
            }
            proposal.name.push(b'_');
            proposal.name.extend_from_slice(word);
        }
        is_exact
    }

    /// `taken` has the names that stay as written.
    fn make_unique(mut self, mut taken: FxHashSet<Key>) -> Vec<Option<(Defined, Vec<u8>)>> {
        let mut first_hash: FxHashMap<Key, u64> = FxHashMap::default();
        let mut clashes: FxHashSet<Key> = FxHashSet::default();
        for proposal in self.proposals.iter().flatten() {
            if *first_hash.entry(proposal.key()).or_insert(proposal.hash) != proposal.hash {
                clashes.insert(proposal.key());
            }
        }
        let mut named: Vec<Option<(Defined, Vec<u8>)>> =
            self.proposals.iter().map(|_| None).collect();
        let mut counts: FxHashMap<Key, u32> = FxHashMap::default();
        // The names that distinct nodes share, keyed by the nodes' tokens. The hash would not do:
        // it is equal for operands that look alike but are different nodes.
        let mut shared: FxHashMap<Vec<Key>, Box<[u8]>> = FxHashMap::default();
        for index in std::mem::take(&mut self.order) {
            let Some(mut proposal) = self.proposals[index].take() else { continue };
            if clashes.contains(&proposal.key()) {
                proposal.add_hash();
            }
            let mut unique = || {
                let count = counts.entry(proposal.key()).or_default();
                loop {
                    *count += 1;
                    let mut name = proposal.name.clone();
                    if *count > 1 {
                        let mark = if proposal.is_shared { "#" } else { "##" };
                        name.extend_from_slice(format!("{mark}{count}").as_bytes());
                    }
                    if taken.insert(key(proposal.sigil, &name)) {
                        return name.into_boxed_slice();
                    }
                }
            };
            let name = match proposal.is_shared {
                true => shared.entry(self.identity(index)).or_insert_with(unique).clone(),
                false => unique(),
            };
            let sort_key = [&[proposal.sigil][..], &proposal.mnemonic, b" ", &name].concat();
            let is_type = self.parser.ssa.types.matches(&proposal.mnemonic);
            named[index] = Some((Defined { name, word: proposal.word.into(), is_type }, sort_key));
        }
        named
    }

    /// Its tokens, less its own name.
    fn identity(&self, index: usize) -> Vec<Key> {
        let own = self.definitions[index].key;
        let keys = self.body(index).0.tokens.into_iter().map(|token| key(token.sigil, token.text));
        keys.map(|key| if key == own { 0 } else { key }).collect()
    }
}

impl Proposal {
    fn key(&self) -> Key {
        key(self.sigil, &self.name)
    }

    fn add_hash(&mut self) {
        if !std::mem::replace(&mut self.has_hash, true) {
            let mark = if self.is_distinct && !self.is_shared { "##" } else { "#" };
            self.name.extend_from_slice(format!("{mark}{:04x}", self.hash >> 48).as_bytes());
        }
    }
}
