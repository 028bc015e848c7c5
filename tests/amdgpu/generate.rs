//! Random programs with branches and loops as a compiler writes them, and with some as none does.
//! They use few registers, so that each holds many values, for different threads at once.

use fastrand::Rng;
use regex::Regex;
use std::sync::LazyLock;

const VECTORS: usize = 5;
const MAX_DEPTH: usize = 3;

struct Generator<'r> {
    rng: &'r mut Rng,
    width: usize,
    lines: Vec<String>,
    labels: usize,
}

pub fn program(rng: &mut Rng, width: usize, has_caller: bool) -> Vec<String> {
    let mut generator = Generator { rng, width, lines: vec!["f:".into()], labels: 0 };
    // Registers that are read before they are written keep their names, and could hide nothing.
    for at in (1..VECTORS).filter(|_| !has_caller) {
        generator.push(format!("v_xor_b32 v{at}, {at}, v0"));
    }
    generator.block(0);
    for _ in 0..2 {
        generator.store();
    }
    generator.push(if has_caller { "s_setpc_b64 s[30:31]" } else { "s_endpgm" }.into());
    generator.lines
}

impl Generator<'_> {
    /// In `line`, `B` stands for the type of a mask, `E` for `exec`, and each `V` for some vector register.
    fn push(&mut self, line: String) {
        let exec = if self.width == 32 { "exec_lo" } else { "exec" };
        let line =
            line.replace("_B ", &format!("_b{} ", self.width)).replace(" E", &format!(" {exec}"));
        let register = |letter: char| match letter {
            'V' => format!("v{}", self.rng.usize(..VECTORS)),
            _ => letter.into(),
        };
        let line: String = line.chars().map(register).collect();
        self.lines.push(if line.ends_with(':') { line } else { format!("\t{line}") });
    }

    fn mask(&self, number: usize) -> String {
        let first = 2 * number;
        if self.width == 32 { format!("s{first}") } else { format!("s[{first}:{}]", first + 1) }
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!(".L{}", self.labels)
    }

    fn store(&mut self) {
        let first = self.rng.usize(..VECTORS - 1);
        match self.rng.u8(..4) {
            0 => self.push(format!("ds_store_b64 V, v[{first}:{}]", first + 1)),
            1 => self.push("ds_store_b16 V, V".into()),
            _ => self.push("ds_store_b32 V, V".into()),
        }
    }

    fn block(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..if depth == 0 { 7 } else { 4 }) {
            match self.rng.u8(..16) {
                0..4 if depth < MAX_DEPTH => self.branch(depth),
                4 if depth < MAX_DEPTH => self.repeat(depth),
                5 if depth < MAX_DEPTH => self.oddity(depth),
                6 | 7 => self.store(),
                _ => self.compute(),
            }
        }
    }

    fn compute(&mut self) {
        let (first, thread) = (self.rng.usize(..VECTORS - 1), self.rng.usize(..4));
        let condition = self.mask(MAX_DEPTH);
        let lines = match self.rng.u8(..24) {
            0 => "v_fmac_f32 V, V, V".into(),
            1 | 16 | 17 => "v_add_f16 V, V, V".into(),
            2 => format!("v_cvt_f64_u32 v[{first}:{}], V", first + 1),
            3 => "v_mov_b32_dpp V, V row_shr:1".into(),
            4 => format!("v_readlane_b32 s12, V, {thread};v_xor_b32 V, s12, V"),
            5 => format!("v_writelane_b32 V, {}, {thread}", self.rng.u8(..)),
            6 => format!("v_dual_mov_b32 v{first}, V :: v_dual_add_f32 v{}, V, V", first + 1),
            7 => format!("v_cmp_lt_u32 {condition}, V, V;v_cndmask_b32 V, V, V, {condition}"),
            8 if thread == 0 => "s_swappc_b64 s[40:41], s[42:43]".into(),
            9 => format!("s_delay_alu {thread}"),
            10..14 => format!("v_mov_b32 V, {}", self.rng.u8(..)),
            14 | 15 => "v_mov_b32 V, V".into(),
            _ => "v_xor_b32 V, V, V".into(),
        };
        self.push_all(lines);
    }

    fn push_all(&mut self, lines: String) {
        lines.split(';').for_each(|line| self.push(line.into()));
    }

    /// A block that is skipped if no thread runs, or else is run by none.
    fn arm(&mut self, depth: usize) {
        let label = self.rng.bool().then(|| self.label());
        label.iter().for_each(|label| self.push(format!("s_cbranch_execz {label}")));
        self.block(depth + 1);
        label.iter().for_each(|label| self.push(format!("{label}:")));
    }

    fn branch(&mut self, depth: usize) {
        let (saved, condition) = (self.mask(depth), self.mask(MAX_DEPTH));
        let lines = match self.rng.bool() {
            true => format!("v_cmp_lt_u32 {condition}, V, V;s_and_saveexec_B {saved}, {condition}"),
            false => format!("s_mov_B {saved}, E;v_cmpx_lt_u32 V, V"),
        };
        self.push_all(lines);
        if self.rng.bool() {
            self.push(format!("s_xor_B {saved}, E, {saved}"));
            self.arm(depth);
            let lines = match self.rng.bool() {
                true => format!("s_andn2_saveexec_B {saved}, {saved}"),
                false => {
                    format!("s_or_saveexec_B {saved}, {saved};v_mov_b32 V, V;s_xor_B E, E, {saved}")
                }
            };
            self.push_all(lines);
        }
        self.arm(depth);
        self.push(format!("s_or_B E, E, {saved}"));
    }

    /// A loop that each thread leaves in its own time.
    fn repeat(&mut self, depth: usize) {
        let (done, condition, top) = (self.mask(depth), self.mask(MAX_DEPTH), self.label());
        let counter = format!("v{}", 13 + depth);
        self.push_all(format!("s_mov_B {done}, 0;v_mov_b32 {counter}, V;{top}:"));
        self.block(depth + 1);
        self.push_all(format!(
            "v_xor_b32 {counter}, 7, {counter};v_cmp_lt_u32 {condition}, {counter}, V"
        ));
        self.push_all(format!("s_or_B {done}, {condition}, {done};s_andn2_B E, E, {done}"));
        self.push_all(format!("s_cbranch_execnz {top};s_or_B E, E, {done}"));
    }

    fn oddity(&mut self, depth: usize) {
        let (saved, other, label) = (self.mask(depth), self.mask(MAX_DEPTH), self.label());
        let operation = self.rng.choice(["and", "or", "xor", "andn2", "orn2", "nand"]).unwrap();
        let (before, after) = match self.rng.u8(..6) {
            0 => (format!("s_or_saveexec_B {saved}, -1"), format!("s_mov_B E, {saved}")),
            1 => ("s_not_B E, E".into(), "s_not_B E, E".into()),
            2 => (
                format!("s_cmp_lt_u32 s13, {};s_cbranch_scc1 {label}", self.rng.u8(..)),
                format!("{label}:"),
            ),
            3 => (
                format!("v_cmp_lt_u32 {other}, V, V;s_{operation}_saveexec_B {saved}, {other}"),
                format!("s_mov_B E, {saved}"),
            ),
            4 => (
                format!(
                    "s_mov_B {saved}, E;v_cmp_lt_u32 {other}, V, V;s_{operation}_B E, {other}, {saved}"
                ),
                format!("s_cmp_lt_u32 s13, 5;s_cselect_B E, {saved}, E"),
            ),
            // The mask is spilled to one thread's register.
            _ => (
                format!(
                    "s_mov_B {saved}, E;v_writelane_b32 v12, s{0}, {depth};v_cmpx_lt_u32 V, V",
                    2 * depth
                ),
                format!("v_readlane_b32 s{}, v12, {depth};s_or_B E, E, {saved}", 2 * depth),
            ),
        };
        self.push_all(before);
        self.block(depth + 1);
        self.push_all(after);
    }
}

/// One value of a register moves to another, as it would if each write ended the value before it:
/// from a write to some later line, where the destination stays. Or two registers trade places there.
pub fn renamed(rng: &mut Rng, program: &[String]) -> Vec<String> {
    static REGISTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[vs](\d+\b|\[\d+:\d+\])").unwrap());
    let start = rng.usize(..program.len());
    let Some(old) = REGISTER.find(&program[start]).map(|found| found.as_str()) else {
        return renamed(rng, program);
    };
    let number = if old.starts_with('v') { rng.usize(..2 * VECTORS) } else { 2 * rng.usize(..6) };
    let new = match old.contains('[') {
        true => format!("{}[{number}:{}]", &old[..1], number + 1),
        false => format!("{}{number}", &old[..1]),
    };
    let writes_old = |line: &String| {
        !line.contains("store") && REGISTER.find(line).is_some_and(|first| first.as_str() == old)
    };
    let ends = (start + 1..program.len()).filter(|&at| writes_old(&program[at]));
    let end = { ends }.nth(rng.usize(..3)).unwrap_or(program.len());
    let trades = rng.bool();
    let rename = |(at, line): (usize, &String)| {
        let mut is_first = true;
        let replace = |found: &regex::Captures| {
            let is_destination = std::mem::take(&mut is_first);
            let is_inside =
                start < at && at < end || at == if is_destination { start } else { end };
            match &found[0] {
                name if is_inside && name == old => new.clone(),
                name if is_inside && trades && name == new => old.into(),
                name => name.into(),
            }
        };
        REGISTER.replace_all(line, replace).into_owned()
    };
    program.iter().enumerate().map(rename).collect()
}

/// One line moves by a few places.
pub fn reordered(rng: &mut Rng, program: &[String]) -> Vec<String> {
    let mut lines = program.to_vec();
    let from = rng.usize(1..lines.len() - 2);
    let line = lines.remove(from);
    lines.insert((from + rng.usize(1..4)).min(lines.len() - 1), line);
    lines
}
