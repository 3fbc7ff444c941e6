//! Replays: asking for one, following it, and reading its report.

mod accepting;
mod history;
mod learning;
mod links;
mod outcome;
pub(crate) mod overview;
mod reading;
pub(crate) mod repairs;
mod report;
mod results;
mod setting;
pub(crate) mod store;
mod submit;
pub(crate) mod summary;
mod warnings;

use std::time::Duration;

pub(crate) use history::{ListedRun, RunFilter, RunSummary};
pub(crate) use reading::Reading;
pub(crate) use report::{CaseReport, Cause, Report, StepReport};
pub(crate) use setting::{Setting, refuse_unsupported};
pub(crate) use store::Progress;
pub(crate) use submit::{Asked, RunRequest, Subject};
pub(crate) use warnings::RunWarning;

use crate::accounts::{Caller, Scope};
use crate::ids::JobId;
use crate::jobs::{self, Ending, JobKind, JobRow, Status};
use crate::wakeups::{Topic, Watch};
use crate::{Result, Server};

pub(crate) struct RunState {
    pub job: JobRow,
    pub progress: Progress,
}

/// Follows one run for a caller who may see it.
pub(crate) struct Follower<'a> {
    server: &'a Server,
    run: JobId,
    watch: Watch,
    /// As it was read when the caller was let in, until that has been given out.
    first: Option<JobRow>,
}

impl Server {
    /// Returns the final status, which is not `cancelled` if the run had already ended.
    pub(crate) async fn cancel_run(&self, caller: &Caller, id: &JobId) -> Result<Status> {
        self.job(caller, Scope::RunCreate, JobKind::Run, id).await?;
        let mut tx = self.db().begin().await?;
        let job = jobs::store::reload(&mut *tx, id).await?;
        let ending = match job.status {
            Status::Queued => Ending::CancelledInQueue { by: caller.name.clone() },
            Status::Running => Ending::CancelledUnderWay { by: caller.name.clone() },
            ended => return Ok(ended),
        };
        self.stop_job(&mut tx, &job, ending).await?;
        tx.commit().await?;
        Ok(Status::Cancelled)
    }

    /// `patience` of `None` follows the run to its end, which its time limit bounds.
    pub(crate) async fn follow_run(
        &self,
        caller: &Caller,
        id: &JobId,
        patience: Option<Duration>,
    ) -> Result<Follower<'_>> {
        let watch = self.wakeups().watch(Topic::Job(id.clone()), patience);
        let first = Some(self.job(caller, Scope::RunRead, JobKind::Run, id).await?);
        Ok(Follower { server: self, run: id.clone(), watch, first })
    }
}

impl Follower<'_> {
    pub async fn state(&mut self) -> Result<RunState> {
        let db = self.server.db().reader();
        let job = match self.first.take() {
            Some(job) => job,
            None => jobs::store::reload(db, &self.run).await?,
        };
        Ok(RunState { job, progress: store::progress(db, &self.run).await? })
    }

    /// False once there is no more time to wait.
    pub async fn changed(&mut self) -> bool {
        self.watch.next().await
    }
}
