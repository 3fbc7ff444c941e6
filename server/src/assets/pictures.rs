//! Screenshots, kept in an object store under their organisation.

use axum::body::Bytes;
use cuecast_protocol::{LeaseId, PictureId};
use object_store::ObjectStoreExt;
use object_store::path::Path;

use super::store;
use crate::accounts::RunnerCaller;
use crate::jobs::JobRow;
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
        let job = &self.leased(self.db().reader(), caller, lease).await?;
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
        let mut tx = self.db().begin().await?;
        store::insert_picture(&mut tx, &job.org_id, id, &job.id).await?;
        Ok(tx.commit().await?)
    }

    /// A picture that `job` took. Whoever may read the job's report may see it.
    pub(crate) async fn picture(&self, job: &JobRow, id: &PictureId) -> Result<Bytes> {
        if store::picture_job(self.db().reader(), &job.org_id, id).await?.as_ref() != Some(&job.id) {
            return Err(Error::NotFound("The runner has not sent that picture.".into()));
        }
        Ok(self.objects().get(&location(job, id)).await?.bytes().await?)
    }
}

fn location(job: &JobRow, id: &PictureId) -> Path {
    Path::from_iter([job.org_id.as_str(), job.id.as_str(), &format!("{id}.jpg")])
}
