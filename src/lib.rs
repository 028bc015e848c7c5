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
//! The spelling of canonical names may improve between releases.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

mod analysis;
mod bytes;
#[doc(hidden)]
pub mod cli;
mod compare;
mod compile;
mod damage;
mod detect;
mod effects;
mod error;
mod flow;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod input;
mod interrupt;
mod listed;
mod listing;
mod naming;
mod options;
mod output;
mod pipeline;
mod recent;
mod render;
mod retyped;
mod rules;
mod scratch;
mod syntax;
mod wrapping;

pub use compare::{Comparison, Only, Part, PartKind, Verdict, compare};
pub use compile::CompileError;
pub use error::{Error, Result};
pub use git::GitError;
pub use input::Input;
pub use options::{Abi, Keep, Lossy, Options};
pub use pipeline::{Report, canonicalize};
pub use rules::Rules;
