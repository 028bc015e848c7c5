//! The two-sided comparison in a repository: `asmcanon git diff`, and what git itself runs as the
//! difftool and as the external driver.

use super::options::FilterOptions;
use super::patterns::Patterns;
use super::presentation::Presentation;
use super::presenter::Presenter;
use super::search::{Comparer, Search};
use super::{Status, print, print_bytes, some_of, tell, trees};
use crate::git::repository::{Change, Repository};
use crate::git::textconv::survive;
use crate::git::{config, revisions};
use crate::{Error, Input, Result, Rules};
use clap::{Args, ColorChoice};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Revisions {
    /// One or two revisions, A..B or A...B, as for git diff
    #[arg(value_name = "REV")]
    revisions: Vec<OsString>,
    /// Only these files, folders or pathspecs
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<OsString>,
    /// Compare with what is staged, not with the work tree
    #[arg(long, visible_alias = "staged")]
    cached: bool,
    /// Also compare files that have -diff or another diff driver
    #[arg(short = 'a', long)]
    text: bool,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
pub struct Difftool {
    local: PathBuf,
    remote: PathBuf,
    /// The file's path in the repository; empty under `difftool -d`
    merged: OsString,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
pub struct External {
    /// As git(1) describes them under GIT_EXTERNAL_DIFF
    #[arg(required = true)]
    arguments: Vec<OsString>,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
struct How {
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    filter: FilterOptions,
}

impl How {
    fn rules(&self) -> Result<Rules> {
        self.filter.rules.load_for_git()
    }

    fn comparer<'a>(&self, rules: &'a Rules, is_tree: bool) -> Comparer<'a> {
        let search = Search::new(self.filter.options(), is_tree);
        Comparer { rules, view: self.presentation.view(is_tree), search }
    }

    fn presenter(&self, is_tree: bool) -> Presenter<'_> {
        Presenter::new(&self.presentation, self.filter.verbose, is_tree)
    }

    /// Shows two of git's temporary files under the `paths` that they have in the repository.
    fn show_files(&self, files: [&Path; 2], paths: [&Path; 2]) -> Result<()> {
        let open = |prefix: &str, file: &Path, path: &Path| -> Result<Input> {
            let text = std::fs::read(file).map_err(Error::file(file.display()))?;
            Ok(Input::from_bytes(format!("{prefix}{}", path.display()), text))
        };
        let sides = [open("a/", files[0], paths[0])?, open("b/", files[1], paths[1])?];
        let mut presenter = self.presenter(false);
        presenter.add_found(Ok(self.comparer(&self.rules()?, false).compare(sides)?))?;
        presenter.finish().map(drop)
    }
}

pub fn revisions(Revisions { revisions, paths, cached, text, how }: Revisions) -> Result<Status> {
    let repository = Repository::from_env()?;
    let range = revisions::range(&repository, &revisions, cached, &paths)?;
    let rules = how.rules()?;
    let review = range.review(&repository, &rules, text)?;
    let prefixes = if how.presentation.is_verdicts() { ["", ""] } else { ["a/", "b/"] };
    let (comparer, mut presenter) = (how.comparer(&rules, true), how.presenter(true));
    for error in review.unreadable {
        presenter.add(Err(error))?;
    }
    for change in &review.compared {
        let sides = revisions::sides(&repository, change, prefixes);
        presenter.add_found(sides.and_then(|sides| comparer.compare(sides)))?;
    }
    if !review.compared.is_empty() {
        presenter.add_failure(comparer.search.finish())?;
    }
    for (change, attribute) in &review.opted_out {
        match have_equal_bytes(&repository, change) {
            Ok(true) => {}
            Ok(false) => {
                let path = change.path.display();
                let message = format!(
                    "{path} differs, and has the attribute {attribute}; --text compares it"
                );
                match presenter.is_gated() {
                    true => presenter.add(Err(Error::NotCompared(message)))?,
                    false => presenter.add_unshown(message)?,
                }
            }
            Err(error) => presenter.add(Err(error))?,
        }
    }
    if !review.passed_over.is_empty() {
        let list =
            some_of(review.passed_over.iter().map(|path| path.display()), how.filter.verbose);
        let message = format!("not compared, being neither assembly nor machine code: {list}");
        if review.compared.is_empty() && review.opted_out.is_empty() {
            presenter.add(Err(Error::NotCompared(message)))?;
        } else {
            presenter.note_gap(message);
        }
    }
    presenter.finish()
}

fn have_equal_bytes(repository: &Repository, change: &Change) -> Result<bool> {
    let [before, after] = revisions::sides(repository, change, ["", ""])?;
    Ok(before.read(0..before.len())? == after.read(0..after.len())?)
}

/// Differences are no failure here, or `--trust-exit-code` would stop at the first file.
pub fn difftool(Difftool { local, remote, merged, mut how }: Difftool) -> Result<Status> {
    if how.presentation.tool.is_none() {
        how.presentation.tool = config::effective("asmcanon.tool")?.filter(|tool| !tool.is_empty());
    }
    if !local.is_dir() {
        how.show_files([&local, &remote], [Path::new(&merged); 2])?;
        return Ok(Status::Fine);
    }
    let mut presenter = how.presenter(true);
    let rules = how.rules()?;
    trees::compare(
        [&local, &remote],
        &Patterns::default(),
        &how.comparer(&rules, true),
        &mut presenter,
    )?;
    presenter.finish().map(|status| if status == Status::Trouble { status } else { Status::Fine })
}

/// Any exit status but 0 would end git's whole diff, so on trouble the raw diff stands in.
pub fn external(External { arguments, mut how }: External) -> Result<Status> {
    let (old_path, old, old_mode, new, new_mode, more) = match arguments.as_slice() {
        [path, old, _, old_mode, new, _, new_mode, more @ ..] => {
            (Path::new(path), Path::new(old), old_mode, Path::new(new), new_mode, more)
        }
        [path] => {
            print(format_args!("* Unmerged path {}\n", path.display()))?;
            return Ok(Status::Fine);
        }
        _ => return Err(Error::Usage("expected git's 1, 7 or 9 arguments".into())),
    };
    let new_path = more.first().map_or(old_path, Path::new);
    // Git leaves it to the driver to say these.
    let mut notes = more.get(1).map(|notes| notes.display().to_string()).unwrap_or_default();
    if old_mode != new_mode && old_mode != "." && new_mode != "." {
        notes =
            format!("old mode {}\nnew mode {}\n{notes}", old_mode.display(), new_mode.display());
    }
    if !notes.is_empty() {
        let (from, to) = (old_path.display(), new_path.display());
        print(format_args!("diff --git a/{from} b/{to}\n{notes}"))?;
    }
    if how.presentation.color == ColorChoice::Auto && config::pager_takes_color()? {
        how.presentation.color = ColorChoice::Always;
    }
    if let Err(cause) = survive(|| how.show_files([old, new], [old_path, new_path])) {
        tell(format_args!("{cause}; {} is shown as it is", new_path.display()));
        print_bytes(&revisions::raw_diff(old, new)?)?;
    }
    Ok(Status::Fine)
}
