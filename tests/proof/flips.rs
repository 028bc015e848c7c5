//! Flips: a binary file and the same with one bit changed. Where `asmcanon diff` says that the two
//! are the same, they must behave the same.

use fastrand::Rng;

use crate::builds::{Build, CARELESS_RULES, Form};
use crate::programs::{self, Cpu};
use crate::support::have;

const FLIPS_PER_FILE: usize = 8;

#[derive(Default)]
struct Tally {
    flips: usize,
    same: usize,
    hidden: Vec<String>,
}

impl Tally {
    fn add(&mut self, build: &Build, program: &str, options: &[&str], flips: usize, rng: &mut Rng) {
        assert!(build.make(&programs::text(program), "old"), "{build} does not build {program}");
        let expected =
            build.behaviour("old").unwrap_or_else(|| panic!("{build}: {program} does not run"));
        let bytes = std::fs::read(build.scratch.path("old")).unwrap();
        // Most of a small program is the zeros between its segments.
        let is_in_use = |&at: &usize| {
            bytes[at.saturating_sub(8)..bytes.len().min(at + 8)].iter().any(|&byte| byte != 0)
        };
        let places: Vec<usize> = (0..bytes.len()).filter(is_in_use).collect();
        for _ in 0..flips {
            let (at, bit) = (places[rng.usize(..places.len())], 1 << rng.u8(..8));
            let mut flipped = bytes.clone();
            flipped[at] ^= bit;
            build.scratch.write("new", flipped);
            self.flips += 1;
            if build.diff_says_same(options, ["old", "new"]) {
                self.same += 1;
                if build.behaviour("new").as_ref() != Some(&expected) {
                    self.hidden.push(format!("{build}: {program} with byte {at:#x} ^ {bit:#x}"));
                }
            }
        }
    }
}

fn check(cpu: Cpu, files: &[(&str, Form, &str)]) {
    if !have(&Build::tools(cpu).iter().map(String::as_str).collect::<Vec<_>>()) {
        return;
    }
    let (mut rng, mut tally) = (Rng::with_seed(crate::seed()), Tally::default());
    for &(program, form, flags) in files {
        let build = Build::new(cpu, format!("{} {flags}", cpu.tool("gcc")), form, program);
        tally.add(&build, program, &[], FLIPS_PER_FILE * crate::scale(), &mut rng);
    }
    let Tally { flips, same, hidden } = tally;
    println!("| {} | {flips} | {same} | {} |", cpu.triple(), hidden.len());
    assert!(hidden.is_empty(), "hidden:\n{}", hidden.join("\n"));
}

const USUAL: [(&str, Form, &str); 4] = [
    ("exceptions.cpp", Form::Object, "-O2"),
    ("globals.c", Form::Library, "-O2"),
    ("globals.c", Form::Static, "-Os -fno-pic"),
    ("threads.c", Form::StrippedProgram, "-O2"),
];

#[test]
fn x86_64() {
    let more = [
        ("exceptions.cpp", Form::Program, "-O2"),
        ("interpreter.c", Form::Program, "-O2 -fno-pic"),
    ];
    check(Cpu::X86_64, &[&USUAL[..], &more].concat());
}

#[test]
fn i386() {
    check(Cpu::I386, &USUAL);
}

#[test]
fn aarch64() {
    check(Cpu::Aarch64, &USUAL);
}

#[test]
fn arm() {
    check(Cpu::Arm, &USUAL);
}

#[test]
fn riscv() {
    check(Cpu::Riscv, &USUAL);
}

#[test]
fn a_rule_that_drops_data_is_found() {
    if !Cpu::X86_64.is_host() || !have(&["gcc", "objdump", "timeout"]) {
        return;
    }
    let (build, mut tally) =
        (Build::new(Cpu::X86_64, "gcc -O1".into(), Form::Object, "globals.c"), Tally::default());
    build.scratch.write("careless.yaml", CARELESS_RULES);
    tally.add(&build, "globals.c", &["--rules", "careless.yaml"], 60, &mut Rng::with_seed(0));
    assert!(!tally.hidden.is_empty());
}
