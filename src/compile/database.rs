//! Finds a source's command in compile_commands.json.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::job::{real_path, resolved};
use super::line::Line;
use crate::error::compile::{Result, at, refused};

pub(crate) struct Database {
    path: PathBuf,
    /// Absolute. A relative `directory` starts here.
    pub folder: PathBuf,
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Database {
    /// `path` is the file, or the build folder that holds it.
    pub fn file(path: &Path) -> PathBuf {
        if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let path = Self::file(path);
        let text = fs::read(&path).map_err(at(&path))?;
        let records = serde_json::from_slice(&text).map_err(|error| refused(&path, error))?;
        let mut folder = resolved(&path)?;
        folder.pop();
        Ok(Database { path, folder, records })
    }

    /// The different commands for the first of `sources` that has any: at least one.
    pub fn commands(&self, sources: &[&Path]) -> Result<Vec<Line>> {
        let here = resolved(Path::new("."))?;
        let mut lines = Vec::new();
        for source in sources {
            let wanted = real_path(&here.join(source));
            // The names are compared first, since a large project has too many files to resolve.
            let namesakes =
                self.records.iter().filter(|it| it.file.file_name() == wanted.file_name());
            for record in namesakes {
                let directory = self.folder.join(&record.directory);
                if real_path(&directory.join(&record.file)) == wanted {
                    let line = self.line(record)?.within(&directory);
                    lines.extend((!lines.contains(&line)).then_some(line));
                }
            }
            if !lines.is_empty() {
                return Ok(lines);
            }
        }
        let source = sources.first().map(|source| source.display().to_string());
        Err(refused(&self.path, format!("no command compiles {}", source.unwrap_or_default())))
    }

    /// Each source as an absolute path, with a command for it. Repeated entries count once.
    pub fn units(&self) -> Vec<(PathBuf, Result<Line>)> {
        let unit = |record: &Record| {
            let directory = self.folder.join(&record.directory);
            let line = self.line(record).map(|line| line.within(&directory));
            (real_path(&directory.join(&record.file)), line)
        };
        let mut units: Vec<_> = self.records.iter().map(unit).collect();
        let mut seen = HashSet::new();
        units.retain(|(source, line)| seen.insert((source.clone(), line.as_ref().ok().cloned())));
        units.sort_by(|a, b| a.0.cmp(&b.0));
        units
    }

    fn line(&self, record: &Record) -> Result<Line> {
        match (&record.arguments, &record.command) {
            (Some(words), _) => Line::from_words(words),
            (None, Some(text)) => Line::parse(text),
            (None, None) => {
                let file = record.file.display();
                Err(refused(&self.path, format!("{file} has neither `arguments` nor `command`")))
            }
        }
    }
}
