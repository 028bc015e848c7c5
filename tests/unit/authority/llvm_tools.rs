//! What LLVM's tools can be made to say of an instruction's operands.
//!
//! `llvm-mc` lists the operands. No tool prints which of those are results, but `llc` complains of
//! each result that is given as a source, of each implicit register that is left out, and of each
//! access to memory that the instruction cannot make.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Output, Stdio};

pub const TOOLS: [&str; 2] = ["llvm-mc-19", "llc-19"];

pub struct Target {
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    pub any_register: &'static str,
    /// Implicit registers that are never renamed.
    pub state: &'static str,
}

/// An instruction as LLVM holds it.
pub struct Inst {
    pub text: String,
    pub opcode: String,
    /// LLVM's number for each operand that is a register.
    pub operands: Vec<Option<u32>>,
}

#[derive(Default)]
pub struct Roles {
    /// Positions among the operands.
    pub results: BTreeSet<usize>,
    /// Such as `implicit-def $lr`.
    pub implicit: Vec<String>,
    pub never_loads: bool,
    pub never_stores: bool,
}

impl Target {
    fn run(&self, tool: &str, arguments: &[&str], input: &str, errors: Stdio) -> Output {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("input"), input).unwrap();
        let mut command = Command::new(tool);
        command.args(arguments).args([
            self.triple,
            "--mattr",
            self.features,
            "--mcpu",
            self.cpu,
            "input",
        ]);
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").current_dir(&folder).stderr(errors);
        command.output().unwrap()
    }

    /// `action` is `--assemble` or `--disassemble`. What is not valid is left out.
    pub fn instructions(&self, action: &str, input: &str) -> Vec<Inst> {
        let output = self.run(TOOLS[0], &[action, "--show-inst", "--triple"], input, Stdio::null());
        let mut all: Vec<Inst> = Vec::new();
        for line in String::from_utf8(output.stdout).unwrap().lines() {
            let line = line.trim_end_matches('>');
            if let Some((text, opcode)) = line.split_once("<MCInst #") {
                let text =
                    text.split("//").next().unwrap().split(['@', ';']).next().unwrap().trim();
                let opcode = opcode.split_once(' ').unwrap().1.to_owned();
                all.push(Inst { text: text.replace('\t', " "), opcode, operands: Vec::new() });
            } else if let Some((_, operand)) = line.split_once("<MCOperand ") {
                let number = operand.strip_prefix("Reg:").map(|number| number.parse().unwrap());
                all.last_mut().unwrap().operands.push(number);
            }
        }
        all
    }

    /// By opcode.
    pub fn roles<'i>(&self, samples: impl Iterator<Item = &'i Inst>) -> BTreeMap<&'i str, Roles> {
        self.roles_given(samples.map(|inst| (inst, Vec::new())))
    }

    /// Each sample comes with implicit operands to start from, since each further one takes a run.
    pub fn roles_given<'i>(
        &self,
        samples: impl Iterator<Item = (&'i Inst, Vec<String>)>,
    ) -> BTreeMap<&'i str, Roles> {
        let start = |(inst, implicit): (&'i Inst, _)| {
            (inst.opcode.as_str(), (inst, Roles { implicit, ..Roles::default() }))
        };
        let mut all: BTreeMap<&str, (&Inst, Roles)> = samples.map(start).collect();
        let complaints = loop {
            let lines: String =
                all.values().map(|(inst, roles)| self.as_sources(inst, roles)).collect();
            let function = format!("---\nname: f\nbody: |\n  bb.0:\n{lines}");
            let arguments = ["-x=mir", "--run-pass=none", "--mtriple"];
            let output = self.run(TOOLS[1], &arguments, &function, Stdio::piped());
            let complaints = String::from_utf8(output.stderr).unwrap();
            let Some((_, rest)) = complaints.split_once("missing implicit register operand '")
            else {
                break complaints;
            };
            let (missing, line) = rest.split_once('\'').unwrap();
            let opcode = line.split_whitespace().next().unwrap();
            all.get_mut(opcode).unwrap().1.implicit.push(missing.to_owned());
        };
        assert!(complaints.contains("machine code errors"), "{complaints}");
        for complaint in complaints.split("Bad machine code: ").skip(1) {
            let after = |label: &str| complaint.split_once(label)?.1.split([' ', ':']).next();
            let Some(opcode) = after("- instruction: ") else { continue };
            let roles = &mut all.get_mut(opcode).unwrap().1;
            if complaint.starts_with("Explicit definition marked as use") {
                roles.results.insert(after("- operand ").unwrap().parse().unwrap());
            }
            roles.never_loads |= complaint.starts_with("Missing mayLoad");
            roles.never_stores |= complaint.starts_with("Missing mayStore");
        }
        all.into_iter().map(|(opcode, (_, roles))| (opcode, roles)).collect()
    }

    /// A line of machine IR in which no explicit operand is a result, and which loads and stores.
    fn as_sources(&self, inst: &Inst, roles: &Roles) -> String {
        let source = |_| format!("undef ${}", self.any_register);
        let explicit = inst.operands.iter().map(|number| number.map_or("0".into(), source));
        let state =
            self.state.split(' ').map(|name| format!("implicit ${name}, implicit-def ${name}"));
        let operands: Vec<String> = explicit.chain(state).chain(roles.implicit.clone()).collect();
        format!("    {} {} :: (load store (s8))\n", inst.opcode, operands.join(", "))
    }
}
