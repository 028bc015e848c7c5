//! A second pass changes nothing, line ends do not matter, and an instruction is never lost.

#![no_main]

use asmcanon::Options;
use asmcanon::fuzzing::{canonical, choose};

const PLANTED: &[u8] = b"planted_instruction";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((dialect, text)) = choose(data) else { return };
    // The length chooses the options, and the place of the planted instruction.
    let mut options = Options::default();
    match text.len() % 8 {
        0 => options.keep_lines = true,
        1 => (options.explain, options.demangle) = (true, true),
        2 => (options.sort_functions, options.keep.frames) = (true, true),
        3 => (options.keep.comments, options.keep.debug) = (true, true),
        _ => {}
    }
    let Some(once) = canonical(dialect, &options, text) else { return };
    assert_eq!(canonical(dialect, &options, &once), None, "a second pass");

    let mut lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    // In IR, a string may hold the end of a line.
    let has_open_string = |line: &&[u8]| line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    if lines.iter().any(has_open_string) {
        return;
    }
    if text.len() / 8 % 2 == 0 && !text.contains(&b'\r') {
        let again = canonical(dialect, &options, &lines.join(&b"\r\n"[..])).unwrap_or_default();
        assert_eq!(again.escape_ascii().to_string(), once.escape_ascii().to_string(), "CRLF");
    } else if !has(text, b"/*") {
        let planted = [b"\t", PLANTED, b";"].concat();
        lines.insert(text.len() / 16 % lines.len(), &planted);
        let out = canonical(dialect, &options, &lines.join(&b'\n'));
        assert!(out.is_none_or(|out| has(&out, PLANTED)), "an instruction is lost");
    }
});

fn has(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window == part)
}
