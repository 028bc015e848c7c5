//! Gives each name the lowest slot that no other of its group holds at the same time.

use crate::syntax::Span;

/// Beyond this many, slots are just counted up, which keeps the time linear.
const REUSED_SLOTS: usize = 64;

#[derive(Default)]
pub struct Slots {
    /// For each slot, a bit per position.
    taken: Vec<Vec<u64>>,
    words: usize,
}

impl Slots {
    pub fn new(positions: usize) -> Self {
        Slots { taken: Vec::new(), words: positions / 64 + 1 }
    }

    /// `group` is in the order of choosing. Calls `assign` with each member and its slot.
    pub fn allot<'s, T: Copy>(
        &mut self,
        group: &[T],
        live: impl Fn(T) -> &'s [Span],
        mut assign: impl FnMut(T, u32),
    ) {
        if let [only] = group {
            return assign(*only, 0);
        }
        let mut chosen: Vec<usize> = Vec::with_capacity(group.len());
        let mut beyond = REUSED_SLOTS;
        for &member in group {
            let is_free =
                |taken: &Vec<u64>| bits(live(member)).all(|(word, mask)| taken[word] & mask == 0);
            let mut slot = self.taken.iter().position(is_free).unwrap_or(self.taken.len());
            if slot == REUSED_SLOTS {
                (slot, beyond) = (beyond, beyond + 1);
            } else {
                if slot == self.taken.len() {
                    self.taken.push(vec![0; self.words]);
                }
                bits(live(member)).for_each(|(word, mask)| self.taken[slot][word] |= mask);
            }
            chosen.push(slot);
            assign(member, slot as u32);
        }
        for (&member, slot) in group.iter().zip(chosen) {
            if let Some(taken) = self.taken.get_mut(slot) {
                bits(live(member)).for_each(|(word, _)| taken[word] = 0);
            }
        }
    }
}

/// The words that `spans` touch, and the bits in each.
fn bits(spans: &[Span]) -> impl Iterator<Item = (usize, u64)> + '_ {
    spans.iter().filter(|span| span.start < span.end).flat_map(|span| {
        let (first, last) = (span.start as usize, span.end as usize - 1);
        (first / 64..last / 64 + 1).map(move |word| {
            let from = if word == first / 64 { u64::MAX << (first % 64) } else { u64::MAX };
            let to = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
            (word, from & to)
        })
    })
}
