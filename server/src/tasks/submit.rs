//! Starting a task once, however often it is asked for.

use std::ops::RangeInclusive;

use super::{Options, TaskKind, Tasks, store};
use crate::accounts::Caller;
use crate::db::{Reader, Tx};
use crate::error::checked_name;
use crate::ids::{TaskId, new_ordered_id};
use crate::queue::{NewJob, Route};
use crate::{Error, Result};

pub(crate) struct Submission {
    pub kind: TaskKind,
    pub name: String,
    /// The id of the case, group or plan to run.
    pub subject: Option<String>,
    pub options: Options,
    pub route: Route,
    /// How many of its items each of its jobs carries, in order.
    pub job_sizes: Vec<u32>,
    pub timeout_ms: u32,
    pub idempotency_key: Option<String>,
    /// A keyed hash of the arguments that say what the task does.
    pub fingerprint: String,
}

pub(crate) struct Submitted {
    pub id: TaskId,
    /// An earlier call made the task.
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

impl Tasks {
    /// The task that a call repeats, if any.
    pub(crate) async fn repeated(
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
            Some(task) if task.arguments_hash != fingerprint => Err(Error::key_reused()),
            earlier => Ok(earlier.map(|task| Submitted { id: task.id, joined: true })),
        }
    }

    /// Calls that could be repeats of each other take turns.
    pub(crate) async fn begin_submission(&self, caller: &Caller, new: &Submission) -> Result<Tx> {
        let call = new.idempotency_key.as_ref().unwrap_or(&new.fingerprint);
        self.db().begin_for(&format!("{} {call}", caller.requester)).await
    }

    /// Finds the task that this call repeats, or inserts one. Add a new task's own rows, and then commit.
    pub(crate) async fn submit(&self, tx: &mut Tx, caller: &Caller, new: &Submission) -> Result<Submitted> {
        let key = new.idempotency_key.as_deref();
        if let Some(earlier) = self.repeated(&mut **tx, caller, key, &new.fingerprint).await? {
            return Ok(earlier);
        }
        let (now, pinned) = (self.now(), self.queue.route(tx, caller, &new.route).await?);
        self.queue.admit(tx, &caller.org).await?;
        let id: TaskId = new_ordered_id(match new.kind {
            TaskKind::Run => "run",
            TaskKind::Recording => "rec",
        });
        store::insert(tx, caller, &id, new, pinned.as_ref(), now).await?;
        let mut carried = 0;
        for size in &new.job_sizes {
            let job = NewJob {
                task: &id,
                handler: new.kind.to_string(),
                items: carried + 1..=carried + size,
                project: &new.route.project,
                pinned: pinned.as_ref(),
                created_at: now,
                timeout_ms: new.timeout_ms,
                claim_restarts_limit: new.kind == TaskKind::Recording,
            };
            self.queue.enqueue(tx, caller, &job).await?;
            carried += size;
        }
        Ok(Submitted { id, joined: false })
    }
}
