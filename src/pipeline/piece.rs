//! The second pass: one piece, from its text to its canonical text.

use super::memory::Memory;
use super::report::Doubts;
use super::{File, analyse};
use crate::effects::{self, Code, Target};
use crate::flow::{Graph, Outside, Overwrites, Values, apply_convention, misuse, values};
use crate::naming::{OwnSymbols, Words, label_names, value_names};
use crate::render::{Named, Registers, Rendered, bar_registers, explain, render};
use crate::rules::Dialect;
use crate::rules::convention::function_key;
use crate::rules::lanes::Mask;
use crate::rules::pattern::{Pattern, substitute};
use crate::scratch::Scratch;
use crate::syntax::{Body, Depth, NONE, Piece, parse_with};
use std::borrow::Cow;

/// A rewrite is left out of a piece that it would grow beyond this factor and the spare bytes.
const MAX_GROWTH: usize = 4;
const SPARE_BYTES: usize = 1 << 16;

pub fn canonical<'r>(
    file: &File<'r>,
    Memory { phrases, mnemonics, stems }: &mut Memory<'r>,
    piece: &Piece,
    source: &[u8],
    with_mentions: bool,
) -> (Rendered, Doubts) {
    let File { dialect, options, .. } = *file;
    if let Some(both) = dialect.ssa.as_ref().zip(file.survey.module.as_ref()) {
        return super::ssa::canonical(file, both, piece, source, with_mentions);
    }
    let (text, spills) = analyse::lossy(file, mnemonics, piece, rewritten(dialect, source));
    let body = parse_with(Some(phrases), Depth::Whole, dialect, options.keep, piece, &text);
    let mut code = effects::code(dialect, mnemonics, &body, piece.closed);
    let graph = graph(file, &body, &mut code);
    let mut flow = graph.as_ref().and_then(|graph| dataflow(file, piece, &body, &mut code, graph));
    let spills = spills.as_ref().zip(flow.as_mut().map(|(values, _)| values));
    let marks = analyse::marks(file, mnemonics, (&body, &code), graph.as_ref(), spills);

    let own = if options.assemblable {
        OwnSymbols::default()
    } else {
        OwnSymbols::new(dialect, piece, &body)
    };
    let words = Words { dialect, body: &body, symbols: &file.survey.symbols, own: &own };
    stems.make_room();
    let registers = flow.map(|(values, overwrites)| Registers {
        names: value_names(words, mnemonics, &code, &values, stems, options.assemblable),
        values,
        overwrites,
    });
    let labels = label_names(words, &code, stems, options.assemblable);

    let named = Named {
        options,
        layout: &file.layout,
        piece,
        words,
        code: &code,
        registers,
        labels,
        stems,
        marks,
    };
    let mut rendered = render(&named, with_mentions);
    if let (true, Some(convention), Some(graph)) = (with_mentions, &dialect.convention, &graph) {
        bar_registers(&mut rendered.origins, convention, &file.survey.callees, &code, graph);
    }
    if options.explain {
        explain(&mut rendered, source, piece.line, dialect.syntax.comment_sign());
    }
    (rendered, Doubts::new(&body, &code))
}

/// `None` if the registers stay as written; the body or the code then says why.
pub fn graph(file: &File, body: &Body, code: &mut Code) -> Option<Graph> {
    let File { dialect, survey, .. } = file;
    if body.doubt.or(code.doubt).is_some() || code.steps.is_empty() {
        return None;
    }
    let from_outside = |(label, &step): (&crate::syntax::Label, &u32)| match step {
        NONE => Outside::Never,
        _ => survey
            .symbols
            .by_key(body.key(label.name))
            .map_or(Outside::Never, |symbol| symbol.outside),
    };
    let outside: Scratch<Outside> =
        body.labels.iter().zip(&code.label_steps).map(from_outside).collect();
    let convention = dialect.convention.as_ref();
    let never_returns =
        |target: Target| convention.is_some_and(|c| survey.callees.get(c, target).0.noreturn);
    let graph = Graph::new(dialect, body, code, &outside, never_returns);
    code.doubt.is_none().then_some(graph)
}

/// `None` if the function is too large; the code then says so.
pub fn dataflow(
    file: &File,
    piece: &Piece,
    body: &Body,
    code: &mut Code,
    graph: &Graph,
) -> Option<(Values, Overwrites)> {
    let File { dialect, options, survey, .. } = file;
    let convention = dialect.convention.as_ref();
    let itself = Target::Symbol(function_key(&piece.name));
    let overwrites = convention.map_or(Overwrites::new(), |convention| {
        let results = convention.unknown.results | survey.callees.extra_results(itself);
        apply_convention(dialect, convention, code, graph, &survey.callees, results)
    });
    let fixed = convention.map_or(Mask::NONE, |convention| {
        let is_trusted = !piece.name.is_empty() && survey.callees.is_trusted(itself);
        let is_variant = file.layout.variants.contains(&function_key(&piece.name));
        misuse(dialect, convention, code, graph, &piece.name).borrowed
            | convention.saved.when(!is_trusted)
            | convention.variant_saved.when(is_variant)
    });
    let found = values(dialect, body, code, graph, fixed, options.abi);
    if found.is_none() {
        code.doubt = Some("too many of its values are live through too many blocks");
    }
    Some((found?, overwrites))
}

/// Applies the rules' `drop` and `rewrite` patterns. Every line keeps its number.
pub fn rewritten<'t>(dialect: &Dialect, text: &'t [u8]) -> Cow<'t, [u8]> {
    apply_rewrites(&dialect.rewrites, Cow::Borrowed(text))
}

pub fn apply_rewrites<'t>(
    rewrites: &[(Pattern, Option<String>)],
    mut text: Cow<'t, [u8]>,
) -> Cow<'t, [u8]> {
    let limit = MAX_GROWTH * text.len() + SPARE_BYTES;
    'patterns: for (pattern, replacement) in rewrites {
        if pattern.hints(&text).next().is_none() {
            continue;
        }
        let mut new = Vec::with_capacity(text.len());
        for whole in text.split_inclusive(|&byte| byte == b'\n') {
            let (line, mut done) = (whole.trim_ascii_end(), 0);
            while let Some(groups) = pattern.find(line, done) {
                let Some((found, replacement)) = groups[0].clone().zip(replacement.as_ref()) else {
                    done = line.len();
                    break;
                };
                new.extend_from_slice(&line[done..found.start]);
                substitute(replacement.as_bytes(), line, &groups, &mut new);
                if new.len() > limit {
                    continue 'patterns;
                }
                done = found.end;
                if found.is_empty() {
                    break;
                }
            }
            new.extend_from_slice(&whole[done..]);
        }
        text = Cow::Owned(new);
    }
    text
}
