//! What a run comes to: a verdict, totals, and the functions from worst to best.

use super::names::{shared_ends, shortened};
use super::totals::{Movement, Total, totals};
use super::{Run, counted, number};
use crate::analysis::Figure;
use crate::compare::Part;
use crate::pipeline::printable;
use crate::{Comparison, PartKind, Verdict};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3Default;

/// An entry of a list gives this many of its figures.
const MAX_MOVEMENTS_SHOWN: usize = 4;
/// A message that holds for many files names this many.
const MAX_FILES_NAMED: usize = 3;

pub struct Summary<'a> {
    pub run: &'a Run,
    pub verdict: String,
    /// What was compared with what, where the files' names tell.
    pub sides: Option<[String; 2]>,
    pub totals: Vec<Total>,
    /// Every function, and all else that differs: by trend, and the weightiest first.
    pub items: Vec<Item<'a>>,
    /// The items with one change, by their indices and in that order. None is of [`Trend::Same`].
    pub groups: Vec<Vec<usize>>,
    /// For each condition of the gate, the items that meet it, each with its figure in words.
    pub breaches: Vec<Vec<(usize, &'a str)>>,
    pub not_compared: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Item<'a> {
    pub part: &'a Part,
    pub name: String,
    /// Empty if the run has one file.
    pub file: String,
    pub trend: Trend,
    pub movements: Vec<Movement>,
    /// The indices of its comparison and of its part.
    place: (usize, usize),
}

/// The lists of a report, in their order.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Trend {
    Worse,
    /// The same up to names, or up to what a lossy option leaves out, and yet it costs more.
    Costlier,
    Better,
    Changed,
    Added,
    Removed,
    /// A difference outside functions.
    Other,
    Same,
}

impl Trend {
    pub fn heading(self) -> &'static str {
        match self {
            Trend::Worse => "Worse",
            Trend::Costlier => "The same code at a higher cost",
            Trend::Better => "Better",
            Trend::Changed => "Changed, neither worse nor better",
            Trend::Added => "Added",
            Trend::Removed => "Removed",
            Trend::Other => "Outside functions",
            Trend::Same => "The same",
        }
    }
}

impl<'a> Summary<'a> {
    pub fn new(run: &'a Run) -> Self {
        let (sides, files) = file_names(&run.comparisons);
        let items = items(&run.comparisons, &files);
        let parts: Vec<&Part> = items.iter().map(|item| item.part).collect();
        let indices: FxHashMap<_, _> = items.iter().map(|item| item.place).zip(0..).collect();
        let mut breaches = vec![Vec::new(); run.gate.conditions.len()];
        for breach in &run.gate.breaches {
            breaches[breach.condition].push((indices[&breach.place], breach.figure.as_str()));
        }
        breaches.iter_mut().for_each(|met| met.sort_unstable());
        let (totals, groups) = (totals(&parts), groups(&items));
        let [left_out, as_written] = warnings(&run.comparisons, &files);
        let safe = |text: &String| printable(text.as_bytes());
        let not_compared = run.errors.iter().chain(&run.gaps).chain(&left_out).map(safe).collect();
        let notes = run.notes.iter().chain(&as_written).map(safe).collect();
        let verdict = verdict(run, &items, &totals);
        Summary { run, verdict, sides, totals, items, groups, breaches, not_compared, notes }
    }

    /// The groups of each trend that has any.
    pub fn lists(&self) -> impl Iterator<Item = (Trend, &[Vec<usize>])> {
        let trend = |group: &[usize]| self.items[group[0]].trend;
        let lists = self.groups.chunk_by(move |a, b| trend(a) == trend(b));
        lists.map(move |list| (trend(&list[0]), list))
    }

    /// For each condition of the gate, its outcome in words, and its entry of `breaches`.
    pub fn conditions(&self) -> impl Iterator<Item = (String, &str, &[(usize, &'a str)])> {
        self.run.gate.conditions.iter().zip(&self.breaches).map(|(condition, met)| {
            let outcome = match met.len() {
                0 if self.run.errors.is_empty() => "Passed: no function meets".into(),
                0 => "Not all was checked, but no function was found to meet".into(),
                1 => "Failed: 1 function meets".into(),
                count => format!("Failed: {} meet", counted(count, "function")),
            };
            (outcome, condition.text.as_str(), &met[..])
        })
    }
}

impl Item<'_> {
    /// By how much it got worse, in the unit of [`Figure::weight`].
    pub fn harm(&self) -> f64 {
        // Weights such as 0.05 are not exact, and their sums must still cancel.
        (self.movements.iter().map(Movement::harm).sum::<f64>() * 1000.0).round() / 1000.0
    }

    pub fn title(&self) -> String {
        if self.file.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.file)
        }
    }

    /// What happened to it, in a line.
    pub fn description(&self) -> String {
        let Part { verdict, removed, added, .. } = *self.part;
        let moved = self.movements.iter().take(MAX_MOVEMENTS_SHOWN).enumerate();
        let mut said: Vec<String> = moved.map(|(at, it)| it.described(at == 0)).collect();
        said.extend((self.movements.len() > MAX_MOVEMENTS_SHOWN).then(|| "…".into()));
        if let [Some(only), None] | [None, Some(only)] = self.part.costs() {
            said.push(counted(only.instructions as usize, "instruction"));
        } else if said.is_empty() && removed + added > 0 && verdict != Verdict::Renamed {
            said.push(format!("lines -{removed} +{added}"));
        }
        if self.part.kind != PartKind::Function
            && matches!(verdict, Verdict::Added | Verdict::Removed)
        {
            said.insert(0, verdict.words().into());
        }
        said.extend(self.part.old_name.as_ref().map(|_| "renamed".into()));
        said.extend(self.part.only.map(|only| only.words().into()));
        if said.is_empty() { verdict.words().into() } else { said.join(", ") }
    }

    /// Equal for two items whose changed lines differ only in names, and whose figures move alike.
    fn change_digest(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        (self.trend, self.part.verdict as u8, self.part.only.map(|only| only as u8))
            .hash(&mut hasher);
        self.movements.iter().for_each(|it| (&it.figure, it.difference()).hash(&mut hasher));
        // The line that says a rename has a name of its own in each function.
        let own_names = [self.part.old_name.as_ref(), Some(&self.part.name)];
        // Each name counts by the order of its first mention in those lines.
        let mut order: FxHashMap<usize, usize> = FxHashMap::default();
        for row in self.part.rows.iter().filter(|row| row.side().is_some()) {
            let is_label = |name: &&String| row.text.strip_suffix(b":") == Some(name.as_bytes());
            if own_names.iter().flatten().any(is_label) {
                continue;
            }
            // A note in braces tells which register was chosen.
            let end = memchr::memmem::find(&row.text, b"  {").unwrap_or(row.text.len());
            let mut done = 0;
            for name in row.names.iter().take_while(|it| it.span.range().end <= end) {
                let (next, span) = (order.len(), name.span.range());
                (&row.text[done..span.start], *order.entry(name.entity).or_insert(next))
                    .hash(&mut hasher);
                done = span.end;
            }
            (&row.text[done..end], row.side()).hash(&mut hasher);
        }
        // Without lines, as in a binary file of unknown format, nothing says that two changes agree.
        if self.part.rows.is_empty() && self.part.kind == PartKind::Rest {
            self.place.hash(&mut hasher);
        }
        hasher.write_u8(self.part.kind as u8);
        hasher.digest128()
    }
}

/// What all the names of each side share, and what is left of each second name.
fn file_names(comparisons: &[Comparison]) -> (Option<[String; 2]>, Vec<String>) {
    let names =
        [0, 1].map(|side| comparisons.iter().map(|it| &*it.names[side]).collect::<Vec<_>>());
    let ends = names.each_ref().map(|names| shared_ends(names));
    let sides = [0, 1].map(|side| match (&names[side][..], ends[side]) {
        ([only], _) => printable(only.as_bytes()),
        (_, (folder, label)) => printable(format!("{folder}{label}").trim().as_bytes()),
    });
    let are_told_apart = sides[0] != sides[1] && !sides.contains(&String::new());
    let (folder, label) = if are_told_apart { ends[1] } else { ("", ends[1].1) };
    let rest = |name: &&str| match names[1].len() {
        1 if are_told_apart => String::new(),
        _ => printable(&name.as_bytes()[folder.len()..name.len() - label.len()]),
    };
    let files = names[1].iter().map(rest).collect();
    (are_told_apart.then_some(sides), files)
}

fn items<'a>(comparisons: &'a [Comparison], files: &[String]) -> Vec<Item<'a>> {
    let all = comparisons.iter().enumerate().flat_map(|(file, comparison)| {
        comparison.parts().iter().enumerate().map(move |(at, part)| ((file, at), part))
    });
    let listed = all.filter(|(_, part)| part.kind == PartKind::Function || !part.verdict.is_same());
    let names = shortened(listed.clone().map(|(_, part)| part.name.as_str()).collect());
    let item = |(place, part): ((usize, usize), &'a Part)| {
        let name = match comparisons[place.0].parts() {
            [_] if part.name.is_empty() => "(whole file)".into(),
            _ if part.name.is_empty() => "(outside functions)".into(),
            _ => names[part.name.as_str()].clone(),
        };
        let name = part.titled(&name);
        let (file, movements) = (files[place.0].clone(), Movement::all_of(part));
        let mut item = Item { part, name, file, trend: Trend::Same, movements, place };
        item.trend = match (part.verdict, item.harm()) {
            _ if part.kind != PartKind::Function => Trend::Other,
            (Verdict::Added, _) => Trend::Added,
            (Verdict::Removed, _) => Trend::Removed,
            (verdict, harm) if verdict.is_same() && harm > 0.0 => Trend::Costlier,
            (verdict, _) if verdict.is_same() => Trend::Same,
            (_, harm) if harm > 0.0 => Trend::Worse,
            (_, harm) if harm < 0.0 => Trend::Better,
            _ => Trend::Changed,
        };
        item
    };
    let mut items: Vec<Item> = listed.map(item).collect();
    items.sort_by_cached_key(|item| {
        let weight = (item.harm().abs() * 1000.0) as u64;
        (item.trend, std::cmp::Reverse((weight, item.part.removed + item.part.added)))
    });
    items
}

fn groups(items: &[Item]) -> Vec<Vec<usize>> {
    let (mut groups, mut by_change) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for (index, item) in items.iter().enumerate().filter(|(_, item)| item.trend != Trend::Same) {
        let group = *by_change.entry(item.change_digest()).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(index);
    }
    groups
}

/// What the inputs lack, and what was compared as it is written. Each is said once for all its files.
fn warnings(comparisons: &[Comparison], files: &[String]) -> [Vec<String>; 2] {
    let mut by_message: [BTreeMap<String, Vec<&str>>; 2] = Default::default();
    for (comparison, file) in comparisons.iter().zip(files) {
        for report in &comparison.reports {
            let plain =
                report.passed_through.as_ref().map(|why| format!("compared as plain text: {why}"));
            let kept = (!report.functions_as_written.is_empty())
                .then(|| "some functions keep their registers; --verbose says why".to_owned());
            let as_written = plain.or(kept).filter(|_| !comparison.is_same());
            let lacks = report.shortfalls.iter().map(|(_, name, lack)| format!("{name} {lack}"));
            let said = [
                report.listing_warning.iter().cloned().chain(lacks).collect(),
                Vec::from_iter(as_written),
            ];
            for (messages, said) in by_message.iter_mut().zip(said) {
                said.into_iter()
                    .for_each(|message| messages.entry(message).or_default().push(file));
            }
        }
    }
    let line = |(message, mut files): (String, Vec<&str>)| {
        files.dedup();
        let more = files.split_off(files.len().min(MAX_FILES_NAMED)).len();
        match (files.join(", "), more) {
            (files, _) if files.is_empty() => message,
            (files, 0) => format!("{files}: {message}"),
            (files, more) => format!("{files} and {more} more: {message}"),
        }
    };
    by_message.map(|messages| messages.into_iter().map(line).collect())
}

fn verdict(run: &Run, items: &[Item], totals: &[Total]) -> String {
    let count = |trend: Trend| items.iter().filter(|item| item.trend == trend).count();
    let listed = |counts: &[(usize, &str)]| {
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        counts.map(|&(count, what)| format!("{} {what}", number(count as u64))).collect::<Vec<_>>()
    };
    let functions = items.len() - count(Trend::Other);
    let differing = functions - count(Trend::Same) - count(Trend::Costlier);
    let others = count(Trend::Other) + run.unshown.len();
    let (all_functions, files) =
        (counted(functions, "function"), counted(run.comparisons.len(), "file"));
    let mut clauses = Vec::new();
    if differing + others == 0 {
        let instructions = totals.iter().find(|total| total.sum.figure == Figure::Instructions);
        let instructions = instructions.map(|total| counted(total.sum.new as usize, "instruction"));
        let mut extent = vec![files];
        extent.extend((functions > 0).then_some(all_functions).into_iter().chain(instructions));
        clauses.push(format!("No difference in {}", extent.join(", ")));
        let identical = items.iter().filter(|item| item.part.verdict == Verdict::Identical).count();
        let kinds =
            listed(&[(identical, "identical"), (functions - identical, "the same up to names")]);
        clauses.extend((!kinds.is_empty()).then(|| kinds.join(", ")));
    } else {
        let changed_files = run.comparisons.iter().filter(|it| !it.is_same()).count();
        let place = match run.comparisons.len() {
            0 | 1 => String::new(),
            _ => format!(", in {} of {files}", number(changed_files as u64)),
        };
        let kinds = listed(&[
            (count(Trend::Worse), "worse"),
            (count(Trend::Better), "better"),
            (count(Trend::Changed), "neither"),
            (count(Trend::Added), "added"),
            (count(Trend::Removed), "removed"),
        ]);
        let verb = if differing == 1 { "differs" } else { "differ" };
        clauses.push(match differing {
            0 => format!("{}{place}, but none in {all_functions}", counted(others, "difference")),
            _ => format!(
                "{} of {all_functions} {verb}{place}: {}",
                number(differing as u64),
                kinds.join(", ")
            ),
        });
        clauses.extend((differing > 0 && others > 0).then(|| counted(others, "other difference")));
    }
    let unread =
        run.comparisons.iter().filter(|it| it.parts().is_empty() && it.equal_images == 0).count();
    clauses
        .extend((unread > 0).then(|| format!("{} equal byte for byte", counted(unread, "file"))));
    let images: usize = run.comparisons.iter().map(|it| it.equal_images).sum();
    clauses.extend((images > 0).then(|| super::equal_images(images)));
    clauses.extend(listed(&[(count(Trend::Costlier), "the same at a higher cost")]));
    match run.errors.len() {
        0 => clauses.join("; "),
        errors => {
            format!("Not all was compared ({}). {}", counted(errors, "error"), clauses.join("; "))
        }
    }
}
