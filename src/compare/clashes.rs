//! Finds the names that would mislead, were they shown plainly.
//!
//! The second text is shown in the names of the first. Where code has moved, two of its values may
//! then be live together under one name, and the rows would read as another program.

use super::lines::Lines;
use super::matching::Identity;
use super::spelling::Speller;
use crate::ids::Id;
use crate::ir::Span;
use crate::print::{Entity, EntityId};
use crate::rules::lanes::LaneSet;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What one name takes up, as it is shown.
struct Claim {
    identity: Identity,
    /// Lanes, or one hash of a spelling.
    places: Range<u64>,
    /// Claims that were moved by the same amount get along as they do in their own text.
    shift: Option<i64>,
    /// The lines from its first mention to its last.
    lines: Option<Span>,
}

impl Speller<'_> {
    /// The names that must have a tag for `side` to read as its own program.
    pub(super) fn clashes(&self, side: usize) -> FxHashSet<Identity> {
        let (text, claims) = (self.texts[side], self.claims(side));
        let mut found = overlaps(text, &claims);
        found.extend(self.barred(text, &claims));
        found.extend(self.spelled_like_others(text, &claims));
        found
    }

    /// In the order of the entities.
    fn claims(&self, side: usize) -> Vec<Claim> {
        let (text, registers) = (self.texts[side], &self.dialect.registers);
        let claim = |(name, own): (EntityId, &Entity)| {
            let (identity, shift) = (self.identity(side, name), Some(0));
            let places = own.lanes.start.into()..own.lanes.end.into();
            Claim { identity, places, shift, lines: None }
        };
        let mut claims: Vec<Claim> = text.entities.iter_enumerated().map(claim).collect();
        for line in 0..text.lines.len() {
            for mention in text.mentions(line, true) {
                let (claim, own) =
                    (&mut claims[mention.entity.index()], &text.entities[mention.entity]);
                if let Some(lines) = &mut claim.lines {
                    lines.end = line as u32 + 1;
                    continue;
                }
                claim.lines = Some(Span::new(line, line + 1));
                let shown = self.entity(claim.identity);
                if mention.view.is_none() {
                    let place = place(&shown.spelling, claim.identity.0);
                    claim.places = place..place + 1;
                    // Scopes tell apart names that are spelled alike, but the rows lack what
                    // declares them. A numeric label needs no declaration.
                    let is_own = self.is_numeric(own) && own.spelling == shown.spelling;
                    claim.shift = is_own.then_some(0);
                } else if claim.identity.0 == 1 {
                    // The prime sets it apart.
                    claim.places = 0..0;
                } else if let Some((view, register)) =
                    mention.view.zip(mention.register_in(registers, shown))
                {
                    let [from, to] = [view, register].map(|id| registers[id].lane);
                    let shift = i64::from(to) - i64::from(from);
                    let Range { start, end } = claim.places;
                    claim.places =
                        start.saturating_add_signed(shift)..end.saturating_add_signed(shift);
                    claim.shift = Some(shift);
                }
            }
        }
        claims
    }

    /// Values shown in a register that the calling convention has another use for.
    fn barred(&self, text: &Lines, claims: &[Claim]) -> Vec<Identity> {
        let Some(convention) = &self.dialect.convention else { return Vec::new() };
        let lanes = |Claim { places, .. }: &Claim| {
            LaneSet::run(places.start as u32, (places.end - places.start) as u8)
        };
        let all = || claims.iter().zip(&text.entities).filter(|(claim, _)| claim.shift.is_some());
        let saves = all().filter(|(_, entity)| entity.is_saved);
        let unsaved = saves.fold(convention.saved, |unsaved, (claim, _)| unsaved & !lanes(claim));
        let is_barred = |(claim, entity): &(&Claim, &Entity)| {
            claim.is_moved() && lanes(claim).meets(entity.barred | unsaved)
        };
        all().filter(is_barred).map(|(claim, _)| claim.identity).collect()
    }

    /// Names that the text also has for something else, such as a global.
    fn spelled_like_others(&self, text: &Lines, claims: &[Claim]) -> Vec<Identity> {
        let spelled = || {
            let is_spelled = |claim: &&Claim| !self.is_numeric(self.entity(claim.identity));
            claims.iter().filter(|claim| claim.shift.is_none()).filter(is_spelled)
        };
        let mut is_taken: FxHashMap<u64, bool> =
            spelled().map(|claim| (claim.places.start, false)).collect();
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$%".contains(byte);
        // In single-assignment form the sigil is no part of a spelling.
        let sigil = self.dialect.ssa.as_ref().map(|ssa| ssa.value_sigil);
        let words = text.between_mentions().flat_map(|text| text.split(|byte| !is_word(byte)));
        for word in words.filter_map(|word| word.strip_prefix(sigil.as_slice())) {
            is_taken.entry(place(word, 0)).and_modify(|is_taken| *is_taken = true);
        }
        spelled().filter(|claim| is_taken[&claim.places.start]).map(|c| c.identity).collect()
    }
}

impl Claim {
    fn is_moved(&self) -> bool {
        self.shift != Some(0)
    }
}

/// Past all lanes.
fn place(spelling: &[u8], home: usize) -> u64 {
    u64::from(u32::MAX) + (xxh3_64_with_seed(spelling, home as u64) >> 1)
}

/// One of each two claims that hold a place at the same time.
fn overlaps(text: &Lines, claims: &[Claim]) -> FxHashSet<Identity> {
    let mut spans: Vec<(Span, &Claim)> = Vec::new();
    for (claim, entity) in claims.iter().zip(&text.entities) {
        // A label holds its name from its first mention to its last.
        let live = if entity.live.is_empty() { claim.lines.as_slice() } else { &entity.live };
        spans.extend(live.iter().map(|&span| (span, claim)));
    }
    spans.sort_by_key(|(span, _)| span.start);
    let mut found: FxHashSet<Identity> = FxHashSet::default();
    let mut holders: FxHashMap<u64, Vec<(u32, &Claim)>> = FxHashMap::default();
    for (span, claim) in spans {
        for place in claim.places.clone() {
            let holders = holders.entry(place).or_default();
            holders.retain(|(end, holder)| *end > span.start && !found.contains(&holder.identity));
            let is_rival = |holder: &&Claim| {
                holder.identity != claim.identity
                    && (holder.shift.is_none() || holder.shift != claim.shift)
            };
            let mut rivals = holders.iter().map(|&(_, holder)| holder).filter(is_rival);
            if found.contains(&claim.identity) {
                break;
            } else if !claim.is_moved() {
                found.extend(rivals.map(|rival| rival.identity));
            } else if rivals.next().is_some() {
                found.insert(claim.identity);
            }
            holders.push((span.end, claim));
        }
    }
    found
}
