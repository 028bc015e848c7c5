//! The filter, run as its users run it.

mod command_line;
mod compiled;
mod names;
mod options;
mod rule_files;
mod sorted;
#[path = "../support/mod.rs"]
mod support;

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
