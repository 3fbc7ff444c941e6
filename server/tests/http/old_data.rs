//! Data folders that earlier versions made. They are never edited or made again: `tests/data/make.mjs` adds one.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use cuecast_server::{Setup, rotate_key};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::backup::{backup_of, restore};
use crate::support::{Agent, App, Site, config, eventually, text};
use crate::transfer::{Project, round_trip};

fn samples() -> Vec<PathBuf> {
    let all = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data")).unwrap();
    let samples: Vec<_> = all.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!samples.is_empty());
    samples
}

fn copy(from: &Path, to: &Path) {
    let Ok(entries) = fs::read_dir(from) else { return fs::copy(from, to).map(drop).unwrap() };
    fs::create_dir_all(to).unwrap();
    entries.flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

/// A reply may have gained fields since.
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => {
            fields
                .iter()
                .for_each(|(name, value)| assert_kept(value, &now[name], &format!("{place}.{name}")));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_kept(old, new, &format!("{place}[]")));
        }
        // JavaScript wrote the facts, and has no 21.0.
        (Value::Number(old), Value::Number(new)) => assert_eq!(new.as_f64(), old.as_f64(), "{place}"),
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// The first release kept a case's opening in its first step. This owes nothing to the code that upgrades it.
pub fn move_opening(case: &mut Value) {
    for (old, new) in [("opening_requests", "requests"), ("opening_outcome", "outcome")] {
        let effects = case.pointer_mut("/steps/0/effects").and_then(Value::as_object_mut);
        let Some(moved) = effects.and_then(|effects| effects.remove(old)) else { continue };
        case["opening"][new] = moved;
        case["steps"][0]
            .as_object_mut()
            .unwrap()
            .retain(|name, value| name != "effects" || *value != json!({}));
    }
}

/// The case's second revision has added a step to those of its first.
async fn assert_ids_and_opening(owner: &Agent, facts: &Value) {
    let mut replies = facts["replies"].as_object().unwrap().keys();
    let first = replies.find(|path| path.ends_with("/revisions/1")).unwrap();
    let [first, latest] = [owner.read(first).await, owner.read(first.trim_end_matches("/revisions/1")).await];
    let ids =
        |case: &Value| Vec::from_iter(case["steps"].as_array().unwrap().iter().map(|step| text(&step["id"])));
    assert_eq!(ids(&first), Vec::from_iter((1..=ids(&first).len()).map(|number| format!("r1s{number}"))));
    assert_eq!(ids(&latest), [ids(&first), vec!["r2s1".into()]].concat());
    assert!(latest["opening"]["requests"][0]["path"].is_string(), "{latest}");
    assert!(!latest["steps"].to_string().contains("opening"));
}

async fn assert_whole(sample: &Path, site: Site) {
    let facts: Value = serde_json::from_slice(&fs::read(sample.join("facts.json")).unwrap()).unwrap();
    let secret = |name: &str| serde_json::from_value(facts["setup"][name].clone()).unwrap();
    let project_id = text(&facts["setup"]["project_id"]).into();
    let app = site
        .serve(Setup { project_id, api_token: secret("api_token"), runner_token: secret("runner_token") })
        .await;
    let (email, password) = (text(&facts["owner"]["email"]), text(&facts["owner"]["password"]));
    let (owner, browser) = (app.signed_in(&email, &password).await, app.browser_of(&email, &password).await);
    for (path, reply) in facts["replies"].as_object().unwrap() {
        let mut reply = reply.clone();
        move_opening(&mut reply);
        assert_kept(&reply, &owner.read(path).await, path);
    }
    assert_ids_and_opening(&owner, &facts).await;
    for (path, digest) in facts["pictures"].as_object().unwrap() {
        let jpeg = app.send(app.http.get(format!("{}/api/v1{path}", app.url))).await.bytes().await.unwrap();
        assert_eq!(BASE64_STANDARD.encode(Sha256::digest(jpeg)), text(digest), "{path}");
    }
    for path in facts["pages"].as_array().unwrap() {
        browser.page(&text(path)).await;
    }
    if sample.ends_with("schema-5") {
        assert_eq!(app.runners().await[0]["outdated"], true, "its runner spoke the first protocol version");
    }
    if sample.ends_with("schema-5") {
        eventually("it is measured", async || owner.read("/storage").await["unmeasured_files"] == 0).await;
        let storage = owner.read("/storage").await;
        assert_eq!(
            json!([storage["files"], storage["bytes"], storage["passed_picture_days"]]),
            json!([14, 42197, null])
        );
    }
    assert_runs(&app, &facts).await;
    owner
        .ok(&format!("POST /repairs/{}/accept", text(&app.repairs("waiting").await[0]["id"])), Value::Null)
        .await;
    assert_exports(Project { agent: owner, path: format!("/projects/{}", app.setup.project_id) }).await;
}

async fn assert_exports(project: Project) {
    let (file, copy) = (project.export().await, project.another().await);
    round_trip::restore(&copy, &file).await;
    assert_eq!(copy.export().await, file);
}

async fn assert_runs(app: &App, facts: &Value) {
    let runner = app.runner("laptop").await;
    let run =
        app.call("run_plan", json!({"plan_id": facts["plan_id"], "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    for secret in facts["secrets"].as_array().unwrap() {
        assert!(lease.job.to_string().contains(&secret.to_string()), "{secret}");
    }
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
}

#[tokio::test]
async fn each_opens_whole() {
    for sample in samples() {
        let mut site = Site::new().await;
        site.config.database_url = None;
        copy(&sample.join("data"), &site.config.data_dir);
        assert_whole(&sample, site).await;
    }
}

#[tokio::test]
async fn each_is_backed_up_without_being_upgraded_and_restores_whole() {
    for sample in samples() {
        let (folder, site) = (TempDir::new().unwrap(), Site::new().await);
        copy(&sample.join("data"), folder.path());
        let database = |folder: &Path| fs::read(folder.join("cuecast.db")).unwrap();
        restore(&site.config, &backup_of(&config(&folder)).await, &config(&folder)).await.unwrap();
        assert!(database(folder.path()) == database(&sample.join("data")));
        assert_whole(&sample, site).await;
    }
}

#[tokio::test]
async fn each_backup_that_was_made_then_restores_whole() {
    let samples: Vec<_> = samples().into_iter().filter(|sample| sample.join("backup.zip").exists()).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let site = Site::new().await;
        restore(&site.config, &fs::read(sample.join("backup.zip")).unwrap(), &site.config).await.unwrap();
        assert_whole(&sample, site).await;
    }
}

#[tokio::test]
async fn each_is_whole_after_its_key_is_rotated() {
    for sample in samples() {
        let mut site = Site::new().await;
        site.config.database_url = None;
        copy(&sample.join("data"), &site.config.data_dir);
        rotate_key(&site.config, None).await.unwrap();
        assert_whole(&sample, site).await;
    }
}
