//! PostgreSQL, which any number of servers may share. Advisory locks give it the two kinds of transaction.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, Connection, Executor, Transaction};
use tokio::time::{sleep, timeout};
use url::{Position, Url};

use super::{MAX_REBUILT_MEGABYTES, migrate, sql};
use crate::{Error, Result};

/// Two pools, because a transaction that waited for a reader in its own pool could wait for ever.
const READERS: u32 = 6;
const WRITERS: u32 = 10;
const CONNECT_LIMIT: Duration = Duration::from_secs(15);
const OLD_READERS_LIMIT: Duration = Duration::from_secs(10);
/// A connection that has rested longer is tried before it is used.
const TRUSTED_REST: Duration = Duration::from_secs(1);

/// Every query is written for an index, whatever its values. Left to its statistics, PostgreSQL would plan a scan of a
/// table while that is small, and keep the plan as a burst of runs fills it. The last setting takes the write lock from
/// a server that has frozen or lost its network, well before a lease runs out.
const SETTINGS: &str = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
    SET enable_bitmapscan = off; SET jit = off; SET default_transaction_isolation = 'read committed';
    SET idle_in_transaction_session_timeout = '20s'";
/// "CueC" and "ast", as the two halves of a key. The keys of [`Writers::begin_for`] are whole, and so never equal it.
const WRITE_LOCK: &str = "1131767107, 6386548";
/// Each of a server's connections shares it, and a rotation of the key takes it alone.
const KEY_LOCK: &str = "1131767107, 6386549";

/// What the database's `key_check` was when the server started.
type KeyCheck = Arc<OnceLock<String>>;

pub(super) struct Writers {
    pool: AnyPool,
    pub url: String,
    pub key_check: KeyCheck,
}

pub(super) async fn open(url: &str) -> Result<(AnyPool, Writers)> {
    // A pool would try again for a while, and then say only that it timed out.
    connect(url).await?.close().await?;
    let key_check = KeyCheck::default();
    let writers = pool(WRITERS, key_check.clone()).connect_lazy(url)?;
    let writers = Writers { pool: writers, url: url.to_owned(), key_check: key_check.clone() };
    // Under the write lock, so that no older server's transaction begins before a migration and commits after it.
    let mut tx = writers.begin().await?;
    migrate(&mut tx).await?;
    tx.commit().await?;
    Ok((pool(READERS, key_check).connect_lazy(url)?, writers))
}

/// Whether it got the lock, which it then holds until it closes. It does not queue, since servers would queue behind it.
pub(super) async fn exclude_servers(connection: &mut AnyConnection) -> Result<bool> {
    // The connections of a server that has just stopped take a moment to end.
    for _ in 0..30 {
        let attempt = AssertSqlSafe(format!("SELECT 1 WHERE pg_try_advisory_lock({KEY_LOCK})"));
        if connection.fetch_optional(attempt).await?.is_some() {
            return Ok(true);
        }
        sleep(Duration::from_millis(100)).await;
    }
    Ok(false)
}

/// A server that was cut off during a rotation must not come back and write with the old key.
async fn hold_key(connection: &mut AnyConnection, key_check: &KeyCheck) -> sqlx::Result<()> {
    connection.execute(AssertSqlSafe(format!("SELECT pg_advisory_lock_shared({KEY_LOCK})"))).await?;
    let Some(known) = key_check.get() else { return Ok(()) };
    let present: String =
        sqlx::query_scalar("SELECT key_check FROM installation").fetch_one(connection).await?;
    if present != *known {
        return Err(sqlx::Error::Configuration(
            "The key was rotated. Restart this server with the new one.".into(),
        ));
    }
    Ok(())
}

/// No error quotes any part of `url`, since a slip can put its password anywhere in it.
pub(super) async fn connect(url: &str) -> Result<AnyConnection> {
    if !Url::parse(url).is_ok_and(|url| !url[Position::BeforePath..].contains('@')) {
        return Err(Error::Storage(
            "The database URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE. Percent-encode any of \
             / ? # @ in the password."
                .into(),
        ));
    }
    let unreachable = |problem: String| {
        Error::Storage(format!("Cannot connect to PostgreSQL: {problem}. Check the database URL."))
    };
    let connecting = timeout(CONNECT_LIMIT, AnyConnection::connect(url)).await;
    let connected = connecting.map_err(|_| unreachable("it does not answer".into()))?;
    let mut connection = connected.map_err(|error| match error.as_database_error().map(|said| said.message()) {
        // sqlx sends this parameter at every start, and its driver for both engines has no way to leave it out.
        Some(said) if said.contains("extra_float_digits") => Error::Storage(format!(
            "The connection pooler refused CueCast: {said}. Add `ignore_startup_parameters = extra_float_digits` to \
             pgbouncer.ini. That is safe for CueCast, which stores no floating-point numbers."
        )),
        Some(said) => unreachable(said.into()),
        None => unreachable(error.to_string()),
    })?;
    let encoding: String = sql!("SELECT current_setting('server_encoding')").one(&mut connection).await?;
    if encoding != "UTF8" {
        return Err(Error::Storage(format!(
            "The database's encoding is {encoding}. Make one with `createdb --encoding=UTF8 --template=template0`."
        )));
    }
    Ok(connection)
}

/// Whether the connection was at fault, and not the statement. The codes are PostgreSQL's for a broken connection, a
/// shutdown and having no room for another connection.
pub(crate) fn is_outage(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::PoolTimedOut | sqlx::Error::Io(_) | sqlx::Error::Tls(_) => true,
        sqlx::Error::Database(said) => {
            said.code().is_some_and(|code| ["08", "57P", "53300"].iter().any(|it| code.starts_with(it)))
        }
        _ => false,
    }
}

fn pool(size: u32, key_check: KeyCheck) -> AnyPoolOptions {
    AnyPoolOptions::new()
        .max_connections(size)
        // Under load, requests queue for connections as a matter of course, and each would be logged.
        .acquire_slow_threshold(Duration::MAX)
        .after_connect(move |connection, _| {
            let key_check = key_check.clone();
            Box::pin(async move {
                connection.execute(SETTINGS).await?;
                hold_key(connection, &key_check).await
            })
        })
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            Box::pin(async move { Ok(about.idle_for < TRUSTED_REST || connection.ping().await.is_ok()) })
        })
}

impl Writers {
    pub async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        self.pool
            .begin_with(AssertSqlSafe(format!("BEGIN; SELECT pg_advisory_xact_lock({WRITE_LOCK})")))
            .await
    }

    pub async fn begin_for(&self, key: &str) -> sqlx::Result<Transaction<'static, Any>> {
        let key = Sha256::digest(key)[..7].iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let locks = format!("pg_advisory_xact_lock_shared({WRITE_LOCK}), pg_advisory_xact_lock({key})");
        self.pool.begin_with(AssertSqlSafe(format!("BEGIN; SELECT {locks}"))).await
    }

    /// Rewrites the tables without their old rows, and their statistics, which quote rows. PostgreSQL's log and backups
    /// are out of reach.
    pub async fn erase_remnants(&self) -> Result<()> {
        let mut connection = self.pool.acquire().await?.detach();
        let size = sql!("SELECT pg_database_size(current_database()) / 1048576");
        if size.one::<u32>(&mut connection).await? <= MAX_REBUILT_MEGABYTES {
            let tables = sql!(
                "SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables
                 WHERE schemaname = current_schema() AND tableowner = current_user"
            );
            let tables: String = tables.one(&mut connection).await?;
            let Ok(outlasted) = timeout(OLD_READERS_LIMIT, outlast_old_readers(&mut connection)).await else {
                tracing::warn!(
                    "A long transaction keeps old rows in the database's files until a VACUUM FULL."
                );
                return Ok(());
            };
            outlasted?;
            // Everyone else would queue behind it while it waited for a long reader, such as a backup.
            connection.execute("SET lock_timeout = '2s'").await?;
            if let Err(error) =
                connection.execute(AssertSqlSafe(format!("VACUUM (FULL, ANALYZE) {tables}"))).await
            {
                tracing::warn!("Old rows may remain in the database's files until a VACUUM FULL: {error}");
            }
        }
        Ok(connection.close().await?)
    }
}

/// A vacuum keeps each row that an open transaction might still see, and counts those of other databases too.
async fn outlast_old_readers(connection: &mut AnyConnection) -> Result<()> {
    let now: String = sql!("SELECT pg_current_xact_id()::text").one(&mut *connection).await?;
    loop {
        let older = sql!(
            "SELECT COUNT(*) FROM pg_stat_activity WHERE age(backend_xid) > age($1::xid8::xid)
                 OR datname = current_database() AND backend_type = 'client backend'
                    AND age(backend_xmin) > age($1::xid8::xid)",
            now
        );
        if !older.one::<bool>(&mut *connection).await? {
            return Ok(());
        }
        sleep(Duration::from_millis(20)).await;
    }
}
