use serde_json::{Value, json};

use crate::support::{App, Lease, SHOP, assert_says, sign_in};

async fn recording() -> (App, Value, Lease) {
    let app = App::start().await;
    let (id, lease) = app.open_recording(&app.runner("laptop").await).await;
    (app, id, lease)
}

#[tokio::test]
async fn a_finished_recording_is_a_case_and_frees_its_runner() {
    let (app, id, lease) = recording().await;
    let work = &lease.job["work"]["recording"];
    assert_eq!((&work["base_url"], &work["start_url"]), (&json!(SHOP), &json!("/login?next=1")));
    assert_eq!(app.record(&id, &lease, sign_in()).await["steps"][1]["step"], 2);
    let upload = json!([{"action": "upload", "target": {"css": "input"}, "files": [{"name": "a.txt", "base64": "Ynl0ZXMh"}]}]);
    app.record(&id, &lease, upload).await;

    let finish = || app.call("finish_recording", json!({"recording_id": id}));
    let (saved, next) = tokio::join!(finish(), lease.next_command(20_000));
    assert_eq!(next, json!({"command": null, "stop": "finished"}));
    assert_eq!(finish().await, saved);
    let case = app.call("get_case", json!({"case_id": saved["case_id"]})).await;
    let sentence = "Fill the field labelled \"Password\" with \"••••••\"";
    assert_eq!(
        case["steps"][0],
        json!({"step": 1, "action": "fill", "target": {"label": "Password"}, "sentence": sentence, "value": "••••••"})
    );
    assert_says(&case["steps"][3]["sentence"], "a.txt");
    assert!(!case.to_string().contains("Ynl0ZXMh"));
}

#[tokio::test]
async fn a_snapshot_is_marked_as_page_content() {
    let (app, id, lease) = recording().await;
    let (reply, ()) = tokio::join!(app.call("get_snapshot", json!({"recording_id": id})), lease.obey());
    assert_says(&reply["snapshot"]["outline"], "[e1]");
    assert_says(&reply["snapshot"]["notice"], "page content");
}

#[tokio::test]
async fn the_largest_snapshot_fits_in_8_kb() {
    let (app, id, lease) = recording().await;
    let snapshot = json!({"url": "址".repeat(300), "title": "题".repeat(100), "outline": "a".repeat(7000), "next_cursor": "1000"});
    let answer = lease.answer(json!({"status": "ok", "snapshot": snapshot}), 0);
    let (reply, ()) = tokio::join!(app.call("get_snapshot", json!({"recording_id": id})), answer);
    assert!(reply.to_string().len() < 8000);
    assert_eq!(reply["snapshot"]["outline"], snapshot["outline"]);
}

#[tokio::test]
async fn a_recording_goes_on_after_it_needs_attention() {
    let (app, id, lease) = recording().await;
    let candidates = json!([{"description": "the first button", "ref": "e1"}]);
    let outcome = json!({
        "status": "needs_attention",
        "completed": 1,
        "failure": {"kind": "ambiguous", "message": "Two match.", "candidates": candidates},
        "snapshot": {"url": SHOP, "title": "Shop", "outline": "two buttons"},
    });
    let call = app.call("record_actions", json!({"recording_id": id, "actions": sign_in()}));
    let (reply, ()) = tokio::join!(call, lease.answer(outcome, 1));
    let told = ["status", "completed", "reason", "candidates"].map(|name| reply[name].clone());
    assert_eq!(told, [json!("needs_attention"), json!(1), json!("Two match."), candidates]);
    assert_eq!(reply["snapshot"]["outline"], "two buttons");

    let retry = app.record(&id, &lease, json!([{"action": "click", "target": {"ref": "e1"}}])).await;
    assert_eq!((&retry["status"], &retry["steps"][0]["step"]), (&json!("ok"), &json!(2)));
}

#[tokio::test]
async fn retried_actions_are_carried_out_once() {
    let (app, id, lease) = recording().await;
    let call = json!({"recording_id": id, "actions": sign_in(), "wait_seconds": 0});
    let pending = app.call("record_actions", call.clone()).await;
    assert_eq!(pending["status"], "running");
    assert_eq!(app.call("record_actions", call.clone()).await["joined"], true);
    let other = json!({"recording_id": id, "actions": [{"action": "press", "value": "Enter"}]});
    assert_says(app.refusal("record_actions", other).await, "still being carried out");
    assert_says(
        app.refusal("finish_recording", json!({"recording_id": id})).await,
        "still being carried out",
    );

    lease.obey().await;
    assert_eq!(app.call("record_actions", call.clone()).await["status"], "ok", "done, but not yet collected");
    let mut keyed = call.clone();
    keyed["idempotency_key"] = pending["idempotency_key"].clone();
    assert_eq!(app.call("record_actions", keyed.clone()).await["completed"], 3);
    keyed["actions"][2]["value"] = "other".into();
    assert_says(app.refusal("record_actions", keyed).await, "idempotency_key: was already used");
    assert_eq!(lease.next_command(0).await["command"], Value::Null);

    assert_eq!(
        app.call("record_actions", call).await["status"],
        "running",
        "once collected, a repeat is meant"
    );
}

#[tokio::test]
async fn a_call_that_its_client_gave_up_on_is_joined_by_the_retry() {
    let (app, id, lease) = recording().await;
    let call = json!({"recording_id": id, "actions": sign_in()});
    tokio::select! {
        _ = app.call("record_actions", call.clone()) => panic!("nothing has answered"),
        _ = lease.next_command(20_000) => {}
    }
    // The server notices the closed connection before it serves a later one.
    app.runners().await;
    lease.obey().await;
    let mut retry = call;
    retry["wait_seconds"] = 0.into();
    let reply = app.call("record_actions", retry).await;
    assert_eq!((&reply["status"], &reply["joined"]), (&json!("ok"), &json!(true)));
}

#[tokio::test]
async fn an_answer_that_was_slow_enough_to_go_unread_is_given_again() {
    let (app, id, lease) = recording().await;
    let mut call = json!({"recording_id": id, "actions": sign_in()});
    tokio::join!(app.call("record_actions", call.clone()), async {
        lease.next_command(20_000).await;
        app.advance(30);
        lease.obey().await;
    });
    call["wait_seconds"] = 0.into();
    assert_eq!(app.call("record_actions", call).await["joined"], true);
}

#[tokio::test]
async fn an_unknown_name_is_refused_before_anything_runs() {
    let (app, id, lease) = recording().await;
    let fill = json!([{"action": "fill", "target": {"label": "Code"}, "value": "a{{hush}}"}]);
    let refusal = app.refusal("record_actions", json!({"recording_id": id, "actions": fill})).await;
    assert!(
        refusal.starts_with("actions[0]: ") && refusal.contains("{{{{") && !refusal.contains("hush"),
        "{refusal}"
    );
    assert_eq!(lease.next_command(0).await["command"], Value::Null);

    app.record(&id, &lease, json!([{"action": "capture", "value": "hush"}])).await;
    assert_eq!(app.record(&id, &lease, fill).await["status"], "ok");
    let drop_capture = json!({"recording_id": id, "drop_steps": [1]});
    assert_says(app.refusal("finish_recording", drop_capture).await, "keep its capture");
}

#[tokio::test]
async fn a_dropped_step_takes_its_secret_with_it() {
    let (app, id, lease) = recording().await;
    app.record(&id, &lease, sign_in()).await;
    let finish = |steps: Value| json!({"recording_id": id, "drop_steps": steps});
    assert_says(app.refusal("finish_recording", finish(json!([1, 4]))).await, "drop_steps[1]: is not a step");
    assert_says(app.refusal("finish_recording", finish(json!([1, 2, 3]))).await, "no step to save");
    let saved = app.call("finish_recording", finish(json!([1]))).await;
    assert_eq!(
        app.call("get_case", json!({"case_id": saved["case_id"]})).await["steps"][0]["action"],
        "click"
    );
    assert_eq!(app.sql("DELETE FROM secrets").await, 0);
}

#[tokio::test]
async fn cancelling_stops_the_runner_and_withdraws_what_is_queued() {
    let (app, id, lease) = recording().await;
    let call = json!({"recording_id": id, "actions": sign_in(), "wait_seconds": 0});
    app.call("record_actions", call.clone()).await;
    assert_eq!(app.call("cancel_recording", json!({"recording_id": id})).await["status"], "cancelled");
    assert_eq!(lease.next_command(20_000).await, json!({"command": null, "stop": "cancelled"}));
    assert_eq!(lease.post("heartbeat", json!({"wait_ms": 20_000})).await["stop"], "cancelled");
    lease.finish().await;
    assert_says(app.refusal("record_actions", call).await, "may have been carried out");
}

#[tokio::test]
async fn a_recordings_limit_counts_from_when_its_runner_takes_it() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({"name": "a", "start_url": SHOP, "timeout_seconds": 300, "wait_seconds": 0});
    let id = app.call("start_recording", start.clone()).await["recording_id"].take();
    assert_eq!(app.call("start_recording", start).await["recording_id"], id);
    app.advance(59);
    let lease = runner.claim().await;
    assert_eq!(lease.job["time_left_ms"], 300_000);
    for _ in 0..10 {
        lease.post("heartbeat", json!({"wait_ms": 0})).await;
        app.advance(30);
    }
    assert_eq!(lease.post("heartbeat", json!({"wait_ms": 20_000})).await["stop"], "timed_out");
}

#[tokio::test]
async fn a_page_that_does_not_open_ends_the_recording_with_the_reason() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let failure = json!({"kind": "navigation", "message": "The connection was refused."});
    let (refusal, next) =
        tokio::join!(app.refusal("start_recording", json!({"name": "a", "start_url": SHOP})), async {
            let lease = runner.claim().await;
            lease.answer(json!({"status": "needs_attention", "completed": 0, "failure": failure}), 0).await;
            lease.next_command(0).await
        });
    assert_says(refusal, "The connection was refused.");
    assert_eq!(next["stop"], "cancelled");
}

#[tokio::test]
async fn a_start_url_must_be_an_allowed_web_address_other_than_this_server() {
    let app = App::start().await;
    let start = |url: &str| json!({"name": "a", "start_url": url, "wait_seconds": 0});
    for (url, problem) in [
        ("/login", "http or https"),
        ("file:///tmp/a.html", "http or https"),
        ("http://localhost.example/", "not allowed"),
        ("https://shop.example/", "not allowed"),
        ("http://me:pw@localhost:3000/", "user name or password"),
        (&app.url, "the CueCast server itself"),
        (&format!("http://other.localhost:{}/", app.address.port()), "the CueCast server itself"),
        ("http://[::1]:3000/", "No runner is online"),
    ] {
        assert_says(app.refusal("start_recording", start(url)).await, problem);
    }
    app.runner("laptop").await;
    app.allow_remote_shop().await;
    assert_eq!(app.call("start_recording", start("https://shop.example/")).await["status"], "opening");
}

#[tokio::test]
async fn braces_in_a_start_url_stay_text() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let start = json!({"name": "a", "start_url": "http://localhost:3000/?q={{x}}", "wait_seconds": 0});
    app.call("start_recording", start).await;
    assert_eq!(runner.claim().await.job["work"]["recording"]["start_url"], "/?q={{{{x}}");
}

#[tokio::test]
async fn a_reply_that_needs_attention_fits_in_8_kb_with_whole_lines_of_its_outline() {
    let (app, id, lease) = recording().await;
    let line = "button \"保存\" [f0e1]";
    for text in ["short".to_owned(), "很\"长\u{1}".repeat(300)] {
        let candidates = vec![json!({"description": text, "rejected": text, "ref": "f0e1"}); 5];
        let outcome = json!({
            "status": "needs_attention",
            "completed": 29,
            "failure": {"kind": "assertion", "message": text, "expected": text, "actual": text, "candidates": candidates},
            "snapshot": {"url": text, "title": text, "outline": vec![line; 260].join("\n"), "next_cursor": "l260"},
        });
        let actions = vec![json!({"action": "assert_text", "value": text}); 30];
        let call = app.call("record_actions", json!({"recording_id": id, "actions": actions}));
        let (reply, ()) = tokio::join!(call, lease.answer(outcome, 29));
        assert!(reply.to_string().len() < 8000, "{} bytes", reply.to_string().len());
        assert_eq!(reply["steps"].as_array().unwrap().len(), 29);
        let snapshot = &reply["snapshot"];
        assert!(snapshot["outline"].as_str().unwrap().split('\n').all(|each| each == line), "{snapshot}");
        assert!(snapshot["cut"].is_string() && snapshot["next_cursor"].is_null());
    }
}

#[tokio::test]
async fn the_answer_to_a_prompt_may_be_sensitive_and_is_never_quoted() {
    let (app, id, lease) = recording().await;
    let answering = |text: &str| {
        let click = json!({"action": "click", "target": {"css": "a"}, "sensitive": true, "dialog": {"accept": true, "text": text}});
        json!({"recording_id": id, "actions": [click], "wait_seconds": 0})
    };
    let refusal = app.refusal("record_actions", answering("a{{hush}}")).await;
    assert!(refusal.contains("nothing defines") && !refusal.contains("hush"), "{refusal}");
    app.call("record_actions", answering("hush")).await;
    assert_eq!(lease.next_command(0).await["command"]["command"]["actions"][0]["sensitive"], true);
}

#[tokio::test]
async fn what_actions_caused_fits_in_8_kb_beside_their_steps() {
    let (app, id, lease) = recording().await;
    let line = "button \"保存\" [f0e1]";
    for (text, count) in [("Saved".to_owned(), 1), ("很\"长\u{1}".repeat(300), 30)] {
        let texts = vec![&text; 10];
        let caused = json!({
            "url": text, "title": text, "appeared": vec![line; 180].join("\n"), "gone": texts, "notices": texts, "alerts": texts,
            "invalid_fields": [{"field": "Name", "message": text}], "failed_requests": texts, "exceptions": texts,
        });
        let actions = vec![json!({"action": "assert_text", "value": text}); count];
        let call = app.call("record_actions", json!({"recording_id": id, "actions": actions}));
        let (reply, ()) = tokio::join!(call, lease.answer(json!({"status": "ok", "caused": caused}), count));
        assert!(reply.to_string().len() < 8000, "{} bytes", reply.to_string().len());
        let caused = &reply["caused"];
        assert_eq!(caused["invalid_fields"][0]["field"], "Name");
        assert!(caused["appeared"].as_str().unwrap().split('\n').all(|each| each == line), "{caused}");
        assert_eq!(caused["cut"].is_string(), count == 30);
    }
}

#[tokio::test]
async fn a_snapshot_takes_a_wait_and_says_when_the_page_is_still_loading() {
    let (app, id, lease) = recording().await;
    let waiting =
        |seconds| json!({"recording_id": id, "wait_for": {"text": "Saved"}, "wait_seconds": seconds});
    assert_says(app.refusal("get_snapshot", waiting(61)).await, "wait_seconds");
    let (reply, ()) = tokio::join!(app.call("get_snapshot", waiting(5)), async {
        let command = lease.next_command(20_000).await["command"]["command"].take();
        assert_eq!(
            (&command["wait_ms"], &command["wait_for"]["selector"]["text"]),
            (&json!(5000), &json!("Saved"))
        );
        let snapshot = json!({"url": SHOP, "title": "", "outline": "", "loading": true});
        lease.answer(json!({"status": "ok", "snapshot": snapshot}), 0).await;
    });
    assert_eq!(reply["snapshot"]["loading"], true);
}

#[tokio::test]
async fn a_screenshot_of_a_recording_that_cannot_be_taken_is_refused_with_the_reason() {
    let (app, id, lease) = recording().await;
    let untaken = lease.answer(json!({"status": "screenshot"}), 0);
    let (refusal, ()) = tokio::join!(app.refusal("get_screenshot", json!({"recording_id": id})), untaken);
    assert_says(refusal, "No screenshot could be taken");
    assert_says(
        app.refusal("get_screenshot", json!({"recording_id": id, "step": 1})).await,
        "no other argument",
    );
    assert_says(app.refusal("get_screenshot", json!({})).await, "run_id: is required");
}

#[tokio::test]
async fn a_run_takes_a_wait_for_its_steps() {
    let (app, runner, case) = App::with_case().await;
    let run = |wait: u32| json!({"case_id": case, "step_timeout_ms": wait, "wait": false});
    assert_says(app.refusal("run_case", run(600_001)).await, "step_timeout_ms");
    app.call("run_case", run(45_000)).await;
    assert_eq!(runner.claim().await.job["settings"]["step_timeout_ms"], 45_000);
}
