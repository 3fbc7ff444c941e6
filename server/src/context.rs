//! What every service works with.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use object_store::ObjectStore;
use url::Url;

use crate::config::{Config, ExtensionFiles};
use crate::db::Db;
use crate::db::wakeups::Wakeups;
use crate::disk::Disk;
use crate::limits::Limiter;
use crate::metrics::Metrics;
use crate::vault::Vault;
use crate::{Clock, Result, Timestamp, key};

/// Declares a domain's service. Its fields are the services that it may call, and it dereferences to the [`Context`].
macro_rules! service {
    ($name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        pub(crate) struct $name {
            context: std::sync::Arc<$crate::context::Context>,
            $($field: $type),*
        }

        impl $name {
            #[allow(clippy::too_many_arguments, reason = "it takes one for each service that it may call")]
            pub fn new(
                context: &std::sync::Arc<$crate::context::Context>,
                $($field: &$type),*
            ) -> std::sync::Arc<Self> {
                std::sync::Arc::new(Self { context: context.clone(), $($field: $field.clone()),* })
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::context::Context;

            fn deref(&self) -> &Self::Target {
                &self.context
            }
        }
    };
}
pub(crate) use service;

pub(crate) struct Context {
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
    disk: Disk,
}

impl Context {
    pub async fn open(config: Config, clock: Arc<dyn Clock>) -> Result<Self> {
        config.create_data_dir()?;
        let objects = config.screenshot_store()?;
        let disk = config.disk();
        let opening = async {
            let _room = disk.lend();
            let db = Db::open(&config.data_dir, config.database_url.as_deref()).await?;
            key::open_installation(&db, &config, &*objects).await.map(|(id, vault)| (db, id, vault))
        };
        let (db, id, vault) = opening.await.map_err(|error| disk.explain(error))?;
        Ok(Self {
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
            disk,
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn db(&self) -> &Db {
        &self.db
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    pub fn objects(&self) -> &dyn ObjectStore {
        &*self.objects
    }

    pub fn wakeups(&self) -> &Wakeups {
        self.db.wakeups()
    }

    pub fn limiter(&self) -> &Limiter {
        &self.limiter
    }

    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    pub fn disk(&self) -> &Disk {
        &self.disk
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn public_url(&self) -> Option<&Url> {
        self.public_url.as_ref()
    }

    pub fn lease_ttl(&self) -> Duration {
        self.lease
    }

    pub fn extension(&self) -> ExtensionFiles {
        self.extension
    }

    pub fn port(&self) -> Option<u16> {
        self.port.get().copied()
    }

    pub fn set_port(&self, port: u16) {
        let _ = self.port.set(port);
    }
}
