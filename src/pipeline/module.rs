//! A text that has been split and surveyed, so that each of its fragments can be worked on alone.

use super::survey::{Survey, SurveyBuilder};
use super::workers::{Job, Workers};
use super::{Detail, Report, is_canonical, ssa};
use crate::input::damage;
use crate::ir::Refusal;
use crate::print::Printed;
use crate::reorder::Plan;
use crate::rules::Dialect;
use crate::syntax::{Fragment, FragmentId, FragmentKind, Layout, Splitter};
use crate::{Error, Input, Options, Result, detect};

const MAX_FUNCTION_BYTES: u64 = 1 << 26;
/// A longer text is not taken to be blank.
const MAX_BLANK_BYTES: u64 = 1 << 12;

pub(crate) struct Module<'a> {
    pub dialect: &'a Dialect,
    pub options: &'a Options,
    pub input: &'a Input,
    pub layout: Layout,
    pub survey: Survey,
    pub(super) workers: Workers<'a>,
}

pub(crate) enum Opened<'a> {
    Module(Box<Module<'a>>),
    /// The report gives the reason, unless the text is blank or canonical already.
    AsWritten(Report),
}

impl<'a> Module<'a> {
    pub fn open(
        dialect: Option<&'a Dialect>,
        options: &'a Options,
        input: &'a Input,
    ) -> Result<Opened<'a>> {
        let is_blank =
            input.len() < MAX_BLANK_BYTES && input.read(0..input.len())?.trim_ascii().is_empty();
        if is_blank || is_canonical(input)? {
            return Ok(Opened::AsWritten(Report::default()));
        }
        let module = match dialect {
            _ if detect::is_binary(input)? => Err(Refusal::Binary),
            None => Err(damage::find(input)?.map_or(Refusal::NoDialect, Refusal::from)),
            Some(dialect) => match damage::at_start(input)? {
                Some(damage) => Err(damage.into()),
                None => Module::split(dialect, options, input)?,
            },
        };
        Ok(match module {
            Ok(module) => Opened::Module(Box::new(module)),
            Err(refusal) => Opened::AsWritten(Report::passed_through(&refusal)),
        })
    }

    /// Reads the text as a compiler's output, and again as source if it turns out to have macros.
    fn split(
        dialect: &'a Dialect,
        options: &'a Options,
        input: &'a Input,
    ) -> Result<std::result::Result<Self, Refusal>> {
        check_options(dialect, options, input)?;
        let read = |splitter| Module::read(dialect, options, input, splitter);
        if !dialect.macros.are_always_read() {
            match read(Splitter::new(dialect, options.keep, input))? {
                Err(Refusal::HandWritten { .. }) if dialect.macros.are_described() => {}
                outcome => return Ok(outcome),
            }
        }
        read(Splitter::with_macros(dialect, input))
    }

    fn read(
        dialect: &'a Dialect,
        options: &'a Options,
        input: &'a Input,
        mut splitter: Splitter,
    ) -> Result<std::result::Result<Self, Refusal>> {
        let is_kept = |fragment: &Fragment| fragment.kind != FragmentKind::Dropped;
        let is_too_long =
            |fragment: &Fragment| fragment.range.end - fragment.range.start > MAX_FUNCTION_BYTES;
        let workers = Workers::new(dialect, input);
        // The survey takes each fragment as the splitter gives it out. In single-assignment form
        // it must wait for the whole layout.
        let mut builder = SurveyBuilder::default();
        if dialect.ssa.is_none() {
            let fragments = splitter
                .by_ref()
                .filter(|(_, fragment)| is_kept(fragment) && !is_too_long(fragment));
            builder = SurveyBuilder::gather(dialect, options, &workers, fragments)?;
        }
        let mut layout = match splitter.finish()? {
            Ok(layout) => layout,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Some(long) =
            layout.fragments.iter().find(|fragment| is_kept(fragment) && is_too_long(fragment))
        {
            return Ok(Err(Refusal::FunctionTooLong {
                line: long.line,
                limit: MAX_FUNCTION_BYTES,
            }));
        }
        let survey = match &dialect.ssa {
            Some(rules) => ssa::survey((dialect, rules), options, &workers, &mut layout)?,
            None => Ok(builder.finish(dialect, options, &layout)),
        };
        Ok(survey.map(|survey| {
            for fragment in layout.fragments.iter_mut().filter(|_| options.lossy.panic_locations) {
                if survey.symbols.location(fragment).is_some() {
                    fragment.kind = FragmentKind::Dropped;
                }
            }
            Module { dialect, options, input, layout, survey, workers }
        }))
    }

    /// Makes the fragments `chosen` canonical, and hands each to `take` in that order.
    pub fn print(
        &self,
        chosen: &[FragmentId],
        detail: Detail,
        take: impl FnMut(FragmentId, Printed) -> Result<()>,
    ) -> Result<Report> {
        self.print_in_order(chosen.iter().map(|&id| (id, None)), detail, take)
    }

    /// The same, with the blocks of each function in the order of its plan, if it has one.
    pub fn print_in_order<'p>(
        &self,
        chosen: impl Iterator<Item = (FragmentId, Option<&'p Plan>)> + Send,
        detail: Detail,
        mut take: impl FnMut(FragmentId, Printed) -> Result<()>,
    ) -> Result<Report> {
        let mut report = self.report();
        self.workers.each(
            chosen.map(|(id, plan)| (id, Job(&self.layout.fragments[id], plan))),
            |forms, &Job(fragment, plan), text| match self
                .dialect
                .ssa
                .as_ref()
                .zip(self.survey.globals.as_ref())
            {
                Some(both) => ssa::canonical(self, both, fragment, text, detail),
                None => self.canonical(forms, fragment, text, detail, plan),
            },
            |id, (printed, findings)| {
                report.add(&self.layout.fragments[id], findings);
                take(id, printed)
            },
        )?;
        Ok(report)
    }

    /// The report before any fragment has been looked at.
    pub(super) fn report(&self) -> Report {
        let warnings = self.input.listed.warnings.join("; ");
        Report {
            dialect: Some(self.dialect.name.clone()),
            listing_warning: (!warnings.is_empty()).then_some(warnings),
            ..Report::default()
        }
    }

    pub fn canonical_name(&self, id: FragmentId) -> &[u8] {
        self.survey.symbols.canonical(&self.layout.fragments[id].name)
    }
}

fn check_options(dialect: &Dialect, options: &Options, input: &Input) -> Result<()> {
    let name = &dialect.name;
    if options.assemblable && dialect.declared.is_none() {
        return Err(Error::Usage(format!(
            "--assemblable needs declared registers, which {name} lacks"
        )));
    }
    if options.annotate_divergence && !dialect.facts.has_threads() {
        let cause = "--annotate divergence needs a dialect with threads, such as ptx";
        return Err(Error::Usage(format!("{}: {cause}, not {name}", input.name())));
    }
    Ok(())
}
