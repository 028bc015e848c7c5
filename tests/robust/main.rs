//! Files as people have them: retyped, foreign, broken and enormous.

mod detection;
mod failures;
mod forms;
mod hidden;
mod limits;
mod listings;
mod retyped;
mod sources;
#[path = "../support/mod.rs"]
mod support;

use asmcanon::{Input, Options, Report, Rules, canonicalize, compare};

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

/// Whether `text` stays the same when each first of `changes` becomes its second, to the filter and
/// to a comparison.
#[track_caller]
fn verdicts(options: &Options, text: &str, changes: &[(&str, &str)]) -> [bool; 2] {
    let changed = changes.iter().fold(text.to_owned(), |text, (old, new)| {
        assert_has(&text, old);
        text.replace(old, new)
    });
    let (rules, both) = (Rules::builtin(), [text, &changed]);
    let [(old, report), (new, _)] = both.map(|text| filter_with(&rules, options, text));
    assert!(report.dialect.is_some(), "{:?}", report.details());
    let [before, after] = both.map(|text| Input::from_bytes("input", text));
    [old == new, compare(&rules, options, before, after).unwrap().is_same()]
}

#[track_caller]
fn assert_same(text: &str, changes: &[(&str, &str)]) {
    assert_eq!(verdicts(&Options::default(), text, changes), [true; 2], "{}", filter(text).0);
}

#[track_caller]
fn assert_differs(text: &str, changes: &[(&str, &str)]) {
    let found = verdicts(&Options::default(), text, changes);
    assert_eq!(found, [false; 2], "{changes:?} in\n{}", filter(text).0);
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{}", text.get(..2000).unwrap_or(text));
}
