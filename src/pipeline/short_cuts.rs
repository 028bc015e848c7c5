//! Holds every short cut against the long way, on random lines that resemble one another.

use super::memory::Memory;
use super::{File, Opened};
use crate::effects::{self, Code, Mnemonics, Step};
use crate::rules::registers::RegisterId;
use crate::rules::{Dialect, Rules};
use crate::syntax::{Body, Depth, NONE, Split, Splitter, Statement, parse_with};
use crate::{Input, Keep, Options};
use fastrand::Rng;
use regex::{Captures, Regex};

const MACHINES: [&str; 4] = ["x86", "aarch64", "arm", "riscv"];
/// Lines that look alike and mean something else, or whose meaning depends on their place.
const TRAPS: &str = "\
    .L1:\n.L2:\n.L1_2:\ng:\ng::\ng: nop\n1:\n\n\t.L3\n\t.L1:\n\t.cfi_startproc\n\t.cfi_offset 3, -16\n\
    \t.loc 1 2\n\t.long 1\n\t.long .L1\n\t.p2align 4\n\t.text\n\t.text\n\t.data\n\
    \t.section .debug_info\n\t.section .gcc_except_table\n\t.handlerdata\n\t.set .L3, 1\n\
    \tnop /* a\n\tnop */\n\tnop /* */\n\tnop; nop\n\tnop \n\tnop\r\n\tunknown .L1\n\tunknown .L2";
const JUMPS: &str = "jmp jne call b bl bne b.ne blne j tail";
const TARGETS: &str = ".L1 .L2 .L3 .L1_2 .LC1 .LC2 g g1 1b 1f .L1+1 .L1+2 1+.L1 g.1 g.2 .+2";

struct Writer {
    dialect: Dialect,
    /// The instructions of the rules' examples, which have the traps of the dialect.
    examples: Vec<String>,
    words: Regex,
    rng: Rng,
}

impl Writer {
    fn new(name: &str) -> Self {
        let rules = Rules::builtin();
        let layer = rules.layers.iter().find(|layer| layer.dialect == name).unwrap();
        let pairs = layer.file_as_written().unwrap().examples;
        let lines = pairs.iter().flat_map(|pair| [&pair.a, &pair.b]);
        let lines = lines.flat_map(|text| text.split(['\n', ';'])).map(str::trim);
        let is_instruction = |line: &&str| line.starts_with(char::is_alphabetic);
        Writer {
            dialect: rules.dialect(name, rules.merged(name), &[]).unwrap(),
            examples: lines.filter(is_instruction).map(str::to_owned).collect(),
            words: Regex::new("[a-z0-9]+").unwrap(),
            rng: Rng::with_seed(1),
        }
    }

    /// An example with other digits and registers.
    fn instruction(&mut self) -> String {
        let Writer { dialect, examples, words, rng } = self;
        let line = rng.choice(examples.iter()).unwrap();
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        let operands = words.replace_all(operands, |word: &Captures| {
            let registers = &dialect.registers;
            match (rng.u8(..8), registers.find(word[0].as_bytes())) {
                (0, _) => word[0].replace(|c: char| c.is_ascii_digit(), &rng.digit(10).to_string()),
                (1 | 2, Some(id)) if registers[id].lanes > 0 => {
                    let later: RegisterId = (0..rng.u8(..32)).fold(id, |id, _| registers[id].next);
                    registers[later].name.clone()
                }
                _ => word[0].to_owned(),
            }
        });
        let (line, sign) = (format!("\t{mnemonic} {operands}"), dialect.syntax.comment_sign());
        match rng.u8(..30) {
            0 => line.to_uppercase(),
            1 => format!("{line:40}{sign} a remark"),
            2 => format!("{line:40}, 1"),
            3 => format!("{line}\t{sign} a remark that makes the line long"),
            4 => format!("{line}\t, 1234567890123456789012345678"),
            5 => format!("{}{sign}{line:40}{sign} a remark", ["", "\t", "g: "][rng.usize(..3)]),
            _ => line.trim_end().to_owned(),
        }
    }

    fn any_line(&mut self) -> String {
        let mut choose =
            |all: &'static str, sign| self.rng.choice(all.split(sign).collect::<Vec<_>>()).unwrap();
        let (trap, jump, target) = (choose(TRAPS, '\n'), choose(JUMPS, ' '), choose(TARGETS, ' '));
        match self.rng.u8(..4) {
            0 => trap.to_owned(),
            1 => format!("\t{jump} {target}"),
            _ => self.instruction(),
        }
    }

    /// Short functions that call one another, so that their summaries matter.
    fn program(&mut self, functions: usize) -> String {
        let is_known = |word: &&str| {
            let readings = Mnemonics::default().find(&self.dialect, word.as_bytes());
            readings.start < readings.end
        };
        let call = ["call", "bl"].into_iter().find(is_known).unwrap();
        let leave = ["ret", "bx lr"].into_iter().find(is_known).unwrap_or("bx lr");
        let mut text = String::new();
        for number in 0..functions {
            text += &format!("\t.text\n\t.type f{number}, %function\nf{number}:\n");
            for _ in 0..self.rng.usize(..10) {
                text += &match self.rng.u8(..40) {
                    // An open comment would swallow many functions.
                    0 => self.any_line().replace("/* a", ""),
                    1..5 => format!("\t{call} f{}", self.rng.usize(..functions)),
                    _ => self.instruction(),
                };
                text.push('\n');
            }
            text += &format!("\t{leave}\n\t.size f{number}, .-f{number}\n");
        }
        text
    }
}

fn keeps() -> [Keep; 2] {
    [Keep::default(), Keep { comments: true, frames: true, ..Keep::default() }]
}

fn described(body: &Body, code: &Code, mnemonics: &Mnemonics) -> Vec<String> {
    let statements = body.statements.iter().map(|statement| {
        let tokens = &body.tokens[statement.tokens.range()];
        format!("{:?} {tokens:?}", Statement { phrase: NONE, ..*statement })
    });
    let steps = code.steps.iter().map(|step| {
        let reading = (step.reading != NONE).then(|| mnemonics.reading(step.reading).stem(false));
        let accesses = &code.accesses[step.accesses.range()];
        format!("{:?} {reading:?} {accesses:?}", Step { reading: 0, ..*step })
    });
    let rest = format!("{:?} {:?} {:?}", *body.labels, body.doubt, code.doubt);
    statements.chain(steps).chain([rest]).collect()
}

#[test]
fn a_line_reads_the_same_with_and_without_its_phrase() {
    for (name, keep) in MACHINES.into_iter().flat_map(|name| keeps().map(|keep| (name, keep))) {
        let (mut writer, dialect) = (Writer::new(name), Writer::new(name).dialect);
        let empty = Input::from_bytes("", "");
        let Ok(Split::Pieces(layout)) = Splitter::new(&dialect, keep, &empty).finish() else {
            panic!("an empty text has one piece");
        };
        let (mut memory, mut remembered) = (Memory::default(), 0);
        for _ in 0..3000 {
            let text: String = (0..12).map(|_| writer.any_line() + "\n").collect();
            let [plain, recalled] = [None, Some(&mut memory.phrases)].map(|phrases| {
                let (piece, text) = (&layout.pieces[0], text.as_bytes());
                let body = parse_with(phrases, Depth::Whole, &dialect, keep, piece, text);
                let code = effects::code(&dialect, &mut memory.mnemonics, &body, true);
                remembered += body.statements.iter().filter(|s| s.phrase != NONE).count();
                described(&body, &code, &memory.mnemonics)
            });
            assert_eq!(plain, recalled, "{name}:\n{text}");
        }
        assert!(remembered > 6000, "{name}: {remembered}");
    }
}

/// A piece's text and lines. Those who ask for mentions get them the long way.
fn rendered(dialect: &Dialect, keep: Keep, text: &str, with_mentions: bool) -> Vec<String> {
    let (options, input) = (Options { keep, ..Options::default() }, Input::from_bytes("", text));
    let Ok(Opened::File(file)) = File::open(Some(dialect), &options, &input) else {
        panic!("refused:\n{text}");
    };
    let mut pieces = Vec::new();
    let done = file.render(&file.layout.kept(), with_mentions, |_, piece| {
        pieces.push(format!("{}{:?}", String::from_utf8_lossy(&piece.text), piece.lines));
        Ok(())
    });
    done.map(|_| pieces).unwrap()
}

#[test]
fn a_file_gives_the_same_text_with_and_without_short_cuts() {
    for (name, keep) in MACHINES.into_iter().flat_map(|name| keeps().map(|keep| (name, keep))) {
        let (mut writer, mut plain) = (Writer::new(name), Writer::new(name).dialect);
        plain.syntax.has_phrases = false;
        let text = writer.program(4000);
        let short = rendered(&writer.dialect, keep, &text, false);
        let long = rendered(&plain, keep, &text, true);
        assert!(short.len() >= 4000 && short.len() == long.len(), "{name}: {}", short.len());
        short.iter().zip(&long).for_each(|(short, long)| assert_eq!(short, long, "{name}"));
    }
}

#[test]
fn declared_registers_are_written_the_same_by_the_short_cut() {
    let (dialect, text) =
        (Writer::new("ptx").dialect, include_str!("../../tests/samples/after.ptx"));
    for keep in keeps() {
        assert_eq!(rendered(&dialect, keep, text, false), rendered(&dialect, keep, text, true));
    }
}
