use cuecast_protocol::MIN_PROTOCOL_VERSION;
use schemars::JsonSchema;
use serde::Serialize;

use crate::db::{Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::screenshots::store::ScreenshotFile;
use crate::{Result, Timestamp};

row!(Load { queued: u64, running: u64, oldest_queued_at: Option<Timestamp>, runners: u64 });
row!(OldRun { created_at: Timestamp, id: TaskId });
row!(OwnedProject { org_id: OrgId, id: ProjectId });
row!(PassedScreenshotDays { chosen: Option<u32>, by_default: u32 });
row!(
    #[derive(Serialize, JsonSchema)]
    ScreenshotUsage {
        pictures: u64,
        /// Equal screenshots share one.
        files: u64,
        bytes: u64,
        /// Files from an earlier release, which `bytes` does not count yet.
        unmeasured_files: u64,
    }
);

/// Which of the runs that ended before a time.
pub(super) struct OldRuns {
    pub before: Timestamp,
    pub with_screenshots: bool,
    pub passed: bool,
}

pub(super) async fn load(db: impl Reader<'_>, now: Timestamp) -> Result<Load> {
    sql!(
        "SELECT COUNT(*) AS queued, MIN(created_at) AS oldest_queued_at,
                (SELECT COUNT(*) FROM jobs WHERE lease_expires_at IS NOT NULL AND status = 'running') AS running,
                (SELECT COUNT(*) FROM unrevoked_runners
                 WHERE (online_until > $1 OR leased_until > $1) AND protocol >= $2) AS runners
         FROM jobs WHERE status = 'queued'",
        now,
        MIN_PROTOCOL_VERSION
    )
    .one(db)
    .await
}

pub(super) async fn projects(db: impl Reader<'_>) -> Result<Vec<OwnedProject>> {
    sql!("SELECT org_id, id FROM projects").all(db).await
}

pub(super) async fn organisations(db: impl Reader<'_>) -> Result<Vec<OrgId>> {
    sql!("SELECT id FROM organisations").all(db).await
}

/// The runs after `last` that ended before a time, but for those that a case, a repair or a waiting proposal points to.
pub(super) async fn old_runs(
    db: impl Reader<'_>,
    project: &ProjectId,
    last: &OldRun,
    filter: &OldRuns,
    limit: u32,
) -> Result<Vec<OldRun>> {
    sql!(
        "SELECT created_at, id FROM tasks j
         WHERE project_id = $1 AND kind = 'run' AND (created_at, id) > ($2, $3) AND created_at < $4 AND finished_at < $4
           AND ($5 = 0 OR pictures_expired = 0) AND ($7 = 0 OR status = 'passed')
           AND (SELECT COUNT(*) FROM repairs WHERE last_run_id = j.id) = 0
           AND (SELECT COUNT(*) FROM proposals WHERE passed_run_id = j.id AND state = 'waiting') = 0
           AND (SELECT COUNT(*) FROM run_cases r
                WHERE r.run_id = j.id AND (SELECT last_run_id FROM cases WHERE id = r.case_id) = j.id) = 0
         ORDER BY created_at, id LIMIT $6",
        project, last.created_at, last.id, filter.before, filter.with_screenshots, limit, filter.passed
    )
    .all(db)
    .await
}

pub(super) async fn note_screenshots_expired(tx: &mut Tx, run: &TaskId) -> Result<bool> {
    sql!("UPDATE tasks SET pictures_expired = 1 WHERE id = $1", run).run(tx).await
}

pub(super) async fn delete_run(tx: &mut Tx, run: &TaskId) -> Result<bool> {
    sql!("DELETE FROM repair_sightings WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM step_results WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM run_cases WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM run_flows WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM run_watches WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM jobs WHERE task_id = $1", run).run(tx).await?;
    sql!("DELETE FROM tasks WHERE id = $1", run).run(tx).await
}

pub(super) async fn passed_picture_days(db: impl Reader<'_>, org: &OrgId) -> Result<PassedScreenshotDays> {
    sql!(
        "SELECT passed_picture_days AS chosen, (SELECT passed_picture_days FROM installation) AS by_default
         FROM organisations WHERE id = $1",
        org
    )
    .one(db)
    .await
}

pub(super) async fn set_passed_screenshot_days(tx: &mut Tx, org: &OrgId, days: u32) -> Result<bool> {
    sql!("UPDATE organisations SET passed_picture_days = $2 WHERE id = $1", org, days).run(tx).await
}

pub(super) async fn screenshot_usage(db: impl Reader<'_>, org: &OrgId) -> Result<ScreenshotUsage> {
    sql!(
        "SELECT (SELECT COUNT(*) FROM pictures WHERE org_id = $1) AS pictures, COUNT(*) AS files,
                CAST(COALESCE(SUM(bytes), 0) AS BIGINT) AS bytes, COUNT(*) - COUNT(bytes) AS unmeasured_files
         FROM (SELECT bytes FROM picture_files WHERE org_id = $1
               UNION ALL SELECT bytes FROM pictures WHERE org_id = $1 AND digest IS NULL) AS stored",
        org
    )
    .one(db)
    .await
}

pub(super) async fn unmeasured_screenshots(
    db: impl Reader<'_>,
    org: &OrgId,
    limit: u32,
) -> Result<Vec<ScreenshotFile>> {
    sql!(
        "SELECT org_id, job_id, id FROM pictures WHERE org_id = $1 AND digest IS NULL AND bytes IS NULL LIMIT $2",
        org, limit
    )
    .all(db)
    .await
}

pub(super) async fn set_screenshot_bytes(tx: &mut Tx, file: &ScreenshotFile, bytes: u64) -> Result<bool> {
    sql!("UPDATE pictures SET bytes = $3 WHERE org_id = $1 AND id = $2", file.org_id, file.id, bytes)
        .run(tx)
        .await
}
