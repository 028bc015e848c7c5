//! Files as people have them: retyped, foreign, broken and enormous.

mod detection;
mod failures;
mod forms;
mod hidden;
mod limits;
mod retyped;
#[path = "../support/mod.rs"]
mod support;

use asmcanon::{Input, Options, Report, Rules, canonicalize};

fn filter_with(rules: &Rules, options: &Options, text: impl AsRef<[u8]>) -> (Vec<u8>, Report) {
    let (input, mut out) = (Input::from_bytes("input", text.as_ref()), Vec::new());
    let report = canonicalize(rules, options, input, &mut out).unwrap();
    (out, report)
}

fn filter(text: impl AsRef<[u8]>) -> (String, Report) {
    let (out, report) = filter_with(&Rules::builtin(), &Options::default(), text);
    (String::from_utf8_lossy(&out).into_owned(), report)
}

/// The canonical text of an input that must be understood in full.
#[track_caller]
fn understood(text: impl AsRef<[u8]>) -> String {
    let (out, report) = filter(text);
    let is_clean = report.warning().is_none() && report.unknown_instructions.is_empty();
    assert!(report.dialect.is_some() && is_clean, "{:?}\n{out}", report.details());
    out
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{}", text.get(..2000).unwrap_or(text));
}
