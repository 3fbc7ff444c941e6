//! Every column that depends on the key.

use cuecast_protocol::CaseId;
use sqlx::AnyConnection;

use crate::Result;
use crate::db::{Json, Reader, row, sql};
use crate::ids::TaskId;

row!(SecretRow { owner_id: String, name: String, sealed_value: String, origins: Json<Vec<String>> });
row!(RecordingRow { id: TaskId, sealed_opening: Option<String> });
row!(StepRow { position: u32, sealed_step: String });
row!(CommandRow {
    sequence: u32,
    sealed_command: Option<String>,
    sealed_answer: Option<String>,
    fingerprint: Option<String>,
});
row!(ImportRow { case_id: CaseId, digest: String });

/// The counts of wrong passwords are filed under the old key's hashes of what was typed, so they go.
pub(super) async fn change_key(db: &mut AnyConnection, key_check: &str, former_keys: &str) -> Result<bool> {
    sql!("DELETE FROM password_attempts").run_on(db).await?;
    sql!("UPDATE installation SET key_check = $1, sealed_former_keys = $2", key_check, former_keys)
        .run_on(db)
        .await
}

pub(super) async fn secrets(db: impl Reader<'_>) -> Result<Vec<SecretRow>> {
    sql!("SELECT * FROM secrets").all(db).await
}

pub(super) async fn update_secret(db: &mut AnyConnection, row: &SecretRow) -> Result<bool> {
    sql!(
        "UPDATE secrets SET sealed_value = $3 WHERE owner_id = $1 AND name = $2",
        row.owner_id,
        row.name,
        row.sealed_value
    )
    .run_on(db)
    .await
}

pub(super) async fn recordings(db: impl Reader<'_>) -> Result<Vec<RecordingRow>> {
    sql!("SELECT id, sealed_opening FROM recordings").all(db).await
}

pub(super) async fn update_opening(db: &mut AnyConnection, recording: &TaskId, sealed: &str) -> Result<bool> {
    sql!("UPDATE recordings SET sealed_opening = $2 WHERE id = $1", recording, sealed).run_on(db).await
}

pub(super) async fn steps(db: impl Reader<'_>, recording: &TaskId) -> Result<Vec<StepRow>> {
    sql!("SELECT * FROM recording_steps WHERE recording_id = $1", recording).all(db).await
}

pub(super) async fn update_step(db: &mut AnyConnection, recording: &TaskId, row: &StepRow) -> Result<bool> {
    sql!(
        "UPDATE recording_steps SET sealed_step = $3 WHERE recording_id = $1 AND position = $2",
        recording,
        row.position,
        row.sealed_step
    )
    .run_on(db)
    .await
}

pub(super) async fn commands(db: impl Reader<'_>, recording: &TaskId) -> Result<Vec<CommandRow>> {
    sql!("SELECT * FROM recording_commands WHERE recording_id = $1", recording).all(db).await
}

pub(super) async fn update_command(
    db: &mut AnyConnection,
    recording: &TaskId,
    row: &CommandRow,
) -> Result<bool> {
    sql!(
        "UPDATE recording_commands SET sealed_command = $3, sealed_answer = $4, fingerprint = $5
         WHERE recording_id = $1 AND sequence = $2",
        recording,
        row.sequence,
        row.sealed_command,
        row.sealed_answer,
        row.fingerprint
    )
    .run_on(db)
    .await
}

pub(super) async fn imports(db: impl Reader<'_>) -> Result<Vec<ImportRow>> {
    sql!("SELECT case_id, digest FROM imported_cases").all(db).await
}

pub(super) async fn update_import(db: &mut AnyConnection, row: &ImportRow) -> Result<bool> {
    sql!("UPDATE imported_cases SET digest = $2 WHERE case_id = $1", row.case_id, row.digest).run_on(db).await
}
