//! The canonical lines of one part, with the places where names stand.

use crate::ids::Id;
use crate::ir::{Span, StatementKind};
use crate::print::{Entity, EntityId, Mention, Printed, PrintedLine};
use crate::rules::Dialect;
use crate::rules::registers::Registers;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The number of the first name in an instruction that is respelled.
const FIRST_STAND_IN: usize = 1000;

#[derive(Clone, Default)]
pub struct Lines {
    text: Vec<u8>,
    pub lines: Vec<Entry>,
    mentions: Vec<Mention>,
    pub entities: TiVec<EntityId, Entity>,
    /// The live ranges of the next fragment start here.
    positions: u32,
    section: Vec<u8>,
    /// Its first line only says which section it is in.
    pub starts_with_section: bool,
}

#[derive(Clone, Copy)]
pub struct Entry {
    span: Span,
    note: u32,
    mentions: Span,
    pub source_line: u32,
    pub kind: StatementKind,
}

/// Hashes of a line with each name reduced to its kind, without the line's note and with it.
#[derive(Clone, Copy)]
pub struct Shape {
    pub code: u64,
    pub with_note: u64,
}

impl Lines {
    pub fn append(&mut self, printed: &Printed) {
        let (base, names) = (self.text.len() as u32, self.entities.len());
        let skipped = usize::from(printed.starts_with_section && printed.line(0) == self.section);
        self.starts_with_section |= self.lines.is_empty() && printed.starts_with_section;
        let mut mentions = printed.mentions.iter().peekable();
        for (index, &PrintedLine { end, note, source_line, kind }) in
            printed.lines.iter().enumerate().skip(skipped)
        {
            let first = self.mentions.len();
            while let Some(&mention) = mentions.next_if(|mention| mention.span.start < end) {
                let span = Span { start: base + mention.span.start, end: base + mention.span.end };
                self.mentions.push(Mention { span, entity: mention.entity.plus(names), ..mention });
            }
            let span = Span { start: base + printed.line_start(index) as u32, end: base + end - 1 };
            let mentions = Span::new(first, self.mentions.len());
            self.lines.push(Entry { span, note: base + note, mentions, source_line, kind });
        }
        self.text.extend_from_slice(&printed.text);
        self.entities.extend_from_slice(&printed.entities);
        let first = self.positions;
        for span in self.entities.raw[names..].iter_mut().flat_map(|entity| &mut entity.live) {
            *span = Span { start: first + span.start, end: first + span.end };
            self.positions = self.positions.max(span.end);
        }
        if let Some(last) = printed.last_section {
            self.section = printed.text[last.range()].to_vec();
        }
    }

    /// Puts a directive that the part only inherits before its own lines.
    pub fn prepend(&mut self, directive: &[u8]) {
        let start = self.text.len();
        self.text.extend([b"\t", directive].concat());
        let (span, source_line) = (
            Span::new(start, self.text.len()),
            self.lines.first().map_or(1, |line| line.source_line),
        );
        self.lines.insert(
            0,
            Entry {
                span,
                note: span.end,
                mentions: Span::default(),
                source_line,
                kind: StatementKind::Directive,
            },
        );
    }

    /// A copy that has these of its lines.
    pub fn in_order(&self, order: impl Iterator<Item = usize>) -> Lines {
        Lines { lines: order.map(|line| self.lines[line]).collect(), ..self.clone() }
    }

    /// A copy with the same lines and entities, in which each instruction has the one spelling of
    /// all that do the same. The rules see each name as its register or a label, with a number that
    /// no real one has.
    pub fn respelled(&self, dialect: &Dialect) -> Lines {
        let mut new = self.clone();
        for (line, entry) in self.lines.iter().enumerate() {
            if entry.kind != StatementKind::Instruction || entry.note < entry.span.end {
                continue;
            }
            let mentions = self.mentions(line, false);
            let stand_in = |(index, mention): (usize, &Mention)| {
                let spelling =
                    mention.view.map_or(&b".L"[..], |id| &dialect.registers[id].spelling);
                let digits = spelling.iter().rev().take_while(|last| last.is_ascii_digit()).count();
                let class = String::from_utf8_lossy(&spelling[..spelling.len() - digits]);
                format!("{class}{}", FIRST_STAND_IN + index)
            };
            let stand_ins: Vec<String> = mentions.iter().enumerate().map(stand_in).collect();
            let (mut text, mut done) = (Vec::new(), entry.span.start);
            for (mention, stand_in) in mentions.iter().zip(&stand_ins) {
                text.extend([self.slice(done..mention.span.start), stand_in.as_bytes()].concat());
                done = mention.span.end;
            }
            text.extend_from_slice(self.slice(done..entry.span.end));
            let Ok(text) = str::from_utf8(&text) else { continue };
            if stand_ins.iter().any(|name| text.matches(name).count() != 1) {
                continue;
            }
            let text = dialect.effects.respelled(text, dialect.syntax.guard);
            let places = stand_ins.iter().zip(mentions).flat_map(|(name, mention)| {
                text.match_indices(name).map(move |(at, name)| (at..at + name.len(), mention))
            });
            let mut places: Vec<(Range<usize>, &Mention)> = places.collect();
            places.sort_by_key(|(place, _)| place.start);
            let (start, first, mut done) = (new.text.len(), new.mentions.len(), 0);
            new.text.push(b'\t');
            for (place, mention) in places {
                new.text.extend(text.get(done..place.start).unwrap_or_default().bytes());
                let at = new.text.len();
                new.text.extend_from_slice(&self.text[mention.span.range()]);
                new.mentions.push(Mention { span: Span::new(at, new.text.len()), ..*mention });
                done = place.end;
            }
            new.text.extend(text[done..].bytes());
            let (span, mentions) =
                (Span::new(start, new.text.len()), Span::new(first, new.mentions.len()));
            new.lines[line] = Entry { span, note: span.end, mentions, ..*entry };
        }
        new
    }

    pub fn slice(&self, range: Range<u32>) -> &[u8] {
        &self.text[range.start as usize..range.end as usize]
    }

    pub fn extent(&self, line: usize, with_note: bool) -> Range<u32> {
        let entry = &self.lines[line];
        entry.span.start..if with_note { entry.span.end } else { entry.note }
    }

    pub fn text(&self, line: usize) -> &[u8] {
        self.slice(self.extent(line, true))
    }

    pub fn mentions(&self, line: usize, with_note: bool) -> &[Mention] {
        let (entry, end) = (&self.lines[line], self.extent(line, with_note).end);
        let all = &self.mentions[entry.mentions.range()];
        &all[..all.partition_point(|mention| mention.span.start < end)]
    }

    /// A line without its note, and with each value spelled as the register that holds it.
    pub fn as_allocated(&self, registers: &Registers, line: usize) -> Vec<u8> {
        let (Range { start: mut done, end }, mut text) = (self.extent(line, false), Vec::new());
        for Mention { span, view, .. } in self.mentions(line, false) {
            if let Some(view) = *view {
                text.extend([self.slice(done..span.start), &registers[view].spelling].concat());
                done = span.end;
            }
        }
        [&text, self.slice(done..end)].concat()
    }

    pub fn all_mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// All the text that is no name of our choosing.
    pub fn between_mentions(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.mentions.iter().map(|mention| mention.span.end));
        let ends = self.mentions.iter().map(|mention| mention.span.start);
        starts.zip(ends.chain([self.text.len() as u32])).map(|(start, end)| self.slice(start..end))
    }

    /// `own_name` is blanked too, unless it is empty.
    pub fn shapes(&self, registers: &Registers, own_name: &[u8]) -> Vec<Shape> {
        let hash_of = |line: usize, with_note: bool| {
            let Range { start, end } = self.extent(line, with_note);
            let mut done = start;
            let mut hash: u64 = 0;
            for mention in self.mentions(line, with_note) {
                let view = mention.view.map(|view| &registers[view].prefix);
                hash = hash_without(
                    self.slice(done..mention.span.start),
                    done == start,
                    own_name,
                    hash,
                );
                let blank = (view, self.entities[mention.entity].kind, mention.lane_offset);
                hash = xxh3_64_with_seed(&FxBuildHasher.hash_one(blank).to_le_bytes(), hash);
                done = mention.span.end;
            }
            hash_without(self.slice(done..end), done == start, own_name, hash)
        };
        let shape = |(line, entry): (usize, &Entry)| {
            let code = hash_of(line, false);
            Shape {
                code,
                with_note: if entry.note == entry.span.end { code } else { hash_of(line, true) },
            }
        };
        self.lines.iter().enumerate().map(shape).collect()
    }
}

/// `starts_line` says that the first word of `text` is a mnemonic or a label, and no operand.
fn hash_without(text: &[u8], starts_line: bool, name: &[u8], mut hash: u64) -> u64 {
    let is_word =
        |at: usize| text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let mut done = 0;
    if !name.is_empty() {
        // In a string, the name is data.
        let quotes = memchr::memchr(b'"', text).zip(memchr::memrchr(b'"', text));
        let is_data = |at: &usize| {
            name[0] != b'"' && quotes.is_some_and(|(first, last)| (first..last).contains(at))
        };
        for at in memchr::memmem::find_iter(text, name).filter(|at| !is_data(at)) {
            let is_operand = at == 0 && text.get(name.len()) == Some(&b':')
                || (!starts_line || text[..at].trim_ascii_start().contains(&b' '))
                    && text[..at].last() != Some(&b'%');
            if is_operand && !is_word(at.wrapping_sub(1)) && !is_word(at + name.len()) {
                hash = xxh3_64_with_seed(&text[done..at], hash).rotate_left(1);
                done = at + name.len();
            }
        }
    }
    xxh3_64_with_seed(&text[done..], hash)
}
