//! SASS from cuobjdump and nvdisasm, and cubins. `toolkit` tests the table of instructions.

use crate::bytes::{build_pair, diff};
use crate::support::{Scratch, have};
use crate::{build, changed_lines, edited};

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

pub fn have_cuda() -> bool {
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
}

#[test]
fn a_result_for_a_caller_keeps_its_register() {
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
fn code_from_before_volta_keeps_its_registers() {
    let listing = |register: &str| {
        let flags = "Function : k\n\t.headerflags @\"EF_CUDA_SM52\"\n";
        kernel(&format!("MOV {register}, 0x1; STS [RZ], {register}; EXIT"))
            .replace("Function : k\n", flags)
    };
    let scratch = Scratch::new();
    assert_ne!(scratch.canonical(listing("R4"), &[]), scratch.canonical(listing("R5"), &[]));
}

#[test]
fn a_relocatable_cubin_is_read() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = "__device__ int table[1 << 16];
        __device__ int at(int index) { return table[index + [1|2]]; }";
    build_pair(&scratch, "nvcc -cubin -rdc=true -arch=sm_86", "k.cu", source);
    let (status, shown) = diff(&scratch, &[]);
    assert!(status == 1 && shown.contains("R4, 0x2, RZ"), "{shown}");
}

#[test]
fn records_stand_under_their_kernel_and_name_what_it_reads() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"[|__device__ int other(4); __global__ void more(int *p) { *p = other; }]
        __device__ int total;
        static __global__ void __launch_bounds__(128) k(char flag, float *out) {
            __shared__ float tile[64];
            tile[threadIdx.x] = flag, __syncthreads(), *out = tile[total];
        }
        void launch() { k<<<1, 1>>>(0, 0); }"#;
    for architecture in ["80", "90"] {
        build_pair(&scratch, &format!("nvcc -cubin -arch=sm_{architecture}"), "k.cu", source);
        assert_eq!(diff(&scratch, &["-f", "k"]), (0, String::new()));
        let text = scratch.run("asmcanon -f k new");
        let (_, own) = text.split_once("_Z1kcPf:\n").unwrap();
        let wanted = [".shared_bytes 256", ".max_threads 128, 1, 1", ".param 1, offset 8, size 8"];
        for wanted in wanted.into_iter().chain(["\t.registers ", "c[0x0][param_1]", "[&total]"]) {
            assert!(own.contains(wanted), "{wanted}: {text}");
        }
    }
}

#[test]
fn a_kernel_reaches_the_constants_that_it_takes_the_address_of() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"__constant__ int table = [1|2];
        extern "C" __global__ void point(const int **out) { *out = &table; }
        extern "C" __global__ void other(int *out) { *out = blockDim.x * gridDim.z; }"#;
    for architecture in ["80", "90", "120"] {
        build_pair(&scratch, &format!("nvcc -cubin -arch=sm_{architecture}"), "k.cu", source);
        assert_eq!(diff(&scratch, &["-f", "point"]).0, 1, "{architecture}");
        assert_eq!(diff(&scratch, &["-f", "other"]), (0, String::new()));
    }
}

#[test]
fn shared_memory_is_counted_in_a_debug_build() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"extern "C" __global__ void k(int at) {
            __shared__ int words[[8|16]];
            __shared__ char bytes[3];
            words[at] = bytes[at];
        }"#;
    for architecture in ["80", "90"] {
        build_pair(&scratch, &format!("nvcc -G -cubin -arch=sm_{architecture}"), "k.cu", source);
        let (status, shown) = diff(&scratch, &["--stat", "--fail-if", "shared_bytes>+0"]);
        assert!(status == 1 && shown.contains("shared bytes 35 -> 67"), "{shown}");
    }
}

/// A listing of a kernel. Its instructions are parted by `;`, and `#N` is the address of the Nth.
fn kernel(code: &str) -> String {
    let place = regex::Regex::new(r"#(\d+)").unwrap();
    let address = |found: &regex::Captures| format!("{:#x}", 16 * found[1].parse::<u32>().unwrap());
    let code = place.replace_all(code, address);
    let line = |(at, text): (usize, &str)| format!("  /*{:04x}*/  {} ;\n", 16 * at, text.trim());
    "\tcode for sm_90\n\t\tFunction : k\n".to_owned()
        + &code.split(';').enumerate().map(line).collect::<String>()
}

/// Each `<a|b>` stands for `a` on the left and `b` on the right.
fn write_pair(scratch: &Scratch, code: &str) {
    let choice = regex::Regex::new(r"<([^|>]*)\|([^|>]*)>").unwrap();
    for (file, side) in [("old", "$1"), ("new", "$2")] {
        scratch.write(file, kernel(&choice.replace_all(code, side)));
    }
}

#[track_caller]
fn assert_verdicts(cases: &[(bool, &str)]) {
    let scratch = Scratch::new();
    for &(is_same, code) in cases {
        write_pair(&scratch, code);
        let [old, new] = ["old", "new"].map(|file| scratch.run(&format!("asmcanon {file}")));
        assert_eq!(old == new, is_same, "{code}\n{old}{new}");
        let (status, shown) = diff(&scratch, &["--ignore-order"]);
        assert_eq!(status, i32::from(!is_same), "{code}\n{shown}");
    }
}

#[test]
fn values_are_followed_through_subroutines() {
    // The first value lives across one call, and the second across the other.
    let twice = |[first, second, own]: [&str; 3]| {
        format!(
            "MOV {first}, 0x1; MOV R4, 0x2; MOV R20, #4; CALL.REL.NOINC #10; STS [R4], {first};
             MOV {second}, 0x1; MOV R20, #8; CALL.REL.NOINC #10; STS [R4], {second}; EXIT;
             MOV {own}, 0x1; IADD3 R4, R4, {own}, RZ; MOV R21, 0x0; RET.REL.NODEC R20 0x0"
        )
    };
    assert_verdicts(&[
        (true, &twice(["R8", "<R8|R9>", "R10"])),
        (true, &twice(["R8", "R9", "<R10|R11>"])),
        (false, &twice(["R8", "R9", "<R10|R8>"])),
        (false, &twice(["R8", "<R9|R21>", "R10"])),
        // One subroutine calls another, which overwrites what the kernel still needs.
        (false, "MOV R8, 0x1; MOV R20, #3; CALL.REL.NOINC #5; STS [RZ], R8; EXIT;
                 MOV R22, #7; CALL.REL.NOINC #8; RET.REL.NODEC R20 0x0;
                 MOV <R9|R8>, 0x1; STS [RZ], <R9|R8>; RET.REL.NODEC R22 0x0"),
        // The return address is not seen.
        (false, "MOV <R4|R5>, 0x1; LDS.64 R20, [RZ]; @P0 CALL.REL.NOINC #5; STS [RZ], <R4|R5>; EXIT;
                 MOV R4, 0x2; RET.REL.NODEC R20 0x0"),
        // A call through a register may enter the subroutine too.
        (false, "MOV <R4|R5>, 0x1; MOV R20, #3; CALL.REL.NOINC #8; MOV R4, 0x2; MOV R5, 0x3; MOV R20, #7;
                 CALL.REL.NOINC R6 0x0; EXIT; STS [RZ], <R4|R5>; RET.REL.NODEC R20 0x0"),
        // This call is a mere jump.
        (true, "MOV <R4|R5>, 0x1; @P0 CALL.REL.NOINC #3; BRA #1; STS [RZ], <R4|R5>; EXIT"),
    ]);
}

#[test]
fn other_code_may_use_the_last_value_in_each_register() {
    for other in ["CALL.ABS.NOINC R2", "NOVEL R2", "RET.ABS.NODEC R20 0x0"] {
        let first = "MOV <R8|R9>, 0x1; STS [RZ], <R8|R9>";
        assert_verdicts(&[
            (false, &format!("{first}; {other}; EXIT")),
            (true, &format!("{first}; CS2R R8, SRZ; {other}; EXIT")),
            (false, &format!("{other}; STS [RZ], <R8|R9>; EXIT")),
        ]);
    }
}

#[test]
fn a_pair_in_an_address_is_read_whole() {
    assert_verdicts(&[
        (false, "UMOV <UR5|UR9>, 0x1; STL desc[UR4][R1], R2; EXIT"),
        (false, "UMOV <UR5|UR9>, 0x1; @P0 LDL.64 R2, desc[UR4][R1]; EXIT"),
        (false, "MOV <R3|R9>, 0x1; SYNCS.ARRIVE.TRANS64.RED.A1T0 RZ, [R2.64+URZ], RZ; EXIT"),
        (true, "MOV <R3|R9>, 0x1; STL.64 [R2], R4; EXIT"),
    ]);
}

#[test]
fn nothing_arrives_in_the_registers_of_a_kernel() {
    let code = "@P0 LDS <R4|R5>, [RZ]; STS [RZ], <R4|R5>; EXIT";
    let start = "LDC R1, c[0x0][0x28]";
    assert_verdicts(&[
        (true, &format!("{start}; {code}")),
        (false, code),
        (false, &format!("NOP; {start}; {code}")),
        (false, &format!("{start}; @P0 LDS R4, [RZ]; STS [RZ], <R4|R5>; EXIT")),
    ]);
}

#[test]
fn a_guarded_write_starts_a_value_only_if_the_old_one_cannot_be_seen() {
    let after_another =
        |code: &str| format!("MOV R4, 0x1; STS [RZ], R4; {}; EXIT", code.replace("Rx", "<R4|R5>"));
    let cases = [
        (true, "@P0 MOV Rx, 0x2; @P0 STS [RZ], Rx"),
        (true, "@P0 MOV Rx, 0x2; @!P0 MOV Rx, 0x3; STS [RZ], Rx"),
        (true, "@P0 MOV Rx, 0x2; @!P0 BRA #5; STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; @!P0 STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; @P1 STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; @P0 BRA #5; STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; @!P0 BRA P1, #5; STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 STS [RZ], Rx"),
        (false, "@P0 MOV Rx, 0x2; R2P PR, R0, 0x1; @P0 STS [RZ], Rx"),
        (false, "@P0 IADD3 Rx, P0, R0, R0, RZ; @!P0 MOV Rx, 0x3; STS [RZ], Rx"),
        (
            false,
            "@P0 MOV Rx, 0x2; @P0 STS [RZ], Rx; PLOP3.LUT P0, PT, P0, PT, PT, 0x8, 0x0; @P1 BRA #3",
        ),
    ];
    for (is_same, code) in cases {
        assert_verdicts(&[(is_same, &after_another(code))]);
    }
}

#[test]
fn spellings_of_one_operation_count_as_order_does() {
    let scratch = Scratch::new();
    for (is_same, code) in [
        (true, "<MOV R2, R4|IMAD.MOV.U32 R2, RZ, RZ, R4>"),
        (true, "<MOV R2, 0x3ff00004|HFMA2.MMA R2, -RZ, RZ, 1.984375, 2.384185791015625e-07>"),
        (true, "<IADD3 R2, R4, -0x1, RZ|VIADD R2, R4, 0xffffffff>"),
        (true, "@P0 <IADD3 R2, -R5, R4, RZ|IMAD.IADD R2, R4, 0x1, -R5>"),
        (true, "<IADD3.X R2, R4, R5, RZ, P0, !PT|IMAD.X R2, R4, 0x1, R5, P0>"),
        (true, "<SHF.L.U32 R2, R4, 0x3, RZ|IMAD.SHL.U32 R2, R4, 0x8, RZ>"),
        (false, "<MOV R2, R4|IMAD.MOV R2, RZ, RZ, -R4>"),
        (false, "<MOV R2, R4|IMAD.MOV.U32 R2, RZ, RZ, R5>"),
        (false, "<MOV R2, 0x3ff00000|HFMA2.MMA R2, -RZ, RZ, 0, 1.984375>"),
        (false, "<IADD3 R2, -R4, R5, RZ|IMAD.IADD R2, R4, 0x1, -R5>"),
        (false, "<@P0 MOV R2, R4|@!P0 IMAD.MOV.U32 R2, RZ, RZ, R4>"),
        (false, "<IADD3.X R2, R4, R5, RZ, P0, PT|IMAD.X R2, R4, 0x1, R5, P0>"),
        (false, "<IADD3 R2, P1, R4, R5, RZ|IMAD.IADD R2, R4, 0x1, R5>"),
        (false, "<SHF.L.U32 R2, R4, 0x3, RZ|IMAD.SHL.U32 R2, R4, 0x9, RZ>"),
    ] {
        write_pair(&scratch, &format!("LDS.64 R4, [RZ]; {code}; STS [RZ], R2; EXIT"));
        assert_eq!(diff(&scratch, &["--ignore-order"]).0, i32::from(!is_same), "{code}");
        let (status, shown) = diff(&scratch, &[]);
        assert_eq!((status, shown.contains("1 instruction respelled")), (1, is_same), "{shown}");
        assert!(diff(&scratch, &["--show-order"]).1.contains("\n+\t"), "{code}");
    }
}

#[test]
fn instructions_move_only_as_far_as_they_may() {
    let scratch = Scratch::new();
    for (may_pass, first, second) in [
        (true, "S2R R4, SR_TID.X", "IADD3 R5, R0, 0x1, RZ"),
        (true, "LDG.E R4, desc[UR4][R2.64]", "LDG.E R5, desc[UR4][R6.64]"),
        (true, "STG.E desc[UR4][R2.64], R0", "LDS R5, [R6]"),
        (true, "BAR.SYNC.DEFER_BLOCKING 0x0", "IADD3 R5, R0, 0x1, RZ"),
        (false, "BAR.SYNC.DEFER_BLOCKING 0x0", "LDS R5, [R6]"),
        (false, "BAR.SYNC.DEFER_BLOCKING 0x0", "LDG.E R5, desc[UR4][R6.64]"),
        (false, "BAR.SYNC.DEFER_BLOCKING 0x0", "VOTE.ANY R5, PT, PT"),
        (false, "BSYNC B0", "SHFL.DOWN PT, R5, R0, 0x1, 0x1f"),
        (false, "STG.E desc[UR4][R2.64], R0", "LDG.E R5, desc[UR4][R6.64]"),
        (false, "ST.E desc[UR4][R2.64], R0", "LDS R5, [R6]"),
        (false, "LDG.E.STRONG.SYS R4, desc[UR4][R2.64]", "LDG.E R5, desc[UR4][R6.64]"),
        (false, "LDS R4, [R2]", "LDS R5, [R6]"),
        (false, "CS2R R4, SR_CLOCKLO", "LDS R8, [R6]"),
        (false, "S2UR UR8, SR_VIRTUALSMID", "LDS R8, [R6]"),
        (false, "ULDC.64 UR4, c[0x0][0x118]", "LDG.E R5, [R6.64]"),
        (false, "ISETP.NE.AND P2, PT, R0, RZ, PT", "P2R R5, PR, RZ, 0x7f"),
        (false, "IADD R4.CC, R0, R1", "IADD.X R5, R2, R3"),
    ] {
        write_pair(
            &scratch,
            &format!("<{first}; {second}|{second}; {first}>; STS.64 [RZ], R4; EXIT; BRA #4"),
        );
        let (status, shown) = diff(&scratch, &["--ignore-order"]);
        assert_eq!(status, i32::from(!may_pass), "{first}; {second}\n{shown}");
    }
}

#[test]
fn blocks_move_around_a_subroutine() {
    let scratch = Scratch::new();
    let (call, subroutine) =
        ("CALL.REL.NOINC #9", "IADD3 R4, R4, 0x1, RZ; RET.REL.NODEC R2 0x0; BRA #11");
    let [one, other] = ["STS [RZ], R4; EXIT", "STS [R4], RZ; EXIT"];
    let start = "S2R R4, SR_TID.X; ISETP.NE.AND P0, PT, R4, RZ, PT";
    scratch.write(
        "old",
        kernel(&format!("{start}; @P0 BRA #7; MOV R2, #5; {call}; {one}; {other}; {subroutine}")),
    );
    for (guard, status) in [("!P0", 0), ("P0", 1)] {
        let code =
            format!("{start}; @{guard} BRA #5; {other}; MOV R2, #7; {call}; {one}; {subroutine}");
        scratch.write("new", kernel(&code));
        let (found, shown) = diff(&scratch, &["--ignore-order"]);
        assert_eq!(found, status, "{shown}");
    }
}

#[test]
fn a_branch_with_a_second_condition_is_not_inverted_by_its_guard() {
    let scratch = Scratch::new();
    let arms = "<STS [RZ], R4; EXIT; STL [R4], RZ|STL [R4], RZ; EXIT; STS [RZ], R4>; EXIT";
    for (branch, status) in [("BRA", 0), ("BRA P1,", 1), ("BRA.DIV UR4,", 1)] {
        write_pair(&scratch, &format!("@<|!>P0 {branch} #3; {arms}"));
        assert_eq!(diff(&scratch, &["--ignore-order"]).0, status, "{branch}");
    }
}
