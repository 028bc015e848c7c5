//! Files are written whole or not at all.

use crate::interrupt::Draft;
use crate::{Error, Result};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Lets `fill` write a temporary file, which replaces `path` only if all goes well.
/// A link is followed, a file keeps its permissions, and a device or pipe is written in place.
pub(crate) fn write_atomically<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let blame = || Error::file(path.display());
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        let mut special = fs::OpenOptions::new().write(true).open(path).map_err(blame())?;
        return fill_file(path, &mut special, fill);
    }
    let target = link_target(path);
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut draft = Draft::new_in(folder.unwrap_or(Path::new("."))).map_err(blame())?;
    let result = fill_file(path, draft.file(), fill)?;
    if let Some(metadata) = existing {
        draft.file().set_permissions(metadata.permissions()).map_err(blame())?;
    }
    draft.persist(&target).map_err(blame())?;
    Ok(result)
}

/// The same for content that is at hand.
pub(crate) fn write_bytes(path: &Path, content: &[u8]) -> Result<()> {
    write_atomically(path, |out| out.write_all(content).map_err(Error::Output))
}

/// The end of the chain of links that starts at `path`. It need not exist.
pub(crate) fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}

fn fill_file<T>(
    path: &Path,
    file: &mut fs::File,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut writer = BufWriter::new(file);
    let filled = fill(&mut writer).and_then(|result| {
        writer.flush().map_err(Error::Output)?;
        Ok(result)
    });
    filled.map_err(|error| match error {
        Error::Output(source) => Error::file(path.display())(source),
        other => other,
    })
}
