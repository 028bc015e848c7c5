//! Each limit in docs/limits.md, from just within it where that is cheap, and from beyond.

use crate::{assert_has, filter, filter_with, understood};
use asmcanon::{Options, Rules};

const CODE: &str = "f:\n movl (%rdi), %ecx\n movl %ecx, (%rsi)\n ret\n";
const MEBIBYTE: usize = 1 << 20;

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// The warning for `text`, whose registers must include `register` still.
#[track_caller]
fn warning(text: &str, register: &str) -> String {
    let (out, report) = filter(text);
    assert_has(&out, register);
    report.warning().unwrap_or_default()
}

fn load(entries: &str) -> asmcanon::Result<Rules> {
    let mut rules = Rules::builtin();
    rules.add("mine.yaml", &format!("version: 1\nextends: x86\n{entries}")).map(|()| rules)
}

#[track_caller]
fn refusal(entries: &str) -> String {
    load(entries).err().expect("the file was accepted").to_string()
}

fn filtered_by(entries: &str, text: &str) -> String {
    String::from_utf8(filter_with(&load(entries).unwrap(), &Options::default(), text).0).unwrap()
}

#[test]
fn the_length_of_a_line() {
    understood(format!("{CODE} # {}\n", "x".repeat(MEBIBYTE)));
    let text = format!("{CODE} # {}\n", "x".repeat(64 * MEBIBYTE));
    assert_has(&warning(&text, "%ecx"), "line 5 is longer than 64 MiB");
}

#[test]
fn calls_in_sass() {
    let kernel = |code: String| {
        let line = |(at, text): (usize, &str)| format!("/*{:04x}*/ {text} ;\n", 16 * at);
        "code for sm_90\nFunction : k\n".to_owned()
            + &code.lines().enumerate().map(line).collect::<String>()
    };
    let writes = each(250, |number| format!("MOV R{number}, RZ\n"));
    let others = kernel(writes + &"CALL.ABS.NOINC R2\n".repeat(4001) + "EXIT");
    assert_has(&warning(&others, "R7,"), "keeps its registers: too many");

    let calls = each(2900, |at| {
        format!("MOV R2, {:#x}\nCALL.REL.NOINC {:#x}\n", 32 * (at + 1), 32 * 2900 + 16)
    });
    let subroutine =
        kernel(calls + "EXIT\n" + &"MOV R7, RZ\n".repeat(2900) + "RET.REL.NODEC R2 0x0");
    assert_has(&warning(&subroutine, "R7,"), "keeps its registers: too many");
}

#[test]
fn masks_and_tuples_in_amdgpu() {
    let kernel = |code: &str| format!(".amdgcn_target \"gfx942\"\nk:\n{code}\ns_endpgm\n");
    // A sum of products, whose formula doubles with each term.
    let term = |at| format!("s_and_b32 s90, s{at}, s{}\ns_or_b32 s91, s91, s90\n", at + 40);
    let masked = "s_mov_b32 exec_lo, s91\nds_write_b32 v0, v7";
    let tangled = kernel(&format!("v_mov_b32 v7, 1\n{}{masked}", each(40, term)));
    assert_has(&warning(&tangled, "v7,"), "keeps its registers");

    let product = |last| kernel(&format!("v_mov_b32 v7, 1\nv_mfma_f32 a[0:{last}], v7, v7, 0"));
    understood(product(31));
    assert_has(&warning(&product(32), "v7,"), "keeps its registers");
}

#[test]
fn the_size_of_a_function() {
    let text = format!("{CODE}{} ret\n", format!(" # {}\n", "x".repeat(1 << 16)).repeat(1 << 10));
    assert_has(&warning(&text, "%ecx"), "line 1 is longer than 64 MiB");
}

#[test]
fn the_depth_of_scopes() {
    let nested = |depth: usize| {
        let (open, close) = ("{".repeat(depth), "}".repeat(depth));
        format!(".target sm_90\n.entry k() {open} .reg .b32 %r<2>; mov.b32 %r1, 1; {close}")
    };
    understood(nested(64));
    for depth in [65, 20_000] {
        assert_has(&warning(&nested(depth), "%r1"), "nested more than 64 deep");
    }
}

#[test]
fn the_depth_of_brackets_has_none() {
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    assert_has(&understood(format!("{CODE} movl ${open}1{close}, %eax\n")), &close);
}

#[test]
fn the_sections_of_a_function() {
    let spread =
        |count| CODE.to_owned() + &each(count, |n| format!(" .section .text.{n}\n retq\n"));
    understood(spread(63));
    assert_has(&warning(&spread(64), "%ecx"), "more than 64 sections");
}

#[test]
fn values_times_blocks() {
    let loads = each(4000, |n| format!("ld.u32 %r{n}, [a];\n"));
    let stores = each(4000, |n| format!("st.u32 [a], %r{n};\n"));
    let blocks = each(4000, |n| format!("@%p bra L{n};\nL{n}:\n"));
    let head = ".target sm_90\n.entry k() { .reg .b32 %r<4000>; .reg .pred %p;\n";
    let text = format!("{head}{loads}{blocks}{stores}}}");
    assert_has(&warning(&text, "%r3999"), "too many of its values are live");
}

#[test]
fn the_steps_of_divergence() {
    let annotated = |body: String| {
        let text = format!(
            ".target sm_90\n.entry k() {{ .reg .b32 %r; .reg .pred %p, %q;\nmov.u32 %r, %tid.x;\n\
             setp.eq.u32 %p, %r, 0;\nsetp.eq.u32 %q, 1, 0;\n@%q bra E;\n{body}E:\nret;\n}}"
        );
        let mut options = Options::default();
        options.annotate_divergence = true;
        let (out, report) = filter_with(&Rules::builtin(), &options, text);
        (String::from_utf8(out).unwrap().contains("uniform"), report.warning())
    };
    let headers = each(5000, |n| format!("L{n}:\nst.u32 [a], %r;\n"));
    let latches = each(5000, |n| format!("@%p bra L{};\n", 4999 - n));
    assert_eq!(annotated(headers + &latches), (true, None));

    let long_block = "st.u32 [a], %r;\n".repeat(30_000);
    let (has_uniform, warning) = annotated("@%p bra E;\n".repeat(1000) + &long_block);
    assert!(!has_uniform);
    assert_has(&warning.unwrap(), "k on line 2 has all its branches counted as divergent");
}

#[test]
fn slots_times_blocks() {
    let stores = each(4000, |n| format!(" movq %rdi, {}(%rsp)\n", 8 * n));
    let loads = each(4000, |n| format!(" addq {}(%rsp), %rax\n", 8 * n));
    let blocks = each(4000, |n| format!(" je .L{n}\n.L{n}:\n"));
    let text = format!("f:\n subq $32000, %rsp\n{stores}{blocks}{loads} addq $32000, %rsp\n ret\n");
    let mut options = Options::default();
    options.lossy.stack_slots = true;
    let (_, report) = filter_with(&Rules::builtin(), &options, text);
    assert_has(&report.warning().unwrap(), "keeps its stack offsets: too many slots");
}

#[test]
fn ranges_of_registers() {
    let pushes = |count| format!(".syntax unified\nf:\n{}", " vpush {s0-s31}\n".repeat(count));
    understood(pushes(500));
    assert_has(&warning(&pushes(2000), "{s0-s31}"), "too many ranges");
}

#[test]
fn the_length_of_a_demangled_name() {
    // Each type is a pair of two of the type before it.
    let name = |depth| format!("_Z1f1PIiiE{}", each(depth, |n| format!("S_IS{n:X}_S{n:X}_E")));
    let mut options = Options::default();
    options.demangle = true;
    let demangled = |name: &str| {
        let out = filter_with(&Rules::builtin(), &options, format!("{CODE} jmp {name}\n")).0;
        String::from_utf8(out).unwrap()
    };
    assert_has(&demangled(&name(1)), "f(P<int, int>, P<P<int, int>, P<int, int>");
    assert_has(&demangled(&name(15)), &name(15));
}

#[test]
fn the_size_of_a_rule_file() {
    assert!(load(&"#".repeat(MEBIBYTE - 100)).is_ok());
    assert_has(&refusal(&"#".repeat(MEBIBYTE)), "at most 1048576 bytes");
}

#[test]
fn aliases_in_a_rule_file() {
    let aliases = |count| format!("drop:\n- &one {{match: x}}\n{}", "- *one\n".repeat(count));
    assert!(load(&aliases(8)).is_ok());
    assert_has(&refusal(&aliases(9)), "mine.yaml:13: more than 8 YAML aliases");
    let texts = |count| format!("drop:\n- {{match: &x x}}\n{}", "- {match: *x}\n".repeat(count));
    assert!(load(&texts(48)).is_ok());
    assert_has(&refusal(&texts(49)), "more than 48 YAML aliases of texts");
}

#[test]
fn nesting_in_a_rule_file() {
    assert_has(&refusal(&format!("drop: {}", "[".repeat(500_000))), "more than 64 nested");
    assert_has(&refusal(&format!("drop:\n{}x", "- ".repeat(1000))), "recursion limit");
    let variants = each(60, |depth| format!("{}- name: v\n{0}  variants:\n", "  ".repeat(depth)));
    assert_has(&refusal(&format!("variants:\n{variants}")), "no variants of its own");
}

#[test]
fn the_lists_of_a_rule_file() {
    let variants = each(17, |n| format!("- name: v{n}\n"));
    assert_has(&refusal(&format!("variants:\n{variants}")), "at most 16");
    assert_has(&refusal(&format!("drop:\n{}", "- match: x\n".repeat(257))), "at most 256 patterns");
    let names = each(17, |n| format!("f{n}_{{0..255}} "));
    assert_has(&refusal(&format!("fixed: {names}")), "more than 4096 register names");
    let aliases = each(6_000, |n| format!("/f{n:04}aaaaaaaaaaa"));
    let text = format!("{CODE} mov %f5999aaaaaaaaaaa, 1\n");
    assert_has(&filtered_by(&format!("fixed: first{aliases}"), &text), "%first, 1");
}

#[test]
fn repeated_suffixes_are_tried_once() {
    let set = format!("suffixes: {{many: {{words: {}}}}}\n", "a ".repeat(256));
    let entry = "instructions: [{names: op, suffixes: many many many many}]";
    assert_has(&filtered_by(&(set + entry), &format!("{CODE} opaaaab\n")), "opaaaab");
}

#[test]
fn the_size_of_a_pattern() {
    assert_has(&refusal("drop: [{match: '(a{1000}){1000}'}]"), "exceeds size limit");
    assert_has(&refusal("drop: [{match: '(?=a)(a{1000}){1000}'}]"), "bad pattern");
}

#[test]
fn a_pattern_that_backtracks_too_far_matches_nothing() {
    // Only once the first alternative has failed can the second drop the line.
    let entries = r"drop: [{match: '^ .ascii (?:(a+)+\1!|a+)$'}]";
    let line = |length| format!("{CODE} .ascii {}\n", "a".repeat(length));
    assert!(!filtered_by(entries, &line(5)).contains(".ascii"));
    assert_has(&filtered_by(entries, &line(60)), ".ascii");
}

#[test]
fn rewrites_cannot_grow_a_text_without_bound() {
    let doubling =
        format!("rewrite:\n{}", "- {match: 'Q+', with: '$0$0$0$0$0$0$0$0'}\n".repeat(16));
    let out = filtered_by(&doubling, &format!("{CODE} .long Q\n"));
    assert_eq!(out.matches('Q').count(), 8usize.pow(5));
}

#[test]
fn source_with_macros() {
    let code = "f:\n ldr x9, [x0]\n.Lagain:\n str x9, [x1]\n cbz x2, .Lagain\n ret\n";
    let warning = |text: String| filter(text).1.warning().unwrap_or_default();

    let operand =
        |terms: usize| format!("#define N 1\n{code} add x0, x0, {}1\n", "N + ".repeat(terms));
    assert_eq!(warning(operand(63)), "");
    assert_has(&warning(operand(64)), "line 8 has a macro");

    let pastes = |ways: usize| {
        (0..ways).map(|n| format!("#define P{n}(x) name{n}_##x\n")).collect::<String>() + code
    };
    assert_eq!(warning(pastes(256)), "");
    assert_has(&warning(pastes(257)), "entered in the middle");

    // The chain ends in a register, which each round carries one link further.
    let chain = |links: usize| {
        let all: String = (0..links).map(|n| format!("#define C{n} C{}\n", n + 1)).collect();
        format!("{all}#define C{links} x3\n#define N 1\n{code} add x0, x0, N\n")
    };
    assert_eq!(warning(chain(20)), "");
    assert_has(&warning(chain(40)), "has a macro");

    let comments = format!("// {}\n", "x".repeat(1020)).repeat(1 << 16);
    assert_has(&warning(format!("#include \"asm.h\"\n{code}{comments}")), "longer than 64 MiB");
}

#[test]
fn text_before_the_first_register_of_apx() {
    let start = "\taddq %rdi, %rax\n\tsubq %rsi, %rax\n".repeat(8000);
    let (out, _) = filter(format!("f:\n{start} movq (%rdi), %r16\n movq %r16, (%rsi)\n ret\n"));
    assert_has(&out, "(%rdi), %r16");
}
