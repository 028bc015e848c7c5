//! Writes comparisons for scripts. docs/reports.md has the schema; its fields are promises.

use super::Run;
use super::gate::Breach;
use crate::{Comparison, Part, Report};
use serde::Serialize;
use std::io::{self, Write};

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    same: bool,
    files: Vec<FilePair<'a>>,
    errors: Vec<&'a String>,
    /// Only with `--fail-if`.
    #[serde(skip_serializing_if = "Option::is_none")]
    failed: Option<&'a [Breach]>,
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

pub fn write_json(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let Run { comparisons, gate, .. } = run;
    let errors: Vec<&String> = run.errors.iter().chain(&run.unshown).collect();
    let files = comparisons.iter().map(|comparison| FilePair {
        old: &comparison.names[0],
        new: &comparison.names[1],
        dialect: comparison.reports.iter().rev().find_map(|report| report.dialect.as_deref()),
        same: comparison.is_same(),
        parts: comparison.parts(),
        warnings: comparison.reports.iter().filter_map(Report::warning).collect(),
    });
    let same = errors.is_empty() && comparisons.iter().all(Comparison::is_same);
    let failed = (!gate.conditions.is_empty()).then_some(&gate.breaches[..]);
    let document =
        Document { version: SCHEMA_VERSION, same, files: files.collect(), errors, failed };
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}
