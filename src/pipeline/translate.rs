//! Respells the listing of a compiler whose statements have a grammar of their own, line for line,
//! as labels and directives.
//!
//! ```text
//! square PROC             .PROC square !! square:
//! $SG1 DB 'hi', 00H       $SG1: .DB 'hi', 00H
//! ```

use super::rewrite::apply_rewrites;
use crate::rules::Rules;
use crate::rules::pattern::Pattern;
use crate::rules::translation::Translation;
use crate::syntax::Source;
use crate::{Error, Input, Result};
use memchr::memmem;
use std::io::Write;

/// A text shows within this many bytes that it may be such a listing, and within the second that
/// it is one.
const MARK_BYTES: u64 = 1 << 12;
const HEAD_BYTES: u64 = 1 << 20;

/// `None` if no rule file translates `input`.
pub fn translated(rules: &Rules, input: &Input) -> Result<Option<Input>> {
    let start = input.read(0..MARK_BYTES)?;
    let is_found = |mark: &String| memmem::find(&start, mark.as_bytes()).is_some();
    for layer in rules.layers.iter().filter(|layer| layer.detect.translate.iter().any(is_found)) {
        let translation = Translation::new(&rules.merged(&layer.dialect).translate);
        let has = |pattern: &Option<Pattern>, text: &[u8]| pattern.as_ref()?.find(text, 0);
        if has(&translation.required, &input.read(0..HEAD_BYTES)?).is_some()
            && input.find(0, |lines| has(&translation.forbidden, lines).map(|_| 0))?.is_none()
        {
            return apply(&translation, input);
        }
    }
    Ok(None)
}

/// `None` if a line is too long to be read whole.
fn apply(translation: &Translation, input: &Input) -> Result<Option<Input>> {
    let (mut spool, mut written, mut done) = (tempfile::spooled_tempfile(1 << 20), Ok(()), 0);
    let stopped = input.find(0, |lines| {
        done += lines.len() as u64;
        written = spool.write_all(&apply_rewrites(&translation.lines, Source::new(lines)));
        (written.is_err() || !lines.ends_with(b"\n") && done < input.len()).then_some(0)
    })?;
    let blame = format!("{}: copying to {}", input.name(), std::env::temp_dir().display());
    written.map_err(Error::file(blame))?;
    stopped.is_none().then(|| Input::from_spool(input.name(), spool)).transpose()
}
