//! Which files of a repository are assembly.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use super::Driver;
use super::error::Result;
use super::repository::{Change, Repository};

/// What compilers call their output. `.S` and `.asm` are mostly written by hand.
pub(super) fn has_generated_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "s" || extension == "ptx")
}

/// Whether a file can be taken out by giving it another diff driver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherDriver {
    Excludes,
    /// For reviews: the branch may have written the attributes.
    IsIgnored,
}

/// The changes to files that have one of our drivers or extensions, or that a pathspec names
/// outright. Links and submodules count as absent.
pub(super) fn assembly(
    repository: &Repository,
    changes: Vec<Change>,
    pathspecs: &[OsString],
    other_driver: OtherDriver,
) -> Result<Vec<Change>> {
    let paths: Vec<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
    let drivers = repository.diff_drivers(&paths)?;
    // Git has matched the folders already, from wherever the pathspecs start.
    let names: HashSet<_> = pathspecs.iter().map(|named| Path::new(named).file_name()).collect();
    let mut selected = Vec::new();
    for (mut change, driver) in changes.into_iter().zip(drivers) {
        let is_assembly = match driver.as_deref() {
            Some(name) if Driver::named(name).is_some() => true,
            Some(_) if other_driver == OtherDriver::Excludes => false,
            _ => {
                let was = change.before.as_ref().map_or(&change.path, |file| &file.path);
                [was, &change.path].iter().any(|path| has_generated_extension(path))
                    || names.contains(&change.path.file_name())
            }
        };
        let is_unmerged = change.is_unmerged();
        change.before.take_if(|file| !file.kind.is_regular());
        change.after.take_if(|file| !file.kind.is_regular());
        if is_assembly && is_unmerged == change.is_unmerged() {
            selected.push(change);
        }
    }
    Ok(selected)
}
