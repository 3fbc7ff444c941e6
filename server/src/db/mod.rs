//! Connections, and the small vocabulary in which the store modules write SQL.

mod column;

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::{AnyArguments, AnyPoolOptions, AnyRow};
use sqlx::migrate::MigrateError;
use sqlx::{Any, AnyPool, Arguments, Executor};

pub(crate) use column::{Column, Json, Param, read, row, text_enum};

use crate::{Error, Result};

/// Rebuilding a larger database would hold up runners' heartbeats for long enough to lose their leases.
const MAX_REBUILT_MEGABYTES: u32 = 256;

pub(crate) type Tx = sqlx::Transaction<'static, Any>;

/// The pool of readers, or an open transaction.
pub(crate) trait Reader<'c>: Executor<'c, Database = Any> {}
impl<'c, T: Executor<'c, Database = Any>> Reader<'c> for T {}

pub(crate) struct Db {
    readers: AnyPool,
    /// SQLite has one writer at a time. Queueing for one connection is fair, and spares its sleeping retries.
    writer: AnyPool,
}

impl Db {
    pub async fn open(data_dir: &Path, url: Option<&str>) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let file = data_dir.join("cuecast.db").to_string_lossy().into_owned();
        let default_url = format!("sqlite:{}?mode=rwc", utf8_percent_encode(&file, NON_ALPHANUMERIC));
        let url = url.unwrap_or(&default_url);
        if !url.starts_with("sqlite:") {
            return Err(Error::Storage(
                "This release stores its data in SQLite: give a sqlite: URL, or none.".into(),
            ));
        }
        let pool = |size| AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
        // Any row may turn out to have held a secret, so none is left behind in a free page.
        let erasing = pool(1).after_connect(|connection, _| {
            Box::pin(async { connection.execute("PRAGMA secure_delete = ON").await.map(drop) })
        });
        let writer = erasing.connect(url).await?;
        writer.execute("PRAGMA journal_mode = WAL").await?;
        sqlx::migrate!().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => {
                Error::Storage("The database was written by a newer CueCast. Upgrade this one.".into())
            }
            error => Error::Storage(format!("The database could not be brought up to date: {error}")),
        })?;
        Ok(Self { readers: pool(4).connect(url).await?, writer })
    }

    pub fn reader(&self) -> &AnyPool {
        &self.readers
    }

    /// Takes the write lock at once, so that what the transaction reads stays true until it commits.
    pub async fn begin(&self) -> Result<Tx> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }

    /// Leaves no copy of a rewritten row in the database's files. Freed space is zeroed already, but splitting a page
    /// can leave a stray copy, and the log holds every old page.
    pub async fn erase_remnants(&self) -> Result<()> {
        let size = sql!("SELECT page_count * page_size / 1048576 FROM pragma_page_count, pragma_page_size");
        if size.one::<u32>(&self.writer).await? <= MAX_REBUILT_MEGABYTES {
            self.writer.execute("VACUUM").await?;
        }
        // It waits for readers. If one outlasts that, later writes go over the log.
        if sql!("PRAGMA wal_checkpoint(TRUNCATE)").one::<bool>(&self.writer).await? {
            tracing::warn!("The database's log could not be emptied, because another program is reading it.");
        }
        Ok(())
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
        Ok(sqlx::query_with(self.text, self.arguments?).execute(&mut **tx).await?.rows_affected() > 0)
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
/// async closure would give a future that the compiler cannot prove to be `Send`.
macro_rules! commit {
    ($db:expr, |$tx:ident| $change:expr) => {{
        let mut transaction = $db.begin().await?;
        let $tx = &mut transaction;
        $change.await?;
        transaction.commit().await.map_err($crate::Error::from)
    }};
}
pub(crate) use commit;
