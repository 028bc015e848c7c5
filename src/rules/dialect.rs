//! A rule file as it runs: merged with what it extends, and compiled.

use super::Flaw;
use super::branches::Branches;
use super::convention::Convention;
use super::directives::{Directives, Optional, SectionKind};
use super::effects::Effects;
use super::facts::Facts;
use super::glob::Globs;
use super::instructions::Instructions;
use super::kernels::{Count, Tuples};
use super::macros::WrittenMacros;
use super::pattern::{Hints, Pattern};
use super::registers::{RegisterId, Registers};
use super::schema::{self, Declared, NamedBy, RuleFile};
use super::ssa::Ssa;
use super::threads::Threads;
use crate::bytes::{ByteSet, has_byte_in};

pub struct Dialect {
    /// With its variants, as in `x86+intel`.
    pub name: String,
    pub syntax: Syntax,
    pub registers: Registers,
    /// Fixed names, each with the registers that it may stand for.
    pub stand_ins: Vec<(RegisterId, Vec<RegisterId>)>,
    pub tuples: Option<Tuples>,
    pub threads: Option<Threads>,
    pub counts: Vec<Count>,
    pub document: Option<schema::kernels::Document>,
    pub declared: Option<Declared>,
    pub convention: Option<Convention>,
    pub instructions: Instructions,
    pub branches: Branches,
    pub effects: Effects,
    pub directives: Directives,
    pub optional_sections: [(Globs, Optional); 3],
    pub exception_sections: Globs,
    pub plain_sections: Globs,
    unordered_sections: Globs,
    record_sections: Globs,
    pub labels: Labels,
    pub macros: WrittenMacros,
    pub ssa: Option<Ssa>,
    pub symbols: Vec<SymbolFamily>,
    /// Of the families that hold for a whole file.
    pub symbol_hints: Hints,
    /// A pattern, and what to put in place of its match; `None` drops the line.
    pub rewrites: Vec<(Pattern, Option<String>)>,
    pub facts: Facts,
}

pub struct Syntax {
    pub comments: Vec<String>,
    pub line_comments: Vec<String>,
    pub separators: Vec<String>,
    /// A `;` is a separator, and starts nothing longer.
    pub ends_at_semicolon: bool,
    pub blocks: bool,
    pub raw_strings: bool,
    pub single_quotes: bool,
    pub ignore_case: bool,
    pub destination_last: bool,
    pub register_sigil: String,
    pub register_suffixes: bool,
    pub any_suffix: bool,
    pub group_sign: String,
    pub memory_bracket: u8,
    pub guard: Option<u8>,
    pub prefixes: Globs,
    pub symbol_after: Globs,
    pub symbol_prefix: String,
    pub keywords: Vec<String>,
    pub writeback: bool,
    pub merging: Vec<String>,
    pub zeroing: Option<String>,
    pub mask_class: Option<String>,
    pub integers: bool,
    pub verbatim: Globs,
    pub optional_zero: bool,
    /// The `byte` flags of each byte.
    pub classes: [u16; 256],
    /// The bytes that are `SPECIAL`.
    pub specials: ByteSet<6>,
    /// Those, and the signs of labels, assignments and directives.
    pub not_plain: ByteSet<9>,
}

/// Flags that say what a byte can be.
pub mod byte {
    pub const SPACE: u16 = 1;
    pub const WORD: u16 = 2;
    pub const WORD_START: u16 = 4;
    /// It may end a statement, or start a string or a comment.
    pub const SPECIAL: u16 = 8;
    pub const IMMEDIATE: u16 = 16;
    /// It is a token by itself wherever it stands outside a word.
    pub const SIGN: u16 = 32;
    /// It may start a token that changes the meaning of a later register: the `-` of a range, or one
    /// of `symbol_after`.
    pub const CONTEXT: u16 = 64;
    /// It may follow a symbol, as `@` does in `x1@PLT`.
    pub const AFTER_SYMBOL: u16 = 128;
    /// It may start a guard or a prefix.
    pub const PREFIX: u16 = 256;
}

pub struct Labels {
    pub local: Globs,
    pub constants: Globs,
    pub pools: Globs,
    pub anchors: Globs,
    pub positions: Globs,
    pub parts: Globs,
    pub functions: Globs,
    pub outlined: Globs,
    pub bounds: Globs,
    pub descriptors: String,
    pub equates: Globs,
    pub numeric: bool,
    pub scoped: bool,
    pub incomplete: bool,
    pub stems: bool,
    pub prefix: String,
    pub constant_prefix: String,
}

impl Labels {
    /// A local label that is no constant, and so has no name outside its function.
    pub fn is_code(&self, name: &[u8]) -> bool {
        self.local.matches(name) && !self.constants.matches(name)
    }

    /// Of the names that start with a digit, only a plain number can be found again, as `1f`.
    pub fn is_local(&self, name: &[u8]) -> bool {
        let is_number = matches!(name, [b'0'] | [b'1'..=b'9', ..]);
        self.numeric && is_number && name.iter().all(u8::is_ascii_digit) || self.local.matches(name)
    }
}

pub struct SymbolFamily {
    pub pattern: Pattern,
    pub each: Option<Pattern>,
    pub component: bool,
    pub defined: bool,
    pub internal: bool,
    pub by: NamedBy,
}

impl Dialect {
    /// Text that names no section is code, or declarations.
    pub fn section_kind(&self, name: &[u8]) -> SectionKind {
        match name {
            _ if self.record_sections.matches(name) => SectionKind::Records,
            _ if name.is_empty() || self.unordered_sections.matches(name) => SectionKind::Plain,
            _ => SectionKind::Table,
        }
    }

    /// The result is boxed: a `Dialect` is large, and moving it through the stack costs page faults
    /// at start-up.
    pub fn compile(name: String, mut file: RuleFile) -> Result<Box<Self>, Flaw> {
        let instructions = Instructions::compile(&mut file);
        let effects = Effects::new(std::mem::take(&mut file.effects));
        let macros = WrittenMacros(std::mem::take(&mut file.macros), file.syntax.clone());
        let file = &file;
        let registers = Registers::compile(file)?;
        let (labels, sections) = (&file.labels, &file.sections);
        let line_pattern = |rule: &schema::Rewrite| Pattern::new(&rule.pattern, &rule.hint, false);
        let drops = file.drop.iter().map(|rule| (line_pattern(rule), None));
        let rewrites =
            file.rewrite.iter().map(|rule| (line_pattern(rule), Some(rule.with.clone())));
        let family = |family: &schema::SymbolFamily| SymbolFamily {
            pattern: Pattern::new(&family.pattern, &family.hint, true),
            each: family.each.as_ref().map(|each| Pattern::new(each, "", false)),
            component: family.component,
            defined: family.defined || family.internal,
            internal: family.internal,
            by: family.by,
        };
        let stand_in = |(name, meant): (&String, &String)| {
            let own = registers.find(name.as_bytes());
            Ok((own.ok_or_else(|| Flaw::new(name, "no such register"))?, registers.list(meant)?))
        };
        let counts = file.counts.iter().map(|count| Count::compile(count, &registers));
        Ok(Box::new(Dialect {
            stand_ins: file.stand_ins.iter().map(stand_in).collect::<Result<_, Flaw>>()?,
            name,
            syntax: Syntax::compile(&file.syntax)?,
            tuples: file.tuples.as_ref().map(|it| Tuples::compile(it, &registers)).transpose()?,
            threads: Threads::compile(file, &registers)?,
            counts: counts.collect::<Result<_, _>>()?,
            document: file.document.clone(),
            declared: file.declared.clone(),
            convention: Convention::compile(file, &registers)?,
            instructions,
            branches: Branches::compile(file)?,
            effects,
            directives: Directives::compile(file),
            optional_sections: [
                (Globs::new(&sections.debug), Optional::Debug),
                (Globs::new(&sections.frames), Optional::Frames),
                (Globs::new(&sections.banners), Optional::Banners),
            ],
            plain_sections: Globs::new(&sections.plain),
            unordered_sections: Globs::new(&sections.unordered),
            record_sections: Globs::new(&sections.records),
            exception_sections: Globs::new(&sections.exceptions),
            labels: Labels {
                local: Globs::new(&labels.local),
                constants: Globs::new(&labels.constants),
                pools: Globs::new(&labels.pools),
                anchors: Globs::new(&labels.anchors),
                positions: Globs::new(&labels.positions),
                parts: Globs::new(&labels.parts),
                outlined: Globs::new(&labels.outlined),
                bounds: Globs::new(&labels.bounds),
                descriptors: labels.descriptors.clone(),
                functions: Globs::new(&labels.functions),
                equates: Globs::new(&labels.equates),
                scoped: labels.scoped.unwrap_or(false),
                numeric: labels.numeric.unwrap_or(false),
                incomplete: labels.incomplete.unwrap_or(false),
                stems: labels.stems.unwrap_or(true),
                prefix: labels.prefix.clone().unwrap_or_else(|| ".L_".into()),
                constant_prefix: labels.constant_prefix.clone().unwrap_or_else(|| ".LC_".into()),
            },
            macros,
            ssa: Ssa::compile(file)?,
            symbols: file.symbols.iter().map(family).collect(),
            symbol_hints: Hints::new(
                file.symbols.iter().filter(|f| f.by != NamedBy::Function).map(|f| &*f.hint),
            ),
            rewrites: drops.chain(rewrites).collect(),
            facts: Facts::compile(&file.analysis),
            registers,
        }))
    }

    /// The register that `name` spells, with its sigil.
    pub fn register(&self, name: &[u8]) -> Option<RegisterId> {
        self.registers.find(name.strip_prefix(self.syntax.register_sigil.as_bytes())?)
    }

    /// Whether it has machine registers, and does not say what other code does with them.
    pub fn lacks_convention(&self) -> bool {
        self.convention.is_none() && self.registers.lane_count() > 0
    }

    /// Compiles what a run would leave until it needs it.
    pub fn check(&self) -> Result<(), Flaw> {
        self.instructions.check(&self.registers)?;
        self.macros.check(&self.registers)?;
        self.effects.spellings.iter().try_for_each(|(pattern, _)| pattern.check())?;
        let families = self.symbols.iter().flat_map(|one| one.each.iter().chain([&one.pattern]));
        families
            .chain(self.rewrites.iter().chain(&self.facts.alignment).map(|(pattern, _)| pattern))
            .chain(self.ssa.iter().flat_map(Ssa::patterns))
            .chain(&self.effects.unless)
            .chain(self.threads.iter().flat_map(Threads::patterns))
            .chain(self.facts.recorded().patterns())
            .try_for_each(Pattern::check)
    }
}

/// Whether the byte can stand inside a name or a number.
pub fn is_word_byte(value: u8) -> bool {
    value.is_ascii_alphanumeric() || matches!(value, b'_' | b'.' | b'$' | 0x80..)
}

impl Syntax {
    pub(super) fn compile(written: &schema::Syntax) -> Result<Self, Flaw> {
        let list = |words: &str| words.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let optional_list = |words: &Option<String>| list(words.as_deref().unwrap_or(""));
        let memory_bracket = match written.memory_bracket.unwrap_or('[') {
            bracket @ ('[' | '(') => bracket as u8,
            _ => return Err(Flaw::new("memory_bracket", "must be '[' or '('")),
        };
        let guard = written.guard.map(|sign| u8::try_from(sign).ok().filter(u8::is_ascii));
        let mut syntax = Syntax {
            comments: optional_list(&written.comments),
            line_comments: optional_list(&written.line_comments),
            separators: optional_list(&written.separator),
            ends_at_semicolon: false,
            blocks: written.blocks.unwrap_or(false),
            raw_strings: written.raw_strings.unwrap_or(false),
            single_quotes: written.single_quotes.unwrap_or(false),
            ignore_case: written.ignore_case.unwrap_or(false),
            destination_last: written.destination_last.unwrap_or(false),
            register_sigil: written.register_sigil.clone().unwrap_or_default(),
            register_suffixes: written.register_suffixes.unwrap_or(false),
            group_sign: written.group_sign.clone().unwrap_or_else(|| ", ".into()),
            any_suffix: written.any_suffix.unwrap_or(false),
            memory_bracket,
            guard: guard.map(|sign| sign.ok_or(Flaw::new("guard", "must be ASCII"))).transpose()?,
            prefixes: Globs::new(&written.prefixes),
            symbol_after: Globs::new(&written.symbol_after),
            symbol_prefix: written.symbol_prefix.clone().unwrap_or_default(),
            keywords: list(&written.keywords),
            writeback: written.writeback.unwrap_or(false),
            merging: list(&written.merging),
            zeroing: written.zeroing.clone(),
            mask_class: written.mask_class.clone(),
            integers: written.integers.unwrap_or(false),
            verbatim: Globs::new(&written.verbatim),
            optional_zero: written.optional_zero.unwrap_or(false),
            classes: [0; 256],
            specials: ByteSet::new(b""),
            not_plain: ByteSet::new(b""),
        };
        syntax.classify_bytes(written.immediate_sigils.as_deref().unwrap_or(""));
        for sign in written.name_signs.iter().flat_map(|signs| signs.bytes()) {
            if syntax.classes[usize::from(sign)] != 0 {
                return Err(Flaw::new("name_signs", "one of them has another meaning"));
            }
            syntax.classes[usize::from(sign)] = byte::WORD | byte::WORD_START;
        }
        syntax.classes = std::array::from_fn(|value| syntax.lexer_class(value as u8));
        Ok(syntax)
    }

    /// The class of a byte, with the flags that spare the lexer a closer look.
    fn lexer_class(&self, value: u8) -> u16 {
        let class = self.classes[usize::from(value)];
        let may_open = || {
            b"\"'/".contains(&value) || self.comments.iter().any(|sign| sign.as_bytes()[0] == value)
        };
        let is_sign = value.is_ascii_punctuation() && class & byte::WORD_START == 0 && !may_open();
        let is_prefix = Some(value) == self.guard
            || self.prefixes.may_start_with(value)
            || self.prefixes.may_start_with(value.to_ascii_lowercase());
        let flag = |flag: u16, is_set: bool| if is_set { flag } else { 0 };
        class
            | flag(byte::SIGN, is_sign)
            | flag(byte::CONTEXT, value == b'-' || self.symbol_after.may_start_with(value))
            | flag(byte::AFTER_SYMBOL, matches!(value, b'@' | b'(' | b'['))
            | flag(byte::PREFIX, is_prefix)
    }

    fn classify_bytes(&mut self, immediate_sigils: &str) {
        for (value, class) in (0..=u8::MAX).zip(&mut self.classes) {
            *class = match value {
                b' ' | b'\t' | b'\r' | 0x0B | 0x0C => byte::SPACE,
                b'0'..=b'9' => byte::WORD,
                _ if is_word_byte(value) => byte::WORD | byte::WORD_START,
                b'%' => byte::WORD_START,
                b'\n' | b'"' | b'\'' | b'/' => byte::SPECIAL,
                b'{' | b'}' | b'(' | b')' | b'=' if self.blocks => byte::SPECIAL,
                _ => 0,
            };
        }
        for sigil in immediate_sigils.bytes() {
            let class = &mut self.classes[usize::from(sigil)];
            *class = *class & !byte::WORD_START | byte::IMMEDIATE;
        }
        for sign in self.comments.iter().chain(&self.separators) {
            self.classes[usize::from(sign.as_bytes()[0])] |= byte::SPECIAL;
        }
        let specials = (0..=u8::MAX).filter(|&value| self.is(value, byte::SPECIAL));
        let specials: Vec<u8> = specials.collect();
        let signs = self.comments.iter().chain(&self.separators);
        self.ends_at_semicolon = signs.filter(|sign| sign.starts_with(';')).count() == 1
            && self.separators.iter().any(|sign| sign == ";");
        self.specials = ByteSet::new(&specials);
        self.not_plain = ByteSet::new(&[&specials[..], b":=."].concat());
    }

    pub fn is(&self, value: u8, flags: u16) -> bool {
        self.classes[usize::from(value)] & flags != 0
    }

    /// Where a register's name would end in `word`.
    #[inline]
    pub fn suffix_start(&self, word: &[u8]) -> usize {
        let has_suffix = self.register_suffixes && has_byte_in(word, b'.', b'.');
        has_suffix.then(|| memchr::memchr(b'.', word)).flatten().unwrap_or(word.len())
    }

    #[inline]
    pub fn is_prefix(&self, word: &[u8]) -> bool {
        self.prefixes.matches(word)
            || self.ignore_case
                && word.first().is_some_and(u8::is_ascii_uppercase)
                && self.prefixes.matches(&word.to_ascii_lowercase())
    }

    /// What starts a comment in the output.
    pub fn comment_sign(&self) -> &str {
        self.comments.first().map_or("#", String::as_str)
    }
}
