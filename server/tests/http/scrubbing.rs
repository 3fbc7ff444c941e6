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

/// Its second step types `value`. The first has the picture `a`, and the third `b`.
async fn typing_case(app: &App, runner: &Runner, value: &str) -> String {
    let (id, lease) = app.open_recording(runner).await;
    for letter in ['a', 'b'] {
        lease.put_picture(&picture_id(letter), &jpeg(letter)).await;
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
async fn a_marked_value_leaves_revisions_reports_pictures_and_the_data_folder() {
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
        lease.put_picture(&picture_id(letter), &jpeg(letter)).await;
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
    lease.put_picture(&picture_id('f'), &jpeg('f')).await;
    let mark = format!("POST {path}/steps/2/secret");
    assert_says(owner.refused(&mark, json!({"revision": 2})).await, "409 A runner is working on this case");
    let candidates = json!([{"description": KEY, "rejected": KEY}]);
    lease.fail(3, json!({"kind": "assertion", "message": KEY, "expected": KEY, "actual": KEY, "candidates": candidates})).await;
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
    assert_eq!(kept, [true, false, true, false, false, false]);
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
async fn a_value_is_erased_while_the_picture_store_fails_and_its_pictures_go_later() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = typing_case(&app, &runner, KEY).await;
    app.while_pictures_fail(async {
        owner.ok(&format!("POST /cases/{case}/steps/2/secret"), json!({"revision": 1})).await;
        assert!(!app.holds(CORE).await);
        assert!(app.holds("picture-b").await);
    })
    .await;

    // A new sweeper does not sit out the old one's pause.
    let app = app.restart().await;
    let none_left = async || app.sql("UPDATE dropped_pictures SET job_id = job_id").await == 0;
    eventually("the pictures are deleted", none_left).await;
    assert!(!app.holds("picture-b").await);
}

#[tokio::test]
async fn a_short_value_is_scrubbed_only_where_it_is_a_whole_value() {
    let app = App::start().await;
    let (runner, owner) = (app.runner("laptop").await, app.owner().await);
    let case = typing_case(&app, &runner, "passed").await;
    let run = app.submit(&json!(case), 60).await;
    let lease = runner.claim().await;
    lease.step(passed(0)).await;
    lease.fail(1, json!({"kind": "assertion", "message": "It holds \"passed\", and passed nothing."})).await;

    let marked = owner.ok(&format!("POST /cases/{case}/steps/2/secret"), json!({"revision": 1})).await;
    assert_eq!(marked["steps"][1]["value"], "{{secret:1}}");
    assert_eq!(marked["steps"][3]["check"]["text_contains"], "Key passed saved");
    let report = app.call("get_report", json!({"run_id": run, "detail": true})).await["report"].take();
    assert_eq!(report["failure"]["message"], "It holds \"••••••\", and passed nothing.");
    assert_eq!(report["cases"][0]["steps"][0]["status"], "passed");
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
