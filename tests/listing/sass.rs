//! SASS from cuobjdump and nvdisasm, and cubins. The widths of operands are tested by the examples
//! in rules/sass.yaml.

use crate::bytes::{build_pair, diff};
use crate::support::{Scratch, have};
use crate::{build, changed_lines, edited, outcome};

const KERNEL: &str = r#"
__constant__ float gain[2] = {1.5f, 2.5f};
__device__ __noinline__ float shape(float x) { return x * x + gain[1]; }
extern "C" __global__ void filter(float *out, const float4 *in, const double *bias, int count) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= count) return;
    float4 v = in[at];
    float sum = v.x * v.y + v.z * v.w;
    /* more */
    out[at] = shape(sum) + bias[at] * bias[at];
}
"#;
const DUMPERS: [&str; 2] = ["cuobjdump -sass", "nvdisasm"];

/// What each tool prints for `source`, which is left as the cubin `built`.
fn listings(scratch: &Scratch, source: &str) -> [String; 2] {
    build(scratch, "nvcc -arch=sm_90 -cubin", "k.cu", source);
    DUMPERS.map(|dumper| scratch.run(&format!("{dumper} built")))
}

fn have_cuda() -> bool {
    have(&["nvcc", "cuobjdump", "nvdisasm"])
}

/// Moves every register from R2 on up by eight, which keeps groups aligned.
fn renumbered(listing: &str) -> String {
    let register = regex::Regex::new(r"\bR([2-9]|\d\d)\b").unwrap();
    let moved = |found: &regex::Captures| format!("R{}", found[1].parse::<u32>().unwrap() + 8);
    register.replace_all(listing, moved).into_owned()
}

#[test]
fn renumbering_gives_no_diff_and_an_edit_a_small_one() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let before = listings(&scratch, KERNEL);
    let after = listings(&scratch, &edited(KERNEL, "/* more */", "sum = fmaxf(sum, 0.25f);"));
    let constant = regex::Regex::new(r"MOV R\d+, 0x\w+").unwrap();
    let labelled = regex::Regex::new(r"MOV +\S+, \.L_").unwrap();
    for (before, after) in before.iter().zip(&after) {
        let text = scratch.canonical(before, &["--strict"]);
        assert_ne!(*before, renumbered(before));
        assert_eq!(scratch.canonical(renumbered(before), &[]), text);
        assert_eq!(scratch.canonical(&text, &[]), text);

        let (removed, added) = changed_lines(&text, &scratch.canonical(after, &[]));
        assert!(removed <= 4 && added == removed + 1, "{removed}, {added}");
        assert!(changed_lines(before, after).0 > 10);

        // A return address is a label, and a wrong one is not.
        let (line, _) = before.split_once("CALL.REL").unwrap();
        let set_up = constant.find_iter(line).last().unwrap().as_str();
        assert!(labelled.is_match(&text), "{text}");
        assert_ne!(scratch.canonical(edited(before, set_up, &format!("{set_up}0")), &[]), text);
        assert_ne!(scratch.canonical(edited(before, "[0x210]", "[0x218]"), &[]), text);
    }
}

#[test]
fn cubins_and_host_objects_show_a_changed_constant() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    for (kind, options) in [("-cubin", ""), ("-c", "--dialect sass")] {
        let [a, b] = [KERNEL, &edited(KERNEL, "2.5f", "3.5f")].map(|source| {
            build(&scratch, &format!("nvcc -arch=sm_90 {kind}"), "k.cu", source);
            scratch.run(&format!("asmcanon {options} built"))
        });
        assert!(a.starts_with("// asmcanon: sass\n"), "{a}");
        // The host object also holds the kernel's PTX.
        let lines = if kind == "-c" { 2 } else { 1 };
        assert_eq!(changed_lines(&a, &b), (lines, lines), "{kind}");
    }
    let (_, _, messages) = outcome(scratch.asmcanon().arg("built"));
    assert!(messages.contains("--dialect sass"), "{messages}");
}

#[test]
fn a_function_that_returns_to_a_caller_keeps_its_registers() {
    let listing = |result: &str| {
        format!(
            "\tcode for sm_90\n\t\tFunction : half\n  /*0000*/  FMUL {result}, R4, 0.5 ;\n  \
             /*0010*/  RET.REL.NODEC R20 0x0 ;\n"
        )
    };
    let scratch = Scratch::new();
    assert_ne!(scratch.canonical(listing("R4"), &[]), scratch.canonical(listing("R5"), &[]));
}

#[test]
fn scheduling_bits_count_where_the_instructions_are_equal() {
    let scratch = Scratch::new();
    for (name, control) in [("old", "0x000fc80000400000"), ("new", "0x000fe20000400000")] {
        let listing = format!(
            "\tcode for sm_90\n\t\tFunction : half
              /*0000*/  FMUL R4, R4, 0.5 ;  /* 0x3f00000004047820 */\n  /* {control} */
              /*0010*/  EXIT ;  /* 0x000000000000794d */\n  /* 0x000fea0003800000 */\n"
        );
        scratch.write(name, listing);
    }
    let (status, shown) = diff(&scratch, &[]);
    assert!(status == 1 && shown.contains("scheduled as"), "{shown}");
}

#[test]
fn ptx_that_is_embedded_without_its_sass_counts() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = "__global__ void k(int *out) {
        #if __CUDA_ARCH__ >= 900
            *out = [1|2];
        #endif
        }";
    let targets = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90";
    build_pair(&scratch, &format!("nvcc -c {targets}"), "k.cu", source);
    let (status, shown) = diff(&scratch, &["--dialect", "sass"]);
    assert!(status == 1 && shown.contains(".embedded"), "{shown}");

    build_pair(&scratch, "nvcc -c -gencode arch=compute_90,code=sm_90", "k.cu", source);
    assert_eq!(diff(&scratch, &["--dialect", "sass"]).0, 1);
}
