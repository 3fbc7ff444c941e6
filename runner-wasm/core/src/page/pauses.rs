//! How long a coverage run has kept the page from running. That time does not count against a step's timeout.

use std::cell::Cell;

use crate::host::{Clock, Millis};

#[derive(Default)]
pub struct Pauses {
    /// The job is a coverage run, whose breakpoints also slow the page down while it is not paused.
    pub has_breakpoints: Cell<bool>,
    /// Pauses can overlap.
    open: Cell<u32>,
    /// The total up to `counted_at`.
    total: Cell<Millis>,
    counted_at: Cell<Millis>,
}

/// It lasts until it is dropped.
pub struct Pause<'a, C: Clock>(&'a Pauses, &'a C);

impl<C: Clock> Drop for Pause<'_, C> {
    fn drop(&mut self) {
        self.0.set_open(self.1.now(), self.0.open.get() - 1);
    }
}

impl Pauses {
    pub fn total(&self, now: Millis) -> Millis {
        self.total.get() + if self.open.get() > 0 { now.saturating_sub(self.counted_at.get()) } else { 0 }
    }

    pub fn begin<'a, C: Clock>(&'a self, clock: &'a C) -> Pause<'a, C> {
        self.set_open(clock.now(), self.open.get() + 1);
        Pause(self, clock)
    }

    fn set_open(&self, now: Millis, open: u32) {
        self.total.set(self.total(now));
        self.counted_at.set(now);
        self.open.set(open);
    }
}
