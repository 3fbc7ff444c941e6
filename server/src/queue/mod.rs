//! The queue: submission, runners, leases and time limits. What a job does is up to its [`Handler`].

mod claims;
mod ending;
mod handler;
mod leases;
mod routing;
mod runners;
pub(crate) mod stopping;
pub(crate) mod store;
mod submit;
mod sweeper;
mod uptime;

use std::collections::BTreeMap;
use std::sync::Arc;

use cuecast_protocol::Text;
use cuecast_protocol::manual::Destination;
use serde::{Deserialize, Serialize};

pub(crate) use self::ending::Ending;
pub(crate) use self::handler::Handler;
pub(crate) use self::stopping::{CONFIRMATION_WAIT, Cancellation, may_act_warning};
pub(crate) use self::store::TaskRow;
pub(crate) use self::submit::{Submission, Submitted, time_limit};
use crate::accounts::{Accounts, Caller, Scope};
use crate::cases::subject::Asked;
use crate::context::service;
use crate::db::wakeups::Topic;
use crate::db::{Tx, text_enum};
use crate::ids::{EnvironmentId, TaskId};
use crate::projects::login::Login;
use crate::status::Status;
use crate::{Error, Result};

service!(Queue { accounts: Arc<Accounts>, handlers: Arc<handler::Handlers> });

text_enum!(TaskKind { Run = "run", Recording = "recording" });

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

impl TaskRow {
    /// Whoever asked for the job, to credit with what it finds out.
    pub fn requester(&self) -> Caller {
        Caller::credited(&self.org_id, &self.requester, &self.requester_name, self.source)
    }
}

impl Queue {
    pub(crate) async fn task(
        &self,
        caller: &Caller,
        scope: Scope,
        kind: TaskKind,
        id: &TaskId,
    ) -> Result<TaskRow> {
        let job = store::task(self.db().reader(), id).await?;
        let job = job.filter(|job| job.org_id == caller.org && job.kind == kind);
        let job = job.ok_or_else(|| Error::unknown(&kind.to_string()))?;
        caller.authorise(scope, Some(&job.project_id))?;
        Ok(job)
    }

    /// The only way to a final status. A job that already has one keeps it.
    pub(crate) async fn end_job(
        &self,
        tx: &mut Tx,
        job: &TaskRow,
        status: Status,
        reason: &Text,
    ) -> Result<()> {
        if !store::end(tx, &job.id, status, reason, self.now()).await? {
            return Ok(());
        }
        self.observe_ending(tx, job, status);
        tx.announce(Topic::Task(job.id.clone()));
        job.lease_id.iter().for_each(|lease| tx.announce(Topic::Lease(lease.clone())));
        self.handler(job.kind).note_end(tx, job, status).await
    }

    fn observe_ending(&self, tx: &mut Tx, job: &TaskRow, status: Status) {
        let (context, id, kind) = (self.context.clone(), job.id.clone(), job.kind);
        tx.after_commit(move || {
            tracing::info!(job = %id, %kind, %status, "job ended");
            context.metrics().note_ended_job(kind.to_string(), status.to_string());
        });
    }

    /// Ends a job for one of the server's own reasons.
    pub(crate) async fn stop_job(&self, tx: &mut Tx, job: &TaskRow, ending: Ending) -> Result<()> {
        store::set_ending(tx, &job.id, &ending).await?;
        self.end_job(tx, job, ending.status(), &ending.text()).await
    }

    /// Commits a change to a job, and tells those who wait on it.
    pub(crate) async fn commit_job(&self, mut tx: Tx, id: &TaskId) -> Result<()> {
        tx.announce(Topic::Task(id.clone()));
        Ok(tx.commit().await?)
    }
}
