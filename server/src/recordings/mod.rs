//! Recordings: an agent's commands go to a runner, steps come back, and finishing saves them as a case.

mod calls;
mod commands;
mod finish;
mod manual;
mod relay;
mod resuming;
mod start;
mod store;

use std::sync::Arc;

use async_trait::async_trait;
use cuecast_protocol::{Effects, Failure, Step, Text, Work, text, upgrade};

pub(crate) use self::commands::{Answer, Ticket};
pub(crate) use self::finish::{Saved, Saving};
pub(crate) use self::manual::{ManualRequest, RerecordRequest};
pub(crate) use self::start::{Outset, RecordingRequest};
use crate::accounts::{Caller, Scope};
use crate::cases::Cases;
use crate::context::service;
use crate::db::{Reader, Tx};
use crate::ids::TaskId;
use crate::preparation::Preparation;
use crate::projects::references::Given;
use crate::projects::{self, Projects};
use crate::queue::{self, Assignment, Handler, JobRow, Queue};
use crate::screenshots::Screenshots;
use crate::status::{Ending, Status};
use crate::tasks::{self, TaskKind, TaskRow, Tasks};
use crate::{Error, Result};

service!(Recordings { screenshots: Arc<Screenshots>, projects: Arc<Projects>, cases: Arc<Cases>, queue: Arc<Queue>, tasks: Arc<Tasks>, preparation: Arc<Preparation>,  });

const OPEN_SEQUENCE: u32 = 1;

impl Recordings {
    /// Opens a transaction, and reads the recording as it stands within it.
    async fn edit_recording(&self, caller: &Caller, id: &TaskId) -> Result<(Tx, TaskRow)> {
        self.tasks.task(caller, Scope::RunCreate, TaskKind::Recording, id).await?;
        let mut tx = self.db().begin().await?;
        let task = tasks::store::reload(&mut *tx, id).await?;
        Ok((tx, task))
    }

    /// The same for a transaction that changes nothing but the recording, and so need not hold up other writers.
    async fn lock_recording(&self, caller: &Caller, id: &TaskId) -> Result<(Tx, TaskRow)> {
        self.tasks.task(caller, Scope::RunCreate, TaskKind::Recording, id).await?;
        let mut tx = self.db().begin_for(id.as_str()).await?;
        let task = tasks::store::lock(&mut tx, id).await?;
        Ok((tx, task))
    }

    /// A recording has one job, and ends with it.
    async fn end_recording(&self, tx: &mut Tx, id: &TaskId, status: Status, reason: &Text) -> Result<()> {
        for job in queue::store::jobs_of(&mut **tx, id).await? {
            self.queue.end_job(tx, &job.id, status, reason).await?;
        }
        Ok(())
    }

    async fn recorded_opening(&self, tx: &mut Tx, id: &TaskId) -> Result<Effects> {
        if let Some(sealed) = store::sealed_opening(&mut **tx, id).await? {
            return self.vault().unseal(&place("Opening", id, 0), &sealed);
        }
        // A lease outlasts a restart, so the first release may have begun it. That kept the opening in the first step.
        let Some(sealed) = store::sealed_steps(&mut **tx, id).await?.into_iter().next() else {
            return Ok(Effects::default());
        };
        let opening = upgrade::step(&mut self.vault().unseal(&place("Step", id, 0), &sealed)?);
        Ok(opening.map(serde_json::from_value).transpose()?.unwrap_or_default())
    }

    async fn recorded_steps(&self, db: impl Reader<'_>, id: &TaskId) -> Result<Vec<Step>> {
        let sealed = store::sealed_steps(db, id).await?;
        (0..)
            .zip(sealed)
            .map(|(position, step)| self.vault().unseal(&place("Step", id, position), &step))
            .collect()
    }
}

#[async_trait]
impl Handler for Recordings {
    async fn note_start(&self, tx: &mut Tx, job: &JobRow) -> Result<()> {
        tasks::store::note_start(tx, job).await.map(drop)
    }

    async fn describe(&self, job: &JobRow) -> Result<Assignment> {
        let task = tasks::store::reload(self.db().reader(), &job.task_id).await?;
        self.preparation.assignment(&task, job, Work::Recording(self.recording_work(&task).await?)).await
    }

    async fn conclude(&self, tx: &mut Tx, job: &JobRow, failure: Option<Failure>) -> Result<(Status, Text)> {
        let task = tasks::store::reload(&mut **tx, &job.task_id).await?;
        Ok(match failure {
            Some(failure) => (Status::Error, failure.message),
            None if task.options.0.manual.is_some() => (Status::Passed, text!("reason-handed-over")),
            None => (Status::Error, text!("reason-given-up")),
        })
    }

    /// Removes what only an open recording needs. A saved one has copied its steps and secrets to its case.
    async fn note_end(&self, tx: &mut Tx, job: &JobRow) -> Result<()> {
        let task = tasks::store::lock(tx, &job.task_id).await?;
        self.tasks.settle(tx, &task).await?;
        store::discard_unanswered_commands(tx, &task.id).await?;
        store::delete_steps_from(tx, &task.id, 0).await?;
        store::set_opening(tx, &task.id, None).await?;
        store::set_row_table(tx, &task.id, &Default::default()).await?;
        projects::store::delete_secrets(tx, task.id.as_str()).await.map(drop)
    }

    fn timed_out(&self, seconds: u32) -> Ending {
        Ending::RecordingTooLong { seconds }
    }
}

/// The secrets that the recording has learnt, its environment's values, and those of the case that it goes on from.
async fn given(tx: &mut Tx, task: &TaskRow) -> Result<Given> {
    let mut secrets = projects::store::secret_names(&mut **tx, task.id.as_str()).await?;
    if let Some(environment) = &task.options.0.environment {
        secrets.extend(projects::store::secret_names(&mut **tx, environment.as_str()).await?);
    }
    let given = Given { variables: task.options.0.variables.keys().cloned().collect(), secrets };
    let table = store::row_table(&mut **tx, &task.id).await?;
    resuming::add_given(tx, task, &table, given.with_columns(&table)).await
}

fn ensure_open(task: &TaskRow) -> Result<()> {
    let Some(reason) = &task.reason else { return Ok(()) };
    let status = if task.status == Status::Passed { "saved".to_owned() } else { task.status.to_string() };
    Err(Error::Conflict(
        format!("The recording has ended ({status}): {reason} Use start_recording for a new one.").into(),
    ))
}

/// What a sealed value is bound to.
pub(crate) fn place(what: &str, recording: &TaskId, number: u32) -> String {
    format!("{what} {number} of {recording}")
}
