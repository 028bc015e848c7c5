//! Tells which family of compilers a program belongs to.

use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::drivers::{self, Driver};
use super::line::program_name;
use crate::error::compile::{CompileError, Result};
use crate::interrupt::{self, Terminal};

/// `command` starts the program. It is asked for its version only when the name does not tell.
pub(super) fn driver(program: &str, mut command: Command) -> Result<&'static dyn Driver> {
    if let Some(driver) = by_name(program_name(program)) {
        return Ok(driver);
    }
    // A project names the same `cc` for each of its units.
    static KNOWN: Mutex<Vec<(String, &dyn Driver)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, driver)) = known.iter().find(|(name, _)| name == program) {
        return Ok(driver);
    }
    command.arg("--version").env("LC_ALL", "C");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let output = interrupt::run(&mut command, Terminal::Unused);
    let output = output.map_err(|cause| CompileError::Spawn { program: program.into(), cause })?;
    let driver = by_banner(&String::from_utf8_lossy(&output.stdout))
        .ok_or_else(|| CompileError::UnknownCompiler(program.to_owned()))?;
    known.push((program.to_owned(), driver));
    Ok(driver)
}

/// Knows `aarch64-linux-gnu-g++-12` and `clang++-19`, but not `cc` or Apple's `gcc`, a clang.
fn by_name(name: &str) -> Option<&'static dyn Driver> {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    Some(match unversioned.rsplit('-').next()? {
        "gcc" | "g++" if !cfg!(target_os = "macos") => &drivers::Gnu::Gcc,
        "clang" | "clang++" => &drivers::Gnu::Clang,
        "nvcc" => &drivers::Nvcc,
        "rustc" => &drivers::Rustc,
        "glslang" | "glslangValidator" => &drivers::Glslang,
        _ => return None,
    })
}

fn by_banner(banner: &str) -> Option<&'static dyn Driver> {
    if banner.contains("Cuda compiler driver") {
        Some(&drivers::Nvcc)
    } else if banner.contains("clang version") || banner.contains("InstalledDir:") {
        Some(&drivers::Gnu::Clang)
    } else if banner.starts_with("rustc ") {
        Some(&drivers::Rustc)
    } else if banner.starts_with("Glslang Version") {
        Some(&drivers::Glslang)
    } else if banner.contains("source for copying conditions") && !banner.starts_with("GNU ") {
        // gcc opens with its own file name; make and other GNU tools open with "GNU".
        Some(&drivers::Gnu::Gcc)
    } else {
        None
    }
}
