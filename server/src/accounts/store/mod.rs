pub(crate) mod browsers;
pub(crate) mod people;
pub(crate) mod tokens;

use serde::{Deserialize, Serialize};

use crate::db::{Reader, Tx, row, sql};
use crate::ids::OrgId;
use crate::{Result, Timestamp};

row!(
    #[derive(Serialize, Deserialize)]
    Installation { server_id: String, key_check: String }
);

pub(crate) async fn installation(db: impl Reader<'_>) -> Result<Option<Installation>> {
    sql!("SELECT server_id, key_check FROM installation").optional(db).await
}

pub(crate) async fn insert_installation(
    tx: &mut Tx,
    new: &Installation,
    passed_picture_days: u32,
) -> Result<bool> {
    sql!(
        "INSERT INTO installation (singleton, server_id, key_check, passed_picture_days) VALUES (1, $1, $2, $3)",
        new.server_id,
        new.key_check,
        passed_picture_days
    )
    .run(tx)
    .await
}

pub(super) async fn insert_organisation(tx: &mut Tx, id: &OrgId, name: &str, now: Timestamp) -> Result<bool> {
    sql!("INSERT INTO organisations (id, name, created_at) VALUES ($1, $2, $3)", id, name, now).run(tx).await
}

pub(super) async fn count_organisations(db: impl Reader<'_>) -> Result<u32> {
    sql!("SELECT COUNT(*) FROM organisations").one(db).await
}

pub(super) async fn organisation_name(db: impl Reader<'_>, id: &OrgId) -> Result<String> {
    sql!("SELECT name FROM organisations WHERE id = $1", id).one(db).await
}

pub(super) async fn rename_organisation(tx: &mut Tx, id: &OrgId, name: &str) -> Result<bool> {
    sql!("UPDATE organisations SET name = $2 WHERE id = $1", id, name).run(tx).await
}
