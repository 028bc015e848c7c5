//! The sample programs, and the compilers that turn them into assembly.

// The proofs and the benchmark each use their own part of this module.
#![allow(dead_code)]

use crate::support::{Scratch, project_file, stdout_of};

/// Those that compile for every CPU.
pub const PORTABLE: &[&str] = &[
    "calls.c",
    "inline_asm.c",
    "integers.c",
    "interpreter.c",
    "loops.c",
    "orbits.c",
    "text.c",
    "threads.c",
    "exceptions.cpp",
    "shapes.cpp",
];
pub const CUDA: &[&str] = &["matrix.cu", "particles.cu", "reduce.cu"];

pub const CLANG: &str = "clang-19";

/// A processor that Debian has a toolchain for.
#[derive(Clone, Copy, PartialEq)]
pub enum Cpu {
    X86_64,
    I386,
    Aarch64,
    Arm,
    Riscv,
}

impl Cpu {
    pub fn triple(self) -> &'static str {
        match self {
            Cpu::X86_64 => "x86_64-linux-gnu",
            Cpu::I386 => "i686-linux-gnu",
            Cpu::Aarch64 => "aarch64-linux-gnu",
            Cpu::Arm => "arm-linux-gnueabihf",
            Cpu::Riscv => "riscv64-linux-gnu",
        }
    }

    pub fn is_host(self) -> bool {
        cfg!(target_os = "linux") && self.triple().split('-').next() == Some(std::env::consts::ARCH)
    }

    /// The command for a GNU tool, such as `gcc` or `as`.
    pub fn tool(self, name: &str) -> String {
        if self.is_host() { name.to_owned() } else { format!("{}-{name}", self.triple()) }
    }

    /// With the flags under which GNU as accepts what clang writes.
    pub fn clang(self) -> String {
        let more = if self == Cpu::Riscv { " -mllvm -use-leb128-directives=false" } else { "" };
        format!("{CLANG} --target={} -fno-addrsig{more}", self.triple())
    }
}

/// The assembly that `compiler`, a command line with its flags, makes of a sample program.
/// Edit 0 is the program as it stands.
pub fn compile(scratch: &Scratch, compiler: &str, program: &str, edit: u32) -> String {
    let mut words = compiler.split_whitespace();
    let mut command = scratch.command(words.next().unwrap());
    command.args(words);
    match program.rsplit('.').next() {
        Some("rs") => command
            .args(["--edition=2021", "--crate-type=lib", "--emit=asm", "-Ccodegen-units=1"])
            .arg(format!("--cfg=edit=\"{edit}\"")),
        Some("cu") => command.arg("-ptx").arg(format!("-DEDIT={edit}")),
        _ => command.arg("-S").arg(format!("-DEDIT={edit}")),
    };
    stdout_of(command.arg(source(program)).args(["-o", "compiled.s"]).output().unwrap());
    scratch.read("compiled.s")
}

/// The numbers of a program's one-statement edits.
pub fn edits(program: &str) -> Vec<u32> {
    let text = text(program);
    let exists = |n: &u32| {
        text.contains(&format!("(EDIT == {n})")) || text.contains(&format!("(edit = \"{n}\")"))
    };
    (1..).take_while(exists).collect()
}

pub fn text(program: &str) -> String {
    std::fs::read_to_string(source(program)).unwrap()
}

fn source(program: &str) -> std::path::PathBuf {
    project_file("tests/programs").join(program)
}
