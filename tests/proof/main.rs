//! Checks of the promise that equal output means equal behaviour, against authorities that share
//! nothing with the rules: processors, ptxas, and a register allocator of the tests' own.
//!
//! `PROOF_SCALE=20` makes 20 times as many cases, and `PROOF_SEED=7` makes other ones:
//!
//!     PROOF_SCALE=20 cargo test --release --test proof -- --nocapture

#[path = "../programs/mod.rs"]
mod programs;
#[path = "../support/mod.rs"]
mod support;

mod builds;
mod execution;
mod flips;
mod functions;
mod go;
mod machine;
mod mutate;
mod properties;
mod ptxas;
mod reader;
mod registers;
mod reorder;
mod spelling;
mod trial;
mod twins;

fn scale() -> usize {
    setting("PROOF_SCALE").unwrap_or(1).max(1)
}

fn seed() -> u64 {
    setting("PROOF_SEED").unwrap_or(0)
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name}={text} is not a number")))
}
