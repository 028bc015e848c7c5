//! Confirms that two layouts of one function do the same.
//!
//! Both are walked from their entries and from each label, in step. Plain jumps are passed over.
//! Everywhere else the two must stand at the same statement of the input, and go on to places that
//! are again in step; a branch may have the opposite condition if its two ways are exchanged. Then
//! every execution of the one is an execution of the other, but for its jumps.
//!
//! A stretch between two barriers may have its instructions in any order. Both orders are run on
//! symbols: each read must find what the same instruction wrote, and so must whatever follows. Only
//! the flags may be left differently, and then nothing may read them before they are set again.
//!
//! This does not show that distances still fit their encodings: the result is read, not assembled.

use super::{Effects, Resource, effects};
use crate::flow::Callees;
use crate::ids::{Id, IdRange};
use crate::ir::{Cfg, Control, Function, Inst, InstId, LabelId, Span, Token};
use crate::rules::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

/// A longer chain of jumps is taken for a loop, and is not confirmed.
const MAX_JUMPS: usize = 64;

/// All of a function that its layout can bear on.
pub struct Behaviour<'a> {
    dialect: &'a Dialect,
    nodes: TiVec<InstId, Node<'a>>,
    effects: TiVec<InstId, Effects>,
    /// Where each label leads. `None` for one that control never goes to.
    labels: TiVec<LabelId, Option<InstId>>,
    /// The calls, and the labels of the exception table, by their offsets in the input. Their
    /// order in the text decides where each call's exceptions go.
    call_sites: Vec<u32>,
}

enum Node<'a> {
    Jump(InstId),
    Branch {
        source: Span,
        mnemonic: &'a [u8],
        is_negated: bool,
        operands: Vec<&'a [u8]>,
        taken: InstId,
    },
    /// A jump to itself, such as ends every SASS kernel.
    Spin,
    /// To the next instruction or past it.
    Skip,
    Other {
        source: Span,
        goes_on: bool,
    },
    End(Control),
}

/// What a stretch does. An instruction is known by its offset in the input.
#[derive(Default)]
struct Trace {
    /// For each instruction, the one that wrote each thing that it reads, if that is in the stretch.
    reads: FxHashMap<u32, Vec<(Resource, Option<u32>)>>,
    /// The last to write each thing.
    writers: FxHashMap<Resource, u32>,
    ties: FxHashMap<u32, (usize, u32)>,
    reads_old_flags: bool,
    length: usize,
}

impl<'a> Behaviour<'a> {
    pub fn new(function: &Function<'a>, cfg: &Cfg, callees: &Callees) -> Self {
        let dialect = function.dialect;
        let node = |(id, inst): (InstId, &Inst)| {
            let Some(statement) = function.statement_of(inst) else {
                return if inst.control == Control::Skip {
                    Node::Skip
                } else {
                    Node::End(inst.control)
                };
            };
            let source = statement.source;
            match (inst.control, inst.control.label().and_then(|label| function.labels[label].inst))
            {
                (Control::Jump(_), Some(to))
                    if inst.operands.is_empty() && inst.form.fields.len() == 1 =>
                {
                    if to == id {
                        Node::Spin
                    } else {
                        Node::Jump(to)
                    }
                }
                (Control::Branch(_), Some(taken)) => {
                    let is_negation = |token: &Token| {
                        inst.is_guarded_jump()
                            && dialect.branches.negation.is_some_and(|sign| token.is(sign))
                    };
                    let tokens = statement.tokens.zip(&function.tokens);
                    let others = tokens
                        .filter(|&(at, token)| at != statement.head && token.label().is_none());
                    let (signs, operands): (Vec<&Token>, Vec<&Token>) =
                        others.map(|(_, token)| token).partition(|token| is_negation(token));
                    let operands = operands.iter().map(|token| token.text).collect();
                    Node::Branch {
                        source,
                        mnemonic: function.head(statement),
                        is_negated: signs.len() % 2 == 1,
                        operands,
                        taken,
                    }
                }
                _ => {
                    // Machine code has nothing after a call only if that does not come back.
                    let is_last =
                        || function.insts[id.plus(1)].is_end_mark() && dialect.convention.is_some();
                    let goes_on = inst.control.falls_through()
                        && !callees.never_returns(dialect, inst.control)
                        && !(inst.may_not_return() && is_last());
                    Node::Other { source, goes_on }
                }
            }
        };
        let labels = function.labels.iter().enumerate().map(|(index, label)| {
            let is_idle = function.idle_labels.contains(index);
            label.inst.filter(|_| !is_idle && !dialect.labels.positions.matches(label.name))
        });
        let in_table = function.statements.iter().filter(|one| one.is_in_exception_table);
        let described: FxHashSet<LabelId> =
            in_table.flat_map(|one| function.arguments(one)).filter_map(Token::label).collect();
        let call_sites = function.statements.iter().filter(|one| match one.inst {
            Some(id) => function.insts[id].control.is_call() && !described.is_empty(),
            None => function.tokens[one.head].label().is_some_and(|id| described.contains(&id)),
        });
        Behaviour {
            dialect,
            call_sites: call_sites.map(|one| one.source.start).collect(),
            nodes: function.insts.iter_enumerated().map(node).collect(),
            effects: effects(function, cfg, callees),
            labels: labels.collect(),
        }
    }

    /// Whether `other`, which has the same labels and perhaps more, does what this does.
    pub fn is_kept_by(&self, other: &Behaviour) -> bool {
        let mut pending = vec![(InstId::from(0), InstId::from(0), false)];
        for (old, new) in self.labels.iter().zip(&other.labels) {
            match (old, new) {
                (Some(old), Some(new)) => pending.push((*old, *new, false)),
                (None, None) => {}
                _ => return false,
            }
        }
        let (mut seen, mut after) = (FxHashSet::default(), Vec::new());
        while let Some((old, new, mut flags_differ)) = pending.pop() {
            let Some((old, new)) = self.past_jumps(old).zip(other.past_jumps(new)) else {
                return false;
            };
            if !seen.insert((old, new, flags_differ)) {
                continue;
            }
            let (before, now) = (self.trace(old), other.trace(new));
            if (&before.reads, &before.ties) != (&now.reads, &now.ties)
                || flags_differ && before.reads_old_flags
            {
                return false;
            }
            let flags = [&before, &now].map(|trace| trace.writers.get(&Resource::Flags));
            flags_differ = if flags == [None; 2] { flags_differ } else { flags[0] != flags[1] };
            let is_kept = |(resource, writer)| {
                resource == &Resource::Flags || now.writers.get(resource) == Some(writer)
            };
            if self.effects[old].is_barrier {
                if !self.is_in_step(old, other, new, &mut after) {
                    return false;
                }
            } else if before.writers.len() == now.writers.len()
                && before.writers.iter().all(is_kept)
                && before.length == now.length
            {
                after.push((old.plus(before.length), new.plus(now.length)));
            } else {
                return false;
            }
            pending.extend(after.drain(..).map(|(old, new)| (old, new, flags_differ)));
        }
        self.call_sites == other.call_sites
    }

    /// Runs the stretch that starts at `first`. A barrier is a stretch of its own.
    fn trace(&self, first: InstId) -> Trace {
        let mut trace = Trace::default();
        for (id, effects) in IdRange::new(first, self.effects.next_key()).zip(&self.effects) {
            if id > first
                && (effects.is_barrier || effects.starts_stretch || self.effects[first].is_barrier)
            {
                break;
            }
            let source = match self.nodes[id] {
                Node::Other { source, .. } | Node::Branch { source, .. } => source.start,
                _ => u32::MAX,
            };
            let found = effects.reads.iter().map(|read| (*read, trace.writers.get(read).copied()));
            let found: Vec<(Resource, Option<u32>)> = found.collect();
            trace.reads_old_flags |= found.contains(&(Resource::Flags, None));
            trace.reads.insert(source, found);
            trace.ties.extend(effects.tie.map(|tie| (source, tie)));
            trace.writers.extend(effects.writes.iter().map(|&written| (written, source)));
            trace.length += 1;
        }
        trace
    }

    fn past_jumps(&self, from: InstId) -> Option<InstId> {
        let target =
            |&id: &InstId| if let Node::Jump(to) = self.nodes[id] { Some(to) } else { None };
        std::iter::successors(Some(from), target).take(MAX_JUMPS).find(|id| target(id).is_none())
    }

    /// Whether two barriers do the same. Adds the places that must be in step after them.
    fn is_in_step(
        &self,
        old: InstId,
        other: &Behaviour,
        new: InstId,
        pending: &mut Vec<(InstId, InstId)>,
    ) -> bool {
        let next = (old.plus(1), new.plus(1));
        match (&self.nodes[old], &other.nodes[new]) {
            (Node::End(old), Node::End(new)) => old == new,
            (Node::Spin, Node::Spin) => true,
            (Node::Skip, Node::Skip) => {
                pending.extend([next, (old.plus(2), new.plus(2))]);
                true
            }
            (
                Node::Other { source, goes_on },
                Node::Other { source: own, goes_on: own_goes_on },
            ) => {
                pending.extend((*goes_on && source == own).then_some(next));
                (source, goes_on) == (own, own_goes_on)
            }
            (
                Node::Branch { source, mnemonic, is_negated, operands, taken },
                Node::Branch {
                    source: own,
                    mnemonic: own_mnemonic,
                    is_negated: is_own_negated,
                    operands: own_operands,
                    taken: own_taken,
                },
            ) => {
                let [is_same, is_opposite] = [false, true].map(|opposite| {
                    let mut spellings = self.dialect.branches.spellings(mnemonic, opposite);
                    spellings.any(|one| one == *own_mnemonic)
                });
                if is_opposite != (is_negated != is_own_negated) {
                    pending.extend([(*taken, next.1), (next.0, *own_taken)]);
                } else {
                    pending.extend([(*taken, *own_taken), next]);
                }
                (source, operands) == (own, own_operands)
                    && (is_opposite || is_same || mnemonic == own_mnemonic)
            }
            _ => false,
        }
    }
}
