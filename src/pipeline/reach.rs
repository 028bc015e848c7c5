//! The data that some functions can reach, for `--function`.
//!
//! A fragment reaches the fragments that hold or rebind the symbols it names, those that describe
//! it, the fragment that it runs on into, and whatever the reader of a binary file has found it to address. Data also
//! reaches the data that runs on into it, since its label may mark the end of that.

use super::Module;
use crate::Result;
use crate::ids::{Id, filled};
use crate::ir::{Function, StatementKind, Token, TokenKind};
use crate::syntax::{Fragment, FragmentId, FragmentKind, Source, parse};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use typed_index_collections::TiVec;

/// The fragments that define each name.
type Homes = FxHashMap<Box<[u8]>, Vec<FragmentId>>;

impl Module<'_> {
    /// `functions` and all the data that they lead to, in the order of the file.
    pub fn with_data(&self, functions: Vec<FragmentId>) -> Result<Vec<FragmentId>> {
        let fragments = &self.layout.fragments;
        let homes = if self.survey.globals.is_some() { Homes::default() } else { self.homes()? };
        let mut is_chosen: TiVec<FragmentId, bool> = filled(false, fragments.len());
        let mut addressed: FxHashSet<&Range<u32>> = FxHashSet::default();
        let mut new = functions;
        if !new.is_empty() {
            new.extend(self.bearing_on_macros());
        }
        while !new.is_empty() {
            new.sort_unstable();
            new.retain(|&id| !std::mem::replace(&mut is_chosen[id], true));
            if let Some(globals) = &self.survey.globals {
                let has_bounds =
                    new.iter().any(|&id| self.dialect.labels.bounds.matches(&fragments[id].name));
                let used = new.iter().flat_map(|&id| globals.references(id)).copied();
                new = used.chain(self.tables_if(has_bounds)).collect();
                continue;
            }
            let mut found = self.named_by(&new, &homes)?;
            for id in new {
                for ending in self.dialect.labels.descriptors.split_whitespace() {
                    let name = [&fragments[id].name, ending.as_bytes()].concat();
                    found.extend(homes.get(&*name).into_iter().flatten());
                }
                found.extend(self.survey.runs_into.get(&id));
                found.extend(id.previous().filter(|&before| fragments[before].runs_on));
                let reached = self.input.listed.reached_from(self.layout.lines_of(id));
                for lines in reached.filter(|lines| addressed.insert(lines)) {
                    let is_data = |&id: &FragmentId| {
                        matches!(fragments[id].kind, FragmentKind::Data | FragmentKind::Other)
                    };
                    found.extend(self.layout.in_lines(lines).iter().filter(is_data));
                }
            }
            new = found;
        }
        // A panic location that was dropped can still be reached.
        Ok(self.kept().into_iter().filter(|&id| is_chosen[id]).collect())
    }

    /// In source with macros, what may bear on any function: all but the other functions, and those
    /// of them that hold a definition or one end of a conditional.
    fn bearing_on_macros(&self) -> Vec<FragmentId> {
        let (layout, Some(macros)) = (&self.layout, &self.layout.macros) else { return Vec::new() };
        let holder = |line: u32| layout.in_lines(&(line..line.saturating_add(1)));
        let spanning = macros
            .conditionals
            .iter()
            .filter(|lines| holder(lines.start) != holder(lines.end.min(layout.lines)));
        let ends = spanning.flat_map(|lines| [lines.start, lines.end.min(layout.lines)]);
        let lines = macros.defining_lines.iter().copied().chain(ends);
        let mut found = self.kept();
        found.retain(|&id| layout.fragments[id].kind != FragmentKind::Function);
        found.extend(lines.flat_map(|line| holder(line).iter()));
        found
    }

    /// With `has_bounds`, all the data whose order matters, and else nothing. Code that names the
    /// start or the end of a section may walk such data without naming any of it.
    fn tables_if(&self, has_bounds: bool) -> Vec<FragmentId> {
        let mut tables = if has_bounds { self.kept() } else { Vec::new() };
        tables.retain(|&id| {
            self.survey.is_ordered[id] && self.layout.fragments[id].kind != FragmentKind::Function
        });
        tables
    }

    fn homes(&self) -> Result<Homes> {
        let mut homes = Homes::default();
        self.workers.each(
            self.layout.some(&self.kept()),
            |_, fragment, text| {
                let text = Source::new(text);
                data_names(fragment, &parse(self.dialect, self.options.keep, fragment, &text))
            },
            |id, names| {
                names.into_iter().for_each(|name| homes.entry(name).or_default().push(id));
                Ok(())
            },
        )?;
        Ok(homes)
    }

    fn named_by(&self, chosen: &[FragmentId], homes: &Homes) -> Result<Vec<FragmentId>> {
        let (mut named, mut has_bounds) = (FxHashSet::<&[u8]>::default(), false);
        self.workers.each(
            self.layout.some(chosen),
            |_, fragment, text| {
                let text = Source::new(text);
                let function = parse(self.dialect, self.options.keep, fragment, &text);
                let tokens =
                    function.statements.iter().flat_map(|statement| function.arguments(statement));
                let mut words = tokens.filter(|token| {
                    matches!(token.kind, TokenKind::Word | TokenKind::Ambiguous(_))
                });
                let names =
                    words.clone().filter_map(|word| Some(&**homes.get_key_value(word.text)?.0));
                (
                    names.collect::<Vec<&[u8]>>(),
                    words.any(|word| self.dialect.labels.bounds.matches(word.text)),
                )
            },
            |_, (names, is_bound)| {
                has_bounds |= is_bound;
                named.extend(names);
                Ok(())
            },
        )?;
        Ok(named
            .into_iter()
            .flat_map(|name| &homes[name])
            .copied()
            .chain(self.tables_if(has_bounds))
            .collect())
    }
}

/// The names that a fragment gives to data or to a value, or whose binding it changes. A function
/// may hold a constant that another one uses.
fn data_names(fragment: &Fragment, function: &Function) -> Vec<Box<[u8]>> {
    let labels = function.labels.iter().filter(|label| {
        let is_data = function.statements[label.statement].scope == 0
            && function.data_after(label.statement).next().is_some();
        fragment.kind != FragmentKind::Function || is_data && *label.name != *fragment.name
    });
    let directives =
        function.statements.iter().filter(|statement| statement.kind == StatementKind::Directive);
    let subjects = directives.flat_map(|statement| {
        let (arguments, directive) = (function.arguments(statement), statement.directive);
        let Some(first) = arguments.first() else { return Vec::new() };
        let is_defined = directive.define && statement.scope == 0;
        let is_rebound = (directive.weak || directive.rebind) && *first.text != *fragment.name;
        if !is_defined && !is_rebound {
            Vec::new()
        } else if function.dialect.syntax.blocks {
            let is_other =
                |name: &&[u8]| fragment.kind != FragmentKind::Function || **name != *fragment.name;
            declared_names(arguments).filter(is_other).collect()
        } else {
            vec![if first.is(b'=') { function.head(statement) } else { first.text }]
        }
    });
    let own = (fragment.kind == FragmentKind::Data).then_some(&*fragment.name);
    let names = labels.map(|label| label.name).chain(subjects).chain(own);
    names.filter(|name| !name.is_empty()).map(Box::from).collect()
}

/// The names in a declaration such as PTX's `.visible .global .align 4 .u32 a[2] = {1, 2}, b`. Its
/// keywords are left out, or they would lead to every other declaration that has them.
fn declared_names<'t>(arguments: &[Token<'t>]) -> impl Iterator<Item = &'t [u8]> {
    let (mut depth, mut is_value) = (0, false);
    let is_name = move |token: &&Token| {
        match token.punct() {
            Some(b'(' | b'[' | b'{') => depth += 1,
            Some(b')' | b']' | b'}') => depth -= 1,
            Some(sign @ (b'=' | b',')) if depth == 0 => is_value = sign == b'=',
            _ => {}
        }
        let is_word = token.punct().is_none() && token.kind != TokenKind::Number;
        is_word && depth == 0 && !is_value && !token.text.starts_with(b".")
    };
    arguments.iter().filter(is_name).map(|token| token.text)
}
