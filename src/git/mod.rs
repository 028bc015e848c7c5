//! asmcanon in a git repository: the diff drivers, their set-up, and the hooks.

mod attribute;
pub(crate) mod config;
pub(crate) mod export;
mod files;
pub(crate) mod hooks;
mod process;
pub(crate) mod repository;
pub(crate) mod revisions;
mod selection;
pub(crate) mod setup;
pub(crate) mod textconv;

pub(crate) use crate::error::GitError;
pub(crate) use files::is_executable;

/// The two values that the `diff` attribute can have.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Driver {
    /// Git compares the canonical texts, with all of its options
    Textconv,
    /// `git diff` prints the two-sided comparison, in the real names
    External,
}

impl Driver {
    const ALL: [Driver; 2] = [Driver::Textconv, Driver::External];

    fn name(self) -> &'static str {
        match self {
            Driver::Textconv => "asmcanon",
            Driver::External => "asmcanon-external",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|driver| driver.name() == name)
    }
}
