use crate::can_run;
use crate::support::{Scratch, have};
use serde_json::{Value, json};

/// For each function, whether its frame is what the compiler's `-fstack-usage` says.
fn check_frames(compiler: &str) -> Vec<bool> {
    let (scratch, mut are_equal) = (Scratch::new(), Vec::new());
    for program in ["calls", "interpreter", "orbits", "text"] {
        scratch.sample(&format!("{program}.c"));
        scratch.run(&format!("{compiler} -fstack-usage -S {program}.c"));
        let usage = scratch.read(format!("{program}.su"));
        for function in scratch.stat(&format!("{program}.s")) {
            let name = function["name"].as_str().unwrap();
            let found = usage
                .lines()
                .map(|line| line.rsplit(':').next().unwrap().split('\t').collect::<Vec<_>>());
            // gcc leaves the number off a clone's name.
            let is_own = |fields: &Vec<&str>| {
                [name, name.trim_end_matches(['.', '0', '1'])].contains(&fields[0])
            };
            let Some(fields) = found.into_iter().find(is_own) else {
                assert!(name.starts_with("__"), "{compiler}: nothing for {name}");
                continue;
            };
            // gcc leaves out the arguments that a variadic function pushes for itself on ARM, and
            // we do not see that a callee on i386 pops the address of its result.
            let odd = [("arm", "total"), ("i686", "checksum")];
            let is_odd = odd.iter().any(|odd| compiler.starts_with(odd.0) && name == odd.1);
            let more =
                function["frame_bytes"].as_i64().unwrap() - fields[1].parse::<i64>().unwrap();
            assert!(more == 0 || is_odd && (0..=16).contains(&more), "{compiler}: {name}: {more}");
            assert_eq!(function["dynamic_frame"], fields[2] == "dynamic", "{compiler}: {name}");
            are_equal.push(more == 0);
        }
    }
    are_equal
}

#[test]
fn frames_agree_with_gcc() {
    let compilers = [
        "gcc",
        "i686-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc",
        "arm-linux-gnueabihf-gcc",
        "riscv64-linux-gnu-gcc",
    ];
    for compiler in compilers.into_iter().filter(|compiler| can_run(compiler)) {
        let all = ["-O0", "-O2"].map(|level| check_frames(&format!("{compiler} {level}"))).concat();
        let equal = all.iter().filter(|&&is_equal| is_equal).count();
        eprintln!("{compiler}: {equal} of {} frames are equal", all.len());
        assert!(equal > 60);
    }
}

#[test]
fn large_frames_agree_with_gcc() {
    let source = "void use(char *); int f(int i) { char big[100000]; use(big); return big[i]; }";
    for compiler in [
        "gcc",
        "gcc -fstack-clash-protection",
        "aarch64-linux-gnu-gcc",
        "arm-linux-gnueabihf-gcc",
        "riscv64-linux-gnu-gcc",
    ] {
        if can_run(compiler) {
            let scratch = Scratch::new();
            scratch.compile(&format!("{compiler} -O2 -fstack-usage -S"), "f.c", source);
            let frame = scratch.stat("f.s")[0]["frame_bytes"].to_string();
            assert_eq!(Some(&*frame), scratch.read("f.su").split('\t').nth(1), "{compiler}");
        }
    }
}

#[test]
fn depots_agree_with_ptxas() {
    if !have(&["nvcc", "ptxas"]) {
        return;
    }
    let scratch = Scratch::new();
    let kernel = |(index, array): (usize, &str)| {
        format!(
            "extern \"C\" __global__ void k{index}(int *p, int n) {{ {array} = {{}};\n\
             for (int i = 0; i < n; i++) a[p[i]] += i;\n*p = a[n]; }}\n"
        )
    };
    let arrays = ["int a[64]", "char a[40]", "double a[33]", "short a[1000]"];
    let mut source: String = arrays.into_iter().enumerate().map(kernel).collect();
    source += "extern \"C\" __global__ void none(int *p) { p[threadIdx.x] = 1; }\n";
    scratch.write("k.cu", source);
    scratch.run("nvcc -ptx -arch=sm_80 k.cu");
    let output = scratch
        .command("ptxas")
        .args(["-v", "-arch=sm_80", "k.ptx", "-o", "k.cubin"])
        .output()
        .unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    let functions = scratch.stat("k.ptx");
    assert_eq!(functions.len(), 5);
    for function in functions {
        let (name, bytes) = (function["name"].as_str().unwrap(), &function["frame_bytes"]);
        assert!(
            told.contains(&format!("properties for {name}\n    {bytes} bytes stack frame")),
            "{function}\n{told}"
        );
        assert_eq!(function["stack_loads"] != 0, *bytes != 0);
    }
}

#[test]
fn every_figure_of_a_small_function() {
    let scratch = Scratch::new();
    scratch.write(
        "f.s",
        "f:\n pushq %rbx\n subq $32, %rsp\n movq %rdi, %rbx\n movq %rsi, 8(%rsp)\n vmovups (%rdx), %ymm0\n\
         vmovups %ymm0, (%rbx)\n call g\n addq $1, 8(%rsp)\n addq 8(%rsp), %rax\n addq %rbx, %rax\n\
         addq $32, %rsp\n popq %rbx\n ret\n",
    );
    let expected = json!({
        "name": "f", "line": 1, "instructions": 13, "peak_live": {"integer": 4, "vector": 1},
        "saved_registers": 1, "frame_bytes": 48, "red_zone_bytes": 0, "dynamic_frame": false,
        "stack_loads": 2, "stack_stores": 2, "calls": 1, "vector_bits": 256, "scalable_vectors": false,
        "opcodes": {"addq": 4, "call": 1, "movq": 2, "popq": 1, "pushq": 1, "ret": 1, "subq": 1, "vmovups": 2},
    });
    assert_eq!(scratch.stat("f.s"), [expected]);
    let table = scratch.run("asmcanon stat f.s");
    assert_eq!(
        table.lines().last().unwrap().split_whitespace().collect::<Vec<_>>(),
        ["13", "4", "1", "1", "48", "2", "2", "1", "256", "f"]
    );
}

#[test]
fn what_is_not_understood_is_not_guessed() {
    let scratch = Scratch::new();
    scratch.write("f.s", "f:\n subq $8, %rsp\n jmp .L1+2\n.L1:\n ret\n");
    let function = &scratch.stat("f.s")[0];
    assert_eq!((&function["instructions"], &function["frame_bytes"]), (&json!(3), &Value::Null));
}

#[test]
fn a_bad_file_is_reported_and_the_others_are_measured() {
    let scratch = Scratch::new();
    scratch.write("f.s", "f:\n movq %rdi, %rax\n ret\n");
    scratch.write("notes.txt", "nothing to see\n");
    let output = scratch
        .asmcanon()
        .args(["stat", "--json", "notes.txt", "missing.s", "f.s"])
        .assert()
        .code(2);
    let document: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert_eq!(document["files"][0]["functions"][0]["instructions"], 2);
    assert!(document["errors"][0].as_str().unwrap().contains("notes.txt: cannot be measured"));
    assert!(document["errors"][1].as_str().unwrap().contains("missing.s"));
}

#[test]
fn a_loop_that_became_packed_is_plain_at_a_glance() {
    let source = "void f(float *restrict y, float *x, float a) { for (int i = 0; i < 1024; i++) y[i] += a * x[i]; }";
    for (compiler, packed, expected) in [
        (
            "clang-19 --target=x86_64-linux",
            "-march=haswell",
            ["vector bits 0 -> 256", "vfmadd213ps"],
        ),
        ("aarch64-linux-gnu-gcc", "", ["vector bits 0 -> 128", "+1 fmla"]),
        ("aarch64-linux-gnu-gcc", "-march=armv8.2-a+sve", ["vector bits 0 -> scalable", "whilelo"]),
    ] {
        if can_run(compiler) {
            let scratch = Scratch::new();
            scratch.compile(&format!("{compiler} -S -O2 -fno-tree-vectorize"), "old.c", source);
            scratch.compile(&format!("{compiler} -S -O3 {packed}"), "new.c", source);
            let stat = scratch.diff("--stat old.s new.s");
            assert!(expected.iter().all(|text| stat.contains(text)), "{stat}");
        }
    }
}
