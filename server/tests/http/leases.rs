use std::sync::Arc;

use serde_json::json;
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::support::{App, JPEG, SCREENSHOT, assert_says, eventually, passed};

#[tokio::test]
async fn a_repeated_claim_gets_the_same_lease_and_another_gets_none() {
    let (app, runner, case) = App::with_case().await;
    app.submit(&case, 60).await;
    let first = runner.poll("a", 0).await.unwrap();
    assert_eq!(runner.poll("a", 0).await.unwrap().id, first.id);
    assert!(runner.poll("b", 0).await.is_none());
}

#[tokio::test]
async fn runners_that_claim_at_once_never_share_a_job() {
    let (app, _runner, case) = App::with_case().await;
    app.allow_remote_shop().await;
    for seconds in 60..65 {
        let run = json!({"case_id": case, "base_url": "https://shop.example", "timeout_seconds": seconds, "wait": false});
        app.call("run_case", run).await;
    }
    let (mut claims, start) = (JoinSet::new(), Arc::new(Barrier::new(20)));
    for number in 0..20 {
        let (runner, start) = (app.runner(&format!("runner {number}")).await, start.clone());
        claims.spawn(async move {
            start.wait().await;
            runner.poll("a", 0).await
        });
    }
    let leases = claims.join_all().await.into_iter().flatten();
    let mut limits: Vec<_> = leases.map(|lease| lease.job["time_left_ms"].as_u64().unwrap() / 1000).collect();
    limits.sort();
    assert_eq!(limits, [60, 61, 62, 63, 64]);
}

#[tokio::test]
async fn a_run_whose_lease_expires_is_lost_keeps_its_steps_and_is_not_started_again() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    let lease = runner.poll("a", 0).await.unwrap();
    lease.step(passed(0)).await;
    app.advance(46);

    let late =
        [("heartbeat", json!({"wait_ms": 0})), ("results", json!({"results": []})), ("finish", json!({}))];
    for (path, body) in late {
        assert_eq!(lease.status_of(path, body).await, 409, "{path}");
    }
    assert_eq!(lease.put_screenshot(SCREENSHOT, JPEG).await, 409);
    let ended = app.ended(&run).await;
    assert_eq!((&ended["status"], &ended["progress"]["steps_done"]), (&json!("lost"), &json!(1)));
    assert_says(&ended["report"]["failure"]["message"], "may or may not have acted");
    assert!(runner.poll("a", 0).await.is_none());
}

#[tokio::test]
async fn heartbeats_keep_a_lease_and_its_runner_online() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    let lease = runner.claim().await;
    for _ in 0..3 {
        app.advance(40);
        assert_eq!(app.runners().await[0]["online"], true);
        assert_eq!(
            lease.post("heartbeat", json!({"wait_ms": 0})).await,
            json!({"stop": null, "cleanup_ms": 0})
        );
    }
    lease.pass().await;
    lease.finish().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
}

#[tokio::test]
async fn a_run_past_its_limit_is_told_to_stop_and_may_still_report() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 10).await;
    let lease = runner.claim().await;
    app.advance(10);
    assert_eq!(lease.post("heartbeat", json!({"wait_ms": 20_000})).await["stop"], "timed_out");
    lease.fail(1, json!({"kind": "stopped", "message": "Stopped."})).await;

    let report = app.ended(&run).await["report"].take();
    assert_eq!((&report["status"], &report["failure"]["step"]), (&json!("timed_out"), &json!(2)));
    assert_says(&report["failure"]["message"], "limit of 10 s");
}

#[tokio::test]
async fn a_queued_run_that_nobody_takes_times_out() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 10).await;
    app.advance(10);
    assert!(runner.poll("a", 0).await.is_none());
    assert_says(&app.ended(&run).await["report"]["reason"], "No runner took it");
}

#[tokio::test]
async fn a_lease_outlives_a_restart_which_answers_open_polls() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    let lease = runner.claim().await;
    let idle = app.runner("idle").await;
    app.advance(6);
    let poll = tokio::spawn(async move { idle.poll("a", 20_000).await.is_none() });
    eventually("the poll is open", async || app.runners().await[1]["online"] == true).await;

    let app = app.restart().await;
    assert!(poll.await.unwrap());
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
}

#[tokio::test]
async fn a_runner_whose_poll_drops_goes_offline_before_the_poll_would_have_ended() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    app.advance(6);
    let poll = tokio::spawn(async move { runner.poll("a", 20_000).await.is_none() });
    eventually("it is online", async || app.runners().await[0]["online"] == true).await;
    poll.abort();
    let noticed = "UPDATE runners SET name = name WHERE online_until < 1800000010000";
    eventually("the server notices", async || app.sql(noticed).await == 1).await;
    app.advance(2);
    assert_eq!(app.runners().await[0]["online"], false);
}

#[tokio::test]
async fn a_device_keeps_its_id_and_only_an_ephemeral_one_is_forgotten() {
    let app = App::start().await;
    let (laptop, ci) = (app.runner("laptop").await, app.runner("ci").await);
    assert_eq!(app.runner("laptop").await.id, laptop.id);
    app.advance(120);
    let remaining = json!([{"id": laptop.id, "name": "laptop", "online": false, "outdated": false, "busy": false, "takes": "all"}]);
    eventually("the ephemeral runner is gone", async || app.runners().await == remaining).await;
    assert_eq!(ci.post("/claim", json!({"runner_id": ci.id, "claim_id": "a", "wait_ms": 0})).await.0, 404);
}

#[tokio::test]
async fn a_screenshot_needs_a_well_formed_id_and_must_be_a_jpeg_of_bounded_size() {
    let (app, runner, case) = App::with_case().await;
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    assert_eq!(lease.put_screenshot("..%2Fsecret.key", JPEG).await, 400);
    assert_eq!(lease.put_screenshot(SCREENSHOT, b"<svg/>").await, 400);
    let mut huge = JPEG.to_vec();
    huge.resize((8 << 20) + 1, 0);
    assert_eq!(lease.put_screenshot(SCREENSHOT, &huge).await, 400);
    assert_eq!(lease.put_screenshot(SCREENSHOT, JPEG).await, 200);
    assert_eq!(lease.put_screenshot(SCREENSHOT, JPEG).await, 200);
}
