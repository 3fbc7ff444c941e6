//! Replays: asking for one, following it, and reading its report.

mod accepting;
pub(crate) mod cleanup;
pub(crate) mod folding;
pub(crate) mod following;
mod history;
mod items;
mod learning;
mod links;
mod outcome;
pub(crate) mod overview;
mod proposed;
mod reading;
mod repairs;
mod report;
pub(crate) mod request;
mod results;
pub(crate) mod store;
mod submit;
pub(crate) mod summary;
mod traffic;
mod verifying;
mod warnings;

use std::sync::Arc;

use async_trait::async_trait;
use cuecast_protocol::{Failure, RunJob, Text, Work};

pub(crate) use self::following::{RunState, RunView};
pub(crate) use self::history::{ListedRun, RunFilter, RunSummary};
pub(crate) use self::items::Item;
pub(crate) use self::reading::Reading;
pub(crate) use self::report::{CaseReport, Cause, Report, StepReport, StepsOf};
pub(crate) use self::request::RunRequest;
pub(crate) use self::results::Discoveries;
pub(crate) use self::store::Progress;
pub(crate) use self::warnings::RunWarning;
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::cases::Cases;
use crate::context::service;
use crate::db::Tx;
use crate::ids::TaskId;
use crate::preparation::Preparation;
use crate::projects::Projects;
use crate::queue::{self, Assignment, Handler, JobRow, Queue};
use crate::screenshots::Screenshots;
use crate::status::{Ending, Status};
use crate::tasks::{self, Options, TaskKind, Tasks};

service!(Runs { screenshots: Arc<Screenshots>, projects: Arc<Projects>, cases: Arc<Cases>, queue: Arc<Queue>, tasks: Arc<Tasks>, preparation: Arc<Preparation>, traffic: Arc<traffic::Traffic> });

impl Runs {
    /// A run that has ended keeps its status. [`Self::await_stop`] tells what came of it.
    pub(crate) async fn cancel_run(&self, caller: &Caller, id: &TaskId) -> Result<()> {
        self.tasks.task(caller, Scope::RunCreate, TaskKind::Run, id).await?;
        let mut tx = self.db().begin().await?;
        let task = tasks::store::reload(&mut *tx, id).await?;
        let ending = match task.status {
            Status::Queued => Ending::CancelledInQueue { by: caller.name.clone() },
            Status::Running => Ending::CancelledUnderWay { by: caller.name.clone() },
            _ => return Ok(()),
        };
        for job in queue::store::jobs_of(&mut *tx, id).await? {
            self.queue.stop_job(&mut tx, &job.id, ending.clone()).await?;
        }
        Ok(tx.commit().await?)
    }
}

#[async_trait]
impl Handler for Runs {
    async fn note_start(&self, tx: &mut Tx, job: &JobRow) -> Result<()> {
        tasks::store::note_start(tx, job).await.map(drop)
    }

    async fn describe(&self, job: &JobRow) -> Result<Assignment> {
        let task = tasks::store::reload(self.db().reader(), &job.task_id).await?;
        let Options { stop_on_failure, map, setup_items, cleanup_items, .. } = task.options.0;
        let setup_slots = (job.first_item..=job.last_item).filter(|item| *item <= setup_items).count();
        let is_cleanup = |item: &u32| item + cleanup_items > task.cases_total;
        let cleanup_slots = (job.first_item..=job.last_item).filter(is_cleanup).count();
        let cases = self.preparation.cases_to_replay(&task, job).await?;
        self.preparation
            .assignment(
                &task,
                job,
                Work::Run(RunJob { cases, setup_slots, cleanup_slots, stop_on_failure, map }),
            )
            .await
    }

    async fn conclude(&self, tx: &mut Tx, job: &JobRow, failure: Option<Failure>) -> Result<(Status, Text)> {
        self.conclude_job(tx, job, failure).await
    }

    async fn note_end(&self, tx: &mut Tx, job: &JobRow) -> Result<()> {
        self.note_end_of_job(tx, job).await
    }

    async fn has_only_cleanup_left(&self, tx: &mut Tx, job: &JobRow) -> Result<bool> {
        cleanup::is_all_that_is_left(tx, job).await
    }

    fn timed_out(&self, seconds: u32) -> Ending {
        Ending::RunTooLong { seconds }
    }
}
