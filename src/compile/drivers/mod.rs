//! What each family of compilers must be told, and must not be told, to write assembly.

mod glslang;
mod gnu;
mod nvcc;
mod rustc;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::{Argument, Syntax};
use super::job::Job;
use super::language::Language;
use super::product::{LateArgument, Product, Stage};
use crate::error::compile::Result;

pub(super) use glslang::Glslang;
pub(super) use gnu::Gnu;
pub(super) use nvcc::{Nvcc, PTX};
pub(super) use rustc::{Rustc, is_setting};

pub(super) trait Driver: Sync {
    fn syntax(&self) -> &'static Syntax;

    /// Notes in `request` what an option asks for. Dropped options do not come here.
    fn accept(&self, option: Argument, request: &mut Request);

    /// Whether the extension makes `path` a source.
    fn compiles(&self, path: &Path) -> bool {
        Language::of(path).is_some()
    }

    /// The stage that an option acts on, if that comes after the assembly.
    fn late_stage(&self, option: &Argument) -> Option<Stage> {
        self.syntax().late_stage(option)
    }

    /// Whether the compiler has this output.
    fn gives(&self, product: Product) -> bool {
        product != Product::AllFunctions
    }

    /// Whether it can compile the sources of `request` on to SASS.
    fn gives_sass(&self, _request: &Request) -> bool {
        false
    }

    /// The flag that adds line information, unless the request has chosen for itself.
    fn line_information(&self, _request: &Request) -> Option<&'static str> {
        None
    }

    /// What the job's sources may define that is in no output.
    fn blind_spot(&self, _job: &Job) -> Option<&'static str> {
        None
    }

    /// The compilations that the job stands for, or why there are none.
    fn units<'a>(&self, job: &'a Job, product: Product) -> Result<Vec<Unit<'a>>> {
        Ok(Unit::each(&job.request.sources, &job.request.architectures, product))
    }

    /// The commands that write a unit's product to [`Files::output`].
    fn recipe(&self, job: &Job, unit: &Unit, files: &Files) -> Recipe;
}

/// What a command line asks for, without what it would write.
#[derive(Clone, Default, Hash)]
pub(super) struct Request {
    pub flags: Vec<String>,
    pub sources: Vec<Source>,
    /// Set by `-x`, for the sources that follow.
    pub language: Option<String>,
    /// A compiler writes assembly for one of them at a time.
    pub architectures: Vec<String>,
    /// nvcc's targets of machine code, each with its virtual architecture if it names one.
    pub real_architectures: Vec<(Option<String>, String)>,
    /// In the order given.
    pub late: Vec<LateArgument>,
    /// Objects, libraries and assembly that stand beside the sources, and are not read.
    pub other_inputs: Vec<PathBuf>,
    /// What `-o` named.
    pub object: Option<PathBuf>,
    pub llvm_ir: bool,
    /// In place of assembly, the compiler is to go on to a device's machine code.
    pub device_code: bool,
}

#[derive(Clone, Hash)]
pub(super) struct Source {
    /// From the job's folder, or `-` for standard input.
    pub path: PathBuf,
    pub language: Option<String>,
}

/// One run of the compiler.
pub(super) struct Unit<'a> {
    pub source: &'a Source,
    pub architecture: Option<String>,
    pub product: Product,
}

/// Where a run writes: all within a folder of its own.
pub(super) struct Files<'a> {
    pub folder: &'a Path,
    pub output: PathBuf,
    /// For the list of files read, in make's syntax, when that is wanted.
    pub dependencies: Option<PathBuf>,
}

pub(super) struct Recipe {
    /// The compiler's.
    pub arguments: Vec<OsString>,
    /// A second program and its arguments, for a compiler that writes a binary.
    pub disassembler: Option<(&'static str, Vec<OsString>)>,
    /// The usual one for this kind of output.
    pub extension: &'static str,
    /// The output is machine code, although the unit's product is assembly.
    pub is_binary: bool,
}

impl Request {
    pub fn has(&self, names: &str) -> bool {
        let name = |flag: &'_ String| flag.split('=').next().unwrap_or_default().to_owned();
        self.flags.iter().any(|flag| super::arguments::listed(names, &name(flag)))
    }

    pub fn add_late(&mut self, stage: Stage, text: String) {
        self.late.push(LateArgument { stage, text });
    }

    fn add_architecture(&mut self, name: &str) {
        if !self.architectures.iter().any(|known| known == name) {
            self.architectures.push(name.to_owned());
        }
    }
}

impl<'a> Unit<'a> {
    fn each(
        sources: impl IntoIterator<Item = &'a Source>,
        architectures: &[String],
        product: Product,
    ) -> Vec<Self> {
        let mut units = Vec::new();
        for source in sources {
            let unit = |architecture| Unit { source, architecture, product };
            units.extend(architectures.iter().cloned().map(Some).map(unit));
            units.extend(architectures.is_empty().then(|| unit(None)));
        }
        units
    }
}

impl Recipe {
    fn new(extension: &'static str) -> Self {
        Recipe { arguments: Vec::new(), disassembler: None, extension, is_binary: false }
    }

    fn add(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.arguments.extend(words.into_iter().map(Into::into));
    }

    fn add_path(&mut self, option: &str, path: &Path) {
        self.add([option.as_ref(), path.as_os_str()]);
    }
}
