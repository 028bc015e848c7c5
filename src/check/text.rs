//! Shows that two functions have the same statements, but for their registers.
//!
//! Two labels are the same if they stand before the same statement. Two stack slots are if each is
//! used just where the other is.

use super::Subject;
use crate::ids::{Id, IdRange};
use crate::ir::{Statement, StatementId, StatementKind, Token, TokenId, TokenKind};
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

/// The statements of one side that can hold a name.
struct Text<'s, 'a> {
    subject: &'s Subject<'a>,
    compared: Vec<StatementId>,
    /// For each statement, how many of those stand before it.
    places: TiVec<StatementId, usize>,
    /// For each statement that accesses a stack slot, that one's index and its address.
    slots: FxHashMap<StatementId, (usize, IdRange<TokenId>)>,
}

pub fn is_parallel(both: [&Subject; 2]) -> bool {
    let [old, new] = both.map(Text::new);
    let mut counterparts = both.map(|subject| vec![None; subject.slots.len()]);
    let mut is_same_slot = |l: usize, r: usize| {
        *counterparts[0][l].get_or_insert(r) == r
            && *counterparts[1][r].get_or_insert(l) == l
            && both[0].slots[l].shape == both[1].slots[r].shape
    };
    let is_same = |(&l, &r): (&StatementId, &StatementId)| {
        let slots = [old.slots.get(&l), new.slots.get(&r)].map(|found| found.map(|found| found.0));
        let (left, right) = (old.tokens(l), new.tokens(r));
        let are_slots_same = match slots {
            [Some(l), Some(r)] => is_same_slot(l, r),
            slots => slots == [None; 2],
        };
        are_slots_same
            && left.clone().count() == right.clone().count()
            && left.zip(right).all(|(l, r)| is_same_token([&old, &new], [l, r]))
    };
    old.compared.len() == new.compared.len() && old.compared.iter().zip(&new.compared).all(is_same)
}

impl<'s, 'a> Text<'s, 'a> {
    fn new(subject: &'s Subject<'a>) -> Self {
        let is_compared = |one: &Statement| {
            one.has_effect()
                && (one.kind == StatementKind::Instruction || one.is_data() || one.has_labels)
        };
        let (mut compared, mut places) = (Vec::new(), TiVec::new());
        for (id, statement) in subject.function.statements.iter_enumerated() {
            places.push(compared.len());
            compared.extend(is_compared(statement).then_some(id));
        }
        let slots = subject.slots.iter().enumerate().flat_map(|(index, slot)| {
            slot.uses.iter().map(move |&(id, address)| (id, (index, address)))
        });
        Text { subject, compared, places, slots: slots.collect() }
    }

    /// Without the address of a stack slot. Each comes with whether its case counts.
    fn tokens(&self, id: StatementId) -> impl Iterator<Item = (&'a Token<'a>, bool)> + Clone {
        let function = self.subject.function;
        let (statement, address) =
            (&function.statements[id], self.slots.get(&id).map(|slot| slot.1));
        let tokens = statement.tokens.zip(&function.tokens);
        let tokens =
            tokens.filter(move |&(at, _)| address.is_none_or(|address| !address.contains(at)));
        tokens.map(move |(at, token)| {
            let is_keyword =
                at.index() <= statement.head.index() || token.kind == TokenKind::Suffix;
            (token, !(is_keyword && function.dialect.syntax.ignore_case))
        })
    }

    fn place(&self, token: &Token) -> Option<usize> {
        Some(self.places[self.subject.function.labels[token.label()?].statement])
    }
}

fn is_same_token<'a>(texts: [&Text<'_, 'a>; 2], tokens: [(&'a Token<'a>, bool); 2]) -> bool {
    let [(old, has_case), (new, _)] = tokens;
    let is_same_symbol = || {
        let [old, new] = [0, 1].map(|side| {
            let Subject { symbol, own_name, .. } = texts[side].subject;
            let name = symbol(tokens[side].0.text);
            let at = memchr::memmem::find(name, own_name).filter(|_| !own_name.is_empty());
            (name, at.map(|at| (&name[..at], &name[at + own_name.len()..])))
        });
        old.0 == new.0 || old.1.is_some() && old.1 == new.1
    };
    match (old.kind, new.kind) {
        (TokenKind::Label(_), TokenKind::Label(_)) => texts[0].place(old) == texts[1].place(new),
        // `values` compares these, as operands.
        (TokenKind::Register(_), TokenKind::Register(_))
        | (TokenKind::Virtual(_), TokenKind::Virtual(_)) => true,
        (TokenKind::Fixed(_), TokenKind::Fixed(_)) | (TokenKind::Tuple(_), _) => {
            old.kind == new.kind
        }
        _ if !has_case => old.text.eq_ignore_ascii_case(new.text),
        (TokenKind::Word | TokenKind::Label(_), TokenKind::Word | TokenKind::Label(_)) => {
            is_same_symbol()
        }
        _ => old.text == new.text,
    }
}
