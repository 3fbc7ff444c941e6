use cuecast_protocol::{RunnerId, Text};

use super::{Options, Submission, TaskKind};
use crate::accounts::{Caller, Source};
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{OrgId, ProjectId, TaskId};
use crate::queue::JobRow;
use crate::status::{Ending, Status};
use crate::{Result, Timestamp};

row!(#[derive(Clone)] TaskRow {
    id: TaskId,
    org_id: OrgId,
    project_id: ProjectId,
    kind: TaskKind,
    name: String,
    options: Json<Options>,
    source: Source,
    requester: String,
    requester_name: String,
    subject_id: Option<String>,
    created_at: Timestamp,
    arguments_hash: String,
    status: Status,
    reason: Option<Text>,
    ending: Option<Json<Ending>>,
    pinned_runner_id: Option<RunnerId>,
    /// The first to claim one of its jobs.
    runner_id: Option<RunnerId>,
    timeout_ms: u32,
    started_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    cases_total: u32,
    pictures_expired: bool,
    link_withdrawals: u32,
});

pub(crate) async fn insert(
    tx: &mut Tx,
    caller: &Caller,
    id: &TaskId,
    new: &Submission,
    pinned: Option<&RunnerId>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "INSERT INTO tasks (id, org_id, project_id, kind, name, options, source, requester, idempotency_key,
                            arguments_hash, timeout_ms, created_at, requester_name, subject_id, pinned_runner_id, status)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 'queued')",
        id, caller.org, new.route.project, new.kind, new.name, Json(&new.options), caller.source, caller.requester,
        new.idempotency_key, new.fingerprint, new.timeout_ms, now, caller.name, new.subject, pinned
    )
    .run(tx)
    .await
}

pub(crate) async fn set_options(tx: &mut Tx, id: &TaskId, options: &Options) -> Result<bool> {
    sql!("UPDATE tasks SET options = $2 WHERE id = $1", id, Json(options)).run(tx).await
}

pub(crate) async fn task(db: impl Reader<'_>, id: &TaskId) -> Result<Option<TaskRow>> {
    sql!("SELECT * FROM tasks WHERE id = $1", id).optional(db).await
}

/// Reads a task again, for a caller that was already allowed to see it.
pub(crate) async fn reload(db: impl Reader<'_>, id: &TaskId) -> Result<TaskRow> {
    sql!("SELECT * FROM tasks WHERE id = $1", id).one(db).await
}

pub(crate) async fn lock(tx: &mut Tx, id: &TaskId) -> Result<TaskRow> {
    let found = sql!("SELECT * FROM tasks WHERE id = $1 /* FOR NO KEY UPDATE */", id).locking(tx).await?;
    Ok(found.into_iter().next().ok_or(sqlx::Error::RowNotFound)?)
}

pub(crate) async fn by_key(db: impl Reader<'_>, caller: &Caller, key: &str) -> Result<Option<TaskRow>> {
    sql!(
        "SELECT * FROM tasks WHERE org_id = $1 AND requester = $2 AND idempotency_key = $3",
        caller.org,
        caller.requester,
        key
    )
    .optional(db)
    .await
}

pub(super) async fn joinable(
    db: impl Reader<'_>,
    caller: &Caller,
    fingerprint: &str,
) -> Result<Option<TaskRow>> {
    sql!(
        "SELECT * FROM tasks WHERE org_id = $1 AND requester = $2 AND arguments_hash = $3
         AND finished_at IS NULL AND joinable = 1 ORDER BY created_at DESC LIMIT 1",
        caller.org,
        caller.requester,
        fingerprint
    )
    .optional(db)
    .await
}

/// The call that made the task has had its answer, so the same call again means a new task.
pub(crate) async fn close_to_joiners(tx: &mut Tx, id: &TaskId) -> Result<bool> {
    sql!("UPDATE tasks SET joinable = 0 WHERE id = $1 AND joinable = 1", id).run(tx).await
}

/// A task is running from the first claim of any of its jobs.
pub(crate) async fn note_start(tx: &mut Tx, job: &JobRow) -> Result<bool> {
    sql!(
        "UPDATE tasks SET status = 'running', started_at = $2, runner_id = $3 WHERE id = $1 AND status = 'queued'",
        job.task_id, job.started_at, job.runner_id
    )
    .run(tx)
    .await
}

pub(super) async fn end(
    tx: &mut Tx,
    id: &TaskId,
    status: Status,
    reason: &Text,
    ending: Option<Json<&Ending>>,
    now: Timestamp,
) -> Result<bool> {
    sql!(
        "UPDATE tasks SET status = $2, reason = $3, ending = $4, finished_at = $5
         WHERE id = $1 AND status IN ('queued', 'running')",
        id,
        status,
        reason,
        ending,
        now
    )
    .run(tx)
    .await
}
