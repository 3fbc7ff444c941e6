//! Putting a job on the queue.

use std::ops::RangeInclusive;

use cuecast_protocol::RunnerId;

use super::{Queue, store};
use crate::accounts::Caller;
use crate::db::Tx;
use crate::db::wakeups::{Notice, Offer, Topic};
use crate::ids::{OrgId, ProjectId, TaskId, new_ordered_id};
use crate::{Result, Timestamp};

pub(crate) struct NewJob<'a> {
    pub task: &'a TaskId,
    /// The name that its [`Handler`](super::Handler) was set under.
    pub handler: String,
    /// Only its handler reads this.
    pub items: RangeInclusive<u32>,
    pub project: &'a ProjectId,
    /// From [`Queue::route`].
    pub pinned: Option<&'a RunnerId>,
    pub created_at: Timestamp,
    pub timeout_ms: u32,
    /// The limit applies to the wait for a runner, and then again to the work.
    pub claim_restarts_limit: bool,
}

impl Queue {
    /// Refuses more work while the disk or the organisation's queue is full.
    pub(crate) async fn admit(&self, tx: &mut Tx, org: &OrgId) -> Result<()> {
        self.disk().ensure_room()?;
        if self.limiter().takes_known_room(org) {
            return Ok(());
        }
        self.limiter().admit_job(org, store::count_queued(&mut **tx, org).await?)
    }

    pub(crate) async fn enqueue(&self, tx: &mut Tx, caller: &Caller, job: &NewJob<'_>) -> Result<()> {
        store::insert(tx, caller, &new_ordered_id("job"), job).await?;
        tx.announce(Notice::Queued(Offer {
            org_id: caller.org.clone(),
            project_id: job.project.clone(),
            pinned_runner_id: job.pinned.cloned(),
            requester: caller.requester.clone(),
            user_id: caller.user.clone(),
        }));
        tx.announce(Topic::Queue(caller.org.clone()));
        Ok(())
    }
}
