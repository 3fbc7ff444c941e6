//! Deleting old runs and screenshots.

use std::num::NonZeroU16;

use cuecast_server::Retention;
use serde_json::{Value, json};

use crate::support::{App, Runner, SCREENSHOT, assert_says, button, click, eventually, jpeg, text};

const DAY: i64 = 24 * 60 * 60;
const RECORDED: &str = "ffffffffffffffffffffffffffffffff";

async fn keeping(runs: u16, screenshots: u16) -> (App, Runner, Value) {
    let retention = Retention { runs: NonZeroU16::new(runs), screenshots: NonZeroU16::new(screenshots) };
    let app = App::start_with(|config| config.retention = retention).await;
    let runner = app.runner("laptop").await;
    let mut step = click("Pay");
    step["picture"] = json!({"id": RECORDED, "width": 1280, "height": 800});
    let case = app.recorded_case(&runner, "Pay", json!([step])).await;
    (app, runner, case)
}

/// Returns the run's address.
async fn pass(app: &App, case: &Value, screenshot: &str) -> String {
    let runner = app.runner("laptop").await;
    let run = app.submit(case, 60).await;
    let lease = runner.claim().await;
    lease.put_screenshot(screenshot, &jpeg(screenshot)).await;
    lease.pass().await;
    format!("/runs/{}", text(&run))
}

async fn status(app: &App, path: &str) -> u16 {
    app.rest(&format!("GET {path}"), Value::Null).await.0
}

fn has_files(app: &App, run: &str) -> bool {
    let mut organisations = std::fs::read_dir(app.data.path().join("pictures")).unwrap().flatten();
    organisations.any(|folder| folder.path().join(run.trim_start_matches("/runs/")).exists())
}

#[tokio::test]
async fn an_old_run_goes_whole_but_for_a_cases_latest_and_a_repairs() {
    let (app, runner, case) = keeping(30, 30).await;
    let _twin = app.twin().await;
    let quiet = app.recorded_case(&runner, "Rarely run", json!([click("Refund")])).await;
    let (first_healed, _) = app.heal(&runner, &case, 0, button("Pay now")).await;
    let (last_healed, _) = app.heal(&runner, &case, 0, button("Pay now")).await;
    let latest = pass(&app, &quiet, &"a".repeat(32)).await;
    app.advance(1);
    let old = pass(&app, &case, SCREENSHOT).await;
    app.advance(2 * DAY);
    let recent = pass(&app, &case, &"b".repeat(32)).await;
    pass(&app, &case, &"c".repeat(32)).await;
    assert!(has_files(&app, &old));

    app.advance(29 * DAY);
    eventually("the old run is gone", async || status(&app, &old).await == 404 && !has_files(&app, &old))
        .await;
    assert_eq!(status(&app, &format!("/runs/{first_healed}")).await, 404);
    for kept in [
        format!("/runs/{last_healed}/report"),
        format!("{latest}/pictures/{}", "a".repeat(32)),
        format!("{recent}/pictures/{}", "b".repeat(32)),
        format!("/cases/{}/pictures/{RECORDED}", text(&case)),
    ] {
        assert_eq!(status(&app, &kept).await, 200, "{kept}");
    }
    let repair = text(&app.repairs("waiting").await[0]["id"]);
    app.owner().await.ok(&format!("POST /repairs/{repair}/accept"), Value::Null).await;
}

#[tokio::test]
async fn an_old_runs_screenshots_go_and_its_report_says_why() {
    let (app, _, case) = keeping(0, 7).await;
    let old = pass(&app, &case, SCREENSHOT).await;
    let latest = pass(&app, &case, &"a".repeat(32)).await;
    app.advance(8 * DAY);
    eventually("the screenshots are gone", async || !has_files(&app, &old)).await;

    assert_eq!(app.read(&old).await["status"], "passed");
    assert_says(
        app.refused(&format!("GET {old}/pictures/{SCREENSHOT}"), Value::Null).await,
        "404 The screenshot was deleted",
    );
    let browser = app.browser().await;
    for page in [browser.page(&old).await, browser.page(&format!("{old}/download")).await] {
        assert_says(&page, "The screenshot was deleted for its age.");
        assert!(!page.contains(SCREENSHOT));
    }
    assert_eq!(browser.get(&format!("{old}/pictures/{RECORDED}")).await.status(), 200);
    assert!(has_files(&app, &latest));
}

/// The pass that deletes it has looked at every earlier run too.
async fn wait_until_expired(app: &App, run: &str) {
    eventually("its screenshots are gone", async || !has_files(app, run)).await;
}

#[tokio::test]
async fn by_default_only_passing_runs_lose_their_screenshots_and_after_14_days() {
    let (app, runner, case) = keeping(0, 0).await;
    let failed = format!("/runs/{}", text(&app.submit(&case, 60).await));
    let lease = runner.claim().await;
    lease.put_screenshot(SCREENSHOT, &jpeg("failed")).await;
    lease.fail(0, json!({"kind": "assertion", "message": "It is not there."})).await;
    let old = pass(&app, &case, &"a".repeat(32)).await;
    app.advance(2 * DAY);
    let recent = pass(&app, &case, &"b".repeat(32)).await;
    pass(&app, &case, &"c".repeat(32)).await;
    app.advance(13 * DAY);
    wait_until_expired(&app, &old).await;
    assert!(has_files(&app, &failed) && has_files(&app, &recent));

    let owner = app.owner().await;
    assert_says(
        owner.refused("PUT /storage", json!({"passed_picture_days": 0})).await,
        "400 passed_picture_days",
    );
    assert_says(owner.refused("PUT /storage", json!({})).await, "passed_picture_days: is required");
    owner.ok("PUT /storage", json!({"passed_picture_days": 12})).await;
    wait_until_expired(&app, &recent).await;
    let storage = owner.read("/storage").await;
    assert_eq!([&storage["pictures"], &storage["files"], &storage["passed_picture_days"]], [3, 3, 12]);
    assert!(
        owner.ok("PUT /storage", json!({"passed_picture_days": null})).await["passed_picture_days"].is_null()
    );
}

#[tokio::test]
async fn the_operators_time_for_screenshots_replaces_the_default() {
    let storage = keeping(0, 90).await.0.owner().await.read("/storage").await;
    assert_eq!(json!([storage["passed_picture_days"], storage["server_picture_days"]]), json!([null, 90]));
}

#[tokio::test]
async fn a_file_outlasts_the_run_that_sent_it_while_a_later_run_shares_it() {
    let (app, _, case) = keeping(7, 0).await;
    let old = format!("/runs/{}", text(&app.submit(&case, 60).await));
    let lease = app.runner("laptop").await.claim().await;
    // More than one transaction drops.
    for number in 0..101 {
        lease
            .put_screenshot(
                &format!("{number:032}"),
                &jpeg(if number == 0 { SCREENSHOT } else { "unshared" }),
            )
            .await;
    }
    lease.pass().await;
    let latest = pass(&app, &case, SCREENSHOT).await;
    app.advance(8 * DAY);
    eventually("the old run is gone", async || status(&app, &old).await == 404 && app.picture_files() == 2)
        .await;
    assert_eq!(status(&app, &format!("{latest}/pictures/{SCREENSHOT}")).await, 200);
}
