//! How a statement is printed, whatever its names.
//!
//! ```text
//! movl 8(%rdi),%ecx        movl    NUMBER(OPERAND), OPERAND
//! ```
//!
//! All instructions of one form share a template, so spacing is worked out once for each form.

use crate::bytes::CHUNK;
use tinyvec::ArrayVec;

/// A statement as it is printed, with a gap for each part that its shape does not decide.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// The last ends in `Gap::End`.
    pub elements: Vec<Element>,
    /// It is a copy, whose source gets a mark if the result takes over its name.
    pub is_copy: bool,
    /// It has an operand that no `Gap::Operand` stands for, and that may need a note.
    pub has_other_operands: bool,
}

/// Some text, and the gap after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    pub text: ArrayVec<[u8; CHUNK]>,
    /// The token that the gap belongs to, counted from the first of the statement.
    pub token: u32,
    pub gap: Gap,
}

/// What is printed after an element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    /// The value of the instruction's operand with this index.
    Operand(u32),
    /// The values of that operand and of those after it that share its token.
    Group(u32),
    /// A token that is printed as it is spelled.
    Number,
    /// A prefix or a register's suffix, which is printed in lower case where case does not matter.
    Folded,
    /// Any other token: a symbol, a label, a string or a comment.
    Name,
    /// The input goes on in a new line here.
    LineBreak,
    /// The blanks after a mnemonic, whose number depends on the names before it.
    Column,
    /// The address of a stack slot starts or ends here.
    SlotStart,
    SlotEnd,
    /// The text goes on in the next element.
    Continued,
    End,
}
