use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tokio::task::JoinSet;

use crate::support::{App, JPEG, SCREENSHOT, assert_says, passed};

#[tokio::test]
async fn a_passing_replay_verifies_its_case() {
    let (app, runner, case) = App::with_case().await;
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["verified"], false);
    let (run, ()) = tokio::join!(app.call("run_case", json!({"case_id": case})), async {
        runner.claim().await.pass().await
    });
    assert_eq!((&run["status"], &run["report"]["healed"]), (&json!("passed"), &json!(0)));
    assert!(run["report"].get("failure").is_none());
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["verified"], true);
}

#[tokio::test]
async fn a_failure_names_its_step_and_its_cause() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let candidates = json!([{"description": "the heading \"再见\""}]);
    let failure = json!({"kind": "assertion", "message": "No.", "expected": "欢迎", "actual": "再见", "candidates": candidates});
    runner.claim().await.fail(2, failure.clone()).await;

    let mut expected = failure;
    (expected["case_id"], expected["position"], expected["step"]) = (case.clone(), 1.into(), 3.into());
    expected["sentence"] = "Expect the page to contain \"欢迎\"".into();
    let ended = app.ended(&run).await;
    assert_eq!((&ended["status"], &ended["report"]["failure"]), (&json!("failed"), &expected));
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["verified"], false);
}

#[tokio::test]
async fn a_fault_of_the_runner_is_an_error_and_not_a_failure() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    runner.claim().await.fail(1, json!({"kind": "outcome_unknown", "message": "The tab closed."})).await;
    assert_eq!(app.ended(&run).await["status"], "error");

    let run = app.submit(&case, 60).await;
    runner
        .claim()
        .await
        .post("finish", json!({"failure": {"kind": "browser", "message": "No window."}}))
        .await;
    let ended = app.ended(&run).await;
    assert_eq!(
        (&ended["status"], &ended["report"]["failure"]["message"]),
        (&json!("error"), &json!("No window."))
    );
}

#[tokio::test]
async fn a_verdict_without_its_steps_is_no_pass() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.step(passed(0)).await;
    lease.step(passed(0)).await;
    let stray = json!({"results": [{"step": {"slot": {"case": 0}, "result": passed(3)}}]});
    assert_eq!(lease.status_of("results", stray).await, 400);
    lease.verdict(json!({"verdict": "passed"})).await;
    lease.finish().await;
    let report = app.ended(&run).await["report"].take();
    assert_eq!((&report["status"], &report["cases"][0]["status"]), (&json!("error"), &json!("error")));
}

#[tokio::test]
async fn detail_and_screenshots_come_on_request() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_screenshot(SCREENSHOT, JPEG).await;
    lease.pass().await;

    assert!(
        app.call("get_report", json!({"run_id": run})).await["report"]["cases"][0].get("steps").is_none()
    );
    let step =
        app.call("get_report", json!({"run_id": run, "detail": true})).await["report"]["cases"][0]["steps"]
            [1]
        .take();
    assert_eq!(
        (&step["step"], &step["answered_by"], &step["log"]),
        (&json!(2), &json!("worker"), &passed(1)["log"])
    );
    assert_eq!(step["sentence"], "Click the button \"Sign in\"");

    let shot = app.tool("get_screenshot", json!({"run_id": run, "step": 1})).await;
    assert_eq!(
        shot["content"],
        json!([{"type": "image", "mimeType": "image/jpeg", "data": BASE64_STANDARD.encode(JPEG)}])
    );
    assert!(shot.get("structuredContent").is_none());
    assert_eq!(
        app.refusal("get_screenshot", json!({"run_id": run, "step": 4})).await,
        "step: must be from 1 to 3"
    );
}

#[tokio::test]
async fn detail_that_a_client_would_cut_comes_in_parts() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    for index in 0..3 {
        let mut result = passed(index);
        result["log"] = json!(["a".repeat(10_000)]);
        lease.step(result).await;
    }
    let part = async |step| {
        let arguments = json!({"run_id": run, "case_id": case, "from_step": step});
        app.call("get_report", arguments).await["report"]["cases"][0].take()
    };
    let (first, second) = (part(1).await, part(3).await);
    assert_eq!([&first["steps"][1]["step"], &first["next_step"], &second["steps"][0]["step"]], [2, 3, 3]);
    assert!(second.get("next_step").is_none());
}

#[tokio::test]
async fn a_run_carries_its_own_base_url_and_healing() {
    let (app, runner, case) = App::with_case().await;
    let arguments =
        json!({"case_id": case, "base_url": "http://127.0.0.1:9/app/", "healing": false, "wait_seconds": 0});
    assert_eq!(app.call("run_case", arguments).await["status"], "queued");
    let job = runner.claim().await.job;
    assert_eq!(job["settings"]["healing"], false);
    assert_eq!(job["work"]["run"]["cases"][0]["base_url"], "http://127.0.0.1:9/app");
    assert_says(
        app.refusal("run_case", json!({"case_id": case, "base_url": "https://shop.example"})).await,
        "not allowed",
    );
}

#[tokio::test]
async fn one_key_makes_one_run_and_refuses_other_arguments() {
    let (app, runner, case) = App::with_case().await;
    let arguments = json!({"case_id": case, "idempotency_key": "k", "wait": false});
    let mut calls = JoinSet::new();
    for _ in 0..50 {
        let (agent, arguments) = (app.clone(), arguments.clone());
        calls.spawn(async move { agent.call("run_case", arguments).await["run_id"].take() });
    }
    let runs = calls.join_all().await;
    assert!(runs.iter().all(|run| *run == runs[0]));

    runner.claim().await.pass().await;
    app.advance(60);
    assert_eq!(app.call("run_case", arguments).await["status"], "passed", "though no runner is online now");
    let other = json!({"case_id": case, "idempotency_key": "k", "healing": false});
    assert_says(app.refusal("run_case", other).await, "idempotency_key: was already used");
}

#[tokio::test]
async fn a_call_with_no_key_joins_its_twin_only_until_that_ends() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 600).await;
    let twin = app.call("run_case", json!({"case_id": case, "wait_seconds": 0})).await;
    assert_eq!((&twin["run_id"], &twin["joined"]), (&run, &json!(true)));
    runner.claim().await.pass().await;
    assert_ne!(app.submit(&case, 600).await, run);
}

#[tokio::test]
async fn a_run_is_refused_with_no_runner_online_or_with_an_unknown_name() {
    let (app, _runner, case) = App::with_case().await;
    app.advance(6);
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "No runner is online");
    app.sql("UPDATE case_revisions SET script = replace(script, '欢迎', '{{who}}')").await;
    assert_says(
        app.refusal("run_case", json!({"case_id": case})).await,
        "Step 3 of \"Sign in\" uses {{who}}",
    );
}
