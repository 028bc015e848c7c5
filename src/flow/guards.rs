//! Finds the guarded writes whose old value nothing can see, so that they start a value.
//!
//! A write under a predicate may not happen, so lowering takes it for a read too. That would tie it
//! to whatever its register held before, which in predicated code is mostly by chance:
//!
//! ```text
//!  @P0 LDG R4, [R2]        starts a value, which is only read if P0 holds
//!  @P0 STS [R3], R4
//!  @P1 MOV R5, 1           starts a value, since the next line covers the other case
//! @!P1 MOV R5, 2           goes on with it
//! ```
//!
//! This is liveness with a third state: a lane may be needed only if one predicate has one outcome.

use super::backwards;
use crate::ids::filled;
use crate::ir::{BlockId, Cfg, Function, Inst, InstId, Operand, Terminator};
use crate::rules::instructions::Role;
use typed_index_collections::TiVec;

/// In a function with more blocks times lanes, every guarded write stays a read.
const MAX_STATES: usize = 16_000_000;

#[derive(Clone, Copy, Eq, PartialEq)]
struct Guard {
    lane: u16,
    is_negated: bool,
}

/// When later code may read what a lane holds.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Need {
    Never,
    Under(Guard),
    Always,
}

impl Guard {
    fn of(function: &Function, inst: &Inst) -> Option<Guard> {
        let statement = function.statement_of(inst).filter(|_| inst.form.is_guarded)?;
        let length = usize::from(statement.head) - usize::from(statement.tokens.start);
        let is_negated = match statement.tokens.of(&function.tokens)[..length] {
            [_, _] => false,
            [_, sign, _] if sign.is(function.dialect.branches.negation?) => true,
            _ => return None,
        };
        let operand = function.operands_of(inst).first()?;
        let lane = operand.lane.try_into().ok().filter(|_| operand.reads == 1)?;
        (operand.token? < statement.head).then_some(Guard { lane, is_negated })
    }

    fn opposite(self) -> Guard {
        Guard { is_negated: !self.is_negated, ..self }
    }
}

impl Need {
    fn or(self, other: Need) -> Need {
        match (self, other) {
            (Need::Never, need) | (need, Need::Never) => need,
            _ if self == other => self,
            _ => Need::Always,
        }
    }

    /// The need before a path that is taken only under `guard`.
    fn under(self, guard: Guard) -> Need {
        match self {
            Need::Always => Need::Under(guard),
            Need::Under(own) if own == guard.opposite() => Need::Never,
            _ => self,
        }
    }
}

/// Takes away the read from each such write. Only machine registers are written by chance, and
/// what a call needs of them is known here only in a dialect without a calling convention.
pub fn split_guarded_writes(function: &mut Function, cfg: &Cfg) {
    let (dialect, lanes) = (function.dialect, function.lane_count());
    if !dialect.lacks_convention()
        || !dialect.syntax.merging.is_empty()
        || cfg.blocks.len().saturating_mul(lanes) > MAX_STATES
    {
        return;
    }
    let guards: TiVec<InstId, Option<Guard>> =
        function.insts.iter().map(|inst| Guard::of(function, inst)).collect();
    let mut is_guard = vec![false; lanes];
    guards.iter().flatten().for_each(|guard| is_guard[usize::from(guard.lane)] = true);
    if !is_guard.contains(&true) {
        return;
    }
    let mut on_entry: TiVec<BlockId, Vec<Need>> =
        filled(vec![Need::Never; lanes], cfg.blocks.len());
    // A block is visited again whenever a successor changes, so its last visit sets its operands.
    backwards(cfg, |block| {
        let mut needs = on_exit(function, cfg, block, &guards, &on_entry);
        for id in cfg.blocks[block].insts.iter().rev() {
            step_back(function, id, guards[id], &is_guard, &mut needs);
        }
        // Needs only grow, so that the iteration ends.
        needs.iter_mut().zip(&on_entry[block]).for_each(|(new, &old)| *new = new.or(old));
        std::mem::replace(&mut on_entry[block], needs) != on_entry[block]
    });
}

fn on_exit(
    function: &Function,
    cfg: &Cfg,
    block: BlockId,
    guards: &TiVec<InstId, Option<Guard>>,
    on_entry: &TiVec<BlockId, Vec<Need>>,
) -> Vec<Need> {
    // A branch that has a condition of its own may fall through although its guard holds.
    let is_jump = |&id: &InstId| function.insts[id].is_guarded_jump();
    let own = cfg.blocks[block];
    if let Terminator::Branch { taken, next } = own.terminator
        && let Some(guard) = own.insts.last().filter(is_jump).and_then(|id| guards[id])
    {
        let both = on_entry[taken].iter().zip(&on_entry[next]);
        return both
            .map(|(taken, next)| taken.under(guard).or(next.under(guard.opposite())))
            .collect();
    }
    let mut needs = vec![Need::Never; function.lane_count()];
    for &successor in &cfg.successors[block] {
        needs.iter_mut().zip(&on_entry[successor]).for_each(|(all, &one)| *all = all.or(one));
    }
    needs
}

/// Turns the needs after an instruction into those before it.
fn step_back(
    function: &mut Function,
    id: InstId,
    guard: Option<Guard>,
    is_guard: &[bool],
    needs: &mut [Need],
) {
    let inst = function.insts[id];
    if function.is_opaque(&inst) {
        return needs.fill(Need::Always);
    }
    let Some(&statement) = function.statement_of(&inst) else { return };
    let lanes = |operand: &Operand, count: u8| {
        operand.lane as usize..operand.lane as usize + usize::from(count)
    };
    let only_writes = |operand: &Operand| {
        let mut fields = inst.form.fields.iter().filter(|field| field.role == Role::Write);
        operand.writes == 1
            && operand.token.is_some_and(|token| {
                fields
                    .any(|field| !field.has_bracket && field.tokens_in(&statement).contains(token))
            })
    };
    let operands = inst.operands.of_mut(&mut function.operands);
    // What is known of a predicate's new value says nothing of its old one.
    for lane in operands.iter().flat_map(|it| lanes(it, it.writes)).filter(|&lane| is_guard[lane]) {
        for need in needs.iter_mut() {
            if matches!(*need, Need::Under(own) if usize::from(own.lane) == lane) {
                *need = Need::Always;
            }
        }
    }
    for operand in operands.iter_mut() {
        match guard {
            Some(guard) if only_writes(operand) => {
                let need = &mut needs[operand.lane as usize];
                *need = need.under(guard.opposite());
                operand.reads = u8::from(*need != Need::Never);
            }
            _ if inst.form.is_guarded || inst.condition.is_some() => {}
            _ => needs[lanes(operand, operand.writes)].fill(Need::Never),
        }
    }
    for (position, operand) in operands.iter().enumerate() {
        let need = match guard {
            Some(_) if only_writes(operand) => continue,
            Some(guard) if position > 0 => Need::Under(guard),
            _ => Need::Always,
        };
        needs[lanes(operand, operand.reads)].iter_mut().for_each(|own| *own = own.or(need));
    }
}
