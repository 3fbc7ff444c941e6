//! These queries run on every version of the schema.

use object_store::path::Path;
use sqlx::AnyConnection;

use crate::Result;
use crate::db::{Reader, Schema, sql};
use crate::ids::JobId;
use crate::screenshots::store::ScreenshotFile;

pub(super) async fn picture_files(db: impl Reader<'_>, schema: &Schema) -> Result<Vec<Path>> {
    let query = if schema.tables.iter().any(|table| table.name == "picture_files") {
        sql!(
            "SELECT org_id, job_id, id FROM picture_files
             UNION ALL SELECT org_id, job_id, id FROM pictures WHERE digest IS NULL"
        )
    } else {
        sql!("SELECT org_id, job_id, id FROM pictures")
    };
    Ok(query.all::<ScreenshotFile>(db).await?.iter().map(ScreenshotFile::path).collect())
}

/// No runner can claim a job that is past its deadline.
pub(super) async fn expire_unfinished_jobs(connection: &mut AnyConnection) -> Result<()> {
    sqlx::query("UPDATE jobs SET deadline_at = 0 WHERE finished_at IS NULL").execute(connection).await?;
    Ok(())
}

pub(super) async fn unfinished_jobs(db: impl Reader<'_>) -> Result<Vec<JobId>> {
    sql!("SELECT id FROM jobs WHERE finished_at IS NULL").all(db).await
}
