//! A short cut for the lines that most of a text consists of. It writes what the long way would.

use super::names::{LabelText, Names, UPWARDS};
use super::statement::MNEMONIC_WIDTH;
use super::{Line, Named, Rendered};
use crate::bytes::{Short, Window, lacks_capitals};
use crate::effects::{Access, VARIABLE};
use crate::naming::{Name, Words};
use crate::rules::registers::Registers;
use crate::syntax::{Kind, Space, Statement, Token, TokenKind};

/// So many bytes are added to the text at once, which spares each token the check for room.
const ROOM: usize = 160;
const WORD_BYTES: usize = 16;
/// No token but a symbol takes more, with the blank before it.
const TOKEN_BYTES: usize = 1 + WORD_BYTES + size_of::<Name>() + UPWARDS.len();

/// All that it needs, at hand.
pub struct Usual<'a> {
    words: Words<'a>,
    source: &'a [u8],
    statements: &'a [Statement],
    is_noted: &'a [bool],
    tokens: &'a [Token],
    labels: &'a [LabelText],
    label_prefix: Option<Short<WORD_BYTES>>,
    machine: &'a Registers,
    variables: &'a [u16],
    openings: &'a [Short<16>],
    names: &'a [Name],
    access_of_token: &'a [u32],
    accesses: &'a [Access],
    /// Empty if every register must go the long way.
    value_of_access: &'a [u32],
    /// Statements in lower scopes are not indented.
    least_scope: u32,
    has_directives: bool,
    ignores_case: bool,
}

/// Where the long way must go on.
pub enum Stop {
    /// Before the statement.
    Before,
    /// At this token of it, which may be its end. The blanks before the token are not written.
    Within(usize),
}

impl<'a> Usual<'a> {
    pub fn new(named: &'a Named, names: &'a Names, is_noted: &'a [bool]) -> Self {
        let (body, dialect) = (named.words.body, named.words.dialect);
        let registers = named.registers.as_ref().filter(|_| !names.has_groups);
        Usual {
            words: named.words,
            source: body.text,
            statements: &body.statements,
            is_noted,
            tokens: &body.tokens,
            labels: &names.of_label,
            label_prefix: Short::joined(&[dialect.labels.prefix.as_bytes()]),
            machine: &dialect.registers,
            variables: &body.variables,
            openings: &names.openings,
            names: &names.of_value,
            access_of_token: &names.access_of_token,
            accesses: &named.code.accesses,
            value_of_access: registers.map_or(&[], |registers| &registers.values.of_access),
            least_scope: dialect.syntax.blocks.into(),
            has_directives: !dialect.syntax.blocks,
            ignores_case: dialect.syntax.ignore_case,
        }
    }

    /// Writes statements from `first` on while they are usual, and gives the one that it stopped at.
    #[inline(never)]
    pub fn write(&self, first: usize, out: &mut Rendered) -> (usize, Stop) {
        let rest = self.statements[first..].iter().zip(&self.is_noted[first..]);
        for (index, (statement, &is_noted)) in (first..).zip(rest) {
            let start = out.text.len();
            out.text.extend_from_slice(&[b'\t'; ROOM]);
            let Some(room) = out.text.last_chunk_mut::<ROOM>() else {
                return (index, Stop::Before);
            };
            let (length, stop) = if statement.kind == Kind::Label {
                let label = &self.labels[self.tokens[statement.head as usize].value as usize];
                if label.is_unused {
                    out.text.truncate(start);
                    continue;
                }
                match self.label(label, index, room) {
                    Some(length) => {
                        room[length] = b':';
                        (length + 1, None)
                    }
                    None => (0, Some(Stop::Before)),
                }
            } else if let Some((mnemonic, length)) = self.mnemonic(statement) {
                room[1..][..mnemonic.len()].copy_from_slice(mnemonic);
                let (length, next) = self.operands((index, statement), room, 1 + length);
                (
                    length,
                    (is_noted || next < statement.tokens.end as usize)
                        .then_some(Stop::Within(next)),
                )
            } else {
                (0, Some(Stop::Before))
            };
            if let Some(stop) = stop {
                out.text.truncate(start + length);
                return (index, stop);
            }
            room[length] = b'\n';
            out.text.truncate(start + length + 1);
            let (note, source_line, kind) =
                ((start + length) as u32, statement.line, statement.kind);
            out.lines.push(Line { end: note + 1, note, source_line, kind });
        }
        (self.statements.len(), Stop::Before)
    }

    /// Gives how many bytes of `room` it has taken, in statement `index`.
    #[inline(always)]
    fn label(&self, label: &LabelText, index: usize, room: &mut [u8]) -> Option<usize> {
        let mut length = self.label_prefix.as_ref().filter(|_| !label.name.is_empty())?.write(room);
        length += label.name.write(&mut room[length..]);
        room[length..][..UPWARDS.len()].copy_from_slice(UPWARDS);
        Some(length + UPWARDS.len() * usize::from(index > label.last_above as usize))
    }

    /// The text from its first word on and that word's length, if the statement starts as usual.
    #[inline(always)]
    fn mnemonic(&self, statement: &Statement) -> Option<(&'a [u8; Window::BYTES], usize)> {
        let is_usual = match statement.kind {
            Kind::Instruction => statement.scope >= self.least_scope,
            Kind::Directive => {
                let directive = &statement.directive;
                self.has_directives
                    && statement.optional.is_none()
                    && !directive.define
                    && directive.section.is_none()
            }
            _ => false,
        };
        let head = self.tokens.get(statement.head as usize)?;
        let (text, length) =
            (self.source.get(head.span.start as usize..)?.first_chunk()?, head.span.range().len());
        let is_as_written = !self.ignores_case || lacks_capitals(text, length);
        (is_usual
            && statement.head == statement.tokens.start
            && length <= Window::BYTES
            && is_as_written)
            .then_some((text, length))
    }

    /// Gives how much of `room` is then taken, and the first token that it left.
    #[inline(always)]
    fn operands(
        &self,
        (index, statement): (usize, &Statement),
        room: &mut [u8; ROOM],
        mut length: usize,
    ) -> (usize, usize) {
        let range = statement.head as usize + 1..statement.tokens.end as usize;
        let (mut at, tokens) = (range.start, &self.tokens[range.clone()]);
        let Some(first) = tokens.first() else { return (length, at) };
        // Where the token before ends; the first operand may have more blanks than its own.
        let mut end = length;
        if statement.kind == Kind::Instruction && !first.is(b';') {
            room[length..][..MNEMONIC_WIDTH].fill(b' ');
            length =
                (length + 1).max(1 + MNEMONIC_WIDTH) - usize::from(first.space == Space::Blank);
        }
        for (token, &access) in tokens.iter().zip(&self.access_of_token[range]) {
            if length > ROOM - TOKEN_BYTES || token.space == Space::Newline {
                break;
            }
            room[length] = b' ';
            length += usize::from(token.space == Space::Blank);
            room[length] = token.sign;
            length += match token.sign {
                0 => match self.word(index, token, access as usize, &mut room[length..]) {
                    Some(written) => written,
                    None => break,
                },
                _ => 1,
            };
            (at, end) = (at + 1, length);
        }
        (end, at)
    }

    /// Gives how many bytes of `room` it has taken.
    #[inline(always)]
    fn word(&self, index: usize, token: &Token, access: usize, room: &mut [u8]) -> Option<usize> {
        let (opening, name) = match token.kind {
            TokenKind::Register => {
                let name = self.names.get(*self.value_of_access.get(access)? as usize)?;
                (self.machine.opening(self.accesses.get(access)?.register, name.is_empty())?, name)
            }
            TokenKind::Number => {
                let spelled: &[u8; WORD_BYTES] =
                    self.source.get(token.span.start as usize..)?.first_chunk()?;
                room[..WORD_BYTES].copy_from_slice(spelled);
                return Some(token.span.range().len()).filter(|&length| length <= WORD_BYTES);
            }
            TokenKind::Fixed => {
                return Some(self.machine.opening(token.value as u16, true)?.write(room));
            }
            TokenKind::Label => {
                return self.label(self.labels.get(token.value as usize)?, index, room);
            }
            TokenKind::Word => {
                let word = self.words.canonical(token);
                room.get_mut(..=word.len())?[..word.len()].copy_from_slice(word);
                return Some(word.len());
            }
            TokenKind::Variable if self.accesses.get(access)?.register == VARIABLE => {
                let name = self.names.get(*self.value_of_access.get(access)? as usize)?;
                let lane = self.accesses[access].lane - self.machine.lane_count();
                (self.openings.get(usize::from(self.variables[lane as usize]))?, name)
            }
            _ => return None,
        };
        let length = opening.write(room);
        Some(length + name.write(&mut room[length..]))
    }
}
