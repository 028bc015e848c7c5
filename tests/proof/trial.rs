//! Holds asmcanon's verdicts on mutants against what the mutants do.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;

use fastrand::Rng;

use crate::mutate::{Mutant, Mutator};
use crate::registers::Registers;
use crate::reorder::reordered;
use crate::support::{BINARY, Scratch, stdout_of};

/// Only a mutant that is called the same can be a hidden change, so all those are run. Of the
/// others one in this many is, to show that mutants do change behaviour.
const CONTROL_SAMPLE: usize = 4;
/// A few mutants in a hundred are true renamings.
const ENOUGH_FOR_A_RENAMING: usize = 500;

#[derive(Clone, Copy)]
pub enum Patience {
    /// Enough for a control, which may well loop for ever.
    Short,
    /// Enough that running out of time means a change.
    Long,
}

/// Something that tells what assembly means, without asmcanon's help.
pub trait Authority {
    /// A digest of what `text` does, `None` for a crash or a hang, or why it is not a program.
    fn behaviour(&mut self, text: &str, patience: Patience) -> Result<Option<String>, String>;
}

/// A compiled program to mutate.
pub struct Subject<'a> {
    /// How it was made. Also seeds its mutants.
    pub origin: String,
    pub text: &'a str,
    pub registers: &'a Registers,
    /// For both the filter and `asmcanon diff`.
    pub options: &'a [&'a str],
}

impl Subject<'_> {
    /// Its mutants have code in another order, which only `asmcanon diff` can call the same.
    fn is_reordered(&self) -> bool {
        self.options.contains(&"--ignore-order")
    }
}

#[derive(Default)]
pub struct Tally {
    made: usize,
    /// Mutants that assembled and were run.
    run: usize,
    /// Of those run, the ones that behave differently.
    changed: usize,
    /// Of those run, the ones that are called the same and behave the same.
    renamings: usize,
    /// Changes that the filter or `asmcanon diff` calls the same.
    pub hidden: Vec<Finding>,
    /// Mutants with equal filter output that `asmcanon diff` calls different.
    disputed: Vec<Finding>,
}

pub struct Finding {
    origin: String,
    original: String,
    mutant: Mutant,
    pub verdicts: Verdicts,
}

/// Who calls a mutant the same as its original.
#[derive(Clone, Copy, Debug)]
pub struct Verdicts {
    pub filter: bool,
    pub diff: bool,
}

impl Tally {
    pub fn try_mutants(&mut self, subject: &Subject, count: usize, authority: &mut dyn Authority) {
        let Subject { origin, text, .. } = subject;
        let expected = match authority.behaviour(text, Patience::Long) {
            Ok(Some(behaviour)) => behaviour,
            outcome => panic!("{origin} does not run: {outcome:?}"),
        };
        let mut rng = Rng::with_seed(digest((origin, crate::seed())));
        let goal = self.made + count;
        // Each true renaming becomes the next original, which leads to allocations that no
        // compiler would make.
        let mut original = Some(text.to_string());
        while let Some(text) = original.take() {
            let (judge, mutator) =
                (Judge::new(subject, &text), Mutator::new(&text, subject.registers));
            while original.is_none() && self.made < goal {
                let mutant = if subject.is_reordered() {
                    reordered(&text, &mut rng)
                } else {
                    mutator.mutant(&mut rng)
                };
                let verdicts = judge.verdicts(&mutant);
                let Some(changed) = self.run(&mutant, verdicts, &expected, authority) else {
                    continue;
                };
                let findings = match (changed, verdicts.filter, verdicts.diff) {
                    (_, false, false) | (false, false, true) => continue,
                    (false, true, true) => {
                        original = Some(mutant.text);
                        continue;
                    }
                    (false, true, false) => &mut self.disputed,
                    (true, ..) => &mut self.hidden,
                };
                findings.push(Finding {
                    origin: origin.clone(),
                    original: text.clone(),
                    mutant,
                    verdicts,
                });
            }
        }
    }

    /// Counts a mutant, and tells whether it behaves differently, if it is run.
    fn run(
        &mut self,
        mutant: &Mutant,
        verdicts: Verdicts,
        expected: &str,
        authority: &mut dyn Authority,
    ) -> Option<bool> {
        let called_same = verdicts.filter || verdicts.diff;
        self.made += 1;
        if !called_same && !self.made.is_multiple_of(CONTROL_SAMPLE) {
            return None;
        }
        let patience = if called_same { Patience::Long } else { Patience::Short };
        let changed =
            authority.behaviour(&mutant.text, patience).ok()?.as_deref() != Some(expected);
        self.run += 1;
        self.changed += usize::from(changed);
        self.renamings += usize::from(called_same && !changed);
        Some(changed)
    }

    /// Prints the counts, and fails on any finding, or if there could not have been one.
    pub fn conclude(&self, title: &str) {
        let Tally { made, run, changed, renamings, hidden, disputed } = self;
        println!(
            "{title}: {made} mutants, {run} run, {renamings} renamings recognised, \
             {changed} real changes, {} hidden",
            hidden.len()
        );
        let list = |findings: &[Finding]| findings.iter().map(Finding::keep).collect::<String>();
        assert!(hidden.is_empty(), "real changes are hidden:\n{}", list(hidden));
        assert!(disputed.is_empty(), "diff denies what the filter proves:\n{}", list(disputed));
        assert!(*changed > 0, "no mutant behaves differently");
        assert!(
            *renamings > 0 || *made < ENOUGH_FOR_A_RENAMING,
            "no mutant is recognised as a renaming"
        );
    }
}

impl Finding {
    /// Writes the pair where it outlasts the test, and describes it.
    fn keep(&self) -> String {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("findings");
        let pair = folder.join(format!("{:08x}", digest(&self.mutant.text) as u32));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(pair.with_extension("a.s"), &self.original).unwrap();
        std::fs::write(pair.with_extension("b.s"), &self.mutant.text).unwrap();
        format!("{}.[ab].s: {self}", pair.display())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{} in {}, {:?}", self.mutant.kind, self.origin, self.verdicts)?;
        let lines = (1..).zip(self.original.lines().zip(self.mutant.text.lines()));
        for (number, (old, new)) in lines.filter(|(_, (old, new))| old != new).take(6) {
            writeln!(out, "{number:7}: {}  =>  {}", old.trim(), new.trim())?;
        }
        Ok(())
    }
}

/// Asks the real binary about mutants of one subject.
struct Judge<'a> {
    scratch: Scratch,
    subject: &'a Subject<'a>,
    canonical: Option<String>,
}

impl<'a> Judge<'a> {
    fn new(subject: &'a Subject, original: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("original.s", original);
        let canonical =
            (!subject.is_reordered()).then(|| scratch.canonical(original, subject.options));
        Judge { scratch, subject, canonical }
    }

    fn verdicts(&self, mutant: &Mutant) -> Verdicts {
        self.scratch.write("mutant.s", &mutant.text);
        let run = |arguments: &[&str]| {
            let mut command = self.scratch.command(BINARY);
            command.args(arguments).args(self.subject.options).output().unwrap()
        };
        let compared = run(&["diff", "original.s", "mutant.s"]);
        let errors = String::from_utf8_lossy(&compared.stderr);
        assert!(matches!(compared.status.code(), Some(0 | 1)), "{}: {errors}", self.subject.origin);
        let diff = compared.status.success();
        let filter = self
            .canonical
            .as_ref()
            .map_or(diff, |canonical| stdout_of(run(&["mutant.s"])) == *canonical);
        Verdicts { filter, diff }
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}
