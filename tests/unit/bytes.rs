use super::*;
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
            let member = (at..text.len()).find(|&at| members.contains(&text[at]));
            prop_assert_eq!(ByteSet::<6>::new(&members).find(&text, at), member);
        }
    }

    #[test]
    fn a_window_agrees_with_loops(text in texts(), length in 0..=32usize) {
        let bytes: [u8; 32] = padded(&text[..text.len().min(32)]);
        let (window, is_chosen) = (Window::new(&bytes), |byte: u8| (b'c'..=b'k').contains(&byte));
        let chosen = window.within(b'c', b'k');
        let places = bytes.iter().rev().fold(0, |later, &byte| later << 1 | u32::from(is_chosen(byte)));
        prop_assert_eq!(chosen.places(), places);
        let line = window.replace(chosen, b'0') & Window::first(length);
        let replaced = bytes.map(|byte| if is_chosen(byte) { b'0' } else { byte });
        prop_assert!(line == Window::new(&padded(&replaced[..length])));
        prop_assert_eq!(line == window, padded(&replaced[..length]) == bytes);
        let is_small = length <= 16 && !bytes[..length].iter().any(u8::is_ascii_uppercase);
        prop_assert_eq!(lacks_capitals(&bytes, length), is_small);
    }

    #[test]
    fn packing_and_appending_keep_every_byte(text in texts(), start in 0..20usize, length in 0..20usize) {
        let part = start.min(text.len())..(start + length).min(text.len());
        let word = &text[part.clone()];
        let number = (1..=16).contains(&word.len()).then(|| u128::from_le_bytes(padded(word)));
        prop_assert_eq!(packed(word), number);
        prop_assert!(name_key_in(&text, part.clone()) == name_key(word));
        let mut out = b"before".to_vec();
        append(&mut out, &text, part);
        prop_assert_eq!(out, [b"before", word].concat());
    }
}
