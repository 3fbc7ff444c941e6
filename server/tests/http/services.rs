//! What is peculiar to PostgreSQL and to a bucket. These need `scripts/with-services postgres s3`.

use cuecast_server::{Bucket, Config, Server};
use futures::future::join_all;
use object_store::aws::AmazonS3Builder;
use object_store::{ObjectStore, ObjectStoreExt};
use serde_json::json;
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;
use url::Url;

use crate::backup::{backup_of, restore};
use crate::support::{App, Database, JPEG, SCREENSHOT, assert_says, click, config, eventually, text};

const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this through scripts/with-services postgres s3")
}

fn bucket() -> Bucket {
    let settings = [
        ("AWS_ENDPOINT", variable("CUECAST_TEST_S3")),
        ("AWS_ALLOW_HTTP", "true".into()),
        ("AWS_ACCESS_KEY_ID", "tester".into()),
        ("AWS_SECRET_ACCESS_KEY", variable("CUECAST_TEST_S3_SECRET")),
    ];
    let url = format!("s3://pictures/team {:x}", rand::random::<u64>());
    Bucket { url, settings: settings.map(|(name, value)| (name.to_owned(), value)).into() }
}

/// The contents of each JPEG under the bucket's prefix.
async fn screenshots_in(bucket: &Bucket) -> Vec<Vec<u8>> {
    use futures::TryStreamExt;
    let configure = |builder: AmazonS3Builder, (name, value): &(String, String)| {
        builder.with_config(name.to_lowercase().parse().unwrap(), value)
    };
    let builder = bucket.settings.iter().fold(AmazonS3Builder::new(), configure);
    let store = builder.with_bucket_name("pictures").build().unwrap();
    let prefix = bucket.url.rsplit('/').next().unwrap().into();
    let mut screenshots = Vec::new();
    for object in store.list(Some(&prefix)).try_collect::<Vec<_>>().await.unwrap() {
        if object.location.extension() == Some("jpg") {
            screenshots.push(store.get(&object.location).await.unwrap().bytes().await.unwrap().into());
        }
    }
    screenshots
}

/// For a server that shares nothing with the others but the database, the bucket and the key.
fn shared(data: &TempDir, database: &Database, bucket: &Bucket) -> Config {
    Config {
        database_url: database.url.clone(),
        screenshots: Some(bucket.clone()),
        key: Some(KEY.into()),
        ..config(data)
    }
}

async fn refusal(config: Config) -> String {
    Server::open(config).await.err().expect("a refusal").to_string()
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_bucket_keeps_a_runs_screenshot_and_loses_a_cancelled_recordings() {
    let bucket = bucket();
    let app = App::start_with(|config| config.screenshots = Some(bucket.clone())).await;
    let (runner, twin) = (app.runner("laptop").await, app.twin().await);
    let (recording, lease) = app.open_recording(&runner).await;
    lease.put_screenshot(&"f".repeat(32), JPEG).await;
    assert_eq!(screenshots_in(&bucket).await, [JPEG]);
    twin.call("cancel_recording", json!({"recording_id": recording})).await;
    lease.finish().await;
    assert!(screenshots_in(&bucket).await.is_empty());

    let run = app.submit(&json!(app.save_case(&runner, json!({"name": "A"}), json!({})).await), 60).await;
    let lease = runner.claim().await;
    assert_eq!(lease.put_screenshot(SCREENSHOT, JPEG).await, 200);
    lease.pass().await;
    let request = twin.http.get(format!("{}/api/v1/runs/{}/pictures/{SCREENSHOT}", twin.url, text(&run)));
    assert_eq!(twin.send(request).await.bytes().await.unwrap(), JPEG);
    assert_eq!(app.data.path().join("pictures").read_dir().unwrap().count(), 0);
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_bucket_that_cannot_be_used_stops_start_up_and_no_secret_is_quoted() {
    let (data, mut wrong_key) = (TempDir::new().unwrap(), bucket());
    wrong_key.settings[3].1 = "hunter2".into();
    let at = |url: &str| Bucket { url: url.into(), ..bucket() };
    for (bucket, problem) in [
        (wrong_key, "SignatureDoesNotMatch"),
        (at("s3://tester:hunter2@pictures"), "is not of the form s3://BUCKET/PREFIX"),
        (at("pictures"), "is not of the form s3://BUCKET/PREFIX"),
    ] {
        let refusal = refusal(Config { screenshots: Some(bucket), ..config(&data) }).await;
        assert!(refusal.contains(problem) && !refusal.contains("hunter2"), "{refusal}");
    }
}

#[tokio::test]
#[ignore = "needs services"]
async fn servers_that_start_at_once_on_an_empty_database_become_one_installation() {
    let (database, bucket, console) = (Database::create().await, bucket(), "http://a.test/".parse().unwrap());
    let links = join_all((0..4).map(async |_| {
        let data = TempDir::new().unwrap();
        let server = Server::open(shared(&data, &database, &bucket)).await.unwrap();
        assert!(!data.path().join("secret.key").exists());
        server.set_up_link(&console).await.unwrap().unwrap()
    }));
    let links = links.await;
    assert!(links.iter().all(|link| *link == links[0]), "{links:?}");
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_server_with_another_key_or_other_screenshots_does_not_start() {
    let (data, database, first) = (TempDir::new().unwrap(), Database::create().await, bucket());
    let good = shared(&data, &database, &first);
    Server::open(good.clone()).await.unwrap();
    for (config, problem) in [
        (Config { key: None, ..good.clone() }, "need copies of one key"),
        (
            Config { key: Some(KEY.replacen('A', "B", 1).into()), ..good.clone() },
            "is not this database's key",
        ),
        (Config { key: Some("short".into()), ..good.clone() }, "must be 32 bytes in base64"),
        (Config { screenshots: None, ..good.clone() }, "the same --pictures-url"),
        (Config { screenshots: Some(bucket()), ..good.clone() }, "the same --pictures-url"),
    ] {
        assert_says(refusal(config).await, problem);
    }
    std::fs::write(data.path().join("secret.key"), [1; 32]).unwrap();
    Server::open(Config { key: None, ..good }).await.expect("the same key, as a file");
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_database_that_cannot_be_used_stops_start_up_and_no_password_is_quoted() {
    let (data, cluster) = (TempDir::new().unwrap(), Url::parse(&variable("CUECAST_TEST_POSTGRES")).unwrap());
    let (password, host) = (cluster.password().unwrap(), format!("127.0.0.1:{}", cluster.port().unwrap()));
    let ascii = Database::create_with("ENCODING 'SQL_ASCII' LOCALE_PROVIDER libc TEMPLATE template0").await;
    for (url, problem) in [
        (format!("postgres://tester:hunter2@{host}/postgres"), "password authentication failed"),
        (format!("postgresql://tester:{password}@{host}/absent"), "\"absent\" does not exist"),
        (format!("postgres://{host}/hunter2@{host}/postgres"), "Percent-encode"),
        (format!("postgres://tester:hunter2#@{host}/postgres"), "Percent-encode"),
        (format!("mysql://tester:hunter2@{host}/postgres"), "must begin with postgres://"),
        (ascii.url.clone().unwrap(), "encoding is SQL_ASCII"),
    ] {
        let refusal = refusal(Config { database_url: Some(url), ..config(&data) }).await;
        assert!(
            refusal.contains(problem) && !refusal.contains("hunter2") && !refusal.contains(password),
            "{refusal}"
        );
    }
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_claim_passes_over_a_job_that_another_is_taking() {
    let (app, runner, case) = App::with_case().await;
    let (older, _) = (app.submit(&case, 60).await, app.submit(&case, 61).await);
    let mut rival = PgConnection::connect(app.database.url.as_ref().unwrap()).await.unwrap();
    let mut taking = rival.begin().await.unwrap();
    let lock = sqlx::query("SELECT 1 FROM jobs WHERE task_id = $1 FOR UPDATE").bind(text(&older));
    lock.execute(&mut *taking).await.unwrap();
    assert_eq!(runner.claim().await.job["time_left_ms"], 61_000);
}

/// Only a notice tells a waiting poll that its runner now takes other jobs.
#[tokio::test]
#[ignore = "needs services"]
async fn notices_reach_another_server_and_do_so_again_after_their_connections_were_cut() {
    let (app, here, case) = App::with_case().await;
    let twin = app.twin().await;
    let there = twin.runner("laptop").await;
    let choose = async |takes| here.post("/standing", json!({"runner_id": here.id, "takes": takes})).await;
    let listeners =
        "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'cuecast notices'";
    for _ in 0..2 {
        let listening = format!("SELECT 1 {listeners} AND state = 'idle' AND query NOT LIKE 'SET%'");
        eventually("both listen", async || app.sql(&listening).await == 2).await;
        choose("none").await;
        app.advance(30);
        let (lease, _) = tokio::join!(there.claim(), async {
            eventually("the poll is open", async || app.runners().await[0]["online"] == true).await;
            choose("all").await;
            // Not sooner, since the sweeper ends a queued job that no runner would take.
            app.submit(&case, 60).await
        });
        lease.pass().await;
        assert_eq!(app.sql(&format!("SELECT pg_terminate_backend(pid, 20000) {listeners}")).await, 2);
    }
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_lease_outlives_the_loss_of_every_connection() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    app.sql(&format!("SELECT pg_terminate_backend(pid) {others}")).await;
    let steps =
        (0..3).map(|index| json!({"step": {"slot": {"case": 0}, "result": crate::support::passed(index)}}));
    let verdict = json!({"case": {"slot": {"case": 0}, "verdict": {"verdict": "passed"}, "duration_ms": 9}});
    for (path, body) in
        [("results", json!({"results": steps.chain([verdict]).collect::<Vec<_>>()})), ("finish", json!({}))]
    {
        eventually("it is taken", async || lease.status_of(path, body.clone()).await == 200).await;
    }
    let route = format!("GET /runs/{}", text(&run));
    eventually("it has passed", async || app.rest(&route, json!(null)).await.1["status"] == "passed").await;
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_job_whose_hand_over_loses_its_connection_goes_to_the_repeated_claim() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let mut rival = PgConnection::connect(app.database.url.as_ref().unwrap()).await.unwrap();
    let mut blocking = rival.begin().await.unwrap();
    sqlx::raw_sql("LOCK TABLE case_revisions").execute(&mut *blocking).await.unwrap();
    let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%has_rejections%'";
    let claim = json!({"runner_id": runner.id, "claim_id": "a", "wait_ms": 0});
    let ((status, _), ()) = tokio::join!(
        runner.post("/claim", claim),
        eventually("the script is being read", async || app.sql(cut).await == 1)
    );
    assert_eq!(status, 503);
    blocking.rollback().await.unwrap();
    runner.poll("a", 0).await.unwrap().pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_backup_carries_screenshots_from_one_bucket_to_another_that_more_servers_can_join() {
    let app =
        App::start_with(|config| (config.screenshots, config.key) = (Some(bucket()), Some(KEY.into()))).await;
    let runner = app.runner("laptop").await;
    app.submit(&app.recorded_case(&runner, "Pay", json!([click("Pay")])).await, 60).await;
    runner.claim().await.put_screenshot(SCREENSHOT, JPEG).await;
    let backup = backup_of(&app.config).await;

    let (folders, database, bucket) =
        ([(); 2].map(|()| TempDir::new().unwrap()), Database::create().await, bucket());
    restore(&shared(&folders[0], &database, &bucket), &backup, &app.config).await.unwrap();
    assert_eq!(screenshots_in(&bucket).await, [JPEG]);
    Server::open(shared(&folders[1], &database, &bucket)).await.unwrap();
}

#[tokio::test]
#[ignore = "needs services"]
async fn a_server_that_was_cut_off_during_a_rotation_does_not_connect_again() {
    let (data, database) = (TempDir::new().unwrap(), Database::create().await);
    let config = Config { database_url: database.url.clone(), key: Some(KEY.into()), ..config(&data) };
    let server = Server::open(config.clone()).await.unwrap();
    let cut = "SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()";
    database.execute(data.path(), cut).await;
    cuecast_server::rotate_key(&config, Some(&KEY.replace("AQ", "Ag").into())).await.unwrap();

    // Its readers have not connected yet, and the pool tries them again until it gives up.
    let console = "http://a.test/".parse().unwrap();
    let waiting = tokio::time::timeout(std::time::Duration::from_secs(1), server.set_up_link(&console));
    assert!(!matches!(waiting.await, Ok(Ok(_))));
}
