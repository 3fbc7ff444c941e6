pub(crate) mod browsers;
pub(crate) mod people;
pub(crate) mod tokens;

use cuecast_protocol::RunnerId;

use crate::db::{Reader, Tx, sql};
use crate::ids::{OrgId, ProjectId};
use crate::{Result, Timestamp};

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

pub(crate) async fn insert_project(
    tx: &mut Tx,
    org: &OrgId,
    id: &ProjectId,
    name: &str,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO projects (id, org_id, name, settings, created_at) VALUES ($1, $2, $3, '{}', $4)",
        id,
        org,
        name,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn has_project(db: impl Reader<'_>, org: &OrgId, id: &ProjectId) -> Result<bool> {
    sql!("SELECT COUNT(*) FROM projects WHERE org_id = $1 AND id = $2", org, id).one(db).await
}

pub(super) async fn has_runner(
    db: impl Reader<'_>,
    org: &OrgId,
    id: &RunnerId,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "SELECT COUNT(*) FROM unrevoked_runners
         WHERE org_id = $1 AND id = $2 AND reserved = 0 AND (token_expires_at IS NULL OR token_expires_at > $3)",
        org, id, now
    ).one(db).await
}
