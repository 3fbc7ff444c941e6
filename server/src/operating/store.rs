use cuecast_protocol::MIN_PROTOCOL_VERSION;

use crate::db::{Reader, Tx, row, sql};
use crate::ids::{JobId, OrgId, ProjectId};
use crate::{Result, Timestamp};

row!(Load { queued: u64, running: u64, oldest_queued_at: Option<Timestamp>, runners: u64 });
row!(OldRun { created_at: Timestamp, id: JobId });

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

pub(super) async fn count_queued(db: impl Reader<'_>, org: &OrgId) -> Result<u32> {
    sql!("SELECT COUNT(*) FROM jobs WHERE org_id = $1 AND status = 'queued'", org).one(db).await
}

pub(super) async fn projects(db: impl Reader<'_>) -> Result<Vec<ProjectId>> {
    sql!("SELECT id FROM projects").all(db).await
}

/// The runs after `last` that ended before a time, but for those that a case's status or a repair points to.
pub(super) async fn old_runs(
    db: impl Reader<'_>,
    project: &ProjectId,
    last: &OldRun,
    before: Timestamp,
    only_unexpired: bool,
    limit: u32,
) -> Result<Vec<OldRun>> {
    sql!(
        "SELECT created_at, id FROM jobs j
         WHERE project_id = $1 AND kind = 'run' AND (created_at, id) > ($2, $3) AND created_at < $4 AND finished_at < $4
           AND ($5 = 0 OR pictures_expired = 0)
           AND (SELECT COUNT(*) FROM repairs WHERE last_run_id = j.id) = 0
           AND (SELECT COUNT(*) FROM run_cases r
                WHERE r.run_id = j.id AND (SELECT last_run_id FROM cases WHERE id = r.case_id) = j.id) = 0
         ORDER BY created_at, id LIMIT $6",
        project, last.created_at, last.id, before, only_unexpired, limit
    )
    .all(db)
    .await
}

/// The sweeper deletes their files.
pub(super) async fn drop_pictures(tx: &mut Tx, run: &JobId) -> Result<bool> {
    sql!("UPDATE jobs SET pictures_expired = 1 WHERE id = $1", run).run(tx).await?;
    sql!(
        "INSERT INTO dropped_pictures (org_id, id, job_id)
         SELECT org_id, id, job_id FROM pictures WHERE job_id = $1 ON CONFLICT DO NOTHING",
        run
    )
    .run(tx)
    .await?;
    sql!("DELETE FROM pictures WHERE job_id = $1", run).run(tx).await
}

pub(super) async fn delete_run(tx: &mut Tx, run: &JobId) -> Result<bool> {
    sql!("DELETE FROM repair_sightings WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM step_results WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM run_cases WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM run_watches WHERE run_id = $1", run).run(tx).await?;
    sql!("DELETE FROM jobs WHERE id = $1", run).run(tx).await
}
