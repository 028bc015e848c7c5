//! What rustc writes, across a new version of the crate and a new line of comment.

use crate::support::{Scratch, have};
use crate::{are_same, changed_lines};

const SOURCE: &str = r#"
use std::fmt::Debug;

#[inline(never)]
fn show<T: Debug>(items: &[T], at: usize) -> String { format!("{:?}", items[at]) }
#[inline(never)]
fn total<T: Copy + Into<u64>>(items: &[T]) -> u64 { items.iter().map(|&item| item.into()).sum() }

pub fn describe(a: &[u8], b: &[u32], c: &[String]) -> String { show(a, 1) + &show(b, 2) + &show(c, 3) }
pub fn mean(a: &[u8], b: &[u16], c: &[u32], n: u64) -> u64 { (total(a) + total(b) + total(c)) / n }

pub struct Square(pub f64);
impl From<&str> for Square {
    fn from(text: &str) -> Self { Square(f64::from(text.parse::<u32>().unwrap()) * 2.5) }
}
"#;

/// `version` stands for what cargo derives from the crate's version.
fn compile(scratch: &Scratch, source: &str, version: u32, flags: &str) -> String {
    scratch.write("lib.rs", source);
    scratch.run(&format!(
        "rustc --edition 2021 --crate-type lib -Ccodegen-units=1 -Cmetadata={version} {flags} lib.rs -o out"
    ));
    scratch.read("out")
}

#[test]
fn a_new_version_changes_nothing_and_an_edit_beside_it_shows() {
    if !have(&["rustc"]) {
        return;
    }
    let scratch = Scratch::new();
    for form in ["asm", "llvm-ir"] {
        for flags in
            ["-O", "-O -Csymbol-mangling-version=v0", "-Copt-level=0 -Csymbol-mangling-version=v0"]
        {
            let flags = format!("--emit {form} {flags}");
            let old = compile(&scratch, SOURCE, 1, &flags);
            assert!(are_same(&old, &compile(&scratch, SOURCE, 2, &flags), &[]), "{flags}");
            let edited = SOURCE.replace("show(a, 1) + &show(b, 2)", "show(b, 1) + &show(a, 2)");
            assert!(!are_same(&old, &compile(&scratch, &edited, 2, &flags), &[]), "{flags}");
        }
    }
}

#[test]
fn a_comment_costs_one_line_for_each_panic_location_below_it() {
    if !have(&["rustc"]) {
        return;
    }
    let scratch = Scratch::new();
    for flags in ["-O --emit asm", "-O --emit llvm-ir"] {
        let moved = SOURCE.replace("pub fn mean", "// Rounds down.\npub fn mean");
        let texts = [SOURCE, &moved].map(|source| compile(&scratch, source, 1, flags));
        let [old, new] = texts.each_ref().map(|text| scratch.canonical(text, &[]));
        assert!(old.contains("<location lib.rs:10:") && new.contains("<location lib.rs:11:"));
        assert_eq!(changed_lines(&scratch, &old, &new), 2 * 2, "{flags}");
        assert!(are_same(&texts[0], &texts[1], &["--ignore-panic-locations"]));

        let gives_advice = |new: &str| {
            let paths = [scratch.write("old", &texts[0]), scratch.write("new", new)];
            let output = scratch.asmcanon().arg("diff").args(paths).assert().code(1);
            String::from_utf8_lossy(&output.get_output().stderr)
                .contains("--ignore-panic-locations")
        };
        assert!(gives_advice(&texts[1]));
        assert!(!gives_advice(&compile(&scratch, &moved.replace("a, 1", "a, 4"), 1, flags)));
    }
}

fn location(label: &str, length: u8, line: u8, column: u8) -> String {
    let [length, line, column] =
        [length, line, column].map(|low| format!("\\{low:03o}\\000\\000\\000"));
    format!(
        ".section .data.rel.ro\n.p2align 3\n{label}:\n.quad .Lalloc_file\n\
         .ascii \"{length}\\000\\000\\000\\000{line}{column}\"\n.size {label}, 24\n"
    )
}

#[test]
fn every_byte_of_a_panic_location_counts() {
    let file = |used: [&str; 2], data: &[String]| {
        format!(
            "f:\n leaq {}(%rip), %rdi\n leaq {}(%rip), %rsi\n jmp g\n\
             .section .rodata\n.Lalloc_file:\n.asciz \"a.rs\"\n{}",
            used[0],
            used[1],
            data.concat()
        )
    };
    let both = [".Lalloc_a", ".Lalloc_b"];
    let with = |second: String| file(both, &[location(both[0], 4, 7, 5), second]);
    let first = with(location(both[1], 4, 9, 5));
    assert!(Scratch::new().canonical(&first, &[]).contains("<location a.rs:9:5>"));
    for (length, line, column) in [(3, 9, 5), (4, 8, 5), (4, 9, 6)] {
        assert!(!are_same(&first, &with(location(both[1], length, line, column)), &[]));
    }
    let data = [location(both[0], 4, 7, 5), location(both[1], 4, 9, 5)];
    assert!(!are_same(&first, &file([both[1], both[0]], &data), &[]));

    // Files that were joined may define a label twice.
    let twice = |line: u8| first.clone() + &location(both[1], 4, line, 5);
    assert!(!are_same(&twice(20), &twice(21), &[]));
}

/// An exported instance of a generic, whose hash repeats `digit`.
fn instance(digit: &str, result: u32) -> String {
    let name = format!("_ZN3lib4size17h{}E", digit.repeat(16));
    format!(
        ".section \".text.{name}\",\"ax\",@progbits\n.globl {name}\n.type {name},@function\n\
         {name}:\n movl ${result}, %eax\n retq\n.size {name}, .-{name}\n"
    )
}

#[test]
fn instances_of_a_generic_are_told_apart_by_their_code() {
    let file = |results: [u32; 2], called: &str| {
        let caller = format!(".text\nmain:\n jmp _ZN3lib4size17h{}E\n", called.repeat(16));
        instance("1", results[0]) + &instance("2", results[1]) + &caller
    };
    let renamed = |text: String| {
        text.replace(&"1".repeat(16), &"a".repeat(16)).replace(&"2".repeat(16), &"b".repeat(16))
    };
    assert!(are_same(&file([4, 8], "1"), &renamed(file([8, 4], "2")), &[]));
    assert!(!are_same(&file([4, 8], "1"), &renamed(file([8, 4], "1")), &[]));
    assert!(!are_same(&file([4, 8], "1"), &file([4, 8], "2"), &[]));
}

#[test]
fn exported_instances_cannot_trade_bodies_unseen() {
    let file = |[first, second]: [u32; 2]| instance("1", first) + &instance("2", second);
    assert!(!are_same(&file([4, 8]), &file([8, 4]), &[]));

    // If their callers trade too, only a comparison can tell, by the hashes.
    let scratch = Scratch::new();
    let calls = |digits: [&str; 2]| {
        digits.map(|digit| format!(" callq _ZN3lib4size17h{}E\n", digit.repeat(16))).concat()
    };
    let old = scratch.write("old.s", file([4, 8]) + "main:\n" + &calls(["1", "2"]) + " retq\n");
    let new = scratch.write("new.s", file([8, 4]) + "main:\n" + &calls(["2", "1"]) + " retq\n");
    scratch.asmcanon().arg("diff").args([old, new]).assert().code(1);
}
