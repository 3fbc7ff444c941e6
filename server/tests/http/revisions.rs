//! What an edit means for a case: verification, disabled steps and restoring.

use serde_json::{Value, json};

use crate::support::{Agent, App, SHOP, assert_says, passed, text};

async fn edit_steps(owner: &Agent, path: &str, change: impl FnOnce(&mut Value)) -> (u16, Value) {
    let mut case = owner.read(path).await;
    change(&mut case["steps"]);
    owner.rest(&format!("PATCH {path}"), json!({"revision": case["revision"], "steps": case["steps"]})).await
}

#[tokio::test]
async fn only_a_pass_of_the_present_steps_verifies_a_case() {
    let (app, runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let is_verified = async || !owner.read(&path).await["verified_at"].is_null();
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    owner.ok(&format!("PATCH {path}"), json!({"revision": 1, "name": "Renamed"})).await;
    assert!(is_verified().await);

    app.submit(&case, 60).await;
    let (_, edited) = edit_steps(&owner, &path, |steps| steps[1]["timeout_ms"] = 5.into()).await;
    assert_eq!(edited["verified_at"], Value::Null);
    runner.claim().await.pass().await;
    assert!(!is_verified().await, "that run had the old steps");

    let (id, lease) = app.open_recording(&runner).await;
    app.record(&id, &lease, json!([{"action": "press", "value": "a"}])).await;
    let replacing = json!({"recording_id": id, "replace_case_id": case});
    assert!(app.call("finish_recording", replacing).await["proposal_id"].is_string(), "it has passed before");
    lease.finish().await;

    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    assert!(is_verified().await);
}

#[tokio::test]
async fn a_run_passes_with_a_skipped_step_only_if_that_step_is_disabled() {
    let (app, runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    edit_steps(&owner, &path, |steps| steps[1]["disabled"] = true.into()).await;
    assert_eq!(app.call("get_case", json!({"case_id": case})).await["steps"][1]["disabled"], true);
    for (skipped, status) in [(1, "passed"), (2, "error")] {
        let run = app.submit(&case, 60).await;
        let lease = runner.claim().await;
        for index in 0..3 {
            let skip = json!({"index": index, "status": "skipped", "duration_ms": 0, "url": ""});
            lease.step(if index == skipped { skip } else { passed(index) }).await;
        }
        lease.verdict(json!({"verdict": "passed"})).await;
        lease.finish().await;
        assert_eq!(app.ended(&run).await["status"], status);
        let report = app.call("get_report", json!({"run_id": run, "detail": true})).await["report"].take();
        let step = &report["cases"][0]["steps"][skipped];
        assert_eq!((&step["step"], &step["status"]), (&json!(skipped + 1), &json!("skipped")));
    }
}

#[tokio::test]
async fn a_step_that_others_need_cannot_be_disabled_and_nor_can_all() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let capturing =
        json!([{"action": "capture", "variable": "id"}, {"action": "navigate", "url": "/{{id}}"}]);
    assert_eq!(edit_steps(&owner, &path, |steps| *steps = capturing).await.0, 200);
    let disable =
        async |index: usize| edit_steps(&owner, &path, |steps| steps[index]["disabled"] = true.into()).await;
    assert_says(disable(0).await.1, "steps[1]: uses {{id}}");
    assert_eq!(disable(1).await.0, 200);
    assert_says(disable(0).await.1, "must include one that is enabled");
}

#[tokio::test]
async fn what_the_start_url_set_off_stays_with_the_case_until_that_changes() {
    let (app, _runner, case) = App::with_order_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let (_, edited) = edit_steps(&owner, &path, |steps| drop(steps.as_array_mut().unwrap().remove(0))).await;
    assert_eq!(edited["opening"]["requests"][0]["path"], "/api/me");
    let moved = owner.ok(&format!("PATCH {path}"), json!({"revision": 2, "start_url": "/other"})).await;
    assert_eq!(moved["opening"], Value::Null);
}

#[tokio::test]
async fn a_step_keeps_its_id_and_a_copy_gets_another() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let ids_after = async |change: fn(&mut Vec<Value>)| {
        let (_, edited) = edit_steps(&owner, &path, |steps| change(steps.as_array_mut().unwrap())).await;
        let ids: Vec<_> = edited["steps"].as_array().unwrap().iter().map(|step| text(&step["id"])).collect();
        format!("{}: {}", edited["revision"], ids.join(" "))
    };
    let without_ids = |steps: &mut Vec<Value>| steps.iter_mut().for_each(|step| step["id"] = Value::Null);
    assert_eq!(ids_after(without_ids).await, "1: r1s1 r1s2 r1s3");
    assert_eq!(ids_after(|steps| steps.swap(0, 2)).await, "2: r1s3 r1s2 r1s1");
    assert_eq!(ids_after(|steps| steps.push(steps[0].clone())).await, "3: r1s3 r1s2 r1s1 r3s1");
    let replace = |steps: &mut Vec<Value>| steps[0] = json!({"id": "r1s3", "action": "press", "key": "a"});
    assert_eq!(ids_after(replace).await, "4: r1s3 r1s2 r1s1 r3s1");
}

#[tokio::test]
async fn a_step_that_a_client_kept_from_the_first_release_means_what_it_did() {
    let (app, _runner, case) = App::with_case().await;
    let old = json!([{"action": "press", "key": "a", "effects": {"must_move": true, "opening_outcome": {}}}]);
    let (_, edited) =
        edit_steps(&app.owner().await, &format!("/cases/{}", text(&case)), |steps| *steps = old).await;
    assert_eq!(json!([edited["steps"][0]["must_move"], edited["steps"][0]["effects"]]), json!([true, null]));
}

#[tokio::test]
async fn a_restored_revision_is_a_new_one_with_all_that_the_old_one_held() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    owner.make("environments", json!({"name": "dev", "base_url": SHOP})).await;
    let edit = json!({"revision": 1, "name": "b", "environment": "dev", "steps": [{"action": "navigate", "url": "/"}]});
    owner.ok(&format!("PATCH {path}"), edit).await;
    let restore = format!("POST {path}/revisions/1/restore");
    assert_says(
        owner.refused(&restore, json!({"revision": 1})).await,
        "409 The case is no longer at revision 1",
    );
    assert_eq!(owner.ok(&restore, json!({"revision": 2})).await["revision"], 3);
    assert_eq!(
        owner.read(&format!("{path}/revisions/3")).await,
        owner.read(&format!("{path}/revisions/1")).await
    );
    assert!(owner.read(&format!("{path}/revisions/2")).await["environment_id"].is_string());
    assert_eq!(owner.read(&format!("{path}/revisions")).await[0]["note"], json!({"restored": 1}));
}
