//! Deleting old runs, or only their pictures.

use std::num::NonZeroU16;
use std::time::Duration;

use super::store::{self, OldRun};
use crate::ids::ProjectId;
use crate::{Result, Server, Timestamp};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const PASS_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// Passes are timed by the server's clock, which is read this often.
const TICK: Duration = Duration::from_millis(250);
const RUNS_AT_A_TIME: u32 = 200;

/// In days since a run ended. `None` keeps it for ever.
#[derive(Clone, Copy, Default)]
pub struct Retention {
    pub runs: Option<NonZeroU16>,
    pub pictures: Option<NonZeroU16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Expiring {
    Runs,
    Pictures,
}

impl Server {
    /// Every server may do it at once, since deleting twice is harmless. It never returns.
    pub(crate) async fn apply_retention(&self, retention: Retention) {
        let rules = [(Expiring::Runs, retention.runs), (Expiring::Pictures, retention.pictures)];
        if rules.iter().all(|(_, days)| days.is_none()) {
            return std::future::pending().await;
        }
        loop {
            let now = self.now();
            for (what, days) in rules.into_iter().filter_map(|(what, days)| Some((what, days?))) {
                match self.expire(what, Timestamp(now.0 - i64::from(days.get()) * DAY_MS)).await {
                    Ok(0) => {}
                    Ok(runs) => tracing::info!(?what, runs, "deleted for their age"),
                    Err(error) => {
                        tracing::error!("Old runs could not be deleted, and will be in an hour. {error}")
                    }
                }
            }
            while self.now() < now + PASS_INTERVAL {
                tokio::time::sleep(TICK).await;
            }
        }
    }

    async fn expire(&self, what: Expiring, before: Timestamp) -> Result<usize> {
        let mut count = 0;
        for project in store::projects(self.db().reader()).await? {
            count += self.expire_in(&project, what, before).await?;
        }
        Ok(count)
    }

    async fn expire_in(&self, project: &ProjectId, what: Expiring, before: Timestamp) -> Result<usize> {
        let (mut count, mut last) = (0, OldRun { created_at: Timestamp(0), id: "".into() });
        let only_unexpired = what == Expiring::Pictures;
        loop {
            let db = self.db().reader();
            let mut runs =
                store::old_runs(db, project, &last, before, only_unexpired, RUNS_AT_A_TIME).await?;
            // One at a time, so that a first pass over years of runs holds up no runner.
            for run in &runs {
                let mut tx = self.db().begin_for(run.id.as_str()).await?;
                store::drop_pictures(&mut tx, &run.id).await?;
                if what == Expiring::Runs {
                    store::delete_run(&mut tx, &run.id).await?;
                }
                tx.commit().await?;
            }
            count += runs.len();
            let Some(newest) = runs.pop() else { return Ok(count) };
            last = newest;
        }
    }
}
