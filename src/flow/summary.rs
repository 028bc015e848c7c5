//! What one function reads, writes and calls, so that its callers need not assume the worst.
//!
//! A summary is made from the function alone, and `callees` joins the summaries of a file. Every
//! approximation in both errs towards more reads and more writes.

use super::fixpoint::{backwards, forwards, update};
use super::saved::{Misuse, misuse};
use crate::ids::{Id, filled};
use crate::ir::{Access, BlockId, Cfg, Control, Function, Inst, InstId, Target};
use crate::rules::convention::{Callee, Convention, FunctionKey};
use crate::rules::lanes::{LaneSet, NARROW, WIDE};
use typed_index_collections::TiVec;

/// Lanes that may still hold what they held on entry.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) struct Incoming<const N: usize> {
    /// On a path without calls.
    pub certain: LaneSet<N>,
    /// If the calls on the way leave them alone, which is not known yet.
    pub unless_clobbered: LaneSet<N>,
}

impl<const N: usize> Incoming<N> {
    fn add(&mut self, other: Incoming<N>, within: LaneSet<N>) {
        self.certain |= other.certain & within;
        self.unless_clobbered |= other.unless_clobbered & within;
    }
}

/// All the calls of one callee from one function.
#[derive(Clone, Copy)]
pub(super) struct CallSite<const N: usize> {
    pub target: Target,
    pub incoming: Incoming<N>,
    /// The lanes that are read between this call and the next, although the convention clobbers
    /// them and returns nothing there. The callee may return extra results in them.
    pub wanted: LaneSet<N>,
    pub is_jump: bool,
    pub is_call: bool,
}

impl<const N: usize> CallSite<N> {
    fn at(inst: &Inst) -> Option<CallSite<N>> {
        let (target, is_call) = match inst.control {
            Control::Call(target) => (target, true),
            Control::TailCall(target) => (target, false),
            Control::Indirect => (Target::Indirect, false),
            _ => return None,
        };
        let (incoming, wanted) = Default::default();
        Some(CallSite { target, incoming, wanted, is_jump: !is_call, is_call })
    }
}

pub struct Summary {
    pub(super) usage: AnyUsage,
    /// Control runs on into the next function.
    pub runs_on: bool,
    /// The function's other non-local labels, each with whether it is at the first instruction.
    pub entries: Box<[(FunctionKey, bool)]>,
}

/// In the sets that the dialect needs. A file has one for each function, so their size counts.
pub(super) enum AnyUsage {
    Narrow(Usage<NARROW>),
    Wide(Box<Usage<WIDE>>),
}

/// What a function does with the registers.
#[derive(Default)]
pub(super) struct Usage<const N: usize> {
    /// The lanes whose value on entry it may read.
    pub reads: Incoming<N>,
    /// The lanes that may still hold their value on entry when it leaves.
    pub returned: Incoming<N>,
    pub writes: LaneSet<N>,
    pub misuse: Misuse<N>,
    /// Callers may look at these, although the convention returns nothing there.
    pub extra_results: LaneSet<N>,
    pub returns: bool,
    /// It may read and write any register.
    pub is_opaque: bool,
    pub sites: Box<[CallSite<N>]>,
}

impl<const N: usize> Usage<N> {
    fn new(function: &Function) -> Self {
        let extra_results = function.hand_written.as_ref().map(|it| it.extra_results.resize());
        Usage { extra_results: extra_results.unwrap_or_default(), ..Usage::default() }
    }

    fn opaque(function: &Function) -> Self {
        Usage { is_opaque: true, returns: true, ..Usage::new(function) }
    }
}

impl Summary {
    /// For a function whose code is not understood.
    pub fn opaque(function: &Function) -> Self {
        let runs_on = matches!(&function.insts.raw[..], [.., last, end] if last.control.falls_through() && end.control == Control::Escape);
        let usage = match function.dialect.registers.is_narrow() {
            true => AnyUsage::Narrow(Usage::opaque(function)),
            false => AnyUsage::Wide(Box::new(Usage::opaque(function))),
        };
        Summary { usage, runs_on, entries: Box::default() }
    }
}

/// The call sites of a function, in the order of their instructions.
type Sites<const N: usize> = Vec<(InstId, CallSite<N>)>;

fn site_at<const N: usize>(sites: &mut Sites<N>, id: InstId) -> Option<&mut CallSite<N>> {
    let position = sites.binary_search_by_key(&id, |&(id, _)| id).ok()?;
    Some(&mut sites[position].1)
}

pub fn summarize(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    name: &[u8],
) -> Summary {
    let usage = match function.dialect.registers.is_narrow() {
        true => AnyUsage::Narrow(usage(function, cfg, convention, name)),
        false => AnyUsage::Wide(Box::new(usage(function, cfg, convention, name))),
    };
    // An end mark is the last instruction of its block.
    let mut ends = cfg.blocks.iter().filter_map(|block| block.insts.of(&function.insts).last());
    let runs_on = ends.any(|end| end.statement.is_none() && end.control == Control::Escape);
    Summary { usage, runs_on, entries: Box::default() }
}

fn usage<const N: usize>(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    name: &[u8],
) -> Usage<N> {
    let mut summary =
        Usage { misuse: misuse(function, cfg, convention, name), ..Usage::new(function) };
    let mut sites = Sites::new();
    for (id, inst) in function.insts.iter_enumerated() {
        summary.writes |= inst.access(&function.operands).writes | inst.form.clobbers.resize();
        summary.is_opaque |= matches!(inst.control, Control::Escape) || inst.is_unknown();
        sites.extend(CallSite::at(inst).map(|site| (id, site)));
    }
    summary.writes = function.dialect.registers.whole(summary.writes);
    summary.returns = summary.is_opaque;
    follow_incoming(function, cfg, convention, &mut summary, &mut sites);
    let Callee { clobbers, results, .. } = convention.unknown.resize();
    note_wanted(function, cfg, clobbers & !results & !convention.link.resize(), &mut sites);
    summary.sites = merge_by_callee(sites);
    summary
}

/// Finds which incoming values reach a read, a call or a return.
fn follow_incoming<const N: usize>(
    function: &Function,
    cfg: &Cfg,
    convention: &Convention,
    summary: &mut Usage<N>,
    sites: &mut Sites<N>,
) {
    let mut at_end: TiVec<BlockId, Incoming<N>> = filled(Incoming::default(), cfg.blocks.len());
    forwards(cfg, |block| {
        let all = LaneSet::ALL.when(block.is_first() || cfg.blocks[block].has_unknown_predecessor);
        let mut now = Incoming { certain: all, unless_clobbered: all };
        cfg.predecessors[block].iter().for_each(|&from| now.add(at_end[from], LaneSet::ALL));
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts) {
            let Access { reads, writes, passes } = inst.access(&function.operands);
            let trapped = convention.unknown.reads.resize().when(inst.is_trap);
            summary.reads.add(now, reads | passes | trapped);
            let kept = !writes.when(inst.condition.is_none());
            now = Incoming {
                certain: now.certain & kept,
                unless_clobbered: now.unless_clobbered & kept,
            };
            let (calls, leaves) = match inst.control {
                Control::Call(_) => (true, false),
                Control::TailCall(_) => (true, true),
                Control::Indirect | Control::Return => (false, true),
                _ => continue,
            };
            site_at(sites, id).into_iter().for_each(|site| site.incoming = now);
            now.certain = now.certain.when(!calls);
            if leaves {
                summary.returns = true;
                summary.returned.add(now, LaneSet::ALL);
            }
        }
        update(&mut at_end[block], now)
    });
}

/// Finds which of `lanes` are read after each call. LLVM returns values of internal functions
/// there.
fn note_wanted<const N: usize>(
    function: &Function,
    cfg: &Cfg,
    lanes: LaneSet<N>,
    sites: &mut Sites<N>,
) {
    if sites.is_empty() {
        return;
    }
    let mut at_start: TiVec<BlockId, LaneSet<N>> = filled(LaneSet::NONE, cfg.blocks.len());
    backwards(cfg, |block| {
        let mut live =
            cfg.successors[block].iter().fold(LaneSet::NONE, |all, &next| all | at_start[next]);
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts).rev() {
            if inst.control.is_call() {
                site_at(sites, id).into_iter().for_each(|site| site.wanted = live);
                live = LaneSet::NONE;
            }
            let Access { reads, writes, .. } = inst.access(&function.operands);
            live = live & !writes | reads & lanes;
        }
        update(&mut at_start[block], live)
    });
}

fn merge_by_callee<const N: usize>(mut sites: Sites<N>) -> Box<[CallSite<N>]> {
    sites.sort_unstable_by_key(|(_, site)| site.target);
    sites.dedup_by(|(_, later), (_, kept)| {
        if later.target == kept.target {
            kept.incoming.add(later.incoming, LaneSet::ALL);
            kept.wanted |= later.wanted;
            kept.is_jump |= later.is_jump;
            kept.is_call |= later.is_call;
        }
        later.target == kept.target
    });
    sites.iter().map(|&(_, site)| site).collect()
}
