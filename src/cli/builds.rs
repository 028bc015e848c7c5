//! Compiles the two sides of `asmcanon diff`, and compares them product by product.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::options::open;
use crate::compile::{Aliases, Compiled, Job, Mirror, Product, Runner};
use crate::git::repository::Repository;
use crate::{Comparison, Error, Input, Result};

pub enum Side<'a> {
    /// Assembly or a binary, which is read as it is.
    File(&'a Path),
    Source(Box<Source<'a>>),
}

pub struct Source<'a> {
    job: Job,
    mirror: Option<Mirror>,
    /// The revision and the command, which tell this side from the other in headings.
    labels: Vec<&'a str>,
}

#[derive(Default)]
pub struct Outcome {
    /// One for each source and architecture.
    pub comparisons: Vec<Comparison>,
    /// What was compared in place of the assembly, and what was left out.
    pub notes: Vec<String>,
    /// Why the sides cannot be called the same, although no difference was found.
    pub objections: Vec<String>,
}

/// One product of both sides. A side that is a file has no outputs.
struct Round {
    product: Product,
    outputs: [Vec<Compiled>; 2],
    comparisons: Vec<Comparison>,
}

pub fn compare(
    mut sides: [Side; 2],
    runner: &Runner,
    compare: impl Fn([Input; 2]) -> Result<Comparison>,
) -> Result<Outcome> {
    if let [Side::Source(before), Side::Source(after)] = &mut sides {
        Aliases::apply(&mut before.job, &mut after.job);
    }
    let compile = |product| -> Result<_> {
        Ok([sides[0].compile(runner, product)?, sides[1].compile(runner, product)?])
    };
    let mut shown = Round::new(&sides, Product::Assembly, compile(Product::Assembly)?, &compare)?;
    let [Side::Source(before), Side::Source(after)] = &sides else {
        return Ok(Outcome { comparisons: shown.comparisons, ..Outcome::default() });
    };
    let jobs = [&before.job, &after.job];
    let mut last = Product::Assembly;
    for product in Product::further(jobs, shown.outputs.iter().flatten()) {
        if !shown.is_same() {
            break;
        }
        last = product;
        let outputs = compile(product)?;
        let [old, new] = outputs.each_ref().map(|side| side.iter().map(|it| &it.content));
        // Equal bytes need no disassembler.
        if product == Product::MachineCode && old.eq(new) {
            continue;
        }
        let round = Round::new(&sides, product, outputs, &compare)?;
        if !round.is_same() || product == Product::AllFunctions && shown.empty().next().is_some() {
            shown = round;
        }
    }
    Ok(shown.conclude(jobs, last))
}

impl Round {
    fn new(
        sides: &[Side; 2],
        product: Product,
        outputs: [Vec<Compiled>; 2],
        compare: impl Fn([Input; 2]) -> Result<Comparison>,
    ) -> Result<Self> {
        let (before, after) = (sides[0].inputs(&outputs[0])?, sides[1].inputs(&outputs[1])?);
        if before.len() != after.len() {
            return Err(Error::Usage(format!(
                "the sides have {} and {} outputs: give both the same number of sources and \
                 architectures",
                before.len(),
                after.len(),
            )));
        }
        let mut comparisons = Vec::new();
        for ((old_path, old), (new_path, new)) in before.into_iter().zip(after) {
            let mut comparison = compare([old, new])?;
            comparison.paths = [old_path, new_path];
            comparisons.push(comparison);
        }
        Ok(Round { product, outputs, comparisons })
    }

    fn is_same(&self) -> bool {
        self.comparisons.iter().all(Comparison::is_same)
    }

    /// The comparisons in which neither side has code or data.
    fn empty(&self) -> impl Iterator<Item = &Comparison> {
        let pairs = self.outputs[0].iter().zip(&self.outputs[1]).zip(&self.comparisons);
        let empty =
            pairs.filter(|((old, new), _)| !old.defines_anything() && !new.defines_anything());
        empty.map(|(_, comparison)| comparison)
    }

    /// `last` is the latest product that was compared.
    fn conclude(mut self, jobs: [&Job; 2], last: Product) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.notes.extend(match self.product {
            Product::Assembly => None,
            Product::AllFunctions => Some(
                "compiled with -Clink-dead-code, to see inline and unused functions too".to_owned(),
            ),
            Product::MachineCode => {
                Some("the assembly is the same, so this compares the machine code".to_owned())
            }
        });
        let unreached = last.unreached_arguments(jobs);
        if self.is_same() {
            outcome.objections = unreached;
            let empty = self.empty().map(|Comparison { names: [old, new], .. }| {
                format!(
                    "nothing to compare: the compiler emitted no code or data for {old} or {new}"
                )
            });
            let empty: Vec<_> = empty.collect();
            if empty.len() == self.comparisons.len() {
                outcome.objections.extend(empty);
            } else {
                outcome.notes.extend(empty);
            }
            let blind_spots: BTreeSet<_> = jobs.into_iter().flat_map(Job::blind_spots).collect();
            outcome.notes.extend(blind_spots.iter().map(|spot| format!("not compared: {spot}")));
            if !outcome.objections.is_empty() {
                self.comparisons.clear();
            }
        } else {
            outcome.notes.extend(unreached);
        }
        Outcome { comparisons: self.comparisons, ..outcome }
    }
}

impl<'a> Side<'a> {
    pub fn source(job: Job, command: Option<&'a str>, revision: Option<&'a str>) -> Result<Self> {
        let mirror = match revision {
            Some(_) => Some(Mirror::new(&Repository::from_env()?, revision, &[&job])?),
            None => None,
        };
        let labels = revision.into_iter().chain(command.filter(|text| !text.is_empty())).collect();
        Ok(Side::Source(Box::new(Source { job, mirror, labels })))
    }

    fn compile(&self, runner: &Runner, product: Product) -> Result<Vec<Compiled>> {
        let Side::Source(source) = self else { return Ok(Vec::new()) };
        Ok(runner.run(&source.job, source.mirror.as_ref(), product)?)
    }

    /// What to compare, each with the path that a viewer's file is named after.
    fn inputs(&self, outputs: &[Compiled]) -> Result<Vec<(PathBuf, Input)>> {
        let labels = match self {
            Side::File(path) => return Ok(vec![(path.into(), open(path)?)]),
            Side::Source(source) => &source.labels,
        };
        let input = |output: &Compiled| {
            let name = output.name(labels.iter().copied());
            (output.path(), Input::from_bytes(name, &*output.content))
        };
        Ok(outputs.iter().map(input).collect())
    }
}
