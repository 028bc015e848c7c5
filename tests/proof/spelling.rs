//! Writes a generated function as assembly, with a random legal choice of registers and labels.

use fastrand::Rng;

use crate::functions::{Exit, Function, Operation};

/// Templates, with `|` between lines. `{t}` and `{s}` are the target's and the source's register,
/// `{n}` a number, `{l}` a label, `{f}` the function, and `{0}` to `{5}` the saved registers.
pub struct Spelling {
    name: &'static str,
    header: &'static str,
    /// Callee-saved, and all saved by `open`.
    saved: [&'static str; 6],
    /// Neither preserved by calls nor read by them.
    spare: &'static [&'static str],
    label: &'static str,
    open: &'static str,
    close: &'static str,
    constant: &'static str,
    load: &'static str,
    copy: &'static str,
    scale: &'static str,
    add: &'static str,
    subtract: &'static str,
    copy_if_set: &'static str,
    store: &'static str,
    call: &'static str,
    branch: &'static str,
    jump: &'static str,
    finish: &'static str,
}

pub const SPELLINGS: [&Spelling; 4] = [&PTX, &X86, &AARCH64, &ARM];

const PTX: Spelling = Spelling {
    name: "PTX",
    header: ".version 8.0|.target sm_90|.address_size 64|.global .u32 table[16];\
             |.extern .func (.param .b32 result) work(.param .b32 argument);",
    saved: ["%r1", "%r2", "%r3", "%r4", "%r5", "%r6"],
    spare: &["%r7", "%r10", "%r11", "%r23"],
    label: "$L__BB0_",
    open: ".visible .func (.param .b32 func_retval0) {f}()|{|.reg .pred %p<2>;|.reg .b32 %r<24>;",
    close: "}",
    constant: "mov.u32 {t}, {n};",
    load: "ld.global.u32 {t}, [table+{n}];",
    copy: "mov.u32 {t}, {s};",
    scale: "mul.lo.s32 {t}, {s}, {n};",
    add: "add.s32 {t}, {t}, {s};",
    subtract: "sub.s32 {t}, {t}, {s};",
    copy_if_set: "setp.ne.s32 %p1, {s}, 0;|@%p1 mov.u32 {t}, {s};",
    store: "st.global.u32 [table+{n}], {s};",
    call: "{|.param .b32 param0;|st.param.b32 [param0], {s};|.param .b32 retval0;\
           |call.uni (retval0), work, (param0);|ld.param.b32 {t}, [retval0];|}",
    branch: "setp.ne.s32 %p1, {s}, 0;|@%p1 bra {l};",
    jump: "bra.uni {l};",
    finish: "st.param.b32 [func_retval0], {s};|ret;",
};

const X86: Spelling = Spelling {
    name: "x86-64",
    header: ".text",
    saved: ["%rbx", "%rbp", "%r12", "%r13", "%r14", "%r15"],
    spare: &["%r11"],
    label: ".L",
    open: ".globl {f}|.type {f}, @function|{f}:\
           |pushq {0}|pushq {1}|pushq {2}|pushq {3}|pushq {4}|pushq {5}|subq $8, %rsp",
    close: ".size {f}, .-{f}",
    constant: "movq ${n}, {t}",
    load: "movq table+{n}(%rip), {t}",
    copy: "movq {s}, {t}",
    scale: "imulq ${n}, {s}, {t}",
    add: "addq {s}, {t}",
    subtract: "subq {s}, {t}",
    copy_if_set: "testq {s}, {s}|cmovne {s}, {t}",
    store: "movq {s}, table+{n}(%rip)",
    call: "movq {s}, %rdi|call work@PLT|movq %rax, {t}",
    branch: "testq {s}, {s}|jne {l}",
    jump: "jmp {l}",
    finish: "movq {s}, %rax|addq $8, %rsp|popq {5}|popq {4}|popq {3}|popq {2}|popq {1}|popq {0}|ret",
};

const AARCH64: Spelling = Spelling {
    name: "AArch64",
    header: ".arch armv8-a|.text",
    saved: ["x19", "x20", "x21", "x22", "x27", "x28"],
    spare: &["x9", "x10", "x11", "x14"],
    label: ".L",
    open: ".global {f}|.type {f}, %function|{f}:|stp x29, x30, [sp, -128]!\
           |stp {0}, {1}, [sp, 80]|stp {2}, {3}, [sp, 96]|stp {4}, {5}, [sp, 112]",
    close: ".size {f}, .-{f}",
    constant: "mov {t}, {n}",
    load: "ldr {t}, [sp, 16+{n}]",
    copy: "mov {t}, {s}",
    scale: "lsl {t}, {s}, {n}",
    add: "add {t}, {t}, {s}",
    subtract: "sub {t}, {t}, {s}",
    copy_if_set: "cmp {s}, 0|csel {t}, {s}, {t}, ne",
    store: "str {s}, [sp, 16+{n}]",
    call: "mov x0, {s}|bl work|mov {t}, x0",
    branch: "cbnz {s}, {l}",
    jump: "b {l}",
    finish: "mov x0, {s}|ldp {0}, {1}, [sp, 80]|ldp {2}, {3}, [sp, 96]|ldp {4}, {5}, [sp, 112]\
             |ldp x29, x30, [sp], 128|ret",
};

const ARM: Spelling = Spelling {
    name: "Thumb-2",
    header: ".arch armv7-a|.eabi_attribute 28, 1|.syntax unified|.thumb|.text",
    saved: ["r4", "r5", "r6", "r7", "r8", "r10"],
    spare: &[],
    label: ".L",
    open: ".global {f}|.type {f}, %function|{f}:|push {r4, r5, r6, r7, r8, r10, lr}|sub sp, sp, #36",
    close: ".size {f}, .-{f}",
    constant: "mov {t}, #{n}",
    load: "ldr {t}, [sp, #{n}]",
    copy: "mov {t}, {s}",
    scale: "lsl {t}, {s}, #{n}",
    add: "add {t}, {t}, {s}",
    subtract: "sub {t}, {t}, {s}",
    copy_if_set: "cmp {s}, #0|it ne|movne {t}, {s}",
    store: "str {s}, [sp, #{n}]",
    call: "mov r0, {s}|bl work(PLT)|mov {t}, r0",
    branch: "cmp {s}, #0|bne {l}",
    jump: "b {l}",
    finish: "mov r0, {s}|add sp, sp, #36|pop {r4, r5, r6, r7, r8, r10, pc}",
};

impl std::fmt::Debug for Spelling {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name)
    }
}

impl Spelling {
    pub fn file(&self, functions: &[Function], rng: &mut Rng) -> String {
        let mut labels: Vec<_> = (1..200).map(|n| format!("{}{n}", self.label)).collect();
        rng.shuffle(&mut labels);
        let mut parts = vec![self.header.to_owned()];
        for (index, function) in functions.iter().enumerate() {
            let own = labels.split_off(labels.len() - function.blocks.len());
            parts.push(self.function(function, &own, rng).replace("{f}", &format!("f{index}")));
        }
        let indent = |line: &str| if line.ends_with(':') { "" } else { "\t" };
        parts.join("|").split('|').map(|line| format!("{}{line}\n", indent(line))).collect()
    }

    fn function(&self, function: &Function, labels: &[String], rng: &mut Rng) -> String {
        let mut saved = self.saved;
        rng.shuffle(&mut saved);
        let names = [&saved, self.spare].concat();
        let registers = function.allocate(saved.len(), self.spare.len(), rng).map(|r| names[r]);

        let mut parts = vec![self.open.to_owned()];
        for (block, label) in function.blocks.iter().zip(labels) {
            parts.push(format!("{label}:"));
            for instruction in &block.body {
                let (template, number) = self.template(instruction.operation);
                let text = template.replace("{n}", &number.to_string());
                let text = text.replace("{t}", registers[instruction.target]);
                parts.push(text.replace("{s}", registers[instruction.source]));
            }
            let (template, source, to) = match block.exit {
                Exit::Branch(variable, to) => (self.branch, variable, to),
                Exit::Jump(to) => (self.jump, 0, to),
                Exit::Return(variable) => (self.finish, variable, 0),
            };
            parts.push(template.replace("{s}", registers[source]).replace("{l}", &labels[to]));
        }
        parts.push(self.close.to_owned());

        rng.shuffle(&mut saved);
        let fill = |text: String, (n, name)| text.replace(&format!("{{{n}}}"), name);
        saved.into_iter().enumerate().fold(parts.join("|"), fill)
    }

    fn template(&self, operation: Operation) -> (&'static str, u8) {
        match operation {
            Operation::Constant(value) => (self.constant, value),
            Operation::Load(slot) => (self.load, 8 * slot),
            Operation::Copy => (self.copy, 0),
            Operation::Scale(factor) => (self.scale, factor),
            Operation::Add => (self.add, 0),
            Operation::Subtract => (self.subtract, 0),
            Operation::CopyIfSet => (self.copy_if_set, 0),
            Operation::Store(slot) => (self.store, 8 * slot),
            Operation::Call => (self.call, 0),
        }
    }
}
