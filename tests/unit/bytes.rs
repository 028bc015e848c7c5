use crate::bytes::{ByteSet, ascii_word_end, name_key};
use proptest::prelude::*;

fn texts() -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![12 => b'a'..=b'z', 1 => Just(b'\n'), 2 => any::<u8>()];
    prop::collection::vec(byte, 0..70)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn searches_agree_with_loops(text in texts(), members in prop::collection::vec(any::<u8>(), 0..14)) {
        for at in 0..=text.len() {
            let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
            prop_assert_eq!(ascii_word_end(&text, at), at + text[at..].iter().take_while(is_word).count());
            let member = (at..text.len()).find(|&at| text[at] == b'\n' || members.contains(&text[at]));
            prop_assert_eq!(ByteSet::<6>::new(&members).find(&text, at), member);
        }
    }

    #[test]
    fn a_key_depends_on_every_byte(word in prop::collection::vec(any::<u8>(), 0..20)) {
        for at in 0..word.len() {
            let mut other = word.clone();
            other[at] ^= 1;
            prop_assert!(name_key(&other) != name_key(&word) && name_key(&word[..at]) != name_key(&word));
        }
    }
}
