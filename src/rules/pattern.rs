//! Regular expressions from rule files, compiled when a text first needs them.

use super::Flaw;
use memchr::memmem::Finder;
use std::ops::Range;
use std::sync::OnceLock;

const MAX_COMPILED_BYTES: usize = 1 << 20;
const MAX_BACKTRACKING: usize = 100_000;

pub struct Pattern {
    written: String,
    whole: bool,
    hint: Finder<'static>,
    engine: OnceLock<Result<Engine, String>>,
}

enum Engine {
    Plain(regex::bytes::Regex),
    /// Only for look-around and back-references.
    Fancy(fancy_regex::Regex),
}

/// Where a match and then each of its groups lie.
pub type Groups = Vec<Option<Range<usize>>>;

impl Pattern {
    /// With `whole`, the pattern must match all of a text.
    pub fn new(written: &str, hint: &str, whole: bool) -> Self {
        let hint = Finder::new(hint).into_owned();
        Pattern { written: written.to_owned(), whole, hint, engine: OnceLock::new() }
    }

    pub fn check(&self) -> Result<(), Flaw> {
        match self.engine() {
            Ok(_) => Ok(()),
            Err(cause) => Err(Flaw::new(&self.written, format!("bad pattern: {cause}"))),
        }
    }

    /// Where the hint stands in `text`.
    pub fn hints<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        self.hint.find_iter(text)
    }

    /// The first match from `start` on. A pattern that backtracks too far matches nothing, which
    /// leaves the text as written.
    pub fn find(&self, text: &[u8], start: usize) -> Option<Groups> {
        match self.engine_for(text)? {
            // Most texts do not match, and that is told without making room for the groups.
            Engine::Plain(regex) if !regex.is_match_at(text, start) => None,
            Engine::Plain(regex) => {
                let found = regex.captures_at(text, start)?;
                Some(found.iter().map(|group| group.map(|group| group.range())).collect())
            }
            Engine::Fancy(regex) => {
                let found = regex.captures_from_pos(text, start).ok()??;
                Some(found.iter().map(|group| group.map(|group| group.range())).collect())
            }
        }
    }

    /// Whether `find` would give a match.
    pub fn matches(&self, text: &[u8]) -> bool {
        self.engine_for(text).is_some_and(|engine| match engine {
            Engine::Plain(regex) => regex.is_match(text),
            Engine::Fancy(_) => self.find(text, 0).is_some(),
        })
    }

    /// `None` if `text` lacks the hint.
    #[inline]
    fn engine_for(&self, text: &[u8]) -> Option<&Engine> {
        let is_hinted = self.hint.needle().is_empty() || self.hint.find(text).is_some();
        is_hinted.then(|| self.engine().as_ref().ok())?
    }

    fn engine(&self) -> &Result<Engine, String> {
        self.engine.get_or_init(|| {
            let written = &self.written;
            let source = if self.whole { format!("^(?:{written})$") } else { written.clone() };
            let mut plain = regex::bytes::RegexBuilder::new(&source);
            match plain.unicode(false).size_limit(MAX_COMPILED_BYTES).build() {
                Ok(regex) => Ok(Engine::Plain(regex)),
                Err(regex::Error::Syntax(_)) => fancy_regex::RegexBuilder::new(&source)
                    .bytes_mode(fancy_regex::BytesMode::Ascii)
                    .backtrack_limit(MAX_BACKTRACKING)
                    .delegate_size_limit(MAX_COMPILED_BYTES)
                    .build()
                    .map(Engine::Fancy)
                    .map_err(|error| error.to_string()),
                Err(error) => Err(error.to_string()),
            }
        })
    }
}

/// Tells in one pass whether a name holds any of several hints.
pub struct Hints {
    hints: Vec<Finder<'static>>,
    /// For each byte, a bit for the hints that may have it first, and for those that may have it
    /// second. Hints share bits only if there are more than 32.
    places: Box<[[u32; 2]; 256]>,
}

impl Hints {
    pub fn new<'a>(hints: impl Iterator<Item = &'a str>) -> Self {
        let hints: Vec<Finder> = hints.map(|hint| Finder::new(hint).into_owned()).collect();
        let mut places = Box::new([[0; 2]; 256]);
        for (hint, bit) in hints.iter().zip((0..u32::BITS).cycle()) {
            for place in 0..2 {
                let bytes = hint.needle().get(place).map_or(0..=u8::MAX, |&byte| byte..=byte);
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
        found != 0 && hints.any(|(hint, bit)| found >> bit & 1 != 0 && hint.find(name).is_some())
    }
}

/// Appends `template`, with `$1` to `$9` standing for the groups.
pub fn substitute(mut template: &[u8], line: &[u8], groups: &Groups, out: &mut Vec<u8>) {
    loop {
        template = match template {
            [b'$', digit @ b'0'..=b'9', rest @ ..] => {
                let group = groups.get(usize::from(digit - b'0')).cloned().flatten();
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
