//! What one function reads, writes and calls, so that its callers need not assume the worst.
//!
//! A summary is made from the function alone, and `callees` joins the summaries of a file. Every
//! approximation in both errs towards more reads and more writes.

use super::fixpoint::{backwards, forwards, update};
use super::saved::{Misuse, misuse};
use crate::ids::{Id, filled};
use crate::ir::{BlockId, Cfg, Control, Function, Inst, InstId, Target};
use crate::rules::convention::{Callee, Convention, FunctionKey};
use crate::rules::lanes::LaneSet;
use typed_index_collections::TiVec;

/// Lanes that may still hold what they held on entry.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) struct Incoming {
    /// On a path without calls.
    pub certain: LaneSet,
    /// If the calls on the way leave them alone, which is not known yet.
    pub unless_clobbered: LaneSet,
}

impl Incoming {
    fn add(&mut self, other: Incoming, within: LaneSet) {
        self.certain |= other.certain & within;
        self.unless_clobbered |= other.unless_clobbered & within;
    }
}

/// All the calls of one callee from one function.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub target: Target,
    pub incoming: Incoming,
    /// The lanes that are read between this call and the next, although the convention clobbers
    /// them and returns nothing there. The callee may return extra results in them.
    pub wanted: LaneSet,
    pub is_jump: bool,
    pub is_call: bool,
}

impl CallSite {
    fn at(inst: &Inst) -> Option<CallSite> {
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

#[derive(Default)]
pub struct Summary {
    /// The lanes whose value on entry it may read.
    pub(super) reads: Incoming,
    /// The lanes that may still hold their value on entry when it leaves.
    pub(super) returned: Incoming,
    pub(super) writes: LaneSet,
    pub(super) misuse: Misuse,
    pub(super) returns: bool,
    /// It may read and write any register.
    pub(super) is_opaque: bool,
    pub(super) sites: Box<[CallSite]>,
    /// Control runs on into the next function.
    pub runs_on: bool,
    /// The function's other non-local labels, each with whether it is at the first instruction.
    pub entries: Box<[(FunctionKey, bool)]>,
}

impl Summary {
    /// For a function whose code is not understood.
    pub fn opaque(function: &Function) -> Self {
        let runs_on = matches!(&function.insts.raw[..], [.., last, end] if last.control.falls_through() && end.control == Control::Escape);
        Summary { is_opaque: true, returns: true, runs_on, ..Summary::default() }
    }
}

/// The call sites of a function, in the order of their instructions.
type Sites = Vec<(InstId, CallSite)>;

fn site_at(sites: &mut Sites, id: InstId) -> Option<&mut CallSite> {
    let position = sites.binary_search_by_key(&id, |&(id, _)| id).ok()?;
    Some(&mut sites[position].1)
}

pub fn summarize(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    name: &[u8],
) -> Summary {
    let mut summary =
        Summary { misuse: misuse(function, cfg, convention, name), ..Summary::default() };
    let mut sites = Sites::new();
    for (id, inst) in function.insts.iter_enumerated() {
        summary.writes |= inst.writes | inst.form.clobbers;
        let escapes = matches!(inst.control, Control::Escape);
        summary.is_opaque |= escapes || inst.is_unknown();
        summary.runs_on |= escapes && inst.statement.is_none();
        sites.extend(CallSite::at(inst).map(|site| (id, site)));
    }
    summary.writes = function.dialect.registers.whole(summary.writes);
    summary.returns = summary.is_opaque;
    follow_incoming(function, cfg, convention, &mut summary, &mut sites);
    let Callee { clobbers, results, .. } = convention.unknown;
    note_wanted(function, cfg, clobbers & !results & !convention.link, &mut sites);
    summary.sites = merge_by_callee(sites);
    summary
}

/// Finds which incoming values reach a read, a call or a return.
fn follow_incoming(
    function: &Function,
    cfg: &Cfg,
    convention: &Convention,
    summary: &mut Summary,
    sites: &mut Sites,
) {
    let mut at_end: TiVec<BlockId, Incoming> = filled(Incoming::default(), cfg.blocks.len());
    forwards(cfg, |block| {
        let all = LaneSet::ALL.when(block.is_first() || cfg.blocks[block].has_unknown_predecessor);
        let mut now = Incoming { certain: all, unless_clobbered: all };
        cfg.predecessors[block].iter().for_each(|&from| now.add(at_end[from], LaneSet::ALL));
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts) {
            summary
                .reads
                .add(now, inst.reads | inst.passes | convention.unknown.reads.when(inst.is_trap));
            let kept = !inst.writes.when(inst.condition.is_none());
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
fn note_wanted(function: &Function, cfg: &Cfg, lanes: LaneSet, sites: &mut Sites) {
    if sites.is_empty() {
        return;
    }
    let mut at_start: TiVec<BlockId, LaneSet> = filled(LaneSet::NONE, cfg.blocks.len());
    backwards(cfg, |block| {
        let mut live =
            cfg.successors[block].iter().fold(LaneSet::NONE, |all, &next| all | at_start[next]);
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts).rev() {
            if inst.control.is_call() {
                site_at(sites, id).into_iter().for_each(|site| site.wanted = live);
                live = LaneSet::NONE;
            }
            live = live & !inst.writes | inst.reads & lanes;
        }
        update(&mut at_start[block], live)
    });
}

fn merge_by_callee(mut sites: Sites) -> Box<[CallSite]> {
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
