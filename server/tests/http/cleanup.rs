//! Sections and soft checks: how they are saved, and what a run makes of their results.

use serde_json::{Value, json};

use crate::support::outcomes::sent;
use crate::support::{App, Lease, Runner, assert_says, click, passed, text};

fn in_section(section: &str, mut step: Value) -> Value {
    step["section"] = section.into();
    step
}

/// It orders, pays, and cleans up with its third step.
async fn with_cleanup() -> (App, Runner, Value) {
    let app = App::start().await;
    let runner = app.runner("first").await;
    let mut steps = json!([click("Order"), in_section("cleanup", click("Delete")), click("Pay")]);
    steps[2]["effects"] = sent("POST", "/api/payments", 200);
    let case = app.recorded_case(&runner, "Order", steps).await;
    (app, runner, case)
}

fn ordered() -> Value {
    let mut result = passed(0);
    result["observed"] = sent("POST", "/api/orders", 201);
    result
}

fn failed(index: usize, kind: &str, message: &str) -> Value {
    let mut result = passed(index);
    (result["status"], result["failure"]) = ("failed".into(), json!({"kind": kind, "message": message}));
    result
}

impl Lease {
    async fn pass_main_steps(&self) {
        self.step(ordered()).await;
        self.step(passed(1)).await;
        self.verdict(json!({"verdict": "passed"})).await;
    }

    async fn fail_step(&self, result: Value) {
        self.step(result.clone()).await;
        self.verdict(json!({"verdict": "failed", "step": result["index"], "failure": result["failure"]}))
            .await;
    }

    /// Keeps the lease while `seconds` go by.
    async fn linger(&self, app: &App, seconds: u32) {
        for _ in 0..seconds / 20 {
            self.post("heartbeat", json!({"wait_ms": 0})).await;
            app.advance(20);
        }
    }

    async fn clean_up(&self, result: Value) {
        self.step(result).await;
        self.post("results", json!({"results": [{"cleanup": {"slot": {"case": 0}}}]})).await;
        self.finish().await;
    }
}

async fn names(app: &App, case: &Value) -> Vec<String> {
    let steps = app.stored(case).await["steps"].take();
    let name = |step: &Value| {
        let section = step["section"].as_str().unwrap_or("main");
        format!("{section} {}", text(&step["target"]["locator"]["element"]["name"]))
    };
    steps.as_array().unwrap().iter().map(name).collect()
}

#[tokio::test]
async fn steps_are_saved_in_the_order_of_their_sections() {
    let (app, _, case) = with_cleanup().await;
    assert_eq!(names(&app, &case).await, ["main Order", "main Pay", "cleanup Delete"]);
    app.owner().await.edit_steps(&case, |steps| steps[1]["section"] = "setup".into()).await;
    assert_eq!(names(&app, &case).await, ["setup Pay", "main Order", "cleanup Delete"]);

    let (browser, path) = (app.browser().await, format!("/cases/{}", text(&case)));
    let form = [("revision", "2"), ("kind", "click"), ("target_by", "1.0"), ("section", "cleanup")];
    assert_says(browser.submit(&format!("{path}/steps/1"), &form).await, "step=2");
    assert_eq!(names(&app, &case).await, ["main Order", "cleanup Pay", "cleanup Delete"]);
    browser.submit(&format!("{path}/steps/2/move"), &[("revision", "3"), ("to", "1")]).await;
    assert_eq!(names(&app, &case).await, ["main Pay", "main Order", "cleanup Delete"]);
    assert_says(browser.page(&path).await, r#"<p class="section-heading">Clean-up</p>"#);
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["steps"][2]["section"], "cleanup");
}

#[tokio::test]
async fn a_failed_clean_up_fails_the_run_and_leaves_its_case_passed() {
    let (app, runner, case) = with_cleanup().await;
    let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
    lease.pass_main_steps().await;
    lease.step(passed(2)).await;
    lease.clean_up(failed(2, "regression", "It answered 500.")).await;

    let report = app.ended(&run).await["report"].take();
    assert_eq!(
        [&report["status"], &report["cleanup"], &report["cases"][0]["status"]],
        ["failed", "failed", "passed"]
    );
    assert_eq!(report["reason"], "Clean-up failed at step 3: It answered 500.");
    assert_eq!(report["failure"]["step"], 3);
    assert_eq!(report["cases"][0]["cleanup"]["writes"], json!(["Step 1 sent POST /api/orders"]));
    let page = app.browser().await.page(&format!("/runs/{}", text(&run))).await;
    assert_says(&page, "What this case made may still be in the app");
    assert!(!page.contains(r#"id="ending""#));
}

#[tokio::test]
async fn a_failed_clean_ups_outcome_is_expected_only_when_someone_accepts_it() {
    let (app, runner, case) = with_cleanup().await;
    let browser = app.browser().await;
    for (button, expected) in [("refresh", Value::Null), ("accept", json!(500))] {
        let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
        let mut result = failed(2, "regression", "It answered 500.");
        result["observed"] = sent("DELETE", "/api/orders/*", 500);
        lease.pass_main_steps().await;
        lease.clean_up(result).await;
        browser.submit(&format!("/runs/{}/items/1/{button}", text(&run)), &[]).await;
        assert_eq!(
            app.stored(&case).await["steps"][2]["effects"]["outcome"]["requests"][0]["status"],
            expected
        );
    }
}

#[tokio::test]
async fn a_cases_failure_comes_first_whatever_becomes_of_its_clean_up() {
    let (app, runner, case) = with_cleanup().await;
    for (result, status, reason) in [
        (passed(2), "passed", "Step 1 failed: Gone."),
        (
            json!({"index": 2, "status": "skipped", "duration_ms": 0, "url": ""}),
            "skipped",
            "Step 1 failed: Gone.",
        ),
        (
            failed(2, "not_found", "No row."),
            "failed",
            "Step 1 failed: Gone. Clean-up failed at step 3: No row.",
        ),
    ] {
        let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
        lease.fail_step(failed(0, "not_found", "Gone.")).await;
        lease.clean_up(result).await;
        let report = app.ended(&run).await["report"].take();
        assert_eq!([&report["status"], &report["cleanup"], &report["reason"]], ["failed", status, reason]);
        assert_eq!(report["failure"]["step"], 1);
    }
}

#[tokio::test]
async fn a_stopped_run_has_two_minutes_to_clean_up_and_is_waited_for() {
    let (app, runner, case) = with_cleanup().await;
    let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
    let heartbeat =
        async || lease.post("heartbeat", json!({"wait_ms": 0})).await["cleanup_ms"].as_u64().unwrap();
    assert_eq!(heartbeat().await, 0);
    let cancelled = app.call("cancel_run", json!({"run_id": run})).await;
    assert_eq!((&cancelled["status"], &cancelled["cleaning_up"]), (&json!("cancelled"), &json!(true)));
    assert!((100_000..=120_000).contains(&heartbeat().await));
    let path = format!("/runs/{}", text(&run));
    assert_eq!(app.read(&format!("{path}/report")).await["cleanup"], "pending");

    lease.fail_step(failed(0, "stopped", "The job was cancelled.")).await;
    let (ended, ()) = tokio::join!(app.ended(&run), lease.clean_up(passed(2)));
    assert_eq!([&ended["status"], &ended["report"]["cleanup"]], ["cancelled", "passed"]);

    let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
    app.call("cancel_run", json!({"run_id": run})).await;
    let mut left = Value::Null;
    for _ in 0..7 {
        app.advance(20);
        left = lease.post("heartbeat", json!({"wait_ms": 0})).await["cleanup_ms"].take();
    }
    assert_eq!(left, 0);
    assert_eq!(app.read(&format!("/runs/{}/report", text(&run))).await["cleanup"], "not_run");
}

#[tokio::test]
async fn a_time_limit_that_is_reached_only_in_clean_up_hides_no_verdict() {
    let (app, runner, case) = with_cleanup().await;
    for (has_passed, is_cleaned_up, status, cleanup) in [
        (true, true, "passed", "passed"),
        (false, true, "failed", "passed"),
        (false, false, "failed", "not_run"),
        (true, false, "error", "not_run"),
    ] {
        let (run, lease) = (app.submit(&case, 30).await, runner.claim().await);
        // It is never claimed, so its end shows that a sweep has seen the time limit go by.
        let witness = app.submit(&case, 31).await;
        match has_passed {
            true => lease.pass_main_steps().await,
            false => lease.fail_step(failed(0, "not_found", "Gone.")).await,
        }
        lease.linger(&app, 40).await;
        assert_eq!(app.ended(&witness).await["status"], "timed_out");
        if is_cleaned_up {
            lease.clean_up(passed(2)).await;
        } else {
            lease.linger(&app, 120).await;
        }
        let report = app.ended(&run).await["report"].take();
        assert_eq!([&report["status"], &report["cleanup"]], [status, cleanup]);
        if !is_cleaned_up {
            lease.finish().await;
        }
    }
}

#[tokio::test]
async fn stop_in_the_side_panel_allows_no_clean_up() {
    let (app, runner, case) = with_cleanup().await;
    let (_, lease) = (app.submit(&case, 60).await, runner.claim().await);
    lease.post("stop", json!({})).await;
    assert_eq!(
        lease.post("heartbeat", json!({"wait_ms": 0})).await,
        json!({"stop": "cancelled", "cleanup_ms": 0})
    );
}

#[tokio::test]
async fn the_report_of_a_lost_runner_says_that_clean_up_did_not_run_and_lists_the_writes() {
    let (app, runner, case) = with_cleanup().await;
    let (run, lease) = (app.submit(&case, 600).await, runner.claim().await);
    lease.step(ordered()).await;
    app.advance(46);
    let report = app.ended(&run).await["report"].take();
    assert_eq!([&report["status"], &report["cleanup"]], ["lost", "not_run"]);
    let cleanup = &report["cases"][0]["cleanup"];
    assert_says(&cleanup["reason"], "Clean-up could not run");
    assert_eq!(
        cleanup["writes"],
        json!(["Step 1 sent POST /api/orders", "Step 2 may have sent POST /api/payments"])
    );
    assert_says(
        app.browser().await.page(&format!("/runs/{}", text(&run))).await,
        "Step 1 sent POST /api/orders",
    );
}

#[tokio::test]
async fn a_run_whose_clean_up_was_never_reported_is_not_green() {
    let (app, runner, case) = with_cleanup().await;
    let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
    lease.pass_main_steps().await;
    lease.finish().await;
    let report = app.ended(&run).await["report"].take();
    assert_eq!(
        [&report["status"], &report["cleanup"], &report["cases"][0]["status"]],
        ["error", "not_run", "passed"]
    );
}

#[tokio::test]
async fn a_skipped_step_is_called_skipped_in_the_report() {
    let (app, runner, case) = App::with_case().await;
    let optional = json!({"new": {"action": "click", "target": {"text": "Later"}, "optional": true}});
    app.owner().await.edit_steps(&case, |steps| *steps = vec![optional]).await;
    let mut skipped = passed(0);
    skipped["status"] = "skipped".into();
    let run = app.replay(&runner, &case, &[skipped]).await;
    let page = app.browser().await.page(&format!("/runs/{run}")).await;
    assert_says(&page, "</svg></span>Skipped</span>");
    assert!(!page.contains("No result"));
}

#[tokio::test]
async fn every_soft_failure_is_reported() {
    let (app, runner, case) = App::with_case().await;
    let check = |value| json!({"new": {"action": "assert_text", "value": value, "soft": true}});
    app.owner().await.edit_steps(&case, |steps| *steps = vec![check("A"), check("B"), check("C")]).await;
    let (run, lease) = (app.submit(&case, 60).await, runner.claim().await);
    lease.step(passed(1)).await;
    lease.step(failed(2, "assertion", "No C.")).await;
    lease.fail(0, json!({"kind": "assertion", "message": "No A."})).await;
    let failures = app.ended(&run).await["report"]["cases"][0]["soft_failures"].take();
    let listed =
        failures.as_array().unwrap().iter().map(|it| format!("{} {}", it["step"], text(&it["message"])));
    assert_eq!(listed.collect::<Vec<_>>(), ["1 No A.", "3 No C."]);
    let code = app.read(&format!("/cases/{}/playwright", text(&case))).await["code"].take();
    assert_eq!(text(&code).matches("await expect.soft(").count(), 3);
}

#[tokio::test]
async fn a_plans_sections_run_around_its_cases_and_survive_an_export() {
    let app = App::start().await;
    let (runner, owner, mut ids) = (app.runner("first").await, app.owner().await, Vec::new());
    for name in ["Seed", "Order", "Reset"] {
        ids.push(app.recorded_case(&runner, name, json!([click(name)])).await);
    }
    let plans = format!("/projects/{}/plans", app.setup.project_id);
    let mut plan = json!({"name": "Nightly", "case_ids": [ids[1]], "setup_case_ids": ["case_none"]});
    assert_says(owner.refused(&format!("POST {plans}"), plan.clone()).await, "setup_case_ids[0]");
    (plan["setup_case_ids"], plan["cleanup_case_ids"]) = (json!([ids[0]]), json!([ids[2]]));
    let plan = owner.make("plans", plan).await;

    let run = app.call("run_plan", json!({"plan_id": plan, "wait": false})).await["run_id"].take();
    let lease = runner.claim().await;
    let work = &lease.job["work"]["run"];
    assert_eq!([&work["setup_slots"], &work["cleanup_slots"]], [1, 1]);
    assert!(work["cases"].as_array().unwrap().iter().map(|case| &case["case_id"]).eq(&ids));
    lease.step(ordered()).await;
    lease.verdict(json!({"verdict": "passed"})).await;
    app.advance(46);
    let report = app.ended(&run).await["report"].take();
    assert_eq!(
        [&report["cleanup"], &report["cases"][0]["section"], &report["cases"][2]["section"]],
        ["not_run", "setup", "cleanup"]
    );
    assert_eq!(report["cases"][0]["cleanup"]["writes"], json!(["Step 1 sent POST /api/orders"]));

    let file = owner.read(&format!("/projects/{}/export", app.setup.project_id)).await;
    owner.ok(&format!("DELETE /plans/{plan}"), Value::Null).await;
    owner.ok(&format!("POST /projects/{}/import", app.setup.project_id), file).await;
    let again = owner.read(&plans).await["items"][0].take();
    assert_eq!([&again["setup_case_ids"][0], &again["cleanup_case_ids"][0]], [&ids[0], &ids[2]]);
}

#[tokio::test]
async fn only_a_plans_sections_may_use_what_one_of_its_set_up_cases_captures() {
    let app = App::start().await;
    let (runner, owner, mut ids) = (app.runner("first").await, app.owner().await, Vec::new());
    let capture = json!({"action": "capture", "target": null, "variable": "id"});
    for (name, step) in
        [("Seed", &capture), ("More", &capture), ("Order", &click("A")), ("Reset", &click("B"))]
    {
        ids.push(app.recorded_case(&runner, name, json!([step])).await);
    }
    let [seed, more, order, reset] = ids.try_into().unwrap();
    let plan = async |name: &str, setup: Value, own: &Value| {
        let plan =
            json!({"name": name, "setup_case_ids": setup, "case_ids": [own], "cleanup_case_ids": [reset]});
        json!({"plan_id": owner.make("plans", plan).await, "wait": false})
    };
    let nightly = plan("Nightly", json!([seed]), &order).await;
    let edit = json!({"revision": 1, "steps": [{"new": {"action": "navigate", "value": "/remove/{{id}}"}}]});
    assert_says(owner.refused(&format!("PATCH /cases/{}", text(&order)), edit.clone()).await, "{{id}}");
    owner.ok(&format!("PATCH /cases/{}", text(&reset)), edit).await;
    app.call("run_plan", nightly).await;
    assert_says(app.refusal("run_plan", plan("Leaky", json!([seed]), &reset).await).await, "nothing defines");
    assert_says(
        app.refusal("run_plan", plan("Both", json!([seed, more]), &order).await).await,
        "more than one",
    );

    let file = owner.read(&format!("/projects/{}/export", app.setup.project_id)).await;
    let report = owner.ok(&format!("POST /projects/{}/import", app.setup.project_id), file).await;
    assert!(!report.to_string().contains("{{id}}"), "{report}");
}
