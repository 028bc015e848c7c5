//! Hands each function to an analysis, as the input has it and with no names chosen.

use super::Module;
use super::report::{Findings, Report};
use super::rewrite::rewritten;
use crate::analysis::{self, Cost, Resource};
use crate::ir::{Cfg, Function, StatementKind};
use crate::lower::lower;
use crate::naming::ssa::Scope;
use crate::rules::ssa::Ssa;
use crate::syntax::ssa::{Body, Parser, Statement};
use crate::syntax::{FragmentId, parse};
use crate::{Error, Keep, Result};
use std::io::BufReader;

impl Module<'_> {
    /// Hands `take` what `work` makes of each function in `chosen`, lowered as the input has it.
    pub fn each_function<T: Send>(
        &self,
        chosen: &[FragmentId],
        work: impl Fn(&Function, Option<&Cfg>) -> T + Sync,
        mut take: impl FnMut(FragmentId, T),
    ) -> Result<Report> {
        let mut report = self.report();
        self.workers.each(
            self.layout.some(chosen),
            |forms, fragment, text| {
                let text = rewritten(self.dialect, text);
                let mut function = parse(self.dialect, Keep::default(), fragment, &text);
                lower(&mut function, forms, fragment.closed);
                let cfg = self.cfg(&mut function);
                (work(&function, cfg.as_ref().ok()), Findings::new(&function, cfg.err()))
            },
            |id, (result, findings)| {
                take(id, result);
                report.add(&self.layout.fragments[id], findings);
                Ok(())
            },
        )?;
        Ok(report)
    }

    /// As `each_function`, for a syntax in single-assignment form.
    pub fn each_body<T: Send>(
        &self,
        ssa: &Ssa,
        chosen: &[FragmentId],
        work: impl Fn(Parser, &Body, &Scope) -> T + Sync,
        mut take: impl FnMut(FragmentId, T),
    ) -> Result<Report> {
        let (dialect, outline) = (self.dialect, &self.layout.outline);
        let (parser, mut report) =
            (Parser { dialect, ssa, keep: Keep::default(), outline }, self.report());
        self.workers.each(
            self.layout.some(chosen),
            |_, fragment, text| {
                let text = rewritten(dialect, text);
                let body = parser.parse(&text, fragment.line, |_, _| {});
                let scope = Scope::new(parser, &body);
                let is_instruction = |one: &&Statement| one.kind == StatementKind::Instruction;
                let instructions = body.statements.iter().filter(is_instruction).count() as u64;
                let findings =
                    Findings { instructions, fallback: scope.fallback, ..Findings::default() };
                (work(parser, &body, &scope), findings)
            },
            |id, (result, findings)| {
                take(id, result);
                report.add(&self.layout.fragments[id], findings);
                Ok(())
            },
        )?;
        Ok(report)
    }

    /// The cost of each function in `chosen`.
    pub fn costs(&self, chosen: &[FragmentId]) -> Result<(Vec<Cost>, Report)> {
        let (mut costs, rules) = (Vec::with_capacity(chosen.len()), self.dialect.facts.recorded());
        let records =
            analysis::read_records(&rules, &self.layout, BufReader::new(self.input.reader()))
                .map_err(Error::file(self.input.name()))?;
        let mut report = self.each_function(chosen, analysis::cost, |id, mut cost| {
            let bytes = self.input.listed.size_of(&self.layout.lines_of(id));
            cost.resources.extend(bytes.map(|bytes| (Resource::Bytes, bytes)));
            if let Some(records) = records.get(&id) {
                records.add_to(&mut cost, &rules, self.options.block_size);
            }
            costs.push(cost);
        })?;
        for (&id, cost) in chosen.iter().zip(&costs) {
            report.add_shortfalls(&self.layout.fragments[id], &cost.shortfalls);
        }
        Ok((costs, report))
    }
}
