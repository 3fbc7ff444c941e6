//! A runner's hold on a job: taking it, keeping it and giving it back.

use std::time::Duration;

use cuecast_protocol::runner::{Claim, Claimed, Finish, Heartbeat, Lease, MAX_WAIT_MS};
use cuecast_protocol::{Job, LeaseId, Work};

use super::runners::ONLINE_GRACE;
use super::{Ending, JobKind, JobRow, Status, store};
use crate::accounts::RunnerCaller;
use crate::db::Reader;
use crate::error::checked_name;
use crate::ids::new_id;
use crate::wakeups::{Topic, Watch};
use crate::{Error, Result, Server, assets, recordings};

/// Outlasts one held heartbeat by enough for a server restart.
const LEASE_TTL: Duration = Duration::from_secs(45);

fn poll_time(wait_ms: u32) -> Duration {
    Duration::from_millis(wait_ms.min(MAX_WAIT_MS).into())
}

fn stale_lease() -> Error {
    Error::Conflict("This lease is no longer held. Stop acting on its job, and claim another.".into())
}

impl Server {
    pub(crate) async fn claim(&self, caller: &RunnerCaller, claim: &Claim) -> Result<Claimed> {
        checked_name("claim_id", &claim.claim_id)?;
        let wait = poll_time(claim.wait_ms);
        let mut watch = self.wakeups().watch(Topic::Queue(caller.org.clone()), Some(wait));
        let presence = self.begin_poll(caller, &claim.runner_id, wait).await?;
        loop {
            let lease = self.try_claim(caller, claim).await?;
            if lease.is_some() || self.is_unpaired(caller, claim).await? || !watch.next().await {
                presence.answered();
                return Ok(Claimed { lease });
            }
        }
    }

    /// A browser's poll ends with its pairing, so that it shows that at once, or takes up its next one.
    async fn is_unpaired(&self, caller: &RunnerCaller, claim: &Claim) -> Result<bool> {
        let standing = store::runners::standing(self.db().reader(), caller, &claim.runner_id);
        Ok(caller.owner.is_some() && standing.await?.is_none())
    }

    async fn try_claim(&self, caller: &RunnerCaller, claim: &Claim) -> Result<Option<Lease>> {
        let mut tx = self.db().begin().await?;
        let now = self.now();
        let job = match store::reclaim(&mut tx, claim, now, now + LEASE_TTL).await? {
            Some(job) => Some(job),
            None => store::claim(&mut tx, caller, claim, &new_id("lease"), now, now + LEASE_TTL).await?,
        };
        tx.commit().await?;
        let Some(row) = job else { return Ok(None) };
        self.wakeups().wake(Topic::Job(row.id.clone()));
        let job = match self.describe_job(&row).await {
            Ok(job) => job,
            Err(error) => return self.abandon(&row, &error).await.map(|()| None),
        };
        let (name, requester) = (row.name, row.requester_name);
        Ok(row.lease_id.map(|id| Lease { id, ttl_ms: LEASE_TTL.as_millis() as u32, name, requester, job }))
    }

    /// Ends a job that cannot be handed over. Otherwise its runner would ask for it again and again.
    async fn abandon(&self, job: &JobRow, error: &Error) -> Result<()> {
        let mut tx = self.db().begin().await?;
        self.stop_job(&mut tx, job, Ending::Unreadable { problem: error.public_message() }).await?;
        store::set_lease_expiry(&mut tx, &job.id, None).await?;
        self.commit_job(tx, &job.id).await
    }

    async fn describe_job(&self, job: &JobRow) -> Result<Job> {
        let project = assets::store::project(self.db().reader(), &job.org_id, &job.project_id).await?;
        let mut settings = project.ok_or_else(|| Error::unknown("project"))?.settings.0;
        settings.healing &= job.options.0.healing.unwrap_or(true);
        let work = match job.kind {
            JobKind::Run => Work::Run(self.run_work(job).await?),
            JobKind::Recording => Work::Recording(self.recording_work(job).await?),
        };
        let login = self.login_work(job).await?.map(Box::new);
        Ok(Job { time_left_ms: job.deadline_at.millis_since(self.now()), settings, login, work })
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

    fn lease_holds(&self, job: &JobRow) -> bool {
        job.status != Status::Lost && job.lease_expires_at.is_some_and(|expiry| expiry > self.now())
    }

    pub(crate) fn poll_job(&self, job: &JobRow, wait_ms: u32) -> Watch {
        self.wakeups().watch(Topic::Job(job.id.clone()), Some(poll_time(wait_ms)))
    }

    pub(crate) async fn heartbeat(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        wait_ms: u32,
    ) -> Result<Heartbeat> {
        let mut tx = self.db().begin().await?;
        let job = self.leased(&mut *tx, caller, lease).await?;
        store::set_lease_expiry(&mut tx, &job.id, Some(self.now() + LEASE_TTL)).await?;
        tx.commit().await?;

        let mut watch = self.poll_job(&job, wait_ms);
        loop {
            let stop = store::reload(self.db().reader(), &job.id).await?.status.stop_reason();
            if stop.is_some() || !watch.next().await {
                return Ok(Heartbeat { stop });
            }
        }
    }

    /// Someone at the runner's browser pressed Stop.
    pub(crate) async fn stop_lease(&self, caller: &RunnerCaller, lease: &LeaseId) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let job = self.leased(&mut *tx, caller, lease).await?;
        let runner = job.runner_id.as_ref().ok_or_else(stale_lease)?;
        let runner = store::runners::standing(&mut *tx, caller, runner).await?.ok_or_else(stale_lease)?;
        let reason = format!(
            "Stop was pressed in the side panel of \"{}\". What its steps did is not undone.",
            runner.name
        );
        self.end_job(&mut tx, &job, Status::Cancelled, &reason).await?;
        self.commit_job(tx, &job.id).await
    }

    pub(crate) async fn finish_lease(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        finish: Finish,
    ) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let job = store::by_lease(&mut *tx, &caller.org, lease).await?.ok_or_else(stale_lease)?;
        let is_repeat = job.lease_expires_at.is_none();
        if is_repeat {
            return Ok(());
        }
        if !self.lease_holds(&job) {
            return Err(stale_lease());
        }
        if !job.status.is_final() {
            let ending = match job.kind {
                JobKind::Run => self.conclude_run(&mut tx, &job, finish.failure).await?,
                JobKind::Recording => recordings::ending(&job, finish.failure.as_ref()),
            };
            // The runner keeps the time limit too, and can get here before the sweeper.
            match ending {
                (Status::Error, _) if job.is_out_of_time(self.now()) => {
                    self.stop_job(&mut tx, &job, job.timed_out()).await?;
                }
                (status, reason) => self.end_job(&mut tx, &job, status, &reason).await?,
            }
        }
        store::set_lease_expiry(&mut tx, &job.id, None).await?;
        if let Some(runner) = &job.runner_id {
            store::runners::set_online_until(&mut tx, caller, runner, self.now() + ONLINE_GRACE).await?;
        }
        self.commit_job(tx, &job.id).await
    }
}
