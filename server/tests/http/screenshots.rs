//! Equal screenshots share one file.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::{Agent, App, JPEG, SCREENSHOT, click, eventually, jpeg, text};

/// Returns the screenshot's path.
async fn run_with(agent: &Agent, case: &Value, id: &str, screenshot: &[u8]) -> String {
    let (runner, run) = (agent.runner("laptop").await, agent.submit(case, 60).await);
    let lease = runner.claim().await;
    assert_eq!(lease.put_screenshot(id, screenshot).await, 200);
    lease.pass().await;
    format!("/runs/{}/pictures/{id}", text(&run))
}

async fn shown(agent: &Agent, path: &str) -> Vec<u8> {
    agent.send(agent.http.get(format!("{}/api/v1{path}", agent.url))).await.bytes().await.unwrap().into()
}

async fn case_of(agent: &Agent, name: &str) -> Value {
    agent.save_case(&agent.runner("laptop").await, json!({"name": name}), json!({})).await.into()
}

#[tokio::test]
async fn equal_screenshots_are_stored_once_in_each_organisation() {
    let app = App::start().await;
    let other = app.other_organisation().await;
    for (agent, files) in [(&*app, 1), (&other, 2)] {
        let case = case_of(agent, "Pay").await;
        for id in ["a", "b", "c"] {
            assert_eq!(shown(agent, &run_with(agent, &case, &id.repeat(32), JPEG).await).await, JPEG);
        }
        assert_eq!(app.picture_files(), files);
    }
}

#[tokio::test]
async fn equal_screenshots_that_arrive_at_once_leave_one_file_which_goes_with_the_last() {
    let app = App::start().await;
    let (recording, lease) = app.open_recording(&app.runner("laptop").await).await;
    let ids: Vec<_> = (0..16).map(|number| format!("{:032}", number / 2)).collect();
    assert_eq!(join_all(ids.iter().map(|id| lease.put_screenshot(id, JPEG))).await, [200; 16]);
    eventually("one file is left", async || app.picture_files() == 1).await;
    app.call("cancel_recording", json!({"recording_id": recording})).await;
    assert_eq!(app.picture_files(), 0);
}

#[tokio::test]
async fn a_lost_file_comes_back_with_the_next_equal_screenshot() {
    let app = App::start().await;
    let case = case_of(&app, "Pay").await;
    let first = run_with(&app, &case, SCREENSHOT, JPEG).await;
    std::fs::remove_dir_all(app.data.path().join("pictures")).unwrap();
    std::fs::create_dir(app.data.path().join("pictures")).unwrap();
    let second = run_with(&app, &case, &"a".repeat(32), JPEG).await;
    assert_eq!([shown(&app, &first).await, shown(&app, &second).await], [JPEG; 2]);
}

#[tokio::test]
async fn marking_a_secret_deletes_the_cases_files_and_leaves_another_case_its_screenshot() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut fill = click("Key");
    (fill["action"], fill["value"]) = ("fill".into(), "X7K2P9-quince".into());
    let (marked, other) =
        (app.recorded_case(&runner, "Key", json!([fill])).await, case_of(&app, "Pay").await);
    for (id, screenshot) in [("a", "shows-the-key"), ("b", "shows-the-key"), ("c", "home-page")] {
        run_with(&app, &marked, &id.repeat(32), &jpeg(screenshot)).await;
    }
    let kept = run_with(&app, &other, SCREENSHOT, &jpeg("home-page")).await;
    assert!(app.holds("shows-the-key").await);

    let route = format!("POST /cases/{}/steps/1/secret", text(&marked));
    app.owner().await.ok(&route, json!({"revision": 1})).await;
    assert!(!app.holds("shows-the-key").await);
    assert_eq!((shown(&app, &kept).await, app.picture_files()), (jpeg("home-page"), 1));
}
