//! Name patterns that cost nothing to compile: `*` is any text and `#` a run of digits.

use crate::bytes::packed;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Globs {
    /// The patterns as they are written, with the blanks between them.
    words: Box<[u8]>,
    patterns: Vec<Glob>,
    first_bytes: Bytes,
    /// Labels all start alike, and differ here. A name that ends before counts as zero.
    third_bytes: Bytes,
    /// The first bytes of the patterns that allow any third one.
    open_starts: Bytes,
}

/// Those that a name can have in some place, and match.
#[derive(Debug, Default)]
struct Bytes([u64; 4]);

impl Bytes {
    /// `None` stands for any.
    fn add(&mut self, byte: Option<u8>) {
        match byte {
            Some(byte) => self.0[usize::from(byte >> 6)] |= 1 << (byte & 63),
            None => self.0 = [u64::MAX; 4],
        }
    }

    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] & 1 << (byte & 63) != 0
    }
}

#[derive(Debug)]
struct Glob {
    /// Its place in `Globs::words`.
    text: Range<usize>,
    /// What `start` must give for a name, in the bits of `known`. Most names fail here.
    start: u64,
    known: u64,
    /// That is all there is to check.
    is_prefix: bool,
}

/// The first eight bytes, padded with zeros.
fn start(name: &[u8]) -> u64 {
    packed(&name[..name.len().min(8)]).unwrap_or(0) as u64
}

impl Globs {
    pub fn new(words: &str) -> Self {
        let mut globs = Globs { words: words.as_bytes().into(), ..Globs::default() };
        for word in words.split_ascii_whitespace().map(str::as_bytes) {
            let literal = word.iter().take(8).position(|byte| matches!(byte, b'*' | b'#'));
            let byte_at = |place: usize| {
                literal.is_none_or(|bytes| bytes > place).then(|| *word.get(place).unwrap_or(&0))
            };
            globs.first_bytes.add(byte_at(0));
            match byte_at(2) {
                None => globs.open_starts.add(byte_at(0)),
                third => globs.third_bytes.add(third),
            }
            let known = literal.map_or(u64::MAX, |bytes| (1 << (8 * bytes)) - 1);
            let is_prefix =
                literal.is_some_and(|bytes| word[bytes..] == *b"*") && !word.contains(&0);
            let offset = word.as_ptr().addr() - words.as_ptr().addr();
            let (text, start) = (offset..offset + word.len(), start(word) & known);
            globs.patterns.push(Glob { text, start, known, is_prefix });
        }
        globs
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn may_start_with(&self, byte: u8) -> bool {
        self.first_bytes.has(byte)
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        let Some(&first) = name.first().filter(|&&first| self.may_start_with(first)) else {
            return false;
        };
        (self.third_bytes.has(*name.get(2).unwrap_or(&0)) || self.open_starts.has(first))
            && self.any_matches(name)
    }

    #[inline(never)]
    fn any_matches(&self, name: &[u8]) -> bool {
        let start = start(name);
        let mut likely = self.patterns.iter().filter(|glob| start & glob.known == glob.start);
        likely.any(|glob| glob.is_prefix || matches(&self.words[glob.text.clone()], name))
    }
}

/// Only the last `*` seen is ever retried, so the time is at most the product of the lengths.
#[inline(never)]
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    // Most names that start as a pattern does still differ in their last byte.
    if matches!(pattern.last(), Some(last) if !b"*#".contains(last) && Some(last) != name.last()) {
        return false;
    }
    let (mut p, mut n) = (0, 0);
    let mut retry: Option<(usize, usize)> = None;
    loop {
        match (pattern.get(p), name.get(n)) {
            (None, None) => return true,
            (Some(b'*'), _) if p + 1 == pattern.len() => return true,
            (Some(b'*'), _) => {
                p += 1;
                retry = Some((p, n));
            }
            (Some(b'#'), Some(b'0'..=b'9')) => {
                p += 1;
                n += name[n..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            }
            (Some(expected), Some(found)) if expected == found => (p, n) = (p + 1, n + 1),
            _ => match retry {
                Some((after_star, from)) if from < name.len() => {
                    (p, n) = (after_star, from + 1);
                    retry = Some((p, n));
                }
                _ => return false,
            },
        }
    }
}
