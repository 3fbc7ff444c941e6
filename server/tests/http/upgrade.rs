//! A database of the first release, brought up to date.

use cuecast_server::{Config, Server};
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use crate::support::{Database, config};

const RUN_UNDER_WAY: &str = "
    INSERT INTO organisations VALUES ('org', 'Shop', 0);
    INSERT INTO projects VALUES ('project', 'org', 'Shop', '{}', 0);
    INSERT INTO cases (id, org_id, project_id, name, revision, created_at, recorder_name, recorder_source)
    VALUES ('case', 'org', 'project', 'Order', 1, 0, 'Ann', 'mcp');
    INSERT INTO case_revisions (org_id, case_id, revision, format, name, author, author_name, created_at, script)
    VALUES ('org', 'case', 1, 1, 'Order', 'ann', 'Ann', 0, '{}');
    INSERT INTO jobs (id, org_id, project_id, kind, name, options, source, requester, requester_name, fingerprint,
                      status, lease_expires_at, timeout_ms, deadline_at, created_at)
    VALUES ('run', 'org', 'project', 'run', 'Order', '{}', 'mcp', 'ann', 'Ann', '', 'running', 1, 1, 1, 0);
    INSERT INTO run_cases (org_id, run_id, position, case_id, revision, name, step_count, created_at, source)
    VALUES ('org', 'run', 1, 'case', 1, 'Order', 3, 0, 'mcp'), ('org', 'run', 2, 'case', 1, 'Order', 3, 0, 'mcp');
    INSERT INTO step_results VALUES ('org', 'run', 1, 0, '{}'), ('org', 'run', 1, 1, '{}'), ('org', 'run', 2, 0, '{}')";

#[tokio::test]
async fn a_run_keeps_its_progress() {
    let (data, database) = (TempDir::new().unwrap(), Database::create().await);
    let file = format!("sqlite:{}?mode=rwc", data.path().join("cuecast.db").display());
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(database.url.as_ref().unwrap_or(&file)).await.unwrap();
    sqlx::migrate!().run_to(1, &mut connection).await.unwrap();
    connection.close().await.unwrap();
    database.execute(data.path(), RUN_UNDER_WAY).await;

    Server::open(Config { database_url: database.url.clone(), ..config(&data) }).await.unwrap();
    let counted = "UPDATE run_cases SET name = name WHERE (position, steps_done) IN (VALUES (1, 2), (2, 1))";
    assert_eq!(database.execute(data.path(), counted).await, 2);
    let summed =
        "UPDATE jobs SET name = name WHERE (steps_done, steps_total, cases_done, cases_total) = (3, 6, 0, 2)";
    assert_eq!(database.execute(data.path(), summed).await, 1);
}
