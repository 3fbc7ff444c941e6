//! What the queue asks of whoever puts jobs on it.

use std::sync::{Arc, PoisonError, RwLock, Weak};

use async_trait::async_trait;
use cuecast_protocol::{Failure, Job, Text};

use super::{JobRow, Queue};
use crate::Result;
use crate::db::Tx;
use crate::status::{Ending, Status};

/// What the runner that has claimed a job is given.
pub(crate) struct Assignment {
    pub name: String,
    pub requester: String,
    pub job: Job,
}

#[async_trait]
pub(crate) trait Handler: Send + Sync {
    /// Called once for each job that is claimed, in that transaction.
    async fn note_start(&self, tx: &mut Tx, job: &JobRow) -> Result<()>;

    async fn describe(&self, job: &JobRow) -> Result<Assignment>;

    /// The status and the reason of a job that its runner has given back, with `failure` if that ended it early.
    async fn conclude(&self, tx: &mut Tx, job: &JobRow, failure: Option<Failure>) -> Result<(Status, Text)>;

    /// Called once for each job, in the transaction that gives it its final status.
    async fn note_end(&self, tx: &mut Tx, job: &JobRow) -> Result<()>;

    /// Whether a running job has only clean-up left, which has a limit and a verdict of its own.
    async fn has_only_cleanup_left(&self, _tx: &mut Tx, _job: &JobRow) -> Result<bool> {
        Ok(false)
    }

    /// How a job ends that is still under way at its time limit.
    fn timed_out(&self, seconds: u32) -> Ending;
}

/// They are weak because a handler holds the queue.
#[derive(Default)]
pub(crate) struct Handlers(RwLock<Vec<(String, Weak<dyn Handler>)>>);

impl Queue {
    pub(crate) fn set_handler(&self, name: impl ToString, handler: &Arc<impl Handler + 'static>) {
        let handler = Arc::downgrade(handler);
        self.handlers.0.write().unwrap_or_else(PoisonError::into_inner).push((name.to_string(), handler));
    }

    pub(super) fn handler(&self, job: &JobRow) -> Arc<dyn Handler> {
        let handlers = self.handlers.0.read().unwrap_or_else(PoisonError::into_inner);
        let handler =
            handlers.iter().find(|(name, _)| *name == job.handler).and_then(|(_, handler)| handler.upgrade());
        handler.expect("the services keep every handler that a job can name")
    }
}
