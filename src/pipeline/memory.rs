//! What a thread carries from one piece to the next. It saves time, and changes no result.

use crate::effects::Mnemonics;
use crate::naming::Stems;
use crate::syntax::Phrases;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Memory<'r> {
    pub phrases: Phrases,
    pub mnemonics: Mnemonics<'r>,
    pub stems: Stems,
}

/// The memories of one file that no thread is using, so that the second pass has the first one's.
#[derive(Default)]
pub struct Memories<'r>(Mutex<Vec<Memory<'r>>>);

impl<'r> Memories<'r> {
    pub fn lend<T>(&self, work: impl FnOnce(&mut Memory<'r>) -> T) -> T {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut memory = idle().pop().unwrap_or_default();
        let result = work(&mut memory);
        idle().push(memory);
        result
    }
}
