//! Mutants of the sample programs are run. Where one behaves differently, both the filter and
//! `asmcanon diff` must show a difference.

use crate::machine::Machine;
use crate::programs::{self, Cpu, PORTABLE};
use crate::registers::Registers;
use crate::support::{Scratch, have};
use crate::trial::{Finding, Subject, Tally};

/// Binding calls within the file lets gcc keep values in caller-saved registers across them.
const LEVELS: &[&str] = &["-O2 -fno-semantic-interposition", "-O3", "-Os", "-O1", "-O0"];

/// Programs, and the ways to compile them.
struct Suite<'a> {
    cpu: Cpu,
    programs: &'a [&'a str],
    /// Command lines. Each program starts at another one, and takes more as the scale grows.
    compilers: Vec<String>,
    /// For each program, at scale 1.
    mutants: usize,
    libraries: Vec<String>,
}

impl<'a> Suite<'a> {
    fn new(cpu: Cpu, compilers: Vec<String>) -> Self {
        Suite { cpu, programs: PORTABLE, compilers, mutants: 10, libraries: vec![] }
    }

    fn gcc(cpu: Cpu, variants: &[&str]) -> Self {
        Self::new(cpu, command_lines(&cpu.tool("gcc"), variants))
    }

    fn clang(cpu: Cpu, variants: &[&str]) -> Self {
        Self::new(cpu, command_lines(&cpu.clang(), variants))
    }

    /// gcc and clang in turn.
    fn both(cpu: Cpu, variants: &[&str]) -> Self {
        let pairs = Self::gcc(cpu, variants).compilers.into_iter();
        let pairs = pairs.zip(Self::clang(cpu, variants).compilers);
        Self::new(cpu, pairs.flat_map(<[_; 2]>::from).collect())
    }

    /// Fewer programs, with more mutants of each.
    fn only(self, programs: &'a [&'a str]) -> Self {
        Suite { programs, mutants: 30, ..self }
    }

    fn is_available(&self) -> bool {
        let mut tools = Machine::tools(self.cpu);
        tools.extend(self.compilers.iter().map(|line| line.split(' ').next().unwrap().to_owned()));
        if self.programs.iter().any(|program| program.ends_with(".cpp")) {
            tools.push(self.cpu.tool("g++"));
        }
        have(&tools.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn tally(&self, scale: usize, options: &[&str]) -> Tally {
        let scratch = Scratch::new();
        let mut machine = Machine::start(self.cpu, &self.libraries);
        let mut tally = Tally::default();
        let builds = scale.min(self.compilers.len());
        for (first, program) in (crate::seed() as usize % 1000..).zip(self.programs) {
            // Unwinding reads the frame descriptions, which the default output leaves out.
            let frames: &[&str] =
                if *program == "exceptions.cpp" { &["--keep=frames"] } else { &[] };
            let options = &[options, frames].concat();
            for compiler in self.compilers.iter().cycle().skip(first).take(builds) {
                let text = &programs::compile(&scratch, compiler, program, 0);
                let origin = format!("{compiler} {program}");
                let registers = &Registers::of(self.cpu, text);
                let count = self.mutants * scale / builds;
                tally.try_mutants(
                    &Subject { origin, text, registers, options },
                    count,
                    &mut machine,
                );
            }
        }
        tally
    }

    fn check(&self, title: &str) {
        if self.is_available() {
            self.tally(crate::scale(), &[]).conclude(title);
        }
    }
}

/// Every level with every variant, where their numbers have no common factor.
fn command_lines(compiler: &str, variants: &[&str]) -> Vec<String> {
    let flags = LEVELS.iter().cycle().zip(variants.iter().cycle());
    let line = |(level, variant)| format!("{compiler} -fPIC {level} {variant}").trim().to_owned();
    flags.take(LEVELS.len() * variants.len()).map(line).collect()
}

/// An emulator runs AVX2, and so do most hosts.
fn x86_64_variants() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return &[""];
    }
    &["", "-march=haswell"]
}

fn c_programs() -> Vec<&'static str> {
    PORTABLE.iter().copied().filter(|program| program.ends_with(".c")).collect()
}

/// Needs nothing but gcc.
#[test]
fn x86_64_gcc() {
    let suite = Suite::gcc(Cpu::X86_64, x86_64_variants());
    Suite { programs: &c_programs(), ..suite }.check("x86-64, gcc, C");
}

#[test]
fn x86_64_clang() {
    let suite = Suite::clang(Cpu::X86_64, x86_64_variants());
    Suite { programs: &c_programs(), ..suite }.check("x86-64, clang, C");
}

#[test]
fn x86_64_cpp() {
    Suite::both(Cpu::X86_64, &[""]).only(&["exceptions.cpp", "shapes.cpp"]).check("x86-64, C++");
}

#[test]
fn x86_64_intel_syntax() {
    let programs = ["integers.c", "interpreter.c", "orbits.c"];
    Suite::gcc(Cpu::X86_64, &["-masm=intel"]).only(&programs).check("x86-64, Intel syntax");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn x86_64_rust() {
    if !have(&["rustc"]) {
        return;
    }
    let folder = Scratch::new().run("rustc --print target-libdir");
    let files = std::fs::read_dir(folder.trim()).unwrap();
    let paths = files.map(|file| file.unwrap().path().display().to_string());
    let libraries =
        paths.filter(|path| path.contains("/libstd-") && path.ends_with(".so")).collect();
    let compilers = ["2", "3", "s"].map(|level| format!("rustc -Copt-level={level}")).into();
    Suite { libraries, ..Suite::new(Cpu::X86_64, compilers) }
        .only(&["ledger.rs"])
        .check("x86-64, Rust");
}

/// qemu does not emulate AVX-512, so this runs only on a processor that has it, under CI too.
#[test]
#[cfg(target_arch = "x86_64")]
fn x86_64_avx512() {
    use std::io::Write;
    if !is_x86_feature_detected!("avx512vl") {
        let reason = "skipped execution::x86_64_avx512: this processor has no AVX-512";
        writeln!(std::io::stderr(), "{reason}").ok();
        return;
    }
    let suite = Suite::both(Cpu::X86_64, &["-march=skylake-avx512"]);
    suite.only(&["masks.c", "loops.c"]).check("x86-64, AVX-512");
}

#[test]
fn i386() {
    Suite::both(Cpu::I386, &["", "-msse4.2 -mfpmath=sse"]).check("i386");
}

#[test]
fn aarch64() {
    Suite::both(Cpu::Aarch64, &["", "-march=armv8.4-a"]).check("AArch64");
}

#[test]
fn aarch64_sve() {
    let suite = Suite::both(Cpu::Aarch64, &["-march=armv8.2-a+sve"]);
    suite.only(&["sve.c", "loops.c"]).check("AArch64, SVE");
}

#[test]
fn arm() {
    Suite::both(Cpu::Arm, &["-marm", "-marm -mfpu=neon-vfpv4 -ffast-math"]).check("ARM");
}

#[test]
fn thumb() {
    Suite::both(Cpu::Arm, &["-mthumb", "-mthumb -mfpu=neon-vfpv4 -ffast-math"]).check("Thumb-2");
}

#[test]
fn riscv() {
    Suite::both(Cpu::Riscv, &[""]).check("RISC-V");
}

#[test]
fn reorderings() {
    for cpu in [Cpu::X86_64, Cpu::Aarch64, Cpu::Arm, Cpu::Riscv] {
        let suite = Suite::both(cpu, &[""]).only(&["aliases.c", "integers.c", "text.c"]);
        if suite.is_available() {
            suite
                .tally(crate::scale(), &["--ignore-order"])
                .conclude(&format!("{}, order", cpu.triple()));
        }
    }
}

/// These rules forget that arithmetic reads its destination.
const WRONG_RULES: &str = "\
version: 1
extends: x86
instructions:
  - {names: add sub and or xor imul shl sal shr sar rol, suffixes: size, operands: w r}
";

#[test]
fn a_wrong_operand_role_is_caught() {
    let suite = Suite::gcc(Cpu::X86_64, &[""]).only(&["integers.c"]);
    if !suite.is_available() {
        return;
    }
    let scratch = Scratch::new();
    let rules = scratch.write("wrong.yaml", WRONG_RULES);
    let mut tallies = [3, 10, 30, 100]
        .into_iter()
        .map(|scale| suite.tally(scale, &["--rules", rules.to_str().unwrap()]));
    let fools_both = |finding: &Finding| finding.verdicts.filter && finding.verdicts.diff;
    assert!(tallies.any(|tally| tally.hidden.iter().any(fools_both)));
}
