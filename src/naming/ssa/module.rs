//! What holds for a whole module: its definitions, what is said about them, and their order.

use super::definitions::{self, Definition};
use super::facts::{Facts, Role};
use super::stems::given_name;
use crate::Options;
use crate::naming::stem::push_word;
use crate::naming::{Census, Symbols};
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, key};
use crate::syntax::{Piece, PieceKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Defined {
    pub name: Box<[u8]>,
    /// What stands for it in the names of values.
    pub word: Box<[u8]>,
    pub is_type: bool,
}

/// A statement about one result, which is shown under that result's definition.
pub struct Annotation {
    pub text: Box<[u8]>,
    pub is_shown: bool,
    /// It is more than a name or debug information.
    pub has_meaning: bool,
    /// `None` if the statement stays where it is.
    piece: Option<u32>,
}

#[derive(Default)]
pub struct Module {
    /// Definitions, and blocks whose address is taken.
    pub names: FxHashMap<Key, Defined>,
    pub annotations: FxHashMap<Key, Vec<Annotation>>,
    /// Results that are mentioned outside their function, and so keep their names.
    pub pinned: FxHashSet<Key>,
    /// For each piece, the data and definitions that it mentions.
    references: Vec<Box<[u32]>>,
}

/// Gathers the facts of all pieces, in the order of the file.
#[derive(Default)]
pub struct Gatherer {
    census: Census,
    module: Module,
    definitions: Vec<Definition>,
    uses: Vec<Vec<(Key, u32)>>,
    blocks: Vec<(Box<[u8]>, Key)>,
    results: Vec<(Key, u32)>,
    sort_keys: FxHashMap<u32, Vec<u8>>,
}

impl Gatherer {
    pub fn add(&mut self, parser: Parser, piece: u32, kind: PieceKind, facts: Facts) {
        self.census.add(piece, kind, facts.symbols);
        self.uses.resize(piece as usize, Vec::new());
        self.uses.push(facts.uses);
        self.blocks.extend(facts.blocks);
        self.results.extend(facts.results.into_iter().map(|key| (key, piece)));
        match facts.role {
            Role::Defines(key, text) => self.definitions.push(Definition { key, text, piece }),
            Role::Annotates(target, text) => {
                let optional = parser.ssa.optional(&text);
                let is_shown = optional.is_none_or(|kind| parser.keep.has(kind));
                let annotation = Annotation {
                    text,
                    is_shown,
                    has_meaning: optional.is_none(),
                    piece: Some(piece),
                };
                self.module.annotations.entry(target).or_default().push(annotation);
            }
            Role::Names(target, text) => {
                let annotation =
                    Annotation { text, is_shown: false, has_meaning: false, piece: None };
                self.module.annotations.entry(target).or_default().push(annotation);
            }
            Role::Sorted(name) => _ = self.sort_keys.insert(piece, name.into()),
            Role::Other => {}
        }
    }

    /// Also drops the pieces that need not be shown, and names and sorts those of definitions.
    /// Fails with the reason if the text is not one module, or needs something that was dropped.
    pub fn finish(
        mut self,
        parser: Parser,
        options: &Options,
        pieces: &mut Vec<Piece>,
    ) -> Result<(Module, Symbols), String> {
        self.uses.resize(pieces.len(), Vec::new());
        let mut homes = self.homes(pieces)?;
        self.place_annotations(pieces, &homes);
        let symbols =
            std::mem::take(&mut self.census).into_symbols(parser.dialect, options, pieces);
        for (piece, uses) in pieces.iter().zip(&self.uses) {
            if !matches!(piece.kind, PieceKind::Function | PieceKind::Dropped) {
                let outer = uses.iter().filter(|(key, _)| !parser.outline.defined.contains(key));
                self.module.pinned.extend(outer.map(|(key, _)| key));
            }
        }
        let named = definitions::name(
            parser,
            &symbols,
            pieces,
            &self.definitions,
            &self.module.annotations,
            &self.uses,
        );
        let mut shown: FxHashMap<Key, u32> = FxHashMap::default();
        for (definition, named) in self.definitions.iter().zip(named) {
            let piece = &mut pieces[definition.piece as usize];
            let Some((defined, sort_key)) = named else {
                piece.kind = PieceKind::Dropped;
                continue;
            };
            let home = *shown.entry(key(0, &sort_key)).or_insert(definition.piece);
            if piece.kind == PieceKind::Function {
                piece.name = defined.name.clone();
            } else if home != definition.piece {
                piece.kind = PieceKind::Dropped;
                homes.insert(definition.key, home);
            } else {
                piece.name = [&sort_key[..1], &defined.name].concat().into();
                self.sort_keys.insert(definition.piece, sort_key);
            }
            self.module.names.insert(definition.key, defined);
        }
        self.check_dropped(parser, pieces)?;
        self.name_blocks(parser, pieces);
        self.link(parser, pieces, homes);
        if !options.keep_lines {
            self.sort(parser, &symbols, pieces);
        }
        Ok((self.module, symbols))
    }

    /// The piece that defines each name, among those that something outside may mention.
    fn homes(&self, pieces: &[Piece]) -> Result<FxHashMap<Key, u32>, String> {
        let annotated = self.results.iter().filter(|r| self.module.annotations.contains_key(&r.0));
        let definitions = self.definitions.iter().map(|d| (d.key, d.piece));
        let mut homes: FxHashMap<Key, u32> = FxHashMap::default();
        for (key, piece) in definitions.chain(annotated.copied()) {
            if let Some(other) = homes.insert(key, piece).filter(|&other| other != piece) {
                let (a, b) = (pieces[other as usize].line, pieces[piece as usize].line);
                return Err(format!("lines {a} and {b} define one name: is it several modules?"));
            }
        }
        Ok(homes)
    }

    /// An annotation goes to its target's piece. One without a target stays where it is.
    fn place_annotations(&mut self, pieces: &mut [Piece], homes: &FxHashMap<Key, u32>) {
        for (target, annotations) in &mut self.module.annotations {
            annotations.sort_by_cached_key(|annotation| {
                let words = annotation.text.split(|&byte| byte == b' ');
                // Numbers go by their value.
                let digits = |word: &[u8]| word.iter().take_while(|b| b.is_ascii_digit()).count();
                words.map(|word| (digits(word), word.to_vec())).collect::<Vec<_>>()
            });
            let home = homes.get(target);
            let moved = annotations.iter().filter(|a| home.is_some() || !a.is_shown);
            for piece in moved.filter_map(|annotation| annotation.piece) {
                pieces[piece as usize].kind = PieceKind::Dropped;
                let uses = std::mem::take(&mut self.uses[piece as usize]);
                if let Some(&home) = home {
                    self.uses[home as usize].extend(uses.into_iter().filter(|u| u.0 != *target));
                }
            }
        }
    }

    /// What is shown must not depend on debug information that is not.
    fn check_dropped(&self, parser: Parser, pieces: &[Piece]) -> Result<(), String> {
        let needs_dropped = |(piece, uses): &(&Piece, &Vec<(Key, u32)>)| {
            piece.kind != PieceKind::Dropped
                && uses.iter().any(|(key, _)| parser.outline.dropped.contains(key))
        };
        pieces.iter().zip(&self.uses).find(needs_dropped).map_or(Ok(()), |(piece, _)| {
            let line = piece.line;
            Err(format!("what starts on line {line} needs debug information (try --keep debug)"))
        })
    }

    fn name_blocks(&mut self, parser: Parser, pieces: &[Piece]) {
        let functions = pieces.iter().filter(|piece| piece.kind == PieceKind::Function);
        let mut counts: FxHashMap<&[u8], u32> = functions.map(|piece| (&*piece.name, 0)).collect();
        for (function, block) in &self.blocks {
            let Some(count) = counts.get_mut(&**function) else { continue };
            self.module.names.entry(*block).or_insert_with(|| {
                *count += 1;
                let name = format!("{}address#{count}", parser.dialect.labels.prefix);
                Defined { name: name.as_bytes().into(), word: Box::default(), is_type: false }
            });
        }
    }

    fn link(&mut self, parser: Parser, pieces: &[Piece], mut homes: FxHashMap<Key, u32>) {
        if let Some(&sigil) = parser.ssa.symbol_sigils.first() {
            let data = (0..).zip(pieces).filter(|(_, piece)| piece.kind == PieceKind::Data);
            homes.extend(data.map(|(index, piece)| (key(sigil, &piece.name), index)));
        }
        homes.retain(|_, home| {
            matches!(pieces[*home as usize].kind, PieceKind::Data | PieceKind::Other)
        });
        let resolve = |uses: &Vec<(Key, u32)>| {
            uses.iter().filter_map(|(key, _)| homes.get(key).copied()).collect()
        };
        self.module.references = self.uses.iter().map(resolve).collect();
    }

    /// Within each run of pieces without a symbol, the definitions come last and in order.
    /// Declarations and constants stand where their first user put them, so they join the last run.
    fn sort(&mut self, parser: Parser, symbols: &Symbols, pieces: &mut Vec<Piece>) {
        let constants = &parser.dialect.labels.constants;
        let floats = |piece: &Piece| match piece.kind {
            PieceKind::Data => {
                piece.closed && constants.matches(&piece.name) && symbols.get(&piece.name).is_some()
            }
            kind => kind == PieceKind::Declaration,
        };
        let (floating, mut order): (Vec<u32>, Vec<u32>) =
            (0..pieces.len() as u32).partition(|&index| floats(&pieces[index as usize]));
        for index in floating {
            let piece = &pieces[index as usize];
            let group = u8::from(piece.kind == PieceKind::Data);
            self.sort_keys.insert(index, [&[group], symbols.canonical(&piece.name)].concat());
            order.push(index);
        }
        let is_loose = |&index: &u32| {
            let piece = &pieces[index as usize];
            matches!(piece.kind, PieceKind::Other | PieceKind::Dropped) || floats(piece)
        };
        for run in order.chunk_by_mut(|a, b| is_loose(a) && is_loose(b)) {
            run.sort_by_key(|index| self.sort_keys.get(index));
        }
        let mut ranks = vec![0; pieces.len()];
        (0..).zip(order).for_each(|(rank, index)| ranks[index as usize] = rank);
        let references = &mut self.module.references;
        references.iter_mut().flatten().for_each(|piece| *piece = ranks[*piece as usize]);
        let mut ranked: Vec<_> =
            ranks.iter().zip(pieces.drain(..).zip(references.drain(..))).collect();
        ranked.sort_by_key(|(rank, _)| **rank);
        (*pieces, *references) = ranked.into_iter().map(|(_, both)| both).unzip();
    }
}

impl Module {
    /// The statements of a piece, each followed by its annotations.
    pub fn parse<'t>(&'t self, parser: Parser, text: &'t [u8], line: u32) -> Body<'t> {
        parser.parse(text, line, |body, statement| {
            let annotations = self.annotations_of(body, &statement).iter();
            for annotation in annotations.filter(|annotation| annotation.is_shown) {
                let count = body.statements.len();
                parser.add(body, &annotation.text, statement.line, false);
                body.statements[count..].iter_mut().for_each(|added| added.is_annotation = true);
            }
        })
    }

    /// The name that an annotation gives to the result of `statement`, as a stem; else empty.
    pub fn given_word(&self, parser: Parser, body: &Body, statement: &Statement) -> Vec<u8> {
        let mut word = Vec::new();
        push_word(
            &mut word,
            given_name(parser, self.annotations_of(body, statement)).unwrap_or_default(),
        );
        word
    }

    fn annotations_of(&self, body: &Body, statement: &Statement) -> &[Annotation] {
        let result = body.result(statement).filter(|token| token.class == Class::Value);
        result.and_then(|token| self.annotations.get(&token.key)).map_or(&[], Vec::as_slice)
    }

    pub fn references(&self, piece: u32) -> &[u32] {
        &self.references[piece as usize]
    }
}
