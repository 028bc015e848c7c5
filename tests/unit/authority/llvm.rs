//! AArch64, ARM, RISC-V and APX against LLVM, on the instructions that it finds in seeded random words.

use super::llvm_tools::{Inst, Roles, TOOLS, Target};
use super::tools::have;
use super::{Audit, Claim, Decoded, dialect, planted};
use crate::rules::lanes::LaneSet;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// How many words to draw. `ASMCANON_WORDS` asks for more, which reach the rarer encodings.
pub fn words() -> u64 {
    std::env::var("ASMCANON_WORDS").map_or(40_000, |count| count.parse().unwrap())
}

pub struct Machine {
    pub dialect: &'static str,
    pub target: Target,
    /// Makes the bytes of an instruction from random bits.
    pub encode: fn(u64) -> Vec<u8>,
    /// Lines whose first operand is the register `{}`, with its prefixes and its numbers.
    pub probes: &'static [(&'static str, &'static str, Range<u32>)],
}

pub const AARCH64: Machine = Machine {
    dialect: "aarch64",
    target: Target {
        triple: "aarch64",
        cpu: "",
        features: "+all",
        any_register: "x0",
        state: "nzcv fpcr fpsr ffr sp vg",
    },
    encode: |bits| {
        // Fixed registers in the lowest fields leave more of the bits to the opcode.
        let word = match bits >> 32 & 0xFF {
            0 => 0xD503_201F | bits as u32 & 0xFE0,
            1..64 => bits as u32,
            _ => bits as u32 & !0x3FF | 10 << 5 | 4,
        };
        word.to_le_bytes().into()
    },
    probes: &[
        ("ldr {}, [sp]", "x w", 0..31),
        ("ldr {}, [sp]", "b h s d q z", 0..32),
        ("ldr {}, [sp]", "p", 0..16),
        ("ptrue {}.b", "pn", 8..16),
    ],
};

pub const ARM: Machine = Machine {
    dialect: "arm",
    target: Target {
        triple: "armv8.3a",
        cpu: "",
        features: "+neon,+crc,+crypto,+dotprod,+fullfp16,+hwdiv,+hwdiv-arm,+dsp,+mp",
        any_register: "r0",
        state: "cpsr fpscr fpscr_nzcv itstate sp",
    },
    encode: |bits| (with_uniform_fields(bits) | 0xE000_0000).to_le_bytes().into(),
    probes: &[
        ("ldr {}, [sp]", "r", 0..15),
        ("vldr {}, [sp]", "s d", 0..32),
        ("vmov.i8 {}, #0", "q", 0..16),
    ],
};

pub const THUMB: Machine = Machine {
    target: Target { triple: "thumbv8.3a", ..ARM.target },
    encode: |bits| match bits as u16 {
        // `it` would put a condition on the words after it.
        half @ (..0xBF00 | 0xC000..0xE800) if bits >> 60 == 0 => half.to_le_bytes().into(),
        _ => match with_uniform_fields(bits) | 0xE000_0000 {
            word @ ..0xE800_0000 => (word | 1 << 27).rotate_left(16).to_le_bytes().into(),
            word => word.rotate_left(16).to_le_bytes().into(),
        },
    },
    ..ARM
};

pub const RISCV: Machine = Machine {
    dialect: "riscv",
    target: Target {
        triple: "riscv64",
        cpu: "",
        features: "+m,+a,+f,+d,+h,+v,+zba,+zbb,+zbc,+zbs,+zk,+zks,+zfa,+zfh,+zacas,+zabha,+zawrs,+zicond,\
            +zicbom,+zicboz,+svinval,+zvbb,+zvbc,+zvkg,+zvkned,+zvknhb,+zvksed,+zvksh,+zvfbfwma",
        any_register: "x10",
        state: "frm fflags vl vtype",
    },
    encode: |bits| {
        // The crowded opcodes: integers, atomics, floats, vectors and the system.
        let crowded = [0x13, 0x33, 0x3B, 0x2F, 0x53, 0x57, 0x57, 0x07, 0x27, 0x73];
        let opcode =
            crowded.get((bits >> 32 & 15) as usize).copied().unwrap_or(bits as u32 & 0x7F | 3);
        // Many forms have no destination, or a small number in place of a source.
        let kept = [!0xF80, !0x1C0_0000, !0x1C0_0000, !0x9C00_0000]
            .get((bits >> 36 & 7) as usize)
            .copied();
        (bits as u32 & kept.unwrap_or(!0) & !0x7F | opcode).to_le_bytes().into()
    },
    probes: &[
        ("ld {}, 0(sp)", "x", 1..32),
        ("fld {}, 0(sp)", "f", 0..32),
        ("flw {}, 0(sp)", "f", 0..32),
        ("flh {}, 0(sp)", "f", 0..32),
    ],
};

const APX: Machine = Machine {
    dialect: "x86",
    target: Target {
        triple: "x86_64",
        cpu: "",
        features: "",
        any_register: "rbx",
        state: "eflags rsp",
    },
    encode: |bits| {
        let [opcode, operands, options, third, ..] = bits.to_le_bytes();
        // The fourth map of EVEX, with r16 and above. A new destination stands in the middle field.
        let (middle, last) = if options & 0x10 == 0 { (0x78, 0x08) } else { (third & 0x78, 0x10) };
        let prefix = [0x62, 0xEC, options & 0x83 | middle | 4, options & 0x04 | last];
        // No-ops serve as any constant.
        [&prefix[..], &[opcode, operands | 0xC0], &[0x90; 4]].concat()
    },
    probes: &[
        ("incq %{}", "r", 8..32),
        ("incl %{}d", "r", 8..32),
        ("incw %{}w", "r", 8..32),
        ("incb %{}b", "r", 8..32),
    ],
};

/// ARM's encodings fill the fields that they do not use with ones or zeros.
fn with_uniform_fields(bits: u64) -> u32 {
    (0..5).fold(bits as u32, |word, field| match bits >> (32 + 3 * field) & 7 {
        0 | 1 => word | 0xF << (4 * field),
        2 => word & !(0xF << (4 * field)),
        _ => word,
    })
}

impl Machine {
    /// The lanes of LLVM's single registers. Higher numbers stand for lists and pairs.
    fn singles(&self, audit: &Audit) -> BTreeMap<u32, LaneSet> {
        let (mut lanes, mut source) = (Vec::new(), String::new());
        for (line, prefixes, numbers) in self.probes {
            let names = |prefix: &'static str| numbers.clone().map(move |n| format!("{prefix}{n}"));
            for name in prefixes.split(' ').flat_map(names) {
                source += &(line.replace("{}", &name) + "\n");
                lanes.push(audit.lanes(&name));
            }
        }
        let probes = self.target.instructions("--assemble", &source);
        assert_eq!(probes.len(), lanes.len());
        probes.iter().map(|inst| inst.operands[0].unwrap()).zip(lanes).collect()
    }

    /// The instructions among so many random words.
    pub fn draw(&self, words: u64) -> Vec<Inst> {
        let line = |seed: u64| format!("{:?}\n", (self.encode)(xxh3_64(&seed.to_le_bytes())));
        self.target.instructions("--disassemble", &(0..words).map(line).collect::<String>())
    }

    fn examine(&self, audit: &mut Audit, words: u64) {
        let all = self.draw(words);
        let (mut forms, mut settled) = (BTreeMap::new(), HashSet::new());
        for inst in &all {
            let key = (&inst.opcode, inst.text.split(' ').next());
            // Registers that are never renamed, and those of SME, which the probes lack.
            let is_special = || {
                ["pc", "sp", "zr", "29", " za", "vlx"].iter().any(|name| inst.text.contains(name))
            };
            if settled.contains(&key) || is_special() {
                continue;
            }
            let Some(decoded) = audit.decode(&inst.text) else {
                settled.insert(key);
                continue;
            };
            // A register that is named twice mixes two roles. Some forms must repeat their
            // destination, so such a sample serves until a better one turns up.
            let mut once = decoded.named.clone();
            once.retain(|lanes| *lanes != decoded.named[0]);
            once.extend(decoded.named.first());
            if are_apart(&once) {
                settled.extend(are_apart(&decoded.named).then_some(key));
                forms.insert(key, (inst, decoded));
            }
        }
        let roles = self.target.roles(forms.values().map(|(inst, _)| *inst));
        let singles = self.singles(audit);
        for (inst, decoded) in forms.values() {
            let lanes = lanes_of_numbers(inst, decoded, &singles);
            let claim = claim(audit, inst, &roles[inst.opcode.as_str()], &lanes);
            audit.judge(&inst.text, decoded, &claim);
        }
    }
}

fn are_apart(registers: &[LaneSet]) -> bool {
    registers
        .iter()
        .try_fold(LaneSet::NONE, |all, &lanes| (!all.meets(lanes)).then_some(all | lanes))
        .is_some()
}

/// Shares out the registers of the text among LLVM's operands. A list is one operand, which
/// has a number of its own or that of its first member.
fn lanes_of_numbers(
    inst: &Inst,
    decoded: &Decoded,
    singles: &BTreeMap<u32, LaneSet>,
) -> BTreeMap<u32, LaneSet> {
    let (mut lanes, mut lists) = (BTreeMap::new(), Vec::new());
    for number in inst.operands.iter().flatten() {
        if let Some(&single) = singles.get(number) {
            lanes.insert(*number, single);
        } else if Some(number) > singles.keys().last() && !lists.contains(number) {
            lists.push(*number);
        }
    }
    let (mut members, mut previous): (Vec<LaneSet>, Option<u32>) = (Vec::new(), None);
    for &named in &decoded.named {
        match lanes.iter().find(|(_, lanes)| lanes.meets(named)) {
            Some((&number, _)) => previous = Some(number),
            // LLVM has the `%cl` of a shift among the implicit operands.
            None if previous.is_none() && inst.text.contains("%cl,") => {}
            None if lists.is_empty() => {
                *lanes.get_mut(&previous.expect(&inst.text)).unwrap() |= named
            }
            None if !members.contains(&named) => members.push(named),
            None => {}
        }
    }
    let each = members.len().div_ceil(lists.len().max(1)).max(1);
    let joined =
        members.chunks(each).map(|list| list.iter().fold(LaneSet::NONE, |all, &lanes| all | lanes));
    lanes.extend(lists.into_iter().zip(joined));
    // LLVM may hold a wider register than the text names.
    let named = decoded.named.iter().fold(LaneSet::NONE, |all, &lanes| all | lanes);
    lanes.values_mut().for_each(|lanes| *lanes &= named);
    lanes
}

fn claim(audit: &Audit, inst: &Inst, roles: &Roles, lanes: &BTreeMap<u32, LaneSet>) -> Claim {
    // A list of any length stands among the sources, even where it is loaded.
    let loads_list = ["LDM", "POP"].iter().any(|name| inst.opcode.contains(name));
    let last_constant = inst.operands.iter().rposition(Option::is_none).unwrap_or(0);
    let mut claim = Claim::default();
    for (position, number) in inst.operands.iter().enumerate() {
        let Some(&lanes) = number.and_then(|number| lanes.get(&number)) else { continue };
        match roles.results.contains(&position) || loads_list && position > last_constant {
            true => claim.writes |= with_cleared(audit, lanes),
            false => claim.reads |= lanes,
        }
    }
    for operand in &roles.implicit {
        let (kind, name) = operand.split_once(" $").unwrap();
        *if kind == "implicit" { &mut claim.reads } else { &mut claim.writes } |= audit.lanes(name);
    }
    claim
}

/// On AArch64, a write to part of a register clears the rest.
fn with_cleared(audit: &Audit, lanes: LaneSet) -> LaneSet {
    if audit.dialect.name == "aarch64" { audit.dialect.registers.whole(lanes) } else { lanes }
}

fn check(machine: &Machine, variants: &[&str], at_least: usize) {
    if have(&TOOLS) {
        let dialect = dialect(machine.dialect, variants);
        let mut audit = Audit::new(&dialect);
        machine.examine(&mut audit, words());
        audit.conclude(machine.target.triple, at_least);
    }
}

#[test]
fn aarch64() {
    check(&AARCH64, &[], 1500);
}

#[test]
fn arm() {
    check(&ARM, &[], 700);
}

#[test]
fn thumb() {
    check(&THUMB, &[], 700);
}

#[test]
fn riscv() {
    check(&RISCV, &["rv64"], 850);
}

#[test]
fn apx() {
    check(&APX, &["apx"], 800);
}

#[test]
fn planted_faults_are_found() {
    if have(&TOOLS) {
        let entries = "{names: movk, operands: w r...}, {names: ldp, operands: w r...}";
        let dialect = planted("aarch64", entries);
        let mut audit = Audit::new(&dialect);
        AARCH64.examine(&mut audit, 3000);
        for (name, fault) in [("movk", "lacks a read"), ("ldp", "lacks a write")] {
            assert!(
                audit.faults.iter().any(|found| found.starts_with(name) && found.contains(fault))
            );
        }
    }
}
