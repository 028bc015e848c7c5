//! Applies the rules' `drop` and `rewrite` patterns. They work on text, before it is parsed.

use crate::rules::Dialect;
use crate::rules::pattern::{Pattern, substitute};
use crate::syntax::Source;

/// A rewrite is left out of a fragment that it would grow beyond this factor and the spare bytes.
const MAX_GROWTH: usize = 4;
const SPARE_BYTES: usize = 1 << 16;

/// `text` with the dialect's patterns applied. A dropped line is left empty, so that every line
/// keeps its number.
pub fn rewritten<'t>(dialect: &Dialect, text: &'t [u8]) -> Source<'t> {
    apply_rewrites(&dialect.rewrites, Source::new(text))
}

pub fn apply_rewrites<'t>(
    rewrites: &[(Pattern, Option<String>)],
    mut text: Source<'t>,
) -> Source<'t> {
    let limit = MAX_GROWTH * text.len() + SPARE_BYTES;
    'patterns: for (pattern, replacement) in rewrites {
        if !pattern.is_hinted_in(&text) {
            continue;
        }
        let mut new = Vec::with_capacity(text.len());
        for whole in text.split_inclusive(|&byte| byte == b'\n') {
            let (line, mut done) = (whole.trim_ascii_end(), 0);
            while let Some(groups) = pattern.find(line, done) {
                let Some((found, replacement)) = groups.get(0).zip(replacement.as_ref()) else {
                    done = line.len();
                    break;
                };
                new.extend_from_slice(&line[done..found.start]);
                substitute(replacement.as_bytes(), line, &groups, &mut new);
                if new.len() > limit {
                    continue 'patterns;
                }
                done = found.end;
                if found.is_empty() {
                    break;
                }
            }
            new.extend_from_slice(&whole[done..]);
        }
        text = Source::new(new);
    }
    text
}
