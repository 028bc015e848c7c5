//! Pairs the functions and objects that have another name on the right, and renames them back.
//!
//! `search` proposes the pairs. The right side's table of symbols then gives each its name on the
//! left, so that its definition and all references to it read as they do there:
//!
//! ```text
//! left              right                 right, as compared
//! tally: ...        tally_all: ...        tally: ...
//! call tally        call tally_all        call tally
//!                   call tally            call tally'      some other symbol now
//! ```
//!
//! No two symbols of the right side get one name, and all lines are still compared. So a wrong pair
//! makes the diff longer, and hides nothing. The rename itself is a difference, unless the two
//! names differ only in what asmcanon chose: a digest of the content, or the number of a namesake.

mod keys;
mod search;
mod sketch;

use super::lines::Lines;
use super::pairing::Pair;
use super::side::Side;
use crate::Result;
use crate::naming::{NamedFor, Symbols, without_number};
use crate::rules::dialect::is_word_byte;
use crate::syntax::{FragmentId, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};
use sketch::{Finder, Sketch};

/// A function or an object that may have its counterpart under another name.
struct Candidate<'a> {
    fragment: FragmentId,
    kind: FragmentKind,
    name: &'a [u8],
    /// Its name in the input.
    symbol: &'a [u8],
    /// Its name without a namesake's number and without a digest.
    stem: &'a [u8],
    /// Its name without the number, if either side has several of that name.
    family: Option<&'a [u8]>,
}

/// What becomes of the right side's names.
#[derive(Default)]
pub struct Renames {
    /// From a canonical name on the right to one on the left.
    names: FxHashMap<Box<[u8]>, Box<[u8]>>,
    /// The fragments of the right side whose symbols are really new, each with its own name.
    pub said: FxHashMap<FragmentId, Box<[u8]>>,
}

impl Renames {
    pub fn find(sides: &[Side; 2], pairs: &[Pair]) -> Result<Self> {
        let candidates = candidates(sides, pairs);
        if candidates.iter().any(Vec::is_empty) {
            return Ok(Renames::default());
        }
        let taken: FxHashSet<FragmentId> = candidates[0].iter().map(|one| one.fragment).collect();
        let users: Vec<&Pair> = pairs
            .iter()
            .filter(|pair| !pair.is_rest && !pair.is_lone() && !pair.has_equal_text(sides))
            .filter(|pair| !taken.contains(&pair.fragments[0][0]))
            .collect();
        // The texts of the candidates come first, and then those of the users.
        let read = |side: usize| -> Result<(Vec<Lines>, Vec<Sketch>)> {
            let own = candidates[side].iter().map(|one| std::slice::from_ref(&one.fragment));
            let groups = own.chain(users.iter().map(|pair| &pair.fragments[side][..]));
            let texts = sides[side].texts(&groups.collect::<Vec<_>>())?;
            let finder = Finder::new(candidates[side].iter().map(|one| one.name));
            let sketches = texts.iter().map(|text| Sketch::new(text, &finder)).collect();
            Ok((texts, sketches))
        };
        let ((old_texts, old_sketches), (new_texts, new_sketches)) = (read(0)?, read(1)?);
        let mut renames = Renames::default();
        let found = search::counterparts(&candidates, [&old_sketches, &new_sketches]);
        for &[l, r] in &found {
            let (old, new) = (&candidates[0][l], &candidates[1][r]);
            renames.names.insert(new.name.into(), old.name.into());
            if old.stem != new.stem {
                renames.said.insert(new.fragment, new.name.into());
            }
        }
        let mut used: FxHashSet<Box<[u8]>> = renames.names.values().cloned().collect();
        for [l, r] in found {
            let names = [candidates[0][l].name, candidates[1][r].name];
            for (new, old) in derived(names, [&old_texts[l], &new_texts[r]]) {
                if !renames.names.contains_key(new) && used.insert(old.clone()) {
                    renames.names.insert(new.into(), old);
                }
            }
        }
        renames.names.retain(|new, old| new != old);
        Ok(renames)
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn apply(&self, symbols: &mut Symbols) {
        symbols.rename(&self.names);
    }
}

/// What is left of two names without the beginning and the end that they share.
pub fn difference<'n>(old: &'n [u8], new: &'n [u8]) -> [&'n [u8]; 2] {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let [old, new] = [&old[start..], &new[start..]];
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    [&old[..old.len() - end], &new[..new.len() - end]]
}

/// What only one side has, and the namesakes that differ from the one with their number.
fn candidates<'a>(sides: &[Side<'a, '_>; 2], pairs: &[Pair]) -> [Vec<Candidate<'a>>; 2] {
    let named = |side: usize| {
        let pairs = pairs.iter().filter(|pair| !pair.is_rest && !pair.is_forced);
        let all = pairs.filter_map(move |pair| Some((pair, *pair.fragments[side].first()?)));
        // A declaration stands for a function of another file, and two such cannot be compared.
        all.filter(move |&(_, id)| sides[side].fragment(id).kind != FragmentKind::Declaration)
    };
    let names = (0..2).flat_map(|side| named(side).map(move |(_, id)| sides[side].name(id)));
    let families: FxHashSet<&[u8]> =
        names.filter(|name| without_number(name) != *name).map(without_number).collect();
    // Namesakes with a hash are numbered by their code, so equal text may hide that they traded it.
    let is_renumbered = |pair: &Pair| {
        (0..2).any(|side| {
            let id = pair.fragments[side][0];
            let symbols = sides[1 - side].module.map(|module| &module.survey.symbols);
            let other = symbols.and_then(|symbols| symbols.get(&sides[side].fragment(id).name));
            other.is_some_and(|other| other.has_hash && *other.name != *sides[side].name(id))
        })
    };
    [0, 1].map(|side| {
        // Equal entries of constant pools share a name.
        let mut counts: FxHashMap<&[u8], u32> = FxHashMap::default();
        named(side).for_each(|(_, id)| *counts.entry(sides[side].name(id)).or_default() += 1);
        let candidate = |(pair, id): (&Pair, FragmentId)| {
            let (fragment, name) = (sides[side].fragment(id), sides[side].name(id));
            let family = families.get(without_number(name)).copied();
            let renamed = sides[side].module?.survey.symbols.get(&fragment.name);
            let stem = match renamed.map_or(NamedFor::Symbol, |renamed| renamed.named_for) {
                NamedFor::Digest { stem_bytes } => &name[..stem_bytes as usize],
                // Where a name shows all of a constant, a change to it reads best at its uses.
                NamedFor::Content if family.is_none() => return None,
                _ => without_number(name),
            };
            let is_open = pair.is_lone()
                || family.is_some() && (!pair.has_equal_text(sides) || is_renumbered(pair));
            let (kind, symbol) = (fragment.kind, &*fragment.name);
            // A reference in another spelling would not follow a rename.
            let is_sole = !sides[side].has_second_spelling(symbol);
            (is_open && is_sole && counts[name] == 1 && !name.is_empty()).then_some(Candidate {
                fragment: id,
                kind,
                name,
                symbol,
                stem,
                family,
            })
        };
        named(side).filter_map(candidate).collect()
    })
}

/// The symbols in a renamed function that repeat its name, such as `f.cold` or a static variable's
/// mangled name: each as the right side has it, and as the left does.
fn derived<'t>([old, new]: [&[u8]; 2], texts: [&'t Lines; 2]) -> Vec<(&'t [u8], Box<[u8]>)> {
    let words = |text: &'t Lines| -> FxHashSet<&'t [u8]> {
        text.between_mentions().flat_map(|text| text.split(|&byte| !is_name_byte(byte))).collect()
    };
    if old == new {
        return Vec::new();
    }
    let [old_words, new_words] = texts.map(words);
    let mangled = keys::encoding(old).zip(keys::encoding(new));
    let counterpart = |word: &[u8]| match (word.strip_prefix(new), mangled) {
        (Some(suffix @ [b'.', ..]), _) => Some([old, suffix].concat()),
        (None, Some((old, new))) => {
            let at = memchr::memmem::find(word, new)?;
            Some([&word[..at], old, &word[at + new.len()..]].concat())
        }
        _ => None,
    };
    let pairs = new_words.iter().filter_map(|&word| Some((word, counterpart(word)?.into())));
    let mut pairs: Vec<(&[u8], Box<[u8]>)> = pairs.collect();
    pairs.retain(|(_, old)| old_words.contains(&**old) && !new_words.contains(&**old));
    pairs.sort_unstable();
    pairs
}

/// Whether the byte can stand in a canonical name that has no quotes.
fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'#'
}
