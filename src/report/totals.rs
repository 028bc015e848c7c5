//! How the figures have moved, in one function and over all of them.

use super::number;
use crate::analysis::{Cost, Figure, Resource};
use crate::compare::Part;

/// A figure on both sides.
#[derive(Clone, Debug)]
pub struct Movement {
    pub figure: Figure,
    pub old: u64,
    pub new: u64,
}

/// One figure over all functions.
pub struct Total {
    pub heading: String,
    pub sum: Movement,
    /// How many functions that both sides have got worse in it, and better.
    pub worse: usize,
    pub better: usize,
    /// The index of the function that got worse by most, and by how much.
    pub worst: Option<(usize, Movement)>,
}

impl Movement {
    fn of(figure: &Figure, [old, new]: [&Cost; 2]) -> Option<Movement> {
        Some(Movement { figure: figure.clone(), old: old.get(figure)?, new: new.get(figure)? })
    }

    /// The figures of `part` that have moved, with those first that weigh most.
    pub fn all_of(part: &Part) -> Vec<Movement> {
        let [Some(old), Some(new)] = part.costs() else { return Vec::new() };
        let figures = Cost::figures([old, new]);
        let all = figures.iter().filter_map(|figure| Movement::of(figure, [old, new]));
        let mut moved: Vec<Movement> = all.filter(|it| it.harm() != 0.0).collect();
        moved.sort_by(|a, b| b.harm().abs().total_cmp(&a.harm().abs()));
        moved
    }

    pub fn difference(&self) -> i128 {
        i128::from(self.new) - i128::from(self.old)
    }

    /// Positive if it is for the worse.
    pub fn harm(&self) -> f64 {
        self.difference() as f64 * self.figure.weight()
    }

    /// `+1,200`.
    pub fn change(&self) -> String {
        let sign = ["-", "", "+"][(self.difference().signum() + 1) as usize];
        format!("{sign}{}", number(self.old.abs_diff(self.new)))
    }

    /// `+1.5%`; empty where there is no base or no change.
    pub fn percentage(&self) -> String {
        let percent = 100.0 * self.difference() as f64 / self.old as f64;
        match percent.abs() {
            _ if self.old == 0 || self.old == self.new => String::new(),
            ..0.1 => format!("{percent:+.2}%"),
            ..10.0 => format!("{percent:+.1}%"),
            _ => format!("{percent:+.0}%"),
        }
    }

    /// `frame 16 -> 32`, and the percentage if asked for.
    pub fn described(&self, with_percentage: bool) -> String {
        let text = format!("{} {} -> {}", self.figure.heading(), self.old, self.new);
        match self.percentage() {
            percentage if with_percentage && !percentage.is_empty() => {
                format!("{text} ({percentage})")
            }
            _ => text,
        }
    }
}

/// The totals of the figures that are not zero throughout. A function counts on neither side if its
/// figure is not known on one.
pub fn totals(parts: &[&Part]) -> Vec<Total> {
    let figures = Cost::figures(parts.iter().flat_map(|part| part.costs()).flatten());
    let total = |figure: Figure| {
        // A sum of widths or of occupancies would mean nothing.
        let (combine, suffix): (fn(u64, u64) -> u64, &str) = match figure {
            Figure::VectorBits => (u64::max, ", widest"),
            Figure::Resource(Resource::Occupancy) => (u64::min, ", least"),
            _ => (u64::saturating_add, ""),
        };
        let (mut sums, mut moved) = ([None::<u64>; 2], Vec::new());
        for (index, part) in parts.iter().enumerate() {
            let values = part.costs().map(|cost| cost.map(|cost| cost.get(&figure)));
            if values.contains(&Some(None)) {
                continue;
            }
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum = sum.iter().copied().chain(value.flatten()).reduce(combine);
            }
            if let [Some(Some(old)), Some(Some(new))] = values
                && old != new
            {
                moved.push((index, Movement { figure: figure.clone(), old, new }));
            }
        }
        let better = moved.iter().filter(|(_, it)| it.harm() < 0.0).count();
        moved.retain(|(_, it)| it.harm() > 0.0);
        let [old, new] = sums.map(Option::unwrap_or_default);
        Total {
            heading: format!("{}{suffix}", figure.heading()),
            sum: Movement { figure, old, new },
            worse: moved.len(),
            better,
            worst: moved.into_iter().rev().max_by(|a, b| a.1.harm().total_cmp(&b.1.harm())),
        }
    };
    let weighed = figures.into_iter().filter(|figure| figure.weight() != 0.0);
    weighed.map(total).filter(|total| total.sum.old > 0 || total.sum.new > 0).collect()
}

impl Total {
    pub fn has_moved(&self) -> bool {
        self.sum.old != self.sum.new || self.worse + self.better > 0
    }
}
