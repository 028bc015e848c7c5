use crate::support::Scratch;
use crate::{can_run, changed_lines};

const UNOPTIMISED: [&str; 11] = [
    "clang-19 --target=x86_64-linux-gnu",
    "clang-19 --target=x86_64-linux-gnu -masm=intel",
    "clang-19 --target=i686-linux-gnu -fno-pic",
    "clang-19 --target=aarch64-linux-gnu",
    "clang-19 --target=armv7-linux-gnueabihf",
    "clang-19 --target=riscv64-linux-gnu",
    "clang-19 --target=nvptx64",
    "gcc",
    "aarch64-linux-gnu-gcc",
    "arm-linux-gnueabihf-gcc",
    "riscv64-linux-gnu-gcc",
];

/// The lines that the filter's output loses and gains from `old` to `new`.
fn changes(compiler: &str, options: &[&str], sources: [&str; 2]) -> Vec<String> {
    let scratch = Scratch::new();
    for (name, source) in ["old", "new"].into_iter().zip(sources) {
        let assembly = scratch.compile(&format!("{compiler} -O0 -S"), "f.c", source);
        scratch.write(name, scratch.canonical(assembly, options));
    }
    let diff = scratch.command("diff").args(["-u", "old", "new"]).output().unwrap();
    changed_lines(&String::from_utf8(diff.stdout).unwrap()).into_iter().map(str::to_owned).collect()
}

#[test]
fn a_new_local_changes_only_its_own_lines() {
    let old = "int g(int); int out; int f(int a, int b) { /* */ int sum = 0, step = b * 3;\n\
               for (int i = 0; i < a; i++) { int t = g(i); sum += t * step; } return sum; }";
    let new = old.replace("/* */", "int x = 77, y = 78, z = 79, w = 80, v = 81;");
    for compiler in UNOPTIMISED.into_iter().filter(|compiler| can_run(compiler)) {
        let changed = changes(compiler, &["--stack-slots"], [old, &new]);
        let is_own = |line: &String| {
            line.starts_with('+') && (77..=81).any(|n| line.contains(&n.to_string()))
        };
        assert!(!changed.is_empty() && changed.iter().all(is_own), "{compiler}: {changed:#?}");
        assert!(changes(compiler, &[], [old, &new]).len() > changed.len(), "{compiler}");
    }
}

#[test]
fn real_changes_still_show() {
    let sources = [
        ("int f(int a, int b) { int x = 0, y = 0; if (a) x = b; y++; return @; }", "x", "y"),
        ("void use(int *); int f(int v) { int a[8]; a[@] = v; use(a); return a[@]; }", "3", "4"),
        ("void use(int *); void f(int v) { int a = v, b = v; use(&@); }", "a", "b"),
        ("int f(int i) { int a[4]; a[@] = 7; return a[i]; }", "1", "2"),
        (
            "int f(long long v) { union { long long l; int i[2]; } u; u.l = v; return u.i[@]; }",
            "0",
            "1",
        ),
        (
            "int f(int a, int b, int c, int d, int e, int g, int h, int i, int j, int k) { return @; }",
            "j",
            "k",
        ),
    ];
    for compiler in UNOPTIMISED.into_iter().filter(|compiler| can_run(compiler)) {
        for (source, a, b) in sources {
            let changed = changes(
                compiler,
                &["--stack-slots"],
                [&source.replace('@', a), &source.replace('@', b)],
            );
            assert!(!changed.is_empty(), "{compiler}: {source}");
        }
    }
}

#[test]
fn arguments_for_a_callee_and_taken_addresses_stay() {
    let text = "f:\n subq $56, %rsp\n movl %edi, 20(%rsp)\n movl $1, 40(%rsp)\n movl $2, (%rsp)\n movl $3, 8(%rsp)\n\
                leaq 32(%rsp), %rdi\n call g\n movl 20(%rsp), %eax\n addl 64(%rsp), %eax\n addq $56, %rsp\n ret\n";
    let named = Scratch::new().canonical(text, &["--stack-slots"]);
    for line in [
        "$1, 40(%rsp)",
        "$2, (%rsp)",
        "$3, 8(%rsp)",
        "32(%rsp), %rdi",
        "%edi, (%slot_edi)",
        "(%arguments)",
        "$frame, %rsp",
    ] {
        assert!(named.contains(line), "{line}\n{named}");
    }
}

#[test]
fn spills_are_hidden_on_request_and_still_counted() {
    let scratch = Scratch::new();
    let function = |body: &str| format!("f:\n{}\n ret\n", body.replace(';', "\n"));
    let spilled = |first: u32, second: u32| {
        function(&format!(
            "subq $24, %rsp; movl (%rdi), %eax; movl %eax, 8(%rsp); movl 4(%rdi), %eax; movl %eax, 12(%rsp);\
             call rand; movl {first}(%rsp), %r10d; movl %r10d, a(%rip); movl {second}(%rsp), %r10d; movl %r10d, b(%rip);\
             addq $24, %rsp"
        ))
    };
    let kept = "pushq %rbx; pushq %r12; pushq %rax; movl (%rdi), %ebx; movl 4(%rdi), %r12d; call rand;\
                movl %ebx, a(%rip); movl %r12d, b(%rip); addq $8, %rsp; popq %r12; popq %rbx";
    scratch.write("kept.s", function(kept));
    scratch.write("spilled.s", spilled(8, 12));
    scratch.write("crossed.s", spilled(12, 8));
    assert_ne!(scratch.diff("kept.s spilled.s"), "");
    assert_eq!(scratch.diff("--ignore-spills kept.s spilled.s"), "");
    assert_ne!(scratch.diff("--ignore-spills kept.s crossed.s"), "");
    let stat = scratch.diff("--ignore-spills --stat kept.s spilled.s");
    assert!(stat.contains("saved 2 -> 0, stack loads 0 -> 2, stack stores 1 -> 2"), "{stat}");
}

#[test]
fn a_reload_that_is_changed_while_its_slot_lives_on_stays() {
    let scratch = Scratch::new();
    let function = |slot: u32| {
        format!(
            "f:\n movl (%rdi), %ecx\n movl %ecx, -4(%rsp)\n movl -4(%rsp), %ecx\n addl $1, %ecx\n movl %ecx, -8(%rsp)\n\
             movl -{slot}(%rsp), %ecx\n movl %ecx, (%rsi)\n ret\n"
        )
    };
    scratch.write("before.s", function(4));
    scratch.write("after.s", function(8));
    assert_ne!(scratch.diff("--ignore-spills before.s after.s"), "");
}

#[test]
fn a_compilers_spills_are_hidden() {
    let compiler = "aarch64-linux-gnu-gcc -O2 -fno-schedule-insns -fno-schedule-insns2 -S";
    if !can_run(compiler) {
        return;
    }
    let scratch = Scratch::new();
    let source =
        "int rand(void); long in, out; void f(void) { long v = in * in; rand(); out = v - in; }";
    let reserved: String = (19..=28).map(|n| format!(" -ffixed-x{n}")).collect();
    scratch.compile(compiler, "old.c", source);
    scratch.compile(&format!("{compiler}{reserved}"), "new.c", source);
    assert!(scratch.diff("--stat old.s new.s").contains("stack loads 0 -> "));
    let (plain, hidden) =
        (scratch.diff("old.s new.s"), scratch.diff("--ignore-spills old.s new.s"));
    assert!(changed_lines(&plain).iter().any(|line| line.contains("[sp")), "{plain}");
    assert!(!hidden.contains("[sp") && !hidden.contains("%slot"), "{hidden}");
}
