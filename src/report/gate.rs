//! The conditions of `--fail-if`, and the functions that meet them.

use super::totals::Movement;
use crate::analysis::{Cost, Figure};
use crate::compare::titled;
use crate::pipeline::printable;
use crate::{Comparison, PartKind};
use serde::Serialize;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::str::FromStr;

/// Stands for the peak of each class of registers.
const ALL_PEAKS: &str = "peak_live";

/// Such as `instructions>+5%`, `frame_bytes>64` or `occupancy<-0`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    /// `None` for [`ALL_PEAKS`].
    figure: Option<Figure>,
    /// On which side of the limit the figure meets it.
    beyond: Ordering,
    limit: Limit,
}

#[derive(Clone, Copy, Debug)]
enum Limit {
    Value(f64),
    Change(f64),
    Percent(f64),
}

#[derive(Serialize)]
pub struct Breach {
    /// The index of the condition.
    #[serde(skip)]
    pub condition: usize,
    /// The indices of the comparison and of the part.
    #[serde(skip)]
    pub place: (usize, usize),
    /// The figure and its values in words.
    #[serde(skip)]
    pub figure: String,
    #[serde(rename = "condition")]
    text: String,
    file: String,
    function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    architecture: Option<String>,
    old: Option<u64>,
    new: u64,
}

#[derive(Default)]
pub struct Gate {
    pub conditions: Vec<Condition>,
    pub breaches: Vec<Breach>,
    /// For each condition, whether some function has had its figure.
    applied: Vec<bool>,
    has_seen_functions: bool,
    comparisons: usize,
    /// The functions that only the first side of a file has, and only the second, by name.
    unpaired: BTreeMap<String, [Vec<(Subject, Cost)>; 2]>,
}

/// A function that conditions are checked on.
struct Subject {
    /// The indices of the comparison and of the part.
    place: (usize, usize),
    file: String,
    function: String,
    architecture: Option<String>,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text: String = text.split_whitespace().collect();
        let Some(at) = text.find(['<', '>']) else {
            return Err(
                "expected a figure, > or <, and a limit, in quotes: 'instructions>+5%'".into()
            );
        };
        let (key, limit) = (&text[..at], &text[at + 1..]);
        let figure = Figure::with_key(key);
        if figure.is_none() && key != ALL_PEAKS {
            let keys: Vec<String> = Figure::keys().collect();
            return Err(format!("there is no figure '{key}'; there are {}", keys.join(", ")));
        }
        let digits = limit.strip_suffix('%').unwrap_or(limit);
        let amount = digits.parse().ok().filter(|amount: &f64| amount.is_finite());
        let limit = match (amount, limit.starts_with(['+', '-']), limit.ends_with('%')) {
            (Some(amount), false, false) => Limit::Value(amount),
            (Some(amount), true, false) => Limit::Change(amount),
            (Some(amount), true, true) => Limit::Percent(amount),
            _ => return Err(format!("'{limit}' is no limit such as 64, +0, +5% or -10%")),
        };
        let beyond = if text[at..].starts_with('>') { Ordering::Greater } else { Ordering::Less };
        Ok(Condition { text, figure, beyond, limit })
    }
}

impl Condition {
    /// Whether a function that has not changed can meet it.
    pub fn is_absolute(&self) -> bool {
        matches!(self.limit, Limit::Value(_))
    }

    /// The mnemonic that it counts, if it counts one.
    pub fn mnemonic(&self) -> Option<&str> {
        if let Some(Figure::Opcode(mnemonic)) = &self.figure { Some(mnemonic) } else { None }
    }

    fn is_met(&self, old: Option<u64>, new: u64) -> bool {
        let (value, limit) = match (self.limit, old.map(|old| old as f64), new as f64) {
            (Limit::Value(limit), _, new) => (new, limit),
            // A new function has not grown.
            (_, None, _) => return false,
            (Limit::Change(limit), Some(old), new) => (new - old, limit),
            (Limit::Percent(limit), Some(old), new) => (100.0 * (new - old), limit * old),
        };
        value.partial_cmp(&limit) == Some(self.beyond)
    }

    fn figures(&self, costs: [Option<&Cost>; 2]) -> Vec<Figure> {
        let peaks = || {
            let all = Cost::figures(costs.into_iter().flatten()).into_iter();
            let peaks: Vec<Figure> = all.filter(|it| matches!(it, Figure::Live(_))).collect();
            // Any class tells a function without values from one whose peaks are not known.
            if peaks.is_empty() { vec![Figure::Live(String::new())] } else { peaks }
        };
        self.figure.clone().map_or_else(peaks, |figure| vec![figure])
    }
}

impl Gate {
    pub fn new(conditions: Vec<Condition>) -> Self {
        Gate { applied: vec![false; conditions.len()], conditions, ..Gate::default() }
    }

    /// Takes the next comparison of the run. Gives a message for what differs and cannot be checked.
    pub fn check(&mut self, comparison: &Comparison) -> Option<String> {
        let (index, file) = (self.comparisons, printable(comparison.names[1].as_bytes()));
        self.comparisons += 1;
        let (mut unchecked, is_gated) = (None, !self.conditions.is_empty());
        for (at, part) in comparison.parts().iter().enumerate().filter(|_| is_gated) {
            let subject = Subject {
                place: (index, at),
                file: file.clone(),
                function: part.name.clone(),
                architecture: part.architecture.clone(),
            };
            let is_function = part.kind == PartKind::Function && part.new_line.is_some();
            self.has_seen_functions |= is_function;
            for condition in
                (0..self.conditions.len()).filter(|_| is_function || comparison.is_plain_text)
            {
                if !self.check_one(condition, &subject, part.costs()) && !part.verdict.is_same() {
                    let what = if is_function { &part.name } else { "it" };
                    let condition = &self.conditions[condition].text;
                    unchecked.get_or_insert_with(|| {
                        format!("{file}: {what} differs, and lacks the figure to check {condition}")
                    });
                }
            }
            if let [Some(only), None] | [None, Some(only)] = part.costs() {
                let sides = self.unpaired.entry(part.titled(&part.name)).or_default();
                sides[usize::from(is_function)].push((subject, only.clone()));
            }
        }
        unchecked
    }

    /// Checks the growth of each function that has left one file and come to another.
    pub fn check_moved(&mut self) {
        for [removed, added] in std::mem::take(&mut self.unpaired).into_values() {
            let ([(_, old)], [(subject, new)]) = (&removed[..], &added[..]) else { continue };
            for condition in 0..self.conditions.len() {
                if !self.conditions[condition].is_absolute() {
                    self.check_one(condition, subject, [Some(old), Some(new)]);
                }
            }
        }
    }

    /// Says whether the check could be made, or has no bearing on this function.
    fn check_one(&mut self, index: usize, subject: &Subject, costs: [Option<&Cost>; 2]) -> bool {
        let condition = &self.conditions[index];
        let [old_cost, Some(new_cost)] = costs else { return false };
        for figure in condition.figures(costs) {
            let (old, new) = (old_cost.map(|cost| cost.get(&figure)), new_cost.get(&figure));
            let Some(new) = new.filter(|_| old != Some(None) || condition.is_absolute()) else {
                // Host code beside kernels has no `registers`, and that is no failure.
                return figure.is_optional() && old.flatten().is_none();
            };
            let old = old.flatten();
            // A class of registers or a mnemonic that no function uses may be a slip of the pen.
            self.applied[index] |= !matches!(figure, Figure::Live(_) | Figure::Opcode(_))
                || condition.figure.is_none()
                || new > 0
                || old > Some(0);
            if condition.is_met(old, new) {
                let figure = match old.filter(|&old| old != new) {
                    Some(old) => Movement { figure, old, new }.described(true),
                    None => format!("{} {new}", figure.heading()),
                };
                self.breaches.push(Breach {
                    condition: index,
                    place: subject.place,
                    figure,
                    text: condition.text.clone(),
                    file: subject.file.clone(),
                    function: subject.function.clone(),
                    architecture: subject.architecture.clone(),
                    old,
                    new,
                });
                break;
            }
        }
        true
    }

    /// The conditions whose figure no function has had.
    pub fn unapplied(&self) -> impl Iterator<Item = &Condition> {
        let all = self.conditions.iter().zip(&self.applied);
        all.filter(|&(_, applied)| !applied && self.has_seen_functions).map(|(it, _)| it)
    }
}

impl std::fmt::Display for Breach {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Breach { file, function, architecture, text, figure, .. } = self;
        let function = titled(architecture.as_deref(), function);
        write!(out, "{file}: {function} meets {text}: {figure}")
    }
}
