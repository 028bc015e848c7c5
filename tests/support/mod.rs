//! What the integration tests share: a scratch folder with a private HOME, and the real tools.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

mod tools;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};
#[allow(unused_imports)]
pub use tools::have;

/// A temporary folder. Commands start in it and see no configuration of the user.
pub struct Scratch {
    root: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        for folder in ["home", "tmp", "work"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        Scratch { root }
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// TMPDIR of the commands.
    pub fn tmp(&self) -> PathBuf {
        self.root.path().join("tmp")
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// `program`, with the asmcanon under test first on its PATH.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let own = Path::new(BINARY).parent().unwrap().to_owned();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([own].into_iter().chain(env::split_paths(&inherited))).unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.home())
            .env("TMPDIR", self.tmp())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        // rustup's proxies look for the toolchain under the real HOME.
        for (name, default) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
            let fallback = || Some(env::home_dir()?.join(default).into_os_string());
            command.envs(env::var_os(name).or_else(fallback).map(|home| (name, home)));
        }
        command
    }

    pub fn asmcanon(&self) -> assert_cmd::Command {
        assert_cmd::Command::from_std(self.command(BINARY))
    }

    /// The standard output of a command line that must succeed; `line` is split at spaces.
    pub fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let output = self.command(words.next().unwrap()).args(words).output();
        stdout_of(output.unwrap_or_else(|error| panic!("{line}: {error}")))
    }

    /// The filter's output for `text`.
    pub fn canonical(&self, text: impl AsRef<[u8]>, options: &[&str]) -> String {
        let mut command = self.asmcanon();
        stdout_of(command.args(options).write_stdin(text.as_ref()).output().unwrap())
    }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_asmcanon");

pub fn stdout_of(output: Output) -> String {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// A file of this repository.
pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}
