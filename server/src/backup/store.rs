//! These queries run on every version of the schema, so they keep to the columns of the first.

use object_store::path::Path;
use sqlx::AnyConnection;

use crate::Result;
use crate::assets::pictures::file_of;
use crate::assets::store::PictureFile;
use crate::db::{Reader, sql};
use crate::ids::JobId;

pub(super) async fn picture_files(db: impl Reader<'_>) -> Result<Vec<Path>> {
    let rows = sql!("SELECT org_id, job_id, id FROM pictures").all::<PictureFile>(db).await?;
    Ok(rows.iter().map(|row| file_of(&row.org_id, &row.job_id, &row.id)).collect())
}

/// No runner can claim a job that is past its deadline.
pub(super) async fn expire_unfinished_jobs(connection: &mut AnyConnection) -> Result<()> {
    sqlx::query("UPDATE jobs SET deadline_at = 0 WHERE finished_at IS NULL").execute(connection).await?;
    Ok(())
}

pub(super) async fn unfinished_jobs(db: impl Reader<'_>) -> Result<Vec<JobId>> {
    sql!("SELECT id FROM jobs WHERE finished_at IS NULL").all(db).await
}
