//! The pass that moves blocks for a comparison, and has the result checked.

use super::Module;
use crate::flow::Reference;
use crate::ir::{Cfg, Function};
use crate::lower::{Forms, lower};
use crate::reorder::{Behaviour, Plan, Runs, arrange, runs};
use crate::syntax::Fragment;

impl Module<'_> {
    /// What can be moved in a function. `None` if nothing can.
    pub fn runs(&self, function: &Function, cfg: &Cfg) -> Option<Runs> {
        let symbols = &self.survey.symbols;
        runs(function, cfg, |label| {
            symbols.get(label).is_some_and(|one| one.reference == Reference::FromRecords)
        })
    }

    /// Says whether `function` now follows `plan` and does what it did. If not, it must not be shown.
    pub(super) fn reorder<'a>(
        &self,
        forms: &'a Forms,
        fragment: &Fragment,
        function: &mut Function<'a>,
        plan: &Plan,
    ) -> bool {
        let Ok(cfg) = self.cfg(function) else { return false };
        let Some(runs) = self.runs(function, &cfg).filter(|runs| {
            runs.all.len() == plan.placements.len() && (runs.can_move || !plan.moves_blocks)
        }) else {
            return false;
        };
        let before = Behaviour::new(function, &cfg, &self.survey.callees);
        arrange(function, &runs.all, plan);
        lower(function, forms, fragment.closed);
        self.cfg(function).is_ok_and(|cfg| {
            before.is_kept_by(&Behaviour::new(function, &cfg, &self.survey.callees))
        })
    }
}
