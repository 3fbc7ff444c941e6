//! Until when a coverage run has kept pages from answering, which is not to be taken for a page that hangs.

use std::cell::Cell;

use cuecast_core::host::{Millis, answer_within};

use crate::clock::SystemClock;

thread_local! {
    static BUSY_UNTIL: Cell<Millis> = const { Cell::new(0) };
}

pub fn note_until(moment: Millis) {
    BUSY_UNTIL.set(moment);
}

/// `None` if `call` gets no answer within `limit` of the page being free to give one.
pub async fn answer<T>(limit: Millis, call: impl Future<Output = T>) -> Option<T> {
    answer_within(&SystemClock, limit, || BUSY_UNTIL.get(), call).await
}
