use serde::{Deserialize, Serialize};

use crate::Result;
use crate::db::{Reader, Tx, row, sql};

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

pub(super) async fn sealed_former_keys(db: impl Reader<'_>) -> Result<Option<String>> {
    sql!("SELECT sealed_former_keys FROM installation").one(db).await
}
