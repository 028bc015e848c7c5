//! install.sh, the man pages, the completions, and the ways cargo installs the package.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod manual;
mod packages;
mod script;
