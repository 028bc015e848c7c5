//! The project's benchmark. `cargo bench` prints all tables in Markdown, and
//! `cargo bench -- noise history` the named ones. A row whose compiler is missing is left out.

#[path = "../programs/mod.rs"]
mod programs;
#[path = "../support/mod.rs"]
mod support;

mod dialects;
mod growth;
mod history;
mod measure;
mod noise;
mod shapes;
mod speed;
mod unknown;

use std::io::Write;
use std::process::ExitCode;

use measure::Table;
use support::Scratch;

type Section = fn(&Scratch) -> Table;

const SECTIONS: [(&str, Section); 9] = [
    ("noise", noise::changed_lines),
    ("throughput", speed::throughput),
    ("startup", speed::startup),
    ("memory", speed::memory),
    ("history", history::git_log),
    ("diff", speed::diff),
    ("others", growth::beside_others),
    ("growth", growth::tenfold),
    ("unknown", unknown::share),
];

fn main() -> ExitCode {
    // Cargo adds --bench, but not under `cargo test --all-targets`, which must not take minutes.
    let (flags, wanted): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|a| a == "--bench");
    if flags.is_empty() {
        return ExitCode::SUCCESS;
    }
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("no section is named {unknown}; there are: {}", names.join(", "));
        return ExitCode::from(2);
    }
    // Shared, so that sections find the inputs that earlier ones have built.
    let scratch = Scratch::new();
    for (name, section) in SECTIONS {
        let is_wanted = wanted.is_empty() || wanted.iter().any(|one| one == name);
        if is_wanted && writeln!(std::io::stdout(), "{}", section(&scratch)).is_err() {
            break;
        }
    }
    ExitCode::SUCCESS
}
