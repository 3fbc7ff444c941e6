//! "This is expected", and refreshing a case from a run that it passed.

use serde_json::{Value, json};

use crate::support::outcomes::{regressed, saw, sent, with_opening};
use crate::support::{App, assert_says, button, click, passed, text};

/// The console's, for a run of one case.
fn path(run: &str, action: &str) -> String {
    format!("/runs/{run}/items/1/{action}")
}

fn route(run: &str, case: &Value, action: &str) -> String {
    format!("POST /runs/{run}/cases/{}/{action}", text(case))
}

/// Of the order case, after the app has moved all of its API.
fn moved_api() -> [Value; 3] {
    let first = with_opening(sent("GET", "/v2/cart", 200), sent("GET", "/v2/me", 200));
    [saw(0, first), saw(1, sent("PUT", "/v2/orders", 200)), passed(2)]
}

#[tokio::test]
async fn accepting_follows_the_step_changes_only_it_and_is_done_once() {
    let (app, runner, case) = App::with_order_case().await;
    let owner = app.owner().await;
    let run = app.replay(&runner, &case, &[moved_api()[0].clone(), regressed()]).await;
    let mut expected =
        owner.edit_steps(&case, |steps| steps.insert(1, click("Coupon"))).await["steps"].take();
    expected[2]["effects"] = sent("POST", "/api/orders", 500);

    assert_says(
        owner.refused(&route(&run, &case, "refresh"), Value::Null).await,
        "409 The case did not pass",
    );
    let accepted = owner.ok(&route(&run, &case, "accept"), Value::Null).await;
    assert_eq!(json!([accepted["revision"], accepted["steps"]]), json!([3, expected]));
    let again = owner.refused(&route(&run, &case, "accept"), Value::Null).await;
    assert_says(again, "409 What this run saw is saved already, as revision 3");
    let revisions = owner.read(&format!("/cases/{}/revisions", text(&case))).await;
    assert_eq!(revisions[0]["note"], json!({"expected": {"run_id": run, "step": 3}}));
}

#[tokio::test]
async fn accepting_is_refused_once_the_step_has_changed_or_gone() {
    let (app, runner, case) = App::with_order_case().await;
    let owner = app.owner().await;
    let results = [passed(0), regressed()];
    let (first, second) =
        (app.replay(&runner, &case, &results).await, app.replay(&runner, &case, &results).await);
    let assert_refused = async |run: &str| {
        let refusal = owner.refused(&route(run, &case, "accept"), Value::Null).await;
        assert_says(refusal, "409 Step 2 of this run has been changed or deleted");
    };
    owner.edit_steps(&case, |steps| steps[1]["target"] = json!({"locator": button("Cancel")})).await;
    assert_refused(&first).await;
    owner.edit_steps(&case, |steps| drop(steps.remove(1))).await;
    assert_refused(&first).await;

    owner.ok(&format!("POST /cases/{}/revisions/1/restore", text(&case)), json!({"revision": 3})).await;
    owner.ok(&route(&second, &case, "accept"), Value::Null).await;
    assert_refused(&first).await;
}

#[tokio::test]
async fn only_a_regression_of_one_of_the_runs_cases_can_be_accepted() {
    let (app, runner, case) = App::with_order_case().await;
    let owner = app.owner().await;
    let mut not_found = regressed();
    not_found["failure"]["kind"] = "not_found".into();
    let run = app.replay(&runner, &case, &[passed(0), not_found]).await;
    assert_says(
        owner.refused(&route(&run, &case, "accept"), Value::Null).await,
        "409 The case did not fail as a",
    );
    assert!(!app.browser().await.page(&format!("/runs/{run}")).await.contains("This is expected"));
    let other = app.recorded_case(&runner, "Other", json!([click("Save")])).await;
    assert_says(owner.refused(&route(&run, &other, "accept"), Value::Null).await, "404 That is not one of");

    let silent = app.replay(&runner, &case, &[passed(0), passed(1), passed(2)]).await;
    assert_says(
        owner.refused(&route(&silent, &case, "refresh"), Value::Null).await,
        "409 This run did not report",
    );
}

#[tokio::test]
async fn a_start_url_that_regressed_is_shown_and_accepted() {
    let (app, runner, case) = App::with_order_case().await;
    let mut runs = Vec::new();
    for _ in 0..2 {
        runs.push(text(&app.submit(&case, 60).await));
        let lease = runner.claim().await;
        let failure =
            json!({"kind": "regression", "message": "It broke.", "opening": sent("GET", "/api/me", 500)});
        lease.verdict(json!({"verdict": "failed", "step": null, "failure": failure})).await;
        lease.finish().await;
    }
    let browser = app.browser().await;
    let page = browser.page(&format!("/runs/{}", runs[0])).await;
    assert_eq!(["GET /api/me", ">This is expected<"].map(|part| page.matches(part).count()), [1, 1]);
    browser.submit(&path(&runs[0], "accept"), &[]).await;
    let stored = app.stored(&case).await;
    assert_eq!(stored["opening"], sent("GET", "/api/me", 500));
    assert_eq!(stored["steps"][0]["effects"], sent("GET", "/api/cart", 200));
    assert_says(browser.refused(&path(&runs[1], "accept"), &[]).await, "The start URL, or what");
}

#[tokio::test]
async fn a_refresh_replaces_what_every_step_waits_for_and_the_case_stays_verified() {
    let (app, runner, case) = App::with_order_case().await;
    let (owner, mut results) = (app.owner().await, moved_api());
    results[1]["repairs"] =
        json!([{"old": button("Order"), "new": button("Buy"), "reason": "it is the only one"}]);
    let run = app.replay(&runner, &case, &results).await;
    owner
        .ok(&format!("POST /repairs/{}/accept", text(&app.repairs("waiting").await[0]["id"])), Value::Null)
        .await;
    app.replay(&runner, &case, &moved_api()).await;

    let refreshed = owner.ok(&route(&run, &case, "refresh"), Value::Null).await;
    assert!(refreshed["revision"] == 3 && refreshed["verified_at"].is_string(), "{refreshed}");
    assert_eq!(refreshed["opening"], sent("GET", "/v2/me", 200));
    for (index, result) in results.iter().enumerate() {
        assert_eq!(refreshed["steps"][index]["effects"], result["observed"]);
    }
    assert_says(owner.refused(&route(&run, &case, "refresh"), Value::Null).await, "as revision 3");
}

#[tokio::test]
async fn the_run_that_taught_a_case_can_refresh_it_too() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut step = click("Save");
    step["effects"] = json!({"requests": sent("GET", "/gone", 200)["requests"]});
    let case = app.recorded_case(&runner, "Old", json!([step])).await;
    let run = text(&app.submit(&case, 60).await);
    runner.claim().await.teach(&[sent("POST", "/save", 200)]).await;
    assert_eq!(app.stored(&case).await["steps"][0]["effects"]["requests"][0]["path"], "/gone");
    let refreshed = app.owner().await.ok(&route(&run, &case, "refresh"), Value::Null).await;
    assert_eq!(refreshed["steps"][0]["effects"], sent("POST", "/save", 200));
}

#[tokio::test]
async fn only_a_members_page_has_the_buttons_and_only_until_they_are_used() {
    let (app, runner, case) = App::with_order_case().await;
    let browser = app.browser().await;
    for (results, action, label, afterwards) in [
        (moved_api().to_vec(), "refresh", "Refresh from this run", "Refreshed from this run, in revision 2"),
        (vec![passed(0), regressed()], "accept", "This is expected", "Accepted as expected, in revision 3"),
    ] {
        let run = app.replay(&runner, &case, &results).await;
        let (page, action) = (format!("/runs/{run}"), path(&run, action));
        let before = browser.page(&page).await;
        assert!(before.contains(label) && before.contains(&action));
        let link = text(&app.read(&format!("{page}/report")).await["url"]);
        for other in
            [app.get(&link).await.text().await.unwrap(), browser.page(&format!("{page}/download")).await]
        {
            assert!(!other.contains(label) && !other.contains(&action));
        }
        browser.submit(&action, &[]).await;
        let after = browser.page(&page).await;
        assert!(after.contains(afterwards) && !after.contains(&action));
    }
    assert_says(
        browser.page(&format!("/cases/{}/revisions", text(&case))).await,
        "accepted how step 2 turned out",
    );
}
