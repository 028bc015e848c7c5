//! Compares two texts with both in hand. docs/diff.md explains the method.
//!
//! `side` digests each text, `renames` and `pairing` find the counterpart of each function and object,
//! `matching` finds the renaming that explains the most lines, and `spelling` writes what is left
//! in the names of the first text, with tags where `clashes` finds that they would mislead.
//! `layout` proposes another order for the second text, and `confirmation` has the verdicts checked.

pub(crate) mod align;
mod backstop;
mod callers;
mod clashes;
mod confirmation;
mod containers;
mod cost;
mod groups;
mod layout;
mod lines;
mod matching;
mod order;
mod pairing;
mod part;
mod renames;
mod rows;
mod side;
mod source;
mod spelling;
mod verdicts;

use crate::listing::Container;
use crate::pipeline::{Leftovers, Module, Opened, assembler_text, filter_text};
use crate::rules::Dialect;
use crate::{Error, Input, Lossy, Options, Report, Result, Rules, detect};
pub(crate) use part::{Occurrence, Role, Row, titled};
pub use part::{Only, Part, PartKind, Verdict};
use renames::Renames;
use side::Side;
use std::io::Write;
use std::path::PathBuf;

/// Whose names the lines of a comparison are written in.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Names {
    #[default]
    Original,
    Canonical,
}

/// Which functions have their cost worked out.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) enum Costs {
    #[default]
    None,
    /// Those that are not identical.
    Differing,
    All,
}

/// What a comparison keeps of the text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct View {
    pub names: Names,
    /// The lines of unchanged parts too, for a viewer.
    pub whole: bool,
    /// Nothing is asked of a function that is the same, so equal binary files need no disassembler.
    pub differences_only: bool,
    pub costs: Costs,
    /// The lines of source behind the changes. A compiler is asked for line information.
    pub source: bool,
    /// The line of source of every row, as far as the input tells it.
    pub all_sources: bool,
    /// As [`Lossy::spills`], which only comparisons offer on the command line.
    pub ignore_spills: bool,
    /// A function or an object under a new symbol is no difference.
    pub ignore_renames: bool,
    /// Nor are blocks in another order.
    pub ignore_order: bool,
    /// Blocks are shown as they lie.
    pub show_order: bool,
}

/// How two texts differ, function by function.
pub struct Comparison {
    pub(crate) names: [String; 2],
    /// What the files for a viewer are named after.
    pub(crate) paths: [PathBuf; 2],
    pub(crate) reports: [Report; 2],
    /// They were compared line by line, so nothing is known of their functions.
    pub(crate) is_plain_text: bool,
    /// They differ, and one is not text.
    pub(crate) is_binary: bool,
    /// Source lines were asked for, and neither text has any.
    pub(crate) lacks_line_information: bool,
    /// How many images for a device both have byte for byte. Their functions are among no parts.
    pub(crate) equal_images: usize,
    parts: Vec<Part>,
}

/// Compares two texts, under the same promise as [`canonicalize`].
///
/// In [`Options::functions`], `f:g` compares `f` in `before` with `g` in `after`.
/// The options that only lay out the filter's output have no effect.
pub fn compare(
    rules: &Rules,
    options: &Options,
    before: Input,
    after: Input,
) -> Result<Comparison> {
    compare_as(rules, options, View::default(), before, after).map_err(Error::into_public)
}

pub(crate) fn compare_as(
    rules: &Rules,
    options: &Options,
    view: View,
    before: Input,
    after: Input,
) -> Result<Comparison> {
    let options = &Options { source_lines: view.source || view.all_sources, ..options.clone() };
    let may_skip = view.differences_only && options.functions.is_empty() && !options.strict;
    if may_skip && are_equal_binaries(&before, &after)? {
        return Ok(Comparison::of_equal_bytes([&before, &after].map(|it| it.name().to_owned())));
    }
    let containers = [Container::open(options, &before)?, Container::open(options, &after)?];
    let decode = |container: &Option<Container>, input| match container {
        Some(_) => Ok(None),
        None => assembler_text(rules, options, input),
    };
    let decoded = [decode(&containers[0], &before)?, decode(&containers[1], &after)?];
    if containers.iter().any(Option::is_some)
        || decoded.iter().flatten().any(|text| text.listed.has_several_architectures())
    {
        let [old, new] = decoded;
        let with_origin = |text: Option<Input>, input: Input| match text {
            Some(text) => text.with_origin(input.origin),
            None => input,
        };
        let texts = [with_origin(old, before), with_origin(new, after)];
        return containers::compare(rules, options, view, containers, texts, may_skip);
    }
    let texts = [decoded[0].as_ref().unwrap_or(&before), decoded[1].as_ref().unwrap_or(&after)];
    let is_converted = decoded.iter().any(Option::is_some) && !before.has_same_bytes(&after)?;
    compare_texts(rules, options, view, [&before, &after], texts, is_converted)
}

/// `texts` are the assembler texts for `inputs`. If `is_converted`, equal text does not mean equal
/// bytes.
fn compare_texts(
    rules: &Rules,
    options: &Options,
    view: View,
    inputs: [&Input; 2],
    texts: [&Input; 2],
    is_converted: bool,
) -> Result<Comparison> {
    let (keep_lines, explain, assemblable, sort_functions, sort_blocks) = Default::default();
    let whole_files = Options {
        functions: Vec::new(),
        keep_lines,
        explain,
        assemblable,
        sort_functions,
        sort_blocks,
        lossy: Lossy { spills: options.lossy.spills || view.ignore_spills, ..options.lossy },
        ..options.clone()
    };
    let names = inputs.map(|input| input.name().to_owned());
    let dialect = common_dialect(rules, options, texts)?;
    let open = |text| {
        Ok::<_, Error>(match Module::open(dialect.as_deref(), &whole_files, text)? {
            Opened::Module(module) => Some(Some(module)),
            // A file that is added or removed.
            Opened::AsWritten(_) if text.len() == 0 => Some(None),
            Opened::AsWritten(_) => None,
        })
    };
    let comparison = if let (Some(left), Some(mut right)) = (open(texts[0])?, open(texts[1])?) {
        let mut sides = sides(left.as_deref(), right.as_deref_mut(), &options.functions)?;
        let pairs = pairing::pairs(&sides, &options.functions)?;
        let mut parts = verdicts::compare(&sides, pairs, is_converted, view)?;
        if options.functions.is_empty() && parts.iter().all(|part| part.verdict.is_same()) {
            parts.extend(backstop::bytes(&sides));
        }
        cost::add_costs(&mut sides, view.costs, &mut parts)?;
        let origins = inputs.map(|input| input.origin.as_ref());
        let has_sources = (view.source || view.all_sources)
            && source::add_sources(&sides, origins, view.all_sources, &mut parts)?;
        let lacks_line_information = view.source && !has_sources;
        Comparison {
            paths: names.clone().map(PathBuf::from),
            names,
            reports: sides.map(|side| side.report),
            is_plain_text: false,
            is_binary: false,
            lacks_line_information,
            equal_images: 0,
            parts,
        }
    } else {
        as_plain_text(
            rules,
            &Options { functions: options.functions.clone(), ..whole_files.clone() },
            names,
            inputs,
            texts,
        )?
    };
    if options.strict {
        let mut sides = comparison.reports.iter().zip(&comparison.names);
        sides.try_for_each(|(report, name)| report.require_understood(name))?;
    }
    Ok(comparison)
}

/// A thin archive only names its members, so two equal ones say nothing.
fn are_equal_binaries(before: &Input, after: &Input) -> Result<bool> {
    Ok(before.len() == after.len()
        && detect::is_binary(before)?
        && !before.read(0..8)?.starts_with(&object::archive::THIN_MAGIC)
        && before.has_same_bytes(after)?)
}

/// Digests both texts. What the right one has renamed is given its name on the left.
fn sides<'s, 'm>(
    left: Option<&'s Module<'m>>,
    right: Option<&'s mut Module<'m>>,
    patterns: &[String],
) -> Result<[Side<'s, 'm>; 2]> {
    let Some(right) = right else { return Ok([Side::new(left)?, Side::default()]) };
    let sides = [Side::new(left)?, Side::new(Some(right))?];
    let renames = Renames::find(&sides, &pairing::pairs(&sides, patterns)?)?;
    let [old, new] = sides.map(|side| side.of(None));
    if renames.is_empty() {
        return Ok([old.of(left), new.of(Some(right))]);
    }
    renames.apply(&mut right.survey.symbols);
    Ok([old.of(left), Side { new_names: renames.said, ..Side::new(Some(right))? }])
}

/// `None` if the texts are in no dialect, or in different ones.
fn common_dialect(
    rules: &Rules,
    options: &Options,
    texts: [&Input; 2],
) -> Result<Option<Box<Dialect>>> {
    let detect = |inputs: &[&Input]| detect::dialect(rules, options.dialect.as_deref(), inputs);
    let base = |dialect: &Dialect| dialect.name.split('+').next().map(str::to_owned);
    // A variant may add registers without showing in the name.
    let has_same_lanes = |left: &Dialect, right: &Dialect| {
        left.registers.lane_count() == right.registers.lane_count()
    };
    match (detect(&texts[..1])?, detect(&texts[1..])?) {
        (Some(left), Some(right)) if left.name == right.name && has_same_lanes(&left, &right) => {
            Ok(Some(left))
        }
        (Some(left), Some(right)) if base(&left) == base(&right) => detect(&texts),
        (Some(only), None) if texts[1].len() == 0 => Ok(Some(only)),
        (None, Some(only)) if texts[0].len() == 0 => Ok(Some(only)),
        _ => Ok(None),
    }
}

/// Compares what the filter makes of each, line by line.
fn as_plain_text(
    rules: &Rules,
    options: &Options,
    names: [String; 2],
    inputs: [&Input; 2],
    texts: [&Input; 2],
) -> Result<Comparison> {
    let [left, right] = [0, 1].map(|side| {
        let mut out = Vec::new();
        let report =
            filter_text(rules, options, inputs[side], texts[side], &mut out, Leftovers::Free);
        report.map(|report| (out, report))
    });
    let ((left, left_report), (right, right_report)) = (left?, right?);
    let is_binary =
        left != right && [&left, &right].iter().any(|text| memchr::memchr(0, text).is_some());
    let part = if is_binary {
        Part::without_lines(Verdict::Changed)
    } else {
        Part::of_plain_text(&left, &right)
    };
    Ok(Comparison {
        paths: names.clone().map(PathBuf::from),
        names,
        reports: [left_report, right_report],
        is_plain_text: true,
        is_binary,
        lacks_line_information: false,
        equal_images: 0,
        parts: vec![part],
    })
}

impl Comparison {
    /// For two files that were not looked into. It has no parts.
    pub(crate) fn of_equal_bytes(names: [String; 2]) -> Self {
        Comparison {
            paths: names.clone().map(PathBuf::from),
            names,
            reports: Default::default(),
            is_plain_text: false,
            is_binary: false,
            lacks_line_information: false,
            equal_images: 0,
            parts: Vec::new(),
        }
    }

    /// Whether the two texts are the same up to names.
    pub fn is_same(&self) -> bool {
        self.parts.iter().all(|part| part.verdict.is_same())
    }

    /// Each function and data object, and the rest of the file, in the order of the second text.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// What was not understood in the first text, and in the second.
    pub fn reports(&self) -> &[Report; 2] {
        &self.reports
    }

    /// Whether either side was read in a dialect.
    pub(crate) fn has_code(&self) -> bool {
        self.reports.iter().any(|report| report.dialect.is_some())
    }

    /// Frees the text, and keeps the verdicts.
    pub(crate) fn forget_lines(&mut self) {
        self.parts.iter_mut().for_each(|part| part.rows = Vec::new());
    }

    /// One side in full, as the diff spells it. Needs [`View::whole`].
    pub(crate) fn write_side(&self, side: usize, out: &mut dyn Write) -> Result<()> {
        for part in &self.parts {
            let mut lines = part.rows.iter().filter(|row| row.lines[side].is_some()).peekable();
            let gap: &[u8] =
                if part.kind == PartKind::Function && lines.peek().is_some() { b"\n" } else { b"" };
            out.write_all(gap).map_err(Error::Output)?;
            if let Some(folded) = part.folded().filter(|_| side == 1 && !part.verdict.is_same()) {
                writeln!(out, "({folded})").map_err(Error::Output)?;
            }
            lines
                .try_for_each(|row| out.write_all(&[&*row.text, b"\n"].concat()))
                .map_err(Error::Output)?;
        }
        Ok(())
    }
}
