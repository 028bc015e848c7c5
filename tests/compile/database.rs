//! `-p`: commands from compile_commands.json.

use serde_json::json;

use crate::support::Scratch;
use crate::{SCALE, asmcanon, with_files, without_a_trace};

fn project() -> Scratch {
    let scratch = with_files(&[("src/a.c", SCALE), ("src/b c.c", SCALE), ("other/a.c", SCALE)]);
    let build = scratch.path("build");
    let records = json!([
        { "directory": build, "file": "../other/a.c", "command": "gcc -DFACTOR=9009 ../other/a.c" },
        {
            "directory": build,
            "file": scratch.path("src/a.c"),
            "arguments": ["gcc", "-D", "FACTOR=1001", "-c", "../src/a.c", "-o", "a.o"],
            "output": "a.o",
        },
        { "directory": ".", "file": "../src/b c.c", "command": "cc @b.rsp -c \"../src/b c.c\"" },
        { "directory": ".", "file": "../src/b c.c", "command": "cc -DFACTOR=3 \"../src/b c.c\"" },
    ]);
    scratch.write("build/compile_commands.json", records.to_string());
    scratch.write("build/b.rsp", "-DFACTOR=2002");
    scratch
}

#[test]
fn takes_the_command_of_the_file() {
    let scratch = project();
    without_a_trace(&scratch, "compile -p build src/a.c").exits(0).prints("1001");
    without_a_trace(&scratch, "compile -p build/compile_commands.json 'src/b c.c'")
        .exits(0)
        .prints("2002")
        .warns("2 commands");
}

#[test]
fn later_flags_and_compilers_stack_on_it() {
    let scratch = project();
    asmcanon(&scratch, "compile -p build src/a.c -- -Dscale=other").prints("other:").prints("1001");
    asmcanon(&scratch, "compile -p build src/a.c -- no-such-gcc").fails("cannot run no-such-gcc");
}

#[test]
fn says_what_is_missing() {
    let scratch = project();
    asmcanon(&scratch, "compile -p build src/z.c").fails("no command compiles src/z.c");
    asmcanon(&scratch, "compile -p src src/a.c").fails("src/compile_commands.json: No such file");
    asmcanon(&scratch, "compile -p build -- -O2").fails("-p needs a source");
    scratch.write("build/compile_commands.json", "[{]");
    asmcanon(&scratch, "compile -p build src/a.c").fails("at line 1 column 3");
}
