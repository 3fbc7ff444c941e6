//! Replacing the key.

use std::fs;
use std::path::PathBuf;

use cuecast_server::{Config, Server, rotate_key};
use serde_json::{Value, json};

use crate::support::{App, PASSWORD, assert_says, sign_in, text};
use crate::transfer::{Project, recording};

const OLD: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const NEW: &str = "AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=";

async fn rotated(app: App) -> App {
    app.restart_after(async |app| drop(rotate_key(&app.config, None).await.unwrap())).await
}

async fn refusal(config: &Config, new_key: Option<&str>) -> String {
    rotate_key(config, new_key.map(Into::into).as_ref()).await.err().expect("a refusal").to_string()
}

fn file(app: &App, name: &str) -> PathBuf {
    app.data.path().join(name)
}

async fn assert_secret_arrives(app: &App, case: &Value) {
    app.submit(case, 60).await;
    let lease = app.runner("laptop").await.claim().await;
    assert_eq!(lease.job["work"]["run"]["cases"][0]["secrets"][0]["value"], PASSWORD);
    lease.pass().await;
}

#[tokio::test]
async fn secrets_keys_of_calls_and_imports_outlast_two_rotations_and_links_and_the_old_key_do_not() {
    let (app, runner, case) = App::with_case().await;
    let keyed = json!({"case_id": case, "wait": false, "idempotency_key": "order 1"});
    let run = app.call("run_case", keyed.clone()).await["run_id"].take();
    runner.claim().await.pass().await;
    let link = text(&app.ended(&run).await["report"]["url"]);
    let project = Project::first_of(&app).await;
    let typing = json!([{"type": "change", "selectors": [["#password"]], "value": "plum-Lantern-7"}]);
    let foreign = recording("Imported", typing);
    project.import(&foreign).await;
    let old_key = fs::read(file(&app, "secret.key")).unwrap();
    assert_eq!(app.get(&link).await.status(), 200);

    let app = rotated(rotated(app).await).await;
    assert_eq!(app.call("run_case", keyed).await["run_id"], run);
    assert_eq!(project.import(&foreign).await["items"][0]["outcome"], "unchanged");
    assert_secret_arrives(&app, &case).await;
    assert_eq!(app.sql("UPDATE streaks SET flips = flips WHERE recent = 'PP'").await, 1);
    assert_eq!(app.get(&link).await.status(), 403);

    let files = app.data.path().read_dir().unwrap().flatten();
    let mut retired =
        files.filter(|file| file.file_name().to_string_lossy().starts_with("secret.key.until-"));
    assert!(retired.any(|file| fs::read(file.path()).unwrap() == old_key));
    fs::write(file(&app, "secret.key"), old_key).unwrap();
    assert_says(Server::open(app.config.clone()).await.err().unwrap(), "is not this database's key");
}

#[tokio::test]
async fn an_open_recording_goes_on_and_repeats_no_action() {
    let app = App::start().await;
    let (id, lease) = app.open_recording(&app.runner("laptop").await).await;
    let call = |key: &str, wait: u32| json!({"recording_id": id, "actions": sign_in(), "idempotency_key": key, "wait_seconds": wait});
    let (answered, ()) = tokio::join!(app.call("record_actions", call("first", 20)), lease.obey());
    app.call("record_actions", call("second", 0)).await;

    let app = rotated(app).await;
    assert_eq!(app.call("record_actions", call("first", 20)).await["status"], answered["status"]);
    lease.obey().await;
    assert_eq!(app.call("record_actions", call("second", 20)).await["status"], "ok");
    let case = app.call("finish_recording", json!({"recording_id": id})).await["case_id"].take();
    lease.finish().await;
    assert_eq!(app.read(&format!("/cases/{}", text(&case))).await["steps"].as_array().unwrap().len(), 6);
    assert_secret_arrives(&app, &case).await;
}

#[tokio::test]
async fn it_is_refused_while_a_server_runs() {
    let (app, _, case) = App::with_case().await;
    assert_says(refusal(&app.config, None).await, "Stop every server");
    assert_secret_arrives(&app.restart().await, &case).await;
}

#[tokio::test]
async fn a_crash_before_or_after_its_commit_loses_nothing() {
    let (app, _, case) = App::with_case().await;
    let [key, next] = ["secret.key", "secret.key.next"].map(|name| file(&app, name));
    fs::write(&next, [7; 32]).unwrap();
    let app = app.restart().await;
    assert_secret_arrives(&app, &case).await;

    let old = fs::read(&key).unwrap();
    let crash_before_renaming = async |app: &mut App| {
        rotate_key(&app.config, None).await.unwrap();
        fs::rename(&key, &next).unwrap();
        fs::write(&key, &old).unwrap();
    };
    let app = app.restart_after(crash_before_renaming).await;
    assert_secret_arrives(&app, &case).await;
    assert!(!next.exists() && fs::read(&key).unwrap() != old);
}

#[tokio::test]
async fn a_new_key_that_cannot_be_written_changes_nothing() {
    let (app, _, case) = App::with_case().await;
    fs::create_dir(file(&app, "secret.key.next")).unwrap();
    let app =
        app.restart_after(async |app| assert_says(refusal(&app.config, None).await, "Cannot write")).await;
    assert_secret_arrives(&app, &case).await;
}

#[tokio::test]
async fn a_key_in_the_environment_is_replaced_only_by_one_that_is_given() {
    let app = App::start_with(|config| config.key = Some(OLD.into())).await;
    let case = app.save_case(&app.runner("laptop").await, json!({"name": "A"}), json!({})).await;
    let rotate = async |app: &mut App| {
        assert_says(refusal(&app.config, None).await, "give the new one in CUECAST_NEW_SECRET_KEY");
        assert!(rotate_key(&app.config, Some(&NEW.into())).await.unwrap().retired_file.is_none());
        assert_says(refusal(&app.config, Some(NEW)).await, "is this database's key already");
        app.config.key = Some(NEW.into());
    };
    let app = app.restart_after(rotate).await;
    assert_secret_arrives(&app, &case.into()).await;
    assert!(!file(&app, "secret.key").exists());
}
