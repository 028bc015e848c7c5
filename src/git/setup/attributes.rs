//! The marked block of lines that `install` keeps in an attributes file.
//!
//! A new block goes to the top. There every line of the user overrides it, and the rest of the
//! file needs no edit, not even a final newline.

use std::collections::HashSet;
use std::path::Path;

use super::Log;
use crate::git::Driver;
use crate::git::attribute::{self, Attribute};
use crate::git::files::{self, lines};
use crate::git::repository::Repository;
use crate::output::link_target;
use crate::{Error, Result};

const BEGIN: &str = "# begin asmcanon";
const END: &str = "# end asmcanon";
/// Tells `uninstall` to leave an empty file, where it would otherwise remove it.
const WAS_EMPTY: &str = "# this file was empty";
/// Heads [`AttributesFile::opt_outs`].
const OPT_OUTS: &str = "# as .gitattributes has them; `asmcanon git install` renews this list";
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
const DEFAULT_PATTERNS: [&str; 2] = ["*.ptx", "*.s"];

/// An attributes file, taken apart around the block.
#[derive(Default)]
pub(super) struct AttributesFile {
    above: Vec<u8>,
    /// Patterns as they are spelt in the file.
    pub entries: Vec<(String, Driver)>,
    /// Lines that give single files back the `-diff` or `diff=` that the entries would override.
    opt_outs: Vec<String>,
    below: Vec<u8>,
    was_empty: bool,
}

impl AttributesFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_if_present(path)?;
        let was_empty = text.as_ref().is_some_and(Vec::is_empty);
        let text = text.unwrap_or_default();
        // git skips the mark only at the very start.
        let (mark, text) = text.split_at(if text.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK.len()
        } else {
            0
        });
        let mut file =
            AttributesFile { above: mark.into(), was_empty, ..AttributesFile::default() };
        let (mut inside, mut in_opt_outs) = (false, false);
        for line in lines(text) {
            let trimmed = str::from_utf8(line).unwrap_or_default().trim();
            match (trimmed, entry(trimmed)) {
                (BEGIN, _) => {
                    inside = true;
                    if file.entries.is_empty() {
                        file.above.append(&mut file.below);
                    }
                }
                (END, _) if inside => (inside, in_opt_outs) = (false, false),
                (WAS_EMPTY, _) if inside => file.was_empty = true,
                (OPT_OUTS, _) if inside => in_opt_outs = true,
                (_, Some(entry)) if inside => file.entries.push(entry),
                _ if in_opt_outs && trimmed.starts_with("\"/") => {
                    file.opt_outs.push(trimmed.into())
                }
                // A line that the user put into the block moves below it.
                _ => file.below.extend(line),
            }
        }
        Ok(file)
    }

    fn write(&self, path: &Path) -> Result<()> {
        let mut block = Vec::new();
        if !self.entries.is_empty() {
            block.push(BEGIN.to_owned());
            block.extend(self.was_empty.then(|| WAS_EMPTY.to_owned()));
            block.extend(self.entries.iter().map(line));
            block.extend(self.opt_outs.first().map(|_| OPT_OUTS.to_owned()));
            block.extend(self.opt_outs.iter().cloned());
            block.extend([END.to_owned(), String::new()]);
        }
        let text = [&self.above, block.join("\n").as_bytes(), &self.below].concat();
        if text.is_empty() && !self.was_empty {
            return files::remove(&link_target(path));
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

/// For .git/info/attributes, which overrides every .gitattributes: repeats what those say against
/// the entries. Files are listed one by one, so that no other file's attributes are frozen.
pub(super) fn renew_opt_outs(path: &Path, repository: &Repository, log: &mut Log) -> Result<()> {
    let mut file = AttributesFile::read(path)?;
    let Some(root) = repository.work_tree().ok().filter(|_| !file.entries.is_empty()) else {
        return Ok(());
    };
    let tracked = repository.staged_files(&[])?;
    let paths: Vec<&Path> = tracked.iter().map(|file| &*file.path).collect();
    let effective = repository.attributes(&["diff"], &paths)?;
    let wanted = attribute::diff_in_work_tree(root, &paths)?;
    let listed: HashSet<&str> =
        file.opt_outs.iter().filter_map(|line| Some(line.rsplit_once(' ')?.0)).collect();
    let opt_out = |((path, effective), wanted): ((&&Path, &Attribute), &Attribute)| {
        let (state, pattern) = (wanted.opt_out()?, literal_pattern(path));
        (effective.is_our_driver() || listed.contains(&*pattern))
            .then(|| format!("{pattern} {state}"))
    };
    let opt_outs: Vec<_> = paths.iter().zip(&effective).zip(&wanted).filter_map(opt_out).collect();
    if opt_outs != file.opt_outs {
        file.opt_outs = opt_outs;
        file.write(path)?;
        let count = file.opt_outs.len();
        log.change(format!("files that keep the diff attribute of .gitattributes: {count}"));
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

/// The quoted pattern that matches `path` alone.
fn literal_pattern(path: &Path) -> String {
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|&byte| match byte {
        b'\\' => r"\\\\".to_owned(),
        b'*' | b'?' | b'[' => format!(r"\\{}", char::from(byte)),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!(r"\{byte:03o}"),
    });
    format!("\"/{}\"", escaped.collect::<String>())
}

fn line((pattern, driver): &(String, Driver)) -> String {
    format!("{pattern} diff={}", driver.name())
}

fn entry(line: &str) -> Option<(String, Driver)> {
    let (pattern, driver) = line.rsplit_once(" diff=").filter(|_| !line.starts_with('#'))?;
    Some((pattern.to_owned(), Driver::named(driver)?))
}
