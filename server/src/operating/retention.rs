//! Deleting old runs, or only their screenshots.

use std::time::Duration;

use super::Operating;
use super::store::{self, OldRun, OldRuns};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::screenshots::{self, leave_to_sweeper};
use crate::{Result, Timestamp};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const PASS_INTERVAL: Duration = Duration::from_secs(60 * 60);
const RETRY_INTERVAL: Duration = Duration::from_secs(60);
/// Passes are timed by the server's clock, which is read this often.
const TICK: Duration = Duration::from_millis(250);
const DISK_WATCH_INTERVAL: Duration = Duration::from_secs(1);
const RUNS_AT_A_TIME: u32 = 200;
const SCREENSHOTS_AT_A_TIME: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Expiring {
    Runs,
    Screenshots,
    PassedScreenshots,
}

impl Operating {
    /// Every server may do it at once, since deleting twice is harmless. It never returns.
    pub(crate) async fn apply_retention(&self) {
        loop {
            let now = self.now();
            let pause = match self.expire(now).await {
                Ok(()) => PASS_INTERVAL,
                Err(error) => {
                    tracing::error!("Old runs could not be deleted, and will be tried again. {error}");
                    RETRY_INTERVAL
                }
            };
            while self.now() < now + pause {
                if tokio::time::timeout(TICK, self.retention_due.notified()).await.is_ok() {
                    break;
                }
            }
        }
    }

    /// Starts a pass before its hour when the disk fills. It never returns.
    pub(crate) async fn watch_disk(&self) {
        let mut was_full = false;
        loop {
            let is_full = self.disk().check();
            if is_full && !was_full {
                self.retention_due.notify_one();
            }
            was_full = is_full;
            tokio::time::sleep(DISK_WATCH_INTERVAL).await;
        }
    }

    async fn expire(&self, now: Timestamp) -> Result<()> {
        let [runs, screenshots] =
            [self.retention.runs, self.retention.screenshots].map(|days| days.map(|days| days.get().into()));
        for project in store::projects(self.db().reader()).await? {
            let passed = self.passed_picture_days(&project.org_id).await?;
            let rules = [
                (Expiring::Runs, runs),
                (Expiring::Screenshots, screenshots),
                (Expiring::PassedScreenshots, passed),
            ];
            for (what, days) in rules {
                let Some(days) = days else { continue };
                let before = Timestamp(now.0 - i64::from(days) * DAY_MS);
                let runs = self.expire_in(&project.org_id, &project.id, what, before).await?;
                if runs > 0 {
                    tracing::info!(?what, runs, project = %project.id, "deleted for their age");
                }
            }
        }
        Ok(())
    }

    async fn expire_in(
        &self,
        org: &OrgId,
        project: &ProjectId,
        what: Expiring,
        before: Timestamp,
    ) -> Result<usize> {
        let (mut count, mut last) = (0, OldRun { created_at: Timestamp(0), id: "".into() });
        let filter = OldRuns {
            before,
            with_screenshots: what != Expiring::Runs,
            passed: what == Expiring::PassedScreenshots,
        };
        loop {
            let mut runs =
                store::old_runs(self.db().reader(), project, &last, &filter, RUNS_AT_A_TIME).await?;
            for run in &runs {
                self.expire_run(org, &run.id, what).await?;
            }
            count += runs.len();
            let Some(newest) = runs.pop() else { return Ok(count) };
            last = newest;
        }
    }

    /// In short transactions, so that a first pass over years of runs holds up no runner, and fits a full disk.
    async fn expire_run(&self, org: &OrgId, run: &TaskId, what: Expiring) -> Result<()> {
        let _room = self.disk().lend();
        loop {
            let mut tx = self.db().begin().await?;
            let left = screenshots::store::of_job(&mut *tx, run).await?;
            for screenshot in left.iter().take(SCREENSHOTS_AT_A_TIME) {
                screenshots::store::drop_screenshot(&mut tx, org, screenshot).await?;
            }
            let is_done = left.len() <= SCREENSHOTS_AT_A_TIME;
            if is_done && what == Expiring::Runs {
                store::delete_run(&mut tx, run).await?;
            } else if is_done {
                store::note_screenshots_expired(&mut tx, run).await?;
            }
            tx.commit().await?;
            // The sweeper would do it too, but only after the log had grown further.
            if self.disk().is_full() {
                leave_to_sweeper(self.screenshots.delete_dropped_screenshots().await);
                let _ = self.db().settle().await;
            }
            if is_done {
                return Ok(());
            }
        }
    }
}
