//! What the driver adds to `git log -p`, which starts the filter twice for each changed file.

use crate::dialects;
use crate::measure::{Table, duration, seconds};
use crate::programs;
use crate::support::Scratch;

const COMMITS: usize = 200;

pub fn git_log(samples: &Scratch) -> Table {
    let mut table = Table::new(
        "git log -p",
        "200 commits, each of which replaces one compiled sample by another of its edits. \
         Wall-clock time, median of 3 runs, and lines of output.",
        &["Dialect", "Driver", "Time", "Per commit", "Lines"],
    );
    for dialect in dialects::available().take(2) {
        let versions = |program: &'static str| {
            let edits = [0].into_iter().chain(programs::edits(program));
            let texts = edits.map(|edit| samples.read(dialect.sample(samples, 0, program, edit)));
            (program, texts.collect::<Vec<_>>())
        };
        let repository =
            commit_in_turn(&dialect.programs().into_iter().map(versions).collect::<Vec<_>>());
        let mut measure = |driver: &str| {
            let lines = repository.run("git log -p").lines().count();
            let [time] = seconds(&repository, 3, [&["git", "log", "-p"]]);
            let each = duration(time / COMMITS as f64);
            table.row(&[&dialect.name, &driver, &duration(time), &each, &lines]);
        };
        measure("none");
        repository.run("asmcanon git install");
        measure("asmcanon");
        repository.run("git config diff.asmcanon.textconv cat");
        measure("`cat`, the least that any costs");
    }
    table
}

fn commit_in_turn(files: &[(&str, Vec<String>)]) -> Scratch {
    let repository = Scratch::new();
    repository.run("git init --quiet");
    repository.run("git config user.name benchmark");
    repository.run("git config user.email benchmark@example.invalid");
    for (commit, (program, versions)) in files.iter().cycle().take(COMMITS).enumerate() {
        // Blank lines make each blob a new one, as in a real history, so that no cache can serve it.
        let round = commit / files.len();
        let text = versions[round % versions.len()].clone() + &"\n".repeat(round);
        repository.write(format!("{program}.s"), text);
        repository.run("git add .");
        repository.run(&format!("git commit --quiet --message={commit}"));
    }
    repository
}
