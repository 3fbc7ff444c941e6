use cuecast_protocol::CaseId;

use crate::Result;
use crate::cases::rows::RowTable;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{GroupId, OrgId, TaskId};

row!(Recording {
    base_url: String,
    start_url: String,
    group_id: Option<GroupId>,
    case_id: Option<CaseId>,
    revision: Option<u32>,
});

row!(
    #[derive(Default)]
    CommandRow {
        sequence: u32,
        sealed_command: Option<String>,
        sealed_answer: Option<String>,
        idempotency_key: Option<String>,
        fingerprint: Option<String>,
        /// The answer has been handed to the agent.
        collected: bool,
    }
);

pub(super) async fn insert(tx: &mut Tx, org: &OrgId, id: &TaskId, new: &Recording) -> Result<bool> {
    sql!(
        "INSERT INTO recordings (id, org_id, base_url, start_url, group_id) VALUES ($1, $2, $3, $4, $5)",
        id,
        org,
        new.base_url,
        new.start_url,
        new.group_id
    )
    .run(tx)
    .await
}

pub(super) async fn recording(db: impl Reader<'_>, id: &TaskId) -> Result<Recording> {
    sql!("SELECT * FROM recordings WHERE id = $1", id).one(db).await
}

pub(super) async fn row_table(db: impl Reader<'_>, id: &TaskId) -> Result<RowTable> {
    Ok(sql!("SELECT row_table FROM recordings WHERE id = $1", id).one::<Json<RowTable>>(db).await?.0)
}

pub(super) async fn set_row_table(tx: &mut Tx, id: &TaskId, table: &RowTable) -> Result<bool> {
    sql!("UPDATE recordings SET row_table = $2 WHERE id = $1", id, Json(table)).run(tx).await
}

pub(super) async fn set_case(tx: &mut Tx, id: &TaskId, case: &CaseId, revision: u32) -> Result<bool> {
    sql!("UPDATE recordings SET case_id = $2, revision = $3 WHERE id = $1", id, case, revision).run(tx).await
}

pub(super) async fn rename(tx: &mut Tx, id: &TaskId, name: &str) -> Result<bool> {
    sql!("UPDATE tasks SET name = $2 WHERE id = $1", id, name).run(tx).await
}

pub(super) async fn next_sequence(db: impl Reader<'_>, id: &TaskId) -> Result<u32> {
    sql!("SELECT COALESCE(MAX(sequence), 0) + 1 FROM recording_commands WHERE recording_id = $1", id)
        .one(db)
        .await
}

pub(super) async fn insert_command(tx: &mut Tx, org: &OrgId, id: &TaskId, new: &CommandRow) -> Result<bool> {
    sql!(
        "INSERT INTO recording_commands (org_id, recording_id, sequence, sealed_command, idempotency_key, fingerprint)
         VALUES ($1, $2, $3, $4, $5, $6)",
        org, id, new.sequence, new.sealed_command, new.idempotency_key, new.fingerprint
    )
    .run(tx)
    .await
}

pub(super) async fn command(db: impl Reader<'_>, id: &TaskId, sequence: u32) -> Result<Option<CommandRow>> {
    sql!("SELECT * FROM recording_commands WHERE recording_id = $1 AND sequence = $2", id, sequence)
        .optional(db)
        .await
}

pub(super) async fn command_by_key(
    db: impl Reader<'_>,
    id: &TaskId,
    key: &str,
) -> Result<Option<CommandRow>> {
    sql!("SELECT * FROM recording_commands WHERE recording_id = $1 AND idempotency_key = $2", id, key)
        .optional(db)
        .await
}

pub(super) async fn last_acting_command(db: impl Reader<'_>, id: &TaskId) -> Result<Option<CommandRow>> {
    sql!(
        "SELECT * FROM recording_commands WHERE recording_id = $1 AND fingerprint IS NOT NULL
         ORDER BY sequence DESC LIMIT 1",
        id
    )
    .optional(db)
    .await
}

pub(super) async fn unanswered_command(
    db: impl Reader<'_>,
    id: &TaskId,
    after: u32,
) -> Result<Option<CommandRow>> {
    sql!(
        "SELECT * FROM recording_commands WHERE recording_id = $1 AND sequence > $2 AND sealed_command IS NOT NULL
         ORDER BY sequence LIMIT 1",
        id, after
    )
    .optional(db)
    .await
}

pub(super) async fn answer_command(
    tx: &mut Tx,
    id: &TaskId,
    sequence: u32,
    sealed_answer: &str,
) -> Result<bool> {
    sql!(
        "UPDATE recording_commands SET sealed_command = NULL, sealed_answer = $3
         WHERE recording_id = $1 AND sequence = $2",
        id,
        sequence,
        sealed_answer
    )
    .run(tx)
    .await
}

pub(super) async fn mark_collected(tx: &mut Tx, id: &TaskId, sequence: u32) -> Result<bool> {
    sql!(
        "UPDATE recording_commands SET collected = 1 WHERE recording_id = $1 AND sequence = $2",
        id,
        sequence
    )
    .run(tx)
    .await
}

pub(super) async fn discard_unanswered_commands(tx: &mut Tx, id: &TaskId) -> Result<bool> {
    sql!("UPDATE recording_commands SET sealed_command = NULL WHERE recording_id = $1", id).run(tx).await
}

pub(super) async fn sealed_opening(db: impl Reader<'_>, id: &TaskId) -> Result<Option<String>> {
    sql!("SELECT sealed_opening FROM recordings WHERE id = $1", id).one(db).await
}

pub(super) async fn set_opening(tx: &mut Tx, id: &TaskId, sealed: Option<String>) -> Result<bool> {
    sql!("UPDATE recordings SET sealed_opening = $2 WHERE id = $1", id, sealed).run(tx).await
}

pub(super) async fn sealed_steps(db: impl Reader<'_>, id: &TaskId) -> Result<Vec<String>> {
    sql!("SELECT sealed_step FROM recording_steps WHERE recording_id = $1 ORDER BY position", id)
        .all(db)
        .await
}

pub(super) async fn step_count(db: impl Reader<'_>, id: &TaskId) -> Result<u32> {
    sql!("SELECT COUNT(*) FROM recording_steps WHERE recording_id = $1", id).one(db).await
}

pub(super) async fn delete_steps_from(tx: &mut Tx, id: &TaskId, position: u32) -> Result<bool> {
    sql!("DELETE FROM recording_steps WHERE recording_id = $1 AND position >= $2", id, position).run(tx).await
}

pub(super) async fn insert_step(
    tx: &mut Tx,
    org: &OrgId,
    id: &TaskId,
    position: u32,
    sealed: &str,
) -> Result<bool> {
    sql!(
        "INSERT INTO recording_steps (org_id, recording_id, position, sealed_step) VALUES ($1, $2, $3, $4)",
        org,
        id,
        position,
        sealed
    )
    .run(tx)
    .await
}
