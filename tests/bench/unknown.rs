//! How many instructions of real libraries the rules do not know.

use asmcanon::{Input, Options, Report, Rules, canonicalize};

use crate::measure::Table;
use crate::programs::Cpu;
use crate::support::{BINARY, Scratch, have};

const SHARED: [&str; 3] = ["libc.so.6", "libm.so.6", "libstdc++.so.6"];
/// Stripped ARM libraries lack the symbols that tell objdump where a literal pool lies.
const STATIC: [&str; 3] = ["libc.a", "libm.a", "libstdc++.a"];

pub fn share(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Unknown instructions",
        "The filter on `objdump -dr` of the compilers' libraries, and on asmcanon itself.",
        &["Code", "Dialect", "Instructions", "Unknown", "Share", "Most often"],
    );
    for (cpu, libraries) in [(Cpu::X86_64, SHARED), (Cpu::Aarch64, SHARED), (Cpu::Arm, STATIC)] {
        let (compiler, objdump) = (cpu.tool("g++"), cpu.tool("objdump"));
        for library in libraries.iter().filter(|_| have(&[&compiler, &objdump])) {
            let path = scratch.run(&format!("{compiler} -print-file-name={library}"));
            let listing = scratch.command(&objdump).args(["-dr", path.trim()]).output().unwrap();
            add_row(&mut table, library, &report(Input::from_bytes(*library, listing.stdout)));
        }
    }
    if have(&["objdump"]) {
        // It is stripped, so only the file itself tells where its functions start.
        add_row(&mut table, "asmcanon", &report(Input::open(BINARY).unwrap()));
    }
    table
}

fn report(input: Input) -> Report {
    canonicalize(&Rules::builtin(), &Options::default(), input, &mut std::io::sink()).unwrap()
}

fn add_row(table: &mut Table, title: &str, report: &Report) {
    let dialect = report.dialect.as_ref().unwrap_or_else(|| panic!("{title}: {report:?}"));
    let unknown: u64 = report.unknown_instructions.values().sum();
    let share = format!("{:.3}%", 100.0 * unknown as f64 / report.instructions as f64);
    let mut names: Vec<_> = report.unknown_instructions.iter().collect();
    names.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let names: Vec<String> = names.iter().take(3).map(|(name, _)| format!("`{name}`")).collect();
    table.row(&[&title, dialect, &report.instructions, &unknown, &share, &names.join(" ")]);
}
