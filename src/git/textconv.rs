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
    let trouble = match panic::catch_unwind(AssertUnwindSafe(|| convert(&mut converted))) {
        Ok(Ok(())) if converted.is_empty() && !text.is_empty() => "nothing was left".to_owned(),
        Ok(Ok(())) => return Ok(converted),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "internal error".to_owned(),
    };
    Err(Raw::Trouble(trouble))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_discards_what_was_written() {
        let result = guarded(b"nop\nnop\n", |out| {
            out.extend(b"nop\n");
            panic!("a bug");
        });
        assert_eq!(result, Err(Raw::Trouble("internal error".to_owned())));
    }

    #[test]
    fn text_never_becomes_nothing() {
        assert!(guarded(b"nop\n", |_| Ok(())).is_err());
        assert_eq!(guarded(b"", |_| Ok(())), Ok(Vec::new()));
    }
}
