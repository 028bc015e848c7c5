//! The `listing` section of a rule file as it runs.

use super::Flaw;
use super::glob::Globs;
use super::pattern::{Groups, Pattern, substitute};
use super::records::Records;
use super::schema::code_objects::{Descriptors, Notes};
use super::schema::listing::{self as written, Base, Completion, Start, Unprinted, Unwinding};
use std::borrow::Cow;
use std::ops::Range;

/// How one disassembler prints the code of one machine.
pub struct Format {
    pub dialect: Option<String>,
    pub file: Any,
    pub architecture: Any,
    /// The sections whose images are read apart from the file that holds them.
    pub unpacked: Globs,
    pub section: Any,
    pub function: Any,
    pub instruction: Any,
    pub relocation: Any,
    pub location: Any,
    pub gap: Any,
    pub ignored: Any,
    pub is_assembly: bool,
    pub separator: String,
    pub remark: Any,
    pub address: Any,
    pub padding: Any,
    pub filler: Any,
    pub undecoded: Any,
    pub calls: Any,
    pub encoding: Any,
    pub jumps: Any,
    pub ends: Any,
    pub alignment: u64,
    pub accesses: Vec<(Any, Option<u64>)>,
    pub anchor_reach: u64,
    pub unresolved: Vec<Field>,
    pub halves: Any,
    pub got: Option<Got>,
    pub masks: Any,
    pub absolute: Vec<Field>,
    pub absolute_pairs: Option<Pairs>,
    pub reaches: Vec<Field>,
    pub schedule: u64,
    pub generated: Globs,
    pub address_tables: Globs,
    pub indirect_sections: Globs,
    pub ignored_sections: Globs,
    pub unread: Globs,
    unwinding: Vec<(Globs, Unwinding)>,
    pub mapping: Globs,
    pub data_mapping: Globs,
    pub relative_pointer: Option<u32>,
    pub startup: Globs,
    pub local: Globs,
    pub parts: Globs,
    pub symbols: Rewrites,
    pub rewrites: Rewrites,
    pub relative: Vec<Field>,
    pub relocations: Vec<Relocations>,
    pub hints: Globs,
    pub differences: std::collections::BTreeMap<String, u8>,
    pub pairs: Option<Pairs>,
    pub returns: Vec<Field>,
    pub records: Option<Records>,
    pub text_first: Option<TextFirst>,
    pub counter: Option<Counter>,
    pub descriptors: Option<Descriptors>,
    pub notes: Option<Notes>,
    pub unprinted: Vec<(Any, Unprinted)>,
    pub entry: Any,
    pub in_entry: Rewrites,
}

/// Patterns that are tried in order. With none, nothing matches.
pub struct Any(Vec<Pattern>);

pub struct Rewrites(Vec<(Any, String)>);

pub struct Field {
    pub pattern: Any,
    pub with: String,
    pub number: Option<usize>,
    pub last: Option<u8>,
    pub then: Option<Any>,
}

pub struct Relocations {
    pub kinds: Vec<(Globs, String)>,
    pub base: Base,
    pub fields: Vec<Field>,
}

pub struct TextFirst {
    pub line: Any,
    pub branch: Any,
    pub step_bytes: u8,
}

pub struct Counter {
    pub copy: Any,
    pub sum: Any,
    pub with: String,
    pub relocations: Globs,
}

pub struct Got {
    pub register: Any,
    pub writes: Any,
    pub setup: Vec<Field>,
    pub offsets: Vec<Field>,
}

pub struct Pairs {
    pub register: Any,
    pub saved: Globs,
    pub first: Field,
    pub first_register: usize,
    pub relative: Globs,
    pub completions: Globs,
    pub start: Start,
    pub second: Vec<(Any, Completion)>,
}

/// A match, with the text that it was found in.
pub struct Found<'t> {
    text: &'t str,
    groups: Groups,
}

impl<'t> Found<'t> {
    /// Empty for a group that took no part.
    pub fn get(&self, group: usize) -> &'t str {
        self.text.get(self.range(group)).unwrap_or_default()
    }

    pub fn range(&self, group: usize) -> Range<usize> {
        self.groups.get(group).unwrap_or_default()
    }

    /// The place of a group, or for a pattern without it, of the text after the match.
    pub fn range_or_rest(&self, group: usize) -> Range<usize> {
        match group < self.groups.count() {
            true => self.range(group),
            false => self.range(0).end..self.text.len(),
        }
    }

    pub fn before(&self) -> &'t str {
        self.text.get(..self.range(0).start).unwrap_or(self.text)
    }

    /// The whole text, with `template` in place of the match.
    pub fn replaced(&self, template: &str, symbol: &str) -> String {
        let (text, found) = (self.text.as_bytes(), self.range(0));
        self.expanded_between(&text[..found.start], template, symbol, &text[found.end..])
    }

    /// As `expanded`, with the [numbers](super::numbers) of `template` too.
    pub fn computed(&self, template: &str) -> Option<String> {
        Some(self.expanded(&super::numbers::filled(template, |group| self.get(group))?, ""))
    }

    /// `template` with the groups of the match, and `symbol`, filled in.
    pub fn expanded(&self, template: &str, symbol: &str) -> String {
        self.expanded_between(b"", template, symbol, b"")
    }

    fn expanded_between(
        &self,
        before: &[u8],
        template: &str,
        symbol: &str,
        after: &[u8],
    ) -> String {
        let mut new = Vec::with_capacity(self.text.len() + template.len() + symbol.len());
        new.extend_from_slice(before);
        for (position, part) in template.split("{}").enumerate() {
            new.extend_from_slice(if position > 0 { symbol.as_bytes() } else { b"" });
            substitute(part.as_bytes(), self.text.as_bytes(), &self.groups, &mut new);
        }
        new.extend_from_slice(after);
        String::from_utf8_lossy(&new).into_owned()
    }
}

impl Any {
    pub fn of(rule: &super::schema::Rewrite) -> Self {
        Any(vec![Pattern::new(&rule.pattern, &rule.hint, false)])
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.0.iter().try_for_each(Pattern::check)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Found<'t>> {
        self.find_from(text, 0)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(text.as_bytes()))
    }

    pub fn all<'t>(&self, text: &'t str) -> impl Iterator<Item = Found<'t>> {
        let next = move |last: &Found| {
            let found = last.range(0);
            self.find_from(text, found.end).filter(|_| !found.is_empty())
        };
        std::iter::successors(self.find(text), next)
    }

    fn find_from<'t>(&self, text: &'t str, start: usize) -> Option<Found<'t>> {
        let groups = self.0.iter().find_map(|pattern| pattern.find(text.as_bytes(), start))?;
        Some(Found { text, groups })
    }
}

impl Rewrites {
    pub fn apply<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::from(text);
        for (pattern, with) in &self.0 {
            let all: Vec<Groups> = pattern.all(&text).map(|found| found.groups).collect();
            for groups in all.into_iter().rev() {
                let found = Found { text: &text, groups };
                if text.get(found.range(0)).is_some() {
                    text = found.replaced(with, "").into();
                }
            }
        }
        text
    }
}

/// Makes patterns, and with `check` also compiles them at once and keeps the first flaw.
pub(super) struct Compiler {
    check: bool,
    flaw: Option<Flaw>,
}

impl Compiler {
    fn hinted(&mut self, written: &str, hint: &str) -> Pattern {
        let pattern = Pattern::new(written, hint, false);
        if self.check && self.flaw.is_none() {
            self.flaw = pattern.check().err();
        }
        pattern
    }

    pub(super) fn any<'w>(&mut self, written: impl IntoIterator<Item = &'w String>) -> Any {
        Any(written.into_iter().map(|written| self.hinted(written, "")).collect())
    }

    pub(super) fn rewrites(&mut self, written: &[super::schema::Rewrite]) -> Rewrites {
        let rewrite = |rule: &super::schema::Rewrite| {
            (Any(vec![self.hinted(&rule.pattern, &rule.hint)]), rule.with.clone())
        };
        Rewrites(written.iter().map(rewrite).collect())
    }

    fn field(&mut self, field: &written::Field) -> Field {
        Field {
            pattern: self.any([&field.pattern]),
            with: field.with.clone(),
            number: field.number,
            last: field.last,
            then: field.then.as_ref().map(|then| self.any([then])),
        }
    }

    fn fields(&mut self, fields: &[written::Field]) -> Vec<Field> {
        fields.iter().map(|field| self.field(field)).collect()
    }

    fn relocations(&mut self, rule: &written::Relocations) -> Relocations {
        let kinds = rule.kinds.iter().map(|(kinds, with)| (Globs::new(kinds), with.clone()));
        Relocations { kinds: kinds.collect(), base: rule.base, fields: self.fields(&rule.fields) }
    }

    fn pairs(&mut self, pairs: &written::Pairs) -> Pairs {
        Pairs {
            register: self.any([&pairs.register]),
            saved: Globs::new(&pairs.saved),
            first: self.field(&pairs.first),
            first_register: pairs.first_register.unwrap_or(1),
            relative: Globs::new(&pairs.relative),
            completions: Globs::new(&pairs.completions),
            start: pairs.start,
            second: pairs.second.iter().map(|c| (self.any([&c.pattern]), c.clone())).collect(),
        }
    }

    fn format(&mut self, listing: &written::Listing) -> Format {
        let lines = &listing.lines;
        Format {
            dialect: listing.dialect.clone(),
            file: self.any(&lines.file),
            unpacked: Globs::new(""),
            architecture: self.any(&lines.architecture),
            section: self.any(&lines.section),
            function: self.any(&lines.function),
            instruction: self.any(&lines.instruction),
            relocation: self.any(&lines.relocation),
            location: self.any(&lines.location),
            gap: self.any(&lines.gap),
            ignored: self.any(&lines.ignored),
            is_assembly: listing.assembly.unwrap_or(false),
            separator: listing.separator.clone().unwrap_or_else(|| ";".into()),
            remark: self.any(&listing.remark),
            address: self.any(listing.address.iter().chain(&listing.bare_addresses)),
            padding: self.any(&listing.padding),
            filler: self.any(&listing.filler),
            undecoded: self.any(&listing.undecoded),
            calls: self.any(&listing.calls),
            encoding: self.any(&lines.encoding),
            jumps: self.any(&listing.jumps),
            ends: self.any(&listing.ends),
            alignment: listing.alignment.unwrap_or(1),
            accesses: listing
                .accesses
                .iter()
                .map(|one| (self.any([&one.pattern]), one.bytes))
                .collect(),
            anchor_reach: listing.anchor_reach.unwrap_or(0),
            unresolved: self.fields(&listing.unresolved),
            halves: self.any(&listing.halves),
            absolute: self.fields(&listing.absolute),
            absolute_pairs: listing.absolute_pairs.as_ref().map(|pairs| self.pairs(pairs)),
            masks: self.any(&listing.masks),
            got: listing.got.as_ref().map(|got| Got {
                register: self.any([&got.register]),
                writes: self.any(&got.writes),
                setup: self.fields(&got.setup),
                offsets: self.fields(&got.offsets),
            }),
            reaches: self.fields(&listing.reaches),
            schedule: listing.schedule.unwrap_or(0),
            generated: Globs::new(&listing.generated),
            address_tables: Globs::new(&listing.address_tables),
            indirect_sections: Globs::new(&listing.indirect_sections),
            ignored_sections: Globs::new(&listing.ignored_sections),
            unread: Globs::new(&listing.unread),
            unwinding: listing
                .unwinding
                .iter()
                .map(|(names, &kind)| (Globs::new(names), kind))
                .collect(),
            mapping: Globs::new(&listing.mapping),
            data_mapping: Globs::new(&listing.data_mapping),
            relative_pointer: listing.relative_pointer,
            startup: Globs::new(&listing.startup),
            local: Globs::new(&listing.local),
            parts: Globs::new(&listing.parts),
            symbols: self.rewrites(&listing.symbols),
            rewrites: self.rewrites(&listing.rewrite),
            relative: self.fields(&listing.relative),
            relocations: listing.relocations.iter().map(|rule| self.relocations(rule)).collect(),
            hints: Globs::new(&listing.hints),
            differences: listing.differences.clone(),
            pairs: listing.pairs.as_ref().map(|pairs| self.pairs(pairs)),
            records: listing.records.as_ref().map(|records| self.records(records)),
            unprinted: listing
                .unprinted
                .iter()
                .map(|it| (self.any([&it.pattern]), it.clone()))
                .collect(),
            text_first: listing.text_first.as_ref().map(|it| TextFirst {
                line: self.any([&it.line]),
                branch: self.any([&it.branch]),
                step_bytes: it.step_bytes,
            }),
            counter: listing.counter.as_ref().map(|it| Counter {
                copy: self.any([&it.copy]),
                sum: self.any([&it.sum]),
                with: it.with.clone(),
                relocations: Globs::new(&it.relocations),
            }),
            descriptors: listing.descriptors.clone(),
            notes: listing.notes.clone(),
            entry: self.any(&listing.entry),
            in_entry: self.rewrites(&listing.in_entry),
            returns: self.fields(&listing.returns),
        }
    }
}

impl Format {
    pub fn new(listing: &written::Listing) -> Self {
        Compiler { check: false, flaw: None }.format(listing)
    }

    pub fn unwinding(&self, section: &str) -> Option<Unwinding> {
        self.unwinding
            .iter()
            .find(|(names, _)| names.matches(section.as_bytes()))
            .map(|&(_, kind)| kind)
    }

    /// Compiles the patterns that a run would leave until it needs them.
    pub fn check(listing: &written::Listing) -> Result<(), Flaw> {
        let mut compiler = Compiler { check: true, flaw: None };
        compiler.format(listing);
        compiler.flaw.map_or(Ok(()), Err)
    }
}
