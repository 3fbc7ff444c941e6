//! A task's final status, which follows from those of its jobs.

use cuecast_protocol::{Text, text};

use super::{TaskRow, Tasks, store};
use crate::Result;
use crate::db::{Json, Tx};
use crate::queue::{self, JobRow};
use crate::status::{Ending, Status};

/// The job whose status is its task's. One that was cut short comes before any failure, since the task is then
/// incomplete. Among equals it is the first.
pub(crate) fn deciding_job(jobs: &[JobRow]) -> Option<&JobRow> {
    jobs.iter().min_by_key(|job| match job.status {
        Status::Cancelled => 0,
        Status::Lost => 1,
        Status::TimedOut => 2,
        Status::Failed | Status::Error => 3,
        Status::Queued | Status::Running | Status::Passed => 4,
    })
}

impl Tasks {
    /// Call it whenever a job ends. After the last, it ends the task and returns its status. The task must be locked, or
    /// two jobs that end at once would each wait for the other.
    pub(crate) async fn settle(&self, tx: &mut Tx, task: &TaskRow) -> Result<Option<Status>> {
        let jobs = queue::store::ended_jobs_of(&mut **tx, &task.id).await?;
        let Some(job) = deciding_job(&jobs) else { return Ok(None) };
        let (mut reason, mut ending) =
            (job.reason.clone().unwrap_or_default(), job.ending.as_ref().map(|it| &it.0));
        // "No step was run" is true only of this job.
        if jobs.len() > 1 && task.started_at.is_some() && ending.is_some_and(Ending::precedes_every_step) {
            reason = text!(
                "reason-job-not-started",
                first = job.first_item,
                last = job.last_item,
                reason = reason
            );
            ending = None;
        }
        self.end(tx, task, job.status, &reason, ending).await?;
        Ok(Some(job.status))
    }

    /// Only for a task that has no job left to end.
    pub(crate) async fn end(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        status: Status,
        reason: &Text,
        ending: Option<&Ending>,
    ) -> Result<()> {
        store::end(tx, &task.id, status, reason, ending.map(Json), self.now()).await?;
        let (context, id, kind) = (self.context.clone(), task.id.clone(), task.kind);
        tx.after_commit(move || {
            tracing::info!(job = %id, %kind, %status, "job ended");
            context.metrics().note_ended_job(kind.to_string(), status.to_string());
        });
        Ok(())
    }
}
