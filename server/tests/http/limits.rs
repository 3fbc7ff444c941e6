//! The limits on request rate, queue depth, bodies and nesting.

use std::num::NonZeroU32;

use serde_json::{Value, json};

use crate::support::{App, assert_says, click, text};

/// So few that the allowance hardly grows while a test spends it.
async fn allowing_three_requests() -> App {
    App::start_with(|config| config.limits.requests_per_minute = NonZeroU32::new(3).unwrap()).await
}

/// How many are answered before the first 429.
async fn allowance(status: impl AsyncFn() -> u16) -> usize {
    for answered in 0..100 {
        match status().await {
            429 => return answered,
            status => assert_eq!(status, 200),
        }
    }
    panic!("No request was refused.");
}

#[tokio::test]
async fn a_token_past_its_rate_is_told_when_to_come_back_and_holds_up_no_other() {
    let app = allowing_three_requests().await;
    let other = app.other_organisation().await;
    assert!(allowance(async || app.rest("GET /projects", Value::Null).await.0).await >= 3);
    allowance(async || app.send(app.request("tools/list", json!({}))).await.status().as_u16()).await;
    let refusal = loop {
        let response = app.send(app.http.get(format!("{}/api/v1/projects", app.url))).await;
        if response.status() != 200 {
            break response;
        }
    };
    let seconds: u32 = refusal.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((1..=21).contains(&seconds), "{seconds}");
    let error = refusal.json::<Value>().await.unwrap()["error"].take();
    assert_eq!(error["code"], "too_many_requests");
    assert_says(&error["message"], &format!("Try again in {seconds} s."));

    other.read("/projects").await;
    assert_eq!(app.get(&format!("{}/healthz", app.url)).await.status(), 200);
}

#[tokio::test]
async fn a_runner_token_has_ten_times_the_rate_and_a_person_has_one_for_all_entrances() {
    let app = allowing_three_requests().await;
    let runner = app.runner("laptop").await;
    assert!(
        allowance(async || runner.post("/standing", json!({"runner_id": runner.id})).await.0).await >= 29
    );

    let (browser, owner) = (app.browser().await, app.owner().await);
    allowance(async || owner.rest("GET /members", Value::Null).await.0).await;
    allowance(async || browser.get("/settings/account").await.status().as_u16()).await;
}

#[tokio::test]
async fn a_full_queue_refuses_a_new_job_and_still_answers_a_repeat() {
    let app = App::start_with(|config| config.limits.queued_jobs = NonZeroU32::new(2).unwrap()).await;
    let runner = app.runner("laptop").await;
    let case = app.recorded_case(&runner, "Pay", json!([click("Pay")])).await;
    let route = format!("POST /cases/{}/runs", text(&case));
    let keyed = |key: &str| json!({"idempotency_key": key});
    let first = app.ok(&route, keyed("a")).await;
    app.ok(&route, keyed("b")).await;
    assert_says(app.refused(&route, keyed("c")).await, "409 This organisation has 2 jobs waiting");
    assert_eq!(app.ok(&route, keyed("a")).await["id"], first["id"]);

    let other = app.other_organisation().await;
    other.recorded_case(&other.runner("theirs").await, "Pay", json!([click("Pay")])).await;
    runner.claim().await;
    app.ok(&route, keyed("c")).await;
    assert_says(app.refused(&route, keyed("d")).await, "409");
}

#[tokio::test]
async fn a_body_that_is_too_large_or_too_deep_is_refused_by_name() {
    let (app, _, case) = App::with_case().await;
    let owner = app.owner().await;
    let name = "a".repeat((2 << 20) - r#"{"name":""}"#.len());
    assert_says(owner.refused("POST /projects", json!({"name": name})).await, "400 name");
    assert_says(owner.refused("POST /projects", json!({"name": name + "a"})).await, "larger than 2 MB");

    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    let edit = async |levels: usize| {
        let body = format!(r#"{{"revision": 1, "steps": {}}}"#, nested(levels - 1));
        let request = app.http.patch(format!("{}/api/v1/cases/{}", app.url, text(&case))).body(body);
        owner.send(request).await.text().await.unwrap()
    };
    assert_says(edit(127).await, "steps[0]");
    for levels in [128, 100_000] {
        assert_says(edit(levels).await, "body: is nested more than 127 levels deep");
    }
    let call =
        format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {}}}"#, nested(100_000));
    assert!(app.send(app.request("", Value::Null).body(call)).await.status().is_client_error());
}
