//! A test's own database: SQLite, or PostgreSQL where `scripts/with-services` has started one.

use std::path::Path;
use std::sync::LazyLock;

use sqlx::migrate::Migrate;
use sqlx::postgres::PgConnection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{AssertSqlSafe, Connection};
use tempfile::TempDir;
use url::Url;

const SQLITE_FILE: &str = "cuecast.db";

/// Migrating costs several times what copying does, so most tests start from a copy of one migrated database.
static TEMPLATE: LazyLock<Template> = LazyLock::new(|| wait_for(Template::make).unwrap());

enum Template {
    /// The file's bytes.
    Sqlite(Vec<u8>),
    /// The database's name.
    Postgres(String),
}

impl Template {
    async fn make() -> Self {
        let Some(cluster) = cluster() else {
            let data = TempDir::new().unwrap();
            let file = data.path().join(SQLITE_FILE);
            let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
            migrate(SqliteConnection::connect_with(&options).await.unwrap()).await;
            return Self::Sqlite(std::fs::read(file).unwrap());
        };
        let name = format!("template_{:x}", rand::random::<u64>());
        execute(&cluster, format!("CREATE DATABASE {name}")).await;
        migrate(PgConnection::connect(&url_of(&cluster, &name)).await.unwrap()).await;
        Self::Postgres(name)
    }
}

async fn migrate(mut connection: impl Connection + Migrate) {
    sqlx::migrate!().run_direct(None, &mut connection, false).await.unwrap();
    connection.close().await.unwrap();
}

/// For code that is not async, which cannot wait on the test's own runtime.
fn wait_for<T: Send, Work: Future<Output = T>>(work: impl FnOnce() -> Work + Send) -> std::thread::Result<T> {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(work())).join())
}

pub struct Database {
    /// `None` for the SQLite file in the data folder.
    pub url: Option<String>,
    name: String,
}

fn cluster() -> Option<String> {
    std::env::var("CUECAST_TEST_POSTGRES").ok()
}

fn url_of(cluster: &str, name: &str) -> String {
    Url::parse(cluster).unwrap().join(name).unwrap().into()
}

async fn execute(url: &str, statement: String) -> u64 {
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap().rows_affected()
}

impl Database {
    pub async fn create() -> Self {
        Self::create_with("").await
    }

    /// With today's schema, and no rows.
    pub async fn migrated(data: &Path) -> Self {
        match &*TEMPLATE {
            Template::Sqlite(bytes) => {
                std::fs::write(data.join(SQLITE_FILE), bytes).unwrap();
                Self::create().await
            }
            Template::Postgres(name) => Self::create_with(&format!("TEMPLATE {name}")).await,
        }
    }

    /// `options` are those of PostgreSQL's `CREATE DATABASE`.
    pub async fn create_with(options: &str) -> Self {
        let name = format!("test_{:x}", rand::random::<u64>());
        let Some(cluster) = cluster() else { return Self { url: None, name } };
        execute(&cluster, format!("CREATE DATABASE {name} {options}")).await;
        Self { url: Some(url_of(&cluster, &name)), name }
    }

    /// Returns how many rows changed.
    pub async fn execute(&self, data: &Path, statement: &str) -> u64 {
        if let Some(url) = &self.url {
            return execute(url, statement.into()).await;
        }
        let options = SqliteConnectOptions::new().filename(data.join(SQLITE_FILE));
        let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap().rows_affected()
    }

    /// Whether the files of PostgreSQL's tables and indexes hold the text, or a row that is compressed there does.
    pub async fn holds(&self, text: &str) -> bool {
        let Some(url) = &self.url else { return false };
        let mut connection = PgConnection::connect(url).await.unwrap();
        sqlx::raw_sql("CHECKPOINT").execute(&mut connection).await.unwrap();
        let search = "SELECT bool_or(
                position(convert_to($1, 'UTF8') IN pg_read_binary_file(pg_relation_filepath(oid))) > 0 OR
                CASE relkind WHEN 'r' THEN strpos(table_to_xml(oid, false, false, '')::text, $1) > 0 ELSE false END)
            FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 't')";
        sqlx::query_scalar(search).bind(text).fetch_one(&mut connection).await.unwrap()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some(cluster) = cluster() else { return };
        let dropping = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        let _ = wait_for(|| execute(&cluster, dropping));
    }
}
