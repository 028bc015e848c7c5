//! Short cuts for lines as compilers write them. They find just what the full scan would.

use super::{Raw, RawKind, Scanner};
use crate::bytes::{ascii_word_end, spaces_end};
use crate::rules::dialect::byte;

impl<'t> Scanner<'t> {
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

    /// Passes the next lines while each is plainly one instruction, as a compiler writes them, or
    /// has only what `is_wanted` refuses: a label or a directive by its name, a comment by its text.
    #[inline(never)]
    pub fn skip_code(&mut self, mut is_wanted: impl FnMut(RawKind, &'t [u8]) -> bool) {
        let text = self.text;
        while let Some(&[b'\n', first, second]) = text[self.at..].first_chunk() {
            let start = self.at + 1;
            let code_end = match [first, second] {
                [b'\t', b'a'..=b'z'] => self.plain_end(start + 1),
                [b'\t', b'.'] => {
                    let end = ascii_word_end(text, start + 1);
                    let is_whole = text.get(end).is_some_and(u8::is_ascii);
                    (is_whole && !is_wanted(RawKind::Directive, &text[start + 1..end]))
                        .then(|| self.plain_end(end))
                        .flatten()
                }
                [b'.', _] => {
                    let end = ascii_word_end(text, start);
                    let is_label = text.get(end) == Some(&b':');
                    (is_label && !is_wanted(RawKind::Label, &text[start..end])).then_some(end + 1)
                }
                [b'\t', _] => Some(start + 1),
                _ => Some(start),
            };
            let Some(mut end) = code_end else { return };
            if text.get(end) != Some(&b'\n') {
                let comment = spaces_end(text, end);
                let newline = self.last_comment(end);
                let Some(newline) =
                    newline.filter(|&to| !is_wanted(RawKind::Comment, &text[comment..to]))
                else {
                    return;
                };
                end = newline;
            }
            (self.at, self.line) = (end, self.line + 1);
        }
    }

    /// The first byte that may end the statement, if nothing before it is out of the ordinary.
    #[inline(always)]
    fn plain_end(&self, mut at: usize) -> Option<usize> {
        loop {
            let found = self.syntax.not_plain.find(self.text, at)?;
            match self.text[found - 1..] {
                // After a blank, it may be a keyword such as `.req`.
                [before, b'.', after, ..] if before > b' ' || !after.is_ascii_lowercase() => {
                    at = found + 1;
                }
                _ => return Some(found),
            }
        }
    }

    /// Where the colon and the newline stand, if the line at `start` is just a label, and
    /// perhaps a comment that is not wanted.
    #[inline(always)]
    pub fn lone_label(&self, start: usize, wants_comments: bool) -> Option<(usize, usize)> {
        let text = self.text;
        let first = *text.get(start).filter(|&&first| first != b'\t')?;
        let colon =
            (first == b'.' || first.is_ascii_alphabetic()).then(|| ascii_word_end(text, start))?;
        match text[colon..] {
            [b':', b'\n', ..] => Some((colon, colon + 1)),
            [b':', b' ', ..] if !wants_comments => Some((colon, self.last_comment(colon + 1)?)),
            _ => None,
        }
    }

    /// The same as `last_comment`, where a tab may come first.
    pub fn indented_comment(&self, at: usize) -> Option<usize> {
        self.last_comment(at + usize::from(self.text.get(at) == Some(&b'\t')))
    }

    /// Where the newline stands, if only spaces and a comment lie between `at` and that.
    #[inline(never)]
    pub fn last_comment(&self, at: usize) -> Option<usize> {
        let (text, syntax, start) = (self.text, self.syntax, spaces_end(self.text, at));
        let is_comment = text[..start].last().is_none_or(|before| b" \t\n".contains(before))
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
                let mut refused = Vec::new();
                skipping.skip_code(|kind, text| {
                    refused.push((kind, str::from_utf8(text).unwrap().trim_end().as_bytes()));
                    false
                });
                if !dialect.syntax.blocks {
                    let count = all.iter().take_while(|raw| raw.start < skipping.at).count();
                    let (skipped, rest) = all.split_at(count);
                    let others = skipped.iter().filter(|raw| raw.kind != RawKind::Instruction);
                    let told = others.map(|raw| {
                        let end = if raw.kind == RawKind::Comment { raw.end } else { raw.word_end };
                        (raw.kind, &text.as_bytes()[raw.start..end])
                    });
                    assert!(refused.starts_with(&told.collect::<Vec<_>>()), "{name}: {text:?}");
                    assert_eq!(skipping.collect::<Vec<_>>(), rest, "{name}: {text:?}");
                }
            }
        }
    }
}
