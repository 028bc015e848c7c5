//! How many lines a one-statement edit changes.

use std::thread;

use regex::Regex;

use crate::dialects::{self, DIALECTS, Dialect};
use crate::measure::{Table, ratio};
use crate::programs;
use crate::support::{BINARY, Scratch};

pub fn changed_lines(_: &Scratch) -> Table {
    let mut table = Table::new(
        "Changed lines after a one-statement edit",
        "Lines removed and added, over all edits of the C and CUDA samples, and as a multiple of the \
         floor. The floor is the diff with every register and local label blanked, and without \
         comments, frame descriptions and register counts; it hides real changes.",
        &["Output", "Edits", "Floor", "diff", "diff of the filter's output", "asmcanon diff"],
    );
    let builds = DIALECTS.iter().flat_map(|dialect| [(dialect, 0), (dialect, 1)]);
    let builds: Vec<_> =
        builds.filter(|(dialect, n)| dialects::is_installed(&dialect.compilers()[*n].1)).collect();
    // Nothing here is timed, so the compilers can share the machine.
    let totals = thread::scope(|scope| {
        let start = |&(dialect, compiler)| scope.spawn(move || count(dialect, compiler));
        let running: Vec<_> = builds.iter().map(start).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    for ((dialect, compiler), Totals { edits, floor, plain, filter, paired }) in
        builds.iter().zip(totals)
    {
        let title = format!("{}, {}", dialect.name, dialect.compilers()[*compiler].0);
        let cell = |lines: usize| format!("{lines} ({})", ratio(lines as f64, floor as f64));
        table.row(&[&title, &edits, &floor, &cell(plain), &cell(filter), &cell(paired)]);
    }
    table
}

#[derive(Default)]
struct Totals {
    edits: usize,
    floor: usize,
    plain: usize,
    filter: usize,
    paired: usize,
}

fn count(dialect: &Dialect, compiler: usize) -> Totals {
    let scratch = &Scratch::new();
    let names = Regex::new(dialect.names).unwrap();
    let mut totals = Totals::default();
    for program in dialect.programs() {
        // Blanked, filtered, and as compiled.
        let forms = |edit| {
            let text = scratch.read(dialect.sample(scratch, compiler, program, edit));
            [blank(&text, &names, dialect.comment), scratch.canonical(&text, &[]), text]
        };
        let before = forms(0);
        for edit in programs::edits(program) {
            let after = forms(edit);
            let changed =
                |tool: &[&str], form: usize| changed(scratch, tool, &before[form], &after[form]);
            totals.edits += 1;
            totals.floor += changed(&["diff", "-u"], 0);
            totals.filter += changed(&["diff", "-u"], 1);
            totals.plain += changed(&["diff", "-u"], 2);
            totals.paired += changed(&[BINARY, "diff"], 2);
        }
    }
    totals
}

fn blank(text: &str, names: &Regex, comment: &str) -> String {
    const DROPPED: [&str; 9] =
        [".cfi_", ".file", ".ident", ".reg", ".save", ".vsave", ".pad", ".LFB", ".LFE"];
    let mut blanked = String::new();
    for line in text.lines() {
        let code = line.split(comment).next().unwrap().trim();
        if !code.is_empty() && !DROPPED.iter().any(|start| code.starts_with(start)) {
            blanked.extend([&names.replace_all(code, "_"), "\n"]);
        }
    }
    blanked
}

/// The lines that `tool`, which prints a unified diff, removes and adds.
fn changed(scratch: &Scratch, tool: &[&str], before: &str, after: &str) -> usize {
    let files = [scratch.write("before.s", before), scratch.write("after.s", after)];
    let output = scratch.command(tool[0]).args(&tool[1..]).args(files).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{tool:?}: {output:?}");
    let text = String::from_utf8_lossy(&output.stdout);
    let hunks = text.lines().skip_while(|line| !line.starts_with("@@"));
    hunks.filter(|line| line.starts_with(['+', '-'])).count()
}
