//! Names the values and blocks of one function.
//!
//! A name is free again outside the span from its first mention to its last. So that this leaves
//! no doubt, whatever the flow of control, a use says which way its definition lies:
//!
//! ```text
//! %add1        the nearest value of that name above      %add1.next   the nearest one below
//! %L_then      the nearest block of that name below      %L_then.up   the nearest one above
//! ```

use super::Globals;
use super::stems::Describer;
use crate::ids::{Id, filled, ids};
use crate::ir::{Fallback, Span, StatementId, StatementKind, TokenId};
use crate::naming::Symbols;
use crate::naming::slots::Slots;
use crate::naming::stem::{Name, push_slot};
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, Token, block_key, key};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};

ids!(u32: LocalId);

const FORWARD: &[u8] = b".next";
const BACKWARD: &[u8] = b".up";
/// The longest span of a short-lived value, in positions.
const BRIEF: usize = 16;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum LocalKind {
    Parameter(u32),
    Value,
    Entry,
    Block,
}

pub struct Local<'t> {
    pub kind: LocalKind,
    /// The statement that defines it.
    pub statement: StatementId,
    pub spelling: &'t [u8],
}

/// What a function defines.
#[derive(Default)]
pub struct Scope<'t> {
    pub locals: TiVec<LocalId, Local<'t>>,
    index: FxHashMap<Key, LocalId>,
    /// Why its names must stay as written.
    pub fallback: Option<Fallback>,
}

impl<'t> Scope<'t> {
    pub fn new(parser: Parser, body: &Body<'t>) -> Self {
        let mut scope = Scope::default();
        let mut statements =
            body.statements.iter_enumerated().filter(|(_, s)| s.kind != StatementKind::Comment);
        let Some((first, header)) = statements.next() else { return scope };
        let mut numbered = 0;
        for (position, token) in parameters(body, header) {
            scope.define(token, LocalKind::Parameter(position), first);
            numbered += u32::from(is_number(token));
        }
        let has_label_lines = parser.ssa.blocks.is_empty();
        let mut has_entry = false;
        for (index, statement) in statements {
            let kind = match statement.kind {
                StatementKind::Label if !has_entry => LocalKind::Entry,
                StatementKind::Label => LocalKind::Block,
                _ => LocalKind::Value,
            };
            if let Some(token) = body.result(statement).filter(|t| t.class == Class::Value) {
                scope.define(token, kind, index);
                // Other functions can mention a type, so its name is not this one's to change.
                if parser.ssa.types.matches(body.head(statement)) {
                    scope.fallback = Some(Fallback::RunsIntoType);
                }
            }
            let is_code = !statement.is_optional && body.head(statement) != b"{";
            has_entry |= kind == LocalKind::Entry || has_label_lines && is_code;
        }
        // In LLVM IR, an entry block without a label still takes the number after the parameters',
        // and a phi may name it. Any other number that is not defined belongs to an unnamed value
        // or block, and would change its meaning if the numbered ones around it were renamed.
        let entry = key(parser.ssa.value_sigil, itoa::Buffer::new().format(numbered).as_bytes());
        let has_entry = scope.locals.iter().any(|local| local.kind == LocalKind::Entry);
        let mut numbers = body
            .tokens
            .iter()
            .filter(|token| has_label_lines && token.class == Class::Value && is_number(token));
        if let Some(token) = numbers.clone().find(|token| token.key == entry)
            && !has_entry
            && !scope.defines(entry)
            && is_block(body, token)
        {
            scope.define(token, LocalKind::Entry, first);
        }
        if numbers
            .any(|token| !scope.defines(token.key) && !parser.outline.defined.contains(&token.key))
        {
            scope.fallback = Some(Fallback::UndefinedNumber);
        }
        let ends = |s: &Statement| parser.dialect.directives.get(body.head(s)).function_end;
        if !body.statements.iter().rev().any(ends) {
            scope.fallback = Some(Fallback::NoClosingLine);
        }
        scope
    }

    fn define(&mut self, token: &Token<'t>, kind: LocalKind, statement: StatementId) {
        if self.index.insert(token.key, self.locals.next_key()).is_some() {
            self.fallback = Some(Fallback::NameDefinedTwice);
        }
        self.locals.push(Local { kind, statement, spelling: token.text });
    }

    pub fn kind(&self, key: Key) -> Option<LocalKind> {
        self.index.get(&key).map(|&id| self.locals[id].kind)
    }

    pub fn defines(&self, key: Key) -> bool {
        self.index.contains_key(&key)
    }
}

fn is_number(token: &Token) -> bool {
    token.text.iter().all(u8::is_ascii_digit)
}

/// Whether every mention of `name` is the block of a phi's pair, as in `[ 0, %2 ]`. Nothing can
/// jump to the entry block, so that is the only way to mention it.
fn is_block(body: &Body, name: &Token) -> bool {
    let mut mentions = body.tokens.raw.windows(3).filter(|tokens| tokens[1].key == name.key);
    mentions.all(|tokens| tokens[0].is(b',') && tokens[2].is(b']'))
}

/// The names that end the items of the header's list, each with its item's position.
fn parameters<'b, 't>(body: &'b Body<'t>, header: &Statement) -> Vec<(u32, &'b Token<'t>)> {
    let tokens = body.operands(header);
    let Some(name) = tokens.iter().position(|token| token.class == Class::Symbol) else {
        return Vec::new();
    };
    let (mut found, mut depth, mut position) = (Vec::new(), 0, 0);
    for window in tokens[name..].windows(3) {
        let (before, token, after) = (&window[0], &window[1], &window[2]);
        match token.text {
            _ if token.class == Class::Value => {
                let is_last = after.is(b',') || after.is(b')');
                if depth == 1 && is_last && !before.is(b',') && !before.is(b'(') {
                    found.push((position, token));
                }
            }
            b"(" | b"[" | b"{" | b"<" => depth += 1,
            b")" if depth == 1 => break,
            b")" | b"]" | b"}" | b">" => depth -= 1,
            b"," if depth == 1 => position += 1,
            _ => {}
        }
    }
    found
}

/// What each name in a fragment is called in the output.
pub struct Locals<'a> {
    pub scope: Scope<'a>,
    pub globals: &'a Globals,
    pub symbols: &'a Symbols,
    function: &'a [u8],
    pub of_token: TiVec<TokenId, Option<LocalId>>,
    names: TiVec<LocalId, Vec<u8>>,
}

impl<'a> Locals<'a> {
    /// `function` is the function's name, or `None` for any other kind of fragment.
    pub fn new(
        parser: Parser,
        globals: &'a Globals,
        symbols: &'a Symbols,
        body: &Body<'a>,
        function: Option<&'a [u8]>,
    ) -> Self {
        let mut locals = Locals {
            scope: function.map(|_| Scope::new(parser, body)).unwrap_or_default(),
            globals,
            symbols,
            function: function.unwrap_or_default(),
            of_token: filled(None, body.tokens.len()),
            names: TiVec::new(),
        };
        if locals.scope.fallback.is_some() || locals.scope.locals.is_empty() {
            return locals;
        }
        // The names with the sigil of locals that are not chosen here, such as types. No local may
        // get one of them.
        let mut taken: FxHashSet<&[u8]> = FxHashSet::default();
        for (at, token) in body.tokens.iter_enumerated().filter(|(_, t)| t.class == Class::Value) {
            let outer = locals.outer_name(token);
            let is_pinned = globals.pinned.contains(&token.key);
            match locals.scope.index.get(&token.key) {
                Some(&local) if outer.is_none() && !is_pinned => locals.of_token[at] = Some(local),
                _ => {
                    let name = outer.unwrap_or(token.text);
                    let bare = name.strip_suffix(FORWARD).or(name.strip_suffix(BACKWARD));
                    taken.insert(bare.unwrap_or(name));
                }
            }
        }
        let stems = Describer::new(parser, body, &locals).stems();
        locals.allot(body, &stems, &taken);
        locals
    }

    /// Gives each local its stem and a slot. `stems` has each stem with its hash, and `taken` the
    /// names to avoid.
    fn allot(
        &mut self,
        body: &Body,
        stems: &TiSlice<LocalId, (Name, u64)>,
        taken: &FxHashSet<&[u8]>,
    ) {
        let locals = &self.scope.locals;
        // A statement has two points: it reads at the first and defines at the second.
        let (points, read_point) = (2 * body.statements.len(), |id: StatementId| 2 * id.index());
        let defined = |local: &Local| {
            Span::new(read_point(local.statement) + 1, read_point(local.statement) + 2)
        };
        let mut spans: TiVec<LocalId, Span> = locals.iter().map(defined).collect();
        let mut reads: TiVec<LocalId, u32> = filled(0, locals.len());
        for (id, statement) in body.statements.iter_enumerated() {
            for local in body.uses(statement).filter_map(|(token, _)| self.of_token[token]) {
                let (span, point) = (&mut spans[local], read_point(id) as u32);
                (span.start, span.end) = (span.start.min(point), span.end.max(point + 1));
                reads[local] += u32::from(!statement.is_annotation && !statement.is_optional);
            }
        }
        let mut turns: Vec<(u64, u8, LocalId)> = Vec::with_capacity(locals.len());
        for (id, local) in locals.iter_enumerated() {
            // Short-lived values choose their slots before long-lived ones, as in `naming::values`.
            let rank = match local.kind {
                LocalKind::Entry | LocalKind::Parameter(_) => 0,
                LocalKind::Value if reads[id] <= 1 && spans[id].range().len() <= BRIEF => 1,
                _ => 2,
            };
            if rank == 0 {
                spans[id] = Span::new(0, points);
            }
            turns.push((stems[id].1, rank, id));
        }
        turns.sort_unstable();
        self.names = filled(Vec::new(), locals.len());
        let mut slots = Slots::new(points);
        for group in turns.chunk_by(|a, b| a.0 == b.0) {
            let span = |(.., id): (u64, u8, LocalId)| std::slice::from_ref(&spans[id]);
            slots.allot(group, span, |(.., id), slot| {
                let (mut numbered, name) = (stems[id].0, &mut self.names[id]);
                push_slot(&mut numbered, slot);
                name.extend_from_slice(&numbered);
                // No stem ends in an underscore, so this meets no other name.
                while taken.contains(&name[..]) {
                    name.push(b'_');
                }
            });
        }
    }

    /// The name of what is not local, if it has a new one.
    pub fn outer_name(&self, token: &Token) -> Option<&'a [u8]> {
        let defined = |key: Key| self.globals.names.get(&key).map(|defined| &*defined.name);
        match token.class {
            Class::Symbol => self.symbols.get(token.text).map(|renamed| &*renamed.name),
            Class::Value => defined(block_key(self.function, token.key)).or(defined(token.key)),
            Class::Block | Class::Numbered => defined(token.key),
            _ => None,
        }
    }

    /// The name of `local`, and the mark that a use of it in `statement` takes.
    pub fn name(&self, local: LocalId, statement: StatementId) -> (&[u8], &'static [u8]) {
        let Local { kind, statement: defined, .. } = self.scope.locals[local];
        let mark = match kind {
            LocalKind::Value if statement <= defined => FORWARD,
            LocalKind::Block if statement > defined => BACKWARD,
            _ => b"",
        };
        (&self.names[local], mark)
    }
}
