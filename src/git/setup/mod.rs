//! Sets git up to use asmcanon, takes that back, and diagnoses it.

mod attributes;
mod hooks_folder;
mod scripts;
mod settings;
mod status;

use std::path::PathBuf;

use super::Driver;
use super::config::{self, Scope};
use super::repository::Repository;
use crate::git::GitError;
use crate::{Error, Result};
use attributes::AttributesFile;
use hooks_folder::HooksFolder;
pub(crate) use scripts::Hook;
pub(crate) use status::{Finding, diagnose};

/// Whose set-up it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// This clone, with attributes in .git/info/attributes.
    Clone,
    /// This clone, with attributes in the tracked .gitattributes.
    Team,
    /// Every repository of the user.
    User,
}

pub(crate) struct Install<'a> {
    pub target: Target,
    pub patterns: &'a [String],
    /// `None` leaves known patterns with the driver they have.
    pub driver: Option<Driver>,
    pub hooks: &'a [Hook],
    /// Replace settings and scripts that the user has changed.
    /// `None` leaves it as it is.
    pub sort_blocks: Option<bool>,
    pub force: bool,
    /// Accept a hooks folder that other repositories may use.
    pub shared_hooks: bool,
}

/// What was done, step by step, so that it can be told after a failure too.
#[derive(Default)]
pub(crate) struct Log {
    pub lines: Vec<String>,
    pub changed: bool,
}

impl Log {
    fn change(&mut self, line: String) {
        self.changed = true;
        self.note(line);
    }

    fn note(&mut self, line: String) {
        self.lines.push(line);
    }
}

impl Target {
    fn scope(self) -> Scope {
        if self == Target::User { Scope::Global } else { Scope::Local }
    }

    fn attributes(self) -> Result<PathBuf> {
        match self {
            Target::Clone => Ok(config::git_path("info/attributes")?),
            Target::User => config::global_attributes()?.ok_or(GitError::NoHome.into()),
            Target::Team => {
                let path = Repository::from_env()?.work_tree()?.join(".gitattributes");
                if path.is_symlink() {
                    let reason = "git does not follow a symbolic link here";
                    return Err(Error::refused(&path, reason));
                }
                Ok(path)
            }
        }
    }

    fn has_attributes(self) -> bool {
        let file = self.attributes().and_then(|path| AttributesFile::read(&path));
        file.is_ok_and(|file| !file.entries.is_empty())
    }

    /// The attributes file, or the advice that fits outside a repository.
    fn locate(self) -> Result<PathBuf> {
        self.attributes().map_err(|error| match error {
            Error::Git(GitError::Failed { message, .. })
                if message.starts_with("not a git repository") =>
            {
                GitError::NoRepository.into()
            }
            error => error,
        })
    }
}

pub(crate) fn install(request: &Install, log: &mut Log) -> Result<()> {
    let Install { target, patterns, driver, hooks, force, shared_hooks, .. } = *request;
    patterns.iter().try_for_each(|pattern| attributes::check_pattern(pattern))?;
    let attributes = target.locate()?;
    let folder = (!hooks.is_empty()).then(HooksFolder::in_effect).transpose()?;
    if let Some(folder) = folder.as_ref().filter(|folder| folder.is_shared && !shared_hooks) {
        return Err(GitError::SharedHooks(folder.path.clone()).into());
    }
    let program = settings::shell_word(log);
    settings::install(target.scope(), &program, request, log)?;

    // .git/info/attributes would override what the team has chosen.
    let is_default = target == Target::Clone && patterns.is_empty() && driver.is_none();
    if is_default && Target::Team.has_attributes() {
        log.note("the patterns of .gitattributes apply".to_owned());
    } else {
        attributes::install(&attributes, patterns, driver, log)?;
    }
    if target == Target::Clone {
        attributes::renew_opt_outs(&attributes, &Repository::from_env()?, log)?;
    }
    if let Some(folder) = folder {
        scripts::install(&folder.path, hooks, &program, force, log)?;
    }
    Ok(())
}

/// Takes back `hooks` alone or, if none is named, all that `install` did for `target`.
pub(crate) fn uninstall(
    target: Target,
    hooks: &[Hook],
    shared_hooks: bool,
    log: &mut Log,
) -> Result<()> {
    let attributes = target.locate()?;
    if target != Target::User {
        // core.hooksPath may have been set since the hooks were installed.
        let mut folders = vec![HooksFolder::in_effect()?, HooksFolder::default_one()?];
        folders.dedup_by(|a, b| a.path == b.path);
        for HooksFolder { path, is_shared } in folders {
            if !is_shared || shared_hooks {
                scripts::uninstall(&path, hooks, log)?;
            } else if scripts::installed(&path).next().is_some() {
                log.note(format!(
                    "kept the hooks in {}, which other repositories may run; --shared-hooks \
                     removes them",
                    path.display()
                ));
            }
        }
    }
    if !hooks.is_empty() {
        return Ok(());
    }
    settings::uninstall(target.scope(), log)?;
    attributes::uninstall(&attributes, log)?;
    match target {
        Target::Team => attributes::uninstall(&Target::Clone.attributes()?, log)?,
        Target::Clone if Target::Team.has_attributes() => {
            log.note("kept the lines in .gitattributes; --tracked removes them".to_owned());
        }
        Target::Clone | Target::User => {}
    }
    Ok(())
}
