//! Reads the pieces of a file in batches, and works on them in parallel.

use super::memory::{Memories, Memory};
use super::parallel::in_order;
use crate::syntax::Piece;
use crate::{Input, Result};
use std::borrow::Borrow;

const BATCH_BYTES: u64 = 1 << 15;
/// Below this, starting a thread costs more than it saves.
const PARALLEL_BYTES: u64 = 1 << 16;

/// `pieces` has each with its index.
pub fn each_piece<'r, P: Borrow<Piece> + Send, T: Send>(
    input: &Input,
    pieces: impl Iterator<Item = (u32, P)> + Send,
    memories: &Memories<'r>,
    work: impl Fn(&mut Memory<'r>, &Piece, &[u8]) -> T + Sync,
    mut take: impl FnMut(u32, T) -> Result<()>,
) -> Result<()> {
    let most = if input.len() > PARALLEL_BYTES { pieces.size_hint().1 } else { Some(1) };
    let mut pieces = pieces.peekable();
    let batches = std::iter::from_fn(move || {
        let first = pieces.next()?;
        let (mut range, mut batch) = (first.1.borrow().range.clone(), vec![first]);
        while range.end - range.start < BATCH_BYTES
            && let Some(next) = pieces.next_if(|(_, next)| next.borrow().range.start == range.end)
        {
            range.end = next.1.borrow().range.end;
            batch.push(next);
        }
        Some((range, batch))
    });
    in_order(
        batches,
        most.unwrap_or(usize::MAX),
        |(range, batch)| -> Result<Vec<(u32, T)>> {
            let (text, place) = (input.read(range.clone())?, |at: u64| (at - range.start) as usize);
            Ok(memories.lend(|memory| {
                let one = |(index, piece): &(u32, P)| {
                    let piece: &Piece = piece.borrow();
                    let own = &text[place(piece.range.start)..place(piece.range.end)];
                    (*index, work(memory, piece, own))
                };
                batch.iter().map(one).collect()
            }))
        },
        |results| results?.into_iter().try_for_each(|(index, result)| take(index, result)),
    )
}
