//! The filter, run as its users run it.

mod command_line;
mod compiled;
mod names;
mod options;
mod rule_files;
mod rust;
mod sorted;
mod spellings;
#[path = "../support/mod.rs"]
mod support;
mod symbols;

/// The lines of canonical text without its marker, blank lines and alignment.
fn squeezed(text: &str) -> String {
    let lines = text.lines().skip(1).filter(|line| !line.is_empty());
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn canonical(text: &str, options: &[&str]) -> String {
    squeezed(&support::Scratch::new().canonical(text, options))
}

/// Lines that only one of the texts has, as diff(1) counts them.
fn changed_lines(scratch: &support::Scratch, old: &str, new: &str) -> usize {
    let paths = [scratch.write("old.txt", old), scratch.write("new.txt", new)];
    let output = scratch.command("diff").args(paths).output().unwrap();
    output
        .stdout
        .split(|&byte| byte == b'\n')
        .filter(|line| matches!(line, [b'<' | b'>', ..]))
        .count()
}

/// Whether two texts are the same, which the filter and `asmcanon diff` must agree on.
#[track_caller]
fn are_same(old: &str, new: &str, options: &[&str]) -> bool {
    assert_ne!(old, new, "the inputs are equal");
    let scratch = support::Scratch::new();
    let paths = [scratch.write("old", old), scratch.write("new", new)];
    let diff = scratch.asmcanon().arg("diff").args(options).args(paths).output().unwrap();
    let [old, new] = [old, new].map(|text| scratch.canonical(text, options));
    assert!(old.lines().next().is_some_and(|line| line.contains("asmcanon: ")), "{old}");
    let said = String::from_utf8_lossy(&diff.stdout);
    assert_eq!(diff.status.code(), Some((old != new).into()), "{said}\n{old}\n{new}");
    old == new
}
