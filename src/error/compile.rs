//! What can go wrong between a source and its assembly.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::GitError;

/// Trouble with a compiler, its command line or its sources.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CompileError {
    #[error("cannot run {program}: {}", spawn_reason(cause))]
    Spawn { program: String, cause: io::Error },
    #[error("{0} is not a compiler that asmcanon knows (gcc, clang, nvcc, rustc, glslang)")]
    UnknownCompiler(String),
    #[error("{program} failed on {unit} ({status})")]
    Failed { program: String, unit: String, status: ExitStatus },
    #[error("{program} wrote no assembly for {unit}")]
    NoOutput { program: String, unit: String },
    #[error("`{command}` failed ({status})")]
    Build { command: String, status: ExitStatus },
    #[error("{cause}:\n{log}")]
    Logged { cause: Box<CompileError>, log: String },
    #[error("{0}")]
    Usage(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{}: {reason}", path.display())]
    Refused { path: PathBuf, reason: String },
    #[error(transparent)]
    Git(#[from] GitError),
}

pub(crate) type Result<T> = std::result::Result<T, CompileError>;

/// A message quotes this many lines of what a failed program has printed.
const LOG_LINES: usize = 20;

impl CompileError {
    /// Adds the lines of `log` from just before its first error, or else its last lines.
    pub(crate) fn with_log(self, log: &str) -> Self {
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines.len().saturating_sub(LOG_LINES);
        let is_error = |line: &&str| line.starts_with("error") || line.contains(" error: ");
        let first = lines.iter().position(is_error).map_or(last, |at| at.saturating_sub(2));
        let quoted = lines.iter().skip(first.min(last)).take(LOG_LINES);
        let quoted: Vec<String> =
            quoted.map(|line| format!("    {}", line.replace('\t', " "))).collect();
        match quoted.join("\n") {
            log if log.is_empty() => self,
            log => CompileError::Logged { cause: Box::new(self), log },
        }
    }
}

fn spawn_reason(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => "it is not installed, or not on PATH".to_owned(),
        _ => cause.to_string(),
    }
}

/// For `map_err`: names the file in an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> CompileError {
    move |cause| CompileError::File { path: path.to_owned(), cause }
}

pub(crate) fn refused(path: &Path, reason: impl ToString) -> CompileError {
    CompileError::Refused { path: path.to_owned(), reason: reason.to_string() }
}
