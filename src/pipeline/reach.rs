//! The data that some functions can reach, for `--function`.
//!
//! A piece reaches the pieces that hold or rebind the symbols it names, the piece that it runs on
//! into, and whatever the reader of a binary file has found it to address. Data also reaches the
//! data that runs on into it, since its label may mark the end of that.

use super::{File, batches};
use crate::Result;
use crate::syntax::{Body, Kind, Piece, PieceKind, TokenKind, parse};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The pieces that define each name.
type Homes = FxHashMap<Box<[u8]>, Vec<u32>>;

impl File<'_> {
    /// `functions` and all the data that they lead to, in the order of the file.
    pub fn with_data(&self, functions: Vec<u32>) -> Result<Vec<u32>> {
        let pieces = &self.layout.pieces;
        let homes = if self.survey.module.is_some() { Homes::default() } else { self.homes()? };
        let mut is_chosen = vec![false; pieces.len()];
        let mut addressed: FxHashSet<&Range<u32>> = FxHashSet::default();
        let mut new = functions;
        while !new.is_empty() {
            new.sort_unstable();
            new.retain(|&index| !std::mem::replace(&mut is_chosen[index as usize], true));
            if let Some(module) = &self.survey.module {
                let is_bound =
                    |&index: &u32| self.dialect.labels.bounds.matches(&pieces[index as usize].name);
                let tables = new.iter().any(is_bound).then(|| self.tables()).into_iter().flatten();
                new = new
                    .iter()
                    .flat_map(|&index| module.references(index))
                    .copied()
                    .chain(tables)
                    .collect();
                continue;
            }
            let mut found = self.named_by(&new, &homes)?;
            for index in new {
                found.extend(self.survey.runs_into.get(&index));
                found
                    .extend(index.checked_sub(1).filter(|&before| pieces[before as usize].runs_on));
                let reached = self.input.listed.reached_from(self.layout.lines_of(index));
                for lines in reached.filter(|lines| addressed.insert(lines)) {
                    found.extend(self.layout.in_lines(lines).filter(|&index| {
                        matches!(pieces[index as usize].kind, PieceKind::Data | PieceKind::Other)
                    }));
                }
            }
            new = found;
        }
        Ok((0..pieces.len() as u32).filter(|&index| is_chosen[index as usize]).collect())
    }

    /// The data whose place among its neighbours counts.
    fn tables(&self) -> impl Iterator<Item = u32> {
        self.kept().into_iter().filter(|&index| {
            self.survey.is_ordered[index as usize]
                && self.layout.pieces[index as usize].kind != PieceKind::Function
        })
    }

    fn homes(&self) -> Result<Homes> {
        let mut homes = Homes::default();
        batches::each_piece(
            self.input,
            self.layout.some(&self.kept()),
            &self.memories,
            |_, piece, text| {
                data_names(piece, &parse(self.dialect, self.options.keep, piece, text))
            },
            |index, names| {
                names.into_iter().for_each(|name| homes.entry(name).or_default().push(index));
                Ok(())
            },
        )?;
        Ok(homes)
    }

    fn named_by(&self, chosen: &[u32], homes: &Homes) -> Result<Vec<u32>> {
        let (mut named, mut has_bounds) = (FxHashSet::<&[u8]>::default(), false);
        batches::each_piece(
            self.input,
            self.layout.some(chosen),
            &self.memories,
            |_, piece, text| {
                let body = parse(self.dialect, self.options.keep, piece, text);
                let operands = body.statements.iter().flat_map(|s| body.operands(s));
                let words =
                    operands.filter(|t| matches!(t.kind, TokenKind::Word | TokenKind::Doubtful));
                let mut words = words.map(|word| body.spelling(word));
                let names = words.clone().filter_map(|word| Some(&**homes.get_key_value(word)?.0));
                (
                    names.collect::<Vec<&[u8]>>(),
                    words.any(|word| self.dialect.labels.bounds.matches(word)),
                )
            },
            |_, (names, is_bound)| {
                has_bounds |= is_bound;
                named.extend(names);
                Ok(())
            },
        )?;
        let tables = has_bounds.then(|| self.tables()).into_iter().flatten();
        Ok(named.into_iter().flat_map(|name| &homes[name]).copied().chain(tables).collect())
    }
}

/// The names that a piece gives to data or to a value, or whose binding it changes. A function may
/// hold a constant that another one uses.
fn data_names(piece: &Piece, body: &Body) -> Vec<Box<[u8]>> {
    let is_function = piece.kind == PieceKind::Function;
    let labels = body.labels.iter().filter(|label| {
        let statement = &body.statements[label.statement as usize];
        let is_data = body.data_after(label.statement).next().is_some();
        !is_function || statement.scope == 0 && is_data && body.slice(label.name) != &*piece.name
    });
    let definitions = body
        .statements
        .iter()
        .filter(|s| s.directive.define && s.scope == 0 && s.kind == Kind::Directive);
    let defined = definitions.flat_map(|statement| {
        let first = body.operands(statement).first();
        first.map(|first| if first.is(b'=') { body.head(statement) } else { body.spelling(first) })
    });
    let bindings = body.statements.iter().filter(|s| s.directive.weak || s.directive.rebind);
    let bound =
        bindings.filter_map(|statement| Some(body.spelling(body.operands(statement).first()?)));
    let defined = defined.chain(bound.filter(|&name| *name != *piece.name));
    let own = (piece.kind == PieceKind::Data).then_some(&*piece.name);
    let names = labels.map(|label| body.slice(label.name)).chain(defined).chain(own);
    names.filter(|name| !name.is_empty()).map(Box::from).collect()
}
