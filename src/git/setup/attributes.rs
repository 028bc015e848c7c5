//! The marked block of lines that `install` keeps in an attributes file.

use std::path::Path;

use super::Log;
use crate::git::Driver;
use crate::git::files::{self, lines};
use crate::{Error, Result};

const BEGIN: &str = "# begin asmcanon";
const END: &str = "# end asmcanon";
const DEFAULT_PATTERNS: [&str; 2] = ["*.ptx", "*.s"];

/// An attributes file, taken apart around the block.
#[derive(Default)]
pub(super) struct AttributesFile {
    above: Vec<u8>,
    /// Patterns as they are spelt in the file.
    pub entries: Vec<(String, Driver)>,
    below: Vec<u8>,
}

impl AttributesFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_if_present(path)?.unwrap_or_default();
        let mut file = AttributesFile::default();
        let (mut inside, mut begun) = (false, false);
        for line in lines(&text) {
            let trimmed = str::from_utf8(line).unwrap_or_default().trim();
            match (trimmed, entry(trimmed)) {
                (BEGIN, _) => (inside, begun) = (true, true),
                (END, _) => inside = false,
                (_, Some(entry)) if inside => file.entries.push(entry),
                // A line that the user put into the block moves below it.
                _ if begun => file.below.extend(line),
                _ => file.above.extend(line),
            }
        }
        Ok(file)
    }

    fn write(&self, path: &Path) -> Result<()> {
        let mut text = self.above.clone();
        if !self.entries.is_empty() {
            if text.last().is_some_and(|&byte| byte != b'\n') {
                text.push(b'\n');
            }
            let entries: String = self.entries.iter().map(|entry| line(entry) + "\n").collect();
            text.extend(format!("{BEGIN}\n{entries}{END}\n").bytes());
        }
        text.extend(&self.below);
        if text.is_empty() && !path.is_symlink() {
            return files::remove(path);
        }
        files::write(path, &text)
    }
}

/// Adds `patterns`. With none, it means those of the block, or the default ones for a new block.
pub(super) fn install(
    path: &Path,
    patterns: &[String],
    driver: Option<Driver>,
    log: &mut Log,
) -> Result<()> {
    let mut file = AttributesFile::read(path)?;
    let old = file.entries.clone();
    let patterns: Vec<String> = match (patterns, old.as_slice()) {
        ([], []) => DEFAULT_PATTERNS.map(String::from).into(),
        ([], old) => old.iter().map(|(pattern, _)| pattern.clone()).collect(),
        (given, _) => given.iter().map(|pattern| spelling(pattern)).collect(),
    };
    for pattern in patterns {
        match file.entries.iter_mut().find(|(known, _)| *known == pattern) {
            Some((_, current)) => *current = driver.unwrap_or(*current),
            None => file.entries.push((pattern, driver.unwrap_or(Driver::Textconv))),
        }
    }
    if file.entries != old {
        file.write(path)?;
    }
    for entry in file.entries.iter().filter(|entry| !old.contains(entry)) {
        log.change(format!("wrote '{}' to {}", line(entry), path.display()));
    }
    Ok(())
}

pub(super) fn uninstall(path: &Path, log: &mut Log) -> Result<()> {
    let mut file = AttributesFile::read(path)?;
    let old = std::mem::take(&mut file.entries);
    if !old.is_empty() {
        file.write(path)?;
    }
    for entry in &old {
        log.change(format!("removed '{}' from {}", line(entry), path.display()));
    }
    Ok(())
}

/// Refuses what git would ignore, or warn about at every command.
pub(super) fn check_pattern(pattern: &str) -> Result<()> {
    let reason = match pattern {
        "" => "it is empty",
        _ if pattern.starts_with('!') => "attributes have no negative patterns",
        _ if pattern.ends_with('/') => "a folder matches no file; end it in ** or *.s",
        _ if pattern.contains(['\n', '\r']) => "it holds a line break",
        _ => return Ok(()),
    };
    Err(Error::Usage(format!("bad pattern {pattern:?}: {reason}")))
}

fn spelling(pattern: &str) -> String {
    if pattern.starts_with(['#', '"']) || pattern.contains([' ', '\t']) {
        format!("\"{}\"", pattern.replace('\\', r"\\").replace('"', "\\\""))
    } else {
        pattern.to_owned()
    }
}

fn line((pattern, driver): &(String, Driver)) -> String {
    format!("{pattern} diff={}", driver.name())
}

fn entry(line: &str) -> Option<(String, Driver)> {
    let (pattern, driver) = line.rsplit_once(" diff=").filter(|_| !line.starts_with('#'))?;
    Some((pattern.to_owned(), Driver::named(driver)?))
}
