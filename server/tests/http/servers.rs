//! Two servers on one database, and what is asked of both at once.

use std::collections::HashSet;

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::{App, OWNERS_PASSWORD, assert_says, button, click, eventually, passed, text};

const REMOTE: &str = "https://shop.example";

async fn statuses(requests: [impl Future<Output = (u16, Value)>; 2]) -> Vec<u16> {
    let mut statuses: Vec<_> = join_all(requests).await.into_iter().map(|(status, _)| status).collect();
    statuses.sort_unstable();
    statuses
}

async fn tallied(app: &App) -> Value {
    app.read(&format!("/projects/{}/overview?days=1", app.setup.project_id)).await["days"][0]["results"]
        .take()
}

#[tokio::test]
async fn an_agent_on_one_server_records_runs_and_cancels_with_a_runner_on_the_other() {
    let app = App::start().await;
    let twin = app.twin().await;
    let runner = twin.runner("laptop").await;
    let case = json!(app.save_case(&runner, json!({"name": "Sign in"}), json!({})).await);
    let (run, ()) = tokio::join!(app.call("run_case", json!({"case_id": case})), async {
        runner.claim().await.pass().await
    });
    assert_eq!((&run["status"], &run["progress"]["steps_done"]), (&json!("passed"), &json!(3)));

    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let (heard, _) = tokio::join!(
        lease.post("heartbeat", json!({"wait_ms": 20_000})),
        app.call("cancel_run", json!({"run_id": run}))
    );
    assert_eq!(heard["stop"], "cancelled");
}

#[tokio::test]
async fn a_call_that_is_repeated_on_both_at_once_makes_one_run() {
    let (app, _runner, case) = App::with_case().await;
    let twin = app.twin().await;
    for (seconds, key) in [(60, json!("a key")), (61, Value::Null)] {
        let call =
            json!({"case_id": case, "wait": false, "timeout_seconds": seconds, "idempotency_key": key});
        let runs =
            join_all([&app, &twin].repeat(5).into_iter().map(|it| it.call("run_case", call.clone()))).await;
        assert_eq!(runs.iter().map(|run| text(&run["run_id"])).collect::<HashSet<_>>().len(), 1);
    }
}

#[tokio::test]
async fn claims_on_both_at_once_share_no_job_and_a_repeated_one_gets_its_own_lease() {
    let (app, _runner, case) = App::with_case().await;
    let twin = app.twin().await;
    app.allow_remote_shop().await;
    let mut pairs = Vec::new();
    for number in 0..16 {
        app.call(
            "run_case",
            json!({"case_id": case, "base_url": format!("{REMOTE}/{number}"), "wait": false}),
        )
        .await;
        if number < 8 {
            pairs.push([app.runner(&number.to_string()).await, twin.runner(&number.to_string()).await]);
        }
    }
    let leases =
        join_all(pairs.iter().flatten().map(async |runner| runner.poll("a", 0).await.unwrap())).await;
    assert!(leases.chunks(2).all(|pair| pair[0].id == pair[1].id));
    let places = leases.iter().map(|lease| text(&lease.job["work"]["run"]["cases"][0]["base_url"]));
    let oldest: HashSet<_> = (0..8).map(|number| format!("{REMOTE}/{number}")).collect();
    assert_eq!(places.collect::<HashSet<_>>(), oldest);
}

#[tokio::test]
async fn a_job_that_no_notice_told_of_reaches_an_idle_runner() {
    let (app, runner, case) = App::with_case().await;
    app.submit(&case, 60).await;
    app.sql("UPDATE jobs SET pinned_runner_id = 'another' WHERE status = 'queued'").await;
    app.advance(6);
    tokio::join!(runner.claim(), async {
        eventually("the poll is open", async || app.runners().await[0]["online"] == true).await;
        app.sql("UPDATE jobs SET pinned_runner_id = NULL").await;
    });
}

#[tokio::test]
async fn plans_in_opposite_orders_report_at_once_and_every_result_and_repair_counts() {
    let app = App::start().await;
    let twin = app.twin().await;
    app.allow_remote_shop().await;
    let (owner, recorder) = (app.owner().await, app.runner("recorder").await);
    let mut cases = Vec::new();
    for name in ["First", "Second"] {
        cases.push(app.recorded_case(&recorder, name, json!([click("Save")])).await);
    }
    let mut leases = Vec::new();
    for number in 0..8 {
        cases.reverse();
        let plan = owner.make("plans", json!({"name": format!("Plan {number}"), "case_ids": cases})).await;
        app.call("run_plan", json!({"plan_id": plan, "base_url": REMOTE, "wait": false})).await;
        leases.push([&app, &twin][number / 4].runner(&number.to_string()).await.claim().await);
    }
    let mut healed = passed(0);
    healed["repairs"] =
        json!([{"old": button("Save"), "new": button("Keep"), "reason": "it is the only one"}]);
    let results = [0, 1].map(|case| {
        let verdict = json!({"slot": {"case": case}, "verdict": {"verdict": "passed"}, "duration_ms": 90});
        [json!({"step": {"slot": {"case": case}, "result": healed}}), json!({"case": verdict})]
    });
    // Each is sent twice, as by a runner that heard no answer.
    let sending =
        leases.iter().chain(&leases).map(|lease| lease.post("results", json!({"results": results.concat()})));
    join_all(sending).await;
    join_all(leases.iter().map(|lease| lease.finish())).await;

    assert_eq!(tallied(&app).await, 16);
    let times: Vec<_> = app.repairs("waiting").await.iter().map(|repair| repair["times"].clone()).collect();
    assert_eq!(times, [8, 8]);
    assert_eq!(app.sql("UPDATE streaks SET flips = 0 WHERE recent = 'PPPPPPPP'").await, 2);
    assert_eq!(
        app.sql("UPDATE run_cases SET name = name WHERE final_status = 'passed' AND steps_done = 1").await,
        16
    );
}

#[tokio::test]
async fn a_run_that_is_finished_and_cancelled_at_once_has_the_end_that_the_canceller_was_told() {
    let (app, runner, case) = App::with_case().await;
    let twin = app.twin().await;
    for _ in 0..5 {
        let run = app.submit(&case, 60).await;
        let lease = runner.claim().await;
        let (told, ()) = tokio::join!(twin.call("cancel_run", json!({"run_id": run})), lease.finish());
        assert_eq!(app.ended(&run).await["status"], told["status"]);
    }
}

#[tokio::test]
async fn both_sweep_and_a_lost_run_counts_once() {
    let (app, runner, case) = App::with_case().await;
    let twin = app.twin().await;
    let mut runs = Vec::new();
    for seconds in 600..606 {
        runs.push(app.submit(&case, seconds).await);
        runner.claim().await;
    }
    app.advance(46);
    for run in &runs {
        assert_eq!(twin.ended(run).await["status"], "lost");
    }
    assert_eq!(tallied(&app).await, 6);
}

#[tokio::test]
async fn of_two_changes_that_exclude_each_other_one_is_refused() {
    let (app, _runner, case) = App::with_case().await;
    let twin = app.twin().await;
    let (owner, twins_owner) = (app.owner().await, twin.owner().await);

    let edit = format!("PATCH /cases/{}", text(&case));
    let edits = [(&owner, "A"), (&twins_owner, "B")]
        .map(|(it, name)| it.rest(&edit, json!({"revision": 1, "name": name})));
    assert_eq!(statuses(edits).await, [200, 409]);

    let invited = owner.ok("POST /invitations", json!({"email": "b@example.test", "role": "owner"})).await;
    let join = json!({"code": invited["code"], "password": OWNERS_PASSWORD});
    let joined = statuses([&app, &twin].map(|it| it.rest("POST /join", join.clone()))).await;
    assert!(joined[0] < 300 && joined[1] == 404, "{joined:?}");

    let other = twin.signed_in("b@example.test", OWNERS_PASSWORD).await;
    let leave = async |owner: &crate::support::Agent| {
        let id = text(&owner.read("/session").await["user_id"]);
        owner.rest(&format!("DELETE /members/{id}"), Value::Null).await
    };
    let left = statuses([leave(&owner), leave(&other)]).await;
    assert!(left[0] < 300 && left[1] == 409, "the last owner stays: {left:?}");
}

#[tokio::test]
async fn wrong_passwords_count_together() {
    let app = App::start().await;
    let twin = app.twin().await;
    let guess = json!({"email": "owner@example.test", "password": "a wrong one"});
    let tries =
        join_all([&app, &twin].repeat(6).into_iter().map(|it| it.rest("POST /session", guess.clone()))).await;
    assert_eq!(tries.iter().filter(|(status, _)| *status == 429).count(), 2);
}

#[tokio::test]
async fn a_nul_in_text_is_stored_and_searched_for_like_any_other_character() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    runner.claim().await.fail(0, json!({"kind": "assertion", "message": "a\0b"})).await;
    let report = app.ended(&run).await["report"].take();
    assert_says(text(&report["reason"]), "a\0b");
    assert_says(app.refused("GET /cases/a%00b", Value::Null).await, "404");
    assert_eq!(
        app.read(&format!("/projects/{}/cases?search=%00", app.setup.project_id)).await["items"],
        json!([])
    );
}

#[tokio::test]
async fn a_name_with_capitals_outside_ascii_is_found_as_it_is_written() {
    let app = App::start().await;
    app.save_case(&app.runner("laptop").await, json!({"name": "École 订单"}), json!({})).await;
    let cases = format!("/projects/{}/cases?search=%C3%89COLE", app.setup.project_id);
    assert_eq!(app.read(&cases).await["items"][0]["name"], "École 订单");
    assert_says(app.browser().await.page(&cases).await, "École 订单");
}
