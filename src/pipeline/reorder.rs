//! The pass that moves blocks and instructions, and has the result checked.

use super::Module;
use super::respell::respelled;
use super::rewrite::rewritten;
use crate::flow::Reference;
use crate::ir::{Cfg, Function};
use crate::lower::{Forms, lower};
use crate::reorder::{
    Behaviour, Plan, Runs, Slot, arrange, canonical_order, effects, mark_idle_labels, remove_hints,
    runs, slots,
};
use crate::syntax::{Fragment, FragmentId, parse};
use crate::{Keep, Result};

impl Module<'_> {
    /// What can be moved in a function. `None` if nothing can.
    fn runs(&self, function: &mut Function, cfg: &Cfg) -> Option<Runs> {
        // In source, the order is its author's.
        if function.hand_written.is_some() {
            return None;
        }
        let symbols = &self.survey.symbols;
        mark_idle_labels(function, cfg, |label| {
            symbols.get(label).is_some_and(|one| one.reference != Reference::Passive)
        });
        runs(function, cfg, &self.survey.callees, |label| {
            symbols.get(label).is_some_and(|one| one.reference == Reference::FromRecords)
        })
    }

    /// What `work` makes of each function in `chosen` in which something can move. It gets the
    /// function respelled and without its hints, and their hashes.
    pub fn each_movable<T: Send>(
        &self,
        chosen: &[FragmentId],
        work: impl Fn(&Function, &Cfg, &Runs, Vec<u64>) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let mut results = Vec::with_capacity(chosen.len());
        self.workers.each(
            self.layout.some(chosen),
            |forms, fragment, text| {
                let text = respelled(self.dialect, fragment, rewritten(self.dialect, text));
                let mut function = parse(self.dialect, Keep::default(), fragment, &text);
                let hints = remove_hints(&mut function);
                lower(&mut function, forms, fragment.closed);
                let cfg = self.cfg(&mut function).ok()?;
                let runs = self.runs(&mut function, &cfg)?;
                Some(work(&function, &cfg, &runs, hints))
            },
            |_, result| {
                results.push(result);
                Ok(())
            },
        )?;
        Ok(results)
    }

    /// The stack slots that `plan` counts as values.
    pub(super) fn slots(
        &self,
        function: &Function,
        cfg: Option<&Cfg>,
        plan: Option<&Plan>,
    ) -> Vec<Slot> {
        let Some((cfg, plan)) = cfg.zip(plan.filter(|plan| !plan.slots.is_empty())) else {
            return Vec::new();
        };
        let mut found = slots(function, cfg, &effects(function, cfg, &self.survey.callees));
        found.retain(|slot| plan.slots.binary_search(&slot.offset).is_ok());
        found
    }

    /// A parsed `function`, lowered without its hints and in the order of `plan`, or without one in its
    /// canonical order. `None` unless it then provably does what it did.
    pub(super) fn reorder<'a>(
        &self,
        forms: &'a Forms,
        fragment: &Fragment,
        mut function: Function<'a>,
        plan: Option<&Plan>,
    ) -> Option<Function<'a>> {
        remove_hints(&mut function);
        lower(&mut function, forms, fragment.closed);
        let cfg = self.cfg(&mut function).ok()?;
        let runs = self.runs(&mut function, &cfg)?;
        let canonical = plan.is_none().then(|| canonical_order(&function, &runs.all)).flatten();
        let plan = plan.or(canonical.as_ref()).filter(|plan| {
            runs.all.len() == plan.placements.len() && (runs.can_move || !plan.moves_blocks)
        })?;
        let before = Behaviour::new(&function, &cfg, &self.survey.callees);
        arrange(&mut function, &runs.all, plan);
        lower(&mut function, forms, fragment.closed);
        let cfg = self.cfg(&mut function).ok()?;
        before
            .is_kept_by(&Behaviour::new(&function, &cfg, &self.survey.callees))
            .then_some(function)
    }
}
