//! Reads the fragments of a file in batches, and works on them in parallel.

use crate::lower::Forms;
use crate::parallel::in_order;
use crate::rules::Dialect;
use crate::syntax::{Fragment, FragmentId};
use crate::{Input, Result};
use std::borrow::Borrow;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

const BATCH_BYTES: u64 = 48 << 10;
/// Below this, starting a thread costs more than it saves.
const PARALLEL_BYTES: u64 = 1 << 16;

pub struct Workers<'r> {
    dialect: &'r Dialect,
    input: &'r Input,
    /// The tables of forms that no thread is using. They are kept between passes, so that a later
    /// pass finds its forms interned already.
    idle: Mutex<Vec<Forms<'r>>>,
}

/// A fragment, with what the work on it needs.
pub struct Job<'f, T>(pub &'f Fragment, pub T);

impl<T> Borrow<Fragment> for Job<'_, T> {
    fn borrow(&self) -> &Fragment {
        self.0
    }
}

impl<'r> Workers<'r> {
    pub fn new(dialect: &'r Dialect, input: &'r Input) -> Self {
        Workers { dialect, input, idle: Mutex::default() }
    }

    /// Runs `work` on the text of each fragment, and hands the results to `take` in order.
    pub fn each<F: Borrow<Fragment> + Send, T: Send>(
        &self,
        fragments: impl Iterator<Item = (FragmentId, F)> + Send,
        work: impl Fn(&Forms<'r>, &F, &[u8]) -> T + Sync,
        mut take: impl FnMut(FragmentId, T) -> Result<()>,
    ) -> Result<()> {
        let most =
            if self.input.len() > PARALLEL_BYTES { fragments.size_hint().1 } else { Some(1) };
        let mut fragments = fragments.peekable();
        // A batch is read in one call, and so has fragments that lie near one another.
        let batches = std::iter::from_fn(move || {
            let first = fragments.next()?;
            let (mut range, mut batch) = (first.1.borrow().range.clone(), vec![first]);
            let widened = |range: &Range<u64>, next: &F| {
                let own = &next.borrow().range;
                range.start.min(own.start)..range.end.max(own.end)
            };
            while let Some(next) = fragments.next_if(|(_, next)| {
                let both = widened(&range, next);
                both.end - both.start <= BATCH_BYTES
            }) {
                range = widened(&range, &next.1);
                batch.push(next);
            }
            Some((range, batch))
        });
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        in_order(
            batches,
            most.unwrap_or(usize::MAX),
            |(range, batch)| -> Result<Vec<(FragmentId, T)>> {
                let (text, offset) =
                    (self.input.read(range.clone())?, |at: u64| (at - range.start) as usize);
                let mut forms = idle().pop().unwrap_or_else(|| Forms::new(self.dialect));
                let one = |(id, job): &(FragmentId, F)| {
                    let own = &job.borrow().range;
                    (*id, work(&forms, job, &text[offset(own.start)..offset(own.end)]))
                };
                let results = batch.iter().map(one).collect();
                forms.trim();
                idle().push(forms);
                Ok(results)
            },
            |results| results?.into_iter().try_for_each(|(id, result)| take(id, result)),
        )
    }
}
