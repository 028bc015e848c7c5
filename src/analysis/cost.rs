//! The figures that say whether a function got better or worse. They count text, not runs.

use super::function::{Function, Instruction};
use super::pressure::peak_live;
use super::{Branch, Frame, branches};
use crate::effects::Control;
use crate::rules::facts::VectorWidth;
use crate::rules::schema::Trait;
use crate::syntax::TokenKind;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The fields are those of the JSON output. `None` stands for what could not be worked out.
#[derive(Clone, Debug, Default, Eq, PartialEq, Serialize)]
pub struct Cost {
    pub instructions: u32,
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
}

pub fn cost(function: &Function) -> Cost {
    let (dialect, mut cost) = (function.dialect, Cost::default());
    let mut opcodes: BTreeMap<&[u8], u32> = BTreeMap::new();
    let mut widest = VectorWidth::default();
    for instruction in function.instructions.iter().flatten() {
        cost.instructions += 1;
        let is_call = matches!(instruction.step.control, Control::Call(_) | Control::TailCall(_));
        cost.calls += u32::from(is_call);
        *opcodes.entry(function.body.head(instruction.statement)).or_default() += 1;
        widest = widest.max(vector_width(function, instruction));
    }
    for (mnemonic, count) in opcodes {
        let mut name = mnemonic.escape_ascii().to_string();
        if dialect.syntax.ignore_case {
            name.make_ascii_lowercase();
        }
        *cost.opcodes.entry(name).or_default() += count;
    }
    (cost.vector_bits, cost.scalable_vectors) = (widest.bits, widest.is_scalable);
    cost.branches = dialect.facts.has_threads().then(|| branches(function));
    if let Some(graph) = function.graph {
        cost.peak_live = peak_live(function, graph);
        if dialect.facts.has_stack() {
            add_frame(&mut cost, function, &Frame::new(function, graph));
        }
    }
    cost
}

fn add_frame(cost: &mut Cost, function: &Function, frame: &Frame) {
    let mut uses = vec![(false, false); function.instructions.len()];
    for (instruction, used) in function.instructions.iter().zip(&mut uses) {
        if let Some(Instruction { opcode, .. }) =
            instruction.as_ref().filter(|i| i.opcode.is_always_stack)
        {
            *used = (!opcode.is_store, opcode.is_store);
        }
    }
    for touch in frame.touches.iter().filter(|touch| !touch.is_save) {
        let (loads, stores) = &mut uses[touch.step as usize];
        (*loads, *stores) = (*loads || touch.loads, *stores || touch.stores);
    }
    cost.stack_loads = Some(uses.iter().filter(|used| used.0).count() as u32);
    cost.stack_stores = Some(uses.iter().filter(|used| used.1).count() as u32);
    cost.saved_registers = Some(frame.saved.len() as u32);
    cost.frame_bytes = Some(frame.bytes);
    cost.red_zone_bytes = Some(frame.red_zone_bytes);
    cost.dynamic_frame = Some(frame.is_dynamic);
}

/// Scalar code also copies and clears whole vector registers, so those do not count.
fn vector_width(function: &Function, instruction: &Instruction) -> VectorWidth {
    let is_copy = instruction.reading.is_some_and(|reading| reading.entry.is(Trait::Copy))
        && instruction.operands.iter().all(|operand| !operand.is_memory());
    if is_copy || instruction.step.is_idiom || instruction.opcode.is_scalar {
        return VectorWidth::default();
    }
    let tokens = function.body.operands(instruction.statement).iter();
    let names = tokens.filter_map(|token| match token.kind {
        TokenKind::Register | TokenKind::Fixed => {
            Some(function.dialect.registers[token.value as u16].name.as_bytes())
        }
        TokenKind::Suffix => Some(function.body.spelling(token)),
        _ => None,
    });
    names.map(|name| function.tables.vector(name)).fold(instruction.opcode.vector, Ord::max)
}

/// The figures as people read them, with `?` for what is not known.
impl Cost {
    pub fn classes(&self) -> BTreeSet<&str> {
        self.peak_live.iter().flat_map(|peaks| peaks.keys()).map(String::as_str).collect()
    }

    /// (name, value), with the peaks of `classes`.
    pub fn figures(&self, classes: &BTreeSet<&str>) -> Vec<(String, String)> {
        let known = |figure: Option<u32>| figure.map_or("?".to_owned(), |n| n.to_string());
        let live = classes.iter().map(|&class| {
            let peak = self.peak_live.as_ref().map(|peaks| peaks.get(class).copied().unwrap_or(0));
            (format!("live {class}"), known(peak))
        });
        let mut figures = vec![("instructions".to_owned(), self.instructions.to_string())];
        figures.extend(live);
        let vector = if self.scalable_vectors {
            "scalable".to_owned()
        } else {
            self.vector_bits.to_string()
        };
        let rest = [
            ("saved", known(self.saved_registers)),
            ("frame", self.frame()),
            ("stack loads", known(self.stack_loads)),
            ("stack stores", known(self.stack_stores)),
            ("calls", self.calls.to_string()),
            ("vector bits", vector),
        ];
        figures.extend(rest.map(|(name, value)| (name.to_owned(), value)));
        if let Some(branches) = &self.branches {
            let divergent = branches.iter().filter(|branch| branch.divergent).count();
            figures.push(("uniform branches".to_owned(), (branches.len() - divergent).to_string()));
            figures.push(("divergent branches".to_owned(), divergent.to_string()));
        }
        figures
    }

    fn frame(&self) -> String {
        let Some(bytes) = self.frame_bytes else { return "?".to_owned() };
        let below = self.red_zone_bytes.filter(|&below| below > 0).map(|below| format!("+{below}"));
        let dynamic = if self.dynamic_frame == Some(true) { "+dynamic" } else { "" };
        format!("{bytes}{}{dynamic}", below.unwrap_or_default())
    }
}
