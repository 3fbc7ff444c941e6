//! Making a backup, while servers go on working.

use std::collections::HashSet;
use std::io::{Seek, Write};

use futures::{StreamExt, stream};
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{MANIFEST, Manifest, screenshot_entry, store, table_entry};
use crate::config::Config;
use crate::db::{self, Copier, Schema};
use crate::key::store::installation;
use crate::vault::Key;
use crate::{Clock, Error, Result, SystemClock, bucket};

pub struct BackedUp {
    pub screenshots: usize,
    /// The database names them, and the store has lost them.
    pub missing_screenshots: usize,
    /// The key file's, if it was asked for. It is never in the backup.
    pub key: Option<Key>,
}

/// A key from the environment is checked, and never returned.
pub async fn back_up(config: &Config, with_key: bool, file: impl Write + Seek) -> Result<BackedUp> {
    let mut database = Copier::open_existing(&config.data_dir, config.database_url.as_deref()).await?;
    database.begin_reading().await?;
    let (manifest, schema) = describe(&mut database).await?;
    let mut zip = ZipWriter::new(file);
    zip.start_file(MANIFEST, private())?;
    zip.write_all(&serde_json::to_vec_pretty(&manifest)?)?;

    let key =
        (with_key || config.key.is_some()).then(|| config.key_of(&manifest.installation)).transpose()?;
    for table in &schema.tables {
        zip.start_file(table_entry(table), private().compression_level(Some(3)).large_file(true))?;
        database.read_table(table, &mut zip).await?;
    }
    let named = store::picture_files(&mut database.connection, &schema).await?;
    database.end_reading().await?;

    let screenshots = config.screenshot_store()?;
    let absent = add_screenshots(&mut zip, &*screenshots, &named).await?;
    let missing_screenshots = count_lost(&mut database, &schema, &absent).await?;
    // A 403 is also what every screenshot gets once the bucket's keys are revoked.
    if missing_screenshots > 0 && config.screenshots.is_some() {
        bucket::check_mark(&*screenshots).await?;
    }
    if missing_screenshots > 0 && absent.len() == named.len() {
        return Err(Error::Storage(
            "None of this database's screenshots was found. Give the same --data and --pictures-url as the server has."
                .into(),
        ));
    }
    zip.finish()?.flush()?;
    Ok(BackedUp {
        screenshots: named.len() - absent.len(),
        missing_screenshots,
        key: key.filter(|_| config.key.is_none()),
    })
}

fn private() -> SimpleFileOptions {
    SimpleFileOptions::default().unix_permissions(0o600)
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
async fn add_screenshots<'a>(
    zip: &mut ZipWriter<impl Write + Seek>,
    store: &dyn ObjectStore,
    screenshots: &'a [Path],
) -> Result<HashSet<&'a Path>> {
    let fetch = |path| async move { (path, async { store.get(path).await?.bytes().await }.await) };
    let mut fetched = stream::iter(screenshots).map(fetch).buffered(bucket::REQUESTS_AT_A_TIME);
    let mut absent = HashSet::new();
    while let Some((path, jpeg)) = fetched.next().await {
        if jpeg.as_ref().is_err_and(bucket::is_absent) {
            absent.insert(path);
            continue;
        }
        zip.start_file(screenshot_entry(path), private().compression_method(CompressionMethod::Stored))?;
        zip.write_all(&jpeg?)?;
    }
    Ok(absent)
}

/// A screenshot that a server deleted while the backup was being made is no loss.
async fn count_lost(database: &mut Copier, schema: &Schema, absent: &HashSet<&Path>) -> Result<usize> {
    if absent.is_empty() {
        return Ok(0);
    }
    Ok(store::picture_files(&mut database.connection, schema)
        .await?
        .iter()
        .filter(|path| absent.contains(path))
        .count())
}
