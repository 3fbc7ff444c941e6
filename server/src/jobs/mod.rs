//! The queue that runs and recordings share: submission, runners, leases and time limits.

mod claims;
mod ending;
mod leases;
mod routing;
mod runners;
#[cfg(test)]
mod simulation;
mod stopping;
pub(crate) mod store;
mod submit;
mod sweeper;
mod uptime;

use std::collections::BTreeMap;

use cuecast_protocol::FailureKind;
use cuecast_protocol::manual::Destination;
use cuecast_protocol::runner::StopReason;
use serde::{Deserialize, Serialize};

pub(crate) use ending::Ending;
pub(crate) use stopping::{CONFIRMATION_WAIT, Cancellation, may_act_warning};
pub(crate) use store::JobRow;
pub(crate) use submit::{Submission, Submitted, time_limit};

use crate::accounts::{Caller, Scope};
use crate::assets::login::Login;
use crate::db::{Tx, text_enum};
use crate::ids::{EnvironmentId, JobId};
use crate::runs::Asked;
use crate::wakeups::Topic;
use crate::{Error, Result, Server, recordings};

text_enum!(JobKind { Run = "run", Recording = "recording" });

text_enum!(Status {
    Queued = "queued",
    Running = "running",
    /// For a recording: it was saved.
    Passed = "passed",
    Failed = "failed",
    Error = "error",
    Cancelled = "cancelled",
    TimedOut = "timed_out",
    Lost = "lost",
});

/// Where a job departs from its project's settings and its cases. It is settled at submission.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub base_url: Option<String>,
    pub healing: Option<bool>,
    pub incognito: bool,
    /// Its secrets are read when the job is claimed.
    pub environment: Option<EnvironmentId>,
    pub variables: BTreeMap<String, String>,
    pub login: Option<Login>,
    pub stop_on_failure: bool,
    pub map: bool,
    /// A run's, for running it again.
    pub asked: Option<Asked>,
    /// The recording is a person's, and the job only prepares its window.
    pub by_hand: Option<Destination>,
}

impl Status {
    pub fn after(failure: FailureKind) -> Self {
        if failure.blames_the_runner() { Self::Error } else { Self::Failed }
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    /// What to tell a runner that still holds the job.
    pub fn stop_reason(self) -> Option<StopReason> {
        match self {
            Self::Queued | Self::Running => None,
            Self::Passed => Some(StopReason::Finished),
            Self::TimedOut => Some(StopReason::TimedOut),
            Self::Failed | Self::Error | Self::Cancelled | Self::Lost => Some(StopReason::Cancelled),
        }
    }
}

impl Server {
    pub(crate) async fn job(
        &self,
        caller: &Caller,
        scope: Scope,
        kind: JobKind,
        id: &JobId,
    ) -> Result<JobRow> {
        let job = store::job(self.db().reader(), id).await?;
        let job = job.filter(|job| job.org_id == caller.org && job.kind == kind);
        let job = job.ok_or_else(|| Error::unknown(&kind.to_string()))?;
        caller.authorise(scope, Some(&job.project_id))?;
        Ok(job)
    }

    /// The only way to a final status. A job that already has one keeps it.
    pub(crate) async fn end_job(
        &self,
        tx: &mut Tx,
        job: &JobRow,
        status: Status,
        reason: &str,
    ) -> Result<()> {
        if !store::end(tx, &job.id, status, reason, self.now()).await? {
            return Ok(());
        }
        self.observe_ending(tx, job, status);
        tx.announce(Topic::Job(job.id.clone()));
        job.lease_id.iter().for_each(|lease| tx.announce(Topic::Lease(lease.clone())));
        match job.kind {
            JobKind::Recording => recordings::discard_drafts(tx, &job.id).await,
            JobKind::Run => self.note_end_of_run(tx, job, status).await,
        }
    }

    /// Ends a job for one of the server's own reasons.
    pub(crate) async fn stop_job(&self, tx: &mut Tx, job: &JobRow, ending: Ending) -> Result<()> {
        store::set_ending(tx, &job.id, &ending).await?;
        self.end_job(tx, job, ending.status(), &ending.text().to_string()).await
    }

    /// Commits a change to a job, and tells those who wait on it.
    pub(crate) async fn commit_job(&self, mut tx: Tx, id: &JobId) -> Result<()> {
        tx.announce(Topic::Job(id.clone()));
        Ok(tx.commit().await?)
    }
}
