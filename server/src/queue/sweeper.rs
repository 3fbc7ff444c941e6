//! Ends the jobs that nobody else will: those past their time limit or their lease, or left without a runner.

use std::collections::HashMap;
use std::time::Duration;

use cuecast_protocol::CLEANUP_LIMIT_MS;

use super::store::{self, Backlog};
use super::uptime::Uptime;
use super::{JobRow, Queue};
use crate::db::wakeups::Offer;
use crate::db::{Tx, commit};
use crate::status::{Ending, Status};
use crate::{Result, Timestamp};

const SWEEP_INTERVAL: Duration = Duration::from_millis(250);
/// Looking for runners that have gone reads all of them, so it is not done at every sweep.
const TURNS_PER_ROLL_CALL: u64 = 4;
/// The cause may be a full disk, which the log would fill further.
const COMPLAINT_INTERVAL: Duration = Duration::from_secs(10);
/// So that ending many jobs does not hold the write lock for long.
const JOBS_AT_A_TIME: usize = 50;
/// After this long offline, a runner is not waited for.
const RUNNER_GONE_MS: i64 = 60_000;
/// A runner counts its time from when it asked for the lease, so it may stop a little before the server's deadline.
const DEADLINE_SLACK: Duration = Duration::from_secs(1);
/// For a runner whose clean-up has run out of time to say so.
const REPORTING_MS: u32 = 10_000;

impl JobRow {
    pub(super) fn is_out_of_time(&self, now: Timestamp) -> bool {
        self.deadline_at <= now + DEADLINE_SLACK
    }
}

impl Queue {
    /// Every server sweeps. What one has ended, the next finds ended once it has the write lock.
    pub(crate) async fn sweep_until_closed(&self) {
        let sweeping = async {
            let (mut uptime, mut next_complaint_at) = (self.uptime_since(self.now()), self.now());
            for turn in 0u64.. {
                tokio::time::sleep(SWEEP_INTERVAL).await;
                self.wakeups().forget_unwatched();
                if let Err(error) = self.sweep(&mut uptime, turn % TURNS_PER_ROLL_CALL == 0).await {
                    uptime = self.uptime_since(self.now());
                    if self.now() >= next_complaint_at {
                        tracing::error!("Overdue jobs could not be ended, and will be tried again. {error}");
                        next_complaint_at = self.now() + COMPLAINT_INTERVAL;
                    }
                }
            }
        };
        tokio::select! {
            () = self.wakeups().closed() => {}
            () = sweeping => {}
        }
    }

    /// A runner counts from its last heartbeat that was answered, and so gives a lease up before the server does. An
    /// outage shorter than this never makes it do so.
    fn harmless_outage(&self) -> Duration {
        self.lease_ttl() / 3
    }

    pub(crate) fn uptime_since(&self, since: Timestamp) -> Uptime {
        Uptime::new(since, SWEEP_INTERVAL + self.harmless_outage())
    }

    pub(crate) async fn sweep(&self, uptime: &mut Uptime, calls_roll: bool) -> Result<()> {
        self.end_overdue_jobs(uptime).await?;
        self.end_jobs_without_token().await?;
        let now = self.now();
        let (serving_since, gone_since) = (uptime.confirm(now), Timestamp(now.0 - RUNNER_GONE_MS));
        if calls_roll && gone_since >= serving_since {
            self.give_up_on_runners(gone_since).await?;
        }
        self.offer_queued_jobs().await
    }

    pub(super) fn timed_out(&self, job: &JobRow) -> Ending {
        let seconds = job.timeout_ms / 1000;
        match job.status {
            Status::Queued => Ending::NotTaken { seconds },
            _ => self.handler(job).timed_out(seconds),
        }
    }

    /// Whichever of the lease and the time limit ran out first gives the status. A lease that ran out before
    /// `runners_back_at` is not its runner's fault.
    fn overdue_ending(&self, job: &JobRow, now: Timestamp, runners_back_at: Timestamp) -> Option<Ending> {
        if let Some(expiry) =
            job.lease_expires_at.filter(|expiry| *expiry <= now && *expiry < job.deadline_at)
        {
            return Some(if expiry < runners_back_at { Ending::ServerAway } else { Ending::LeaseExpired });
        }
        (job.deadline_at <= now).then(|| self.timed_out(job))
    }

    async fn end_overdue_jobs(&self, uptime: &mut Uptime) -> Result<()> {
        for batch in store::overdue(self.db().reader(), self.now()).await?.chunks(JOBS_AT_A_TIME) {
            let mut tx = self.db().begin().await?;
            for id in batch {
                // A heartbeat may have come in since the list was read.
                let job = store::reload(&mut *tx, id).await?;
                let runners_back_at = uptime.confirm(self.now()) + self.harmless_outage();
                self.end_if_overdue(&mut tx, job, runners_back_at).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// A job that has only clean-up left at its time limit gets clean-up's limit on top, and ends by its verdicts.
    async fn end_if_overdue(&self, tx: &mut Tx, mut job: JobRow, runners_back_at: Timestamp) -> Result<()> {
        let (now, handler) = (self.now(), self.handler(&job));
        let is_cleaning_up = job.status == Status::Running
            && job.deadline_at <= now
            && handler.has_only_cleanup_left(tx, &job).await?;
        if is_cleaning_up && store::extend_deadline(tx, &job.id, CLEANUP_LIMIT_MS + REPORTING_MS).await? {
            job = store::reload(&mut **tx, &job.id).await?;
        }
        match self.overdue_ending(&job, now, runners_back_at) {
            Some(ending) if is_cleaning_up && ending.status() == Status::TimedOut => {
                let (status, reason) = handler.conclude(tx, &job, None).await?;
                self.end_job(tx, &job.id, status, &reason).await
            }
            Some(ending) => self.stop_job(tx, &job.id, ending).await,
            None => Ok(()),
        }
    }

    async fn end_jobs_without_token(&self) -> Result<()> {
        for job in store::held_without_token(self.db().reader(), self.now()).await? {
            let mut tx = self.db().begin().await?;
            let is_browser = store::runners::is_browser(&mut *tx, job.runner_id.as_ref()).await?;
            self.stop_job(&mut tx, &job.id, if is_browser { Ending::Unpaired } else { Ending::TokenEnded })
                .await?;
            store::withdraw_lease(&mut tx, &job.id).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    /// For a job whose notice was lost, or whose runner took an older one.
    async fn offer_queued_jobs(&self) -> Result<()> {
        let pollers = &self.wakeups().pollers;
        if !pollers.is_empty() {
            for Backlog { offer, jobs } in store::backlogs(self.db().reader()).await? {
                let _ = (0..jobs).all(|_| pollers.offer(&offer));
            }
        }
        Ok(())
    }

    /// Takes the write lock only where there is something to do.
    async fn give_up_on_runners(&self, gone_since: Timestamp) -> Result<()> {
        let db = self.db().reader();
        let mut seen = HashMap::new();
        for Backlog { offer, .. } in store::backlogs(db).await? {
            if !seen.contains_key(&offer.org_id) {
                seen.insert(offer.org_id.clone(), store::runners::seen(db, &offer.org_id, gone_since).await?);
            }
            if !seen[&offer.org_id].iter().any(|runner| runner.may_take(&offer)) {
                self.end_stranded_jobs(&offer, gone_since).await?;
            }
        }
        if store::runners::has_gone_ephemeral(db, gone_since).await? {
            commit!(self.db(), |tx| store::runners::delete_ephemeral(tx, gone_since))?;
        }
        Ok(())
    }

    async fn end_stranded_jobs(&self, offer: &Offer, gone_since: Timestamp) -> Result<()> {
        loop {
            let mut tx = self.db().begin().await?;
            let runners = store::runners::seen(&mut *tx, &offer.org_id, gone_since).await?;
            let jobs = store::queued_as(&mut *tx, offer, JOBS_AT_A_TIME as u32).await?;
            if jobs.is_empty() || runners.iter().any(|runner| runner.may_take(offer)) {
                return Ok(());
            }
            let outdated = store::runners::seen_outdated(&mut *tx, &offer.org_id, gone_since).await?;
            let is_for_outdated = outdated.iter().any(|runner| runner.may_take(offer));
            for job in &jobs {
                let ending = if is_for_outdated { Ending::RunnersOutdated } else { Ending::RunnersGone };
                self.stop_job(&mut tx, &job.id, ending).await?;
            }
            tx.commit().await?;
        }
    }
}
