//! What one fragment tells the rest of the file about names.

use super::content::{self, Content};
use super::demangle::is_mangled;
use super::locations::Piece;
use super::ranks::weight_of;
use crate::bytes::{NameKey, name_key};
use crate::flow::Reference;
use crate::ids::{Id, IdRange};
use crate::ir::{Function, Label, Statement, StatementKind, Token, TokenKind};
use crate::rules::directives::SectionKind;
use crate::syntax::{Fragment, FragmentKind};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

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
    /// What tells it from its namesakes; see `ranks`. Only for a function with a mangled name.
    pub weight: u64,
}

pub fn mentions(function: &Function, fragment: &Fragment, demangle: bool) -> Mentions {
    let may_be_renamed =
        |name: &[u8]| demangle && is_mangled(name) || function.dialect.symbol_hints.any_in(name);
    let mut found = Mentions::default();
    found.add_definitions(function, fragment, may_be_renamed);
    found.add_uses(function, may_be_renamed);
    // A macro may spell any symbol, or paste it together.
    if function.hand_written.is_some() {
        found.symbols.clear();
    }
    let is_renamed = found.symbols.iter().any(|symbol| symbol.is_defined);
    if fragment.kind == FragmentKind::Function && is_renamed && is_mangled(&fragment.name) {
        let code = function.statements.iter().filter(|one| one.kind == StatementKind::Instruction);
        found.weight = code.map(|statement| weight(function, statement)).sum();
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
        // A function can declare a variable for itself, as PTX's do in shared memory.
        for statement in
            function.statements.iter().filter(|one| one.directive.define && one.scope > 0)
        {
            let mut words = function.arguments(statement).iter().filter(|token| token.is_word());
            let name = words.find(|word| word.text[0] != b'.').map(|word| word.text);
            name.into_iter()
                .filter(|name| may_be_renamed(name))
                .for_each(|name| define(name, None));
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
                    // A section's name may hold a symbol's, and is none itself.
                    (TokenKind::Word, [b'.' | b'%', ..] | [b'"', b'.', ..]) => {}
                    (TokenKind::Word, name) if may_be_renamed(name) && seen.insert(name) => {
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

/// An instruction counts with its mnemonic and its numbers, which no renaming changes.
fn weight(function: &Function, statement: &Statement) -> u64 {
    let numbers = function.arguments(statement).iter().filter(|one| one.kind == TokenKind::Number);
    let hash = xxh3_64(function.head(statement));
    weight_of(numbers.fold(hash, |hash, number| xxh3_64_with_seed(number.text, hash)))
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
        let end = statement.tokens.end;
        let value = IdRange::new(statement.head.plus(2).min(end), end);
        return content::read(function, [(statement, value)].into_iter(), is_code_label);
    }
    let mut items =
        function.data_after(label.statement).map(|data| (data, data.arguments())).peekable();
    items.peek()?;
    let content = content::read(function, items, is_code_label)?;
    Some(Content { piece: Piece::of_fragment(function), ..content })
}

/// The initializer in a declaration such as `.global .b8 name[3] = {104, 105, 0};`.
fn declared_content(function: &Function, fragment: &Fragment) -> Option<Content> {
    let definition = function.statements.iter().find(|statement| statement.directive.define);
    let statement = definition.filter(|_| fragment.kind == FragmentKind::Data)?;
    let sign = statement.arguments().iter().find(|&at| function.tokens[at].is(b'='))?;
    let value = IdRange::new(sign.plus(1), statement.tokens.end);
    let inner = match value.of(&function.tokens) {
        [open, inner @ .., close, _] if open.is(b'{') && close.is(b'}') => {
            IdRange::new(sign.plus(2), sign.plus(2 + inner.len()))
        }
        _ => value,
    };
    content::read(function, [(statement, inner)].into_iter(), |_| false)
}
