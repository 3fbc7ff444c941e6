//! The runner's side of a recording: taking commands, and answering them with steps.

use cuecast_protocol::runner::{NextCommand, NextCommandReply, NumberedCommand};
use cuecast_protocol::{CommandOutcome, CommandReply, LeaseId, PlainSecret, RecordingJob, Row, Step, text};

use super::{Answer, OPEN_SEQUENCE, Recordings, place, resuming, store};
use crate::accounts::RunnerCaller;
use crate::db::Tx;
use crate::status::Status;
use crate::tasks::{self, TaskRow};
use crate::{Error, Result, cases};

impl Recordings {
    pub(crate) async fn recording_work(&self, task: &TaskRow) -> Result<RecordingJob> {
        let recording = store::recording(self.db().reader(), &task.id).await?;
        let mut secrets = self.preparation.environment_secrets(task).await?;
        secrets.extend(self.projects.open_secrets(self.db().reader(), task.id.as_str()).await?);
        let (handover, mut variables) =
            (self.handover(task, &mut secrets).await?, task.options.0.variables.clone());
        let prelude = self.prelude(task, &mut secrets).await?;
        let (row, other_secrets) = self.first_row(task).await?;
        let row_cells = row.variables.values().cloned().collect();
        row.add_to(&mut variables, &mut secrets);
        Ok(RecordingJob {
            handover,
            prelude,
            row_cells,
            other_secrets,
            base_url: recording.base_url,
            start_url: recording.start_url,
            incognito: task.options.0.incognito,
            variables,
            secrets,
        })
    }

    /// Of the case that is being re-recorded, or else of the recording. With it come the other rows' secrets.
    async fn first_row(&self, task: &TaskRow) -> Result<(Row, Vec<PlainSecret>)> {
        let db = self.db().reader();
        let (owner, table) = match task.options.0.manual.as_ref().and_then(|it| it.rerecording.as_ref()) {
            Some(edit) => {
                (edit.case_id.as_str(), cases::store::row_table(db, &edit.case_id, edit.revision).await?)
            }
            None => (task.id.as_str(), store::row_table(db, &task.id).await?),
        };
        if table.is_empty() {
            return Ok(Default::default());
        }
        let columns = self.cases.secret_columns(db, owner).await?;
        let others = (2..=table.rows.len() as u32).flat_map(|number| columns.row(&table, number));
        Ok((columns.row(&table, 1)?, others.flat_map(|row| row.secrets).map(|secret| secret.value).collect()))
    }

    pub(crate) async fn next_command(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        poll: &NextCommand,
    ) -> Result<NextCommandReply> {
        let db = self.db().reader();
        let job = self.queue.leased(db, caller, lease).await?;
        let mut watch = self.queue.poll_job(&job, poll.wait_ms);
        loop {
            let stop = tasks::store::reload(db, &job.task_id).await?.status.stop_reason();
            if let Some(row) = store::unanswered_command(db, &job.task_id, poll.after).await?
                && let Some(sealed) = &row.sealed_command
            {
                let command = self.vault().unseal(&place("Command", &job.task_id, row.sequence), sealed)?;
                return Ok(NextCommandReply {
                    command: Some(NumberedCommand { sequence: row.sequence, command }),
                    stop,
                });
            }
            if stop.is_some() || !watch.next().await {
                return Ok(NextCommandReply { command: None, stop });
            }
        }
    }

    pub(crate) async fn answer_command(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        sequence: u32,
        reply: CommandReply,
    ) -> Result<()> {
        let (mut tx, job, task) = self.tasks.edit_leased(caller, lease).await?;
        let command = store::command(&mut *tx, &task.id, sequence).await?;
        let command = command.ok_or_else(|| Error::invalid("sequence", "is not a command of this job"))?;
        // Answered before, or the recording has ended and keeps nothing more.
        if command.sealed_command.is_none() {
            return Ok(tx.commit().await?);
        }
        self.keep_steps(&mut tx, &task, &reply).await?;
        let (first, mut steps): (u32, Vec<Step>) = match &reply.outcome {
            CommandOutcome::NeedsAttention { failure, .. } if sequence == OPEN_SEQUENCE => {
                let reason = text!("reason-start-page", failure = &failure.message);
                self.queue.end_job(&mut tx, &job.id, Status::after(failure.kind), &reason).await?;
                return self.tasks.commit(tx, &task.id).await;
            }
            CommandOutcome::ReplayFailed { step: Some(number), .. } => {
                let replayed = resuming::replayed_steps(&mut *tx, &task).await?.into_iter();
                (*number, replayed.skip((*number as usize).saturating_sub(1)).take(1).collect())
            }
            _ => (task.options.0.replayed() + reply.first_step + 1, reply.steps),
        };
        cases::flows::show_names(&mut *tx, &task.project_id, &mut steps).await?;
        let steps = (first..).zip(steps.iter().map(|step| step.action.to_string())).collect();
        let answer = Answer { outcome: reply.outcome, steps, requests: reply.requests };
        let sealed = self.vault().seal(&place("Answer", &task.id, sequence), &answer)?;
        store::answer_command(&mut tx, &task.id, sequence, &sealed).await?;
        if let CommandOutcome::ReplayFailed { step, failure, .. } = answer.outcome {
            let reason = match step {
                Some(step) => text!("reason-replay-failed", step = step, failure = failure.message),
                None => text!("reason-start-page", failure = failure.message),
            };
            self.queue.end_job(&mut tx, &job.id, Status::after(failure.kind), &reason).await?;
        }
        self.tasks.commit(tx, &task.id).await
    }

    async fn keep_steps(&self, tx: &mut Tx, task: &TaskRow, reply: &CommandReply) -> Result<()> {
        if reply.first_step > store::step_count(&mut **tx, &task.id).await? {
            return Err(Error::invalid("first_step", "leaves a gap after the steps recorded so far"));
        }
        let opening = self.vault().seal(&place("Opening", &task.id, 0), &reply.opening)?;
        store::set_opening(tx, &task.id, Some(opening)).await?;
        store::delete_steps_from(tx, &task.id, reply.first_step).await?;
        for (position, step) in (reply.first_step..).zip(&reply.steps) {
            let sealed = self.vault().seal(&place("Step", &task.id, position), step)?;
            store::insert_step(tx, &task.org_id, &task.id, position, &sealed).await?;
        }
        self.projects.seal_secrets(tx, &task.org_id, task.id.as_str(), &reply.secrets).await
    }
}
