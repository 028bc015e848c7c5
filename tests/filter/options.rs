//! The flags that choose what is shown.

use crate::canonical;
use crate::support::Scratch;

const TWO_FUNCTIONS: &str = r#"	.file	"two.cpp"
	.section	.rodata
.LC0:
	.string	"first"
.LC1:
	.string	"second"
	.text
	.globl	_ZN4shop4sellEi
	.type	_ZN4shop4sellEi, @function
_ZN4shop4sellEi:
	.loc 1 3 0
	.cfi_startproc
	pushq	%r14	# keep it
	.cfi_offset 14, -16
	leaq	.LC0(%rip), %rax
	popq	%r14
	ret
	.cfi_endproc
	.size	_ZN4shop4sellEi, .-_ZN4shop4sellEi
	.section	.text.startup,"ax",@progbits
	.type	_ZN4shop3buyEv, @function
_ZN4shop3buyEv:
	leaq	.LC1(%rip), %rax
	ret
	.size	_ZN4shop3buyEv, .-_ZN4shop3buyEv
	.section	.debug_info,"",@progbits
	.long	77
	.ident	"GCC: 12"
"#;

#[test]
fn each_kind_of_dropped_text_comes_back_alone() {
    let kinds = [
        ("comments", "# keep it"),
        ("debug", ".long 77"),
        ("frames", ".cfi_offset %r_saved, -16"),
        ("banners", ".ident"),
    ];
    for (kept, _) in kinds {
        let output = canonical(TWO_FUNCTIONS, &["--keep", kept]);
        for (kind, sign) in kinds {
            assert_eq!(output.contains(sign), kind == kept, "--keep {kept}: {output}");
        }
    }
    let ptx = ".entry k() {\n.reg .b32 %r<9>;\nmov.u32 %r1, 0;\n}\n";
    assert!(!canonical(ptx, &[]).contains("%r<9>"));
    assert!(canonical(ptx, &["--keep", "counts"]).contains("%r<9>"));
}

#[test]
fn a_function_is_chosen_by_any_of_its_names_and_brings_its_data() {
    for pattern in ["_ZN4shop3buyEv", "buy", "shop::buy", "shop::b*", "shop::buy()"] {
        let output = canonical(TWO_FUNCTIONS, &["--function", pattern]);
        assert!(
            output.contains("_ZN4shop3buyEv:") && output.contains(r#".string "second""#),
            "{pattern}"
        );
        assert!(!output.contains("sell") && !output.contains("first"), "{pattern}");
    }
    let missing = Scratch::new().asmcanon().args(["-f", "bu"]).write_stdin(TWO_FUNCTIONS).assert();
    missing.code(2).stderr("asmcanon: standard input: no function matches bu\n");
}

#[test]
fn a_ptx_kernel_brings_just_the_data_that_it_uses() {
    let input = ".version 8.0\n.target sm_80
        .global .align 4 .b8 unused[4] = {1, 2, 3, 4};
        .visible .global .align 4 .s16 first[2] = {5, 6}, second = 7;
        .global .align 8 .u64 pointer = generic(second);
        .extern .shared .align 16 .b8 dynamic[];
        .visible .entry other()\n{\n ret;\n}
        .visible .entry k()\n{\n st.global.u64 [pointer], 0;\n st.shared.u8 [dynamic], 0;\n ret;\n}\n";
    let output = canonical(input, &["--function", "k"]);
    assert!(
        ["second = 7", "pointer =", "dynamic[]"].iter().all(|it| output.contains(it)),
        "{output}"
    );
    assert!(!output.contains("unused") && !output.contains("other"), "{output}");
}

#[test]
fn demangling_keeps_kinds_of_constructor_apart() {
    assert!(canonical(TWO_FUNCTIONS, &["--demangle"]).contains("\nshop::sell(int):\n"));
    let caller = |callee: &str| canonical(&format!("f:\n jmp {callee}\n"), &["--demangle"]);
    assert_ne!(caller("_ZN4shopC1Ev"), caller("_ZN4shopC2Ev"));
}

#[test]
fn sorted_functions_keep_their_sections() {
    let output = canonical(TWO_FUNCTIONS, &["--sort-functions"]);
    let marks = [
        ".text.startup",
        "_ZN4shop3buyEv:",
        "\n.text\n",
        "_ZN4shop4sellEi:",
        ".rodata",
        r#".LC_"first":"#,
    ];
    assert!(marks.map(|mark| output.find(mark).expect(mark)).is_sorted(), "{output}");
}

#[test]
fn a_moved_function_keeps_its_instruction_set() {
    let text = ".syntax unified\n.thumb\n.type z, %function\nz:\n bx lr\n.size z, .-z\n.type y, %function\ny:\n bx lr\n.size y, .-y\n\
                .arm\n.type a, %function\na:\n bx lr\n.size a, .-a\n";
    let output = canonical(text, &["--sort-functions"]);
    let mode_at = |label: &str| {
        output[..output.find(label).unwrap()]
            .lines()
            .rfind(|line| [".arm", ".thumb"].contains(line))
    };
    assert_eq!(
        ["\na:", "\ny:", "\nz:"].map(mode_at),
        [Some(".arm"), Some(".thumb"), Some(".thumb")]
    );
}

#[test]
fn kept_lines_stay_on_their_numbers() {
    let scratch = Scratch::new();
    let output = scratch.canonical(TWO_FUNCTIONS, &["--keep-lines"]);
    assert_eq!(output.lines().count(), TWO_FUNCTIONS.lines().count());
    for (original, line) in
        TWO_FUNCTIONS.lines().zip(output.lines()).skip(1).filter(|(_, line)| line.starts_with('\t'))
    {
        assert_eq!(original.split_whitespace().next(), line.split_whitespace().next());
    }
    assert_eq!(scratch.canonical(&output, &[]), output);
}

#[test]
fn explain_shows_the_original_line_and_its_number() {
    let output = canonical(TWO_FUNCTIONS, &["--explain"]);
    assert!(output.contains("popq %r_saved # 16: popq %r14\n"), "{output}");
}

#[test]
fn the_lossy_conventions_hide_what_they_say() {
    let tested = |register: &str| {
        format!("f:\n movq (%rdi), {register}\n testq {register}, {register}\n jne g\n ret\n")
    };
    let passed = |register: &str| format!("f:\n movq (%rdi), {register}\n jmp g\n");
    let is_hidden = |pair: [String; 2], mode: &str| {
        canonical(&pair[0], &["--abi", mode]) == canonical(&pair[1], &["--abi", mode])
    };
    let modes = ["careful", "likely", "none"];
    assert_eq!(
        modes.map(|mode| is_hidden(["%rsi", "%rcx"].map(tested), mode)),
        [false, true, true]
    );
    assert_eq!(
        modes.map(|mode| is_hidden(["%rsi", "%rcx"].map(passed), mode)),
        [false, false, true]
    );
}
