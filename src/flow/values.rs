//! Values: the live ranges of a function, and which of them must keep their register.

use super::webs::Webs;
use super::{Graph, Lists};
use crate::Abi;
use crate::effects::{Access, AccessKind, Code, StackUse, VARIABLE};
use crate::rules::Dialect;
use crate::rules::convention::Convention;
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use crate::syntax::{Body, NONE, Span, TokenKind};

scratch::items!(Value);

/// A frame pointer is set up within this many steps of the entry.
const PROLOGUE_STEPS: usize = 4;
/// Sorts the accesses that the text does not spell after all others.
const UNSPELLED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// The first access that the text spells, or else its first.
    pub access: u32,
    /// The step of the first write that the text spells, and that does not also read it.
    pub defined_at: u32,
    /// The step of the first write that the text does not spell.
    pub bound_at: u32,
    /// A value whose name it takes, although no instruction copies that one.
    pub copy_of: u32,
    pub lanes: Span,
    /// How often the text reads it.
    pub reads: u32,
    /// How often anything reads or writes it.
    pub touches: u32,
    /// Something reads it or may read it, whether or not the text says so.
    pub is_used: bool,
    /// It may still be in its register when the function leaves.
    pub lingers: bool,
    pub is_on_entry: bool,
    /// What a callee-saved register holds on entry and on return.
    pub is_saved: bool,
    /// It goes by its register's name.
    pub is_pinned: bool,
}

pub struct Values {
    pub all: Scratch<Value>,
    pub of_access: Scratch<u32>,
    /// The positions at which each value is live.
    pub segments: Lists<Span>,
}

/// Every value in the lanes `fixed` keeps its register. `None` if the function is too large.
pub fn values(
    dialect: &Dialect,
    body: &Body,
    code: &Code,
    graph: &Graph,
    fixed: Mask,
    abi: Abi,
) -> Option<Values> {
    let lanes = dialect.registers.lane_count() as usize + body.variables.len();
    let mut webs = Webs::new(dialect, code, graph, lanes)?;
    let mut of_root = Scratch::filled(NONE, code.accesses.len() + lanes);
    let (mut all, of_access) = gather(&code.accesses, &mut webs, &mut of_root);
    note_writes(code, &mut webs.segments, &of_access, &mut all);
    for entry in webs.first_entry..webs.first_entry + lanes as u32 {
        if let Some(value) = all.get_mut(of_root[webs.root(entry) as usize] as usize) {
            value.is_on_entry = true;
        }
    }
    for node in std::mem::take(&mut webs.exposed) {
        // A declared register has no life outside its function.
        all[of_access[node as usize] as usize].is_pinned |=
            code.accesses[node as usize].register != VARIABLE;
    }
    match &dialect.convention {
        Some(_) if abi == Abi::None => {}
        Some(convention) => {
            pin_frame_pointer(convention, body, code, &of_access, &mut all);
            pin_by_convention(convention, code, &mut all, fixed);
        }
        None => {
            let machine_lanes = dialect.registers.lane_count();
            all.iter_mut()
                .for_each(|v| v.is_pinned |= v.is_on_entry && v.lanes.start < machine_lanes);
        }
    }
    let segments = Lists::new(all.len(), webs.segments.iter().copied());
    Some(Values { all, of_access, segments })
}

/// Makes a value of each web, and gives the value of each access.
#[inline(never)]
fn gather(
    accesses: &[Access],
    webs: &mut Webs,
    of_root: &mut [u32],
) -> (Scratch<Value>, Scratch<u32>) {
    let mut count = 0;
    let number = |node: u32| {
        let id = &mut of_root[webs.root(node) as usize];
        *id = count.min(*id);
        count += u32::from(*id == count);
        *id
    };
    let of_access: Scratch<u32> = (0..accesses.len() as u32).map(number).collect();
    let mut all = Scratch::filled(Value::UNTOUCHED, count as usize);
    // Without branches, since none of them could be predicted.
    for ((node, access), &id) in (0..accesses.len() as u32).zip(accesses).zip(&of_access) {
        let value = &mut all[id as usize];
        let (reads, is_spelled) = (access.reads > 0, access.token != NONE);
        let end = access.lane + u32::from(access.reads.max(access.writes).max(1));
        value.lanes =
            Span { start: value.lanes.start.min(access.lane), end: value.lanes.end.max(end) };
        value.access = value.access.min(if is_spelled { node } else { node | UNSPELLED });
        value.is_pinned |= access.kind == AccessKind::Pinned;
        value.reads += u32::from(reads & is_spelled);
        value.touches += u32::from(reads) + u32::from(access.writes > 0);
        value.is_used |= reads | access.is_seen;
        value.lingers |= access.lingers;
    }
    all.iter_mut().for_each(|value| value.access &= !UNSPELLED);
    (all, of_access)
}

/// Finds each value's first writes, and makes `segments` refer to values in place of nodes.
#[inline(never)]
fn note_writes(code: &Code, segments: &mut [(u32, Span)], of_access: &[u32], all: &mut [Value]) {
    for (owner, span) in segments {
        let node = *owner as usize;
        *owner = of_access[node];
        if span.start % 2 == 0 {
            continue;
        }
        let (step, access) = (span.start / 2, &code.accesses[node]);
        let value = &mut all[*owner as usize];
        if access.token == NONE {
            value.bound_at = value.bound_at.min(step);
        } else if access.reads == 0
            || access.register == VARIABLE
            || code.steps[step as usize].condition.is_some()
        {
            value.defined_at = value.defined_at.min(step);
        }
    }
}

impl Value {
    const UNTOUCHED: Self = Value {
        access: NONE,
        defined_at: NONE,
        bound_at: NONE,
        copy_of: NONE,
        lanes: Span { start: NONE, end: 0 },
        reads: 0,
        touches: 0,
        is_used: false,
        lingers: false,
        is_on_entry: false,
        is_saved: false,
        is_pinned: false,
    };

    fn mask(&self) -> Mask {
        Mask::run(self.lanes.start, (self.lanes.end - self.lanes.start) as u8)
    }
}

/// Debuggers and unwinders expect the frame pointer in its register, and so do readers.
fn pin_frame_pointer(
    convention: &Convention,
    body: &Body,
    code: &Code,
    of_access: &[u32],
    all: &mut [Value],
) {
    for step in code
        .steps
        .iter()
        .take(PROLOGUE_STEPS)
        .filter(|s| s.writes.meets(convention.frame) && s.reads.is_empty())
    {
        let operands = body.operands(&body.statements[step.statement as usize]);
        let is_stack = |token: &crate::syntax::Token| {
            token.kind == TokenKind::Fixed && convention.stack.contains(&(token.value as u16))
        };
        let is_address = !operands.iter().any(|token| token.is(b'(') || token.is(b'['));
        if is_address && operands.iter().any(is_stack) {
            step.accesses.range().for_each(|node| all[of_access[node] as usize].is_pinned = true);
        }
    }
}

fn pin_by_convention(convention: &Convention, code: &Code, all: &mut [Value], mut fixed: Mask) {
    // A constant that nothing reads is there to wipe the register, so it matters what else has
    // been in that register.
    for value in all.iter().filter(|value| !value.is_used && value.lingers) {
        let step = code.steps.get(value.defined_at as usize);
        let is_constant =
            step.is_some_and(|step| step.reads.is_empty() && step.stack == StackUse::None);
        fixed |= value.mask().when(is_constant);
    }
    let mut pinned = Mask::NONE;
    for value in all.iter_mut() {
        let in_saved_register = value.mask().meets(convention.saved);
        value.is_saved = value.is_on_entry && in_saved_register;
        value.is_pinned |= value.mask().meets(fixed)
            || match value.is_on_entry {
                true => !value.is_saved,
                // Nothing is gained by naming a result, or a value that exists only to be passed. A
                // value with no known purpose may have one that the rules do not know.
                false => {
                    value.defined_at == NONE && value.bound_at != NONE
                        || !value.is_used
                        || value.reads == 0 && !in_saved_register
                }
            };
        pinned |= value.mask().when(value.is_pinned);
    }
    // Once a callee-saved register is singled out, it matters that this very one is saved.
    for value in all.iter_mut().filter(|value| value.is_saved) {
        value.is_pinned |= value.mask().meets(pinned);
    }
}
