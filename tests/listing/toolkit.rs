//! The rules for SASS against NVIDIA's own tools: nvdisasm says what each instruction reads and
//! writes, ptxas what each kernel needs, and the occupancy calculator how many fit.

use crate::sass::have_cuda;
use crate::support::{Scratch, project_file, stdout_of};
use asmcanon::{Input, Options, Rules};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

const SAMPLES: [(&str, &str); 2] =
    [("features.cu", "75 80 89 90a 100a 120a"), ("collectives.cu", "80 90 100")];

/// One sample, compiled for one architecture.
struct Built {
    name: String,
    /// What `ptxas -v` has said.
    told: String,
    listing: String,
    kernels: BTreeMap<String, Vec<Marked>>,
}

/// An instruction, with what `nvdisasm --print-life-ranges` says of the registers there.
#[derive(Clone)]
struct Marked {
    /// The label above it, if any.
    label: String,
    text: String,
    reads: BTreeSet<String>,
    writes: BTreeSet<String>,
    /// Those that it leaves alone, and that are read later.
    passed: BTreeSet<String>,
}

static BUILT: LazyLock<Vec<Built>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let build = |source: &str, architecture: &str| {
        let mut nvcc = scratch.command("nvcc");
        nvcc.args(["-std=c++17", "-w", "-cubin", "-Xptxas=-v", "-o", "k.cubin"]);
        nvcc.arg(format!("-arch=sm_{architecture}"));
        let output = nvcc.arg(project_file("tests/listing/cuda").join(source)).output().unwrap();
        let told = String::from_utf8_lossy(&output.stderr).into_owned();
        stdout_of(output);
        Built::new(&scratch, format!("{source} for sm_{architecture}"), told)
    };
    let all = SAMPLES.iter().flat_map(|(source, all)| all.split(' ').map(move |it| (source, it)));
    all.map(|(source, architecture)| build(source, architecture)).collect()
});

impl Built {
    /// From `k.cubin`.
    fn new(scratch: &Scratch, name: String, told: String) -> Self {
        let kernels = marked(&scratch.run("nvdisasm --print-life-ranges -lrm narrow k.cubin"));
        Built { name, told, listing: scratch.run("nvdisasm -hex k.cubin"), kernels }
    }

    /// The cubins in the folder that `ASMCANON_CUBINS` names.
    fn given() -> Option<Vec<Self>> {
        let (scratch, folder) = (Scratch::new(), std::env::var_os("ASMCANON_CUBINS")?);
        let read = |path: std::path::PathBuf| {
            scratch.write("k.cubin", std::fs::read(&path).unwrap());
            Built::new(&scratch, path.display().to_string(), String::new())
        };
        Some(std::fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect())
    }
}

/// Each class has a cell in the margin, whose heading has the last digit of each register's number.
fn marked(listing: &str) -> BTreeMap<String, Vec<Marked>> {
    let (mut kernels, mut name, mut label) = (BTreeMap::new(), String::new(), String::new());
    let (mut classes, mut starts): (Vec<&str>, Vec<usize>) = Default::default();
    for line in listing.lines() {
        let halves = line.split_once("// |").or_else(|| line.split_once("// +"));
        let (code, margin) = halves.unwrap_or((line, ""));
        let (code, cells) = (code.trim(), margin.split('|'));
        if code.is_empty() && margin.contains("GPR") {
            let class = |cell: &str| match cell.trim() {
                "GPR" => "R",
                "UGPR" => "UR",
                "PRED" => "P",
                _ => "UP",
            };
            classes = cells.map(class).collect();
        } else if code.is_empty() && margin.contains('#') {
            starts = cells.filter_map(|cell| Some(cell.find('#')? + 2)).collect();
        } else if let Some(own) = code.strip_prefix(".text.") {
            name = own.trim_end_matches(':').into();
        } else if let Some((_, text)) = code.split_once("*/").filter(|_| line.contains("// |")) {
            let with = |marks: &str| {
                let cells = cells.clone().zip(&classes).zip(&starts);
                let registers = cells.flat_map(|((cell, class), &start)| {
                    let own =
                        cell[start..].char_indices().filter(|(_, mark)| marks.contains(*mark));
                    own.map(move |(number, _)| format!("{class}{number}"))
                });
                registers.collect()
            };
            kernels.entry(name.clone()).or_insert_with(Vec::new).push(Marked {
                label: std::mem::take(&mut label),
                text: text.trim().trim_end_matches(';').trim().into(),
                reads: with("vx"),
                writes: with("^x"),
                passed: with(":"),
            });
        } else if code.ends_with(':') && code.starts_with(['.', '$']) {
            label += &format!("{code}\n");
        }
    }
    kernels
}

fn parsed(listing: &str) -> asmcanon::parse::File {
    asmcanon::parse(&Rules::builtin(), &Options::default(), Input::from_bytes("k", listing))
        .unwrap()
}

#[test]
fn every_kernel_is_renamed() {
    for built in have_cuda().then(|| &*BUILT).into_iter().flatten() {
        let input = Input::from_bytes("k", &*built.listing);
        let report =
            asmcanon::canonicalize(&Rules::builtin(), &Options::default(), input, &mut Vec::new());
        let report = report.unwrap();
        assert!(report.instructions > 4000, "{}", built.name);
        assert_eq!(report.unknown_instructions, BTreeMap::new(), "{}", built.name);
        assert_eq!(report.functions_as_written, [], "{}", built.name);
    }
}

/// To miss a read or a write hides changes, and so does a write that does not happen, unless the
/// register is also read. Any other access too many only costs noise.
#[test]
fn the_table_agrees_with_the_life_ranges() {
    let (mut faults, mut exact, mut all) = (BTreeMap::new(), 0, 0);
    // nvdisasm marks no uniform register from the 64th on.
    let is_renamed = Regex::new(r"^(R\d+|U?P\d|UR([1-5]?\d|6[0-2]))$").unwrap();
    let given = Built::given();
    for built in have_cuda().then(|| given.as_ref().unwrap_or_else(|| &BUILT)).into_iter().flatten()
    {
        for function in parsed(&built.listing).functions {
            let ours = function.blocks.iter().flat_map(|block| &block.instructions);
            for (ours, theirs) in ours.zip(&built.kernels[&function.name]) {
                assert!(theirs.text.contains(&ours.mnemonic), "{}: {}", ours.text, theirs.text);
                // To the rules, these may use every register.
                if ours.mnemonic.starts_with("CALL")
                    || ours.mnemonic.starts_with("RET")
                    || !ours.is_known
                {
                    continue;
                }
                let [mut reads, writes] = [&ours.reads, &ours.writes].map(|names| {
                    let renamed = names.iter().filter(|name| is_renamed.is_match(name));
                    renamed.cloned().collect::<BTreeSet<String>>()
                });
                let mut wanted = theirs.reads.clone();
                if theirs.text.starts_with('@') {
                    reads.extend(writes.iter().cloned());
                    wanted.extend(theirs.writes.iter().cloned());
                }
                let is_safe = wanted.is_subset(&reads)
                    && theirs.writes.is_subset(&writes)
                    && writes.difference(&theirs.writes).all(|name| reads.contains(name));
                if !is_safe {
                    let Marked { text, reads: read, writes: written, .. } = theirs;
                    faults.entry(ours.mnemonic.clone()).or_insert(format!(
                        "{}: {text} reads {read:?} and writes {written:?}, not {reads:?} and {writes:?}",
                        built.name
                    ));
                }
                exact += usize::from((&wanted, &theirs.writes) == (&reads, &writes));
                all += 1;
            }
        }
    }
    println!("{exact} of {all} instructions have just the registers that nvdisasm marks");
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(100 * exact >= 99 * all, "{exact} of {all}");
}

#[test]
fn the_figures_are_those_of_ptxas() {
    let properties = Regex::new(concat!(
        r"entry function '(\w+)'.*\n.*\n +(\d+) bytes stack frame, (\d+) bytes spill stores, ",
        r"(\d+) bytes spill loads\n.*Used (\d+) registers(?:.*?(\d+) bytes smem)?",
    ));
    let keys =
        ["frame_bytes", "spill_store_bytes", "spill_load_bytes", "registers", "shared_bytes"];
    let (scratch, properties, mut faults) = (Scratch::new(), properties.unwrap(), Vec::new());
    for built in have_cuda().then(|| &*BUILT).into_iter().flatten() {
        scratch.write("k.sass", &built.listing);
        let functions = functions(&scratch, "k.sass");
        assert_eq!(properties.find_iter(&built.told).count(), functions.len(), "{}", built.name);
        for told in properties.captures_iter(&built.told) {
            let ours = functions.iter().find(|function| function["name"] == told[1]).unwrap();
            for (key, theirs) in keys.iter().zip(told.iter().skip(2)) {
                let theirs: u64 = theirs.map_or(0, |number| number.as_str().parse().unwrap());
                if ours[key] != theirs {
                    faults.push(format!(
                        "{}, {}: {key} {}, not {theirs}",
                        built.name, &told[1], ours[key]
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn functions(scratch: &Scratch, arguments: &str) -> Vec<serde_json::Value> {
    let text = scratch.run(&format!("asmcanon stat --json {arguments}"));
    let document: serde_json::Value = serde_json::from_str(&text).unwrap();
    document["files"][0]["functions"].as_array().unwrap().clone()
}

#[test]
fn the_occupancy_is_that_of_the_calculator() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let mut nvcc = scratch.command("nvcc");
    nvcc.args(["-cudart=none", "-cudadevrt=none", "-o", "calculator"]);
    stdout_of(nvcc.arg(project_file("tests/listing/cuda/occupancy.cpp")).output().unwrap());
    let machines = [
        "75 1024 64",
        "80 2048 164",
        "86 1536 100",
        "89 1536 100",
        "90 2048 228",
        "100 2048 228",
        "120 1536 100",
    ];
    let (mut listing, mut cases) = (String::new(), Vec::new());
    for machine in machines {
        listing += &format!("\t.target sm_{}\n", machine.split(' ').next().unwrap());
        for registers in [16, 32, 33, 40, 41, 64, 65, 96, 168, 255] {
            for shared in [0, 100, 4096, 20_000, 49_152] {
                let name = format!("k{}", cases.len());
                listing += &format!(".type {name}, @function\n{name}:\n.registers {registers}\n");
                listing += &format!(".shared_bytes {shared}\nEXIT\n");
                cases.push(format!("{machine} {registers} {shared}"));
            }
        }
    }
    scratch.write("k.sass", listing);
    for block in [32, 100, 256, 1024] {
        let input: String = cases.iter().map(|case| format!("{case} {block}\n")).collect();
        let mut calculator =
            assert_cmd::Command::from_std(scratch.command(scratch.path("calculator")));
        let theirs = stdout_of(calculator.write_stdin(input).output().unwrap());
        let ours = functions(&scratch, &format!("--dialect sass --block-size {block} k.sass"));
        assert_eq!((ours.len(), theirs.lines().count()), (cases.len(), cases.len()));
        for ((case, ours), theirs) in cases.iter().zip(ours).zip(theirs.lines()) {
            assert_eq!(ours["occupancy"].to_string(), theirs, "{case} {block}");
        }
    }
}

fn spelled(code: &[Marked]) -> String {
    let line =
        |(at, one): (usize, &Marked)| format!("{}/*{:04x}*/ {} ;\n", one.label, 16 * at, one.text);
    "code for sm_90\nFunction : k\n".to_owned()
        + &code.iter().enumerate().map(line).collect::<String>()
}

/// What the filter and `diff --ignore-order` say: whether `new` is the same as `old`.
fn verdicts(scratch: &Scratch, old: &[Marked], new: &[Marked]) -> [bool; 2] {
    scratch.write("old", spelled(old));
    scratch.write("new", spelled(new));
    let filtered = scratch.run("asmcanon old") == scratch.run("asmcanon new");
    [filtered, crate::bytes::diff(scratch, &["--ignore-order"]).0 == 0]
}

/// The instructions from `first` on that hold one value in `register`, if those are a few in one
/// block, and spell it each time.
fn brief_value(code: &[Marked], first: usize, register: &str) -> Option<std::ops::Range<usize>> {
    let word = Regex::new(&format!(r"\b{register}\b")).unwrap();
    let length = code[first + 1..].iter().position(|one| {
        one.writes.contains(register)
            || !one.reads.contains(register) && !one.passed.contains(register)
    })?;
    let is_plain = |one: &Marked| {
        let is_used = one.reads.contains(register) || one.writes.contains(register);
        let spelled = |name: &String| one.text.contains(name.as_str());
        let has_group =
            !one.reads.iter().chain(&one.writes).filter(|it| it.starts_with('R')).all(spelled);
        is_used == word.is_match(&one.text) && !(is_used && has_group) && !one.text.contains('`')
    };
    let (all, after) = (&code[first..=first + length], &code[first + length + 1]);
    let is_brief = (1..8).contains(&length)
        && all.iter().all(is_plain)
        && all[1..].iter().chain([after]).all(|one| one.label.is_empty())
        && !all[0].reads.contains(register)
        && !after.reads.contains(register)
        && ![&all[0], after].iter().any(|one| one.text.starts_with('@'));
    is_brief.then_some(first..first + length + 1)
}

/// Each mutant looks like a renaming or like another schedule. The life ranges say which ones are.
#[test]
fn mutants_that_look_harmless_show() {
    let scratch = Scratch::new();
    let (mut clobbers, mut renamings, mut swaps) = (0, 0, 0);
    let given = Built::given();
    let built = have_cuda().then(|| given.iter().flatten().next().unwrap_or_else(|| &BUILT[3]));
    for (name, code) in
        built.iter().flat_map(|built| &built.kernels).filter(|(_, code)| code.len() < 700)
    {
        let renamed = |range: &std::ops::Range<usize>, from: &str, to: &str| {
            let (mut new, word) = (code.clone(), Regex::new(&format!(r"\b{from}\b")).unwrap());
            new[range.clone()]
                .iter_mut()
                .for_each(|one| one.text = word.replace_all(&one.text, to).into());
            new
        };
        let values = (0..code.len()).filter_map(|at| {
            let register = code[at].writes.iter().find(|name| name.starts_with('R'))?;
            let range = brief_value(code, at, register)?;
            let is_held =
                |name: &&String| code[range.clone()].iter().all(|it| it.passed.contains(*name));
            let victim = code[at]
                .passed
                .iter()
                .filter(|it| it.starts_with('R') && *it != "R1")
                .rfind(is_held)?;
            Some((range, register, victim))
        });
        for (range, register, victim) in values.step_by(7).take(3) {
            let place = format!("{name}: {}", code[range.start].text);
            assert_eq!(
                verdicts(&scratch, code, &renamed(&range, register, victim)),
                [false; 2],
                "{place}, {victim}"
            );
            renamings += usize::from(
                verdicts(&scratch, code, &renamed(&range, register, "R250")) == [true; 2],
            );
            clobbers += 1;
        }
        // The second instruction depends on the first through a register that one does not spell.
        let is_tied = |&at: &usize| {
            let [first, second] = [&code[at], &code[at + 1]];
            let mut shared = first
                .writes
                .intersection(&second.reads)
                .chain(first.reads.intersection(&second.writes));
            let is_unspelled =
                |name: &String| !first.text.contains(name) || !second.text.contains(name);
            second.label.is_empty() && first.label.is_empty() && shared.any(is_unspelled)
        };
        for at in (0..code.len() - 1).filter(is_tied).step_by(3).take(3) {
            let mut new = code.clone();
            new.swap(at, at + 1);
            assert_eq!(verdicts(&scratch, code, &new), [false; 2], "{name}: {}", code[at].text);
            swaps += 1;
        }
    }
    assert!(built.is_none() || clobbers >= 15 && swaps >= 15, "{clobbers}, {swaps}");
    // The same values may move to a free register, but for those that a call may read.
    assert!(4 * renamings >= 3 * clobbers, "{renamings} of {clobbers}");
}
