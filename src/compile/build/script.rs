//! A build by a shell command of the user's, whose outputs are files that the user names.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Build, Built, Checkout, Output, Tree, files_below};
use crate::compile::arguments::listed;
use crate::compile::cache::{Key, key_of};
use crate::compile::language::is_source_text;
use crate::compile::stamps::{self, stamp};
use crate::error::compile::{CompileError, Result, at, refused};

/// Where `--before` and `--after` go, if not at the end.
const PLACEHOLDER: &str = "{}";
/// The variables whose values may name compilers, headers and libraries.
const PATH_VARIABLES: &str =
    "CC CXX CPP AS AR LD NVCC RUSTC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS
    CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH CMAKE_TOOLCHAIN_FILE";
/// Installing a package changes one of these, or a folder of PATH.
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/lib"];
/// A build that names a folder with more files than this is not kept.
const MAX_STAMPS: usize = 20_000;

pub(crate) struct Script {
    command: String,
    /// Each as the user spells it, and from the root.
    outputs: Vec<(PathBuf, PathBuf)>,
}

impl Script {
    /// `extra` is this side's own text, if either side has any.
    pub fn new(
        command: &str,
        extra: Option<&str>,
        outputs: &[PathBuf],
        tree: &Tree,
    ) -> Result<Self> {
        let command = match extra {
            Some(extra) if command.contains(PLACEHOLDER) => command.replace(PLACEHOLDER, extra),
            Some(extra) if !extra.is_empty() => format!("{command} {extra}"),
            _ => command.to_owned(),
        };
        let leads_back = |path: &&Path| {
            path.starts_with(&tree.root)
                || fs::canonicalize(path).is_ok_and(|real| real.starts_with(&tree.root))
        };
        if let Some(path) = absolute_paths(&command).find(leads_back) {
            return Err(CompileError::Usage(format!(
                "--build runs in a copy of the project, but {} is in the work tree: use a relative \
                 path, or $PWD in single quotes",
                path.display()
            )));
        }
        let outputs = outputs.iter().map(|path| Ok((path.clone(), tree.inside(path)?)));
        Ok(Script { command, outputs: outputs.collect::<Result<_>>()? })
    }

    fn collect(&self, checkout: &Checkout) -> Result<Vec<Output>> {
        let (mut outputs, mut numbers) = (Vec::new(), HashMap::new());
        for (spelled, inside) in &self.outputs {
            let start = checkout.root().join(inside);
            for path in files_below(&start).filter(|_| start.exists()) {
                let path = path?;
                let below = path.strip_prefix(&start).unwrap_or(&path);
                let name: PathBuf = spelled.join(below).components().collect();
                let real = fs::canonicalize(&path).map_err(at(&name))?;
                if !real.starts_with(checkout.root()) {
                    return Err(refused(&name, "it is a link to a file that was not built"));
                }
                let (content, count) = (fs::read(&real).map_err(at(&name))?, numbers.len());
                let is_executable = crate::git::is_executable(&real);
                let file = *numbers.entry(real).or_insert(count);
                outputs.push(Output { name, file, content, is_executable, ..Output::default() });
            }
        }
        Ok(outputs)
    }
}

impl Build for Script {
    /// An old object file would keep make from compiling its source.
    fn takes_untracked(&self, path: &Path) -> bool {
        is_source_text(path)
    }

    /// A generated file that git tracks is made again if it is older than its source.
    fn keeps_times(&self) -> bool {
        true
    }

    fn prepare(&self, checkout: &Checkout) -> Result<()> {
        let untracked = checkout.tree.untracked_files()?;
        let outputs = self.outputs.iter().map(|(_, inside)| inside);
        untracked.iter().chain(outputs).for_each(|file| checkout.backdate(file));
        Ok(())
    }

    fn key(&self, checkout: &Checkout) -> Option<Key> {
        let environment = stamps::environment();
        let values =
            environment.iter().filter(|(name, _)| listed(PATH_VARIABLES, &name.to_string_lossy()));
        let texts = values.filter_map(|(_, value)| value.to_str()).chain([&*self.command]);
        let named: BTreeSet<&Path> = texts.flat_map(absolute_paths).collect();
        let named = named.iter().flat_map(WalkDir::new).flatten();
        let named = named.filter(|entry| entry.file_type().is_file() || entry.path_is_symlink());
        let named: Vec<PathBuf> = named.take(MAX_STAMPS).map(|entry| entry.into_path()).collect();
        (named.len() < MAX_STAMPS).then_some(())?;

        let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
        let folders = folders.iter().filter(|folder| folder.is_absolute());
        let programs = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let files = programs.map(|entry| entry.path()).chain(named);
        let files = files.chain(SYSTEM_FOLDERS.map(PathBuf::from));
        let files: BTreeSet<(Key, PathBuf)> = files.map(|file| (stamp(&file), file)).collect();
        // rustup changes the compiler behind a program that stays as it is.
        let has_rust =
            self.command.contains("cargo") || checkout.root().join("Cargo.toml").exists();
        let rustc = has_rust.then(|| stamps::tool(checkout.command("rustc").arg("-vV")));
        Some(key_of(("script", &self.command, &self.outputs, files, rustc)))
    }

    fn run(&self, checkout: &Checkout, verbose: bool) -> Result<Built> {
        let mut command = checkout.command("sh");
        command.args(["-c", &self.command]);
        let (_, failure) = checkout.execute(command, &self.command, false, verbose)?;
        Ok(Built { outputs: self.collect(checkout)?, failure, ..Built::default() })
    }
}

/// The absolute paths in a command or a list, also after an option such as `-I`.
fn absolute_paths(text: &str) -> impl Iterator<Item = &Path> {
    let words = text.split(|c: char| c.is_whitespace() || "=,:;'\"<>()&|".contains(c));
    words.filter_map(|word| {
        let (option, path) = word.split_at(word.find('/')?);
        let is_option = option
            .strip_prefix('-')
            .is_some_and(|name| listed("I L B C S T f isystem iquote idirafter include", name));
        ((option.is_empty() || is_option) && path.len() > 1).then(|| Path::new(path))
    })
}
