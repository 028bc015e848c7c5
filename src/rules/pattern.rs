//! Regular expressions from rule files, compiled when a text first needs them.

use super::Flaw;
use memchr::memmem::{self, Finder};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;
use std::sync::OnceLock;

const MAX_COMPILED_BYTES: usize = 1 << 20;
const MAX_BACKTRACKING: usize = 100_000;

pub struct Pattern {
    written: String,
    whole: bool,
    hint: Option<Box<Finder<'static>>>,
    engine: OnceLock<Result<Engine, String>>,
}

enum Engine {
    /// The engine of the regex crate, which can tell where groups lie without allocating.
    Plain {
        regex: meta::Regex,
        /// Every match has this byte. Most texts are short and lack it, and a search for it takes
        /// less time than to start the engine.
        needed: Option<u8>,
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

impl Pattern {
    /// With `whole`, the pattern must match all of a text.
    pub fn new(written: &str, hint: &str, whole: bool) -> Self {
        let hint = (!hint.is_empty()).then(|| Box::new(Finder::new(hint).into_owned()));
        Pattern { written: written.to_owned(), whole, hint, engine: OnceLock::new() }
    }

    pub fn check(&self) -> Result<(), Flaw> {
        match self.engine() {
            Ok(_) => Ok(()),
            Err(cause) => Err(Flaw::new(&self.written, format!("bad pattern: {cause}"))),
        }
    }

    /// Where the hint stands in `text`. An empty one stands everywhere.
    pub fn hints<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let everywhere = (0..=text.len()).take_while(|_| self.hint.is_none());
        everywhere.chain(self.hint.iter().flat_map(|hint| hint.find_iter(text)))
    }

    pub fn is_hinted_in(&self, text: &[u8]) -> bool {
        self.hint.as_ref().is_none_or(|hint| hint.find(text).is_some())
    }

    /// The first match from `start` on. A pattern that backtracks too far matches nothing, which
    /// leaves the text as written.
    pub fn find(&self, text: &[u8], start: usize) -> Option<Groups> {
        match self.engine_for(text, start)? {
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
        self.engine_for(text, 0).is_some_and(|engine| match engine {
            Engine::Plain { regex, .. } => regex.is_match(text),
            Engine::Fancy(_) => self.find(text, 0).is_some(),
        })
    }

    /// `None` if `text` lacks the hint, or evidently has no match from `start` on.
    #[inline]
    fn engine_for(&self, text: &[u8], start: usize) -> Option<&Engine> {
        let rest = text.get(start..).filter(|_| self.is_hinted_in(text))?;
        self.engine().as_ref().ok().filter(|engine| match engine {
            Engine::Plain { needed: Some(byte), .. } => memchr::memchr(*byte, rest).is_some(),
            _ => true,
        })
    }

    fn engine(&self) -> &Result<Engine, String> {
        self.engine.get_or_init(|| {
            let written = &self.written;
            Engine::new(&if self.whole { format!("^(?:{written})$") } else { written.clone() })
        })
    }
}

impl Engine {
    fn new(source: &str) -> Result<Self, String> {
        let Ok(tree) =
            syntax::parse_with(source, &syntax::Config::new().unicode(false).utf8(false))
        else {
            let fancy = fancy_regex::RegexBuilder::new(source)
                .bytes_mode(fancy_regex::BytesMode::Ascii)
                .backtrack_limit(MAX_BACKTRACKING)
                .delegate_size_limit(MAX_COMPILED_BYTES)
                .build();
            return fancy.map(Box::new).map(Engine::Fancy).map_err(|error| error.to_string());
        };
        let config = meta::Config::new().utf8_empty(false).nfa_size_limit(Some(MAX_COMPILED_BYTES));
        let regex =
            meta::Builder::new().configure(config).build_from_hir(&tree).map_err(|error| {
                error.size_limit().map_or_else(
                    || error.to_string(),
                    |limit| format!("it compiles to more than {limit} bytes"),
                )
            })?;
        // Signs are the rarest in assembly, and blanks and commas the most common.
        let rarity = |byte: &u8| {
            (!b" \t,".contains(byte), byte.is_ascii_punctuation(), !byte.is_ascii_hexdigit())
        };
        Ok(Engine::Plain { regex, needed: needed_bytes(&tree).into_iter().max_by_key(rarity) })
    }
}

/// Bytes that every match of `tree` has. The parser bounds the depth.
fn needed_bytes(tree: &Hir) -> Vec<u8> {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.to_vec(),
        HirKind::Capture(group) => needed_bytes(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => needed_bytes(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(needed_bytes).collect(),
        HirKind::Alternation(ways) => {
            let common = |a: Vec<u8>, b: Vec<u8>| {
                (0..=u8::MAX).filter(|it| a.contains(it) && b.contains(it)).collect()
            };
            ways.iter().map(needed_bytes).reduce(common).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

/// Tells in one pass whether a name holds any of several hints.
pub struct Hints {
    hints: Vec<Box<[u8]>>,
    /// For each byte, a bit for the hints that may have it first, and for those that may have it
    /// second. Hints share bits only if there are more than 32.
    places: Box<[[u32; 2]; 256]>,
}

impl Hints {
    pub fn new<'a>(hints: impl Iterator<Item = &'a str>) -> Self {
        let hints: Vec<Box<[u8]>> = hints.map(|hint| hint.as_bytes().into()).collect();
        let mut places = Box::new([[0; 2]; 256]);
        for (hint, bit) in hints.iter().zip((0..u32::BITS).cycle()) {
            for place in 0..2 {
                let bytes = hint.get(place).map_or(0..=u8::MAX, |&byte| byte..=byte);
                bytes.for_each(|byte| places[usize::from(byte)][place] |= 1 << bit);
            }
        }
        Hints { hints, places }
    }

    pub fn any_in(&self, name: &[u8]) -> bool {
        let (mut started, mut found): (u32, u32) = (0, 0);
        for &byte in name {
            let [first, second] = self.places[usize::from(byte)];
            (started, found) = (first, found | started & second);
        }
        // A hint of one byte may end the name.
        found |= started & self.places[0][1];
        let mut hints = self.hints.iter().zip((0..u32::BITS).cycle());
        found != 0
            && hints.any(|(hint, bit)| found >> bit & 1 != 0 && memmem::find(name, hint).is_some())
    }
}

/// Appends `template`, with `$1` to `$9` standing for the groups.
pub fn substitute(mut template: &[u8], line: &[u8], groups: &Groups, out: &mut Vec<u8>) {
    loop {
        template = match template {
            [b'$', digit @ b'0'..=b'9', rest @ ..] => {
                let group = groups.get(usize::from(digit - b'0'));
                out.extend_from_slice(&line[group.unwrap_or_default()]);
                rest
            }
            [b'$', b'$', rest @ ..] => {
                out.push(b'$');
                rest
            }
            [byte, rest @ ..] => {
                out.push(if *byte == b'\n' { b' ' } else { *byte });
                rest
            }
            [] => return,
        };
    }
}
