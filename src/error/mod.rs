//! The one error type of the library.

pub(crate) mod compile;
pub(crate) mod git;

pub use compile::CompileError;
pub use git::GitError;
use std::io;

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
    /// A source could not be compiled.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// A repository could not be read, or git failed.
    #[error(transparent)]
    Git(#[from] GitError),
    /// The options ask for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// Under [`Options::strict`](crate::Options::strict), something was not understood.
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

    /// Whether the reader of the output went away, which is no failure of a filter.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Error::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}
