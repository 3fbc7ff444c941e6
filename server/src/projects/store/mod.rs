pub(crate) mod suites;

use cuecast_protocol::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId};

row!(
    #[derive(Clone, Serialize, Deserialize, JsonSchema)]
    Project {
        id: ProjectId,
        name: String,
        /// `allowed_origins`, `viewport`, `maximised`, `step_timeout_ms`, `healing`, `ignored_addresses`,
        /// `ignored_messages` and `interruptions`.
        settings: Json<Settings>,
    }
);

row!(SealedSecret { name: String, sealed_value: String, origins: Json<Vec<String>> });

pub(crate) async fn project(db: impl Reader<'_>, org: &OrgId, id: &ProjectId) -> Result<Option<Project>> {
    sql!("SELECT * FROM projects WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn projects(db: impl Reader<'_>, org: &OrgId) -> Result<Vec<Project>> {
    sql!("SELECT * FROM projects WHERE org_id = $1 ORDER BY created_at, id", org).all(db).await
}

pub(crate) async fn update_project(tx: &mut Tx, project: &Project) -> Result<bool> {
    let Project { id, name, settings } = project;
    sql!("UPDATE projects SET name = $2, settings = $3 WHERE id = $1", id, name, settings).run(tx).await
}

pub(crate) async fn put_secret(tx: &mut Tx, org: &OrgId, owner: &str, secret: &SealedSecret) -> Result<bool> {
    sql!(
        "INSERT INTO secrets (org_id, owner_id, name, sealed_value, origins) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (owner_id, name) DO UPDATE SET sealed_value = $4, origins = $5",
        org,
        owner,
        secret.name,
        secret.sealed_value,
        secret.origins
    )
    .run(tx)
    .await
}

pub(crate) async fn secrets(db: impl Reader<'_>, owner: &str) -> Result<Vec<SealedSecret>> {
    sql!("SELECT * FROM secrets WHERE owner_id = $1 ORDER BY name", owner).all(db).await
}

pub(crate) async fn secret_names(db: impl Reader<'_>, owner: &str) -> Result<Vec<String>> {
    sql!("SELECT name FROM secrets WHERE owner_id = $1", owner).all(db).await
}

pub(crate) async fn delete_secrets(tx: &mut Tx, owner: &str) -> Result<bool> {
    self::await_nothing(tx, owner).await?;
    sql!("DELETE FROM secrets WHERE owner_id = $1", owner).run(tx).await
}

pub(crate) async fn delete_secret(tx: &mut Tx, owner: &str, name: &str) -> Result<bool> {
    sql!("DELETE FROM secrets WHERE owner_id = $1 AND name = $2", owner, name).run(tx).await
}

/// The name of a `case` or an `environment` of the project that has a secret called `name`.
pub(crate) async fn secret_holder(
    tx: &mut Tx,
    project: &ProjectId,
    kind: &str,
    name: &str,
) -> Result<Option<String>> {
    sql!(
        "SELECT o.name FROM secrets s JOIN (
             SELECT id, name FROM cases WHERE project_id = $1 AND $2 = 'case'
             UNION ALL SELECT id, name FROM environments WHERE project_id = $1 AND $2 = 'environment'
         ) o ON o.id = s.owner_id WHERE s.name = $3 LIMIT 1",
        project,
        kind,
        name
    )
    .optional(&mut **tx)
    .await
}

pub(crate) async fn awaited_names(db: impl Reader<'_>, owner: &str) -> Result<Vec<String>> {
    sql!("SELECT name FROM awaited_secrets WHERE owner_id = $1 ORDER BY name", owner).all(db).await
}

/// Gives the origins that it was awaited for.
pub(crate) async fn stop_awaiting(tx: &mut Tx, owner: &str, name: &str) -> Result<Option<Vec<String>>> {
    let origins =
        sql!("DELETE FROM awaited_secrets WHERE owner_id = $1 AND name = $2 RETURNING origins", owner, name);
    Ok(origins.optional::<Json<Vec<String>>>(&mut **tx).await?.map(|origins| origins.0))
}

pub(crate) async fn copy_awaited(tx: &mut Tx, from: &str, to: &str) -> Result<bool> {
    sql!(
        "INSERT INTO awaited_secrets (org_id, owner_id, name, origins)
         SELECT org_id, $2, name, origins FROM awaited_secrets WHERE owner_id = $1",
        from,
        to
    )
    .run(tx)
    .await
}

pub(crate) async fn await_nothing(tx: &mut Tx, owner: &str) -> Result<bool> {
    sql!("DELETE FROM awaited_secrets WHERE owner_id = $1", owner).run(tx).await
}
