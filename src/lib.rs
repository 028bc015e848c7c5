//! Makes assembly diffable, by giving registers, labels and temporaries canonical names.
//!
//! ```
//! use asmcanon::{Input, Options, Rules, canonicalize};
//!
//! let canonical = |text: &str| -> asmcanon::Result<Vec<u8>> {
//!     let mut out = Vec::new();
//!     canonicalize(&Rules::builtin(), &Options::default(), Input::from_bytes("f.s", text), &mut out)?;
//!     Ok(out)
//! };
//! let with_ecx = canonical("f:\n movl (%rdi), %ecx\n movl %ecx, (%rsi)\n ret\n")?;
//! let with_r8d = canonical("f:\n movl (%rdi), %r8d\n movl %r8d, (%rsi)\n ret\n")?;
//! assert_eq!(with_ecx, with_r8d);
//! # Ok::<(), asmcanon::Error>(())
//! ```
//!
//! [`compare`] compares two inputs, and [`parse`](mod@parse) gives the functions, blocks and
//! instructions of one.
//!
//! The spelling of canonical names may improve between releases.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

mod analysis;
mod bytes;
mod check;
#[doc(hidden)]
pub mod cli;
mod compare;
mod compile;
mod detect;
mod error;
mod flow;
mod git;
mod ids;
mod input;
mod interrupt;
mod ir;
mod listing;
mod lists;
mod lower;
mod naming;
mod options;
mod output;
mod parallel;
pub mod parse;
mod pipeline;
mod print;
mod reorder;
mod report;
mod rules;
mod syntax;

#[cfg(fuzzing)]
#[path = "../tests/fuzz/support.rs"]
pub mod fuzzing;
#[cfg(test)]
#[path = "../tests/unit/mod.rs"]
mod unit;

pub use compare::{Comparison, Only, Part, PartKind, Verdict, compare};
pub use error::{BinaryError, CompileError, Error, GitError, Result};
pub use input::Input;
pub use options::{Abi, Keep, Lossy, Options};
pub use parse::parse;
pub use pipeline::{Report, canonicalize};
pub use rules::Rules;
