//! What git's attributes say about a path.

use std::fs;
use std::path::Path;

use super::Driver;
use super::process::{Git, fields};
use crate::error::git::{Result, at};
use crate::interrupt::Folder;

/// The state of one attribute, as gitattributes(5) names them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    Unspecified,
    Set,
    Unset,
    Value(String),
}

impl Attribute {
    /// For `diff`: whether it names a driver of asmcanon.
    pub fn is_our_driver(&self) -> bool {
        matches!(self, Attribute::Value(name) if Driver::named(name).is_some())
    }

    /// For `diff`: `-diff` or `diff=NAME`, if it keeps the file from asmcanon.
    pub fn opt_out(&self) -> Option<String> {
        match self {
            Attribute::Unset => Some("-diff".to_owned()),
            Attribute::Value(name) if !self.is_our_driver() => Some(format!("diff={name}")),
            _ => None,
        }
    }
}

/// Each of `names` for the first path, then for the next. Paths start at `root`, the work tree.
pub(super) fn effective(
    root: Option<&Path>,
    names: &[&str],
    paths: &[&Path],
) -> Result<Vec<Attribute>> {
    ask(Git::new("check-attr"), root, names, paths)
}

/// `diff` where patterns match in their own case only, whatever core.ignorecase says.
pub(super) fn diff_in_exact_case(root: Option<&Path>, paths: &[&Path]) -> Result<Vec<Attribute>> {
    ask(Git::new("-c core.ignorecase=false check-attr"), root, &["diff"], paths)
}

/// `diff` by the work tree's .gitattributes files alone, which .git/info/attributes overrides.
pub(super) fn diff_in_work_tree(root: &Path, paths: &[&Path]) -> Result<Vec<Attribute>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    // git has no switch to pass over info/attributes, so it gets an empty repository to work in.
    let folder = Folder::new().map_err(at(&std::env::temp_dir()))?;
    let git_dir = folder.path();
    fs::create_dir(git_dir.join("objects"))
        .and_then(|()| fs::create_dir(git_dir.join("refs")))
        .and_then(|()| fs::write(git_dir.join("HEAD"), "ref: refs/heads/main\n"))
        .map_err(at(git_dir))?;
    let git = Git::new("-c core.attributesFile= check-attr")
        .in_folder(Some(root))
        .env("GIT_DIR", git_dir)
        .env("GIT_COMMON_DIR", git_dir)
        .env("GIT_INDEX_FILE", git_dir.join("index"))
        .env("GIT_WORK_TREE", root)
        .env("GIT_ATTR_NOSYSTEM", "1");
    ask(git, Some(root), &["diff"], paths)
}

fn ask(git: Git, root: Option<&Path>, names: &[&str], paths: &[&Path]) -> Result<Vec<Attribute>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut input = Vec::new();
    for path in paths {
        input.extend(root.unwrap_or(Path::new("")).join(path).as_os_str().as_encoded_bytes());
        input.push(0);
    }
    // Each answer is a path, the attribute and its state.
    let output = git.args(["-z", "--stdin"]).args(names).input(input).output()?;
    let states = fields(&output).skip(2).step_by(3).map(|state| match state {
        b"unspecified" => Attribute::Unspecified,
        b"set" => Attribute::Set,
        b"unset" => Attribute::Unset,
        value => Attribute::Value(String::from_utf8_lossy(value).into_owned()),
    });
    Ok(states.collect())
}
