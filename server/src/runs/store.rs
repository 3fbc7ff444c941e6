use cuecast_protocol::{CaseId, ScreenshotId, StepResult, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::items::Span;
use crate::Result;
use crate::cases::flows::Frozen;
use crate::changes::Watch;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, TaskId};
use crate::preparation::store::LOGIN_POSITION;
use crate::status::{CleanupStatus, Status};
use crate::tasks::TaskRow;

row!(RunCase {
    position: u32,
    case_id: CaseId,
    revision: u32,
    name: String,
    step_count: u32,
    steps_done: u32,
    verdict: Option<Json<Verdict>>,
    duration_ms: Option<u32>,
    outcome: Option<Status>,
    cleanup: Option<CleanupStatus>,
    /// From 1.
    table_row: Option<u32>,
    table_rows: u32,
    setting: Option<u32>,
    signs_in: bool,
});

impl RunCase {
    pub fn is_login(&self) -> bool {
        self.position == LOGIN_POSITION || self.signs_in
    }
}

/// Whether the row before it did not pass, or it passed and the row after it has yet to end. Either keeps a row from
/// deciding its case's status, and is known without reading every row.
pub(super) async fn is_overruled(
    db: impl Reader<'_>,
    run: &TaskId,
    item: &RunCase,
    has_passed: bool,
) -> Result<bool> {
    sql!(
        "SELECT COUNT(*) FROM run_cases WHERE run_id = $1 AND position BETWEEN $2 - 1 AND $2 + 1
           AND (position < $2 AND table_row = $3 - 1 AND outcome <> 'passed'
                OR position > $2 AND table_row = $3 + 1 AND outcome IS NULL AND $4 = 1)",
        run,
        item.position,
        item.table_row,
        has_passed
    )
    .one(db)
    .await
}

/// How many earlier rows of the item's case have passed. Only the last row counts past 1, so that a table costs no more
/// than its rows.
pub(crate) async fn passed_rows_before(db: impl Reader<'_>, run: &TaskId, item: &RunCase) -> Result<u32> {
    let Some(row) = item.table_row.filter(|&row| row > 1) else { return Ok(0) };
    let (first, limit) = (item.position + 1 - row, if row == item.table_rows { row } else { 1 });
    sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM run_cases WHERE run_id = $1 AND position >= $2 AND position < $3
                               AND outcome = 'passed' LIMIT $4) AS passed",
        run,
        first,
        item.position,
        limit
    )
    .one(db)
    .await
}

row!(OtherRows { passed: u32, unpassed: u32 });

/// What has been tallied for the other rows of the item's case.
pub(super) async fn other_rows(db: impl Reader<'_>, run: &TaskId, item: &RunCase) -> Result<OtherRows> {
    sql!(
        "SELECT COUNT(DISTINCT CASE WHEN outcome = 'passed' AND table_row <> $3 THEN table_row END) AS passed,
                COUNT(CASE WHEN outcome <> 'passed' THEN 1 END) AS unpassed
         FROM run_cases WHERE run_id = $1 AND case_id = $2",
        run,
        item.case_id,
        item.table_row
    )
    .one(db)
    .await
}

row!(
    /// Login preparation is not counted.
    #[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
    Progress { steps_done: u32, steps_total: u32, cases_done: u32, cases_total: u32 }
);

impl RunCase {
    /// The case and its flows as `run` replays them. A result's index is into their expanded steps.
    pub async fn frozen(&self, db: impl Reader<'_>, run: &TaskId) -> Result<Frozen> {
        Frozen::read(db, run, &self.case_id, self.revision).await
    }
}

pub(super) async fn cases(db: impl Reader<'_>, run: &TaskId) -> Result<Vec<RunCase>> {
    cases_at(db, run, &Span { has_login: true, cases: 1..=u32::MAX }).await
}

pub(super) async fn cases_at(db: impl Reader<'_>, run: &TaskId, span: &Span) -> Result<Vec<RunCase>> {
    sql!(
        "SELECT * FROM run_cases WHERE run_id = $1 AND position BETWEEN $2 AND $3
         UNION ALL SELECT * FROM run_cases WHERE run_id = $1 AND position = 0 AND $4 = 1 ORDER BY position",
        run,
        span.cases.start(),
        span.cases.end(),
        span.has_login
    )
    .all(db)
    .await
}

/// Before anything is noted of a case that other runs may be noting too. The order rules out a deadlock.
pub(super) async fn lock_cases(tx: &mut Tx, run: &TaskId, span: &Span) -> Result<()> {
    if tx.has_rivals() {
        let query = sql!(
            "SELECT id FROM cases
             WHERE id IN (SELECT case_id FROM run_cases WHERE run_id = $1 AND position BETWEEN $2 AND $3
                          UNION ALL SELECT case_id FROM run_cases WHERE run_id = $1 AND position = 0 AND $4 = 1
                          UNION ALL SELECT flow_id FROM run_flows WHERE run_id = $1)
             ORDER BY id /* FOR NO KEY UPDATE */",
            run,
            span.cases.start(),
            span.cases.end(), span.has_login
        );
        query.locking::<CaseId>(tx).await?;
    }
    Ok(())
}

pub(super) async fn set_final_status(tx: &mut Tx, run: &TaskId, status: Status) -> Result<bool> {
    sql!("UPDATE run_cases SET final_status = $2 WHERE run_id = $1", run, status).run(tx).await
}

pub(super) async fn add_steps_done(tx: &mut Tx, run: &TaskId, position: u32, steps: u32) -> Result<bool> {
    if position != LOGIN_POSITION {
        sql!("UPDATE tasks SET steps_done = steps_done + $2 WHERE id = $1", run, steps).run(tx).await?;
    }
    sql!(
        "UPDATE run_cases SET steps_done = steps_done + $3 WHERE run_id = $1 AND position = $2",
        run,
        position,
        steps
    )
    .run(tx)
    .await
}

/// The first verdict stays.
pub(super) async fn set_verdict(
    tx: &mut Tx,
    run: &TaskId,
    position: u32,
    verdict: &Verdict,
    duration_ms: Option<u32>,
) -> Result<bool> {
    let setting = sql!(
        "UPDATE run_cases SET verdict = $3, duration_ms = $4 WHERE run_id = $1 AND position = $2 AND verdict IS NULL",
        run,
        position,
        Json(verdict),
        duration_ms
    );
    let is_first = setting.run(tx).await?;
    if is_first && position != LOGIN_POSITION {
        sql!("UPDATE tasks SET cases_done = cases_done + 1 WHERE id = $1", run).run(tx).await?;
    }
    Ok(is_first)
}

/// Only while it is pending.
pub(super) async fn set_cleanup(
    tx: &mut Tx,
    run: &TaskId,
    position: u32,
    status: Option<CleanupStatus>,
) -> Result<bool> {
    sql!(
        "UPDATE run_cases SET cleanup = $3 WHERE run_id = $1 AND position = $2 AND cleanup = 'pending'",
        run,
        position,
        status
    )
    .run(tx)
    .await
}

pub(super) async fn has_pending_cleanup(db: impl Reader<'_>, run: &TaskId) -> Result<bool> {
    sql!("SELECT COUNT(*) FROM run_cases WHERE run_id = $1 AND cleanup = 'pending'", run).one(db).await
}

/// False if the step has a result already.
pub(super) async fn insert_result(
    tx: &mut Tx,
    run: &TaskRow,
    position: u32,
    result: &StepResult,
) -> Result<bool> {
    sql!(
        "INSERT INTO step_results (org_id, run_id, position, step, result) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING",
        run.org_id,
        run.id,
        position,
        result.index,
        Json(result)
    )
    .run(tx)
    .await
}

pub(super) async fn result(
    db: impl Reader<'_>,
    run: &TaskId,
    position: u32,
    step: u32,
) -> Result<StepResult> {
    let query = sql!(
        "SELECT result FROM step_results WHERE run_id = $1 AND position = $2 AND step = $3",
        run,
        position,
        step
    );
    Ok(query.one::<Json<StepResult>>(db).await?.0)
}

pub(crate) async fn replace_result(
    tx: &mut Tx,
    run: &TaskId,
    position: u32,
    result: &StepResult,
) -> Result<bool> {
    sql!(
        "UPDATE step_results SET result = $4 WHERE run_id = $1 AND position = $2 AND step = $3",
        run,
        position,
        result.index,
        Json(result)
    )
    .run(tx)
    .await
}

row!(CaseResult { position: u32, result: Json<StepResult> });

/// In the order of the run. A result without warnings is stored without the field.
pub(super) async fn results_with_warnings(db: impl Reader<'_>, run: &TaskId) -> Result<Vec<CaseResult>> {
    sql!(
        r#"SELECT position, result FROM step_results WHERE run_id = $1 AND result LIKE '%"warnings":%'
           ORDER BY position, step"#,
        run
    )
    .all(db)
    .await
}

/// A result without repairs is stored without the field.
pub(super) async fn results_with_repairs(db: impl Reader<'_>, run: &TaskId) -> Result<Vec<CaseResult>> {
    sql!(r#"SELECT position, result FROM step_results WHERE run_id = $1 AND result LIKE '%"repairs":%'"#, run)
        .all(db)
        .await
}

pub(super) async fn results(db: impl Reader<'_>, run: &TaskId, position: u32) -> Result<Vec<StepResult>> {
    let query = sql!(
        "SELECT result FROM step_results WHERE run_id = $1 AND position = $2 ORDER BY step",
        run,
        position
    );
    Ok(query.all(db).await?.into_iter().map(|Json(result)| result).collect())
}

pub(super) async fn progress(db: impl Reader<'_>, run: &TaskId) -> Result<Progress> {
    sql!("SELECT steps_done, steps_total, cases_done, cases_total FROM tasks WHERE id = $1", run)
        .one(db)
        .await
}

/// Those of steps and of cases, login preparation included.
pub(super) async fn count_results(db: impl Reader<'_>, run: &TaskId) -> Result<u32> {
    sql!(
        "SELECT j.steps_done + j.cases_done + COALESCE(l.steps_done, 0) + CASE WHEN l.verdict IS NULL THEN 0 ELSE 1 END
         FROM tasks j LEFT JOIN run_cases l ON l.run_id = j.id AND l.position = 0 WHERE j.id = $1",
        run
    )
    .one(db)
    .await
}

/// The recording that took the screenshot, if one of the run's cases or flows has it. Steps move between the two.
pub(super) async fn recording_of_screenshot(
    db: impl Reader<'_>,
    run: &TaskRow,
    id: &ScreenshotId,
) -> Result<Option<TaskId>> {
    sql!(
        "SELECT r.id FROM pictures p JOIN recordings r ON r.id = p.job_id
         WHERE p.org_id = $1 AND p.id = $2 AND p.draft = 0
           AND (SELECT project_id FROM cases WHERE id = r.case_id) = $4
           AND EXISTS (SELECT 1 FROM (SELECT case_id, revision FROM run_cases WHERE run_id = $3
                                      UNION SELECT flow_id, revision FROM run_flows WHERE run_id = $3) u
                       WHERE u.case_id = r.case_id
                          OR (SELECT script FROM case_revisions WHERE case_id = u.case_id AND revision = u.revision)
                             LIKE '%' || p.id || '%')",
        run.org_id,
        id,
        run.id,
        run.project_id
    )
    .optional(db)
    .await
}

pub(super) async fn withdraw_links(tx: &mut Tx, run: &TaskId) -> Result<bool> {
    sql!("UPDATE tasks SET link_withdrawals = link_withdrawals + 1 WHERE id = $1", run).run(tx).await
}

pub(crate) async fn watch(db: impl Reader<'_>, run: &TaskId) -> Result<Option<Watch>> {
    Ok(sql!("SELECT watch FROM run_watches WHERE run_id = $1", run)
        .optional(db)
        .await?
        .map(|Json(watch)| watch))
}

pub(crate) async fn set_watch(tx: &mut Tx, org: &OrgId, run: &TaskId, watch: &Watch) -> Result<bool> {
    sql!(
        "INSERT INTO run_watches (org_id, run_id, watch) VALUES ($1, $2, $3)
         ON CONFLICT (run_id) DO UPDATE SET watch = $3",
        org,
        run,
        Json(watch)
    )
    .run(tx)
    .await
}
