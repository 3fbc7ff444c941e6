//! Putting a job on the queue once, however often it is asked for.

use std::ops::RangeInclusive;

use super::{JobKind, Options, store};
use crate::accounts::Caller;
use crate::db::Tx;
use crate::ids::{JobId, ProjectId, new_id};
use crate::wakeups::Topic;
use crate::{Error, Result, Server};

const NO_RUNNER: &str = "No runner is online, so nothing was started. Check that `cuecast runner` is running, or that \
    Chrome is open with the CueCast extension enabled; that it is paired with this server's URL; and that its runner \
    token is valid and belongs to this organisation. Then try again.";

pub(crate) struct Submission {
    pub kind: JobKind,
    pub project: ProjectId,
    pub name: String,
    pub options: Options,
    pub timeout_ms: u32,
    pub idempotency_key: Option<String>,
    /// A keyed hash of the arguments that say what the job does.
    pub fingerprint: String,
}

pub(crate) struct Submitted {
    pub id: JobId,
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

impl Server {
    /// Finds the job that this call repeats, or inserts one. Add a new job's own rows, then [`Self::commit_queue`].
    pub(crate) async fn submit(&self, tx: &mut Tx, caller: &Caller, new: &Submission) -> Result<Submitted> {
        let earlier = match &new.idempotency_key {
            Some(key) => store::by_key(&mut **tx, &caller.requester, key).await?,
            None => store::joinable(&mut **tx, &caller.requester, &new.fingerprint).await?,
        };
        match earlier {
            Some(job) if job.fingerprint == new.fingerprint => {
                return Ok(Submitted { id: job.id, joined: true });
            }
            Some(_) => return Err(Error::key_reused()),
            None => {}
        }
        let now = self.now();
        if !store::any_runner_online(&mut **tx, &caller.org, now).await? {
            return Err(Error::Conflict(NO_RUNNER.into()));
        }
        let id = new_id(match new.kind {
            JobKind::Run => "run",
            JobKind::Recording => "rec",
        });
        store::insert(tx, caller, &id, new, now).await?;
        Ok(Submitted { id, joined: false })
    }

    pub(crate) async fn commit_queue(&self, tx: Tx, caller: &Caller) -> Result<()> {
        tx.commit().await?;
        self.wakeups().wake(Topic::Queue(caller.org.clone()));
        Ok(())
    }
}
