//! Which files of a repository the hooks and `asmcanon git diff` look at.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::attribute::{self, Attribute};
use super::repository::{Change, Repository, TrackedFile};
use crate::error::git::Result;
use crate::{Error, Rules};

/// What compilers call their output. `.S` and `.asm` are mostly written by hand.
const GENERATED: &str = "s ptx";
/// Code in other forms. Object files, archives and programs are known by their content.
const OTHER_CODE: &str = "S sx asm sass cubin fatbin spv bc";
/// Files that are no code, so that passing over them needs no mention.
const DOCUMENTS: &str = "md rst adoc canon";

pub(super) fn has_generated_extension(path: &Path) -> bool {
    has_extension(path, GENERATED)
}

/// For the hooks: the changes to files that have one of our drivers or a generated extension, or
/// that a pathspec names outright, unless their `diff` attribute opts out.
pub(super) fn for_hooks(
    repository: &Repository,
    changes: Vec<Change>,
    pathspecs: &[OsString],
) -> Result<Vec<Change>> {
    let named = file_names(pathspecs);
    let attributes = diff_attributes(repository, &changes)?;
    let selected = changes.into_iter().zip(attributes).filter(|(change, diff)| {
        let is_assembly = diff.is_our_driver()
            || paths_of(change).any(has_generated_extension)
            || named.contains(&change.path.file_name());
        is_assembly && diff.opt_out().is_none()
    });
    Ok(selected.filter_map(|(change, _)| of_regular_files(change)).collect())
}

/// The changes between two revisions, sorted by what can be done with them.
#[derive(Default)]
pub(crate) struct Review {
    pub compared: Vec<Change>,
    /// Code whose `diff` attribute opts out, with that attribute. Its change must still count,
    /// since the branch under review may have written the attribute.
    pub opted_out: Vec<(Change, String)>,
    /// Sources, links, submodules and whatever else may be code, but is no assembly or binary.
    pub passed_over: Vec<PathBuf>,
    /// Why a folder could not be looked into.
    pub unreadable: Vec<Error>,
}

impl Review {
    /// A file that a pathspec names outright is compared in any case; with `force`, all code is.
    pub(super) fn new(
        repository: &Repository,
        rules: &Rules,
        changes: Vec<Change>,
        pathspecs: &[OsString],
        force: bool,
    ) -> Result<Self> {
        let named = file_names(pathspecs);
        let attributes = diff_attributes(repository, &changes)?;
        let of_dialects = rules.layers.iter().map(|layer| &*layer.detect.extensions);
        let extensions = of_dialects.chain([GENERATED, OTHER_CODE]).collect::<Vec<_>>().join(" ");
        let mut review = Review::default();
        for (change, diff) in changes.into_iter().zip(attributes) {
            let path = change.path.clone();
            let keeps_content = change.keeps_content();
            let is_named = named.contains(&path.file_name());
            let is_code = |change: &Change| {
                is_named
                    || diff.is_our_driver()
                    || paths_of(change).any(|path| has_extension(path, &extensions))
                    || !keeps_content && change.files().any(|file| is_object(repository, file))
            };
            match (of_regular_files(change).filter(is_code), diff.opt_out()) {
                (Some(change), Some(attribute)) if !is_named && !force => {
                    review.opted_out.push((change, attribute));
                }
                (Some(change), _) => review.compared.push(change),
                (None, _) if keeps_content || is_document(&path) => {}
                (None, _) => review.passed_over.push(path),
            }
        }
        Ok(review)
    }
}

/// The `diff` attribute as its authors meant it. git's own answer names our driver too often: the
/// patterns of a clone override every .gitattributes, and core.ignorecase makes `*.s` match `.S`.
fn diff_attributes(repository: &Repository, changes: &[Change]) -> Result<Vec<Attribute>> {
    let paths: Vec<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
    let mut attributes = repository.attributes(&["diff"], &paths)?;
    for (at, opt_out) in overridden(repository, &paths, &attributes)? {
        attributes[at] = opt_out;
    }
    let is_doubtful =
        |&at: &usize| attributes[at].is_our_driver() && !has_generated_extension(paths[at]);
    let doubtful: Vec<usize> = (0..attributes.len()).filter(is_doubtful).collect();
    let asked: Vec<&Path> = doubtful.iter().map(|&at| paths[at]).collect();
    let exact = attribute::diff_in_exact_case(repository.work_tree().ok(), &asked)?;
    for (at, attribute) in doubtful.into_iter().zip(exact) {
        attributes[at] = attribute;
    }
    Ok(attributes)
}

/// The places in `paths` whose `effective` attribute is our driver although a .gitattributes opts
/// out, each with what that says.
pub(super) fn overridden(
    repository: &Repository,
    paths: &[&Path],
    effective: &[Attribute],
) -> Result<Vec<(usize, Attribute)>> {
    let Ok(root) = repository.work_tree() else { return Ok(Vec::new()) };
    let ours: Vec<usize> =
        (0..effective.len()).filter(|&at| effective[at].is_our_driver()).collect();
    let asked: Vec<&Path> = ours.iter().map(|&at| paths[at]).collect();
    let answers = ours.into_iter().zip(attribute::diff_in_work_tree(root, &asked)?);
    Ok(answers.filter(|(_, attribute)| attribute.opt_out().is_some()).collect())
}

/// The change with links and submodules taken as absent, if anything is left of it.
fn of_regular_files(mut change: Change) -> Option<Change> {
    let is_unmerged = change.is_unmerged();
    change.before.take_if(|file| !file.kind.is_regular());
    change.after.take_if(|file| !file.kind.is_regular());
    (is_unmerged == change.is_unmerged()).then_some(change)
}

/// A file that cannot be read counts, so that its comparison reports the reason.
fn is_object(repository: &Repository, file: &TrackedFile) -> bool {
    repository.read_as_checked_out(file).map_or(true, |content| {
        let archives = [object::archive::MAGIC, object::archive::THIN_MAGIC];
        archives.iter().any(|magic| content.starts_with(magic))
            || content.contains(&0) && object::FileKind::parse(&*content).is_ok()
    })
}

fn is_document(path: &Path) -> bool {
    let names = ["README", "LICENSE", ".gitignore", ".gitattributes"];
    has_extension(path, DOCUMENTS) || names.iter().any(|name| path.ends_with(name))
}

/// git has matched the folders already, from wherever the pathspecs start.
fn file_names(pathspecs: &[OsString]) -> HashSet<Option<&OsStr>> {
    pathspecs.iter().map(|named| Path::new(named).file_name()).collect()
}

fn paths_of(change: &Change) -> impl Iterator<Item = &Path> {
    change.files().map(|file| &*file.path).chain([&*change.path])
}

fn has_extension(path: &Path, extensions: &str) -> bool {
    let is_listed = |actual| extensions.split_whitespace().any(|known| actual == OsStr::new(known));
    path.extension().is_some_and(is_listed)
}
