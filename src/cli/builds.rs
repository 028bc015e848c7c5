//! Compiles the two sides of `asmcanon diff`, and compares them product by product.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::options::open;
use super::search::Comparer;
use super::some_of;
use crate::compile::{Compiled, Job, Mirror, Product};
use crate::input::Origin;
use crate::{Comparison, Error, Input, Result};

pub const ALL_FUNCTIONS_NOTE: &str =
    "compiled with -Clink-dead-code, to see inline and unused functions too";

pub enum Side<'a> {
    /// Assembly or a binary, which is read as it is.
    File(&'a Path),
    Source(Source<'a>),
    /// A source that only the other side has, with this side's labels.
    Absent(&'a Path, Vec<&'a str>),
}

pub struct Source<'a> {
    pub job: &'a Job,
    pub mirror: Option<&'a Mirror>,
    /// The revision and the command, which tell this side from the other in headings.
    pub labels: Vec<&'a str>,
    pub compile: Box<dyn Fn(Product) -> Result<Vec<Compiled>> + 'a>,
}

#[derive(Default)]
pub struct Outcome {
    /// One for each source and architecture that has a function that is asked for.
    pub comparisons: Vec<Comparison>,
    /// What was compared in place of the assembly, and what was left out.
    pub notes: Vec<String>,
    /// What keeps the sides from being called the same, even if no difference was found.
    pub objections: Vec<String>,
    /// A message for each comparison in which neither side has code or data.
    empty: Vec<String>,
}

/// One product of both sides. A side that is no source has no outputs.
struct Round {
    product: Product,
    outputs: [Vec<Compiled>; 2],
    comparisons: Vec<Option<Comparison>>,
}

pub fn compare(sides: &[Side; 2], comparer: &Comparer) -> Result<Outcome> {
    let compile =
        |product| -> Result<_> { Ok([sides[0].compile(product)?, sides[1].compile(product)?]) };
    let mut shown = Round::new(sides, Product::Assembly, compile(Product::Assembly)?, comparer)?;
    let [Side::Source(before), Side::Source(after)] = sides else {
        return Ok(shown.outcome());
    };
    let jobs = [before.job, after.job];
    let has_macros = |(job, outputs): (&&Job, &Vec<Compiled>)| {
        job.has_assembly() && outputs.iter().any(Compiled::has_assembler_macros)
    };
    if !shown.is_same() && jobs.iter().zip(&shown.outputs).any(has_macros) {
        let product = Product::MachineCode;
        let round = Round::new(sides, product, compile(product)?, comparer)?;
        return Ok(round.conclude(
            jobs,
            product,
            "the source has macros that the assembler expands",
        ));
    }
    let mut last = before.job.first_product();
    for product in Product::further(jobs, shown.outputs.iter().flatten()) {
        if !shown.is_same() || product == Product::MachineCode && shown.found().next().is_none() {
            break;
        }
        last = product;
        let outputs = compile(product)?;
        let [old, new] = outputs.each_ref().map(|side| side.iter().map(|it| &it.content));
        // Equal bytes need no disassembler.
        if product == Product::MachineCode && old.eq(new) {
            continue;
        }
        let round = Round::new(sides, product, outputs, comparer)?;
        let was_lacking = shown.empty().next().is_some() || shown.found().next().is_none();
        if !round.is_same() || product == Product::AllFunctions && was_lacking {
            shown = round;
        }
    }
    Ok(shown.conclude(jobs, last, "the assembly is the same"))
}

/// A note on the files that were read from disk for a revision, if any.
pub fn borrowed(mirror: &Mirror, verbose: bool) -> Option<String> {
    let files = mirror.borrowed_files();
    let list = some_of(files.iter().map(|file| file.display()), verbose);
    (!files.is_empty()).then(|| format!("not in {}, so read from disk: {list}", mirror.name()))
}

impl Outcome {
    /// For sources that the user has named: without any code, "the same" would prove nothing.
    pub fn insist_on_code(&mut self) {
        let is_all_empty = self.empty.len() == self.comparisons.len();
        (if is_all_empty { &mut self.objections } else { &mut self.notes }).append(&mut self.empty);
        if !self.objections.is_empty() && self.comparisons.iter().all(Comparison::is_same) {
            self.comparisons.clear();
        }
    }
}

impl Round {
    fn new(
        sides: &[Side; 2],
        product: Product,
        outputs: [Vec<Compiled>; 2],
        comparer: &Comparer,
    ) -> Result<Self> {
        let before = sides[0].inputs(&outputs[0], outputs[1].len())?;
        let after = sides[1].inputs(&outputs[1], outputs[0].len())?;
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
            let mut comparison = comparer.compare([old, new])?;
            if let Some(comparison) = &mut comparison {
                comparison.paths = [old_path, new_path];
            }
            comparisons.push(comparison);
        }
        Ok(Round { product, outputs, comparisons })
    }

    fn found(&self) -> impl Iterator<Item = &Comparison> {
        self.comparisons.iter().flatten()
    }

    fn is_same(&self) -> bool {
        self.found().all(Comparison::is_same)
    }

    /// The comparisons in which neither side has code or data.
    fn empty(&self) -> impl Iterator<Item = &Comparison> {
        let pairs = self.outputs[0].iter().zip(&self.outputs[1]).zip(&self.comparisons);
        let empty =
            pairs.filter(|((old, new), _)| !old.defines_anything() && !new.defines_anything());
        empty.filter_map(|(_, comparison)| comparison.as_ref())
    }

    fn outcome(self) -> Outcome {
        let comparisons = self.comparisons.into_iter().flatten().collect();
        Outcome { comparisons, ..Outcome::default() }
    }

    /// `last` is the latest product that was compared, and `reason` why machine code was, if so.
    fn conclude(self, jobs: [&Job; 2], last: Product, reason: &str) -> Outcome {
        let mut notes = Vec::from_iter(match self.product {
            Product::Assembly | Product::Preprocessed => None,
            Product::AllFunctions => Some(ALL_FUNCTIONS_NOTE.to_owned()),
            Product::MachineCode => Some(format!("{reason}, so this compares the machine code")),
        });
        let mut empty = Vec::new();
        if self.is_same() {
            empty.extend(self.empty().map(|Comparison { names: [old, new], .. }| {
                format!(
                    "nothing to compare: the compiler emitted no code or data for {old} or {new}"
                )
            }));
            let blind_spots: BTreeSet<_> = jobs.into_iter().flat_map(Job::blind_spots).collect();
            notes.extend(blind_spots.iter().map(|spot| format!("not compared: {spot}")));
        }
        Outcome { notes, objections: last.unreached_arguments(jobs), empty, ..self.outcome() }
    }
}

impl Side<'_> {
    fn compile(&self, product: Product) -> Result<Vec<Compiled>> {
        let Side::Source(source) = self else { return Ok(Vec::new()) };
        (source.compile)(product)
    }

    /// What to compare, each with the path that a viewer's file is named after. The other side has
    /// `count` outputs.
    fn inputs(&self, outputs: &[Compiled], count: usize) -> Result<Vec<(PathBuf, Input)>> {
        let Source { job, mirror, labels, .. } = match self {
            Side::File(path) => return Ok(vec![(path.into(), open(path)?)]),
            Side::Absent(path, labels) => {
                let name = format!(
                    "{} (absent from {})",
                    path.display(),
                    labels.first().unwrap_or(&"the work tree")
                );
                return Ok((0..count)
                    .map(|_| (path.with_extension("s"), Input::from_bytes(&name, "")))
                    .collect());
            }
            Side::Source(source) => source,
        };
        let top = Path::new("/");
        let moved = mirror.map(|mirror| (top.to_owned(), mirror.locate(top)));
        let origin = Origin { directory: job.directory.clone(), moved };
        let input = |output: &Compiled| {
            let name = output.name(labels.iter().copied());
            (output.path(), Input::from_bytes(name, &*output.content).with_origin(origin.clone()))
        };
        Ok(outputs.iter().map(input).collect())
    }
}
