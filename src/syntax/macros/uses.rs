//! Finds the statements in which a macro may stand.
//!
//! A header can make any word stand for a register. So each word of an instruction must be known,
//! as a mnemonic, a register or a symbol of the file, or stand where no register can.

use super::definitions::{identifiers, is_mnemonic};
use super::statements::{Statement, Statements, first_word};
use super::{Macros, Role};
use crate::ids::Id;
use crate::ir::{Token, TokenId, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::instructions::Role as OperandRole;
use crate::rules::schema::Flow;
use crate::syntax::lex::{Lexer, WordMeaning};
use crate::syntax::scan::{Raw, RawKind};

/// A longer operand is taken to have a macro, which bounds the search for the context of its words.
const MAX_OPERAND_TOKENS: usize = 128;

/// Makes one word of each label such as `L(loop)` among the tokens from `first` on.
pub fn join_labels(macros: &Macros, lexer: &mut Lexer, first: TokenId) {
    let (text, tokens) = (lexer.text, lexer.tokens.raw.split_off(first.index()));
    let offset = |token: &Token| token.text.as_ptr().addr() - text.as_ptr().addr();
    let mut rest = &tokens[..];
    while let [token, later @ ..] = rest {
        rest = later;
        match later {
            [open, _, close, later @ ..]
                if open.is(b'(')
                    && close.is(b')')
                    && macros.keywords.labels.matches(token.text) =>
            {
                let whole = &text[offset(token)..offset(close) + 1];
                lexer.tokens.push(Token { text: whole, kind: TokenKind::Word, ..*token });
                (rest, lexer.has_names) = (later, true);
            }
            _ => lexer.tokens.push(*token),
        }
    }
}

/// A statement, lexed by itself.
pub(super) struct Lexed<'t> {
    pub head: &'t [u8],
    pub arguments: Vec<Token<'t>>,
}

impl Macros {
    /// The statements of `text`, whose first line is `line`, each with its role.
    pub fn statements<'t>(
        &'t self,
        dialect: &'t Dialect,
        text: &'t [u8],
        line: u32,
    ) -> impl Iterator<Item = (Raw, Role)> + 't {
        Statements::new(self, dialect, text, line)
            .map(move |statement| (statement.raw, self.role(dialect, text, &statement)))
    }

    pub(super) fn role(&self, dialect: &Dialect, text: &[u8], statement: &Statement) -> Role {
        let Statement { raw, role, .. } = statement;
        let head = &text[raw.start..raw.word_end];
        let is_use = || match raw.kind {
            RawKind::Instruction => {
                self.has_other_machine || !self.is_plain_instruction(dialect, text, raw)
            }
            RawKind::Label => !self.is_plain_label(dialect, head),
            RawKind::Directive => {
                let directive = dialect.directives.get(head);
                let mut operands = identifiers(&text[raw.word_end..raw.end]);
                let is_known = !std::ptr::eq(directive, &dialect.directives.none)
                    || self.keywords.directives.matches(&head.to_ascii_lowercase());
                directive.source
                    || !is_known
                    || self.definitions.replaces(head)
                    || !directive.string && operands.any(|word| self.definitions.has_code(word))
            }
            _ => false,
        };
        if *role == Role::Plain && is_use() { Role::Use } else { *role }
    }

    pub(super) fn lex<'t>(&self, dialect: &'t Dialect, text: &'t [u8], raw: &Raw) -> Lexed<'t> {
        let mut lexer = Lexer::new(dialect, text, false, 0);
        let first = lexer.tokens.next_key();
        let (head, arguments) = if raw.kind == RawKind::Instruction {
            let head = lexer.instruction(raw);
            (lexer.tokens[head].text, head.plus(1))
        } else {
            let is_text = dialect.directives.get(&text[raw.start..raw.word_end]).string;
            let words = if is_text { WordMeaning::Strings } else { WordMeaning::Symbols };
            lexer.arguments(raw.word_end, raw.end, words);
            (&text[raw.start..raw.word_end], first)
        };
        join_labels(self, &mut lexer, arguments);
        Lexed { head, arguments: lexer.tokens.raw.split_off(arguments.index()) }
    }

    fn is_plain_label(&self, dialect: &Dialect, label: &[u8]) -> bool {
        match first_word(label) {
            // A symbol may be a macro that adds a prefix. Its uses are then found to be macros.
            (_, []) => !(dialect.labels.is_local(label) && self.definitions.is_in(label)),
            (wrapper, rest) => {
                label.starts_with(b"\"")
                    || self.keywords.labels.matches(wrapper)
                        && !self.definitions.has_code(wrapper)
                        && !self.definitions.is_in(rest)
            }
        }
    }

    fn is_plain_instruction(&self, dialect: &Dialect, text: &[u8], raw: &Raw) -> bool {
        let Lexed { head, arguments } = self.lex(dialect, text, raw);
        let (definitions, prefix) = (&self.definitions, &text[raw.start..raw.word_end]);
        let is_plain_head = !definitions.replaces(head)
            && (self.keywords.instructions.matches(head)
                || is_mnemonic(dialect, head) && !self.is_out_of_case(head));
        let fields: Vec<&[Token]> = fields(&arguments).collect();
        let is_transfer = flow_to_label(dialect, head).is_some();
        let is_plain_field = |(position, field): (usize, &&[Token])| {
            let is_last = position + 1 == fields.len();
            let is_address = is_last && self.keywords.addresses.matches(&head.to_ascii_lowercase());
            // A constant may stand for any place in the code, as `.+8` does.
            if is_last && is_transfer && field.iter().any(|one| definitions.is_constant(one.text)) {
                return false;
            }
            let is_target = is_last
                && matches!(field, [word] | [word, _, _, ..]
                if word.text.iter().any(u8::is_ascii_lowercase))
                && is_transfer;
            field.len() <= MAX_OPERAND_TOKENS
                && (0..field.len()).all(|at| {
                    self.is_plain_token(dialect, field, at, is_address || is_target && at == 0)
                })
        };
        is_plain_head
            && (prefix == head || !definitions.replaces(prefix))
            && fields.iter().enumerate().all(is_plain_field)
    }

    fn is_out_of_case(&self, word: &[u8]) -> bool {
        self.is_lower_case && word.iter().any(u8::is_ascii_uppercase)
    }

    /// `is_symbol` says that the instruction takes a symbol in this place.
    fn is_plain_token(
        &self,
        dialect: &Dialect,
        field: &[Token],
        at: usize,
        is_symbol: bool,
    ) -> bool {
        let (token, syntax) = (&field[at], &dialect.syntax);
        let (before, after) = (&field[..at], &field[at + 1..]);
        match token.kind {
            TokenKind::Punct(sign) => return sign != b'\\',
            TokenKind::String | TokenKind::Comment => return true,
            TokenKind::Word if token.text.ends_with(b")") => {
                return self.is_plain_label(dialect, token.text);
            }
            _ if self.definitions.is_in(token.text) => return false,
            TokenKind::Word => {}
            TokenKind::Number | TokenKind::Suffix => return true,
            _ => return !self.is_out_of_case(token.text),
        }
        // What follows the last comma within brackets is an operand of its own.
        let own = before.rsplit(|token| token.is(b',')).next().unwrap_or_default();
        let is_sigil = |one: &Token| one.punct().is_some_and(|it| syntax.is(it, byte::IMMEDIATE));
        let opens_address = |tokens: &[Token]| match tokens {
            [open, base] => open.is(b'(') && (base.register().is_some() || base.is(b',')),
            _ => false,
        };
        let is_displacement = syntax.memory_bracket == b'('
            && field.windows(2).position(opens_address).is_some_and(|open| open > at);
        if is_displacement || token.text.starts_with(b"\"") {
            return true;
        }
        let is_keyword = |token: &Token| {
            !(self.is_out_of_case(token.text) && token.text.len() <= 2)
                && self.keywords.operands.matches(&token.text.to_ascii_lowercase())
        };
        let is_address =
            |one: &Token| self.keywords.addresses.matches(&one.text.to_ascii_lowercase());
        // A word before a parenthesis is a macro with arguments, or a relocation: `%lo(x)`, `f(PLT)`.
        if let [open, inner, ..] = after
            && open.is(b'(')
        {
            return is_keyword(token) && token.text.starts_with(b"%") || is_address(inner);
        }
        let is_relocated = matches!(before, [.., sign] if matches!(sign.punct(), Some(b'@' | b'=')))
            || matches!(before, [.., colon, _, again] if colon.is(b':') && again.is(b':'))
            || matches!(before, [.., word, open] if open.is(b'(') && word.text.starts_with(b"%"))
            || matches!(after, [sign, ..] if sign.is(b'@'))
            || matches!((before, after), ([.., a], [b, ..]) if a.is(b':') && b.is(b':'));
        is_symbol
            || own.iter().any(is_sigil)
            || is_relocated
            || is_keyword(token)
            || token.text == b"."
            || self.definitions.is_constant(token.text)
            || self.is_symbol(token.text)
            || field.iter().any(is_address)
    }

    /// Whether the file defines or declares `word`.
    pub(super) fn is_symbol(&self, word: &[u8]) -> bool {
        self.name(word).is_some_and(|name| name.is_declared || !name.definitions.is_empty())
    }
}

/// The operands among `tokens`, which the commas outside any brackets part.
fn fields<'a, 't>(tokens: &'a [Token<'t>]) -> impl Iterator<Item = &'a [Token<'t>]> {
    let mut depth = 0u32;
    tokens.split(move |token| {
        match token.punct() {
            Some(b'(' | b'[' | b'{') => depth += 1,
            Some(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        token.is(b',') && depth == 0
    })
}

/// The flow of a jump or a call that can name its target.
pub(super) fn flow_to_label(dialect: &Dialect, mnemonic: &[u8]) -> Option<Flow> {
    let lower = dialect.syntax.ignore_case.then(|| mnemonic.to_ascii_lowercase());
    let opcodes =
        dialect.instructions.opcodes(&dialect.registers, lower.as_deref().unwrap_or(mnemonic));
    let mut entries = opcodes.iter().map(|opcode| opcode.entry);
    let found = entries.find(|entry| {
        let mut roles = entry.signatures.iter().flat_map(|signature| {
            signature.fields.iter().map(|field| field.role).chain(signature.rest)
        });
        entry.flow != Flow::Next && roles.any(|role| role == OperandRole::Target)
    });
    found.map(|entry| entry.flow)
}
