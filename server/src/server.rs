//! Opening the data folder, and serving it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::serve::ListenerExt;
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use tokio::net::TcpListener;
use url::Url;

use crate::accounts::store::{self, Installation};
use crate::db::Db;
use crate::ids::new_id;
use crate::vault::{KEY_FILE, Vault};
use crate::wakeups::Wakeups;
use crate::{Clock, Error, Result, SystemClock, Timestamp, api};

/// How long a stalled client can delay shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// Each file's path inside the extension, and its contents.
pub type ExtensionFiles = &'static [(&'static str, &'static [u8])];

#[derive(Clone)]
pub struct Config {
    /// Holds the key, the pictures and, by default, the database. It is created if need be.
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    /// Where people reach the server, if not at the address that they ask for: behind a proxy, say.
    pub public_url: Option<Url>,
    /// What the console offers for download.
    pub extension: ExtensionFiles,
}

impl Default for Config {
    fn default() -> Self {
        Self { data_dir: "cuecast-data".into(), database_url: None, public_url: None, extension: &[] }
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
    wakeups: Wakeups,
    port: OnceLock<u16>,
    public_url: Option<Url>,
    extension: ExtensionFiles,
}

impl Server {
    pub async fn open(config: Config) -> Result<Self> {
        Self::open_with_clock(config, Arc::new(SystemClock)).await
    }

    pub async fn open_with_clock(config: Config, clock: Arc<dyn Clock>) -> Result<Self> {
        let pictures = config.data_dir.join("pictures");
        create_private_dir(&pictures).map_err(|error| {
            Error::Storage(format!("Cannot use {} as the data folder: {error}", config.data_dir.display()))
        })?;
        let db = Db::open(&config.data_dir, config.database_url.as_deref()).await?;
        let (id, vault) = open_installation(&db, &config.data_dir).await?;
        let objects = Box::new(LocalFileSystem::new_with_prefix(pictures)?);
        Ok(Self(Arc::new(Shared {
            id,
            db,
            vault,
            objects,
            clock,
            wakeups: Wakeups::default(),
            port: OnceLock::new(),
            public_url: config.public_url,
            extension: config.extension,
        })))
    }

    /// Serves until `shutdown` completes. Waiting calls then return at once, and leases stay valid.
    pub async fn serve(
        &self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        let _ = self.0.port.set(listener.local_addr()?.port());
        // Replies are small and someone waits on each, so Nagle's algorithm would only add delay.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = self.clone();
        let serving = axum::serve(listener, api::router(self)).with_graceful_shutdown(async move {
            shutdown.await;
            server.wakeups().close();
        });
        let upkeep = async {
            self.sweep_until_closed().await;
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        };
        tokio::select! {
            result = serving.into_future() => result,
            () = upkeep => Ok(()),
        }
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
        &self.0.wakeups
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    pub(crate) fn public_url(&self) -> Option<&Url> {
        self.0.public_url.as_ref()
    }

    pub(crate) fn extension(&self) -> ExtensionFiles {
        self.0.extension
    }

    pub(crate) fn port(&self) -> Option<u16> {
        self.0.port.get().copied()
    }
}

/// Ties the database to its key on first use, so that a lost or swapped key is noticed before a secret is needed.
async fn open_installation(db: &Db, data_dir: &Path) -> Result<(String, Vault)> {
    const PURPOSE: &str = "key check";
    let mut tx = db.begin().await?;
    let existing = store::installation(&mut *tx).await?;
    let vault = Vault::open(data_dir, existing.is_none())?;
    let installation = match existing {
        Some(installation) => installation,
        None => {
            let server_id = new_id("srv");
            let new = Installation { key_check: vault.sign(PURPOSE, &server_id)?, server_id };
            store::insert_installation(&mut tx, &new).await?;
            new
        }
    };
    tx.commit().await?;
    if !vault.verifies(PURPOSE, &installation.server_id, &installation.key_check)? {
        let path = data_dir.join(KEY_FILE);
        return Err(Error::Storage(format!(
            "{} is not this database's key. Restore the right one.",
            path.display()
        )));
    }
    Ok((installation.server_id, vault))
}

fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
