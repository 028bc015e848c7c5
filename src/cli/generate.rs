//! `asmcanon generate`: man pages and completions, which `cargo install` does not bring.

use super::{Cli, Status, print_bytes};
use crate::output::write_bytes;
use crate::{Error, Result};
use clap::{CommandFactory, Subcommand};
use std::path::PathBuf;

/// The name and the text of each page in man/.
static MAN_PAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/man_pages.rs"));

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write the man pages into a folder
    Man {
        /// It is made if it is missing
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Man { folder } => {
            std::fs::create_dir_all(&folder).map_err(Error::file(folder.display()))?;
            for (name, text) in MAN_PAGES {
                write_bytes(&folder.join(name), text.as_bytes())?;
            }
        }
        Command::Completions { shell } => {
            // Into memory first, since the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "asmcanon", &mut script);
            print_bytes(&script)?;
        }
    }
    Ok(Status::Fine)
}
