//! The schema's version: bringing a database up to this release's, and noticing that a newer release has gone past it.

use std::time::Duration;

use sqlx::AnyConnection;
use sqlx::migrate::{MigrateError, Migrator};

use super::{Db, Reader, Tx, sql};
use crate::{Error, Result};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const OUTDATED: &str = "The database was written by a newer CueCast. Upgrade this one.";

static MIGRATOR: Migrator = sqlx::migrate!();

pub(super) async fn migrate(connection: &mut AnyConnection) -> Result<()> {
    MIGRATOR.run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => written_by_newer(),
        error => Error::Storage(format!("The database could not be brought up to date: {error}")),
    })
}

pub(crate) fn written_by_newer() -> Error {
    Error::Storage(OUTDATED.into())
}

async fn is_newer(db: impl Reader<'_>) -> Result<bool> {
    let version: u32 = sql!("SELECT MAX(version) FROM _sqlx_migrations").one(db).await?;
    Ok(!MIGRATOR.version_exists(version.into()))
}

/// A migration excludes every writer, so the answer holds until `tx` commits. The refusal is that of an outage, which
/// runners repeat, and a load balancer sends to another server.
pub(super) async fn unless_newer(mut tx: Tx) -> Result<Tx> {
    if is_newer(&mut *tx).await? { Err(Error::Unreachable(OUTDATED.into())) } else { Ok(tx) }
}

impl Db {
    /// Returns once a newer release has migrated the database.
    pub async fn outgrown(&self) {
        while !is_newer(self.reader()).await.unwrap_or(false) {
            tokio::time::sleep(CHECK_INTERVAL).await;
        }
    }
}
