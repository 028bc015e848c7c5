//! The dialect of AMD's GPUs. Nothing here can run its code, so `wave` interprets some of it.
//!
//! `PROOF_SCALE=20` makes 20 times as many programs, and `PROOF_SEED=7` makes other ones.

mod compiled;
mod generate;
mod masks;
#[path = "../support/mod.rs"]
mod support;
mod wave;
