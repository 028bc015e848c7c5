//! The commands and options, and input that is not one whole module.

use crate::support::{Scratch, have};
use crate::*;

const MODULE: &str = r#"; ModuleID = 'count.c'
source_filename = "count.c"
%struct.cell.3 = type { i32 }
@.str = private constant [5 x i8] c"done\00"

; Function Attrs: cold
define i32 @_Z5countP4cell(ptr %0) #0 {
  br label %2

2:                                     ; preds = %2, %1
  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, 1
  %5 = getelementptr %struct.cell.3, ptr %0, i32 %4
  %6 = load i32, ptr %5, !range !0
  %7 = icmp eq i32 %6, 0
  br i1 %7, label %8, label %2

8:                                     ; preds = %2
  %9 = call i32 @puts(ptr @.str)
  ret i32 %4
}

define void @also() {
  ret void
}

declare i32 @puts(ptr)

attributes #0 = { cold }
!0 = !{i32 0, i32 9}
"#;

const CANONICAL: &str = r#"; asmcanon: llvm
%struct.cell = type { i32 }

define i32 @_Z5countP4cell(ptr %arg0) #cold {
	br label %L_else_eq0
L_else_eq0:
	%phi_i32x0 = phi i32 [ 0, %L_entry ], [ %add1.next, %L_else_eq0.up ]
	%add1 = add i32 %phi_i32x0, 1
	%gep_arg0 = getelementptr %struct.cell, ptr %arg0, i32 %add1
	%ld_gep_arg0 = load i32, ptr %gep_arg0, !range !i32_0_i32_9
	%eq0 = icmp eq i32 %ld_gep_arg0, 0
	br i1 %eq0, label %L_then_eq0, label %L_else_eq0.up
L_then_eq0:
	%puts = call i32 @puts(ptr @const."done")
	ret i32 %add1
}

define void @also() {
	ret void
}
declare i32 @puts(ptr)
@const."done" = private constant [5 x i8] c"done\00"
!i32_0_i32_9 = !{i32 0, i32 9}
attributes #cold = { cold }
"#;

#[test]
fn the_filter_and_its_options() {
    let scratch = Scratch::new();
    assert_eq!(scratch.canonical(MODULE, &[]), CANONICAL);
    assert_eq!(scratch.canonical(MODULE.replace('\n', "\r\n"), &[]), CANONICAL);
    assert_eq!(scratch.canonical(CANONICAL, &[]), CANONICAL);

    let chosen = scratch.canonical(MODULE, &["--function", "count", "--demangle"]);
    for part in ["@count(cell*)(ptr", "= type {", "private constant", "attributes", "= !{"] {
        assert!(chosen.contains(part) && !chosen.contains("@also"), "{part}: {chosen}");
    }
    let sorted = scratch.canonical(MODULE.replace("@also", "@Also"), &["--sort-functions"]);
    assert!(sorted.find("@Also").unwrap() < sorted.find("@_Z5count").unwrap(), "{sorted}");
    let commented = scratch.canonical(MODULE, &["--keep", "comments,banners"]);
    for part in
        ["; ModuleID", "source_filename", "; Function Attrs: cold\ndefine", ": ; preds = %2\n"]
    {
        assert!(commented.contains(part), "{part}: {commented}");
    }
    assert!(scratch.canonical(MODULE, &["--explain"]).contains("; 12: %4 = add i32 %3, 1\n"));
    let in_place = scratch.canonical(MODULE, &["--keep-lines"]);
    assert_eq!(in_place.lines().count(), MODULE.lines().count());
    assert_eq!(in_place.lines().nth(11), Some("\t%add1 = add i32 %phi_i32x0, 1"));
}

#[test]
#[should_panic(expected = "without its mark")]
fn the_reader_notices_a_use_that_points_the_wrong_way() {
    crate::reader::assert_uses_are_kept("as written", MODULE, CANONICAL);
    crate::reader::assert_uses_are_kept(
        "without its mark",
        MODULE,
        &CANONICAL.replace(".next", ""),
    );
}

#[test]
fn a_long_module_reads_as_a_short_one() {
    let scratch = Scratch::new();
    let function = &MODULE[MODULE.find("define").unwrap()..MODULE.find("define void").unwrap()];
    let copies: String =
        (0..3000).map(|n| function.replace("_Z5countP4cell", &format!("f{n}"))).collect();
    let canonical = scratch.canonical(MODULE.to_owned() + &copies, &["--strict"]);
    let body = &CANONICAL
        [CANONICAL.find("(ptr %arg0)").unwrap()..CANONICAL.find("\ndefine void").unwrap()];
    assert_eq!(canonical.matches(body).count(), 3001);
}

#[test]
fn what_is_not_one_module_stays_as_written() {
    let scratch = Scratch::new();
    let cut_off = &MODULE[..MODULE.find("  ret i32").unwrap()];
    let cases = [
        (MODULE.repeat(2), "define one name"),
        (MODULE.replace("%9 =", "%7 ="), "defines a name twice"),
        (MODULE.replace("ret i32 %4", "ret i32 %44"), "a number that it does not define"),
        (format!("{MODULE}!1 = !{{!\"open}}"), "does not end"),
        (cut_off.to_owned(), "may be cut off"),
        (MODULE.replace("c\"\n%", "c\" %"), "line 2 has more than one statement"),
        (format!("{MODULE}!1 = !{{}} module asm \"nop\""), "has more than one statement"),
        (MODULE.replace("!{i32 0,", "!{\ni32 0,"), "does not start a statement"),
        (MODULE[MODULE.find("  %3 =").unwrap()..].to_owned(), "code outside any function"),
        (MODULE.replace("%4\n}", "%4 }\n%pair = type {}"), "the definition of a type"),
        (MODULE.replace("!{i32 0, i32 9}", "!DIBasicType()"), "needs debug information"),
    ];
    for (text, reason) in cases {
        let output = scratch.asmcanon().write_stdin(text.clone()).output().unwrap();
        let [out, errors] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success() && errors.contains(reason), "{reason}: {errors}");
        assert!(out.contains("%4 = add i32 %3, 1"), "{out}");
        scratch.asmcanon().arg("--strict").write_stdin(text).assert().code(2);
    }
}

#[test]
fn damaged_text_causes_no_failure() {
    let rules = asmcanon::Rules::builtin();
    let shader = "OpCapability Shader\nOpName %2 \"a\\\"\nb\"\nOpDecorate %4 Flat\n%1 = OpTypeInt 32 0\n\
        %2 = OpFunction %1 None %1\n%3 = OpLabel\n%4 = OpPhi %1 %4 %3\nOpSwitch %4 %3 1 %3\nOpFunctionEnd\n";
    for (dialect, text) in [("llvm", MODULE), ("spirv", shader)] {
        let mut options = asmcanon::Options::default();
        options.dialect = Some(dialect.into());
        for (at, _) in text.match_indices([' ', '\n', '"']) {
            let (before, after) = text.split_at(at);
            let holed = before.trim_end_matches(|c: char| !c.is_whitespace()).to_owned() + after;
            for damaged in [before, after, &holed] {
                let (input, mut out) = (asmcanon::Input::from_bytes("x", damaged), Vec::new());
                asmcanon::canonicalize(&rules, &options, input, &mut out).unwrap();
                let sign = if dialect == "llvm" { "= phi" } else { "= OpPhi" };
                assert_eq!(String::from_utf8_lossy(&out).contains(sign), damaged.contains(sign));
            }
        }
    }
}

#[test]
fn git_shows_the_edit_under_its_function() {
    if !have(&["git"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("count.ll", MODULE);
    for line in ["git init -q", "asmcanon git install *.ll", "git add count.ll"] {
        scratch.run(line);
    }
    let shifted = replaced(MODULE, r"%([5-9])\b|(?m)^(8):", |found| match found.get(1) {
        Some(number) => format!("%1{}", number.as_str()),
        None => "18:".to_owned(),
    });
    scratch.write("count.ll", shifted.replace("  ret i32", "  fence seq_cst\n  ret i32"));
    let diff = scratch.run("git diff");
    let changed: Vec<&str> =
        diff.lines().skip(4).filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(changed, ["+\tfence seq_cst"]);
    assert!(diff.contains("@@ define i32 @_Z5countP4cell("), "{diff}");
}

#[test]
fn compile_and_diff_take_sources() {
    if !have(&["clang-19", "glslangValidator", "spirv-dis"]) {
        return;
    }
    let scratch = with_programs(&["orbits.c", "flock.comp"]);
    let cases = [
        ("orbits.c", "clang-19 -O2 -emit-llvm", "llvm", "4", " brightness\n"),
        ("flock.comp", "glslangValidator -V", "spirv", "3", " main\n"),
    ];
    for (source, compiler, dialect, edit, function) in cases {
        let text = scratch.run(&format!("asmcanon compile -- {compiler} {source}"));
        assert!(text.starts_with(&format!("; asmcanon: {dialect}\n")), "{text}");
        let line = format!("diff {source} --before -DEDIT=0 --after -DEDIT={edit} -- {compiler}");
        let done = scratch.asmcanon().args(line.split(' ')).assert().code(1);
        let diff = String::from_utf8_lossy(&done.get_output().stdout);
        assert!(diff.contains(function) && diff.lines().count() < 45, "{diff}");
    }
}
