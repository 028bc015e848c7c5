//! The filter as git needs it. A failure would end a whole `git log -p`, and missing text would
//! hide a change, so on any trouble the input itself is the answer.

use std::panic::{self, AssertUnwindSafe};

use super::files::lines;
use crate::Result;

/// Why the input is shown as it is.
#[derive(Debug, PartialEq)]
pub(crate) enum Raw {
    /// The markers and the two sides between them are no program.
    Conflict,
    Trouble(String),
}

/// What `convert` makes of `text`, provided that all goes well.
pub(crate) fn guarded(
    text: &[u8],
    convert: impl FnOnce(&mut Vec<u8>) -> Result<()>,
) -> std::result::Result<Vec<u8>, Raw> {
    if lines(text).any(|line| line.starts_with(b"<<<<<<<") || line.starts_with(b">>>>>>>")) {
        return Err(Raw::Conflict);
    }
    let mut converted = Vec::new();
    survive(|| convert(&mut converted)).map_err(Raw::Trouble)?;
    if converted.is_empty() && !text.is_empty() {
        return Err(Raw::Trouble("nothing was left".to_owned()));
    }
    Ok(converted)
}

/// Runs `work`, and turns its failure or panic into a message.
pub(crate) fn survive(work: impl FnOnce() -> Result<()>) -> std::result::Result<(), String> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err("internal error".to_owned()),
    }
}
