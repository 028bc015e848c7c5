//! Boolean formulas, as reduced ordered binary decision diagrams.
//!
//! Equal formulas have equal ids, so a dataflow analysis can tell when it is done.

use crate::ids::{Id, ids};
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

ids!(u32: Formula);

pub type Variable = u32;

/// That of the two constants. It comes after all others.
const NO_VARIABLE: Variable = Variable::MAX;

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct Node {
    variable: Variable,
    /// The formula if the variable is false, and if it is true.
    cases: [Formula; 2],
}

/// The new value of a variable: under what condition it may be false, and may be true.
pub type Outcomes = [Formula; 2];

pub struct Formulas {
    /// Each with a filter of its variables, as `bit` gives them.
    nodes: TiVec<Formula, (Node, u128)>,
    ids: FxHashMap<Node, Formula>,
    choices: FxHashMap<[Formula; 3], Formula>,
    /// How many more choices may be worked out. Diagrams can grow exponentially.
    budget: usize,
}

pub fn constant(value: bool) -> Formula {
    Formula::from(usize::from(value))
}

impl Formula {
    pub fn is_false(self) -> bool {
        self.is_first()
    }
}

fn bit(variable: Variable) -> u128 {
    1 << (variable % u128::BITS)
}

impl Formulas {
    pub fn new(budget: usize) -> Self {
        let leaf = |value| (Node { variable: NO_VARIABLE, cases: [constant(value); 2] }, 0);
        let (ids, choices) = Default::default();
        Formulas { nodes: vec![leaf(false), leaf(true)].into(), ids, choices, budget }
    }

    /// If so, the latest results are wrong.
    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// Counts some other work against the budget.
    pub fn spend(&mut self) {
        self.budget = self.budget.saturating_sub(1);
    }

    pub fn variable(&mut self, variable: Variable) -> Formula {
        self.node(variable, [constant(false), constant(true)])
    }

    fn node(&mut self, variable: Variable, cases: [Formula; 2]) -> Formula {
        if cases[0] == cases[1] {
            return cases[0];
        }
        let filter = bit(variable) | self.nodes[cases[0]].1 | self.nodes[cases[1]].1;
        let node = Node { variable, cases };
        *self.ids.entry(node).or_insert_with(|| self.nodes.push_and_get_key((node, filter)))
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    pub fn choose(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        if test == constant(true) || then == otherwise || self.is_exhausted() {
            return then;
        } else if test.is_false() {
            return otherwise;
        }
        let key = [test, then, otherwise];
        if let Some(&known) = self.choices.get(&key) {
            return known;
        }
        self.spend();
        let nodes = key.map(|formula| self.nodes[formula].0);
        let top = nodes.iter().map(|node| node.variable).min().unwrap_or(NO_VARIABLE);
        let cases = [0, 1].map(|value| {
            let case = |at: usize| {
                if nodes[at].variable == top { nodes[at].cases[value] } else { key[at] }
            };
            self.choose(case(0), case(1), case(2))
        });
        let result = self.node(top, cases);
        self.choices.insert(key, result);
        result
    }

    pub fn and(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, b, constant(false))
    }

    pub fn or(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, constant(true), b)
    }

    /// `a`, but not `b`.
    pub fn without(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(b, constant(false), a)
    }

    /// Where `after` may hold once all of `assignments` are made at the same time. `done` holds the
    /// results for these assignments so far.
    pub fn before(
        &mut self,
        after: Formula,
        assignments: &[(Variable, Outcomes)],
        done: &mut FxHashMap<Formula, Formula>,
    ) -> Formula {
        let (Node { variable, cases }, filter) = self.nodes[after];
        if assignments.iter().all(|&(assigned, _)| filter & bit(assigned) == 0) {
            return after;
        } else if let Some(&known) = done.get(&after) {
            return known;
        }
        let cases = cases.map(|case| self.before(case, assignments, done));
        let result = match assignments.iter().rfind(|(assigned, _)| *assigned == variable) {
            Some(&(_, outcomes)) => {
                let [low, high] = [0, 1].map(|value| self.and(outcomes[value], cases[value]));
                self.or(low, high)
            }
            None => {
                let test = self.variable(variable);
                self.choose(test, cases[1], cases[0])
            }
        };
        done.insert(after, result);
        result
    }
}
