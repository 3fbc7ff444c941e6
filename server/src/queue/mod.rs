//! The queue: jobs, runners, leases and time limits. What a job does is up to its [`Handler`].

mod claims;
mod enqueue;
mod handler;
mod leases;
mod routing;
mod runners;
pub(crate) mod store;
mod sweeper;
mod uptime;

use std::sync::Arc;

use cuecast_protocol::Text;

pub(crate) use self::enqueue::NewJob;
pub(crate) use self::handler::{Assignment, Handler};
pub(crate) use self::routing::Route;
pub(crate) use self::store::JobRow;
use crate::Result;
use crate::accounts::Accounts;
use crate::context::service;
use crate::db::wakeups::Topic;
use crate::db::{Json, Tx};
use crate::ids::JobId;
use crate::status::{Ending, Status};

service!(Queue { accounts: Arc<Accounts>, handlers: Arc<handler::Handlers> });

impl Queue {
    /// A job that already has a final status keeps it.
    pub(crate) async fn end_job(&self, tx: &mut Tx, id: &JobId, status: Status, reason: &Text) -> Result<()> {
        let ended = store::end(tx, id, status, reason, None, self.now()).await?;
        self.announce_end(tx, ended).await
    }

    /// Ends a job for one of the server's own reasons.
    pub(crate) async fn stop_job(&self, tx: &mut Tx, id: &JobId, ending: Ending) -> Result<()> {
        let ended =
            store::end(tx, id, ending.status(), &ending.text(), Some(Json(ending)), self.now()).await?;
        self.announce_end(tx, ended).await
    }

    async fn announce_end(&self, tx: &mut Tx, ended: Option<JobRow>) -> Result<()> {
        let Some(job) = ended else { return Ok(()) };
        tx.announce(Topic::Task(job.task_id.clone()));
        job.lease_id.iter().for_each(|lease| tx.announce(Topic::Lease(lease.clone())));
        self.handler(&job).note_end(tx, &job).await
    }
}
