//! Runs a command so that file permissions bind it, even if the tests run as root.

use std::process::Command;

use crate::support::{Scratch, have};

pub fn is_available() -> bool {
    !is_root() || have(&["setpriv"])
}

/// Root stays root, and so owns the scratch folder, but loses the right to read every file.
pub fn command(scratch: &Scratch, program: &str) -> Command {
    if !is_root() {
        return scratch.command(program);
    }
    let rights = "-dac_override,-dac_read_search";
    let mut command = scratch.command("setpriv");
    command.args(["--bounding-set", rights, "--inh-caps", rights, program]);
    command
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
