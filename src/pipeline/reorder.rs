//! The pass that moves blocks and instructions, and has the result checked.

use super::Module;
use crate::flow::Reference;
use crate::ir::{Cfg, Function};
use crate::lower::{Forms, lower};
use crate::reorder::{Behaviour, Plan, Runs, Slot, arrange, canonical_order, effects, runs, slots};
use crate::syntax::Fragment;

impl Module<'_> {
    /// What can be moved in a function. `None` if nothing can.
    pub fn runs(&self, function: &Function, cfg: &Cfg) -> Option<Runs> {
        let symbols = &self.survey.symbols;
        runs(function, cfg, &self.survey.callees, |label| {
            symbols.get(label).is_some_and(|one| one.reference == Reference::FromRecords)
        })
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

    /// `function` in the order of `plan`, or without one in its canonical order. `None` unless it then
    /// provably does what it did.
    pub(super) fn reorder<'a>(
        &self,
        forms: &'a Forms,
        fragment: &Fragment,
        mut function: Function<'a>,
        plan: Option<&Plan>,
    ) -> Option<Function<'a>> {
        let cfg = self.cfg(&mut function).ok()?;
        let runs = self.runs(&function, &cfg)?;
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
