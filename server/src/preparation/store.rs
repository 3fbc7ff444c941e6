use std::ops::RangeInclusive;

use cuecast_protocol::{CaseId, Section};

use crate::Result;
use crate::cases::{Case, Script};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, TaskId};
use crate::status::CleanupStatus;

/// A run's own cases count from 1.
pub(crate) const LOGIN_POSITION: u32 = 0;

row!(Replayed {
    case_id: CaseId,
    revision: u32,
    table_row: Option<u32>,
    setting: Option<u32>,
    signs_in: bool,
    /// `None` for a further row of the item before it.
    script: Option<Json<Script>>,
    has_secrets: bool,
    has_rejections: bool,
});

/// What has a position, a name and a result in a run.
pub(crate) struct NewItem<'a> {
    pub case: &'a Case,
    pub name: String,
    /// From 1.
    pub row: Option<u32>,
    pub setting: Option<u32>,
    pub signs_in: bool,
    /// Of its plan.
    pub section: Section,
}

impl<'a> NewItem<'a> {
    /// A login case that has rows signs in with the first.
    pub fn login(case: &'a Case) -> Self {
        let row = (!case.row_table.0.is_empty()).then_some(1);
        Self { case, name: case.name.clone(), row, setting: None, signs_in: true, section: Section::Main }
    }
}

pub(super) async fn insert_item(
    tx: &mut Tx,
    org: &OrgId,
    run: &TaskId,
    position: u32,
    item: &NewItem<'_>,
    step_count: u32,
) -> Result<bool> {
    let has_cleanup =
        position != LOGIN_POSITION && !item.signs_in && Section::has_cleanup(&item.case.script.0.steps);
    sql!(
        "INSERT INTO run_cases (org_id, run_id, position, case_id, revision, name, step_count, table_row, table_rows,
                                setting, signs_in, cleanup, created_at, source, subject_id)
         SELECT $1, id, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, created_at, source, subject_id
         FROM tasks WHERE id = $2",
        org,
        run,
        position,
        item.case.id,
        item.case.revision,
        item.name,
        step_count,
        item.row,
        item.case.row_table.0.rows.len() as u64,
        item.setting,
        item.signs_in,
        has_cleanup.then_some(CleanupStatus::Pending)
    )
    .run(tx)
    .await
}

pub(super) async fn set_totals(tx: &mut Tx, run: &TaskId, steps: u64, items: u64) -> Result<bool> {
    sql!("UPDATE tasks SET steps_total = $2, cases_total = $3 WHERE id = $1", run, steps, items).run(tx).await
}

/// With each script once, and whether there is more to read for each.
pub(super) async fn cases_to_replay(
    db: impl Reader<'_>,
    run: &TaskId,
    positions: RangeInclusive<u32>,
) -> Result<Vec<Replayed>> {
    sql!(
        "SELECT case_id, revision, table_row, setting, signs_in,
                CASE WHEN COALESCE(table_row, 1) = 1 OR position = $2 THEN
                    (SELECT script FROM case_revisions WHERE case_id = c.case_id AND revision = c.revision)
                END AS script,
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
        "SELECT id FROM tasks WHERE finished_at IS NULL AND id IN (
             SELECT run_id FROM run_cases WHERE case_id = $1 UNION SELECT run_id FROM run_flows WHERE flow_id = $1)
         LIMIT 1",
        case
    )
    .optional(db)
    .await
}
