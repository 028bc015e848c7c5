//! Appends short texts. Each is copied with whatever follows it, as a block of fixed size, and the
//! excess is cut off again. A call of `memcpy` would cost more than its work.

use super::CHUNK;
use tinyvec::{ArrayVec, TinyVec};

/// A text that is stored inline if it is short.
pub type ShortText = TinyVec<[u8; CHUNK]>;

/// `text`, which must fit. The array's own `try_from` copies byte by byte.
#[inline(always)]
pub fn array_of<const N: usize>(text: &[u8]) -> ArrayVec<[u8; N]> {
    let mut array = [0; N];
    array[..text.len()].copy_from_slice(text);
    ArrayVec::from_array_len(array, text.len())
}

#[inline(always)]
fn append_block<const N: usize>(out: &mut Vec<u8>, block: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(block);
    out.truncate(end);
}

#[inline(always)]
pub fn append_array<const N: usize>(out: &mut Vec<u8>, text: &ArrayVec<[u8; N]>) {
    append_block(out, text.as_inner(), text.len());
}

#[inline(always)]
pub fn append_short(out: &mut Vec<u8>, text: &ShortText) {
    match text {
        TinyVec::Inline(text) => append_array(out, text),
        TinyVec::Heap(text) => out.extend_from_slice(text),
    }
}

/// Appends the first `length` bytes of `text`.
#[inline(always)]
pub fn append_start(out: &mut Vec<u8>, text: &[u8], length: usize) {
    match text.first_chunk::<CHUNK>() {
        Some(block) if length <= CHUNK => append_block(out, block, length),
        _ => out.extend_from_slice(&text[..length]),
    }
}
