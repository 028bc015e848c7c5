//! A rule file is refused with a line that it has, or else it can filter text.

#![no_main]

use asmcanon::{Error, Input, Options, Rules, canonicalize};

const CODE: &str = "f:\n mov r1, [r0]\n movl (%rdi), %ecx\n1: add x9, x0, x1 # r2\n call g_12
 push {r1-r3}\n jne 1b\n ret\n.entry k() { .reg .b32 %r<3>; @%r1 add %r2, %r1, 1; }\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut rules = Rules::builtin();
    match rules.add("fuzz.yaml", text) {
        Err(Error::Rules { line, .. }) => {
            let breaks = text.matches(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).count();
            assert!((1..=breaks + 2).contains(&line));
        }
        Err(other) => panic!("{other}"),
        Ok(()) => {
            let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
            let mut options = Options::default();
            options.dialect = value("name: ").or(value("extends: ")).map(str::to_owned);
            let _ = canonicalize(&rules, &options, Input::from_bytes("", CODE), &mut Vec::new());
        }
    }
});
