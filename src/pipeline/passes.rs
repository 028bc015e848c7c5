//! The passes over one fragment, from its text to its canonical text.

use super::counts::mark_counts;
use super::report::Findings;
use super::rewrite::{apply_rewrites, rewritten};
use super::{Module, optional};
use crate::flow::{
    DeadLanes, Overwrites, Reference, Values, apply_convention, apply_masks, borrowed_lanes,
    build_cfg, find_values,
};
use crate::ir::{Cfg, Control, Fallback, Function, Label, Target};
use crate::lower::{Forms, lower};
use crate::naming::{OwnSymbols, Words, label_names, value_names};
use crate::print::{Named, NamedValues, Printed, add_slots, entities, explain, print};
use crate::reorder::Plan;
use crate::rules::convention::function_key;
use crate::rules::lanes::LaneSet;
use crate::syntax::{Fragment, Source, parse};

/// What a caller needs beside the text.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Detail {
    Text,
    /// The places of the names, and what each stands for.
    Entities,
}

impl Module<'_> {
    /// The driver. A pass that gives a `Fallback` leaves the registers as written, and the rest go
    /// on.
    pub(super) fn canonical(
        &self,
        forms: &Forms,
        fragment: &Fragment,
        source: &[u8],
        detail: Detail,
        plan: Option<&Plan>,
    ) -> (Printed, Findings) {
        let Module { dialect, options, layout, survey, .. } = self;
        let mut text = rewritten(dialect, source);
        if options.lossy.alignment {
            text = apply_rewrites(&dialect.facts.alignment, text);
        }
        let (mut function, is_reordered) = self.lowered(forms, fragment, &text, plan);
        let mut shortfalls = Vec::new();
        let (edits, spills) =
            optional::name_stack_slots(self, fragment, &mut function, &mut shortfalls).unzip();
        if let Some(edits) = &edits {
            function.apply(edits);
            lower(&mut function, forms, fragment.closed);
        }
        mark_counts(&mut function, &fragment.name);
        let cfg = self.cfg(&mut function);
        let slots = self.slots(&function, cfg.as_ref().ok(), plan.filter(|_| edits.is_none()));
        let mut values = cfg
            .as_ref()
            .map_err(|&why| why)
            .and_then(|cfg| self.values(fragment, &mut function, cfg));
        let spills = spills.flatten().zip(values.as_mut().ok().map(|(values, _)| values));
        let marks =
            optional::marks(options, &function, cfg.as_ref().ok(), spills, &slots, &mut shortfalls);
        let findings =
            Findings { shortfalls, ..Findings::new(&function, values.as_ref().err().copied()) };

        let own = if options.assemblable {
            OwnSymbols::default()
        } else {
            OwnSymbols::new(&function, fragment)
        };
        let words = Words { function: &function, symbols: &survey.symbols, own: &own };
        let registers = values.ok().map(|(values, overwrites)| NamedValues {
            names: value_names(words, &values, options.assemblable),
            values,
            overwrites,
        });
        let labels = label_names(words, options.assemblable);

        let named = Named { options, layout, fragment, words, registers, labels, marks };
        let mut printed = print(&named, detail == Detail::Entities);
        printed.is_reordered = is_reordered;
        if detail == Detail::Entities {
            printed.entities = entities(&named, cfg.as_ref().ok(), &survey.callees);
            add_slots(&mut printed, &function, &slots);
        }
        if options.explain {
            explain(&mut printed, source, fragment.line, dialect.syntax.comment_sign());
        }
        (printed, findings)
    }

    /// Parses and lowers a fragment, and puts it in the order of `plan` or of `--sort-blocks`. Also says
    /// whether it is in that order; if not, it is as the input has it.
    pub(super) fn lowered<'a>(
        &'a self,
        forms: &'a Forms,
        fragment: &'a Fragment,
        text: &'a Source,
        plan: Option<&Plan>,
    ) -> (Function<'a>, bool) {
        let parsed = || parse(self.dialect, self.options.keep, fragment, text);
        let as_written = || {
            let mut function = parsed();
            lower(&mut function, forms, fragment.closed);
            function
        };
        let reordered = (plan.is_some() || self.options.sort_blocks)
            .then(|| self.reorder(forms, fragment, parsed(), plan));
        reordered.flatten().map_or_else(|| (as_written(), false), |function| (function, true))
    }

    /// The graph of a lowered function, in the light of the rest of the file.
    pub fn cfg(&self, function: &mut Function) -> Result<Cfg, Fallback> {
        let Module { dialect, survey, .. } = self;
        if let Some(why) =
            function.fallback.or(function.insts.is_empty().then_some(Fallback::NoCode))
        {
            return Err(why);
        }
        let reference = |label: &Label| {
            survey.symbols.get(label.name).map_or(Reference::None, |symbol| symbol.reference)
        };
        let never_returns = |target| survey.callees.never_returns(dialect, Control::Call(target));
        let (cfg, fallback) = build_cfg(function, reference, never_returns);
        fallback.map_or(Ok(cfg), Err)
    }

    /// Adds to `function` what the calling convention implies, and then finds its values.
    pub(super) fn values(
        &self,
        fragment: &Fragment,
        function: &mut Function,
        cfg: &Cfg,
    ) -> Result<(Values, Overwrites), Fallback> {
        let (mut overwrites, mut fixed) = (Overwrites::new(), LaneSet::NONE);
        let dead = match &self.dialect.threads {
            Some(rules) => apply_masks(function, cfg, rules)?,
            None => DeadLanes::new(),
        };
        if let Some(convention) = &self.dialect.convention {
            let (callees, key) = (&self.survey.callees, function_key(&fragment.name));
            let results = convention.unknown.results | callees.extra_results(Target::Symbol(key));
            overwrites = apply_convention(function, cfg, convention, callees, results);
            let is_trusted = !fragment.name.is_empty() && callees.is_trusted(Target::Symbol(key));
            fixed = borrowed_lanes(function, cfg, convention, &fragment.name)
                | convention.pinned
                | convention.saved.when(!is_trusted)
                | convention.variant_saved.when(self.layout.variants.contains(&key));
        }
        Ok((find_values(function, cfg, fixed, &dead, self.options.abi)?, overwrites))
    }
}
