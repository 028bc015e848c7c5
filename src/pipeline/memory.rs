//! What a thread carries from one piece to the next. It saves time, and changes no result.

use crate::effects::Mnemonics;
use crate::naming::Stems;
use crate::syntax::Phrases;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

#[derive(Default)]
pub struct Memory<'r> {
    pub phrases: Phrases,
    pub mnemonics: Mnemonics<'r>,
    pub stems: Stems,
}

/// The memories of one file that no thread is using, so that the second pass has the first one's.
#[derive(Default)]
pub struct Memories<'r>(Mutex<Vec<(ThreadId, Memory<'r>)>>);

impl<'r> Memories<'r> {
    /// A thread gets the one that it had before, since that lies in the cache of its core.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Memory<'r>) -> T) -> T {
        let (idle, this) =
            (|| self.0.lock().unwrap_or_else(PoisonError::into_inner), thread::current().id());
        let mut all = idle();
        let own = all.iter().position(|&(user, _)| user == this).or(all.len().checked_sub(1));
        let mut memory = own.map_or_else(Memory::default, |own| all.swap_remove(own).1);
        drop(all);
        let result = work(&mut memory);
        idle().push((this, memory));
        result
    }
}
