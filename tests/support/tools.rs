//! Apart from the rest, so that the library's own tests can use it too.

use std::env;
use std::io::Write;

/// Whether all `tools` are on PATH. A missing one is reported as a skip, and fails under CI.
pub fn have(tools: &[&str]) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = |tool: &str| env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    let Some(missing) = tools.iter().find(|tool| !found(tool)) else {
        return true;
    };
    assert!(env::var_os("CI").is_none(), "{missing} is not installed");
    let thread = std::thread::current();
    // Written past the harness, which hides what a passing test prints.
    let test = thread.name().unwrap_or("test");
    writeln!(std::io::stderr(), "skipped {test}: {missing} is not installed").ok();
    false
}
