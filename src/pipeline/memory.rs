//! What a thread carries from one piece to the next. It saves time, and changes no result.

use crate::effects::Mnemonics;
use crate::naming::Stems;
use crate::syntax::Phrases;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Memory<'r> {
    pub phrases: Phrases,
    pub mnemonics: Mnemonics<'r>,
    pub stems: Stems,
}

/// The memories of one file that no thread is using, so that the second pass has the first one's.
#[derive(Default)]
pub struct Memories<'r>(Mutex<Vec<Memory<'r>>>);

impl<'r> Memories<'r> {
    pub fn lend<T>(&self, work: impl FnOnce(&mut Memory<'r>) -> T) -> T {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut memory = idle().pop().unwrap_or_default();
        let result = work(&mut memory);
        idle().push(memory);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::Memory;
    use crate::effects::{self, Code, Mnemonics};
    use crate::rules::Rules;
    use crate::syntax::{Body, Depth, NONE, Split, Splitter, Statement, parse_with};
    use crate::{Input, Keep};

    /// Lines that look alike and mean something else, or whose meaning depends on their place.
    const TRAPS: &str = "\
        .L1:\n.L2:\n.L1_2:\ng:\n1:\n\n\t.L3\n\t.L1:\n\t.cfi_startproc\n\t.cfi_offset 3, -16\n\
        \t.loc 1 2\n\t.long 1\n\t.long .L1\n\t.p2align 4\n\t.text\n\t.text\n\t.data\n\
        \t.section .debug_info\n\t.section .gcc_except_table\n\t.handlerdata\n\t.set .L3, 1\n\
        \tnop /* a\n\tnop */\n\tnop /* */\n\tnop; nop\n\tnop \n\tnop\r\n\tunknown .L1\n\tunknown .L2";
    const JUMPS: &str = "jmp jne call b bl bne b.ne blne j tail";
    const TARGETS: &str = ".L1 .L2 .L3 .L1_2 .LC1 .LC2 g g1 1b 1f .L1+1 .L1+2 1+.L1 g.1 g.2 .+2";

    fn described(body: &Body, code: &Code, mnemonics: &Mnemonics) -> Vec<String> {
        let statements = body.statements.iter().map(|statement| {
            let tokens = &body.tokens[statement.tokens.range()];
            format!("{:?} {tokens:?}", Statement { phrase: NONE, ..*statement })
        });
        let steps = code.steps.iter().map(|step| {
            let reading =
                (step.reading != NONE).then(|| mnemonics.reading(step.reading).stem(false));
            let accesses = &code.accesses[step.accesses.range()];
            format!("{:?} {reading:?} {accesses:?}", effects::Step { reading: 0, ..*step })
        });
        let rest = format!("{:?} {:?} {:?}", *body.labels, body.doubt, code.doubt);
        statements.chain(steps).chain([rest]).collect()
    }

    #[test]
    fn a_remembered_line_reads_as_it_did_the_first_time() {
        let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
        for name in ["x86", "aarch64", "arm", "riscv"] {
            let dialect = rules.dialect(name, rules.merged(name), &[]).unwrap();
            let layer = rules.layers.iter().find(|layer| layer.dialect == name).unwrap();
            let examples = layer.file_as_written().unwrap().examples;
            let written = examples.iter().flat_map(|pair| pair.a.split(['\n', ';']));
            let mut lines: Vec<String> = written.map(|line| format!("\t{}", line.trim())).collect();
            lines.extend(TRAPS.split('\n').cycle().take(150).map(str::to_owned));
            for jump in JUMPS.split(' ') {
                lines.extend(TARGETS.split(' ').map(|target| format!("\t{jump} {target}")));
            }
            let empty = Input::from_bytes("", "");
            let Ok(Split::Pieces(layout)) =
                Splitter::new(&dialect, Keep::default(), &empty).finish()
            else {
                panic!("an empty text has one piece");
            };
            for keep in [Keep::default(), Keep { comments: true, frames: true, ..Keep::default() }]
            {
                let (mut memory, mut remembered) = (Memory::default(), 0);
                for _ in 0..1500 {
                    let chosen = (0..12).map(|_| lines[rng.usize(..lines.len())].clone() + "\n");
                    let text: String = chosen.collect();
                    let [plain, recalled] = [None, Some(&mut memory.phrases)].map(|phrases| {
                        let (piece, text) = (&layout.pieces[0], text.as_bytes());
                        let body = parse_with(phrases, Depth::Whole, &dialect, keep, piece, text);
                        let code = effects::code(&dialect, &mut memory.mnemonics, &body, true);
                        remembered += body.statements.iter().filter(|s| s.phrase != NONE).count();
                        described(&body, &code, &memory.mnemonics)
                    });
                    assert_eq!(plain, recalled, "{name}:\n{text}");
                }
                assert!(remembered > 3000, "{name}: {remembered}");
            }
        }
    }
}
