//! Files are written whole or not at all.

use crate::{Error, Result};
use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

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
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Created as any new file is, so that the umask decides its permissions.
    let mut temporary = tempfile::Builder::new()
        .prefix(".asmcanon-")
        .make_in(folder.unwrap_or(Path::new(".")), |name| fs::File::create_new(name))
        .map_err(blame())?;
    let result = fill_file(path, temporary.as_file_mut(), fill)?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions()).map_err(blame())?;
    }
    temporary.persist(&target).map_err(|failure| blame()(failure.error))?;
    Ok(result)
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
