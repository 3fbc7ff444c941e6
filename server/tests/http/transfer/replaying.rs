//! Imported cases and runners: what keeps one from running, and what its replay teaches.

use serde_json::{Value, json};

use super::{Project, side, side_test};
use crate::support::{App, Lease, PASSWORD, SHOP, assert_says, button, passed, text};

async fn import(project: &Project, name: &str, lines: &str) -> Value {
    project.import(&side(vec![side_test(name, lines)])).await["items"][0].take()
}

async fn report(lease: &Lease, outcome: Value) {
    lease.post("results", json!({"results": [outcome]})).await;
}

#[tokio::test]
async fn a_step_with_no_equivalent_stops_every_kind_of_run_until_it_is_replaced() {
    let app = App::start().await;
    let (project, _runner) = (Project::first_of(&app).await, app.runner("laptop").await);
    let id =
        text(&import(&project, "Scripted", "open | /\nclick | id=a\nrunScript | history.back()").await["id"]);
    let (agent, other) =
        (&project.agent, import(&project, "Plain", "open | /\nclick | id=a").await["id"].take());
    let group = text(&agent.read(&format!("/cases/{id}")).await["group_id"]);
    let plan = agent.make("plans", json!({"name": "a", "case_ids": [other, id]})).await;
    let login = json!({"case_id": id, "path": "/", "check": {"action": "assert_text", "value": "Hi"}});
    let signing_in = agent.make("plans", json!({"name": "b", "case_ids": [other], "login": login})).await;
    for path in [
        format!("cases/{id}"),
        format!("groups/{group}"),
        format!("plans/{plan}"),
        format!("plans/{signing_in}"),
    ] {
        let refusal = agent.refused(&format!("POST /{path}/runs"), json!({})).await;
        assert_says(refusal, "409 Step 2 of \"Scripted\" is an imported `runScript`");
    }

    let browser = app.browser().await;
    let page = browser.page(&format!("/cases/{id}?step=2")).await;
    assert!(page.contains("This case cannot run until") && page.contains("history.back()"), "{page}");
    let fields = [("revision", "1"), ("kind", "scroll"), ("target_by", "page"), ("value", "0")];
    browser.submit(&format!("/cases/{id}/steps/2"), &fields).await;
    agent.ok(&format!("POST /plans/{plan}/runs"), json!({})).await;
}

#[tokio::test]
async fn only_a_pass_puts_evidence_in_place_of_selectors_and_the_case_stays_verified() {
    let app = App::start().await;
    let (project, runner) = (Project::first_of(&app).await, app.runner("laptop").await);
    let item = import(&project, "a", "open | /\nclick | id=save").await;
    let step = json!({"index": 0, "targets": [button("Save")], "effects": {"routes": true}, "context": {"url": SHOP, "title": "Shop"}});
    let learnt = json!({"learnt": {"slot": {"case": 0}, "steps": [step]}});
    let run = app.submit(&item["id"], 60).await;
    let lease = runner.claim().await;
    report(&lease, learnt.clone()).await;
    assert_eq!(project.case(&item).await["revision"], 1);

    lease.step(passed(0)).await;
    for _ in 0..2 {
        report(&lease, learnt.clone()).await;
    }
    lease.pass().await;
    assert_eq!(app.ended(&run).await["status"], "passed");
    let case = project.case(&item).await;
    assert!(
        case["revision"] == 2
            && case["verified_at"].is_string()
            && case["steps"][0]["effects"]["routes"] == true,
        "{case}"
    );
    assert_eq!(project.sentences(&item).await, ["Click the button \"Save\""]);
    assert_eq!(import(&project, "a", "open | /\nclick | id=save").await["outcome"], "unchanged");
}

#[tokio::test]
async fn a_value_that_a_replay_finds_to_be_a_password_becomes_a_secret_and_stays_one() {
    let app = App::start().await;
    let (project, runner) = (Project::first_of(&app).await, app.runner("laptop").await);
    let lines = format!("open | /\ntype | id=f2 | {PASSWORD}\nclick | id=go");
    let item = import(&project, "a", &lines).await;
    assert!(!item.to_string().contains(PASSWORD));
    let run = app.submit(&item["id"], 60).await;
    let lease = runner.claim().await;
    for _ in 0..2 {
        report(&lease, json!({"password": {"slot": {"case": 0}, "step": 0, "origin": SHOP}})).await;
    }
    lease.fail(0, json!({"kind": "not_actionable", "message": "It is read-only."})).await;

    let first = project.agent.read(&format!("/cases/{}/revisions/1", text(&item["id"]))).await;
    assert_eq!(first["steps"][0]["value"], "{{secret:1}}");
    assert!(!app.ended(&run).await.to_string().contains(PASSWORD));
    project
        .import_with(&side(vec![side_test("a", &format!("{lines}\nclick | id=more"))]), "on_conflict=replace")
        .await;
    let case = project.case(&item).await;
    assert_eq!(json!([case["revision"], case["steps"][0]["value"]]), json!([3, "{{secret:1}}"]));
}
