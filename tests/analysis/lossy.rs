use crate::can_run;
use crate::support::{Scratch, have};

#[test]
fn panic_locations_lose_their_lines_and_keep_their_files() {
    if !have(&["rustc"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "pub static PAIR: &(&str, u32, u32) = &(\"name\", 7, 9);\n\
                  #[no_mangle] pub fn pick(v: &[u32], i: usize, j: usize) -> u32 { v[i] / v[j] }\n";
    let compile = |name: &str, source: &str| {
        scratch.compile("rustc -O --crate-type lib --crate-name k --emit asm", name, source)
    };
    let lossy = |assembly: &str| scratch.canonical(assembly, &["--ignore-panic-locations"]);
    let (old, moved) = (
        compile("k.rs", source),
        compile("k.rs", &format!("\n\n{}", source.replace("{ v", "{   v"))),
    );
    assert_ne!(scratch.canonical(&old, &[]), scratch.canonical(&moved, &[]));
    assert_eq!(lossy(&old), lossy(&moved));
    assert!(lossy(&old).contains("location_\"k.rs\""));
    assert_ne!(lossy(&old), lossy(&compile("other.rs", source)));
    // It has the shape of a location, but names no source file.
    assert_ne!(lossy(&old), lossy(&compile("k.rs", &source.replace("7, 9", "8, 9"))));
}

#[test]
fn alignment_is_hidden_on_request() {
    let source = "__attribute__((aligned(N))) int table[4] = {1}; static __attribute__((aligned(N))) int zeros[9];\n\
                  __attribute__((aligned(N))) int *f(int i) { return i ? table : zeros; }";
    for compiler in [
        "gcc -fno-section-anchors",
        "clang-19 --target=nvptx64",
        "clang-19 --target=aarch64-linux-gnu -mno-global-merge",
    ] {
        if can_run(compiler) {
            let scratch = Scratch::new();
            let compile = |name: &str, n: u32, source: &str| {
                scratch.compile(&format!("{compiler} -O1 -S -DN={n}"), name, source)
            };
            compile("old.c", 64, source);
            compile("new.c", 128, source);
            compile("longer.c", 64, &source.replace("[9]", "[10]"));
            assert_ne!(scratch.diff("old.s new.s"), "", "{compiler}");
            assert_eq!(scratch.diff("--ignore-alignment old.s new.s"), "", "{compiler}");
            assert_ne!(scratch.diff("--ignore-alignment old.s longer.s"), "", "{compiler}");
        }
    }
}
