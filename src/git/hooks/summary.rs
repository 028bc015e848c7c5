//! Lists the functions that a commit really changes.

use std::io::Write;

use super::Commit;
use crate::git::repository::Change;
use crate::git::revisions::sides;
use crate::pipeline::printable;
use crate::{Error, Options, PartKind, Result, compare};

/// A file that cannot be compared gets a line that says why, and the rest go on.
pub(crate) fn write(commit: &Commit, out: &mut dyn Write) -> Result<()> {
    for change in commit.assembly(commit.changes()?)? {
        let name = printable(change.path.as_os_str().as_encoded_bytes());
        let verdict = verdict(commit, &change).unwrap_or_else(|error| format!(" {error}\n"));
        write!(out, "{name}:{verdict}").map_err(Error::Output)?;
    }
    Ok(())
}

fn verdict(commit: &Commit, change: &Change) -> Result<String> {
    let [before, after] = sides(&commit.repository, change, ["", ""])?;
    let comparison = compare(&commit.rules, &Options::default(), before, after)?;
    let whole = |word: &str| {
        let count =
            comparison.parts().iter().filter(|part| part.kind == PartKind::Function).count();
        format!(" {word}, with {count} function{}\n", if count == 1 { "" } else { "s" })
    };
    Ok(match (&change.before, &change.after) {
        (None, _) => whole("added"),
        (_, None) => whole("removed"),
        _ if change.keeps_content() => " identical\n".to_owned(),
        _ if comparison.is_same() => " same up to names\n".to_owned(),
        _ => {
            let mut stat = Vec::new();
            comparison.write_stat(false, &mut stat).map_err(Error::Output)?;
            let stat = String::from_utf8_lossy(&stat);
            stat.lines().flat_map(|line| ["\n  ", line]).chain(["\n"]).collect()
        }
    })
}
