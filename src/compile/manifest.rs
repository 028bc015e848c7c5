//! The file that tells `hook fresh` which assembly comes from which source.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::job::{Job, real_path, resolved};
use super::line::Line;
use crate::error::compile::{Result, refused};

const VERSION: u32 = 1;

pub(crate) struct Manifest {
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    /// Absolute.
    pub assembly: PathBuf,
    pub job: Job,
    /// Patterns for the functions to compare; all, if there are none.
    pub functions: Vec<String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    _version: u32,
    command: Option<WrittenCommand>,
    files: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenEntry {
    source: PathBuf,
    assembly: PathBuf,
    command: Option<WrittenCommand>,
    function: Option<WrittenPatterns>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a string or a list of strings")]
enum WrittenCommand {
    Text(String),
    Words(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`function` is a pattern or a list of patterns")]
enum WrittenPatterns {
    One(String),
    Several(Vec<String>),
}

impl Manifest {
    /// `text` is the content of `path`. Its paths and commands start in that file's folder.
    pub fn parse(path: &Path, text: &[u8]) -> Result<Self> {
        let invalid = |error| refused(path, error);
        // The version comes first, since another one may have other fields.
        let Versioned { version } = serde_yaml::from_slice(text).map_err(invalid)?;
        if version != VERSION {
            let reason = format!("this is version {version}; asmcanon reads version {VERSION}");
            return Err(refused(path, reason));
        }
        let written: Written = serde_yaml::from_slice(text).map_err(invalid)?;
        let mut folder = real_path(&resolved(Path::new("."))?.join(path));
        folder.pop();
        let mut entries: Vec<Entry> = Vec::new();
        for file in &written.files {
            let assembly = real_path(&folder.join(&file.assembly));
            let is_source =
                |other: &WrittenEntry| real_path(&folder.join(&other.source)) == assembly;
            let name = file.assembly.display();
            if written.files.iter().any(is_source) {
                return Err(refused(path, format!("{name} is both a source and assembly")));
            }
            if entries.iter().any(|entry| entry.assembly == assembly) {
                return Err(refused(path, format!("{name} is listed twice")));
            }
            let line = match file.command.as_ref().or(written.command.as_ref()) {
                Some(WrittenCommand::Text(text)) => Line::parse(text)?,
                Some(WrittenCommand::Words(words)) => Line::from_words(words)?,
                None => Line::default(),
            };
            let job = Job::written_in(&folder, &[line], Some(&file.source))?;
            let functions = match &file.function {
                Some(WrittenPatterns::One(pattern)) => vec![pattern.clone()],
                Some(WrittenPatterns::Several(patterns)) => patterns.clone(),
                None => Vec::new(),
            };
            entries.push(Entry { assembly, job, functions });
        }
        Ok(Manifest { entries })
    }
}
