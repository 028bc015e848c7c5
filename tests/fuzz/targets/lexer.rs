//! With everything kept, the tokens of a statement spell that statement: no byte is lost.

#![no_main]

use asmcanon::fuzzing::{choose, statements};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((dialect, text)) = choose(data) else { return };
    for (statement, tokens) in statements(dialect, text) {
        assert_eq!(
            visible(&statement).escape_ascii().to_string(),
            visible(&tokens).escape_ascii().to_string()
        );
    }
});

/// Without white space, of which a non-breaking space is two bytes.
fn visible(text: &[u8]) -> Vec<u8> {
    let is_blank = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, 0x0B | 0xC2 | 0xA0);
    text.iter().copied().filter(|byte| !is_blank(byte)).collect()
}
