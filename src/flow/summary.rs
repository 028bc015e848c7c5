//! What each function of a file reads and writes, so that its callers need not assume the worst.
//!
//! `summarize` looks at one function alone. `Callees::solve` then joins the summaries over the
//! call graph. Every approximation here errs towards more reads and more writes.

use super::Lists;
use super::graph::{Graph, fixpoint};
use super::saved::{Misuse, misuse};
use crate::effects::{Code, Control, Step, Target};
use crate::rules::Dialect;
use crate::rules::convention::{Callee, Convention, FunctionKey};
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use crate::syntax::{Layout, NONE};
use rustc_hash::{FxHashMap, FxHashSet};

scratch::items!(Mask, Untouched, Site);

/// Lanes that may still hold what they held on entry.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct Untouched {
    /// On a path without calls.
    fresh: Mask,
    /// If calls overwrite nothing.
    stale: Mask,
}

impl Untouched {
    fn add(&mut self, other: Untouched, within: Mask) {
        self.fresh |= other.fresh & within;
        self.stale |= other.stale & within;
    }
}

/// All the calls of one callee from one function.
#[derive(Clone, Copy)]
struct Site {
    target: Target,
    before: Untouched,
    /// Read after the call, before any other, although the convention has no result there.
    wanted: Mask,
    is_jump: bool,
    is_call: bool,
}

impl Site {
    fn at(step: &Step) -> Option<Site> {
        let (target, is_call) = match step.control {
            Control::Call(target) => (target, true),
            Control::TailCall(target) => (target, false),
            Control::Indirect => (Target::Indirect, false),
            _ => return None,
        };
        let before = Untouched::default();
        Some(Site { target, before, wanted: Mask::NONE, is_jump: !is_call, is_call })
    }
}

#[derive(Default)]
pub struct Summary {
    reads: Untouched,
    returned: Untouched,
    writes: Mask,
    misuse: Misuse,
    returns: bool,
    opaque: bool,
    /// Control runs on into the next function.
    pub runs_on: bool,
    sites: Box<[Site]>,
    /// Its other symbols, each with whether that stands at its start.
    pub entries: Box<[(FunctionKey, bool)]>,
}

impl Summary {
    /// For a function whose code is not understood.
    pub fn opaque(code: &Code) -> Self {
        let runs_on = matches!(code.steps[..], [.., before, end] if before.control.falls_through() && end.control == Control::Escape);
        Summary { opaque: true, returns: true, runs_on, ..Summary::default() }
    }
}

#[inline(never)]
pub fn summarize(
    dialect: &Dialect,
    convention: &Convention,
    code: &mut Code,
    graph: &Graph,
    name: &[u8],
) -> Summary {
    let misuse = misuse(dialect, convention, code, graph, name);
    let mut summary = Summary { misuse, ..Summary::default() };
    let mut at_end = Scratch::filled(Untouched::default(), graph.blocks.len());
    let at_start = |at_end: &[Untouched], block: usize| {
        let all = Mask::ALL.when(block == 0 || graph.open[block]);
        let mut untouched = Untouched { fresh: all, stale: all };
        graph
            .predecessors
            .get(block)
            .iter()
            .for_each(|&p| untouched.add(at_end[p as usize], Mask::ALL));
        untouched
    };
    let (mut sites, mut site_of) = (Scratch::default(), Scratch::filled(NONE, code.steps.len()));
    for (step, site_of) in code.steps.iter().zip(&mut site_of) {
        summary.writes |= step.writes | step.clobbers;
        let escapes = matches!(step.control, Control::Escape);
        summary.opaque |= escapes | step.is_unknown();
        summary.runs_on |= escapes & (step.statement == NONE);
        if let Some(site) = Site::at(step) {
            *site_of = sites.len() as u32;
            sites.push(site);
        }
    }
    let mut reads = Untouched::default();
    fixpoint(0..graph.blocks.len(), &graph.successors, |block| {
        let mut now = at_start(&at_end, block);
        let range = graph.blocks[block].range();
        for (index, step) in range.clone().zip(&code.steps[range]) {
            reads.add(now, step.reads | step.passes | convention.unknown.reads.when(step.is_trap));
            let certain = step.writes.when(step.condition.is_none());
            now = Untouched { fresh: now.fresh & !certain, stale: now.stale & !certain };
            let is_call = match step.control {
                Control::Call(_) => true,
                Control::TailCall(_) | Control::Indirect | Control::Return => false,
                _ => continue,
            };
            if let Some(site) = sites.get_mut(site_of[index] as usize) {
                site.before = now;
            }
            if is_call || matches!(step.control, Control::TailCall(_)) {
                now.fresh = Mask::NONE;
            }
            if !is_call {
                summary.returns = true;
                summary.returned.add(now, Mask::ALL);
            }
        }
        std::mem::replace(&mut at_end[block], now) != now
    });
    let Callee { clobbers, results, .. } = convention.unknown;
    note_wanted(code, graph, clobbers & !results & !convention.link, &site_of, &mut sites);
    summary.reads = reads;
    summary.writes = dialect.registers.whole(summary.writes);
    summary.returns |= summary.opaque;
    summary.sites = merge_by_callee(&mut sites);
    summary
}

fn note_wanted(code: &Code, graph: &Graph, lanes: Mask, site_of: &[u32], sites: &mut [Site]) {
    if sites.is_empty() {
        return;
    }
    let mut at_start: Scratch<Mask> = Scratch::filled(Mask::NONE, graph.blocks.len());
    fixpoint((0..graph.blocks.len()).rev(), &graph.predecessors, |block| {
        let mut live = graph
            .successors
            .get(block)
            .iter()
            .fold(Mask::NONE, |live, &s| live | at_start[s as usize]);
        let range = graph.blocks[block].range();
        for (index, step) in range.clone().zip(&code.steps[range]).rev() {
            if matches!(step.control, Control::Call(_)) {
                sites[site_of[index] as usize].wanted = live;
                live = Mask::NONE;
            }
            live = live & !step.writes | step.reads & lanes;
        }
        std::mem::replace(&mut at_start[block], live) != live
    });
}

fn merge_by_callee(sites: &mut Vec<Site>) -> Box<[Site]> {
    sites.sort_unstable_by_key(|site| match site.target {
        Target::Symbol(key) => (Some(key), false),
        other => (None, other == Target::Inside),
    });
    sites.dedup_by(|later, kept| {
        if later.target == kept.target {
            kept.before.add(later.before, Mask::ALL);
            kept.wanted |= later.wanted;
            kept.is_jump |= later.is_jump;
            kept.is_call |= later.is_call;
        }
        later.target == kept.target
    });
    sites[..].into()
}

#[derive(Clone, Copy)]
struct Known {
    callee: Callee,
    /// Neither it nor anything it calls is outside the file.
    is_closed: bool,
    /// Registers in which callers find a result that the convention does not provide for.
    extra_results: Mask,
    is_trusted: bool,
    /// Another file may replace it with one that does all that the convention allows.
    is_weak: bool,
}

/// The functions of one file.
#[derive(Default)]
pub struct Callees {
    index: FxHashMap<FunctionKey, u32>,
    known: Vec<Known>,
    /// Symbols in the middle of a function.
    inner: FxHashSet<FunctionKey>,
}

impl Callees {
    /// `functions` has each one's key, whether it is declared a function, and its summary.
    pub fn solve(
        convention: &Convention,
        functions: &[(FunctionKey, bool, &Summary)],
        Layout { weak, aliases, .. }: &Layout,
    ) -> Self {
        let mut callees = Callees::default();
        callees.index.reserve(functions.len());
        callees.known.reserve_exact(functions.len());
        for (position, &(key, declared, summary)) in (0..).zip(functions) {
            let is_duplicate = callees.index.insert(key, position).is_some();
            let (is_opaque, is_weak) = (summary.opaque || is_duplicate, weak.contains(&key));
            let is_closed = !is_opaque && !is_weak;
            let start = Callee { noreturn: !summary.returns && !is_weak, ..Callee::default() };
            let callee = if is_opaque { convention.unknown.opaque() } else { start };
            callees.known.push(Known {
                callee,
                is_closed,
                extra_results: Mask::NONE,
                is_trusted: declared,
                is_weak,
            });
        }
        for (position, (.., summary)) in (0..).zip(functions) {
            for &(key, is_at_start) in &summary.entries {
                match is_at_start && !weak.contains(&key) {
                    true => _ = callees.index.entry(key).or_insert(position),
                    false => callees.inner.extend((!is_at_start).then_some(key)),
                }
            }
        }
        // gcc calls a function by an alias where it relies on which registers that one writes.
        let strong = aliases.iter().filter(|(alias, _)| !weak.contains(alias));
        let resolve = |(&alias, &key): (&FunctionKey, &Option<FunctionKey>)| {
            Some((alias, *callees.index.get(&key?)?))
        };
        for (alias, position) in strong.filter_map(resolve).collect::<Vec<_>>() {
            callees.index.entry(alias).or_insert(position);
        }
        let narrowed: Vec<bool> = callees.known.iter().map(|known| !known.callee.opaque).collect();
        let calls = (0..).zip(functions).flat_map(|(caller, (.., summary))| {
            let callees = &callees;
            summary
                .sites
                .iter()
                .filter_map(move |site| Some((caller, callees.position(site.target)? as u32)))
        });
        let calls: Vec<(u32, u32)> = calls.collect();
        let callers =
            Lists::new(functions.len(), calls.iter().map(|&(caller, callee)| (callee, caller)));

        fixpoint(0..functions.len(), &callers, |at| {
            narrowed[at] && callees.join_writes(convention, at, functions[at].2)
        });
        fixpoint(0..functions.len(), &callers, |at| {
            narrowed[at] && callees.join_reads(convention, at, functions[at].2)
        });
        let called = Lists::new(functions.len(), calls.iter().copied());
        fixpoint(0..functions.len(), &called, |at| callees.spread_results(at, functions[at].2));
        callees.settle_trust(functions);
        callees
    }

    fn position(&self, target: Target) -> Option<usize> {
        let Target::Symbol(key) = target else { return None };
        self.index.get(&key).map(|&position| position as usize)
    }

    /// What calling `target` does, and whether it is a closed function of this file.
    pub fn get(&self, convention: &Convention, target: Target) -> (Callee, bool) {
        let key = match target {
            Target::Symbol(key) if !self.inner.contains(&key) => key,
            Target::Indirect => return (convention.indirect, false),
            _ => return (convention.unknown.opaque(), false),
        };
        match (convention.library(key), self.position(target)) {
            (Some(library), local) if library.private || local.is_none() => (library.callee, false),
            (_, Some(position)) => (self.known[position].callee, self.known[position].is_closed),
            _ => (convention.unknown, false),
        }
    }

    /// Whether a convention holds on entry to `target`, which may be a mere label otherwise.
    pub fn is_trusted(&self, target: Target) -> bool {
        self.position(target).is_none_or(|position| self.known[position].is_trusted)
    }

    pub fn extra_results(&self, target: Target) -> Mask {
        self.position(target).map_or(Mask::NONE, |position| self.known[position].extra_results)
    }

    fn join_writes(&mut self, convention: &Convention, at: usize, summary: &Summary) -> bool {
        let is_weak = self.known[at].is_weak;
        let mut writes = summary.writes | convention.linker | convention.link;
        writes |= convention.unknown.clobbers.when(is_weak);
        let mut is_closed = !is_weak;
        for site in &summary.sites {
            let (callee, is_site_closed) = self.get(convention, site.target);
            writes |= callee.clobbers;
            is_closed &= is_site_closed;
        }
        let known = &mut self.known[at];
        let before = (known.callee.clobbers, known.is_closed);
        known.is_closed = is_closed;
        known.callee.clobbers = writes & convention.unknown.clobbers;
        known.callee.results = known.callee.clobbers & convention.unknown.results;
        before != (known.callee.clobbers, is_closed)
    }

    fn join_reads(&mut self, convention: &Convention, at: usize, summary: &Summary) -> bool {
        // An argument survives only the calls that do not overwrite it.
        let spared = summary.sites.iter().fold(Mask::NONE, |spared, site| {
            spared | !self.get(convention, site.target).0.clobbers
        });
        let surviving = |untouched: Untouched| untouched.fresh | untouched.stale & spared;
        let least = if self.known[at].is_weak { convention.unknown } else { Callee::default() };
        let (mut reads, mut counts) =
            (surviving(summary.reads) & !convention.saved | least.reads, least.counts);
        reads |= summary.misuse.read | convention.always;
        let (mut passes, mut borrows) = (surviving(summary.returned), summary.misuse.borrowed);
        for site in &summary.sites {
            let (callee, _) = self.get(convention, site.target);
            let callee_reads = if callee.opaque { Mask::ALL } else { callee.reads };
            reads |= surviving(site.before)
                & if site.is_call { callee_reads | callee.passes } else { callee_reads };
            borrows |= site.before.stale & (callee.borrows | convention.saved.when(callee.opaque));
            counts |= site.before.fresh & callee.counts;
            passes |= surviving(site.before) & callee.passes;
        }
        let callee = &mut self.known[at].callee;
        let before = *callee;
        let counter = convention.unknown.counts;
        callee.reads = reads & !convention.link & !counter;
        (callee.counts, callee.passes) = (counts | reads & counter, passes & callee.results);
        callee.borrows = borrows;
        before != *callee
    }

    fn spread_results(&mut self, at: usize, summary: &Summary) -> bool {
        let (own, mut changed) = (self.known[at].extra_results, false);
        for site in &summary.sites {
            let Some(position) = self.position(site.target) else { continue };
            let known = &mut self.known[position];
            let extra = (site.wanted | own) & known.callee.clobbers.when(!known.callee.noreturn);
            changed |= extra.meets(!known.extra_results);
            known.extra_results |= extra;
        }
        changed
    }

    /// A label that is not declared a function is taken for one if it is called, or if nothing
    /// jumps to it or runs into it.
    fn settle_trust(&mut self, functions: &[(FunctionKey, bool, &Summary)]) {
        let (mut called, mut entered) =
            (vec![false; functions.len()], vec![false; functions.len() + 1]);
        for (at, (.., summary)) in functions.iter().enumerate() {
            entered[at + 1] |= summary.runs_on;
            for site in &summary.sites {
                if let Some(position) = self.position(site.target) {
                    called[position] |= site.is_call;
                    entered[position] |= site.is_jump;
                }
            }
        }
        for (at, known) in self.known.iter_mut().enumerate() {
            known.is_trusted |= called[at] || !entered[at];
        }
    }
}
