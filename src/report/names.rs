//! Short names for functions and files, which stay distinct from one another.
//!
//! A long name first loses what its brackets hold, and then its outer namespaces. Names that have
//! become equal get back the first words in which they differ:
//!
//! ```text
//! void cub::Reduce<cub::Policy<256, 4>, float>(float*)    cub::Reduce<…>(…) [256]
//! void cub::Reduce<cub::Policy<128, 4>, float>(float*)    cub::Reduce<…>(…) [128, float]
//! void cub::Reduce<cub::Policy<128, 4>, half>(half*)      cub::Reduce<…>(…) [128, half]
//! ```

use crate::naming::demangle;
use crate::pipeline::printable;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A name of up to this many characters stays whole.
const MAX_NAME_CHARS: usize = 48;
/// Past this many telling words, or a word of this length, names are told apart by a number.
const MAX_HINTS: usize = 4;
const MAX_HINT_CHARS: usize = 24;

/// As its source spells it. A demangler takes a digit in the place of the mark for noise, and
/// nothing for the number of a namesake.
pub fn readable(symbol: &str) -> String {
    let (name, number) = symbol.split_at(symbol.rfind("##").unwrap_or(symbol.len()));
    let well_formed = || Some(demangle(name.replace('#', "0").as_bytes(), true)? + number);
    let demangled = demangle(symbol.as_bytes(), true).or_else(well_formed);
    demangled.map_or_else(|| symbol.into(), |it| printable(it.as_bytes()))
}

/// The short name for each of `symbols`.
pub fn shortened(symbols: BTreeSet<&str>) -> FxHashMap<&str, String> {
    let full: Vec<(&str, String)> = symbols.into_iter().map(|it| (it, readable(it))).collect();
    let mut by_outline: BTreeMap<String, Vec<(&str, Vec<&str>)>> = BTreeMap::new();
    for (symbol, name) in &full {
        let words = name.split(|c: char| " <>(),:".contains(c)).filter(|word| !word.is_empty());
        by_outline.entry(outline(name)).or_default().push((symbol, words.collect()));
    }
    let (mut short, mut uses) = (FxHashMap::default(), FxHashMap::<String, usize>::default());
    for (outline, namesakes) in by_outline {
        let words: Vec<&[&str]> = namesakes.iter().map(|(_, words)| &words[..]).collect();
        let mut hints = vec![Vec::new(); words.len()];
        add_hints(&words, (0..words.len()).collect(), MAX_HINTS, &mut hints);
        for ((symbol, _), hints) in namesakes.iter().zip(hints) {
            let hints: Vec<String> = hints.iter().map(|it| ending(it, MAX_HINT_CHARS)).collect();
            let name = if hints.is_empty() {
                outline.clone()
            } else {
                format!("{outline} [{}]", hints.join(", "))
            };
            let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            short.insert(*symbol, if *count > 1 { format!("{name} #{count}") } else { name });
        }
    }
    short
}

/// Gives each name of `group` its word at the first place where the group differs, and does the same
/// within the groups that are left.
fn add_hints<'a>(
    words: &[&[&'a str]],
    group: Vec<usize>,
    depth: usize,
    hints: &mut [Vec<&'a str>],
) {
    let longest = group.iter().map(|&name| words[name].len()).max().unwrap_or(0);
    let differs =
        |&at: &usize| group.iter().any(|&it| words[it].get(at) != words[group[0]].get(at));
    let Some(at) = (0..longest).find(differs).filter(|_| depth > 0) else { return };
    let mut by_word: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
    for name in group {
        let word = words[name].get(at).copied();
        hints[name].extend(word);
        by_word.entry(word).or_default().push(name);
    }
    by_word.into_values().for_each(|group| add_hints(words, group, depth - 1, hints));
}

fn outline(name: &str) -> String {
    if name.chars().count() <= MAX_NAME_CHARS {
        return name.into();
    }
    let name = name.strip_prefix("void ").unwrap_or(name).replace("(anonymous namespace)::", "");
    let (mut kept, mut depth, mut previous) = (String::new(), 0usize, ' ');
    for letter in name.chars() {
        let is_operator =
            depth == 0 && kept.trim_end_matches(['<', '>', '=']).ends_with("operator");
        match letter {
            '<' | '>' if is_operator => kept.push(letter),
            // Rust's `<Type as Trait>::method` has its subject in the brackets.
            '<' if kept.is_empty() => kept.push(letter),
            '<' | '(' => {
                kept.extend((depth == 0).then_some(letter));
                depth += 1;
            }
            '>' | ')' if depth > 0 && previous != '-' => {
                depth -= 1;
                kept.extend((depth == 0 && previous != '(').then_some('…'));
                kept.extend((depth == 0).then_some(letter));
            }
            _ => kept.extend((depth == 0).then_some(letter)),
        }
        previous = letter;
    }
    let is_long = |text: &str| text.chars().count() > MAX_NAME_CHARS;
    if is_long(&kept) && kept.starts_with('<') {
        // Of each path within the brackets, the last name says enough.
        let (subject, method) = kept.split_at(kept.rfind(">::").unwrap_or(0));
        let words = subject.split_inclusive([' ', '<', '&']);
        kept = words.filter_map(|word| word.rsplit("::").next()).chain([method]).collect();
    }
    let tail = ending(&kept, MAX_NAME_CHARS);
    match tail.split_once("::") {
        Some((_, inner)) if is_long(&kept) => format!("…{inner}"),
        _ => tail,
    }
}

/// The last `count` characters, after a mark if there are more.
fn ending(text: &str, count: usize) -> String {
    match text.char_indices().nth_back(count) {
        Some((at, cut)) => format!("…{}", &text[at + cut.len_utf8()..]),
        None => text.into(),
    }
}

/// What the names of one side's files start and end with: a folder, and a label in parentheses.
pub fn shared_ends<'a>(names: &[&'a str]) -> (&'a str, &'a str) {
    let Some(first) = names.first() else { return ("", "") };
    let label = first.rfind(" (").map_or("", |at| &first[at..]);
    let label = if names.iter().all(|name| name.ends_with(label)) { label } else { "" };
    let folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
    let is_shared = |folder: &&str| {
        names.iter().all(|name| name[..name.len() - label.len()].starts_with(folder))
    };
    (folders.into_iter().find(is_shared).unwrap_or(""), label)
}
