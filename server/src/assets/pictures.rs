//! Screenshots, kept in an object store under their organisation.

use axum::body::Bytes;
use cuecast_protocol::{CaseId, LeaseId, PictureId};
use object_store::ObjectStoreExt;
use object_store::path::Path;

use super::store;
use crate::accounts::{Caller, RunnerCaller, Scope};
use crate::db::commit;
use crate::ids::{JobId, OrgId};
use crate::jobs::{self, JobRow};
use crate::text::text;
use crate::{Error, Result, Server};

pub(crate) const MAX_PICTURE_BYTES: usize = 8 << 20;
const JPEG_MAGIC: [u8; 3] = [0xff, 0xd8, 0xff];

impl Server {
    /// The first picture under an id stays, so that no later job can replace evidence.
    pub(crate) async fn save_picture(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        id: &PictureId,
        jpeg: Bytes,
    ) -> Result<()> {
        self.keep_picture(&self.leased(self.db().reader(), caller, lease).await?, id, jpeg).await
    }

    pub(crate) async fn keep_picture(&self, job: &JobRow, id: &PictureId, jpeg: Bytes) -> Result<()> {
        if id.as_str().len() != 32 || !id.as_str().bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid("picture", "its id must be 32 hex digits"));
        }
        if !jpeg.starts_with(&JPEG_MAGIC) {
            return Err(Error::invalid("picture", "must be a JPEG"));
        }
        if store::picture_job(self.db().reader(), &job.org_id, id).await?.is_some() {
            return Ok(());
        }
        self.objects().put(&location(job, id), jpeg.into()).await?;
        commit!(self.db(), for id, |tx| store::insert_picture(tx, job, id))
    }

    /// Deletes an ended recording's pictures, apart from `kept`.
    pub(crate) async fn settle_pictures(&self, job: &JobRow, kept: &[PictureId]) -> Result<()> {
        let drafts = store::draft_pictures(self.db().reader(), &job.id).await?;
        // The files go first: a row that outlives its file only has this done again.
        for id in drafts.iter().filter(|id| !kept.contains(id)) {
            self.delete_file(&location(job, id)).await?;
        }
        let mut tx = self.db().begin().await?;
        for id in &drafts {
            store::settle_picture(&mut tx, &job.org_id, id, kept.contains(id)).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The sweeper calls it too, for those that a stopped server left.
    pub(crate) async fn delete_dropped_pictures(&self) -> Result<()> {
        for batch in store::dropped_pictures(self.db().reader()).await?.chunks(500) {
            for picture in batch {
                self.delete_file(&file_of(&picture.org_id, &picture.job_id, &picture.id)).await?;
            }
            let mut tx = self.db().begin().await?;
            for picture in batch {
                store::forget_dropped_picture(&mut tx, picture).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    async fn delete_file(&self, location: &Path) -> Result<()> {
        match self.objects().delete(location).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// The picture that one of a case's steps was recorded with.
    pub(crate) async fn recorded_picture(
        &self,
        caller: &Caller,
        case: &CaseId,
        id: &PictureId,
    ) -> Result<Bytes> {
        self.case(caller, Scope::TestRead, case).await?;
        let recording = store::picture_recording(self.db().reader(), &caller.org, id, case).await?;
        let recording = recording.ok_or_else(|| Error::NotFound("The case has no such picture.".into()))?;
        self.picture(&jobs::store::reload(self.db().reader(), &recording).await?, id).await
    }

    /// A picture that `job` took. Whoever may read the job's report may see it.
    pub(crate) async fn picture(&self, job: &JobRow, id: &PictureId) -> Result<Bytes> {
        if store::picture_job(self.db().reader(), &job.org_id, id).await?.as_ref() != Some(&job.id) {
            return Err(Error::NotFound(match job.pictures_expired {
                true => text!("picture-expired"),
                false => "The runner has not sent that picture.".into(),
            }));
        }
        match self.objects().get(&location(job, id)).await {
            Err(object_store::Error::NotFound { .. }) => {
                tracing::warn!(job = %job.id, picture = %id, "The picture store lacks a picture.");
                Err(Error::NotFound("That picture is no longer stored.".into()))
            }
            found => Ok(found?.bytes().await?),
        }
    }
}

/// For deleting that follows a commit. The change has been made, so its caller must not be told that it failed.
pub(crate) fn leave_to_sweeper(deleting: Result<()>) {
    if let Err(error) = deleting {
        tracing::warn!("Pictures could not be deleted yet, and will be tried again. {error}");
    }
}

fn location(job: &JobRow, id: &PictureId) -> Path {
    file_of(&job.org_id, &job.id, id)
}

pub(crate) fn file_of(org: &OrgId, job: &JobId, id: &PictureId) -> Path {
    Path::from_iter([org.as_str(), job.as_str(), &format!("{id}.jpg")])
}
