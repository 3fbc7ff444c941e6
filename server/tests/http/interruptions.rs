//! What a caller is told of a run when its database or its runner is out of touch.

use serde_json::{Value, json};

use crate::support::{App, Lease, Runner, assert_says, click, eventually, passed, text};

/// After this a run can still be started, and no run's progress can be read.
async fn break_reading(app: &App) {
    const SPOIL: &str = "UPDATE tasks SET cases_done = -1";
    app.sql(SPOIL).await;
    match app.database.url {
        Some(_) => app.sql("ALTER TABLE tasks ALTER cases_done SET DEFAULT -1").await,
        None => app.sql(&format!("CREATE TRIGGER spoil AFTER INSERT ON tasks BEGIN {SPOIL}; END")).await,
    };
}

#[tokio::test]
async fn a_wait_that_loses_its_database_gives_the_run_as_it_last_was() {
    let (app, _runner, case) = App::with_case().await;
    let params = json!({"name": "run_case", "arguments": {"case_id": case}, "_meta": {"progressToken": "p"}});
    let mut response = app.send(app.request("tools/call", params)).await;
    while !str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap().contains("steps done") {}
    let run = app.call("list_runs", json!({})).await["runs"][0]["id"].take();
    break_reading(&app).await;
    app.advance(600);

    let result = crate::support::messages(response).await.pop().unwrap()["result"].take();
    let reply = &result["structuredContent"];
    assert_eq!([&result["isError"], &reply["run_id"], &reply["stale"]], [&json!(false), &run, &json!(true)]);
    assert_says(&reply["warning"], "Do not start it again");
}

#[tokio::test]
async fn an_error_that_follows_the_start_of_a_run_names_it() {
    let (app, _runner, case) = App::with_case().await;
    break_reading(&app).await;
    let (status, reply) = app.rest(&format!("POST /cases/{}/runs", text(&case)), json!({})).await;
    let run = text(&reply["error"]["run_id"]);
    assert_eq!(
        (status, app.sql(&format!("UPDATE tasks SET name = name WHERE id = '{run}'")).await),
        (500, 1)
    );
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, &format!("{run} was started"));
}

async fn plan_under_way(policy: &str) -> (App, Runner, Value, Lease) {
    let app = App::start().await;
    let (runner, mut case_ids) = (app.runner("laptop").await, Vec::new());
    for name in ["Tea", "Coffee", "Cake"] {
        case_ids.push(app.recorded_case(&runner, name, json!([click(name)])).await);
    }
    let plan = json!({"name": "Orders", "case_ids": case_ids, "policy": policy});
    let plan = app.owner().await.make("plans", plan).await;
    let run = app.call("run_plan", json!({"plan_id": plan, "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    (app, runner, run, lease)
}

async fn statuses(app: &App, run: &Value) -> Vec<String> {
    let cases = app.ended(run).await["report"]["cases"].take();
    cases.as_array().unwrap().iter().map(|case| text(&case["status"])).collect()
}

#[tokio::test]
async fn the_cases_that_a_lost_runner_did_not_report_are_unknown() {
    let (app, _runner, run, _lease) = plan_under_way("run_all").await;
    app.advance(46);
    assert_eq!(statuses(&app, &run).await, ["lost", "unknown", "unknown"]);
    let page = app.browser().await.page(&format!("/runs/{}?case=3", text(&run))).await;
    assert_says(&page, "Unknown 2");
    assert!(!page.contains("Not run") && !page.contains("did not come to"));
}

#[tokio::test]
async fn so_are_those_of_a_worker_that_was_stopped_whatever_the_plans_policy() {
    let (app, _runner, run, lease) = plan_under_way("stop_on_first_failure").await;
    lease.post("finish", json!({"failure": {"kind": "outcome_unknown", "message": "Stopped."}})).await;
    assert_eq!(statuses(&app, &run).await, ["error", "unknown", "unknown"]);
}

#[tokio::test]
async fn a_case_that_a_reported_failure_ruled_out_is_skipped() {
    let (app, _runner, run, lease) = plan_under_way("stop_on_first_failure").await;
    lease.verdict(json!({"verdict": "failed", "failure": {"kind": "navigation", "message": "Down."}})).await;
    app.advance(46);
    assert_eq!(statuses(&app, &run).await[2], "skipped");
}

#[tokio::test]
async fn a_cancelled_run_may_still_act_until_its_lease_has_ended() {
    let (app, _runner, run, _lease) = plan_under_way("run_all").await;
    let (arguments, path) = (json!({"run_id": run}), format!("/runs/{}", text(&run)));
    let (browser, cancel) = (app.browser().await, format!("POST {path}/cancel"));
    let (by_mcp, by_rest) =
        tokio::join!(app.call("cancel_run", arguments.clone()), app.ok(&cancel, Value::Null));
    assert_says(&by_mcp["warning"], "may still be acting");
    let told = async || {
        let report = app.call("get_report", arguments.clone()).await["report"].take();
        [app.call("get_run", arguments.clone()).await, app.read(&path).await, report]
    };
    for reply in told().await.into_iter().chain([by_mcp, by_rest]) {
        assert_eq!([&reply["status"], &reply["may_act_until"]], ["cancelled", "2027-01-15T08:00:45.900Z"]);
    }
    assert_says(browser.page(&path).await, "may still be acting");

    app.advance(46);
    assert!(told().await.iter().all(|reply| reply["may_act_until"].is_null() && reply["warning"].is_null()));
    assert!(!browser.page(&path).await.contains("may still be acting"));
    assert_eq!(statuses(&app, &run).await, ["cancelled", "unknown", "unknown"]);
}

#[tokio::test]
async fn a_cancelled_run_whose_runner_confirms_has_stopped() {
    let (app, runner, case) = App::with_case().await;
    let arguments = json!({"run_id": app.submit(&case, 60).await});
    let lease = runner.claim().await;
    tokio::join!(app.call("cancel_run", arguments.clone()), async {
        while lease.post("heartbeat", json!({"wait_ms": 20_000})).await["stop"].is_null() {}
        lease.finish().await;
    });
    let expected = json!({"run_id": arguments["run_id"], "status": "cancelled"});
    assert_eq!(app.call("cancel_run", arguments).await, expected);
}

#[tokio::test]
async fn a_runner_whose_token_ends_leaves_the_list_and_its_run_says_why() {
    for change in ["POST /tokens/{id}/rotate", "DELETE /tokens/{id}", "expiry"] {
        let (app, _laptop, case) = App::with_case().await;
        let (owner, mut agent) = (app.owner().await, app.clone());
        let token = owner.token(json!({"kind": "runner", "expires_at": "2027-01-15T08:00:10Z"})).await;
        agent.setup.runner_token = serde_json::from_value(token["secret"].clone()).unwrap();
        let runner = agent.runner("desk").await;
        let arguments = json!({"case_id": case, "runner_id": runner.id, "wait": false});
        let run = json!({"run_id": app.call("run_case", arguments).await["run_id"]});
        runner.claim().await.step(passed(0)).await;
        assert_eq!(runner.post("/check", json!({"device_id": "desk"})).await.0, 200);

        match change {
            "expiry" => app.advance(10),
            route => drop(owner.ok(&route.replace("{id}", &text(&token["id"])), Value::Null).await),
        }
        assert_eq!(runner.post("/check", json!({"device_id": "desk"})).await.0, 401);
        assert!(!app.runners().await.to_string().contains("desk"), "{change}");
        eventually("it ends", async || app.call("get_run", run.clone()).await["status"] != "running").await;
        let ended = app.call("get_run", run).await;
        assert_says(&ended["report"]["reason"], "token was rotated or revoked, or has expired");
        assert!(ended["may_act_until"].is_string(), "{change}");
    }
}
