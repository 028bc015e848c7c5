//! What a file's extension says about it.

use std::env;
use std::path::Path;

use super::line::Line;
use crate::error::compile::{Result, refused};

/// A language that is compiled to assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cxx,
    Cuda,
    Hip,
    Rust,
    Shader,
}

const EXTENSIONS: [(Language, &str); 6] = [
    (Language::C, "c i m"),
    (Language::Cxx, "cc cp cpp cxx c++ C CPP ii mm"),
    (Language::Cuda, "cu"),
    (Language::Hip, "hip"),
    (Language::Rust, "rs"),
    (
        Language::Shader,
        "vert tesc tese geom frag comp mesh task rgen rint rahit rchit rmiss rcall glsl hlsl",
    ),
];

impl Language {
    /// The language of a source file, or `None` for any other file.
    pub fn of(path: &Path) -> Option<Self> {
        let known = EXTENSIONS.iter().find(|(_, extensions)| has_extension(path, extensions));
        known.map(|&(language, _)| language)
    }
}

/// The compiler for `source` when the user names none.
pub(super) fn default_compiler(source: &Path) -> Result<Line> {
    let preprocessed = || needs_only_preprocessing(source).then_some(Language::C);
    let (variable, program) = match Language::of(source).or_else(preprocessed) {
        Some(Language::C) => ("CC", "cc"),
        Some(Language::Cxx) => ("CXX", "c++"),
        Some(Language::Cuda) => ("NVCC", "nvcc"),
        Some(Language::Hip) => ("HIPCXX", "clang++"),
        Some(Language::Rust) => ("RUSTC", "rustc"),
        Some(Language::Shader) => ("GLSLANG", "glslangValidator"),
        None => return Err(refused(source, why_not_a_source(source))),
    };
    let mut line = Line::from_words(&[env::var(variable).unwrap_or_default()])?;
    line.program.get_or_insert_with(|| program.to_owned());
    Ok(line)
}

/// Whether a user who asks for `dialect` wants CUDA sources and PTX files compiled on to SASS.
pub(crate) fn asks_for_sass(dialect: Option<&str>) -> bool {
    dialect.and_then(|dialect| dialect.split('+').next()) == Some("sass")
}

pub(crate) fn is_ptx(path: &Path) -> bool {
    has_extension(path, "ptx")
}

/// The start of a command that compiles PTX files.
pub(crate) fn ptx_compiler() -> Result<Line> {
    let mut line = default_compiler(Path::new("any.cu"))?;
    line.arguments.extend(["-x".to_owned(), super::drivers::PTX.to_owned()]);
    Ok(line)
}

pub(super) fn why_not_a_source(path: &Path) -> &'static str {
    if is_assembly(path) {
        "this is assembly already: give it to asmcanon itself"
    } else {
        "the extension names no language: name a compiler and a language, as in `-- gcc -x c`"
    }
}

/// Assembly with `#include` and `#define` in it.
pub(super) fn needs_only_preprocessing(path: &Path) -> bool {
    has_extension(path, "S sx")
}

/// What stands beside the sources on a line that also links, or that make wrote with `$^`.
pub(super) fn is_bystander(path: &Path) -> bool {
    is_linked(path) || is_header(path)
}

pub(crate) fn is_header(path: &Path) -> bool {
    has_extension(path, "h hh hpp hxx cuh inc inl ipp tcc")
}

/// What a programmer writes for a compiler or an assembler.
pub(crate) fn is_source_text(path: &Path) -> bool {
    Language::of(path).is_some()
        || is_header(path)
        || is_assembly(path)
        || needs_only_preprocessing(path)
}

/// An input that goes into the program without being compiled.
pub(super) fn is_linked(path: &Path) -> bool {
    let versioned_library =
        path.file_name().is_some_and(|name| name.to_string_lossy().contains(".so."));
    versioned_library
        || is_assembly(path)
        || has_extension(path, "o obj lo a lib so dylib ld cubin")
}

pub(crate) fn is_assembly(path: &Path) -> bool {
    has_extension(path, "s asm ptx spvasm")
}

pub(super) fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|actual| extensions.split(' ').any(|known| actual == known))
}
