//! What stands around a text and is no part of it: the NULs that end a C string, as NVRTC and
//! cuobjdump leave them, and a Markdown fence.

use super::Input;
use crate::Result;
use std::io::{self, Read};

/// Wrapping is looked for in this much of either end.
pub(crate) const EDGE_BYTES: u64 = 1 << 13;

/// The text without the NULs at its end, if it has such and is not binary without them.
pub(crate) fn without_terminator(input: &Input) -> Result<Option<Input>> {
    let start = input.len().saturating_sub(EDGE_BYTES);
    let tail = input.read(start..input.len())?;
    let padding = tail.iter().rev().take_while(|byte| **byte == 0 || byte.is_ascii_whitespace());
    let content = tail.len() - padding.count();
    let Some(offset) = memchr::memchr(0, &tail[content..]) else { return Ok(None) };
    let end = start + (content + offset) as u64;
    if content == 0 || input.read(0..end.min(EDGE_BYTES))?.contains(&0) {
        return Ok(None);
    }
    Input::from_reader(input.name(), input.reader_of(0..end)).map(Some)
}

/// The text inside the fence, with its lines where they were, if there is nothing else.
pub(crate) fn without_fence(input: &Input) -> Result<Option<Input>> {
    let head = input.read(0..EDGE_BYTES)?;
    let (blanks, text) = head.split_at(head.len() - head.trim_ascii_start().len());
    let Some(length) = starts_fence(text).then(|| memchr::memchr(b'\n', text)).flatten() else {
        return Ok(None);
    };
    let start = (blanks.len() + length) as u64;
    // A fence that is not closed ends with the text.
    let closing = input.find(start, first_fence)?.unwrap_or(input.len());
    let rest = input.read(closing..closing + EDGE_BYTES)?;
    let is_last = closing + rest.len() as u64 == input.len()
        && rest.trim_ascii().iter().all(|byte| *byte == text[0]);
    let lines_above = io::repeat(b'\n').take(memchr::memchr_iter(b'\n', blanks).count() as u64);
    let inside = lines_above.chain(input.reader_of(start..closing));
    is_last.then(|| Input::from_reader(input.name(), inside)).transpose()
}

/// Where the first line of `lines` starts that opens or closes a fence.
pub(crate) fn first_fence(lines: &[u8]) -> Option<usize> {
    memchr::memchr2(b'`', b'~', lines)?;
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', lines).map(|end| end + 1));
    starts.find(|&start| {
        let indent = lines[start..].iter().take_while(|&&byte| byte == b' ').count();
        starts_fence(&lines[start + indent..])
    })
}

/// A longer row of tildes is more likely to underline a title in a comment.
fn starts_fence(text: &[u8]) -> bool {
    text.starts_with(b"```") || text.starts_with(b"~~~") && !text.starts_with(b"~~~~")
}
