//! From source to assembly, by the user's own compiler and command line.
//!
//! A [`Line`] is a command as somebody wrote it. Lines stack up into a [`Job`], which has lost
//! every flag that would write a file. Running a job gives its [`Product`] for each source and
//! architecture. No job uses a shell, and each writes to a folder that an interrupt removes.
//!
//! For whole projects, `scan` tells which jobs a change reaches, and `build` runs the project's own
//! build system. Both keep their results in the `cache`.

mod arguments;
pub(crate) mod build;
mod cache;
mod database;
mod drivers;
mod job;
mod language;
mod line;
mod manifest;
mod mirror;
mod names;
mod product;
mod recognise;
pub(crate) mod response;
mod run;
pub(crate) mod rust_source;
mod scan;
mod stamps;

pub(crate) use cache::{Cache, key_of};
pub(crate) use database::Database;
pub(crate) use job::Job;
pub(crate) use language::{Language, is_assembly, is_header, is_source_text};
pub(crate) use language::{asks_for_sass, is_ptx, ptx_compiler};
pub(crate) use line::Line;
pub(crate) use manifest::{Entry, Manifest};
pub(crate) use mirror::Mirror;
pub(crate) use names::Aliases;
pub(crate) use product::{Product, includes_files};
pub(crate) use run::{Compiled, Runner};
pub(crate) use scan::{Project, Scanner};
pub(crate) use stamps::stamp;
