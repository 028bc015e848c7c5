//! The calling convention, and what is known of library functions.

use super::Flaw;
use super::lanes::{LaneSet, WIDE};
use super::registers::{RegisterId, Registers};
use super::schema::{self, RuleFile, Words};
use rustc_hash::FxHashMap;
use std::num::NonZeroU64;

/// What a call does to the registers.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Callee<const N: usize = WIDE> {
    /// It may read these.
    pub reads: LaneSet<N>,
    /// It may read these, if they hold a constant.
    pub counts: LaneSet<N>,
    /// It may overwrite these.
    pub clobbers: LaneSet<N>,
    /// Of the clobbers, those that then hold a result.
    pub results: LaneSet<N>,
    /// Results that may be just what the register held before.
    pub passes: LaneSet<N>,
    /// Callee-saved registers that it uses as operands or results, against the convention.
    pub borrows: LaneSet<N>,
    pub noreturn: bool,
    pub opaque: bool,
}

#[derive(Debug, Default)]
pub struct Convention {
    /// A callee of which nothing is known.
    pub unknown: Callee,
    pub indirect: Callee,
    /// The integer and the floating-point arguments, in order.
    pub arguments: [Vec<RegisterId>; 2],
    pub always: LaneSet,
    pub saved: LaneSet,
    pub variant_saved: LaneSet,
    pub reserved: LaneSet,
    pub pinned: LaneSet,
    pub linker: LaneSet,
    pub link: LaneSet,
    pub frame: LaneSet,
    pub stack: Vec<RegisterId>,
    library: FxHashMap<FunctionKey, u32>,
    signatures: Vec<Library>,
}

#[derive(Debug)]
pub struct Library {
    pub callee: Callee,
    /// It has a convention of its own, which holds even if the file defines it.
    pub private: bool,
}

/// Stands for a function's name in tables that span a file. Never zero, so that an enum with one
/// is no larger.
pub type FunctionKey = NonZeroU64;

pub fn function_key(name: &[u8]) -> FunctionKey {
    NonZeroU64::new(xxhash_rust::xxh3::xxh3_64(name)).unwrap_or(NonZeroU64::MAX)
}

impl<const N: usize> Callee<N> {
    #[inline]
    pub fn resize<const M: usize>(&self) -> Callee<M> {
        Callee {
            reads: self.reads.resize(),
            counts: self.counts.resize(),
            clobbers: self.clobbers.resize(),
            results: self.results.resize(),
            passes: self.passes.resize(),
            borrows: self.borrows.resize(),
            noreturn: self.noreturn,
            opaque: self.opaque,
        }
    }

    /// Code that follows no convention may read and write any register.
    pub fn opaque(self) -> Self {
        Callee { opaque: true, ..self }
    }
}

impl Convention {
    /// `None` for a dialect whose calls spell their arguments.
    pub fn compile(file: &RuleFile, registers: &Registers) -> Result<Option<Self>, Flaw> {
        let written = &file.convention;
        let Some(results) = &written.results else { return Ok(None) };
        if registers.lane_count() > LaneSet::<WIDE>::LANES {
            let most = LaneSet::<WIDE>::LANES;
            return Err(Flaw::new(
                "convention",
                format!("a convention covers at most {most} lanes"),
            ));
        }
        let list = |words: &Option<Words>| registers.list(words.as_deref().unwrap_or(""));
        let lanes = |words: &Option<Words>| registers.lane_set(words.as_deref().unwrap_or(""));
        let (saved, always) = (lanes(&written.saved)?, lanes(&written.always)?);
        let unknown = Callee {
            reads: lanes(&written.integers)?
                | lanes(&written.floats)?
                | lanes(&written.hidden)?
                | always,
            counts: lanes(&written.count)?,
            clobbers: LaneSet::below(registers.lane_count()) & !saved,
            results: registers.lane_set(results)?,
            ..Callee::default()
        };
        let mut convention = Convention {
            unknown,
            indirect: Callee { reads: unknown.reads | lanes(&written.chain)?, ..unknown },
            arguments: [list(&written.integers)?, list(&written.floats)?],
            always,
            saved,
            variant_saved: lanes(&written.variant_saved)?,
            reserved: lanes(&written.reserved)?,
            pinned: lanes(&written.pinned)?,
            linker: lanes(&written.linker)?,
            link: lanes(&written.link)?,
            frame: lanes(&written.frame)?,
            stack: list(&written.stack)?,
            ..Convention::default()
        };
        let prefix = file.syntax.symbol_prefix.as_deref().unwrap_or("");
        let mut name = prefix.to_owned();
        convention.library.reserve(file.functions.iter().map(|f| f.names.len() / 6).sum());
        convention.signatures.reserve_exact(file.functions.len());
        for signature in &file.functions {
            let slots = written.float_slots.unwrap_or(0);
            let callee = convention.callee(signature, slots, registers)?;
            for word in signature.names.split_ascii_whitespace() {
                name.truncate(prefix.len());
                name.push_str(word);
                let index = convention.signatures.len() as u32;
                convention.library.entry(function_key(name.as_bytes())).or_insert(index);
            }
            let private = signature.writes.is_some() || signature.opaque;
            convention.signatures.push(Library { callee, private });
        }
        Ok(Some(convention))
    }

    fn callee(
        &self,
        signature: &schema::Signature,
        float_slots: u8,
        registers: &Registers,
    ) -> Result<Callee, Flaw> {
        let mut callee =
            Callee { noreturn: signature.noreturn, opaque: signature.opaque, ..self.unknown };
        if signature.integers.is_some() || signature.floats.is_some() {
            let mut integer_count = usize::from(signature.integers.unwrap_or(0));
            let mut float_count = usize::from(signature.floats.unwrap_or(0));
            if float_slots > 0 && float_count > 0 {
                // One sequence of slots, in any order and perhaps with padding.
                float_count += integer_count;
                integer_count = float_count * usize::from(float_slots);
            }
            let [integers, floats] = &self.arguments;
            let used = integers.iter().take(integer_count).chain(floats.iter().take(float_count));
            callee.reads = used.fold(self.always, |all, &id| all | registers[id].lane_set());
            callee.counts = LaneSet::NONE;
        }
        if let Some(reads) = &signature.reads {
            (callee.reads, callee.counts) = (registers.lane_set(reads)?, LaneSet::NONE);
        }
        if let Some(writes) = &signature.writes {
            callee.results = registers.lane_set(writes)?;
            callee.clobbers = callee.results | self.link;
        }
        Ok(callee)
    }

    pub fn library(&self, key: FunctionKey) -> Option<&Library> {
        self.library.get(&key).map(|&index| &self.signatures[index as usize])
    }
}
