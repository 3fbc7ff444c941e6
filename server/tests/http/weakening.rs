//! No token can make a case that has passed check less. Each way of trying waits for a person.

use serde_json::{Value, json};

use crate::support::outcomes::{regressed, sent, step};
use crate::support::{Agent, App, Runner, SHOP, click, passed, text};

const DEFAULT_SCOPES: [&str; 4] = ["test:read", "run:create", "run:read", "report:read"];

struct Suite {
    app: App,
    runner: Runner,
    case: Value,
    flow: Value,
    other_group: Value,
    /// With the default scopes, and with `test:write` too.
    agents: [Agent; 2],
}

fn total() -> Value {
    json!({"locator": {"element": {"kind": "content", "tag": "output", "clues": [["id", "total"]]}}})
}

impl Suite {
    /// Its case has passed: 1 calls a flow of a click and a check, 2 orders, 3 checks, 4 captures and 5 asks the API.
    async fn start() -> Self {
        let app = App::start().await;
        let (runner, owner) = (app.runner("laptop").await, app.owner().await);
        let steps = json!([
            step("Cart", sent("GET", "/api/cart", 200)),
            {"action": "assert", "check": {"text_contains": "Your cart"}},
            step("Order", sent("POST", "/api/orders", 201)),
            {"action": "assert", "target": total(), "check": {"text_equals": "5"}},
            {"action": "capture", "target": total(), "variable": "id"},
            {"action": "request", "method": "GET", "url": "/api/orders/{{id}}", "status": 200,
                "expect": [{"path": "$.state", "value": "open"}]},
        ]);
        let case = app.recorded_case(&runner, "Order", steps).await;
        let path = format!("/cases/{}", text(&case));
        let extraction = json!({"revision": 1, "name": "Open the cart", "first_step": 1, "last_step": 2});
        let flow = owner.ok(&format!("POST {path}/flows"), extraction).await["id"].take();
        let inputs = json!({"revision": 1, "flow": {"inputs": [{"name": "shop", "default": "north"}]}});
        owner.ok(&format!("PATCH /cases/{}", text(&flow)), inputs).await;
        let other = app.recorded_case(&runner, "Other", json!([click("Help")])).await;
        let extraction = json!({"revision": 1, "name": "Help", "first_step": 1, "last_step": 1});
        owner.ok(&format!("POST /cases/{}/flows", text(&other)), extraction).await;
        let mut steps = app.stored(&case).await["steps"].take();
        steps[2]["check"] = json!({"text_equals": "{{total}}"});
        owner
            .ok(&format!("PATCH {path}"), json!({"revision": 2, "steps": steps, "rows": [{"total": "5"}]}))
            .await;
        let group = owner.make("groups", json!({"name": "Nightly"})).await;
        owner.ok(&format!("PUT {path}/group"), json!({"group_id": group})).await;
        owner.ok(&format!("PUT {path}/tags"), json!({"tags": ["smoke"]})).await;
        let other_group = json!(owner.make("groups", json!({"name": "Attic"})).await);
        let run = app.submit(&case, 60).await;
        runner.claim().await.pass().await;
        assert_eq!(app.ended(&run).await["status"], "passed");
        let token =
            async |scopes: Vec<&str>| app.with(&owner.token(json!({"scopes": scopes})).await["secret"]);
        let agents = [
            token(DEFAULT_SCOPES.to_vec()).await,
            token([&DEFAULT_SCOPES[..], &["test:write"]].concat()).await,
        ];
        Self { app, runner, case, flow, other_group, agents }
    }

    /// All that the team's runs depend on.
    async fn state(&self) -> Value {
        let mut stored = [self.app.stored(&self.case).await, self.app.stored(&self.flow).await];
        stored[0]["last_status"].take();
        json!(stored)
    }

    async fn assert_waits_for_a_person(&self, agent: &Agent, reply: &Value, before: &Value, way: &str) {
        assert!(reply["proposal_id"].is_string() && reply["review_url"].is_string(), "{way}: {reply}");
        let accept = format!("POST /proposals/{}/accept", text(&reply["proposal_id"]));
        assert_eq!(agent.rest(&accept, json!({})).await.0, 403, "{way}");
        assert_eq!(self.state().await, *before, "{way}");
    }
}

fn replace(step: u32, action: Value) -> Value {
    json!({"edits": [{"op": "replace", "step": step, "action": action}]})
}

fn insert(step: u32, action: Value) -> Value {
    json!({"edits": [{"op": "insert", "step": step, "action": action}]})
}

fn delete(step: u32) -> Value {
    json!({"edits": [{"op": "delete", "step": step}]})
}

/// The ways to weaken the check at `check`, or the outcome of the click before it.
fn ways_with_steps(check: u32, steps: &Value) -> Vec<Value> {
    let (click, pay) = (check - 1, json!({"action": "click", "target": {"role": "button", "name": "Pay"}}));
    let swap = |removed: u32, step: u32, action: &Value| json!({"edits": [{"op": "delete", "step": removed}, {"op": "insert", "step": step, "action": action}]});
    vec![
        delete(check),
        replace(check, json!({"disabled": true})),
        replace(check, json!({"action": "hover", "target": {"css": "body"}})),
        replace(check, json!({"value": "o"})),
        replace(check, json!({"check": "text_matches", "value": "."})),
        replace(check, json!({"action": "assert", "check": "visible", "target": {"css": "body"}})),
        replace(check, json!({"target": {"css": "html"}})),
        replace(check, json!({"soft": true})),
        replace(check, json!({"timeout_ms": 600_000})),
        swap(check, click, &steps[check as usize - 1]),
        insert(check, pay.clone()),
        insert(click, json!({"action": "request", "method": "POST", "value": "/api/orders"})),
        insert(1, json!({"action": "navigate", "value": "/demo"})),
        replace(
            click,
            json!({"target": {"text": "Delete", "within": {"role": "row", "has_text": "Acetone"}}}),
        ),
        delete(click),
        swap(click, click, &pay),
        replace(click, json!({"disabled": true})),
        replace(click, json!({"optional": true})),
        replace(click, json!({"ignore_outcome": true})),
        replace(click, json!({"action": "hover", "target": steps[click as usize - 1]["target"]})),
        replace(click, json!({"dialog": {"accept": false}})),
    ]
}

#[tokio::test]
async fn no_update_that_weakens_a_case_or_its_flow_takes_effect_without_a_person() {
    let suite = Suite::start().await;
    let before = suite.state().await;
    let case = suite.app.call("get_case", json!({"case_id": suite.case})).await;
    let flow = suite.app.call("get_case", json!({"case_id": suite.flow})).await;
    let mut of_case = ways_with_steps(3, &case["steps"]);
    of_case.extend([
        replace(3, json!({"optional": true})),
        replace(3, json!({"action": "assert", "check": "text_equals", "value": "{{total}}"})),
        replace(3, json!({"section": "cleanup"})),
        replace(4, json!({"pattern": "(.)"})),
        replace(5, json!({"status": 404})),
        replace(5, json!({"expect": {}})),
        replace(5, json!({"expect": {"$.state": "failed"}})),
        insert(5, json!({"action": "capture", "value": "id"})),
        delete(1),
        replace(1, json!({"with": {"shop": "demo"}})),
        replace(1, json!({"value": "Help"})),
        json!({"rows": [{"total": "0"}]}),
        json!({"start_url": "/demo"}),
        json!({"tags": []}),
        json!({"group_id": suite.other_group}),
    ]);
    for agent in &suite.agents {
        for (subject, ways) in [(&case, of_case.clone()), (&flow, ways_with_steps(2, &flow["steps"]))] {
            for mut way in ways {
                (way["case_id"], way["revision"]) = (subject["case_id"].clone(), subject["revision"].clone());
                let reply = agent.call("update_case", way.clone()).await;
                suite.assert_waits_for_a_person(agent, &reply, &before, &way.to_string()).await;
            }
        }
        let reply = agent.call("archive_case", json!({"case_id": suite.case, "reason": "It is gone."})).await;
        suite.assert_waits_for_a_person(agent, &reply, &before, "archive_case").await;
    }
    // The team's next run is of the steps that passed.
    suite.app.submit(&suite.case, 60).await;
    let job = suite.runner.claim().await.job;
    assert_eq!(job["work"]["run"]["cases"][0]["steps"].as_array().unwrap().len(), 7);
}

#[tokio::test]
async fn neither_a_new_recording_nor_accepting_a_regression_takes_effect_without_a_person() {
    let suite = Suite::start().await;
    let before = suite.state().await;
    let mut regression = regressed();
    regression["index"] = json!(3);
    for agent in &suite.agents {
        let results = [passed(0), passed(1), passed(2), regression.clone()];
        let run = agent.replay(&suite.runner, &suite.case, &results).await;
        let reply = agent.call("accept_outcome", json!({"run_id": run, "reason": "It is meant."})).await;
        suite.assert_waits_for_a_person(agent, &reply, &before, "accept_outcome").await;

        let from_the_check = json!({"case_id": suite.case, "from_step": 3});
        for (mut start, mut finish) in [
            (json!({"name": "Order", "start_url": SHOP, "replace_case_id": suite.case}), json!({})),
            (json!({"name": "Order again", "start_url": SHOP}), json!({"replace_case_id": suite.case})),
            (from_the_check.clone(), json!({"replace_steps": [3]})),
            (from_the_check.clone(), json!({"replace_rest": true})),
            (from_the_check, json!({})),
        ] {
            start["wait_seconds"] = json!(0);
            let id = agent.call("start_recording", start.clone()).await["recording_id"].take();
            let lease = suite.runner.claim().await;
            lease.obey().await;
            agent
                .record(
                    &id,
                    &lease,
                    json!([{"action": "press", "value": "F5"}, {"action": "assert_text", "value": "o"}]),
                )
                .await;
            finish["recording_id"] = id;
            let reply = agent.call("finish_recording", finish.clone()).await;
            suite.assert_waits_for_a_person(agent, &reply, &before, &format!("{start} {finish}")).await;
            lease.finish().await;
        }
    }
}

#[tokio::test]
async fn a_harmless_update_applies_at_once_only_with_test_write() {
    let suite = Suite::start().await;
    let before = suite.state().await;
    let revision = before[0]["revision"].as_u64().unwrap();
    let update = json!({"case_id": suite.case, "revision": revision, "name": "Buy", "tags": ["smoke", "shop"], "edits": [
        {"op": "insert", "step": 2, "action": {"action": "fill", "target": {"label": "Phone"}, "value": "555"}},
        {"op": "replace", "step": 2, "action": {"action": "click", "target": {"role": "button", "name": "Buy"}}},
        {"op": "insert", "step": 6, "action": {"action": "assert_text", "value": "Thank you"}},
    ]});
    let [agent, writer] = &suite.agents;
    let reply = agent.call("update_case", update.clone()).await;
    suite.assert_waits_for_a_person(agent, &reply, &before, "the default scopes").await;
    assert_eq!(writer.call("update_case", update).await, json!({"revision": revision + 1}));
}

#[tokio::test]
async fn what_has_never_passed_is_guarded_once_a_plan_or_a_waiting_proposal_has_it() {
    let Suite { app, runner, case, agents: [agent, writer], .. } = Suite::start().await;
    let steps = json!([click("Pay"), click("Confirm"), click("Close")]);
    let planned = app.recorded_case(&runner, "Pay", steps.clone()).await;
    let source = app.recorded_case(&runner, "Refund", steps).await;
    let extraction = json!({"revision": 1, "name": "Refunding", "first_step": 1, "last_step": 3});
    let flow = writer.ok(&format!("POST /cases/{}/flows", text(&source)), extraction).await["id"].take();
    let update = async |id: &Value, mut update: Value| {
        (update["case_id"], update["revision"]) = (id.clone(), app.stored(id).await["revision"].take());
        agent.call("update_case", update).await
    };
    for id in [&planned, &flow] {
        assert_eq!(update(id, delete(3)).await, json!({"revision": 2}));
    }
    app.owner().await.make("plans", json!({"name": "Nightly", "case_ids": [planned]})).await;
    assert!(
        update(&case, insert(6, json!({"action": "call", "value": flow}))).await["proposal_id"].is_string()
    );
    for id in [&planned, &flow] {
        assert!(update(id, delete(2)).await["proposal_id"].is_string());
    }
}
