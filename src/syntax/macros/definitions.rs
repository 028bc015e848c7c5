//! The macros that a file defines for itself, and what each may stand for.
//!
//! Where a definition stands, and under which condition, is ignored: a name counts as the most that
//! any of its definitions makes it.

use super::statements::first_word;
use crate::rules::Dialect;
use crate::rules::dialect::is_word_byte;
use crate::rules::macros::{Keyword, Keywords};
use rustc_hash::{FxHashMap, FxHashSet};

/// A chain of constants, each defined by the next, is followed this far.
const MAX_ROUNDS: usize = 32;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Meaning {
    /// A number or an address.
    Constant,
    /// Anything without a register, an instruction or data: labels and directives, say.
    Inert,
    Code,
}

#[derive(Default)]
pub struct Definitions {
    /// The names that are replaced wherever they stand.
    words: FxHashMap<Box<[u8]>, Meaning>,
    /// In lower case: the assembler's macros, which stand for a statement, and its aliases.
    statements: FxHashMap<Box<[u8]>, Meaning>,
    aliases: FxHashSet<Box<[u8]>>,
}

/// The definitions as they are read.
#[derive(Default)]
pub struct Bodies<'t> {
    /// Each name with its body, and whether it has parameters.
    pub words: Vec<(&'t [u8], &'t [u8], bool)>,
    /// The name of a macro, with each statement of its body.
    pub statements: Vec<(&'t [u8], &'t [u8])>,
    pub aliases: Vec<&'t [u8]>,
}

/// The words of a text as an assembler reads them, without a `$` that makes one an immediate.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = text.split(|&byte| !is_word_byte(byte));
    all.map(|word| word.strip_prefix(b"$").unwrap_or(word)).filter(|word| !word.is_empty())
}

/// The words of a text as a preprocessor reads them.
pub fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    all.filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit()))
}

fn is_register(dialect: &Dialect, word: &[u8]) -> bool {
    let registers = &dialect.registers;
    registers.find(word).or_else(|| registers.find(&word.to_ascii_lowercase())).is_some()
}

pub fn is_mnemonic(dialect: &Dialect, word: &[u8]) -> bool {
    let lower = dialect.syntax.ignore_case.then(|| word.to_ascii_lowercase());
    !dialect.instructions.opcodes(&dialect.registers, lower.as_deref().unwrap_or(word)).is_empty()
}

impl Definitions {
    /// `is_symbol` says whether the file defines or declares a word as a symbol.
    pub fn new(
        dialect: &Dialect,
        keywords: &Keywords,
        bodies: &Bodies,
        is_symbol: impl Fn(&[u8]) -> bool,
    ) -> Self {
        let lower = |name: &[u8]| Box::from(name.to_ascii_lowercase());
        let mut all = Definitions {
            words: bodies.words.iter().map(|word| (word.0.into(), Meaning::Constant)).collect(),
            statements: bodies
                .statements
                .iter()
                .map(|one| (lower(one.0), Meaning::Inert))
                .collect(),
            aliases: bodies.aliases.iter().map(|name| lower(name)).collect(),
        };
        // Each name starts as harmless as it can be, and grows until nothing changes.
        for _ in 0..MAX_ROUNDS {
            let mut has_grown = false;
            let mut grow = |known: Option<&mut Meaning>, meaning: Meaning| {
                if let Some(known) = known.filter(|known| **known < meaning) {
                    (*known, has_grown) = (meaning, true);
                }
            };
            for &(name, body, has_parameters) in &bodies.words {
                let is_constant = !has_parameters
                    && !is_register(dialect, name)
                    && all.is_expression(dialect, body, &is_symbol);
                let meaning = match is_constant {
                    _ if passes_on(keywords, name, body) => Meaning::Code,
                    true => Meaning::Constant,
                    false => all.of(dialect, keywords, body),
                };
                grow(all.words.get_mut(name), meaning);
            }
            for &(name, body) in &bodies.statements {
                let meaning = match passes_on(keywords, name, body) {
                    true => Meaning::Code,
                    false => all.of(dialect, keywords, body),
                };
                grow(all.statements.get_mut(&lower(name)), meaning);
            }
            if !has_grown {
                return all;
            }
        }
        all.words
            .values_mut()
            .chain(all.statements.values_mut())
            .for_each(|it| *it = Meaning::Code);
        all
    }

    /// Whether `body` has only numbers, symbols, constants and operators.
    fn is_expression(
        &self,
        dialect: &Dialect,
        body: &[u8],
        is_symbol: impl Fn(&[u8]) -> bool,
    ) -> bool {
        let is_term = |word: &[u8]| match self.words.get(word) {
            _ if is_register(dialect, word) || self.is_in(word) => false,
            Some(_) => true,
            None => word[0].is_ascii_digit() || word == b"." || is_symbol(word),
        };
        words(body).next().is_some()
            && words(body).all(is_term)
            && !body.iter().any(|byte| b",;:\\[]{}".contains(byte))
    }

    /// What a body that is no expression may stand for.
    fn of(&self, dialect: &Dialect, keywords: &Keywords, body: &[u8]) -> Meaning {
        let is_code = |word: &[u8]| match word {
            _ if self.has_code(word) || self.aliases.contains(&*word.to_ascii_lowercase()) => true,
            _ if keywords.instructions.matches(word) => false,
            _ => dialect.directives.get(word).width.is_some() || is_mnemonic(dialect, word),
        };
        let has_register = identifiers(body).any(|word| is_register(dialect, word));
        if has_register || words(body).any(is_code) { Meaning::Code } else { Meaning::Inert }
    }

    /// Whether the file defines `name` to stand for a register, an instruction or data.
    pub fn has_code(&self, name: &[u8]) -> bool {
        [self.words.get(name), self.statements.get(&*name.to_ascii_lowercase())]
            .contains(&Some(&Meaning::Code))
    }

    pub fn is_constant(&self, word: &[u8]) -> bool {
        self.words.get(word) == Some(&Meaning::Constant)
    }

    /// Whether a statement that starts with `head` is the use of a macro.
    pub fn replaces(&self, head: &[u8]) -> bool {
        self.statements.contains_key(&*head.to_ascii_lowercase())
            || identifiers(head).any(|word| self.words.contains_key(word))
    }

    /// Whether `text` has a name that stands for more than a constant.
    pub fn is_in(&self, text: &[u8]) -> bool {
        words(text).chain(identifiers(text)).any(|word| {
            self.words.get(word).is_some_and(|&meaning| meaning != Meaning::Constant)
                || self.aliases.contains(&*word.to_ascii_lowercase())
        })
    }
}

/// Whether `name` is trusted to emit nothing among a function's code, and yet `body` has a statement
/// that may be a macro from a header.
fn passes_on(keywords: &Keywords, name: &[u8], body: &[u8]) -> bool {
    let may_be_macro = |statement: &[u8]| {
        words(statement).next().is_some_and(|head| {
            !head.starts_with(b".")
                && !statement.trim_ascii_end().ends_with(b":")
                && keywords.get(head) != Some(Keyword::Aside)
        })
    };
    matches!(keywords.get(name), Some(Keyword::Aside | Keyword::FunctionEnd))
        && body.split(|&byte| byte == b';').any(may_be_macro)
}

/// The name, the parameters if there are any, and the body in the operands of a `#define`.
pub fn split_define(operands: &[u8]) -> (&[u8], Option<&[u8]>, &[u8]) {
    let (name, rest) = first_word(operands.trim_ascii_start());
    match rest.strip_prefix(b"(").zip(memchr::memchr(b')', rest)) {
        Some((inner, close)) => (name, Some(&inner[..close - 1]), &rest[close + 1..]),
        None => (name, None, rest),
    }
}

/// Globs for the names that the body of a `#define` pastes together with `##`.
pub fn pasted_by_preprocessor(parameters: &[u8], body: &[u8]) -> Vec<String> {
    let mut globs: Vec<String> = Vec::new();
    let (body, mut glob) = (String::from_utf8_lossy(body), String::new());
    let is_part = |sign: char| u8::try_from(sign).is_ok_and(is_word_byte);
    let as_glob = |word: &str| {
        let is_parameter = |part: &str| identifiers(parameters).any(|one| one == part.as_bytes());
        let parts = word.split('.').map(|part| if is_parameter(part) { "*" } else { part });
        parts.collect::<Vec<&str>>().join(".")
    };
    for (position, piece) in body.split("##").map(str::trim).enumerate() {
        let first = piece.split(|sign| !is_part(sign)).next().unwrap_or_default();
        if position > 0 {
            glob += &as_glob(first);
            globs.push(glob.clone());
        }
        if position == 0 || first.len() < piece.len() {
            glob = as_glob(piece.rsplit(|sign| !is_part(sign)).next().unwrap_or_default());
        }
    }
    // The preprocessor also replaces a parameter between dots, as in `.L.name`.
    let dotted = body.split(|sign| !is_part(sign)).filter(|word| word.contains('.')).map(as_glob);
    globs.extend(dotted.filter(|glob| glob.contains('*')));
    globs
}

/// Globs for the names in a statement of an assembler's macro that have a parameter in them, as
/// `.Lloop_\size` and `\name\()_end` do.
pub fn pasted_by_assembler(statement: &[u8]) -> Vec<String> {
    // A mark for the end of a parameter's name, which is no word byte and is never in a text.
    const END: char = '\0';
    let text = String::from_utf8_lossy(statement).replace(r"\()", "\0").replace(r"\@", "\\n\0");
    let is_part = |sign: char| u8::try_from(sign).is_ok_and(is_word_byte) || "\\\0".contains(sign);
    let as_glob = |word: &str| {
        let mut pieces = word.split('\\');
        let start = pieces.next().unwrap_or_default().to_owned();
        let after_name = |piece: &str| piece.find([END, '.']).map_or(piece.len(), |end| end);
        pieces.fold(start, |glob, piece| glob + "*" + &piece[after_name(piece)..]).replace(END, "")
    };
    let globs = text.split(|sign| !is_part(sign)).filter(|word| word.contains('\\')).map(as_glob);
    // A parameter that stands alone is an argument, which is seen where the macro is used.
    globs.filter(|glob| glob != "*").collect()
}
