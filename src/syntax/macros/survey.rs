//! Reads a whole source file twice: for what it defines, and then for what it mentions.

use super::definitions::{self, Bodies, Definitions, split_define, words};
use super::statements::{Statement, Statements, first_word};
use super::uses::{Lexed, flow_to_label};
use super::{Macros, Name, Role, function_name, is_preprocessor_line, unqualified};
use crate::ir::{Refusal, Token, TokenKind};
use crate::rules::Dialect;
use crate::rules::convention::function_key;
use crate::rules::glob::Globs;
use crate::rules::macros::{Keyword, Keywords};
use crate::rules::schema::Flow;
use crate::syntax::scan::{Raw, RawKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::Range;

/// With more ways to paste a name than this, any name is taken to be pasted.
const MAX_PASTED: usize = 256;

/// What the first reading finds, beside the names.
#[derive(Default)]
struct Found<'t> {
    bodies: Bodies<'t>,
    pasted: BTreeSet<String>,
    /// The lines of each arm of a conditional.
    arms: Vec<Range<u32>>,
    /// For each open conditional, its first line and its current arm.
    open: Vec<(u32, usize)>,
    /// The outermost macro whose body is being read.
    current: &'t [u8],
    /// How many more mnemonics are in lower case than in upper case.
    lower_case_lead: i64,
}

type Names = FxHashMap<Box<[u8]>, Name>;

fn entry<'n>(names: &'n mut Names, word: &[u8]) -> &'n mut Name {
    names.entry(unqualified(word).into()).or_default()
}

impl Macros {
    /// Also gives the statements of `text`, each with its role.
    pub fn survey(
        dialect: &Dialect,
        keywords: Keywords,
        text: &[u8],
    ) -> Result<(Self, Vec<(Raw, Role)>), Refusal> {
        let mut macros = Macros {
            is_preprocessed: text.split(|&byte| byte == b'\n').any(is_preprocessor_line),
            has_other_platform: words(text).any(|word| keywords.other_platform.matches(word)),
            has_other_machine: words(text).any(|word| keywords.other_machine.matches(word)),
            keywords,
            is_lower_case: false,
            definitions: Definitions::default(),
            names: Names::default(),
            pasted: Globs::default(),
            shared_numbers: FxHashSet::default(),
            are_used: false,
            defining_lines: Vec::new(),
            conditionals: Vec::new(),
            doubtful_callees: Vec::new(),
            symbols: Vec::new(),
        };
        let mut statements = Statements::new(&macros, dialect, text, 1);
        let all: Vec<Statement> = statements.by_ref().collect();
        if let Some(line) = statements.scanner.open_string {
            return Err(Refusal::StringRunsOn(line));
        }
        let mut found = Found::default();
        for statement in &all {
            macros.follow_conditionals(statement, &mut found);
            macros.note_definition(dialect, text, statement, &mut found);
        }
        macros.conditionals.extend(found.open.iter().map(|&(first, _)| first..u32::MAX));
        macros.is_lower_case = found.lower_case_lead > 0;
        macros.definitions = Definitions::new(dialect, &macros.keywords, &found.bodies, |word| {
            macros.is_symbol(word) || dialect.labels.local.matches(word)
        });
        let pasted = Vec::from_iter(found.pasted);
        macros.pasted =
            Globs::new(&if pasted.len() > MAX_PASTED { "*".into() } else { pasted.join(" ") });

        let statements: Vec<(Raw, Role)> = macros.statements(dialect, text, 1).collect();
        for statement in &statements {
            macros.note_mentions(dialect, text, statement, &found.arms);
        }
        macros.note_entries(text, &statements);
        macros.share_numbers_of_macros(&found.bodies);
        macros.conclude(dialect, &found.arms);
        Ok((macros, statements))
    }

    fn follow_conditionals(&mut self, &Statement { raw, role, .. }: &Statement, found: &mut Found) {
        let mut first = raw.line;
        if matches!(role, Role::ElseIf | Role::Else | Role::EndIf) {
            // One whose start is not in the text is taken to start with the text.
            first = found.open.pop().map_or(1, |(first, arm)| {
                found.arms[arm].end = raw.line;
                first
            });
        }
        match role {
            Role::EndIf => self.conditionals.push(first..raw.line),
            Role::If | Role::ElseIf | Role::Else => {
                self.conditionals.extend((role != Role::If).then_some(first..raw.line));
                found.open.push((first, found.arms.len()));
                found.arms.push(raw.line..u32::MAX);
            }
            _ => {}
        }
    }

    fn note_definition<'t>(
        &mut self,
        dialect: &Dialect,
        text: &'t [u8],
        &Statement { raw, role, keyword }: &Statement,
        found: &mut Found<'t>,
    ) {
        let (head, operands) = (&text[raw.start..raw.word_end], &text[raw.word_end..raw.end]);
        let (whole, directive) = (&text[raw.start..raw.end], dialect.directives.get(head));
        let place = (raw.line, found.open.last().map(|&(_, arm)| arm));
        match (keyword, raw.kind) {
            (_, RawKind::Comment) => return,
            (Some(Keyword::Define), _) => {
                let (name, parameters, body) = split_define(operands);
                found.bodies.words.push((name, without_comment(body), parameters.is_some()));
                let parameters = parameters.unwrap_or_default();
                found.pasted.extend(definitions::pasted_by_preprocessor(parameters, body));
            }
            (Some(Keyword::Macro), _) => {
                found.current = first_word(operands.trim_ascii_start()).0;
                found.bodies.statements.push((found.current, b""));
            }
            // Included code may name any label of this file, and define any that it names.
            (Some(Keyword::Include), _) if is_assembly(operands) => {
                found.pasted.insert("*".into());
            }
            (Some(Keyword::EndMacro), _) => found.current = b"",
            (Some(Keyword::Alias), _) => found.bodies.aliases.push(head),
            (_, RawKind::Assignment) => {
                found.bodies.words.push((head, &operands.trim_ascii_start()[1..], false));
            }
            (_, RawKind::Directive) if directive.define => {
                let (name, value) = first_word(operands.trim_ascii_start());
                // What follows a second comma is an alignment.
                let value = value.split(|&byte| byte == b',').nth(1).unwrap_or_default();
                found.bodies.words.push((name, value, false));
            }
            _ => {}
        }
        match (role, raw.kind) {
            (Role::Plain, RawKind::Label) => entry(&mut self.names, head).definitions.push(place),
            (Role::Start { .. }, _) => {
                let name = entry(&mut self.names, first_word(function_name(whole)).0);
                name.definitions.push(place);
                name.is_declared = true;
            }
            (Role::Plain, RawKind::Directive) if directive.preamble => {
                words(operands).for_each(|word| entry(&mut self.names, word).is_declared = true);
            }
            // It changes how macros are read, as `.altmacro` does.
            (Role::Plain, RawKind::Directive) if directive.source => {
                found.pasted.insert("*".into());
            }
            (Role::Plain, RawKind::Instruction) if definitions::is_mnemonic(dialect, head) => {
                found.lower_case_lead += if head[0].is_ascii_uppercase() { -1 } else { 1 };
            }
            (Role::Definition | Role::Use, _) if keyword != Some(Keyword::Define) => {
                found.pasted.extend(definitions::pasted_by_assembler(whole));
                if !found.current.is_empty() && keyword != Some(Keyword::Macro) {
                    found.bodies.statements.push((found.current, whole));
                }
            }
            _ => {}
        }
        if matches!(role, Role::Definition | Role::Include)
            || directive.define
            || raw.kind == RawKind::Assignment
        {
            self.defining_lines.push(raw.line);
        }
    }

    fn note_mentions(
        &mut self,
        dialect: &Dialect,
        text: &[u8],
        (raw, role): &(Raw, Role),
        arms: &[Range<u32>],
    ) {
        let whole = &text[raw.start..raw.end];
        let directive = dialect.directives.get(&text[raw.start..raw.word_end]);
        match (*role, raw.kind) {
            (Role::Plain, RawKind::Comment | RawKind::Label) => {}
            (Role::Plain, _) if directive.preamble || directive.function_end => {}
            (Role::Plain, _) => {
                let Lexed { head, arguments } = self.lex(dialect, text, raw);
                let is_jump = flow_to_label(dialect, head).is_some_and(|flow| flow != Flow::Call);
                let is_name = |kind| matches!(kind, TokenKind::Word | TokenKind::Ambiguous(_));
                for token in arguments.iter().filter(|token| is_name(token.kind)) {
                    let name = entry(&mut self.names, token.text);
                    name.lines = if name.uses == 0 { raw.line } else { name.lines.start }..raw.line;
                    (name.uses, name.jumps) = (name.uses + 1, name.jumps + u32::from(is_jump));
                    self.note_prefix(token.text);
                }
                for token in arguments.iter().filter(|token| token.kind == TokenKind::Number) {
                    self.note_number(token.text, raw.line, arms);
                }
                // A macro in a table, as in `.long CASE(3)`, may make the name of a label.
                let is_call = |pair: &[Token]| pair[0].is_word() && pair[1].is(b'(');
                self.are_used |= raw.kind != RawKind::Instruction
                    && (arguments.windows(2).any(is_call) || self.definitions.is_in(whole));
            }
            (Role::Start { .. } | Role::End { .. } | Role::Include, _) => {}
            (role, _) => {
                self.are_used |= role == Role::Use;
                if role == Role::Use {
                    self.shared_numbers.extend(numeric_targets(whole).map(Box::from));
                }
                for word in words(whole).chain(self.wrapped_labels(whole)) {
                    let name = entry(&mut self.names, word);
                    // An aside may export a function, but does not call it.
                    match role == Role::Aside && !dialect.labels.local.matches(word) {
                        true => name.is_declared = true,
                        false => name.is_in_macro = true,
                    }
                }
            }
        }
    }

    /// A wrapper may put an underscore before its name, so that `_f` means `ENTRY(f)`.
    fn note_prefix(&mut self, word: &[u8]) {
        let is_defined = |word| self.name(word).is_some_and(|name| !name.definitions.is_empty());
        if let Some(bare) = word.strip_prefix(b"_")
            && is_defined(bare)
            && !is_defined(word)
        {
            entry(&mut self.names, bare).is_in_macro = true;
            entry(&mut self.names, word).is_in_macro = true;
        }
    }

    /// Marks the symbols that control may reach from an entry just above them.
    fn note_entries(&mut self, text: &[u8], statements: &[(Raw, Role)]) {
        // What has stood since the last instruction.
        let (mut has_macro, mut has_wrapper, mut has_label) = (false, false, false);
        for (raw, role) in statements {
            match (role, raw.kind) {
                (Role::Use, _) => has_macro = true,
                (Role::Start { .. }, _) => {
                    let word = first_word(function_name(&text[raw.start..raw.end])).0;
                    entry(&mut self.names, word).follows_macro |=
                        has_macro || has_wrapper || has_label;
                    has_wrapper = true;
                }
                (Role::Plain, RawKind::Label) => {
                    let name = entry(&mut self.names, &text[raw.start..raw.word_end]);
                    name.follows_macro |= has_macro || has_wrapper && name.is_declared;
                    has_label |= name.uses > 0;
                }
                (Role::Plain, RawKind::Instruction) => {
                    (has_macro, has_wrapper, has_label) = (false, false, false);
                }
                _ => {}
            }
        }
    }

    /// A `1f` in a macro may lead to the `1:` of any function, unless that macro has a `1:` too.
    fn share_numbers_of_macros(&mut self, bodies: &Bodies) {
        let defines = bodies.words.iter().map(|&(name, body, _)| (name, body));
        let all = defines.chain(bodies.statements.iter().copied());
        let labels = |(name, body)| numeric_labels(body).map(move |digits| (name, digits));
        let own: FxHashSet<(&[u8], &[u8])> = all.clone().flat_map(labels).collect();
        for (name, body) in all {
            let others = numeric_targets(body).filter(|&digits| !own.contains(&(name, digits)));
            self.shared_numbers.extend(others.map(Box::from));
        }
    }

    /// Without the arm that holds a `1:`, a `1f` outside that arm means another label, which may be
    /// in any function.
    fn note_number(&mut self, word: &[u8], line: u32, arms: &[Range<u32>]) {
        let [digits @ .., direction @ (b'f' | b'b')] = word else { return };
        let Some(Name { definitions, .. }) = self.names.get(digits) else { return };
        // One on the same line stands under the same conditions, and may be on either side.
        let nearest = match direction {
            b'f' => definitions.get(definitions.partition_point(|&(own, _)| own <= line)),
            _ => definitions[..definitions.partition_point(|&(own, _)| own < line)].last(),
        };
        if nearest.and_then(|&(_, arm)| arm).is_some_and(|arm| !arms[arm].contains(&line)) {
            self.shared_numbers.insert(digits.into());
        }
    }

    /// Each label such as `L(loop)` in a text.
    fn wrapped_labels<'t>(&self, text: &'t [u8]) -> Vec<&'t [u8]> {
        let label = |word: &'t [u8]| {
            let rest = &text[word.as_ptr().addr() - text.as_ptr().addr()..];
            let inner = first_word(rest[word.len()..].strip_prefix(b"(")?).0;
            rest.get(..word.len() + inner.len() + 2)
        };
        words(text).filter(|word| self.keywords.labels.matches(word)).filter_map(label).collect()
    }

    /// Draws what follows from all the mentions.
    fn conclude(&mut self, dialect: &Dialect, arms: &[Range<u32>]) {
        let is_wrapped = |word: &[u8]| word.ends_with(b")");
        let is_local = |word: &[u8]| dialect.labels.local.matches(word);
        // `L(loop)` and `.Lloop` may be one label, and then one of them seems to be missing.
        let mut all = self.names.iter();
        if self.names.keys().any(|word| is_wrapped(word))
            && all.any(|(word, name)| {
                (is_local(word) || is_wrapped(word)) && name.uses > 0 && name.definitions.is_empty()
            })
        {
            self.pasted = Globs::new("*");
        }
        let mut lines = FxHashSet::default();
        for (word, name) in &self.names {
            let (key, may_be_named) = (function_key(word), self.may_name(word));
            let covers_uses = |&(_, arm): &(u32, Option<usize>)| {
                arm.is_none_or(|arm| {
                    arms[arm].start <= name.lines.start && name.lines.end <= arms[arm].end
                })
            };
            let is_doubtful = match &name.definitions[..] {
                [] => may_be_named || is_local(word),
                [only] => may_be_named || !covers_uses(only),
                _ => true,
            };
            self.doubtful_callees.extend((is_doubtful && name.uses > 0).then_some(key));
            let is_defined = !name.definitions.is_empty() || self.definitions.is_constant(word);
            self.symbols.extend(is_defined.then_some(key));
            if may_be_named && is_local(word) {
                lines.extend(name.definitions.iter().map(|&(line, _)| line));
            }
        }
        self.defining_lines.extend(lines);
    }
}

fn without_comment(body: &[u8]) -> &[u8] {
    let start = body.windows(2).position(|signs| matches!(signs, b"//" | b"/*"));
    let ends_body = |&start: &usize| match &body[start..] {
        [b'/', b'/', rest @ ..] => !rest.contains(&b'\n'),
        rest => memchr::memmem::find(rest, b"*/").is_some_and(|end| end + 2 == rest.len()),
    };
    &body[..start.filter(ends_body).unwrap_or(body.len())]
}

/// Whether the operand of an `#include` names an assembly file.
fn is_assembly(operands: &[u8]) -> bool {
    words(operands).any(|word| matches!(word, [.., b'.', b's' | b'S']))
}

/// The `1` of each `1f` and `1b` in a text.
fn numeric_targets(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).filter_map(|word| match word {
        [digits @ .., b'f' | b'b'] if digits.iter().all(u8::is_ascii_digit) => Some(digits),
        _ => None,
    })
}

/// The `1` of each `1:` in a text.
fn numeric_labels(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let before_colons = text.split_inclusive(|&byte| byte == b':').filter(|it| it.ends_with(b":"));
    before_colons.filter_map(|piece| words(piece).last()).filter(|word| word[0].is_ascii_digit())
}
