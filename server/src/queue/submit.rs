//! Putting a job on the queue once, however often it is asked for.

use std::ops::RangeInclusive;

use cuecast_protocol::RunnerId;

use super::{Options, Queue, TaskKind, store};
use crate::accounts::Caller;
use crate::db::wakeups::{Notice, Offer, Topic};
use crate::db::{Reader, Tx};
use crate::error::checked_name;
use crate::ids::{OrgId, ProjectId, TaskId, new_ordered_id};
use crate::{Error, Result};

pub(crate) struct Submission {
    pub kind: TaskKind,
    pub project: ProjectId,
    pub name: String,
    /// The id of the case, group or plan to run.
    pub subject: Option<String>,
    pub options: Options,
    pub runner: Option<RunnerId>,
    /// Names a reserved runner, in place of `runner`.
    pub reservation: Option<String>,
    pub on_loopback: bool,
    pub timeout_ms: u32,
    pub idempotency_key: Option<String>,
    /// A keyed hash of the arguments that say what the job does.
    pub fingerprint: String,
}

pub(crate) struct Submitted {
    pub id: TaskId,
    /// An earlier call made the job.
    pub joined: bool,
}

/// `timeout_seconds` in milliseconds, if it is in range.
pub(crate) fn time_limit(seconds: u32, range: RangeInclusive<u32>) -> Result<u32> {
    if !range.contains(&seconds) {
        return Err(Error::invalid(
            "timeout_seconds",
            format!("must be from {} to {}", range.start(), range.end()),
        ));
    }
    Ok(seconds * 1000)
}

impl Queue {
    /// The job that a call repeats, if any.
    pub(crate) async fn repeated_job(
        &self,
        db: impl Reader<'_>,
        caller: &Caller,
        key: Option<&str>,
        fingerprint: &str,
    ) -> Result<Option<Submitted>> {
        let earlier = match key {
            Some(key) => {
                checked_name("idempotency_key", key)?;
                store::by_key(db, caller, key).await?
            }
            None => store::joinable(db, caller, fingerprint).await?,
        };
        match earlier {
            Some(job) if job.arguments_hash != fingerprint => Err(Error::key_reused()),
            earlier => Ok(earlier.map(|job| Submitted { id: job.id, joined: true })),
        }
    }

    async fn admit_job(&self, tx: &mut Tx, org: &OrgId) -> Result<()> {
        self.disk().ensure_room()?;
        if self.limiter().takes_known_room(org) {
            return Ok(());
        }
        self.limiter().admit_job(org, store::count_queued(&mut **tx, org).await?)
    }

    /// Calls that could be repeats of each other take turns.
    pub(crate) async fn begin_submission(&self, caller: &Caller, new: &Submission) -> Result<Tx> {
        let call = new.idempotency_key.as_ref().unwrap_or(&new.fingerprint);
        self.db().begin_for(&format!("{} {call}", caller.requester)).await
    }

    /// Finds the job that this call repeats, or inserts one. Add a new job's own rows, and then commit.
    pub(crate) async fn submit(&self, tx: &mut Tx, caller: &Caller, new: &Submission) -> Result<Submitted> {
        let key = new.idempotency_key.as_deref();
        if let Some(earlier) = self.repeated_job(&mut **tx, caller, key, &new.fingerprint).await? {
            return Ok(earlier);
        }
        let (now, pinned) = (self.now(), self.route(tx, caller, new).await?);
        self.admit_job(tx, &caller.org).await?;
        let id: TaskId = new_ordered_id(match new.kind {
            TaskKind::Run => "run",
            TaskKind::Recording => "rec",
        });
        store::insert(tx, caller, &id, new, pinned.as_ref(), now).await?;
        tx.announce(Notice::Queued(Offer {
            org_id: caller.org.clone(),
            project_id: new.project.clone(),
            pinned_runner_id: pinned,
            requester: caller.requester.clone(),
            user_id: caller.user.clone(),
        }));
        tx.announce(Topic::Queue(caller.org.clone()));
        Ok(Submitted { id, joined: false })
    }
}
