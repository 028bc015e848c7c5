//! What one fragment tells the rest of the file about names.

use super::content::{self, Content};
use super::demangle::is_mangled;
use crate::bytes::{NameKey, name_key};
use crate::flow::Reference;
use crate::ir::{Function, Label, Statement, StatementKind, Token, TokenKind};
use crate::rules::directives::SectionKind;
use crate::syntax::{Fragment, FragmentKind};
use rustc_hash::FxHashSet;

/// How many labels after an anchor are searched for the object that it is named after.
const MAX_ANCHORS: usize = 64;

/// A symbol that may be renamed.
pub struct SymbolUse {
    pub name: Box<[u8]>,
    pub is_defined: bool,
    pub content: Option<Content>,
}

#[derive(Default)]
pub struct Mentions {
    pub symbols: Vec<SymbolUse>,
    /// Local labels that it refers to and does not define.
    pub foreign: Vec<(NameKey, Reference)>,
    /// Names that other files can refer to, although they look local or numbered.
    pub exported: Vec<Box<[u8]>>,
    /// The local labels that it defines, each followed by a newline.
    pub labels: Vec<u8>,
    /// Counted only in a function that defines one of `symbols`.
    pub statements: usize,
}

pub fn mentions(function: &Function, fragment: &Fragment, demangle: bool) -> Mentions {
    let may_be_renamed =
        |name: &[u8]| demangle && is_mangled(name) || function.dialect.symbol_hints.any_in(name);
    let mut found = Mentions::default();
    found.add_definitions(function, fragment, may_be_renamed);
    found.add_uses(function, may_be_renamed);
    if fragment.kind == FragmentKind::Function
        && found.symbols.iter().any(|symbol| symbol.is_defined)
    {
        found.statements = function.statements.len();
    }
    found
}

impl Mentions {
    fn add_definitions(
        &mut self,
        function: &Function,
        fragment: &Fragment,
        may_be_renamed: impl Fn(&[u8]) -> bool,
    ) {
        let rules = &function.dialect.labels;
        self.labels.reserve(function.labels.iter().map(|label| label.name.len() + 1).sum());
        let mut define = |name: &[u8], content: Option<Content>| {
            self.symbols.push(SymbolUse { name: name.into(), is_defined: true, content });
        };
        for (index, label) in function.labels.iter().enumerate() {
            let content = match label.is_local {
                true if rules.anchors.matches(label.name) => {
                    Some(anchor_content(function, &function.labels.raw[index + 1..]))
                }
                true if rules.constants.matches(label.name) => label_content(function, label),
                false if may_be_renamed(label.name) => label_content(function, label),
                true => None,
                false => continue,
            };
            if label.is_local && content.is_none() {
                self.labels.extend_from_slice(label.name);
                self.labels.push(b'\n');
            } else {
                define(label.name, content);
            }
        }
        let name = &*fragment.name;
        let has_label = || function.labels.iter().any(|label| label.name == name);
        if !name.is_empty()
            && (rules.constants.matches(name) || may_be_renamed(name))
            && !has_label()
        {
            define(name, declared_content(function, fragment));
        }
    }

    fn add_uses(&mut self, function: &Function, may_be_renamed: impl Fn(&[u8]) -> bool) {
        let rules = &function.dialect.labels;
        let mut seen: FxHashSet<&[u8]> = FxHashSet::default();
        for statement in function.statements.iter().filter(|statement| statement.has_names) {
            let tokens = function.arguments(statement);
            for token in tokens {
                match (token.kind, token.text) {
                    (TokenKind::Number, [digits @ .., b'f' | b'b'])
                        if rules.numeric && digits.iter().all(u8::is_ascii_digit) =>
                    {
                        self.foreign.push((name_key(digits), Reference::FromCode));
                    }
                    (TokenKind::Word, name) if rules.local.matches(name) => {
                        self.foreign.push((name_key(name), reference_from(statement)));
                    }
                    (TokenKind::Word, name)
                        if !matches!(name[0], b'.' | b'%')
                            && may_be_renamed(name)
                            && seen.insert(name) =>
                    {
                        self.symbols.push(SymbolUse {
                            name: name.into(),
                            is_defined: false,
                            content: None,
                        });
                    }
                    _ => {}
                }
            }
            if statement.directive.export || statement.directive.weak {
                let names = tokens.iter().map(|token| token.text);
                let hidden = names.filter(|name| rules.local.matches(name) || may_be_renamed(name));
                self.exported.extend(hidden.map(Box::from));
            }
        }
    }
}

fn reference_from(statement: &Statement) -> Reference {
    match statement.kind {
        StatementKind::Instruction => Reference::FromCode,
        _ if statement.optional.is_some() => Reference::Passive,
        _ if statement.describes_code() => Reference::FromRecords,
        _ if statement.section_kind == SectionKind::Table => Reference::FromTable,
        _ => Reference::FromData,
    }
}

/// The content of a section anchor: a reference to the first object after it, which gives its name.
fn anchor_content(function: &Function, later: &[Label]) -> Content {
    let mut near = later.iter().take(MAX_ANCHORS);
    let first =
        near.find(|label| function.statements[label.statement].kind == StatementKind::Label);
    Content {
        references: first.map(|label| label.name.into()).into_iter().collect(),
        ..Content::default()
    }
}

fn label_content(function: &Function, label: &Label) -> Option<Content> {
    let is_code_label = |token: &Token| {
        let mentioned = token.label().map(|id| &function.labels[id]);
        mentioned.is_some_and(|label| {
            label.is_local && !function.dialect.labels.constants.matches(label.name)
        })
    };
    let statement = &function.statements[label.statement];
    if statement.kind != StatementKind::Label {
        let value = function.arguments(statement).get(1..).unwrap_or_default();
        return content::read(function, [(statement, value)].into_iter(), is_code_label);
    }
    let mut items = function
        .data_after(label.statement)
        .map(|data| (data, function.arguments(data)))
        .peekable();
    items.peek()?;
    content::read(function, items, is_code_label)
}

/// The initializer in a declaration such as `.global .b8 name[3] = {104, 105, 0};`.
fn declared_content(function: &Function, fragment: &Fragment) -> Option<Content> {
    let definition = function.statements.iter().find(|statement| statement.directive.define);
    let statement = definition.filter(|_| fragment.kind == FragmentKind::Data)?;
    let tokens = function.arguments(statement);
    let value = &tokens[tokens.iter().position(|token| token.is(b'='))? + 1..];
    let inner = match value {
        [open, inner @ .., close, _] if open.is(b'{') && close.is(b'}') => inner,
        _ => value,
    };
    content::read(function, [(statement, inner)].into_iter(), |_| false)
}
