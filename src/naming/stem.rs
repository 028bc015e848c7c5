//! Stems: the readable part of a name, made of letters, digits and underscores.
//!
//! A stem never ends in an underscore and digits, which is how a slot is written.

use super::{OwnSymbols, Symbols};
use crate::bytes::{Short, mixed};
use crate::rules::Dialect;
use crate::scratch::Scratch;
use crate::syntax::{Body, Statement, Token, TokenKind};
use rustc_hash::FxHashMap;
use std::hint::select_unpredictable;

pub const MAX_STEM_BYTES: usize = 24;
const MAX_KEPT: usize = 1 << 12;
pub const MAX_WORD_BYTES: usize = 16;
const MAX_NUMBER_BYTES: usize = 10;

/// Holds a stem and any slot.
pub type Name = Short<40>;

/// Interned stems.
pub struct Stems {
    /// The empty one, for `NONE`, and then all by their ids.
    all: Vec<Name>,
    by_hash: FxHashMap<u64, u32>,
    by_key: FxHashMap<u64, u32>,
}

impl Default for Stems {
    fn default() -> Self {
        let (by_hash, by_key) = Default::default();
        Stems { all: vec![Name::default()], by_hash, by_key }
    }
}

impl Stems {
    /// Starts afresh if there are many. The next piece mostly has the same ones.
    pub fn make_room(&mut self) {
        if self.all.len().max(self.by_key.len() / 2) > MAX_KEPT {
            *self = Stems::default();
        }
    }

    /// Tidies `stem` and gives its id. Stems with equal hashes are one, which is harmless.
    pub fn intern(&mut self, stem: &mut Vec<u8>) -> u32 {
        stem.truncate(MAX_STEM_BYTES);
        loop {
            let digits = stem.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            match (stem.len() - digits).checked_sub(1) {
                Some(before) if stem[before] == b'_' => stem.remove(before),
                _ => break,
            };
        }
        if stem.first().is_none_or(u8::is_ascii_digit) {
            stem.insert(0, b'c');
        }
        *self.by_hash.entry(xxhash_rust::xxh3::xxh3_64(stem)).or_insert_with(|| {
            self.all.push(Name::joined(&[stem]).unwrap_or_default());
            self.all.len() as u32 - 2
        })
    }

    /// The id of what `spell` writes. A `key` stands for all that this
    /// depends on, so that it is spelled only once.
    #[inline(always)]
    pub fn spelled(&mut self, key: Option<u64>, spell: impl FnOnce(&mut Vec<u8>)) -> u32 {
        let known = key.and_then(|key| self.by_key.get(&key)).copied();
        if let Some(known) = known.filter(|_| !cfg!(debug_assertions)) {
            return known;
        }
        let mut stem: Scratch<u8> = Scratch::default();
        spell(&mut stem);
        let id = self.intern(&mut stem);
        debug_assert!(known.is_none_or(|known| known == id), "two stems have one key");
        self.by_key.extend(key.map(|key| (key, id)));
        id
    }

    pub fn get(&self, id: u32) -> &[u8] {
        self.all[id as usize + 1].as_slice()
    }

    /// Writes the stem with its slot; nothing for `NONE`. A copy of a name that was just changed
    /// would stall the processor, so `name` should be in its last place.
    #[inline(always)]
    pub fn write_name(&self, id: u32, slot: u32, name: &mut Name) {
        *name = self.all[id.wrapping_add(1) as usize];
        match slot {
            0..9 => name.push_if(slot > 0, &[b'_', b'1' + slot as u8]),
            _ => name.push(b"_") && name.push(itoa::Buffer::new().format(slot + 1).as_bytes()),
        };
    }
}

/// Knows what each word of a piece is called in the output.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub dialect: &'a Dialect,
    pub body: &'a Body<'a>,
    pub symbols: &'a Symbols,
    pub own: &'a OwnSymbols<'a>,
}

impl<'a> Words<'a> {
    pub fn canonical(&self, token: &Token) -> &'a [u8] {
        let name = self.body.spelling(token);
        let renamed = || Some(&*self.symbols.by_key(self.body.key(token.span))?.name);
        self.own.get(name).or_else(renamed).unwrap_or(name)
    }

    /// Whether the token is a symbol or a constant, whose name says something.
    pub fn is_telling(&self, token: &Token) -> bool {
        let name = self.body.spelling(token);
        match token.kind {
            TokenKind::Word | TokenKind::Label => match self.symbols.get(name) {
                Some(renamed) => !renamed.word.is_empty(),
                None => !self.dialect.labels.local.matches(name) && token.kind == TokenKind::Word,
            },
            _ => false,
        }
    }

    pub fn push_symbol(&self, stem: &mut Vec<u8>, token: &Token) {
        let name = self.body.spelling(token);
        match (self.own.get(name), self.symbols.get(name)) {
            (Some(own), _) => push_word(stem, own),
            (_, Some(renamed)) => push_word(stem, renamed.word.as_slice()),
            _ => push_word(stem, last_component(name)),
        }
    }

    /// `key` with the operands but for the registers that are renamed. `None` if there may be a name
    /// among them, whose meaning depends on the piece.
    #[inline(always)]
    pub fn with_operands(&self, mut key: u64, statement: &Statement) -> Option<u64> {
        if statement.first_name.is_some() {
            return None;
        }
        for token in self.body.operands(statement) {
            let is_renamed = matches!(token.kind, TokenKind::Register | TokenKind::Variable);
            let end = select_unpredictable(is_renamed, token.span.start, token.span.end);
            key = mixed(key, self.body.text, token.span.start as usize..end as usize);
        }
        Some(key)
    }

    /// Appends the constants and symbols among `tokens`.
    pub fn push_constants(&self, stem: &mut Vec<u8>, tokens: &[Token]) {
        let keywords = &self.dialect.syntax.keywords;
        let mut after_label = false;
        for (index, token) in tokens.iter().enumerate() {
            if !matches!(token.kind, TokenKind::Number | TokenKind::Word | TokenKind::Label) {
                continue;
            }
            let before = index.checked_sub(1).and_then(|index| tokens[index].punct());
            let text = self.body.spelling(token);
            match token.kind {
                // An offset from a label is a place in a pool, which shifts.
                TokenKind::Number if !after_label => push_number(stem, text, before == Some(b'-')),
                TokenKind::Word | TokenKind::Label if before != Some(b'@') => {
                    let is_operator = tokens
                        .get(index + 1)
                        .is_some_and(|next| next.is(b':') || next.is(b'(') && text[0] == b'%');
                    if is_operator
                        || keywords.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
                    {
                        continue;
                    }
                    after_label = !self.is_telling(token);
                    if !after_label {
                        self.push_symbol(stem, token);
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn push_word(stem: &mut Vec<u8>, word: &[u8]) {
    let limit = stem.len() + MAX_WORD_BYTES;
    let mut starts_part = true;
    for &byte in word {
        if byte.is_ascii_alphanumeric() {
            if stem.len() + usize::from(starts_part) >= limit {
                break;
            }
            if starts_part && !stem.is_empty() {
                stem.push(b'_');
            }
            stem.push(byte);
        }
        starts_part = !byte.is_ascii_alphanumeric();
    }
}

pub fn push_number(stem: &mut Vec<u8>, number: &[u8], is_negative: bool) {
    if stem.last().is_some_and(u8::is_ascii_digit) {
        stem.push(b'x');
    }
    if is_negative {
        stem.extend_from_slice(if stem.is_empty() { b"m" } else { b"_m" });
    }
    let float = hexadecimal_float(number);
    let spelled = float.as_ref().map_or(number, String::as_bytes);
    stem.extend(spelled.iter().take(MAX_NUMBER_BYTES).filter_map(|&byte| match byte {
        b'.' => Some(b'p'),
        b'-' => Some(b'm'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    }));
}

/// `0f3FC00000` is 1.5.
fn hexadecimal_float(number: &[u8]) -> Option<String> {
    let bits = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    match number {
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
            Some(format!("{:?}", f32::from_bits(bits(digits)? as u32)))
        }
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
            Some(format!("{:?}", f64::from_bits(bits(digits)?)))
        }
        _ => None,
    }
}

/// The function's own name within a mangled one: `push` for `_ZN5Stack4pushEi`.
pub fn last_component(name: &[u8]) -> &[u8] {
    let Some(mut rest) = name.strip_prefix(b"_Z").or_else(|| name.strip_prefix(b"__Z")) else {
        return name;
    };
    let is_nested = rest.first() == Some(&b'N');
    let mut last = name;
    while let Some((&first, later)) = rest.split_first() {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length = str::from_utf8(&rest[..digits]).ok().and_then(|n| n.parse::<usize>().ok());
        match length.and_then(|length| rest[digits..].split_at_checked(length)) {
            Some((component, after)) => {
                // Rust ends a path with a hash.
                if component.len() != 17 || component[0] != b'h' {
                    last = component;
                }
                rest = if is_nested { after } else { b"" };
            }
            None if matches!(first, b'E' | b'I') => break,
            None => rest = later,
        }
    }
    last
}
