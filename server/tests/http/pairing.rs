//! Browsers that are paired by signing in: their credentials, and whose jobs they take.

use cuecast_protocol::PROTOCOL_VERSION;
use serde_json::{Value, json};

use crate::support::{App, Browser, OWNERS_PASSWORD, Runner, assert_says, text};

const DAY: i64 = 24 * 60 * 60;

fn device(id: &str) -> Value {
    json!({"device_id": id, "name": "Chrome, Linux", "version": "1", "protocol": PROTOCOL_VERSION})
}

pub async fn code(console: &Browser, held: &str) -> Value {
    console.post("/extension/pairing", &[("held", held)]).await.json::<Value>().await.unwrap()["code"].take()
}

async fn redeem(app: &App, code: &Value, id: &str) -> (u16, Value) {
    let nobody = Runner::with_credential(app, &json!("none"));
    nobody.post("/pair", json!({"code": code, "device": device(id)})).await
}

pub async fn pair(app: &App, console: &Browser, id: &str) -> Runner {
    let (status, paired) = redeem(app, &code(console, "").await, id).await;
    assert_eq!(status, 200, "{paired}");
    let mut runner = Runner::with_credential(app, &paired["credential"]);
    runner.id = runner.post("/register", device(id)).await.1["runner_id"].take();
    runner
}

async fn register(runner: &Runner) -> u16 {
    runner.post("/register", device("any")).await.0
}

async fn take(runner: &Runner, takes: &str) {
    assert_eq!(
        runner.post("/standing", json!({"runner_id": runner.id, "takes": takes})).await.1["takes"],
        takes
    );
}

/// A saved case, and no runner online.
async fn with_case() -> (App, Value) {
    let (app, _, case) = App::with_case().await;
    app.advance(30);
    (app, case)
}

fn soon(case: &Value, runner: &Value) -> Value {
    json!({"case_id": case, "runner_id": runner, "wait": false})
}

#[tokio::test]
async fn a_code_needs_a_session_and_the_consoles_origin_and_works_once_within_a_minute() {
    let app = App::start().await;
    let console = app.browser().await;
    assert_eq!(app.visitor().post("/extension/pairing", &[]).await.status(), 403);
    let foreign = console
        .request(reqwest::Method::POST, "/extension/pairing")
        .header("origin", "http://localhost:3000");
    assert_eq!(console.send(foreign).await.status(), 403);

    let late = code(&console, "").await;
    app.advance(61);
    assert_eq!(redeem(&app, &late, "laptop").await.0, 401);
    let fresh = code(&console, "").await;
    let (_, paired) = redeem(&app, &fresh, "laptop").await;
    assert_eq!(redeem(&app, &fresh, "another").await.0, 401);
    assert_eq!(code(&console, &text(&paired["pairing_id"])).await, Value::Null);
    assert!(code(&app.browser().await, &text(&paired["pairing_id"])).await.is_string());
}

#[tokio::test]
async fn a_credential_is_one_runners_and_opens_nothing_else() {
    let app = App::start().await;
    let (_, paired) = redeem(&app, &code(&app.browser().await, "").await, "laptop").await;
    assert_eq!(register(&Runner::with_credential(&app, &paired["credential"])).await, 200);
    let runners = app.runners().await;
    assert_eq!(runners.as_array().unwrap().len(), 1);
    assert_eq!(runners[0]["name"], "owner@example.test · Chrome, Linux");
    assert_eq!((&runners[0]["takes"], &runners[0]["owner"]), (&json!("own"), &json!("owner@example.test")));

    assert_says(app.with(&paired["credential"]).refused("GET /projects", Value::Null).await, "401");
    let owner = app.owner().await;
    assert_eq!(owner.read("/tokens").await.as_array().unwrap().len(), 2);
    let rotate = format!("POST /tokens/{}/rotate", text(&paired["pairing_id"]));
    assert_says(owner.refused(&rotate, Value::Null).await, "404 There is no such token");
}

#[tokio::test]
async fn a_browser_takes_only_its_owners_jobs_until_they_choose_otherwise() {
    let (app, case) = with_case().await;
    let (colleague, _) = app.owner().await.colleague("lin@example.test", "member").await;
    let browser = pair(&app, &app.browser().await, "laptop").await;
    assert_says(colleague.refusal("run_case", json!({"case_id": case})).await, "No runner is online");
    // The owner made this token, but may have made it for someone else.
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "take its jobs only by name");
    app.call("run_case", soon(&case, &browser.id)).await;
    browser.claim().await.pass().await;

    let shared = app.runner("shared").await;
    assert_says(colleague.refusal("run_case", soon(&case, &browser.id)).await, "takes only its owner's jobs");
    app.allow_remote_shop().await;
    app.call("run_case", json!({"case_id": case, "base_url": "https://shop.example", "wait": false})).await;
    assert!(browser.poll("a", 0).await.is_none());
    take(&browser, "all").await;
    browser.claim().await.pass().await;

    app.call("run_case", soon(&case, &browser.id)).await;
    take(&browser, "none").await;
    assert!(browser.poll("b", 0).await.is_none());
    assert_says(colleague.refusal("run_case", soon(&case, &browser.id)).await, "is set to take no jobs");
    assert_eq!(shared.post("/standing", json!({"runner_id": browser.id, "takes": "all"})).await.0, 404);
    assert_eq!(shared.post("/standing", json!({"runner_id": shared.id, "takes": "own"})).await.0, 400);
}

#[tokio::test]
async fn a_persons_loopback_run_goes_to_their_own_browser_among_several_runners() {
    let (app, case) = with_case().await;
    let (shared, browser) = (app.runner("shared").await, pair(&app, &app.browser().await, "laptop").await);
    take(&browser, "all").await;
    app.owner().await.submit(&case, 60).await;
    assert!(shared.poll("a", 0).await.is_none());
    browser.claim().await.pass().await;
}

#[tokio::test]
async fn stop_in_the_side_panel_cancels_the_run_with_that_reason() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    runner.claim().await.post("stop", json!({})).await;
    let ended = app.ended(&run).await;
    assert_eq!(ended["status"], "cancelled");
    assert_says(&ended["report"]["reason"], "Stop was pressed in the side panel");
}

#[tokio::test]
async fn signing_out_unpairs_and_cancels_the_job_and_signing_in_brings_the_same_runner_back() {
    let (app, case) = with_case().await;
    let console = app.browser().await;
    let browser = pair(&app, &console, "laptop").await;
    take(&browser, "all").await;
    let run = app.submit(&case, 60).await;
    browser.claim().await;
    console.submit("/sign-out", &[]).await;
    assert_says(&app.ended(&run).await["report"]["reason"], "signed out");
    assert_eq!(register(&browser).await, 401);

    assert_eq!(pair(&app, &app.browser().await, "laptop").await.id, browser.id);
    assert_eq!(app.runners().await[0]["takes"], "all");
    app.owner().await.colleague("lin@example.test", "member").await;
    pair(&app, &app.browser_of("lin@example.test", OWNERS_PASSWORD).await, "laptop").await;
    assert_eq!(app.runners().await[0]["takes"], "own");
}

#[tokio::test]
async fn switching_organisation_moves_the_browser() {
    let app = App::start().await;
    let other = app.other_organisation().await;
    let theirs = other.signed_in("other@example.test", OWNERS_PASSWORD).await;
    theirs.colleague("owner@example.test", "member").await;
    let console = app.browser().await;
    let first = pair(&app, &console, "laptop").await;
    let current = app.owner().await.read("/session").await;
    let organisations = current["organisations"].as_array().unwrap();
    let next = organisations.iter().find(|each| each["id"] != current["organisation_id"]).unwrap();
    console.submit("/organisation", &[("id", &text(&next["id"]))]).await;
    assert_eq!(register(&first).await, 401);
    pair(&app, &console, "laptop").await;
    let counts =
        [app.runners().await, other.runners().await].map(|runners| runners.as_array().unwrap().len());
    assert_eq!(counts[0] + counts[1], 1);
}

#[tokio::test]
async fn removal_and_a_new_password_unpair_and_a_revoked_browser_cannot_pair_again() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (_, lin) = owner.colleague("lin@example.test", "member").await;
    let lins = pair(&app, &app.browser_of("lin@example.test", OWNERS_PASSWORD).await, "lin").await;
    owner.ok(&format!("DELETE /members/{lin}"), Value::Null).await;
    assert_eq!(register(&lins).await, 401);

    let console = app.browser().await;
    let revoked = pair(&app, &console, "laptop").await;
    owner.ok(&format!("DELETE /runners/{}", text(&revoked.id)), Value::Null).await;
    assert_eq!(register(&revoked).await, 403);
    assert_eq!(redeem(&app, &code(&app.browser().await, "").await, "laptop").await.0, 403);

    let desktop = pair(&app, &console, "desktop").await;
    let passwords = json!({"current_password": OWNERS_PASSWORD, "new_password": "another password"});
    owner.ok("PUT /session/password", passwords).await;
    assert_eq!(register(&desktop).await, 401);
}

#[tokio::test]
async fn a_browser_in_use_outlasts_its_session_and_one_unused_for_a_month_does_not() {
    let app = App::start().await;
    let console = app.browser().await;
    let browser = pair(&app, &console, "laptop").await;
    for _ in 0..2 {
        app.advance(29 * DAY);
        assert_eq!(register(&browser).await, 200);
    }
    assert_eq!(console.get("/extension").await.status(), 303);
    app.advance(30 * DAY);
    assert_eq!(register(&browser).await, 401);
}

#[tokio::test]
async fn recording_from_the_console_needs_an_own_browser_and_only_an_admin_allows_its_origin() {
    let app = App::start().await;
    app.owner().await.colleague("lin@example.test", "member").await;
    let (admin, member) = (app.browser().await, app.browser_of("lin@example.test", OWNERS_PASSWORD).await);
    let record = format!("/projects/{}/record", app.setup.project_id);
    assert_says(admin.refused(&record, &[("start_url", "localhost:3000")]).await, "needs your own browser");

    let browser = pair(&app, &admin, "laptop").await;
    let allowing = [("start_url", "shop.example/cart"), ("allow", "https://shop.example")];
    assert_eq!(member.post(&record, &allowing).await.status(), 403);
    let edited = admin.refused(&record, &[("start_url", "other.example"), allowing[1]]).await;
    assert_says(edited, "Allow https://other.example and start");
    let progress = admin.submit(&record, &allowing).await;
    assert_says(admin.page(&progress).await, "Waiting for your browser");
    assert_eq!(member.get(&progress).await.status(), 404);
    assert_eq!(browser.claim().await.job["settings"]["allowed_origins"], json!(["https://shop.example"]));
    admin.submit(&format!("{progress}/cancel"), &[]).await;
    assert_says(admin.page(&progress).await, "The recording did not start");
}

#[tokio::test]
async fn rerecording_replays_nothing_that_its_page_did_not_show() {
    let (app, case) = with_case().await;
    let console = app.browser().await;
    let browser = pair(&app, &console, "laptop").await;
    let rerecord = |step: u32| format!("/cases/{}/rerecord?step={step}", text(&case));
    assert_eq!(console.get(&rerecord(5)).await.status(), 404);
    assert_says(console.refused(&rerecord(3), &[("revision", "0")]).await, "has just been changed");
    assert!(browser.poll("a", 0).await.is_none());
    console.submit(&rerecord(3), &[("revision", "1")]).await;
    assert_eq!(
        browser.claim().await.job["work"]["recording"]["handover"]["destination"]["mends"]["replayed"],
        2
    );
}
