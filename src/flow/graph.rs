//! The control-flow graph. It may have edges that no run takes, but must lack none.

use super::Lists;
use super::indirect::{self, Jump};
use crate::effects::{Code, Control, Step, Target};
use crate::rules::Dialect;
use crate::rules::directives::SectionKind;
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use crate::syntax::{Body, NONE, Span};
use rustc_hash::FxHashMap;

scratch::items!(Outside);

const ENTERED: &str = "it can be entered in the middle";

/// How other pieces of the file refer to a label.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Outside {
    #[default]
    Never,
    /// Only from text that has no effect, such as debug information.
    Passively,
    /// From an exception table, or another description of the code.
    FromRecords,
    FromData,
    /// From a section that is not plain data, such as a table of fault handlers.
    FromTable,
    FromCode,
}

pub struct Graph {
    /// The steps of each block. Empty blocks at the end join many jumps to many targets.
    pub blocks: Scratch<Span>,
    pub successors: Lists<u32>,
    pub predecessors: Lists<u32>,
    /// Control can arrive here from a place we do not know.
    pub open: Scratch<bool>,
}

/// Works on nodes: the steps, followed by the hubs.
struct Builder<'a> {
    dialect: &'a Dialect,
    body: &'a Body<'a>,
    code: &'a mut Code,
    edges: Scratch<(u32, u32)>,
    /// The steps that name a label, or may not go on to the next. No other gives rise to an edge.
    notable: &'a [u32],
    /// Indexed by step.
    starts_block: Scratch<bool>,
    hubs: u32,
    /// Some data holds the address of an instruction other than the first.
    data_leads_in: bool,
}

impl Graph {
    /// Also settles, in `code`, which indirect jumps stay in the function.
    pub fn new(
        dialect: &Dialect,
        body: &Body,
        code: &mut Code,
        outside: &[Outside],
        never_returns: impl Fn(Target) -> bool,
    ) -> Graph {
        let starts_block = Scratch::filled(false, code.steps.len() + 1);
        let edges = Scratch::with_capacity(4 * body.labels.len() + 4);
        let is_notable = |step: &Step| step.has_labels | !matches!(step.control, Control::Next);
        let notable = &Scratch::indices(code.steps.iter().map(is_notable));
        let mut builder = Builder {
            dialect,
            body,
            code,
            edges,
            notable,
            starts_block,
            hubs: 0,
            data_leads_in: false,
        };
        builder.direct_edges();
        builder.landing_pad_edges();
        let taken = builder.taken_steps(outside);
        builder.indirect_edges(&taken);
        builder.stray_edges(&taken);
        let graph = builder.finish(never_returns);
        for (index, label) in body.labels.iter().enumerate() {
            let is_entered = outside.get(index) >= Some(&Outside::FromTable)
                || !label.local && !is_part(dialect, body.slice(label.name));
            if is_entered && is_inner(code, index as u32) {
                code.doubt = Some(ENTERED);
            }
        }
        graph
    }
}

/// Whether the label stands before an instruction other than the first.
fn is_inner(code: &Code, label: u32) -> bool {
    let step = code.label_steps[label as usize];
    let is_real = |step: &Step| step.statement != NONE || step.control == Control::Skip;
    step != 0 && code.steps.get(step as usize).is_some_and(is_real)
}

fn is_part(dialect: &Dialect, name: &[u8]) -> bool {
    let name = name.strip_suffix(b"\"").unwrap_or(name);
    memchr::memchr_iter(b'.', name).any(|dot| dialect.labels.parts.matches(&name[dot..]))
}

impl Builder<'_> {
    fn edge(&mut self, from: u32, to: u32) {
        self.edges.push((from, to));
        if let Some(starts) = self.starts_block[..self.code.steps.len()].get_mut(to as usize) {
            *starts = true;
        }
    }

    fn hub(&mut self, targets: impl IntoIterator<Item = u32>) -> u32 {
        let hub = self.code.steps.len() as u32 + self.hubs;
        self.hubs += 1;
        targets.into_iter().for_each(|target| self.edge(hub, target));
        hub
    }

    fn direct_edges(&mut self) {
        for &from in self.notable {
            match self.code.steps[from as usize].control {
                Control::Jump(label) | Control::Branch(label) => {
                    self.edge(from, self.code.label_steps[label as usize]);
                }
                Control::Skip => self.edge(from, from + 2),
                _ => {}
            }
        }
    }

    fn calls_in(&self, steps: std::ops::Range<usize>) -> Vec<u32> {
        let is_call = |&index: &usize| matches!(self.code.steps[index].control, Control::Call(_));
        steps.filter(is_call).map(|index| index as u32).collect()
    }

    fn landing_pad_edges(&mut self) {
        let mut covered = 0;
        for (steps, pad) in indirect::landing_pads(self.body, self.code) {
            // Real ranges never overlap.
            covered += steps.len();
            if covered > self.code.steps.len() * 2 {
                self.code.doubt = Some("its exception ranges overlap");
                return;
            }
            let mut throwers = self.calls_in(steps.clone());
            if throwers.is_empty() {
                throwers.extend(steps.map(|index| index as u32));
            }
            throwers.into_iter().for_each(|thrower| self.edge(thrower, pad));
        }
    }

    /// The steps whose address is taken, and whether only by an exception table.
    fn taken_steps(&mut self, outside: &[Outside]) -> Scratch<(u32, bool)> {
        let body = self.body;
        let mut labels: Scratch<(u32, bool)> = Scratch::default();
        for step in self.notable.iter().map(|&index| &self.code.steps[index as usize]) {
            if matches!(step.control, Control::Next) {
                let statement = &body.statements[step.statement as usize];
                labels.extend(indirect::targets_in(body, statement).map(|label| (label, false)));
            }
        }
        for statement in body.labelled_directives.iter().map(|&at| &body.statements[at as usize]) {
            for label in indirect::targets_in(body, statement) {
                let (own, name) =
                    (body.labels[label as usize].statement, body.labels[label as usize].name);
                if statement.is_data()
                    && !statement.only_describes()
                    && is_inner(self.code, label)
                    && !self.dialect.labels.positions.matches(body.slice(name))
                {
                    self.data_leads_in = true;
                    if statement.section_kind == SectionKind::Table
                        && statement.section != body.statements[own as usize].section
                    {
                        self.code.doubt = Some(ENTERED);
                    }
                }
            }
            if statement.is_data() || statement.directive.define {
                labels.extend(
                    indirect::targets_in(body, statement).map(|l| (l, statement.exceptions)),
                );
            }
        }
        let from_data = (0..).zip(outside).filter(|(_, how)| **how == Outside::FromData);
        self.data_leads_in |= from_data.clone().any(|(label, _)| is_inner(self.code, label));
        let from_outside = (0..).zip(outside).filter(|(_, how)| **how >= Outside::FromRecords);
        labels.extend(from_outside.map(|(label, _)| (label, false)));
        for (index, label) in body.labels.iter().enumerate() {
            let step = self.code.label_steps[index];
            if step != NONE && (!label.local || outside.get(index) == Some(&Outside::FromCode)) {
                self.starts_block[step as usize] |= !is_part(self.dialect, body.slice(label.name));
            }
        }
        labels.retain(|&(index, _)| {
            let label = &body.labels[index as usize];
            label.local && !self.dialect.labels.positions.matches(body.slice(label.name))
        });
        let steps =
            labels.iter().map(|&(label, only)| (self.code.label_steps[label as usize], only));
        let mut steps: Scratch<(u32, bool)> = steps.filter(|&(step, _)| step != NONE).collect();
        steps.sort_unstable();
        steps.dedup_by_key(|&mut (step, _)| step);
        steps
    }

    /// Real code that nothing known leads to.
    fn is_stray(&self, step: usize) -> bool {
        step > 0
            && !self.starts_block[step]
            && !self.code.steps[step - 1].control.falls_through()
            && (self.code.steps[step].statement != NONE
                || self.code.steps[step].control == Control::Skip)
    }

    fn indirect_edges(&mut self, taken: &[(u32, bool)]) {
        let is_indirect = |control: Control| matches!(control, Control::Switch | Control::Indirect);
        let notable = self.notable.iter().map(|&index| index as usize);
        let jumps: Vec<usize> =
            notable.filter(|&i| is_indirect(self.code.steps[i].control)).collect();
        if jumps.is_empty() {
            self.code.doubt = self.code.doubt.or(self.data_leads_in.then_some(ENTERED));
            return;
        }
        let taken = taken.iter().filter(|(_, by_exceptions)| !by_exceptions).map(|&(step, _)| step);
        let mut joins = self.starts_block.clone();
        taken.clone().for_each(|step| joins[step as usize] = true);

        // A jump can stay in the function only if there is a place for it to go to.
        let has_cases = taken.clone().next().is_some()
            || (0..self.code.steps.len()).any(|step| self.is_stray(step));
        let written = self.code.steps.iter().fold(Mask::NONE, |all, step| all | step.writes);
        let saved = self.dialect.convention.as_ref().map_or(Mask::NONE, |c| c.saved);
        let in_use = (written & saved).when(has_cases);

        let mut tables: FxHashMap<u32, u32> = FxHashMap::default();
        let mut unresolved: Vec<usize> = Vec::new();
        for jump in jumps {
            let found = indirect::classify(self.body, self.code, in_use, &joins, jump);
            if !matches!(found, Jump::Anywhere) {
                self.code.steps[jump].control = Control::Switch;
            }
            let Jump::Table(table) = found else {
                unresolved.push(jump);
                continue;
            };
            let hub = *tables.entry(table).or_insert_with(|| {
                let entries = indirect::table_entries(self.body, self.code, table);
                let steps: Vec<u32> = entries.map(|l| self.code.label_steps[l as usize]).collect();
                self.hub(steps)
            });
            self.edge(jump as u32, hub);
        }
        if !unresolved.is_empty() {
            let strays = (0..self.code.steps.len()).filter(|&step| self.is_stray(step));
            let lacks_table =
                self.dialect.labels.incomplete && strays.clone().any(|step| !joins[step]);
            let targets: Vec<u32> = taken.chain(strays.map(|step| step as u32)).collect();
            // A case that other code leads to as well cannot be told from any other place.
            if lacks_table {
                self.code.doubt = Some("its jump table is not in the listing");
            }
            let hub = self.hub(targets);
            unresolved.into_iter().for_each(|jump| self.edge(jump as u32, hub));
        }
    }

    /// Stray code whose address is taken may be a handler in a table that we cannot read.
    fn stray_edges(&mut self, taken: &[(u32, bool)]) {
        let handlers = taken.iter().map(|&(step, _)| step).filter(|&s| self.is_stray(s as usize));
        let handlers: Vec<u32> = match self.dialect.labels.incomplete {
            true => {
                (0..self.code.steps.len()).filter(|&s| self.is_stray(s)).map(|s| s as u32).collect()
            }
            false => handlers.collect(),
        };
        if !handlers.is_empty() {
            let hub = self.hub(handlers);
            self.calls_in(0..self.code.steps.len())
                .into_iter()
                .for_each(|call| self.edge(call, hub));
        }
    }

    fn finish(mut self, never_returns: impl Fn(Target) -> bool) -> Graph {
        let (steps, count) = (&self.code.steps, self.code.steps.len());
        // For each step, first whether it ends its block, and then its block.
        let mut block_of: Scratch<u32> = Scratch::with_capacity(count + self.hubs as usize);
        block_of.extend(self.starts_block[1..].iter().map(|&starts| u32::from(starts)));
        for &(from, _) in &self.edges {
            block_of.get_mut(from as usize).into_iter().for_each(|ends| *ends = 1);
        }
        for &index in self.notable {
            block_of[index as usize] |= u32::from(!steps[index as usize].control.falls_through());
        }
        let ends: u32 = block_of.iter().sum();
        let mut blocks = Scratch::filled(Span::default(), (ends + self.hubs) as usize);
        let mut block = 0;
        for (next, entry) in (1..).zip(&mut block_of) {
            blocks[block as usize].end = next;
            block += std::mem::replace(entry, block);
        }
        let mut start = 0;
        for block in &mut blocks[..ends as usize] {
            block.start = std::mem::replace(&mut start, block.end);
            let (control, is_joined) =
                (steps[start as usize - 1].control, self.starts_block[start as usize]);
            // Code that follows without a label is dead; it keeps the edge, and with that its names.
            let falls = control.falls_through()
                && !matches!(control, Control::Call(target) if is_joined && never_returns(target));
            self.edges.push_if(falls, (start - 1, start));
        }
        blocks[ends as usize..].fill(Span::new(count, count));
        block_of.extend(ends..ends + self.hubs);
        for (from, to) in &mut self.edges {
            (*from, *to) = (block_of[*from as usize], block_of[*to as usize]);
        }
        let edges = self.edges.iter().copied();
        let successors = Lists::new(blocks.len(), edges.clone());
        let predecessors = Lists::new(blocks.len(), edges.map(|(from, to)| (to, from)));

        let mut open = Scratch::filled(false, blocks.len());
        for block in (1..blocks.len()).filter(|&block| predecessors.get(block).is_empty()) {
            open[block] = true;
            if let [end] = &mut self.code.steps[blocks[block].range()]
                && end.statement == NONE
                && end.control == Control::Escape
            {
                end.control = Control::Stop;
            }
        }
        Graph { blocks, successors, predecessors, open }
    }
}

/// Visits blocks until `visit` reports no more changes. After a change to a block, its
/// `dependents` are visited again.
#[inline(always)]
pub fn fixpoint(
    order: impl ExactSizeIterator<Item = usize>,
    dependents: &Lists<u32>,
    mut visit: impl FnMut(usize) -> bool,
) {
    let mut queued = Scratch::filled(true, order.len());
    let (mut round, mut next_round): (Scratch<u32>, Scratch<u32>) = Default::default();
    round.extend(order.map(|block| block as u32));
    while !round.is_empty() {
        for &block in &round {
            queued[block as usize] = false;
            if visit(block as usize) {
                let dependents = dependents.get(block as usize).iter();
                next_round.extend(
                    dependents
                        .filter(|&&next| !std::mem::replace(&mut queued[next as usize], true)),
                );
            }
        }
        round.clear();
        std::mem::swap(&mut round, &mut next_round);
    }
}
