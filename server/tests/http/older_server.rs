//! A server that is still running when a newer release migrates its database.

use cuecast_server::Server;
use sqlx::{AnyConnection, Connection, Executor};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::support::{App, Database, OWNERS_PASSWORD, assert_says, config};

const MIGRATE: &str = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
    SELECT 9999, 'newer', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";

#[tokio::test]
async fn it_writes_nothing_more_and_ends_with_the_reason() {
    let app = App::start().await;
    let older = Server::open(app.config.clone()).await.unwrap();
    app.sql(MIGRATE).await;

    let refusal = older.init("new@example.test", &OWNERS_PASSWORD.into(), "Shop").await.err().unwrap();
    assert_says(refusal, "newer CueCast");
    assert_eq!(app.sql("UPDATE organisations SET name = name").await, 1);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    assert_says(older.serve(listener, std::future::pending()).await.unwrap_err(), "newer CueCast");
}

/// What the release of schema 5 reads before it accepts a token, accepts a session, ends a job or deletes a screenshot.
const NEEDED_BY_SCHEMA_5: [&str; 4] = [
    "SELECT last_used_at FROM tokens",
    "SELECT expires_at FROM sessions",
    "SELECT fingerprint FROM jobs",
    "SELECT id FROM dropped_pictures",
];

#[tokio::test]
async fn one_of_schema_5_which_never_looks_at_the_version_loses_what_it_needs() {
    let (data, database) = (TempDir::new().unwrap(), Database::create().await);
    let file = format!("sqlite:{}?mode=rwc", data.path().join("cuecast.db").display());
    sqlx::any::install_default_drivers();
    let mut older = AnyConnection::connect(database.url.as_ref().unwrap_or(&file)).await.unwrap();
    sqlx::migrate!().run_to(5, &mut older).await.unwrap();
    for query in NEEDED_BY_SCHEMA_5 {
        older.execute(query).await.unwrap();
    }
    Server::open(cuecast_server::Config { database_url: database.url.clone(), ..config(&data) })
        .await
        .unwrap();
    for query in NEEDED_BY_SCHEMA_5 {
        assert!(older.execute(query).await.is_err(), "{query}");
    }
}
