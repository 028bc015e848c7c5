//! Timing, peak memory, and the tables that report them.

use std::fmt;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::{Scratch, have};

pub struct Table {
    title: &'static str,
    method: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: &'static str,
        method: &'static str,
        columns: &'static [&'static str],
    ) -> Self {
        Table { title, method, columns, rows: vec![] }
    }

    pub fn row(&mut self, cells: &[&dyn fmt::Display]) {
        assert_eq!(cells.len(), self.columns.len());
        self.rows.push(cells.iter().map(ToString::to_string).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "## {}\n\n{}\n", self.title, self.method)?;
        writeln!(out, "| {} |", self.columns.join(" | "))?;
        writeln!(out, "|---|{}", "--:|".repeat(self.columns.len() - 1))?;
        self.rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
    }
}

/// Returns what `command` writes to standard error. Status 1 is how a comparison reports differences.
fn run_quietly(command: &mut Command) -> String {
    let output = command.stdout(Stdio::null()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {errors}");
    errors
}

/// Median wall-clock seconds of each command. They take turns, so that all meet the same load.
pub fn seconds<const N: usize>(scratch: &Scratch, rounds: usize, lines: [&[&str]; N]) -> [f64; N] {
    let mut times = [(); N].map(|()| vec![]);
    for _ in 0..rounds {
        for (line, times) in lines.iter().zip(&mut times) {
            let mut command = scratch.command(on_path(line[0]));
            command.args(&line[1..]);
            let start = Instant::now();
            run_quietly(&mut command);
            times.push(start.elapsed().as_secs_f64());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

/// The least processor time of each command, with that of its own children. They take turns.
pub fn processor_seconds<const N: usize>(
    scratch: &Scratch,
    rounds: usize,
    lines: [&[&str]; N],
) -> [f64; N] {
    let of_children = || {
        // SAFETY: `rusage` is plain numbers, and `getrusage` only writes to the one that it is given.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
            .sum::<f64>()
    };
    let mut least = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (line, least) in lines.iter().zip(&mut least) {
            let before = of_children();
            run_quietly(scratch.command(line[0]).args(&line[1..]));
            *least = least.min(of_children() - before);
        }
    }
    least
}

/// Searching PATH would be timed with the program, and takes longer for some than for others.
fn on_path(program: &str) -> std::path::PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join(program));
    candidates.find(|file| file.is_file()).unwrap_or_else(|| panic!("{program} is not installed"))
}

pub struct Cost {
    pub seconds: f64,
    pub memory: String,
    /// Whether the command wrote to standard error, as asmcanon does when it gives up on a function.
    pub warned: bool,
}

/// One run. The peak comes from GNU time, since a child of ours would inherit our own.
pub fn cost(scratch: &Scratch, line: &[&str]) -> Cost {
    let timed = cfg!(target_os = "linux") && have(&["time"]);
    let prefix: &[&str] =
        if timed { &["time", "--quiet", "--format=%M", "--output=peak"] } else { &[] };
    let line = [prefix, line].concat();
    let start = Instant::now();
    let warned = !run_quietly(scratch.command(line[0]).args(&line[1..])).is_empty();
    let seconds = start.elapsed().as_secs_f64();
    let peak = || megabytes(1024 * scratch.read("peak").trim().parse::<u64>().unwrap());
    Cost { seconds, memory: if timed { peak() } else { "-".to_owned() }, warned }
}

pub fn duration(seconds: f64) -> String {
    match seconds * 1000.0 {
        milliseconds @ ..10.0 => format!("{milliseconds:.2} ms"),
        milliseconds @ ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

pub fn ratio(value: f64, base: f64) -> String {
    format!("{:.2}×", value / base)
}
