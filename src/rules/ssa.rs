//! The rules of a syntax in single-assignment form, as they run.

use super::Flaw;
use super::directives::Optional;
use super::glob::Globs;
use super::pattern::Pattern;
use super::schema::{Rewrite, RuleFile};

pub struct Ssa {
    pub value_sigil: u8,
    pub symbol_sigils: Vec<u8>,
    pub numbered_sigils: Vec<u8>,
    pub comment: u8,
    pub mnemonic_prefix: String,
    pub raw_strings: bool,
    pub statements: Globs,
    pub outer_results: Globs,
    pub symbol_prefixes: Vec<String>,
    pub placed: Globs,
    pub keywords: Globs,
    pub declarations: Globs,
    pub blocks: Globs,
    pub block_addresses: Globs,
    pub continuations: Globs,
    pub private: Globs,
    pub internal: Globs,
    pub distinct: Globs,
    pub types: Globs,
    pub removable: Globs,
    pub annotations: Globs,
    pub names: Globs,
    pub debug_operands: Globs,
    pub debug_fields: Globs,
    keep: Vec<Pattern>,
    pub kept_comments: Vec<String>,
    optional: Vec<(Pattern, Optional)>,
    /// A pattern, and the name of a definition that it matches.
    pub definitions: Vec<(Pattern, String)>,
    instructions: Vec<(Globs, Instruction)>,
    usual: Instruction,
}

pub struct Instruction {
    pub stem: Vec<Part>,
    /// What each block that it mentions is to it. The last word stands for all further ones.
    pub targets: Vec<String>,
    pub stores: bool,
}

/// One part of a result's stem.
#[derive(Eq, PartialEq)]
pub enum Part {
    Text(String),
    Mnemonic,
    Word,
    Type,
    Constants,
    Numbers,
    Source,
    Callee,
    Stored,
}

impl Ssa {
    /// `None` for a dialect of assembly.
    pub fn compile(file: &RuleFile) -> Result<Option<Self>, Flaw> {
        let written = &file.ssa;
        let Some(values) = &written.values else { return Ok(None) };
        let sigils = |sigils: &Option<String>| sigils.clone().unwrap_or_default().into_bytes();
        let sign = |key: &str, sign: &str| match sign.trim().as_bytes() {
            [sign] if sign.is_ascii_punctuation() => Ok(*sign),
            _ => Err(Flaw::new(key, "must be one punctuation mark in a file with `ssa`")),
        };
        let pattern = |rule: &Rewrite| Pattern::new(&rule.pattern, &rule.hint, false);
        let debug = written.debug.iter().map(|rule| (pattern(rule), Optional::Debug));
        let banners = written.banners.iter().map(|rule| (pattern(rule), Optional::Banners));
        let mut instructions = Vec::new();
        for entry in &written.instructions {
            let compiled = Instruction::new(entry.stem.as_deref(), &entry.targets, entry.stores)?;
            instructions.push((Globs::new(&entry.names), compiled));
        }
        Ok(Some(Ssa {
            value_sigil: sign("values", values)?,
            symbol_sigils: sigils(&written.symbols),
            numbered_sigils: sigils(&written.numbered),
            comment: sign("comments", file.syntax.comments.as_deref().unwrap_or(""))?,
            mnemonic_prefix: written.mnemonic_prefix.clone().unwrap_or_default(),
            raw_strings: file.syntax.raw_strings.unwrap_or(false),
            statements: Globs::new(&written.statements),
            outer_results: Globs::new(&written.outer_results),
            symbol_prefixes: written.symbol_prefixes.split_whitespace().map(Into::into).collect(),
            placed: Globs::new(&written.placed),
            keywords: Globs::new(&file.syntax.keywords),
            declarations: Globs::new(&written.declarations),
            blocks: Globs::new(&written.blocks),
            block_addresses: Globs::new(&written.block_addresses),
            continuations: Globs::new(&written.continuations),
            private: Globs::new(&written.private),
            internal: Globs::new(&written.internal),
            distinct: Globs::new(&written.distinct),
            types: Globs::new(&written.types),
            removable: Globs::new(&written.removable),
            annotations: Globs::new(&written.annotations),
            names: Globs::new(&written.names),
            debug_operands: Globs::new(&written.debug_operands),
            debug_fields: Globs::new(&written.debug_fields),
            keep: written.keep.iter().map(pattern).collect(),
            kept_comments: written.kept_comments.clone(),
            optional: debug.chain(banners).collect(),
            definitions: written.definitions.iter().map(|r| (pattern(r), r.with.clone())).collect(),
            instructions,
            usual: Instruction::new(None, "", false)?,
        }))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let optional = self.optional.iter().map(|(pattern, _)| pattern);
        optional.chain(&self.keep).chain(self.definitions.iter().map(|(pattern, _)| pattern))
    }

    pub fn optional(&self, statement: &[u8]) -> Option<Optional> {
        let found = self.optional.iter().find(|(pattern, _)| pattern.find(statement, 0).is_some());
        found.map(|&(_, kind)| kind).filter(|_| !self.is_kept(statement))
    }

    /// Whether the statement stays, with its debug operands, whatever else the rules say.
    pub fn is_kept(&self, statement: &[u8]) -> bool {
        self.keep.iter().any(|pattern| pattern.find(statement, 0).is_some())
    }

    pub fn instruction(&self, mnemonic: &[u8]) -> &Instruction {
        let found = self.instructions.iter().find(|(names, _)| names.matches(mnemonic));
        found.map_or(&self.usual, |(_, instruction)| instruction)
    }
}

impl Instruction {
    fn new(stem: Option<&str>, targets: &str, stores: bool) -> Result<Self, Flaw> {
        let part = |word: &str| match word {
            "<mnemonic>" => Ok(Part::Mnemonic),
            "<word>" => Ok(Part::Word),
            "<type>" => Ok(Part::Type),
            "<constants>" => Ok(Part::Constants),
            "<numbers>" => Ok(Part::Numbers),
            "<source>" => Ok(Part::Source),
            "<callee>" => Ok(Part::Callee),
            "<stored>" => Ok(Part::Stored),
            _ if word.starts_with('<') => Err(Flaw::new(word, "no such part of a stem")),
            _ => Ok(Part::Text(word.to_owned())),
        };
        let words = stem.unwrap_or("<mnemonic> <constants>").split_whitespace();
        Ok(Instruction {
            stem: words.map(part).collect::<Result<_, _>>()?,
            targets: targets.split_whitespace().map(str::to_owned).collect(),
            stores,
        })
    }
}
