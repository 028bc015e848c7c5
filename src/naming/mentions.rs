//! What one piece tells the rest of the file about names.

use super::content::{self, Content};
use super::demangle::is_mangled;
use crate::bytes::{NameKey, name_key};
use crate::flow::Outside;
use crate::rules::Dialect;
use crate::rules::directives::SectionKind;
use crate::syntax::{Body, Kind, Label, Piece, PieceKind, Statement, Token, TokenKind};
use rustc_hash::FxHashSet;

/// How many anchors may stand between one and the object that it goes by.
const MAX_ANCHORS: usize = 64;

/// A symbol that may be renamed.
pub struct Mention {
    pub name: Box<[u8]>,
    pub is_defined: bool,
    pub content: Option<Content>,
}

#[derive(Default)]
pub struct Mentions {
    pub symbols: Vec<Mention>,
    /// Local labels that it refers to and does not define.
    pub foreign: Vec<(NameKey, Outside)>,
    /// Names that other files can refer to, although they look local or numbered.
    pub exported: Vec<Box<[u8]>>,
    /// The local labels that it defines, each followed by a newline.
    pub labels: Vec<u8>,
    /// Counted only in a function that defines one of `symbols`.
    pub statements: usize,
}

pub fn mentions(dialect: &Dialect, piece: &Piece, body: &Body, demangle: bool) -> Mentions {
    let labels = &dialect.labels;
    let may_be_renamed =
        |name: &[u8]| demangle && is_mangled(name) || dialect.symbol_hints.any_in(name);
    let mut found = Mentions::default();
    found.labels.reserve(body.labels.iter().map(|label| label.name.range().len() + 1).sum());
    let mut define = |name: &[u8], content: Option<Content>| {
        found.symbols.push(Mention { name: name.into(), is_defined: true, content });
    };
    for (index, label) in body.labels.iter().enumerate() {
        let name = body.slice(label.name);
        let is_anchor = labels.anchors.matches(name);
        let content = match label.local {
            true if is_anchor => Some(anchor_content(body, &body.labels[index + 1..])),
            true if labels.constants.matches(name) => label_content(dialect, body, label),
            false if may_be_renamed(name) => label_content(dialect, body, label),
            true => None,
            false => continue,
        };
        if label.local && content.is_none() {
            found.labels.extend_from_slice(name);
            found.labels.push(b'\n');
        } else {
            define(name, content);
        }
    }
    let name = &*piece.name;
    let has_label = || body.labels.iter().any(|label| body.slice(label.name) == name);
    if !name.is_empty() && (labels.constants.matches(name) || may_be_renamed(name)) && !has_label()
    {
        define(name, declared_content(body, piece));
    }

    let mut seen: FxHashSet<&[u8]> = FxHashSet::default();
    for statement in body.with_names() {
        for token in body
            .operands(statement)
            .iter()
            .filter(|t| matches!(t.kind, TokenKind::Word | TokenKind::Number))
        {
            let name = body.spelling(token);
            if token.kind == TokenKind::Number {
                if let [digits @ .., b'f' | b'b'] = name
                    && labels.numeric
                    && digits.iter().all(u8::is_ascii_digit)
                {
                    found.foreign.push((name_key(digits), Outside::FromCode));
                }
            } else if labels.local.matches(name) {
                found.foreign.push((name_key(name), outside(statement)));
            } else if !matches!(name[0], b'.' | b'%') && may_be_renamed(name) && seen.insert(name) {
                found.symbols.push(Mention { name: name.into(), is_defined: false, content: None });
            }
        }
    }
    let labelled = body.labelled_directives.iter().map(|&at| &body.statements[at as usize]);
    let exports = body.with_names().chain(labelled);
    let exports = exports.filter(|s| s.directive.export || s.directive.weak);
    let names = exports.flat_map(|export| body.operands(export)).map(|token| body.spelling(token));
    found.exported.extend(
        names.filter(|name| labels.local.matches(name) || may_be_renamed(name)).map(Box::from),
    );
    if piece.kind == PieceKind::Function && found.symbols.iter().any(|symbol| symbol.is_defined) {
        found.statements = body.count_statements();
    }
    found
}

fn outside(statement: &Statement) -> Outside {
    match statement.kind {
        Kind::Instruction => Outside::FromCode,
        _ if statement.optional.is_some() => Outside::Passively,
        _ if statement.only_describes() => Outside::FromRecords,
        _ if statement.section_kind == SectionKind::Table => Outside::FromTable,
        _ => Outside::FromData,
    }
}

/// An anchor goes by the first object of its block.
fn anchor_content(body: &Body, later: &[Label]) -> Content {
    let mut near = later.iter().take(MAX_ANCHORS);
    let first = near.find(|label| body.statements[label.statement as usize].kind == Kind::Label);
    let references = first.map(|label| body.slice(label.name).into()).into_iter().collect();
    Content { references, ..Content::default() }
}

fn label_content(dialect: &Dialect, body: &Body, label: &Label) -> Option<Content> {
    let is_code_label = |token: &Token| {
        let mentioned = &body.labels[token.value as usize];
        mentioned.local && !dialect.labels.constants.matches(body.slice(mentioned.name))
    };
    let statement = &body.statements[label.statement as usize];
    if statement.kind != Kind::Label {
        let value = body.operands(statement).get(1..).unwrap_or_default();
        return content::read(body, [(statement, value)].into_iter(), is_code_label);
    }
    let mut items =
        body.data_after(label.statement).map(|data| (data, body.operands(data))).peekable();
    items.peek()?;
    content::read(body, items, is_code_label)
}

/// The initializer in a declaration such as `.global .b8 name[3] = {104, 105, 0};`.
fn declared_content(body: &Body, piece: &Piece) -> Option<Content> {
    let statement = body
        .statements
        .iter()
        .find(|s| s.directive.define)
        .filter(|_| piece.kind == PieceKind::Data)?;
    let operands = body.operands(statement);
    let value = &operands[operands.iter().position(|token| token.is(b'='))? + 1..];
    let inner = match value {
        [open, inner @ .., close, _] if open.is(b'{') && close.is(b'}') => inner,
        _ => value,
    };
    content::read(body, [(statement, inner)].into_iter(), |_| false)
}
