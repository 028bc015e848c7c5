//! Hands the checker two functions, each as a comparison has shown it.

use super::Module;
use super::respell::respelled;
use super::rewrite::rewritten;
use super::workers::Job;
use crate::Result;
use crate::check::{Subject, is_equivalent};
use crate::lower::Forms;
use crate::naming::{OwnSymbols, Words};
use crate::reorder::Plan;
use crate::rules::convention::function_key;
use crate::syntax::FragmentId;

/// A fragment on each side, which a comparison takes for the same.
#[derive(Clone, Copy)]
pub struct Twins<'a> {
    pub fragments: [FragmentId; 2],
    pub plans: [Option<&'a Plan>; 2],
    /// They spell some operation in two ways.
    pub is_respelled: bool,
    /// Their own names do not count.
    pub is_forced: bool,
}

/// Says of each of `all` whether the checker agrees. The two modules have one dialect.
pub fn confirm(modules: [&Module; 2], all: &[Twins]) -> Result<Vec<bool>> {
    let [left, right] = modules;
    let jobs = all
        .iter()
        .map(|twins| (twins.fragments[0], Job(&left.layout.fragments[twins.fragments[0]], twins)));
    let mut verdicts = Vec::with_capacity(all.len());
    left.workers.each(
        jobs,
        |forms, Job(_, twins), text| -> Result<bool> {
            let other =
                right.input.read(right.layout.fragments[twins.fragments[1]].range.clone())?;
            Ok(text == &*other && twins.plans[1].is_none()
                || is_confirmed(modules, forms, twins, [text, &other]))
        },
        |_, verdict| verdict.map(|verdict| verdicts.push(verdict)),
    )?;
    Ok(verdicts)
}

fn is_confirmed(modules: [&Module; 2], forms: &Forms, twins: &Twins, texts: [&[u8]; 2]) -> bool {
    let fragments = [0, 1].map(|side| &modules[side].layout.fragments[twins.fragments[side]]);
    let texts = [0, 1].map(|side| {
        let (dialect, text) = (modules[0].dialect, rewritten(modules[0].dialect, texts[side]));
        if twins.is_respelled { respelled(dialect, fragments[side], text) } else { text }
    });
    let lowered = [0, 1].map(|side| {
        let (module, plan) = (modules[side], twins.plans[side]);
        let (mut function, is_reordered) =
            module.lowered(forms, fragments[side], &texts[side], plan);
        let cfg = module.cfg(&mut function).ok();
        let slots = module.slots(&function, cfg.as_ref(), plan);
        let own = OwnSymbols::new(&function, fragments[side]);
        (is_reordered == plan.is_some()).then_some((function, cfg, slots, own))
    });
    let [Some(old), Some(new)] = &lowered else { return false };
    let symbols = [(0, old), (1, new)].map(|(side, (function, .., own))| {
        let words = Words { function, symbols: &modules[side].survey.symbols, own };
        move |name| words.canonical(name)
    });
    let [old, new] = [(0, old), (1, new)].map(|(side, (function, cfg, slots, _))| Subject {
        function,
        cfg: cfg.as_ref(),
        callees: &modules[side].survey.callees,
        key: function_key(&fragments[side].name),
        slots,
        symbol: &symbols[side],
        own_name: if twins.is_forced {
            modules[side].canonical_name(twins.fragments[side])
        } else {
            b""
        },
    });
    is_equivalent([&old, &new])
}
