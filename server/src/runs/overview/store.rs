//! Three flips make a case flaky: two are only a break and its fix. The index `flaky_streaks` has that number too.

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Serialize;

use super::DAY_MS;
use crate::db::{Reader, Tx, row, sql};
use crate::ids::{ProjectId, TaskId};
use crate::status::Status;
use crate::tasks::TaskRow;
use crate::{Result, Timestamp};

row!(FirstSteps { a_case: Option<CaseId>, has_pass: bool });
row!(DaySum { day: u32, results: u64, passed: u64, passed_ms: u64 });

row!(
    #[derive(Serialize, JsonSchema)]
    FailingCase {
        id: CaseId,
        name: String,
        last_status: Status,
        last_run_id: TaskId,
        last_run_at: Timestamp,
        /// Its place among that run's cases.
        position: u32,
    }
);

row!(
    #[derive(Serialize, JsonSchema)]
    FlakyCase {
        id: CaseId,
        name: String,
        /// Its latest results, oldest first: `P` for a pass and `F` for a failure.
        recent: String,
        /// How often they change from one to the other.
        flips: u32,
    }
);

/// The first outcome stays. Returns how long the case took, if this one is the first.
pub(super) async fn set_outcome(
    tx: &mut Tx,
    run: &TaskId,
    position: u32,
    status: Status,
) -> Result<Option<u32>> {
    sql!(
        "UPDATE run_cases SET outcome = $3 WHERE run_id = $1 AND position = $2 AND outcome IS NULL
         RETURNING COALESCE(duration_ms, 0)",
        run,
        position,
        status
    )
    .optional(&mut **tx)
    .await
}

/// Every run of a project would wait for one row. So where another transaction holds that, the period gets one more,
/// somewhere in its first minute. `pass_ms` is `None` unless the case passed.
pub(super) async fn add_to_tally(
    tx: &mut Tx,
    run: &TaskRow,
    period: Timestamp,
    pass_ms: Option<u32>,
) -> Result<()> {
    let (passed, passed_ms) = (pass_ms.is_some(), pass_ms.unwrap_or(0));
    let adding = sql!(
        "UPDATE result_tallies SET results = results + 1, passed = passed + $3, passed_ms = passed_ms + $4
         WHERE project_id = $1 AND begins_at = (
             SELECT begins_at FROM result_tallies WHERE project_id = $1 AND begins_at >= $2 AND begins_at < $2 + 60000
             LIMIT 1 /* FOR UPDATE SKIP LOCKED */)
         RETURNING begins_at",
        run.project_id, period, passed, passed_ms
    );
    if adding.locking::<Timestamp>(tx).await?.is_empty() {
        sql!(
            "INSERT INTO result_tallies (org_id, project_id, begins_at, results, passed, passed_ms)
             VALUES ($1, $2, $3, 1, $4, $5)
             ON CONFLICT (project_id, begins_at) DO UPDATE SET results = result_tallies.results + 1,
                 passed = result_tallies.passed + $4, passed_ms = result_tallies.passed_ms + $5",
            run.org_id,
            run.project_id,
            Timestamp(period.0 + rand::random_range(0..60_000)),
            passed,
            passed_ms
        )
        .run(tx)
        .await?;
    }
    Ok(())
}

/// Days count from 0 at `since`. A period belongs to the day that it begins in.
pub(super) async fn sums_by_day(
    db: impl Reader<'_>,
    project: &ProjectId,
    since: Timestamp,
) -> Result<Vec<DaySum>> {
    sql!(
        "SELECT (begins_at - $2) / $3 AS day, CAST(SUM(results) AS BIGINT) AS results,
                CAST(SUM(passed) AS BIGINT) AS passed, CAST(SUM(passed_ms) AS BIGINT) AS passed_ms
         FROM result_tallies WHERE project_id = $1 AND begins_at >= $2 GROUP BY 1",
        project,
        since,
        DAY_MS as u32
    )
    .all(db)
    .await
}

pub(super) async fn streak(
    db: impl Reader<'_>,
    (case, revision): (&CaseId, u32),
    place: &str,
) -> Result<Option<String>> {
    sql!(
        "SELECT recent FROM streaks WHERE case_id = $1 AND place = $2 AND revision = $3",
        case,
        place,
        revision
    )
    .optional(db)
    .await
}

/// A run of an older revision that ends late changes nothing.
pub(super) async fn set_streak(
    tx: &mut Tx,
    run: &TaskRow,
    (case, revision): (&CaseId, u32),
    place: &str,
    (recent, flips): (&str, u32),
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO streaks (org_id, project_id, case_id, place, revision, recent, flips, noted_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (case_id, place) DO UPDATE SET revision = $5, recent = $6, flips = $7, noted_at = $8
         WHERE streaks.revision <= $5",
        run.org_id,
        run.project_id,
        case,
        place,
        revision,
        recent,
        flips,
        now
    )
    .run(tx)
    .await
}

/// For a revision that is no edit, so that a flaky case stays listed.
pub(in crate::runs) async fn carry_streaks(tx: &mut Tx, case: &CaseId, from: u32, to: u32) -> Result<bool> {
    sql!("UPDATE streaks SET revision = $3 WHERE case_id = $1 AND revision = $2", case, from, to)
        .run(tx)
        .await
}

pub(super) async fn failing(
    db: impl Reader<'_>,
    project: &ProjectId,
    limit: u32,
) -> Result<Vec<FailingCase>> {
    sql!(
        "SELECT id, name, last_status, last_run_id, last_run_at,
                (SELECT COALESCE(MIN(CASE WHEN outcome <> 'passed' THEN position END), MAX(position), 1)
                 FROM run_cases WHERE run_id = c.last_run_id AND case_id = c.id) AS position
         FROM cases c
         WHERE project_id = $1 AND last_status NOT IN ('passed', 'cancelled') AND deleted_at IS NULL
         ORDER BY last_run_at DESC LIMIT $2",
        project,
        limit
    )
    .all(db)
    .await
}

pub(super) async fn count_failing(db: impl Reader<'_>, project: &ProjectId) -> Result<u32> {
    sql!(
        "SELECT COUNT(*) FROM cases
         WHERE project_id = $1 AND last_status NOT IN ('passed', 'cancelled') AND deleted_at IS NULL",
        project
    )
    .one(db)
    .await
}

/// A case that is flaky in several places is given once, for the worst of them.
pub(super) async fn flaky(
    db: impl Reader<'_>,
    project: &ProjectId,
    since: Timestamp,
    limit: u32,
) -> Result<Vec<FlakyCase>> {
    sql!(
        "SELECT c.id, c.name, s.recent, s.flips FROM streaks s CROSS JOIN cases c
         WHERE s.project_id = $1 AND s.flips >= 3 AND s.noted_at >= $2
           AND c.id = s.case_id AND c.revision = s.revision AND c.deleted_at IS NULL
           AND NOT EXISTS (SELECT 1 FROM streaks o WHERE o.case_id = s.case_id AND o.revision = s.revision
                           AND o.noted_at >= $2 AND (o.flips, o.place) > (s.flips, s.place))
         ORDER BY s.flips DESC, s.noted_at DESC LIMIT $3",
        project,
        since,
        limit
    )
    .all(db)
    .await
}

pub(super) async fn count_flaky(db: impl Reader<'_>, project: &ProjectId, since: Timestamp) -> Result<u32> {
    sql!(
        "SELECT COUNT(DISTINCT c.id) FROM streaks s CROSS JOIN cases c
         WHERE s.project_id = $1 AND s.flips >= 3 AND s.noted_at >= $2
           AND c.id = s.case_id AND c.revision = s.revision AND c.deleted_at IS NULL",
        project,
        since
    )
    .one(db)
    .await
}

pub(super) async fn first_steps(db: impl Reader<'_>, project: &ProjectId) -> Result<FirstSteps> {
    sql!(
        "SELECT (SELECT id FROM cases WHERE project_id = $1 AND deleted_at IS NULL AND is_flow = 0 LIMIT 1) AS a_case,
                (SELECT COUNT(*) FROM (SELECT 1 FROM tasks WHERE project_id = $1 AND kind = 'run' AND status = 'passed'
                                       LIMIT 1) AS passed) AS has_pass",
        project
    ).one(db).await
}
