//! Who is using the browser: a job, or a user who is recording. Never both.

use std::cell::{Cell, RefCell};

use super::Draft;
use super::api::Problem;
use crate::host::Signal;

#[derive(Clone, Copy, Default, PartialEq)]
enum Holder {
    /// The worker has just started, and may find a recording that the last one left open.
    #[default]
    Unknown,
    Nobody,
    Job,
    User,
}

/// From a job that prepares a recording.
pub enum HandoverEvent {
    Preparing,
    Ready(Box<Draft>),
    Failed(Problem),
}

#[derive(Default)]
pub struct BrowserLock {
    holder: Cell<Holder>,
    handover: RefCell<Option<HandoverEvent>>,
    change: Signal,
    stop: Signal,
}

/// Frees the lock however its job ends, unless the job has handed it over.
pub struct JobGuard<'a>(&'a BrowserLock);

impl Drop for JobGuard<'_> {
    fn drop(&mut self) {
        if self.0.has_job() {
            self.0.set_holder(Holder::Nobody);
        }
    }
}

impl BrowserLock {
    fn set_holder(&self, holder: Holder) {
        self.holder.set(holder);
        self.change.raise();
    }

    pub fn has_job(&self) -> bool {
        self.holder.get() == Holder::Job
    }

    pub fn is_free(&self) -> bool {
        self.holder.get() == Holder::Nobody
    }

    pub fn lock_for_job(&self) -> JobGuard<'_> {
        self.set_holder(Holder::Job);
        JobGuard(self)
    }

    /// The job that holds the lock sends no more input, and ends as cancelled.
    pub fn stop_job(&self) {
        self.stop.raise();
    }

    /// Counts from this call.
    pub fn stop_requested(&self) -> impl Future<Output = ()> + use<> {
        self.stop.raised()
    }

    pub fn begin_recording(&self) {
        self.set_holder(Holder::User);
    }

    pub fn end_recording(&self) {
        if !self.has_job() {
            self.set_holder(Holder::Nobody);
        }
    }

    pub fn announce(&self, handover: HandoverEvent) {
        if matches!(handover, HandoverEvent::Ready(_)) {
            self.begin_recording();
        }
        self.handover.replace(Some(handover));
        self.change.raise();
    }

    pub fn take_handover(&self) -> Option<HandoverEvent> {
        self.handover.take()
    }

    /// Counts from this call.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        self.change.raised()
    }

    /// Returns once [`Self::is_free`] is `wanted`.
    pub async fn until_free_is(&self, wanted: bool) {
        while self.is_free() != wanted {
            self.changed().await;
        }
    }
}
