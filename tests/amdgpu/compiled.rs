//! Real kernels, as clang writes them and as they are shipped.

use crate::support::{Scratch, have, project_file, stdout_of};
use serde_json::Value;

const CLANG: &str = "clang-19 -nogpuinc -nogpulib";
const TOOLS: [&str; 4] = ["clang-19", "clang-offload-bundler-19", "ld.lld-19", "llvm-objdump-19"];

/// `old.hip`, and `new.hip` with one more statement in `collatz`.
fn sources() -> Scratch {
    let scratch = Scratch::new();
    let source = std::fs::read_to_string(project_file("tests/programs/waves.hip")).unwrap();
    scratch.write("new.hip", format!("#define EDIT 1\n{source}"));
    scratch.write("old.hip", source);
    scratch
}

/// What `asmcanon diff` prints for sides that must differ.
fn diff(scratch: &Scratch, arguments: &str) -> String {
    let mut command = scratch.asmcanon();
    let done = command.arg("diff").args(arguments.split_whitespace()).assert().code(1);
    String::from_utf8_lossy(&done.get_output().stdout).into_owned()
}

fn changed_lines(diff: &str) -> Vec<&str> {
    let lines = diff.lines().skip(2).filter(|line| line.starts_with(['+', '-']));
    lines.map(|line| line.split(' ').next().unwrap()).collect()
}

fn figures(scratch: &Scratch, file: &str, name: &str) -> Value {
    let all = scratch.run(&format!("asmcanon stat --json --function {name} {file}"));
    serde_json::from_str::<Value>(&all).unwrap()["files"][0]["functions"][0].take()
}

#[test]
fn every_instruction_is_known_on_each_target() {
    if !have(&TOOLS[..1]) {
        return;
    }
    let scratch = sources();
    for target in ["gfx90a", "gfx942", "gfx1100", "gfx1200"] {
        for level in ["-O0", "-O3"] {
            let clang = format!("{CLANG} {level} --offload-arch={target} --cuda-device-only");
            scratch.run(&format!("{clang} -S old.hip -o k.s"));
            let once = scratch.run("asmcanon --strict k.s");
            assert!(once.contains("%v_") && once.contains("%s_"), "{target} {level}");
            assert!(scratch.canonical(&once, &[]) == once, "{target} {level}");
        }
    }
}

#[test]
fn a_hip_source_goes_through_compile_and_diff() {
    if !have(&TOOLS[..1]) {
        return;
    }
    let scratch = sources();
    let clang = format!("{CLANG} -O3 --offload-arch=gfx1100");
    let compiled = |flags| scratch.run(&format!("asmcanon compile {flags} old.hip -- {clang}"));
    let kernel = compiled("--function collatz");
    assert!(kernel.contains(".amdhsa_kernel collatz") && kernel.contains("collatz.kd"), "{kernel}");
    assert!(!kernel.contains("lookup") && !kernel.contains("next_free_vgpr"), "{kernel}");
    assert!(compiled("--function collatz --keep counts").contains("next_free_vgpr"));
    let edit = diff(&scratch, &format!("old.hip new.hip -- {clang}"));
    assert_eq!(changed_lines(&edit), ["+\tv_xor_b32_e32"], "{edit}");
}

#[test]
fn binary_files_show_an_edit_and_not_what_it_moves() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = sources();
    let clang = format!("{CLANG} -O3 --offload-arch=gfx942 -c");
    for side in ["old", "new"] {
        let device = format!("{clang} --cuda-device-only {side}.hip");
        scratch.run(&format!("{device} --no-gpu-bundle-output -o {side}.co"));
        scratch.run(&format!("{device} -o {side}.bundle"));
        scratch.run(&format!("{clang} {side}.hip -o {side}.host"));
        scratch.write(format!("{side}.txt"), scratch.run(&format!("llvm-objdump-19 -d {side}.co")));
    }
    for kind in ["co", "bundle", "host"] {
        let edit = diff(&scratch, &format!("--strict --dialect amdgpu old.{kind} new.{kind}"));
        assert_eq!(changed_lines(&edit), ["+\tv_xor_b32_e32"], "{edit}");
    }
    let edit = diff(&scratch, "--function collatz old.txt new.txt");
    assert_eq!(changed_lines(&edit), ["+\tv_xor_b32_e32"], "{edit}");
}

#[test]
fn each_kernel_has_its_own_figures() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = sources();
    let clang = format!("{CLANG} -O3 --offload-arch=gfx942 --cuda-device-only old.hip");
    scratch.run(&format!("{clang} --no-gpu-bundle-output -c -o k.co"));
    let mut words = clang.split(' ');
    let mut command = scratch.command(words.next().unwrap());
    command.args(words).args(["-S", "-o", "k.s", "-Rpass-analysis=kernel-resource-usage"]);
    let output = command.output().unwrap();
    let remarks = String::from_utf8_lossy(&output.stderr).into_owned();
    stdout_of(output);
    for name in ["histogram", "multiply", "median", "spill"] {
        let own = remarks.split_once(&format!("Function Name: {name} ")).unwrap().1;
        let [text, object] = ["k.s", "k.co"].map(|file| figures(&scratch, file, name));
        for (field, remark) in [
            ("vector_registers", " VGPRs: "),
            ("scalar_registers", " SGPRs: "),
            ("accumulator_registers", " AGPRs: "),
            ("scratch_bytes", "[bytes/lane]: "),
            ("lds_bytes", "[bytes/block]: "),
            ("vector_spills", "VGPRs Spill: "),
            ("scalar_spills", "SGPRs Spill: "),
            ("occupancy", "[waves/SIMD]: "),
        ] {
            let said = own.split_once(remark).unwrap().1.split(' ').next().unwrap();
            assert_eq!(text[field].to_string(), said, "{field} of {name}");
            assert_eq!(object[field], text[field], "{field} of {name}");
        }
    }
    assert_eq!(figures(&scratch, "k.s", "spill")["vector_bits"], 128);
}

#[test]
fn the_occupancy_of_a_code_object_is_the_compilers() {
    if !have(&TOOLS) {
        return;
    }
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(0));
    let kernel = |at| {
        let (threads, bytes) = (rng.u32(1..=1024), 1 << rng.u8(8..=16));
        let (vector, scalar) = (rng.u8(..) >> rng.u8(..3), rng.u8(..100));
        format!(
            "kernel __attribute__((amdgpu_flat_work_group_size(1, {threads}))) void k{at}(int at) {{
                volatile local char cells[{}];
                cells[at] = 1;
                __asm__ volatile(\"\" ::: \"v{vector}\", \"s{scalar}\");
            }}\n",
            rng.u32(1..=bytes)
        )
    };
    scratch.write("k.cl", (0..40).map(kernel).collect::<String>());
    let occupancies = |file: &str| {
        let all: Value = scratch.run(&format!("asmcanon stat --json {file}")).parse().unwrap();
        let functions = all["files"][0]["functions"].as_array().unwrap().iter();
        functions.map(|one| one["occupancy"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    for target in ["gfx90a", "gfx942", "gfx1030", "gfx1100 -mwavefrontsize64", "gfx1102", "gfx1200"]
    {
        let clang = format!("clang-19 --target=amdgcn-amd-amdhsa -nogpulib -O2 -mcpu={target}");
        scratch.run(&format!("{clang} -S k.cl -o k.s"));
        scratch.run(&format!("{clang} -c k.cl -o k.o"));
        assert_eq!(occupancies("k.o"), occupancies("k.s"), "{target}");
    }
}

#[test]
fn hints_count_as_order_and_waits_do_not() {
    let scratch = Scratch::new();
    let kernel = |extra: &str| {
        let load = "global_load_b32 v1, v0, s[0:1]\ns_waitcnt vmcnt(0)";
        format!("k:\n{load}\n{extra}\nglobal_store_b32 v0, v1, s[2:3]\ns_endpgm\n")
    };
    scratch.write("plain.s", kernel(""));
    scratch.write("hint.s", kernel("s_delay_alu instid0(VALU_DEP_1)"));
    scratch.write("wait.s", kernel("s_waitcnt lgkmcnt(0)"));
    assert!(changed_lines(&diff(&scratch, "plain.s hint.s")).is_empty());
    assert_eq!(changed_lines(&diff(&scratch, "--show-order plain.s hint.s")), ["+\ts_delay_alu"]);
    scratch.run("asmcanon diff --ignore-order plain.s hint.s");
    assert_eq!(changed_lines(&diff(&scratch, "--ignore-order plain.s wait.s")), ["+\ts_waitcnt"]);
}

#[test]
fn nothing_passes_a_wait_for_the_loads_of_a_caller_or_a_callee() {
    let scratch = Scratch::new();
    let (wait, sum) = ("s_wait_loadcnt 0x0", "v_add_f32 v0, v1, v1");
    for (start, end) in
        [("", "s_setpc_b64 s[30:31]"), ("s_swappc_b64 s[30:31], s[4:5]", "s_endpgm")]
    {
        scratch.write("old.s", format!("f:\n{start}\n{wait}\n{sum}\nds_store_b32 v0, v0\n{end}\n"));
        scratch.write("new.s", format!("f:\n{start}\n{sum}\n{wait}\nds_store_b32 v0, v0\n{end}\n"));
        assert_eq!(changed_lines(&diff(&scratch, "--ignore-order old.s new.s")).len(), 2);
    }
}

#[test]
fn a_hint_that_an_address_counts_over_is_no_matter_of_order() {
    let scratch = Scratch::new();
    let rest = "s_sext_i32_i16 s5, s5\ns_add_co_u32 s4, s4, table@rel32@lo+8\n\
                s_load_b32 m0, s[4:5], 0x0\ns_endpgm\n";
    scratch.write("old.s", format!("k:\ns_getpc_b64 s[4:5]\n{rest}"));
    scratch.write("new.s", format!("k:\ns_getpc_b64 s[4:5]\ns_delay_alu 1\n{rest}"));
    assert_eq!(changed_lines(&diff(&scratch, "--ignore-order old.s new.s")), ["+\ts_delay_alu"]);
}

#[test]
fn a_descriptor_away_from_its_kernel_is_compared_with_its_counts() {
    let scratch = Scratch::new();
    let code =
        |name| format!(".text\n.type {name},@function\n{name}:\ns_endpgm\n.size {name}, 4\n");
    let descriptor = |name, count| {
        format!(
            ".rodata\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr {count}\n.end_amdhsa_kernel\n"
        )
    };
    for is_first in [true, false] {
        for (file, count) in [("old.s", 8), ("new.s", 64)] {
            let mut parts = [code("k") + &code("j"), descriptor("k", count) + &descriptor("j", 1)];
            parts.rotate_left(is_first.into());
            scratch.write(file, parts.concat());
        }
        for flags in ["", "--function k"] {
            let edit = diff(&scratch, &format!("--dialect amdgpu {flags} old.s new.s"));
            assert!(edit.contains("+\t.amdhsa_next_free_vgpr 64"), "{edit}");
        }
    }
}

#[test]
fn a_code_object_is_read_for_the_size_of_its_waves() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "kernel void k(global int *p) { *p = p[__builtin_amdgcn_workitem_id_x()] ? 3 : 7; }",
    );
    for (flag, mask) in [("-mwavefrontsize64", "vcc"), ("-mno-wavefrontsize64", "vcc_lo")] {
        let clang = "clang-19 --target=amdgcn-amd-amdhsa -nogpulib -O2 -mcpu=gfx1100";
        scratch.run(&format!("{clang} {flag} -c k.cl -o k.o"));
        scratch.run("ld.lld-19 -shared k.o -o k.so");
        for file in ["k.o", "k.so"] {
            let text = scratch.run(&format!("asmcanon --strict {file}"));
            assert!(text.contains(&format!("_e32 {mask},")), "{text}");
        }
    }
}
