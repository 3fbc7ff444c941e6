use std::collections::BTreeMap;

use cuecast_protocol::{CaseId, Locator, ScreenshotId, StepId, StepResult, Text};
use schemars::JsonSchema;
use serde::Serialize;
use sqlx::any::AnyRow;

use super::RepairState;
use crate::db::{FromRow, Json, Reader, Tx, read, row, sql};
use crate::ids::{OrgId, ProjectId, RepairId, TaskId};
use crate::status::Status;
use crate::{Result, Timestamp};

row!(
    /// One repair of one step, however many runs have made it.
    #[derive(Serialize, JsonSchema)]
    RepairItem {
        id: RepairId,
        project_id: ProjectId,
        case_id: CaseId,
        case_name: String,
        /// Counted from 1.
        step: u32,
        /// 0, or 1 for a drag's destination.
        target: u32,
        #[serde(skip)]
        step_id: Option<StepId>,
        #[serde(skip)]
        recorded_picture: Option<ScreenshotId>,
        old: Json<Locator>,
        new: Json<Locator>,
        state: RepairState,
        /// How often it has been made.
        times: u32,
        last_run_id: TaskId,
        created_at: Timestamp,
        /// A person's address, or a token's name.
        decided_by: Option<String>,
        decided_at: Option<Timestamp>,
        /// The revision that accepting it made.
        accepted_in: Option<u32>,
    }
);

row!(Spot {
    run_id: TaskId,
    position: u32,
    step: u32,
    /// An index into the repairs of `result`.
    repair: u32,
    result: Json<StepResult>,
    /// That of its case in the run.
    outcome: Option<Status>,
});
row!(CaseCount { position: u32, repairs: u32 });

/// The item that one of a run's repairs is filed under.
pub(crate) struct Sighting {
    /// An index into the case's steps.
    pub step: u32,
    /// An index into that step's repairs.
    pub repair: u32,
    pub item: RepairItem,
}

impl Spot {
    /// Why the runner took the new element for the old.
    pub fn reason(&self) -> Option<&Text> {
        self.result.0.repairs.get(self.repair as usize).map(|repair| &repair.reason)
    }
}

impl FromRow for Sighting {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            step: read(row, "seen_step")?,
            repair: read(row, "repair")?,
            item: RepairItem::from_row(row)?,
        })
    }
}

pub(crate) async fn put(tx: &mut Tx, org: &OrgId, item: &RepairItem) -> Result<bool> {
    sql!(
        "INSERT INTO repairs (id, org_id, project_id, case_id, step, target, step_id, old_locator,
             new_locator, state, times, last_run_id, created_at, decided_by, decided_at, accepted_in, recorded_picture)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)
         ON CONFLICT (id) DO UPDATE SET step = $5, step_id = $7, old_locator = $8, new_locator = $9,
             state = $10, times = $11, last_run_id = $12, decided_by = $14, decided_at = $15, accepted_in = $16,
             recorded_picture = $17",
        item.id, org, item.project_id, item.case_id, item.step, item.target, item.step_id, item.old,
        item.new, item.state, item.times, item.last_run_id, item.created_at, item.decided_by, item.decided_at,
        item.accepted_in, item.recorded_picture
    ).run(tx).await
}

pub(super) async fn set_standing(tx: &mut Tx, id: &RepairId, state: RepairState, step: u32) -> Result<bool> {
    sql!("UPDATE repairs SET state = $2, step = $3 WHERE id = $1", id, state, step).run(tx).await
}

pub(super) async fn repair(db: impl Reader<'_>, org: &OrgId, id: &RepairId) -> Result<Option<RepairItem>> {
    sql!("SELECT * FROM repair_items WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn of_locator(db: impl Reader<'_>, case: &CaseId, old: &Locator) -> Result<Vec<RepairItem>> {
    sql!(r#"SELECT * FROM repair_items WHERE case_id = $1 AND "old" = $2"#, case, Json(old)).all(db).await
}

pub(super) async fn undecided(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<RepairItem>> {
    sql!("SELECT * FROM repair_items WHERE case_id = $1 AND state IN ('waiting', 'outdated')", case)
        .all(db)
        .await
}

pub(super) async fn rejected(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<RepairItem>> {
    sql!("SELECT * FROM repair_items WHERE case_id = $1 AND state = 'rejected'", case).all(db).await
}

pub(super) async fn in_runs_of(db: impl Reader<'_>, case: &CaseId) -> Result<Vec<RepairItem>> {
    sql!(
        "SELECT * FROM repair_items WHERE id IN (
             SELECT repair_id FROM repair_sightings WHERE run_id IN (
                 SELECT run_id FROM run_cases WHERE case_id = $1 UNION SELECT run_id FROM run_flows WHERE flow_id = $1))",
        case
    ).all(db).await
}

/// Those made before the one with this time and id, newest first.
pub(super) async fn page(
    db: impl Reader<'_>,
    project: &ProjectId,
    state: RepairState,
    before: (Timestamp, &str),
    limit: u32,
) -> Result<Vec<RepairItem>> {
    sql!(
        "SELECT * FROM repair_items WHERE project_id = $1 AND state = $2 AND (created_at, id) < ($3, $4)
         AND case_deleted_at IS NULL ORDER BY created_at DESC, id DESC LIMIT $5",
        project,
        state,
        before.0,
        before.1,
        limit
    )
    .all(db)
    .await
}

pub(super) async fn count_waiting(db: impl Reader<'_>, project: &ProjectId) -> Result<u32> {
    sql!(
        "SELECT COUNT(*) FROM repair_items WHERE project_id = $1 AND state = 'waiting' AND case_deleted_at IS NULL",
        project
    ).one(db).await
}

pub(crate) async fn add_sighting(
    tx: &mut Tx,
    (org, run): (&OrgId, &TaskId),
    position: u32,
    (step, repair): (u32, u32),
    item: &RepairId,
) -> Result<bool> {
    sql!(
        "INSERT INTO repair_sightings (org_id, run_id, position, step, repair, repair_id)
         VALUES ($1, $2, $3, $4, $5, $6)",
        org,
        run,
        position,
        step,
        repair,
        item
    )
    .run(tx)
    .await
}

pub(crate) async fn sightings(db: impl Reader<'_>, run: &TaskId, position: u32) -> Result<Vec<Sighting>> {
    sql!(
        "SELECT r.*, s.step AS seen_step, s.repair FROM repair_sightings s JOIN repair_items r ON r.id = s.repair_id
         WHERE s.run_id = $1 AND s.position = $2",
        run, position
    ).all(db).await
}

pub(super) async fn last_spot(db: impl Reader<'_>, item: &RepairItem) -> Result<Spot> {
    sql!(
        "SELECT s.*, r.result, c.outcome FROM repair_sightings s
         JOIN step_results r ON r.run_id = s.run_id AND r.position = s.position AND r.step = s.step
         JOIN run_cases c ON c.run_id = s.run_id AND c.position = s.position
         WHERE s.run_id = $1 AND s.repair_id = $2 ORDER BY s.position LIMIT 1",
        item.last_run_id,
        item.id
    )
    .one(db)
    .await
}

/// By position.
pub(crate) async fn count_by_case(db: impl Reader<'_>, run: &TaskId) -> Result<BTreeMap<u32, u32>> {
    let query = sql!(
        "SELECT position, COUNT(*) AS repairs FROM repair_sightings WHERE run_id = $1 GROUP BY position",
        run
    );
    Ok(query.all(db).await?.into_iter().map(|CaseCount { position, repairs }| (position, repairs)).collect())
}
