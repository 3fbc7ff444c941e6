//! Runners whose protocol version the server does not accept.

use cuecast_protocol::runner::{ErrorBody, Outdated};
use cuecast_protocol::{MIN_PROTOCOL_VERSION, PROTOCOL_VERSION};
use serde_json::{Value, json};

use crate::pairing::{code, pair};
use crate::support::{App, Runner, SHOP, assert_says, text};

const OLD: u32 = MIN_PROTOCOL_VERSION - 1;

/// As the first release sends it.
fn device(id: &str, protocol: u32) -> Value {
    json!({"device_id": id, "name": id, "version": "0.1.0", "protocol": protocol, "reads_imported_steps": true})
}

/// Leaves the runners as a migration does those that registered with an earlier server.
async fn upgrade_server(app: &App) {
    assert!(app.sql(&format!("UPDATE runners SET protocol = {OLD}")).await > 0);
}

async fn claim_status(runner: &Runner) -> u16 {
    runner.post("/claim", json!({"runner_id": runner.id, "claim_id": "a", "wait_ms": 0})).await.0
}

/// 400 is the only status whose message the first release's side panel shows, for pairing and registering alike.
#[track_caller]
fn assert_refused((status, mut reply): (u16, Value), side: Outdated, advice: &str) {
    let error: ErrorBody = serde_json::from_value(reply["error"].take()).unwrap();
    assert_eq!((status, error.outdated()), (400, Some(side)), "{error:?}");
    assert_says(error.message, advice);
}

async fn state_of(app: &App, name: &str) -> Value {
    let runners = app.runners().await;
    let runner = runners.as_array().unwrap().iter().find(|runner| runner["name"] == name).unwrap();
    json!({"online": runner["online"], "outdated": runner["outdated"]})
}

#[tokio::test]
async fn an_old_runner_is_told_how_to_update_and_is_listed_as_outdated_until_it_has() {
    let (app, runner, _) = App::with_case().await;
    let refusal = runner.post("/register", device("old", OLD)).await;
    assert_refused(refusal, Outdated::Runner, "restart `cuecast runner`");
    assert_eq!(state_of(&app, "old").await, json!({"online": false, "outdated": true}));
    let page = app.browser().await.page("/settings/runners").await;
    assert!(page.contains(">Outdated<") && page.contains("same release of cuecast"), "{page}");

    app.runner("old").await;
    assert_eq!(state_of(&app, "old").await, json!({"online": true, "outdated": false}));
}

#[tokio::test]
async fn a_run_says_so_when_only_outdated_runners_could_take_it() {
    let (app, runner, case) = App::with_case().await;
    let old = app.runner("old").await;
    old.post("/register", device("old", OLD)).await;
    let named = json!({"case_id": case, "runner_id": old.id});
    assert_says(app.refusal("run_case", named).await, "this runner is outdated");

    // The case is on loopback, where a second runner would make the choice ambiguous.
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;

    app.advance(20);
    let refusal = app.refusal("run_case", json!({"case_id": case})).await;
    assert_says(&refusal, &format!("this runner is outdated: {} (old)", text(&old.id)));
    assert_says(&refusal, "chrome://extensions");
    app.advance(20);
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "No runner is online");
}

#[tokio::test]
async fn a_runner_that_registered_before_the_upgrade_gets_no_job_and_is_sent_to_register_again() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    upgrade_server(&app).await;
    assert_eq!(claim_status(&runner).await, 404);
    assert_eq!(state_of(&app, "laptop").await, json!({"online": false, "outdated": true}));

    for _ in 0..5 {
        app.advance(15);
        assert_refused(runner.post("/register", device("laptop", OLD)).await, Outdated::Runner, "outdated");
        assert_eq!(claim_status(&runner).await, 404);
    }
    let ended = app.ended(&run).await;
    assert_eq!(ended["status"], "error");
    assert_says(&ended["report"]["reason"], "are outdated, so no step was run");
}

#[tokio::test]
async fn a_job_that_was_running_at_the_upgrade_may_finish() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    upgrade_server(&app).await;
    assert_eq!(state_of(&app, "laptop").await["online"], false);
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
}

#[tokio::test]
async fn a_browser_pairs_only_with_a_version_that_the_server_accepts() {
    let app = App::start().await;
    let (code, nobody) =
        (code(&app.browser().await, "").await, Runner::with_credential(&app, &json!("none")));
    let pair =
        async |protocol| nobody.post("/pair", json!({"code": code, "device": device("a", protocol)})).await;
    assert_refused(pair(OLD).await, Outdated::Runner, "chrome://extensions");
    assert_refused(pair(PROTOCOL_VERSION + 1).await, Outdated::Server, "Upgrade the server");
    assert_eq!(app.runners().await, json!([]));
    assert_eq!(pair(PROTOCOL_VERSION).await.0, 200);
}

#[tokio::test]
async fn a_browser_that_was_paired_before_the_upgrade_records_nothing_until_it_is_updated() {
    let app = App::start().await;
    let console = app.browser().await;
    let browser = pair(&app, &console, "laptop").await;
    upgrade_server(&app).await;
    for route in ["workspace", "origins", "drafts/a", "verify", "runs/a"] {
        let refusal = browser.post(&format!("/manual/{route}"), json!({})).await;
        assert_refused(refusal, Outdated::Runner, "The extension is outdated");
    }
    let start = format!("POST /projects/{}/recordings", app.setup.project_id);
    assert_says(
        app.owner().await.refused(&start, json!({"start_url": SHOP})).await,
        "this runner is outdated",
    );
    assert_says(console.page("/settings/runners").await, "Unzip a new download");

    assert_eq!(browser.post("/register", device("laptop", PROTOCOL_VERSION)).await.0, 200);
    assert_eq!(browser.post("/manual/workspace", json!({})).await.0, 200);
}

#[tokio::test]
async fn a_newer_runner_is_told_to_upgrade_the_server_which_says_what_it_accepts() {
    let app = App::start().await;
    let refusal = app.runner("laptop").await.post("/register", device("new", PROTOCOL_VERSION + 1)).await;
    assert_refused(refusal, Outdated::Server, "Upgrade the server");
    assert_eq!(app.runners().await.as_array().unwrap().len(), 1);
    let (_, accepted) = Runner::with_credential(&app, &json!("none")).post("/versions", json!({})).await;
    assert_eq!(accepted, json!({"min": MIN_PROTOCOL_VERSION, "max": PROTOCOL_VERSION}));
}
