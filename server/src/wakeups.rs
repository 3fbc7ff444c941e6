//! Waiting for the database to change.
//!
//! The database alone says what is true, and a waiter looks at it again every second. A wake-up only makes that
//! happen sooner, so a change made by another process is never missed.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use crate::ids::{JobId, OrgId};

const RECHECK: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Queue(OrgId),
    Job(JobId),
}

#[derive(Default)]
pub(crate) struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
    closing: watch::Sender<bool>,
}

pub(crate) struct Watch {
    changes: watch::Receiver<()>,
    closing: watch::Receiver<bool>,
    deadline: Option<Instant>,
}

impl Wakeups {
    /// Watch first and read second, so that no change falls between the two.
    pub fn watch(&self, topic: Topic, patience: Option<Duration>) -> Watch {
        Watch {
            changes: self.topics().entry(topic).or_default().subscribe(),
            closing: self.closing.subscribe(),
            deadline: patience.map(|patience| Instant::now() + patience),
        }
    }

    pub fn wake(&self, topic: Topic) {
        if let Some(sender) = self.topics().get(&topic) {
            sender.send_replace(());
        }
    }

    pub fn forget_unwatched(&self) {
        self.topics().retain(|_, sender| !sender.is_closed());
    }

    /// Ends every wait, now and later.
    pub fn close(&self) {
        self.closing.send_replace(true);
    }

    pub async fn closed(&self) {
        let _ = self.closing.subscribe().wait_for(|closing| *closing).await;
    }

    fn topics(&self) -> MutexGuard<'_, HashMap<Topic, watch::Sender<()>>> {
        self.topics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watch {
    /// True when it is worth looking again; false when patience has run out or the server is closing.
    pub async fn next(&mut self) -> bool {
        let left =
            self.deadline.map_or(RECHECK, |deadline| deadline.saturating_duration_since(Instant::now()));
        !left.is_zero()
            && tokio::select! {
                biased;
                _ = self.closing.wait_for(|closing| *closing) => false,
                _ = self.changes.changed() => true,
                () = tokio::time::sleep(left.min(RECHECK)) => true,
            }
    }
}
