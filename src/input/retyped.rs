//! Undoes what editors and web pages do to white space, and terminals to colour. Quoted text stays
//! as it is.

use regex::bytes::Regex;
use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::LazyLock;

/// A longer line is mended in parts.
const MAX_LINE_BYTES: u64 = 1 << 26;
/// The non-breaking space of Latin-1 and Windows-1252.
const LEGACY_SPACE: &[u8] = b"\xA0";
const MARK: &[u8] = "\u{FEFF}".as_bytes();
const ESCAPE: u8 = 0x1B;

/// The codes that set a colour, choose a character set, or erase to the end of the line.
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1B(?:\[[0-9;:]*[mK]|\(B)").expect("the pattern is valid"));

/// Reads a text with newlines at the ends of its lines, plain spaces between its words, and no colour.
pub(crate) struct Mended<R> {
    text: BufReader<R>,
    line_end: u8,
    line: Cursor<Vec<u8>>,
}

impl<R: Read> Mended<R> {
    /// `None` if `head`, the start of `text`, needs no mending.
    pub fn new(head: &[u8], text: R) -> Option<Self> {
        let has = |byte: u8| memchr::memchr(byte, head).is_some();
        let line_end = if has(b'\r') && !has(b'\n') { b'\r' } else { b'\n' };
        let is_odd =
            |line: &[u8]| is_coloured(line) || !line.is_ascii() && with_plain_spaces(line) != line;
        let has_odd_line = || {
            (has(ESCAPE) || !head.is_ascii()) && head.split(|&byte| byte == line_end).any(is_odd)
        };
        ((line_end == b'\r' || has_odd_line()) && !has(0)).then(|| Mended {
            text: BufReader::new(text),
            line_end,
            line: Cursor::default(),
        })
    }
}

impl<R: Read> Read for Mended<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            let mut line = Vec::new();
            (&mut self.text).take(MAX_LINE_BYTES).read_until(self.line_end, &mut line)?;
            if let Some(last) = line.last_mut().filter(|last| **last == self.line_end) {
                *last = b'\n';
            }
            self.line = Cursor::new(with_plain_spaces(&without_colour(&line)));
        }
        self.line.read(buffer)
    }
}

/// A code in a string or a character constant may be the program's own, so it takes one before the
/// first quote, or after the last, to show that the line is coloured.
fn is_coloured(line: &[u8]) -> bool {
    let before = line.split(|byte| b"\"'".contains(byte)).next().unwrap_or(line);
    let end = line.trim_ascii_end();
    before.contains(&ESCAPE) || end.ends_with(b"\"\x1B[0m") || end.ends_with(b"\"\x1B[m")
}

fn without_colour(line: &[u8]) -> Cow<'_, [u8]> {
    if is_coloured(line) { COLOUR.replace_all(line, b"") } else { Cow::Borrowed(line) }
}

fn with_plain_spaces(line: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(line.len());
    // Dialects disagree on what an apostrophe or an escaped quote does, so all after one stays.
    let (mut in_quotes, mut is_escaped, mut is_doubtful) = (false, false, false);
    // Files that were joined keep their byte-order marks.
    for chunk in line.strip_prefix(MARK).unwrap_or(line).utf8_chunks() {
        for found in chunk.valid().chars() {
            is_doubtful |= found == '\'' && !in_quotes || found == '"' && is_escaped;
            in_quotes = is_doubtful || in_quotes != (found == '"');
            is_escaped = found == '\\';
            let is_odd = !in_quotes && !found.is_ascii() && found.is_whitespace();
            let kept = if is_odd { ' ' } else { found };
            plain.extend_from_slice(kept.encode_utf8(&mut [0; 4]).as_bytes());
        }
        let is_odd = !in_quotes && chunk.invalid() == LEGACY_SPACE;
        plain.extend_from_slice(if is_odd { b" " } else { chunk.invalid() });
        is_escaped = false;
    }
    plain
}
