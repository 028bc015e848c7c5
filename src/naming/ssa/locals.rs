//! Names the values and blocks of one function.
//!
//! A name is free again outside the span from its first mention to its last. So that this leaves
//! no doubt, whatever the flow of control, a use says which way its definition lies:
//!
//! ```text
//! %add1        the nearest value of that name above      %add1.next   the nearest one below
//! %L_then      the nearest block of that name below      %L_then.up   the nearest one above
//! ```

use super::Module;
use super::stems::Describer;
use crate::naming::Symbols;
use crate::naming::slots::Slots;
use crate::naming::stem::Stems;
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, Token, block_key, key};
use crate::syntax::{Kind, NONE, Span};
use rustc_hash::{FxHashMap, FxHashSet};

const FORWARD: &[u8] = b".next";
const BACKWARD: &[u8] = b".up";
/// The longest span of a short-lived value, in positions.
const BRIEF: usize = 16;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Sort {
    Parameter(u32),
    Value,
    Entry,
    Block,
}

pub struct Local<'t> {
    pub sort: Sort,
    /// The statement that defines it.
    pub statement: u32,
    pub spelling: &'t [u8],
}

/// What a function defines.
#[derive(Default)]
pub struct Scope<'t> {
    pub locals: Vec<Local<'t>>,
    index: FxHashMap<Key, u32>,
    /// Why its names must stay as written.
    pub doubt: Option<&'static str>,
}

impl<'t> Scope<'t> {
    pub fn new(parser: Parser, body: &Body<'t>) -> Self {
        let mut scope = Scope::default();
        let mut statements = (0..).zip(&body.statements).filter(|(_, s)| s.kind != Kind::Comment);
        let Some((first, header)) = statements.next() else { return scope };
        let mut numbered = 0;
        for (position, token) in parameters(body, header) {
            scope.define(token, Sort::Parameter(position), first);
            numbered += u32::from(is_number(token));
        }
        let has_label_lines = parser.ssa.blocks.is_empty();
        let mut has_entry = false;
        for (index, statement) in statements {
            let sort = match statement.kind {
                Kind::Label if !has_entry => Sort::Entry,
                Kind::Label => Sort::Block,
                _ => Sort::Value,
            };
            if let Some(token) = body.result(statement).filter(|t| t.class == Class::Value) {
                scope.define(token, sort, index);
                // Other functions can mention a type, so its name is not this one's to change.
                if parser.ssa.types.matches(body.head(statement)) {
                    scope.doubt = Some("it runs on into the definition of a type");
                }
            }
            let is_code = !statement.is_optional && body.head(statement) != b"{";
            has_entry |= sort == Sort::Entry || has_label_lines && is_code;
        }
        // Where labels have lines of their own, numbers count even if they are not written. The
        // first block takes the one after the parameters'; any other would shift with ours.
        let entry = key(parser.ssa.value_sigil, itoa::Buffer::new().format(numbered).as_bytes());
        let has_entry = scope.locals.iter().any(|local| local.sort == Sort::Entry);
        let mut numbers = body
            .tokens
            .iter()
            .filter(|token| has_label_lines && token.class == Class::Value && is_number(token));
        if let Some(token) = numbers.clone().find(|token| token.key == entry)
            && !has_entry
            && !scope.defines(entry)
            && is_block(body, token)
        {
            scope.define(token, Sort::Entry, first);
        }
        if numbers
            .any(|token| !scope.defines(token.key) && !parser.outline.defined.contains(&token.key))
        {
            scope.doubt = Some("it uses a number that it does not define");
        }
        let ends = |s: &Statement| parser.dialect.directives.get(body.head(s)).function_end;
        if !body.statements.iter().rev().any(ends) {
            scope.doubt = Some("it does not end on a line of its own, so it may be cut off");
        }
        scope
    }

    fn define(&mut self, token: &Token<'t>, sort: Sort, statement: u32) {
        if self.index.insert(token.key, self.locals.len() as u32).is_some() {
            self.doubt = Some("it defines a name twice");
        }
        self.locals.push(Local { sort, statement, spelling: token.text });
    }

    pub fn defines(&self, key: Key) -> bool {
        self.index.contains_key(&key)
    }
}

fn is_number(token: &Token) -> bool {
    token.text.iter().all(u8::is_ascii_digit)
}

/// Nothing can jump to the first block, so it is only ever the second of a pair: `[ 0, %2 ]`.
fn is_block(body: &Body, name: &Token) -> bool {
    let mut mentions = body.tokens.windows(3).filter(|tokens| tokens[1].key == name.key);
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

/// What each name in a piece is called in the output.
pub struct Locals<'a> {
    pub scope: Scope<'a>,
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    function: &'a [u8],
    /// For each token, its local or `NONE`.
    pub of_token: Vec<u32>,
    names: Vec<Vec<u8>>,
}

impl<'a> Locals<'a> {
    /// `function` is `None` for a piece that is none.
    pub fn new(
        parser: Parser,
        module: &'a Module,
        symbols: &'a Symbols,
        body: &Body<'a>,
        function: Option<&'a [u8]>,
    ) -> Self {
        let mut locals = Locals {
            scope: function.map(|_| Scope::new(parser, body)).unwrap_or_default(),
            module,
            symbols,
            function: function.unwrap_or_default(),
            of_token: vec![NONE; body.tokens.len()],
            names: Vec::new(),
        };
        if locals.scope.doubt.is_some() || locals.scope.locals.is_empty() {
            return locals;
        }
        // What is spelled with the same sigil and is not ours to name.
        let mut taken: FxHashSet<&[u8]> = FxHashSet::default();
        for (at, token) in body.tokens.iter().enumerate().filter(|(_, t)| t.class == Class::Value) {
            let outer = locals.outer_name(token);
            let is_pinned = module.pinned.contains(&token.key);
            match locals.scope.index.get(&token.key) {
                Some(&local) if outer.is_none() && !is_pinned => locals.of_token[at] = local,
                _ => {
                    let name = outer.unwrap_or(token.text);
                    let bare = name.strip_suffix(FORWARD).or(name.strip_suffix(BACKWARD));
                    taken.insert(bare.unwrap_or(name));
                }
            }
        }
        let mut stems = Stems::default();
        let described = Describer::new(parser, body, &locals).stems(&mut stems);
        locals.allot(body, &described, &stems, &taken);
        locals
    }

    fn allot(&mut self, body: &Body, described: &[u32], stems: &Stems, taken: &FxHashSet<&[u8]>) {
        let locals = &self.scope.locals;
        // A statement has two: it reads at the first and defines at the second.
        let positions = 2 * body.statements.len();
        let defined = |local: &Local| 2 * local.statement + 1;
        let mut spans: Vec<Span> =
            locals.iter().map(defined).map(|start| Span { start, end: start + 1 }).collect();
        let mut reads = vec![0u32; locals.len()];
        for (index, statement) in (0..).zip(&body.statements) {
            for (token, _) in body.uses(statement) {
                let local = self.of_token[token as usize] as usize;
                if let Some(span) = spans.get_mut(local) {
                    (span.start, span.end) =
                        (span.start.min(2 * index), span.end.max(2 * index + 1));
                    reads[local] += u32::from(!statement.is_annotation && !statement.is_optional);
                }
            }
        }
        let mut order: Vec<(u32, u8, u32)> = Vec::with_capacity(locals.len());
        for (id, local) in locals.iter().enumerate() {
            // The short-lived choose first: most edits add such values, and they then disturb no other.
            let turn = match local.sort {
                Sort::Entry | Sort::Parameter(_) => 0,
                Sort::Value if reads[id] <= 1 && spans[id].range().len() <= BRIEF => 1,
                _ => 2,
            };
            if turn == 0 {
                spans[id] = Span::new(0, positions);
            }
            order.push((described[id], turn, id as u32));
        }
        order.sort_unstable();
        self.names = vec![Vec::new(); locals.len()];
        let mut slots = Slots::new(positions);
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            let span = |(.., id): (u32, u8, u32)| std::slice::from_ref(&spans[id as usize]);
            slots.allot(group, span, |(stem, _, id), slot| {
                let name = &mut self.names[id as usize];
                name.extend_from_slice(stems.get(stem));
                if slot > 0 {
                    name.push(b'_');
                    name.extend_from_slice(itoa::Buffer::new().format(slot + 1).as_bytes());
                }
                // No stem ends in an underscore.
                while taken.contains(&name[..]) {
                    name.push(b'_');
                }
            });
        }
    }

    /// The name of what is not local, if it has a new one.
    pub fn outer_name(&self, token: &Token) -> Option<&'a [u8]> {
        let defined = |key: Key| self.module.names.get(&key).map(|defined| &*defined.name);
        match token.class {
            Class::Symbol => self.symbols.get(token.text).map(|renamed| &*renamed.name),
            Class::Value => defined(block_key(self.function, token.key)).or(defined(token.key)),
            Class::Block | Class::Numbered => defined(token.key),
            _ => None,
        }
    }

    /// The name of `local`, and the mark that a use of it in `statement` takes.
    pub fn name(&self, local: u32, statement: u32) -> (&[u8], &'static [u8]) {
        let Local { sort, statement: defined, .. } = self.scope.locals[local as usize];
        let mark = match sort {
            Sort::Value if statement <= defined => FORWARD,
            Sort::Block if statement > defined => BACKWARD,
            _ => b"",
        };
        (&self.names[local as usize], mark)
    }
}
