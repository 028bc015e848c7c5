//! One rule file, built in or added. A built-in one stays packed until a run needs it, and so does
//! each of its variants: most runs use one dialect, and none of its variants.

use super::schema::{Detect, RuleFile, VariantHeading};
use super::{Flaw, yaml};
use crate::{Error, Result};
use std::borrow::Cow;

/// What `build.rs` makes of a file in rules/.
struct Builtin {
    name: &'static str,
    extends: Option<&'static str>,
    text: &'static str,
    detect: &'static [u8],
    /// The file without its variants and its examples.
    packed: &'static [u8],
    /// The heading of each variant, and all of it.
    variants: &'static [(&'static [u8], &'static [u8])],
}

static BUILTIN: &[Builtin] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// Without a name of its own, it is laid over the dialect that it extends.
#[derive(Clone)]
pub(crate) struct Layer {
    pub dialect: String,
    pub extends: Option<String>,
    pub origin: String,
    pub text: Cow<'static, str>,
    pub detect: Detect,
    parsed: Parsed,
}

#[derive(Clone)]
enum Parsed {
    Builtin(&'static Builtin),
    Added { file: Box<RuleFile>, variants: Vec<RuleFile> },
}

/// A set of rules that is laid over its dialect only for some texts.
pub(crate) struct Variant<'l> {
    pub heading: VariantHeading,
    rules: VariantRules<'l>,
}

enum VariantRules<'l> {
    Packed(&'static [u8]),
    Parsed(&'l RuleFile),
}

fn unpack<T: serde::Deserialize<'static>>(bytes: &'static [u8]) -> T {
    postcard::from_bytes(bytes).expect("packed by the build")
}

impl Layer {
    pub fn builtin() -> impl Iterator<Item = Layer> {
        BUILTIN.iter().map(|builtin| Layer {
            dialect: builtin.name.to_owned(),
            extends: builtin.extends.map(str::to_owned),
            origin: ["rules/", builtin.name, ".yaml"].concat(),
            text: Cow::Borrowed(builtin.text),
            detect: unpack(builtin.detect),
            parsed: Parsed::Builtin(builtin),
        })
    }

    /// `file` is what `text` has been parsed to.
    pub fn added(origin: &str, text: &str, mut file: RuleFile) -> Self {
        let variants = std::mem::take(&mut file.variants);
        Layer {
            dialect: file.name.clone().or_else(|| file.extends.clone()).unwrap_or_default(),
            extends: file.extends.clone(),
            origin: origin.to_owned(),
            text: Cow::Owned(text.to_owned()),
            detect: file.detect.clone(),
            parsed: Parsed::Added { file: Box::new(file), variants },
        }
    }

    /// The file without its variants.
    pub fn file(&self) -> RuleFile {
        match &self.parsed {
            Parsed::Builtin(builtin) => unpack(builtin.packed),
            Parsed::Added { file, .. } => (**file).clone(),
        }
    }

    pub fn variants(&self) -> Vec<Variant<'_>> {
        let packed = |&(heading, rules)| Variant {
            heading: unpack(heading),
            rules: VariantRules::Packed(rules),
        };
        let parsed = |rules| Variant {
            heading: VariantHeading::of(rules),
            rules: VariantRules::Parsed(rules),
        };
        match &self.parsed {
            Parsed::Builtin(builtin) => builtin.variants.iter().map(packed).collect(),
            Parsed::Added { variants, .. } => variants.iter().map(parsed).collect(),
        }
    }

    /// The file with its variants and its examples.
    pub fn file_as_written(&self) -> Result<RuleFile> {
        yaml::parse(&self.origin, &self.text)
    }

    pub fn is_builtin(&self) -> bool {
        matches!(self.parsed, Parsed::Builtin(_))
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

    pub(super) fn blame(&self, flaw: Flaw) -> Error {
        let (file, line) = (self.origin.clone(), self.line_of(&flaw.at));
        Error::Rules { file, line, cause: flaw.to_string() }
    }
}

impl Variant<'_> {
    pub fn file(&self) -> RuleFile {
        match self.rules {
            VariantRules::Packed(bytes) => unpack(bytes),
            VariantRules::Parsed(file) => file.clone(),
        }
    }
}
