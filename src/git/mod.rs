//! asmcanon in a git repository.

mod error;
mod process;
pub(crate) mod repository;

pub use error::GitError;
