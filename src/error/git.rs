//! What can go wrong between asmcanon and git.

use std::io;
use std::path::{Path, PathBuf};

/// Trouble with a repository, its configuration or its hooks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Spawn(io::Error),
    #[error("git {command}: {message}")]
    Failed { command: String, message: String },
    #[error("git {0} printed something unexpected")]
    Unreadable(&'static str),
    #[error("unknown revision '{0}'")]
    UnknownRevision(String),
    #[error("this needs a work tree, and the repository has none here")]
    NoWorkTree,
    #[error("not in a git repository; --global acts on all of yours")]
    NoRepository,
    #[error("there is no home folder")]
    NoHome,
    #[error("{}: unmerged", .0.display())]
    Unmerged(PathBuf),
    #[error(
        "git runs the hooks in {}, and other repositories may too; set core.hooksPath here to a \
         folder inside this clone, or pass --shared-hooks",
        .0.display()
    )]
    SharedHooks(PathBuf),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

pub(crate) type Result<T> = std::result::Result<T, GitError>;

/// For `map_err`: names the file in an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> GitError {
    move |cause| GitError::File { path: path.to_owned(), cause }
}
