//! Writes one HTML page that needs nothing else.
//!
//! All text from the input travels as JSON, and `page.js` sets it as text, never as markup. The code
//! of each function has an element of its own, which is parsed only when it is looked at.

use super::names::readable;
use super::rows::{Piece, facing};
use super::style::Style;
use super::summary::{Summary, Trend};
use super::text::write_summary;
use crate::compare::{Part, Role};
use serde::Serialize;
use serde_json::{Value, json};
use std::io::{self, Write};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = include_str!("page/page.js");

/// Writes JSON in which nothing can end the element that holds it.
struct InScript<'a>(&'a mut dyn Write);

impl Write for InScript<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (at, run) in bytes.split(|&byte| byte == b'<').enumerate() {
            self.0.write_all(if at > 0 { b"\\u003c" } else { b"" })?;
            self.0.write_all(run)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// `top` is as for the summary.
pub fn write_html(summary: &Summary, top: usize, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{PAGE}<style>\n{STYLE}</style>\n")?;
    // Some servers of build results forbid scripts.
    let mut plain = Vec::new();
    write_summary(summary, top, Style::default(), &mut plain)?;
    writeln!(out, "<noscript><pre>{}</pre></noscript>", escaped(&String::from_utf8_lossy(&plain)))?;
    write_data("report", &report(summary, top), out)?;
    for (index, item) in summary.items.iter().enumerate().filter(|(_, it)| !it.part.rows.is_empty())
    {
        write_data(&format!("code-{index}"), &code(item.part), out)?;
    }
    writeln!(out, "<script type=\"module\">\n{SCRIPT}</script>")
}

fn write_data(id: &str, data: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "<script type=\"application/json\" id=\"{id}\">")?;
    serde_json::to_writer(InScript(out), data)?;
    writeln!(out, "</script>")
}

/// See `Report` in page.js.
fn report(summary: &Summary, top: usize) -> Value {
    let totals = summary.totals.iter().map(|total| {
        json!({
            "name": total.sum.figure.heading(),
            "cells": summary.cells(total),
            "hasMoved": total.has_moved(),
            "harm": total.sum.harm(),
            "weight": total.sum.figure.weight(),
            "worst": total.worst.as_ref().map(|(item, by)| (item, by.change())),
        })
    });
    let items = summary.items.iter().map(|item| {
        let figures = item.part.costs().map(|cost| {
            let values = summary.totals.iter().map(|total| cost?.get(&total.sum.figure));
            values.collect::<Vec<Option<u64>>>()
        });
        json!({
            "name": item.name,
            "symbol": item.part.name,
            "fullName": readable(&item.part.name),
            "oldName": item.part.old_name.as_deref().map(readable),
            "file": item.file,
            "trend": format!("{:?}", item.trend).to_lowercase(),
            "description": item.description(),
            "remark": item.part.folded().filter(|_| item.trend != Trend::Same),
            "lines": [item.part.removed, item.part.added],
            "figures": figures,
        })
    });
    let lists = summary.lists().map(|(trend, groups)| {
        json!({ "heading": trend.heading(), "groups": groups, "length": trend.length(top) })
    });
    json!({
        "verdict": summary.verdict,
        "sides": summary.sides,
        "command": summary.run.command,
        "conditions": summary.conditions().collect::<Vec<_>>(),
        "totals": totals.collect::<Vec<_>>(),
        "items": items.collect::<Vec<_>>(),
        "lists": lists.collect::<Vec<_>>(),
        "messages": summary.messages(),
    })
}

/// See `Line` in page.js. Lines are arrays, since there may be a million of them.
fn code(part: &Part) -> Vec<impl Serialize> {
    let source_of = |row: Option<usize>| Some(&part.sources_in(&(row?..row? + 1)).first()?.1);
    let lines = facing(&part.rows, 0..part.rows.len()).into_iter().map(|line| {
        let numbers = [0, 1].map(|side| part.rows[line.rows[side]?].lines[side]);
        let sides = if line.is_common() { 0..1 } else { 0..2 };
        let texts: Vec<Vec<Value>> = sides
            .map(|side| line.pieces(&part.rows, side).into_iter().map(piece).collect())
            .collect();
        (numbers, texts, source_of(line.rows[1].or(line.rows[0])))
    });
    lines.collect()
}

/// See `Piece` in page.js.
fn piece(Piece { text, is_changed, name }: Piece) -> Value {
    let role = |role: Role| match role {
        Role::Use => "u",
        Role::Definition => "d",
        Role::Branch => "b",
    };
    match name {
        Some(name) => json!([text, u8::from(is_changed), name.entity, role(name.role)]),
        None if is_changed => json!([text, 1]),
        None => json!(text),
    }
}
