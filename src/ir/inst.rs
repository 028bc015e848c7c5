//! The layer of the IR that is analysed: instructions and their register operands.

use super::{Form, InstId, LabelId, OperandId, StatementId, TokenId};
use crate::ids::{Id, IdRange};
use crate::rules::convention::FunctionKey;
use crate::rules::instructions::{Condition, Opcode};
use crate::rules::lanes::{LaneSet, NARROW, WIDE};
use crate::rules::registers::RegisterId;
use crate::rules::schema::Flow;
use typed_index_collections::TiSlice;

/// One use of a register by an instruction: a read, a write, or both.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The register's first lane.
    pub lane: u32,
    /// How many lanes it reads, from that one on.
    pub reads: u8,
    /// How many it writes. `movl` to `%eax` writes more than `%eax` has.
    pub writes: u8,
    /// `None` for a virtual register.
    pub register: Option<RegisterId>,
    /// `None` if the text does not spell it. The registers of a group share one token.
    pub token: Option<TokenId>,
    pub kind: OperandKind,
    /// Other code may find its value in this very register, as an argument or a result.
    pub is_exposed: bool,
    /// What it writes may still be in the register when the function leaves.
    pub reaches_exit: bool,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum OperandKind {
    Plain,
    /// The value must keep its register.
    Pinned,
    /// A source whose value does not matter, as in `xor %eax, %eax`. It takes the result's name.
    Undef,
    /// A write that counts as a read too, but only since the threads that do not run keep their value.
    Masked,
    /// It uses only the low half of a thread's register. A write keeps the other half, and so counts
    /// as a read too, until `flow::threads` finds that nothing needs that half.
    Half,
    /// A callee-saved register as the function leaves, which must hold the caller's value.
    Restore,
}

impl Operand {
    /// A plain operand that the text does not spell.
    pub fn new(register: Option<RegisterId>, lane: u32, reads: u8, writes: u8) -> Self {
        let (token, kind) = (None, OperandKind::Plain);
        Operand {
            lane,
            reads,
            writes,
            register,
            token,
            kind,
            is_exposed: false,
            reaches_exit: false,
        }
    }

    /// How many lanes it takes as sources, and does not merely leave in part as they are.
    pub fn sources(&self) -> u8 {
        if self.kind == OperandKind::Half && self.writes > 0 { 0 } else { self.reads }
    }

    pub fn lanes_read<const N: usize>(&self) -> LaneSet<N> {
        LaneSet::run(self.lane, self.reads)
    }

    pub fn lanes_written<const N: usize>(&self) -> LaneSet<N> {
        LaneSet::run(self.lane, self.writes)
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Target {
    Indirect,
    /// A place that is no function's start, so that no convention holds there.
    Inside,
    Symbol(FunctionKey),
}

/// Where control goes after an instruction. All but `Next` and `Call` end a block.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Control {
    Next,
    Call(Target),
    /// To a label of the function, from where a `Resume` leads to the next instruction.
    Subroutine(LabelId),
    /// A return that only ever ends such a subroutine.
    Resume,
    Jump(LabelId),
    /// To the label or to the next instruction.
    Branch(LabelId),
    /// To the next instruction or past it. Lowering puts one before a conditional call or exit.
    Skip,
    /// An indirect jump within the function.
    Switch,
    /// An indirect jump that may be a switch or a tail call.
    Indirect,
    TailCall(Target),
    Return,
    /// Control never gets here, or never goes on.
    Stop,
    /// To code that cannot be seen from here, and that follows no convention.
    Escape,
}

impl Control {
    pub fn falls_through(self) -> bool {
        use Control::*;
        matches!(self, Next | Branch(_) | Skip | Call(_) | Subroutine(_))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Control::Call(_))
    }

    /// Whether the function may return here, or have another do so.
    pub fn leaves(self) -> bool {
        matches!(self, Control::Return | Control::TailCall(_) | Control::Indirect)
    }

    /// The label of a direct jump or branch, or of a subroutine.
    pub fn label(self) -> Option<LabelId> {
        match self {
            Control::Jump(label) | Control::Branch(label) | Control::Subroutine(label) => {
                Some(label)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst<'a> {
    /// `None` for a synthetic instruction: a `Skip`, a jump that stands for a preprocessor's
    /// conditional, or the mark that ends the code of a section or the code before data.
    pub statement: Option<StatementId>,
    pub form: &'a Form<'a>,
    pub operands: IdRange<OperandId>,
    /// Further operands, which `flow` adds to calls and returns.
    pub abi_operands: IdRange<OperandId>,
    pub control: Control,
    /// It runs only under this condition, as in an ARM `it` block. `None` for one that transfers
    /// control, whose `control` says so.
    pub condition: Option<Condition>,
    /// Its result does not depend on its sources, which are all one register.
    pub is_idiom: bool,
    /// A handler may read registers here.
    pub is_trap: bool,
    /// What `access` gives for the first 128 lanes, which is worked out once. `reads` and `writes`
    /// are empty in a dialect without a calling convention.
    pub narrow: Access<NARROW>,
}

/// The lanes that the operands of an instruction use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access<const N: usize = WIDE> {
    pub reads: LaneSet<N>,
    pub writes: LaneSet<N>,
    /// Lanes that it passes to other code, such as the arguments of a system call. The writes that
    /// reach them are exposed, but not joined into one value as by a read.
    pub passes: LaneSet<N>,
}

impl<'a> Inst<'a> {
    /// One that stands for no text.
    #[inline]
    pub fn synthetic(control: Control) -> Self {
        static EMPTY: Form = Form::empty();
        Inst {
            statement: None,
            form: &EMPTY,
            operands: IdRange::default(),
            abi_operands: IdRange::default(),
            control,
            condition: None,
            is_idiom: false,
            is_trap: false,
            narrow: Access::default(),
        }
    }

    /// `operands` are those of its function.
    #[inline]
    pub fn access<const N: usize>(&self, operands: &TiSlice<OperandId, Operand>) -> Access<N> {
        if N == NARROW {
            let Access { reads, writes, passes } = self.narrow;
            return Access {
                reads: reads.resize(),
                writes: writes.resize(),
                passes: passes.resize(),
            };
        }
        let passes = self.form.opcode.as_ref().map(|opcode| opcode.entry.passes.resize());
        let mut access = Access { passes: passes.unwrap_or_default(), ..Access::default() };
        for (operand, template) in self.operands.of(operands).iter().zip(&self.form.operands) {
            access.add(operand, template.passes);
        }
        access
    }

    /// Whether the rules do not describe it.
    pub fn is_unknown(&self) -> bool {
        self.form.opcode.is_none() && self.statement.is_some()
    }

    /// Whether it is a jump whose guard is its only condition.
    pub fn is_guarded_jump(&self) -> bool {
        let is_jump =
            |opcode: &Opcode| opcode.entry.flow == Flow::Jump && opcode.condition.is_none();
        self.form.is_guarded && self.form.opcode.as_ref().is_some_and(is_jump)
    }

    /// Whether it only marks the end of some code.
    pub fn is_end_mark(&self) -> bool {
        self.statement.is_none() && matches!(self.control, Control::Stop | Control::Escape)
    }

    /// Whether it is a call or a trap. Either may never return, and a compiler that knows so puts
    /// no code after it.
    pub fn may_not_return(&self) -> bool {
        self.control.is_call() || self.is_trap
    }

    pub fn all_operands(&self) -> impl Iterator<Item = OperandId> + Clone + use<> {
        self.operands.iter().chain(self.abi_operands.iter())
    }
}

impl<const N: usize> Access<N> {
    /// `passes` is the number of the operand's lanes that are passed.
    #[inline(always)]
    pub fn add(&mut self, operand: &Operand, passes: u8) {
        self.reads |= operand.lanes_read();
        self.writes |= operand.lanes_written();
        if passes > 0 {
            self.passes |= LaneSet::run(operand.lane, passes);
        }
    }

    /// What it reads or writes.
    pub fn mentioned(&self) -> LaneSet<N> {
        self.reads | self.writes
    }
}

/// Live ranges are made of program points. An instruction reads at one, and writes at the next.
impl InstId {
    pub fn read_point(self) -> u32 {
        2 * self.index() as u32
    }

    pub fn write_point(self) -> u32 {
        self.read_point() + 1
    }

    /// The instruction that has a program point, and whether it writes there.
    pub fn at_point(point: u32) -> (InstId, bool) {
        (InstId::from(point as usize / 2), point % 2 == 1)
    }
}
