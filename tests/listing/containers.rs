//! Fatbins, and the device code in objects, archives and libraries.

use crate::bytes::{build_pair, diff};
use crate::outcome;
use crate::sass::have_cuda;
use crate::support::Scratch;
use std::fs;

const KERNELS: &str = r#"
extern "C" __global__ void scale(float *p) { p[threadIdx.x] *= [3.f|5.f]; }
extern "C" __global__ void clear(int *p) { p[threadIdx.x] = 0; }
int host() { return 7; }
"#;
const FOR_80: &str = "-gencode=arch=compute_80,code=sm_80";
const FOR_90: &str = "-gencode=arch=compute_90,code=sm_90";

fn unedited() -> String {
    KERNELS.replace("[3.f|5.f]", "3.f")
}

/// The verdict and the title of each row that `--stat` has for a difference.
fn differences(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let (_, shown) = diff(scratch, &[&["--stat", "--changed-only"], options].concat());
    let rows =
        shown.lines().filter(|line| line.starts_with(char::is_alphabetic) && line.contains("  "));
    rows.map(|row| {
        format!("{} {}", row.split(' ').next().unwrap(), row.rsplit("  ").next().unwrap())
    })
    .collect()
}

#[test]
fn a_changed_kernel_shows_in_every_kind_of_file() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let wanted = ["changed sm_80: scale", "changed sm_90: scale"];
    build_pair(&scratch, &format!("nvcc -fatbin {FOR_80} {FOR_90}"), "k.cu", KERNELS);
    assert_eq!(differences(&scratch, &[]), wanted);

    build_pair(&scratch, &format!("nvcc -c -Xcompiler=-fPIC {FOR_80} {FOR_90}"), "k.cu", KERNELS);
    assert_eq!(differences(&scratch, &[]), wanted);
    assert_eq!(diff(&scratch, &["-f", "clear"]), (0, String::new()));
    assert_eq!(diff(&scratch, &["-f", "host", "-f", "scale"]).0, 1);
    assert_eq!(diff(&scratch, &["-f", "missing"]).0, 2);
    let text = scratch.run("asmcanon old");
    assert_eq!(text.matches("asmcanon: sass").count(), 2);
    assert!(text.contains("_Z4hostv:") && !text.contains("fatbinData:"), "{text}");
    assert!(!scratch.run("asmcanon --dialect sass old").contains("_Z4hostv"));
    let table = scratch.run("asmcanon stat old");
    assert!(["  _Z4hostv", "sm_80: clear", "sm_90: clear"].iter().all(|it| table.contains(it)));
    assert!(diff(&scratch, &["--json"]).1.contains(r#""architecture": "sm_90""#));

    scratch.write("other.cu", "__global__ void other(int *p) { *p = 1; }");
    scratch.run(&format!("nvcc -c -Xcompiler=-fPIC {FOR_90} other.cu"));
    for side in ["old", "new"] {
        fs::rename(scratch.path(side), scratch.path(format!("{side}.o"))).unwrap();
    }
    for command in ["ar rcs", "g++ -shared -o"] {
        for side in ["old", "new"] {
            fs::copy(scratch.path(format!("{side}.o")), scratch.path("k.o")).unwrap();
            scratch.run(&format!("{command} {side} k.o other.o"));
        }
        assert_eq!(differences(&scratch, &[]), wanted, "{command}");
        assert!(diff(&scratch, &["--format", "summary"]).1.contains("1 device image equal"));
    }
}

#[test]
fn without_the_toolkit_device_code_is_refused() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    for (output, options, tool) in [
        ("-cubin", &[][..], "nvdisasm"),
        ("-cubin", &["-f", "scale"], "nvdisasm"),
        ("-c", &["--dialect", "sass"], "cuobjdump"),
    ] {
        build_pair(&scratch, &format!("nvcc {output} {FOR_90}"), "k.cu", KERNELS);
        let (status, shown, messages) =
            outcome(scratch.asmcanon().env("PATH", "").args(["diff", "old", "new"]).args(options));
        assert_eq!((status, &*shown), (2, ""));
        assert!(messages.contains(&format!("{tool} is not installed")), "{messages}");
    }
}

#[test]
fn kernels_pair_by_architecture() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let added = ["changed sm_80: (outside functions)", "added sm_80: clear", "added sm_80: scale"];
    build_pair(&scratch, &format!("nvcc -c [|{FOR_80}] {FOR_90}"), "k.cu", &unedited());
    assert_eq!(differences(&scratch, &[]), added);

    let (status, shown) = diff(&scratch, &["--stat", "--fail-if", "registers>1"]);
    assert!(status == 1 && shown.contains("new: sm_80: scale meets registers>1"), "{shown}");

    for side in ["old", "new"] {
        scratch.write(side, scratch.run(&format!("cuobjdump -sass {side}")));
    }
    assert_eq!(differences(&scratch, &[]), added);

    build_pair(&scratch, &format!("nvcc -fatbin [{FOR_80}|{FOR_90}]"), "k.cu", &unedited());
    assert!(differences(&scratch, &[]).contains(&"changed sm_80 -> sm_90: scale".into()));
}

#[cfg(unix)]
#[test]
fn equal_images_are_not_disassembled_and_a_missing_tool_is_named() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = unedited().replace("return 7", "return [7|8]");
    build_pair(&scratch, &format!("nvcc -c {FOR_90}"), "k.cu", &source);
    fs::create_dir(scratch.path("tools")).unwrap();
    let with = |tool: &str| {
        let path = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&path).map(|it| it.join(tool)).find(|it| it.is_file());
        std::os::unix::fs::symlink(found.unwrap(), scratch.path("tools").join(tool)).unwrap();
        outcome(scratch.asmcanon().env("PATH", scratch.path("tools")).args(["diff", "old", "new"]))
    };
    let (status, _, messages) = with("objdump");
    assert!(status == 1 && messages.contains("shown as data; install the CUDA"), "{messages}");
    let (status, shown, messages) = with("cuobjdump");
    assert!(status == 1 && shown.contains("_Z4hostv") && messages.is_empty(), "{messages}");
}

#[test]
fn what_is_not_machine_code_counts_too() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    let source = "__global__ void k(int *out) {
        #if __CUDA_ARCH__ >= 900
            *out = [1|2];
        #endif
        }";
    for (code, row) in
        [("compute_90", "changed sm_90 ptx: _Z1kPi"), ("lto_90", "changed (embedded)")]
    {
        let command = format!("nvcc -dc {FOR_80} -gencode=arch=compute_90,code={code}");
        build_pair(&scratch, &command, "k.cu", source);
        for options in [&[][..], &["--dialect", "sass"]] {
            assert_eq!(differences(&scratch, options), [row]);
        }
        assert_ne!(scratch.run("asmcanon old"), scratch.run("asmcanon new"));
    }
}

#[test]
fn the_options_for_compiling_embedded_ptx_count() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    // The two images differ, but only in the name of a register.
    let source = r#"extern "C" __global__ void k(int *p) {
            asm("{ .reg .b32 [ta|tb]; mov.b32 [ta|tb], 1; mov.b32 %0, [ta|tb]; }" : "=r"(*p));
        }"#;
    let command = "nvcc -fatbin -gencode=arch=compute_90,code=compute_90";
    build_pair(&scratch, &format!("{command} [|-Xptxas=-v]"), "k.cu", source);
    assert_eq!(diff(&scratch, &[]), (0, String::new()));

    build_pair(&scratch, &format!("{command} [|-Xptxas=-dlcm=cg]"), "k.cu", source);
    for options in [&[][..], &["-f", "k"]] {
        let (status, shown) = diff(&scratch, options);
        assert!(status == 1 && shown.contains("+\t.embedded ptx 1, \"-dlcm=cg\""), "{shown}");
    }
    assert_ne!(scratch.run("asmcanon old"), scratch.run("asmcanon new"));
}

#[test]
fn one_kernel_can_be_chosen_from_embedded_ptx() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    build_pair(&scratch, "nvcc -fatbin -arch=sm_90", "k.cu", KERNELS);
    assert_eq!(diff(&scratch, &["-f", "clear"]), (0, String::new()));
    let wanted = ["changed sm_90: scale", "changed sm_90 ptx: scale"];
    assert_eq!(differences(&scratch, &["-f", "scale"]), wanted);
}

#[test]
fn no_byte_of_a_fatbins_headers_is_passed_over() {
    if !have_cuda() {
        return;
    }
    let scratch = Scratch::new();
    crate::build(&scratch, &format!("nvcc -fatbin {FOR_90}"), "k.cu", &unedited());
    let bytes = fs::read(scratch.path("built")).unwrap();
    scratch.write("old", &bytes);
    for offset in (0..80).step_by(2) {
        let mut flipped = bytes.clone();
        flipped[offset] ^= 2;
        scratch.write("new", flipped);
        assert!(matches!(diff(&scratch, &[]).0, 1 | 2), "{offset}");
    }
    scratch.write("new", &bytes[..bytes.len() / 2]);
    assert!(matches!(diff(&scratch, &[]).0, 1 | 2));
}
