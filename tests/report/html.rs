//! The page, in headless Chromium. `driver.js` uses it as a reader would, and says what it saw.

use crate::support::{Scratch, have, stdout_of};
use crate::{adding, diff, folders, function, hostile_folders};
use serde_json::{Value, json};
use std::os::unix::fs::MetadataExt;

/// What the function `scenario` of the driver finds on the page that `asmcanon diff LINE` writes.
fn browse(scratch: &Scratch, line: &str, scenario: &str) -> Option<Value> {
    if !have(&["chromium"]) {
        return None;
    }
    let (page, driver) =
        (diff(scratch, &format!("--format html {line}")).out, include_str!("driver.js"));
    let driver = format!(
        "<script type=\"module\" id=\"driver\" data-scenario=\"{scenario}\">{driver}</script>"
    );
    let path = scratch.write("page.html", page + &driver);
    let mut chromium = scratch.command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium does not start as root with its sandbox on.
    chromium.args((path.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", scratch.tmp().join("browser").display()));
    chromium.args(["--window-size=1400,900", "--virtual-time-budget=20000", "--dump-dom"]);
    let dom = stdout_of(chromium.arg(format!("file://{}", path.display())).output().unwrap());
    let seen = dom.split("<body>").nth(1).and_then(|body| body.split("</body>").next()).unwrap();
    Some(serde_json::from_str(seen).unwrap_or_else(|_| panic!("{seen}")))
}

#[test]
fn the_list_sorts_and_searches() {
    let Some(seen) = browse(&folders(), "old new", "list") else { return };
    let expected = json!({
        "first": ["doubles", "grows", "shrinks", "comes", "goes"],
        "byName": ["comes", "doubles", "goes", "grows", "shrinks"],
        "reversed": ["shrinks", "grows", "goes", "doubles", "comes"],
        "byFigure": ["comes", "doubles", "grows", "goes", "shrinks"],
        "found": ["stays"],
        "themesDiffer": true,
        "requests": 0,
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_value_is_marked_on_both_sides_and_a_branch_leads_to_its_target() {
    let scratch = Scratch::new();
    scratch.write("sum.c", "int sum(int *p)\n{ return *p + 1; }\n");
    let file = |register: &str, constant: u32| {
        let body = format!(
            ".loc 1 2; movl (%rdi), R; addl ${constant}, R; je .L9; movl R, (%rsi); {} \
             .L9: movl 4(%rdi), R; movl R, 4(%rsi); ret",
            "incl 8(%rsi);".repeat(40)
        );
        format!("\t.file 1 \"sum.c\"\n{}", function("sum", &body.replace('R', register)))
    };
    scratch.write("old.s", file("%ecx", 1));
    scratch.write("new.s", file("%r8d", 2));
    let Some(seen) = browse(&scratch, "old.s new.s", "code") else { return };
    let expected = json!({
        "edits": ["$1", "$2"],
        "marked": ["0d", "1d", "0d", "1d", "0u", "1u"],
        "source": ["sum.c:2: { return *p + 1; }"],
        "wasFolded": true,
        "target": ".L9:",
    });
    assert_eq!(seen, expected);
}

#[test]
fn five_thousand_functions_make_few_elements() {
    let scratch = Scratch::new();
    let file = |count| (0..5000).map(|at| adding(&format!("f{at}"), count)).collect::<String>();
    scratch.write("old.s", file(1));
    scratch.write("new.s", file(2));
    let Some(seen) = browse(&scratch, "old.s new.s", "many") else { return };
    assert!(seen["elements"].as_u64().unwrap() < 1000, "{seen}");
    assert_eq!([&seen["last"], &seen["opened"]], ["f4999", "f4321"]);
}

#[test]
fn input_stays_text() {
    let Some(seen) = browse(&hostile_folders(), "old new", "hostile") else { return };
    assert_eq!(seen, json!({ "images": 0, "pagesWithText": 3 }));
}
