//! Screenshots, and the files that they share. Only [`Db::begin`](crate::db::Db::begin), or a transaction for the file's
//! digest, may release a file: any other could miss a screenshot that is being added to it.

use cuecast_protocol::{CaseId, ScreenshotId};

use crate::Result;
use crate::db::{Reader, Tx, row, sql};
use crate::ids::{OrgId, TaskId};

row!(
    #[derive(Clone, PartialEq)]
    ScreenshotFile { org_id: OrgId, job_id: TaskId, id: ScreenshotId }
);
row!(ScreenshotRow { job_id: TaskId, digest: Option<String> });

pub(crate) struct Contents {
    pub digest: String,
    pub bytes: u64,
}

pub(crate) async fn insert(
    tx: &mut Tx,
    org: &OrgId,
    task: &TaskId,
    id: &ScreenshotId,
    contents: &Contents,
) -> Result<bool> {
    sql!(
        "INSERT INTO pictures (org_id, id, job_id, draft, digest, bytes)
         VALUES ($1, $2, $3, (SELECT COUNT(*) FROM recordings WHERE id = $3), $4, $5) ON CONFLICT DO NOTHING",
        org,
        id,
        task,
        contents.digest,
        contents.bytes
    )
    .run(tx)
    .await
}

pub(crate) async fn screenshot(
    db: impl Reader<'_>,
    org: &OrgId,
    id: &ScreenshotId,
) -> Result<Option<ScreenshotRow>> {
    sql!("SELECT job_id, digest FROM pictures WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn insert_file(tx: &mut Tx, file: &ScreenshotFile, contents: &Contents) -> Result<bool> {
    sql!(
        "INSERT INTO picture_files (org_id, digest, job_id, id, bytes) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT DO NOTHING",
        file.org_id,
        contents.digest,
        file.job_id,
        file.id,
        contents.bytes
    )
    .run(tx)
    .await
}

pub(crate) async fn file_with(
    db: impl Reader<'_>,
    org: &OrgId,
    digest: &str,
) -> Result<Option<ScreenshotFile>> {
    sql!("SELECT * FROM picture_files WHERE org_id = $1 AND digest = $2", org, digest).optional(db).await
}

/// The file of a screenshot that `job` took.
pub(crate) async fn file_of(
    db: impl Reader<'_>,
    org: &OrgId,
    task: &TaskId,
    id: &ScreenshotId,
) -> Result<Option<ScreenshotFile>> {
    sql!(
        "SELECT p.org_id, COALESCE(f.job_id, p.job_id) AS job_id, COALESCE(f.id, p.id) AS id
         FROM pictures p LEFT JOIN picture_files f ON f.org_id = p.org_id AND f.digest = p.digest
         WHERE p.org_id = $1 AND p.id = $2 AND p.job_id = $3",
        org,
        id,
        task
    )
    .optional(db)
    .await
}

pub(crate) async fn of_job(db: impl Reader<'_>, task: &TaskId) -> Result<Vec<ScreenshotId>> {
    sql!("SELECT id FROM pictures WHERE job_id = $1", task).all(db).await
}

pub(crate) async fn ended_jobs_with_drafts(db: impl Reader<'_>) -> Result<Vec<TaskId>> {
    sql!(
        "SELECT DISTINCT job_id FROM pictures p WHERE draft = 1
         AND (SELECT finished_at FROM tasks WHERE id = p.job_id) IS NOT NULL"
    )
    .all(db)
    .await
}

pub(crate) async fn drafts(db: impl Reader<'_>, task: &TaskId) -> Result<Vec<ScreenshotId>> {
    sql!("SELECT id FROM pictures WHERE job_id = $1 AND draft = 1", task).all(db).await
}

pub(crate) async fn keep_draft(tx: &mut Tx, org: &OrgId, id: &ScreenshotId) -> Result<bool> {
    sql!("UPDATE pictures SET draft = 0 WHERE org_id = $1 AND id = $2", org, id).run(tx).await
}

/// Nothing serves it from now on. Returns its file if no other screenshot shares that, which is then dropped too.
pub(crate) async fn drop_screenshot(
    tx: &mut Tx,
    org: &OrgId,
    id: &ScreenshotId,
) -> Result<Option<ScreenshotFile>> {
    let deletion =
        sql!("DELETE FROM pictures WHERE org_id = $1 AND id = $2 RETURNING job_id, digest", org, id);
    match deletion.optional(&mut **tx).await? {
        None => Ok(None),
        Some(ScreenshotRow { digest: Some(digest), .. }) => release_file(tx, org, &digest).await,
        Some(ScreenshotRow { job_id, .. }) => {
            let file = ScreenshotFile { org_id: org.clone(), job_id, id: id.clone() };
            drop_file(tx, &file).await.map(|_| Some(file))
        }
    }
}

/// Drops the file, unless a screenshot has it.
pub(crate) async fn release_file(tx: &mut Tx, org: &OrgId, digest: &str) -> Result<Option<ScreenshotFile>> {
    let deletion = sql!(
        "DELETE FROM picture_files WHERE org_id = $1 AND digest = $2
         AND NOT EXISTS (SELECT 1 FROM pictures WHERE org_id = $1 AND digest = $2) RETURNING org_id, job_id, id",
        org, digest
    );
    let Some(file) = deletion.optional(&mut **tx).await? else { return Ok(None) };
    drop_file(tx, &file).await.map(|_| Some(file))
}

/// It is deleted once the transaction has committed.
pub(crate) async fn drop_file(tx: &mut Tx, file: &ScreenshotFile) -> Result<bool> {
    sql!(
        "INSERT INTO dropped_files (org_id, id, job_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        file.org_id,
        file.id,
        file.job_id
    )
    .run(tx)
    .await
}

pub(crate) async fn dropped_files(db: impl Reader<'_>) -> Result<Vec<ScreenshotFile>> {
    sql!("SELECT * FROM dropped_files").all(db).await
}

pub(crate) async fn forget_dropped_file(tx: &mut Tx, file: &ScreenshotFile) -> Result<bool> {
    sql!("DELETE FROM dropped_files WHERE org_id = $1 AND id = $2", file.org_id, file.id).run(tx).await
}

/// The recording of `case` that took the screenshot.
pub(crate) async fn recording_of(
    db: impl Reader<'_>,
    org: &OrgId,
    id: &ScreenshotId,
    case: &CaseId,
) -> Result<Option<TaskId>> {
    sql!(
        "SELECT r.id FROM pictures p JOIN recordings r ON r.id = p.job_id
         WHERE p.org_id = $1 AND p.id = $2 AND p.draft = 0
           AND (SELECT project_id FROM cases WHERE id = r.case_id) = (SELECT project_id FROM cases WHERE id = $3)
           AND (r.case_id = $3
                OR EXISTS (SELECT 1 FROM case_revisions WHERE case_id = $3 AND script LIKE '%' || p.id || '%'))",
        org,
        id,
        case
    )
    .optional(db)
    .await
}

pub(super) async fn have_expired(db: impl Reader<'_>, task: &TaskId) -> Result<bool> {
    sql!("SELECT pictures_expired FROM tasks WHERE id = $1", task).one(db).await
}
