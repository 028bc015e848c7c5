//! Runs the git program in the current folder and environment.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::error::git::{GitError, Result};
use crate::interrupt::{Child, Terminal};

pub(super) struct Git {
    name: &'static str,
    command: Command,
    input: Vec<u8>,
}

impl Git {
    /// `words` are any `-c KEY=VALUE`, a subcommand and its fixed arguments, separated by spaces.
    pub fn new(words: &'static str) -> Self {
        let mut command = Command::new("git");
        // Reading must not rewrite the index, which a running commit may hold.
        command.env("GIT_OPTIONAL_LOCKS", "0").args(words.split(' '));
        let name = words.split(' ').step_by(2).find(|word| *word != "-c").unwrap_or(words);
        Git { name, command, input: Vec::new() }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without(mut self, variables: &[&str]) -> Self {
        variables.iter().for_each(|name| _ = self.command.env_remove(name));
        self
    }

    /// `None` stands for the current folder.
    pub fn in_folder(mut self, folder: Option<&Path>) -> Self {
        if let Some(folder) = folder {
            self.command.current_dir(folder);
        }
        self
    }

    pub fn input(self, input: Vec<u8>) -> Self {
        Git { input, ..self }
    }

    /// The standard output of a run that must succeed.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let output = self.run()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// The same for a question, which git answers with exit status 1 when there is no such thing.
    pub fn answer(mut self) -> Result<Option<Vec<u8>>> {
        let output = self.run()?;
        self.answered(output)
    }

    /// Starts a question, and gives what waits for its answer. The question must take git only a
    /// moment and leave nothing behind, since an interrupt does not end it.
    pub fn ask(mut self) -> impl FnOnce() -> Result<Option<Vec<u8>>> {
        self.command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = self.command.spawn();
        move || self.answered(child.and_then(|it| it.wait_with_output()).map_err(GitError::Spawn)?)
    }

    fn answered(&self, output: Output) -> Result<Option<Vec<u8>>> {
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout)),
            Some(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    /// The same for a comparison, where status 1 says that there are differences.
    pub fn differences(mut self) -> Result<Vec<u8>> {
        let output = self.run()?;
        let has_compared = output.status.success() || !output.stdout.is_empty();
        if has_compared { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// The one path that the command prints.
    pub fn path(self) -> Result<PathBuf> {
        let line = self.output()?;
        Ok(path_from(line.strip_suffix(b"\n").unwrap_or(&line)))
    }

    fn run(&mut self) -> Result<Output> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // git may ask for a password, to fetch a missing blob.
        let child = Child::spawn(&mut self.command, Terminal::Shared);
        let mut child = child.map_err(GitError::Spawn)?;
        std::thread::scope(|scope| {
            if let Some(mut stdin) = child.take_stdin().filter(|_| !self.input.is_empty()) {
                // git answers while it reads. If it stops early, its exit status says why.
                let input = &self.input;
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait().map_err(GitError::Spawn)
        })
    }

    fn failure(&self, output: &Output) -> GitError {
        let errors = String::from_utf8_lossy(&output.stderr);
        let message = match errors.trim().trim_start_matches("fatal: ") {
            "" => output.status.to_string(),
            message => message.to_owned(),
        };
        GitError::Failed { command: self.name.to_owned(), message }
    }
}

/// The fields of `-z` output, each of which ends in a NUL.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|field| &field[..field.len() - 1])
}

pub(super) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// `word` as a shell must see it.
pub(super) fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no path or argument holds one.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
