//! Ends the jobs that nobody else will: those past their time limit or their lease, or left without a runner.

use std::time::Duration;

use super::{Ending, JobKind, JobRow, Status, store};
use crate::wakeups::Topic;
use crate::{Result, Server, Timestamp, assets};

const SWEEP_INTERVAL: Duration = Duration::from_millis(250);
/// After this long offline, a runner is not waited for.
const RUNNER_GONE_MS: i64 = 60_000;
/// A runner counts its time from when it asked for the lease, so it may stop a little before the server's deadline.
const DEADLINE_SLACK: Duration = Duration::from_secs(1);

impl JobRow {
    pub(super) fn is_out_of_time(&self, now: Timestamp) -> bool {
        self.deadline_at <= now + DEADLINE_SLACK
    }

    pub(super) fn timed_out(&self) -> Ending {
        let seconds = self.timeout_ms / 1000;
        match (self.status, self.kind) {
            (Status::Queued, _) => Ending::NotTaken { seconds },
            (_, JobKind::Run) => Ending::RunTooLong { seconds },
            (_, JobKind::Recording) => Ending::RecordingTooLong { seconds },
        }
    }

    /// Whichever of the lease and the time limit ran out first gives the status.
    fn overdue_ending(&self, now: Timestamp) -> Option<Ending> {
        if self.lease_expires_at.is_some_and(|expiry| expiry <= now && expiry < self.deadline_at) {
            return Some(Ending::LeaseExpired);
        }
        (self.deadline_at <= now).then(|| self.timed_out())
    }
}

impl Server {
    pub(crate) async fn sweep_until_closed(&self) {
        let serving_since = self.now();
        while tokio::time::timeout(SWEEP_INTERVAL, self.wakeups().closed()).await.is_err() {
            self.wakeups().forget_unwatched();
            if let Err(error) = self.sweep(serving_since).await {
                tracing::error!("Overdue jobs could not be ended, and will be tried again. {error}");
            }
        }
    }

    async fn sweep(&self, serving_since: Timestamp) -> Result<()> {
        for id in store::overdue(self.db().reader(), self.now()).await? {
            let mut tx = self.db().begin().await?;
            // A heartbeat may have come in since the list was read.
            let job = store::reload(&mut *tx, &id).await?;
            if let Some(ending) = job.overdue_ending(self.now()) {
                self.stop_job(&mut tx, &job, ending).await?;
            }
            self.commit_job(tx, &id).await?;
        }
        for job in store::held_by_unpaired(self.db().reader()).await? {
            let mut tx = self.db().begin().await?;
            self.stop_job(&mut tx, &job, Ending::Unpaired).await?;
            store::set_lease_expiry(&mut tx, &job.id, None).await?;
            self.commit_job(tx, &job.id).await?;
        }
        // Runners could not report in while the server was down.
        let gone_since = Timestamp(self.now().0 - RUNNER_GONE_MS);
        if gone_since >= serving_since {
            self.give_up_on_runners(gone_since).await?;
        }
        for id in assets::store::ended_jobs_with_drafts(self.db().reader()).await? {
            self.tidy_recording(&id).await?;
        }
        self.delete_dropped_pictures().await
    }

    async fn give_up_on_runners(&self, gone_since: Timestamp) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let stranded = store::stranded(&mut *tx, gone_since).await?;
        for job in &stranded {
            self.stop_job(&mut tx, job, Ending::RunnersGone).await?;
        }
        store::runners::delete_ephemeral(&mut tx, gone_since).await?;
        tx.commit().await?;
        stranded.into_iter().for_each(|job| self.wakeups().wake(Topic::Job(job.id)));
        Ok(())
    }
}
