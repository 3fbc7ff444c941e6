use serde_json::{Value, json};

use crate::support::{App, JPEG, SCREENSHOT, SHOP, assert_says, text};

#[tokio::test]
async fn an_edit_makes_a_revision_and_a_run_keeps_the_one_that_it_was_asked_of() {
    let (app, runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let run = app.submit(&case, 60).await;
    let mut steps = owner.read(&path).await["steps"].take();
    (steps[1]["timeout_ms"], steps[1]["healing"]) = (500.into(), false.into());
    steps[2] = json!({"new": {"action": "navigate", "value": format!("{SHOP}/cart")}});
    let (route, edit) = (format!("PATCH {path}"), json!({"revision": 1, "steps": steps}));
    let edited = owner.ok(&route, edit.clone()).await;
    assert_eq!((&edited["revision"], &edited["steps"][1]), (&json!(2), &steps[1]));
    assert_eq!(edited["steps"][2], json!({"id": "r2s1", "action": "navigate", "url": "/cart"}));
    assert_says(owner.refused(&route, edit).await, "409 The case is no longer at revision 1");
    assert_eq!(owner.read(&format!("{path}/revisions")).await[0]["author_name"], "owner@example.test");

    let lease = runner.claim().await;
    assert_eq!(
        lease.job["work"]["run"]["cases"][0]["steps"],
        owner.read(&format!("{path}/revisions/1")).await["steps"]
    );
    lease.pass().await;
    assert_eq!(app.ended(&run).await["report"]["cases"][0]["revision"], 1);
}

#[tokio::test]
async fn an_edited_step_is_held_to_the_rules_of_an_agents() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, route) = (app.owner().await, format!("PATCH /cases/{}", text(&case)));
    for (step, problem) in [
        (json!({"action": "navigate", "url": "javascript:go()"}), "steps[0].value: must be a path"),
        (json!({"action": "navigate", "url": "https://shop.example/"}), "is not allowed"),
        (json!({"action": "navigate", "url": "/{{who}}"}), "steps[0]: uses {{who}}"),
        (json!({"action": "navigate", "url": "/", "timeout_ms": 0}), "steps[0].timeout_ms"),
        (json!({"action": "navigate", "url": "/", "timeout": 5}), "steps[0].timeout: is not a field"),
        (json!({"action": "assert", "check": {"text_matches": "("}}), "not a regular expression"),
        (json!({"action": "assert", "check": "visible"}), "steps[0].target: is required"),
        (
            json!({"action": "click", "target": {"query": {"selector": {"ref": "e1"}}}}),
            "only while recording",
        ),
        (
            json!({"new": {"action": "fill", "target": {"css": "a"}, "value": "a", "sensitive": true}}),
            "Set a secret",
        ),
    ] {
        assert_says(owner.refused(&route, json!({"revision": 1, "steps": [step]})).await, problem);
    }
}

#[tokio::test]
async fn a_deleted_case_does_not_run_and_can_be_restored() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let found =
        async |search| app.call("list_cases", json!({"search": search})).await["cases"][0]["id"].clone();
    owner.ok(&format!("DELETE {path}"), Value::Null).await;
    assert_eq!(found("").await, Value::Null);
    assert_says(app.refusal("run_case", json!({"case_id": case})).await, "was deleted");
    owner.ok(&format!("POST {path}/restore"), Value::Null).await;
    assert_eq!([found("SIGN").await, found("S%n").await], [case, Value::Null]);
}

#[tokio::test]
async fn only_a_case_that_has_never_passed_is_overwritten() {
    let (app, runner, case) = App::with_case().await;
    let replaced = app
        .save_case(&runner, json!({"name": "Again"}), json!({"replace_case_id": case, "drop_steps": [1]}))
        .await;
    assert_eq!(replaced, case);
    assert_eq!(app.read(&format!("/cases/{replaced}")).await["revision"], 2);
    assert_eq!(app.read(&format!("/cases/{replaced}/secrets")).await, json!([]));
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    assert_eq!(app.call("list_cases", json!({"last_status": "passed"})).await["cases"][0]["name"], "Again");

    let (id, lease) = app.open_recording(&runner).await;
    app.record(&id, &lease, json!([{"action": "press", "value": "a"}])).await;
    let saved = app.call("finish_recording", json!({"recording_id": id, "replace_case_id": case})).await;
    assert!(saved["proposal_id"].is_string(), "{saved}");
    assert_eq!(app.stored(&case).await["name"], "Again");
}

#[tokio::test]
async fn a_recording_keeps_only_the_screenshots_of_its_saved_steps() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    for (ending, screenshot, kept) in
        [("cancel_recording", SCREENSHOT, 0), ("finish_recording", &"e".repeat(32), 1)]
    {
        let (id, lease) = app.open_recording(&runner).await;
        lease.put_screenshot(screenshot, JPEG).await;
        lease.put_screenshot(&"f".repeat(32), JPEG).await;
        app.record(&id, &lease, json!([{"action": "press", "value": screenshot}])).await;
        app.call(ending, json!({"recording_id": id})).await;
        // The store removes a folder with its last file.
        let orgs = std::fs::read_dir(app.data.path().join("pictures")).unwrap().flatten();
        let files = orgs.flat_map(|org| std::fs::read_dir(org.path().join(text(&id)))).flatten();
        assert_eq!(files.count(), kept);
        assert_eq!(app.sql("UPDATE pictures SET id = id").await, kept as u64);
    }
}

#[tokio::test]
async fn an_environment_and_the_projects_settings_reach_the_runner() {
    let (app, runner, case) = App::with_case().await;
    let owner = app.owner().await;
    app.allow_remote_shop().await;
    let settings = json!({"viewport": {"width": 800, "height": 600}, "step_timeout_ms": 900});
    owner.ok(&format!("PATCH /projects/{}", app.setup.project_id), settings.clone()).await;
    let staging =
        json!({"name": "staging", "base_url": "https://shop.example/cn/", "variables": {"who": "李"}});
    let secrets = format!("/environments/{}/secrets", owner.make("environments", staging).await);
    let own = format!("/cases/{}/secrets", text(&case));
    owner.ok(&format!("PUT {secrets}/pin"), json!({"value": "old"})).await;
    owner.ok(&format!("PUT {secrets}/pin/origins"), json!({"origins": [SHOP]})).await;
    owner.ok(&format!("PUT {secrets}/pin"), json!({"value": "new"})).await;
    let listed = app.call("list_projects", json!({})).await;
    assert_eq!(listed["projects"][0]["environments"][0]["secrets"], json!(["pin"]));
    assert_eq!(owner.read(&secrets).await, json!([{"name": "pin", "origins": [SHOP]}]));
    assert_says(
        owner.refused(&format!("PUT {own}/pin"), json!({"value": "a"})).await,
        "has a secret of that name",
    );
    assert_says(
        owner.refused(&format!("PUT {secrets}/2"), json!({"value": "a"})).await,
        "must not be a number",
    );
    assert_says(
        app.refusal("run_case", json!({"case_id": case, "environment": "live"})).await,
        "It has \"staging\"",
    );

    app.call("run_case", json!({"case_id": case, "environment": "staging", "wait": false})).await;
    let job = runner.claim().await.job;
    let work = &job["work"]["run"]["cases"][0];
    assert_eq!(
        (&work["base_url"], &work["variables"]["who"]),
        (&json!("https://shop.example/cn"), &json!("李"))
    );
    assert_eq!(work["secrets"][0]["origins"], json!([SHOP]));
    assert_eq!(work["secrets"][1], json!({"name": "pin", "value": "new", "origins": [SHOP]}));
    assert_eq!(
        ["viewport", "step_timeout_ms"].map(|name| job["settings"][name] == settings[name]),
        [true; 2]
    );

    app.call(
        "start_recording",
        json!({"name": "a", "start_url": "/cart", "environment": "staging", "wait_seconds": 0}),
    )
    .await;
    let recording = runner.claim().await.job["work"]["recording"].take();
    assert_eq!(
        [&recording["base_url"], &recording["start_url"], &recording["secrets"][0]["name"]],
        ["https://shop.example/cn", "/cart", "pin"]
    );
}

#[tokio::test]
async fn an_edit_cannot_put_plain_text_in_place_of_a_secret() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let mut steps = owner.read(&path).await["steps"].take();
    steps[0]["value"] = "hush".into();
    let refusal = owner.refused(&format!("PATCH {path}"), json!({"revision": 1, "steps": steps})).await;
    assert!(
        refusal.starts_with("400 steps[0].value: this field takes a secret") && !refusal.contains("hush")
    );
    steps[0]["value"] = "".into();
    owner.ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": steps})).await;
}

#[tokio::test]
async fn a_search_that_is_longer_than_any_name_is_refused() {
    let (app, _runner, _) = App::with_case().await;
    let route = format!("GET /projects/{}/cases?search={}", app.setup.project_id, "_".repeat(30_000));
    assert_says(app.refused(&route, Value::Null).await, "400 search: must be at most");
}

#[tokio::test]
async fn a_run_that_names_no_environment_gets_that_of_its_cases_while_it_exists() {
    let (app, runner, login_case) = App::with_case().await;
    let owner = app.owner().await;
    let login = json!({"case_id": login_case, "path": "/", "check": {"action": "assert_text", "value": "a"}});
    let dev = |base_url: &str| json!({"name": "dev", "base_url": base_url, "variables": {"who": "李"}, "login": login});
    let environment = format!("/environments/{}", owner.make("environments", dev(SHOP)).await);
    let start = json!({"name": "a", "environment": "dev"});
    let inside = app.save_case(&runner, start.clone(), json!({})).await;
    let moved = "http://localhost:4000";
    owner.ok(&format!("PUT {environment}"), dev(moved)).await;
    let outside = app.save_case(&runner, start, json!({})).await;

    let place_of = async |path: String| {
        app.ok(&format!("POST {path}/runs"), json!({})).await;
        let lease = runner.claim().await;
        lease.finish().await;
        let case = &lease.job["work"]["run"]["cases"][0];
        json!([case["base_url"], case["variables"]["who"], lease.job["login"].is_object()])
    };
    let bare = json!([SHOP, null, false]);
    assert_eq!(place_of(format!("/cases/{inside}")).await, json!([moved, "李", true]));
    assert_eq!(place_of(format!("/cases/{outside}")).await, json!([SHOP, "李", true]));
    let mixed = owner.make("plans", json!({"name": "a", "case_ids": [inside, login_case]})).await;
    // Its first item is the login of the first case's environment, and not the whole job's.
    assert_eq!(place_of(format!("/plans/{mixed}")).await, json!([moved, "李", false]));
    owner.ok(&format!("PATCH /cases/{outside}"), json!({"revision": 1, "environment": ""})).await;
    assert_eq!(place_of(format!("/cases/{outside}")).await, bare);
    owner.ok(&format!("DELETE {environment}"), Value::Null).await;
    assert_eq!(place_of(format!("/cases/{inside}")).await, bare);
}
