//! Registers that the text declares, singly or as `name<count>`, in nested scopes.

use crate::bytes::{NameKey, name_key};
use crate::ir::{Token, TokenKind, VirtualClass, VirtualId};
use crate::rules::schema::Declared;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

pub const MAX_DEPTH: usize = 64;
/// Room is made beforehand for at most so many registers, whatever a declaration claims.
const MAX_EXPECTED: usize = 1 << 10;

#[derive(Clone, Copy)]
struct Declaration {
    id: u32,
    class: u16,
    count: u32,
}

#[derive(Default)]
pub struct Declarations {
    /// The scopes that are open, innermost last.
    open: Vec<u32>,
    /// Those of them that have declared anything.
    declaring: Vec<u32>,
    /// For each scope but the outermost, the one around it.
    pub parents: Vec<u32>,
    singles: FxHashMap<(NameKey, u32), Declaration>,
    runs: FxHashMap<(NameKey, u32), Declaration>,
    declared: u32,
    /// By the id of the declaration in the high half, and the index in the low one.
    in_use: FxHashMap<u64, VirtualId>,
    pub virtuals: TiVec<VirtualId, u16>,
    pub classes: Vec<VirtualClass>,
}

impl Declarations {
    /// Scope 0 is the outermost.
    pub fn scope(&self) -> u32 {
        self.open.last().copied().unwrap_or(0)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn open_scope(&mut self) {
        self.parents.push(self.scope());
        self.open.push(self.parents.len() as u32);
    }

    pub fn close_scope(&mut self) {
        let closed = self.open.pop();
        self.declaring.pop_if(|&mut scope| Some(scope) == closed);
    }

    /// Records a register declaration. `glued` is any type attached to the directive, as `.b32` is
    /// in `.reg.b32`. Returns false if it is not understood; it then declares nothing and must be
    /// kept.
    pub fn declare(&mut self, rules: &Declared, glued: &[u8], rest: &[Token]) -> bool {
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
                    let ((b"", Some(count)), true) = (split_number(count.text), is_clear) else {
                        return false;
                    };
                    (name.text, Some(count))
                }
                _ => return false,
            });
        }
        let Some(class) = self.class(rules, &type_name) else { return false };
        let Some(&scope) = self.open.last() else { return false };
        if self.declaring.last() != Some(&scope) {
            self.declaring.push(scope);
        }
        // Most of the registers that are declared will be used.
        let counts = names.iter().map(|&(_, count)| count.unwrap_or(1) as usize);
        self.in_use.reserve(counts.fold(0, usize::saturating_add).min(MAX_EXPECTED));
        for (name, count) in names {
            self.declared += 1;
            let declaration = Declaration { id: self.declared, class, count: count.unwrap_or(0) };
            let table = if count.is_some() { &mut self.runs } else { &mut self.singles };
            table.insert((name_key(name), scope), declaration);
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
        let opening = format!("%{prefix}_").as_bytes().into();
        self.classes.push(VirtualClass { type_name: type_name.to_owned(), prefix, opening });
        Some(self.classes.len() as u16 - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.declared == 0
    }

    /// The virtual register that `name` means here.
    #[inline(always)]
    pub fn find(&mut self, name: &[u8]) -> Option<VirtualId> {
        let (declaration, index) = self.declaration_of(name)?;
        let entry = self.in_use.entry(u64::from(declaration.id) << 32 | u64::from(index));
        Some(*entry.or_insert_with(|| self.virtuals.push_and_get_key(declaration.class)))
    }

    /// The innermost declaration of `name`, and its index there.
    #[inline(always)]
    fn declaration_of(&self, name: &[u8]) -> Option<(Declaration, u32)> {
        let (stem, index) = split_number(name);
        let stem = name_key(stem);
        let mut outer = &self.declaring[self.declaring.len().saturating_sub(MAX_DEPTH)..];
        while let Some(&scope) = outer.split_off_last() {
            if let Some(index) = index
                && let Some(&run) = self.runs.get(&(stem, scope)).filter(|run| index < run.count)
            {
                return Some((run, index));
            }
            if let Some(&single) = self.singles.get(&(name_key(name), scope)) {
                return Some((single, 0));
            }
        }
        None
    }
}

/// What stands before the digits that end `name`, and their value if they have no leading zero.
#[inline(always)]
fn split_number(name: &[u8]) -> (&[u8], Option<u32>) {
    let (mut stem, mut value, mut place): (_, u64, u64) = (name, 0, 1);
    while let [before @ .., digit @ b'0'..=b'9'] = stem {
        value = value.wrapping_add(place.wrapping_mul((digit - b'0').into()));
        (stem, place) = (before, place.wrapping_mul(10));
    }
    let digits = &name[stem.len()..];
    let is_plain = matches!(digits, [_] | [b'1'..=b'9', ..]) && digits.len() <= 10;
    (stem, value.try_into().ok().filter(|_| is_plain))
}
