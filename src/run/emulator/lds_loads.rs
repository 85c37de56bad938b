//! The bytes of LDS that loads may still be writing. No wave may touch them until the one that loads has waited.

use std::collections::VecDeque;
use std::ops::Range;

use super::Result;
use crate::run::ErrorKind;

/// The unfinished loads of one wave, which finish in order.
#[derive(Default)]
struct Queue {
    finished: u64,
    loads: VecDeque<Vec<Range<usize>>>,
}

#[derive(Default)]
pub(super) struct LdsLoads {
    /// The wave whose turn it is.
    pub(super) wave: usize,
    queues: Vec<Queue>,
    /// How many loads are yet to write each byte. It reaches no further than any load has.
    writers: Vec<u16>,
}

impl LdsLoads {
    pub(super) fn issue(&mut self, ranges: Vec<Range<usize>>) {
        for range in &ranges {
            self.writers.resize(self.writers.len().max(range.end), 0);
            self.writers[range.clone()].iter_mut().for_each(|count| *count += 1);
        }
        self.queues.resize_with(self.queues.len().max(self.wave + 1), Queue::default);
        self.queues[self.wave].loads.push_back(ranges);
    }

    /// Takes note that so many of the wave's loads have finished, all told.
    pub(super) fn finish(&mut self, count: u64) {
        let Some(queue) = self.queues.get_mut(self.wave) else { return };
        while queue.finished < count
            && let Some(ranges) = queue.loads.pop_front()
        {
            queue.finished += 1;
            ranges.into_iter().flatten().for_each(|byte| self.writers[byte] -= 1);
        }
    }

    #[inline]
    pub(super) fn check(&self, offset: u64, size: usize) -> Result {
        if self.writers.iter().skip(offset as usize).take(size).all(|&count| count == 0) {
            return Ok(());
        }
        Err(ErrorKind::MissingWait
            .because(format!("offset {offset} of LDS is accessed before a wait covers the load to it")))
    }
}
