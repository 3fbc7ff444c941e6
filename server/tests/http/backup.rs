//! Backing up a running server, and restoring it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};

use cuecast_server::{Config, back_up, restore};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::permissions::things;
use crate::support::{App, JPEG, PASSWORD, PICTURE, Site, assert_says, config, eventually, text};

const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const MANIFEST: &str = "cuecast-backup.json";

type Entries = BTreeMap<String, Vec<u8>>;

pub async fn backup_of(config: &Config, with_key: bool) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    back_up(config, with_key, &mut file).await.unwrap();
    file.into_inner()
}

async fn refusal(config: &Config, backup: &[u8]) -> String {
    restore(config.clone(), Cursor::new(backup)).await.err().expect("a refusal").to_string()
}

fn entries(backup: &[u8]) -> Entries {
    let mut zip = ZipArchive::new(Cursor::new(backup)).unwrap();
    let count = zip.len();
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(entry).collect()
}

fn altered(backup: &[u8], change: impl FnOnce(&mut Entries)) -> Vec<u8> {
    let (mut entries, mut zip) = (entries(backup), ZipWriter::new(Cursor::new(Vec::new())));
    change(&mut entries);
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Every row and picture, in an order that no engine chooses.
fn contents(backup: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, bytes) in entries(backup).iter().filter(|(name, _)| *name != MANIFEST) {
        lines.extend(String::from_utf8_lossy(bytes).lines().map(|line| format!("{name} {line}")));
    }
    lines.sort();
    lines
}

async fn with_a_picture() -> (App, Value, String) {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_picture(PICTURE, JPEG).await;
    lease.pass().await;
    (app, case, format!("/runs/{}/pictures/{PICTURE}", text(&run)))
}

/// On PostgreSQL this also crosses from one engine to the other and back.
#[tokio::test]
async fn every_row_and_picture_comes_back_through_sqlite() {
    let app = App::start().await;
    let owner = app.owner().await;
    things(&app, &owner, &app.runner("laptop").await).await;
    // More than go into one statement, with the first row's parent in the last.
    let first = owner.make("groups", json!({"name": "订单 \"'\\ 🛒"})).await;
    app.sql(&format!(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 250)
         INSERT INTO case_groups (id, org_id, project_id, parent_id, name)
         SELECT 'g' || i, org_id, project_id, CASE i WHEN 1 THEN 'g250' END, 'g' || i
         FROM n, case_groups WHERE id = '{first}'"
    ))
    .await;
    app.advance(7200);
    let none_left = async || app.sql("UPDATE jobs SET name = name WHERE finished_at IS NULL").await == 0;
    eventually("every job has ended", none_left).await;
    let original = backup_of(&app.config, true).await;
    assert!(contents(&original).iter().any(|line| line.contains("订单")));

    let (folder, site) = (TempDir::new().unwrap(), Site::new().await);
    restore(config(&folder), Cursor::new(&original)).await.unwrap();
    restore(site.config.clone(), Cursor::new(backup_of(&config(&folder), true).await)).await.unwrap();
    assert_eq!(contents(&backup_of(&site.config, true).await), contents(&original));
}

#[tokio::test]
async fn a_restored_server_has_its_tokens_secrets_and_pictures_and_runs_no_job_again() {
    let (app, case, picture) = with_a_picture().await;
    let (running, queued) = (app.submit(&case, 61).await, app.submit(&case, 62).await);
    app.runner("laptop").await.claim().await;
    let (backup, site) = (backup_of(&app.config, true).await, Site::new().await);
    let outcome = restore(site.config.clone(), Cursor::new(&backup)).await.unwrap();
    assert_eq!((outcome.pictures, outcome.ended_jobs), (1, 2));
    assert!(
        !String::from_utf8_lossy(&entries(&backup).into_values().collect::<Vec<_>>().concat())
            .contains(PASSWORD)
    );

    let restored = site.serve(app.setup.clone()).await;
    for run in [running, queued] {
        let ended = restored.ended(&run).await;
        assert_eq!(ended["status"], "lost");
        assert_says(&ended["report"]["reason"], "restored from a backup");
    }
    let jpeg = restored.send(restored.http.get(format!("{}/api/v1{picture}", restored.url))).await;
    assert_eq!(jpeg.bytes().await.unwrap(), JPEG);
    let runner = restored.runner("laptop").await;
    assert!(runner.poll("first", 0).await.is_none());
    restored.submit(&case, 60).await;
    assert_eq!(runner.claim().await.job["work"]["run"]["cases"][0]["secrets"][0]["value"], PASSWORD);
    restored.owner().await;
}

#[tokio::test]
async fn backups_made_while_runs_are_written_are_each_whole() {
    let (app, runner, case) = App::with_case().await;
    let writing = async {
        loop {
            app.submit(&case, 60).await;
            runner.claim().await.pass().await;
        }
    };
    let restoring = async {
        for _ in 0..3 {
            let (backup, folder) = (backup_of(&app.config, true).await, TempDir::new().unwrap());
            restore(config(&folder), Cursor::new(backup))
                .await
                .expect("no row refers to one that came too late");
        }
    };
    tokio::select! { () = writing => {}, () = restoring => {} }
}

#[tokio::test]
async fn a_backup_without_its_key_restores_only_beside_the_right_one() {
    let (app, site) = (App::start().await, Site::new().await);
    let (backup, key) = (backup_of(&app.config, false).await, site.config.data_dir.join("secret.key"));
    assert_says(refusal(&site.config, &backup).await, "The backup holds no key");
    assert_says(
        refusal(&Config { key: Some(KEY.into()), ..site.config.clone() }, &backup).await,
        "CUECAST_SECRET_KEY is not",
    );
    fs::write(&key, [7; 32]).unwrap();
    assert_says(refusal(&site.config, &backup).await, "secret.key is not this database's key");
    fs::copy(app.data.path().join("secret.key"), key).unwrap();
    restore(site.config.clone(), Cursor::new(backup)).await.unwrap();
}

#[tokio::test]
async fn a_key_from_the_environment_is_checked_and_never_written() {
    let app = App::start_with(|config| config.key = Some(KEY.into())).await;
    assert!(!entries(&backup_of(&app.config, true).await).contains_key("secret.key"));
    let wrong = Config { key: Some(KEY.replace("AQ", "Ag").into()), ..app.config.clone() };
    assert_says(
        back_up(&wrong, true, Cursor::new(Vec::new())).await.err().unwrap(),
        "is not this database's key",
    );
}

#[tokio::test]
async fn a_bad_backup_is_refused_by_its_cause_and_leaves_room_for_a_good_one() {
    let ((app, ..), site) = (with_a_picture().await, Site::new().await);
    let backup = backup_of(&app.config, true).await;
    let mut flipped = backup.clone();
    flipped[backup.windows(JPEG.len()).position(|bytes| bytes == JPEG).unwrap() + 6] ^= 1;
    let from_the_future = altered(&backup, |entries| {
        let mut manifest: Value = serde_json::from_slice(&entries[MANIFEST]).unwrap();
        manifest["migrations"].as_array_mut().unwrap().push(9999.into());
        entries.insert(MANIFEST.into(), manifest.to_string().into());
    });
    for (bad, cause) in [
        (Vec::new(), "is not a backup"),
        (backup[..backup.len() / 2].to_vec(), "cut short"),
        (altered(&backup, |entries| drop(entries.remove(MANIFEST))), "is not a backup"),
        (altered(&backup, |entries| drop(entries.remove("tables/cases.jsonl"))), "could not be read"),
        (
            altered(&backup, |entries| drop(entries.insert("tables/cases.jsonl".into(), b"[1]".into()))),
            "A row of cases",
        ),
        (flipped, "checksum"),
        (from_the_future, "made by a newer CueCast"),
    ] {
        assert_says(refusal(&site.config, &bad).await, cause);
    }
    refusal(
        &site.config,
        &altered(&backup, |entries| entries.get_mut("tables/cases.jsonl").unwrap().clear()),
    )
    .await;
    restore(site.config.clone(), Cursor::new(&backup)).await.unwrap();
    assert_says(refusal(&site.config, &backup).await, "in use by a CueCast already");
}

#[tokio::test]
async fn a_backup_counts_lost_pictures_and_refuses_when_it_finds_none() {
    let (app, case, picture) = with_a_picture().await;
    fs::remove_dir_all(app.data.path().join("pictures")).unwrap();
    fs::create_dir(app.data.path().join("pictures")).unwrap();
    let attempt = async || back_up(&app.config, true, Cursor::new(Vec::new())).await;
    assert_says(attempt().await.err().unwrap(), "None of this database's pictures was found");
    assert_says(
        app.refused(&format!("GET {picture}"), Value::Null).await,
        "404 That picture is no longer stored",
    );

    app.submit(&case, 60).await;
    app.runner("laptop").await.claim().await.put_picture(&"a".repeat(32), JPEG).await;
    let outcome = attempt().await.unwrap();
    assert_eq!((outcome.pictures, outcome.missing_pictures), (1, 1));
}
