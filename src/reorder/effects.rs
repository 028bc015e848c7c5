//! All that an instruction reads and writes, with the flags and memory as further registers.
//!
//! Two instructions may trade places if neither writes what the other reads or writes. An access to
//! memory that must keep its order both reads and writes memory, even if it only loads: on a CPU,
//! acquire, release and `volatile` leave no trace in the text. Exempt are literal pools, and the
//! slots of the frame that no pointer can reach.
//!
//! An instruction is a *barrier*, which nothing passes, unless the rules say all that it does.

use super::units::{Ties, ties};
use crate::flow::{Callees, backwards, in_flight, update};
use crate::ids::{Id, filled};
use crate::ir::{
    BlockId, Cfg, Control, Field, Function, Inst, InstId, Statement, StatementKind, Target,
    Terminator, Token, TokenKind,
};
use crate::rules::dialect::byte;
use crate::rules::instructions::Role;
use crate::rules::lanes::LaneSet;
use crate::rules::schema::{Effect, FlagUse, Flow, MemoryUse};
use typed_index_collections::{TiSlice, TiVec};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Resource {
    Lane(u32),
    Flags,
    /// All registers that are never renamed, the stack pointer among them.
    Fixed,
    /// A frame pointer that is one of those. To set it has no bearing on the others.
    FramePointer,
    /// One space of it.
    Memory(u32),
    /// One byte of the frame, by its offset.
    Stack(i64),
}

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: Vec<Resource>,
    pub writes: Vec<Resource>,
    /// Of a barrier, only what it does to the flags is known.
    pub is_barrier: bool,
    /// It has a prefix, or depends on when or where it runs. That makes a barrier of anything.
    pub is_bound: bool,
    /// A label or a directive stands before it, and nothing passes those either.
    pub starts_stretch: bool,
    /// It must stay so many statements behind the one that starts at this offset in the input.
    pub tie: Option<(usize, u32)>,
    /// It reads the flags only to hand on those that it does not set.
    pub only_keeps_flags: bool,
    /// Something may read the flags as it leaves them.
    pub are_flags_live: bool,
    /// It touches no more memory than the analysis of frames says.
    pub is_sized: bool,
}

impl Effects {
    /// Adds those of an instruction that follows, and moves with it.
    pub fn append(&mut self, next: &Effects) {
        self.reads.extend(&next.reads);
        self.writes.extend(&next.writes);
        self.is_barrier |= next.is_barrier || next.starts_stretch;
        self.are_flags_live = next.are_flags_live;
    }
}

pub fn effects(function: &Function, cfg: &Cfg, callees: &Callees) -> TiVec<InstId, Effects> {
    let ties = ties(function);
    let mut all: TiVec<InstId, Effects> =
        function.insts.iter().map(|inst| of_inst(function, inst, callees, &ties)).collect();
    add_calls(function, cfg, callees, &mut all);
    add_threads(function, cfg, &mut all);
    find_live_flags(cfg, &mut all);
    // To set the stack pointer frees or claims memory, which matters if a pointer can reach that.
    let is_frame_private = super::stack::add_frame(function, cfg, &mut all);
    let memory = (0..=function.dialect.effects.tables().spaces.len() as u32).map(Resource::Memory);
    let stack = function.dialect.convention.iter().flat_map(|convention| &convention.stack);
    let is_other = |token: &Token| matches!(token.kind, TokenKind::Fixed(id) if stack.clone().all(|&own| own != id));
    for (effects, inst) in all.iter_mut().zip(&function.insts) {
        let is_harmless = || is_frame_private && !function.arguments_of(inst).iter().any(is_other);
        if effects.writes.contains(&Resource::Fixed) && !is_harmless() {
            effects.reads.extend(memory.clone());
            effects.writes.extend(memory.clone());
        }
    }
    all
}

/// A call that follows the convention is no barrier to what only uses callee-saved integer registers.
/// Floating point is left out, since the callee may set the rounding mode.
fn add_calls(
    function: &Function,
    cfg: &Cfg,
    callees: &Callees,
    all: &mut TiSlice<InstId, Effects>,
) {
    let (registers, Some(convention)) = (&function.dialect.registers, &function.dialect.convention)
    else {
        return;
    };
    let class = |lane: u32| registers[registers.owner(lane)].class;
    let integers = convention.arguments[0].first().map(|&id| registers[id].class);
    let used = function
        .insts
        .iter()
        .fold(LaneSet::NONE, |all, inst| all | function.access(inst).mentioned());
    let kept = convention.saved & !(convention.frame | convention.reserved);
    let is_touched =
        |&lane: &u32| used.has(lane) && !(kept.has(lane) && Some(class(lane)) == integers);
    let spaces = 0..=function.dialect.effects.tables().spaces.len() as u32;
    let lanes = (0..registers.lane_count()).filter(is_touched).map(Resource::Lane);
    let touched: Vec<Resource> = lanes
        .chain(spaces.map(Resource::Memory))
        .chain([Resource::Fixed, Resource::FramePointer])
        .collect();
    for (block, own) in cfg.blocks.iter_enumerated() {
        // A landing pad reads the saved registers as they were at the call.
        let only_goes_on = matches!(own.terminator, Terminator::FallThrough(_))
            && cfg.successors[block].len() == 1;
        for (id, inst) in own.insts.zip(&function.insts) {
            let Control::Call(target @ Target::Symbol(_)) = inst.control else { continue };
            let (callee, effects) = (callees.get(convention, target).0, &mut all[id]);
            let is_skipped =
                id.previous().is_some_and(|id| function.insts[id].control == Control::Skip);
            if (only_goes_on || Some(id) != own.insts.last())
                && !(callee.opaque || callee.noreturn || function.insts[id.plus(1)].is_end_mark())
                && !(callee.reads | callee.clobbers | callee.borrows).meets(kept)
                && !(is_skipped || function.access(inst).reads.meets(kept) || effects.is_bound)
            {
                effects.is_barrier = false;
                effects.reads.extend(&touched);
                effects.writes.extend(&touched);
            }
        }
    }
}

/// Any instruction may depend on the mask, which is a fixed register. A wait is where the loads in
/// flight may write their results.
fn add_threads(function: &Function, cfg: &Cfg, all: &mut TiSlice<InstId, Effects>) {
    let Some(rules) = &function.dialect.threads else { return };
    let in_flight = in_flight(function, cfg, rules);
    for ((effects, inst), lanes) in all.iter_mut().zip(&function.insts).zip(in_flight) {
        let Some(statement) = function.statement_of(inst).filter(|_| !effects.is_barrier) else {
            continue;
        };
        effects.reads.push(Resource::Fixed);
        if function.dialect.effects.of(function.head(statement)).is_some_and(|rule| rule.waits) {
            effects.reads.extend(lanes.iter().map(Resource::Lane));
            effects.writes.extend(lanes.iter().map(Resource::Lane));
        }
    }
}

/// An instruction that only keeps some flags does not read them where nothing after it does.
fn find_live_flags(cfg: &Cfg, all: &mut TiSlice<InstId, Effects>) {
    let mut live_in: TiVec<BlockId, bool> = filled(false, cfg.blocks.len());
    backwards(cfg, |block| {
        let mut is_live = cfg.successors[block].iter().any(|&next| live_in[next]);
        for effects in cfg.blocks[block].insts.of_mut(all).iter_mut().rev() {
            effects.are_flags_live = is_live;
            if !effects.only_keeps_flags {
                is_live = effects.reads.contains(&Resource::Flags)
                    || is_live && !effects.writes.contains(&Resource::Flags);
            }
        }
        update(&mut live_in[block], is_live)
    });
    for effects in all.iter_mut().filter(|one| one.only_keeps_flags && !one.are_flags_live) {
        effects.reads.retain(|&read| read != Resource::Flags);
    }
}

fn of_inst(function: &Function, inst: &Inst, callees: &Callees, ties: &Ties) -> Effects {
    let Some(id) = inst.statement else {
        let reads = (inst.control != Control::Stop).then_some(Resource::Flags);
        return Effects { reads: Vec::from_iter(reads), is_barrier: true, ..Effects::default() };
    };
    let statement = &function.statements[id];
    let earlier = function.statements.raw[..id.index()].iter().rev();
    let is_passed = |one: &&Statement| match one.kind {
        StatementKind::Brace => true,
        StatementKind::Label => function.tokens[one.head]
            .label()
            .is_some_and(|label| function.idle_labels.contains(label.index())),
        _ => false,
    };
    let mut earlier = earlier.filter(|one| one.has_effect() && !is_passed(one)).peekable();
    let has_position = earlier.next_if(|one| function.is_position(one)).is_some();
    let before = earlier.next();
    let (rules, mnemonic) = (&function.dialect.effects, function.head(statement));
    let rule = match inst.condition {
        Some(_) => rules.of_conditional(mnemonic),
        None => rules.of(mnemonic).filter(|_| !inst.is_unknown()),
    };
    let is_volatile = is_volatile(function, statement, has_position);
    let is_bound = is_volatile
        || statement.head > statement.tokens.start && !inst.form.is_guarded
        || before.is_some_and(|before| binds_next(function, before));
    let is_conditional =
        inst.form.is_guarded
            || inst.form.opcode.as_ref().is_some_and(|opcode| {
                opcode.condition.is_some() || opcode.entry.flow == Flow::Branch
            });
    let flags = match (rule, inst.control) {
        _ if is_volatile => FlagUse::Update,
        (Some(rule), _)
            if inst.condition.is_some() && matches!(rule.flags, FlagUse::None | FlagUse::Read) =>
        {
            FlagUse::Read
        }
        _ if inst.condition.is_some() => FlagUse::Update,
        (_, Control::Jump(_)) => FlagUse::None,
        // No calling convention hands on the flags, but a function of this file need follow none.
        (_, Control::Call(target) | Control::TailCall(target))
            if !is_conditional && callees.is_foreign(target) =>
        {
            FlagUse::Write
        }
        (Some(rule), _) if rule.flags == FlagUse::Write && inst.form.is_guarded => FlagUse::Update,
        (Some(rule), _) => rule.flags,
        (None, _) => FlagUse::Update,
    };
    let mut found = Effects {
        reads: matches!(flags, FlagUse::Read | FlagUse::Partial | FlagUse::Update)
            .then_some(Resource::Flags)
            .into_iter()
            .collect(),
        writes: matches!(flags, FlagUse::Write | FlagUse::Partial | FlagUse::Update)
            .then_some(Resource::Flags)
            .into_iter()
            .collect(),
        is_barrier: is_bound
            || is_special(function, inst, statement)
            || rule.is_none_or(|rule| {
                // A `pop` into the stack pointer leaves the frame unknown.
                let is_written = |&(_, role): &(usize, Role)| role != Role::Read;
                let sets_stack = rule.stack && inst.form.fixed.iter().any(is_written);
                rule.barrier || rule.relative && !has_address(function, inst) || sets_stack
            }),
        starts_stretch: before.is_none_or(|before| before.inst.is_none()),
        is_bound,
        tie: ties[id]
            .map(|first| (id.index() - first.index(), function.statements[first].source.start)),
        only_keeps_flags: flags == FlagUse::Partial,
        ..Effects::default()
    };
    if let Some(rule) = rule.filter(|_| !found.is_barrier) {
        for operand in function.operands_of(inst) {
            let lanes =
                |count: u8| (operand.lane..operand.lane + u32::from(count)).map(Resource::Lane);
            found.reads.extend(lanes(operand.reads));
            found.writes.extend(lanes(operand.writes));
        }
        // A write that may not happen hands on the old value.
        if inst.condition.is_some() {
            found.reads.extend(found.writes.clone());
        }
        add_memory(function, inst, statement, rule, &mut found);
        found.is_sized = rule.sized;
        found.reads.extend(rule.stack.then_some(Resource::Fixed));
        found.writes.extend(rule.stack.then_some(Resource::Fixed));
        add_fixed(function, inst, statement, &mut found);
    }
    found
}

/// A name that the rules give for neither pointer may be another name for either.
fn add_fixed(function: &Function, inst: &Inst, statement: &Statement, found: &mut Effects) {
    let (registers, tables) = (&function.dialect.registers, function.dialect.facts.tables());
    for &(offset, role) in &inst.form.fixed {
        let register = function.tokens[statement.tokens.start.plus(offset)].register();
        let name = register.map_or("", |id| &registers[id].name).as_bytes();
        let touched: &[Resource] = match name {
            _ if function.dialect.effects.tables().constants.matches(name) => &[],
            _ if tables.pointer.matches(name) => &[Resource::Fixed],
            _ if tables.frame_pointers.matches(name) => &[Resource::FramePointer],
            _ => &[Resource::Fixed, Resource::FramePointer],
        };
        found.reads.extend(touched);
        found.writes.extend(touched.iter().filter(|_| role != Role::Read));
    }
}

/// Whether `statement` may bear on just the instruction after it: as a prefix does, and the
/// first of two labels that stand for that one's address.
fn binds_next(function: &Function, statement: &Statement) -> bool {
    let (dialect, head) = (function.dialect, function.head(statement));
    match statement.inst.map(|id| &function.insts[id]) {
        Some(inst) => {
            inst.control == Control::Next
                && inst.condition.is_none()
                && dialect.effects.of(head).is_none()
                && !dialect.syntax.blocks
        }
        None => function.is_position(statement),
    }
}

/// Whether it does more than its operands say.
fn is_special(function: &Function, inst: &Inst, statement: &Statement) -> bool {
    let fields = || inst.form.fields.iter();
    // A register that is declared outside the function, or among its parameters, is a mere word.
    let writes_word = |field: &Field| {
        let has_word =
            || field.tokens_in(statement).of(&function.tokens).iter().any(Token::is_word);
        field.role != Role::Read && !field.has_bracket && has_word()
    };
    inst.control != Control::Next
        || inst.is_trap
        || !(function.access(inst).passes | inst.form.clobbers).is_empty()
        || fields().filter(|field| field.has_bracket).count() > 1
        || function.dialect.declared.is_some() && fields().any(writes_word)
}

fn has_symbol(function: &Function, tokens: &[Token]) -> bool {
    let keywords = &function.dialect.syntax.keywords;
    let is_keyword = |token: &Token| {
        keywords.iter().any(|word| token.text.eq_ignore_ascii_case(word.as_bytes()))
    };
    tokens.iter().any(|token| token.label().is_some() || token.is_word() && !is_keyword(token))
}

/// Whether it has a base or a symbol. A bare number may count from the instruction itself.
fn has_address(function: &Function, inst: &Inst) -> bool {
    inst.form.fields.iter().any(|field| field.has_bracket)
        || has_symbol(function, function.arguments_of(inst))
}

/// Whether its result depends on when or where it runs. If it `has_position`, a label that moves
/// with it, its user makes up for the program counter by that label.
pub(super) fn is_volatile(function: &Function, statement: &Statement, has_position: bool) -> bool {
    let (dialect, tokens) = (function.dialect, function.arguments(statement));
    let tables = dialect.effects.tables();
    let mut named =
        tokens.iter().filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Fixed(_)));
    named.any(|token| {
        let word = token.text.to_ascii_lowercase();
        let name = token.register().map_or(&word[..], |id| dialect.registers[id].name.as_bytes());
        matches!(name, b"." | b"$")
            || tables.volatile.matches(name) && !(has_position && token.register().is_some())
            || tables.relative.matches(name) && !has_symbol(function, tokens)
    })
}

fn add_memory(
    function: &Function,
    inst: &Inst,
    statement: &Statement,
    rule: &Effect,
    found: &mut Effects,
) {
    let is_memory = |field: &Field| {
        let tokens = field.tokens_in(statement).of(&function.tokens);
        let syntax = &function.dialect.syntax;
        let is_sigil =
            |token: &Token| token.punct().is_some_and(|sign| syntax.is(sign, byte::IMMEDIATE));
        // In a syntax that marks immediates, a bare number is an address.
        let has_sigils = (0..=u8::MAX).any(|sign| syntax.is(sign, byte::IMMEDIATE));
        match tokens {
            [one] if one.register().is_some() => false,
            [first, ..] if is_sigil(first) => false,
            [.., last]
                if last.kind == TokenKind::Number && tokens.len() <= 2 && !field.is_register() =>
            {
                has_sigils
            }
            _ => !field.has_register,
        }
    };
    let is_literal = |token: &Token| {
        let pool = token
            .label()
            .map(|id| &function.labels[id])
            .filter(|label| label.is_local && label.inst.is_none());
        let pool = pool.map(|label| &function.statements[label.statement]);
        pool.is_some_and(|own| own.kind == StatementKind::Label && own.section == statement.section)
            || function.dialect.labels.pools.matches(token.text)
    };
    let loads = function.operands_of(inst).iter().any(|operand| operand.writes > 0);
    let writes = match rule.memory {
        MemoryUse::None => return,
        // Without operands it may be a string instruction, as `movsd` is.
        MemoryUse::Operand
            if !inst.form.fields.is_empty() && !inst.form.fields.iter().any(is_memory) =>
        {
            return;
        }
        MemoryUse::Operand | MemoryUse::Ordered
            if loads && function.arguments(statement).iter().any(is_literal) =>
        {
            return;
        }
        use_of_memory => use_of_memory != MemoryUse::Load,
    };
    // The last number stands for all memory that lies in no named space.
    let spaces = &function.dialect.effects.tables().spaces;
    let own = spaces.iter().position(|space| Some(space) == rule.space.as_ref());
    let touched = own
        .map_or(0..=spaces.len(), |space| space..=space)
        .map(|space| Resource::Memory(space as u32));
    found.reads.extend(touched.clone());
    found.writes.extend(touched.filter(|_| writes));
}
