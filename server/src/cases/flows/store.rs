use std::collections::BTreeSet;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Source, called};
use crate::cases::Case;
use crate::cases::editing::Note;
use crate::cases::store::has_passed;
use crate::cases::store::revisions::FIRST_DRAFT;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::{Result, Timestamp};

row!(FlowName { id: CaseId, name: String, deleted_at: Option<Timestamp> });
row!(
    /// A case or a flow whose latest revision calls a flow.
    #[derive(Serialize, JsonSchema)]
    FlowCaller { id: CaseId, name: String, is_flow: bool }
);

/// Of deleted flows too.
pub(crate) async fn names(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<FlowName>> {
    sql!(
        "SELECT id, name, deleted_at FROM cases WHERE project_id = $1 AND is_flow = 1 ORDER BY name, id",
        project
    )
    .all(db)
    .await
}

/// A case or a flow, at its latest revision.
pub(in crate::cases) async fn latest(
    db: impl Reader<'_>,
    project: &ProjectId,
    id: &CaseId,
) -> Result<Option<Source>> {
    sql!(
        "SELECT c.id, c.name, c.revision, c.deleted_at, r.script, CAST(LENGTH(r.script) AS BIGINT) AS size
         FROM cases c JOIN case_revisions r ON r.case_id = c.id AND r.revision = c.revision
         WHERE c.project_id = $1 AND c.id = $2",
        project,
        id
    )
    .optional(db)
    .await
}

/// That revision of the case, and those of its flows that the run froze.
pub(super) async fn frozen(
    db: impl Reader<'_>,
    run: &TaskId,
    case: &CaseId,
    revision: u32,
) -> Result<Vec<Source>> {
    sql!(
        "SELECT case_id AS id, name, revision, CAST(NULL AS BIGINT) AS deleted_at, script, CAST(0 AS BIGINT) AS size
         FROM case_revisions WHERE case_id = $2 AND revision = $3
         UNION ALL
         SELECT r.case_id, r.name, r.revision, CAST(NULL AS BIGINT), r.script, CAST(0 AS BIGINT)
         FROM run_flows f JOIN case_revisions r ON r.case_id = f.flow_id AND r.revision = f.revision
         WHERE f.run_id = $1 AND f.case_id = $2",
        run,
        case,
        revision
    )
    .all(db)
    .await
}

pub(super) async fn freeze(
    tx: &mut Tx,
    (org, run): (&OrgId, &TaskId),
    case: &CaseId,
    flow: &Source,
) -> Result<bool> {
    sql!(
        "INSERT INTO run_flows (org_id, run_id, case_id, flow_id, revision) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING",
        org,
        run,
        case,
        flow.id,
        flow.revision
    )
    .run(tx)
    .await
}

/// The cases of a run that reach a flow.
pub(crate) async fn callers_in_run(db: impl Reader<'_>, run: &TaskId, flow: &CaseId) -> Result<Vec<CaseId>> {
    sql!("SELECT case_id FROM run_flows WHERE flow_id = $2 AND run_id = $1", run, flow).all(db).await
}

/// For each new revision of a case or a flow.
pub(crate) async fn note_calls(tx: &mut Tx, org: &OrgId, case: &Case) -> Result<()> {
    if case.revision > 1 {
        sql!("DELETE FROM flow_calls WHERE caller_id = $1", case.id).run(tx).await?;
    }
    let flows: BTreeSet<_> = case.script.0.steps.iter().filter_map(called).collect();
    for flow in flows {
        sql!("INSERT INTO flow_calls (org_id, caller_id, flow_id) VALUES ($1, $2, $3)", org, case.id, flow)
            .run(tx)
            .await?;
    }
    Ok(())
}

/// Those that call it themselves, and are not deleted.
pub(crate) async fn callers(db: impl Reader<'_>, flow: &CaseId) -> Result<Vec<FlowCaller>> {
    sql!(
        "SELECT c.id, c.name, c.is_flow FROM flow_calls f JOIN cases c ON c.id = f.caller_id
         WHERE f.flow_id = $1 AND c.deleted_at IS NULL ORDER BY c.name, c.id",
        flow
    )
    .all(db)
    .await
}

/// Those that reach it at any depth, deleted or not.
pub(crate) async fn dependants(db: impl Reader<'_>, flow: &CaseId) -> Result<Vec<CaseId>> {
    sql!(
        "WITH RECURSIVE above (id) AS (
             SELECT caller_id FROM flow_calls WHERE flow_id = $1
             UNION SELECT f.caller_id FROM flow_calls f JOIN above a ON f.flow_id = a.id)
         SELECT id FROM above ORDER BY id",
        flow
    )
    .all(db)
    .await
}

/// The case has passed, or a case that reaches the flow has, in any revision.
pub(crate) async fn is_relied_on(tx: &mut Tx, id: &CaseId) -> Result<bool> {
    for each in [vec![id.clone()], dependants(&mut **tx, id).await?].concat() {
        if has_passed(&mut **tx, &each).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(crate) async fn run_has_flows(db: impl Reader<'_>, run: &TaskId) -> Result<bool> {
    Ok(sql!("SELECT flow_id FROM run_flows WHERE run_id = $1 LIMIT 1", run)
        .optional::<CaseId>(db)
        .await?
        .is_some())
}

/// What passes and mapping runs showed of a flow's callers was about the steps that it had before.
pub(crate) async fn unverify_callers(tx: &mut Tx, flow: &CaseId) -> Result<()> {
    for caller in dependants(&mut **tx, flow).await? {
        sql!("UPDATE cases SET verified_at = NULL WHERE id = $1", caller).run(tx).await?;
        sql!("UPDATE footprints SET revision = 0, mapping = NULL WHERE case_id = $1", caller).run(tx).await?;
    }
    Ok(())
}

/// An edit of a flow starts its callers' count of results again, as an edit of their own does.
pub(crate) async fn end_streaks_of_callers(tx: &mut Tx, flow: &CaseId) -> Result<()> {
    for caller in dependants(&mut **tx, flow).await? {
        sql!("DELETE FROM streaks WHERE case_id = $1", caller).run(tx).await?;
    }
    Ok(())
}

/// Whether one of the case's flows has been edited since the run froze it. What a run learns is no edit.
pub(crate) async fn is_edited_since(db: impl Reader<'_>, run: &TaskId, case: &CaseId) -> Result<bool> {
    let query = sql!(
        "SELECT f.flow_id FROM run_flows f JOIN case_revisions r ON r.case_id = f.flow_id AND r.revision > f.revision
         WHERE f.run_id = $1 AND f.case_id = $2 AND COALESCE(r.note, '') <> $3 AND r.revision < $4 LIMIT 1",
        run,
        case,
        Json(Note::Learnt),
        FIRST_DRAFT
    );
    Ok(query.optional::<CaseId>(db).await?.is_some())
}
