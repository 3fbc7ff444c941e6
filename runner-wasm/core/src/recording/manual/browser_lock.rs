//! Who is using the browser: a job, or a user who is recording. Never both.

use std::cell::{Cell, RefCell};

use cuecast_protocol::{Text, text};

use super::api::Problem;
use super::{Draft, PendingCall};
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
    /// An open recording waits for the job that replays this.
    pending_call: RefCell<Option<PendingCall>>,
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

    /// Lets jobs run, while a recording waits for the one that replays its call.
    pub(super) fn lend_for(&self, call: PendingCall) {
        self.pending_call.replace(Some(call));
        self.set_holder(Holder::Nobody);
    }

    pub(super) fn withdraw_call(&self) {
        self.pending_call.take();
    }

    /// For a job that is about to prepare a window, with the `key` of its call if it has one. It is refused unless
    /// that is just what the side panel waits for.
    pub fn claim_for(&self, key: Option<&str>) -> Result<Option<PendingCall>, Text> {
        let mut pending = self.pending_call.borrow_mut();
        match pending.as_ref().map(|call| call.key.as_str()) == key {
            true => Ok(pending.take()),
            false if key.is_some() => Err(text!("flow-call-withdrawn")),
            false => Err(text!("flow-call-under-way")),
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
