//! Where the server's key is kept, and whether it is the database's.

pub(crate) mod store;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use object_store::ObjectStore;
use secrecy::{ExposeSecret, SecretString};

use self::store::Installation;
use crate::config::Config;
use crate::db::{Db, Reader};
use crate::ids::new_id;
use crate::vault::{Key, Vault};
use crate::{Error, Result, bucket};

pub(crate) const KEY_FILE: &str = "secret.key";
/// A rotation writes the new key here before it commits, and renames the file afterwards.
pub(crate) const NEXT_KEY_FILE: &str = "secret.key.next";
/// The environment variable that may hold the key instead.
pub const KEY_VARIABLE: &str = "CUECAST_SECRET_KEY";
const KEY_CHECK: &str = "key check";

/// How long a new installation keeps the screenshots of passing runs.
const PASSED_SCREENSHOT_DAYS: u32 = 14;

impl Installation {
    pub(crate) fn new(server_id: String, key: &Key) -> Result<Self> {
        Ok(Self { key_check: Vault::new(key).sign(KEY_CHECK, &server_id)?, server_id })
    }

    pub(crate) fn has_key(&self, key: &Key) -> bool {
        Vault::new(key).verifies(KEY_CHECK, &self.server_id, &self.key_check).unwrap_or(false)
    }

    /// `name` says where the key came from.
    pub(crate) fn check_key(&self, key: Key, name: impl std::fmt::Display) -> Result<Key> {
        if self.has_key(&key) {
            return Ok(key);
        }
        Err(Error::Storage(format!(
            "{name} is not this database's key. Restore the right one, or give the new one if it was rotated."
        )))
    }
}

impl Config {
    pub(crate) fn key_file(&self) -> PathBuf {
        self.data_dir.join(KEY_FILE)
    }

    /// The key for a database that has none yet. It makes the key file if need be.
    pub(crate) fn first_key(&self) -> Result<Key> {
        if self.key.is_none() && !self.key_file().exists() {
            write(&self.key_file(), &rand::random())?;
        }
        self.key.as_ref().map_or_else(|| read(&self.key_file()), |key| decode(key, KEY_VARIABLE))
    }

    /// It also completes a rotation that stopped after its commit.
    pub(crate) fn key_of(&self, installation: &Installation) -> Result<Key> {
        if let Some(key) = &self.key {
            return installation.check_key(decode(key, KEY_VARIABLE)?, KEY_VARIABLE);
        }
        let (file, next) = (self.key_file(), self.data_dir.join(NEXT_KEY_FILE));
        if let Some(key) = read(&next).ok().filter(|key| installation.has_key(key)) {
            match fs::rename(&next, &file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(unwritable(&file, error));
                }
                // Another server on this folder may have been first.
                _ => return Ok(key),
            }
        }
        installation.check_key(read(&file)?, file.display())
    }
}

pub(crate) async fn open_vault(db: impl Reader<'_>, key: &Key) -> Result<Vault> {
    Vault::new(key).with_former_keys(store::sealed_former_keys(db).await?.as_deref())
}

pub(crate) fn decode(key: &SecretString, variable: &str) -> Result<Key> {
    let key = BASE64_STANDARD.decode(key.expose_secret().trim()).ok().and_then(|key| key.try_into().ok());
    key.ok_or_else(|| {
        Error::Storage(format!("{variable} must be 32 bytes in base64, as from `openssl rand -base64 32`."))
    })
}

pub(crate) fn read(path: &Path) -> Result<Key> {
    let unusable = |problem: String| {
        let path = path.display();
        Error::Storage(format!(
            "Cannot use the key file {path}: {problem}. Restore the one made with this database, or give that \
             key in {KEY_VARIABLE}. Servers that share a database need copies of one key."
        ))
    };
    let key = fs::read(path).map_err(|error| unusable(error.to_string()))?;
    key.try_into().map_err(|_| unusable("it is not 32 bytes long".into()))
}

/// Makes a file that only its owner can read, and that outlasts a loss of power. It replaces no other key.
pub fn write(path: &Path, key: &Key) -> Result<()> {
    if read(path).is_ok_and(|there| there == *key) {
        return Ok(());
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file =
        options.write(true).create_new(true).open(path).map_err(|error| unwritable(path, error))?;
    file.write_all(key).and_then(|()| file.sync_all()).and_then(|()| sync_folder_of(path)).map_err(|error| {
        // Part of a key would stop every later attempt.
        let _ = fs::remove_file(path);
        unwritable(path, error)
    })
}

/// Windows cannot open a folder as a file.
fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(std::path::absolute(path)?.with_file_name(""))?.sync_all() } else { Ok(()) }
}

pub(crate) fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::Storage(format!("Cannot write {}: {error}", path.display()))
}

/// Ties the database to its key and its screenshots on first use, so that a lost or swapped one is noticed before it is
/// needed.
pub(crate) async fn open_installation(
    db: &Db,
    config: &Config,
    screenshots: &dyn ObjectStore,
) -> Result<(String, Vault)> {
    let mut tx = db.begin().await?;
    let existing = store::installation(&mut *tx).await?;
    let key = existing.as_ref().map_or_else(|| config.first_key(), |it| config.key_of(it))?;
    let is_joining = existing.is_some() && db.is_shared();
    if !is_joining && (db.is_shared() || config.screenshots.is_some()) {
        bucket::mark(screenshots).await?;
    }
    let installation = match existing {
        Some(installation) => installation,
        None => {
            let new = Installation::new(new_id("srv"), &key)?;
            store::insert_installation(&mut tx, &new, PASSED_SCREENSHOT_DAYS).await?;
            new
        }
    };
    let vault = open_vault(&mut *tx, &key).await?;
    db.require_key(installation.key_check);
    tx.commit().await?;
    if is_joining {
        bucket::check_mark(screenshots).await?;
    }
    Ok((installation.server_id, vault))
}
