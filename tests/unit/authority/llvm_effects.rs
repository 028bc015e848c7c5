//! What the rules say of flags and memory, against LLVM, for each instruction that may move.

use super::llvm::{AARCH64, ARM, Machine, RISCV, THUMB, words};
use super::llvm_tools::{TOOLS, Target};
use super::tools::have;
use super::{Audit, dialect};
use crate::reorder::Resource;
use crate::rules::{Dialect, Rules};
use std::collections::BTreeMap;

/// How many forms were compared, and the faults among them. `state` is the machine's, but for its flags.
fn faults(machine: &Machine, state: &'static str, dialect: &Dialect) -> (usize, Vec<String>) {
    let (audit, target) = (Audit::new(dialect), Target { state, ..machine.target });
    let all = machine.draw(words());
    let mut forms = BTreeMap::new();
    // A load from a literal pool needs no order, and the rules take any use of `pc` for a barrier.
    for inst in all.iter().filter(|inst| !inst.text.contains("pc")) {
        forms.entry((&inst.opcode, inst.text.split(' ').next())).or_insert(inst);
    }
    let forms = forms.values().filter_map(|&inst| Some((inst, audit.effects(&inst.text)?)));
    let movable: Vec<_> = forms.filter(|(_, effects)| !effects.is_barrier).collect();
    let roles = target.roles(movable.iter().map(|(inst, _)| *inst));
    // On ARM, an instruction that ends in `s` has the flags as its last operand.
    let flags = (machine.dialect == "arm")
        .then(|| *target.instructions("--assemble", "adds r8, r8, r8")[0].operands.last().unwrap());
    let mut faults = Vec::new();
    for (inst, effects) in &movable {
        let roles = &roles[inst.opcode.as_str()];
        let has = |kind: &str| {
            ["nzcv", "cpsr"].iter().any(|name| roles.implicit.contains(&format!("{kind} ${name}")))
        };
        // ARM's `adc` is described as setting them even where that operand says that it does not.
        let is_denied = inst.operands.ends_with(&[Some(0); 2]);
        let sets = has("implicit-def") && !is_denied
            || flags.is_some_and(|flags| inst.operands.contains(&flags));
        let [reads, writes] =
            [&effects.reads, &effects.writes].map(|all| all.contains(&Resource::Flags));
        let is_memory = |one: &Resource| matches!(one, Resource::Memory(_) | Resource::Stack(_));
        let found = [
            ("reads flags", has("implicit") && (!reads || effects.only_keeps_flags)),
            ("sets flags", sets && !writes),
            ("keeps flags", !sets && writes && !reads),
            ("loads", !roles.never_loads && !effects.reads.iter().any(is_memory)),
            ("stores", !roles.never_stores && !effects.writes.iter().any(is_memory)),
        ];
        let found = found.iter().filter(|(_, is_fault)| *is_fault);
        faults.extend(found.map(|(fault, _)| format!("{}: {fault}", inst.text)));
    }
    (movable.len(), faults)
}

#[test]
fn flags_and_memory() {
    if !have(&TOOLS) {
        return;
    }
    for (machine, state, at_least) in [
        (&AARCH64, "fpcr fpsr ffr sp vg", 400),
        (&ARM, "fpscr fpscr_nzcv itstate sp", 150),
        (&THUMB, "fpscr fpscr_nzcv itstate sp", 150),
        (&RISCV, RISCV.target.state, 60),
    ] {
        let (checked, faults) = faults(machine, state, &dialect(machine.dialect, &[]));
        println!("{}: {checked} movable forms checked", machine.target.triple);
        assert!(
            faults.is_empty() && checked >= at_least,
            "{checked} forms:\n{}",
            faults.join("\n")
        );
    }
}

#[test]
fn planted_faults_are_found() {
    if !have(&TOOLS) {
        return;
    }
    let mut rules = Rules::builtin();
    let entries = "[{names: csel adds ldr str}, {names: sub, flags: write}]";
    let file = format!("version: 1\nextends: aarch64\neffects: {{instructions: {entries}}}");
    rules.add("planted", &file).unwrap();
    let planted = rules.dialect("aarch64", &[]).unwrap();
    let (_, faults) = faults(&AARCH64, "fpcr fpsr ffr sp vg", &planted);
    for fault in ["reads flags", "sets flags", "keeps flags", "loads", "stores"] {
        assert!(faults.iter().any(|found| found.ends_with(fault)), "{fault}");
    }
}
