//! Tests of the operand tables against descriptions that share nothing with them.
//!
//! The tables may read and write more than an instruction does. They must not lack a read or a
//! write, nor end a value that the instruction leaves alone.

mod amdgpu;
mod go;
mod iced;
mod llvm;
mod llvm_effects;
mod llvm_tools;
#[path = "../../support/tools.rs"]
mod tools;

use crate::flow::{Callees, Reference, build_cfg};
use crate::ir::{Control, TokenKind};
use crate::lower::{Forms, lower};
use crate::reorder::{Effects, effects};
use crate::rules::lanes::LaneSet;
use crate::rules::{Dialect, Rules};
use crate::syntax::{Source, Splitter, parse};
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
    reads: LaneSet,
    /// The lanes whose values it ends, and those that it may overwrite besides.
    writes: LaneSet,
    clobbers: LaneSet,
    control: Control,
    is_trap: bool,
    /// Each register that the text names.
    named: Vec<LaneSet>,
}

struct Audit<'d> {
    dialect: &'d Dialect,
    forms: Forms<'d>,
    checked: usize,
    unknown: BTreeSet<String>,
    faults: Vec<String>,
}

fn dialect(name: &str, variants: &[&str]) -> Box<Dialect> {
    let rules = Rules::builtin();
    rules.dialect(name, variants).unwrap()
}

impl<'d> Audit<'d> {
    fn new(dialect: &'d Dialect) -> Self {
        let (forms, unknown) = (Forms::new(dialect), BTreeSet::new());
        Audit { dialect, forms, checked: 0, unknown, faults: Vec::new() }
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
        let layout = Splitter::new(dialect, Keep::default(), &input).finish().unwrap().ok()?;
        let source = Source::new(line.as_bytes());
        let mut function = parse(dialect, Keep::default(), layout.fragments.first()?, &source);
        lower(&mut function, &self.forms, true);
        let inst = function.insts.iter().find(|inst| inst.statement.is_some())?;
        if inst.is_unknown() {
            let mnemonic = function.head(function.statement_of(inst)?);
            self.unknown.insert(String::from_utf8_lossy(mnemonic).into());
            return None;
        }
        let named = function.tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Register(id) => Some(dialect.registers[id].lane_set()),
            _ => None,
        });
        Some(Decoded {
            reads: function.access(inst).reads | function.access(inst).passes,
            writes: function.access(inst).writes,
            clobbers: inst.form.clobbers,
            control: inst.control,
            is_trap: inst.is_trap,
            named: named.collect(),
        })
    }

    /// What the rules say that it does besides, where it lies in the midst of a function.
    fn effects(&self, text: &str) -> Option<Effects> {
        let (dialect, text) = (self.dialect, format!("\t{text}\n\tret\n"));
        let input = Input::from_bytes("", text.as_str());
        let layout = Splitter::new(dialect, Keep::default(), &input).finish().unwrap().ok()?;
        let source = Source::new(text.as_bytes());
        let mut function = parse(dialect, Keep::default(), layout.fragments.first()?, &source);
        lower(&mut function, &self.forms, true);
        function.insts.first().filter(|inst| inst.control == Control::Next)?;
        let (cfg, _) = build_cfg(&mut function, |_| Reference::None, |_| false);
        effects(&function, &cfg, &Callees::default()).into_iter().next()
    }

    fn judge(&mut self, text: &str, decoded: &Decoded, claim: &Claim) {
        self.checked += 1;
        // What a call writes follows from the convention.
        let is_call = matches!(decoded.control, Control::Call(_));
        let writes = if is_call { LaneSet::ALL } else { decoded.writes | decoded.clobbers };
        for (fault, lanes) in [
            ("lacks a read of", claim.reads & !decoded.reads),
            ("lacks a write of", claim.writes & !writes),
            ("wrongly ends", decoded.writes & !decoded.reads & !claim.writes),
        ] {
            for (register, ..) in self.dialect.registers.runs(lanes) {
                let register = &self.dialect.registers[register].name;
                self.faults.push(format!("{text}: {fault} {register}"));
            }
        }
        if claim.jumps && decoded.control == Control::Next && !decoded.is_trap {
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
fn planted(name: &str, entry: &str) -> Box<Dialect> {
    let mut rules = Rules::builtin();
    rules.add("planted", &format!("version: 1\nextends: {name}\ninstructions: [{entry}]")).unwrap();
    rules.dialect(name, &[]).unwrap()
}
