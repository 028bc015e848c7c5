//! The one error type of the library.

mod binary;
pub(crate) mod compile;
pub(crate) mod git;

pub use binary::BinaryError;
pub use compile::CompileError;
pub use git::GitError;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a run could not be completed. The message names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{name}: {source}")]
    File {
        /// The path, or the name given to the input.
        name: String,
        /// What the system reported.
        source: io::Error,
    },
    /// The output could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
    /// A rule file was refused.
    #[error("{file}:{line}: {cause}")]
    Rules {
        /// The rule file's path.
        file: String,
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A binary file could not be disassembled.
    #[error("{name}: {cause}")]
    Binary {
        /// The input's name.
        name: String,
        /// What stood in the way.
        cause: BinaryError,
    },
    /// The sides are empty or missing, so "the same" would prove nothing.
    #[error("nothing to compare: {0}")]
    NothingToCompare(String),
    /// Something that was asked about could not be compared.
    #[error("{0}")]
    NotCompared(String),
    /// To go on with a file or a folder would lose data or give a wrong result.
    #[error("{}: {reason}", path.display())]
    Refused {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The program that was to show a diff failed.
    #[error("{program} ended with {status}")]
    Viewer {
        /// Its name.
        program: String,
        /// How it ended.
        status: ExitStatus,
    },
    /// A source could not be compiled.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// A repository could not be read, or git failed.
    #[error(transparent)]
    Git(#[from] GitError),
    /// The options ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// No function matches a pattern. The library's functions report this as `Usage`.
    #[doc(hidden)]
    #[error("{}no function matches {pattern}", name.as_ref().map_or(String::new(), |name| format!("{name}: ")))]
    NoSuchFunction {
        /// The input's name, if only one was searched.
        name: Option<String>,
        /// What was looked for.
        pattern: String,
    },
    /// Something was not understood, where it cannot be left as written: under
    /// [`Options::strict`](crate::Options::strict), or when it is to be measured or parsed.
    #[error("{name}: {reason}")]
    NotUnderstood {
        /// The input's name.
        name: String,
        /// What would have been left as written.
        reason: String,
    },
}

impl Error {
    /// For `map_err`: blames an I/O error on the file `name`.
    pub(crate) fn file(name: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Self {
        move |source| Error::File { name: name.to_string(), source }
    }

    pub(crate) fn refused(path: &Path, reason: impl Into<String>) -> Self {
        Error::Refused { path: path.to_owned(), reason: reason.into() }
    }

    /// The error as the library's users get it, whose programs expect `Usage` for a missing function.
    pub(crate) fn into_public(self) -> Self {
        if let Error::NoSuchFunction { .. } = self { Error::Usage(self.to_string()) } else { self }
    }

    /// Whether the reader of the output went away, which is no failure of a filter.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Error::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}
