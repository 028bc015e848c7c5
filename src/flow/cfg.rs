//! Builds the control-flow graph.
//!
//! An extra edge only joins values that could have had two names. A missing edge would separate a
//! read from a write that reaches it, and so could hide a change:
//!
//! ```text
//!     mov  $1, %ecx
//!     jmp  *%rax           without an edge from here to .L3,
//! .L3:
//!     mov  %ecx, (%rdi)    this read would not be tied to the write above
//! ```
//!
//! Hence every guess here adds edges. An indirect jump whose table is not found may go to any label
//! whose address is taken. *Stray* code, which nothing else leads to, may be the target of such a
//! jump too, or the landing pad of any call (see `stray_edges`). Where even that is not enough, as
//! when other code jumps into the middle, the graph comes with a `Fallback`.

use super::guards::split_guarded_writes;
use super::indirect::{self, Jump};
use super::subroutines;
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Block, BlockId, Cfg, Control, Fallback, Function, Inst, InstId, Label, LabelId};
use crate::ir::{StatementId, Target, Terminator, verify_cfg};
use crate::lists::Lists;
use crate::rules::directives::SectionKind;
use crate::rules::lanes::LaneSet;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

/// How other fragments of the file refer to a label, from the most harmless way to the least.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Reference {
    #[default]
    None,
    /// Only from text that has no effect, such as debug information.
    Passive,
    /// From an exception table, or another description of the code.
    FromRecords,
    FromData,
    /// From a section that is not plain data, such as a table of fault handlers.
    FromTable,
    FromCode,
}

/// Edges are gathered before the blocks are known, between instructions and dispatch blocks.
#[derive(Clone, Copy)]
enum Node {
    Inst(InstId),
    Dispatch(u32),
}

/// An instruction whose address is taken.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Taken {
    inst: InstId,
    is_only_by_exception_table: bool,
}

struct Builder<'f, 'a> {
    function: &'f mut Function<'a>,
    edges: Vec<(Node, Node)>,
    starts_block: TiVec<InstId, bool>,
    dispatches: u32,
    /// Some data holds the address of an instruction other than the first.
    is_entered_by_data: bool,
    fallback: Option<Fallback>,
}

/// Gives the graph, and the reason if it may lack edges. This also settles, in `function`, which
/// indirect jumps and returns stay inside it, and which guarded writes start a value. `reference`
/// tells how the rest of the file refers to a label.
pub fn build_cfg(
    function: &mut Function,
    reference: impl Fn(&Label) -> Reference,
    never_returns: impl Fn(Target) -> bool,
) -> (Cfg, Option<Fallback>) {
    let of_code = |label: &Label| label.inst.map_or(Reference::None, |_| reference(label));
    let references: TiVec<LabelId, Reference> = function.labels.iter().map(of_code).collect();
    let mut builder = Builder {
        edges: Vec::with_capacity(4 * function.labels.len() + 4),
        starts_block: filled(false, function.insts.len() + 1),
        function,
        dispatches: 0,
        is_entered_by_data: false,
        fallback: None,
    };
    let jumps = builder.direct_edges();
    builder.landing_pad_edges();
    let taken = builder.taken_addresses(&references);
    builder.indirect_edges(jumps, &taken);
    builder.stray_edges(&taken);
    let has_side_entry =
        builder.function.labels.iter().zip(&references).any(|(label, &reference)| {
            (reference >= Reference::FromTable || builder.is_entry_symbol(label))
                && builder.is_inner(label)
        });
    let fallback = has_side_entry.then_some(Fallback::SideEntry).or(builder.fallback);
    let (cfg, unlinked) = builder.finish(&taken, never_returns);
    split_guarded_writes(function, &cfg);
    if cfg!(debug_assertions) {
        verify_cfg(function, &cfg);
    }
    (cfg, fallback.or(unlinked))
}

/// Where a direct jump, a branch, a skip or the call of a subroutine goes.
fn target(function: &Function, id: InstId, inst: &Inst) -> Option<InstId> {
    match inst.control {
        Control::Skip => Some(id.plus(2)),
        control => function.labels[control.label()?].inst,
    }
}

impl Builder<'_, '_> {
    /// Whether the label stands before an instruction other than the first.
    fn is_inner(&self, label: &Label) -> bool {
        label.inst.is_some_and(|id| !id.is_first() && !self.function.insts[id].is_end_mark())
    }

    /// Whether the label starts a split-off part of a function, as `f.cold` does.
    fn is_part(&self, label: &Label) -> bool {
        let (name, parts) = (label.name, &self.function.dialect.labels.parts);
        let name = name.strip_suffix(b"\"").unwrap_or(name);
        memchr::memchr_iter(b'.', name).any(|dot| parts.matches(&name[dot..]))
    }

    /// Whether the label is a symbol in its own right, and so a possible entry for other code.
    fn is_entry_symbol(&self, label: &Label) -> bool {
        !label.is_local && !self.is_part(label)
    }

    fn edge(&mut self, from: Node, to: InstId) {
        self.edges.push((from, Node::Inst(to)));
        self.starts_block[to] = true;
    }

    fn dispatch(&mut self, targets: impl IntoIterator<Item = InstId>) -> Node {
        let dispatch = Node::Dispatch(self.dispatches);
        self.dispatches += 1;
        targets.into_iter().for_each(|target| self.edge(dispatch, target));
        dispatch
    }

    fn all(&self) -> IdRange<InstId> {
        IdRange::all(&self.function.insts)
    }

    /// Gives the indirect jumps, whose edges are still to be found.
    fn direct_edges(&mut self) -> Vec<InstId> {
        let mut jumps = Vec::new();
        for (from, inst) in self.all().zip(&self.function.insts) {
            if let Some(to) = target(self.function, from, inst) {
                self.edges.push((Node::Inst(from), Node::Inst(to)));
                self.starts_block[to] = true;
            } else if matches!(inst.control, Control::Switch | Control::Indirect) {
                jumps.push(from);
            }
        }
        jumps
    }

    fn calls_in(&self, insts: IdRange<InstId>) -> Vec<InstId> {
        insts.iter().filter(|&id| self.function.insts[id].control.is_call()).collect()
    }

    fn landing_pad_edges(&mut self) {
        let mut covered = 0;
        for (insts, pad) in indirect::landing_pads(self.function) {
            // Real ranges never overlap, and ranges that do could make quadratically many edges.
            covered += insts.len();
            if covered > 2 * self.function.insts.len() {
                self.fallback = Some(Fallback::OverlappingRanges);
                return;
            }
            // A range without a call is there for some other instruction that may throw.
            let mut throwers = self.calls_in(insts);
            if throwers.is_empty() {
                throwers.extend(insts.iter());
            }
            throwers.into_iter().for_each(|thrower| self.edge(Node::Inst(thrower), pad));
        }
    }

    /// The instructions at local labels whose address is taken, in order. This also starts a block
    /// at each label that other code may jump to.
    fn taken_addresses(&mut self, references: &TiVec<LabelId, Reference>) -> Vec<Taken> {
        let (function, rules) = (&*self.function, &self.function.dialect.labels);
        let mut labels: Vec<(LabelId, bool)> = Vec::new();
        for statement in function.statements.iter().filter(|statement| statement.has_labels) {
            let addresses = || function.addresses_in(statement);
            if statement.inst.is_some_and(|id| function.insts[id].control == Control::Next) {
                labels.extend(addresses().map(|label| (label, false)));
            }
            if statement.is_data() || statement.directive.define {
                labels.extend(addresses().map(|label| (label, statement.is_in_exception_table)));
            }
            if statement.is_data() && !statement.describes_code() {
                for label in addresses().map(|label| &function.labels[label]) {
                    let leads_in = self.is_inner(label) && !rules.positions.matches(label.name);
                    self.is_entered_by_data |= leads_in;
                    let is_elsewhere =
                        statement.section != function.statements[label.statement].section;
                    if leads_in && is_elsewhere && statement.section_kind == SectionKind::Table {
                        self.fallback = Some(Fallback::SideEntry);
                    }
                }
            }
        }
        for ((id, label), &reference) in function.labels.iter_enumerated().zip(references) {
            self.is_entered_by_data |= reference == Reference::FromData && self.is_inner(label);
            labels.extend((reference >= Reference::FromRecords).then_some((id, false)));
            if let Some(inst) = label.inst
                && (!label.is_local || reference == Reference::FromCode)
                && !self.is_part(label)
            {
                self.starts_block[inst] = true;
            }
        }
        let as_target = |(label, is_only_by_exception_table): (LabelId, bool)| {
            let label = &function.labels[label];
            let inst =
                label.inst.filter(|_| label.is_local && !rules.positions.matches(label.name))?;
            Some(Taken { inst, is_only_by_exception_table })
        };
        let mut taken: Vec<Taken> = labels.into_iter().filter_map(as_target).collect();
        taken.sort_unstable();
        taken.dedup_by_key(|taken| taken.inst);
        taken
    }

    /// Whether the instruction is stray: no fall-through and no edge found so far leads to it.
    fn is_stray(&self, id: InstId) -> bool {
        let insts = &self.function.insts;
        !self.starts_block[id]
            && id.previous().is_some_and(|before| !insts[before].control.falls_through())
            && !insts[id].is_end_mark()
    }

    fn strays(&self) -> Vec<InstId> {
        self.all().iter().filter(|&id| self.is_stray(id)).collect()
    }

    fn indirect_edges(&mut self, jumps: Vec<InstId>, taken: &[Taken]) {
        if jumps.is_empty() {
            // If data holds the address of an inner instruction and this function has no indirect
            // jump, some other code must jump there.
            self.fallback =
                self.fallback.or(self.is_entered_by_data.then_some(Fallback::SideEntry));
            return;
        }
        let cases =
            taken.iter().filter(|taken| !taken.is_only_by_exception_table).map(|taken| taken.inst);
        let mut is_join = self.starts_block.clone();
        cases.clone().for_each(|case| is_join[case] = true);

        // A jump can stay in the function only if there is a place for it to go to.
        let has_cases = cases.clone().next().is_some() || !self.strays().is_empty();
        let written =
            self.function.insts.iter().fold(LaneSet::NONE, |all, inst| all | inst.narrow.writes);
        let saved =
            self.function.dialect.convention.as_ref().map_or(LaneSet::NONE, |c| c.saved.resize());
        let in_use = (written & saved).when(has_cases);

        let mut tables: FxHashMap<StatementId, Node> = FxHashMap::default();
        let mut unresolved: Vec<InstId> = Vec::new();
        for jump in jumps {
            let found = indirect::classify(self.function, in_use, &is_join, jump);
            if !matches!(found, Jump::Anywhere) {
                self.function.insts[jump].control = Control::Switch;
            }
            let Jump::Table(table) = found else {
                unresolved.push(jump);
                continue;
            };
            let dispatch = *tables.entry(table).or_insert_with(|| {
                let entries: Vec<InstId> = indirect::table_entries(self.function, table).collect();
                self.dispatch(entries)
            });
            self.edges.push((Node::Inst(jump), dispatch));
        }
        if !unresolved.is_empty() {
            let strays = self.strays();
            // In a listing, stray code shows that a jump table is missing. That table may also lead
            // to code that is not stray, and those edges cannot be guessed.
            if self.function.dialect.labels.incomplete && strays.iter().any(|&id| !is_join[id]) {
                self.fallback = Some(Fallback::MissingTable);
            }
            let dispatch = self.dispatch(cases.chain(strays));
            self.edges.extend(unresolved.into_iter().map(|jump| (Node::Inst(jump), dispatch)));
        }
    }

    /// Adds edges from every call to the stray code that may be a landing pad. That is stray code
    /// whose address is taken, perhaps by an exception table that could not be read, or any stray
    /// code in a listing, which may lack its tables.
    fn stray_edges(&mut self, taken: &[Taken]) {
        let handlers: Vec<InstId> = match self.function.dialect.labels.incomplete {
            true => self.strays(),
            false => taken.iter().map(|taken| taken.inst).filter(|&id| self.is_stray(id)).collect(),
        };
        if !handlers.is_empty() {
            let (dispatch, calls) = (self.dispatch(handlers), self.calls_in(self.all()));
            self.edges.extend(calls.into_iter().map(|call| (Node::Inst(call), dispatch)));
        }
    }

    /// Cuts the instructions into blocks, and gives the block of each that starts or ends one.
    fn cut(&self) -> (TiVec<BlockId, Block>, TiVec<InstId, BlockId>) {
        let insts = &self.function.insts;
        let mut ends_block: TiVec<InstId, bool> = self.starts_block.raw[1..].to_vec().into();
        for &(from, _) in &self.edges {
            if let Node::Inst(from) = from {
                ends_block[from] = true;
            }
        }
        let mut blocks: TiVec<BlockId, Block> = TiVec::with_capacity(2 * self.edges.len() + 4);
        let (mut block_of, mut start) = (filled(BlockId::from(0), insts.len()), InstId::from(0));
        let block = |insts, terminator| Block { insts, terminator, has_unknown_predecessor: false };
        for ((id, inst), &ends) in self.all().zip(insts).zip(&ends_block) {
            if ends || !inst.control.falls_through() {
                let own = block(IdRange::new(start, id.plus(1)), Terminator::Stop);
                block_of[start] = blocks.push_and_get_key(own);
                (block_of[id], start) = (block_of[start], id.plus(1));
            }
        }
        blocks.extend(
            (0..self.dispatches).map(|_| block(IdRange::new(start, start), Terminator::Switch)),
        );
        (blocks, block_of)
    }

    fn finish(
        self,
        taken: &[Taken],
        never_returns: impl Fn(Target) -> bool,
    ) -> (Cfg, Option<Fallback>) {
        let (mut blocks, block_of) = self.cut();
        let first_dispatch = blocks.len() - self.dispatches as usize;
        let of_node = |node: Node| match node {
            Node::Inst(id) => block_of[id],
            Node::Dispatch(number) => BlockId::from(first_dispatch + number as usize),
        };
        let mut edges: Vec<(BlockId, BlockId)> =
            Vec::with_capacity(self.edges.len() + blocks.len());
        edges.extend(self.edges.iter().map(|&(from, to)| (of_node(from), of_node(to))));
        for (id, block) in blocks.iter_mut_enumerated() {
            let Some(last) = block.insts.last() else { break };
            let (next, taken) = (
                id.plus(1),
                target(self.function, last, &self.function.insts[last]).map(|to| block_of[to]),
            );
            block.terminator = match (self.function.insts[last].control, taken) {
                (Control::Jump(_) | Control::Subroutine(_), Some(taken)) => Terminator::Jump(taken),
                (_, Some(taken)) => Terminator::Branch { taken, next },
                // A call that never returns loses its fall-through edge only if the next
                // instruction is a branch target or an entry. Otherwise that code is dead, and
                // keeping the edge saves its values from being pinned for an unknown predecessor.
                (Control::Call(callee), _)
                    if self.starts_block[block.insts.end] && never_returns(callee) =>
                {
                    Terminator::Stop
                }
                (Control::Next | Control::Call(_), _) => Terminator::FallThrough(next),
                (Control::Switch, _) => Terminator::Switch,
                (Control::Indirect, _) => Terminator::Indirect,
                (Control::TailCall(_), _) => Terminator::TailCall,
                (Control::Return | Control::Resume, _) => Terminator::Return,
                (Control::Stop, _) => Terminator::Stop,
                _ => Terminator::Escape,
            };
            if matches!(block.terminator, Terminator::FallThrough(_) | Terminator::Branch { .. }) {
                edges.push((id, next));
            }
        }
        let is_taken = |inst| taken.binary_search_by_key(&inst, |taken| taken.inst).is_ok();
        let linked = subroutines::link(self.function, &mut blocks, &mut edges, is_taken);
        let successors = Lists::new(blocks.len(), edges.iter().copied());
        let predecessors = Lists::new(blocks.len(), edges.iter().map(|&(from, to)| (to, from)));

        // Where no other code can name a label, what nothing leads to is dead. Generators leave much
        // of that. An instruction that is written as bytes may still jump there.
        let is_stray_dead = self.function.dialect.labels.scoped
            && !self.function.insts.iter().any(Inst::is_unknown);
        for (id, block) in blocks.iter_mut_enumerated().skip(1) {
            let is_stray = block.has_unknown_predecessor || predecessors[id].is_empty();
            block.has_unknown_predecessor |= is_stray && !is_stray_dead;
            // An end that nothing leads to does not run on into the next function.
            if is_stray
                && let [end @ Inst { statement: None, control: Control::Escape, .. }] =
                    block.insts.of_mut(&mut self.function.insts)
            {
                (end.control, block.terminator) = (Control::Stop, Terminator::Stop);
            }
        }
        let fallback = linked.as_ref().err().copied();
        (
            Cfg { blocks, successors, predecessors, subroutines: linked.unwrap_or_default() },
            fallback,
        )
    }
}
