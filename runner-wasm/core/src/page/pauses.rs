//! How long a coverage run has kept the page's scripts paused. That time does not count against a step's timeout.

use std::cell::Cell;

use crate::host::Millis;

#[derive(Default)]
pub struct Pauses {
    /// Pauses of different processes can overlap.
    open: Cell<u32>,
    /// The total up to `counted_at`.
    total: Cell<Millis>,
    counted_at: Cell<Millis>,
}

impl Pauses {
    pub fn total(&self, now: Millis) -> Millis {
        self.total.get() + if self.open.get() > 0 { now.saturating_sub(self.counted_at.get()) } else { 0 }
    }

    pub fn begin(&self, now: Millis) {
        self.set_open(now, self.open.get() + 1);
    }

    pub fn end(&self, now: Millis) {
        self.set_open(now, self.open.get().saturating_sub(1));
    }

    fn set_open(&self, now: Millis, open: u32) {
        self.total.set(self.total(now));
        self.counted_at.set(now);
        self.open.set(open);
    }
}
