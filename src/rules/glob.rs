//! Name patterns that cost nothing to compile: `*` is any text and `#` a run of digits.

#[derive(Debug, Default)]
pub struct Globs {
    patterns: Vec<Glob>,
    first_bytes: Bytes,
    /// Labels all start alike, and differ here. A name that ends before counts as zero.
    third_bytes: Bytes,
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
    text: Box<[u8]>,
    /// What `start` must give for a name, in the bits of `known`. Most names fail here.
    start: u32,
    known: u32,
    /// That is all there is to check.
    is_prefix: bool,
}

/// The first four bytes, padded with zeros.
fn start(name: &[u8]) -> u32 {
    match name.first_chunk() {
        Some(&chunk) => u32::from_le_bytes(chunk),
        None => name.iter().rev().fold(0, |start, &byte| start << 8 | u32::from(byte)),
    }
}

impl Globs {
    pub fn new(words: &str) -> Self {
        let mut globs = Globs::default();
        for word in words.split_ascii_whitespace().map(str::as_bytes) {
            let literal = word.iter().take(4).position(|byte| matches!(byte, b'*' | b'#'));
            let byte_at = |place: usize| {
                literal.is_none_or(|bytes| bytes > place).then(|| *word.get(place).unwrap_or(&0))
            };
            globs.first_bytes.add(byte_at(0));
            globs.third_bytes.add(byte_at(2));
            let known = literal.map_or(u32::MAX, |bytes| (1 << (8 * bytes)) - 1);
            let is_prefix =
                literal.is_some_and(|bytes| word[bytes..] == *b"*") && !word.contains(&0);
            let start = start(word) & known;
            globs.patterns.push(Glob { text: word.into(), start, known, is_prefix });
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
        name.first().is_some_and(|&byte| self.may_start_with(byte))
            && self.third_bytes.has(*name.get(2).unwrap_or(&0))
            && self.any_matches(name)
    }

    #[inline(never)]
    fn any_matches(&self, name: &[u8]) -> bool {
        let start = start(name);
        let mut likely = self.patterns.iter().filter(|glob| start & glob.known == glob.start);
        likely.any(|glob| glob.is_prefix || matches(&glob.text, name))
    }
}

/// Only the last `*` seen is ever retried, so the time is at most the product of the lengths.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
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
