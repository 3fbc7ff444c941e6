use std::ops::RangeInclusive;

use cuecast_protocol::CaseId;

use crate::Result;
use crate::cases::{Case, Script};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, TaskId};

/// A run's own cases count from 1.
pub(crate) const LOGIN_POSITION: u32 = 0;

row!(Replayed { case_id: CaseId, script: Json<Script>, has_secrets: bool, has_rejections: bool });

pub(super) async fn insert_case(
    tx: &mut Tx,
    org: &OrgId,
    run: &TaskId,
    position: u32,
    case: &Case,
) -> Result<bool> {
    let step_count = case.script.0.steps.len() as u32;
    sql!(
        "INSERT INTO run_cases (org_id, run_id, position, case_id, revision, name, step_count, created_at, source, subject_id)
         SELECT $1, id, $3, $4, $5, $6, $7, created_at, source, subject_id FROM tasks WHERE id = $2",
        org,
        run,
        position,
        case.id,
        case.revision,
        case.name,
        step_count
    )
    .run(tx)
    .await
}

pub(super) async fn set_totals(tx: &mut Tx, run: &TaskId, cases: &[Case]) -> Result<bool> {
    let steps: u64 = cases.iter().map(|case| case.script.0.steps.len() as u64).sum();
    sql!("UPDATE tasks SET steps_total = $2, cases_total = $3 WHERE id = $1", run, steps, cases.len() as u64)
        .run(tx)
        .await
}

/// With their scripts, and whether there is more to read for each.
pub(super) async fn cases_to_replay(
    db: impl Reader<'_>,
    run: &TaskId,
    positions: RangeInclusive<u32>,
) -> Result<Vec<Replayed>> {
    sql!(
        "SELECT case_id,
                (SELECT script FROM case_revisions WHERE case_id = c.case_id AND revision = c.revision) AS script,
                (SELECT COUNT(*) FROM secrets WHERE owner_id = c.case_id) AS has_secrets,
                (SELECT COUNT(*) FROM repairs WHERE case_id = c.case_id AND state = 'rejected') AS has_rejections
         FROM run_cases c WHERE run_id = $1 AND position BETWEEN $2 AND $3 ORDER BY position",
        run,
        positions.start(),
        positions.end()
    )
    .all(db)
    .await
}

pub(crate) async fn unfinished_job_with(db: impl Reader<'_>, case: &CaseId) -> Result<Option<TaskId>> {
    sql!(
        "SELECT j.id FROM run_cases c JOIN tasks j ON j.id = c.run_id
         WHERE c.case_id = $1 AND j.finished_at IS NULL LIMIT 1",
        case
    )
    .optional(db)
    .await
}
