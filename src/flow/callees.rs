//! What a call of each function in a file does to the registers.
//!
//! Compilers use what they know of a local callee: gcc keeps a value in `rcx` across the call of a
//! function that never writes `rcx`, and LLVM passes arguments in registers of its own choice. So
//! the convention alone would be wrong in both directions. This module joins the summaries over the
//! call graph: first what each function writes, then what it reads, then where its callers find
//! results.

use super::fixpoint::fixpoint;
use super::summary::{AnyUsage, Incoming, Summary, Usage};
use crate::ids::{Id, IdRange, filled, ids};
use crate::ir::{Control, Target};
use crate::lists::Lists;
use crate::rules::Dialect;
use crate::rules::convention::{Callee, Convention, FunctionKey};
use crate::rules::lanes::{LaneSet, NARROW, WIDE};
use crate::syntax::Layout;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};

ids!(u32: FunctionId);

pub struct Definition<'s> {
    pub key: FunctionKey,
    /// The text says that it is a function, and no mere label.
    pub is_declared: bool,
    pub summary: &'s Summary,
}

/// A definition, with its summary's sets.
type Entry<'s, const N: usize> = (&'s Definition<'s>, &'s Usage<N>);

#[derive(Clone, Copy)]
struct Known<const N: usize> {
    callee: Callee<N>,
    /// Neither it nor anything that it calls is outside the file.
    is_self_contained: bool,
    /// Registers in which callers find a result that the convention does not provide for.
    extra_results: LaneSet<N>,
    /// It is a real function and no mere label, so the calling convention holds on entry.
    is_trusted: bool,
    /// Another file may replace it with one that does all that the convention allows.
    is_weak: bool,
}

pub struct Callees(AnyTable);

/// In the sets that the dialect needs.
enum AnyTable {
    Narrow(Table<NARROW>),
    Wide(Table<WIDE>),
}

#[derive(Default)]
struct Table<const N: usize> {
    index: FxHashMap<FunctionKey, FunctionId>,
    known: TiVec<FunctionId, Known<N>>,
    /// Symbols in the middle of a function, and others at which no convention is known to hold.
    inner: FxHashSet<FunctionKey>,
}

/// Knows no function. It is wide, so that it can give what the convention says in any dialect.
impl Default for Callees {
    fn default() -> Self {
        Callees(AnyTable::Wide(Table::default()))
    }
}

/// Evaluates `$body` on the table, whichever width that has.
macro_rules! with_table {
    ($callees:expr, |$table:ident| $body:expr) => {
        match &$callees.0 {
            AnyTable::Narrow($table) => $body,
            AnyTable::Wide($table) => $body,
        }
    };
}

impl Callees {
    /// `functions` are in the order of the file, and all of one dialect.
    pub fn solve(convention: &Convention, functions: &[Definition], layout: &Layout) -> Self {
        let (mut narrow, mut wide) = (TiVec::new(), TiVec::new());
        for function in functions {
            match &function.summary.usage {
                AnyUsage::Narrow(usage) => narrow.push((function, usage)),
                AnyUsage::Wide(usage) => wide.push((function, &**usage)),
            }
        }
        Callees(match narrow.is_empty() {
            true => AnyTable::Wide(Table::solve(convention, &wide, layout)),
            false => AnyTable::Narrow(Table::solve(convention, &narrow, layout)),
        })
    }

    /// Whether `target` is a symbol that this file does not define.
    pub fn is_foreign(&self, target: Target) -> bool {
        with_table!(self, |table| table.is_foreign(target))
    }

    /// What calling `target` does, and whether all that it runs is in this file.
    pub fn get(&self, convention: &Convention, target: Target) -> (Callee, bool) {
        self.get_as(convention, target)
    }

    /// The same in sets of any width.
    #[inline]
    pub fn get_as<const N: usize>(
        &self,
        convention: &Convention,
        target: Target,
    ) -> (Callee<N>, bool) {
        with_table!(self, |table| {
            let (callee, is_self_contained) = table.get(convention, target);
            (callee.resize(), is_self_contained)
        })
    }

    /// Whether `control` is a call that is known not to come back.
    pub fn never_returns(&self, dialect: &Dialect, control: Control) -> bool {
        let (Some(convention), Control::Call(target)) = (&dialect.convention, control) else {
            return false;
        };
        self.get_as::<NARROW>(convention, target).0.noreturn
    }

    /// Whether a convention holds on entry to `target`, which may be a mere label otherwise.
    pub fn is_trusted(&self, target: Target) -> bool {
        with_table!(self, |table| table.known(target).is_none_or(|known| known.is_trusted))
    }

    pub fn extra_results(&self, target: Target) -> LaneSet {
        with_table!(self, |table| {
            table.known(target).map_or(LaneSet::NONE, |known| known.extra_results.resize())
        })
    }
}

impl<const N: usize> Table<N> {
    fn solve(
        convention: &Convention,
        functions: &TiSlice<FunctionId, Entry<N>>,
        layout: &Layout,
    ) -> Self {
        let mut callees = Self::index(convention, functions, layout);
        let calls = functions.iter_enumerated().flat_map(|(caller, (_, usage))| {
            let targets = usage.sites.iter().filter_map(|site| callees.find(site.target));
            targets.map(move |callee| (caller, callee))
        });
        let calls: Vec<(FunctionId, FunctionId)> = calls.collect();
        let callers =
            Lists::new(functions.len(), calls.iter().map(|&(caller, callee)| (callee, caller)));
        let next = |id: FunctionId| {
            Some(id.plus(1))
                .filter(|&next| functions[id].0.summary.runs_on && next < functions.next_key())
        };
        let run_into = functions.keys().filter_map(|id| Some((id, next(id)?)));
        let reached: Vec<_> = calls.iter().copied().chain(run_into).collect();
        let reached = Lists::new(functions.len(), reached.iter().copied());

        fixpoint(IdRange::all(functions).iter(), &callers, |id| {
            !callees.known[id].callee.opaque && callees.join_writes(convention, id, functions[id].1)
        });
        fixpoint(IdRange::all(functions).iter(), &callers, |id| {
            !callees.known[id].callee.opaque && callees.join_reads(convention, id, functions[id].1)
        });
        fixpoint(IdRange::all(functions).iter(), &reached, |id| {
            callees.spread_results(id, functions[id].1, next(id))
        });
        callees.settle_trust(functions);
        callees
    }

    /// Enters each function under all its names, as one that does nothing yet.
    fn index(
        convention: &Convention,
        functions: &TiSlice<FunctionId, Entry<N>>,
        layout: &Layout,
    ) -> Self {
        let mut callees = Self::default();
        callees.index.reserve(functions.len());
        callees.known.reserve_exact(functions.len());
        for (id, &(&Definition { key, is_declared, .. }, summary)) in functions.iter_enumerated() {
            let namesake = callees.index.insert(key, id).map(|other| callees.known[other]);
            let (is_opaque, is_weak) =
                (summary.is_opaque || namesake.is_some(), layout.weak.contains(&key));
            let start = Callee { noreturn: !summary.returns && !is_weak, ..Callee::default() };
            callees.known.push(Known {
                callee: if is_opaque { convention.unknown.resize().opaque() } else { start },
                is_self_contained: !is_opaque && !is_weak,
                extra_results: summary.extra_results
                    | namesake.map_or(LaneSet::NONE, |other| other.extra_results),
                is_trusted: is_declared,
                is_weak,
            });
        }
        for (id, (function, _)) in functions.iter_enumerated() {
            for &(key, is_at_start) in &function.summary.entries {
                if !is_at_start {
                    callees.inner.insert(key);
                } else if !layout.weak.contains(&key) {
                    callees.index.entry(key).or_insert(id);
                }
            }
        }
        // gcc calls a function through a local alias when it relies on that function's clobbers, so
        // an alias must share the summary.
        let strong = layout.aliases.iter().filter(|(alias, _)| !layout.weak.contains(alias));
        let resolved =
            strong.filter_map(|(&alias, &key)| Some((alias, *callees.index.get(&key?)?)));
        for (alias, id) in resolved.collect::<Vec<_>>() {
            callees.index.entry(alias).or_insert(id);
        }
        if let Some(macros) = &layout.macros {
            let unknown = macros.symbols.iter().filter(|key| !callees.index.contains_key(key));
            callees.inner.extend(unknown.chain(&macros.doubtful_callees));
        }
        callees
    }

    fn find(&self, target: Target) -> Option<FunctionId> {
        let Target::Symbol(key) = target else { return None };
        self.index.get(&key).copied()
    }

    #[inline]
    fn get(&self, convention: &Convention, target: Target) -> (Callee<N>, bool) {
        let key = match target {
            Target::Symbol(key) if !self.inner.contains(&key) => key,
            Target::Indirect => return (convention.indirect.resize(), false),
            _ => return (convention.unknown.resize().opaque(), false),
        };
        match (convention.library(key), self.known(target)) {
            (Some(library), local) if library.private || local.is_none() => {
                (library.callee.resize(), false)
            }
            (_, Some(known)) => (known.callee, known.is_self_contained),
            _ => (convention.unknown.resize(), false),
        }
    }

    fn known(&self, target: Target) -> Option<&Known<N>> {
        Some(&self.known[self.find(target)?])
    }

    fn is_foreign(&self, target: Target) -> bool {
        matches!(target, Target::Symbol(key) if !self.inner.contains(&key) && !self.index.contains_key(&key))
    }

    fn join_writes(&mut self, convention: &Convention, id: FunctionId, summary: &Usage<N>) -> bool {
        let is_weak = self.known[id].is_weak;
        let mut writes = summary.writes | convention.linker.resize() | convention.link.resize();
        writes |= convention.unknown.clobbers.resize().when(is_weak);
        let mut is_self_contained = !is_weak;
        for site in &summary.sites {
            let (callee, is_site_closed) = self.get(convention, site.target);
            writes |= callee.clobbers;
            is_self_contained &= is_site_closed;
        }
        let known = &mut self.known[id];
        let before = (known.callee.clobbers, known.is_self_contained);
        known.is_self_contained = is_self_contained;
        known.callee.clobbers = writes & convention.unknown.clobbers.resize();
        known.callee.results = known.callee.clobbers & convention.unknown.results.resize();
        before != (known.callee.clobbers, is_self_contained)
    }

    fn join_reads(&mut self, convention: &Convention, id: FunctionId, summary: &Usage<N>) -> bool {
        // The summary does not say which calls lie on a path. So an incoming value is assumed to
        // survive if any one of the callees leaves its register alone.
        let spared = summary.sites.iter().fold(LaneSet::NONE, |spared, site| {
            spared | !self.get(convention, site.target).0.clobbers
        });
        let surviving =
            |incoming: Incoming<N>| incoming.certain | incoming.unless_clobbered & spared;
        let least =
            if self.known[id].is_weak { convention.unknown.resize() } else { Callee::default() };
        let mut reads = surviving(summary.reads) & !convention.saved.resize() | least.reads;
        reads |= summary.misuse.read | convention.always.resize();
        let (mut counts, mut passes) = (least.counts, surviving(summary.returned));
        let mut borrows = summary.misuse.borrowed;
        for site in &summary.sites {
            let (callee, _) = self.get(convention, site.target);
            let callee_reads = if callee.opaque { LaneSet::ALL } else { callee.reads };
            reads |= surviving(site.incoming) & (callee_reads | callee.passes.when(site.is_call));
            borrows |= site.incoming.unless_clobbered
                & (callee.borrows | convention.saved.resize().when(callee.opaque));
            counts |= site.incoming.certain & callee.counts;
            passes |= surviving(site.incoming) & callee.passes;
        }
        let callee = &mut self.known[id].callee;
        let (before, counter) = (*callee, convention.unknown.counts.resize());
        callee.reads = reads & !convention.link.resize() & !counter;
        (callee.counts, callee.passes) = (counts | reads & counter, passes & callee.results);
        callee.borrows = borrows;
        before != *callee
    }

    /// `next` is the function that this one runs on into, and which then returns in its stead.
    fn spread_results(
        &mut self,
        id: FunctionId,
        summary: &Usage<N>,
        next: Option<FunctionId>,
    ) -> bool {
        let (own, mut has_changed) = (self.known[id].extra_results, false);
        if let Some(next) = next {
            has_changed = own.meets(!self.known[next].extra_results);
            self.known[next].extra_results |= own;
        }
        for site in &summary.sites {
            let Some(callee) = self.find(site.target) else { continue };
            let known = &mut self.known[callee];
            let extra = (site.wanted | own) & known.callee.clobbers.when(!known.callee.noreturn);
            has_changed |= extra.meets(!known.extra_results);
            known.extra_results |= extra;
        }
        has_changed
    }

    /// A label that is not declared a function is taken for one if it is called, or if nothing
    /// jumps to it or runs into it.
    fn settle_trust(&mut self, functions: &TiSlice<FunctionId, Entry<N>>) {
        let mut is_called: TiVec<FunctionId, bool> = filled(false, functions.len());
        let mut is_entered: TiVec<FunctionId, bool> = filled(false, functions.len() + 1);
        for (id, (function, usage)) in functions.iter_enumerated() {
            is_entered[id.plus(1)] |= function.summary.runs_on;
            for site in &usage.sites {
                if let Some(callee) = self.find(site.target) {
                    is_called[callee] |= site.is_call;
                    is_entered[callee] |= site.is_jump;
                }
            }
        }
        for (id, known) in self.known.iter_mut_enumerated() {
            known.is_trusted |= is_called[id] || !is_entered[id];
        }
    }
}
