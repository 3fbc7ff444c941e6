//! The time between a job's end on the server and its runner's word that it has stopped.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Queue, TaskRow, store};
use crate::db::wakeups::Topic;
use crate::ids::TaskId;
use crate::status::Status;
use crate::{Result, Timestamp};

/// A runner that is in touch confirms well within this, so only one that is not gets a warning.
pub(crate) const CONFIRMATION_WAIT: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Cancellation {
    /// Not `cancelled` if it had already ended.
    pub status: Status,
    /// Its runner has not confirmed that it stopped, and may act until then.
    pub may_act_until: Option<Timestamp>,
    /// Says that in words.
    pub warning: Option<String>,
}

impl TaskRow {
    /// For a job that has ended, while its runner may not know: a runner that is cut off acts until its lease is over.
    pub(crate) fn may_act_until(&self, now: Timestamp) -> Option<Timestamp> {
        let lease_end = self.lease_expires_at.or(self.withdrawn_lease_until);
        lease_end.filter(|end| self.status.is_final() && *end > now)
    }
}

pub(crate) fn may_act_warning(until: Timestamp) -> String {
    format!(
        "Its runner has not confirmed that it stopped, and may still be acting in the app until its lease ends at \
         {until}. Wait until then before you check the app's data or start it again."
    )
}

impl Queue {
    /// For a caller who has just cancelled the job.
    pub(crate) async fn await_stop(&self, id: &TaskId) -> Result<Cancellation> {
        let mut watch = self.wakeups().watch(Topic::Task(id.clone()), Some(CONFIRMATION_WAIT));
        loop {
            let job = store::reload(self.db().reader(), id).await?;
            let may_act_until = job.may_act_until(self.now());
            if may_act_until.is_none() || !watch.next().await {
                let warning = may_act_until.map(may_act_warning);
                return Ok(Cancellation { status: job.status, may_act_until, warning });
            }
        }
    }
}
