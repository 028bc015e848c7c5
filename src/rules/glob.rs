//! Name patterns that cost nothing to compile: `*` is any text and `#` a run of digits.

#[derive(Debug, Default)]
pub struct Globs {
    patterns: Vec<Glob>,
    /// Bit n is set if a name that starts with byte n can match.
    first_bytes: [u64; 4],
}

#[derive(Debug)]
struct Glob {
    text: Box<[u8]>,
    /// What `start` must give for a name, in the bits of `known`. Most names fail here.
    start: u32,
    known: u32,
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
            match word[0] {
                b'*' | b'#' => globs.first_bytes = [u64::MAX; 4],
                byte => globs.first_bytes[usize::from(byte >> 6)] |= 1 << (byte & 63),
            }
            let known = literal.map_or(u32::MAX, |bytes| (1 << (8 * bytes)) - 1);
            globs.patterns.push(Glob { text: word.into(), start: start(word) & known, known });
        }
        globs
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    #[inline]
    pub fn may_start_with(&self, byte: u8) -> bool {
        self.first_bytes[usize::from(byte >> 6)] & 1 << (byte & 63) != 0
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        name.first().is_some_and(|&byte| self.may_start_with(byte)) && {
            let start = start(name);
            self.patterns
                .iter()
                .any(|glob| start & glob.known == glob.start && matches(&glob.text, name))
        }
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

#[cfg(test)]
mod tests {
    use super::Globs;

    #[test]
    fn digits_and_any_text() {
        let globs = Globs::new(".LC# *.cold.# exact");
        for name in [".LC0", ".LC123", "f.cold.cold.12", "exact"] {
            assert!(globs.matches(name.as_bytes()), "{name}");
        }
        for name in [".LC", ".LCOLDB0", ".LC1x", "f.cold.", "exactly", ""] {
            assert!(!globs.matches(name.as_bytes()), "{name}");
        }
    }
}
