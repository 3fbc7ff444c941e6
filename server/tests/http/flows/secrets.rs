//! How credentials in flows, their calls and their defaults become secrets.

use super::*;

#[tokio::test]
async fn a_password_that_a_run_finds_in_a_flow_becomes_the_flows_secret() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let typing = json!({"action": "fill", "target": {"locator": button("Word")}, "value": PASSWORD});
    let entries = vec![
        flow("Enter", json!([]), json!([typing])),
        case("Buy", json!([click("A"), call("Enter", json!({}))])),
    ];
    let ids = owner.import_all(entries).await;
    app.submit(&ids[1], 60).await;
    let lease = runner.claim().await;
    lease
        .post("results", json!({"results": [{"password": {"slot": {"case": 0}, "step": 2, "origin": SHOP}}]}))
        .await;
    lease.pass().await;
    assert_eq!(app.stored(&ids[0]).await["steps"][0]["value"], "{{secret:1}}");
    assert!(!app.holds(PASSWORD).await);
}

/// "Sign in" gives its input `word` to "Type", which types it as a password on another origin.
fn signing_in(inputs: Value) -> Vec<Value> {
    let fill = json!({"action": "fill", "target": {"query": {"selector": {"label": "Password"}}}, "value": "{{text}}",
        "context": {"url": "https://sso.example/in"}});
    vec![
        flow("Sign in", inputs, json!([call("Type", json!({"text": "{{word}}"}))])),
        flow("Type", json!([{"name": "text"}]), json!([fill])),
    ]
}

#[tokio::test]
async fn a_credential_that_an_edit_gives_to_a_flow_or_makes_its_default_becomes_a_secret() {
    let app = App::start().await;
    let owner = app.owner().await;
    let mut entries = signing_in(json!([{"name": "user"}, {"name": "word"}, {"name": "pin"}]));
    entries.push(case("Buy", json!([click("Cart")])));
    let [flow, _, case] = owner.import_all(entries).await.try_into().unwrap();

    let with = json!({"user": "admin", "word": "quince-Harbour-7", "pin": "admin"});
    let written = json!({"new": {"action": "call", "value": "Sign in", "with": with}});
    let saved = owner.edit_steps(&case, |steps| steps.push(written)).await;
    assert_eq!(
        saved["steps"][1]["with"],
        json!({"user": "admin", "pin": "{{secret:1}}", "word": "{{secret:2}}"})
    );
    assert_says(
        owner.read(&format!("/cases/{}/secrets", text(&case))).await.to_string(),
        "https://sso.example",
    );

    let inputs = json!([{"name": "user", "default": "ann"}, {"name": "word", "default": "quince-Wharf-8"}, {"name": "pin"}]);
    owner
        .ok(&format!("PATCH /cases/{}", text(&flow)), json!({"revision": 1, "flow": {"inputs": inputs}}))
        .await;
    let stored = owner.stored(&flow).await;
    let inputs = &stored["flow"]["inputs"];
    assert_eq!([&inputs[0]["default"], &inputs[1]["default"]], ["ann", "{{secret:1}}"]);
    assert_eq!(stored["steps"].as_array().unwrap().len(), 1);
    assert!(!app.holds("quince").await);
}

#[tokio::test]
async fn the_credentials_of_an_export_that_was_edited_by_hand_become_secrets() {
    let app = App::start().await;
    let owner = app.owner().await;
    let request = json!({"action": "request", "method": "POST", "url": "/users",
        "headers": {"Authorization": "Bearer quince-1-token"}, "body": r#"{"password":"quince-2 \"Dock\""}"#});
    let mut buy = case("Buy", json!([request, call("Sign in", json!({"word": "quince-3-Pier"}))]));
    (buy["start_url"], buy["secrets"]) =
        (json!("/?access_token=quince-4-Xk29fLq83mZp"), json!([{"name": "1", "origins": [SHOP]}]));
    let entries = [vec![buy], signing_in(json!([{"name": "word", "default": "quince-5-Quay"}]))].concat();
    let [case, flow, _] = owner.import_all(entries).await.try_into().unwrap();

    let stored = owner.stored(&case).await;
    assert_eq!(stored["steps"][0]["headers"]["Authorization"], "Bearer {{secret:2}}");
    assert_eq!(stored["steps"][0]["body"], r#"{"password":"{{secret:3}}"}"#);
    assert_eq!(stored["steps"][1]["with"]["word"], "{{secret:4}}");
    assert_eq!(stored["start_url"], "/?access_token={{secret:5}}");
    assert_eq!(owner.stored(&flow).await["flow"]["inputs"][0]["default"], "{{secret:1}}");
    assert!(!app.holds("quince").await);
}

#[tokio::test]
async fn a_marked_value_leaves_the_defaults_of_flows_in_every_revision() {
    let app = App::start().await;
    let (owner, key) = (app.owner().await, "quince-Dock-41");
    owner.make("environments", json!({"name": "Test", "variables": {"licence": key}})).await;
    let typing =
        json!([{"action": "fill", "target": {"query": {"selector": {"label": "Key"}}}, "value": key}]);
    let inputs =
        json!([{"name": "a", "default": format!("{key}!")}, {"name": "licence", "default": "{{licence}}"}]);
    let entries = vec![flow("Unlock", inputs, json!([open("/{{a}}/{{licence}}")])), case("Buy", typing)];
    let [flow, case] = owner.import_all(entries).await.try_into().unwrap();
    owner.ok(&format!("PATCH /cases/{}", text(&flow)), json!({"revision": 1, "name": "Open"})).await;

    let path = format!("/cases/{}/steps/1/secret", text(&case));
    let places = owner.read(&path).await;
    assert!(places.as_array().unwrap().iter().any(|it| it["input"] == "a" && it["suggested"] == true));
    owner
        .ok(&format!("POST {path}"), json!({"revision": 1, "places": crate::rows::each(&places, "id")}))
        .await;
    let stored = owner.stored(&flow).await;
    let defaults = crate::rows::each(&stored["flow"]["inputs"], "default");
    assert_eq!(defaults, json!(["{{secret:1}}!", "{{secret:licence}}"]));
    assert_eq!(stored["steps"][0]["url"], "/{{a}}/{{licence}}");
    assert!(!app.holds(key).await);
}

#[tokio::test]
async fn a_default_that_a_recording_types_as_a_password_becomes_the_flows_secret() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({"name": "Sign in", "start_url": SHOP, "wait_seconds": 0,
        "inputs": {"word": "sample"}, "defaults": {"word": "quince-Harbour-7"}});
    let id = app.call("start_recording", start).await["recording_id"].take();
    let lease = runner.claim().await;
    lease.obey().await;
    app.record(
        &id,
        &lease,
        json!([{"action": "fill", "target": {"label": "Password"}, "value": "{{word}}"}]),
    )
    .await;
    let flow = app.call("finish_recording", json!({"recording_id": id})).await["flow_id"].take();
    assert_eq!(app.stored(&flow).await["flow"]["inputs"][0]["default"], "{{secret:1}}");
}
