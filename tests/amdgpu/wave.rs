//! Runs a few of AMD's instructions on a wave of threads. It shares nothing with the rules.

use std::collections::HashMap;

const THREADS: usize = 64;
const VCC: usize = 106;
const EXEC: usize = 108;
/// A program that runs longer is taken not to end.
const MAX_STEPS: usize = 1500;

#[derive(Clone, Copy)]
enum Operand {
    Vector(usize),
    Scalar(usize),
    Constant(i64),
}

#[derive(Clone, Copy)]
pub struct Start {
    /// 32 or 64.
    pub width: usize,
    pub seed: u32,
    /// The threads that run.
    pub exec: u64,
    /// Else the other threads have never run, and hold nothing.
    pub has_caller: bool,
}

struct Wave {
    width: usize,
    vectors: Vec<[u32; THREADS]>,
    scalars: Vec<u32>,
    scc: bool,
    /// What memory, callees and the caller get to see.
    seen: Vec<u32>,
}

fn mix(a: u32, b: u32) -> u32 {
    (a ^ b.rotate_left(13)).wrapping_mul(0x9E37_79B1).rotate_left(15).wrapping_add(b)
}

fn operand(text: &str) -> Operand {
    let text = text.split_whitespace().next().unwrap();
    let number = || text[1..].trim_start_matches('[').split(':').next().unwrap().parse().unwrap();
    match text {
        "vcc" | "vcc_lo" => Operand::Scalar(VCC),
        "exec" | "exec_lo" => Operand::Scalar(EXEC),
        _ if text.starts_with('v') => Operand::Vector(number()),
        _ if text.starts_with('s') => Operand::Scalar(number()),
        _ => Operand::Constant(text.parse().unwrap_or(0)),
    }
}

/// All that can be seen of a run. `None` if it does not end.
pub fn run(program: &str, start: Start) -> Option<Vec<u32>> {
    let holds = |thread: usize| start.has_caller || start.exec >> thread & 1 == 1;
    let vector = |at: u32| {
        std::array::from_fn(|thread| {
            u32::from(holds(thread)) * mix(mix(start.seed, at), thread as u32)
        })
    };
    let scalars = (0..110).map(|at| mix(mix(start.seed, at), 99)).collect();
    let (vectors, seen) = ((0..16).map(vector).collect(), Vec::new());
    let mut wave = Wave { width: start.width, vectors, scalars, scc: false, seen };
    wave.set_mask(Operand::Scalar(EXEC), start.exec);
    let lines: Vec<&str> = program.lines().map(str::trim).collect();
    let labels: HashMap<&str, usize> = lines
        .iter()
        .zip(0..)
        .filter_map(|(line, at)| Some((line.strip_suffix(':')?, at)))
        .collect();
    let mut at = 0;
    for _ in 0..MAX_STEPS {
        let (mnemonic, rest) = lines[at].split_once(' ').unwrap_or((lines[at], ""));
        let is_taken = match mnemonic {
            "s_endpgm" => return Some(wave.seen),
            "s_setpc_b64" => {
                return Some([wave.seen, wave.vectors.concat(), wave.scalars].concat());
            }
            "s_branch" => true,
            "s_cbranch_execz" => wave.exec() == 0,
            "s_cbranch_execnz" => wave.exec() != 0,
            "s_cbranch_scc0" => !wave.scc,
            "s_cbranch_scc1" => wave.scc,
            _ if mnemonic.ends_with(':') => false,
            _ => {
                wave.line(lines[at]);
                false
            }
        };
        at = if is_taken { labels[rest] } else { at + 1 };
    }
    None
}

impl Wave {
    fn value(&self, operand: Operand, thread: usize) -> u32 {
        match operand {
            Operand::Vector(at) => self.vectors[at][thread],
            Operand::Scalar(at) => self.scalars[at],
            Operand::Constant(value) => value as u32,
        }
    }

    fn mask(&self, operand: Operand) -> u64 {
        let bits = match operand {
            Operand::Scalar(at) => {
                u64::from(self.scalars[at + 1]) << 32 | u64::from(self.scalars[at])
            }
            Operand::Constant(value) => value as u64,
            Operand::Vector(_) => unreachable!("a mask is scalar"),
        };
        bits & u64::MAX >> (THREADS - self.width)
    }

    fn set_mask(&mut self, operand: Operand, bits: u64) {
        let Operand::Scalar(at) = operand else { unreachable!("a mask is scalar") };
        (0..self.width / 32)
            .for_each(|half| self.scalars[at + half] = (bits >> (32 * half)) as u32);
    }

    fn exec(&self) -> u64 {
        self.mask(Operand::Scalar(EXEC))
    }

    fn running(&self) -> Vec<usize> {
        let exec = self.exec();
        (0..self.width).filter(|thread| exec >> thread & 1 == 1).collect()
    }

    /// Both instructions of a pair read before either writes.
    fn line(&mut self, line: &str) {
        let writes: Vec<_> = line.split(" :: ").flat_map(|half| self.instruction(half)).collect();
        for (register, thread, value) in writes {
            self.vectors[register][thread] = value;
        }
    }

    /// Gives the writes to vector registers.
    fn instruction(&mut self, text: &str) -> Vec<(usize, usize, u32)> {
        let (mnemonic, rest) = text.split_once(' ').unwrap();
        let operands: Vec<Operand> = rest.split(", ").map(operand).collect();
        let (running, first) = (self.running(), operands[0]);
        let source = |at: usize, thread: usize| self.value(operands[at], thread);
        let target = if let Operand::Vector(at) | Operand::Scalar(at) = first { at } else { 0 };
        let each = |member: usize, result: &dyn Fn(usize) -> u32| -> Vec<_> {
            running.iter().map(|&thread| (target + member, thread, result(thread))).collect()
        };
        let compared = |at: usize| {
            let holding =
                running.iter().filter(|&&it| mix(source(at, it), source(at + 1, it)) & 64 == 0);
            holding.fold(0, |bits: u64, thread| bits | 1 << thread)
        };
        match mnemonic {
            "v_mov_b32" | "v_dual_mov_b32" => return each(0, &|it| source(1, it)),
            "v_xor_b32" | "v_dual_add_f32" => {
                return each(0, &|it| mix(source(1, it), source(2, it)));
            }
            "v_fmac_f32" => {
                return each(0, &|it| mix(source(0, it), mix(source(1, it), source(2, it))));
            }
            "v_add_f16" => {
                return each(0, &|it| {
                    source(0, it) & !0xFFFF | mix(source(1, it) << 16, source(2, it) << 16) >> 16
                });
            }
            "v_cndmask_b32" => {
                return each(0, &|it| source(1 + (self.mask(operands[3]) >> it & 1) as usize, it));
            }
            "v_cvt_f64_u32" => {
                return [0, 1]
                    .map(|member| each(member, &|it| mix(source(1, it), member as u32)))
                    .concat();
            }
            "v_mov_b32_dpp" => {
                let moved = running.iter().filter(|&&thread| thread % 16 > 0);
                return moved.map(|&thread| (target, thread, source(1, thread - 1))).collect();
            }
            "v_writelane_b32" => return vec![(target, source(2, 0) as usize, source(1, 0))],
            "v_readlane_b32" => self.scalars[target] = source(1, source(2, 0) as usize),
            "v_cmp_lt_u32" => self.set_mask(first, compared(1)),
            "v_cmpx_lt_u32" => self.set_mask(Operand::Scalar(EXEC), compared(0)),
            "ds_store_b16" => {
                let stored = running.iter().flat_map(|&it| [source(0, it), source(1, it) << 16]);
                self.seen.extend(stored.collect::<Vec<u32>>());
            }
            "ds_store_b32" | "ds_store_b64" => {
                let Operand::Vector(data) = operands[1] else { unreachable!("data is a vector") };
                let members = data..data + if mnemonic.ends_with("64") { 2 } else { 1 };
                for &thread in &running {
                    self.seen.extend([thread as u32, self.vectors[target][thread]]);
                    self.seen.extend(members.clone().map(|member| self.vectors[member][thread]));
                }
            }
            // The callee takes two arguments, and returns one result.
            "s_swappc_b64" => {
                let result = |it: usize| (0, it, mix(self.vectors[0][it], self.vectors[1][it]));
                let results: Vec<_> = running.into_iter().map(result).collect();
                self.seen.extend(results.iter().map(|result| result.2));
                return results;
            }
            "s_cmp_lt_u32" => self.scc = mix(source(0, 0), source(1, 0)) & 64 == 0,
            "s_delay_alu" => {}
            _ => self.logic(&mnemonic[2..mnemonic.len() - 4], &operands),
        }
        Vec::new()
    }

    fn logic(&mut self, name: &str, operands: &[Operand]) {
        let (exec, a) = (self.exec(), self.mask(operands[1]));
        let b = operands.get(2).map_or(exec, |&second| self.mask(second));
        let result = match name.trim_end_matches("_saveexec") {
            "mov" => return self.set_mask(operands[0], a),
            "cselect" => return self.set_mask(operands[0], if self.scc { a } else { b }),
            "not" => !a,
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "andn2" => a & !b,
            "orn2" => a | !b,
            "nand" => !(a & b),
            _ => unreachable!("{name} is not generated"),
        } & u64::MAX >> (THREADS - self.width);
        self.scc = result != 0;
        if name.ends_with("_saveexec") {
            self.set_mask(operands[0], exec);
            self.set_mask(Operand::Scalar(EXEC), result);
        } else {
            self.set_mask(operands[0], result);
        }
    }
}
