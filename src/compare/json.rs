//! Writes comparisons for scripts. docs/diff.md has the schema; its fields are promises.

use super::{Comparison, Part};
use crate::{Error, Report, Result};
use serde::Serialize;
use std::io::Write;

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    same: bool,
    files: Vec<FilePair<'a>>,
    errors: &'a [String],
}

#[derive(Serialize)]
struct FilePair<'a> {
    old: &'a str,
    new: &'a str,
    dialect: Option<&'a str>,
    same: bool,
    parts: &'a [Part],
    warnings: Vec<String>,
}

/// `errors` are the messages for the files that could not be compared.
pub fn write_json(
    comparisons: &[Comparison],
    errors: &[String],
    out: &mut dyn Write,
) -> Result<()> {
    let files = comparisons.iter().map(|comparison| FilePair {
        old: &comparison.names[0],
        new: &comparison.names[1],
        dialect: comparison.reports.iter().rev().find_map(|report| report.dialect.as_deref()),
        same: comparison.is_same(),
        parts: &comparison.parts,
        warnings: comparison.reports.iter().filter_map(Report::warning).collect(),
    });
    let same = errors.is_empty() && comparisons.iter().all(Comparison::is_same);
    let document = Document { version: SCHEMA_VERSION, same, files: files.collect(), errors };
    serde_json::to_writer_pretty(&mut *out, &document)
        .map_err(|error| Error::Output(error.into()))?;
    writeln!(out).map_err(Error::Output)
}
