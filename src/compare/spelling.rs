//! Writes lines in the names of the first text, so that each side still reads as its own program.
//!
//! A value that only the second text has keeps its own register, with a prime. A name that would
//! mislead gets a tag, the number of the line that makes it, as in `%rax@12`. It has that tag in
//! every row, so that each spelling stands for one thing at a time.

use super::align::{self, Hunk};
use super::groups;
use super::lines::Lines;
use super::matching::{Counterparts, Identity, Matching, identity};
use super::part::{Occurrence, Role, Spelled};
use crate::ids::Id;
use crate::ir::{Span, StatementKind};
use crate::print::{Entity, EntityId, EntityKind, Mention};
use crate::rules::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub struct Speller<'a> {
    pub dialect: &'a Dialect,
    pub texts: [&'a Lines; 2],
    counterpart: &'a Counterparts,
    /// For each side, the line of each label.
    label_lines: [FxHashMap<EntityId, usize>; 2],
    tags: FxHashMap<Identity, String>,
    /// Each side shows its values in its own registers, and so needs no notes.
    is_allocated: bool,
}

impl<'a> Speller<'a> {
    pub fn new(
        dialect: &'a Dialect,
        texts: [&'a Lines; 2],
        matching: &'a Matching,
        is_allocated: bool,
    ) -> Self {
        let label_lines = texts.map(|text| {
            let lines =
                (0..text.lines.len()).filter(|&at| text.lines[at].kind == StatementKind::Label);
            lines.filter_map(|at| Some((text.mentions(at, false).first()?.entity, at))).collect()
        });
        let (counterpart, tags) = (&matching.counterpart, FxHashMap::default());
        let mut speller = Speller { dialect, texts, counterpart, label_lines, tags, is_allocated };
        let mut tagged = speller.turned_labels(&matching.hunks);
        tagged.extend([0, 1].into_iter().flat_map(|side| speller.clashes(side)));
        speller.tag(&tagged);
        tagged.extend(matching.hunks.iter().flat_map(|hunk| speller.look_alikes(hunk)));
        speller.tag(&tagged);
        speller
    }

    pub fn identity(&self, side: usize, entity: EntityId) -> Identity {
        identity(self.counterpart, side, entity)
    }

    pub fn entity(&self, (home, name): Identity) -> &'a Entity {
        &self.texts[home].entities[name]
    }

    /// Whether it is a label such as `1:`, to which `1f` and `1b` refer.
    pub fn is_numeric(&self, entity: &Entity) -> bool {
        self.dialect.labels.numeric && entity.spelling.first().is_some_and(u8::is_ascii_digit)
    }

    /// Where one line makes several values in one register, the later are counted: `@12v2`.
    fn tag(&mut self, tagged: &FxHashSet<Identity>) {
        let mut tagged: Vec<Identity> = tagged.iter().copied().collect();
        tagged.sort_unstable();
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        for identity in tagged {
            let Entity { source_line, lanes, spelling, .. } = self.entity(identity);
            let register = spelling.is_empty().then_some(lanes.start);
            let count = counts.entry((identity.0, source_line, register, spelling)).or_default();
            *count += 1;
            let tag = match *count {
                1 => format!("@{source_line}"),
                count => format!("@{source_line}v{count}"),
            };
            self.tags.insert(identity, tag);
        }
    }

    /// What follows a numeric label in a reference on `line`.
    fn direction(&self, side: usize, line: usize, mention: &Mention) -> &'static [u8] {
        let shown = self.entity(self.identity(side, mention.entity));
        match self.is_numeric(shown).then(|| self.label_lines[side].get(&mention.entity)).flatten()
        {
            Some(&defined) if defined < line => b"b",
            Some(&defined) if defined > line => b"f",
            _ => b"",
        }
    }

    /// Numeric labels that lie above a common line on one side, and below it on the other.
    fn turned_labels(&self, hunks: &[Hunk]) -> FxHashSet<Identity> {
        let [left, right] = self.texts;
        let turned = |(l, r): (usize, usize)| {
            let pairs = left.mentions(l, false).iter().zip(right.mentions(r, false));
            pairs.filter(move |(old, new)| self.direction(0, l, old) != self.direction(1, r, new))
        };
        align::common(hunks, left.lines.len())
            .flat_map(turned)
            .map(|(old, _)| (0, old.entity))
            .collect()
    }

    /// The names that differ between a removed and an added line that read alike.
    fn look_alikes(&self, hunk: &Hunk) -> Vec<Identity> {
        let has_names = |side: usize, lines: &Range<usize>| {
            lines.clone().any(|line| !self.texts[side].mentions(line, true).is_empty())
        };
        if !has_names(0, &hunk.0) && !has_names(1, &hunk.1) {
            return Vec::new();
        }
        let removed: FxHashMap<Vec<u8>, usize> =
            hunk.0.clone().map(|line| (self.changed(0, line).text, line)).collect();
        let mut found = Vec::new();
        for added in hunk.1.clone().filter(|_| !removed.is_empty()) {
            let Some(&removed) = removed.get(&self.changed(1, added).text) else { continue };
            let [old, new] = [(0, removed), (1, added)].map(|(side, line)| {
                let mentions = self.texts[side].mentions(line, true).iter();
                mentions.map(|mention| self.identity(side, mention.entity)).collect::<Vec<_>>()
            });
            // One tag tells two apart. A register that stays as written can have none.
            let (more, fewer) = if old.len() > new.len() { (old, new) } else { (new, old) };
            let differs = |&(at, identity): &(usize, Identity)| match fewer.len() == more.len() {
                true => fewer[at] != identity,
                false => !fewer.contains(&identity),
            };
            found.extend(more.iter().copied().enumerate().filter(differs).map(|(_, own)| own));
        }
        found
    }

    /// A line that both sides have. Its note matters only if a tag hides where a value is.
    pub(super) fn common(&self, line: usize) -> Spelled {
        let mut mentions = self.texts[0].mentions(line, true).iter();
        self.line(0, line, mentions.any(|mention| self.tags.contains_key(&(0, mention.entity))))
    }

    pub(super) fn changed(&self, side: usize, line: usize) -> Spelled {
        let spelled = self.line(side, line, true);
        let listed = (side == 1).then(|| groups::list_impossible(self.dialect, &spelled.text));
        let Some(text) = listed.flatten() else { return spelled };
        // Listing a group adds signs between its names, so each is found again further on.
        let mut shift = 0;
        let names = spelled.names.iter().map_while(|&name| {
            let (old, word) = (name.span.range(), &spelled.text[name.span.range()]);
            let rest = text.get(old.start + shift..)?;
            shift += (0..rest.len()).find(|&at| rest[at..].starts_with(word))?;
            Some(Occurrence { span: Span::new(old.start + shift, old.end + shift), ..name })
        });
        Spelled { names: names.collect(), text }
    }

    fn line(&self, side: usize, line: usize, with_note: bool) -> Spelled {
        let (text, registers) = (self.texts[side], &self.dialect.registers);
        let with_note = with_note && !self.is_allocated;
        let Range { start: mut done, end } = text.extent(line, with_note);
        let mut out = Vec::with_capacity((end - done) as usize);
        let mut names = Vec::with_capacity(text.mentions(line, with_note).len());
        for mention in text.mentions(line, with_note) {
            out.extend_from_slice(text.slice(done..mention.span.start));
            done = mention.span.end;
            let (identity, start) = (self.identity(side, mention.entity), out.len());
            let (entity, tag) = (self.entity(identity), self.tags.get(&identity));
            let own = mention.view.filter(|_| self.is_allocated);
            let tag = tag.filter(|_| own.is_none());
            out.extend_from_slice(
                match own.or_else(|| mention.register_in(registers, entity)).or(mention.view) {
                    Some(register) => &registers[register].spelling[..],
                    None => &entity.spelling,
                },
            );
            if tag.is_none() {
                out.extend_from_slice(self.direction(side, line, mention));
            }
            // If the first text has no such part, nothing can be confused with it.
            if identity.0 == 1 && own.is_none() && !self.texts[0].lines.is_empty() {
                out.push(b'\'');
            }
            out.extend_from_slice(tag.map_or(b"", String::as_bytes));
            let role = match (entity.kind, text.lines[line].kind) {
                (EntityKind::Label | EntityKind::Entry, StatementKind::Label) => Role::Definition,
                _ if mention.is_written => Role::Definition,
                (EntityKind::Label | EntityKind::Entry, _) => Role::Branch,
                _ => Role::Use,
            };
            let entity = 2 * identity.1.index() + identity.0;
            names.push(Occurrence { span: Span::new(start, out.len()), entity, role });
        }
        out.extend_from_slice(text.slice(done..end));
        let spelled = Spelled { text: out, names };
        match text.lines[line].kind {
            StatementKind::Instruction => spelled.with_tuples(self.dialect),
            _ => spelled,
        }
    }
}
