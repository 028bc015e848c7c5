//! Short cuts for lines as compilers write them. They find just what the full scan would.

use super::{Raw, RawKind, Scanner};
use crate::bytes::{ascii_word_end, spaces_end};
use crate::rules::dialect::byte;

impl Scanner<'_> {
    /// The statement on a line that is a tab, a word and operands, with nothing special in it.
    #[inline(always)]
    pub(super) fn plain_statement(&mut self, cut: usize) -> Option<Raw> {
        let (text, start) = (self.text, cut + 1);
        let kind = match text[cut..].first_chunk()? {
            [b'\t', b'a'..=b'z'] => RawKind::Instruction,
            [b'\t', b'.'] if !self.syntax.blocks => RawKind::Directive,
            _ => return None,
        };
        let word_end = ascii_word_end(text, start);
        match text[word_end..] {
            [b'\n', ..] => {}
            [b' ', b'\t', next, ..] | [b' ' | b'\t', next, ..]
                if next.is_ascii_graphic() && next != b':' && next != b'=' => {}
            _ => return None,
        }
        let special = self.next_special(word_end)?;
        let end = match (self.syntax.blocks, text[special - 1], text[special]) {
            (false, b'!'..=b'~', b'\n') => special,
            (true, _, b';') if self.syntax.ends_at_semicolon => special + 1,
            _ => return None,
        };
        (self.at, self.fresh_line) = (end, None);
        Some(Raw { kind, start, word_end, end, line: self.line, cut })
    }

    /// Passes the next lines while each is plainly one instruction, as a compiler writes them, or a
    /// label that `is_wanted` refuses.
    #[inline(never)]
    pub fn skip_code(&mut self, is_wanted: impl Fn(&[u8]) -> bool) {
        let (text, syntax) = (self.text, self.syntax);
        while let Some(&[b'\n', first, second]) = text[self.at..].first_chunk() {
            let mut at = self.at + 1;
            if first != b'\t' || !second.is_ascii_lowercase() {
                let label = self.lone_label(at, true);
                let Some((_, end)) = label.filter(|&(colon, _)| !is_wanted(&text[at..colon])) else {
                    return;
                };
                (self.at, self.line) = (end, self.line + 1);
                continue;
            }
            let end = loop {
                let Some(found) = syntax.not_plain.find(text, at) else { return };
                match text[found - 1..] {
                    [_, b'\n', ..] => break found,
                    // After a blank, it may be a keyword such as `.req`.
                    [before, b'.', after, ..] if before > b' ' || !after.is_ascii_lowercase() => {
                        at = found + 1;
                    }
                    _ => return,
                }
            };
            (self.at, self.line) = (end, self.line + 1);
        }
    }

    /// Where the colon and the newline stand, if the line at `start` is just a label with a leading
    /// dot, and perhaps a comment that is not wanted.
    #[inline(always)]
    pub fn lone_label(&self, start: usize, wants_comments: bool) -> Option<(usize, usize)> {
        let text = self.text;
        let colon = (text.get(start) == Some(&b'.')).then(|| ascii_word_end(text, start))?;
        match text[colon..] {
            [b':', b'\n', ..] => Some((colon, colon + 1)),
            [b':', b' ', ..] if !wants_comments => Some((colon, self.last_comment(colon + 1)?)),
            _ => None,
        }
    }

    /// Where the newline stands, if only spaces and a comment lie between `at` and that.
    #[inline(never)]
    pub fn last_comment(&self, at: usize) -> Option<usize> {
        let (text, syntax, start) = (self.text, self.syntax, spaces_end(self.text, at));
        let is_comment = start > at
            && !syntax.is(*text.get(start)?, byte::WORD)
            && !text[start..].starts_with(b"/*")
            && self.starts(start, &syntax.comments).is_some()
            && self.starts(start, &syntax.separators).is_none();
        is_comment.then(|| self.line_end(start)).filter(|&end| end < text.len())
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::Rules;
    use crate::syntax::scan::{RawKind, Scanner};

    const PARTS: [&str; 24] = [
        "\n\t", "\n\t", "\n\t", "\n\t", "\n", "\n.L1", "add", "add", "r1", ".req", ".L1", " ",
        "\t", ", ", ":", "=", ";", "#", "@", "/*", "*/", "\"", "(", "\u{a0}",
    ];

    #[test]
    fn the_short_cuts_find_what_the_full_scan_does() {
        let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
        for name in ["x86", "arm", "ptx", "sass"] {
            let dialect = rules.dialect(name, rules.merged(name), &[]).unwrap();
            for _ in 0..20_000 {
                let text: String = (0..12).map(|_| PARTS[rng.usize(..PARTS.len())]).collect();
                let scanner = || Scanner::new(&dialect, text.as_bytes(), 1);
                let mut full = scanner();
                let all: Vec<_> = std::iter::from_fn(|| full.any_statement()).collect();
                assert_eq!(scanner().collect::<Vec<_>>(), all, "{name}: {text:?}");

                let mut skipping = scanner();
                skipping.skip_code(|_| false);
                if !dialect.syntax.blocks {
                    let (skipped, rest) = all.split_at(skipping.line as usize - 1);
                    let is_code = |kind| matches!(kind, RawKind::Instruction | RawKind::Label);
                    assert!(skipped.iter().all(|raw| is_code(raw.kind)), "{name}: {text:?}");
                    assert_eq!(skipping.collect::<Vec<_>>(), rest, "{name}: {text:?}");
                }
            }
        }
    }
}
