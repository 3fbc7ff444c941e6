pub(crate) mod choices;
pub(crate) mod listing;
pub(crate) mod plans;
pub(crate) mod revisions;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Serialize;

use super::editing::assign_ids;
use super::rows::RowTable;
use super::{Script, flows};
use crate::accounts::Caller;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{EnvironmentId, GroupId, OrgId, ProjectId, TaskId};
use crate::status::Status;
use crate::{Result, Timestamp};

row!(
    /// A case at its latest revision.
    #[derive(Clone, Serialize, JsonSchema)]
    Case {
        id: CaseId,
        project_id: ProjectId,
        group_id: Option<GroupId>,
        tags: Json<Vec<String>>,
        /// For each run that names none. At first, the one that it was recorded in.
        environment_id: Option<EnvironmentId>,
        /// Such a run stays at the case's own base URL, where it would go to the environment's.
        keeps_base_url: bool,
        name: String,
        revision: u32,
        /// When it first passed with its present steps.
        verified_at: Option<Timestamp>,
        deleted_at: Option<Timestamp>,
        last_status: Option<Status>,
        #[serde(flatten)]
        script: Json<Script>,
        #[serde(flatten)]
        row_table: Json<RowTable>,
    }
);

pub(crate) async fn insert(tx: &mut Tx, author: &Caller, case: &mut Case, now: Timestamp) -> Result<bool> {
    assign_ids(&mut case.script.0.steps, case.revision);
    sql!(
        "INSERT INTO cases (id, org_id, project_id, group_id, name, revision, created_at, keeps_base_url,
                            environment_id, recorder_name, recorder_source, is_flow, tags)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, (SELECT id FROM environments WHERE id = $9), $10, $11, $12, $13)",
        case.id,
        author.org,
        case.project_id,
        case.group_id,
        case.name,
        case.revision,
        now,
        case.keeps_base_url,
        case.environment_id,
        author.name,
        author.source,
        case.is_flow(),
        case.tags
    )
    .run(tx)
    .await?;
    flows::store::note_calls(tx, &author.org, case).await?;
    revisions::insert(tx, author, case, now).await
}

/// False unless `case` is the revision after the stored one. Other steps are not verified until they pass.
pub(crate) async fn revise(tx: &mut Tx, author: &Caller, case: &mut Case, now: Timestamp) -> Result<bool> {
    if !refine(tx, author, case, now).await? {
        return Ok(false);
    }
    super::proposals::follow_edit(tx, case).await?;
    if case.is_flow() {
        flows::store::end_streaks_of_callers(tx, &case.id).await?;
    }
    if !script(&mut **tx, &case.id, case.revision - 1).await?.acts_like(&case.script.0)
        || row_table(&mut **tx, &case.id, case.revision - 1).await? != case.row_table.0
    {
        sql!("UPDATE cases SET steps_revision = revision, verified_at = NULL WHERE id = $1", case.id)
            .run(tx)
            .await?;
        if case.is_flow() {
            flows::store::unverify_callers(tx, &case.id).await?;
        }
    }
    Ok(true)
}

/// [`revise`] with steps that do what those before them did, so that a pass of either counts for both.
pub(crate) async fn refine(tx: &mut Tx, author: &Caller, case: &mut Case, now: Timestamp) -> Result<bool> {
    assign_ids(&mut case.script.0.steps, case.revision);
    let advance = sql!(
        "UPDATE cases SET name = $2, revision = $3, keeps_base_url = $4,
             environment_id = (SELECT id FROM environments WHERE id = $5)
         WHERE id = $1 AND revision = $3 - 1",
        case.id,
        case.name,
        case.revision,
        case.keeps_base_url,
        case.environment_id
    );
    if !advance.run(tx).await? {
        return Ok(false);
    }
    flows::store::note_calls(tx, &author.org, case).await?;
    super::repairs::follow_edit(tx, case).await?;
    revisions::insert(tx, author, case, now).await
}

pub(crate) async fn case(db: impl Reader<'_>, org: &OrgId, id: &CaseId) -> Result<Option<Case>> {
    sql!(
        "SELECT c.*, r.script, r.row_table
         FROM cases c JOIN case_revisions r ON r.case_id = c.id AND r.revision = c.revision
         WHERE c.org_id = $1 AND c.id = $2",
        org,
        id
    )
    .optional(db)
    .await
}

/// One of the project's cases, or else of its flows, that has this name and is not `except`.
pub(crate) async fn namesake(
    db: impl Reader<'_>,
    project: &ProjectId,
    (name, is_flow): (&str, bool),
    except: Option<&CaseId>,
) -> Result<Option<CaseId>> {
    sql!(
        "SELECT id FROM cases WHERE project_id = $1 AND name = $2 AND is_flow = $3 AND id <> $4 AND deleted_at IS NULL
         ORDER BY id LIMIT 1",
        project,
        name,
        u32::from(is_flow),
        except.map_or("", CaseId::as_str)
    )
    .optional(db)
    .await
}

pub(crate) async fn ids_in_group(db: impl Reader<'_>, group: &GroupId) -> Result<Vec<CaseId>> {
    sql!("SELECT id FROM cases WHERE group_id = $1 AND deleted_at IS NULL ORDER BY name, id", group)
        .all(db)
        .await
}

pub(crate) async fn name(db: impl Reader<'_>, project: &ProjectId, id: &str) -> Result<Option<String>> {
    sql!("SELECT name FROM cases WHERE project_id = $1 AND id = $2", project, id).optional(db).await
}

pub(crate) async fn script(db: impl Reader<'_>, case: &CaseId, revision: u32) -> Result<Script> {
    let query =
        sql!("SELECT script FROM case_revisions WHERE case_id = $1 AND revision = $2", case, revision);
    Ok(query.one::<Json<Script>>(db).await?.0)
}

pub(crate) async fn row_table(db: impl Reader<'_>, case: &CaseId, revision: u32) -> Result<RowTable> {
    let query =
        sql!("SELECT row_table FROM case_revisions WHERE case_id = $1 AND revision = $2", case, revision);
    Ok(query.one::<Json<RowTable>>(db).await?.0)
}

/// A pass also verifies the case, unless its steps or its flows' have changed since the run was asked for.
pub(crate) async fn note_outcome(
    tx: &mut Tx,
    case: &CaseId,
    run: &TaskId,
    status: Status,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE cases SET last_run_id = $2, last_status = $3, last_run_at = $4,
             has_passed = CASE $3 WHEN 'passed' THEN 1 ELSE has_passed END,
             verified_at = COALESCE(verified_at, (
                 SELECT $4 FROM run_cases r WHERE $3 = 'passed' AND r.run_id = $2 AND r.case_id = $1
                   AND r.revision >= cases.steps_revision
                   AND NOT EXISTS (SELECT 1 FROM run_flows u JOIN cases f ON f.id = u.flow_id
                                   WHERE u.run_id = $2 AND u.case_id = $1 AND u.revision < f.steps_revision)
                 LIMIT 1))
         WHERE id = $1",
        case,
        run,
        status,
        now
    )
    .run(tx)
    .await
}

pub(crate) async fn has_passed(db: impl Reader<'_>, case: &CaseId) -> Result<bool> {
    sql!("SELECT has_passed FROM cases WHERE id = $1", case).one(db).await
}

pub(crate) async fn forget_outcome(tx: &mut Tx, case: &CaseId) -> Result<bool> {
    sql!("UPDATE cases SET last_run_id = NULL, last_status = NULL, last_run_at = NULL WHERE id = $1", case)
        .run(tx)
        .await
}

pub(crate) async fn set_group(tx: &mut Tx, case: &CaseId, group: Option<&GroupId>) -> Result<bool> {
    sql!("UPDATE cases SET group_id = $2 WHERE id = $1 AND is_flow = 0", case, group).run(tx).await
}

pub(crate) async fn set_tags(tx: &mut Tx, case: &CaseId, tags: &[String]) -> Result<bool> {
    let tags = Json(tags.to_vec());
    sql!("UPDATE cases SET tags = $2 WHERE id = $1 AND is_flow = 0", case, tags).run(tx).await
}

pub(crate) async fn set_deleted(tx: &mut Tx, case: &CaseId, at: Option<Timestamp>) -> Result<bool> {
    sql!("UPDATE cases SET deleted_at = $2 WHERE id = $1", case, at).run(tx).await
}
