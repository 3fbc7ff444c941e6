//! Edits of values that later steps show, relative days, seeds, and the project's time zone.

use serde_json::{Value, json};

use crate::support::{Agent, App, assert_says, text};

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
