//! Programs that asmcanon calls the same must run the same, whichever threads take which branch.

use crate::generate::{program, renamed, reordered};
use crate::wave::{Start, run};
use asmcanon::{Input, Only, Options, Rules, canonicalize, compare};
use fastrand::Rng;
use std::collections::HashSet;

const MUTANTS: usize = 8;
const RUNS: u32 = 4;

#[derive(Debug, Default)]
struct Tally {
    mutants: usize,
    /// Those with another text that asmcanon calls the same, and those that run differently.
    same: usize,
    changed: usize,
    /// Pairs that are both, and pairs that the filter calls the same while `diff` does not.
    hidden: Vec<String>,
    unconfirmed: Vec<String>,
}

fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().expect("a number"))
}

fn options() -> Options {
    let mut options = Options::default();
    options.dialect = Some("amdgpu".into());
    options
}

/// All of `programs` as the functions of one file, which spares compiling the rules for each.
fn file<'p>(programs: impl Iterator<Item = &'p String>) -> Input {
    let function = |(at, program): (usize, &String)| {
        program.replace("f:", &format!("f{at}:")).replace(".L", &format!(".L{at}_"))
    };
    Input::from_bytes("", programs.enumerate().map(function).collect::<String>())
}

fn canonical(rules: &Rules, input: Input) -> Vec<String> {
    let mut output = Vec::new();
    let report = canonicalize(rules, &options(), input, &mut output).unwrap();
    assert!(
        report.unknown_instructions.is_empty() && report.functions_as_written.is_empty(),
        "{report:?}"
    );
    let output = String::from_utf8(output).unwrap();
    output.split("\nf").skip(1).map(|function| function.trim().to_owned()).collect()
}

/// The functions that are the same or only reordered, as `--ignore-order` has it.
fn same_functions(rules: &Rules, [old, new]: [Input; 2]) -> HashSet<String> {
    let comparison = compare(rules, &options(), old, new).unwrap();
    let same = comparison.parts().iter().filter(|part| {
        part.verdict.is_same()
            || part.only == Some(Only::Reordered) && part.removed + part.added == 0
    });
    same.map(|part| part.name.clone()).collect()
}

fn trial(rules: &Rules, programs: u64, mutate: fn(&mut Rng, &[String]) -> Vec<String>) -> Tally {
    let mut rng = Rng::with_seed(setting("PROOF_SEED").unwrap_or(0));
    let mut pairs: Vec<([String; 2], bool)> = Vec::new();
    for _ in 0..programs * setting("PROOF_SCALE").unwrap_or(1) {
        let (width, has_caller) = (32 << rng.u8(..2), rng.u8(..5) == 0);
        let starts = (0..RUNS).map(|seed| {
            let exec = if seed % 2 == 0 { u64::MAX } else { rng.u64(..) };
            Start { width, seed, exec: exec >> (64 - width), has_caller }
        });
        let starts: Vec<Start> = starts.collect();
        let lines = program(&mut rng, width, has_caller);
        let old = lines.join("\n") + "\n";
        let seen: Vec<_> = starts.iter().map(|&start| run(&old, start)).collect();
        let mutants = (0..MUTANTS).map(|_| mutate(&mut rng, &lines).join("\n") + "\n");
        for new in mutants.filter(|new| *new != old) {
            let is_changed =
                starts.iter().zip(&seen).any(|(&start, seen)| run(&new, start) != *seen);
            pairs.push(([old.clone(), new], is_changed));
        }
    }
    let files = || [0, 1].map(|side| file(pairs.iter().map(|(texts, _)| &texts[side])));
    let (filtered, same) =
        (files().map(|file| canonical(rules, file)), same_functions(rules, files()));
    let mut tally = Tally { mutants: pairs.len(), ..Tally::default() };
    for (at, ([old, new], is_changed)) in pairs.iter().enumerate() {
        let verdicts = [filtered[0][at] == filtered[1][at], same.contains(&format!("f{at}"))];
        let pair = || format!("(filter, diff) = {verdicts:?}\n{old}\n{new}");
        tally.same += usize::from(verdicts[1]);
        tally.changed += usize::from(*is_changed);
        tally.hidden.extend((*is_changed && verdicts.contains(&true)).then(pair));
        tally.unconfirmed.extend((verdicts == [true, false]).then(pair));
    }
    tally
}

fn assert_sound(tally: &Tally) {
    let Tally { mutants, same, changed, hidden, unconfirmed } = tally;
    println!("{mutants} mutants: {same} called the same, {changed} run differently");
    for (what, pairs) in [("hidden", hidden), ("not confirmed", unconfirmed)] {
        let shortest = pairs.iter().min_by_key(|pair| pair.len());
        assert!(shortest.is_none(), "{} {what}, such as {}", pairs.len(), shortest.unwrap());
    }
    assert!(*same > mutants / 10 && *changed > mutants / 10, "the mutants prove little");
}

#[test]
fn no_renaming_hides_a_change() {
    assert_sound(&trial(&Rules::builtin(), 100, renamed));
}

#[test]
fn no_reordering_hides_a_change() {
    assert_sound(&trial(&Rules::builtin(), 60, reordered));
}

#[test]
fn a_mask_that_is_taken_never_to_widen_does_hide_changes() {
    let mut rules = Rules::builtin();
    let planted = "version: 1\nextends: amdgpu\nthreads: {logic: [{names: s_or_b#, result: a}]}";
    rules.add("planted", planted).unwrap();
    assert!(!trial(&rules, 40, renamed).hidden.is_empty());
}
