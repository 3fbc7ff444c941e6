//! The time between a task's end on the server and its runners' word that they have stopped.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{TaskRow, Tasks, store};
use crate::db::wakeups::Topic;
use crate::ids::TaskId;
use crate::queue::{self, JobRow};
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
    /// Its runner has stopped the case, and is running clean-up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cleaning_up: bool,
    /// Says either of those in words.
    pub warning: Option<String>,
}

impl TaskRow {
    /// For a task that has ended, while a runner may not know: one that is cut off acts until its lease is over.
    pub(crate) fn may_act_until(&self, jobs: &[JobRow], now: Timestamp) -> Option<Timestamp> {
        let lease_end =
            jobs.iter().filter_map(|job| job.lease_expires_at.or(job.withdrawn_lease_until)).max();
        lease_end.filter(|end| self.status.is_final() && *end > now)
    }
}

pub(crate) fn may_act_warning(until: Timestamp) -> String {
    format!(
        "Its runner has not confirmed that it stopped, and may still be acting in the app until its lease ends at \
         {until}. Wait until then before you check the app's data or start it again."
    )
}

impl Tasks {
    pub(crate) async fn may_act_until(&self, task: &TaskRow) -> Result<Option<Timestamp>> {
        if !task.status.is_final() {
            return Ok(None);
        }
        Ok(task.may_act_until(&queue::store::jobs_of(self.db().reader(), &task.id).await?, self.now()))
    }

    /// For a caller who has just cancelled the task.
    pub(crate) async fn await_stop(&self, id: &TaskId) -> Result<Cancellation> {
        let mut watch = self.wakeups().watch(Topic::Task(id.clone()), Some(CONFIRMATION_WAIT));
        loop {
            let task = store::reload(self.db().reader(), id).await?;
            let may_act_until = self.may_act_until(&task).await?;
            if may_act_until.is_none() || !watch.next().await {
                let warning = may_act_until.map(may_act_warning);
                return Ok(Cancellation { status: task.status, may_act_until, cleaning_up: false, warning });
            }
        }
    }
}
