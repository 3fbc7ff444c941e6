//! Edits of values that later steps show, relative days, seeds, and the project's time zone.

use serde_json::{Value, json};

use crate::support::{Agent, App, SHOP, assert_says, click, text};

fn fill(value: &str) -> Value {
    json!({"action": "fill", "target": {"query": {"selector": {"label": "Name"}}}, "value": value})
}

fn says(text: &str) -> Value {
    json!({"action": "assert", "check": {"text_contains": text}})
}

fn delete(name: &str) -> Value {
    let row = json!({"kind": "row", "key": [{"text": name, "column": "Name"}]});
    json!({"action": "click", "target": {"locator": {"element": {"tag": "button", "name": "Delete", "scopes": [row]}}}})
}

/// Gives the path of a case whose second revision has `steps`.
async fn case_with(steps: Value) -> (App, Agent, String) {
    let (app, _, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    owner.ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": steps})).await;
    (app, owner, path)
}

async fn retype(owner: &Agent, path: &str, value: &str, carry: Value) -> (u16, Value) {
    let mut case = owner.read(path).await;
    case["steps"][0]["value"] = value.into();
    let edit = json!({"revision": case["revision"], "steps": case["steps"], "carry": carry});
    owner.rest(&format!("PATCH {path}"), edit).await
}

async fn steps_of(owner: &Agent, path: &str) -> Value {
    let mut steps = owner.read(path).await["steps"].take();
    for step in steps.as_array_mut().unwrap() {
        step.as_object_mut().unwrap().retain(|name, value| name != "id" && !value.is_null());
    }
    steps
}

fn row_of(step: &Value) -> &Value {
    &step["target"]["locator"]["element"]["scopes"][0]["key"][0]["text"]
}

#[tokio::test]
async fn an_edited_value_takes_the_later_steps_off_the_old_record() {
    let (_app, owner, path) =
        case_with(json!([fill("Oolong"), says("Added Oolong"), delete("Oolong")])).await;
    for value in ["Oolong {{$unique}}", "Sencha"] {
        let mut case = owner.read(&path).await;
        case["steps"][0]["value"] = value.into();
        owner
            .ok(&format!("PATCH {path}"), json!({"revision": case["revision"], "steps": case["steps"]}))
            .await;
        let steps = steps_of(&owner, &path).await;
        assert_eq!((&steps[1], row_of(&steps[2])), (&says(&format!("Added {value}")), &json!(value)));
    }
}

#[tokio::test]
async fn a_doubtful_edit_is_not_saved_until_the_steps_are_chosen() {
    let (_app, owner, path) = case_with(json!([fill("1"), says("1 item"), says("Page 1")])).await;
    let (status, refusal) = retype(&owner, &path, "2", Value::Null).await;
    assert_eq!((status, &owner.read(&path).await["revision"]), (409, &json!(2)));
    assert_says(refusal, "by chance: 2, 3");
    assert_eq!(retype(&owner, &path, "2", json!([2])).await.0, 200);
    assert_eq!(steps_of(&owner, &path).await, json!([fill("2"), says("2 item"), says("Page 1")]));
}

#[tokio::test]
async fn an_edit_stops_while_a_later_step_knows_its_record_only_by_the_apps_number() {
    let (_app, owner, path) = case_with(json!([fill("Oolong"), click("Save"), delete("SO-1042")])).await;
    let (status, refusal) = retype(&owner, &path, "Oolong {{$unique}}", Value::Null).await;
    assert_eq!((status, &owner.read(&path).await["revision"]), (409, &json!(2)));
    assert_says(refusal, "giving their flow an input: 3");
}

#[tokio::test]
async fn rows_are_refused_until_each_has_its_own_record() {
    for (record, other) in [("SO-1042", "SO-1043"), ("Acme", "Birch")] {
        let (app, owner, path) = case_with(json!([fill("Alice"), click("Save"), delete(record)])).await;
        let set = async |revision: u32, rows: Value| {
            owner.rest(&format!("PATCH {path}"), json!({"revision": revision, "rows": rows})).await
        };
        let (status, refusal) = set(2, json!([{"name": "Alice"}, {"name": "Bob"}])).await;
        assert_eq!(status, 409);
        assert_says(refusal, "step 3 would use the record");
        let (browser, pasted) = (app.browser().await, [("revision", "2"), ("rows", "name\nAlice\nBob")]);
        assert_says(
            browser.refused(&format!("{path}/rows/paste"), &pasted).await,
            "step 3 would use the record",
        );

        assert_eq!(set(2, json!([{"name": "Alice"}])).await.0, 200);
        assert_eq!(set(3, json!([{"name": "Bob"}])).await.0, 409);
        let rows = json!([{"name": "Alice", "order": record}, {"name": "Bob", "order": other}]);
        assert_eq!(set(3, rows).await.0, 200);
        let mut steps = steps_of(&owner, &path).await;
        assert_eq!(row_of(&steps[2]), "{{order}}");

        steps.as_array_mut().unwrap().push(delete("SO-2000"));
        let edit = json!({"revision": 4, "steps": steps});
        assert_says(owner.refused(&format!("PATCH {path}"), edit).await, "step 4 would use the record");
    }
}

fn call(with: Value) -> Value {
    json!({"action": "call", "flow": "Add", "with": with})
}

/// Gives the paths of the flow Add, whose input `name` is `Oolong` by default, and of the case Buy.
async fn flow_and_caller(of_flow: Value, of_caller: Value) -> (App, Agent, String, String) {
    let app = App::start().await;
    let owner = app.owner().await;
    let entry = |name: &str, steps: Value| json!({"key": name, "name": name, "base_url": SHOP, "start_url": "/", "steps": steps});
    let mut flow = entry("Add", of_flow);
    flow["flow"] = json!({"inputs": [{"name": "name", "default": "Oolong"}]});
    let file = json!({"format": "cuecast-project", "version": 2, "cases": [flow, entry("Buy", of_caller)]});
    let report = owner.ok(&format!("POST /projects/{}/import", app.setup.project_id), file).await;
    let [flow, case] = [0, 1].map(|index| format!("/cases/{}", text(&report["items"][index]["id"])));
    (app, owner, flow, case)
}

#[tokio::test]
async fn a_flows_value_cannot_be_edited_while_a_callers_clean_up_shows_it() {
    let mut cleanup = delete("Oolong tin");
    cleanup["section"] = "cleanup".into();
    let (_app, owner, flow, case) =
        flow_and_caller(json!([fill("{{name}} tin"), click("Save")]), json!([call(json!({})), cleanup]))
            .await;
    for carry in [Value::Null, json!([])] {
        assert_says(
            retype(&owner, &flow, "{{name}} box", carry).await.1,
            "depend on the old value: step 2 of",
        );
    }
    let default = json!({"revision": 1, "flow": {"inputs": [{"name": "name", "default": "Sencha"}]}});
    assert_says(owner.refused(&format!("PATCH {flow}"), default).await, "depend on the old value: step 2 of");

    let edit = json!({"revision": 1, "steps": [call(json!({})), delete("Oolong box")]});
    owner.ok(&format!("PATCH {case}"), edit).await;
    assert_eq!(retype(&owner, &flow, "{{name}} box", Value::Null).await.0, 200);
}

#[tokio::test]
async fn a_flows_edit_asks_about_a_callers_step_that_may_depend_on_it() {
    let (app, owner, flow, _) =
        flow_and_caller(json!([fill("Fig"), click("Save")]), json!([call(json!({})), delete("SO-1042")]))
            .await;
    assert_says(retype(&owner, &flow, "Plum", Value::Null).await.1, "cannot follow it: step 2 of");
    let (browser, step) = (app.browser().await, format!("{flow}/steps/1"));
    let mut form = vec![("revision", "1"), ("kind", "fill"), ("target_by", "label"), ("target_text", "Name")];
    form.push(("value", "Plum"));
    assert_says(browser.refused(&step, &form).await, "step 2 of");
    form.push(("carry_on", "1"));
    browser.submit(&step, &form).await;
    assert_eq!(steps_of(&owner, &flow).await[0], fill("Plum"));
}

#[tokio::test]
async fn a_calls_input_is_followed_even_from_its_default() {
    let (_app, owner, _, path) =
        flow_and_caller(json!([fill("{{name}}")]), json!([call(json!({})), delete("Oolong")])).await;
    for value in ["Sencha", "Sencha {{$unique}}", "Fig {{$unique}}"] {
        let mut case = owner.read(&path).await;
        case["steps"][0]["with"] = json!({"name": value});
        owner
            .ok(&format!("PATCH {path}"), json!({"revision": case["revision"], "steps": case["steps"]}))
            .await;
        assert_eq!(row_of(&steps_of(&owner, &path).await[1]), value);
    }
}

#[tokio::test]
async fn an_edit_and_rows_stop_while_a_called_flow_holds_the_old_value() {
    let (_app, owner, _, path) =
        flow_and_caller(json!([delete("Fig")]), json!([fill("Fig"), click("Save"), call(json!({}))])).await;
    assert_says(retype(&owner, &path, "Plum", Value::Null).await.1, "giving their flow an input: 3");
    let rows = json!({"revision": 1, "rows": [{"fruit": "Fig"}, {"fruit": "Plum"}]});
    assert_says(owner.refused(&format!("PATCH {path}"), rows).await, "step 3.1, in a flow");
}

#[tokio::test]
async fn a_flow_cannot_gain_a_step_that_puts_a_callers_rows_on_one_record() {
    let (_app, owner, flow, case) =
        flow_and_caller(json!([fill("{{name}}")]), json!([call(json!({"name": "Fig"}))])).await;
    owner
        .ok(&format!("PATCH {case}"), json!({"revision": 1, "rows": [{"fruit": "Fig"}, {"fruit": "Plum"}]}))
        .await;
    let edit = json!({"revision": 1, "steps": [fill("{{name}}"), click("Save"), delete("SO-1042")]});
    assert_says(owner.refused(&format!("PATCH {flow}"), edit).await, "step 1.3, in a flow");
}

#[tokio::test]
async fn the_console_makes_a_value_unique_and_asks_about_doubtful_steps() {
    let (app, owner, path) =
        case_with(json!([fill("Tea"), delete("Tea"), delete("Green Tea"), fill("Tea tin")])).await;
    let (browser, step) = (app.browser().await, format!("{path}/steps/1"));
    assert_says(browser.page(&format!("{path}?step=1")).await, "Make unique");
    let mut form = vec![("revision", "2"), ("kind", "fill"), ("target_by", "label"), ("target_text", "Name")];
    form.extend([("value", "Tea"), ("unique", "on")]);
    assert_says(browser.refused(&step, &form).await, "Step 3: ");
    form.extend([("carry_on", "2"), ("carry", "4")]);
    browser.submit(&step, &form).await;
    let steps = steps_of(&owner, &path).await;
    assert_eq!([&steps[0], &steps[3]], [&fill("Tea{{$unique}}"), &fill("Tea{{$unique}} tin")]);
    assert_eq!([row_of(&steps[1]), row_of(&steps[2])], ["Tea{{$unique}}", "Green Tea"]);
}

#[tokio::test]
async fn the_console_counts_a_day_from_the_run_and_a_mistaken_date_is_refused() {
    let (app, owner, path) = case_with(json!([fill("2031-05-06"), says("2031年5月6日")])).await;
    let (browser, day) = (app.browser().await, format!("{path}/steps/1/day"));
    let choice = |days| [("revision", "2"), ("day", "relative"), ("days", days)];
    assert_says(browser.refused(&day, &choice("99999")).await, "days before or after");
    browser.submit(&day, &choice("-3")).await;
    assert_eq!(
        steps_of(&owner, &path).await,
        json!([fill("{{$today-3}}"), says("{{$today-3:YYYY年M月D日}}")])
    );
    assert_says(retype(&owner, &path, "{{$today+N}}", json!([])).await.1, "uses {{$today+N}}");
}

#[tokio::test]
async fn a_seed_takes_the_place_of_a_recorded_code() {
    const SEED: &str = "gezd gnbv gy3t qojq";
    let (app, owner, path) = case_with(json!([fill("{{secret:1}}")])).await;
    let (browser, seed) = (app.browser().await, format!("{path}/steps/1/seed"));
    let refusal = browser.refused(&seed, &[("revision", "2"), ("seed", "fig-Harbour-12!")]).await;
    assert!(refusal.contains("Base32") && !refusal.contains("fig-Harbour"));
    browser.submit(&seed, &[("revision", "2"), ("seed", SEED)]).await;
    assert_eq!(steps_of(&owner, &path).await, json!([fill("{{totp:2}}")]));
    assert!(!app.holds(SEED).await);
    assert_says(retype(&owner, &path, "{{totp:none}}", Value::Null).await.1, "uses {{secret:none}}");
}

#[tokio::test]
async fn a_projects_time_zone_must_exist() {
    let app = App::start().await;
    let (owner, route) = (app.owner().await, format!("PATCH /projects/{}", app.setup.project_id));
    assert_says(owner.refused(&route, json!({"time_zone": "Beijing"})).await, "time_zone: must be the name");
    for (written, kept) in [(" asia/shanghai", json!("Asia/Shanghai")), ("", Value::Null)] {
        assert_eq!(owner.ok(&route, json!({"time_zone": written})).await["settings"]["time_zone"], kept);
    }
}
