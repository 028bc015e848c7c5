//! From source to assembly, by the user's own compiler and command line.
//!
//! A [`Line`] is a command as somebody wrote it. Lines stack up into a [`Job`], which has lost
//! every flag that would write a file. Running a job gives its [`Product`] for each source and
//! architecture. Nothing here uses a shell, and all is written to folders that an interrupt removes.

mod arguments;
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

pub(crate) use database::Database;
pub(crate) use job::Job;
pub(crate) use language::{Language, is_assembly};
pub(crate) use line::Line;
pub(crate) use manifest::{Entry, Manifest};
pub(crate) use mirror::Mirror;
pub(crate) use names::Aliases;
pub(crate) use product::Product;
pub(crate) use run::{Compiled, Runner};
