//! An agent's changes as proposals: running them, and a person's decision.

use std::num::NonZeroU16;

use cuecast_server::rotate_key;
use serde_json::{Value, json};

use crate::overview::overview;
use crate::support::outcomes::{regressed, sent};
use crate::support::{
    Agent, App, Lease, PASSWORD, Runner, SHOP, assert_says, button, click, eventually, passed, text,
};

fn insert(step: u32, action: Value) -> Value {
    json!({"edits": [{"op": "insert", "step": step, "action": action}]})
}

fn add_click(step: u32, name: &str) -> Value {
    insert(step, json!({"action": "click", "target": {"role": "button", "name": name}}))
}

fn replayed(lease: &Lease) -> &Value {
    &lease.job["work"]["run"]["cases"][0]
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

/// The order case, which has passed, and an agent with the default scopes.
async fn with_passed_case() -> (App, Agent, Agent, Runner, Value) {
    let (app, runner, case) = App::with_order_case().await;
    let owner = app.owner().await;
    let agent = app.with(&owner.token(json!({})).await["secret"]);
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    (app, owner, agent, runner, case)
}

impl Agent {
    async fn propose(&self, case: &Value, mut update: Value) -> String {
        (update["case_id"], update["revision"]) = (case.clone(), self.stored(case).await["revision"].take());
        text(&self.call("update_case", update).await["proposal_id"])
    }

    async fn proposal(&self, id: &str) -> Value {
        self.read(&format!("/proposals/{id}")).await
    }

    async fn start_proposed(&self, runner: &Runner, id: &str) -> (Value, Lease) {
        let run = self.call("run_case", json!({"proposal_id": id, "wait": false})).await["run_id"].take();
        (run, runner.claim().await)
    }

    async fn accept_proposal(&self, id: &str) -> Value {
        self.ok(&format!("POST /proposals/{id}/accept"), Value::Null).await
    }

    /// What an ordinary run of the case gives its runner.
    async fn teams_job(&self, runner: &Runner, case: &Value) -> Value {
        self.submit(case, 60).await;
        let lease = runner.claim().await;
        lease.pass().await;
        replayed(&lease).clone()
    }
}

#[tokio::test]
async fn the_team_runs_the_old_steps_until_a_person_accepts_the_proposal_that_passed() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let id = agent.propose(&case, add_click(2, "Terms")).await;
    assert_eq!(length(&app.teams_job(&runner, &case).await["steps"]), 3);

    let (run, lease) = agent.start_proposed(&runner, &id).await;
    assert_eq!(length(&replayed(&lease)["steps"]), 4);
    lease.teach(&[json!({}), sent("POST", "/api/terms", 200)]).await;
    let report = agent.ended(&run).await["report"].take();
    let shown = [
        &report["status"],
        &report["proposal_id"],
        &report["cases"][0]["case_id"],
        &report["cases"][0]["revision"],
    ];
    assert_eq!(json!(shown), json!(["passed", id, case, 1]));
    assert_eq!(agent.proposal(&id).await["passed_run_id"], run);
    assert_eq!(length(&agent.read(&format!("/cases/{}/revisions", text(&case))).await), 1);

    let writer = app.with(&owner.token(json!({"scopes": ["test:read", "test:write"]})).await["secret"]);
    assert_says(writer.refused(&format!("POST /proposals/{id}/accept"), Value::Null).await, "403 No token");
    let draft = format!("POST /cases/{}/revisions/{}/restore", text(&case), 1 << 30);
    assert_says(writer.refused(&draft, json!({"revision": 1})).await, "404");
    for _ in 0..2 {
        assert_eq!(owner.accept_proposal(&id).await["accepted_in"], 2);
    }
    let stored = app.stored(&case).await;
    assert_eq!(json!([stored["revision"], stored["steps"][1]["id"]]), json!([2, "r2s1"]));
    assert_eq!(stored["steps"][1]["effects"]["outcome"], sent("POST", "/api/terms", 200)["outcome"]);
    assert!(!stored["verified_at"].is_null());
    let revisions = owner.read(&format!("/cases/{}/revisions", text(&case))).await;
    assert_eq!(revisions[0]["note"], json!({"proposed": {"proposal_id": id, "by": "A token"}}));
    assert_says(owner.read("/audit-events").await, "proposal_accepted");
    assert_eq!(length(&app.teams_job(&runner, &case).await["steps"]), 4);
}

#[tokio::test]
async fn a_proposals_runs_leave_no_mark_on_the_case() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let history = format!("/projects/{}/runs?case_id={}", app.setup.project_id, text(&case));
    let record =
        async || json!([app.stored(&case).await, app.read(&history).await, overview(&app, "").await]);
    let before = record().await;
    let id = agent.propose(&case, add_click(2, "Terms")).await;

    let body = json!({"proposal_id": id});
    agent.ok(&format!("POST /cases/{}/runs", text(&case)), body).await;
    let lease = runner.claim().await;
    let mut healed = passed(0);
    healed["repairs"] =
        json!([{"old": button("Cart"), "new": button("Basket"), "reason": "it is the only one"}]);
    lease.step(healed).await;
    lease.fail(1, json!({"kind": "not_found", "message": "There is no such button."})).await;
    assert_eq!(record().await, before);
    let proposal = agent.proposal(&id).await;
    assert_eq!(json!([proposal["last_status"], proposal["passed_run_id"]]), json!(["failed", null]));
    owner.accept_proposal(&id).await;
    assert!(app.stored(&case).await["verified_at"].is_null());
}

#[tokio::test]
async fn an_agent_revises_its_proposal_and_reads_why_it_was_rejected() {
    let (app, owner, agent, _, case) = with_passed_case().await;
    let first = agent.propose(&case, add_click(2, "Terms")).await;
    let second = agent.propose(&case, add_click(2, "Conditions")).await;
    assert_says(owner.refused(&format!("POST /proposals/{first}/accept"), Value::Null).await, &second);
    let reject = format!("POST /proposals/{second}/reject");
    assert_says(owner.refused(&reject, json!({"comment": "a".repeat(2001)})).await, "at most 2000");
    owner.ok(&reject, json!({"comment": "这是缺陷"})).await;

    let listed = agent.call("list_proposals", json!({"case_id": case})).await["proposals"].take();
    let states = [&listed[0]["state"], &listed[0]["comment"], &listed[1]["state"]];
    assert_eq!(json!(states), json!(["rejected", "这是缺陷", "replaced"]));
    assert_eq!(agent.call("list_proposals", json!({"state": "waiting"})).await["proposals"], json!([]));
    assert_says(agent.refusal("run_case", json!({"proposal_id": second})).await, "has rejected");
    assert_eq!(app.stored(&case).await["revision"], 1);
}

#[tokio::test]
async fn a_later_edit_is_merged_unless_it_meets_the_proposal() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let other = app.with(&owner.token(json!({})).await["secret"]);
    let apart = agent.propose(&case, add_click(2, "Terms")).await;
    let meeting = other.propose(&case, add_click(3, "Confirm")).await;
    agent.start_proposed(&runner, &apart).await.1.pass().await;
    owner.edit_steps(&case, |steps| steps.insert(2, click("Coupon"))).await;

    assert_eq!(other.proposal(&meeting).await["state"], "outdated");
    assert_says(
        owner.refused(&format!("POST /proposals/{meeting}/accept"), Value::Null).await,
        "409 This proposal is outdated",
    );
    owner.accept_proposal(&apart).await;
    let stored = app.stored(&case).await;
    let ids = Vec::from_iter(stored["steps"].as_array().unwrap().iter().map(|step| text(&step["id"])));
    assert_eq!(ids.join(" "), "r1s1 r3s1 r1s2 r2s1 r1s3");
    assert!(stored["verified_at"].is_null(), "these steps have never run together");
}

#[tokio::test]
async fn a_new_outcome_is_always_a_proposal_and_adds_to_the_one_that_ran() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let run = app.replay(&runner, &case, &[passed(0), regressed()]).await;
    let alone =
        text(&app.call("accept_outcome", json!({"run_id": run, "reason": "New"})).await["proposal_id"]);
    assert_eq!(app.proposal(&alone).await["weakenings"][0]["step"], 2);

    let mut update = add_click(3, "Confirm");
    update["reason"] = "One more button".into();
    let edit = agent.propose(&case, update).await;
    let (run, lease) = agent.start_proposed(&runner, &edit).await;
    lease.conclude(&[passed(0), regressed()]).await;
    let directly = format!("POST /runs/{}/cases/{}/accept", text(&run), text(&case));
    assert_says(owner.refused(&directly, Value::Null).await, "409 This run replayed a proposal");
    let both =
        agent.call("accept_outcome", json!({"run_id": run, "case_id": case, "reason": "Sold out"})).await;
    let both = text(&both["proposal_id"]);
    assert_eq!(agent.proposal(&edit).await["replaced_by"], both);
    assert_eq!(app.stored(&case).await["revision"], 1);

    assert_eq!(owner.accept_proposal(&both).await["reason"], "One more button\nSold out");
    let steps = app.stored(&case).await["steps"].take();
    assert_eq!((length(&steps), &steps[1]["effects"]), (4, &sent("POST", "/api/orders", 500)));
}

#[tokio::test]
async fn an_agent_is_told_that_its_waiting_proposal_was_replaced() {
    let (_app, _owner, agent, _runner, case) = with_passed_case().await;
    let mut update = add_click(2, "Terms");
    (update["case_id"], update["revision"]) = (case.clone(), agent.stored(&case).await["revision"].take());
    update["reason"] = "The terms are new".into();
    let first = agent.call("update_case", update.clone()).await;
    assert_eq!((&first["warnings"], &first["weakens"]), (&Value::Null, &json!(false)));

    (update["edits"], update["reason"]) = (json!([{"op": "delete", "step": 3}]), "It is gone".into());
    let second = agent.call("update_case", update).await;
    assert_says(&second["warnings"][0], "Its reason was: The terms are new");
    assert_eq!(second["weakens"], true);
}

#[tokio::test]
async fn an_agent_is_told_which_steps_lose_the_way_to_their_page() {
    let (app, _owner, agent, runner, _) = with_passed_case().await;
    let steps = [("Deals", "home"), ("Contacts", "deals"), ("Add", "contacts")].map(|(name, page)| {
        let mut step = click(name);
        step["context"] = json!({"url": format!("{SHOP}/{page}"), "title": page});
        step
    });
    let case = app.recorded_case(&runner, "Detour", json!(steps)).await;
    let update = json!({"case_id": case, "revision": 1, "edits": [{"op": "delete", "step": 1}]});
    let reply = agent.call("update_case", update).await;
    assert_says(&reply["warnings"][0], "fail on any other page: 2. ");
}

#[tokio::test]
async fn a_proposed_flow_is_run_through_a_caller() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let extraction = json!({"revision": 1, "name": "Order", "first_step": 1, "last_step": 2});
    let flow = owner.ok(&format!("POST /cases/{}/flows", text(&case)), extraction).await["id"].take();
    let stranger = app.recorded_case(&runner, "Refund", json!([click("Refund")])).await;
    let id = agent.propose(&flow, add_click(2, "Terms")).await;
    let refusal = agent.refusal("run_case", json!({"proposal_id": id, "case_id": stranger})).await;
    assert_says(refusal, "case_id: is neither");
    assert_eq!(length(&app.teams_job(&runner, &case).await["steps"]), 4);

    let (run, lease) = agent.start_proposed(&runner, &id).await;
    assert_eq!((&replayed(&lease)["case_id"], length(&replayed(&lease)["steps"])), (&case, 5));
    lease.pass().await;
    let report = agent.read(&format!("/runs/{}/report?detail=true", text(&run))).await;
    assert_eq!(report["cases"][0]["steps"][2]["flow"]["revision"], 1);
    owner.accept_proposal(&id).await;
    assert!(!app.stored(&case).await["verified_at"].is_null());
    assert_eq!(length(&app.teams_job(&runner, &case).await["steps"]), 5);
}

#[tokio::test]
async fn a_case_is_archived_and_refiled_only_once_a_person_accepts() {
    let (app, owner, agent, _, case) = with_passed_case().await;
    let group = owner.make("groups", json!({"name": "Orders"})).await;
    let id = agent.propose(&case, json!({"group_id": group, "tags": ["smoke"]})).await;
    assert!(app.stored(&case).await["group_id"].is_null());
    owner.accept_proposal(&id).await;
    let stored = app.stored(&case).await;
    assert_eq!(json!([stored["revision"], stored["group_id"], stored["tags"]]), json!([1, group, ["smoke"]]));

    let id =
        text(&agent.call("archive_case", json!({"case_id": case, "reason": "Gone"})).await["proposal_id"]);
    assert_says(agent.refusal("run_case", json!({"proposal_id": id})).await, "nothing to run");
    assert!(app.stored(&case).await["deleted_at"].is_null());
    owner.accept_proposal(&id).await;
    assert!(!app.stored(&case).await["deleted_at"].is_null());
}

#[tokio::test]
async fn a_proposed_password_is_a_secret_that_only_the_proposal_gets_and_that_goes_with_it() {
    let (app, owner, agent, runner, case) = with_passed_case().await;
    let mut update = insert(2, json!({"action": "fill", "target": {"label": "Password"}, "value": PASSWORD}));
    update["reason"] = format!("It now asks for {PASSWORD}").into();
    let secrets = format!("/cases/{}/secrets", text(&case));
    let id = agent.propose(&case, update.clone()).await;
    assert!(!app.holds(PASSWORD).await);
    let app = app.restart_after(async |app| drop(rotate_key(&app.config, None).await.unwrap())).await;
    assert!(!app.teams_job(&runner, &case).await.to_string().contains(PASSWORD));
    let (_, lease) = agent.start_proposed(&runner, &id).await;
    assert_eq!(replayed(&lease)["secrets"], json!([{"name": "1", "value": PASSWORD, "origins": [SHOP]}]));
    lease.pass().await;
    owner.ok(&format!("POST /proposals/{id}/reject"), Value::Null).await;
    assert_eq!(owner.read(&secrets).await, json!([]));

    owner.accept_proposal(&agent.propose(&case, update).await).await;
    assert_eq!(app.teams_job(&runner, &case).await["secrets"][0]["value"], PASSWORD);
}

#[tokio::test]
async fn marking_a_secret_takes_it_out_of_proposals_which_can_still_be_accepted() {
    const CODE: &str = "walnut-Harbour-92";
    let (app, owner, agent, _, case) = with_passed_case().await;
    let fill = |label| json!({"action": "fill", "target": {"label": label}, "value": CODE});
    owner.edit_steps(&case, |steps| steps.insert(0, json!({"new": fill("Voucher")}))).await;
    let mut update = insert(3, fill("Voucher again"));
    update["reason"] = format!("It asks for {CODE} twice").into();
    let id = agent.propose(&case, update).await;

    owner.ok(&format!("POST /cases/{}/steps/1/secret", text(&case)), json!({"revision": 2})).await;
    assert!(!app.holds(CODE).await);
    owner.accept_proposal(&id).await;
    assert_eq!(app.stored(&case).await["steps"][2]["value"], "{{secret:1}}");
}

#[tokio::test]
async fn a_waiting_proposal_keeps_the_run_that_passed_with_it() {
    let app = App::start_with(|config| config.retention.runs = NonZeroU16::new(1)).await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let agent = app.with(&owner.token(json!({})).await["secret"]);
    let case = app.recorded_case(&runner, "Pay", json!([click("Pay")])).await;
    app.teams_job(&runner, &case).await;
    let id = agent.propose(&case, json!({"name": "Pay now"})).await;
    let (kept, lease) = agent.start_proposed(&runner, &id).await;
    lease.pass().await;
    app.advance(1);
    let (failed, lease) = agent.start_proposed(&runner, &id).await;
    lease.fail(0, json!({"kind": "not_found", "message": "There is no such button."})).await;

    app.advance(2 * 24 * 60 * 60);
    let status = async |run: &Value| app.rest(&format!("GET /runs/{}", text(run)), Value::Null).await.0;
    eventually("the failed run is gone", async || status(&failed).await == 404).await;
    assert_eq!(status(&kept).await, 200);
}
