//! Bringing a backup back, into a database that is empty. All of it arrives, or nothing does.

use std::io::{BufReader, Read, Seek};

use futures::future::join_all;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use zip::ZipArchive;

use super::undo::Undo;
use super::{MANIFEST, Manifest, screenshot_entry, store, table_entry};
use crate::config::Config;
use crate::db::{Copier, Schema};
use crate::key::{self, KEY_FILE, KEY_VARIABLE};
use crate::queue::Queue;
use crate::status::Ending;
use crate::vault::Key;
use crate::{Error, Result, Server, Timestamp, bucket};

pub struct Restored {
    pub made_at: Timestamp,
    pub screenshots: usize,
    /// The database names them, and the backup lacks them.
    pub missing_screenshots: usize,
    /// The jobs that were queued or running when the backup was made.
    pub ended_jobs: usize,
}

struct Restoring<'a, R> {
    config: &'a Config,
    zip: ZipArchive<R>,
    manifest: Manifest,
    schema: Schema,
    /// The key file that was written beside the backup. It need not exist.
    key_beside: &'a std::path::Path,
    undo: Undo,
}

pub async fn restore(
    config: Config,
    file: impl Read + Seek,
    key_beside: &std::path::Path,
) -> Result<Restored> {
    let (zip, manifest, schema) = open(file).await?;
    let undo = Undo::before_changing(&config);
    let mut restoring = Restoring { config: &config, zip, manifest, schema, key_beside, undo };
    let restored = match restoring.run().await {
        Ok(restored) => restored,
        Err(error) => {
            restoring.undo.apply(&config).await;
            return Err(Error::Storage(format!("Nothing was restored. {error}")));
        }
    };
    let ended_jobs = async { end_restored_jobs(&Server::open(config.clone()).await?.0.queue).await }.await;
    let unopened =
        |error| Error::Storage(format!("The backup was restored whole, but did not open. {error}"));
    Ok(Restored { ended_jobs: ended_jobs.map_err(unopened)?, ..restored })
}

impl<R: Read + Seek> Restoring<'_, R> {
    async fn run(&mut self) -> Result<Restored> {
        self.config.create_data_dir()?;
        let mut database = Copier::open(&self.config.data_dir, self.config.database_url.as_deref()).await?;
        let restored = self.fill(&mut database).await;
        // The transaction has ended either way, so a failure here changes nothing.
        let _ = database.close().await;
        restored
    }

    async fn fill(&mut self, database: &mut Copier) -> Result<Restored> {
        if database.migrations().await.is_ok() {
            return Err(Error::Storage(
                "That database is in use by a CueCast already. Restore to a new folder or an empty database."
                    .into(),
            ));
        }
        let new_key = self.key_to_write()?;
        let mut filling = database.begin_filling(&self.schema).await?;
        for table in &self.schema.tables {
            filling.write_table(table, BufReader::new(self.zip.by_name(&table_entry(table))?)).await?;
        }
        // They may have run since the backup. This keeps them from runners even if the restore stops after its commit.
        store::expire_unfinished_jobs(&mut filling.tx).await?;
        let named = store::picture_files(&mut *filling.tx, &self.schema).await?;
        let (held, missing): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|path| self.zip.index_for_name(&screenshot_entry(path)).is_some());
        put_screenshots(&mut self.zip, &*self.config.screenshot_store()?, &held, &mut self.undo).await?;
        if let Some(key) = new_key {
            key::write(&self.config.key_file(), &key)?;
            self.undo.new_key = Some(self.config.key_file());
        }
        filling.commit().await?;
        let made_at = self.manifest.made_at;
        Ok(Restored { made_at, screenshots: held.len(), missing_screenshots: missing.len(), ended_jobs: 0 })
    }

    /// Checks the key that the server will use. That is the backup's own only if there is no other.
    fn key_to_write(&mut self) -> Result<Option<Key>> {
        let (installation, file) = (&self.manifest.installation, self.config.key_file());
        if self.config.key.is_some() || file.exists() {
            return self.config.key_of(installation).map(|_| None);
        }
        // The first release put it inside.
        if let Some(key) = contents(&mut self.zip, KEY_FILE)?.and_then(|key| key.try_into().ok()) {
            return installation.check_key(key, "The key in the backup").map(Some);
        }
        let beside = self.key_beside.display();
        if !self.key_beside.exists() {
            return Err(Error::Storage(format!(
                "The backup needs its key. Put it at {beside} or {}, or in {KEY_VARIABLE}.",
                file.display()
            )));
        }
        installation.check_key(key::read(self.key_beside)?, beside).map(Some)
    }
}

async fn open<R: Read + Seek>(file: R) -> Result<(ZipArchive<R>, Manifest, Schema)> {
    let foreign =
        || Error::Storage("The file is not a backup that `cuecast backup` made, or it is cut short.".into());
    let mut zip = ZipArchive::new(file).map_err(|_| foreign())?;
    let manifest = contents(&mut zip, MANIFEST)?.ok_or_else(foreign)?;
    let manifest: Manifest = serde_json::from_slice(&manifest).map_err(|_| foreign())?;
    let schema = Schema::after(&manifest.migrations).await?.ok_or_else(|| {
        Error::Storage(format!(
            "The backup was made by a newer CueCast, {}. Upgrade this one.",
            manifest.release
        ))
    })?;
    Ok((zip, manifest, schema))
}

fn contents(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<Option<Vec<u8>>> {
    let Some(index) = zip.index_for_name(name) else { return Ok(None) };
    let mut bytes = Vec::new();
    zip.by_index(index)?.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

async fn put_screenshots(
    zip: &mut ZipArchive<impl Read + Seek>,
    store: &dyn ObjectStore,
    screenshots: &[Path],
    undo: &mut Undo,
) -> Result<()> {
    put_all(store, vec![(bucket::MARK.into(), Vec::new())], undo).await?;
    for batch in screenshots.chunks(bucket::REQUESTS_AT_A_TIME) {
        let read =
            |path: &Path| Ok((path.clone(), contents(zip, &screenshot_entry(path))?.unwrap_or_default()));
        put_all(store, batch.iter().map(read).collect::<Result<_>>()?, undo).await?;
    }
    Ok(())
}

/// It waits for every request even if one fails, so that none lands after the restore was undone.
async fn put_all(store: &dyn ObjectStore, objects: Vec<(Path, Vec<u8>)>, undo: &mut Undo) -> Result<()> {
    let found = join_all(objects.iter().map(|(path, _)| store.head(path))).await;
    for ((path, _), found) in objects.iter().zip(found) {
        match found {
            Err(error) if bucket::is_absent(&error) => undo.new_objects.push(path.clone()),
            found => drop(found?),
        }
    }
    let puts = objects.into_iter().map(async |(path, bytes)| store.put(&path, bytes.into()).await.map(drop));
    Ok(join_all(puts).await.into_iter().collect::<object_store::Result<()>>()?)
}

async fn end_restored_jobs(queue: &Queue) -> Result<usize> {
    let mut tx = queue.db().begin().await?;
    let unfinished = store::unfinished_jobs(&mut *tx).await?;
    for id in &unfinished {
        queue.stop_job(&mut tx, id, Ending::Restored).await?;
    }
    tx.commit().await?;
    Ok(unfinished.len())
}
