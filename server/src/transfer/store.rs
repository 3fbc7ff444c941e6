use cuecast_protocol::CaseId;

use crate::cases::Script;
use crate::cases::rows::RowTable;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{EnvironmentId, GroupId, OrgId, ProjectId};
use crate::{Result, Timestamp};

row!(SecretRow { owner_id: String, name: String, origins: Json<Vec<String>>, awaited: bool });
row!(SourceRow { case_id: CaseId, source: String, digest: String });
row!(CaseRow {
    id: CaseId,
    group_id: Option<GroupId>,
    environment_id: Option<EnvironmentId>,
    keeps_base_url: bool,
    is_flow: bool,
    tags: Json<Vec<String>>,
    name: String,
    revision: u32,
    deleted_at: Option<Timestamp>,
    script: Option<Json<Script>>,
    row_table: Option<Json<RowTable>>,
});

/// Oldest first, deleted ones too.
pub(super) async fn cases(
    db: impl Reader<'_>,
    project: &ProjectId,
    with_scripts: bool,
) -> Result<Vec<CaseRow>> {
    sql!(
        "SELECT c.id, c.group_id, c.environment_id, c.keeps_base_url, c.name, c.revision, c.deleted_at, r.script,
                r.row_table, c.is_flow, c.tags
         FROM cases c LEFT JOIN case_revisions r ON $2 = 1 AND r.case_id = c.id AND r.revision = c.revision
         WHERE c.project_id = $1 ORDER BY c.created_at, c.id",
        project,
        with_scripts
    )
    .all(db)
    .await
}

/// Those of the project's cases and environments, with or without a value.
pub(super) async fn secrets(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<SecretRow>> {
    sql!(
        "WITH owners AS (
             SELECT id FROM cases WHERE project_id = $1 UNION ALL SELECT id FROM environments WHERE project_id = $1)
         SELECT owner_id, name, origins, CAST(0 AS BIGINT) AS awaited FROM secrets JOIN owners ON id = owner_id
         UNION ALL
         SELECT owner_id, name, origins, CAST(1 AS BIGINT) FROM awaited_secrets JOIN owners ON id = owner_id",
        project
    )
    .all(db)
    .await
}

/// Does nothing if the secret has a value.
pub(super) async fn await_secret(
    tx: &mut Tx,
    org: &OrgId,
    owner: &str,
    name: &str,
    origins: &[String],
) -> Result<bool> {
    sql!(
        "INSERT INTO awaited_secrets (org_id, owner_id, name, origins)
         SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT 1 FROM secrets WHERE owner_id = $2 AND name = $3)",
        org,
        owner,
        name,
        Json(origins)
    )
    .run(tx)
    .await
}

pub(super) async fn sources(tx: &mut Tx, project: &ProjectId) -> Result<Vec<SourceRow>> {
    sql!("SELECT s.* FROM imported_cases s JOIN cases c ON c.id = s.case_id WHERE c.project_id = $1", project)
        .all(&mut **tx)
        .await
}

pub(super) async fn put_source(tx: &mut Tx, org: &OrgId, row: &SourceRow) -> Result<bool> {
    sql!(
        "INSERT INTO imported_cases (org_id, case_id, source, digest) VALUES ($1, $2, $3, $4)
         ON CONFLICT (case_id) DO UPDATE SET source = $3, digest = $4",
        org,
        row.case_id,
        row.source,
        row.digest
    )
    .run(tx)
    .await
}
