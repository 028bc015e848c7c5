//! Functions and data under other names are compared with their counterparts.

use super::{changes, diff, function};

const BODY: &str = "movl (%rdi), %eax; addl $7, %eax; imull %esi, %eax; xorl %edx, %eax; sarl $3, %eax; negl %eax; ret";

fn with_caller(name: &str, body: &str) -> String {
    function(name, body) + &function("main", &format!("movl $1, %esi; jmp {name}"))
}

#[test]
fn a_rename_is_said_once_and_references_follow() {
    let (old, new) = (with_caller("tally", BODY), with_caller("count", BODY));
    let (status, shown) = diff(&old, &new, &[]);
    assert_eq!((status, changes(&shown)), (1, vec!["-tally:".into(), "+count:".into()]));
    assert_eq!(diff(&old, &new, &["--ignore-renames"]), (0, String::new()));
}

#[test]
fn an_edit_shows_beside_the_rename() {
    let (old, new) = (with_caller("tally", BODY), with_caller("count", &BODY.replace("$7", "$9")));
    assert_eq!(
        changes(&diff(&old, &new, &[]).1),
        ["-tally:", "+count:", "- addl $7, %eax", "+ addl $9, %eax"]
    );
    assert_eq!(
        changes(&diff(&old, &new, &["--ignore-renames"]).1),
        ["- addl $7, %eax", "+ addl $9, %eax"]
    );
    assert!(diff(&old, &new, &["--stat"]).1.contains("  tally -> count\n"));
}

#[test]
fn a_symbol_that_takes_over_the_old_name_is_told_apart() {
    let old = function("tally", BODY) + &function("main", "jmp tally");
    let new = function("count", BODY) + &function("main", "jmp tally");
    let (status, shown) = diff(&old, &new, &["--ignore-renames"]);
    assert_eq!((status, changes(&shown)), (1, vec!["- jmp tally".into(), "+ jmp tally'".into()]));
}

#[test]
fn instances_pair_by_their_demangled_names() {
    // `a::get<T>(int)` becomes `b::get<T>(int, int)`, and the instances trade places.
    let old = function("_ZN1a3getIiEEvi", "movl $1, %eax; ret")
        + &function("_ZN1a3getIfEEvi", "movl $2, %eax; ret");
    let new = function("_ZN1b3getIfEEvii", "movl $1, %eax; ret")
        + &function("_ZN1b3getIiEEvii", "movl $3, %eax; ret");
    let stat = diff(&old, &new, &["--stat"]).1;
    assert!(stat.contains("_ZN1a3getIiEEvi -> _ZN1b3getIiEEvii"), "{stat}");
    assert!(stat.contains("_ZN1a3getIfEEvi -> _ZN1b3getIfEEvii"), "{stat}");
}

#[test]
fn a_call_of_another_function_is_no_rename() {
    let new = with_caller("clear", "movq $0, (%rdi); movq $0, 8(%rdi); ret");
    let shown = diff(&with_caller("tally", BODY), &new, &["--ignore-renames"]).1;
    assert!(changes(&shown).ends_with(&["- jmp tally".into(), "+ jmp clear".into()]), "{shown}");
}

#[test]
fn a_changed_table_is_one_edited_line() {
    let file = |last: u32| {
        let items: String = (1..40).chain([last]).map(|item| format!("\t.long {item}\n")).collect();
        function("f", "leaq .LC0(%rip), %rax; ret") + "\t.section .rodata\n.LC0:\n" + &items
    };
    let (status, shown) = diff(&file(40), &file(41), &["--ignore-renames"]);
    assert_eq!((status, changes(&shown)), (1, vec!["- .long 40".into(), "+ .long 41".into()]));
}

#[test]
fn numbered_statics_pair_by_their_content_and_their_uses() {
    let file = |small: u32, large: u32, used: u32| {
        let sizes = if small < large { [4, 8] } else { [8, 4] };
        let data: String = (0..2)
            .map(|n| format!("\t.local seen.{n}\n\t.comm seen.{n},{},4\n", sizes[n]))
            .collect();
        function("f", &format!("incl seen.{used}(%rip); ret")) + &data
    };
    assert_eq!(diff(&file(0, 1, 0), &file(1, 0, 1), &[]), (0, String::new()));
    assert_eq!(diff(&file(0, 1, 0), &file(1, 0, 0), &[]).0, 1);
}

#[test]
fn namesakes_that_trade_bodies_differ_where_a_name_still_counts() {
    let both = |[a, b]: [&str; 2], [one, two]: [u32; 2]| {
        let body = |result: u32| format!("movl ${result}, %eax; ret");
        function(a, &body(one)) + &function(b, &body(two))
    };
    let hashed = ["_ZN1a1g17haaaaaaaaaaaaaaaaE", "_ZN1a1g17hbbbbbbbbbbbbbbbbE"];
    assert_eq!(diff(&both(hashed, [1, 2]), &both(hashed, [2, 1]), &[]).0, 1);

    let quoted = |results| {
        both(["f.1", "f.2"], results).replace(".globl", ".local") + &function("main", "jmp \"f.1\"")
    };
    assert_eq!(diff(&quoted([1, 2]), &quoted([2, 1]), &[]).0, 1);
}

#[test]
fn a_renamed_namespace_is_shown_for_its_first_function_only() {
    let file = |space: &str| {
        let one = |name: &str| function(&format!("_ZN2{space}1{name}Ev"), &format!("jmp {name}"));
        ["f", "g", "h"].map(one).concat()
    };
    let (status, shown) = diff(&file("v1"), &file("v2"), &[]);
    assert_eq!((status, changes(&shown)), (1, vec!["-_ZN2v11fEv:".into(), "+_ZN2v21fEv:".into()]));
    assert!(shown.contains("_ZN2v21hEv: renamed from _ZN2v11hEv"), "{shown}");
}
