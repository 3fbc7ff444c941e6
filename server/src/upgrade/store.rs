use cuecast_protocol::{CaseId, FORMAT_VERSION, StepId};
use serde_json::Value;

use crate::Result;
use crate::cases::repairs::RepairItem;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{RepairId, TaskId};

row!(FirstResult { run_id: TaskId, position: u32, result: Json<Value> });
row!(HealedStep { revision: u32, step: u32 });

pub(super) async fn newest_format(db: impl Reader<'_>) -> Result<u64> {
    sql!("SELECT COALESCE(MAX(format), 0) FROM case_revisions").one(db).await
}

pub(super) async fn outdated_cases(db: impl Reader<'_>) -> Result<Vec<CaseId>> {
    sql!("SELECT DISTINCT case_id FROM case_revisions WHERE format < $1", FORMAT_VERSION).all(db).await
}

pub(super) async fn outdated_revisions(tx: &mut Tx, case: &CaseId) -> Result<Vec<u32>> {
    sql!(
        "SELECT revision FROM case_revisions WHERE case_id = $1 AND format < $2 ORDER BY revision",
        case,
        FORMAT_VERSION
    )
    .all(&mut **tx)
    .await
}

pub(super) async fn script(tx: &mut Tx, case: &CaseId, revision: u32) -> Result<Value> {
    let query =
        sql!("SELECT script FROM case_revisions WHERE case_id = $1 AND revision = $2", case, revision);
    query.one(&mut **tx).await.map(|Json(script)| script)
}

pub(super) async fn rewrite_revision(
    tx: &mut Tx,
    case: &CaseId,
    revision: u32,
    script: Value,
) -> Result<bool> {
    sql!(
        "UPDATE case_revisions SET format = $3, script = $4 WHERE case_id = $1 AND revision = $2",
        case,
        revision,
        FORMAT_VERSION,
        Json(script)
    )
    .run(tx)
    .await
}

pub(super) async fn results_with_openings(tx: &mut Tx, case: &CaseId) -> Result<Vec<FirstResult>> {
    sql!(
        "SELECT s.run_id, s.position, s.result FROM run_cases c
         JOIN step_results s ON s.run_id = c.run_id AND s.position = c.position AND s.step = 0
         WHERE c.case_id = $1 AND s.result LIKE '%opening%'",
        case
    )
    .all(&mut **tx)
    .await
}

pub(super) async fn rewrite_result(tx: &mut Tx, row: &FirstResult) -> Result<bool> {
    sql!(
        "UPDATE step_results SET result = $3 WHERE run_id = $1 AND position = $2 AND step = 0",
        row.run_id,
        row.position,
        row.result
    )
    .run(tx)
    .await
}

pub(super) async fn repairs(tx: &mut Tx, case: &CaseId) -> Result<Vec<RepairItem>> {
    sql!("SELECT * FROM repair_items WHERE case_id = $1", case).all(&mut **tx).await
}

/// The first step that the last run to make a repair made it on.
pub(super) async fn healed_step(tx: &mut Tx, item: &RepairItem) -> Result<Option<HealedStep>> {
    sql!(
        "SELECT c.revision, s.step FROM repair_sightings s
         JOIN run_cases c ON c.run_id = s.run_id AND c.position = s.position
         WHERE s.run_id = $1 AND s.repair_id = $2 ORDER BY s.step LIMIT 1",
        item.last_run_id,
        item.id
    )
    .optional(&mut **tx)
    .await
}

pub(super) async fn set_step_id(tx: &mut Tx, repair: &RepairId, step: Option<StepId>) -> Result<bool> {
    sql!("UPDATE repairs SET step_id = $2 WHERE id = $1", repair, step).run(tx).await
}
