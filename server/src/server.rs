//! Opening the data folder, and serving it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::serve::ListenerExt;
use object_store::ObjectStore;
use secrecy::SecretString;
use tokio::net::TcpListener;
use url::Url;

use crate::accounts::store::{self, Installation};
use crate::bucket::{self, Bucket};
use crate::db::Db;
use crate::ids::new_id;
use crate::vault::{KEY_FILE, KEY_VARIABLE, Vault};
use crate::wakeups::Wakeups;
use crate::{Clock, Error, Result, SystemClock, Timestamp, api};

/// How long a stalled client can delay shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// Each file's path inside the extension, and its contents.
pub type ExtensionFiles = &'static [(&'static str, &'static [u8])];

#[derive(Clone)]
pub struct Config {
    /// Holds, by default, the database, the pictures and the key. It is created if need be.
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
    pub pictures: Option<Bucket>,
    /// In base64.
    pub key: Option<SecretString>,
    /// Where people reach the server, if not at the address that they ask for: behind a proxy, say.
    pub public_url: Option<Url>,
    /// What the console offers for download.
    pub extension: ExtensionFiles,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data_dir: "cuecast-data".into(),
            database_url: None,
            pictures: None,
            key: None,
            public_url: None,
            extension: &[],
        }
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
        let objects =
            config.pictures.as_ref().map_or_else(|| bucket::open_folder(&pictures), Bucket::open)?;
        let db = Db::open(&config.data_dir, config.database_url.as_deref()).await?;
        let (id, vault) = open_installation(&db, &config, &*objects).await?;
        Ok(Self(Arc::new(Shared {
            id,
            db,
            vault,
            objects,
            clock,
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
            () = self.db().relay_notices() => Ok(()),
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
        self.0.db.wakeups()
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

/// Ties the database to its key and its pictures on first use, so that a lost or swapped one is noticed before it is
/// needed.
async fn open_installation(db: &Db, config: &Config, pictures: &dyn ObjectStore) -> Result<(String, Vault)> {
    const PURPOSE: &str = "key check";
    let mut tx = db.begin().await?;
    let existing = store::installation(&mut *tx).await?;
    let (vault, key_name) = match &config.key {
        Some(key) => (Vault::from_base64(key)?, KEY_VARIABLE.to_owned()),
        None => (
            Vault::open(&config.data_dir, existing.is_none())?,
            config.data_dir.join(KEY_FILE).display().to_string(),
        ),
    };
    let is_joining = existing.is_some() && db.is_shared();
    if !is_joining && (db.is_shared() || config.pictures.is_some()) {
        bucket::mark(pictures).await?;
    }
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
        return Err(Error::Storage(format!("{key_name} is not this database's key. Restore the right one.")));
    }
    if is_joining {
        bucket::check_mark(pictures).await?;
    }
    Ok((installation.server_id, vault))
}

fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
