use cuecast_protocol::PROTOCOL_VERSION;
use serde_json::{Value, json};

use crate::support::{App, Runner, assert_says, eventually, text};

#[tokio::test]
async fn a_loopback_job_that_several_runners_could_take_needs_one_named() {
    let (app, laptop, case) = App::with_case().await;
    let desktop = app.runner("desktop").await;
    let refusal = app.refusal("run_case", json!({"case_id": case})).await;
    assert_says(&refusal, &format!("{} (desktop), {} (laptop)", text(&desktop.id), text(&laptop.id)));

    app.call("run_case", json!({"case_id": case, "runner_id": desktop.id, "wait": false})).await;
    assert!(laptop.poll("a", 0).await.is_none());
    desktop.claim().await.pass().await;

    let agent = app.with(&app.owner().await.token(json!({"default_runner_id": laptop.id})).await["secret"]);
    agent.submit(&case, 60).await;
    assert!(desktop.poll("a", 0).await.is_none());
    laptop.claim().await.pass().await;
    app.advance(6);
    app.runner("desktop").await;
    assert_says(agent.refusal("run_case", json!({"case_id": case})).await, "default runner is offline");
}

#[tokio::test]
async fn a_runner_takes_only_the_projects_that_its_token_reaches() {
    let (app, laptop, case) = App::with_case().await;
    let owner = app.owner().await;
    let elsewhere = owner.ok("POST /projects", json!({"name": "Elsewhere"})).await["id"].take();
    let mut limited = app.clone();
    let token = owner.token(json!({"kind": "runner", "project_ids": [elsewhere]})).await;
    limited.setup.runner_token = serde_json::from_value(token["secret"].clone()).unwrap();
    let runner = limited.runner("limited").await;
    assert_says(
        app.refusal("run_case", json!({"case_id": case, "runner_id": runner.id})).await,
        "limited to other projects",
    );
    assert_says(app.refusal("list_cases", json!({})).await, "(Elsewhere)");

    app.allow_remote_shop().await;
    app.call("run_case", json!({"case_id": case, "base_url": "https://shop.example", "wait": false})).await;
    assert!(runner.poll("a", 0).await.is_none());
    assert_eq!(
        runner.post("/claim", json!({"runner_id": laptop.id, "claim_id": "a", "wait_ms": 0})).await.0,
        404
    );
    laptop.claim().await;
}

#[tokio::test]
async fn a_queued_run_whose_runners_went_away_ends_with_that_reason() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    app.advance(66);
    let ended = app.ended(&run).await;
    assert_eq!(ended["status"], "error");
    assert_says(&ended["report"]["reason"], "went offline while it was queued");
    assert!(runner.poll("a", 0).await.is_none());
}

#[tokio::test]
async fn a_runner_keeps_its_given_name_and_once_revoked_loses_its_job() {
    let (app, runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/runners/{}", text(&runner.id)));
    owner.ok(&format!("PATCH {path}"), json!({"name": "前台"})).await;
    app.runner("laptop").await;
    assert_eq!(app.runners().await[0]["name"], "前台");

    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    owner.ok(&format!("DELETE {path}"), Value::Null).await;
    assert_eq!(lease.status_of("heartbeat", json!({"wait_ms": 0})).await, 409);
    assert_says(&app.ended(&run).await["report"]["reason"], "revoked its runner");
    let device = json!({"device_id": "laptop", "name": "a", "version": "1", "protocol": PROTOCOL_VERSION});
    assert_eq!(runner.post("/register", device).await.0, 401);
    assert_eq!(app.runners().await, json!([]));
}

#[tokio::test]
async fn queued_and_running_work_can_be_cancelled_and_history_says_who_asked() {
    let (app, runner, case) = App::with_case().await;
    let queued = app.submit(&case, 60).await;
    assert_eq!(app.call("cancel_run", json!({"run_id": queued})).await["status"], "cancelled");
    assert!(runner.poll("a", 0).await.is_none());

    app.advance(1);
    let running =
        app.owner().await.ok(&format!("POST /cases/{}/runs", text(&case)), json!({})).await["id"].take();
    let lease = runner.claim().await;
    app.ok(&format!("POST /runs/{}/cancel", text(&running)), Value::Null).await;
    assert_eq!(lease.post("heartbeat", json!({"wait_ms": 20_000})).await["stop"], "cancelled");
    lease.finish().await;

    let runs = app.call("list_runs", json!({"status": "cancelled", "case_id": case})).await["runs"].take();
    let askers: Vec<_> =
        runs.as_array().unwrap().iter().map(|run| [&run["source"], &run["requester_name"]]).collect();
    assert_eq!(askers, [["api", "owner@example.test"], ["mcp", "First token"]]);
    assert_eq!(app.call("list_runs", json!({"cursor": running})).await["runs"][0]["id"], queued);
    assert_eq!(app.call("list_runs", json!({"source": "cli"})).await["runs"], json!([]));
}

async fn reserve(app: &App, listed: &Runner, reservation: &str) -> Runner {
    let device = json!({"device_id": reservation, "name": "job", "version": "1", "protocol": PROTOCOL_VERSION, "reserved": true});
    let (mut runner, (_, registered)) = (listed.clone(), listed.post("/register", device).await);
    runner.id = registered["runner_id"].clone();
    assert!(!app.runners().await.to_string().contains(&text(&runner.id)));
    runner
}

#[tokio::test]
async fn reserved_runners_with_one_token_take_their_own_runs_and_nothing_else() {
    let (app, laptop, case) = App::with_case().await;
    let (one, other) = (reserve(&app, &laptop, "one").await, reserve(&app, &laptop, "other").await);
    let start = format!("POST /cases/{}/runs", text(&case));

    // Loopback work still has only one runner that it could mean, and open work is not theirs either.
    app.allow_remote_shop().await;
    for options in [json!({}), json!({"base_url": "https://shop.example"})] {
        app.ok(&start, options).await;
        assert!(one.poll("a", 0).await.is_none());
        laptop.claim().await.pass().await;
    }
    assert_says(app.refused(&start, json!({"runner_id": one.id})).await, "409");

    let first = app.ok(&start, json!({"reservation": "one"})).await;
    let second = app.ok(&start, json!({"reservation": "other"})).await;
    assert_ne!(first["id"], second["id"]);
    assert!(laptop.poll("a", 0).await.is_none());
    other.claim().await.pass().await;
    assert!(other.poll("a", 0).await.is_none());
    assert_eq!(app.read(&format!("/runs/{}", text(&first["id"]))).await["status"], "queued");
    one.claim().await.pass().await;
}

#[tokio::test]
async fn a_reservation_names_only_a_reserved_runner_that_reaches_the_project() {
    let (app, laptop, case) = App::with_case().await;
    let (owner, start) = (app.owner().await, format!("POST /cases/{}/runs", text(&case)));
    let elsewhere = owner.ok("POST /projects", json!({"name": "Elsewhere"})).await["id"].take();
    let token = owner.token(json!({"kind": "runner", "project_ids": [elsewhere]})).await;
    reserve(&app, &Runner::with_credential(&app, &token["secret"]), "limited").await;
    reserve(&app, &app.other_organisation().await.runner("theirs").await, "foreign").await;
    for (options, refusal) in [
        (json!({"reservation": "laptop"}), "no runner of this organisation"),
        (json!({"reservation": ""}), "no runner of this organisation"),
        (json!({"reservation": "foreign"}), "no runner of this organisation"),
        (json!({"reservation": "limited"}), "limited to other projects"),
        (json!({"reservation": "limited", "runner_id": laptop.id}), "cannot be given with runner_id"),
    ] {
        assert_says(app.refused(&start, options).await, refusal);
    }
}

#[tokio::test]
async fn a_reserved_runner_that_never_comes_is_forgotten_and_its_run_ends() {
    let (app, laptop, case) = App::with_case().await;
    reserve(&app, &laptop, "late").await;
    app.advance(10);
    let start = format!("POST /cases/{}/runs", text(&case));
    let run = app.ok(&start, json!({"reservation": "late"})).await["id"].take();
    app.advance(60);
    assert_eq!(app.ended(&run).await["status"], "error");
    let remaining = "UPDATE runners SET name = name WHERE reserved = 1";
    eventually("it is forgotten", async || app.sql(remaining).await == 0).await;
    assert_says(app.refused(&start, json!({"reservation": "late"})).await, "no runner of this organisation");
}
