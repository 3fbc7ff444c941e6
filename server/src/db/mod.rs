//! Connections, and the small vocabulary in which the store modules write SQL.

mod column;
mod copy;
mod postgres;
mod sqlite;
mod tx;
mod version;
pub(crate) mod wakeups;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyConnection, AnyPool, Arguments, AssertSqlSafe, Executor};

pub(crate) use self::column::{Column, Json, Param, read, row, text_enum};
pub(crate) use self::copy::{Copier, Schema, Table};
pub(crate) use self::postgres::is_outage;
use self::tx::Open;
pub(crate) use self::tx::Tx;
use self::version::migrate;
pub(crate) use self::version::written_by_newer;
use self::wakeups::Wakeups;
use crate::text::text;
use crate::{Error, Result};

/// SQLite's, in the data folder.
const FILE: &str = "cuecast.db";
/// Rebuilding a larger database would hold up runners' heartbeats for long enough to lose their leases.
const MAX_REBUILT_MEGABYTES: u32 = 256;

/// The pool of readers, or an open transaction.
pub(crate) trait Reader<'c>: Executor<'c, Database = Any> {}
impl<'c, T: Executor<'c, Database = Any>> Reader<'c> for T {}

pub(crate) struct Db {
    readers: AnyPool,
    engine: Engine,
    wakeups: Arc<Wakeups>,
}

enum Engine {
    Sqlite(sqlite::Writer),
    Postgres(postgres::Writers),
}

/// A database's URL.
enum Location {
    Sqlite(String),
    Postgres(String),
}

impl Location {
    fn of(data_dir: &Path, url: Option<&str>) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let file = data_dir.join(FILE).to_string_lossy().into_owned();
        let default_url = format!("sqlite:{}?mode=rwc", utf8_percent_encode(&file, NON_ALPHANUMERIC));
        let url = url.unwrap_or(&default_url);
        match url.split_once(':') {
            Some(("sqlite", _)) => Ok(Self::Sqlite(url.to_owned())),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(url.to_owned())),
            _ => Err(Error::Storage("The database URL must begin with postgres:// or sqlite:.".into())),
        }
    }
}

/// `None` unless the database is SQLite's.
pub(crate) fn sqlite_file(data_dir: &Path, url: Option<&str>) -> Option<PathBuf> {
    let Ok(Location::Sqlite(url)) = Location::of(data_dir, url) else { return None };
    url.parse::<SqliteConnectOptions>().ok().map(|options| options.get_filename().into())
}

impl Db {
    pub async fn open(data_dir: &Path, url: Option<&str>) -> Result<Self> {
        let (readers, engine) = match Location::of(data_dir, url)? {
            Location::Sqlite(url) => {
                sqlite::open(&url).await.map(|(readers, writer)| (readers, Engine::Sqlite(writer)))?
            }
            Location::Postgres(url) => {
                postgres::open(&url).await.map(|(readers, writers)| (readers, Engine::Postgres(writers)))?
            }
        };
        Ok(Self { readers, engine, wakeups: Arc::default() })
    }

    pub fn reader(&self) -> &AnyPool {
        &self.readers
    }

    pub fn wakeups(&self) -> &Wakeups {
        &self.wakeups
    }

    /// Whether servers on other machines may be using it too.
    pub fn is_shared(&self) -> bool {
        matches!(self.engine, Engine::Postgres(_))
    }

    /// From now on it connects only while this is the database's `key_check`. SQLite's writer never disconnects, and so
    /// keeps a rotation out by itself.
    pub fn require_key(&self, key_check: String) {
        if let Engine::Postgres(writers) = &self.engine {
            let _ = writers.key_check.set(key_check);
        }
    }

    /// Has SQLite write a page, which finds what no measure of free space does: a quota, or a disk gone read-only.
    pub async fn try_writing(&self) -> Result<()> {
        if self.is_shared() {
            return Ok(());
        }
        let mut tx = self.begin_for("").await?;
        sql!("PRAGMA user_version = 0").run(&mut tx).await?;
        Ok(tx.commit().await?)
    }

    /// Takes the write lock of all servers, so that what the transaction reads stays true until it commits.
    pub async fn begin(&self) -> Result<Tx> {
        let open = match &self.engine {
            Engine::Sqlite(writer) => Open::Sqlite(writer.begin(false).await?),
            Engine::Postgres(writers) => Open::Postgres(writers.begin().await?),
        };
        version::unless_newer(Tx::new(open, self.wakeups.clone())).await
    }

    /// For the writes that every job makes. It excludes [`Self::begin`] and any other transaction for `key`, and runs
    /// beside the rest. So it has two duties:
    ///
    /// - Lock a row before deciding by it, in this order: a job, its task, its cases by id, a tally, a runner.
    /// - Commit before answering that something is stored, even if it wrote nothing itself. On SQLite it reads the
    ///   writes of those that it shares a commit with.
    pub async fn begin_for(&self, key: &str) -> Result<Tx> {
        let open = match &self.engine {
            Engine::Sqlite(writer) => Open::Sqlite(writer.begin(true).await?),
            Engine::Postgres(writers) => Open::Postgres(writers.begin_for(key).await?),
        };
        version::unless_newer(Tx::new(open, self.wakeups.clone())).await
    }

    /// Leaves no copy of a rewritten row in the files of the database's tables.
    pub async fn erase_remnants(&self) -> Result<()> {
        match &self.engine {
            Engine::Sqlite(writer) => writer.erase_remnants().await,
            Engine::Postgres(writers) => writers.erase_remnants().await,
        }
    }

    /// Moves SQLite's log into its file, which is what people copy from a server that has stopped.
    pub async fn settle(&self) -> Result<()> {
        if !self.is_shared() {
            sql!("PRAGMA wal_checkpoint(TRUNCATE)").one::<bool>(self.reader()).await?;
        }
        Ok(())
    }

    /// Carries notices to and from the other servers. It never returns.
    pub async fn relay_notices(&self) {
        match &self.engine {
            Engine::Sqlite(_) => std::future::pending().await,
            Engine::Postgres(writers) => self.wakeups.relay(&writers.url).await,
        }
    }
}

/// A statement with its parameters, made by [`sql!`].
pub(crate) struct Sql {
    text: &'static str,
    arguments: Result<AnyArguments>,
}

pub(crate) trait FromRow: Sized {
    fn from_row(row: &AnyRow) -> Result<Self>;
}

impl<T: Column> FromRow for T {
    fn from_row(row: &AnyRow) -> Result<Self> {
        read(row, 0)
    }
}

impl Sql {
    pub fn new(text: &'static str) -> Self {
        Self { text, arguments: Ok(AnyArguments::default()) }
    }

    pub fn bind(self, value: &(impl Param + ?Sized)) -> Self {
        let arguments = self.arguments.and_then(|mut arguments| {
            arguments.add(value.to_raw()?).map_err(sqlx::Error::Encode)?;
            Ok(arguments)
        });
        Self { arguments, ..self }
    }

    /// Returns whether any row changed.
    pub async fn run(self, tx: &mut Tx) -> Result<bool> {
        self.run_on(tx).await
    }

    /// For a command that has a [`Copier`], and no server.
    pub async fn run_on(self, connection: &mut AnyConnection) -> Result<bool> {
        Ok(sqlx::query_with(self.text, self.arguments?).execute(connection).await?.rows_affected() > 0)
    }

    /// For a statement with a clause such as `/* FOR UPDATE */`, which counts where there are rivals to lock out.
    pub async fn locking<T: FromRow>(self, tx: &mut Tx) -> Result<Vec<T>> {
        if !tx.has_rivals() {
            return self.all(&mut **tx).await;
        }
        let text = AssertSqlSafe(self.text.replace("/* FOR", "FOR").replace(" */", ""));
        sqlx::query_with(text, self.arguments?).fetch_all(&mut **tx).await?.iter().map(T::from_row).collect()
    }

    pub async fn all<T: FromRow>(self, db: impl Reader<'_>) -> Result<Vec<T>> {
        sqlx::query_with(self.text, self.arguments?).fetch_all(db).await?.iter().map(T::from_row).collect()
    }

    pub async fn optional<T: FromRow>(self, db: impl Reader<'_>) -> Result<Option<T>> {
        Ok(self.all(db).await?.into_iter().next())
    }

    pub async fn one<T: FromRow>(self, db: impl Reader<'_>) -> Result<T> {
        Ok(self.optional(db).await?.ok_or(sqlx::Error::RowNotFound)?)
    }
}

/// A pattern for `LIKE ... ESCAPE '!'` that finds `text` anywhere.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

/// `sql!("... $1 ... $2", first, second)`. The text is a literal, so no value can become SQL.
macro_rules! sql {
    ($text:literal $(, $value:expr)* $(,)?) => {
        $crate::db::Sql::new($text)$(.bind(&$value))*
    };
}
pub(crate) use sql;

/// `commit!(db, |tx| store::change(tx, ...))` makes one change in a transaction of its own. A function that took an
/// async closure would give a future that the compiler cannot prove to be `Send`. `commit!(db, for key, |tx| ...)`
/// begins with [`Db::begin_for`].
macro_rules! commit {
    (@ $begin:expr, |$tx:ident| $change:expr) => {{
        let mut transaction = $begin.await?;
        let $tx = &mut transaction;
        $change.await?;
        transaction.commit().await.map_err($crate::Error::from)
    }};
    ($db:expr, |$tx:ident| $change:expr) => {
        $crate::db::commit!(@ $db.begin(), |$tx| $change)
    };
    ($db:expr, for $key:expr, |$tx:ident| $change:expr) => {
        $crate::db::commit!(@ $db.begin_for($key.as_str()), |$tx| $change)
    };
}
pub(crate) use commit;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // What a request names is checked before its transaction, and may be deleted in between.
        if error.as_database_error().is_some_and(|error| error.is_foreign_key_violation()) {
            return Self::Conflict(text!("error-just-deleted"));
        }
        if is_outage(&error) {
            return Self::Unreachable(format!("The database is out of reach: {error}"));
        }
        // It is all that SQLite says of a quota, or of a disk too full for its index.
        let is_vague = error.to_string().contains("disk I/O error");
        let hint = if is_vague { ". Its disk may be full, over a quota or read-only." } else { "" };
        Self::Storage(format!("The database failed: {error}{hint}"))
    }
}
