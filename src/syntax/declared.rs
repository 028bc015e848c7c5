//! Registers that the text declares, singly or as `name<count>`, in nested scopes.

use crate::ir::{Token, TokenKind, VirtualClass, VirtualId};
use crate::rules::schema::Declared;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
struct Declaration {
    id: u32,
    class: u16,
    count: u32,
}

#[derive(Default)]
pub struct Declarations<'t> {
    /// The scopes that are open, innermost last, and whether each has declared anything.
    open: Vec<(u32, bool)>,
    /// For each scope but the outermost, the one around it.
    pub parents: Vec<u32>,
    singles: FxHashMap<(&'t [u8], u32), Declaration>,
    runs: FxHashMap<(&'t [u8], u32), Declaration>,
    declared: u32,
    in_use: FxHashMap<(u32, u32), VirtualId>,
    pub virtuals: TiVec<VirtualId, u16>,
    pub classes: Vec<VirtualClass>,
}

impl<'t> Declarations<'t> {
    /// Scope 0 is the outermost.
    pub fn scope(&self) -> u32 {
        self.open.last().map_or(0, |&(scope, _)| scope)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn open_scope(&mut self) {
        self.parents.push(self.scope());
        self.open.push((self.parents.len() as u32, false));
    }

    pub fn close_scope(&mut self) {
        self.open.pop();
    }

    /// Records a register declaration. `glued` is any type attached to the directive, as `.b32` is
    /// in `.reg.b32`. Returns false if it is not understood; it then declares nothing and must be
    /// kept.
    pub fn declare(&mut self, rules: &Declared, glued: &[u8], rest: &[Token<'t>]) -> bool {
        let rest: Vec<Token> =
            rest.iter().filter(|t| t.kind != TokenKind::Comment).copied().collect();
        let types = rest.iter().take_while(|token| token.text.starts_with(b".")).count();
        let mut type_name = glued.to_vec();
        rest[..types].iter().for_each(|token| type_name.extend_from_slice(token.text));

        let mut names: Vec<(&[u8], Option<u32>)> = Vec::new();
        for item in rest[types..].split(|token| token.is(b',') || token.is(b';')) {
            names.push(match item {
                [] => continue,
                [name] if name.kind == TokenKind::Word => (name.text, None),
                [name, open, count, close] if open.is(b'<') && close.is(b'>') => {
                    let is_clear = !name.text.last().is_some_and(u8::is_ascii_digit);
                    let Some(count) = number(count.text).filter(|_| is_clear) else {
                        return false;
                    };
                    (name.text, Some(count))
                }
                _ => return false,
            });
        }
        let Some(class) = self.class(rules, &type_name) else { return false };
        let Some((scope, has_declared)) = self.open.last_mut() else { return false };
        *has_declared = true;
        for (name, count) in names {
            self.declared += 1;
            let declaration = Declaration { id: self.declared, class, count: count.unwrap_or(0) };
            let table = if count.is_some() { &mut self.runs } else { &mut self.singles };
            table.insert((name, *scope), declaration);
        }
        true
    }

    fn class(&mut self, rules: &Declared, type_name: &[u8]) -> Option<u16> {
        let type_name = str::from_utf8(type_name).ok().filter(|name| !name.is_empty())?;
        let type_name = rules.aliases.get(type_name).map_or(type_name, String::as_str);
        if let Some(known) = self.classes.iter().position(|class| class.type_name == type_name) {
            return Some(known as u16);
        }
        // The prefix is all that the output says of the type, so no two types may share one.
        let prefix = rules.prefixes.get(type_name).cloned().unwrap_or(type_name.replace('.', ""));
        let is_taken = self.classes.iter().any(|class| class.prefix == prefix);
        if is_taken || self.classes.len() > usize::from(u8::MAX) {
            return None;
        }
        let opening = format!("%{prefix}_");
        self.classes.push(VirtualClass { type_name: type_name.to_owned(), prefix, opening });
        Some(self.classes.len() as u16 - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.declared == 0
    }

    /// The virtual register that `name` means here.
    pub fn find(&mut self, name: &'t [u8]) -> Option<VirtualId> {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (stem, index) = (&name[..name.len() - digits], number(&name[name.len() - digits..]));
        let scopes =
            self.open.iter().rev().take(MAX_DEPTH).filter(|(_, has_declared)| *has_declared);
        let (declaration, index) = scopes.into_iter().find_map(|&(scope, _)| {
            let in_run = index.and_then(|index| {
                self.runs.get(&(stem, scope)).filter(|run| index < run.count).zip(Some(index))
            });
            in_run.or_else(|| self.singles.get(&(name, scope)).zip(Some(0)))
        })?;
        Some(
            *self
                .in_use
                .entry((declaration.id, index))
                .or_insert_with(|| self.virtuals.push_and_get_key(declaration.class)),
        )
    }
}

/// Plain decimal, without leading zeros.
fn number(digits: &[u8]) -> Option<u32> {
    if matches!(digits, [] | [b'0', _, ..]) {
        return None;
    }
    digits.iter().try_fold(0, |value: u32, &digit| {
        value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)
    })
}
