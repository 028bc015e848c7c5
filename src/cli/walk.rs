//! Lists the files below a folder, and what could not be listed.

use crate::Error;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Paths start at the root, which is itself the empty path. They are in the order of their names.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The folders and links that could not be read, each with the system's reason.
    pub failures: Vec<(PathBuf, Error)>,
}

/// Follows links, and leaves out `.git` and the entries that `is_skipped` picks.
pub fn list(root: &Path, is_skipped: impl Fn(&DirEntry) -> bool) -> Listing {
    let is_wanted =
        |entry: &DirEntry| entry.depth() == 0 || entry.file_name() != ".git" && !is_skipped(entry);
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let mut listing = Listing::default();
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => listing.files.push(inside(entry.path())),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let link_loop = Error::NotCompared(error.to_string());
                let error = error.into_io_error().map_or(link_loop, Error::file(path.display()));
                listing.failures.push((inside(&path), error));
            }
        }
    }
    listing
}
