//! Mutants of Go assembly that asmcanon calls the same are built with the Go toolchain, and must
//! give the results of the original.

use crate::support::{Scratch, have, project_file};
use crate::{scale, seed};
use asmcanon::{Input, Options, Rules, compare};
use fastrand::Rng;
use regex::{Captures, Regex};
use std::collections::BTreeSet;

const MUTANTS: usize = 600;

struct Machine {
    name: &'static str,
    emulator: &'static str,
    /// Each has registers that can stand for one another.
    classes: [&'static str; 2],
}

const AMD64: Machine = Machine {
    name: "amd64",
    emulator: "qemu-x86_64",
    classes: ["AX BX CX DX SI DI BP R8 R9 R10 R11 R12 R13", "X0 X1 X2 X3 X4"],
};

const ARM64: Machine = Machine {
    name: "arm64",
    emulator: "qemu-aarch64",
    // A list needs V0 and V1 to be neighbours.
    classes: ["R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13", "V2 V3 V4 V5 V6"],
};

const MAIN: &str = "
func main() {
    for index, mutant := range mutants {
        for seed := uint64(1); seed <= 8; seed++ {
            var want, got [32]uint64
            for at := range want {
                want[at] = (seed*32 + uint64(at)) * 0x9E3779B97F4A7C15
            }
            got = want
            mix(&want)
            mutant(&got)
            if got != want {
                println(\"mutant\", index, \"differs\")
                panic(index)
            }
        }
    }
}
";

/// Within some of the lines, one register is replaced by another, or the two trade places.
fn mutant(machine: &Machine, words: &Regex, text: &str, rng: &mut Rng) -> String {
    let class: Vec<&str> = machine.classes[usize::from(rng.u8(..4) == 0)].split(' ').collect();
    let (old, new, is_swap) =
        (class[rng.usize(..class.len())], class[rng.usize(..class.len())], rng.bool());
    let count = text.lines().count();
    let start = rng.usize(..count);
    let lines = start..start + [1, 4, 12, count][rng.usize(..4)];
    let replace = |found: &Captures| match &found[0] {
        word if word == old => new.to_owned(),
        word if word == new && is_swap => old.to_owned(),
        word => word.to_owned(),
    };
    let line = |(at, line)| {
        if lines.contains(&at) { words.replace_all(line, replace) } else { line.into() }
    };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

/// The error has the first mutant that is called the same and behaves otherwise.
fn trial(machine: &Machine, rules: &Rules) -> Result<(), String> {
    let path = project_file(&format!("tests/proof/go/{}.s", machine.name));
    let (text, words) = (std::fs::read_to_string(path).unwrap(), Regex::new(r"\w+").unwrap());
    let mut rng = Rng::with_seed(seed());
    let mut mutants: BTreeSet<String> =
        (0..MUTANTS * scale()).map(|_| mutant(machine, &words, &text, &mut rng)).collect();
    mutants.remove(&text);
    let drawn = mutants.len();
    mutants.retain(|mutant| {
        let [before, after] = [&text, mutant].map(|text| Input::from_bytes("mix.s", &**text));
        compare(rules, &Options::default(), before, after).unwrap().is_same()
    });
    println!("go-{}: {} of {drawn} mutants are called the same", machine.name, mutants.len());
    assert!(mutants.len() * 10 > drawn, "too few are called the same");

    let names: Vec<String> = (0..mutants.len()).map(|index| format!("mix{index}")).collect();
    let renamed = mutants.iter().zip(&names).map(|(text, name)| text.replace("mix", name));
    let declare = |name: &str| format!("func {name}(p *[32]uint64)\n");
    let scratch = Scratch::new();
    scratch.write("go.mod", "module mutants\n");
    scratch
        .write("mix.s", format!("#include \"textflag.h\"\n{text}{}", renamed.collect::<String>()));
    scratch.write(
        "main.go",
        format!(
            "package main\n{}{}var mutants = []func(*[32]uint64){{{}}}\n{MAIN}",
            declare("mix"),
            names.iter().map(|name| declare(name)).collect::<String>(),
            names.join(", ")
        ),
    );
    scratch.run(&format!("env GOARCH={} GOOS=linux GOPROXY=off go build -o mutants", machine.name));
    let run =
        scratch.command("timeout").args(["60", machine.emulator, "mutants"]).output().unwrap();
    let errors = String::from_utf8_lossy(&run.stderr);
    let culprit =
        errors.split(' ').nth(1).and_then(|index| mutants.iter().nth(index.parse().ok()?));
    if run.status.success() {
        Ok(())
    } else {
        Err(format!("{errors}{}", culprit.map_or("", |it| it)))
    }
}

#[test]
fn mutants_that_are_called_the_same_behave_the_same() {
    for machine in [AMD64, ARM64].iter().filter(|machine| have(&["go", machine.emulator])) {
        trial(machine, &Rules::builtin()).unwrap_or_else(|fault| panic!("{fault}"));
    }
}

#[test]
fn a_planted_fault_is_found() {
    if have(&["go", AMD64.emulator]) {
        let (mut rules, entry) =
            (Rules::builtin(), "{names: movb movw sethi cmovqcs xchgq, operands: w r...}");
        rules
            .add("planted", &format!("version: 1\nextends: go-amd64\ninstructions: [{entry}]"))
            .unwrap();
        assert!(trial(&AMD64, &rules).is_err());
    }
}
