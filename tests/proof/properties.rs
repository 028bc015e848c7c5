//! What must hold for every function, tried on generated ones through the library.

use std::io::Read;
use std::sync::LazyLock;

use asmcanon::{Input, Options, Rules, canonicalize, compare};
use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::functions::function;
use crate::spelling::SPELLINGS;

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

/// Hands out its bytes in pieces of random sizes.
struct Trickle {
    bytes: std::io::Cursor<String>,
    largest: usize,
    rng: Rng,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let size = self.rng.usize(1..=self.largest).min(buffer.len());
        self.bytes.read(&mut buffer[..size])
    }
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 200 * crate::scale() as u32,
        rng_seed: RngSeed::Fixed(crate::seed()),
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
    fn a_second_pass_changes_nothing(
        spelling in select(&SPELLINGS[..]), functions in vec(function(), 1..3), mut rng in rng()
    ) {
        let once = canonical(input(&spelling.file(&functions, &mut rng)));
        prop_assert_eq!(canonical(input(&once)), once);
    }

    #[test]
    fn read_sizes_do_not_matter(
        spelling in select(&SPELLINGS[..]),
        functions in vec(function(), 1..4),
        largest in select(&[1usize, 3, 40, 1000][..]),
        line_end in select(&["\n", "\r\n"][..]),
        mut rng in rng()
    ) {
        let text = spelling.file(&functions, &mut rng).replace('\n', line_end);
        let whole = canonical(input(&text));
        let reader = Trickle { bytes: std::io::Cursor::new(text), largest, rng };
        prop_assert_eq!(canonical(Input::from_reader("generated.s", reader).unwrap()), whole);
    }
}
