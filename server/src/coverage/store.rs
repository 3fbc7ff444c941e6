use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::CaseId;
use cuecast_protocol::footprint::TextFilter;

use super::footprints::{Mapping, Touched};
use crate::changes::source::Source;
use crate::changes::watch::Watch;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::tasks::TaskRow;
use crate::{Result, Timestamp};

row!(CaseRow {
    id: CaseId,
    name: String,
    steps_revision: u32,
    /// This and the rest are absent until the case has passed.
    revision: Option<u32>,
    touched: Option<Json<Touched>>,
    mapping: Option<Json<Mapping>>,
});
row!(FootprintRow { case_id: CaseId, touched: Json<Touched>, mapping: Option<Json<Mapping>> });
row!(SourceName { id: String, path: String });
row!(SourceRow { id: String, shape: Json<Source> });
row!(User { case_id: CaseId, functions: Json<BTreeSet<u32>> });
row!(UsedSource { source_id: String, functions: Json<BTreeSet<u32>> });
row!(WatchRow { run_id: TaskId, watch: Json<Watch> });

impl CaseRow {
    pub(super) fn shown(&self) -> Option<&TextFilter> {
        self.mapping.as_ref()?.0.shown.as_ref()
    }
}

pub(super) async fn cases(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<CaseRow>> {
    sql!(
        "SELECT c.id, c.name, c.steps_revision, f.revision, f.touched, f.mapping
         FROM cases c LEFT JOIN footprints f ON f.case_id = c.id
         WHERE c.project_id = $1 AND c.deleted_at IS NULL AND c.is_flow = 0 ORDER BY c.name, c.id",
        project
    )
    .all(db)
    .await
}

pub(super) async fn footprint(tx: &mut Tx, case: &CaseId) -> Result<Option<FootprintRow>> {
    sql!("SELECT case_id, touched, mapping FROM footprints WHERE case_id = $1", case)
        .optional(&mut **tx)
        .await
}

/// The functions that the case ran in each.
pub(super) async fn case_sources(tx: &mut Tx, case: &CaseId) -> Result<BTreeMap<String, BTreeSet<u32>>> {
    let query = sql!("SELECT source_id, functions FROM case_sources WHERE case_id = $1", case);
    let used: Vec<UsedSource> = query.all(&mut **tx).await?;
    Ok(used.into_iter().map(|it| (it.source_id, it.functions.0)).collect())
}

/// A run that does not map leaves the last mapping as it is.
pub(super) async fn set_footprint(
    tx: &mut Tx,
    org: &OrgId,
    (case, revision): (&CaseId, u32),
    touched: &Touched,
    mapping: Option<&Mapping>,
) -> Result<bool> {
    sql!(
        "INSERT INTO footprints (org_id, case_id, revision, touched, mapping) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (case_id) DO UPDATE SET revision = $3, touched = $4, mapping = COALESCE($5, footprints.mapping)",
        org,
        case,
        revision,
        Json(touched),
        mapping.map(Json)
    )
    .run(tx)
    .await
}

pub(super) async fn save_source(
    tx: &mut Tx,
    task: &TaskRow,
    id: &str,
    source: &Source,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO sources (id, org_id, project_id, path, seen_at, shape) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (id) DO UPDATE SET seen_at = $5",
        id,
        task.org_id,
        task.project_id,
        source.path,
        now,
        Json(source)
    )
    .run(tx)
    .await
}

pub(super) async fn add_import(tx: &mut Tx, org: &OrgId, source: &str, name_hash: u32) -> Result<bool> {
    sql!(
        "INSERT INTO source_imports (org_id, source_id, name_hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        org,
        source,
        name_hash
    )
    .run(tx)
    .await
}

pub(super) async fn delete_unused_sources(
    tx: &mut Tx,
    project: &ProjectId,
    seen_before: Timestamp,
) -> Result<bool> {
    sql!(
        "DELETE FROM sources WHERE project_id = $1 AND seen_at < $2
         AND NOT EXISTS (SELECT 1 FROM case_sources WHERE source_id = sources.id)",
        project,
        seen_before
    )
    .run(tx)
    .await
}

/// A source that is not the project's is passed over.
pub(super) async fn set_case_sources(
    tx: &mut Tx,
    task: &TaskRow,
    case: &CaseId,
    functions: BTreeMap<String, BTreeSet<u32>>,
) -> Result<()> {
    sql!("DELETE FROM case_sources WHERE case_id = $1", case).run(tx).await?;
    for (source, functions) in functions {
        sql!(
            "INSERT INTO case_sources (org_id, source_id, case_id, functions)
             SELECT org_id, id, $3, $4 FROM sources WHERE id = $1 AND project_id = $2",
            source,
            task.project_id,
            case,
            Json(functions)
        )
        .run(tx)
        .await?;
    }
    Ok(())
}

/// Those in some case's footprint.
pub(super) async fn source_names(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<SourceName>> {
    sql!(
        "SELECT id, path FROM sources WHERE project_id = $1
         AND EXISTS (SELECT 1 FROM case_sources WHERE source_id = sources.id) ORDER BY id",
        project
    )
    .all(db)
    .await
}

pub(super) async fn source(db: impl Reader<'_>, project: &ProjectId, id: &str) -> Result<Option<Source>> {
    let query = sql!("SELECT shape FROM sources WHERE id = $1 AND project_id = $2", id, project);
    Ok(query.optional(db).await?.map(|Json(source)| source))
}

pub(super) async fn importers(
    db: impl Reader<'_>,
    project: &ProjectId,
    name_hash: u32,
) -> Result<Vec<SourceRow>> {
    sql!(
        "SELECT s.id, s.shape FROM source_imports i JOIN sources s ON s.id = i.source_id
         WHERE i.name_hash = $2 AND s.project_id = $1 ORDER BY s.path, s.id",
        project,
        name_hash
    )
    .all(db)
    .await
}

pub(super) async fn users(db: impl Reader<'_>, source: &str) -> Result<Vec<User>> {
    sql!("SELECT case_id, functions FROM case_sources WHERE source_id = $1", source).all(db).await
}

/// Of the case, and of each that has shared a run, and so a browser, with it.
pub(super) async fn footprints_near(tx: &mut Tx, case: &CaseId) -> Result<Vec<FootprintRow>> {
    sql!(
        "SELECT case_id, touched, mapping FROM footprints WHERE case_id = $1 OR case_id IN (
             SELECT case_id FROM run_cases WHERE run_id IN (
                 SELECT run_id FROM run_cases WHERE case_id = $1 UNION SELECT run_id FROM run_flows WHERE flow_id = $1))",
        case
    )
    .all(&mut **tx)
    .await
}

pub(super) async fn rewrite_footprint(tx: &mut Tx, row: &FootprintRow) -> Result<bool> {
    sql!(
        "UPDATE footprints SET touched = $2, mapping = $3 WHERE case_id = $1",
        row.case_id,
        row.touched,
        row.mapping
    )
    .run(tx)
    .await
}

pub(super) async fn sources(tx: &mut Tx, project: &ProjectId) -> Result<Vec<SourceRow>> {
    sql!("SELECT id, shape FROM sources WHERE project_id = $1", project).all(&mut **tx).await
}

pub(super) async fn rewrite_source(tx: &mut Tx, id: &str, source: &Source) -> Result<bool> {
    sql!("UPDATE sources SET path = $2, shape = $3 WHERE id = $1", id, source.path, Json(source))
        .run(tx)
        .await
}

pub(super) async fn watches_of(tx: &mut Tx, case: &CaseId) -> Result<Vec<WatchRow>> {
    sql!("SELECT * FROM run_watches WHERE run_id IN (SELECT run_id FROM run_cases WHERE case_id = $1)", case)
        .all(&mut **tx)
        .await
}
