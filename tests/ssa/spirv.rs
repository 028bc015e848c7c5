use crate::reader::assert_uses_are_kept;
use crate::support::{Scratch, have};
use crate::*;

const TOOLS: [&str; 3] = ["glslangValidator", "spirv-dis", "spirv-opt"];
const SHADERS: [&str; 2] = ["flock.comp", "lighting.frag"];

/// Leaves the binary in `s.spv`.
fn spirv(scratch: &Scratch, arguments: &str, passes: &str) -> String {
    scratch.run(&format!("glslangValidator -V {arguments} -o s.spv"));
    if !passes.is_empty() {
        scratch.run(&format!("spirv-opt {passes} s.spv -o s.spv"));
    }
    scratch.run("spirv-dis s.spv")
}

#[test]
fn ids_and_their_spelling_make_no_difference() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    for shader in SHADERS {
        for passes in ["", "-O", "--strip-debug"] {
            let friendly = spirv(&scratch, shader, passes);
            let raw = scratch.run("spirv-dis --raw-id --no-indent --offsets s.spv");
            assert_same(&scratch, "raw ids", &friendly, &raw);
            scratch.run("spirv-opt --compact-ids s.spv -o s.spv");
            assert_same(&scratch, "other ids", &friendly, &scratch.run("spirv-dis s.spv"));
        }
    }
}

#[test]
fn every_use_leads_to_its_definition() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    for shader in SHADERS {
        for passes in ["", "-O"] {
            let text = spirv(&scratch, shader, passes);
            let canonical = scratch.canonical(&text, &["--strict"]);
            assert_uses_are_kept(shader, &text, &canonical);
            assert_eq!(canonical.matches("Decorate ").count(), text.matches("Decorate ").count());
        }
    }
}

#[test]
fn debug_information_is_dropped_unless_kept() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    let plain = spirv(&scratch, "flock.comp", "");
    for (flag, sign) in [("-g", "OpLine "), ("-gVS", "DebugLine ")] {
        let debug = spirv(&scratch, &format!("{flag} flock.comp"), "");
        assert_same(&scratch, flag, &plain, &debug);
        let kept = scratch.canonical(&debug, &["--keep", "debug"]);
        for part in [sign, "OpName ", "OpMemberName ", "// One step of a flock"] {
            assert!(debug.contains(part), "{flag}: {part}");
            assert_eq!(kept.matches(part).count(), debug.matches(part).count(), "{flag}: {part}");
        }
    }
}

#[test]
fn names_come_from_the_module() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    let cases = [
        ("", ["%weight = OpFunction %float", "%total = OpVariable", "%thePositions Binding 0"]),
        (
            "--strip-debug",
            ["%main = OpFunction %void", "%spec0 = OpSpecConstant", "%binding0 Binding 0"],
        ),
    ];
    for (passes, parts) in cases {
        let canonical = scratch.canonical(spirv(&scratch, "flock.comp", passes), &[]);
        parts.iter().for_each(|part| assert!(canonical.contains(part), "{part}: {canonical}"));
    }
}

#[test]
fn buffers_that_trade_bindings_differ() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    for passes in ["", "--strip-debug"] {
        let [a, b] =
            [0, 1].map(|n| spirv(&scratch, &format!("-DPOSITIONS={n} flock.comp"), passes));
        assert_visible(&scratch, "a trade of bindings", &a, &b);
    }
}

#[test]
fn changes_that_look_like_renaming_are_visible() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = Scratch::new();
    let head = "#version 450\n#extension GL_EXT_debug_printf : enable
        layout(binding = 0) buffer A { float a[]; }; layout(binding = 1) buffer B { float b[]; };\n";
    let cases = [
        // Friendly names give `%_` to whichever buffer is used first.
        ("void main() { @ }", "a[0] = b[0];", "b[0] = a[0];"),
        ("void main() { @ float x = a[0] * a[1] + b[0]; b[1] = x; }", "", "precise"),
        ("void main() { a[0] = @; }", "1.0", "1.0000001"),
        ("layout(local_size_x = @) in; void main() {}", "32", "64"),
        ("layout(constant_id = @) const int N = 1; void main() { a[N] = 0.0; }", "0", "1"),
        (
            "layout(binding = 2, @) buffer C { float c[4]; }; void main() { c[1] = 0.0; }",
            "std140",
            "std430",
        ),
        ("void main() { debugPrintfEXT(\"@\"); }", "one", "two"),
        (
            "void f() { a[0] = 1.0; } void g() { a[0] = 2.0; } void main() { @ }",
            "f(); g();",
            "g(); f();",
        ),
    ];
    for (source, a, b) in cases {
        for passes in ["", "--strip-debug"] {
            let [a, b] = [a, b].map(|part| {
                scratch.write("s.comp", head.to_owned() + &source.replace('@', part));
                spirv(&scratch, "s.comp", passes)
            });
            assert_visible(&scratch, source, &a, &b);
        }
    }
}

#[test]
fn one_statement_gives_a_small_diff() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = with_programs(&SHADERS);
    for passes in ["", "-O"] {
        let mut total = Edits::default();
        for shader in SHADERS {
            let build = |edit| spirv(&scratch, &format!("-DEDIT={edit} {shader}"), passes);
            total.add(&scratch, 3, Some(("spirv-diff", "spvasm")), build);
        }
        total.assert_within(&format!("SPIR-V {passes}"), 14, 10);
    }
}

#[test]
fn the_name_of_a_local_counts_in_the_filter_and_in_the_diff_alike() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = Scratch::new();
    let [a, b] = ["total", "sum"].map(|name| {
        let main = format!("void main() {{ float {name} = a[0]; a[1] = {name}; }}");
        scratch.write("s.comp", format!("#version 450\nbuffer A {{ float a[]; }};\n{main}"));
        scratch.run("glslangValidator -V --auto-map-bindings s.comp -o s.spv");
        scratch.run("spirv-dis --raw-id s.spv")
    });
    assert_visible(&scratch, "another name", &a, &b);
    let diff = scratch.asmcanon().args(["diff", "a", "b"]).output().unwrap().stdout;
    let diff = String::from_utf8_lossy(&diff);
    assert!(diff.contains("-\t%total_") && diff.contains("+\t%sum_"), "{diff}");
}
