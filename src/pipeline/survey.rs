//! The first pass over a file: what each fragment must know of the others before it can be named.
//!
//! It keeps only a small record of each fragment, so that memory does not grow with the code.

use super::rewrite::rewritten;
use super::workers::Workers;
use crate::flow::{Callees, Definition, Reference, Summary, build_cfg, summarize};
use crate::ids::{Id, IdRange};
use crate::ir::{Control, Function, Target};
use crate::lower::{Forms, lower};
use crate::naming::ssa::Globals;
use crate::naming::{Symbols, SymbolsBuilder, mentions};
use crate::parallel::both;
use crate::rules::Dialect;
use crate::rules::convention::function_key;
use crate::rules::directives::SectionKind;
use crate::syntax::{Fragment, FragmentId, FragmentKind, Layout, parse};
use crate::{Options, Result};
use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use typed_index_collections::TiVec;

/// With more fragments than this, the callees and the symbols are worked out on two threads.
const MANY_FRAGMENTS: usize = 1 << 9;

pub struct Survey {
    pub symbols: Symbols,
    pub callees: Callees,
    /// Whether each fragment has a name and an end, and so can be compared by itself.
    pub stands_alone: TiVec<FragmentId, bool>,
    /// Whether each fragment's position may affect behaviour, so that it must not be sorted.
    pub is_ordered: TiVec<FragmentId, bool>,
    /// The fragments that control or data runs on from, each with the one that follows.
    pub runs_into: FxHashMap<FragmentId, FragmentId>,
    /// Only for a syntax in single-assignment form.
    pub globals: Option<Globals>,
}

/// The mentions and the summaries of the fragments, collected in the order of the file.
#[derive(Default)]
pub struct SurveyBuilder {
    symbols: SymbolsBuilder,
    summaries: Vec<(FragmentId, Summary)>,
}

impl SurveyBuilder {
    pub fn gather(
        dialect: &Dialect,
        options: &Options,
        workers: &Workers,
        fragments: impl Iterator<Item = (FragmentId, impl Borrow<Fragment> + Send)> + Send,
    ) -> Result<Self> {
        let mut builder = SurveyBuilder::default();
        workers.each(
            fragments,
            |forms, fragment, text| {
                let fragment: &Fragment = fragment.borrow();
                let text = rewritten(dialect, text);
                let function = parse(dialect, options.keep, fragment, &text);
                (
                    fragment.kind,
                    mentions(&function, fragment, options.demangle),
                    summary(function, forms, fragment),
                )
            },
            |id, (kind, mentions, summary)| {
                builder.symbols.add(id, kind, mentions);
                builder.summaries.extend(summary.map(|summary| (id, summary)));
                Ok(())
            },
        )?;
        Ok(builder)
    }

    pub fn finish(self, dialect: &Dialect, options: &Options, layout: &Layout) -> Survey {
        let (SurveyBuilder { symbols, summaries }, fragments) = (self, &layout.fragments);
        // In source with macros, what a line means depends on the lines above it.
        let is_source = layout.macros.is_some();
        let stands_alone = |one: &Fragment| {
            !one.name.is_empty() && (one.kind != FragmentKind::Data || one.closed || is_source)
        };
        let functions =
            summaries.windows(2).filter(|two| two[0].1.runs_on).map(|two| (two[0].0, two[1].0));
        let data = fragments.keys().filter(|&id| fragments[id].runs_on).map(|id| (id, id.plus(1)));
        let runs_into: FxHashMap<FragmentId, FragmentId> = functions.chain(data).collect();
        let is_sequence = layout.has_reassigned_symbol() || is_source;
        let is_in_table =
            |id: FragmentId| dialect.section_kind(layout.section_after(id)) == SectionKind::Table;
        let mut is_ordered: TiVec<FragmentId, bool> =
            fragments.keys().map(|id| is_sequence || is_in_table(id)).collect();
        for (&from, &to) in &runs_into {
            IdRange::new(from, to.plus(1)).of_mut(&mut is_ordered).fill(true);
        }
        let callees = || {
            let definitions = summaries.iter().map(|(id, summary)| Definition {
                key: function_key(&fragments[*id].name),
                is_declared: fragments[*id].declared,
                summary,
            });
            let solve =
                |convention| Callees::solve(convention, &definitions.collect::<Vec<_>>(), layout);
            dialect.convention.as_ref().map(solve).unwrap_or_default()
        };
        let (callees, symbols) = both(fragments.len() > MANY_FRAGMENTS, callees, || {
            symbols.finish(dialect, options, fragments)
        });
        let stands_alone = fragments.iter().map(stands_alone).collect();
        Survey { symbols, callees, stands_alone, is_ordered, runs_into, globals: None }
    }
}

/// What the callers of `function` need to know of it. `None` for data, and in a dialect without a
/// calling convention, whose calls list their arguments.
fn summary<'a>(
    mut function: Function<'a>,
    forms: &'a Forms,
    fragment: &Fragment,
) -> Option<Summary> {
    let dialect = function.dialect;
    let convention =
        dialect.convention.as_ref().filter(|_| fragment.kind == FragmentKind::Function)?;
    lower(&mut function, forms, fragment.closed);
    // Nothing is known of the other fragments yet, but the rules know the C library.
    let never_returns =
        |target: Target| Callees::default().never_returns(dialect, Control::Call(target));
    // A function without instructions is another name for what follows it.
    let graph = (function.fallback.is_none() && !function.insts.is_empty())
        .then(|| build_cfg(&mut function, |_| Reference::None, never_returns));
    // A graph that may lack edges would hide reads from the callers.
    let mut summary = match graph {
        Some((cfg, None)) => summarize(&mut function, &cfg, convention, &fragment.name),
        _ => Summary::opaque(&function),
    };
    let others =
        function.labels.iter().filter(|label| !label.is_local && *label.name != *fragment.name);
    summary.entries = others
        .filter_map(|label| Some((function_key(label.name), label.inst?.is_first())))
        .collect();
    Some(summary)
}
