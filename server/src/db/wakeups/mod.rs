//! Waiting for the database to change.
//!
//! The database alone says what is true. A waiter looks at it again now and then, and the sweeper offers queued jobs
//! again. A notice only makes that happen sooner, so one that is lost costs a moment and nothing else.

mod pollers;
mod relay;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use cuecast_protocol::{LeaseId, RunnerId};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

pub(crate) use self::pollers::{Offer, Place, Poller};
use crate::ids::{OrgId, TaskId};

const RECHECK: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    /// A job was submitted.
    Queue(OrgId),
    /// Anything happened to the run or recording.
    Task(TaskId),
    /// The job under this lease has ended.
    Lease(LeaseId),
    /// The runner takes other jobs than before.
    Runner(RunnerId),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum Notice {
    /// For all who watch the topic.
    Changed(Topic),
    /// For one idle runner.
    Queued(Offer),
}

#[derive(Default)]
pub(crate) struct Wakeups {
    topics: Mutex<HashMap<Topic, watch::Sender<()>>>,
    pub pollers: pollers::Pollers,
    /// To the other servers, where there can be any.
    outbox: OnceLock<mpsc::Sender<Notice>>,
    closing: watch::Sender<bool>,
}

pub(crate) struct Watch {
    changes: watch::Receiver<()>,
    closing: watch::Receiver<bool>,
    deadline: Option<Instant>,
    recheck: Duration,
}

impl From<Topic> for Notice {
    fn from(topic: Topic) -> Self {
        Self::Changed(topic)
    }
}

impl Wakeups {
    /// Watch first and read second, so that no change falls between the two.
    pub fn watch(&self, topic: Topic, patience: Option<Duration>) -> Watch {
        Watch {
            changes: self.topics().entry(topic).or_default().subscribe(),
            closing: self.closing.subscribe(),
            deadline: patience.map(|patience| Instant::now() + patience),
            recheck: RECHECK,
        }
    }

    pub fn announce(&self, notice: Notice) {
        if !self.deliver(&notice)
            && let Some(outbox) = self.outbox.get()
        {
            let _ = outbox.try_send(notice);
        }
    }

    /// Tells this server's waiters. True if nobody else needs to hear.
    fn deliver(&self, notice: &Notice) -> bool {
        match notice {
            Notice::Queued(offer) => self.pollers.offer(offer),
            Notice::Changed(topic) => {
                self.topics().get(topic).inspect(|sender| sender.send_replace(()));
                false
            }
        }
    }

    fn wake_all(&self) {
        self.topics().values().for_each(|sender| sender.send_replace(()));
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
    /// For waits of which there may be thousands.
    pub fn rechecking_every(self, recheck: Duration) -> Self {
        Self { recheck, ..self }
    }

    /// Shortens its patience, and never lengthens it.
    pub fn end_within(&mut self, time: Duration) {
        let latest = Instant::now() + time;
        self.deadline = Some(self.deadline.map_or(latest, |deadline| deadline.min(latest)));
    }

    pub fn is_over(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    /// True when it is worth looking again; false when patience has run out or the server is closing.
    pub async fn next(&mut self) -> bool {
        let left =
            self.deadline.map_or(self.recheck, |deadline| deadline.saturating_duration_since(Instant::now()));
        !left.is_zero()
            && tokio::select! {
                biased;
                _ = self.closing.wait_for(|closing| *closing) => false,
                _ = self.changes.changed() => true,
                () = tokio::time::sleep(left.min(self.recheck)) => true,
            }
    }
}
