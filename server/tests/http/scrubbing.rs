//! Marking a stored value secret.

use serde_json::{Value, json};

use crate::support::{App, JPEG, Runner, SHOP, assert_says, eventually, passed, text};

const KEY: &str = "plum \"Tiger\"/88";
/// In every form of [`KEY`].
const CORE: &str = "Tiger";

fn picture_id(letter: char) -> String {
    letter.to_string().repeat(32)
}

fn jpeg(letter: char) -> Vec<u8> {
    [JPEG, format!("picture-{letter}").as_bytes()].concat()
}

/// Its second step types `value`. The first has the screenshot `a`, and the third `b`.
async fn typing_case(app: &App, runner: &Runner, value: &str) -> String {
    let (id, lease) = app.open_recording(runner).await;
    for letter in ['a', 'b'] {
        lease.put_screenshot(&picture_id(letter), &jpeg(letter)).await;
    }
    let actions = json!([
        {"action": "press", "value": picture_id('a')},
        {"action": "fill", "target": {"label": "Key"}, "value": value},
        {"action": "press", "value": picture_id('b')},
        {"action": "assert_text", "value": format!("Key {value} saved")},
    ]);
    app.record(&id, &lease, actions).await;
    let case = app.call("finish_recording", json!({"recording_id": id})).await["case_id"].take();
    lease.finish().await;
    text(&case)
}

#[tokio::test]
async fn a_marked_value_leaves_revisions_reports_screenshots_and_the_data_folder() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = typing_case(&app, &runner, KEY).await;
    let path = format!("/cases/{case}");
    let mut steps = owner.read(&path).await["steps"].take();
    let row = json!({"kind": "row", "key": [{"text": format!("Key {KEY}")}]});
    steps[2]["target"] = json!({"locator": {"element": {"tag": "a", "name": "Copy", "scopes": [row]}}});
    steps[2]["context"] = json!({"url": format!("{SHOP}/?key=plum+%22Tiger%22%2F88"), "title": KEY});
    owner
        .ok(&format!("PATCH {path}"), json!({"revision": 1, "name": format!("Use {KEY}"), "steps": steps}))
        .await;

    let run = app.submit(&json!(case), 60).await;
    let lease = runner.claim().await;
    for (index, letter) in ['c', 'd', 'e'].into_iter().enumerate() {
        lease.put_screenshot(&picture_id(letter), &jpeg(letter)).await;
        let mut result = passed(index);
        result["picture"]["id"] = picture_id(letter).into();
        if index == 2 {
            result["console_errors"] = json!([json!({"key": KEY}).to_string()]);
            result["failed_requests"] =
                json!([{"method": "GET", "url": "/plum%20%22Tiger%22%2F88", "problem": "500"}]);
            result["repairs"] = json!([{"old": steps[2]["target"]["locator"], "new": {"element": {"name": KEY}}, "reason": KEY}]);
        }
        lease.step(result).await;
    }
    lease.put_screenshot(&picture_id('f'), &jpeg('f')).await;
    let mark = format!("POST {path}/steps/2/secret");
    assert_says(owner.refused(&mark, json!({"revision": 2})).await, "409 A runner is working on this case");
    let candidates = json!([{"description": KEY, "rejected": KEY}]);
    let message =
        json!({"key": "failed-midway", "with": {"finding": {"key": "found-text", "with": {"actual": KEY}}}});
    let diagnostics = json!({
        "exceptions": [{"message": KEY, "source": KEY, "called_from": [KEY]}],
        "failed_requests": [{"path": KEY, "message": KEY}],
        "error_notices": [KEY],
        "invalid_fields": [{"field": KEY, "message": KEY}],
        "snapshot": format!("text \"{CORE}…\""),
    });
    lease.fail(3, json!({"kind": "assertion", "message": message, "expected": KEY, "actual": KEY, "candidates": candidates, "diagnostics": diagnostics})).await;
    let queued = app.submit(&json!(case), 60).await;
    assert!(app.holds(CORE).await, "the search finds what is there");

    let marked = owner.ok(&mark, json!({"revision": 2, "name": "key"})).await;
    assert_eq!(marked["steps"][1]["value"], "{{secret:key}}");
    assert_eq!(marked["steps"][3]["check"]["text_contains"], "Key {{secret:key}} saved");
    assert_eq!(
        marked["steps"][2]["target"]["locator"]["element"]["scopes"][0]["key"][0]["text"],
        "Key ••••••"
    );
    assert!(!app.holds(CORE).await);
    let mut kept = Vec::new();
    for letter in 'a'..='f' {
        kept.push(app.holds(&format!("picture-{letter}")).await);
    }
    assert_eq!(kept, [false; 6], "the page may have shown it before it was typed");
    assert_eq!(owner.read(&format!("{path}/revisions/1")).await["steps"][2]["picture"], Value::Null);
    assert_eq!(app.ended(&run).await["report"]["failure"]["actual"], "••••••");

    let repair = &app.repairs("waiting").await[0];
    assert_eq!(repair["old"], marked["steps"][2]["target"]["locator"], "so it can still be accepted");
    assert_eq!(repair["new"]["element"]["name"], "••••••");

    let lease = runner.claim().await;
    let work = &lease.job["work"]["run"]["cases"][0];
    assert_eq!(work["secrets"], json!([{"name": "key", "value": KEY, "origins": [SHOP]}]));
    assert_eq!(work["steps"][1]["value"], "{{secret:key}}");
    lease.pass().await;
    assert_eq!(app.ended(&queued).await["status"], "passed");
    assert!(!owner.read(&path).await["verified_at"].is_null(), "the steps do what they did");
}

#[tokio::test]
async fn a_value_is_erased_while_the_screenshot_store_fails_and_its_screenshots_go_later() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = typing_case(&app, &runner, KEY).await;
    app.while_screenshots_fail(async {
        owner.ok(&format!("POST /cases/{case}/steps/2/secret"), json!({"revision": 1})).await;
        assert!(!app.holds(CORE).await);
        assert!(app.holds("picture-b").await);
    })
    .await;

    // A new sweeper does not sit out the old one's pause.
    let app = app.restart().await;
    let none_left = async || app.sql("UPDATE dropped_files SET job_id = job_id").await == 0;
    eventually("the screenshots are deleted", none_left).await;
    assert!(!app.holds("picture-b").await);
}

#[tokio::test]
async fn a_short_value_is_scrubbed_as_a_whole_word_in_any_letter_case() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    for value in ["X7K2P9", "482913", "tulip"] {
        let case = typing_case(&app, &runner, value).await;
        let run = app.submit(&json!(case), 60).await;
        let lease = runner.claim().await;
        lease.step(passed(0)).await;
        let message = format!("It reads 验证码{}, not 9{value}9.", value.to_lowercase());
        lease.fail(1, json!({"kind": "assertion", "message": message})).await;

        let marked = owner.ok(&format!("POST /cases/{case}/steps/2/secret"), json!({"revision": 1})).await;
        assert_eq!(marked["steps"][3]["check"]["text_contains"], "Key {{secret:1}} saved");
        assert_eq!(
            app.ended(&run).await["report"]["failure"]["message"],
            format!("It reads 验证码••••••, not 9{value}9.")
        );
    }
}

fn fill(label: &str, value: &str) -> Value {
    json!({"action": "fill", "target": {"query": {"selector": {"label": label}}}, "value": value})
}

fn values(case: &Value) -> Vec<String> {
    case["steps"].as_array().unwrap().iter().map(|step| text(&step["value"])).collect()
}

#[tokio::test]
async fn a_value_that_merely_equals_the_marked_one_is_left_alone() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    for (value, other) in
        [("1", "Quantity"), ("42", "Quantity"), ("admin", "Role"), ("li.wei_07", "User name")]
    {
        let is_later = other == "Quantity";
        let mut steps = [fill(other, value), fill("Answer", value)];
        steps.rotate_left(usize::from(is_later));
        let case = text(&app.recorded_case(&runner, &format!("As {value}"), json!(steps)).await);
        let mark = format!("POST /cases/{case}/steps/{}/secret", if is_later { 1 } else { 2 });
        let marked = owner.ok(&mark, json!({"revision": 1})).await;
        let mut expected = [value, "{{secret:1}}"];
        expected.rotate_left(usize::from(is_later));
        assert_eq!(values(&marked), expected);
        assert_eq!(marked["name"], format!("As {value}"));
    }
}

#[tokio::test]
async fn each_place_in_the_project_is_offered_and_only_the_chosen_are_scrubbed() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let environments = [("Staging", "X7K2P9"), ("Live", "Q2W3E4")]
        .map(|(name, value)| json!({"name": name, "base_url": SHOP, "variables": {"invite": value, "city": "Wuhan"}}));
    let staging = owner.make("environments", environments[0].clone()).await;
    let live = owner.make("environments", environments[1].clone()).await;
    let mut cases = Vec::new();
    for (name, steps) in [
        ("A", json!([fill("Invitation", "X7K2P9"), fill("Wrong case", "x7k2p9")])),
        ("B", json!([fill("Note", "Sent X7K2P9")])),
        ("C", json!([fill("Invitation", "a")])),
    ] {
        cases.push(format!("/cases/{}", text(&app.recorded_case(&runner, name, steps).await)));
    }
    let edit = json!({"revision": 1, "environment": "Staging", "steps": [fill("Invitation", "{{invite}}")]});
    let user = owner.ok(&format!("PATCH {}", cases[2]), edit).await;
    let earlier = app.submit(&user["id"], 60).await;
    runner.claim().await.pass().await;
    app.ended(&earlier).await;

    let mark = format!("{}/steps/1/secret", cases[0]);
    let places = owner.read(&mark).await;
    let places = places.as_array().unwrap();
    let listed: Vec<_> =
        places.iter().map(|it| format!("{} {}", text(&it["owner_name"]), text(&it["kind"]))).collect();
    assert_eq!(listed, ["A value", "A value", "A reports", "B value", "B reports", "Staging variable"]);
    assert!(places.iter().all(|place| place["suggested"] == true));
    let refusal = owner.refused(&format!("POST {mark}"), json!({"revision": 1, "places": ["gone"]})).await;
    assert_says(refusal, "400 places: one of them no longer holds the value");

    let ids: Vec<_> = places.iter().map(|place| &place["id"]).collect();
    let marked = owner.ok(&format!("POST {mark}"), json!({"revision": 1, "places": ids})).await;
    assert_eq!(values(&marked), ["{{secret:1}}", "{{secret:2}}"], "each goes on typing what it did");
    assert_eq!(values(&owner.read(&cases[1]).await), ["Sent {{secret:1}}"]);
    assert_eq!(values(&owner.read(&cases[2]).await), ["{{secret:invite}}"]);
    for environment in [staging, live] {
        assert_eq!(
            owner.read(&format!("/environments/{environment}")).await["variables"],
            json!({"city": "Wuhan"})
        );
    }
    assert!(!app.holds("X7K2P9").await && !app.holds("x7k2p9").await && !app.holds("Q2W3E4").await);
    app.submit(&user["id"], 60).await;
    let secrets = &runner.claim().await.job["work"]["run"]["cases"][0]["secrets"];
    assert_eq!(*secrets, json!([{"name": "invite", "value": "X7K2P9", "origins": [SHOP]}]));
}

#[tokio::test]
async fn a_new_value_becomes_the_secret_and_the_steps_former_values_go() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = app.recorded_case(&runner, "A", json!([fill("Answer", "first-Value-1")])).await;
    let path = format!("/cases/{}", text(&case));
    owner
        .ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": [fill("Answer", "second-Value-2")]}))
        .await;
    owner.ok(&format!("POST {path}/steps/1/secret"), json!({"revision": 2, "value": "third-Value-3"})).await;
    assert!(!app.holds("-Value-").await);
    app.submit(&case, 60).await;
    assert_eq!(runner.claim().await.job["work"]["run"]["cases"][0]["secrets"][0]["value"], "third-Value-3");
}

#[tokio::test]
async fn a_credential_in_an_added_step_or_a_url_is_never_stored_as_plain_text() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = app.recorded_case(&runner, "A", json!([fill("User name", "admin")])).await;
    let new = |label: &str, value: &str| json!({"new": {"action": "fill", "target": {"label": label}, "value": value}});
    let steps = json!([
        fill("User name", "admin"), new("Password", "admin"), new("API key", "k-5581-quartz"), new("Token name", "deploy"),
        {"new": {"action": "navigate", "value": "/in?access_token=t-7730-quartz&page=2"}},
    ]);
    let edit = json!({"revision": 1, "start_url": "/?api_key=s-1204-quartz", "steps": steps});
    let mut saved = owner.ok(&format!("PATCH /cases/{}", text(&case)), edit).await;
    assert_eq!(saved["start_url"], "/?api_key={{secret:1}}");
    let visit = saved["steps"].as_array_mut().unwrap().pop().unwrap();
    assert_eq!(visit["url"], "/in?access_token={{secret:4}}&page=2");
    assert_eq!(values(&saved), ["admin", "{{secret:2}}", "{{secret:3}}", "deploy"]);
    assert!(!app.holds("quartz").await);
}

#[tokio::test]
async fn a_mark_that_cannot_be_made_says_why_and_changes_nothing() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    for (step, body, problem) in [
        (1, json!({"revision": 1}), "409 The step types or expects no plain text"),
        (4, json!({"revision": 1}), "404 The case has no such step"),
        (3, json!({"revision": 2}), "409 The case is no longer at revision 2"),
        (3, json!({"revision": 1, "name": "1"}), "400 name: is taken"),
        (3, json!({"revision": 1, "name": "a b"}), "400 name: may hold only"),
        (3, json!({"revision": 1, "origin": "shop"}), "400 origin: must be an origin"),
    ] {
        assert_says(owner.refused(&format!("POST {path}/steps/{step}/secret"), body).await, problem);
    }
    assert_eq!(owner.read(&path).await["revision"], 1);
}
