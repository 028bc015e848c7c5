//! Edits small files that may also hold a user's lines.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::output::write_bytes;
use crate::{Error, Result};

pub(super) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        content => content.map(Some).map_err(Error::file(path.display())),
    }
}

/// Replaces the content at once. A symbolic link stays one, and permissions stay as they are.
pub(super) fn write(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(Error::file(folder.display()))?;
    write_bytes(path, content)
}

/// The same, and whoever may read the file may run it.
pub(super) fn write_script(path: &Path, content: &[u8]) -> Result<()> {
    write(path, content)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(path).map_err(Error::file(path.display()))?.permissions().mode();
        let runnable = fs::Permissions::from_mode(mode | (mode & 0o444) >> 2);
        fs::set_permissions(path, runnable).map_err(Error::file(path.display()))?;
    }
    Ok(())
}

pub(super) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(Error::file(path.display()))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path).is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0
    });
    #[cfg(not(unix))]
    return path.is_file();
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}
