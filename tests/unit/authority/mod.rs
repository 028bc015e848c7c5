//! Tests of the operand tables against descriptions that share nothing with them.
//!
//! The tables may read and write more than an instruction does. They must not lack a read or a
//! write, nor end a value that the instruction leaves alone.

mod iced;
mod llvm;
mod llvm_tools;
#[path = "../../../tests/support/tools.rs"]
mod tools;

use super::{Control, Mnemonics, Step};
use crate::rules::lanes::LaneSet;
use crate::rules::{Dialect, Rules};
use crate::syntax::{NONE, Split, Splitter, TokenKind, parse};
use crate::{Input, Keep};
use std::collections::BTreeSet;

/// What the authority says of one instruction.
#[derive(Default)]
struct Claim {
    reads: LaneSet,
    writes: LaneSet,
    jumps: bool,
}

/// What the rules say of it.
struct Decoded {
    step: Step,
    /// Each register that the text names.
    named: Vec<LaneSet>,
}

struct Audit<'d> {
    dialect: &'d Dialect,
    mnemonics: Mnemonics<'d>,
    checked: usize,
    unknown: BTreeSet<String>,
    faults: Vec<String>,
}

fn dialect(name: &str, variants: &[&str]) -> Dialect {
    let rules = Rules::builtin();
    rules.dialect(name, rules.merged(name), variants).unwrap()
}

impl<'d> Audit<'d> {
    fn new(dialect: &'d Dialect) -> Self {
        let (mnemonics, unknown) = (Mnemonics::default(), BTreeSet::new());
        Audit { dialect, mnemonics, checked: 0, unknown, faults: Vec::new() }
    }

    /// No lanes for a register that is never renamed.
    fn lanes(&self, name: &str) -> LaneSet {
        let registers = &self.dialect.registers;
        registers.find(name.as_bytes()).map_or(LaneSet::NONE, |id| registers[id].lane_set())
    }

    /// `None` for an unknown instruction, which keeps every register and so hides nothing.
    fn decode(&mut self, text: &str) -> Option<Decoded> {
        let (dialect, line) = (self.dialect, format!("\t{text}\n"));
        let input = Input::from_bytes("", line.as_str());
        let Split::Fragments(layout) =
            Splitter::new(dialect, Keep::default(), &input).finish().unwrap()
        else {
            return None;
        };
        let body = parse(dialect, Keep::default(), &layout.fragments[0], line.as_bytes());
        let code = super::code(dialect, &mut self.mnemonics, &body, true);
        let step = *code.steps.iter().find(|step| step.statement != NONE)?;
        if step.is_unknown() {
            self.unknown.insert(String::from_utf8_lossy(body.head(&body.statements[0])).into());
            return None;
        }
        let registers = body.tokens.iter().filter(|token| token.kind == TokenKind::Register);
        let named = registers.map(|token| dialect.registers[token.value as u16].lane_set()).collect();
        Some(Decoded { step, named })
    }

    fn judge(&mut self, text: &str, step: &Step, claim: &Claim) {
        self.checked += 1;
        // What a call writes follows from the convention.
        let is_call = matches!(step.control, Control::Call(_));
        let writes = if is_call { LaneSet::ALL } else { step.writes | step.clobbers };
        let reads = step.reads | step.passes;
        for (fault, lanes) in [
            ("lacks a read of", claim.reads & !reads),
            ("lacks a write of", claim.writes & !writes),
            ("wrongly ends", step.writes & !reads & !claim.writes),
        ] {
            for (register, ..) in self.dialect.registers.runs(lanes) {
                let register = &self.dialect.registers[register].name;
                self.faults.push(format!("{text}: {fault} {register}"));
            }
        }
        if claim.jumps && step.control == Control::Next && !step.is_trap {
            self.faults.push(format!("{text}: lacks a jump"));
        }
    }

    /// `at_least` keeps the test from passing because the authority fell silent.
    fn conclude(self, title: &str, at_least: usize) {
        let unknown: Vec<String> = self.unknown.into_iter().collect();
        println!("{title}: {} forms checked; not known: {}", self.checked, unknown.join(" "));
        assert!(self.faults.is_empty(), "{title}:\n{}", self.faults.join("\n"));
        assert!(self.checked >= at_least, "{title}: only {} forms", self.checked);
    }
}

/// A dialect with one entry laid over its table.
fn planted(name: &str, entry: &str) -> Dialect {
    let mut rules = Rules::builtin();
    rules.add("planted", &format!("version: 1\nextends: {name}\ninstructions: [{entry}]")).unwrap();
    rules.dialect(name, rules.merged(name), &[]).unwrap()
}
