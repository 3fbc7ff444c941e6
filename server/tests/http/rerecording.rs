//! An agent records on from a step of a case, or records the case again.

use serde_json::{Value, json};

use crate::support::{Agent, App, Lease, PASSWORD, Runner, SHOP, assert_says, sign_in, text};

/// The case of [`sign_in`], which has passed, and an agent with the default scopes.
async fn with_passed_case() -> (App, Agent, Runner, Value) {
    let (app, runner, case) = App::with_case().await;
    let agent = app.with(&app.owner().await.token(json!({})).await["secret"]);
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    (app, agent, runner, case)
}

fn press(key: &str) -> Value {
    json!([{"action": "press", "value": key}])
}

fn column(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|each| each[field].clone()).collect()
}

impl Agent {
    async fn start_recording(&self, runner: &Runner, start: Value) -> (Value, Lease) {
        tokio::join!(self.call("start_recording", start), async {
            let lease = runner.claim().await;
            lease.obey().await;
            lease
        })
    }

    async fn record_with(&self, runner: &Runner, start: Value, actions: Value, mut finish: Value) -> Value {
        let (started, lease) = self.start_recording(runner, start).await;
        self.record(&started["recording_id"], &lease, actions).await;
        finish["recording_id"] = started["recording_id"].clone();
        let saved = self.call("finish_recording", finish).await;
        lease.finish().await;
        saved
    }

    /// What a run of the proposal gives its runner.
    async fn proposed_job(&self, runner: &Runner, saved: &Value) -> Value {
        self.call("run_case", json!({"proposal_id": saved["proposal_id"], "wait": false})).await;
        let lease = runner.claim().await;
        lease.pass().await;
        lease.job["work"]["run"]["cases"][0].clone()
    }
}

#[tokio::test]
async fn new_steps_are_inserted_as_a_proposal_and_the_later_check_is_kept() {
    let (app, agent, runner, case) = with_passed_case().await;
    let (started, lease) = agent.start_recording(&runner, json!({"case_id": case, "from_step": 2})).await;
    let (id, work) = (&started["recording_id"], &lease.job["work"]["recording"]);
    assert_eq!(work["start_url"], "/login?next=1");
    assert_eq!(column(&work["prelude"]["replayed"]["steps"], "action"), ["fill"]);
    assert_eq!(column(&work["secrets"], "value"), [PASSWORD]);
    assert_eq!(column(&started["later_steps"], "step"), [2, 3]);
    assert_eq!(agent.record(id, &lease, press("a")).await["steps"][0]["step"], 2);
    agent.record(id, &lease, press("b")).await;

    let finish = |more: &str, step: u32| json!({"recording_id": id, "reason": "A new field", more: [step]});
    assert_says(agent.refusal("finish_recording", finish("drop_steps", 1)).await, "drop_steps[0]");
    assert_says(agent.refusal("finish_recording", finish("replace_steps", 1)).await, "replace_steps[0]");
    let saved = agent.call("finish_recording", finish("drop_steps", 3)).await;
    assert_eq!(agent.call("finish_recording", finish("drop_steps", 3)).await, saved);
    assert_says(&saved["review_url"], &text(&saved["proposal_id"]));
    lease.finish().await;

    assert_eq!(app.stored(&case).await["steps"].as_array().unwrap().len(), 3);
    let steps = agent.proposed_job(&runner, &saved).await["steps"].take();
    assert_eq!(column(&steps, "action"), ["fill", "press", "click", "assert"]);
    assert_eq!(steps[1]["key"], "a");
}

#[tokio::test]
async fn a_recording_goes_on_from_a_waiting_proposal_and_keeps_its_change() {
    let (_app, agent, runner, case) = with_passed_case().await;
    let start = json!({"case_id": case, "from_step": 2});
    let first = agent.record_with(&runner, start, press("a"), json!({"replace_steps": [2]})).await;
    let second =
        agent.record_with(&runner, json!({"proposal_id": first["proposal_id"]}), press("b"), json!({})).await;
    let job = agent.proposed_job(&runner, &second).await;
    assert_eq!(column(&job["steps"], "action"), ["fill", "press", "assert", "press"]);
}

#[tokio::test]
async fn with_test_write_an_insertion_applies_and_replacing_the_rest_waits_for_a_person() {
    let (app, _, runner, case) = with_passed_case().await;
    let token = app
        .owner()
        .await
        .token(json!({"scopes": ["test:read", "test:write", "run:create", "run:read"]}))
        .await;
    let (writer, start) = (app.with(&token["secret"]), json!({"case_id": case, "from_step": 2}));
    assert_eq!(writer.record_with(&runner, start.clone(), press("a"), json!({})).await["revision"], 2);
    let saved = writer.record_with(&runner, start, press("b"), json!({"replace_rest": true})).await;
    assert_eq!(column(&writer.proposed_job(&runner, &saved).await["steps"], "action"), ["fill", "press"]);
    assert_eq!(app.stored(&case).await["revision"], 2);
}

#[tokio::test]
async fn recording_a_passed_case_again_makes_a_proposal_that_has_its_secrets() {
    let (_app, agent, runner, case) = with_passed_case().await;
    let start = json!({"name": "Sign in", "start_url": SHOP, "replace_case_id": case});
    let saved = agent.record_with(&runner, start, sign_in(), json!({})).await;
    let job = agent.proposed_job(&runner, &saved).await;
    assert_eq!((&job["start_url"], &job["secrets"][0]["value"]), (&json!("/"), &json!(PASSWORD)));
}

#[tokio::test]
async fn a_replay_that_fails_is_told_as_a_runs_failure_is_and_ends_the_recording() {
    let (_app, agent, runner, case) = with_passed_case().await;
    let diagnostics = json!({"error_notices": ["Locked"]});
    let failure = json!({"kind": "not_found", "message": "It is gone.", "diagnostics": diagnostics});
    let (reply, next) = tokio::join!(agent.call("start_recording", json!({"case_id": case})), async {
        let lease = runner.claim().await;
        lease.answer(json!({"status": "replay_failed", "step": 2, "failure": failure}), 0).await;
        lease.next_command(0).await
    });
    assert_eq!((&reply["status"], &reply["failure"]["step"]), (&json!("failed"), &json!(2)));
    assert_says(&reply["failure"]["sentence"], "Sign in");
    assert_eq!(reply["failure"]["message"], "It is gone.");
    assert_eq!(reply["failure"]["error_notices"][0], "Locked");
    assert!(next["stop"].is_string());
    let later = agent.refusal("get_snapshot", json!({"recording_id": reply["recording_id"]})).await;
    assert_says(later, "step 2 failed. It is gone.");
}

#[tokio::test]
async fn what_could_not_be_saved_is_refused_before_anything_is_recorded() {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let replacing = |id: &Value| json!({"name": "a", "start_url": SHOP, "replace_case_id": id});
    let mut as_flow = replacing(&case);
    as_flow["inputs"] = json!({});
    for (start, problem) in [
        (replacing(&json!("case_none")), "replace_case_id: is not a case"),
        (replacing(&case), "is in use by"),
        (as_flow, "must be a flow"),
        (json!({"start_url": SHOP}), "name: is required"),
        (json!({"name": "a", "start_url": SHOP, "from_step": 1}), "from_step: is only for"),
        (json!({"case_id": case, "from_step": 5}), "from_step: must be from 1 to 4"),
        (json!({"case_id": case, "from_step": 0}), "from_step: must be from 1 to 4"),
        (json!({"case_id": case, "rows": [{"a": "b"}]}), "rows: comes from the case"),
    ] {
        assert_says(app.refusal("start_recording", start).await, problem);
    }
    app.call("cancel_run", json!({"run_id": run})).await;
    assert!(runner.poll("none", 0).await.is_none());
}

#[tokio::test]
async fn an_edit_during_the_recording_is_not_overwritten() {
    let (app, runner, case) = App::with_case().await;
    let (started, lease) = app.start_recording(&runner, json!({"case_id": case})).await;
    let id = &started["recording_id"];
    app.record(id, &lease, press("a")).await;
    app.owner()
        .await
        .ok(&format!("PATCH /cases/{}", text(&case)), json!({"revision": 1, "name": "Renamed"}))
        .await;
    app.refusal("finish_recording", json!({"recording_id": id})).await;
    assert_eq!(app.stored(&case).await["name"], "Renamed");
}

#[tokio::test]
async fn a_name_that_is_taken_is_told_at_the_start_and_again_if_both_cases_stay() {
    let (app, runner, case) = App::with_case().await;
    let (started, lease) = app.start_recording(&runner, json!({"name": "Sign in", "start_url": SHOP})).await;
    assert_eq!((&started["status"], &started["existing_case_id"]), (&json!("recording"), &case));
    assert_says(&started["warnings"][0], "replace_case_id");
    app.record(&started["recording_id"], &lease, press("a")).await;
    let saved = app.call("finish_recording", json!({"recording_id": started["recording_id"]})).await;
    assert_says(&saved["warnings"][0], &text(&case));
}

#[tokio::test]
async fn a_case_with_rows_and_a_flow_are_replayed_with_their_first_values() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let fill = |field: &str| json!([{"action": "fill", "target": {"label": field}, "value": "{{drink}}"}]);
    for (mut start, sample) in [
        (json!({"rows": [{"drink": "Tea"}, {"drink": "Mate"}]}), Value::Null),
        (json!({"inputs": {"drink": "Tea"}}), json!({"drink": "Tea"})),
    ] {
        (start["name"], start["start_url"]) = ("Order".into(), SHOP.into());
        let case = app.record_with(&runner, start, fill("Name"), json!({})).await["case_id"].take();
        if !sample.is_null() {
            assert_says(app.refusal("start_recording", json!({"case_id": case})).await, "give a sample");
        }
        let (started, lease) = app.start_recording(&runner, json!({"case_id": case, "inputs": sample})).await;
        assert_eq!(lease.job["work"]["recording"]["variables"]["drink"], "Tea");
        app.record(&started["recording_id"], &lease, fill("Note")).await;
        app.call("finish_recording", json!({"recording_id": started["recording_id"]})).await;
        lease.finish().await;
        assert_eq!(column(&app.stored(&case).await["steps"], "value"), ["{{drink}}", "{{drink}}"]);
    }
}
