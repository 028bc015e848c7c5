//! The catalogue of rule files: the built-in ones, and those a user adds.

pub(crate) mod branches;
pub(crate) mod convention;
pub(crate) mod dialect;
pub(crate) mod directives;
pub(crate) mod effects;
mod engine;
pub(crate) mod facts;
pub(crate) mod glob;
pub(crate) mod instructions;
pub(crate) mod kernels;
pub(crate) mod lanes;
mod layer;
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
pub(crate) use layer::{Layer, Variant};
use schema::{Merge, RuleFile, VariantHeading};
use std::io::Read;
use std::path::Path;

const FORMAT_VERSION: u32 = 1;
/// Loading compiles every pattern once with each variant.
const MAX_VARIANTS: usize = 16;
const MAX_PATTERNS: usize = 256;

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

/// The dialects that a run can choose from.
#[derive(Clone)]
pub struct Rules {
    pub(crate) layers: Vec<Layer>,
}

impl Rules {
    /// The rule files that are part of the binary.
    pub fn builtin() -> Self {
        Rules { layers: Layer::builtin().collect() }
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
        let layer = Layer::added(origin, text, file.clone());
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
        let (file, variants) = (self.merged(&layer.dialect), self.variants(&layer.dialect));
        let names = variants.iter().map(|variant| vec![variant.heading.name.as_str()]);
        for chosen in [vec![]].into_iter().chain(names) {
            let checked = self.compile(&layer.dialect, &chosen).and_then(|d| d.check());
            checked.map_err(|flaw| layer.blame(flaw))?;
        }
        translation::Translation::new(&file.translate).check().map_err(|flaw| layer.blame(flaw))?;
        for file in [file].into_iter().chain(variants.iter().map(Variant::file)) {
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

    /// The files that make up dialect `name`, each before those that it is laid over.
    fn layers_of<'r>(&'r self, name: &'r str) -> Vec<&'r Layer> {
        let (mut layers, mut visited) = (Vec::new(), vec![name]);
        while let Some(&dialect) = visited.last() {
            let mut base = None;
            for layer in self.layers.iter().rev().filter(|layer| layer.dialect == dialect) {
                layers.push(layer);
                base = layer.extends.as_deref();
                // A user's file that takes a built-in name, and does not extend it, replaces it.
                if base != Some(dialect) {
                    break;
                }
            }
            match base.filter(|base| !visited.contains(base)) {
                Some(base) => visited.push(base),
                None => break,
            }
        }
        layers
    }

    /// The files of dialect `name`, laid over one another, without their variants.
    pub(crate) fn merged(&self, name: &str) -> RuleFile {
        let mut layers = self.layers_of(name);
        let mut merged = layers.pop().map(Layer::file).unwrap_or_default();
        layers.into_iter().rev().for_each(|later| merged.merge(later.file()));
        merged
    }

    /// The variants of dialect `name`, each before those that it is laid over.
    pub(crate) fn variants<'r>(&'r self, name: &'r str) -> Vec<Variant<'r>> {
        self.layers_of(name).into_iter().flat_map(Layer::variants).collect()
    }

    /// Compiles dialect `name` with the variants `chosen`.
    pub(crate) fn dialect(&self, name: &str, chosen: &[&str]) -> Result<Box<Dialect>> {
        let checked = self.compile(name, chosen).and_then(|dialect| {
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

    fn compile(&self, name: &str, chosen: &[&str]) -> std::result::Result<Box<Dialect>, Flaw> {
        let (mut file, mut listed) = (self.merged(name), chosen.to_vec());
        for variant in self.variants(name).iter().rev() {
            let VariantHeading { name, detect, .. } = &variant.heading;
            if chosen.contains(&name.as_str()) {
                listed.retain(|other| detect.unlisted != Some(true) || other != name);
                file.merge(variant.file());
            }
        }
        Dialect::compile([&[name], &listed[..]].concat().join("+"), file)
    }
}
