//! Bringing a backup back, into a database that is empty. All of its rows arrive, or none.

use std::io::{BufReader, Read, Seek};

use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use zip::ZipArchive;

use super::{MANIFEST, Manifest, PICTURES_AT_A_TIME, picture_entry, store, table_entry};
use crate::db::{Copier, Schema};
use crate::jobs::{self, Ending};
use crate::vault::{self, KEY_FILE, KEY_VARIABLE, Vault};
use crate::{Config, Error, Result, Server, Timestamp, bucket};

pub struct Restored {
    pub made_at: Timestamp,
    pub pictures: usize,
    /// The jobs that were queued or running when the backup was made.
    pub ended_jobs: usize,
}

pub async fn restore(config: Config, file: impl Read + Seek) -> Result<Restored> {
    let (mut zip, manifest, schema) = open(file).await?;
    config.create_data_dir()?;
    let mut database = Copier::open(&config.data_dir, config.database_url.as_deref()).await?;
    if database.migrations().await.is_ok() {
        return Err(Error::Storage(
            "That database is in use by a CueCast already, and nothing was changed. Restore to a new folder or an \
             empty database."
                .into(),
        ));
    }
    let new_key = key_to_write(&config, &mut zip, &manifest)?;

    let mut filling = database.begin_filling(&schema).await?;
    for table in &schema.tables {
        filling.write_table(table, BufReader::new(zip.by_name(&table_entry(table))?)).await?;
    }
    // They may have run since the backup. This keeps them from runners even if the restore stops after its commit.
    store::expire_unfinished_jobs(&mut filling.tx).await?;
    let named = store::picture_files(&mut *filling.tx).await?;
    let pictures = put_pictures(&mut zip, &*config.picture_store()?, named).await?;
    if let Some(key) = new_key {
        vault::write_key(&config.data_dir, &key)?;
    }
    filling.commit().await?;
    database.close().await?;

    let ended_jobs = Server::open(config).await?.end_restored_jobs().await?;
    Ok(Restored { made_at: manifest.made_at, pictures, ended_jobs })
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

/// Checks the key that the server will use. That is the backup's own only if there is no other.
fn key_to_write(
    config: &Config,
    zip: &mut ZipArchive<impl Read + Seek>,
    manifest: &Manifest,
) -> Result<Option<[u8; 32]>> {
    let path = config.data_dir.join(KEY_FILE);
    if config.key.is_some() || path.exists() {
        return config.check_key(&config.vault(false)?, &manifest.installation).map(|()| None);
    }
    let key = contents(zip, KEY_FILE)?.and_then(|key| key.try_into().ok()).ok_or_else(|| {
        let path = path.display();
        Error::Storage(format!(
            "The backup holds no key. Put the server's key at {path}, or in {KEY_VARIABLE}."
        ))
    })?;
    config.check_key(&Vault::new(key), &manifest.installation).map(|()| Some(key))
}

async fn put_pictures(
    zip: &mut ZipArchive<impl Read + Seek>,
    store: &dyn ObjectStore,
    mut pictures: Vec<Path>,
) -> Result<usize> {
    bucket::mark(store).await?;
    pictures.retain(|path| zip.index_for_name(&picture_entry(path)).is_some());
    let puts = stream::iter(&pictures).map(|path| {
        let jpeg = contents(zip, &picture_entry(path));
        async move { Ok::<_, Error>(store.put(path, jpeg?.unwrap_or_default().into()).await.map(drop)?) }
    });
    puts.buffer_unordered(PICTURES_AT_A_TIME).try_collect::<()>().await?;
    Ok(pictures.len())
}

impl Server {
    async fn end_restored_jobs(&self) -> Result<usize> {
        let mut tx = self.db().begin().await?;
        let unfinished = store::unfinished_jobs(&mut *tx).await?;
        for id in &unfinished {
            let job = jobs::store::reload(&mut *tx, id).await?;
            self.stop_job(&mut tx, &job, Ending::Restored).await?;
        }
        tx.commit().await?;
        Ok(unfinished.len())
    }
}
