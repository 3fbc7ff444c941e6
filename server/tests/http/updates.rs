//! An agent's edits, tags and groups. What needs a person is in `weakening.rs`.

use serde_json::{Value, json};

use crate::support::outcomes::{sent, step};
use crate::support::{Agent, App, PASSWORD, assert_says, button, click, passed, text};

async fn writer(app: &App) -> Agent {
    let scopes = ["test:read", "test:write", "run:create", "run:read", "report:read"];
    app.with(&app.owner().await.token(json!({"scopes": scopes})).await["secret"])
}

async fn shown(agent: &Agent, case: &Value) -> Value {
    agent.call("get_case", json!({"case_id": case})).await
}

async fn update(agent: &Agent, case: &Value, edits: Value) -> Value {
    let revision = shown(agent, case).await["revision"].take();
    agent.call("update_case", json!({"case_id": case, "revision": revision, "edits": edits})).await
}

fn pressing(name: &str) -> Value {
    json!({"action": "click", "target": {"role": "button", "name": name}})
}

fn field() -> Value {
    let scopes =
        json!([{"kind": "row", "key": [{"text": "Borax"}]}, {"kind": "dialog", "key": [{"text": "库存"}]}]);
    let clues = json!([["name", "qty"], ["group", "Stock"]]);
    json!({"locator": {"element": {"kind": "field", "tag": "input", "role": "textbox", "name": "数量", "scopes": scopes, "clues": clues}}})
}

#[tokio::test]
async fn every_step_that_is_sent_back_as_it_was_shown_stays_as_it_was_stored() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let steps = json!([
        {"action": "fill", "target": field(), "value": "1{{{{", "held": "1.00", "timeout_ms": 900},
        {"action": "fill", "target": field(), "value": "长".repeat(4000)},
        {"action": "fill", "target": field(), "value": ""},
        {"action": "upload", "target": field(), "files": [{"name": "a.txt", "base64": "YQ=="}]},
        {"action": "drag", "target": field(), "to": {"locator": button("Bin")}, "at": [10, 20]},
        {"action": "press", "key": "Enter", "dialog": {"accept": true, "text": ""}},
        {"action": "assert", "target": field(), "check": {"enabled": false}, "soft": true},
        {"action": "assert", "target": {"query": {"selector": {"css": "li"}}}, "check": {"count": 2}},
        {"action": "assert", "check": {"title": "Shop"}, "disabled": true},
        {"action": "request", "method": "DELETE", "url": "/a", "expect": [{"path": "$.a", "value": "1"}], "section": "cleanup"},
    ]);
    let case = app.recorded_case(&runner, "All", steps).await;
    let (before, steps) = (app.stored(&case).await, shown(&app, &case).await["steps"].take());
    let row = json!({"role": "row", "has_text": "Borax", "within": {"role": "dialog", "has_text": "库存"}});
    assert_eq!(steps[0]["target"], json!({"label": "数量", "within": row}));
    let place =
        json!({"label": "数量", "name_attribute": "qty", "form": "Stock", "dialog": "库存", "row": "Borax"});
    assert_eq!(steps[0]["where"], place);
    assert!(steps.to_string().len() < 6000 && !steps.to_string().contains("YQ=="));

    let replace = |step: &Value| json!({"op": "replace", "step": step["step"], "action": step});
    let edits = |steps: &Value| steps.as_array().unwrap().iter().map(replace).collect::<Value>();
    assert_eq!(update(&app, &case, edits(&steps)).await, json!({"revision": 1}));

    // With one option changed, each is read again from its action, and nothing else may differ.
    let (mut changed, mut wanted) = (steps.clone(), before["steps"].clone());
    for index in (0..10).filter(|index| *index != 8) {
        (changed[index]["healing"], wanted[index]["healing"]) = (json!(false), json!(false));
    }
    assert_eq!(update(&app, &case, edits(&changed)).await, json!({"revision": 2}));
    assert_eq!(app.stored(&case).await["steps"], wanted);
}

#[tokio::test]
async fn step_numbers_are_those_of_the_revision_that_was_read() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let steps = json!([click("A"), step("B", sent("POST", "/b", 200)), click("C"), click("D")]);
    let case = app.recorded_case(&runner, "Letters", steps).await;
    let (before, read) = (app.stored(&case).await, shown(&app, &case).await);
    let edits = json!([
        {"op": "delete", "step": 1},
        {"op": "insert", "step": 5, "action": pressing("End")},
        {"op": "insert", "step": 3, "action": pressing("X")},
        {"op": "insert", "step": 3, "action": pressing("Y")},
        {"op": "replace", "step": 3, "action": pressing("Z")},
        {"op": "delete", "step": 2},
        {"op": "insert", "step": 5, "action": read["steps"][1]},
    ]);
    update(&app, &case, edits).await;
    let steps = shown(&app, &case).await["steps"].take();
    let names: Vec<_> = steps.as_array().unwrap().iter().map(|step| text(&step["target"]["name"])).collect();
    assert_eq!(names, ["X", "Y", "Z", "D", "End", "B"]);
    assert_eq!(app.stored(&case).await["steps"][5], before["steps"][1], "a moved step keeps all it had");

    let stale = json!({"case_id": case, "revision": 1, "edits": [{"op": "delete", "step": 1}]});
    assert_says(app.refusal("update_case", stale).await, "revision 1");
}

#[tokio::test]
async fn a_bad_edit_names_its_field_and_changes_nothing() {
    let (app, _, case) = App::with_case().await;
    for (edits, says) in [
        (json!([{"op": "delete", "step": 0}]), "edits[0].step"),
        (json!([{"op": "delete", "step": 4}]), "from 1 to 3"),
        (json!([{"op": "insert", "step": 5, "action": pressing("A")}]), "from 1 to 4"),
        (
            json!([{"op": "delete", "step": 2}, {"op": "replace", "step": 2, "action": pressing("A")}]),
            "edits[1].step",
        ),
        (json!([{"op": "replace", "step": 2}]), "edits[0].action"),
        (json!([{"op": "move", "step": 2}]), "edits[0].op"),
        (
            json!([{"op": "replace", "step": 2, "action": {"target": {"ref": "e1"}}}]),
            "edits[0].action.target",
        ),
        (json!([{"op": "replace", "step": 2, "action": {"colour": "red"}}]), "edits[0].action.colour"),
        (json!([{"op": "replace", "step": 1, "action": {"value": "••••••!"}}]), "is masked or cut short"),
    ] {
        let arguments = json!({"case_id": case, "revision": 1, "edits": edits});
        assert_says(app.refusal("update_case", arguments).await, says);
    }
    assert_eq!(shown(&app, &case).await["revision"], 1);
}

#[tokio::test]
async fn a_masked_value_keeps_its_secret_and_a_new_password_becomes_one() {
    let (app, _, case) = App::with_case().await;
    let mut first = shown(&app, &case).await["steps"][0].take();
    first["target"] = json!({"label": "Passphrase"});
    let added = json!({"action": "fill", "target": {"label": "New password"}, "value": "medlar-Torch-93"});
    let edits =
        json!([{"op": "replace", "step": 1, "action": first}, {"op": "insert", "step": 2, "action": added}]);
    update(&app, &case, edits).await;
    let steps = app.stored(&case).await["steps"].take();
    assert_eq!([&steps[0]["value"], &steps[1]["value"]], ["{{secret:1}}", "{{secret:2}}"]);
    assert!(!app.holds("medlar-Torch-93").await && !app.holds(PASSWORD).await);
}

#[tokio::test]
async fn a_retargeted_step_keeps_its_outcome_and_options_and_learns_its_element() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut order = step("Order", sent("POST", "/api/orders", 201));
    (order["timeout_ms"], order["dialog"]) = (json!(900), json!({"accept": true}));
    let case = app.recorded_case(&runner, "Order", json!([order])).await;
    app.replay(&runner, &case, &[passed(0)]).await;
    let mut wanted = app.stored(&case).await["steps"][0].take();

    let edits = json!([{"op": "replace", "step": 1, "action": pressing("Buy")}]);
    assert_eq!(update(&writer(&app).await, &case, edits).await, json!({"revision": 2}));
    app.submit(&case, 60).await;
    let lease = runner.claim().await;
    let job = &lease.job["work"]["run"]["cases"][0]["steps"][0];
    assert_eq!([&job["effects"], &job["awaits_evidence"]], [&wanted["effects"], &json!(true)]);
    lease.step(passed(0)).await;
    let learnt = json!({"index": 0, "targets": [button("Buy")], "effects": sent("POST", "/other", 200), "context": {}});
    lease
        .post(
            "results",
            json!({"results": [{"learnt": {"slot": {"case": 0}, "opening": {}, "steps": [learnt]}}]}),
        )
        .await;
    lease.conclude(&[]).await;
    wanted["target"] = json!({"locator": button("Buy")});
    assert_eq!(app.stored(&case).await["steps"][0], wanted);
}

#[tokio::test]
async fn tags_choose_cases_to_list_and_to_run_and_travel_in_an_export() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let group = app.call("create_group", json!({"name": "订单"})).await["group_id"].take();
    assert_eq!(app.call("create_group", json!({"name": "订单"})).await["group_id"], group);
    let mut cases = Vec::new();
    for (name, tags) in
        [("A", json!([" Smoke", "smoke", "冒烟"])), ("B", json!(["smoke_2"])), ("C", json!([]))]
    {
        let case = app.recorded_case(&runner, name, json!([click("Go")])).await;
        app.call("update_case", json!({"case_id": case, "revision": 1, "tags": tags, "group_id": group}))
            .await;
        cases.push(case);
    }
    let first = shown(&app, &cases[0]).await;
    assert_eq!(
        json!([first["tags"], first["group_id"], first["revision"]]),
        json!([["Smoke", "冒烟"], group, 1])
    );
    for (tag, count) in [("SMOKE", 1), ("冒烟", 1), ("smoke%", 0), ("smok", 0)] {
        assert_eq!(
            app.call("list_cases", json!({"tag": tag})).await["cases"].as_array().unwrap().len(),
            count,
            "{tag}"
        );
    }

    for (mut choice, wanted) in [
        (json!({"tags": ["smoke_2", "smoke"]}), vec!["A", "B"]),
        (json!({"all": true}), vec!["A", "B", "C"]),
        (json!({"case_ids": [cases[2], cases[0]]}), vec!["C", "A"]),
    ] {
        choice["wait"] = json!(false);
        let run = app.call("run_cases", choice).await["run_id"].take();
        let report = app.read(&format!("/runs/{}/report", text(&run))).await;
        let names: Vec<_> =
            report["cases"].as_array().unwrap().iter().map(|case| text(&case["name"])).collect();
        assert_eq!(names, wanted);
    }
    for choice in [json!({}), json!({"all": true, "tags": ["smoke"]})] {
        assert_says(app.refusal("run_cases", choice).await, "exactly one of");
    }
    assert_says(app.refusal("run_cases", json!({"tags": ["smoke", "smoek"]})).await, "smoek");

    let route = format!("PUT /cases/{}/tags", text(&cases[2]));
    for tags in [json!(["a,b"]), json!([" "]), json!(["a".repeat(41)]), json!(vec!["a"; 21])] {
        assert_says(owner.refused(&route, json!({"tags": tags})).await, "tags");
    }
    assert_eq!(owner.ok(&route, json!({"tags": ["late "]})).await, json!({"tags": ["late"]}));
    let export = owner.read(&format!("/projects/{}/export", app.setup.project_id)).await;
    let other = text(&owner.ok("POST /projects", json!({"name": "Other"})).await["id"]);
    owner.ok(&format!("POST /projects/{other}/import"), export).await;
    let imported = owner.read(&format!("/projects/{other}/cases?tag=late")).await["items"].take();
    assert_eq!(json!([imported[0]["name"], imported[0]["tags"], imported[1]]), json!(["C", ["late"], null]));
}
