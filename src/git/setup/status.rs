//! Finds out why git does or does not show canonical diffs here.

use std::path::Path;

use super::attributes::AttributesFile;
use super::hooks_folder::HooksFolder;
use super::{Target, scripts, settings};
use crate::Result;
use crate::git::GitError;
use crate::git::repository::Repository;
use crate::git::{Driver, config, selection};

pub(crate) enum Finding {
    Fine(String),
    /// Worth knowing, and possibly meant.
    Note(String),
    Problem(String),
}

use Finding::{Fine, Note, Problem};

pub(crate) fn diagnose() -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    check_settings(&mut findings)?;
    for target in [Target::User, Target::Team, Target::Clone] {
        let Ok(path) = target.attributes() else { continue };
        let entries = AttributesFile::read(&path)?.entries;
        if !entries.is_empty() {
            let patterns: Vec<_> = entries.into_iter().map(|(pattern, _)| pattern).collect();
            findings.push(Fine(format!("{} lists {}", path.display(), patterns.join(" "))));
        }
    }
    match Repository::from_env() {
        Ok(repository) => {
            check_files(&repository, &mut findings)?;
            check_hooks(&mut findings)?;
        }
        Err(GitError::Failed { message, .. }) => findings.push(Note(message)),
        Err(error) => return Err(error.into()),
    }
    Ok(findings)
}

fn check_settings(findings: &mut Vec<Finding>) -> Result<()> {
    let all = settings::all();
    let (mut missing, mut programs) = (Vec::new(), Vec::new());
    for setting in &all {
        match config::effective(&setting.key)? {
            None => missing.push(setting.key.as_str()),
            Some(value) if setting.owns(&value) => programs.extend(setting.program_in(&value)),
            Some(value) => findings.push(Note(format!("{} is your own: {value}", setting.key))),
        }
    }
    findings.push(match missing.len() {
        0 => Fine("the drivers and the difftool are configured".to_owned()),
        n if n == all.len() => Problem("git is not set up; run `asmcanon git install`".to_owned()),
        _ => Problem(format!("not set: {}; run `asmcanon git install`", missing.join(", "))),
    });
    programs.dedup();
    for program in programs {
        findings.push(match settings::locate(&program) {
            Some(path) => Fine(format!("git runs {}", path.display())),
            None => Problem(format!(
                "git cannot find {}, and shows raw diffs; run `asmcanon git install`",
                program.display()
            )),
        });
    }
    for driver in Driver::ALL.map(Driver::name) {
        let cache = config::effective(&format!("diff.{driver}.cachetextconv"))?;
        if cache.is_some_and(|value| git2::Config::parse_bool(value).unwrap_or(true)) {
            findings.push(Note(format!(
                "diff.{driver}.cachetextconv is on; after a change of version or rules, run \
                 `git update-ref -d refs/notes/textconv/{driver}`"
            )));
        }
    }
    Ok(())
}

fn check_files(repository: &Repository, findings: &mut Vec<Finding>) -> Result<()> {
    if repository.work_tree().is_err() {
        return Ok(());
    }
    let files = repository.staged_files(&[])?;
    let paths: Vec<&Path> = files.iter().map(|file| file.path.as_path()).collect();
    let (mut covered, mut raw) = (0, Vec::new());
    let attributes = repository.attributes(&["diff"], &paths)?;
    for (path, attribute) in paths.iter().zip(&attributes) {
        if attribute.is_our_driver() {
            covered += 1;
        } else if selection::has_generated_extension(path) {
            raw.push(path);
        }
    }
    findings.push(Fine(format!("tracked files with a driver: {covered}")));
    if let Some(first) = raw.first() {
        let message = format!(
            "assembly files without a driver: {}, such as {}; see `git check-attr diff`",
            raw.len(),
            first.display()
        );
        findings.push(if covered == 0 { Problem(message) } else { Note(message) });
    }
    let overridden = selection::overridden(repository, &paths, &attributes)?;
    if let Some(&(first, _)) = overridden.first() {
        findings.push(Note(format!(
            "files whose driver overrides .gitattributes: {}, such as {}; run `asmcanon git install`",
            overridden.len(),
            paths[first].display()
        )));
    }
    Ok(())
}

fn check_hooks(findings: &mut Vec<Finding>) -> Result<()> {
    let HooksFolder { path: folder, is_shared } = HooksFolder::in_effect()?;
    let names: Vec<_> = scripts::installed(&folder).map(scripts::Hook::name).collect();
    let Some(first) = names.first() else { return Ok(()) };
    let hooks = format!("hooks in {}: {}", folder.display(), names.join(", "));
    findings.push(if scripts::are_run(&folder)? {
        Fine(hooks)
    } else {
        Problem(format!("no commit runs the {hooks}; run `asmcanon git install --hook {first}`"))
    });
    findings.extend(is_shared.then(|| Note("other repositories may run these hooks too".into())));
    Ok(())
}
