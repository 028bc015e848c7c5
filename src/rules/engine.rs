//! A compiled regular expression. Listings have millions of short lines, so what counts here is the
//! cost of one call, and not that of one byte.

use memchr::memchr;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;
use std::ops::Range;

const MAX_COMPILED_BYTES: usize = 1 << 20;
const MAX_BACKTRACKING: usize = 100_000;
const MAX_NEEDED_BYTES: usize = 3;

pub enum Engine {
    /// The engine of the regex crate, which can tell where groups lie without allocating.
    Plain {
        regex: meta::Regex,
        /// Every match has these bytes. Most texts are short and lack one, and to find that out
        /// takes less time than to start the engine.
        needed: Vec<u8>,
    },
    /// Only for look-around and back-references.
    Fancy(Box<fancy_regex::Regex>),
}

/// Where a match and then each of its groups lie, as starts and ends in turn.
pub struct Groups(SmallVec<[Option<NonMaxUsize>; 8]>);

impl Groups {
    /// `None` for a group that took no part, or that the pattern lacks.
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(group)?;
        Some(start?.get()..end?.get())
    }

    /// The groups that took part, without the whole match.
    pub fn into_parts(self) -> impl Iterator<Item = Range<usize>> {
        (1..self.count()).filter_map(move |group| self.get(group))
    }

    /// How many the pattern has, with the whole match.
    pub fn count(&self) -> usize {
        self.0.len() / 2
    }
}

impl Engine {
    /// A DFA rejects a text fastest, but doubles the time to compile. So there is none for a pattern
    /// that `mostly_matches`.
    pub fn new(source: &str, mostly_matches: bool) -> Result<Self, String> {
        let syntax = syntax::Config::new().unicode(false).utf8(false);
        let Ok(tree) = syntax::parse_with(source, &syntax) else {
            let fancy = fancy_regex::RegexBuilder::new(source)
                .bytes_mode(fancy_regex::BytesMode::Ascii)
                .backtrack_limit(MAX_BACKTRACKING)
                .delegate_size_limit(MAX_COMPILED_BYTES)
                .build();
            return fancy.map(Box::new).map(Engine::Fancy).map_err(|error| error.to_string());
        };
        let config = meta::Config::new()
            .utf8_empty(false)
            .hybrid(!mostly_matches)
            .nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let explain = |error: meta::BuildError| match error.size_limit() {
            Some(limit) => format!("compiled, it exceeds size limit of {limit} bytes"),
            None => error.to_string(),
        };
        let regex =
            meta::Builder::new().configure(config).build_from_hir(&tree).map_err(explain)?;
        // The rarest come first. In assembly those are signs, and blanks and commas are everywhere.
        let mut needed = Vec::from_iter(needed_bytes(&tree));
        needed.retain(|byte| !b" ,".contains(byte));
        needed.sort_by_key(|byte| (byte.is_ascii_alphanumeric(), byte.is_ascii_hexdigit()));
        needed.truncate(MAX_NEEDED_BYTES);
        Ok(Engine::Plain { regex, needed })
    }

    /// The first match from `start` on. A pattern that backtracks too far matches nothing.
    pub fn find(&self, text: &[u8], start: usize) -> Option<Groups> {
        match self {
            Engine::Plain { needed, .. } if !has_all(text.get(start..)?, needed) => None,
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
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Engine::Plain { regex, needed } => has_all(text, needed) && regex.is_match(text),
            Engine::Fancy(_) => self.find(text, 0).is_some(),
        }
    }
}

fn has_all(text: &[u8], bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| memchr(byte, text).is_some())
}

/// Bytes that every match of `tree` has. The parser bounds the depth.
fn needed_bytes(tree: &Hir) -> BTreeSet<u8> {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.iter().copied().collect(),
        HirKind::Capture(group) => needed_bytes(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => needed_bytes(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(needed_bytes).collect(),
        HirKind::Alternation(ways) => {
            ways.iter().map(needed_bytes).reduce(|a, b| &a & &b).unwrap_or_default()
        }
        _ => BTreeSet::new(),
    }
}
