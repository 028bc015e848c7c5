//! AMDGPU against LLVM's machine IR, on the instructions that it finds in seeded random words.

use super::llvm::words;
use super::llvm_tools::{Inst, TOOLS, Target};
use super::tools::have;
use super::{Audit, Claim, dialect, planted};
use crate::reorder::Resource;
use crate::rules::Dialect;
use crate::rules::lanes::LaneSet;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use xxhash_rust::xxh3::xxh3_64_with_seed;

static REGISTERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])").unwrap());

/// Three words. Most fields must be zero or small for an encoding to be valid.
fn encoding(index: u64) -> String {
    let bits = |which: u64| xxh3_64_with_seed(&index.to_le_bytes(), which) as u32;
    let sparse = |which: u64| bits(which) & bits(which + 1) & bits(which + 2);
    // The short encodings whose opcode lies in the lower half.
    let short = [0xBE8, 0xBF0, 0xBF8, 0xBF9, 0xBFB, 0x7E0, 0x7C0, 0x7D0];
    let first = match bits(0) % 10 {
        0..3 => short[bits(1) as usize % short.len()] << 20 | bits(2) & 0xF_FFFF,
        3..8 => 0xC000_0000 | bits(2) & 0xFFFF_0000 | sparse(3) & 0xFFFF,
        _ => bits(2),
    };
    let bytes = [first, sparse(6), sparse(9)].into_iter().flat_map(u32::to_le_bytes);
    format!("[{}]\n", bytes.map(|byte| format!("{byte:#x} ")).collect::<String>())
}

/// The lanes of each register or tuple in `text`, but for `vcc`.
fn named(audit: &Audit, text: &str) -> Vec<LaneSet> {
    let lanes = |found: regex::Captures| {
        let numbers: Vec<u32> =
            found.iter().skip(2).flatten().map(|it| it.as_str().parse().unwrap()).collect();
        let members = numbers[0]..=numbers[numbers.len() - 1];
        members.fold(LaneSet::NONE, |all, at| all | audit.lanes(&format!("{}{at}", &found[1])))
    };
    REGISTERS.captures_iter(text).map(lanes).collect()
}

fn union(sets: Vec<LaneSet>) -> LaneSet {
    sets.into_iter().fold(LaneSet::NONE, |all, lanes| all | lanes)
}

/// Whether a sample names no register twice, and how many it names.
fn worth(audit: &Audit, text: &str) -> (bool, usize) {
    let sets = named(audit, text);
    let sum: usize = sets.iter().map(|lanes| lanes.iter().count()).sum();
    (sum == union(sets).iter().count(), sum)
}

/// The implicit operands that the rules provide for. `None` for an unknown instruction.
fn provided(audit: &mut Audit, text: &str) -> Option<Vec<String>> {
    let (vcc, threads) = (audit.lanes("vcc_lo"), audit.dialect.threads.as_ref()?);
    let mut given = vec!["implicit $exec"];
    for half in text.split(" :: ") {
        let (decoded, effects) = (audit.decode(half)?, audit.effects(half));
        let mnemonic = half.split(' ').next()?.as_bytes();
        let logic = threads.logic.iter().find(|logic| logic.names.matches(mnemonic));
        let flags = effects.map_or([true; 2], |effects| {
            [effects.reads, effects.writes].map(|touched| touched.contains(&Resource::Flags))
        });
        let facts = [
            ("implicit $vcc", decoded.reads.meets(vcc)),
            ("implicit $vcc_lo", decoded.reads.meets(vcc)),
            ("implicit-def $vcc", decoded.writes.meets(vcc)),
            ("implicit-def $exec", logic.is_some_and(|logic| logic.mask.is_some())),
            ("implicit $scc", flags[0]),
            ("implicit-def $scc", flags[1]),
        ];
        given.extend(facts.into_iter().filter_map(|(operand, holds)| holds.then_some(operand)));
    }
    Some(given.into_iter().map(String::from).collect())
}

fn audit<'d>(dialect: &'d Dialect, cpu: &'static str) -> Audit<'d> {
    let (triple, state) = ("amdgcn-amd-amdhsa", "mode m0 flat_scr");
    let target = Target { triple, cpu, features: "", any_register: "vgpr0", state };
    // The disassembler crashes on a few words, and its output then breaks off.
    let (encodings, mut found): (Vec<String>, _) =
        ((0..words()).map(encoding).collect(), Vec::new());
    for batch in encodings.chunks(500) {
        found.extend(target.instructions("--disassemble", &batch.concat()));
        found.pop();
    }
    let mut audit = Audit::new(dialect);
    let worth_of = |inst: &Inst| worth(&audit, &inst.text);
    let mut samples: BTreeMap<&str, &Inst> = BTreeMap::new();
    for inst in found.iter().filter(|inst| !inst.text.contains("/*")) {
        let best = samples.entry(&inst.opcode).or_insert(inst);
        if worth_of(inst) > worth_of(best) {
            *best = inst;
        }
    }
    let known =
        samples.into_values().filter_map(|inst| Some((inst, provided(&mut audit, &inst.text)?)));
    let known: Vec<(&Inst, Vec<String>)> = known.collect();
    let roles = target.roles_given(known.iter().cloned());
    let vcc = audit.lanes("vcc_lo") | audit.lanes("vcc_hi");
    for (inst, given) in known {
        let roles = &roles[inst.opcode.as_str()];
        let missing = roles.implicit[given.len()..].iter();
        audit.faults.extend(missing.map(|operand| format!("{}: lacks {operand}", inst.text)));
        let halves: Vec<&str> = inst.text.split(" :: ").collect();
        for &text in &halves {
            // Results stand first, both among LLVM's operands and in the text.
            let results = roles.results.len() / halves.len();
            let mut claim = Claim { writes: vcc, ..Claim::default() };
            for (at, field) in text.split(", ").enumerate() {
                let lanes = union(named(&audit, field));
                // A result that LLVM also lists among the sources, where the text does not. In a pair,
                // its disassembler has v0 for such a source, whatever the result.
                let is_tied = || {
                    let sources = &inst.operands[roles.results.len()..];
                    worth(&audit, &inst.text).0
                        && halves.len() == 1
                        && sources.contains(&inst.operands[at])
                };
                claim.writes |= lanes.when(at < results);
                claim.reads |= lanes.when(at >= results || is_tied());
            }
            let mut decoded = audit.decode(text).unwrap();
            decoded.writes |= vcc;
            audit.judge(text, &decoded, &claim);
        }
    }
    audit
}

#[test]
fn amdgpu_agrees_with_llvm() {
    if have(&TOOLS) {
        let dialect = dialect("amdgpu", &[]);
        for cpu in ["gfx90a", "gfx942", "gfx1100", "gfx1200"] {
            audit(&dialect, cpu).conclude(cpu, 900);
        }
    }
}

#[test]
fn planted_faults_are_found() {
    if have(&TOOLS) {
        let entries = "{names: v_fmac_f32_e32 v_addc_co_u32_e32 s_cmp_eq_u32, operands: w r...}, \
                       {names: v_mov_b32_e32, operands: r r}";
        let faults = audit(&planted("amdgpu", entries), "gfx942").faults;
        for (mnemonic, fault) in [
            ("v_fmac_f32_e32", "lacks a read"),
            ("v_addc_co_u32_e32", "lacks implicit-def $vcc"),
            ("v_mov_b32_e32", "lacks a write"),
            ("s_cmp_eq_u32", "wrongly ends"),
        ] {
            let is_it = |found: &String| found.starts_with(mnemonic) && found.contains(fault);
            assert!(faults.iter().any(is_it), "{mnemonic} {fault}: {faults:#?}");
        }
    }
}
