//! A compiled regular expression. Listings have millions of short lines, so what counts here is the
//! cost of one call, and not that of one byte.

use crate::bytes::has_byte_in;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind, Look, literal};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::ops::Range;

const MAX_COMPILED_BYTES: usize = 1 << 20;
const MAX_BACKTRACKING: usize = 100_000;
const MAX_REQUIRED_BYTES: usize = 6;

pub enum Engine {
    /// The engine of the regex crate, which can tell where groups lie without allocating.
    Plain { regex: meta::Regex, prefilter: Prefilter },
    /// Only for look-around and back-references.
    Fancy(Box<fancy_regex::Regex>),
}

/// What every text with a match has. Most texts are short and lack something, and to find that out
/// takes less time than to start the engine.
pub struct Prefilter {
    /// For each byte, whether such a text can start with it.
    first: Box<[bool; 256]>,
    bytes: Vec<u8>,
}

/// Where a match and then each of its groups lie, as starts and ends in turn.
pub struct Groups(SmallVec<[Option<NonMaxUsize>; 8]>);

impl Groups {
    /// `None` for a group that took no part, or that the pattern lacks.
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(group)?;
        Some(start?.get()..end?.get())
    }

    /// The capture groups that took part in the match, without group 0.
    pub fn into_captures(self) -> impl Iterator<Item = Range<usize>> {
        (1..self.count()).filter_map(move |group| self.get(group))
    }

    /// How many the pattern has, with the whole match.
    pub fn count(&self) -> usize {
        self.0.len() / 2
    }
}

impl Engine {
    pub fn new(source: &str) -> Result<Self, String> {
        let syntax = syntax::Config::new().unicode(false).utf8(false);
        let Ok(tree) = syntax::parse_with(source, &syntax) else {
            let fancy = fancy_regex::RegexBuilder::new(source)
                .bytes_mode(fancy_regex::BytesMode::Ascii)
                .backtrack_limit(MAX_BACKTRACKING)
                .delegate_size_limit(MAX_COMPILED_BYTES)
                .build();
            return fancy.map(Box::new).map(Engine::Fancy).map_err(|error| error.to_string());
        };
        let config = meta::Config::new().utf8_empty(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let explain = |error: meta::BuildError| match error.size_limit() {
            Some(limit) => format!("the compiled pattern exceeds size limit of {limit} bytes"),
            None => error.to_string(),
        };
        let regex =
            meta::Builder::new().configure(config).build_from_hir(&tree).map_err(explain)?;
        Ok(Engine::Plain { regex, prefilter: Prefilter::of(&tree) })
    }

    /// The first match from `start` on. A pattern that backtracks too far matches nothing.
    #[inline]
    pub fn find(&self, text: &[u8], start: usize) -> Option<Groups> {
        match self {
            Engine::Plain { prefilter, .. } if !prefilter.may_match(text.get(start..)?) => None,
            Engine::Plain { regex, .. } => {
                let mut slots = smallvec![None; 2 * regex.captures_len()];
                regex.search_slots(&Input::new(text).range(start..), &mut slots)?;
                Some(Groups(slots))
            }
            Engine::Fancy(regex) => {
                let found = regex.captures_from_pos(text, start).ok()??;
                let ends =
                    found.iter().flat_map(|it| [it.map(|it| it.start()), it.map(|it| it.end())]);
                Some(Groups(ends.map(|end| NonMaxUsize::new(end?)).collect()))
            }
        }
    }

    /// Whether `find` would give a match.
    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Engine::Plain { regex, prefilter } => prefilter.may_match(text) && regex.is_match(text),
            Engine::Fancy(_) => self.find(text, 0).is_some(),
        }
    }
}

impl Prefilter {
    fn of(tree: &Hir) -> Self {
        // The rarest come first. In assembly those are signs, and blanks and commas are everywhere.
        let mut bytes = Vec::from_iter(required_bytes(tree));
        bytes.retain(|byte| byte.is_ascii() && !b" ,\0".contains(byte));
        bytes.sort_by_key(|byte| (byte.is_ascii_alphanumeric(), byte.is_ascii_hexdigit()));
        bytes.truncate(MAX_REQUIRED_BYTES);
        let starts = tree.properties().look_set_prefix().contains(Look::Start).then(|| {
            let prefixes = literal::Extractor::new().limit_literal_len(1).extract(tree);
            prefixes.literals()?.iter().map(|it| it.as_bytes().first().copied()).collect()
        });
        let starts: Option<Vec<u8>> = starts.flatten();
        let mut first = Box::new([starts.is_none(); 256]);
        starts.into_iter().flatten().for_each(|byte| first[usize::from(byte)] = true);
        Prefilter { first, bytes }
    }

    #[inline(always)]
    fn may_match(&self, text: &[u8]) -> bool {
        text.first().is_none_or(|&first| self.first[usize::from(first)])
            && self.bytes.iter().all(|&byte| has_byte_in(text, byte, byte))
    }
}

/// Bytes that every match of `tree` has. The parser bounds the depth.
fn required_bytes(tree: &Hir) -> BTreeSet<u8> {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.iter().copied().collect(),
        HirKind::Capture(group) => required_bytes(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required_bytes(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(required_bytes).collect(),
        HirKind::Alternation(ways) => {
            ways.iter().map(required_bytes).reduce(|a, b| &a & &b).unwrap_or_default()
        }
        _ => BTreeSet::new(),
    }
}
