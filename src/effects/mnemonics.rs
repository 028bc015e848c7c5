//! Remembers how each mnemonic reads, so that suffixes are worked out once per run.

use super::known_steps::KnownSteps;
use crate::rules::Dialect;
use crate::rules::instructions::Reading;
use crate::syntax::Span;
use rustc_hash::FxHashMap;

const MAX_MNEMONIC_BYTES: usize = 256;

#[derive(Default)]
pub struct Mnemonics<'r> {
    known: FxHashMap<Box<[u8]>, Span>,
    readings: Vec<Reading<'r>>,
    /// These hold indices of readings, and so live as long.
    pub(super) steps: KnownSteps,
}

impl<'r> Mnemonics<'r> {
    /// The indices of its readings.
    pub fn find(&mut self, dialect: &'r Dialect, mnemonic: &[u8]) -> Span {
        if let Some(&known) = self.known.get(mnemonic) {
            return known;
        }
        if mnemonic.len() > MAX_MNEMONIC_BYTES {
            return Span::default();
        }
        let start = self.readings.len();
        self.readings.extend(match dialect.syntax.ignore_case {
            true => {
                dialect.instructions.readings(&dialect.registers, &mnemonic.to_ascii_lowercase())
            }
            false => dialect.instructions.readings(&dialect.registers, mnemonic),
        });
        let span = Span::new(start, self.readings.len());
        if span.start < span.end {
            self.known.insert(mnemonic.into(), span);
        }
        span
    }

    pub fn reading(&self, index: u32) -> &Reading<'r> {
        &self.readings[index as usize]
    }
}
