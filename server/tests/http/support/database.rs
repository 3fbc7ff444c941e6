//! A test's own database: SQLite, or PostgreSQL where `scripts/with-services` has started one.

use std::path::Path;

use sqlx::postgres::PgConnection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{AssertSqlSafe, Connection};
use url::Url;

pub struct Database {
    /// `None` for the SQLite file in the data folder.
    pub url: Option<String>,
    name: String,
}

fn cluster() -> Option<String> {
    std::env::var("CUECAST_TEST_POSTGRES").ok()
}

async fn execute(url: &str, statement: String) -> u64 {
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap().rows_affected()
}

impl Database {
    pub async fn create() -> Self {
        Self::create_with("").await
    }

    /// `options` are those of PostgreSQL's `CREATE DATABASE`.
    pub async fn create_with(options: &str) -> Self {
        let name = format!("test_{:x}", rand::random::<u64>());
        let Some(cluster) = cluster() else { return Self { url: None, name } };
        execute(&cluster, format!("CREATE DATABASE {name} {options}")).await;
        Self { url: Some(Url::parse(&cluster).unwrap().join(&name).unwrap().into()), name }
    }

    /// Returns how many rows changed.
    pub async fn execute(&self, data: &Path, statement: &str) -> u64 {
        if let Some(url) = &self.url {
            return execute(url, statement.into()).await;
        }
        let options = SqliteConnectOptions::new().filename(data.join("cuecast.db"));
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
        // The test's own runtime cannot be waited on from here.
        let dropped = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(execute(&cluster, dropping))
        });
        let _ = dropped.join();
    }
}
