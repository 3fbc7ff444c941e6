//! Runs whose cases belong to different environments.

use serde_json::json;

use crate::rows::{each, report};
use crate::support::{App, assert_says};

const OFFICE: &str = "http://localhost:4000";
const STORE: &str = "http://localhost:5000";

#[tokio::test]
async fn each_case_of_a_plan_runs_in_its_own_environment_after_that_ones_login() {
    let (app, runner, login_case) = App::with_case().await;
    let owner = app.owner().await;
    for (name, url) in [("office", OFFICE), ("store", STORE)] {
        let login =
            json!({"case_id": login_case, "path": "/me", "check": {"action": "assert_text", "value": name}});
        let environment = json!({"name": name, "base_url": url, "variables": {"site": name}, "login": login});
        owner.make("environments", environment).await;
    }
    let mut cases = Vec::new();
    for (name, environment) in [("a", "office"), ("b", "office"), ("c", "store"), ("d", "")] {
        let case = app.save_case(&runner, json!({"name": name}), json!({})).await;
        owner.ok(&format!("PATCH /cases/{case}"), json!({"revision": 1, "environment": environment})).await;
        cases.push(case);
    }
    let plan = owner.make("plans", json!({"name": "All", "case_ids": cases})).await;
    let run = app.call("run_plan", json!({"plan_id": plan, "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    let items = &lease.job["work"]["run"]["cases"];
    assert_eq!(
        each(items, "base_url"),
        json!([OFFICE, OFFICE, OFFICE, STORE, STORE, "http://localhost:3000"])
    );
    assert_eq!(
        each(&each(items, "variables"), "site"),
        json!(["office", "office", "office", "store", "store", null])
    );
    assert_eq!(
        each(&each(items, "signed_in_check"), "base_url"),
        json!([OFFICE, null, null, STORE, null, null])
    );

    let skip = async |slot: usize| {
        let verdict = json!({"verdict": "skipped", "reason": "Skipped"});
        let outcome = json!({"case": {"slot": {"case": slot}, "verdict": verdict, "duration_ms": 1}});
        lease.post("results", json!({"results": [outcome]})).await;
    };
    skip(0).await;
    for (slot, has_passed) in [(1, true), (2, true), (3, false)] {
        report(&lease, slot, has_passed).await;
    }
    skip(4).await;
    report(&lease, 5, true).await;
    lease.finish().await;
    let ended = app.ended(&run).await["report"].take();
    assert_eq!(json!([ended["status"], ended["failure"]["position"]]), json!(["failed", 4]));
    assert_eq!(ended["counts"], json!({"passed": 3, "skipped": 1}));
    assert_says(&ended["reason"], "Login");

    app.call("run_plan", json!({"plan_id": plan, "environment": "store", "wait": false})).await;
    let job = runner.claim().await.job;
    assert_eq!(each(&job["work"]["run"]["cases"], "base_url"), json!([STORE, STORE, STORE, STORE]));
    assert_eq!(job["login"]["check"]["base_url"], STORE);
}
