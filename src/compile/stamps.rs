//! Digests of what a build depends on besides its sources: tools, files and the environment.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use super::arguments::listed;
use super::cache::{Key, key_of};
use crate::interrupt::{self, Terminal};

/// The variables that differ from one terminal or prompt to the next. All others count.
const SESSION_VARIABLES: &str = "_ PWD OLDPWD SHLVL COLUMNS LINES TERM* COLORTERM NO_COLOR PAGER
    LS_COLORS DISPLAY WAYLAND_* WINDOWID STY TMUX* SSH_* GPG_TTY DBUS_* XDG_SESSION_* VSCODE_* ITERM_*
    KITTY_* WEZTERM_* WT_* GNOME_TERMINAL_* ASMCANON_*";

pub(super) fn environment() -> BTreeMap<OsString, OsString> {
    env::vars_os().filter(|(name, _)| !listed(SESSION_VARIABLES, &name.to_string_lossy())).collect()
}

/// Changes whenever the file at `path` is written, or a name in the folder there comes or goes.
pub(crate) fn stamp(path: &Path) -> Key {
    key_of(fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok(), changed(&file))))
}

/// Unlike the time of modification, this one cannot be set back.
pub(super) fn changed(file: &Metadata) -> Option<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let (seconds, rest) = (file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds, rest))
    }
    #[cfg(not(unix))]
    file.modified().ok()
}

/// The program's file, and what it prints: a wrapper may stay as it is while its compiler changes.
pub(super) fn tool(command: &mut Command) -> Key {
    let own = command.get_envs().find(|(name, _)| *name == "PATH");
    let folders = own.map_or_else(|| env::var_os("PATH"), |(_, value)| value.map(OsString::from));
    let files: Vec<PathBuf> = env::split_paths(&folders.unwrap_or_default())
        .map(|folder| folder.join(command.get_program()))
        .collect();
    let file = files.iter().find(|file| file.is_file()).map(|file| stamp(file));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    key_of((file, interrupt::run(command, Terminal::Unused).ok().map(|output| output.stdout)))
}
