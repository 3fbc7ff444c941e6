//! Every row of a database, out of either engine and into either, at the version of its schema that it has.
//!
//! The names of tables and columns come from this release's own migrations, never from a backup.

use std::io::{BufRead, Write};
use std::path::Path;

use futures::TryStreamExt;
use serde_json::Value;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::migrate::Migrator;
use sqlx::{Any, AnyConnection, Arguments, AssertSqlSafe, Connection, Executor, Row, Transaction};

use super::{Location, Param, migrate, postgres, row, sql, sqlite_file};
use crate::{Error, Result};

const ROWS_AT_A_TIME: usize = 100;
const BYTES_AT_A_TIME: usize = 4 << 20;
const SQLITE_BUSY: &str = "5";

/// While references are deferred, rows need no order, and a group may come before its parent.
const SET_REFERENCES: &str = "DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT conrelid::regclass AS owner, conname FROM pg_constraint
             WHERE contype = 'f' AND conrelid = ANY (string_to_array('{tables}', ',')::regclass[])
    LOOP EXECUTE format('ALTER TABLE %s ALTER CONSTRAINT %I {mode}', c.owner, c.conname); END LOOP; END $$";

row!(Field { name: String, is_number: bool });

pub(crate) struct Table {
    pub name: String,
    fields: Vec<Field>,
}

/// The tables that some of the migrations make.
pub(crate) struct Schema {
    migrator: Migrator,
    pub tables: Vec<Table>,
}

/// One connection, which migrates nothing by itself: a newer release must be able to back up before it upgrades.
pub(crate) struct Copier {
    pub connection: AnyConnection,
    is_postgres: bool,
}

/// Dropping it leaves the database empty.
pub(crate) struct Filling<'a> {
    pub tx: Transaction<'a, Any>,
    schema: &'a Schema,
    is_postgres: bool,
}

impl Schema {
    /// `None` if a migration is a newer release's.
    pub async fn after(versions: &[u32]) -> Result<Option<Self>> {
        let all = sqlx::migrate!();
        let is_applied = |version: i64| versions.iter().any(|each| i64::from(*each) == version);
        let applied: Vec<_> = all.iter().filter(|migration| is_applied(migration.version)).cloned().collect();
        if applied.len() != versions.len() {
            return Ok(None);
        }
        let migrator = Migrator::with_migrations(applied);
        sqlx::any::install_default_drivers();
        let mut model = AnyConnection::connect("sqlite::memory:").await?;
        migrator.run_direct(None, &mut model, false).await.map_err(sqlx::Error::from)?;
        let names =
            sql!("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> '_sqlx_migrations'");
        let mut tables = Vec::new();
        for name in names.all::<String>(&mut model).await? {
            let fields = sql!(
                "SELECT name, type = 'BIGINT' AS is_number FROM pragma_table_info($1) ORDER BY cid",
                name
            );
            tables.push(Table { fields: fields.all(&mut model).await?, name });
        }
        Ok(Some(Self { migrator, tables }))
    }
}

impl Table {
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }

    fn columns(&self) -> String {
        self.column_names().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
    }

    fn values(&self, row: &AnyRow) -> Result<Vec<Value>> {
        let value = |(index, field): (usize, &Field)| match field.is_number {
            true => Ok(row.try_get::<Option<i64>, _>(index)?.into()),
            false => Ok(row.try_get::<Option<String>, _>(index)?.into()),
        };
        self.fields.iter().enumerate().map(value).collect()
    }

    fn insertion(&self, rows: usize) -> String {
        let width = self.fields.len();
        let tuple =
            |row| (1..=width).map(|at| format!("${}", row * width + at)).collect::<Vec<_>>().join(", ");
        let tuples: Vec<_> = (0..rows).map(|row| format!("({})", tuple(row))).collect();
        format!("INSERT INTO {} ({}) VALUES {}", self.name, self.columns(), tuples.join(", "))
    }

    fn bind(&self, line: &str, arguments: &mut AnyArguments) -> Result<()> {
        let values: Vec<Value> = serde_json::from_str(line)?;
        if values.len() != self.fields.len() {
            return Err(Error::Storage(format!("A row of {} has the wrong number of values.", self.name)));
        }
        for (field, value) in self.fields.iter().zip(values) {
            let added = match field.is_number {
                true => arguments.add(serde_json::from_value::<Option<i64>>(value)?),
                false => arguments.add(serde_json::from_value::<Option<String>>(value)?.to_raw()?),
            };
            added.map_err(sqlx::Error::Encode)?;
        }
        Ok(())
    }
}

impl Copier {
    pub async fn open(data_dir: &Path, url: Option<&str>) -> Result<Self> {
        Ok(match Location::of(data_dir, url)? {
            Location::Sqlite(url) => {
                Self { connection: AnyConnection::connect(&url).await?, is_postgres: false }
            }
            Location::Postgres(url) => Self { connection: postgres::connect(&url).await?, is_postgres: true },
        })
    }

    /// It makes no SQLite file.
    pub async fn open_existing(data_dir: &Path, url: Option<&str>) -> Result<Self> {
        if url.is_none() && sqlite_file(data_dir, None).is_some_and(|file| !file.exists()) {
            let folder = data_dir.display();
            return Err(Error::Storage(format!(
                "There is no database in {folder}. Name it with --data or --database-url."
            )));
        }
        Self::open(data_dir, url).await
    }

    /// Keeps every server out until it is closed. Returns `false` if one is connected.
    pub async fn exclude_servers(&mut self) -> Result<bool> {
        if self.is_postgres {
            return postgres::exclude_servers(&mut self.connection).await;
        }
        // With a write-ahead log, each connection holds a shared lock on the file for as long as it is open.
        let locking = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = ON; BEGIN EXCLUSIVE; COMMIT";
        match self.connection.execute(locking).await {
            Err(sqlx::Error::Database(said)) if said.code().is_some_and(|code| code == SQLITE_BUSY) => {
                Ok(false)
            }
            outcome => Ok(outcome.map(|_| true)?),
        }
    }

    pub async fn migrate(&mut self) -> Result<()> {
        migrate(&mut self.connection).await
    }

    /// Fails on a database that CueCast has never opened.
    pub async fn migrations(&mut self) -> Result<Vec<u32>> {
        sql!("SELECT version FROM _sqlx_migrations ORDER BY version").all(&mut self.connection).await
    }

    /// From here on it reads the database as of one moment, and holds up no writer.
    pub async fn begin_reading(&mut self) -> Result<()> {
        self.execute(if self.is_postgres {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        } else {
            "BEGIN"
        })
        .await
    }

    /// A JSON array a line.
    pub async fn read_table(&mut self, table: &Table, out: &mut impl Write) -> Result<()> {
        let query = AssertSqlSafe(format!("SELECT {} FROM {}", table.columns(), table.name));
        let mut rows = sqlx::query(query).fetch(&mut self.connection);
        while let Some(row) = rows.try_next().await? {
            out.write_all(format!("{}\n", Value::from(table.values(&row)?)).as_bytes())?;
        }
        Ok(())
    }

    pub async fn end_reading(&mut self) -> Result<()> {
        self.execute("COMMIT").await
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.connection.close().await?)
    }

    /// Makes the schema's tables.
    pub async fn begin_filling<'a>(&'a mut self, schema: &'a Schema) -> Result<Filling<'a>> {
        if !self.is_postgres {
            self.execute("PRAGMA foreign_keys = OFF").await?;
        }
        let mut filling =
            Filling { tx: self.connection.begin().await?, schema, is_postgres: self.is_postgres };
        schema.migrator.run_direct(None, &mut *filling.tx, false).await.map_err(sqlx::Error::from)?;
        if filling.is_postgres {
            filling.set_references("DEFERRABLE INITIALLY DEFERRED").await?;
        }
        Ok(filling)
    }

    async fn execute(&mut self, statement: &'static str) -> Result<()> {
        Ok(self.connection.execute(statement).await.map(drop)?)
    }
}

impl Filling<'_> {
    pub async fn write_table(&mut self, table: &Table, rows: impl BufRead) -> Result<()> {
        let mut lines = rows.lines().peekable();
        while lines.peek().is_some() {
            let (mut arguments, mut count, mut bytes) = (AnyArguments::default(), 0, 0);
            while count < ROWS_AT_A_TIME
                && bytes < BYTES_AT_A_TIME
                && let Some(line) = lines.next().transpose()?
            {
                table.bind(&line, &mut arguments)?;
                (count, bytes) = (count + 1, bytes + line.len());
            }
            sqlx::query_with(AssertSqlSafe(table.insertion(count)), arguments).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// Checks every reference first.
    pub async fn commit(mut self) -> Result<()> {
        if self.is_postgres {
            self.tx.execute("SET CONSTRAINTS ALL IMMEDIATE").await?;
            self.set_references("NOT DEFERRABLE").await?;
        } else if sql!("SELECT COUNT(*) FROM pragma_foreign_key_check").one(&mut *self.tx).await? {
            return Err(Error::Storage("Some rows refer to others that are missing.".into()));
        }
        Ok(self.tx.commit().await?)
    }

    async fn set_references(&mut self, mode: &str) -> Result<()> {
        let tables: Vec<_> = self.schema.tables.iter().map(|table| table.name.as_str()).collect();
        let statement = SET_REFERENCES.replace("{tables}", &tables.join(",")).replace("{mode}", mode);
        Ok(self.tx.execute(AssertSqlSafe(statement)).await.map(drop)?)
    }
}
