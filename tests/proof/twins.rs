//! Twins: a sample program and the same with one slip, as the real toolchains build them. Where the
//! two behave differently, both the filter and `asmcanon diff` must show a difference.

use fastrand::Rng;
use regex::Regex;

use crate::builds::{Build, CARELESS_RULES, Form};
use crate::programs::{self, CLANG, Cpu};
use crate::support::have;

const FORMS: [Form; 7] = [
    Form::Assembly,
    Form::Object,
    Form::Library,
    Form::Static,
    Form::StrippedProgram,
    Form::Program,
    Form::StrippedLibrary,
];
/// These need no C library.
const BARE: [&str; 3] = ["globals.c", "integers.c", "interpreter.c"];
const HOSTED: [&str; 8] = [
    "globals.c",
    "calls.c",
    "exceptions.cpp",
    "text.c",
    "globals.c",
    "orbits.c",
    "threads.c",
    "shapes.cpp",
];
const SLIPS_PER_BUILD: usize = 3;

/// One line of `source` with two names or numbers exchanged, or with a digit or a letter changed.
fn slip(source: &str, rng: &mut Rng) -> (String, String) {
    let words = Regex::new(r#"\b[a-z_]+\b[(\[]?|\b\d+(?:\.\d+)?|"[^"]*""#).unwrap();
    let lines: Vec<&str> = source.lines().collect();
    loop {
        let at = rng.usize(..lines.len());
        let line = lines[at];
        let found: Vec<_> = words.find_iter(line).collect();
        if found.is_empty() || !line.contains(';') || line.contains("EDIT") || line.contains("/*") {
            continue;
        }
        let (a, b) = (found[rng.usize(..found.len())], found[rng.usize(..found.len())]);
        let kind = |word: &str| {
            (word.starts_with(char::is_numeric), word.starts_with('"'), word.ends_with(['(', '[']))
        };
        let changed = match a.as_str().as_bytes() {
            _ if a.start() < b.start() && kind(a.as_str()) == kind(b.as_str()) => [
                &line[..a.start()],
                b.as_str(),
                &line[a.end()..b.start()],
                a.as_str(),
                &line[b.end()..],
            ]
            .concat(),
            [b'0'..=b'9', ..] => {
                format!("{}{}{}", &line[..a.start()], rng.u8(1..10), &line[a.start() + 1..])
            }
            [b'"', b'a'..=b'z', ..] => {
                format!("{}{}{}", &line[..=a.start()], rng.lowercase(), &line[a.start() + 2..])
            }
            _ => continue,
        };
        if changed != line {
            return (
                [&lines[..at], &[&*changed], &lines[at + 1..]].concat().join("\n") + "\n",
                changed,
            );
        }
    }
}

#[derive(Default)]
struct Tally {
    twins: usize,
    real: usize,
    hidden: Vec<String>,
}

impl Tally {
    fn add(&mut self, build: &Build, program: &str, options: &[&str], slips: usize, rng: &mut Rng) {
        let source = programs::text(program);
        assert!(build.make(&source, "old"), "{build} does not build {program}");
        let expected =
            build.behaviour("old").unwrap_or_else(|| panic!("{build}: {program} does not run"));
        let filtered = |name: &str| {
            build
                .scratch
                .asmcanon()
                .args(options)
                .arg(name)
                .assert()
                .success()
                .get_output()
                .stdout
                .clone()
        };
        let old = filtered("old");
        let twins = std::iter::repeat_with(|| slip(&source, rng)).take(20 * slips);
        for (_, line) in twins.filter(|(twin, _)| build.make(twin, "new")).take(slips) {
            self.twins += 1;
            if build.behaviour("new").as_ref() == Some(&expected) {
                continue;
            }
            self.real += 1;
            if build.diff_says_same(options, ["old", "new"]) || filtered("new") == old {
                self.hidden.push(format!("{build}: {program} with `{}`", line.trim()));
            }
        }
    }
}

/// `flags` are for gcc, and after `clang` for that. Each goes with another form and program.
fn check(cpu: Cpu, flags: &[&str]) {
    let tools = Build::tools(cpu);
    if !have(&tools.iter().map(String::as_str).chain([CLANG]).collect::<Vec<_>>()) {
        return;
    }
    let (mut rng, mut tally) = (Rng::with_seed(crate::seed()), Tally::default());
    let shift = crate::seed() as usize;
    for round in 0..flags.len().max(FORMS.len()) * crate::scale() {
        let chosen = flags[round % flags.len()];
        let mut form = FORMS[(round + round / flags.len() + shift) % FORMS.len()];
        if chosen.contains("-mregparm")
            || chosen.contains("-fno-pic") && matches!(form, Form::Library | Form::StrippedLibrary)
        {
            form = Form::Static;
        }
        let programs: &[&str] = if form == Form::Static { &BARE } else { &HOSTED };
        let program = programs[rng.usize(..programs.len())];
        let compiler = match chosen.strip_prefix("clang") {
            Some(flags) => cpu.clang() + flags,
            None => format!("{} {chosen}", cpu.tool("gcc")),
        };
        tally.add(
            &Build::new(cpu, compiler, form, program),
            program,
            &[],
            SLIPS_PER_BUILD,
            &mut rng,
        );
    }
    let Tally { twins, real, hidden } = tally;
    println!("| {} | {twins} | {real} | {} |", cpu.triple(), hidden.len());
    assert!(hidden.is_empty(), "hidden:\n{}", hidden.join("\n"));
    assert!(4 * real > twins, "only {real} of {twins} slips changed the behaviour");
}

#[test]
fn x86_64() {
    check(
        Cpu::X86_64,
        &[
            "clang -Oz -mllvm -enable-machine-outliner",
            "-O2 -fno-pic",
            "-Os",
            "-O1 -fno-pic",
            "clang -O2 -mretpoline",
            "-O2 -ffunction-sections -fdata-sections",
        ],
    );
}

#[test]
fn i386() {
    check(
        Cpu::I386,
        &[
            "-O2 -fno-pic",
            "clang -Oz",
            "-O2",
            "-O2 -mregparm=3 -fno-pic",
            "-Os -fno-pic",
            "clang -O2",
        ],
    );
}

#[test]
fn aarch64() {
    check(
        Cpu::Aarch64,
        &[
            "clang -Oz",
            "-O2 -fsection-anchors",
            "clang -Oz -fno-pic",
            "-O2",
            "-Os -fno-pic -fmerge-all-constants",
            "-O2 -mcmodel=tiny",
        ],
    );
}

#[test]
fn arm() {
    check(
        Cpu::Arm,
        &[
            "-Os -mthumb",
            "-O2 -marm -mword-relocations -fno-pic",
            "clang -Oz -mthumb",
            "-O2 -mthumb -fno-pic",
            "clang -O2 -marm",
            "-O2 -marm -fsection-anchors",
        ],
    );
}

#[test]
fn riscv() {
    check(
        Cpu::Riscv,
        &["-Os -msave-restore", "clang -Oz", "-O2", "-O2 -fno-pic", "clang -O2", "-O1 -mno-relax"],
    );
}

#[test]
fn a_rule_that_drops_data_is_found() {
    if !Cpu::X86_64.is_host() || !have(&["gcc", "objdump", "timeout"]) {
        return;
    }
    let (build, mut tally) =
        (Build::new(Cpu::X86_64, "gcc -O1".into(), Form::Object, "globals.c"), Tally::default());
    build.scratch.write("careless.yaml", CARELESS_RULES);
    tally.add(&build, "globals.c", &["--rules", "careless.yaml"], 30, &mut Rng::with_seed(0));
    assert!(!tally.hidden.is_empty());
}
