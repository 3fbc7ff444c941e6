//! How steps turned out: results that come late, learning, editing, and what a project or a step ignores.

use serde_json::{Value, json};

use crate::support::outcomes::{REGRESSION, regressed, saw, sent, step, with_opening};
use crate::support::{App, Runner, SHOP, assert_says, button, click, passed, text};

async fn teach(app: &App, runner: &Runner, case: &Value, effects: &[Value]) {
    app.submit(case, 60).await;
    runner.claim().await.teach(effects).await;
}

#[tokio::test]
async fn a_later_result_replaces_the_earlier_and_nothing_is_counted_twice() {
    let (app, runner, case) = App::with_order_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let (mut early, mut late) = (saw(1, json!({"outcome": {}})), regressed());
    early["repairs"] =
        json!([{"old": button("Order"), "new": button("Buy"), "reason": "it is the only one"}]);
    late["repairs"] = early["repairs"].clone();
    for result in [passed(0), early.clone(), passed(2), late.clone(), late.clone(), early] {
        lease.step(result).await;
    }
    lease.verdict(json!({"verdict": "failed", "step": 1, "failure": late["failure"]})).await;
    lease.step(saw(0, sent("GET", "/after-the-verdict", 200))).await;
    lease.finish().await;

    let ended = app.ended(&run).await;
    assert_eq!(ended["progress"]["steps_done"], 3);
    assert_eq!(ended["report"]["reason"], REGRESSION);
    assert_eq!(json!([ended["report"]["failure"]["step"], ended["report"]["healed"]]), json!([2, 1]));
    assert_eq!(app.repairs("waiting").await[0]["times"], 1);
    let steps =
        app.read(&format!("/runs/{}/report?detail=true", text(&run))).await["cases"][0]["steps"].take();
    assert_eq!(json!([steps[1]["status"], steps[1]["requests"][0]["status"]]), json!(["failed", 500]));
    assert_eq!(steps[0]["requests"], Value::Null);
    let page = app.browser().await.page(&format!("/runs/{}?step=3", text(&run))).await;
    assert_says(page, "This step ran before step 2 was found to have failed.");
}

#[tokio::test]
async fn a_pass_teaches_only_the_outcomes_that_are_missing_and_the_case_stays_verified() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut steps = json!([step("Cart", sent("GET", "/api/cart", 200)), click("Order")]);
    steps[1]["context"] = json!({"url": SHOP, "title": "Shop"});
    let case = app.recorded_case(&runner, "Old", steps).await;
    let seen = [
        with_opening(sent("GET", "/api/cart", 500), sent("GET", "/api/me", 200)),
        sent("POST", "/api/orders", 201),
    ];
    for _ in 0..2 {
        teach(&app, &runner, &case, &seen).await;
    }
    let stored = app.stored(&case).await;
    assert!(stored["revision"] == 2 && stored["verified_at"].is_string(), "{stored}");
    assert_eq!(stored["opening"], sent("GET", "/api/me", 200));
    assert_eq!(stored["steps"][0]["effects"], sent("GET", "/api/cart", 200));
    assert_eq!(stored["steps"][1]["effects"], sent("POST", "/api/orders", 201));
    assert_eq!(stored["steps"][1]["context"]["title"], "Shop");
    let page = app.browser().await.page(&format!("/cases/{}/revisions", text(&case))).await;
    for part in ["learned from a passing run", "Opening the start URL", "POST /api/orders 201"] {
        assert_says(&page, part);
    }
}

#[tokio::test]
async fn learning_leaves_repairs_flakiness_and_edits_under_way_as_they_were() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let case = app.recorded_case(&runner, "Old", json!([click("Cart"), click("Order")])).await;
    let (path, project) = (format!("/cases/{}", text(&case)), &app.setup.project_id);
    for (index, name) in [(0, "Basket"), (1, "Buy")] {
        app.heal(&runner, &case, index, button(name)).await;
        app.submit(&case, 60).await;
        runner.claim().await.fail(0, json!({"kind": "not_found", "message": "It never came."})).await;
    }
    let waiting = app.repairs("waiting").await;
    let id_at = |step: u32| text(&waiting.iter().find(|item| item["step"] == step).unwrap()["id"]);
    owner.ok(&format!("POST /repairs/{}/reject", id_at(1)), Value::Null).await;

    teach(&app, &runner, &case, &[sent("GET", "/api/cart", 200), sent("POST", "/api/orders", 201)]).await;
    assert_eq!(app.stored(&case).await["revision"], 2);
    assert_says(app.read(&format!("/projects/{project}/overview")).await, r#""recent":"PFPFP""#);
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    assert_eq!(lease.job["work"]["run"]["cases"][0]["rejected_repairs"][0]["step"], 0);
    lease.pass().await;

    let rename = |name| json!({"revision": 1, "name": name});
    assert_eq!(owner.ok(&format!("PATCH {path}"), rename("New")).await["revision"], 3);
    assert_says(owner.refused(&format!("PATCH {path}"), rename("Newer")).await, "409");
    owner.ok(&format!("POST /repairs/{}/accept", id_at(2)), Value::Null).await;
    let healed = app.stored(&case).await["steps"][1].take();
    assert_eq!(healed["target"]["locator"]["element"]["name"], "Buy");
    assert_eq!(healed["effects"], sent("POST", "/api/orders", 201));
}

#[tokio::test]
async fn an_export_is_still_the_same_case_once_that_has_learnt() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let case = app.recorded_case(&runner, "Old", json!([click("Order")])).await;
    let project = format!("/projects/{}", app.setup.project_id);
    let file = owner.read(&format!("{project}/export")).await;
    teach(&app, &runner, &case, &[with_opening(sent("POST", "/api/orders", 201), sent("GET", "/", 200))])
        .await;
    owner.ok(&format!("POST {project}/import?on_conflict=replace"), file).await;
    assert_eq!(app.stored(&case).await["revision"], 2);
}

#[tokio::test]
async fn a_step_loses_its_outcome_only_when_it_is_edited_to_do_something_else() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let mut steps = json!([
        click("Target"),
        click("Kind"),
        {"action": "navigate", "url": "/a"},
        {"action": "press", "target": null, "key": "Enter"},
        {"action": "fill", "target": {"locator": button("Name")}, "value": "Mei"},
        click("Timeout"),
    ]);
    steps.as_array_mut().unwrap().iter_mut().for_each(|step| step["effects"] = sent("POST", "/api/any", 200));
    steps[0]["effects"] = with_opening(steps[0]["effects"].take(), sent("GET", "/api/me", 200));
    let case = app.recorded_case(&runner, "Edited", steps).await;
    let edited = owner
        .edit_steps(&case, |steps| {
            steps[0]["target"] = json!({"locator": button("Another")});
            steps[1]["action"] = "double_click".into();
            steps[2]["url"] = "/b".into();
            steps[3]["key"] = "Tab".into();
            steps[4]["value"] = "Lin".into();
            steps[5]["timeout_ms"] = 500.into();
            steps.reverse();
        })
        .await;
    let has = |name: &str| -> Vec<_> {
        edited["steps"].as_array().unwrap().iter().map(|step| !step["effects"][name].is_null()).collect()
    };
    assert_eq!(has("outcome"), [true, true, false, false, false, false]);
    assert_eq!(has("requests"), has("outcome"));
    assert_eq!(edited["opening"], sent("GET", "/api/me", 200));
}

#[tokio::test]
async fn a_form_that_was_opened_before_a_run_taught_the_case_is_merged_by_the_same_rules() {
    let app = App::start().await;
    let (browser, runner) = (app.browser().await, app.runner("laptop").await);
    let steps = json!([{"action": "navigate", "url": "/a"}, {"action": "navigate", "url": "/b"}]);
    let case = app.recorded_case(&runner, "Old", steps).await;
    teach(&app, &runner, &case, &[sent("GET", "/a", 200), sent("GET", "/b", 200)]).await;
    let path = format!("/cases/{}", text(&case));
    let form =
        |url, ignores| [("revision", "1"), ("kind", "navigate"), ("value", url), ("ignore_outcome", ignores)];
    browser.submit(&format!("{path}/steps/1"), &form("/a", "on")).await;
    browser.submit(&format!("{path}/steps/2"), &form("/c", "")).await;
    let expected = json!([
        {"id": "r1s1", "action": "navigate", "url": "/a", "ignore_outcome": true, "effects": sent("GET", "/a", 200)},
        {"id": "r1s2", "action": "navigate", "url": "/c"},
    ]);
    assert_eq!(app.stored(&case).await["steps"], expected);
    assert_says(browser.page(&format!("{path}/revisions?to=3")).await, "Outcome ignored");
}

#[tokio::test]
async fn a_step_opts_out_through_every_entrance() {
    let (app, runner, case) = App::with_order_case().await;
    let press = json!({"action": "press", "value": "a", "ignore_outcome": true});
    let edit = |steps: &mut Vec<Value>| {
        (steps[0]["ignore_outcome"], steps[1]["ignore_outcome"]) = (false.into(), true.into());
        steps[2] = json!({"new": press});
    };
    app.owner().await.edit_steps(&case, edit).await;
    let opt_outs = async |case: &Value| -> Vec<Value> {
        let steps = app.call("get_case", json!({"case_id": case})).await["steps"].take();
        steps.as_array().unwrap().iter().map(|step| step["ignore_outcome"].clone()).collect()
    };
    assert_eq!(json!(opt_outs(&case).await), json!([null, true, true]));

    let (recording, lease) = app.open_recording(&runner).await;
    app.record(&recording, &lease, json!([press])).await;
    let recorded = app.call("finish_recording", json!({"recording_id": recording})).await["case_id"].take();
    assert_eq!(opt_outs(&recorded).await, [true]);
}

#[tokio::test]
async fn what_a_project_ignores_is_checked_and_reaches_its_jobs() {
    let (app, runner, case) = App::with_order_case().await;
    let (owner, path) = (app.owner().await, format!("/projects/{}", app.setup.project_id));
    let route = format!("PATCH {path}");
    for (patterns, refusal) in [
        (json!(["/a", " "]), "400 ignored_messages[1]: a pattern must not be empty"),
        (json!(["* *"]), "would match everything"),
        (json!(["茶".repeat(201)]), "at most 200 characters"),
        (json!(["a\nb"]), "one line"),
        (json!(vec!["a"; 101]), "at most 100 patterns"),
    ] {
        let edit = json!({"ignored_addresses": ["/kept-out"], "ignored_messages": patterns});
        assert_says(owner.refused(&route, edit).await, refusal);
    }
    assert_eq!(owner.read(&path).await["settings"]["ignored_addresses"], Value::Null);

    let (browser, page) = (app.browser().await, format!("{path}/settings"));
    let form = |addresses| {
        let sizes = [("viewport.width", "900"), ("viewport.height", "700"), ("wait", "5")];
        [&sizes[..], &[("name", "Shop"), ("ignored_addresses", addresses)]].concat()
    };
    assert_says(browser.refused(&page, &form("/ads\r\n*")).await, "A pattern must not be empty");
    browser.submit(&page, &form(" /ads/* \r\n\r\n/chat\r\n/chat")).await;
    assert_says(browser.page(&page).await, "/ads/*\n/chat</textarea>");
    owner.ok(&route, json!({"ignored_messages": ["茶".repeat(200)]})).await;
    app.submit(&case, 60).await;
    let settings = &runner.claim().await.job["settings"];
    assert_eq!(settings["ignored_addresses"], json!(["/ads/*", "/chat"]));
    assert_eq!(settings["ignored_messages"], json!(["茶".repeat(200)]));
}

#[tokio::test]
async fn marking_a_secret_reaches_outcomes_and_warnings() {
    const CARD: &str = "6222-0203-4455";
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let request = json!({"method": "POST", "path": format!("/{CARD}"), "operation": CARD, "code": CARD, "message": CARD});
    let outcome = json!({
        "requests": [request], "errors": [{"field": CARD, "message": CARD}], "notices": [CARD], "exceptions": [CARD],
    });
    let effects = json!({"outcome": outcome, "opening": {"outcome": outcome}});
    let fill =
        json!({"action": "fill", "target": {"locator": button("Card")}, "value": CARD, "effects": effects});
    let case = app.recorded_case(&runner, "Pay", json!([fill])).await;
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let mut result = saw(0, effects);
    result["warnings"] = json!([{"kind": "notice", "message": format!("{CARD} was declined")}]);
    lease.step(result).await;
    let failure = json!({"kind": "regression", "message": CARD, "opening": {"outcome": outcome}});
    lease.verdict(json!({"verdict": "failed", "step": null, "failure": failure})).await;
    lease.finish().await;

    assert!(app.holds(CARD).await);
    owner.ok(&format!("POST /cases/{}/steps/1/secret", text(&case)), json!({"revision": 1})).await;
    assert!(!app.holds(CARD).await);
}
