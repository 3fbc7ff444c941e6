//! The folder in which a runner's Chrome keeps its data, with that runner's copy of the extension inside.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cuecast_protocol::runner::Pairing;
use serde_json::json;
use tempfile::TempDir;

use crate::os;
use crate::runner::extension;

/// Chrome derives an unpacked extension's id from its path, and files its storage under that id.
const EXTENSION_DIR: &str = "cuecast-extension";

const DOWNLOADS_DIR: &str = "cuecast-downloads";

const THROWAWAY_PREFIX: &str = "cuecast-runner-";
const LOCK: &str = "cuecast.lock";

pub struct Profile {
    dir: PathBuf,
    _lock: File,
    _removed_on_drop: Option<TempDir>,
}

impl Profile {
    /// Prepares the folder to keep, or else a throwaway one.
    pub fn prepare(kept: Option<&Path>, pairing: Pairing) -> Result<Self> {
        remove_abandoned(&std::env::temp_dir());
        let pairing = Pairing { throwaway_profile: kept.is_none(), ..pairing };
        let (dir, temporary) = match kept {
            Some(dir) => (dir.to_owned(), None),
            None => {
                let temporary = os::private_temp_dir(THROWAWAY_PREFIX).context("cannot make a profile")?;
                (temporary.path().to_owned(), Some(temporary))
            }
        };
        let unusable = || format!("cannot use {} as a profile", dir.display());
        os::create_private_dir(&dir).with_context(unusable)?;
        let lock = lock(&dir).with_context(unusable)?;
        write_first_preferences(&dir).with_context(unusable)?;
        // A runner that was killed leaves its last downloads.
        fs::remove_dir_all(dir.join(DOWNLOADS_DIR)).ok();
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

    pub fn downloads_dir(&self) -> PathBuf {
        self.dir.join(DOWNLOADS_DIR)
    }

    pub fn log_path(&self) -> PathBuf {
        self.dir.join("cuecast-chrome.log")
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // It holds the runner token, so it goes even from a profile that is kept.
        fs::remove_dir_all(self.extension_dir()).ok();
        fs::remove_dir_all(self.downloads_dir()).ok();
    }
}

fn lock(dir: &Path) -> Result<File> {
    let file = File::create(dir.join(LOCK))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another runner has it. Stop that one, or name another folder")
        }
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// A runner that was killed leaves its throwaway profile, with its token and the last job's cookies.
fn remove_abandoned(temp: &Path) {
    for entry in fs::read_dir(temp).into_iter().flatten().flatten() {
        let is_profile = entry.file_name().to_string_lossy().starts_with(THROWAWAY_PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_profile
            && is_abandoned(&entry.path())
            && let Err(error) = fs::remove_dir_all(entry.path())
            && error.kind() != io::ErrorKind::NotFound
        {
            eprintln!(
                "warning: cannot remove {}, which a killed runner left: {error}",
                entry.path().display()
            );
        }
    }
}

/// Its pairing is written under the lock, so a runner that is just starting is never taken for a dead one. It also tells
/// a throwaway profile from a kept one with a like name.
fn is_abandoned(dir: &Path) -> bool {
    let lock = dir.join(LOCK);
    extension::pairing_in(&dir.join(EXTENSION_DIR)).is_some_and(|pairing| pairing.throwaway_profile)
        && lock.is_file()
        && File::open(lock).is_ok_and(|file| file.try_lock().is_ok())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_throwaway_profile_that_no_runner_has_is_removed() {
        let temp = tempfile::tempdir().unwrap();
        let make = |name: &str, throwaway: Option<bool>| {
            let dir = temp.path().join(format!("{THROWAWAY_PREFIX}{name}"));
            fs::create_dir_all(dir.join(EXTENSION_DIR)).unwrap();
            let lock = lock(&dir).unwrap();
            if let Some(throwaway) = throwaway {
                let pairing =
                    json!({"server_url": "", "runner_token": "", "name": "", "throwaway_profile": throwaway});
                fs::write(dir.join(EXTENSION_DIR).join("config.json"), pairing.to_string()).unwrap();
            }
            (dir, lock)
        };
        let live = make("live", Some(true));
        let others = [make("killed", Some(true)), make("kept", Some(false)), make("starting", None)];
        others.iter().for_each(|(_, lock)| lock.unlock().unwrap());
        remove_abandoned(temp.path());
        assert!(live.0.exists());
        assert_eq!(others.map(|(dir, _)| dir.exists()), [false, true, true]);
    }
}
