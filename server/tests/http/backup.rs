//! Backing up a running server, and restoring it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read, Write};

use cuecast_server::{Config, Restored, Result, back_up};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::permissions::things;
use crate::strict_bucket::strict_bucket;
use crate::support::{App, JPEG, PASSWORD, SCREENSHOT, Site, assert_says, config, eventually, jpeg, text};

const KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const MANIFEST: &str = "cuecast-backup.json";

type Entries = BTreeMap<String, Vec<u8>>;

pub async fn backup_of(config: &Config) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    back_up(config, true, &mut file).await.unwrap();
    file.into_inner()
}

/// The key file of `origin` stands for the one beside the backup.
pub async fn restore(config: &Config, backup: &[u8], origin: &Config) -> Result<Restored> {
    cuecast_server::restore(config.clone(), Cursor::new(backup), &origin.data_dir.join("secret.key")).await
}

async fn refusal(config: &Config, backup: &[u8], origin: &Config) -> String {
    restore(config, backup, origin).await.err().expect("a refusal").to_string()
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

/// Every row and screenshot, in an order that no engine chooses.
fn contents(backup: &[u8]) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, bytes) in entries(backup).iter().filter(|(name, _)| *name != MANIFEST) {
        lines.extend(String::from_utf8_lossy(bytes).lines().map(|line| format!("{name} {line}")));
    }
    lines.sort();
    lines
}

async fn with_a_screenshot() -> (App, Value, String) {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.pass().await;
    (app, case, format!("/runs/{}/pictures/{SCREENSHOT}", text(&run)))
}

/// On PostgreSQL this also crosses from one engine to the other and back.
#[tokio::test]
async fn every_row_and_screenshot_comes_back_through_sqlite() {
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
    // Locking the tasks to count them could deadlock with the server, which is ending them.
    let unfinished = "UPDATE case_groups SET name = name
                      WHERE id = 'g1' AND EXISTS (SELECT 1 FROM tasks WHERE finished_at IS NULL)";
    let none_left = async || app.sql(unfinished).await == 0;
    eventually("every job has ended", none_left).await;
    let original = backup_of(&app.config).await;
    assert!(contents(&original).iter().any(|line| line.contains("订单")));

    let (folder, site) = (TempDir::new().unwrap(), Site::new().await);
    restore(&config(&folder), &original, &app.config).await.unwrap();
    restore(&site.config, &backup_of(&config(&folder)).await, &config(&folder)).await.unwrap();
    assert_eq!(contents(&backup_of(&site.config).await), contents(&original));
}

#[tokio::test]
async fn a_restored_server_has_its_tokens_secrets_and_screenshots_and_runs_no_job_again() {
    let (app, case, screenshot) = with_a_screenshot().await;
    let (running, queued) = (app.submit(&case, 61).await, app.submit(&case, 62).await);
    app.runner("laptop").await.claim().await;
    let (backup, site) = (backup_of(&app.config).await, Site::new().await);
    let outcome = restore(&site.config, &backup, &app.config).await.unwrap();
    assert_eq!((outcome.screenshots, outcome.ended_jobs), (1, 2));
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
    let jpeg = restored.send(restored.http.get(format!("{}/api/v1{screenshot}", restored.url))).await;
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
            let (backup, folder) = (backup_of(&app.config).await, TempDir::new().unwrap());
            restore(&config(&folder), &backup, &app.config)
                .await
                .expect("no row refers to one that came too late");
        }
    };
    tokio::select! { () = writing => {}, () = restoring => {} }
}

#[tokio::test]
async fn a_backup_holds_no_key_and_restores_only_with_the_right_one() {
    let (app, site, beside) = (App::start().await, Site::new().await, TempDir::new().unwrap());
    let (backup, key) = (backup_of(&app.config).await, fs::read(app.data.path().join("secret.key")).unwrap());
    assert!(!entries(&backup).values().any(|entry| entry.windows(32).any(|bytes| bytes == key)));
    let refused = async |target: &Config| refusal(target, &backup, &config(&beside)).await;
    assert_says(refused(&site.config).await, "The backup needs its key");
    let from_environment = Config { key: Some(KEY.into()), ..site.config.clone() };
    assert_says(refused(&from_environment).await, "CUECAST_SECRET_KEY is not");
    for folder in [beside.path(), &site.config.data_dir] {
        let wrong = folder.join("secret.key");
        fs::write(&wrong, [7; 32]).unwrap();
        assert_says(refused(&site.config).await, &format!("{} is not this database's key", wrong.display()));
    }
    fs::write(site.config.data_dir.join("secret.key"), key).unwrap();
    restore(&site.config, &backup, &config(&beside)).await.unwrap();
}

#[tokio::test]
async fn a_key_from_the_environment_is_checked_and_never_written() {
    let app = App::start_with(|config| config.key = Some(KEY.into())).await;
    assert!(back_up(&app.config, true, Cursor::new(Vec::new())).await.unwrap().key.is_none());
    let wrong = Config { key: Some(KEY.replace("AQ", "Ag").into()), ..app.config.clone() };
    assert_says(
        back_up(&wrong, true, Cursor::new(Vec::new())).await.err().unwrap(),
        "is not this database's key",
    );
}

#[tokio::test]
async fn a_bad_backup_is_refused_by_its_cause_and_leaves_room_for_a_good_one() {
    let ((app, ..), site) = (with_a_screenshot().await, Site::new().await);
    let backup = backup_of(&app.config).await;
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
        assert_says(refusal(&site.config, &bad, &app.config).await, cause);
        assert_eq!(site.config.data_dir.read_dir().unwrap().count(), 0, "{cause}");
    }
    refusal(
        &site.config,
        &altered(&backup, |entries| entries.get_mut("tables/cases.jsonl").unwrap().clear()),
        &app.config,
    )
    .await;
    assert_eq!(
        site.config.data_dir.read_dir().unwrap().count(),
        0,
        "it failed after its screenshots and its key"
    );
    restore(&site.config, &backup, &app.config).await.unwrap();
    assert_says(refusal(&site.config, &backup, &app.config).await, "in use by a CueCast already");
}

#[tokio::test]
async fn a_backup_counts_lost_screenshots_and_refuses_when_it_finds_none() {
    let (app, case, screenshot) = with_a_screenshot().await;
    fs::remove_dir_all(app.data.path().join("pictures")).unwrap();
    fs::create_dir(app.data.path().join("pictures")).unwrap();
    let attempt = async || back_up(&app.config, true, Cursor::new(Vec::new())).await;
    assert_says(attempt().await.err().unwrap(), "None of this database's screenshots was found");
    assert_says(
        app.refused(&format!("GET {screenshot}"), Value::Null).await,
        "404 That screenshot is no longer stored",
    );

    app.submit(&case, 60).await;
    app.runner("laptop").await.claim().await.put_screenshot(&"a".repeat(32), &jpeg("later")).await;
    let outcome = attempt().await.unwrap();
    assert_eq!((outcome.screenshots, outcome.missing_screenshots), (1, 1));
    let outcome =
        restore(&Site::new().await.config, &backup_of(&app.config).await, &app.config).await.unwrap();
    assert_eq!((outcome.screenshots, outcome.missing_screenshots), (1, 1));
}

#[tokio::test]
async fn a_restore_that_fails_takes_from_a_bucket_only_what_it_added() {
    let (bucket, objects) = strict_bucket().await;
    let app = App::start_with(|config| config.screenshots = Some(bucket.clone())).await;
    let (_, lease) = app.open_recording(&app.runner("laptop").await).await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.put_screenshot(&"a".repeat(32), &jpeg("since deleted")).await;
    let backup = backup_of(&app.config).await;
    let broken = altered(&backup, |entries| entries.get_mut("tables/projects.jsonl").unwrap().clear());
    objects.lock().unwrap().retain(|_, object| *object != jpeg("since deleted"));
    let before = objects.lock().unwrap().clone();

    let site = Site::new().await;
    let target = Config {
        data_dir: site.config.data_dir.join("a/b"),
        screenshots: Some(bucket),
        ..site.config.clone()
    };
    assert_says(refusal(&target, &broken, &app.config).await, "Nothing was restored");
    assert_eq!(*objects.lock().unwrap(), before);
    assert_eq!(site.config.data_dir.read_dir().unwrap().count(), 0);
}
