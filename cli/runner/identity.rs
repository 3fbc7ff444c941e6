//! The device id that makes `cuecast runner` the same runner at each start.

use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use cuecast_protocol::runner::Pairing;
use sha2::{Digest, Sha256};

use crate::os;

const IN_PROFILE: &str = "cuecast-device-id";

/// Its file stays locked for as long as this lives, so that no other runner takes the same id.
pub struct Identity {
    pub device_id: String,
    _file: File,
}

impl Identity {
    /// For a runner with a throwaway profile. The token plays no part, so that it can be rotated.
    pub fn of(pairing: &Pairing) -> Result<Self> {
        let dir = state_dir().context("there is no home folder")?.join("cuecast").join("runners");
        Self::first_free(&dir, &pairing.server_url, &pairing.name)
            .with_context(|| format!("cannot write to {}", dir.display()))
    }

    /// `None` if another runner has the profile, or if it has been used without the file: the extension then has an id
    /// in the profile's own storage.
    pub fn in_profile(dir: &Path) -> io::Result<Option<Self>> {
        let path = dir.join(IN_PROFILE);
        if dir.join("Default").exists() && !path.exists() {
            return Ok(None);
        }
        os::create_private_dir(dir)?;
        Self::take(&path)
    }

    /// Runners of one name that run at once get a file each.
    fn first_free(dir: &Path, server_url: &str, name: &str) -> io::Result<Self> {
        os::create_private_dir(dir)?;
        let digest = Sha256::digest(format!("{server_url} {name}"));
        let stem = hex::encode(&digest[..8]);
        let mut number = 1;
        loop {
            match Self::take(&dir.join(format!("{stem}-{number}")))? {
                Some(identity) => return Ok(identity),
                None => number += 1,
            }
        }
    }

    /// `None` if a live runner has it.
    fn take(path: &Path) -> io::Result<Option<Self>> {
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        let mut device_id = String::new();
        file.read_to_string(&mut device_id)?;
        if device_id.trim().is_empty() {
            device_id = format!("{:032x}", rand::random::<u128>());
            file.write_all(device_id.as_bytes())?;
            file.sync_all()?;
        }
        Ok(Some(Self { device_id: device_id.trim().to_owned(), _file: file }))
    }
}

fn state_dir() -> Option<PathBuf> {
    let named = ["XDG_STATE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    named.chain(env::home_dir().map(|home| home.join(".local").join("state"))).find(|dir| dir.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_gets_its_id_back_and_shares_it_with_no_other() {
        let dir = tempfile::tempdir().unwrap();
        let take = |server, name| Identity::first_free(dir.path(), server, name).unwrap();
        let ids = || {
            let all = [take("a", "desk"), take("a", "desk"), take("a", "lab"), take("b", "desk")];
            // Closing is not enough while a child that another test is starting has a copy of the file.
            all.map(|identity| identity._file.unlock().map(|()| identity.device_id).unwrap())
        };
        let first = ids();
        assert_eq!(first.iter().collect::<std::collections::HashSet<_>>().len(), 4);
        assert_eq!(ids(), first);
    }

    #[test]
    fn a_profile_that_has_its_own_id_keeps_it() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("Default")).unwrap();
        assert!(Identity::in_profile(dir.path()).unwrap().is_none());
    }
}
