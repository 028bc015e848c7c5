use crate::support::Scratch;
use crate::{diff, function};
use expect_test::expect;

fn files(old: &str, new: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("old.s", function("f", old));
    scratch.write("new.s", format!("\n\n\n{}", function("f", new)));
    scratch
}

#[test]
fn each_side_has_its_own_line_numbers() {
    let scratch = files(
        "movl (%rdi), %ecx; addl $1, %ecx; negl %ecx; movl %ecx, (%rsi); ret",
        "movl (%rdi), %r8d; addl $2, %r8d; movl %r8d, (%rsi); incl 8(%rsi); ret",
    );
    let outcome = diff(&scratch, "old.s new.s -y -W 70 -U1");
    assert_eq!(outcome.status, 1);
    expect![[r#"
           old.s                               new.s

        f
         4   movl    (%rdi), %ecx            7   movl    (%rdi), %ecx
         5   addl    $1, %ecx             |  8   addl    $2, %ecx
         6   negl    %ecx                 <
         7   movl    %ecx, (%rsi)            9   movl    %ecx, (%rsi)
                                          > 10   incl    8(%rsi)
         8   ret                            11   ret
    "#]]
    .assert_eq(&outcome.out);
    let coloured = diff(&scratch, "old.s new.s -y --color always").out;
    assert!(coloured.contains("\u{1b}[7m\u{1b}[32m$2\u{1b}[0m"), "{coloured:?}");
}

#[test]
fn a_change_at_the_end_of_a_long_line_is_shown_within_the_width() {
    let call = |end: &str| format!("jmp {}{end}", "界long".repeat(20));
    let scratch = files(&call("X"), &call("Y"));
    for width in [40, 61, 200] {
        let out = diff(&scratch, &format!("old.s new.s -y -W {width}")).out;
        let columns = |line: &str| line.chars().count() + line.matches('界').count();
        assert!(out.lines().all(|line| columns(line) <= width), "{out}");
        assert!(out.contains('X') && out.contains('Y'), "{out}");
    }
}
