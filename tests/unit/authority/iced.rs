//! x86-64 against iced-x86: each encoding that it decodes, in each way that it spells it.

use super::{Audit, Claim, dialect, planted};
use crate::reorder::Resource;
use crate::rules::{Dialect, Rules};
use iced_x86::RflagsBits;
use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Formatter, GasFormatter, Instruction,
    InstructionInfoFactory, IntelFormatter, MemorySizeOptions, Mnemonic, OpAccess, OpKind,
    Register,
};
use std::collections::HashSet;
use std::sync::LazyLock;

/// One of each form, with registers that differ from one another and from the implicit ones.
static FORMS: LazyLock<Vec<Instruction>> = LazyLock::new(|| {
    let (mut forms, mut seen) = (Vec::new(), HashSet::new());
    let mut decode = |start: &[u8], opcode: u8, operands: u8| {
        // An index and a base; the rest serves as an offset, a constant or a fourth register.
        let bytes = [start, &[opcode, operands, 0x55, 0x70], &[0x70; 10]].concat();
        let found = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        let has_memory = (0..found.op_count()).any(|at| found.op_kind(at) == OpKind::Memory);
        let repeats = found.is_string_instruction() && found.has_rep_prefix();
        let options = (found.has_op_mask(), found.zeroing_masking(), found.is_broadcast(), repeats);
        let key = (found.code(), has_memory, found.rounding_control(), options);
        if !found.is_invalid() && !seen.contains(&key) && has_distinct_registers(&found) {
            seen.insert(key);
            forms.push(found);
        }
    };
    for start in legacy_starts() {
        for opcode in 0..=u8::MAX {
            let with_memory = (0..8).map(|field| 0x44 | field << 3);
            with_memory.chain(0xC0..=0xFF).for_each(|operands| decode(&start, opcode, operands));
        }
    }
    for start in vector_starts() {
        for opcode in 0..=u8::MAX {
            let is_group = matches!(opcode, 0x71..=0x73 | 0xAE | 0xC6 | 0xC7 | 0xF3);
            for field in if is_group { 0..8 } else { 3..4 } {
                decode(&start, opcode, 0x44 | field << 3);
                decode(&start, opcode, 0xC5 | field << 3);
            }
        }
    }
    forms
});

/// Prefixes and opcode maps. The REX prefixes select r8 to r15.
fn legacy_starts() -> Vec<Vec<u8>> {
    let mut starts = Vec::new();
    for prefix in [&[][..], &[0x66], &[0xF2], &[0xF3]] {
        for map in [&[][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]] {
            starts.extend([0x47, 0x4F].map(|rex| [prefix, &[rex], map].concat()));
        }
    }
    starts
}

/// VEX and EVEX prefixes, with and without a middle operand, a mask, and a broadcast or rounding.
fn vector_starts() -> Vec<Vec<u8>> {
    let mut starts = Vec::new();
    for middle in [0x48, 0x78] {
        for choice in [0x00, 0x01, 0x02, 0x03, 0x80, 0x81, 0x82, 0x83].map(|bits| bits | middle) {
            for map in [1, 2, 3, 5, 6] {
                starts.extend([0, 4].map(|length| vec![0xC4, 0xA0 | map, choice | length]));
                for options in [0x08, 0x28, 0x48, 0x09, 0x29, 0x49, 0x89, 0xC9, 0x18, 0x58] {
                    starts.push(vec![0x62, 0xF0 | map, choice | 4, options]);
                    starts.push(vec![0x62, 0xB0 | map, choice | 4, options]);
                }
            }
        }
    }
    starts
}

pub fn has_distinct_registers(instruction: &Instruction) -> bool {
    let operands = (0..instruction.op_count()).map(|at| instruction.op_register(at));
    let address = [instruction.memory_base(), instruction.memory_index()];
    let mut seen = HashSet::new();
    let mut all = operands.chain(address).filter(|&register| register != Register::None);
    all.all(|register| seen.insert(register.full_register()))
}

pub fn claim(audit: &Audit, instruction: &Instruction) -> Claim {
    let stays = [FlowControl::Next, FlowControl::Interrupt, FlowControl::XbeginXabortXend];
    let comes_back = instruction.mnemonic() == Mnemonic::Syscall;
    let jumps = !stays.contains(&instruction.flow_control()) && !comes_back;
    let mut claim = Claim { jumps, ..Claim::default() };
    for used in InstructionInfoFactory::new().info(instruction).used_registers() {
        let name = format!("{:?}", used.register());
        let is_low_byte = (Register::R8L..=Register::R15L).contains(&used.register());
        let lanes = audit.lanes(&if is_low_byte { name.replace('L', "B") } else { name });
        // A write that may not happen hands on the old value.
        claim.reads |= lanes.when(used.access() != OpAccess::Write);
        let only_reads = matches!(used.access(), OpAccess::Read | OpAccess::CondRead);
        claim.writes |= lanes.when(!only_reads);
    }
    if instruction.mnemonic() == Mnemonic::Vzeroupper {
        // iced has no name for the upper half alone, and so reads and writes the whole.
        claim = Claim { writes: audit.lanes("ymm15-upper"), ..Claim::default() };
    }
    claim
}

fn examine(audit: &mut Audit, formatter: &mut dyn Formatter) {
    for instruction in FORMS.iter() {
        let mut text = String::new();
        formatter.format(instruction, &mut text);
        if let Some(decoded) = audit.decode(&text) {
            audit.judge(&text, &decoded, &claim(audit, instruction));
        }
    }
}

#[test]
fn att_syntax() {
    let dialect = dialect("x86", &[]);
    let mut audit = Audit::new(&dialect);
    for with_suffix in [false, true] {
        let mut formatter = GasFormatter::new();
        formatter.options_mut().set_gas_show_mnemonic_size_suffix(with_suffix);
        examine(&mut audit, &mut formatter);
    }
    audit.conclude("x86", 20_000);
}

#[test]
fn intel_syntax() {
    let dialect = dialect("x86", &["intel"]);
    let (mut audit, mut formatter) = (Audit::new(&dialect), IntelFormatter::new());
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Always);
    examine(&mut audit, &mut formatter);
    audit.conclude("x86+intel", 10_000);
}

#[test]
fn planted_faults_are_found() {
    let entries = "{names: adc, operands: w r}, {names: mulx, operands: w r r}";
    let dialect = planted("x86", entries);
    let mut audit = Audit::new(&dialect);
    examine(&mut audit, &mut GasFormatter::new());
    for (name, fault) in [("adc", "a read"), ("mulx", "a read of rdx"), ("mulx", "a write")] {
        assert!(audit.faults.iter().any(|found| found.starts_with(name) && found.contains(fault)));
    }
}

/// What the rules let pass each other must have no effect on the flags or on memory that they lack.
fn effect_faults(dialect: &Dialect, formatter: &mut dyn Formatter) -> (usize, Vec<String>) {
    const ARITHMETIC: u32 = RflagsBits::OF
        | RflagsBits::SF
        | RflagsBits::ZF
        | RflagsBits::AF
        | RflagsBits::CF
        | RflagsBits::PF;
    let (audit, mut checked, mut faults) = (Audit::new(dialect), 0, Vec::new());
    for instruction in FORMS.iter() {
        let mut text = String::new();
        formatter.format(instruction, &mut text);
        let Some(effects) = audit.effects(&text) else { continue };
        let [reads, writes] =
            [&effects.reads, &effects.writes].map(|all| all.contains(&Resource::Flags));
        let (read, changed) = (instruction.rflags_read(), instruction.rflags_modified());
        let is_ordered =
            effects.writes.iter().any(|written| matches!(written, Resource::Memory(_)));
        let mut info = InstructionInfoFactory::new();
        let found = [
            ("reads flags", !reads && read & ARITHMETIC != 0),
            ("reads the flags that it keeps", effects.only_keeps_flags && read & ARITHMETIC != 0),
            ("keeps flags", writes && !reads && changed & ARITHMETIC != ARITHMETIC),
            ("sets flags", !writes && changed & ARITHMETIC != 0),
            ("uses other flags", !effects.is_barrier && (read | changed) & !ARITHMETIC != 0),
            (
                "uses memory",
                !effects.is_barrier
                    && !is_ordered
                    && !info.info(instruction).used_memory().is_empty(),
            ),
            ("is privileged", !effects.is_barrier && instruction.is_privileged()),
        ];
        faults.extend(
            found
                .iter()
                .filter(|(_, is_fault)| *is_fault)
                .map(|(fault, _)| format!("{text}: {fault}")),
        );
        checked += usize::from(!effects.is_barrier);
    }
    (checked, faults)
}

#[test]
fn flags_and_memory() {
    let mut with_suffixes = GasFormatter::new();
    with_suffixes.options_mut().set_gas_show_mnemonic_size_suffix(true);
    let formatters: [(&[&str], &mut dyn Formatter); 3] = [
        (&[], &mut GasFormatter::new()),
        (&[], &mut with_suffixes),
        (&["intel"], &mut IntelFormatter::new()),
    ];
    for (variants, formatter) in formatters {
        let (checked, faults) = effect_faults(&dialect("x86", variants), formatter);
        println!("x86 {variants:?}: {checked} movable forms checked");
        assert!(faults.is_empty() && checked > 3000, "{checked} forms:\n{}", faults.join("\n"));
    }

    let mut rules = Rules::builtin();
    rules
        .add(
            "planted",
            "version: 1\nextends: x86\neffects: {instructions: [{names: adc inc, flags: write}]}",
        )
        .unwrap();
    let planted = rules.dialect("x86", &[]).unwrap();
    let (_, faults) = effect_faults(&planted, &mut GasFormatter::new());
    for fault in ["reads flags", "keeps flags", "uses memory"] {
        assert!(faults.iter().any(|found| found.ends_with(fault)), "{fault}");
    }
}

#[test]
fn opposite_conditions() {
    let dialect = dialect("x86", &[]);
    let mnemonic =
        |instruction: &Instruction| format!("{:?}", instruction.mnemonic()).to_lowercase();
    let branches: Vec<&Instruction> = FORMS.iter().filter(|form| form.is_jcc_short()).collect();
    assert!(branches.len() >= 16);
    for branch in branches {
        let mut opposite = *branch;
        opposite.negate_condition_code();
        let [own, other] = [branch, &opposite].map(mnemonic);
        assert!(
            dialect.branches.spellings(own.as_bytes(), true).any(|one| one == other.as_bytes()),
            "{own}"
        );
    }
}
