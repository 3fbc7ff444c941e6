//! The agent's side of a recording: queueing a command exactly once, and waiting for its answer.

use std::time::Duration;

use axum::body::Bytes;
use cuecast_protocol::request::SentRequest;
use cuecast_protocol::{AgentAction, Command, CommandOutcome, Step, Template, TextKind};
use serde::{Deserialize, Serialize};

use super::store::{self, CommandRow};
use super::{Recordings, ensure_open, given, place, resuming};
use crate::accounts::Caller;
use crate::cases::steps::MAX_STEPS;
use crate::db::Tx;
use crate::db::wakeups::Topic;
use crate::ids::{OrgId, TaskId, new_id};
use crate::tasks::{self, TaskRow};
use crate::text::text;
use crate::{Error, Result};

/// Some clients time a call out without closing its connection. An answer that took this long may go unread.
const CLIENT_PATIENCE: Duration = Duration::from_secs(25);

/// Entitles its holder to one command's answer.
pub(crate) struct Ticket {
    pub recording: TaskId,
    pub sequence: u32,
    /// Repeats the call without acting again. The server makes one up where the agent gave none.
    pub idempotency_key: Option<String>,
    /// An earlier call queued the command.
    pub joined: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Answer {
    pub outcome: CommandOutcome,
    /// The number, counted from 1, and the sentence of each step that the command added, revised or failed to replay.
    pub steps: Vec<(u32, String)>,
    #[serde(default)]
    pub requests: Vec<SentRequest>,
}

pub(super) struct Identity {
    key: String,
    fingerprint: String,
}

impl Recordings {
    pub(crate) async fn record_actions(
        &self,
        caller: &Caller,
        id: &TaskId,
        mut actions: Vec<AgentAction>,
        key: Option<String>,
    ) -> Result<Ticket> {
        let fingerprint = self.vault().secret_fingerprint("record_actions", &(id, &actions))?;
        let (mut tx, task) = self.lock_recording(caller, id).await?;
        if let Some(CommandRow { sequence, idempotency_key, .. }) =
            repeated_command(&mut tx, id, key.as_deref(), &fingerprint).await?
        {
            tx.commit().await?;
            return Ok(Ticket { recording: id.clone(), sequence, idempotency_key, joined: true });
        }
        ensure_open(&task)?;
        ensure_not_acting(&mut tx, id).await?;
        let table = store::row_table(&mut *tx, id).await?;
        actions.iter_mut().for_each(|action| table.respell(&table, &mut action.step));
        let mut recorded = resuming::replayed_steps(&mut *tx, &task).await?;
        recorded.extend(self.recorded_steps(&mut *tx, id).await?);
        self.check_against_recorded(&mut tx, &task, &recorded, &actions).await?;
        self.expand_calls(&mut tx, &task, &recorded, &mut actions).await?;
        let identity = Identity { key: key.unwrap_or_else(|| new_id("call")), fingerprint };
        let ticket =
            self.enqueue(&mut tx, &caller.org, id, &Command::Act { actions }, Some(identity)).await?;
        tasks::store::close_to_joiners(&mut tx, id).await?;
        self.tasks.commit(tx, id).await?;
        Ok(ticket)
    }

    /// For a command that only reads the page.
    pub(crate) async fn ask_runner(
        &self,
        caller: &Caller,
        id: &TaskId,
        command: &Command,
    ) -> Result<CommandOutcome> {
        let (mut tx, task) = self.lock_recording(caller, id).await?;
        ensure_open(&task)?;
        let ticket = self.enqueue(&mut tx, &caller.org, id, command, None).await?;
        self.tasks.commit(tx, id).await?;
        let answer = self.await_answer(&ticket, None).await?;
        let stopping = || Error::Conflict("The server is shutting down. Try again shortly.".into());
        Ok(answer.ok_or_else(stopping)?.outcome)
    }

    /// Of the page as it is now. No step keeps it, so it is deleted when the recording ends.
    pub(crate) async fn screenshot(&self, caller: &Caller, id: &TaskId) -> Result<Bytes> {
        match self.ask_runner(caller, id, &Command::Screenshot).await? {
            CommandOutcome::Screenshot { id: Some(taken) } => {
                self.screenshots.screenshot_of_job(&caller.org, id, &taken).await
            }
            _ => Err(Error::Conflict(text!("recording-no-screenshot"))),
        }
    }

    /// `None` if patience runs out first. An error if the recording ends with the command unanswered.
    pub(crate) async fn await_answer(
        &self,
        ticket: &Ticket,
        patience: Option<Duration>,
    ) -> Result<Option<Answer>> {
        let (db, id, sequence) = (self.db().reader(), &ticket.recording, ticket.sequence);
        let mut watch = self.wakeups().watch(Topic::Task(id.clone()), patience);
        let heard_until = self.now() + CLIENT_PATIENCE;
        loop {
            // The task is read first: an answer that came just before its end must not be missed.
            let task = tasks::store::reload(db, id).await?;
            if let Some(sealed) = store::command(db, id, sequence).await?.and_then(|row| row.sealed_answer) {
                if self.now() < heard_until {
                    self.note_collected(ticket).await?;
                }
                return self.vault().unseal(&place("Answer", id, sequence), &sealed);
            }
            ensure_open(&task).map_err(|ended| match ticket.idempotency_key {
                Some(_) => Error::Conflict(
                    format!("{ended} Some of these actions may have been carried out.").into(),
                ),
                None => ended,
            })?;
            if !watch.next().await {
                return Ok(None);
            }
        }
    }

    async fn note_collected(&self, ticket: &Ticket) -> Result<()> {
        let mut tx = self.db().begin_for(ticket.recording.as_str()).await?;
        tasks::store::lock(&mut tx, &ticket.recording).await?;
        store::mark_collected(&mut tx, &ticket.recording, ticket.sequence).await?;
        tasks::store::close_to_joiners(&mut tx, &ticket.recording).await?;
        Ok(tx.commit().await?)
    }

    pub(super) async fn enqueue(
        &self,
        tx: &mut Tx,
        org: &OrgId,
        id: &TaskId,
        command: &Command,
        identity: Option<Identity>,
    ) -> Result<Ticket> {
        let sequence = store::next_sequence(&mut **tx, id).await?;
        let sealed_command = Some(self.vault().seal(&place("Command", id, sequence), command)?);
        let (idempotency_key, fingerprint) = identity.map(|it| (it.key, it.fingerprint)).unzip();
        let row =
            CommandRow { sequence, sealed_command, idempotency_key, fingerprint, ..CommandRow::default() };
        store::insert_command(tx, org, id, &row).await?;
        Ok(Ticket { recording: id.clone(), sequence, idempotency_key: row.idempotency_key, joined: false })
    }

    async fn check_against_recorded(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        recorded: &[Step],
        actions: &[AgentAction],
    ) -> Result<()> {
        if recorded.len() + actions.len() > MAX_STEPS {
            return Err(Error::invalid(
                "actions",
                format!("a case holds at most {MAX_STEPS} steps. Finish this one"),
            ));
        }
        let given = given(tx, task).await?;
        let steps = recorded.iter().chain(actions.iter().map(|action| &action.step));
        let Some((index, name)) = given.first_unknown(steps) else { return Ok(()) };
        let Some(index) = index.checked_sub(recorded.len()) else {
            return Err(Error::Conflict(
                format!("Recorded step {} uses {name}, which nothing defines.", index + 1).into(),
            ));
        };
        // What looks like a name may be part of a password.
        let is_typed = actions[index]
            .step
            .templates_of(TextKind::Typed)
            .iter()
            .flat_map(Template::references)
            .any(|each| each.to_string() == name);
        let name = if is_typed { "a {{name}} in the text that it types" } else { name.as_str() };
        Err(Error::invalid(format!("actions[{index}]"), text!("case-unknown-name", name = name)))
    }
}

/// With no key, a call repeats the last one until that one's answer has been handed over: its client may have given
/// up waiting just before the runner finished.
async fn repeated_command(
    tx: &mut Tx,
    id: &TaskId,
    key: Option<&str>,
    fingerprint: &str,
) -> Result<Option<CommandRow>> {
    let is_same = |row: &CommandRow| row.fingerprint.as_deref() == Some(fingerprint);
    let Some(key) = key else {
        return Ok(store::last_acting_command(&mut **tx, id)
            .await?
            .filter(|row| is_same(row) && !row.collected));
    };
    match store::command_by_key(&mut **tx, id, key).await? {
        Some(row) if !is_same(&row) => Err(Error::key_reused()),
        earlier => Ok(earlier),
    }
}

/// Whatever came next would be decided without knowing whether the earlier actions worked.
pub(super) async fn ensure_not_acting(tx: &mut Tx, id: &TaskId) -> Result<()> {
    match store::last_acting_command(&mut **tx, id).await? {
        Some(CommandRow { sealed_command: Some(_), idempotency_key: Some(key), .. }) => {
            Err(Error::Conflict(format!(
                "Earlier actions are still being carried out. Collect their result first: repeat that record_actions \
             call with idempotency_key \"{key}\"."
            ).into()))
        }
        _ => Ok(()),
    }
}
