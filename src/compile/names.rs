//! Keeps the names of two sources, and the time of day, out of their comparison.
//!
//! `assert` puts `__FILE__` into the code. For `a/src/old.c` against `b/src/new.c`, both compilers
//! are told to say `src/new.c` for either file, and `inc/x.h` for `a/inc/x.h` and `b/inc/x.h`.

use std::env;
use std::path::Path;

use super::job::Job;

/// What the compiler says instead of the real names.
#[derive(Clone, Default)]
pub(crate) struct Aliases {
    /// Prefixes of paths with their replacements, the most specific last.
    pub(super) prefixes: Vec<(String, String)>,
    /// For the source without its folders.
    pub(super) file_name: Option<String>,
}

impl Aliases {
    /// Prepares two jobs to be compared.
    pub fn apply(before: &mut Job, after: &mut Job) {
        let aliases = match (&before.request.sources[..], &after.request.sources[..]) {
            ([old], [new]) if old.path != new.path => Self::between(&old.path, &new.path),
            _ => Self::default(),
        };
        for job in [before, after] {
            job.aliases = aliases.clone();
            if env::var_os(CLOCK).is_none() {
                job.environment.insert(0, (CLOCK.to_owned(), Some("0".to_owned())));
            }
        }
    }

    fn between(before: &Path, after: &Path) -> Self {
        let (before, after) = (before.to_string_lossy(), after.to_string_lossy());
        let (mut old, mut new) = (folders(&before), folders(&after));
        let file_name = &after[new.concat().len()..];
        let mut alias = file_name.to_owned();
        while let Some(shared) = new.last().filter(|last| old.last() == Some(last)) {
            alias.insert_str(0, shared);
            old.pop();
            new.pop();
        }
        // clang finds the neighbours of `x.c` as `./x.h`.
        let roots = ["./".to_owned(), old.concat(), new.concat()];
        let roots = roots.into_iter().filter(|root| !root.is_empty());
        let mut prefixes: Vec<_> = roots.map(|root| (root, String::new())).collect();
        prefixes.extend([&before, &after].map(|path| (path.to_string(), alias.clone())));
        prefixes.sort_by_key(|(prefix, _)| prefix.len());
        Aliases { prefixes, file_name: Some(file_name.to_owned()) }
    }

    /// The symbols that name `source` whatever the compiler is told, and their replacements.
    pub(super) fn symbols(&self, source: &Path) -> Option<(String, String)> {
        // clang's function that initialises the globals of a file.
        let initialiser = |name: &str| {
            let is_foreign = |c: char| !c.is_ascii_alphanumeric() && c != '.';
            format!("_GLOBAL__sub_I_{}", name.replace(is_foreign, "_"))
        };
        let alias = self.file_name.as_ref()?;
        Some((initialiser(&source.file_name()?.to_string_lossy()), initialiser(alias)))
    }
}

/// Compilers take `__DATE__` and `__TIME__` from it.
pub(super) const CLOCK: &str = "SOURCE_DATE_EPOCH";

/// `["a/", "b/"]` for `a/b/x.c`.
fn folders(path: &str) -> Vec<&str> {
    path.split_inclusive('/').filter(|part| part.ends_with('/')).collect()
}
