//! `asmcanon textconv`: the filter as git calls it.

use super::options::{FilterOptions, LayoutOptions};
use super::{Status, print_bytes, tell, tell_report};
use crate::git::config::ask_for_rule_files;
use crate::git::textconv::{Raw, guarded};
use crate::pipeline::{self, Leftovers};
use crate::{Error, Input, Result, Rules};
use clap::Args;
use std::path::PathBuf;

/// Such a text takes about as long as one start of git.
const SHORT_BYTES: usize = 1 << 17;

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
    let rule_files = ask_for_rule_files();
    let text = std::fs::read(&file).map_err(Error::file(file.display()))?;
    // The folder of a blob is a random one, and would only confuse.
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let options = layout.applied_to(filter.options());
    let convert = |rules: Result<Rules>| {
        guarded(&text, |out| {
            let input = Input::from_bytes(&*name, &*text);
            let report = pipeline::filter(&rules?, &options, input, out, Leftovers::Leave)?;
            // A warning would be repeated for every version of the file in a log.
            if filter.verbose {
                tell_report(&name, &report, true);
            }
            Ok(())
        })
    };
    // Most repositories name no rule files, so a short text need not wait for git to say so.
    let goes_ahead = text.len() <= SHORT_BYTES && !filter.verbose && filter.rules.files.is_empty();
    let ahead = goes_ahead.then(|| convert(Ok(Rules::builtin())));
    let converted = match (rule_files(), ahead) {
        (Ok(named), Some(converted)) if named.is_empty() => converted,
        (Ok(named), _) => convert(filter.rules.load_after(named)),
        (Err(error), _) => convert(Err(error.into())),
    };
    if let Err(Raw::Trouble(cause)) = &converted {
        tell(format_args!("{cause}; {name} is shown as it is"));
    }
    print_bytes(converted.as_ref().unwrap_or(&text))?;
    Ok(Status::Fine)
}
