//! Where the sources of a compiled text can be read, as they were when it was compiled.

use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(crate) struct Origin {
    /// The folder that the compiler ran in, as the text would name it.
    pub directory: PathBuf,
    /// A folder that the text names, and where its files are now.
    pub moved: Option<(PathBuf, PathBuf)>,
}

impl Origin {
    /// The file that the text means by `path`.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let path = self.directory.join(path);
        let moved = self.moved.as_ref();
        moved.and_then(|(from, to)| Some(to.join(path.strip_prefix(from).ok()?))).unwrap_or(path)
    }
}
