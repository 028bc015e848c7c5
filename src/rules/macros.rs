//! The `macros` section of a rule file as it runs. It is compiled only for a text that has macros.

use super::Flaw;
use super::dialect::Syntax;
use super::glob::Globs;
use super::lanes::LaneSet;
use super::pattern::Pattern;
use super::registers::Registers;
use super::schema;

/// What the first word of a statement does.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Keyword {
    If,
    ElseIf,
    Else,
    EndIf,
    Define,
    Macro,
    EndMacro,
    Repeat,
    EndRepeat,
    Alias,
    Include,
    Declaration,
    FunctionStart,
    FunctionEnd,
    Aside,
}

/// The section as written, with the syntax that it adds to.
pub struct WrittenMacros(pub schema::macros::Macros, pub schema::Syntax);

pub struct Keywords {
    heads: [(Globs, Keyword); 15],
    pub labels: Globs,
    pub instructions: Globs,
    pub directives: Globs,
    pub operands: Globs,
    pub addresses: Globs,
    pub private: Option<Pattern>,
    pub also_saved: LaneSet,
    pub other_platform: Globs,
    pub other_machine: Globs,
    pub frameless: Option<Pattern>,
    /// The dialect's syntax, with the preprocessor's comments.
    pub preprocessed: Syntax,
}

impl WrittenMacros {
    /// Whether the rules say enough for a text with macros to be read. A dialect inherits most of
    /// the section, and only its own `operands` show that it was meant to.
    pub fn are_described(&self) -> bool {
        !self.0.operands.trim().is_empty()
    }

    pub fn are_always_read(&self) -> bool {
        self.0.always == Some(true)
    }

    /// Whether `word` is a macro that starts or ends a function.
    pub fn bounds_function(&self, word: &[u8]) -> bool {
        [&self.0.function_start, &self.0.function_end]
            .iter()
            .any(|all| Globs::new(all).matches(word))
    }

    pub fn check(&self, registers: &Registers) -> Result<(), Flaw> {
        let Keywords { private, frameless, .. } = self.compile(registers)?;
        private.iter().chain(&frameless).try_for_each(Pattern::check)
    }

    pub fn compile(&self, registers: &Registers) -> Result<Keywords, Flaw> {
        let pattern = |written: &String| Pattern::new(written, "", false);
        let WrittenMacros(words, syntax) = self;
        let comments = format!("{} {}", syntax.comments.as_deref().unwrap_or(""), words.comments);
        let heads = [
            (&words.r#if, Keyword::If),
            (&words.else_if, Keyword::ElseIf),
            (&words.r#else, Keyword::Else),
            (&words.end_if, Keyword::EndIf),
            (&words.define, Keyword::Define),
            (&words.r#macro, Keyword::Macro),
            (&words.end_macro, Keyword::EndMacro),
            (&words.repeat, Keyword::Repeat),
            (&words.end_repeat, Keyword::EndRepeat),
            (&words.alias, Keyword::Alias),
            (&words.include, Keyword::Include),
            (&words.declarations, Keyword::Declaration),
            (&words.function_start, Keyword::FunctionStart),
            (&words.function_end, Keyword::FunctionEnd),
            (&words.asides, Keyword::Aside),
        ];
        Ok(Keywords {
            heads: heads.map(|(words, keyword)| (Globs::new(words), keyword)),
            labels: Globs::new(&words.labels),
            instructions: Globs::new(&words.instructions),
            directives: Globs::new(&words.directives),
            operands: Globs::new(&words.operands),
            addresses: Globs::new(&words.addresses),
            private: words.private.as_ref().map(pattern),
            also_saved: registers.lane_set(words.also_saved.as_deref().unwrap_or(""))?,
            frameless: words.frameless.as_ref().map(pattern),
            other_platform: Globs::new(&words.other_platform),
            other_machine: Globs::new(&words.other_machine),
            preprocessed: Syntax::compile(&schema::Syntax {
                comments: Some(comments),
                ..syntax.clone()
            })?,
        })
    }
}

impl Keywords {
    /// A directive may be in upper case. The name of a macro has one spelling.
    pub fn get(&self, word: &[u8]) -> Option<Keyword> {
        let lower = word.starts_with(b".").then(|| word.to_ascii_lowercase());
        let word = lower.as_deref().unwrap_or(word);
        self.heads.iter().find(|(globs, _)| globs.matches(word)).map(|&(_, keyword)| keyword)
    }
}
