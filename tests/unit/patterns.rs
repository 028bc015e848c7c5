use crate::rules::pattern::Pattern;
use regex::bytes::RegexBuilder;

const PARTS: [&str; 18] = [
    "a",
    "b",
    "<",
    "#",
    " ",
    "(a)",
    "(<)?",
    "(?:ab|b<)",
    "(#|<)",
    "b*",
    "(a#){0,2}",
    "<+",
    "[a<]",
    "(?i:A)",
    "|",
    "^",
    "$",
    r"\b",
];

#[test]
fn a_pattern_finds_what_the_regex_crate_finds() {
    let (mut rng, mut matches) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..500 {
        let written: String = (0..4).map(|_| PARTS[rng.usize(..PARTS.len())]).collect();
        let pattern = Pattern::new(&written, "", false);
        let regex = RegexBuilder::new(&written).unicode(false).build().unwrap();
        for _ in 0..100 {
            let text: Vec<u8> =
                (0..rng.usize(..8)).map(|_| b"aAb<# \xff"[rng.usize(..7)]).collect();
            let start = rng.usize(..=text.len());
            let expected: Option<Vec<_>> = regex
                .captures_at(&text, start)
                .map(|found| found.iter().map(|group| Some(group?.range())).collect());
            let found: Option<Vec<_>> = pattern
                .find(&text, start)
                .map(|groups| (0..groups.count()).map(|group| groups.get(group)).collect());
            assert_eq!(found, expected, "{written} in {} from {start}", text.escape_ascii());
            assert_eq!(pattern.matches(&text), regex.is_match(&text), "{written}");
            matches += usize::from(found.is_some());
        }
    }
    assert!((5_000..45_000).contains(&matches), "{matches}");
}

#[test]
fn look_around_gives_its_groups_too() {
    let groups = Pattern::new("(?<=a)(x)?(b)", "", false).find(b"bab", 0).unwrap();
    assert_eq!([0, 1, 2, 3].map(|group| groups.get(group)), [Some(2..3), None, Some(2..3), None]);
}
