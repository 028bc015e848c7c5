//! A read-only view of the functions, blocks and instructions of any dialect.
//!
//! What an instruction reads and writes comes from the same [`Rules`] as the canonical names, so a
//! rule file that teaches asmcanon an instruction teaches it to this parser too.
//!
//! ```
//! use asmcanon::{Input, Options, Rules};
//!
//! let ptx = "\
//! .version 8.0
//! .target sm_90
//! .entry clamp(.param .u32 n) {
//!     .reg .pred %p<2>;
//!     .reg .b32 %r<3>;
//!     ld.param.u32 %r1, [n];
//!     setp.lt.s32 %p1, %r1, 0;
//!     @%p1 bra DONE;
//!     add.s32 %r2, %r1, 1;
//! DONE:
//!     ret;
//! }
//! ";
//! let file = asmcanon::parse(&Rules::builtin(), &Options::default(), Input::from_bytes("k.ptx", ptx))?;
//! let kernel = &file.functions[0];
//! assert_eq!((file.dialect.as_str(), kernel.name.as_str()), ("ptx", "clamp"));
//! assert_eq!(kernel.blocks[0].successors, [1, 2]);
//! assert_eq!(kernel.blocks[2].labels, ["DONE"]);
//!
//! let add = &kernel.blocks[1].instructions[0];
//! assert_eq!((add.line, add.mnemonic.as_str()), (9, "add.s32"));
//! assert_eq!(add.operands, ["%r2", "%r1", "1"]);
//! assert_eq!(add.writes, ["%r2"]);
//! assert_eq!(add.reads, ["%r1"]);
//! # Ok::<(), asmcanon::Error>(())
//! ```

mod machine;
mod ssa;

use crate::pipeline::{Module, Opened, Search, pieces};
use crate::syntax::FragmentId;
use crate::{BinaryError, Error, Input, Options, Report, Result, Rules, detect};

/// The code of one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// With its variants, as in `x86+intel`.
    pub dialect: String,
    /// In the order of the input.
    pub functions: Vec<Function>,
    /// The instructions that the rules do not know, and the functions that were not understood.
    pub report: Report,
}

/// A function or a kernel.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Its symbol, as written.
    pub name: String,
    /// The entry comes first.
    pub blocks: Vec<Block>,
    /// Whether its flow of control is known. If not, all its instructions are in one block.
    pub has_graph: bool,
}

/// A basic block. An empty one joins others, as between a jump table's users and its targets.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// The labels at its start, as written.
    pub labels: Vec<String>,
    /// In the order that they run.
    pub instructions: Vec<Instruction>,
    /// Where control may go next, as ascending indices into [`Function::blocks`].
    pub successors: Vec<usize>,
}

/// One instruction.
///
/// Registers are spelled as in the text. One that the instruction only implies, as `mul` does `rdx`,
/// has no sigil. Flags, memory, an implied stack pointer, PTX's special registers and the arguments
/// that a calling convention implies are not listed.
/// In LLVM IR and SPIR-V, the registers are the function's own values.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Instruction {
    /// Counted from 1. For a binary or a disassembler's listing, it counts in the assembler text that
    /// asmcanon makes of it.
    pub line: u32,
    /// With its guard and prefixes, and with each run of white space as one blank.
    pub text: String,
    /// With its modifiers, as in `ld.global.u32`.
    pub mnemonic: String,
    /// What stands between its commas, in the order of the text.
    pub operands: Vec<String>,
    /// The registers that it may read. That includes a destination of which a part may survive.
    pub reads: Vec<String>,
    /// The registers that it may write.
    pub writes: Vec<String>,
    /// Whether the rules describe it. If not, it reads and writes every register that it names.
    pub is_known: bool,
}

/// Reads the functions of `input`. Of `options`, the dialect and the functions count.
///
/// Of a file with host and device code it reads the host's, unless the dialect is that of the device.
///
/// Fails with [`Error::NotUnderstood`] for an input that the filter would pass through.
pub fn parse(rules: &Rules, options: &Options, input: Input) -> Result<File> {
    let (dialect, functions) = (options.dialect.clone(), options.functions.clone());
    let options = &Options { dialect, functions, ..Options::default() };
    let (name, pieces) = (input.name().to_owned(), pieces(rules, options, input)?);
    let first = pieces.first().map(|piece| &piece.text.listed.dialect);
    let (search, mut all) = (Search::new(options.clone(), pieces.len() > 1), None::<File>);
    for piece in pieces.iter().filter(|piece| Some(&piece.text.listed.dialect) == first) {
        let attempt = |options: &Options| parse_text(rules, &piece.options(options), &piece.text);
        match (search.run(attempt, |_| true)?, &mut all) {
            (Some(own), Some(all)) => {
                all.functions.extend(own.functions);
                all.report.append(own.report);
            }
            (own, all @ None) => *all = own,
            (None, Some(_)) => {}
        }
    }
    search.finish()?;
    all.ok_or_else(|| BinaryError::NoDeviceCode.of(&name))
}

fn parse_text(rules: &Rules, options: &Options, text: &Input) -> Result<File> {
    let dialect = detect::dialect(rules, options.dialect.as_deref(), &[text])?;
    let module = match Module::open(dialect.as_deref(), options, text)? {
        Opened::Module(module) => module,
        Opened::AsWritten(report) => {
            let reason = report.passed_through.unwrap_or("it is blank or canonical".into());
            return Err(Error::NotUnderstood { name: text.name().to_owned(), reason });
        }
    };
    let (chosen, mut functions) = (module.chosen_functions()?, Vec::new());
    let take = |id: FragmentId, function: Function| {
        functions.push(Function { name: string(&module.layout.fragments[id].name), ..function });
    };
    let report = match &module.dialect.ssa {
        Some(rules) => module.each_body(rules, &chosen, ssa::function, take)?,
        None => module.each_function(&chosen, machine::function, take)?,
    };
    Ok(File { dialect: module.dialect.name.clone(), functions, report })
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Keeps the first of each name.
fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.filter(|name| seen.insert(name.clone())).collect()
}
