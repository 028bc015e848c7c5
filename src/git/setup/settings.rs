//! The keys of git's configuration that `install` sets.

use std::path::{Path, PathBuf};

use super::{Install, Log};
use crate::Result;
use crate::git::Driver;
use crate::git::config::Scope;
use crate::git::files::is_executable;
use crate::git::process::quoted;

/// Stands for the program in a value.
const PROGRAM: &str = "asmcanon";

/// If the program fails, git gives up a whole `log -p`. So the raw text stands in when asmcanon is
/// missing or killed; it prints nothing until it has everything.
const TEXTCONV: &str = r#"f() { asmcanon textconv -- "$1" || cat <"$1"; }; f"#;
const SORTED_TEXTCONV: &str = r#"f() { asmcanon textconv --sort-blocks -- "$1" || cat <"$1"; }; f"#;
const EXTERNAL_DIFF: &str = "asmcanon git external-diff --";
const DIFFTOOL: &str = r#"asmcanon git difftool -- "$LOCAL" "$REMOTE" "$MERGED""#;

/// POSIX expressions, one to a line, for the hunk header. The first names what is never one.
const FUNCTION_NAME: &str = concat!(
    r"!^(\.L|\$L|[Ll](C?_|BB|CPI|JTI|tmp|func_|[0-9])|BB[0-9])",
    "\n",
    r"^(.*\.(entry|func)[[:space:]].*)$",
    "\n",
    r"^(define[[:space:]].*|%.* = OpFunction[[:space:]].*)$",
    "\n",
    r#"^([A-Za-z_$"(<].*):([[:space:]]|$)"#,
);
const WORD: &str = "[%.$]?[A-Za-z0-9_]+|[^[:space:]]";

pub(super) struct Setting {
    pub key: String,
    /// Its value without `--sort-blocks`, and with that.
    templates: [&'static str; 2],
}

pub(super) fn all() -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut add = |key: String, templates| settings.push(Setting { key, templates });
    for driver in Driver::ALL.map(Driver::name) {
        // `log` and `show` run no external driver unless asked, so that one has textconv too.
        add(format!("diff.{driver}.textconv"), [TEXTCONV, SORTED_TEXTCONV]);
        add(format!("diff.{driver}.xfuncname"), [FUNCTION_NAME; 2]);
        add(format!("diff.{driver}.wordRegex"), [WORD; 2]);
    }
    add(format!("diff.{}.command", Driver::External.name()), [EXTERNAL_DIFF; 2]);
    add("difftool.asmcanon.cmd".to_owned(), [DIFFTOOL; 2]);
    settings
}

impl Setting {
    /// Whether `install` could have written `value`, wherever the program was then.
    pub fn owns(&self, value: &str) -> bool {
        self.templates.contains(&value) || self.program_in(value).is_some()
    }

    /// The program that a value written by `install` runs.
    pub fn program_in(&self, value: &str) -> Option<PathBuf> {
        self.templates.iter().find_map(|template| program_in(template, value))
    }
}

fn program_in(template: &str, value: &str) -> Option<PathBuf> {
    let (start, end) = template.split_once(PROGRAM)?;
    let words = shlex::split(value.strip_prefix(start)?.strip_suffix(end)?)?;
    let [program] = words.as_slice() else { return None };
    Path::new(program).file_name()?.to_str()?.starts_with(PROGRAM).then(|| program.into())
}

pub(super) fn install(scope: Scope, program: &str, request: &Install, log: &mut Log) -> Result<()> {
    for setting in all() {
        let (key, force, found) = (&setting.key, request.force, scope.get(&setting.key)?);
        let was_sorted =
            found.as_ref().is_some_and(|value| program_in(SORTED_TEXTCONV, value).is_some());
        let template = setting.templates[usize::from(request.sort_blocks.unwrap_or(was_sorted))];
        let wanted = template.replacen(PROGRAM, program, 1);
        match found {
            Some(value) if value == wanted => {}
            Some(value) if !force && !setting.owns(&value) => {
                log.note(format!("kept your own {key}; --force replaces it"));
            }
            _ => {
                scope.set(key, &wanted)?;
                log.change(format!("set {key}"));
            }
        }
    }
    Ok(())
}

pub(super) fn uninstall(scope: Scope, log: &mut Log) -> Result<()> {
    for setting in all() {
        let key = &setting.key;
        match scope.get(key)? {
            Some(value) if setting.owns(&value) => {
                scope.unset(key, &value)?;
                log.change(format!("unset {key}"));
            }
            Some(_) => log.note(format!("kept your own {key}")),
            None => {}
        }
    }
    Ok(())
}

/// How a shell should call this program: by name if PATH has it, which survives a move.
pub(super) fn shell_word(log: &mut Log) -> String {
    match std::env::current_exe() {
        Ok(path) if locate(Path::new(PROGRAM)).is_none() => {
            log.note(format!("{PROGRAM} is not on PATH, so git will run {}", path.display()));
            quoted(&path.to_string_lossy())
        }
        _ => PROGRAM.to_owned(),
    }
}

/// The file that a shell would run for `program`.
pub(super) fn locate(program: &Path) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(program));
    candidates.find(|path| is_executable(path))
}
