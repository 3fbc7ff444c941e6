//! Making a backup, while servers go on working.

use std::collections::HashSet;
use std::io::{Seek, Write};

use futures::{StreamExt, stream};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{MANIFEST, Manifest, PICTURES_AT_A_TIME, picture_entry, store, table_entry};
use crate::accounts::store::installation;
use crate::db::{self, Copier, Schema};
use crate::vault::KEY_FILE;
use crate::{Clock, Config, Error, Result, SystemClock};

pub struct BackedUp {
    pub pictures: usize,
    /// The database names them, and the store has lost them.
    pub missing_pictures: usize,
    pub holds_key: bool,
}

/// `with_key` adds the key file. A key from the environment is never written.
pub async fn back_up(config: &Config, with_key: bool, file: impl Write + Seek) -> Result<BackedUp> {
    let mut database = open(config).await?;
    let (manifest, schema) = describe(&mut database).await?;
    let mut zip = ZipWriter::new(file);
    zip.start_file(MANIFEST, private())?;
    zip.write_all(&serde_json::to_vec_pretty(&manifest)?)?;

    let holds_key = with_key && config.key.is_none();
    if holds_key || config.key.is_some() {
        config.check_key(&config.vault(false)?, &manifest.installation)?;
    }
    if holds_key {
        zip.start_file(KEY_FILE, private())?;
        zip.write_all(&std::fs::read(config.data_dir.join(KEY_FILE))?)?;
    }
    for table in &schema.tables {
        zip.start_file(table_entry(table), private().compression_level(Some(3)).large_file(true))?;
        database.read_table(table, &mut zip).await?;
    }
    let named = store::picture_files(&mut database.connection).await?;
    database.end_reading().await?;

    let absent = add_pictures(&mut zip, &*config.picture_store()?, &named).await?;
    let missing_pictures = count_lost(&mut database, &absent).await?;
    if missing_pictures > 0 && absent.len() == named.len() {
        return Err(Error::Storage(
            "None of this database's pictures was found. Give the same --data and --pictures-url as the server has."
                .into(),
        ));
    }
    zip.finish()?.flush()?;
    Ok(BackedUp { pictures: named.len() - absent.len(), missing_pictures, holds_key })
}

fn private() -> SimpleFileOptions {
    SimpleFileOptions::default().unix_permissions(0o600)
}

async fn open(config: &Config) -> Result<Copier> {
    if config.database_url.is_none() && !config.data_dir.join(db::FILE).exists() {
        let folder = config.data_dir.display();
        return Err(Error::Storage(format!(
            "There is no database in {folder}. Name it with --data or --database-url."
        )));
    }
    let mut database = Copier::open(&config.data_dir, config.database_url.as_deref()).await?;
    database.begin_reading().await?;
    Ok(database)
}

async fn describe(database: &mut Copier) -> Result<(Manifest, Schema)> {
    let unused = |cause: String| Error::Storage(format!("This database holds no CueCast to back up.{cause}"));
    let migrations = database.migrations().await.map_err(|error| unused(format!(" {error}")))?;
    let schema = Schema::after(&migrations).await?.ok_or_else(db::written_by_newer)?;
    let installation = installation(&mut database.connection).await?.ok_or_else(|| unused(String::new()))?;
    let (release, made_at) = (env!("CARGO_PKG_VERSION").to_owned(), SystemClock.now());
    Ok((Manifest { release, made_at, migrations, installation }, schema))
}

/// Returns those that the store does not have.
async fn add_pictures<'a>(
    zip: &mut ZipWriter<impl Write + Seek>,
    store: &dyn ObjectStore,
    pictures: &'a [Path],
) -> Result<HashSet<&'a Path>> {
    let fetch = |path| async move { (path, async { store.get(path).await?.bytes().await }.await) };
    let mut fetched = stream::iter(pictures).map(fetch).buffered(PICTURES_AT_A_TIME);
    let mut absent = HashSet::new();
    while let Some((path, jpeg)) = fetched.next().await {
        if matches!(jpeg, Err(object_store::Error::NotFound { .. })) {
            absent.insert(path);
            continue;
        }
        zip.start_file(picture_entry(path), private().compression_method(CompressionMethod::Stored))?;
        zip.write_all(&jpeg?)?;
    }
    Ok(absent)
}

/// A picture that a server deleted while the backup was being made is no loss.
async fn count_lost(database: &mut Copier, absent: &HashSet<&Path>) -> Result<usize> {
    if absent.is_empty() {
        return Ok(0);
    }
    Ok(store::picture_files(&mut database.connection)
        .await?
        .iter()
        .filter(|path| absent.contains(path))
        .count())
}
