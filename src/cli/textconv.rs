//! `asmcanon textconv`: the filter as git calls it.

use super::options::{FilterOptions, LayoutOptions};
use super::{Status, print_bytes, tell, tell_report};
use crate::git::textconv::{Raw, guarded};
use crate::{Error, Input, Result, canonicalize};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The file that git hands over
    file: PathBuf,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    layout: LayoutOptions,
}

pub fn run(Arguments { file, filter, layout }: Arguments) -> Result<Status> {
    let text = std::fs::read(&file).map_err(Error::file(file.display()))?;
    // The folder of a blob is a random one, and would only confuse.
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let converted = guarded(&text, |out| {
        let (rules, options) = (filter.rules.load_for_git()?, layout.applied_to(filter.options()));
        let report = canonicalize(&rules, &options, Input::from_bytes(&*name, &*text), out)?;
        // A warning would be repeated for every version of the file in a log.
        if filter.verbose {
            tell_report(&name, &report, true);
        }
        Ok(())
    });
    if let Err(Raw::Trouble(cause)) = &converted {
        tell(format_args!("{cause}; {name} is shown as it is"));
    }
    print_bytes(converted.as_ref().unwrap_or(&text))?;
    Ok(Status::Fine)
}
