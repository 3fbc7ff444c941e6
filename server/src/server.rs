//! Opening the data folder, and serving it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::serve::ListenerExt;
use object_store::ObjectStore;
use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::sync::{Notify, oneshot};
use url::Url;

use crate::accounts::store::{self, Installation};
use crate::bucket::{self, Bucket};
use crate::db::{self, Db};
use crate::ids::new_id;
use crate::operating::{Disk, Limiter, Limits, Metrics, PASSED_SCREENSHOT_DAYS, Retention};
use crate::vault::Vault;
use crate::wakeups::Wakeups;
use crate::{Clock, Error, Result, SystemClock, Timestamp, api, key, runs};

/// Outlasts one held heartbeat by enough for a server restart, or for Chrome to start a stopped worker again.
pub const DEFAULT_LEASE_SECONDS: u64 = 45;

/// How long a stalled client can delay shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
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

    fn disk(&self) -> Disk {
        let file = self.sqlite_file().and_then(|file| std::path::absolute(file).ok());
        Disk::new(file.and_then(|file| file.parent().map(PathBuf::from)), self.disk_reserve)
    }
}

/// The service layer. Each domain adds its operations in its own folder.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    id: String,
    db: Db,
    vault: Vault,
    objects: Box<dyn ObjectStore>,
    clock: Arc<dyn Clock>,
    port: OnceLock<u16>,
    public_url: Option<Url>,
    lease: Duration,
    extension: ExtensionFiles,
    limiter: Limiter,
    metrics: Metrics,
    run_traffic: runs::Traffic,
    retention: Retention,
    retention_due: Notify,
    disk: Disk,
}

impl Server {
    pub async fn open(config: Config) -> Result<Self> {
        Self::open_with_clock(config, Arc::new(SystemClock)).await
    }

    pub async fn open_with_clock(config: Config, clock: Arc<dyn Clock>) -> Result<Self> {
        config.create_data_dir()?;
        let objects = config.screenshot_store()?;
        let disk = config.disk();
        let opening = async {
            let _room = disk.lend();
            let db = Db::open(&config.data_dir, config.database_url.as_deref()).await?;
            open_installation(&db, &config, &*objects).await.map(|(id, vault)| (db, id, vault))
        };
        let (db, id, vault) = opening.await.map_err(|error| disk.explain(error))?;
        Ok(Self(Arc::new(Shared {
            id,
            db,
            vault,
            objects,
            clock,
            port: OnceLock::new(),
            public_url: config.public_url,
            lease: config.lease,
            extension: config.extension,
            limiter: Limiter::new(config.limits),
            metrics: Metrics::default(),
            run_traffic: runs::Traffic::default(),
            retention: config.retention,
            retention_due: Notify::new(),
            disk,
        })))
    }

    /// Serves until `shutdown` completes. Waiting calls then return at once, and leases stay valid. It stops in the same
    /// way, and fails, once a newer release has migrated the database.
    pub async fn serve(
        &self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        let _ = self.0.port.set(listener.local_addr()?.port());
        // Replies are small and someone waits on each, so Nagle's algorithm would only add delay.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (server, (outgrown, mut fault)) = (self.clone(), oneshot::channel());
        // Given the router itself, axum would build every route again for each connection.
        let routes = api::router(self).into_make_service();
        let serving = axum::serve(listener, routes).with_graceful_shutdown(async move {
            tokio::select! {
                () = shutdown => {}
                () = server.db().outgrown() => drop(outgrown.send(crate::db::written_by_newer())),
            }
            tracing::info!("stopping");
            server.wakeups().close();
        });
        let upkeep = async {
            self.sweep_until_closed().await;
            tokio::time::sleep(SHUTDOWN_GRACE).await;
            tracing::warn!("Some requests were still under way, and were cut off.");
        };
        tokio::select! {
            result = serving.into_future() => result?,
            () = upkeep => {}
            () = self.db().relay_notices() => {}
            () = self.apply_retention() => {}
            () = self.measure_old_screenshots() => {}
            () = self.watch_disk() => {}
        }
        // Nothing is lost without it: the next start reads the log.
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, self.db().settle()).await;
        fault.try_recv().map_or(Ok(()), |error| Err(std::io::Error::other(error)))
    }

    pub(crate) fn id(&self) -> &str {
        &self.0.id
    }

    pub(crate) fn db(&self) -> &Db {
        &self.0.db
    }

    pub(crate) fn vault(&self) -> &Vault {
        &self.0.vault
    }

    pub(crate) fn objects(&self) -> &dyn ObjectStore {
        &*self.0.objects
    }

    pub(crate) fn wakeups(&self) -> &Wakeups {
        self.0.db.wakeups()
    }

    pub(crate) fn run_traffic(&self) -> &runs::Traffic {
        &self.0.run_traffic
    }

    pub(crate) fn limiter(&self) -> &Limiter {
        &self.0.limiter
    }

    pub(crate) fn metrics(&self) -> &Metrics {
        &self.0.metrics
    }

    pub(crate) fn disk(&self) -> &Disk {
        &self.0.disk
    }

    pub(crate) fn retention(&self) -> Retention {
        self.0.retention
    }

    /// Starts a pass of retention before its hour.
    pub(crate) fn retention_due(&self) -> &Notify {
        &self.0.retention_due
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    pub(crate) fn public_url(&self) -> Option<&Url> {
        self.0.public_url.as_ref()
    }

    pub(crate) fn lease_ttl(&self) -> Duration {
        self.0.lease
    }

    pub(crate) fn extension(&self) -> ExtensionFiles {
        self.0.extension
    }

    pub(crate) fn port(&self) -> Option<u16> {
        self.0.port.get().copied()
    }
}

/// Ties the database to its key and its screenshots on first use, so that a lost or swapped one is noticed before it is
/// needed.
async fn open_installation(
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
    let vault = key::open_vault(&mut *tx, &key).await?;
    db.require_key(installation.key_check);
    tx.commit().await?;
    if is_joining {
        bucket::check_mark(screenshots).await?;
    }
    Ok((installation.server_id, vault))
}

fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
