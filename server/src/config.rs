//! What an operator tells a server.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use object_store::ObjectStore;
use secrecy::SecretString;
use url::Url;

use crate::bucket::{self, Bucket};
use crate::disk::Disk;
use crate::limits::Limits;
use crate::{Error, Result, db};

/// Outlasts one held heartbeat by enough for a server restart, or for Chrome to start a stopped worker again.
pub const DEFAULT_LEASE_SECONDS: u64 = 45;

const SCREENSHOTS_FOLDER: &str = "pictures";

/// Each file's path inside the extension, and its contents.
pub type ExtensionFiles = &'static [(&'static str, &'static [u8])];

#[derive(Clone)]
pub struct Config {
    /// Holds, by default, the database, the screenshots and the key. It is created if need be.
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    pub screenshots: Option<Bucket>,
    /// In base64.
    pub key: Option<SecretString>,
    /// Where people reach the server, if not at the address that they ask for: behind a proxy, say.
    pub public_url: Option<Url>,
    /// How long a runner may be silent before its job is lost.
    pub lease: Duration,
    /// What the console offers for download.
    pub extension: ExtensionFiles,
    pub limits: Limits,
    pub retention: Retention,
    /// How many bytes of SQLite's disk to hold back for when it is full. With 0 the disk is not watched.
    pub disk_reserve: u64,
}

/// In days since a run ended. `None` keeps it for ever.
#[derive(Clone, Copy, Default)]
pub struct Retention {
    pub runs: Option<NonZeroU16>,
    pub screenshots: Option<NonZeroU16>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data_dir: "cuecast-data".into(),
            database_url: None,
            screenshots: None,
            key: None,
            public_url: None,
            lease: Duration::from_secs(DEFAULT_LEASE_SECONDS),
            extension: &[],
            limits: Limits::default(),
            retention: Retention::default(),
            disk_reserve: 0,
        }
    }
}

impl Config {
    pub(crate) fn create_data_dir(&self) -> Result<()> {
        create_private_dir(&self.screenshots_folder()).map_err(|error| {
            Error::Storage(format!("Cannot use {} as the data folder: {error}", self.data_dir.display()))
        })
    }

    pub(crate) fn screenshot_store(&self) -> Result<Box<dyn ObjectStore>> {
        self.screenshots
            .as_ref()
            .map_or_else(|| bucket::open_folder(&self.screenshots_folder()), Bucket::open)
    }

    pub(crate) fn screenshots_folder(&self) -> PathBuf {
        self.data_dir.join(SCREENSHOTS_FOLDER)
    }

    /// `None` on PostgreSQL.
    pub(crate) fn sqlite_file(&self) -> Option<PathBuf> {
        db::sqlite_file(&self.data_dir, self.database_url.as_deref())
    }

    pub(crate) fn disk(&self) -> Disk {
        let file = self.sqlite_file().and_then(|file| std::path::absolute(file).ok());
        Disk::new(file.and_then(|file| file.parent().map(PathBuf::from)), self.disk_reserve)
    }
}

fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
