use crate::support::{Scratch, have};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt::Write;

/// The verdicts on the branches of a kernel, in order: `u` or `d`.
fn verdicts(body: &str) -> String {
    let kernel = format!(
        ".version 8.0\n.target sm_80\n.visible .entry k(.param .u32 n)\n{{\n\
         .reg .pred p, q, u, d;\n.reg .b32 t, m, v;\n.reg .b64 a;\n\
         mov.u32 t, %tid.x;\nld.param.u32 m, [n];\nsetp.eq.u32 d, t, 0;\nsetp.eq.u32 u, m, 0;\n{}\nEND:\nret;\n}}\n",
        body.replace("; ", ";\n")
    );
    let annotated = Scratch::new().canonical(kernel, &["--annotate", "divergence"]);
    annotated.lines().skip(1).filter_map(|line| line.split_once("// ")?.1.chars().next()).collect()
}

const ON_V: &str = "setp.eq.u32 p, v, 1; @p bra END; ";

#[test]
fn sources_of_divergence() {
    for (making_v, expected) in [
        ("mov.u32 v, %ctaid.x", "u"),
        ("mov.u32 v, %laneid", "d"),
        ("mov.u32 v, %some_future_register", "d"),
        ("ld.global.u32 v, [a]", "u"),
        ("cvt.u64.u32 a, t; ld.global.u32 v, [a]", "d"),
        ("ld.local.u32 v, [a]", "d"),
        ("ld.u32 v, [a]", "d"),
        ("ld.global.acquire.gpu.u32 v, [a]", "d"),
        ("atom.global.add.u32 v, [a], 1", "d"),
        ("{ .param .b32 r; call.uni (r), g, (); ld.param.b32 v, [r]; } mov.u32 m, 0", "d"),
        ("vote.sync.ballot.b32 v, d, -1", "u"),
        ("vote.sync.ballot.b32 v, u, t", "d"),
        ("novel.u32 v, m", "d"),
        ("mov.u32 v, 0; @d mov.u32 v, 1", "d"),
        ("mov.u32 v, t; @u mov.u32 v, 1", "d"),
        ("mov.u32 v, t; mov.u32 v, 1", "u"),
    ] {
        assert_eq!(verdicts(&format!("{making_v}; {ON_V}")), expected, "{making_v}");
    }
}

#[test]
fn guarded_exits_and_tables_are_branches() {
    assert_eq!(verdicts("@u exit; @d ret; "), "ud");
    let table = |index: &str| {
        verdicts(&format!(
            "T: .branchtargets A, B; brx.idx {index}, T; A: mov.u32 v, 1; bra C; B: mov.u32 v, 2; C: {ON_V}"
        ))
    };
    assert_eq!([table("m"), table("t")], ["uu", "dd"]);
}

#[test]
fn the_parameters_of_a_device_function_may_differ() {
    let function = ".target sm_80\n.func f(.param .b32 x)\n{\n.reg .b32 v;\n.reg .pred p;\n\
                    ld.param.b32 v, [x];\nsetp.eq.u32 p, v, 1;\n@p ret;\nret;\n}\n";
    assert!(
        Scratch::new()
            .canonical(function, &["--annotate", "divergence"])
            .contains("ret;  // divergent")
    );
}

#[test]
fn a_merge_before_the_post_dominator() {
    let flow = |first: &str| {
        verdicts(&format!(
            "mov.u32 v, 0; @{first} bra C; mov.u32 v, 1; @u bra END; C: {ON_V} st.u32 [a], v; "
        ))
    };
    assert_eq!([flow("d"), flow("u")], ["dud", "uuu"]);
}

#[test]
fn a_counter_is_uniform_in_its_loop_and_divergent_after_a_divergent_exit() {
    let flow = |bound: &str| {
        verdicts(&format!(
            "mov.u32 v, 0; L: add.u32 v, v, 1; setp.eq.u32 q, v, 5; @q bra M; st.u32 [a], v; \
             M: setp.lt.u32 q, v, {bound}; @q bra L; {ON_V}"
        ))
    };
    assert_eq!([flow("t"), flow("m")], ["udd", "uuu"]);
}

#[test]
fn threads_may_meet_at_a_header_that_two_ways_lead_back_to() {
    let flow =
        "mov.u32 v, 0; H: @d bra P; setp.eq.u32 q, v, 5; @q bra H; P: add.u32 v, v, 1; @u bra H; ";
    assert_eq!(verdicts(flow), "ddu");
}

#[test]
fn other_dialects_are_refused() {
    let scratch = Scratch::new();
    let mut command = scratch.asmcanon();
    command.args(["--annotate", "divergence", "--dialect", "x86"]);
    let output = command.write_stdin("f:\n ret\n").assert().code(2).stdout("");
    assert!(String::from_utf8_lossy(&output.get_output().stderr).contains("such as ptx"));
}

#[test]
fn stat_names_the_branch_that_is_no_longer_uniform() {
    if !have(&["nvcc"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "__global__ void k(volatile int *out, int n) {\n\
                  if (n > 3) { out[1] = 1; out[2] = 2; }\n\
                  if (WHO.x > n) { out[3] = 3; out[4] = 4; }\n}\n";
    scratch.compile("nvcc -ptx -DWHO=blockIdx", "old.cu", source);
    let new = scratch.compile("nvcc -ptx -DWHO=threadIdx", "new.cu", source);
    let line = (1..).zip(new.lines()).filter(|(_, text)| text.contains("bra")).last().unwrap().0;
    let stat = scratch.diff("--stat old.s new.s");
    assert!(stat.contains("divergent branches 0 -> 1"), "{stat}");
    assert!(stat.contains(&format!("the branch on line {line} is no longer uniform")), "{stat}");
    let json: Value = serde_json::from_str(&scratch.diff("--json old.s new.s")).unwrap();
    let changed = json["files"][0]["parts"]
        .as_array()
        .unwrap()
        .iter()
        .find(|part| part["verdict"] == "changed");
    assert_eq!(changed.unwrap()["cost"]["lost_uniformity"][0]["new_line"], line);
    assert!(!scratch.diff("--stat new.s old.s").contains("no longer"));
}

/// For each block of `k.ll` that ends in a choice: whether LLVM calls it divergent, and whether we do.
fn beside_llvm(scratch: &Scratch) -> BTreeMap<(String, String), (bool, bool)> {
    let printed = scratch
        .command("opt-19")
        .args(["-passes=print<uniformity>", "-disable-output", "k.ll"])
        .output()
        .unwrap();
    let (mut llvm, mut function, mut block) = (BTreeMap::new(), "", "");
    let printed = String::from_utf8(printed.stderr).unwrap();
    for line in printed.lines() {
        function = line
            .strip_prefix("UniformityInfo for function '")
            .map_or(function, |name| name.trim_end_matches("':"));
        block = line.strip_prefix("BLOCK ").unwrap_or(block);
        if line.contains(" br i1 ") || line.contains(" switch ") {
            llvm.insert((function.to_owned(), block.to_owned()), line.contains("DIVERGENT"));
        }
    }
    // Without optimisation the blocks stay, and comments give their names.
    scratch.run("llc-19 -O0 -mcpu=sm_80 k.ll -o k.ptx");
    let ptx = scratch.read("k.ptx");
    let lines: Vec<&str> = ptx.lines().collect();
    let mut verdicts = BTreeMap::new();
    for function in scratch.stat("k.ptx") {
        for branch in function["branches"].as_array().unwrap() {
            let above = lines[..branch["line"].as_u64().unwrap() as usize].iter().rev();
            let block = above.filter_map(|line| line.rsplit_once("// %")).next().unwrap().1;
            let key = (function["name"].as_str().unwrap().to_owned(), block.to_owned());
            // Of a function with no divergence, LLVM lists no block.
            let theirs = llvm.get(&key).copied().unwrap_or(false);
            verdicts.entry(key).or_insert((theirs, false)).1 |= branch["divergent"] == true;
        }
    }
    let missing = llvm.keys().filter(|key| !verdicts.contains_key(key)).count();
    assert!(missing * 20 <= llvm.len(), "{missing} of {} branches were not found", llvm.len());
    verdicts
}

/// Prints the counts, and gives the share of LLVM's uniform branches that we call uniform too.
fn check_against_llvm(scratch: &Scratch, what: &str) -> f64 {
    let verdicts = beside_llvm(scratch);
    let with = |pair: (bool, bool)| {
        verdicts.iter().filter(move |(_, found)| **found == pair).map(|(key, _)| key)
    };
    let [uniform, careful, divergent] =
        [(false, false), (false, true), (true, true)].map(|pair| with(pair).count());
    let wrong: Vec<_> = with((true, false)).collect();
    eprintln!(
        "{what}: {uniform} uniform and {divergent} divergent for both, {careful} divergent only here, {} only for LLVM",
        wrong.len()
    );
    assert!(wrong.is_empty(), "called uniform: {wrong:?}");
    assert!(divergent > 10);
    uniform as f64 / (uniform + careful) as f64
}

#[test]
fn kernels_agree_with_llvm() {
    if !have(&["clang-19", "opt-19", "llc-19"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("k.cu", include_str!("kernels.cu"));
    scratch.run(
        "clang-19 -O1 -S -emit-llvm --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib \
         -fno-discard-value-names k.cu -o generic.ll",
    );
    // As the back end will: pointers that a kernel is given point to global memory.
    scratch.run("opt-19 -S -nvptx-lower-args -infer-address-spaces generic.ll -o k.ll");
    assert!(check_against_llvm(&scratch, "kernels") > 0.7);
}

/// A kernel whose blocks change three variables and jump anywhere.
fn random_kernel(name: usize, below: &mut impl FnMut(u64) -> u64) -> String {
    let mut text =
        format!("define ptx_kernel void @k{name}(i32 %n, ptr addrspace(1) %out) {{\nentry:\n");
    text += "%tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n";
    (0..3).for_each(|v| writeln!(text, "%v{v} = alloca i32\nstore i32 %n, ptr %v{v}").unwrap());
    text += "br label %b0\n";
    let blocks = 4 + below(8);
    for b in 0..blocks {
        writeln!(text, "b{b}:\nstore volatile i32 {b}, ptr addrspace(1) %out").unwrap();
        if below(2) == 0 {
            let (from, to) = (below(3), below(3));
            writeln!(text, "%x{b} = load i32, ptr %v{from}\n%y{b} = add i32 %x{b}, {}\nstore i32 %y{b}, ptr %v{to}", b + 1).unwrap();
        }
        let tested = match below(6) {
            0 => "%tid".to_owned(),
            1 => "%n".to_owned(),
            _ => format!("%t{b}"),
        };
        let other = if below(4) == 0 { below(b + 1) } else { (b + 2 + below(4)).min(blocks) };
        let next = if below(5) == 0 { blocks.min(b + 2) } else { b + 1 };
        writeln!(text, "%t{b} = load i32, ptr %v{}\n%c{b} = icmp slt i32 {tested}, {b}", below(3))
            .unwrap();
        match other == next {
            true => writeln!(text, "br label %b{next}").unwrap(),
            false => writeln!(text, "br i1 %c{b}, label %b{other}, label %b{next}").unwrap(),
        }
    }
    text + &format!("b{blocks}:\nret void\n}}\n")
}

#[test]
fn unstructured_flow_agrees_with_llvm() {
    if !have(&["opt-19", "llc-19"]) {
        return;
    }
    let mut state: u64 = 1;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    let kernels: String = (0..500).map(|name| random_kernel(name, &mut below)).collect();
    let scratch = Scratch::new();
    scratch.write("memory.ll", format!("target triple = \"nvptx64-nvidia-cuda\"\n{kernels}"));
    scratch.run("opt-19 -S -unreachableblockelim -mem2reg memory.ll -o k.ll");
    assert!(check_against_llvm(&scratch, "random graphs") > 0.8);
}
