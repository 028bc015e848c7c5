//! asmcanon with the real git, in scratch repositories.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod driver;
mod hook_setup;
mod noise;
mod repo;
mod setup;
mod snapshot;
