//! The figures that say whether a function got better or worse. They count text, not runs.

use super::pressure::peak_live;
use super::{Branch, Code, Frame, Instruction, Resource, Shortfall, StackAccess, branches};
use crate::ir::{Cfg, Control, Function, InstId, TokenKind};
use crate::rules::facts::VectorWidth;
use crate::rules::schema::Trait;
use serde::Serialize;
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

/// The fields are those of the JSON output. `None` stands for what could not be worked out.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Cost {
    pub instructions: u32,
    #[serde(flatten)]
    pub resources: BTreeMap<Resource, u64>,
    pub peak_live: Option<BTreeMap<String, u32>>,
    pub saved_registers: Option<u32>,
    pub frame_bytes: Option<u64>,
    pub red_zone_bytes: Option<u64>,
    pub dynamic_frame: Option<bool>,
    pub stack_loads: Option<u32>,
    pub stack_stores: Option<u32>,
    pub calls: u32,
    pub vector_bits: u16,
    pub scalable_vectors: bool,
    pub opcodes: BTreeMap<String, u32>,
    /// Only for dialects that have threads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branches: Option<Vec<Branch>>,
    #[serde(skip)]
    pub shortfalls: Vec<Shortfall>,
}

/// Without a graph, only what needs none is worked out.
pub fn cost(function: &Function, cfg: Option<&Cfg>) -> Cost {
    let (dialect, code, mut cost) = (function.dialect, Code::new(function), Cost::default());
    let mut opcodes: BTreeMap<&[u8], u32> = BTreeMap::new();
    let mut widest = VectorWidth::default();
    for instruction in code.instructions.iter().flatten() {
        cost.instructions += 1;
        let is_call = matches!(instruction.inst.control, Control::Call(_) | Control::TailCall(_));
        cost.calls += u32::from(is_call);
        *opcodes.entry(function.head(instruction.statement)).or_default() += 1;
        widest = widest.max(vector_width(&code, instruction));
    }
    for (mnemonic, count) in opcodes {
        let mut name = mnemonic.escape_ascii().to_string();
        if dialect.syntax.ignore_case {
            name.make_ascii_lowercase();
        }
        *cost.opcodes.entry(name).or_default() += count;
    }
    (cost.vector_bits, cost.scalable_vectors) = (widest.bits, widest.is_scalable);
    cost.branches = dialect.facts.has_threads().then(|| branches(&code, cfg, &mut cost.shortfalls));
    // Under masks, the webs of the bare graph are too long and too short at once.
    if let Some(cfg) = cfg.filter(|_| dialect.threads.is_none()) {
        cost.peak_live = peak_live(function, cfg);
        cost.shortfalls.extend(cost.peak_live.is_none().then_some(Shortfall::Pressure));
    }
    if let Some(cfg) = cfg.filter(|_| dialect.facts.has_stack()) {
        add_frame(&mut cost, &code, &Frame::new(&code, cfg));
    } else if dialect.facts.has_only_stack_instructions() {
        add_stack_accesses(&mut cost, &code, &[]);
        cost.saved_registers = Some(0);
    }
    cost
}

fn add_stack_accesses(cost: &mut Cost, code: &Code, accesses: &[StackAccess]) {
    // Whether each instruction loads from the stack, and whether it stores there.
    let by_opcode = |instruction: &Option<Instruction>| match instruction {
        Some(Instruction { facts, .. }) if facts.is_always_stack => {
            (!facts.is_store, facts.is_store)
        }
        _ => (false, false),
    };
    let mut uses: TiVec<InstId, (bool, bool)> = code.instructions.iter().map(by_opcode).collect();
    for access in accesses.iter().filter(|access| !access.is_save) {
        let (loads, stores) = &mut uses[access.inst];
        (*loads, *stores) = (*loads || access.loads, *stores || access.stores);
    }
    cost.stack_loads = Some(uses.iter().filter(|used| used.0).count() as u32);
    cost.stack_stores = Some(uses.iter().filter(|used| used.1).count() as u32);
}

fn add_frame(cost: &mut Cost, code: &Code, frame: &Frame) {
    add_stack_accesses(cost, code, &frame.accesses);
    cost.saved_registers = Some(frame.saved.len() as u32);
    cost.frame_bytes = Some(frame.bytes);
    cost.red_zone_bytes = Some(frame.red_zone_bytes);
    cost.dynamic_frame = Some(frame.is_dynamic);
}

/// Scalar code also copies and clears whole vector registers, so those do not count.
fn vector_width(code: &Code, instruction: &Instruction) -> VectorWidth {
    let Instruction { inst, facts, .. } = instruction;
    let is_copy =
        inst.form.is(Trait::Copy) && inst.form.fields.iter().all(|field| !field.is_memory());
    if is_copy || inst.is_idiom || facts.is_scalar {
        return VectorWidth::default();
    }
    let names =
        code.function.arguments_of(inst).iter().filter_map(|token| match token.register() {
            Some(id) => Some(code.dialect.registers[id].name.as_bytes()),
            None => (token.kind == TokenKind::Suffix).then_some(token.text),
        });
    names.map(|name| code.tables.vector(name)).fold(facts.vector, Ord::max)
}
