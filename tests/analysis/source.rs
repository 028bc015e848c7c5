use crate::support::{Scratch, have};
use crate::{can_run, changed_lines};

const OLD: &str = "int g(int);\nint f(int a, int b) {\n    int t = g(a);\n    t = g(t ^ 77);\n    return t + b;\n}\n";

#[test]
fn each_change_shows_its_line() {
    for compiler in [
        "gcc",
        "clang-19",
        "clang-19 -gdwarf-4",
        "clang-19 --target=x86_64-windows-msvc -gcodeview",
    ] {
        if can_run(compiler) {
            let (scratch, compiler) = (Scratch::new(), format!("{compiler} -O1 -g -S"));
            scratch.compile(&compiler, "old.c", OLD);
            scratch.compile(&compiler, "new.c", &format!("\n\n{}", OLD.replace("77", "78")));
            let diff = scratch.diff("--source -U0 old.s new.s");
            assert!(
                diff.contains("old.c:4: t = g(t ^ 77);\n")
                    && diff.contains("new.c:6: t = g(t ^ 78);\n"),
                "{diff}"
            );
            assert!(diff.contains(",3 +"), "{diff}");
            assert_eq!(changed_lines(&diff), changed_lines(&scratch.diff("old.s new.s")));
        }
    }
}

#[test]
fn source_is_not_compared_and_stale_text_is_not_shown() {
    let scratch = Scratch::new();
    scratch.write("old.s", scratch.compile("gcc -O1 -g -S", "f.c", OLD));
    scratch.compile("gcc -O1 -g -S", "f.c", &format!("// moved\n{OLD}"));
    assert_eq!(scratch.diff("--source old.s f.s"), "");
    scratch.compile(
        "gcc -O1 -g -S",
        "f.c",
        &format!("// moved\n{}", OLD.replace("t ^ 77", "t + 78")),
    );
    let diff = scratch.diff("--source old.s f.s");
    assert!(
        diff.contains(" old f.c:4\n") && diff.contains(" new f.c:5: t = g(t + 78);\n"),
        "{diff}"
    );
}

#[test]
fn inlined_cuda_goes_by_the_line_that_called_it() {
    if !have(&["nvcc"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "__global__ void k(int *p) {\n    p[1] = 2;\n    atomicAdd(p, 77);\n}\n";
    scratch.compile("nvcc -ptx -lineinfo", "old.cu", source);
    scratch.compile("nvcc -ptx -lineinfo", "new.cu", &source.replace("Add", "Max"));
    let diff = scratch.diff("--source old.s new.s");
    assert!(diff.contains("new.cu:3: atomicMax(p, 77);") && !diff.contains(".hpp"), "{diff}");
}

#[test]
fn without_line_information_it_says_so() {
    let scratch = Scratch::new();
    scratch.compile("gcc -O1 -S", "old.c", OLD);
    scratch.compile("gcc -O1 -S", "new.c", &OLD.replace("77", "78"));
    let output = scratch.asmcanon().args(["diff", "--source", "old.s", "new.s"]).assert().code(1);
    assert!(String::from_utf8_lossy(&output.get_output().stderr).contains("compile with -g"));
}
