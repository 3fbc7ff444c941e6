//! Screenshots, kept in an object store under their organisation. Those that are equal share one file.
//!
//! The download that a check failed on is stored as one more screenshot, so it is authorised, backed up and deleted
//! with them.

pub(crate) mod store;

use axum::body::Bytes;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use cuecast_protocol::ScreenshotId;
use object_store::ObjectStoreExt;
use object_store::path::Path;
use sha2::{Digest, Sha256};

use self::store::{Contents, ScreenshotFile};
use crate::context::service;
use crate::ids::{OrgId, TaskId};
use crate::text::text;
use crate::{Error, Result, bucket};

service!(Screenshots {});

pub(crate) const MAX_SCREENSHOT_BYTES: usize = 8 << 20;
const JPEG_MAGIC: [u8; 3] = [0xff, 0xd8, 0xff];

impl Screenshots {
    /// The first screenshot under an id stays, so that no later job can replace evidence.
    pub(crate) async fn keep_screenshot(
        &self,
        org: &OrgId,
        task: &TaskId,
        id: &ScreenshotId,
        jpeg: Bytes,
    ) -> Result<()> {
        if !jpeg.starts_with(&JPEG_MAGIC) {
            return Err(Error::invalid("picture", "must be a JPEG"));
        }
        self.keep_file(org, task, id, jpeg).await
    }

    pub(crate) async fn keep_file(
        &self,
        org: &OrgId,
        task: &TaskId,
        id: &ScreenshotId,
        bytes: Bytes,
    ) -> Result<()> {
        if id.as_str().len() != 32 || !id.as_str().bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::invalid("picture", "its id must be 32 hex digits"));
        }
        if store::screenshot(self.db().reader(), org, id).await?.is_some() {
            return Ok(());
        }
        self.disk().ensure_room()?;
        let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&bytes));
        let contents = Contents { digest, bytes: bytes.len() as u64 };
        while !self.add_screenshot(org, task, id, &contents, &bytes).await? {}
        Ok(())
    }

    /// Returns `false` if the file that it meant to share was dropped meanwhile.
    async fn add_screenshot(
        &self,
        org: &OrgId,
        task: &TaskId,
        id: &ScreenshotId,
        contents: &Contents,
        bytes: &Bytes,
    ) -> Result<bool> {
        let digest = &contents.digest;
        let shared = store::file_with(self.db().reader(), org, digest).await?;
        let file = shared.clone().unwrap_or_else(|| ScreenshotFile::new(org, task, id, digest));
        // Otherwise a file that the store has lost would take every later equal screenshot with it.
        if shared.is_none() || self.objects().head(&file.path()).await.is_err() {
            self.objects().put(&file.path(), bytes.clone().into()).await?;
        }
        let mut tx = self.db().begin_for(digest).await?;
        if shared.is_none() {
            store::insert_file(&mut tx, &file, contents).await?;
        }
        let stored = store::file_with(&mut *tx, org, digest).await?;
        if stored.as_ref() != Some(&file) {
            store::drop_file(&mut tx, &file).await?;
        }
        if stored.is_some() && !store::insert(&mut tx, org, task, id, contents).await? {
            store::release_file(&mut tx, org, digest).await?;
        }
        tx.commit().await?;
        Ok(stored.is_some())
    }

    /// Deletes an ended recording's screenshots, apart from `kept`.
    pub(crate) async fn settle_screenshots(
        &self,
        org: &OrgId,
        task: &TaskId,
        kept: &[ScreenshotId],
    ) -> Result<()> {
        let (mut tx, mut dropped) = (self.db().begin().await?, Vec::new());
        for id in store::drafts(&mut *tx, task).await? {
            if kept.contains(&id) {
                store::keep_draft(&mut tx, org, &id).await?;
            } else {
                dropped.extend(store::drop_screenshot(&mut tx, org, &id).await?);
            }
        }
        tx.commit().await?;
        self.delete_files(&dropped).await
    }

    /// The sweeper calls it too, for those that a stopped server left.
    pub(crate) async fn delete_dropped_screenshots(&self) -> Result<()> {
        self.delete_files(&store::dropped_files(self.db().reader()).await?).await
    }

    async fn delete_files(&self, dropped: &[ScreenshotFile]) -> Result<()> {
        for batch in dropped.chunks(500) {
            for file in batch {
                self.delete_file(&file.path()).await?;
            }
            let mut tx = self.db().begin().await?;
            for file in batch {
                store::forget_dropped_file(&mut tx, file).await?;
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

    /// A screenshot that `job` took. Whoever may read the job's report may see it.
    pub(crate) async fn screenshot_of_job(
        &self,
        org: &OrgId,
        task: &TaskId,
        id: &ScreenshotId,
    ) -> Result<Bytes> {
        let Some(file) = store::file_of(self.db().reader(), org, task, id).await? else {
            return Err(Error::NotFound(match store::have_expired(self.db().reader(), task).await? {
                true => text!("screenshot-expired"),
                false => "The runner has not sent that screenshot.".into(),
            }));
        };
        match self.objects().get(&file.path()).await {
            Err(error) if bucket::is_absent(&error) => {
                tracing::warn!(job = %task, screenshot = %id, "The screenshot store lacks a screenshot. {error}");
                Err(Error::NotFound("That screenshot is no longer stored.".into()))
            }
            found => Ok(found?.bytes().await?),
        }
    }
}

/// For deleting that follows a commit. The change has been made, so its caller must not be told that it failed.
pub(crate) fn leave_to_sweeper(deleting: Result<()>) {
    if let Err(error) = deleting {
        tracing::warn!("Screenshots could not be deleted yet, and will be tried again. {error}");
    }
}

impl ScreenshotFile {
    /// An upload that is repeated gets the same name. No other does, so none can land on a file that is being deleted.
    fn new(org: &OrgId, task: &TaskId, id: &ScreenshotId, digest: &str) -> Self {
        let hash = Sha256::digest(format!("{task} {id} {digest}"));
        let name = hex::encode(&hash[..16]);
        Self { org_id: org.clone(), job_id: task.clone(), id: name.into() }
    }

    pub(crate) fn path(&self) -> Path {
        Path::from_iter([self.org_id.as_str(), self.job_id.as_str(), &format!("{}.jpg", self.id)])
    }
}
