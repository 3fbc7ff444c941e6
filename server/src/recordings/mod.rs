//! Recordings: an agent's commands go to a runner, steps come back, and finishing saves them as a case.

mod commands;
mod finish;
mod relay;
pub(crate) mod semantic;
mod store;

use cuecast_protocol::{Command, Failure, Step, Template};
use url::Position;

pub(crate) use commands::{Answer, Ticket};

use crate::accounts::{Caller, Scope};
use crate::db::{Reader, Tx};
use crate::error::checked_name;
use crate::ids::{JobId, ProjectId};
use crate::jobs::{self, JobKind, JobRow, Options, Status, Submission};
use crate::{Error, Result, Server, assets};

const DEFAULT_SECONDS: u32 = 900;
const OPEN_SEQUENCE: u32 = 1;

pub(crate) struct RecordingRequest {
    pub project_id: Option<ProjectId>,
    pub name: String,
    pub start_url: String,
    pub incognito: bool,
    pub timeout_seconds: Option<u32>,
    pub idempotency_key: Option<String>,
}

impl Server {
    /// Queues the recording. The ticket is for the command that opens its page.
    pub(crate) async fn start_recording(&self, caller: &Caller, request: RecordingRequest) -> Result<Ticket> {
        let project = match &request.project_id {
            Some(id) => self.project(caller, Scope::RunCreate, id).await?,
            None => self.only_project(caller, Scope::RunCreate).await?,
        };
        let name = checked_name("name", &request.name)?;
        let url = self.checked_url(caller, &project.settings.0, "start_url", &request.start_url)?;
        let timeout_ms = jobs::time_limit(request.timeout_seconds.unwrap_or(DEFAULT_SECONDS), 300..=3600)?;
        let options = Options { incognito: request.incognito, ..Options::default() };
        let arguments = (&project.id, &name, url.as_str(), timeout_ms, &options);
        let submission = Submission {
            kind: JobKind::Recording,
            fingerprint: self.vault().sign("start_recording", &arguments)?,
            project: project.id,
            name,
            options,
            timeout_ms,
            idempotency_key: request.idempotency_key,
        };

        let mut tx = self.db().begin().await?;
        let job = self.submit(&mut tx, caller, &submission).await?;
        if !job.joined {
            let base_url = url.origin().ascii_serialization();
            // The runner reads it as a template, and braces in an address are only text.
            let start_url = Template::literal(&url[Position::BeforePath..]).source().to_owned();
            let recording = store::Recording { base_url, start_url, case_id: None };
            store::insert(&mut tx, &caller.org, &job.id, &recording).await?;
            self.enqueue(&mut tx, &caller.org, &job.id, &Command::Open, None).await?;
        }
        self.commit_queue(tx, caller).await?;
        Ok(Ticket { recording: job.id, sequence: OPEN_SEQUENCE, idempotency_key: None, joined: job.joined })
    }

    /// Opens a transaction, and reads the recording's job as it stands within it.
    async fn edit_recording(&self, caller: &Caller, id: &JobId) -> Result<(Tx, JobRow)> {
        self.job(caller, Scope::RunCreate, JobKind::Recording, id).await?;
        let mut tx = self.db().begin().await?;
        let job = jobs::store::reload(&mut *tx, id).await?;
        Ok((tx, job))
    }

    async fn recorded_steps(&self, db: impl Reader<'_>, id: &JobId) -> Result<Vec<Step>> {
        let sealed = store::sealed_steps(db, id).await?;
        (0..)
            .zip(sealed)
            .map(|(position, step)| self.vault().unseal(&place("Step", id, position), &step))
            .collect()
    }
}

/// How a recording ends when it is the runner that ends it.
pub(crate) fn ending(failure: Option<&Failure>) -> (Status, String) {
    let reason =
        failure.map_or("The runner gave the recording up. Check its log.", |failure| &failure.message);
    (Status::Error, reason.to_owned())
}

/// Removes what only an open recording needs. A saved one has copied its steps and secrets to its case.
pub(crate) async fn discard_drafts(tx: &mut Tx, id: &JobId) -> Result<()> {
    store::discard_unanswered_commands(tx, id).await?;
    store::delete_steps_from(tx, id, 0).await?;
    assets::store::delete_secrets(tx, id.as_str()).await?;
    Ok(())
}

fn ensure_open(job: &JobRow) -> Result<()> {
    let Some(reason) = &job.reason else { return Ok(()) };
    let status = if job.status == Status::Passed { "saved".to_owned() } else { job.status.to_string() };
    Err(Error::Conflict(format!(
        "The recording has ended ({status}): {reason} Use start_recording for a new one."
    )))
}

/// What a sealed value is bound to.
fn place(what: &str, recording: &JobId, number: u32) -> String {
    format!("{what} {number} of {recording}")
}
