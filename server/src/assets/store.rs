use cuecast_protocol::{CaseId, FORMAT_VERSION, PictureId, Settings};

use super::Script;
use crate::accounts::Caller;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{JobId, OrgId, ProjectId};
use crate::{Result, Timestamp};

row!(Project { id: ProjectId, name: String, settings: Json<Settings> });

row!(
    /// A case at its latest revision.
    Case {
        id: CaseId,
        project_id: ProjectId,
        name: String,
        revision: u32,
        verified_at: Option<Timestamp>,
        script: Json<Script>,
    }
);

row!(SealedSecret { name: String, sealed_value: String, origins: Json<Vec<String>> });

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

pub(crate) async fn project(db: impl Reader<'_>, org: &OrgId, id: &ProjectId) -> Result<Option<Project>> {
    sql!("SELECT * FROM projects WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(super) async fn projects(db: impl Reader<'_>, org: &OrgId) -> Result<Vec<Project>> {
    sql!("SELECT * FROM projects WHERE org_id = $1 ORDER BY created_at, id", org).all(db).await
}

pub(crate) async fn insert_case(tx: &mut Tx, author: &Caller, case: &Case, now: Timestamp) -> Result<bool> {
    sql!(
        "INSERT INTO cases (id, org_id, project_id, name, revision, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
        case.id, author.org, case.project_id, case.name, case.revision, now
    )
    .run(tx)
    .await?;
    sql!(
        "INSERT INTO case_revisions (org_id, case_id, revision, format, script, author, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
        author.org,
        case.id,
        case.revision,
        FORMAT_VERSION,
        case.script,
        author.requester,
        now
    )
    .run(tx)
    .await
}

pub(super) async fn case(db: impl Reader<'_>, org: &OrgId, id: &CaseId) -> Result<Option<Case>> {
    sql!(
        "SELECT c.*, r.script FROM cases c JOIN case_revisions r ON r.case_id = c.id AND r.revision = c.revision
         WHERE c.org_id = $1 AND c.id = $2",
        org, id
    )
    .optional(db)
    .await
}

pub(crate) async fn script(db: impl Reader<'_>, case: &CaseId, revision: u32) -> Result<Script> {
    let query =
        sql!("SELECT script FROM case_revisions WHERE case_id = $1 AND revision = $2", case, revision);
    Ok(query.one::<Json<Script>>(db).await?.0)
}

pub(crate) async fn mark_verified(tx: &mut Tx, case: &CaseId, now: Timestamp) -> Result<bool> {
    sql!("UPDATE cases SET verified_at = $2 WHERE id = $1 AND verified_at IS NULL", case, now).run(tx).await
}

pub(super) async fn put_secret(tx: &mut Tx, org: &OrgId, owner: &str, secret: &SealedSecret) -> Result<bool> {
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

pub(super) async fn secrets(db: impl Reader<'_>, owner: &str) -> Result<Vec<SealedSecret>> {
    sql!("SELECT * FROM secrets WHERE owner_id = $1 ORDER BY name", owner).all(db).await
}

pub(crate) async fn secret_names(db: impl Reader<'_>, owner: &str) -> Result<Vec<String>> {
    sql!("SELECT name FROM secrets WHERE owner_id = $1", owner).all(db).await
}

pub(crate) async fn delete_secrets(tx: &mut Tx, owner: &str) -> Result<bool> {
    sql!("DELETE FROM secrets WHERE owner_id = $1", owner).run(tx).await
}

pub(super) async fn insert_picture(tx: &mut Tx, org: &OrgId, id: &PictureId, job: &JobId) -> Result<bool> {
    sql!("INSERT INTO pictures (org_id, id, job_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", org, id, job)
        .run(tx)
        .await
}

pub(super) async fn picture_job(db: impl Reader<'_>, org: &OrgId, id: &PictureId) -> Result<Option<JobId>> {
    sql!("SELECT job_id FROM pictures WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}
