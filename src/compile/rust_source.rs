//! Finds the functions in Rust source, to explain why some have no code.
//!
//! rustc compiles a generic function only for the types that it is used with, and leaves a small
//! or `#[inline]` one to its callers. This reads tokens and expands no macro, so it serves messages
//! and defaults, and never a verdict of "the same".

use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use object::{Object, ObjectSymbol};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Blocks that are nested deeper are not searched for functions.
const MAX_DEPTH: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Function {
    pub name: String,
    /// The type or the trait that it belongs to.
    pub owner: Option<String>,
    pub is_generic: bool,
    /// Another crate may be able to call it.
    pub is_public: bool,
    /// Of its tokens, so without comments and layout.
    digest: u64,
}

/// What the blocks around a function say of it.
#[derive(Clone, Default)]
struct Scope {
    owner: Option<String>,
    is_generic: bool,
    implements_trait: bool,
    depth: usize,
}

/// The functions that have a body and are not tests.
pub(crate) fn functions(text: &[u8]) -> Vec<Function> {
    let mut found = Vec::new();
    let tokens = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    tokens.into_iter().for_each(|tokens| search(tokens, &Scope::default(), &mut found));
    found
}

/// Whether rustc would miss a `main` in this text.
pub(super) fn is_library(text: &str) -> bool {
    let Ok(tokens) = text.parse::<TokenStream>() else { return false };
    let has_attribute =
        flattened(tokens.clone()).any(|word| word == "no_main" || word == "crate_type");
    let is_main = |item: &[TokenTree]| match item.iter().position(|token| is_word(token, "fn")) {
        Some(at) => item.get(at + 1).is_some_and(|name| is_word(name, "main")),
        None if has_word(item, "mod") || has_word(item, "impl") || has_word(item, "trait") => false,
        // It may come from `use`, or from a macro.
        None => flattened(item.iter().cloned().collect()).any(|word| word == "main"),
    };
    !has_attribute && !items(&Vec::from_iter(tokens)).any(is_main)
}

/// An item ends with a semicolon or a block.
fn items(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split_inclusive(|token| is_sign(token, ';') || block(token).is_some())
}

fn search(tokens: TokenStream, scope: &Scope, found: &mut Vec<Function>) {
    for item in items(&Vec::from_iter(tokens)).filter(|_| scope.depth < MAX_DEPTH) {
        let Some((body, head)) =
            item.split_last().and_then(|(last, head)| Some((block(last)?, head)))
        else {
            continue;
        };
        let is_test = |token: &TokenTree| {
            matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket
                && ["test", "cfg (test)"].contains(&&*group.stream().to_string()))
        };
        let is_keyword =
            |token: &TokenTree| ["fn", "impl", "trait", "mod"].iter().any(|it| is_word(token, it));
        let Some(start) = head.iter().position(is_keyword).filter(|_| !head.iter().any(is_test))
        else {
            continue;
        };
        let (keyword, rest) = (head[start].to_string(), &head[start + 1..]);
        let inner = Scope { depth: scope.depth + 1, ..Scope::default() };
        match (keyword.as_str(), rest) {
            ("fn", [TokenTree::Ident(name), signature @ ..]) => {
                let mut hasher = DefaultHasher::new();
                flattened(item[start..].iter().cloned().collect())
                    .for_each(|it| it.hash(&mut hasher));
                let takes_impl = signature.iter().take(1).any(|parameters| {
                    flattened(parameters.clone().into()).any(|word| word == "impl")
                });
                found.push(Function {
                    name: name.to_string(),
                    owner: scope.owner.clone(),
                    is_generic: scope.is_generic || takes_impl || has_type_parameters(signature),
                    is_public: scope.implements_trait || has_word(head, "pub"),
                    digest: hasher.finish(),
                });
            }
            ("impl", _) => {
                let (owner, is_generic) = (implemented_type(rest), has_type_parameters(rest));
                let implements_trait = has_word(rest, "for");
                search(body, &Scope { owner, is_generic, implements_trait, ..inner }, found);
            }
            ("trait", [name, ..]) => {
                search(
                    body,
                    &Scope { owner: Some(name.to_string()), is_generic: true, ..inner },
                    found,
                );
            }
            _ => search(body, &inner, found),
        }
    }
}

/// Whether `tokens` start with `<…>` that has more than lifetimes.
fn has_type_parameters(tokens: &[TokenTree]) -> bool {
    let list = tokens.windows(2).take_while(|two| !is_sign(&two[0], '>'));
    tokens.first().is_some_and(|first| is_sign(first, '<'))
        && list
            .into_iter()
            .any(|two| matches!(two[1], TokenTree::Ident(_)) && !is_sign(&two[0], '\''))
}

/// The last name outside angle brackets, before any `where`.
fn implemented_type(tokens: &[TokenTree]) -> Option<String> {
    let (mut depth, mut last) = (0usize, None);
    for token in tokens.iter().take_while(|token| !is_word(token, "where")) {
        depth =
            (depth + usize::from(is_sign(token, '<'))).saturating_sub(is_sign(token, '>').into());
        if let (TokenTree::Ident(name), 0) = (token, depth) {
            last = Some(name.to_string());
        }
    }
    last
}

/// Every token and bracket, without recursion.
fn flattened(tokens: TokenStream) -> impl Iterator<Item = String> {
    let mut open = vec![tokens.into_iter()];
    std::iter::from_fn(move || {
        Some(match open.last_mut()?.next() {
            Some(TokenTree::Group(group)) => {
                open.push(group.stream().into_iter());
                format!("{:?}(", group.delimiter())
            }
            Some(token) => token.to_string(),
            None => open.pop().map(|_| ")".to_owned())?,
        })
    })
}

fn block(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

fn has_word(tokens: &[TokenTree], word: &str) -> bool {
    tokens.iter().any(|token| is_word(token, word))
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

/// The demangled symbols that some outputs define, by the last name in their paths.
#[derive(Default)]
pub(crate) struct Definitions(HashMap<String, Vec<String>>);

impl Definitions {
    /// `output` is assembly or a linked file.
    pub fn add(&mut self, output: &[u8]) {
        if let Ok(file) = object::File::parse(output) {
            file.symbols().flat_map(|symbol| symbol.name()).for_each(|name| self.add_symbol(name));
        }
        for line in output.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b".L")) {
            // Functions with one body become aliases.
            let line = str::from_utf8(line).unwrap_or_default();
            let name = line.strip_suffix(':').or_else(|| Some(line.split_once(" = ")?.0));
            let name = name.or_else(|| line.trim_start().strip_prefix(".set ")?.split(',').next());
            name.into_iter().for_each(|name| self.add_symbol(name.trim_matches('"')));
        }
    }

    fn add_symbol(&mut self, symbol: &str) {
        let path = format!("{:#}", rustc_demangle::demangle(symbol));
        let bare = path.split("::<").next().unwrap_or(&path);
        let name = bare.rsplit("::").next().unwrap_or(bare).trim_start_matches('_').to_owned();
        self.0.entry(name).or_default().push(path);
    }

    pub fn has(&self, function: &Function) -> bool {
        let paths = self.0.get(function.name.trim_start_matches('_')).into_iter().flatten();
        paths.into_iter().any(|path| function.owner.iter().all(|owner| path.contains(owner)))
    }
}

impl Function {
    /// Says that it has no code, and why.
    pub fn explanation(&self) -> String {
        let cause = match self.is_generic {
            true => "it is generic, so it is compiled only into the code that uses it",
            false => "it is inlined or unused; #[inline(never)] gives a public function code",
        };
        format!("{self} has no code of its own: {cause}")
    }
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.owner.iter().try_for_each(|owner| write!(out, "{owner}::"))?;
        out.write_str(&self.name)
    }
}
