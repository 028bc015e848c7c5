//! Regular expressions from rule files, compiled when a text first needs them.

use super::Flaw;
use super::engine::Engine;
pub use super::engine::Groups;
use memchr::memmem::{self, Finder};
use std::sync::OnceLock;

pub struct Pattern {
    written: String,
    whole: bool,
    hint: Box<Finder<'static>>,
    engine: OnceLock<Result<Engine, String>>,
}

impl Pattern {
    /// With `whole`, the pattern must match all of a text.
    pub fn new(written: &str, hint: &str, whole: bool) -> Self {
        let hint = Box::new(Finder::new(hint).into_owned());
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

    #[inline]
    pub fn is_hinted_in(&self, text: &[u8]) -> bool {
        self.hint.needle().is_empty() || self.hint.find(text).is_some()
    }

    /// The first match from `start` on. A pattern that backtracks too far matches nothing, which
    /// leaves the text as written.
    #[inline]
    pub fn find(&self, text: &[u8], start: usize) -> Option<Groups> {
        self.engine_for(text)?.find(text, start)
    }

    /// Whether `find` would give a match.
    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        self.engine_for(text).is_some_and(|engine| engine.matches(text))
    }

    /// `None` if `text` lacks the hint.
    #[inline]
    fn engine_for(&self, text: &[u8]) -> Option<&Engine> {
        self.is_hinted_in(text).then(|| self.engine().as_ref().ok())?
    }

    #[inline]
    fn engine(&self) -> &Result<Engine, String> {
        self.engine.get_or_init(|| {
            let written = &self.written;
            let source = if self.whole { format!("^(?:{written})$") } else { written.clone() };
            Engine::new(&source)
        })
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
