//! A run whose cases are leased one by one. No request asks for that yet, so these tests split a queued run's job.

use serde_json::{Value, json};

use crate::support::{App, Lease, Runner, assert_says, click, passed, text};

const SPLIT: &str = "
    INSERT INTO jobs (id, org_id, project_id, task_id, handler, first_item, last_item, requester, pinned_runner_id,
                      status, timeout_ms, claim_restarts_limit, deadline_at, created_at)
    SELECT j.id || c.position, j.org_id, project_id, task_id, handler, position, position, requester, NULL,
           status, timeout_ms, claim_restarts_limit, deadline_at, j.created_at
    FROM jobs j JOIN run_cases c ON c.run_id = j.task_id WHERE status = 'queued' AND position > 1";

struct Split {
    app: App,
    runners: Vec<Runner>,
    /// The arguments that asked for the run.
    asked: Value,
    run: Value,
}

impl Split {
    async fn start(signs_in: bool) -> Self {
        let app = App::start().await;
        let (mut runners, mut case_ids) = (vec![app.runner("first").await], Vec::new());
        for name in ["Tea", "Coffee", "Cake"] {
            case_ids.push(app.recorded_case(&runners[0], name, json!([click(name)])).await);
        }
        let mut plan = json!({"name": "Orders", "case_ids": case_ids, "policy": "run_all"});
        if signs_in {
            let case = app.recorded_case(&runners[0], "Sign in", json!([click("Sign in")])).await;
            plan["login"] =
                json!({"case_id": case, "path": "/", "check": {"action": "assert_text", "value": "Hi"}});
        }
        let plan = app.owner().await.make("plans", plan).await;
        let asked = json!({"plan_id": plan, "wait": false, "timeout_seconds": 50});
        let run = app.call("run_plan", asked.clone()).await["run_id"].take();
        assert_eq!(app.sql(SPLIT).await, 2);
        app.sql("UPDATE jobs SET last_item = first_item WHERE status = 'queued'").await;
        runners.extend([app.runner("second").await, app.runner("third").await]);
        Self { app, runners, asked, run }
    }

    async fn claim<const N: usize>(&self) -> [Lease; N] {
        let mut leases = Vec::new();
        for runner in &self.runners[..N] {
            leases.push(runner.claim().await);
        }
        leases.try_into().ok().unwrap()
    }

    /// The run's status and then its cases', and its reason.
    async fn standing(&self) -> (Vec<String>, Value) {
        let mut report = self.app.read(&format!("/runs/{}/report", text(&self.run))).await;
        let all = [&report].into_iter().chain(report["cases"].as_array().unwrap());
        (all.map(|it| text(&it["status"])).collect(), report["reason"].take())
    }
}

fn down() -> Value {
    json!({"kind": "navigation", "message": "Down."})
}

#[tokio::test]
async fn it_ends_with_its_last_job_and_fails_if_one_did() {
    let split = Split::start(false).await;
    let [tea, coffee] = split.claim().await;
    let cases = &coffee.job["work"]["run"]["cases"];
    assert_eq!(cases.as_array().unwrap().len(), 1);
    assert_says(cases[0]["steps"].to_string(), "Coffee");
    let beyond = json!({"results": [{"step": {"slot": {"case": 1}, "result": passed(0)}}]});
    assert_eq!(tea.status_of("results", beyond).await, 400);

    coffee.fail(0, down()).await;
    assert_eq!(split.standing().await.0, ["running", "running", "failed", "queued"]);
    assert_eq!(split.app.call("run_plan", split.asked.clone()).await["run_id"], split.run);

    let cake = split.runners[2].claim().await;
    tokio::join!(tea.pass(), cake.pass());
    let (statuses, reason) = split.standing().await;
    assert_eq!(statuses, ["failed", "passed", "failed", "passed"]);
    assert_eq!(reason, "Case 2, \"Coffee\": Step 1 failed: Down.");
}

#[tokio::test]
async fn jobs_that_finish_at_once_end_it_once() {
    let split = Split::start(false).await;
    let [tea, coffee, cake] = split.claim().await;
    tokio::join!(tea.pass(), coffee.pass(), cake.pass());
    assert_eq!(split.standing().await.0, ["passed"; 4]);
    let progress = split.app.read(&format!("/runs/{}", text(&split.run))).await["progress"].take();
    assert_eq!(progress, json!({"steps_done": 3, "steps_total": 3, "cases_done": 3, "cases_total": 3}));
}

#[tokio::test]
async fn a_lost_job_loses_only_its_own_case_which_is_not_leased_again() {
    let split = Split::start(false).await;
    let [tea, _coffee, cake] = split.claim().await;
    tea.fail(0, down()).await;
    cake.pass().await;
    split.app.advance(46);
    split.app.ended(&split.run).await;
    let (statuses, reason) = split.standing().await;
    assert_eq!(statuses, ["lost", "failed", "lost", "passed"]);
    assert_says(&reason, "its lease expired");
    assert!(split.runners[0].poll("again", 0).await.is_none());
}

#[tokio::test]
async fn cancelling_stops_every_job_and_waits_for_the_runner_that_has_not_confirmed() {
    let split = Split::start(false).await;
    let [tea, coffee] = split.claim().await;
    tea.pass().await;
    let cancel = async || split.app.call("cancel_run", json!({"run_id": split.run})).await;
    assert_says(&cancel().await["warning"], "may still be acting");
    assert_eq!(coffee.post("heartbeat", json!({"wait_ms": 0})).await["stop"], "cancelled");
    assert!(split.runners[2].poll("late", 0).await.is_none());

    coffee.finish().await;
    assert_eq!(cancel().await, json!({"run_id": split.run, "status": "cancelled"}));
    let (statuses, reason) = split.standing().await;
    assert_eq!(statuses, ["cancelled", "passed", "cancelled", "cancelled"]);
    assert_says(&reason, "while it was running");
}

async fn sign_in(lease: &Lease, verdict: Value) {
    let step = json!({"step": {"slot": "login", "result": passed(0)}});
    let case = json!({"case": {"slot": "login", "verdict": verdict, "duration_ms": 9}});
    lease.post("results", json!({"results": [step, case]})).await;
}

#[tokio::test]
async fn each_job_signs_in_and_the_limit_ends_those_that_are_left() {
    let split = Split::start(true).await;
    let [tea, coffee] = split.claim().await;
    assert!(coffee.job["login"].is_object());
    sign_in(&coffee, json!({"verdict": "failed", "failure": down()})).await;
    coffee.finish().await;
    sign_in(&tea, json!({"verdict": "passed"})).await;
    tea.pass().await;
    split.app.advance(50);

    let report = split.app.ended(&split.run).await["report"].take();
    assert_eq!(report["login"]["status"], "passed");
    let (statuses, reason) = split.standing().await;
    assert_eq!(statuses, ["timed_out", "passed", "failed", "timed_out"]);
    assert_says(&reason, "The job for cases 3 to 3 did not start, though another did.");
    let page = split.app.browser().await.page(&format!("/runs/{}?case=2", text(&split.run))).await;
    assert_says(page, "Login preparation failed. Down.");
}

#[tokio::test]
async fn a_later_job_that_ends_in_its_login_leaves_its_case_without_a_last_result() {
    for (has_begun, last_status) in [(false, Value::Null), (true, json!("lost"))] {
        let split = Split::start(true).await;
        let [_tea, coffee, cake] = split.claim().await;
        cake.post("finish", json!({"failure": down()})).await;
        if has_begun {
            coffee.step(passed(0)).await;
        }
        split.app.advance(46);
        split.app.ended(&split.run).await;
        let case_of = |lease: &Lease| lease.job["work"]["run"]["cases"][0]["case_id"].clone();
        assert_eq!(split.app.stored(&case_of(&coffee)).await["last_status"], last_status);
        assert_eq!(split.app.stored(&case_of(&cake)).await["last_status"], Value::Null);
    }
}
