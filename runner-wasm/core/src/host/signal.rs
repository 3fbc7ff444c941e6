//! Waking and racing futures on one thread.

use std::cell::RefCell;
use std::pin::pin;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Either, select};

use super::{Clock, Millis};

/// Wakes everything that is waiting at the moment when it is raised.
#[derive(Default)]
pub struct Signal(RefCell<Vec<oneshot::Sender<()>>>);

impl Signal {
    pub fn raise(&self) {
        // Dropping a sender wakes its receiver.
        drop(self.0.take());
    }

    /// Counts from this call, not from the first poll.
    pub fn raised(&self) -> impl Future<Output = ()> + use<> {
        let (sender, receiver) = oneshot::channel();
        let mut waiting = self.0.borrow_mut();
        waiting.retain(|each| !each.is_canceled());
        waiting.push(sender);
        receiver.map(drop)
    }
}

/// The result of whichever ends first. The other is dropped.
pub async fn race<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> T {
    match select(pin!(first), pin!(second)).await {
        Either::Left((result, _)) | Either::Right((result, _)) => result,
    }
}

/// `None` if `work` takes longer than `limit`.
pub async fn within<T>(clock: &impl Clock, limit: Millis, work: impl Future<Output = T>) -> Option<T> {
    race(work.map(Some), clock.sleep(limit).map(|()| None)).await
}

/// Polls `chore` until `work` ends.
pub async fn alongside<T>(work: impl Future<Output = T>, chore: impl Future) -> T {
    race(work, chore.then(|_| std::future::pending())).await
}
