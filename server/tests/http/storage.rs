use std::fs;

use cuecast_server::{Config, Server};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{App, JPEG, PASSWORD, SHOP, assert_says, config, sign_in};

#[tokio::test]
async fn a_secret_reaches_a_lease_and_neither_the_data_folder_nor_a_reply() {
    let (app, runner, case) = App::with_case().await;
    let (id, _lease) = app.open_recording(&runner).await;
    let queued = app
        .call("record_actions", json!({"recording_id": id, "actions": sign_in(), "wait_seconds": 0}))
        .await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let secrets = &lease.job["work"]["run"]["cases"][0]["secrets"];
    assert_eq!(*secrets, json!([{"name": "1", "value": PASSWORD, "origins": [SHOP]}]));
    lease.pass().await;

    let report = app.call("get_report", json!({"run_id": run, "detail": true})).await;
    let replies = json!([queued, report, app.call("get_case", json!({"case_id": case})).await]);
    assert!(!replies.to_string().contains(PASSWORD));
    assert!(app.holds("Sign in").await, "the search finds what is there");
    for secret in
        [PASSWORD, "owner's password", app.setup.api_token.expose(), app.setup.runner_token.expose()]
    {
        assert!(!app.holds(secret).await);
    }
}

#[tokio::test]
async fn a_secret_whose_origins_were_edited_ends_its_run_with_an_error() {
    let (app, runner, case) = App::with_case().await;
    app.sql(r#"UPDATE secrets SET origins = '["http://localhost:4000"]'"#).await;
    let run = app.submit(&case, 60).await;
    assert!(runner.poll("a", 0).await.is_none());
    let ended = app.ended(&run).await;
    assert_eq!(ended["status"], "error");
    assert_says(&ended["report"]["reason"], "No step was run");
}

#[tokio::test]
async fn a_recording_is_saved_or_cancelled_while_the_screenshot_store_fails() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let end_with = async |tool: &str, screenshot: &str| {
        let (id, lease) = app.open_recording(&runner).await;
        app.record(&id, &lease, sign_in()).await;
        lease.put_screenshot(&screenshot.repeat(32), JPEG).await;
        let reply = app.while_screenshots_fail(app.call(tool, json!({"recording_id": id}))).await;
        lease.finish().await;
        reply
    };
    assert!(end_with("finish_recording", "a").await["case_id"].is_string());
    assert_eq!(end_with("cancel_recording", "b").await["status"], "cancelled");
}

#[tokio::test]
async fn a_missing_or_wrong_key_stops_start_up() {
    let data = TempDir::new().unwrap();
    Server::open(config(&data)).await.unwrap();
    let key = data.path().join("secret.key");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata().unwrap()) & 0o777, 0o600);
    fs::write(&key, [7; 32]).unwrap();
    assert_says(Server::open(config(&data)).await.err().unwrap(), "is not this database's key");
    fs::remove_file(&key).unwrap();
    let missing = Server::open(config(&data)).await.err().unwrap();
    assert_says(&missing, "Cannot use the key file");
    assert_says(&missing, "or give that key in CUECAST_SECRET_KEY");
}

#[tokio::test]
async fn a_data_folder_may_have_any_name() {
    let parent = TempDir::new().unwrap();
    let data_dir = parent.path().join("数据 100%?#");
    Server::open(Config { data_dir: data_dir.clone(), ..Config::default() }).await.unwrap();
    assert!(data_dir.join("cuecast.db").exists());
}

#[tokio::test]
async fn init_says_which_input_is_wrong() {
    let data = TempDir::new().unwrap();
    let server = Server::open(config(&data)).await.unwrap();
    server.init("a@example.test", &"long enough".into(), "Shop").await.unwrap();
    for (email, password, project, problem) in [
        ("nobody", "long enough", "Shop", "email: "),
        ("b@example.test", "short", "Shop", "password: "),
        ("b@example.test", "long enough", " ", "project: "),
        ("A@example.test", "long enough", "Shop", "already has an account"),
    ] {
        assert_says(server.init(email, &password.into(), project).await.unwrap_err(), problem);
    }
}
