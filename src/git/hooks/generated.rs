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
pub(super) fn without_comments(text: &[u8]) -> impl Iterator<Item = &[u8]> {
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

#[cfg(test)]
mod tests {
    fn kept(line: &str) -> String {
        super::without_comments(line.as_bytes()).map(String::from_utf8_lossy).collect()
    }

    #[test]
    fn generated_comments_go() {
        for comment in [
            "# %bb.12:",
            "## %bb.0:          ## %entry",
            "//   in Loop: Header=BB3_2 Depth=1",
            "@ =>  This Inner Loop Header: Depth=2",
            ";     Child Loop BB0_5 Depth 2",
            "# kill: def $edi killed $edi def $rdi",
            "# xmm0 = xmm1[2,3],zero,mem[0]",
            "# ymm3 = (ymm1 * ymm3) + mem",
            "// callseq 4, 0",
            "// Compiler Build ID: CL-123",
            "# tmp91, count",
        ] {
            assert_eq!(kept(&format!("nop {comment}")), "nop");
            assert_eq!(kept(comment), "");
        }
    }

    #[test]
    fn a_persons_comments_stay() {
        for line in ["# %bb.1: the hot path", "nop # kill: the flags", "# xmm0 = the sum", "# a, b"]
        {
            assert_eq!(kept(line), line);
        }
    }
}
