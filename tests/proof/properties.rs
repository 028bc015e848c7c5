//! What must hold for every function, tried on generated ones through the library.

use std::sync::LazyLock;

use asmcanon::{Input, Options, Rules, canonicalize, compare};
use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::functions::function;
use crate::reader::trace;
use crate::spelling::SPELLINGS;
use crate::support::Scratch;

/// The filter cuts a text into pieces this much at a time.
const WINDOW_BYTES: usize = 1 << 16;
/// It reads a longer text from a file.
const IN_MEMORY_BYTES: usize = 1 << 20;

static RULES: LazyLock<Rules> = LazyLock::new(Rules::builtin);

fn input(text: &str) -> Input {
    Input::from_bytes("generated.s", text)
}

fn canonical(input: Input) -> String {
    let mut output = vec![];
    let report = canonicalize(&RULES, &Options::default(), input, &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    let understood =
        report.unknown_instructions.is_empty() && report.functions_as_written.is_empty();
    assert!(understood, "{report:?}\n{output}");
    output
}

fn compares_same(before: &str, after: &str) -> bool {
    compare(&RULES, &Options::default(), input(before), input(after)).unwrap().is_same()
}

/// The rows of each side in a diff that leaves out no line of a changed function.
fn rows(before: &str, after: &str) -> [String; 2] {
    let mut diff = vec![];
    // With frame descriptions kept, the code is shown as it lies, so the traces can be compared in order.
    let mut options = Options::default();
    options.keep.frames = true;
    let comparison = compare(&RULES, &options, input(before), input(after)).unwrap();
    comparison.write_unified(10_000, &mut diff).unwrap();
    let diff = String::from_utf8(diff).unwrap();
    ['-', '+'].map(|sign| {
        let own = diff.lines().skip(2).filter_map(|line| line.strip_prefix([' ', sign]));
        let unmarked = own.map(|row| row.split("  {moved ").next().unwrap());
        unmarked.map(|row| format!("{row}\n")).collect()
    })
}

/// The text with a comment of two lines after each of its own, which hides an instruction.
fn commented(text: &str) -> String {
    text.replace('\n', " /* not\n\tret; */\n")
}

/// A comment of `length` bytes.
fn padding(length: usize) -> String {
    format!("/*{}*/\n", " ".repeat(length - 5))
}

/// The lines before the first that mentions the function `name`, and the rest.
fn split_at_function<'t>(text: &'t str, name: &str) -> (&'t str, &'t str) {
    text.split_at(text[..text.find(name).unwrap()].rfind('\n').unwrap() + 1)
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 200 * crate::scale() as u32,
        rng_seed: RngSeed::Fixed(crate::seed()),
        max_global_rejects: 200 * crate::scale() as u32,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn rng() -> impl Strategy<Value = Rng> {
    any::<u64>().no_shrink().prop_map(Rng::with_seed)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_legal_reallocation_is_the_same(
        spelling in select(&SPELLINGS[..]), functions in vec(function(), 1..3), mut rng in rng()
    ) {
        let functions: Vec<_> = functions.iter().map(|one| one.without_dead_writes()).collect();
        let [a, b] = [(); 2].map(|()| spelling.file(&functions, &mut rng));
        let [left, right] = [&a, &b].map(|text| canonical(input(text)));
        prop_assert!(left == right, "{a}\n{b}\ngive\n{left}\n{right}");
        prop_assert!(compares_same(&a, &b), "{a}\n{b}");
    }

    #[test]
    fn a_rewiring_differs(
        spelling in select(&SPELLINGS[..]), function in function(), mut rng in rng()
    ) {
        let rewired = function.rewired(&mut rng);
        let [a, b] = [function, rewired].map(|one| spelling.file(&[one], &mut rng));
        prop_assert!(canonical(input(&a)) != canonical(input(&b)), "{a}\n{b}");
        prop_assert!(!compares_same(&a, &b), "{a}\n{b}");
    }

    #[test]
    fn the_rows_of_each_side_read_as_its_program(
        spelling in select(&SPELLINGS[..]), function in function(), mut rng in rng()
    ) {
        let edited = function.edited(&mut rng);
        let texts = [function, edited].map(|one| spelling.file(&[one], &mut rng));
        prop_assume!(!compares_same(&texts[0], &texts[1]));
        for (text, rows) in texts.iter().zip(rows(&texts[0], &texts[1])) {
            let [own, shown] = [text, &rows].map(|text| text.lines().collect::<Vec<&str>>());
            for path in 0..4 {
                prop_assert!(trace(&own, path) == trace(&shown, path), "{text}\nis shown as\n{rows}");
            }
        }
    }

    #[test]
    fn it_does_not_matter_where_a_window_ends(
        spelling in select(&SPELLINGS[..]),
        functions in vec(function(), 1..3),
        line_end in select(&["\n", "\r\n"][..]),
        mut rng in rng()
    ) {
        let plain = spelling.file(&functions, &mut rng);
        let text = commented(&plain).replace('\n', line_end);
        // The first line stays where the dialect is detected.
        let (first, rest) = text.split_at(text.find("*/").unwrap() + 2 + line_end.len());
        let padded = format!("{first}{}{rest}", padding(WINDOW_BYTES - rng.usize(..text.len())));
        prop_assert_eq!(canonical(input(&padded)), canonical(input(&plain)));
    }

    #[test]
    fn a_function_does_not_depend_on_the_one_before_it(
        spelling in select(&SPELLINGS[..]),
        functions in vec(function(), 2),
        mut rng in rng()
    ) {
        let both = spelling.file(&functions, &mut rng);
        let alone = [split_at_function(&both, " f0").0, split_at_function(&both, " f1").1].concat();
        let [both, alone] = [both, alone].map(|text| canonical(input(&text)));
        prop_assert_eq!(split_at_function(&both, " f1").1, split_at_function(&alone, " f1").1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 10, ..config() })]

    #[test]
    fn a_long_text_is_the_same_from_a_file_and_from_a_pipe(
        spelling in select(&SPELLINGS[..]), functions in vec(function(), 2..4), mut rng in rng()
    ) {
        let plain = spelling.file(&functions, &mut rng);
        let (first, rest) = split_at_function(&plain, " f1");
        let length = IN_MEMORY_BYTES - first.len() - rng.usize(..rest.len());
        let text = format!("{first}{}{rest}", padding(length));
        let file = Scratch::new();
        let from_file = Input::open(file.write("generated.s", &text)).unwrap();
        let from_pipe = Input::from_reader("generated.s", text.as_bytes()).unwrap();
        for long in [from_file, from_pipe] {
            prop_assert_eq!(canonical(long), canonical(input(&plain)));
        }
    }
}
