//! Makes the man pages: one for each command, from its definition and man/examples.md, and one for
//! the rule format, from docs/rules.md.
//!
//! The program holds only the finished pages, since a Markdown parser's tables would slow its start.

mod markdown;

use crate::cli::Cli;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use std::io;
use std::path::Path;

/// For each page, a level 1 heading with its name, then its prose.
const EXAMPLES: &str = include_str!("../../../man/examples.md");
const RULE_FORMAT: &str = include_str!("../../../docs/rules.md");
const SOURCE: &str = concat!("asmcanon ", env!("CARGO_PKG_VERSION"));

#[test]
fn the_committed_pages_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("man");
    let pages = pages(Cli::command()).unwrap();
    for (name, text) in &pages {
        expect_test::expect_file![folder.join(name)].assert_eq(text);
    }
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name();
        let is_made = pages.iter().any(|(made, _)| name == **made);
        assert!(is_made || name == "examples.md", "{name:?} belongs to no command");
    }
}

/// The file name and text of every page.
fn pages(mut root: Command) -> io::Result<Vec<(String, String)>> {
    root.build();
    let mut pages = vec![("asmcanon-rules.5".to_owned(), rule_format_page())];
    let mut pending = vec![root];
    while let Some(command) = pending.pop() {
        pending.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()).cloned());
        let name = command.get_display_name().unwrap_or(command.get_name());
        pages.push((format!("{name}.1"), command_page(name, &command)?));
    }
    Ok(pages)
}

fn command_page(name: &str, command: &Command) -> io::Result<String> {
    let mut written = EXAMPLES.split("\n# ").filter_map(|page| page.split_once('\n'));
    let written = written.find(|(heading, _)| *heading == name).map_or("", |(_, text)| text);
    let (description, sections) = written.split_at(written.find("\n## ").unwrap_or(written.len()));

    // clap's own synopsis spells out every option, and so hides the operands.
    let usage = command.clone().render_usage().to_string();
    let usage = usage.trim_start_matches("Usage: ").to_owned();
    let man = Man::new(command.clone().override_usage(usage));
    let mut generated = Vec::new();
    man.render_name_section(&mut generated)?;
    man.render_synopsis_section(&mut generated)?;
    if !description.is_empty() {
        let mut roff = Roff::new();
        markdown::render(&format!("# {name}\n{description}"), &mut roff);
        roff.to_writer(&mut generated)?;
    } else if command.get_long_about().is_some() {
        man.render_description_section(&mut generated)?;
    }
    man.render_options_section(&mut generated)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut generated)?;
    }
    // Each section starts with the same definitions, which the title brings once.
    let generated = String::from_utf8_lossy(&generated).replace(&Roff::new().render(), "");
    let generated = generated.replace(".br\n\n.br\n", ".sp\n");

    let mut closing = Roff::new();
    markdown::render(sections, &mut closing);
    match name.rsplit_once('-') {
        Some((parent, _)) => see_also(&mut closing, &format!("{parent}(1)")),
        None => see_also(&mut closing, "asmcanon-rules(5), diff(1), gitattributes(5)"),
    }
    Ok(title(name, "1").render() + &generated + &closing.to_roff())
}

fn rule_format_page() -> String {
    let mut roff = title("asmcanon-rules", "5");
    roff.control("SH", ["NAME"]).text([roman("asmcanon-rules - the format of rule files")]);
    markdown::render(RULE_FORMAT, &mut roff);
    see_also(&mut roff, "asmcanon(1), asmcanon-rules(1)");
    roff.render()
}

fn title(name: &str, section: &str) -> Roff {
    let mut roff = Roff::new();
    // No date, so that a page changes only with its content.
    roff.control("TH", [name.to_uppercase().as_str(), section, "\"\"", SOURCE]);
    roff
}

fn see_also(roff: &mut Roff, pages: &str) {
    roff.control("SH", ["SEE ALSO"]).text([roman(pages)]);
}
