//! What a large plan allocates. `benchmarks/memory` measures the whole process.

use futures::future::join_all;
use reqwest::Response;
use serde_json::{Value, json};

use crate::support::{App, SHOP, heap, messages, passed, text};
use crate::transfer::Project;

const STEPS: usize = 5;

async fn plan_of(app: &App, cases: usize) -> Value {
    let keys: Vec<_> = (0..cases).map(|number| format!("{number} of {cases}")).collect();
    let steps = vec![json!({"action": "press", "key": "a", "context": {"title": "a".repeat(500)}}); STEPS];
    let case = |key| json!({"key": key, "name": key, "base_url": SHOP, "start_url": "/", "steps": steps});
    let plan = json!({"name": format!("{cases} cases"), "cases": keys, "policy": "run_all"});
    let file = json!({"format": "cuecast-project", "version": 1, "plans": [plan], "cases": Vec::from_iter(keys.iter().map(case))});
    Project::first_of(app).await.import(&file).await["items"][cases]["id"].take()
}

/// Returns once the call is waiting. All calls for one plan join the same run.
async fn start_waiting(app: &App, plan: &Value) -> Response {
    let arguments = json!({"plan_id": plan, "idempotency_key": text(plan)});
    let call = json!({"name": "run_plan", "arguments": arguments, "_meta": {"progressToken": 1}});
    let mut response = app.send(app.request("tools/call", call)).await;
    while !String::from_utf8_lossy(&response.chunk().await.unwrap().unwrap()).contains("steps done") {}
    response
}

async fn cases_passed(waiting: Response) -> Value {
    messages(waiting).await.pop().unwrap()["result"]["structuredContent"]["report"]["counts"]["passed"].take()
}

fn passing(case: usize) -> impl Iterator<Item = Value> {
    let slot = json!({"case": case});
    let verdict = json!({"case": {"slot": slot, "verdict": {"verdict": "passed"}, "duration_ms": 90}});
    (0..STEPS).map(move |index| json!({"step": {"slot": slot, "result": passed(index)}})).chain([verdict])
}

#[tokio::test]
async fn two_hundred_waits_on_a_plan_of_500_cases_fit_in_100_mb() {
    if !heap::is_alone("two_hundred_waits_on_a_plan_of_500_cases_fit_in_100_mb") {
        return;
    }
    let app = App::start().await;
    let (runner, plan) = (app.runner("laptop").await, plan_of(&app, 500).await);
    let (passes, usage) = heap::measure(async {
        let waits = join_all((0..200).map(|_| start_waiting(&app, &plan))).await;
        let lease = runner.claim().await;
        lease.post("results", json!({"results": Vec::from_iter((0..500).flat_map(passing))})).await;
        lease.finish().await;
        join_all(waits.into_iter().map(cases_passed)).await
    })
    .await;
    assert_eq!(passes, [500; 200]);
    assert!(usage.peak < 100 << 20, "they took {} MB", usage.peak >> 20);
}

#[tokio::test]
async fn a_case_costs_the_same_in_a_plan_ten_times_as_large() {
    if !heap::is_alone("a_case_costs_the_same_in_a_plan_ten_times_as_large") {
        return;
    }
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let bytes_for_each = async |cases: usize| {
        let plan = plan_of(&app, cases).await;
        let (passes, usage) = heap::measure(async {
            let (waiting, lease) = (start_waiting(&app, &plan).await, runner.claim().await);
            for case in 0..cases {
                lease.post("results", json!({"results": Vec::from_iter(passing(case))})).await;
            }
            lease.finish().await;
            cases_passed(waiting).await
        })
        .await;
        assert_eq!(passes, cases);
        usage.total / cases
    };
    let (small, large) = (bytes_for_each(30).await, bytes_for_each(300).await);
    assert!(large < small * 5 / 4, "{small} bytes for each of 30 cases, and {large} for each of 300");
}
