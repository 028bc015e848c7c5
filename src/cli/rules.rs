//! `asmcanon rules`: lists, prints and checks rule files.

use super::options::RuleFiles;
use super::{Status, complain, print};
use crate::pipeline::{examples, printable};
use crate::{Error, Result, Rules};
use clap::Subcommand;
use std::path::PathBuf;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the dialects and their variants
    List {
        #[command(flatten)]
        rules: RuleFiles,
    },
    /// Print the rule file of a dialect
    Show {
        /// A name from `rules list`
        dialect: String,
        #[command(flatten)]
        rules: RuleFiles,
    },
    /// Validate rule files and run their examples
    Check {
        /// Rule files, in the order of loading [default: the built-in ones]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::List { rules } => list(&rules.load()?),
        Command::Show { dialect, rules } => show(&rules.load()?, &dialect),
        Command::Check { files } => {
            check(&RuleFiles { files: files.clone() }.load()?, files.is_empty())
        }
    }
}

fn list(rules: &Rules) -> Result<Status> {
    for name in rules.names() {
        let (file, variants) = (rules.merged(name), rules.variants(name));
        let mut variants: Vec<&str> =
            variants.iter().map(|variant| variant.heading.name.as_str()).collect();
        variants.sort_unstable();
        variants.dedup();
        let variants: String = variants.iter().flat_map(|variant| [" +", variant]).collect();
        let variants =
            if variants.is_empty() { variants } else { format!(" ({})", variants.trim_start()) };
        print(format_args!(
            "{name:9} {}{variants}\n",
            printable(file.description.unwrap_or_default().as_bytes())
        ))?;
    }
    Ok(Status::Fine)
}

fn show(rules: &Rules, dialect: &str) -> Result<Status> {
    let layers = rules.layers.iter().filter(|layer| layer.dialect == dialect);
    let texts: Vec<&str> = layers.map(|layer| &*layer.text).collect();
    if texts.is_empty() {
        return Err(Error::Usage(format!("{dialect}: {}", rules.no_such_dialect())));
    }
    print(texts.join("---\n"))?;
    Ok(Status::Fine)
}

fn check(rules: &Rules, builtin: bool) -> Result<Status> {
    let mut status = Status::Fine;
    for layer in rules.layers.iter().filter(|layer| layer.is_builtin() == builtin) {
        rules.check_layer(layer)?;
        let (count, failures) = examples::run(rules, layer)?;
        status = failures.iter().map(complain).fold(status, Status::max);
        print(format_args!(
            "{}: {} of {count} examples hold\n",
            printable(layer.origin.as_bytes()),
            count - failures.len()
        ))?;
    }
    Ok(status)
}
