use cuecast_protocol::{CaseId, StepResult, Text, Verdict};

use crate::cases::store::revisions::Content;
use crate::db::{Json, Tx, row, sql};
use crate::ids::{JobId, ProjectId, TaskId};
use crate::tasks::{Options, TaskKind};
use crate::{Result, Timestamp};

row!(
    #[derive(Clone, PartialEq)]
    TaskText { id: TaskId, kind: TaskKind, name: String, reason: Option<Text> }
);
row!(
    #[derive(Clone, PartialEq)]
    TaskCase { position: u32, case_id: CaseId, revision: u32, name: String, verdict: Option<Json<Verdict>> }
);
row!(#[derive(Clone, PartialEq)] JobText { id: JobId, reason: Option<Text> });
row!(TaskEnd { id: TaskId, finished_at: Option<Timestamp> });
row!(ResultRow { position: u32, result: Json<StepResult> });
row!(RecordingText { id: TaskId, start_url: String });
row!(LatestRevision { id: CaseId, name: String, revision: u32 });
row!(TaskOptions { id: TaskId, options: Json<Options> });

/// Of deleted cases too.
pub(super) async fn latest_revisions(tx: &mut Tx, project: &ProjectId) -> Result<Vec<LatestRevision>> {
    sql!("SELECT id, name, revision FROM cases WHERE project_id = $1 ORDER BY name, id", project)
        .all(&mut **tx)
        .await
}

/// And some that only have a name like it.
pub(super) async fn tasks_with_variable(
    tx: &mut Tx,
    project: &ProjectId,
    name: &str,
) -> Result<Vec<TaskOptions>> {
    let pattern = format!("%\"{name}\":%");
    sql!("SELECT id, options FROM tasks WHERE project_id = $1 AND options LIKE $2", project, pattern)
        .all(&mut **tx)
        .await
}

pub(super) async fn rewrite_options(tx: &mut Tx, task: &TaskOptions) -> Result<bool> {
    sql!("UPDATE tasks SET options = $2 WHERE id = $1", task.id, task.options).run(tx).await
}

pub(super) async fn leased_task_with(tx: &mut Tx, case: &CaseId, now: Timestamp) -> Result<Option<TaskId>> {
    sql!(
        "SELECT task_id FROM jobs WHERE lease_expires_at > $2 AND task_id IN (
             SELECT run_id FROM run_cases WHERE case_id = $1 UNION SELECT run_id FROM run_flows WHERE flow_id = $1)
         LIMIT 1",
        case,
        now
    )
    .optional(&mut **tx)
    .await
}

pub(super) async fn rewrite_revision(
    tx: &mut Tx,
    case: &CaseId,
    revision: u32,
    new: &Content,
) -> Result<bool> {
    sql!("UPDATE cases SET name = $3 WHERE id = $1 AND revision = $2", case, revision, new.name)
        .run(tx)
        .await?;
    sql!(
        "UPDATE case_revisions SET name = $3, row_table = $4, script = $5 WHERE case_id = $1 AND revision = $2",
        case,
        revision,
        new.name,
        new.row_table,
        new.script
    )
    .run(tx)
    .await
}

/// Those that ran or called the case, signed in with it or recorded it.
pub(super) async fn tasks_of(tx: &mut Tx, case: &CaseId) -> Result<Vec<TaskEnd>> {
    sql!(
        "SELECT id, finished_at FROM tasks WHERE id IN (
             SELECT run_id FROM run_cases WHERE case_id = $1 UNION SELECT id FROM recordings WHERE case_id = $1
             UNION SELECT run_id FROM run_flows WHERE flow_id = $1)",
        case
    )
    .all(&mut **tx)
    .await
}

pub(super) async fn task(tx: &mut Tx, id: &TaskId) -> Result<Option<TaskText>> {
    sql!("SELECT id, kind, name, reason FROM tasks WHERE id = $1", id).optional(&mut **tx).await
}

pub(super) async fn jobs(tx: &mut Tx, task: &TaskId) -> Result<Vec<JobText>> {
    sql!("SELECT id, reason FROM jobs WHERE task_id = $1", task).all(&mut **tx).await
}

pub(super) async fn rewrite_job(tx: &mut Tx, job: &JobText) -> Result<bool> {
    sql!("UPDATE jobs SET reason = $2 WHERE id = $1", job.id, job.reason).run(tx).await
}

pub(super) async fn rewrite_task(tx: &mut Tx, task: &TaskText) -> Result<bool> {
    sql!("UPDATE tasks SET name = $2, reason = $3 WHERE id = $1", task.id, task.name, task.reason)
        .run(tx)
        .await
}

pub(super) async fn task_cases(tx: &mut Tx, task: &TaskId) -> Result<Vec<TaskCase>> {
    sql!("SELECT * FROM run_cases WHERE run_id = $1 ORDER BY position", task).all(&mut **tx).await
}

pub(super) async fn rewrite_task_case(tx: &mut Tx, task: &TaskId, row: &TaskCase) -> Result<bool> {
    sql!(
        "UPDATE run_cases SET name = $3, verdict = $4 WHERE run_id = $1 AND position = $2",
        task,
        row.position,
        row.name,
        row.verdict
    )
    .run(tx)
    .await
}

pub(super) async fn results(tx: &mut Tx, task: &TaskId) -> Result<Vec<ResultRow>> {
    sql!("SELECT position, result FROM step_results WHERE run_id = $1 ORDER BY position, step", task)
        .all(&mut **tx)
        .await
}

pub(super) async fn recordings_of(tx: &mut Tx, case: &CaseId) -> Result<Vec<RecordingText>> {
    sql!("SELECT id, start_url FROM recordings WHERE case_id = $1", case).all(&mut **tx).await
}

/// Its answers go too: they are sealed, but a repeated call would be given them.
pub(super) async fn rewrite_recording(tx: &mut Tx, row: &RecordingText) -> Result<bool> {
    sql!("DELETE FROM recording_commands WHERE recording_id = $1", row.id).run(tx).await?;
    sql!("UPDATE recordings SET start_url = $2 WHERE id = $1", row.id, row.start_url).run(tx).await
}
