//! Which words are registers, and which can stand in for one another. Deliberately not read from
//! the rules, and ignorant of what any instruction does.

use crate::programs::Cpu;

/// Interchangeable registers. Each lists its spellings, in the same order of widths or parts.
pub type Class = Vec<Vec<String>>;

pub struct Registers {
    pub classes: Vec<Class>,
    pub comment: &'static str,
}

impl Registers {
    pub fn of(cpu: Cpu, text: &str) -> Self {
        // The upper 16 would stop the program on a processor without AVX-512.
        let vectors = if text.contains("zmm") { 32 } else { 16 };
        let (classes, comment) = match cpu {
            Cpu::X86_64 => (x86(16, vectors), "#"),
            Cpu::I386 => (x86(8, 8), "#"),
            Cpu::Aarch64 => (aarch64(), "//"),
            Cpu::Arm => (arm(), "@"),
            Cpu::Riscv => (riscv(), "#"),
        };
        Registers { classes, comment }
    }

    /// The registers that `text` can use anywhere: in each family, as many as its largest function
    /// declares.
    pub fn of_ptx(text: &str) -> Self {
        let largest = |family: &str| {
            let declared = regex::Regex::new(&format!(r"%{family}<(\d+)>")).unwrap();
            declared.captures_iter(text).map(|count| count[1].parse().unwrap()).max()
        };
        let classes = ["p", "rs", "r", "rd", "f", "fd"]
            .iter()
            .filter_map(|family| Some(numbered(0..largest(family)?, &[family])))
            .collect();
        Registers { classes, comment: "//" }
    }
}

fn numbered(numbers: std::ops::Range<usize>, prefixes: &[&str]) -> Class {
    numbers.map(|n| prefixes.iter().map(|prefix| format!("{prefix}{n}")).collect()).collect()
}

fn listed(registers: &str) -> Class {
    registers.split(' ').map(|names| names.split('/').map(str::to_owned).collect()).collect()
}

fn x86(integers: usize, vectors: usize) -> Vec<Class> {
    let mut general = listed(
        "rax/eax/ax/al/ah rbx/ebx/bx/bl/bh rcx/ecx/cx/cl/ch rdx/edx/dx/dl/dh \
         rsi/esi/si/sil rdi/edi/di/dil rbp/ebp/bp/bpl",
    );
    general.extend((8..integers).map(|n| ["", "d", "w", "b"].map(|w| format!("r{n}{w}")).into()));
    vec![general, numbered(0..vectors, &["xmm", "ymm", "zmm"]), numbered(0..8, &["k"])]
}

fn aarch64() -> Vec<Class> {
    let vectors = numbered(0..32, &["v", "z", "q", "d", "s", "h", "b"]);
    vec![numbered(0..31, &["x", "w"]), vectors, numbered(0..16, &["p"])]
}

/// Vector registers are packed, so they can move alone, in pairs or in fours.
fn arm() -> Vec<Class> {
    let mut general = numbered(0..13, &["r"]);
    general.extend(listed("fp ip lr"));
    let singles = |first: usize, count: usize| (first..first + count).map(|n| format!("s{n}"));
    let doubles = (0..32).map(|n| [format!("d{n}")].into_iter().chain(singles(2 * n, 2)).collect());
    let quads = (0..16).map(|n| {
        let whole = [format!("q{n}"), format!("d{}", 2 * n), format!("d{}", 2 * n + 1)];
        whole.into_iter().chain(singles(4 * n, 4)).collect()
    });
    vec![general, numbered(0..32, &["s"]), doubles.collect(), quads.collect()]
}

fn riscv() -> Vec<Class> {
    let family = |temporaries, [t, a, s]: [&str; 3]| {
        [numbered(0..temporaries, &[t]), numbered(0..8, &[a]), numbered(0..12, &[s])].concat()
    };
    vec![[family(7, ["t", "a", "s"]), listed("ra")].concat(), family(12, ["ft", "fa", "fs"])]
}
