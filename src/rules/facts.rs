//! What the analyses know of a dialect. Most runs ask for none of it, so it compiles on first use.

use super::glob::Globs;
use super::pattern::Pattern;
use super::schema::Rewrite;
use super::schema::analysis::{Analysis, Dependence};
use super::schema::resources::{Occupancy, Record};
use std::sync::OnceLock;

pub struct Facts {
    pub written: Analysis,
    /// As `Dialect::rewrites`.
    pub alignment: Vec<(Pattern, Option<String>)>,
    pub panic_files: Globs,
    pushes_and_pops: Globs,
    tables: OnceLock<Tables>,
}

/// The patterns of `analysis.resources` and `analysis.occupancy`.
pub struct Recorded {
    pub subject: Option<Pattern>,
    pub is_named_only: bool,
    pub records: Vec<(Pattern, Record)>,
    pub frame: Option<Pattern>,
    pub dynamic_frame: Option<Pattern>,
    pub target: Option<Pattern>,
    pub block_size: Option<Pattern>,
    pub wave_size: Option<Pattern>,
    pub occupancy: Occupancy,
}

impl Recorded {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let single = [
            &self.subject,
            &self.frame,
            &self.dynamic_frame,
            &self.target,
            &self.block_size,
            &self.wave_size,
        ];
        single.into_iter().flatten().chain(self.records.iter().map(|(pattern, _)| pattern))
    }
}

/// What an instruction does to an address.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Operation {
    Move,
    Upper,
    Add,
    Subtract,
    Align,
    Address,
    Compare,
    Push,
    Pop,
    Leave,
    Other,
}

#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct VectorWidth {
    pub is_scalable: bool,
    pub bits: u16,
}

/// All that a mnemonic says by itself.
#[derive(Clone, Copy, Debug)]
pub struct OpcodeFacts {
    pub operation: Operation,
    pub is_store: bool,
    pub is_transfer: bool,
    pub is_always_stack: bool,
    pub is_scalar: bool,
    /// Bytes, and whether a wider register counts instead.
    pub width: Option<(u8, bool)>,
    pub vector: VectorWidth,
    pub dependence: Dependence,
}

pub struct Tables {
    pub pointer: Globs,
    pub frame_pointers: Globs,
    pub locals: Globs,
    pub shifts: Globs,
    pub kernel: Globs,
    pub private: Globs,
    special: Globs,
    uniform: Globs,
    operations: Vec<(Globs, Operation)>,
    stores: Globs,
    transfers: Globs,
    always: Globs,
    scalar: Globs,
    packed: Globs,
    register_bytes: Vec<(Globs, u8)>,
    widths: Vec<(Globs, (u8, bool))>,
    vectors: Vec<(Globs, VectorWidth)>,
    dependences: Vec<(Globs, Dependence)>,
}

impl Facts {
    pub fn compile(written: &Analysis) -> Self {
        let rewrite = |rule: &Rewrite| {
            (Pattern::new(&rule.pattern, &rule.hint, false), Some(rule.with.clone()))
        };
        let stack = &written.stack;
        Facts {
            alignment: written.alignment.iter().map(rewrite).collect(),
            pushes_and_pops: Globs::new(&[&*stack.pushes, &stack.pops, &stack.leaves].join(" ")),
            panic_files: Globs::new(&written.panic_files),
            written: written.clone(),
            tables: OnceLock::new(),
        }
    }

    /// Whether the instruction can save or restore registers without naming the stack pointer.
    pub fn uses_stack(&self, mnemonic: &[u8]) -> bool {
        self.pushes_and_pops.matches(&mnemonic.to_ascii_lowercase())
    }

    pub fn has_threads(&self) -> bool {
        !self.written.divergence.kernel.trim().is_empty()
    }

    pub fn has_stack(&self) -> bool {
        !self.written.stack.pointer.trim().is_empty()
    }

    /// Whether the mnemonics alone tell the accesses to the frame, as no pointer to it is known.
    pub fn has_only_stack_instructions(&self) -> bool {
        !self.has_stack() && !self.written.stack.always.trim().is_empty()
    }

    pub fn recorded(&self) -> Recorded {
        let Analysis { resources, occupancy, .. } = &self.written;
        let pattern = |written: &Option<String>| Some(Pattern::new(written.as_ref()?, "", false));
        let record = |rule: &Record| (Pattern::new(&rule.pattern, &rule.hint, false), rule.clone());
        Recorded {
            subject: pattern(&resources.subject),
            is_named_only: resources.named_only.unwrap_or(false),
            records: resources.records.iter().map(record).collect(),
            frame: pattern(&resources.frame),
            dynamic_frame: pattern(&resources.dynamic_frame),
            target: pattern(&occupancy.target),
            block_size: pattern(&occupancy.block_size),
            wave_size: pattern(&occupancy.wave_size),
            occupancy: occupancy.clone(),
        }
    }

    pub fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| Tables::new(&self.written))
    }
}

impl Tables {
    fn new(written: &Analysis) -> Self {
        let (stack, divergence) = (&written.stack, &written.divergence);
        let operations = [
            (&stack.moves, Operation::Move),
            (&stack.uppers, Operation::Upper),
            (&stack.adds, Operation::Add),
            (&stack.subtracts, Operation::Subtract),
            (&stack.aligns, Operation::Align),
            (&stack.addresses, Operation::Address),
            (&stack.compares, Operation::Compare),
            (&stack.pushes, Operation::Push),
            (&stack.pops, Operation::Pop),
            (&stack.leaves, Operation::Leave),
        ];
        let vectors = written.vectors.iter();
        Tables {
            pointer: Globs::new(&stack.pointer),
            frame_pointers: Globs::new(&stack.frame_pointers),
            locals: Globs::new(&stack.locals),
            shifts: Globs::new(&stack.shifts),
            kernel: Globs::new(&divergence.kernel),
            private: Globs::new(&divergence.private),
            special: Globs::new(&divergence.special),
            uniform: Globs::new(&divergence.uniform),
            operations: table(operations.into_iter()),
            stores: Globs::new(&stack.stores),
            transfers: Globs::new(&stack.transfers),
            always: Globs::new(&stack.always),
            scalar: Globs::new(&written.scalar),
            packed: Globs::new(&written.packed),
            register_bytes: table(written.register_bytes.iter().map(|(names, &n)| (names, n))),
            widths: table(written.widths.iter().map(|w| (&w.names, (w.bytes, w.at_least)))),
            vectors: table(
                vectors.map(|v| (&v.names, VectorWidth { is_scalable: v.scalable, bits: v.bits })),
            ),
            dependences: table(divergence.instructions.iter().map(|i| (&i.names, i.result))),
        }
    }

    /// A pattern may match the whole mnemonic, or the part before its first dot.
    pub fn opcode(&self, mnemonic: &[u8]) -> OpcodeFacts {
        let base = mnemonic.split(|&byte| byte == b'.').next().unwrap_or_default();
        let names = [mnemonic, base];
        let is = |globs: &Globs| names.iter().any(|name| globs.matches(name));
        OpcodeFacts {
            operation: first(&self.operations, &names).unwrap_or(Operation::Other),
            is_store: is(&self.stores),
            is_transfer: is(&self.transfers),
            is_always_stack: is(&self.always),
            is_scalar: is(&self.scalar) && !is(&self.packed),
            width: first(&self.widths, &names),
            vector: self.vector(mnemonic),
            dependence: first(&self.dependences, &names).unwrap_or_default(),
        }
    }

    pub fn register_bytes(&self, prefix_or_name: &str) -> Option<u8> {
        first(&self.register_bytes, &[prefix_or_name.as_bytes()])
    }

    /// The bytes that a keyword or a type stands for.
    pub fn width(&self, word: &[u8]) -> Option<u8> {
        first(&self.widths, &[word]).filter(|(_, at_least)| !at_least).map(|(bytes, _)| bytes)
    }

    pub fn vector(&self, name: &[u8]) -> VectorWidth {
        first(&self.vectors, &[name]).unwrap_or_default()
    }

    pub fn differs_by_thread(&self, word: &[u8]) -> bool {
        self.special.matches(word) && !self.uniform.matches(word)
    }
}

fn table<'w, T>(rows: impl Iterator<Item = (&'w String, T)>) -> Vec<(Globs, T)> {
    rows.map(|(names, value)| (Globs::new(names), value)).collect()
}

fn first<T: Copy>(table: &[(Globs, T)], names: &[&[u8]]) -> Option<T> {
    let found = table.iter().find(|(globs, _)| names.iter().any(|name| globs.matches(name)));
    found.map(|&(_, value)| value)
}
