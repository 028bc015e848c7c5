//! `asmcanon diff` on sources.

use crate::support::have;
use crate::{KERNEL, SCALE, TRIPLE, asmcanon, with_files, without_a_trace};

/// Has nothing public, so nvcc's names for it hold its path and a number that changes each run.
const PRIVATE_KERNEL: &str = "
    #include <cassert>
    namespace {
    __device__ int table[4];
    __device__ __noinline__ int look_up(int i) { return table[i] * 3; }
    __global__ void gather(int *p) { assert(p); p[0] = look_up(p[1]); }
    __attribute__((used)) void launch(int *p) { gather<<<1, 1>>>(p); }
    }";

const FORCES: &str = "
    #include <math.h>
    void accelerate(int n, const float *x, const float *y, const float *z, const float *mass,
                    float *restrict ax, float *restrict ay, float *restrict az) {
        for (int i = 0; i < n; i++) {
            float sx = 0, sy = 0, sz = 0;
            for (int j = 0; j < n; j++) {
                float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1e-9f);
                float pull = mass[j] * inverse * inverse * inverse;
                sx += dx * pull, sy += dy * pull, sz += dz * pull;
            }
            ax[i] = sx, ay[i] = sy, az[i] = sz;
        }
    }";

const CHECKSUM: &str = r#"
    int puts(const char *);
    double checksum(const int *p, int n) {
        double sum = 0.5;
        for (int i = 0; i < n; i++) if (p[i] > 7) sum += p[i] * 2.25; else puts("small");
        return sum;
    }"#;

const ADDED: &str = r#"
    int puts(const char *);
    double added(const int *p, int n) { while (n--) if (p[n]) puts("set"); return *p * 1.75; }"#;

#[test]
fn private_cuda_names_are_the_same_from_any_folder() {
    if have(&["nvcc"]) {
        let scratch = with_files(&[
            ("one/k.cu", PRIVATE_KERNEL),
            ("and two, too/k.cu", PRIVATE_KERNEL),
            ("renamed.cu", PRIVATE_KERNEL),
        ]);
        without_a_trace(&scratch, "diff one/k.cu 'and two, too/k.cu' -- nvcc -O3").exits(0);
        asmcanon(&scratch, "diff one/k.cu renamed.cu -- nvcc -rdc=true").exits(0);
        let compile =
            |folder| asmcanon(&scratch, &format!("compile -- \"cd {folder} && nvcc k.cu\""));
        assert_eq!(compile("one").prints("gather").out, compile("'and two, too'").out);
    }
}

#[test]
fn a_function_added_above_leaves_the_other_unchanged() {
    let scratch = with_files(&[("old.c", CHECKSUM), ("new.c", &format!("{ADDED}{CHECKSUM}"))]);
    for compiler in ["gcc", "clang-19", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc"] {
        if !have(&[compiler]) {
            continue;
        }
        let run = |line| asmcanon(&scratch, &format!("{line} -- {compiler} -O2"));
        let verdicts = run("diff --stat old.c new.c").exits(1);
        verdicts.prints("2 functions: 1 added, 1 same up to names");
        let code = |line| {
            let text = run(line).exits(0).out;
            text[text.find("checksum:").unwrap()..text.find(".size checksum").unwrap()].to_owned()
        };
        assert_eq!(code("compile old.c"), code("compile new.c"), "{compiler}");
        run("diff --function checksum old.c new.c").exits(0);
    }
}

#[test]
fn the_force_loop_turns_into_packed_fma() {
    if !cfg!(target_arch = "x86_64") {
        return;
    }
    let scratch = with_files(&[("nbody.c", FORCES)]);
    let line = "diff nbody.c --before -O1 --after '-O3 -march=haswell -ffast-math'";
    let diff = without_a_trace(&scratch, line).exits(1).out;
    let opcodes = |sign| -> Vec<_> {
        let lines = diff.lines().filter_map(|line| line.strip_prefix(sign));
        lines.filter_map(|line| line.split_whitespace().next()).collect()
    };
    let is_packed_fma = |opcode: &&str| opcode.starts_with("vfmadd") && opcode.ends_with("ps");
    assert!(opcodes('-').contains(&"mulss") && opcodes('-').contains(&"addss"), "{diff}");
    assert!(!opcodes('-').iter().any(is_packed_fma), "{diff}");
    assert!(opcodes('+').iter().any(is_packed_fma), "{diff}");
}

#[test]
fn two_compilers_share_the_flags() {
    if have(&["clang-19"]) {
        let scratch =
            with_files(&[("x.c", &format!("#ifdef __clang__\n#define FACTOR N\n#endif\n{SCALE}"))]);
        asmcanon(
            &scratch,
            "diff x.c --before 'gcc -DFACTOR=2002' --after clang-19 -- -O2 -DN=1001",
        )
        .exits(1)
        .prints("--- x.c (gcc -DFACTOR=2002)")
        .prints("+++ x.c (clang-19)")
        .prints("1001");
    }
}

#[test]
fn file_and_folder_names_are_no_difference() {
    let header = "inline const char *header() { return __FILE__; }";
    let source = "#include \"h.h\"\nint start(); static int started = start();\n\
        const char *where(int n) { return n ? header() : n + started ? __FILE__ : __TIME__; }";
    let scratch = with_files(&[
        ("old.cc", source),
        ("h.h", header),
        ("b/src/newer.cc", source),
        ("b/src/h.h", header),
    ]);
    for compiler in ["g++", "clang++-19"].into_iter().filter(|compiler| have(&[compiler])) {
        asmcanon(&scratch, &format!("diff old.cc b/src/newer.cc -- {compiler} -g")).exits(0);
    }
    if have(&["rustc"]) {
        let source = "#[inline(never)] pub fn third(p: &[u8]) -> u8 { p[2] }";
        scratch.write("old.rs", source);
        scratch.write("b/the new.rs", source);
        asmcanon(&scratch, "diff old.rs 'b/the new.rs' -- -O").exits(0);
    }
}

#[test]
fn assembly_compares_with_its_source() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    scratch.run("gcc -O2 -S x.c");
    asmcanon(&scratch, "diff x.s x.c -- gcc -O2").exits(0);
    asmcanon(&scratch, "diff x.s x.c").exits(1);
    asmcanon(&scratch, "diff -- x.s x.s").exits(0);
}

#[test]
fn two_functions_of_one_source() {
    let scratch = with_files(&[("x.c", &format!("{TRIPLE}{SCALE}"))]);
    asmcanon(&scratch, "diff --stat -f triple:scale x.c -- -O1 -DFACTOR=3").prints("lines -0 +0");
    asmcanon(&scratch, "diff -f triple:scale -- gcc -O1 -DFACTOR=1001 x.c").exits(1).prints("1001");
}

#[test]
fn a_viewer_gets_files_named_as_assembly() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    asmcanon(&scratch, "diff --tool echo x.c --after -O2").prints("/old/x.s ").prints("/new/x.s");
}

#[test]
fn architectures_are_compared_with_their_counterparts() {
    if have(&["nvcc"]) {
        let edited = format!("#if __CUDA_ARCH__ == 900\n#define float int\n#endif\n{KERNEL}");
        let scratch = with_files(&[("old.cu", KERNEL), ("new.cu", &edited)]);
        let two = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
        asmcanon(&scratch, &format!("diff old.cu new.cu -- nvcc {two}"))
            .exits(1)
            .prints("+++ new.cu (compute_90)")
            .omits("compute_80");
    }
}

#[test]
fn misuse_is_explained() {
    let scratch = with_files(&[("x.c", TRIPLE), ("bad.c", "int f( {"), ("a/x.c", TRIPLE)]);
    for (line, cause) in [
        ("x.c bad.c", "failed on bad.c"),
        ("x.c -- gcc -O2", "--before, --after or --rev"),
        ("a a -- gcc", "a: folders of sources"),
        ("--after a/x.c -- gcc x.c", "1 and 2 outputs"),
    ] {
        asmcanon(&scratch, &format!("diff {line}")).fails(cause);
    }
}
