//! Runs a job, once for each source and architecture, and collects the output.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;
use std::{env, iter};

use serde::{Deserialize, Serialize};

use super::drivers::{Files, Unit};
use super::job::Job;
use super::mirror::{Mirror, prerequisites};
use super::product::Product;
use crate::error::compile::{CompileError, Result, at};
use crate::interrupt::{self, Folder, Terminal, uninterrupted};

/// The whole output of a compiler that succeeded.
#[derive(Deserialize, Serialize)]
pub(crate) struct Compiled {
    /// As the command spells it.
    pub source: PathBuf,
    /// Named only where the job has several.
    architecture: Option<String>,
    /// The usual one for this kind of output, without the dot.
    pub(super) extension: String,
    pub content: Vec<u8>,
    /// Absolute, and otherwise as the compiler lists them. Only from a mirror or the preprocessor.
    #[serde(skip)]
    pub(super) files_read: Vec<PathBuf>,
}

impl Compiled {
    /// What it would be called as a file: `k.ptx`, or `k.compute_80.ptx`.
    pub fn path(&self) -> PathBuf {
        match &self.architecture {
            Some(name) => self.source.with_extension(format!(
                "{}.{}",
                name.replace(std::path::is_separator, "_"),
                self.extension
            )),
            None => self.source.with_extension(&self.extension),
        }
    }

    /// `k.cu (HEAD, compute_80)`, where `HEAD` is one of `notes`.
    pub fn name<'a>(&'a self, notes: impl IntoIterator<Item = &'a str>) -> String {
        let notes: Vec<_> = notes.into_iter().chain(self.architecture.as_deref()).collect();
        match notes.join(", ").as_str() {
            "" => self.source.display().to_string(),
            notes => format!("{} ({notes})", self.source.display()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Runner {
    verbose: bool,
    /// Diagnostics are shown only with a failure, since those of parallel runs would mix.
    holds_diagnostics: bool,
    /// Kept, since each side and each architecture reads it.
    standard_input: OnceLock<Vec<u8>>,
}

impl Runner {
    /// With `verbose`, each command is shown on standard error.
    pub fn new(verbose: bool) -> Self {
        Runner { verbose, ..Self::default() }
    }

    pub fn in_parallel(verbose: bool) -> Self {
        Runner { holds_diagnostics: true, ..Self::new(verbose) }
    }

    /// Compiles the files of `mirror`, or else the real ones. One failure leaves no output.
    pub fn run(
        &self,
        job: &Job,
        mirror: Option<&Mirror>,
        product: Product,
    ) -> Result<Vec<Compiled>> {
        let moved = mirror.map(|mirror| mirror.admit(job)).transpose()?;
        let (original, job) = (job, moved.as_ref().unwrap_or(job));
        let units = job.driver.units(job, product)?;
        let sources = original.request.sources.iter().zip(&job.request.sources);
        let mut outputs = Vec::new();
        for (spelled, source) in sources {
            let own: Vec<_> = units.iter().filter(|it| std::ptr::eq(it.source, source)).collect();
            for unit in &own {
                let mut name = spelled.path.display().to_string();
                name.extend(unit.architecture.iter().map(|name| format!(" for {name}")));
                name.extend(mirror.map(|mirror| format!(" in {}", mirror.name())));
                outputs.push(Compiled {
                    source: spelled.path.clone(),
                    architecture: unit.architecture.clone().filter(|_| own.len() > 1),
                    ..self.compile(job, unit, &name, mirror)?
                });
            }
        }
        Ok(outputs)
    }

    fn compile(
        &self,
        job: &Job,
        unit: &Unit,
        name: &str,
        mirror: Option<&Mirror>,
    ) -> Result<Compiled> {
        let folder = Folder::new().map_err(at(&env::temp_dir()))?;
        let folder = folder.path();
        let is_scan = unit.product == Product::Preprocessed;
        let dependencies = (is_scan || mirror.is_some()).then(|| folder.join("out.d"));
        let is_binary = unit.product == Product::MachineCode;
        let output = folder.join(if is_binary { "out.o" } else { "out.s" });
        let files = Files { folder, output, dependencies };
        let recipe = job.driver.recipe(job, unit, &files);

        let mut compiler = job.compiler();
        compiler.args(&recipe.arguments).stdin(self.input(&unit.source.path, folder)?);
        self.execute(compiler, folder, name)?;
        if let Some((program, arguments)) = &recipe.disassembler {
            let mut disassembler = job.command(program);
            disassembler.args(arguments).stdin(Stdio::null());
            self.execute(disassembler, folder, name)?;
        }

        let mut text = read_if_written(&files.output)?;
        if text.trim_ascii().is_empty() && !is_scan {
            let (program, unit) = (job.program.clone(), name.to_owned());
            return Err(CompileError::NoOutput { program, unit });
        }
        let rules = files.dependencies.as_deref().map(read_if_written).transpose()?;
        let listed = prerequisites(&String::from_utf8_lossy(&rules.unwrap_or_default()));
        let files_read: Vec<PathBuf> = listed.iter().map(|path| job.directory.join(path)).collect();
        if let Some(mirror) = mirror {
            mirror.audit(files_read.iter().flat_map(fs::canonicalize))?;
        }
        // Instrumented code names its profile after the output file, and nvcc ignores prefix maps
        // in debug information.
        let own_folder = (folder.to_string_lossy().into_owned(), ".".to_owned());
        let folders = iter::once(own_folder).chain(job.relocation.clone());
        if is_binary || recipe.is_binary {
            // Offsets must stay as they are, and further slashes do not change a path.
            for (from, to) in folders {
                text = replaced(&text, &from, &format!("{to:/<width$}", width = from.len()));
            }
        } else {
            for (from, to) in folders.chain(job.aliases.symbols(&unit.source.path)) {
                text = replaced(&text, &from, &to);
            }
        }
        let (source, extension) = (unit.source.path.clone(), recipe.extension.to_owned());
        Ok(Compiled { source, architecture: None, extension, content: text, files_read })
    }

    /// The compiler is in a process group of its own, from where it could not read a terminal.
    fn input(&self, source: &Path, folder: &Path) -> Result<Stdio> {
        if source != Path::new("-") {
            return Ok(Stdio::null());
        }
        let mut text = Vec::new();
        if self.standard_input.get().is_none() {
            io::stdin().read_to_end(&mut text).map_err(at(source))?;
        }
        let (text, copy) = (self.standard_input.get_or_init(|| text), folder.join("input"));
        let file = uninterrupted(|| fs::write(&copy, text).and_then(|()| File::open(&copy)));
        Ok(file.map_err(at(&copy))?.into())
    }

    fn execute(&self, mut command: Command, folder: &Path, unit: &str) -> Result<()> {
        if self.verbose {
            show_command(&command);
        }
        // Standard output is for the assembly alone, and glslang prints its diagnostics there.
        command.env("TMPDIR", folder).stdout(io::stderr());
        if self.holds_diagnostics {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        let program = command.get_program().to_string_lossy().into_owned();
        match interrupt::run(&mut command, Terminal::Unused) {
            Ok(output) if output.status.success() => Ok(()),
            Ok(Output { status, stdout, stderr }) => {
                let failure = CompileError::Failed { program, unit: unit.to_owned(), status };
                Err(failure.with_log(&String::from_utf8_lossy(&[stdout, stderr].concat())))
            }
            Err(cause) => Err(CompileError::Spawn { program, cause }),
        }
    }
}

fn read_if_written(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        other => other.map_err(at(path)),
    }
}

fn replaced(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut done = 0;
    for start in memchr::memmem::find_iter(text, from) {
        result.extend_from_slice(&text[done..start]);
        result.extend_from_slice(to.as_bytes());
        done = start + from.len();
    }
    result.extend_from_slice(&text[done..]);
    result
}

/// Writes `command` to standard error, as a shell would take it.
pub(super) fn show_command(command: &Command) {
    let quoted = |word: &std::ffi::OsStr| {
        let word = word.to_string_lossy();
        // shlex would quote every `-std=c11`.
        let is_plain = |b: u8| b.is_ascii_alphanumeric() || b"-_=+,./:@".contains(&b);
        match shlex::try_quote(&word) {
            Ok(quoted) if word.is_empty() || !word.bytes().all(is_plain) => quoted.into_owned(),
            _ => word.to_string(),
        }
    };
    let here = env::current_dir().and_then(fs::canonicalize).ok();
    let elsewhere = command.get_current_dir().filter(|&folder| Some(folder) != here.as_deref());
    let change = elsewhere.map(|folder| format!("cd {} &&", quoted(folder.as_os_str())));
    let words = iter::once(command.get_program()).chain(command.get_args()).map(quoted);
    let line = change.into_iter().chain(words).collect::<Vec<_>>().join(" ");
    let _ = writeln!(io::stderr().lock(), "+ {line}");
}
