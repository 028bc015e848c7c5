//! A build by cargo, whose outputs are the assembly of the project's own crates.
//!
//! cargo gets the user's arguments as they are, and asmcanon as its wrapper of rustc. The target
//! folder lasts, so dependencies are built once. The project's crates are built every time, since
//! all files of a copy are new.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde::Deserialize;

use super::rustc_wrapper::{Crate, SETTINGS_VARIABLE, Settings};
use super::{Build, Built, Checkout, Dependency, Output, Tree, files_below};
use crate::compile::cache::{Key, key_of};
use crate::compile::job::anchored;
use crate::compile::language::has_extension;
use crate::compile::line::{Line, Variables, program_name, set_variables};
use crate::compile::stamps;
use crate::error::compile::{CompileError, Result, at, refused};
use crate::interrupt::{self, Folder, Terminal};

/// Options that say where and how cargo writes, which are chosen here.
const DROPPED: [&str; 2] = ["--target-dir", "--message-format"];
const MANIFEST: &str = "--manifest-path";

#[derive(Clone, Default, Hash)]
pub(crate) struct Cargo {
    program: String,
    /// From the current folder.
    directory: PathBuf,
    environment: Variables,
    /// As in `+nightly`.
    toolchain: Option<String>,
    arguments: Vec<String>,
    manifest: Option<PathBuf>,
    /// What follows `--`.
    trailing: Vec<String>,
    /// For the project's own crates.
    pub rustc_flags: Vec<String>,
    /// Also give code to the functions that a library leaves to its callers.
    pub all_functions: bool,
}

/// A line of cargo's JSON.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    reason: String,
    package_id: String,
    manifest_path: PathBuf,
    features: Vec<String>,
    profile: serde_json::Value,
    fresh: bool,
    out_dir: PathBuf,
}

impl Cargo {
    pub fn is_named_by(line: &Line) -> bool {
        line.program.as_deref().is_some_and(|program| program_name(program) == "cargo")
    }

    /// Each line adds to those before it, unless it is a whole command of cargo's.
    pub fn new(lines: &[Line]) -> Result<Self> {
        let mut cargo = Cargo::default();
        for line in lines {
            let mut words = line.arguments.clone();
            match &line.program {
                Some(program) if Cargo::is_named_by(line) => {
                    let here = env::current_dir().map_err(at(Path::new(".")))?;
                    let program = anchored(program, &here);
                    cargo = Cargo { program, environment: cargo.environment, ..Cargo::default() };
                }
                Some(word) if word.starts_with('+') => words.insert(0, word.clone()),
                Some(other) => {
                    return Err(CompileError::Usage(format!("{other} cannot stand in for cargo")));
                }
                None => {}
            }
            cargo.directory.extend(&line.directory);
            cargo.environment.extend(line.environment.iter().cloned());
            cargo.accept(words);
        }
        let command = cargo.arguments.iter().find(|word| !word.starts_with('-'));
        let flag = match command.map(String::as_str) {
            Some("build" | "b" | "rustc") => "--keep-going",
            Some("test" | "t" | "bench") => "--no-run",
            _ => {
                let advice = "use cargo build, rustc, test or bench, before any option";
                return Err(CompileError::Usage(advice.to_owned()));
            }
        };
        cargo.add_flag(flag);
        Ok(cargo)
    }

    fn add_flag(&mut self, flag: &str) {
        if !self.arguments.iter().any(|word| word == flag) {
            self.arguments.push(flag.to_owned());
        }
    }

    fn accept(&mut self, words: Vec<String>) {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let (name, value) = word.split_once('=').map_or((&*word, None), |(n, v)| (n, Some(v)));
            let mut value = || value.map(str::to_owned).or_else(|| words.next());
            match name {
                "--" => self.trailing.extend(words.by_ref()),
                "-C" => self.rustc_flags.extend(value().map(|value| format!("-C{value}"))),
                MANIFEST => self.manifest = value().map(PathBuf::from),
                _ if DROPPED.contains(&name) => drop(value()),
                _ if name.starts_with("-C") => self.rustc_flags.push(word),
                _ if name.starts_with('+') => self.toolchain = Some(word),
                _ => self.arguments.push(word),
            }
        }
    }

    /// The root of the workspace on disk.
    pub fn workspace_root(&self) -> Result<PathBuf> {
        let mut command = self.configured(Command::new(&self.program));
        command.current_dir(Path::new(".").join(&self.directory));
        command.args(["locate-project", "--workspace", "--message-format=plain"]);
        command.args(self.manifest.iter().flat_map(|path| [MANIFEST.as_ref(), path.as_os_str()]));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = interrupt::run(&mut command, Terminal::Unused)
            .map_err(|cause| CompileError::Spawn { program: self.program.clone(), cause })?;
        if !output.status.success() {
            let failure = CompileError::Build { command: "cargo".into(), status: output.status };
            return Err(failure.with_log(&String::from_utf8_lossy(&output.stderr)));
        }
        let manifest =
            PathBuf::from(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n'));
        Ok(manifest.parent().unwrap_or(&manifest).to_owned())
    }

    fn configured(&self, mut command: Command) -> Command {
        set_variables(&mut command, &self.environment);
        command.args(&self.toolchain);
        command
    }

    fn command(&self, program: &str, checkout: &Checkout) -> Result<Command> {
        let mut command = self.configured(checkout.command(program));
        command.current_dir(checkout.root().join(checkout.tree.inside(&self.directory)?));
        Ok(command)
    }

    /// The folder of the manifest that cargo starts from, or one below it. From the root.
    fn start(&self, tree: &Tree) -> Result<PathBuf> {
        let folder = self.manifest.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        tree.inside(&self.directory.join(folder))
    }

    fn variable(&self, name: &str) -> Option<String> {
        let own = self.environment.iter().rfind(|(own, _)| own == name);
        let value = own.map_or_else(|| env::var(name).ok(), |(_, value)| value.clone());
        value.filter(|value| !value.is_empty())
    }

    fn home(&self) -> PathBuf {
        let default = || env::home_dir().unwrap_or_default().join(".cargo");
        self.variable("CARGO_HOME").map_or_else(default, PathBuf::from)
    }
}

impl Build for Cargo {
    fn takes_untracked(&self, _: &Path) -> bool {
        true
    }

    fn keeps_times(&self) -> bool {
        false
    }

    /// Both sides get the lock file and the settings that git does not track, and the same
    /// neighbours, among which path dependencies may be.
    fn prepare(&self, checkout: &Checkout) -> Result<()> {
        let tracked: BTreeSet<PathBuf> = checkout.tree.tracked_files()?.into_iter().collect();
        for folder in self.start(checkout.tree)?.ancestors() {
            for file in ["Cargo.lock", ".cargo/config.toml"].map(|name| folder.join(name)) {
                let is_there = checkout.root().join(&file).symlink_metadata().is_ok();
                if !is_there && !tracked.contains(&file) {
                    checkout.copy(&file, false)?;
                }
            }
        }
        checkout.link_neighbours(&self.home())
    }

    fn key(&self, checkout: &Checkout) -> Option<Key> {
        let rustc = self.variable("RUSTC").unwrap_or("rustc".into());
        let version =
            |program| Some(stamps::tool(self.command(program, checkout).ok()?.arg("-vV")));
        let above = checkout.tree.root.ancestors().skip(1).map(|folder| folder.join(".cargo"));
        let settings = above.chain([self.home()]);
        let settings =
            settings.flat_map(|folder| ["config", "config.toml"].map(|it| folder.join(it)));
        // `--config` may name a file.
        let named = self.arguments.iter().filter_map(|word| word.rsplit('=').next());
        let named = named.filter(|word| word.ends_with(".toml"));
        let files = settings.chain(named.map(|word| checkout.directory().join(word)));
        let files: Vec<_> = files.map(|file| fs::read(file).ok()).collect();
        Some(key_of(("cargo", self, version(&self.program)?, version(&rustc)?, files)))
    }

    fn run(&self, checkout: &Checkout, verbose: bool) -> Result<Built> {
        let folder = Folder::new().map_err(at(&env::temp_dir()))?;
        let settings = Settings {
            root: checkout.root().to_owned(),
            results: folder.path().to_owned(),
            flags: self.rustc_flags.clone(),
            all_functions: self.all_functions,
            wrapper: self.variable("RUSTC_WRAPPER"),
        };
        let settings =
            serde_json::to_string(&settings).map_err(|it| refused(checkout.root(), it))?;
        let target = checkout.lasting_folder("target");
        let mut command = self.command(&self.program, checkout)?;
        command.args(&self.arguments).arg("--message-format=json-render-diagnostics");
        if self.manifest.is_some() {
            let folder = checkout.root().join(self.start(checkout.tree)?);
            command.arg(MANIFEST).arg(folder.join("Cargo.toml"));
        }
        command.args((!self.trailing.is_empty()).then_some("--")).args(&self.trailing);
        command.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        command.env("RUSTC_WRAPPER", env::current_exe().map_err(at(Path::new("asmcanon")))?);
        command.env(SETTINGS_VARIABLE, settings).env("CARGO_INCREMENTAL", "0");

        let (printed, failure) = checkout.execute(command, "cargo", true, verbose)?;
        let mut built = Built { outputs: crates(folder.path())?, failure, ..Built::default() };
        let lines = printed.split(|&byte| byte == b'\n');
        let messages: Vec<Message> = lines.flat_map(serde_json::from_slice).collect();
        read_messages(
            &messages,
            checkout,
            key_of((&self.environment, &self.toolchain)),
            &mut built,
        )?;
        built.outputs.iter_mut().enumerate().for_each(|(file, output)| output.file = file);
        Ok(built)
    }
}

/// What the wrapper has left in `folder`. A crate that is built twice gets a number.
fn crates(folder: &Path) -> Result<Vec<Output>> {
    let read = |path: Result<PathBuf>| {
        let path = path?;
        let bytes = fs::read(&path).map_err(at(&path))?;
        postcard::from_bytes(&bytes).map_err(|error| refused(&path, error))
    };
    let mut crates: Vec<Crate> = files_below(folder).map(read).collect::<Result<_>>()?;
    crates.sort_by(|a, b| (&a.output.name, &a.variant).cmp(&(&b.output.name, &b.variant)));
    let mut outputs: Vec<Output> = crates.into_iter().map(|one| one.output).collect();
    number_namesakes(&mut outputs);
    Ok(outputs)
}

fn number_namesakes(outputs: &mut [Output]) {
    let mut counts: HashMap<PathBuf, usize> = HashMap::new();
    for output in outputs {
        let count = counts.entry(output.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            output.name.as_mut_os_string().push(format!("#{count}"));
        }
    }
}

/// Adds the dependencies, and the native libraries that the project's build scripts have made.
/// `flags` stands for what else acts on every crate.
fn read_messages(
    messages: &[Message],
    checkout: &Checkout,
    flags: Key,
    built: &mut Built,
) -> Result<()> {
    let (mut own, mut dependencies) = (HashMap::new(), BTreeSet::new());
    for message in messages.iter().filter(|message| message.reason == "compiler-artifact") {
        let Message { package_id: id, manifest_path: manifest, .. } = message;
        let is_local = id.starts_with("path+") || id.contains("(path+");
        match manifest.strip_prefix(checkout.root()) {
            Ok(inside) if is_local && message.fresh => {
                return Err(refused(
                    inside,
                    "cargo took an earlier build for current; try --no-cache",
                ));
            }
            Ok(inside) if is_local => _ = own.insert(id, inside.with_file_name("")),
            _ if is_local
                && fs::canonicalize(manifest)
                    .is_ok_and(|it| it.starts_with(&checkout.tree.root)) =>
            {
                return Err(refused(
                    manifest,
                    "an absolute path leads the build into the work tree",
                ));
            }
            _ => {
                built.is_volatile |= is_local;
                let settings = key_of((id, &message.features, message.profile.to_string(), flags));
                let name = id.rsplit(['/', '#']).next().unwrap_or(id).to_owned();
                dependencies.insert(Dependency { name, settings });
            }
        }
    }
    built.dependencies = dependencies.into_iter().collect();
    let mut libraries = Vec::new();
    for message in messages.iter().filter(|message| message.reason == "build-script-executed") {
        let Some(package) = own.get(&message.package_id) else { continue };
        let files = files_below(&message.out_dir).flatten();
        for path in files.filter(|path| has_extension(path, "a lib so dylib")) {
            let name =
                package.join("OUT_DIR").join(path.strip_prefix(&message.out_dir).unwrap_or(&path));
            let content = fs::read(&path).map_err(at(&path))?;
            libraries.push(Output { name, content, ..Output::default() });
        }
        // The script must not find this side's files there, and take them for the other's.
        let _ = fs::remove_dir_all(&message.out_dir);
    }
    libraries.sort_by(|a, b| a.name.cmp(&b.name));
    number_namesakes(&mut libraries);
    built.outputs.extend(libraries);
    Ok(())
}
