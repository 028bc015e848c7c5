//! Tells what a compiler wrote from what a person may have written: whole files, and comments.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::git::files::lines;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!("(?m){}", alternatives(include_str!("../../../rules/compiler-marks.txt"))))
});

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let comments = alternatives(include_str!("../../../rules/compiler-comments.txt"));
    regex(&format!(r"(?:(?:^|\s+)(?:#+|//|@|;)\s*(?:{comments}))+$"))
});

pub(super) fn is_compiler_output(text: &[u8]) -> bool {
    MARK.is_match(text)
}

/// The lines of `text` that are not empty once the comments that follow a compiler's choice of
/// names are cut off.
pub(crate) fn without_comments(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let cut = lines(text)
        .map(<[u8]>::trim_ascii)
        .map(|line| COMMENT.find(line).map_or(line, |comment| &line[..comment.start()]));
    cut.filter(|line| !line.is_empty())
}

fn alternatives(list: &str) -> String {
    let patterns = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    patterns.collect::<Vec<_>>().join("|")
}

fn regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the built-in patterns are valid")
}
