//! asmcanon with the real git, in scratch repositories.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod attributes;
mod coverage;
mod driver;
mod formats;
mod hook_setup;
mod noise;
mod pre_commit;
mod released;
mod repo;
mod revisions;
mod setup;
mod snapshot;
