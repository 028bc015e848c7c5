//! What asmcanon does when cargo runs it in place of rustc.
//!
//! A dependency is compiled as cargo says. A crate of the project also writes its assembly, which
//! is left in a folder for the asmcanon that started cargo.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::Output;
use crate::compile::arguments::Argument;
use crate::compile::drivers::{Driver, Rustc, is_setting};
use crate::compile::job::real_path;
use crate::compile::mirror::prerequisites;
use crate::compile::response;
use crate::error::compile::{CompileError, Result, at, refused};

/// Holds the [`Settings`], as JSON.
pub(super) const SETTINGS_VARIABLE: &str = "ASMCANON_WRAPS_RUSTC";

#[derive(Deserialize, Serialize)]
pub(super) struct Settings {
    /// The crates below this folder are the project's.
    pub root: PathBuf,
    pub results: PathBuf,
    pub flags: Vec<String>,
    pub all_functions: bool,
    /// The user's own wrapper, for the dependencies.
    pub wrapper: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Crate {
    pub output: Output,
    /// Tells it from another build of the same crate.
    pub variant: Vec<String>,
}

/// One run of rustc on a crate of the project.
struct Run<'a> {
    settings: &'a Settings,
    program: &'a OsString,
    arguments: Vec<Argument>,
}

/// Runs the command in this process's arguments. `None` unless cargo has started it for that.
pub(crate) fn wrap_rustc() -> Option<Result<ExitStatus>> {
    let settings: Settings = serde_json::from_str(&env::var(SETTINGS_VARIABLE).ok()?).ok()?;
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let (program, rest) = words.split_first()?;
    Some(match Run::new(&settings, program, rest) {
        Some(run) => run.compile(),
        None => {
            let mut words = settings.wrapper.iter().map(OsString::from).chain(words.clone());
            status(Command::new(words.next()?).args(words))
        }
    })
}

fn status(command: &mut Command) -> Result<ExitStatus> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.status().map_err(|cause| CompileError::Spawn { program, cause })
}

impl<'a> Run<'a> {
    /// `None` for a dependency, a build script, and a question to the compiler.
    fn new(settings: &'a Settings, program: &'a OsString, words: &[OsString]) -> Option<Self> {
        let is_inside = Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).starts_with(&settings.root);
        let is_script = env::var("CARGO_CRATE_NAME").ok()?.starts_with("build_script_");
        let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into()).collect();
        let arguments = response::expand(&words, Rustc.syntax(), Path::new("")).ok()?;
        let run = Run { settings, program, arguments };
        let has_code = run.values("--emit").any(|kinds| kinds.split(',').any(|it| it == "link"));
        // cargo caps the lints of what it has fetched, which may be vendored in the project.
        let is_fetched = run.values("--cap-lints").next().is_some()
            && env::var_os("CARGO_PRIMARY_PACKAGE").is_none()
            && Path::new(&env::var_os("CARGO_MANIFEST_DIR")?).join(".cargo-checksum.json").exists();
        (is_inside && has_code && !is_script && !is_fetched).then_some(run)
    }

    fn values(&self, option: &'static str) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter(move |it| it.is(option)).map(|it| it.value.as_str())
    }

    fn setting(&self, name: &str) -> Option<&str> {
        let found = self.arguments.iter().rfind(|argument| is_setting(argument, name))?;
        Some(found.value.split_once('=').map_or("", |(_, value)| value))
    }

    /// As in `app/lib` and `app/bin/tool`, after any target's triple.
    fn name(&self) -> PathBuf {
        let own = self.values("--crate-name").next().unwrap_or_default();
        let mut name: PathBuf =
            self.values("--target").filter_map(|it| Path::new(it).file_name()).collect();
        name.push(env::var_os("CARGO_PKG_NAME").unwrap_or_default());
        match self.values("--crate-type").next() {
            None => name.join("test").join(own),
            Some("bin") => name.join("bin").join(own),
            Some(_) => name.join("lib"),
        }
    }

    /// rustc with cargo's arguments, but for those that `is_dropped` picks.
    fn command(&self, is_dropped: impl Fn(&Argument) -> bool) -> Command {
        let kept =
            self.arguments.iter().filter(|it| !is_dropped(it) && !is_setting(it, "metadata"));
        let mut command = Command::new(self.program);
        command.args(kept.flat_map(|argument| &argument.words)).args(&self.settings.flags);
        // cargo's own value changes with the version and the features, and every symbol with it.
        let folder = env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
        let root = self.settings.root.to_string_lossy();
        let package = folder.strip_prefix(&*root).unwrap_or(&folder);
        command.arg(format!("-Cmetadata={package}:{}", self.name().display()));
        command
    }

    fn compile(&self) -> Result<ExitStatus> {
        let folder = tempfile::tempdir().map_err(at(&env::temp_dir()))?;
        let assembly = folder.path().join("out.s");
        let mut emit = OsString::from("--emit=asm=");
        emit.push(&assembly);
        let is_units = |argument: &Argument| is_setting(argument, "codegen-units");
        let is_library = self.name().ends_with("lib");
        // Thin LTO writes assembly for every module of every crate, under names that do not last.
        let is_linked = self.setting("lto") == Some("thin");
        let mut ended = match is_linked {
            true => status(&mut self.command(|_| false)),
            false => status(self.command(is_units).arg("-Ccodegen-units=1").arg(&emit)),
        }?;
        if ended.success() && self.settings.all_functions && is_library && !is_linked {
            let mut command = self.command(|it| is_units(it) || it.is("--emit --out-dir --json"));
            command.args([
                "-Ccodegen-units=1",
                "-Clink-dead-code",
                "--cap-lints=allow",
                "--out-dir",
            ]);
            ended = status(command.arg(folder.path()).arg(&emit))?;
        }
        if ended.success() {
            let file = if is_linked { self.linked_file()? } else { assembly };
            self.record(fs::read(&file).map_err(at(&file))?, is_linked)?;
        }
        Ok(ended)
    }

    fn out_dir(&self) -> &Path {
        Path::new(self.values("--out-dir").next().unwrap_or_default())
    }

    fn linked_file(&self) -> Result<PathBuf> {
        let mut command = self.command(|argument| argument.is("--emit"));
        let output = command.arg("--print=file-names").stderr(Stdio::null()).output();
        let names = output.map_err(at(Path::new(self.program)))?.stdout;
        let names = String::from_utf8_lossy(&names);
        let name = names.lines().find(|name| !name.ends_with(".rlib"));
        Ok(self.out_dir().join(name.ok_or_else(|| refused(&self.name(), "rustc linked nothing"))?))
    }

    fn record(&self, content: Vec<u8>, is_linked: bool) -> Result<()> {
        let own = self.values("--crate-name").next().unwrap_or_default();
        let stem = format!("{own}{}", self.setting("extra-filename").unwrap_or_default());
        let rules = fs::read(self.out_dir().join(format!("{stem}.d"))).unwrap_or_default();
        let here = env::current_dir().map_err(at(Path::new(".")))?;
        let sources = prerequisites(&String::from_utf8_lossy(&rules));
        let sources = sources.iter().map(|path| real_path(&here.join(path)));
        let mut sources: Vec<PathBuf> = sources
            .filter_map(|it| Some(it.strip_prefix(&self.settings.root).ok()?.into()))
            .collect();
        sources.sort_unstable();
        sources.dedup();

        let extra = Rustc.syntax().scan(&self.settings.flags)?;
        let late = self.arguments.iter().chain(&extra).filter(|it| Rustc.late_stage(it).is_some());
        let late = late.filter(|_| !is_linked).map(|argument| argument.words.join(" "));
        let operands = self.arguments.iter().filter(|it| it.is_operand()).map(|it| &*it.value);
        let variant = operands.chain(self.setting("opt-level")).chain(self.values("--cfg"));
        let record = Crate {
            variant: variant.map(str::to_owned).collect(),
            output: Output {
                name: self.name(),
                file: 0,
                is_executable: false,
                content,
                sources,
                late_arguments: late.collect(),
            },
        };
        let path = self.settings.results.join(format!("{stem}.{}", std::process::id()));
        let bytes = postcard::to_allocvec(&record).map_err(|error| refused(&path, error))?;
        fs::write(&path, bytes).map_err(at(&path))
    }
}
