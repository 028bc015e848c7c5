//! What one fragment tells the rest of the module.

use super::locals::Scope;
use crate::ids::Id;
use crate::ir::StatementKind;
use crate::naming::content::{Content, as_text};
use crate::naming::is_mangled;
use crate::naming::locations::Piece;
use crate::naming::mentions::{Mentions, SymbolUse};
use crate::naming::ranks::weight_of;
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, Token, unescaped};
use crate::syntax::{Fragment, FragmentKind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Of a longer string, the start is enough for a name.
const MAX_STRING_BYTES: usize = 128;

#[derive(Default)]
pub struct Facts {
    pub symbols: Mentions,
    /// The names that it may take from outside, in order, and how often it mentions each.
    pub uses: Vec<(Key, u32)>,
    /// Blocks whose address it takes, each after its function.
    pub blocks: Vec<(Box<[u8]>, Key)>,
    /// What a function defines, if the dialect can annotate that.
    pub results: Vec<Key>,
    pub role: Role,
}

#[derive(Default)]
pub enum Role {
    #[default]
    Other,
    Defines(Key, Box<[u8]>),
    Annotates(Key, Box<[u8]>),
    /// It gives a name, but is more than an annotation.
    Names(Key, Box<[u8]>),
    /// A definition under a name that is not ours to choose, whose place does not matter.
    Sorted(Box<[u8]>),
}

pub fn facts(mut parser: Parser, fragment: &Fragment, text: &[u8]) -> Facts {
    let ssa = parser.ssa;
    let is_function = fragment.kind == FragmentKind::Function;
    let mut body = parser.parse(text, fragment.line, |_, _| {});
    if body.first().is_none() {
        // An annotation that gives a name is read even if it is not kept.
        parser.keep.debug = true;
        let whole = parser.parse(text, fragment.line, |_, _| {});
        if whole.first().is_some_and(|first| ssa.names.matches(whole.head(first))) {
            body = whole;
        }
    }
    let Some(first) = body.first() else { return Facts::default() };
    let mut facts = Facts { role: role(parser, &body, first), ..Facts::default() };
    if is_function && is_mangled(&fragment.name) {
        let code = body.statements.iter().filter(|one| one.kind == StatementKind::Instruction);
        let code = code.filter(|statement| !statement.is_optional);
        facts.symbols.weight = code.map(|statement| weight(&body, statement)).sum();
    }
    // Only what the file is known to define can lose its counter, or be named from its content.
    if !fragment.name.is_empty()
        && fragment.kind != FragmentKind::Declaration
        && !is_quoted(parser, fragment)
    {
        let says = |words| body.all(first).iter().any(|token| token.is_among(words));
        let is_private = says(&ssa.private);
        if !is_private && !ssa.internal.is_empty() && !says(&ssa.internal) {
            facts.symbols.exported.push(fragment.name.clone());
        }
        let content = (is_private && !is_function).then(|| content(parser, body.operands(first)));
        facts.symbols.symbols.push(SymbolUse {
            name: fragment.name.clone(),
            is_defined: true,
            content,
        });
    }

    let scope = is_function.then(|| Scope::new(parser, &body));
    let scope = scope.filter(|scope| scope.fallback.is_none());
    let mut seen: FxHashMap<Key, usize> = FxHashMap::default();
    let uses = body.statements.iter().flat_map(|statement| body.uses(statement));
    for (at, token) in uses {
        // A name that the file defines as well is the file's.
        if !parser.outline.defined.contains(&token.key)
            && scope.as_ref().is_some_and(|s| s.defines(token.key))
        {
            continue;
        }
        let index = *seen.entry(token.key).or_insert(facts.uses.len());
        if index == facts.uses.len() {
            facts.uses.push((token.key, 0));
            facts.add_first_use(&body.tokens.raw[..=at.index()]);
        }
        facts.uses[index].1 += 1;
    }
    if is_function && !ssa.annotations.is_empty() {
        let results = body.statements.iter().filter_map(|statement| body.result(statement));
        facts.results = results.map(|token| token.key).collect();
    }
    facts
}

/// Whether a string may name the fragment's symbol. Only assembly can name a constant, and it puts
/// a prefix before it; without one, `@str` and `@0` would be named all the time.
fn is_quoted(parser: Parser, fragment: &Fragment) -> bool {
    let is_constant = parser.dialect.labels.constants.matches(&fragment.name);
    let prefixes = parser.ssa.symbol_prefixes.iter().map(String::as_str);
    parser.outline.quoted.may_name(&fragment.name, prefixes.chain((!is_constant).then_some("")))
}

impl Facts {
    /// `tokens` end with the name that is used.
    fn add_first_use(&mut self, tokens: &[Token]) {
        match tokens {
            [.., function, _, block] if block.class == Class::Block => {
                self.blocks.push((function.text.into(), block.key));
            }
            [.., symbol] if symbol.class == Class::Symbol => {
                let name = symbol.text.into();
                self.symbols.symbols.push(SymbolUse { name, is_defined: false, content: None });
            }
            _ => {}
        }
    }
}

fn role(parser: Parser, body: &Body, first: &Statement) -> Role {
    let target = body.operands(first).iter().find(|token| token.class == Class::Value);
    match (body.result(first), target) {
        _ if first.kind == StatementKind::Label => Role::Other,
        (Some(name), _) if name.class != Class::Symbol => {
            Role::Defines(name.key, spell(body, first))
        }
        (Some(name), _) if parser.ssa.symbol_sigils[0] != name.sigil => {
            Role::Sorted(name.text.into())
        }
        (None, Some(target)) if parser.ssa.annotations.matches(body.head(first)) => {
            Role::Annotates(target.key, spell(body, first))
        }
        (None, Some(target)) if parser.ssa.names.matches(body.head(first)) => {
            Role::Names(target.key, spell(body, first))
        }
        _ => Role::Other,
    }
}

/// The statement without what was dropped from it.
fn spell(body: &Body, statement: &Statement) -> Box<[u8]> {
    let mut text = Vec::new();
    for token in body.all(statement).iter().filter(|token| token.class != Class::Comment) {
        token.write(token.text, &mut text);
    }
    text.into()
}

/// A statement counts with its keywords, types and numbers, which no renaming changes.
fn weight(body: &Body, statement: &Statement) -> u64 {
    let words =
        body.all(statement).iter().filter(|t| matches!(t.class, Class::Word | Class::Number));
    weight_of(words.fold(0, |hash, word| xxh3_64_with_seed(word.text, hash)))
}

fn content(parser: Parser, operands: &[Token]) -> Content {
    let mut content = Content::default();
    for token in operands {
        match token.class {
            Class::Symbol => content.references.push(token.text.into()),
            Class::Comment | Class::Value | Class::Block | Class::Numbered => {}
            _ => content.hash = xxh3_64_with_seed(token.text, content.hash),
        }
    }
    let mut strings = operands.iter().filter(|token| token.class == Class::String);
    let only = strings.next().filter(|_| strings.next().is_none());
    let bytes = |string: &Token| unescaped(string.text).take(MAX_STRING_BYTES).collect::<Vec<u8>>();
    let shown = only.filter(|_| content.references.is_empty()).and_then(|one| as_text(&bytes(one)));
    let (shown, is_exact) = shown.unwrap_or((b"data".to_vec(), false));
    let piece = only.and_then(|string| match content.references[..] {
        [] => {
            let name = string.text.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
            let bare = name.strip_suffix(b"\\00").unwrap_or(name);
            let length = || Some(unescaped(string.text).count() - usize::from(bare != name));
            Piece::file(parser.dialect, bare, length)
        }
        [_] => Piece::record(&bytes(string)),
        _ => None,
    });
    Content { shown: shown.into(), is_exact, piece, ..content }
}
