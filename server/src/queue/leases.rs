//! A runner's hold on a job: keeping it and giving it back.

use std::time::Duration;

use cuecast_protocol::runner::{Finish, Heartbeat, MAX_WAIT_MS};
use cuecast_protocol::{CLEANUP_LIMIT_MS, LeaseId, text};

use super::runners::ONLINE_GRACE;
use super::{JobRow, Queue, store};
use crate::accounts::RunnerCaller;
use crate::db::wakeups::{Topic, Watch};
use crate::db::{Reader, Tx};
use crate::status::Status;
use crate::{Error, Result, Timestamp};

/// A lease is stored as this much longer, so that the heartbeat which follows a claim at once has nothing to write.
const LEASE_SURPLUS: Duration = Duration::from_millis(900);
const HEARTBEAT_RECHECK: Duration = Duration::from_secs(5);

pub(super) fn poll_time(wait_ms: u32) -> Duration {
    Duration::from_millis(wait_ms.min(MAX_WAIT_MS).into())
}

fn stale_lease() -> Error {
    Error::Conflict("This lease is no longer held. Stop acting on its job, and claim another.".into())
}

impl JobRow {
    /// How much longer the runner of a job that was stopped may act, to clean up.
    pub(crate) fn cleanup_ms(&self, now: Timestamp) -> u32 {
        let is_allowed = self.ending.as_ref().is_some_and(|ending| ending.0.allows_cleanup())
            && self.lease_expires_at.is_some_and(|expiry| expiry > now);
        let limit = Duration::from_millis(CLEANUP_LIMIT_MS.into());
        let end = self.finished_at.filter(|_| is_allowed).map(|stopped_at| stopped_at + limit);
        end.map_or(0, |end| end.millis_since(now) as u32)
    }
}

impl Queue {
    pub(super) fn lease_expiry(&self) -> Timestamp {
        self.now() + self.lease_ttl() + LEASE_SURPLUS
    }

    /// The job under a lease that still holds. It may have been stopped: its last results are still welcome.
    pub(crate) async fn leased(
        &self,
        db: impl Reader<'_>,
        caller: &RunnerCaller,
        lease: &LeaseId,
    ) -> Result<JobRow> {
        let job = store::by_lease(db, &caller.org, lease).await?;
        job.filter(|job| self.lease_holds(job)).ok_or_else(stale_lease)
    }

    /// Opens a transaction in which the job under a lease that still holds is locked.
    pub(crate) async fn edit_leased(&self, caller: &RunnerCaller, lease: &LeaseId) -> Result<(Tx, JobRow)> {
        let mut tx = self.db().begin_for(lease.as_str()).await?;
        let job = store::lock_by_lease(&mut tx, &caller.org, lease).await?;
        Ok((tx, job.filter(|job| self.lease_holds(job)).ok_or_else(stale_lease)?))
    }

    fn lease_holds(&self, job: &JobRow) -> bool {
        job.status != Status::Lost && job.lease_expires_at.is_some_and(|expiry| expiry > self.now())
    }

    pub(crate) fn poll_job(&self, job: &JobRow, wait_ms: u32) -> Watch {
        self.wakeups().watch(Topic::Task(job.task_id.clone()), Some(poll_time(wait_ms)))
    }

    pub(crate) async fn heartbeat(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        wait_ms: u32,
    ) -> Result<Heartbeat> {
        let watch = self.wakeups().watch(Topic::Lease(lease.clone()), Some(poll_time(wait_ms)));
        let (mut watch, promised) =
            (watch.rechecking_every(HEARTBEAT_RECHECK), self.now() + self.lease_ttl());
        let mut job = self.leased(self.db().reader(), caller, lease).await?;
        if job.lease_expires_at < Some(promised) {
            let (mut tx, job) = self.edit_leased(caller, lease).await?;
            store::set_lease_expiry(&mut tx, &job.id, Some(self.lease_expiry())).await?;
            tx.commit().await?;
        }
        while !job.status.is_final() && watch.next().await {
            job = store::reload(self.db().reader(), &job.id).await?;
        }
        Ok(Heartbeat { stop: job.status.stop_reason(), cleanup_ms: job.cleanup_ms(self.now()) })
    }

    /// Someone at the runner's browser pressed Stop.
    pub(crate) async fn stop_lease(&self, caller: &RunnerCaller, lease: &LeaseId) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let job = self.leased(&mut *tx, caller, lease).await?;
        let runner = job.runner_id.as_ref().ok_or_else(stale_lease)?;
        let runner = store::runners::standing(&mut *tx, caller, runner).await?.ok_or_else(stale_lease)?;
        let reason = text!("reason-stopped-in-panel", runner = runner.name);
        self.end_job(&mut tx, &job.id, Status::Cancelled, &reason).await?;
        Ok(tx.commit().await?)
    }

    pub(crate) async fn finish_lease(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        finish: Finish,
    ) -> Result<()> {
        let mut tx = self.db().begin_for(lease.as_str()).await?;
        let job = store::lock_by_lease(&mut tx, &caller.org, lease).await?.ok_or_else(stale_lease)?;
        let is_repeat = job.lease_expires_at.is_none();
        if is_repeat {
            return Ok(tx.commit().await?);
        }
        if !self.lease_holds(&job) {
            return Err(stale_lease());
        }
        if !job.status.is_final() {
            let handler = self.handler(&job);
            // The runner keeps the time limit too, and can get here before the sweeper.
            let is_late =
                job.is_out_of_time(self.now()) && !handler.has_only_cleanup_left(&mut tx, &job).await?;
            let ending = handler.conclude(&mut tx, &job, finish.failure).await?;
            match ending {
                (Status::Error, _) if is_late => {
                    self.stop_job(&mut tx, &job.id, self.timed_out(&job)).await?;
                }
                (status, reason) => self.end_job(&mut tx, &job.id, status, &reason).await?,
            }
        }
        store::set_lease_expiry(&mut tx, &job.id, None).await?;
        if let Some(runner) = &job.runner_id {
            store::runners::set_online_until(&mut tx, caller, runner, self.now() + ONLINE_GRACE).await?;
        }
        tx.announce(Topic::Task(job.task_id));
        Ok(tx.commit().await?)
    }
}
