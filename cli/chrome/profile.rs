//! The folder in which a runner's Chrome keeps its data, with that runner's copy of the extension inside.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cuecast_protocol::runner::Pairing;
use serde_json::json;
use tempfile::TempDir;

use crate::{extension, os};

/// Chrome derives an unpacked extension's id from its path, and files its storage under that id.
const EXTENSION_DIR: &str = "cuecast-extension";

pub struct Profile {
    dir: PathBuf,
    _lock: File,
    _removed_on_drop: Option<TempDir>,
}

impl Profile {
    /// Prepares the folder to keep, or else a throwaway one.
    pub fn prepare(kept: Option<&Path>, pairing: Pairing) -> Result<Self> {
        let pairing = Pairing { throwaway_profile: kept.is_none(), ..pairing };
        let (dir, temporary) = match kept {
            Some(dir) => (dir.to_owned(), None),
            None => {
                let temporary = os::private_temp_dir("cuecast-runner-").context("cannot make a profile")?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        let unusable = || format!("cannot use {} as a profile", dir.display());
        os::create_private_dir(&dir).with_context(unusable)?;
        let lock = lock(&dir).with_context(unusable)?;
        write_first_preferences(&dir).with_context(unusable)?;
        extension::write(&dir.join(EXTENSION_DIR), Some(&pairing))?;
        let profile = Self { dir: std::path::absolute(dir)?, _lock: lock, _removed_on_drop: temporary };
        if kept.is_some() {
            extension::rename_worker(&profile.extension_dir())?;
        }
        Ok(profile)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn extension_dir(&self) -> PathBuf {
        self.dir.join(EXTENSION_DIR)
    }

    pub fn log_path(&self) -> PathBuf {
        self.dir.join("cuecast-chrome.log")
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // It holds the runner token, so it goes even from a profile that is kept.
        fs::remove_dir_all(self.extension_dir()).ok();
    }
}

fn lock(dir: &Path) -> Result<File> {
    let file = File::create(dir.join("cuecast.lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another runner has it. Stop that one, or name another folder")
        }
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Turns off the prompts that would take a step's input. A profile that has preferences keeps its own.
fn write_first_preferences(dir: &Path) -> Result<()> {
    let path = dir.join("Default").join("Preferences");
    if path.exists() {
        return Ok(());
    }
    let preferences = json!({
        "autofill": { "credit_card_enabled": false, "profile_enabled": false },
        "credentials_enable_autosignin": false,
        "credentials_enable_service": false,
        "profile": { "password_manager_leak_detection": false },
        "translate": { "enabled": false },
    });
    fs::create_dir_all(dir.join("Default"))?;
    Ok(fs::write(path, preferences.to_string())?)
}
