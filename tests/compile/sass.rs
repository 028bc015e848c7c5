//! `--dialect sass` compiles CUDA sources and PTX files on to SASS.

use crate::support::have;
use crate::{asmcanon, repository, with_files};

const KERNELS: &str = r#"extern "C" __global__ void scale(float *p) {
    p[threadIdx.x] *= 3;
}
extern "C" __global__ void clear(int *p) { p[threadIdx.x] = 0; }
"#;

fn edited() -> String {
    KERNELS.replace("*= 3", "*= 5")
}

#[test]
fn sources_and_ptx_files() {
    if !have(&["nvcc", "nvdisasm"]) {
        return;
    }
    let scratch = with_files(&[("old.cu", KERNELS), ("new.cu", &edited()), ("x.c", "int x;")]);
    scratch.run("nvcc -ptx -arch=sm_90 old.cu new.cu");
    for (line, status) in [
        ("diff --dialect sass old.cu new.cu -- -arch=sm_90", 1),
        ("diff --dialect sass old.ptx new.ptx", 1),
        ("compile --dialect sass -- nvcc -arch=sm_90 new.ptx", 0),
        ("--dialect sass new.ptx", 0),
    ] {
        let shown = asmcanon(&scratch, line).exits(status).out;
        assert!(shown.contains("FMUL") && shown.contains(", 5\n"), "{line}: {shown}");
    }
    let shown = asmcanon(&scratch, "diff --dialect sass --source old.cu new.cu").exits(1).out;
    assert!(shown.contains("new.cu:2: p[threadIdx.x] *= 5;"), "{shown}");
    let table = asmcanon(&scratch, "stat --dialect sass --block-size 256 new.ptx").exits(0).out;
    assert!(table.contains("registers") && table.contains("occupancy"), "{table}");
    asmcanon(&scratch, "diff --dialect sass old.ptx --after -Xptxas=-v").exits(0);
    asmcanon(&scratch, "diff --dialect sass old.ptx new.ptx --ignore-spills")
        .warns("keeps its stack offsets");
    asmcanon(&scratch, "diff --dialect sass x.c --after -O2").exits(2).warns("needs nvcc");
}

#[test]
fn sides_with_other_architectures() {
    if !have(&["nvcc", "nvdisasm", "cuobjdump"]) {
        return;
    }
    let scratch = with_files(&[("k.cu", KERNELS)]);
    let sides = "--before -arch=sm_90 --after '-gencode=arch=compute_80,code=sm_80 -arch=sm_90'";
    let shown =
        asmcanon(&scratch, &format!("diff --dialect sass --stat k.cu {sides}")).exits(1).out;
    assert!(shown.contains("4 functions: 2 added, 2 identical"), "{shown}");
}

#[test]
fn revisions_and_projects() {
    if !have(&["nvcc", "nvdisasm", "git"]) {
        return;
    }
    let scratch = repository(&[("k.cu", KERNELS), ("x.c", "int x;")]);
    let entry = |file: &str, compiler: &str| serde_json::json!({"directory": scratch.path(""), "file": file, "command": format!("{compiler} -c {file}")});
    let database = serde_json::json!([entry("k.cu", "nvcc -arch=sm_80"), entry("x.c", "cc")]);
    scratch.write("build/compile_commands.json", database.to_string());
    scratch.write("k.cu", KERNELS.replace("*= 3", "= p[7] * p[99] + p[blockIdx.x] / p[3]"));
    for operands in ["k.cu", "-p build"] {
        let line = format!(
            "diff --dialect sass --rev HEAD --format summary --fail-if 'registers>+0' {operands}"
        );
        let shown = asmcanon(&scratch, &line).exits(1).out;
        assert!(
            shown.starts_with("1 of 2 functions differs") && shown.contains("Failed: 1 function"),
            "{shown}"
        );
        assert_eq!(shown.contains("having no SASS: x.c"), operands != "k.cu", "{shown}");
    }
}
