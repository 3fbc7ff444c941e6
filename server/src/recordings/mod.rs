//! Recordings: an agent's commands go to a runner, steps come back, and finishing saves them as a case.

mod commands;
mod finish;
mod manual;
mod relay;
pub(crate) mod semantic;
mod start;
mod store;

use cuecast_protocol::{Failure, Step};

pub(crate) use commands::{Answer, Ticket};
pub(crate) use manual::{ManualRequest, MendRequest};
pub(crate) use start::RecordingRequest;

use crate::accounts::{Caller, Scope};
use crate::assets::references::Given;
use crate::db::{Reader, Tx};
use crate::ids::JobId;
use crate::jobs::{self, JobKind, JobRow, Status};
use crate::{Error, Result, Server, assets};

const OPEN_SEQUENCE: u32 = 1;

impl Server {
    /// Opens a transaction, and reads the recording's job as it stands within it.
    async fn edit_recording(&self, caller: &Caller, id: &JobId) -> Result<(Tx, JobRow)> {
        self.job(caller, Scope::RunCreate, JobKind::Recording, id).await?;
        let mut tx = self.db().begin().await?;
        let job = jobs::store::reload(&mut *tx, id).await?;
        Ok((tx, job))
    }

    /// The same for a transaction that changes nothing but the recording, and so need not hold up other writers.
    async fn lock_recording(&self, caller: &Caller, id: &JobId) -> Result<(Tx, JobRow)> {
        self.job(caller, Scope::RunCreate, JobKind::Recording, id).await?;
        let mut tx = self.db().begin_for(id.as_str()).await?;
        let job = jobs::store::lock(&mut tx, id).await?;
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

/// The secrets that the recording has learnt, and its environment's values.
async fn given(tx: &mut Tx, job: &JobRow) -> Result<Given> {
    let mut secrets = assets::store::secret_names(&mut **tx, job.id.as_str()).await?;
    if let Some(environment) = &job.options.0.environment {
        secrets.extend(assets::store::secret_names(&mut **tx, environment.as_str()).await?);
    }
    Ok(Given { variables: job.options.0.variables.keys().cloned().collect(), secrets })
}

/// How a recording ends when it is the runner that ends it.
pub(crate) fn ending(job: &JobRow, failure: Option<&Failure>) -> (Status, String) {
    if job.options.0.by_hand.is_some() && failure.is_none() {
        return (Status::Passed, "Its window was handed over to the browser's user.".into());
    }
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
    Err(Error::Conflict(
        format!("The recording has ended ({status}): {reason} Use start_recording for a new one.").into(),
    ))
}

/// What a sealed value is bound to.
pub(crate) fn place(what: &str, recording: &JobId, number: u32) -> String {
    format!("{what} {number} of {recording}")
}
