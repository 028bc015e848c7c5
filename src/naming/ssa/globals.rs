//! What holds for a whole module: its definitions, what is said about them, and their order.

use super::Fragments;
use super::definitions::{self, Definition};
use super::facts::{Facts, Role};
use super::stems::given_name;
use crate::Options;
use crate::ids::{Id, filled};
use crate::ir::Refusal;
use crate::naming::stem::push_word;
use crate::naming::{Symbols, SymbolsBuilder};
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, key};
use crate::syntax::{Fragment, FragmentId, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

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
    fragment: Option<FragmentId>,
}

#[derive(Default)]
pub struct Globals {
    /// Definitions, and blocks whose address is taken.
    pub names: FxHashMap<Key, Defined>,
    pub annotations: FxHashMap<Key, Vec<Annotation>>,
    /// Results that are mentioned outside their function, and so keep their names.
    pub pinned: FxHashSet<Key>,
    /// For each fragment, the data and definitions that it mentions.
    references: TiVec<FragmentId, Box<[FragmentId]>>,
}

/// Gathers the facts of all fragments, in the order of the file.
#[derive(Default)]
pub struct GlobalsBuilder {
    symbols: SymbolsBuilder,
    globals: Globals,
    definitions: Vec<Definition>,
    uses: TiVec<FragmentId, Vec<(Key, u32)>>,
    blocks: Vec<(Box<[u8]>, Key)>,
    results: Vec<(Key, FragmentId)>,
    sort_keys: FxHashMap<FragmentId, Vec<u8>>,
}

impl GlobalsBuilder {
    pub fn add(&mut self, parser: Parser, fragment: FragmentId, kind: FragmentKind, facts: Facts) {
        self.symbols.add(fragment, kind, facts.symbols);
        self.uses.resize(fragment.index(), Vec::new());
        self.uses.push(facts.uses);
        self.blocks.extend(facts.blocks);
        self.results.extend(facts.results.into_iter().map(|key| (key, fragment)));
        match facts.role {
            Role::Defines(key, text) => self.definitions.push(Definition { key, text, fragment }),
            Role::Annotates(target, text) => {
                let optional = parser.ssa.optional(&text);
                let is_shown = optional.is_none_or(|kind| parser.keep.has(kind));
                let annotation = Annotation {
                    text,
                    is_shown,
                    has_meaning: optional.is_none(),
                    fragment: Some(fragment),
                };
                self.globals.annotations.entry(target).or_default().push(annotation);
            }
            Role::Names(target, text) => {
                let annotation =
                    Annotation { text, is_shown: false, has_meaning: false, fragment: None };
                self.globals.annotations.entry(target).or_default().push(annotation);
            }
            Role::Sorted(name) => _ = self.sort_keys.insert(fragment, name.into()),
            Role::Other => {}
        }
    }

    /// Also drops the fragments that need not be shown, and names and sorts those of definitions.
    /// Fails with the reason if the text is not one module, or needs something that was dropped.
    pub fn finish(
        mut self,
        parser: Parser,
        options: &Options,
        fragments: &mut TiVec<FragmentId, Fragment>,
    ) -> Result<(Globals, Symbols), Refusal> {
        self.uses.resize(fragments.len(), Vec::new());
        let mut homes = self.homes(fragments)?;
        self.place_annotations(fragments, &homes);
        let symbols = std::mem::take(&mut self.symbols).finish(parser.dialect, options, fragments);
        for (fragment, uses) in fragments.iter().zip(&self.uses) {
            if !matches!(fragment.kind, FragmentKind::Function | FragmentKind::Dropped) {
                let outer = uses.iter().filter(|(key, _)| !parser.outline.defined.contains(key));
                self.globals.pinned.extend(outer.map(|(key, _)| key));
            }
        }
        let named = definitions::name(
            parser,
            &symbols,
            fragments,
            &self.definitions,
            &self.globals.annotations,
            &self.uses,
        );
        let mut shown: FxHashMap<Key, FragmentId> = FxHashMap::default();
        for (definition, named) in self.definitions.iter().zip(named) {
            let fragment = &mut fragments[definition.fragment];
            let Some((defined, sort_key)) = named else {
                fragment.kind = FragmentKind::Dropped;
                continue;
            };
            let home = *shown.entry(key(0, &sort_key)).or_insert(definition.fragment);
            if fragment.kind == FragmentKind::Function {
                fragment.name = defined.name.clone();
            } else if home != definition.fragment {
                fragment.kind = FragmentKind::Dropped;
                homes.insert(definition.key, home);
            } else {
                fragment.name = [&sort_key[..1], &defined.name].concat().into();
                self.sort_keys.insert(definition.fragment, sort_key);
            }
            self.globals.names.insert(definition.key, defined);
        }
        self.check_dropped(parser, fragments)?;
        self.name_blocks(parser, fragments);
        self.link(parser, fragments, homes);
        if !options.keep_lines {
            self.sort(parser, &symbols, fragments);
        }
        Ok((self.globals, symbols))
    }

    /// The fragment that defines each name, among those that something outside may mention.
    fn homes(&self, fragments: &Fragments) -> Result<FxHashMap<Key, FragmentId>, Refusal> {
        let annotated = self.results.iter().filter(|r| self.globals.annotations.contains_key(&r.0));
        let definitions = self.definitions.iter().map(|d| (d.key, d.fragment));
        let mut homes: FxHashMap<Key, FragmentId> = FxHashMap::default();
        for (key, fragment) in definitions.chain(annotated.copied()) {
            if let Some(other) = homes.insert(key, fragment).filter(|&other| other != fragment) {
                let (a, b) = (fragments[other].line, fragments[fragment].line);
                return Err(Refusal::SeveralModules(a, b));
            }
        }
        Ok(homes)
    }

    /// An annotation goes to its target's fragment. One without a target stays where it is.
    fn place_annotations(&mut self, fragments: &mut Fragments, homes: &FxHashMap<Key, FragmentId>) {
        for (target, annotations) in &mut self.globals.annotations {
            annotations.sort_by_cached_key(|annotation| {
                let words = annotation.text.split(|&byte| byte == b' ');
                // Numbers go by their value.
                let digits = |word: &[u8]| word.iter().take_while(|b| b.is_ascii_digit()).count();
                words.map(|word| (digits(word), word.to_vec())).collect::<Vec<_>>()
            });
            let home = homes.get(target);
            let moved = annotations.iter().filter(|a| home.is_some() || !a.is_shown);
            for fragment in moved.filter_map(|annotation| annotation.fragment) {
                fragments[fragment].kind = FragmentKind::Dropped;
                let uses = std::mem::take(&mut self.uses[fragment]);
                if let Some(&home) = home {
                    self.uses[home].extend(uses.into_iter().filter(|u| u.0 != *target));
                }
            }
        }
    }

    /// What is shown must not depend on debug information that is not.
    fn check_dropped(&self, parser: Parser, fragments: &Fragments) -> Result<(), Refusal> {
        let needs_dropped = |(fragment, uses): &(&Fragment, &Vec<(Key, u32)>)| {
            fragment.kind != FragmentKind::Dropped
                && uses.iter().any(|(key, _)| parser.outline.dropped.contains(key))
        };
        fragments
            .iter()
            .zip(&self.uses)
            .find(needs_dropped)
            .map_or(Ok(()), |(fragment, _)| Err(Refusal::NeedsDebug(fragment.line)))
    }

    fn name_blocks(&mut self, parser: Parser, fragments: &Fragments) {
        let functions = fragments.iter().filter(|fragment| fragment.kind == FragmentKind::Function);
        let mut counts: FxHashMap<&[u8], u32> =
            functions.map(|fragment| (&*fragment.name, 0)).collect();
        for (function, block) in &self.blocks {
            let Some(count) = counts.get_mut(&**function) else { continue };
            self.globals.names.entry(*block).or_insert_with(|| {
                *count += 1;
                let name = format!("{}address#{count}", parser.dialect.labels.prefix);
                Defined { name: name.as_bytes().into(), word: Box::default(), is_type: false }
            });
        }
    }

    fn link(
        &mut self,
        parser: Parser,
        fragments: &Fragments,
        mut homes: FxHashMap<Key, FragmentId>,
    ) {
        if let Some(&sigil) = parser.ssa.symbol_sigils.first() {
            let data = fragments
                .iter_enumerated()
                .filter(|(_, fragment)| fragment.kind == FragmentKind::Data);
            homes.extend(data.map(|(index, fragment)| (key(sigil, &fragment.name), index)));
        }
        homes.retain(|_, &mut home| {
            matches!(fragments[home].kind, FragmentKind::Data | FragmentKind::Other)
        });
        let resolve = |uses: &Vec<(Key, u32)>| {
            uses.iter().filter_map(|(key, _)| homes.get(key).copied()).collect()
        };
        self.globals.references = self.uses.iter().map(resolve).collect();
    }

    /// Within each run of fragments without a symbol, the definitions come last and in order.
    /// Declarations and constants stand where their first user put them, so they join the last run.
    fn sort(
        &mut self,
        parser: Parser,
        symbols: &Symbols,
        fragments: &mut TiVec<FragmentId, Fragment>,
    ) {
        let constants = &parser.dialect.labels.constants;
        let floats = |fragment: &Fragment| match fragment.kind {
            FragmentKind::Data => {
                fragment.closed
                    && constants.matches(&fragment.name)
                    && symbols.get(&fragment.name).is_some()
            }
            kind => kind == FragmentKind::Declaration,
        };
        let (floating, mut order): (Vec<FragmentId>, Vec<FragmentId>) =
            fragments.keys().partition(|&index| floats(&fragments[index]));
        for index in floating {
            let fragment = &fragments[index];
            let group = u8::from(fragment.kind == FragmentKind::Data);
            self.sort_keys.insert(index, [&[group], symbols.canonical(&fragment.name)].concat());
            order.push(index);
        }
        let is_loose = |&index: &FragmentId| {
            let fragment = &fragments[index];
            matches!(fragment.kind, FragmentKind::Other | FragmentKind::Dropped) || floats(fragment)
        };
        for run in order.chunk_by_mut(|a, b| is_loose(a) && is_loose(b)) {
            run.sort_by_key(|index| self.sort_keys.get(index));
        }
        let mut ranks: TiVec<FragmentId, FragmentId> = filled(0.into(), fragments.len());
        fragments.keys().zip(order).for_each(|(rank, index)| ranks[index] = rank);
        let references = &mut self.globals.references;
        references.iter_mut().flatten().for_each(|fragment| *fragment = ranks[*fragment]);
        let mut ranked: Vec<_> =
            ranks.iter().zip(fragments.drain(..).zip(references.drain(..))).collect();
        ranked.sort_by_key(|(rank, _)| **rank);
        (*fragments, *references) = ranked.into_iter().map(|(_, both)| both).unzip();
    }
}

impl Globals {
    /// The statements of a fragment, each followed by its annotations.
    pub fn parse<'t>(&'t self, parser: Parser, text: &'t [u8], line: u32) -> Body<'t> {
        parser.parse(text, line, |body, statement| {
            let annotations = self.annotations_of(body, &statement).iter();
            for annotation in annotations.filter(|annotation| annotation.is_shown) {
                let count = body.statements.len();
                parser.add(body, &annotation.text, statement.line, false);
                body.statements.raw[count..]
                    .iter_mut()
                    .for_each(|added| added.is_annotation = true);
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

    pub fn references(&self, fragment: FragmentId) -> &[FragmentId] {
        &self.references[fragment]
    }
}
