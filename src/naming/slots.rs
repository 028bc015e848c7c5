//! Gives each name the lowest slot that no other of its group holds at the same time.

use crate::ir::Span;

/// Only this many slots are used again. Further ones are counted up, which keeps the time linear.
const REUSED_SLOTS: usize = 64;

pub struct Slots {
    /// A row of `words` for each slot, with a bit for each position at which the slot is held.
    taken: Vec<u64>,
    words: usize,
    /// The words of `taken` that the current group has set.
    dirty: Vec<usize>,
}

impl Slots {
    pub fn new(positions: usize) -> Self {
        Slots { taken: Vec::new(), words: positions / 64 + 1, dirty: Vec::new() }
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
        let mut beyond = REUSED_SLOTS..;
        for (position, &member) in group.iter().enumerate() {
            let spans = live(member);
            let slot = if position == 0 { Some(0) } else { self.first_free(spans) };
            if let Some(slot) = slot.filter(|_| position + 1 < group.len()) {
                self.take(slot, spans);
            }
            assign(member, slot.or_else(|| beyond.next()).unwrap_or_default() as u32);
        }
        self.dirty.drain(..).for_each(|word| self.taken[word] = 0);
    }

    fn first_free(&self, spans: &[Span]) -> Option<usize> {
        (0..REUSED_SLOTS).find(|slot| match self.taken.get(slot * self.words..) {
            None | Some([]) => true,
            Some(taken) => all_bits(spans, |word, bits| taken[word] & bits == 0),
        })
    }

    fn take(&mut self, slot: usize, spans: &[Span]) {
        let start = slot * self.words;
        if start == self.taken.len() {
            self.taken.resize(start + self.words, 0);
        }
        all_bits(spans, |word, bits| {
            let taken = &mut self.taken[start + word];
            if *taken == 0 {
                self.dirty.push(start + word);
            }
            *taken |= bits;
            true
        });
    }
}

/// Whether `holds` is true of each word of a row that `spans` touch, given their bits in that word.
fn all_bits(spans: &[Span], mut holds: impl FnMut(usize, u64) -> bool) -> bool {
    spans.iter().filter(|span| span.start < span.end).all(|span| {
        let (first, last) = (span.start as usize, span.end as usize - 1);
        let mut bits = u64::MAX << (first % 64);
        (first / 64..last / 64).all(|word| holds(word, std::mem::replace(&mut bits, u64::MAX)))
            && holds(last / 64, bits & u64::MAX >> (63 - last % 64))
    })
}
