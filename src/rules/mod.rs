//! The catalogue of rule files: the built-in ones, and those a user adds.

pub(crate) mod branches;
pub(crate) mod convention;
pub(crate) mod dialect;
pub(crate) mod directives;
pub(crate) mod effects;
pub(crate) mod facts;
pub(crate) mod glob;
pub(crate) mod instructions;
pub(crate) mod kernels;
pub(crate) mod lanes;
pub(crate) mod listing;
pub(crate) mod macros;
pub(crate) mod numbers;
pub(crate) mod pattern;
pub(crate) mod records;
pub(crate) mod registers;
pub(crate) mod schema;
pub(crate) mod ssa;
pub(crate) mod threads;
pub(crate) mod translation;
mod trie;
mod yaml;

use crate::{Error, Result};
pub(crate) use dialect::Dialect;
use schema::{Detect, Merge, RuleFile};
use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

const FORMAT_VERSION: u32 = 1;
/// Loading compiles every pattern once with each variant.
const MAX_VARIANTS: usize = 16;
const MAX_PATTERNS: usize = 256;

struct Builtin {
    name: &'static str,
    text: &'static str,
    detect: &'static [u8],
    packed: &'static [u8],
}

static BUILTIN: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// What is wrong in a rule file, and the text by which to find the place.
#[derive(Debug, thiserror::Error)]
#[error("`{at}`: {cause}")]
pub(crate) struct Flaw {
    at: String,
    cause: String,
}

impl Flaw {
    pub fn new(at: &str, cause: impl Into<String>) -> Self {
        Flaw { at: at.to_owned(), cause: cause.into() }
    }
}

/// One rule file. Without a name of its own it is laid over the dialect it extends.
#[derive(Clone)]
pub(crate) struct Layer {
    pub dialect: String,
    pub origin: String,
    pub text: Cow<'static, str>,
    pub detect: Detect,
    parsed: Parsed,
}

#[derive(Clone)]
enum Parsed {
    Packed(&'static [u8]),
    Ready(Box<RuleFile>),
}

impl Layer {
    pub fn file(&self) -> RuleFile {
        match &self.parsed {
            Parsed::Packed(bytes) => postcard::from_bytes(bytes).expect("packed by the build"),
            Parsed::Ready(file) => (**file).clone(),
        }
    }

    /// The file with its examples, which the packed form lacks.
    pub fn file_as_written(&self) -> Result<RuleFile> {
        yaml::parse(&self.origin, &self.text)
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.parsed, Parsed::Packed(_))
    }

    pub fn line_of(&self, text: &str) -> usize {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let stands_alone = |line: &str| {
            line.match_indices(text).any(|(at, _)| {
                !line[..at].ends_with(is_word) && !line[at + text.len()..].starts_with(is_word)
            })
        };
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        self.text.lines().position(|line| !is_comment(line) && stands_alone(line)).unwrap_or(0) + 1
    }

    fn blame(&self, flaw: Flaw) -> Error {
        let (file, line) = (self.origin.clone(), self.line_of(&flaw.at));
        Error::Rules { file, line, cause: flaw.to_string() }
    }
}

/// The dialects that a run can choose from.
#[derive(Clone)]
pub struct Rules {
    pub(crate) layers: Vec<Layer>,
}

impl Rules {
    /// The rule files that are part of the binary.
    pub fn builtin() -> Self {
        let layer = |builtin: &Builtin| Layer {
            dialect: builtin.name.to_owned(),
            origin: format!("rules/{}.yaml", builtin.name),
            text: Cow::Borrowed(builtin.text),
            detect: postcard::from_bytes(builtin.detect).expect("packed by the build"),
            parsed: Parsed::Packed(builtin.packed),
        };
        Rules { layers: BUILTIN.iter().map(layer).collect() }
    }

    /// Adds the rule file at `path`. A file that is refused changes nothing.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let origin = path.as_ref().display().to_string();
        let mut text = String::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(yaml::MAX_BYTES as u64 + 4).read_to_string(&mut text))
            .map_err(Error::file(&origin))?;
        self.add(&origin, &text)
    }

    /// Adds a rule file from memory. Errors name it `origin`.
    pub fn add(&mut self, origin: &str, text: &str) -> Result<()> {
        let file = yaml::parse(origin, text)?;
        let layer = Layer {
            dialect: file.name.clone().or_else(|| file.extends.clone()).unwrap_or_default(),
            origin: origin.to_owned(),
            text: Cow::Owned(text.to_owned()),
            detect: file.detect.clone(),
            parsed: Parsed::Ready(Box::new(file.clone())),
        };
        self.check_header(&file).map_err(|flaw| layer.blame(flaw))?;
        let mut extended = self.clone();
        extended.layers.push(layer.clone());
        extended.check_layer(&layer)?;
        *self = extended;
        Ok(())
    }

    fn check_header(&self, file: &RuleFile) -> std::result::Result<(), Flaw> {
        let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        let patterns = |file: &RuleFile| {
            file.symbols.len() + file.drop.len() + file.rewrite.len() + file.translate.lines.len()
        };
        match (file.version, &file.name, &file.extends) {
            (None, ..) => Err(Flaw::new("version", "missing; start the file with `version: 1`")),
            (Some(version), ..) if version != FORMAT_VERSION => {
                Err(Flaw::new("version", format!("this asmcanon reads version 1, not {version}")))
            }
            (_, None, None) => Err(Flaw::new("version", "the file needs `name` or `extends`")),
            (_, Some(name), _) if name.is_empty() || !is_name(name) => {
                Err(Flaw::new("name", "a name is made of letters, digits and hyphens"))
            }
            (_, _, Some(base)) if !self.has(base) => Err(Flaw::new(base, self.no_such_dialect())),
            _ if file.variants.iter().any(|variant| variant.name.is_none()) => {
                Err(Flaw::new("variants", "each variant needs a name"))
            }
            _ if file.variants.len() > MAX_VARIANTS => {
                Err(Flaw::new("variants", format!("a file has at most {MAX_VARIANTS}")))
            }
            _ if file.variants.iter().chain([file]).map(patterns).sum::<usize>() > MAX_PATTERNS => {
                Err(Flaw::new("match", format!("a file has at most {MAX_PATTERNS} patterns")))
            }
            _ => Ok(()),
        }
    }

    /// Compiles the layer's dialect alone and with each of its variants.
    pub(crate) fn check_layer(&self, layer: &Layer) -> Result<()> {
        let file = self.merged(&layer.dialect);
        let variants = file.variants.iter().filter_map(|variant| variant.name.as_deref());
        for chosen in [vec![]].into_iter().chain(variants.map(|variant| vec![variant])) {
            let checked = compile(&layer.dialect, file.clone(), &chosen).and_then(|d| d.check());
            checked.map_err(|flaw| layer.blame(flaw))?;
        }
        translation::Translation::new(&file.translate).check().map_err(|flaw| layer.blame(flaw))?;
        for file in [&file].into_iter().chain(&file.variants) {
            listing::Format::check(&file.listing).map_err(|flaw| layer.blame(flaw))?;
        }
        Ok(())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.layers.iter().any(|layer| layer.dialect == name)
    }

    /// Each dialect once, in the order of the files.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        for layer in &self.layers {
            if !names.contains(&layer.dialect.as_str()) {
                names.push(&layer.dialect);
            }
        }
        names
    }

    pub(crate) fn no_such_dialect(&self) -> String {
        format!("no such dialect; there are {}", self.names().join(", "))
    }

    /// All the files that make up dialect `name`, laid over one another.
    pub(crate) fn merged(&self, name: &str) -> RuleFile {
        let mut files: Vec<RuleFile> = Vec::new();
        let mut visited = vec![name.to_owned()];
        while let Some(dialect) = visited.last().cloned() {
            let mut base = None;
            for layer in self.layers.iter().rev().filter(|layer| layer.dialect == dialect) {
                let file = layer.file();
                // A user's file that takes a built-in name, and does not extend it, replaces it.
                let is_first = file.extends.as_ref() != Some(&dialect);
                base = file.extends.clone();
                files.push(file);
                if is_first {
                    break;
                }
            }
            match base.filter(|base| !visited.contains(base)) {
                Some(base) => visited.push(base),
                None => break,
            }
        }
        let mut merged = files.pop().unwrap_or_default();
        files.into_iter().rev().for_each(|later| merged.merge(later));
        merged
    }

    /// Compiles what `merged` gave for `name`, with the variants `chosen`.
    pub(crate) fn dialect(&self, name: &str, file: RuleFile, chosen: &[&str]) -> Result<Dialect> {
        let checked = compile(name, file, chosen).and_then(|dialect| {
            // Loading checks a file in its own dialect, but it may break one that extends that.
            if !self.layers.iter().all(Layer::is_builtin) {
                dialect.instructions.check(&dialect.registers)?;
            }
            Ok(dialect)
        });
        checked.map_err(|flaw| {
            let mut layers = self.layers.iter().rev();
            match layers.find(|layer| !layer.is_builtin() || layer.dialect == name) {
                Some(layer) => layer.blame(flaw),
                None => Error::Usage(format!("{name}: {}", self.no_such_dialect())),
            }
        })
    }
}

fn compile(name: &str, mut file: RuleFile, chosen: &[&str]) -> std::result::Result<Dialect, Flaw> {
    let mut listed = chosen.to_vec();
    // Merging put the later files' variants first.
    for variant in std::mem::take(&mut file.variants).into_iter().rev() {
        if variant.name.as_deref().is_some_and(|name| chosen.contains(&name)) {
            listed.retain(|name| {
                variant.detect.unlisted != Some(true) || variant.name.as_deref() != Some(name)
            });
            file.merge(variant);
        }
    }
    Dialect::compile([&[name], &listed[..]].concat().join("+"), file)
}
