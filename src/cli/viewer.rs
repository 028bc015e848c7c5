//! Shows the two rewritten sides of a comparison in the user's own viewer.

use crate::interrupt::{self, Folder, Terminal, uninterrupted};
use crate::output::write_atomically;
use crate::{Comparison, Error, Result};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

const SIDES: [&str; 2] = ["old", "new"];

pub struct Viewer {
    program: String,
    arguments: Vec<String>,
}

impl Viewer {
    /// `command` is split into words as a shell would, but no shell runs it.
    pub fn new(command: &str) -> Result<Self> {
        let mut words = shlex::split(command).unwrap_or_default().into_iter();
        let program = words
            .next()
            .ok_or_else(|| Error::Usage(format!("--tool: `{command}` is no command")))?;
        Ok(Viewer { program, arguments: words.collect() })
    }

    /// Returns when the viewer has ended, and its files are gone.
    pub fn show(&self, comparisons: &[Comparison], is_tree: bool) -> Result<()> {
        let folder = Folder::new().map_err(Error::file(std::env::temp_dir().display()))?;
        let mut files: Vec<[PathBuf; 2]> = Vec::new();
        for comparison in comparisons {
            let [old, new] = comparison.paths.each_ref().map(PathBuf::as_path);
            let names = if is_tree {
                // Files that git saw moved may have nothing left to tell them apart.
                let tail = shared_tail(old, new);
                let is_taken = folder.path().join(SIDES[0]).join(&tail).exists();
                let name =
                    if is_taken { Path::new(&files.len().to_string()).join(tail) } else { tail };
                [name.clone(), name]
            } else {
                [old, new].map(file_name)
            };
            let paths = [0, 1].map(|side| Path::new(SIDES[side]).join(&names[side]));
            for (side, path) in paths.iter().map(|path| folder.path().join(path)).enumerate() {
                uninterrupted(|| path.parent().map_or(Ok(()), fs::create_dir_all))
                    .map_err(Error::file(path.display()))?;
                write_atomically(&path, |out| comparison.write_side(side, out))?;
            }
            files.push(paths);
        }
        let takes_folders =
            !matches!(self.name(), "vimdiff" | "gvimdiff" | "vim" | "nvim" | "code" | "codium");
        if is_tree && takes_folders {
            return self.run(folder.path(), &SIDES.map(PathBuf::from), &SIDES.map(String::from));
        }
        files
            .iter()
            .zip(comparisons)
            .try_for_each(|(paths, comparison)| self.run(folder.path(), paths, &comparison.names))
    }

    fn name(&self) -> &str {
        Path::new(&self.program).file_stem().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn run(&self, folder: &Path, paths: &[PathBuf; 2], labels: &[String; 2]) -> Result<()> {
        let mut command = Command::new(&self.program);
        // Under `git difftool`, this would turn the `git diff` that delta runs back to us, for ever.
        command.env_remove("GIT_EXTERNAL_DIFF").args(&self.arguments);
        match self.name() {
            "meld" => command.args(labels.iter().map(|label| format!("--label={label}"))),
            "code" | "codium" => command.args(["--wait", "--diff"]),
            "vim" | "nvim" => command.arg("-d"),
            "gvimdiff" => command.arg("--nofork"),
            _ => &mut command,
        };
        // Without labels, short paths are the next best thing. Other programs may need our folder.
        if self.program == self.name()
            && matches!(self.name(), "delta" | "difft" | "vimdiff")
            && self.arguments.is_empty()
        {
            command.current_dir(folder).args(paths);
        } else {
            command.args(paths.iter().map(|path| folder.join(path)));
        }
        let status = interrupt::run(&mut command, Terminal::Shared)
            .map_err(Error::file(format_args!("cannot run {}", self.program)))?
            .status;
        // A viewer that follows diff(1) says 1 for differences.
        match status.code() {
            Some(0 | 1) => Ok(()),
            _ => Err(Error::Viewer { program: self.program.clone(), status }),
        }
    }
}

fn file_name(path: &Path) -> PathBuf {
    path.file_name().unwrap_or("input".as_ref()).into()
}

/// The end that two paths have in common, which never leads out of a folder.
fn shared_tail(old: &Path, new: &Path) -> PathBuf {
    let common = old
        .components()
        .rev()
        .zip(new.components().rev())
        .take_while(|(a, b)| a == b && matches!(a, Component::Normal(_)));
    let tail: PathBuf =
        common.map(|(component, _)| component).collect::<Vec<_>>().into_iter().rev().collect();
    if tail.as_os_str().is_empty() { file_name(new) } else { tail }
}
