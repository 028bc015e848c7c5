use crate::rules::Rules;
use crate::syntax::scan::{RawKind, Scanner};
use crate::{Input, Options, canonicalize};

const PARTS: [&str; 28] = [
    "\n\tadd ", "\n.L1:", "\n.L1: ", "  ", "\n\t", "\n\t", "\n\t", "\n\t", "\n", "\n.L1", "add",
    "add", "r1", ".req", ".L1", " ", "\t", ", ", ":", "=", ";", "#", "@", "/*", "*/", "\"", "(",
    "\u{a0}",
];

#[test]
fn plain_lines_are_found_as_the_full_scan_finds_them() {
    let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
    for name in ["x86", "arm", "ptx", "sass"] {
        let dialect = rules.dialect(name, &[]).unwrap();
        for _ in 0..20_000 {
            let text: String = (0..12).map(|_| PARTS[rng.usize(..PARTS.len())]).collect();
            let scanner = || Scanner::new(&dialect, text.as_bytes(), 1);
            let mut full = scanner();
            let all: Vec<_> = std::iter::from_fn(|| full.any_statement()).collect();
            assert_eq!(scanner().collect::<Vec<_>>(), all, "{name}: {text:?}");

            let mut skipping = scanner();
            let mut refused = Vec::new();
            skipping.skip_code(|kind, text| {
                if kind != RawKind::Instruction {
                    refused.push((kind, str::from_utf8(text).unwrap().trim_end().as_bytes()));
                }
                false
            });
            if !dialect.syntax.blocks {
                let count = all.iter().take_while(|raw| raw.start < skipping.at).count();
                let (skipped, rest) = all.split_at(count);
                let others = skipped.iter().filter(|raw| raw.kind != RawKind::Instruction);
                let told = others.map(|raw| {
                    let end = if raw.kind == RawKind::Comment { raw.end } else { raw.word_end };
                    (raw.kind, &text.as_bytes()[raw.start..end])
                });
                assert!(refused.starts_with(&told.collect::<Vec<_>>()), "{name}: {text:?}");
                assert_eq!(skipping.collect::<Vec<_>>(), rest, "{name}: {text:?}");
            }
        }
    }
}

#[test]
fn another_assemblers_keyword_is_noticed_behind_a_label() {
    let text = "\t.type f, @function\nf:\n\tmovl %edi, %ecx\n.L1: extern g\n\tret\n";
    let (options, mut out) = (Options::default(), Vec::new());
    let report = canonicalize(&Rules::builtin(), &options, Input::from_bytes("", text), &mut out);
    assert!(report.unwrap().passed_through.unwrap().contains("extern"));
    assert_eq!(out, text.as_bytes());
}
