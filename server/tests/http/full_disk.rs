//! A disk that really fills: a small file system in memory, which only the test's own process can see.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroU16;
use std::process::Command;

use cuecast_server::{Config, DISK_RESERVE_BYTES, Server};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{App, SCREENSHOT, assert_says, click, eventually, jpeg, text};

const ON_SMALL_DISK: &str = "CUECAST_TEST_SMALL_DISK";
const DAY: i64 = 24 * 60 * 60;

/// Runs the calling test again, with its temporary folder on a disk of 48 MB. Returns whether this is that run.
fn is_on_small_disk() -> bool {
    if std::env::var_os(ON_SMALL_DISK).is_some() {
        return true;
    }
    let disk = TempDir::new().unwrap();
    let on_disk = || {
        let mut command = Command::new("unshare");
        command.args([
            "-Urm",
            "sh",
            "-c",
            r#"mount -t tmpfs -o size=48m small "$TMPDIR" && exec "$@""#,
            "sh",
        ]);
        command.env("TMPDIR", disk.path()).env(ON_SMALL_DISK, "1").env_remove("CUECAST_TEST_POSTGRES");
        command
    };
    if !on_disk().arg("true").status().is_ok_and(|status| status.success()) {
        eprintln!("Skipped: this system does not let `unshare` mount a file system.");
        return false;
    }
    let (program, test) = (std::env::current_exe().unwrap(), std::thread::current());
    let output = on_disk().arg(program).args(["--exact", test.name().unwrap()]).output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
    false
}

/// Takes all that is free, as another program might.
fn fill_disk() {
    let path = std::env::temp_dir().join("filler");
    let mut filler = File::options().create(true).append(true).open(path).unwrap();
    while filler.write_all(&[0; 4096]).is_ok() {}
}

async fn readiness(app: &App) -> String {
    let response = app.get(&format!("{}/readyz", app.url)).await;
    format!("{} {}", response.status().as_u16(), response.text().await.unwrap())
}

/// With 12 MB of screenshots in a run that is not the case's latest.
async fn with_large_run() -> (App, Value) {
    let app = App::start_with(|config| {
        config.retention.screenshots = NonZeroU16::new(7);
        config.disk_reserve = DISK_RESERVE_BYTES;
    })
    .await;
    let runner = app.runner("laptop").await;
    let case = app.recorded_case(&runner, "Pay", json!([click("Pay")])).await;
    for screenshots in [12, 0] {
        app.submit(&case, 60).await;
        let lease = runner.claim().await;
        for number in 0..screenshots {
            let screenshot = [jpeg(&number.to_string()), vec![0; 1 << 20]].concat();
            assert_eq!(lease.put_screenshot(&format!("{number:032}"), &screenshot).await, 200);
        }
        lease.pass().await;
        app.advance(1);
    }
    // Stopping empties the database's log, so that the next write needs new space.
    (app.restart().await, case)
}

#[tokio::test]
async fn a_full_disk_is_named_lets_a_run_finish_and_is_freed_by_retention() {
    if !is_on_small_disk() {
        return;
    }
    let (app, case) = with_large_run().await;
    let (runner, run) = (app.runner("laptop").await, app.submit(&case, 60).await);
    let lease = runner.claim().await;
    fill_disk();
    assert_says(readiness(&app).await, "503 The server's disk is full");
    assert_eq!(lease.put_screenshot(SCREENSHOT, &jpeg("late")).await, 507);
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "disk is full");
    assert_says(app.browser().await.page(&format!("/runs/{}", text(&run))).await, "disk is full");

    fill_disk();
    app.advance(8 * DAY);
    eventually("retention has made room", async || readiness(&app).await == "200 ok\n").await;
    let runner = app.runner("laptop").await;
    app.submit(&case, 60).await;
    assert_eq!(runner.claim().await.put_screenshot(SCREENSHOT, &jpeg("late")).await, 200);
}

#[tokio::test]
async fn a_server_starts_on_a_full_disk_and_frees_it() {
    if !is_on_small_disk() {
        return;
    }
    let (app, _) = with_large_run().await;
    let app = app
        .restart_after(async |app| {
            app.advance(8 * DAY);
            fill_disk();
        })
        .await;
    eventually("the screenshots are gone", async || app.picture_files() == 0).await;
    eventually("it is ready", async || readiness(&app).await == "200 ok\n").await;
}

#[tokio::test]
async fn a_server_with_no_reserve_to_start_on_says_that_the_disk_is_full() {
    if !is_on_small_disk() {
        return;
    }
    let data = TempDir::new().unwrap();
    for name in ["cuecast.db", "secret.key"] {
        fs::copy(format!("tests/data/schema-5/data/{name}"), data.path().join(name)).unwrap();
    }
    let config = Config { data_dir: data.path().into(), ..Config::default() };
    fill_disk();
    assert_says(Server::open(config.clone()).await.err().unwrap(), "is full. Free at least");
    fs::remove_file(std::env::temp_dir().join("filler")).unwrap();
    Server::open(config).await.unwrap();
}
