//! Replays: asking for one, following it, and reading its report.

mod accepting;
mod following;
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
mod traffic;
mod warnings;

pub(crate) use following::RunState;
pub(crate) use history::{ListedRun, RunFilter, RunSummary};
pub(crate) use reading::Reading;
pub(crate) use report::{CaseReport, Cause, Report, StepReport, StepsOf};
pub(crate) use setting::{Setting, refuse_unsupported};
pub(crate) use store::Progress;
pub(crate) use submit::{Asked, RunRequest, Subject};
pub(crate) use traffic::Traffic;
pub(crate) use warnings::RunWarning;

use crate::accounts::{Caller, Scope};
use crate::ids::JobId;
use crate::jobs::{self, Ending, JobKind, Status};
use crate::{Result, Server};

impl Server {
    /// A run that has ended keeps its status. [`Self::await_stop`] tells what came of it.
    pub(crate) async fn cancel_run(&self, caller: &Caller, id: &JobId) -> Result<()> {
        self.job(caller, Scope::RunCreate, JobKind::Run, id).await?;
        let mut tx = self.db().begin().await?;
        let job = jobs::store::reload(&mut *tx, id).await?;
        let ending = match job.status {
            Status::Queued => Ending::CancelledInQueue { by: caller.name.clone() },
            Status::Running => Ending::CancelledUnderWay { by: caller.name.clone() },
            _ => return Ok(()),
        };
        self.stop_job(&mut tx, &job, ending).await?;
        Ok(tx.commit().await?)
    }
}
