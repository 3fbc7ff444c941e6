//! What the queue asks of each kind of job.

use std::sync::{Arc, PoisonError, RwLock, Weak};

use async_trait::async_trait;
use cuecast_protocol::{Failure, Job, Text};

use super::{Ending, Queue, TaskKind, TaskRow};
use crate::Result;
use crate::db::Tx;
use crate::status::Status;

#[async_trait]
pub(crate) trait Handler: Send + Sync {
    /// What the runner that has claimed the job is given.
    async fn describe(&self, job: &TaskRow) -> Result<Job>;

    /// The status and the reason of a job that its runner has given back, with `failure` if that ended it early.
    async fn conclude(&self, tx: &mut Tx, job: &TaskRow, failure: Option<Failure>) -> Result<(Status, Text)>;

    /// Called once for each job, in the transaction that gives it its final status.
    async fn note_end(&self, tx: &mut Tx, job: &TaskRow, status: Status) -> Result<()>;

    /// How a job ends that is still under way at its time limit.
    fn timed_out(&self, seconds: u32) -> Ending;
}

/// They are weak because a handler holds the queue.
#[derive(Default)]
pub(crate) struct Handlers(RwLock<Vec<(TaskKind, Weak<dyn Handler>)>>);

impl Queue {
    pub(crate) fn set_handler(&self, kind: TaskKind, handler: &Arc<impl Handler + 'static>) {
        let handler = Arc::downgrade(handler);
        self.handlers.0.write().unwrap_or_else(PoisonError::into_inner).push((kind, handler));
    }

    pub(super) fn handler(&self, kind: TaskKind) -> Arc<dyn Handler> {
        let handlers = self.handlers.0.read().unwrap_or_else(PoisonError::into_inner);
        let handler =
            handlers.iter().find(|(own, _)| *own == kind).and_then(|(_, handler)| handler.upgrade());
        handler.expect("the services keep a handler for every kind of job")
    }
}
