//! The console's Review list, a proposal's page, and tags.

use serde_json::{Value, json};

use crate::support::outcomes::{regressed, sent, step};
use crate::support::{App, Browser, OWNERS_PASSWORD, Runner, assert_says, button, click, passed, text};

/// It clicks Save and checks a text, and has passed.
async fn passing_case(app: &App, runner: &Runner, name: &str) -> Value {
    let steps = json!([click("Save"), {"action": "assert", "check": {"title": "Saved"}}]);
    let case = app.recorded_case(runner, name, steps).await;
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    case
}

/// Gives the proposal's id.
async fn propose(app: &App, case: &Value, edit: Value, reason: &str) -> String {
    let revision = app.stored(case).await["revision"].take();
    let change = json!({"case_id": case, "revision": revision, "edits": [edit], "reason": reason});
    text(&app.call("update_case", change).await["proposal_id"])
}

fn renaming() -> Value {
    json!({"op": "replace", "step": 1, "action": {"action": "click", "target": {"role": "button", "name": "Keep"}}})
}

fn review(app: &App) -> String {
    format!("/projects/{}/review", app.setup.project_id)
}

async fn items(browser: &Browser, path: &str) -> usize {
    browser.page(path).await.matches("card review-item").count()
}

#[tokio::test]
async fn a_review_url_leads_through_signing_in_to_the_proposal_which_is_run_and_accepted() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let case = passing_case(&app, &runner, "Order").await;
    let path = format!("/proposals/{}", propose(&app, &case, renaming(), "<b>Save</b> is now Keep").await);
    let browser = app.visitor();
    let sign_in = browser.get(&path).await.headers()["location"].to_str().unwrap().to_owned();
    assert_says(browser.page(&sign_in).await, &path);
    let fields = [("email", "owner@example.test"), ("password", OWNERS_PASSWORD), ("next", path.as_str())];
    assert_eq!(browser.submit("/sign-in", &fields).await, path);

    let page = browser.page(&path).await;
    for part in ["&lt;b&gt;Save&lt;/b&gt; is now Keep", "<del>Save</del><ins>Keep</ins>", "No run has passed"]
    {
        assert_says(&page, part);
    }
    let project = format!("/projects/{}", app.setup.project_id);
    for other in [project.clone(), format!("/cases/{}", text(&case))] {
        let page = browser.page(&other).await;
        assert_says(&page, &path);
        assert_says(&page, "1 waiting");
    }

    let run = browser.submit(&format!("{path}/run"), &[]).await;
    runner.claim().await.pass().await;
    assert_says(browser.page(&run).await, "This run tries a proposed change");
    assert_eq!(browser.page(&format!("{project}/runs")).await.matches("As proposed").count(), 1);
    let page = browser.page(&path).await;
    assert_says(&page, "Passed with it");
    assert_says(&page, &run);

    browser.submit(&format!("{path}/accept"), &[]).await;
    let page = browser.page(&path).await;
    assert_says(&page, "owner@example.test accepted it, as revision");
    assert!(!page.contains("1 waiting") && !page.contains(&format!("{path}/accept")));
    assert_says(browser.page(&format!("/cases/{}/revisions", text(&case))).await, "accepted a proposal by");
    assert_says(browser.page(&format!("{}?state=accepted", review(&app))).await, &path);
}

#[tokio::test]
async fn what_a_proposal_weakens_is_marked_and_its_rejection_keeps_a_comment() {
    let app = App::start().await;
    let (runner, browser) = (app.runner("laptop").await, app.browser().await);
    let case = passing_case(&app, &runner, "Order").await;
    let path =
        format!("/proposals/{}", propose(&app, &case, json!({"op": "delete", "step": 2}), "Flaky").await);
    let page = browser.page(&review(&app)).await;
    assert_says(&page, "the tests catch less");
    assert_says(page.split("change removed").nth(1).unwrap().split("</li>").next().unwrap(), "Weakened");

    let (reject, long) = (format!("{path}/reject"), "长".repeat(2001));
    assert_says(browser.refused(&reject, &[("comment", &long)]).await, &long);
    browser.submit(&reject, &[("comment", "Mend the wait")]).await;
    assert_says(browser.page(&path).await, "Mend the wait");
    assert_says(browser.refused(&format!("{path}/accept"), &[]).await, "has rejected this proposal");
    assert_eq!(app.stored(&case).await["steps"].as_array().unwrap().len(), 2);

    let archive = app.call("archive_case", json!({"case_id": case, "reason": "The page is gone"})).await;
    let page = browser.page(&format!("/proposals/{}", text(&archive["proposal_id"]))).await;
    assert_says(&page, "The 2 steps that would no longer run");
    assert!(!page.contains("No run has passed"));
}

#[tokio::test]
async fn one_change_to_many_cases_is_one_item_and_only_what_was_shown_is_decided() {
    let app = App::start().await;
    let (runner, browser, list) = (app.runner("laptop").await, app.browser().await, review(&app));
    let (mut proposals, mut cases) = (Vec::new(), Vec::new());
    for name in ["A", "B", "C", "D"] {
        let case = passing_case(&app, &runner, name).await;
        proposals.push(propose(&app, &case, renaming(), "Renamed").await);
        cases.push(case);
    }
    assert_eq!(items(&browser, &list).await, 1);
    assert_says(browser.page(&format!("/proposals/{}", proposals[1])).await, "B, and 3 other cases");

    browser.submit(&format!("/proposals/{}/reject", proposals[0]), &[]).await;
    let mut form = vec![("do", "accept")];
    form.extend(proposals[..3].iter().map(|id| ("proposal_ids", id.as_str())));
    assert_says(browser.refused(&list, &form).await, "Done: 2. Not done: 1.");
    let mut renamed = Vec::new();
    for case in &cases {
        renamed.push(app.stored(case).await["steps"][0]["target"].to_string().contains("Keep"));
    }
    assert_eq!(renamed, [false, true, true, false]);
    assert_says(browser.page(&list).await, &format!("/proposals/{}/accept", proposals[3]));
}

#[tokio::test]
async fn the_same_repair_of_many_cases_is_one_item() {
    let app = App::start().await;
    let (runner, browser, list) = (app.runner("laptop").await, app.browser().await, review(&app));
    for (name, new) in [("A", "Keep"), ("B", "Keep"), ("C", "Store")] {
        let case = app.recorded_case(&runner, name, json!([click("Save")])).await;
        app.heal(&runner, &case, 0, button(new)).await;
        app.advance(1);
    }
    assert_eq!(items(&browser, &list.replace("/review", "/repairs")).await, 2);
    let page = browser.page(&list).await;
    for part in ["Accept all 2", "only submit button", "Passed with it", "3 waiting"] {
        assert_says(&page, part);
    }
    let ids: Vec<_> = app.repairs("waiting").await.iter().map(|repair| text(&repair["id"])).collect();
    browser.submit(&list, &[("do", "accept"), ("repair_ids", &ids[1]), ("repair_ids", &ids[2])]).await;
    browser.submit(&list, &[("do", "reject"), ("repair_ids", &ids[0])]).await;
    assert_eq!(app.repairs("accepted").await.len(), 2);
    assert_says(browser.page(&list).await, "Nothing to review");
    assert_says(browser.page(&format!("{list}?state=rejected")).await, "Undo the rejection");
}

#[tokio::test]
async fn the_pages_of_rejected_items_hold_each_proposal_and_repair_once() {
    let app = App::start().await;
    let (runner, browser) = (app.runner("laptop").await, app.browser().await);
    let case = app.recorded_case(&runner, "Order", json!([click("Save")])).await;
    let mut rejected = Vec::new();
    for index in 0..52 {
        let (kind, id) = if index % 25 == 0 {
            // The clock has moved on, and a runner is online only while it polls.
            assert!(runner.poll(&format!("idle{index}"), 0).await.is_none());
            app.heal(&runner, &case, 0, button(&format!("Keep {index}"))).await;
            ("repairs", app.repairs("waiting").await[0]["id"].take())
        } else {
            let archive = json!({"case_id": case, "reason": "Gone"});
            ("proposals", app.call("archive_case", archive).await["proposal_id"].take())
        };
        browser.submit(&format!("/{kind}/{}/reject", text(&id)), &[]).await;
        rejected.insert(0, text(&id));
        app.advance(1);
    }
    let first = browser.page(&format!("{}?state=rejected", review(&app))).await;
    let next = first.split(r#"" rel="next""#).next().unwrap().rsplit('"').next().unwrap();
    let second = browser.page(&next.replace("&amp;", "&")).await;
    let pages = [first.as_str(), second.as_str()];
    let listed = pages.iter().flat_map(|page| page.split(r#"<li id=""#).skip(1));
    assert_eq!(Vec::from_iter(listed.map(|rest| rest.split('"').next().unwrap())), rejected);
    assert!(!second.contains(r#"rel="next""#));
}

#[tokio::test]
async fn tags_are_edited_beside_anothers_edit_and_filter_the_list() {
    let (app, runner, case) = App::with_case().await;
    app.recorded_case(&runner, "Untagged", json!([click("Save")])).await;
    let (browser, owner, path) = (app.browser().await, app.owner().await, format!("/cases/{}", text(&case)));
    let action = format!("{path}/tags");
    browser.submit(&action, &[("tags", "smoke， 下单, old,")]).await;
    owner.ok(&format!("PUT {action}"), json!({"tags": ["smoke", "下单", "theirs"]})).await;
    browser.submit(&action, &[("shown", "smoke, 下单, old"), ("tags", "下单, old, mine")]).await;
    assert_eq!(owner.read(&path).await["tags"], json!(["下单", "mine", "theirs"]));
    assert_says(browser.refused(&action, &[("tags", "a\"b")]).await, r#"aria-invalid="true""#);

    let list = format!("/projects/{}/cases?tag=", app.setup.project_id);
    assert_says(browser.page(&path).await, &format!("{list}mine"));
    let page = browser.page(&format!("{list}MINE")).await;
    assert_says(&page, r#"<option value="mine" selected>"#);
    assert!(page.contains(&path) && !page.contains("Untagged"));
}

#[tokio::test]
async fn proposals_are_grouped_whatever_their_timings_and_never_if_a_hidden_part_differs() {
    let app = App::start().await;
    let (runner, browser, list) = (app.runner("laptop").await, app.browser().await, review(&app));
    let agent = app.with(&app.owner().await.token(json!({})).await["secret"]);
    for duration in [40, 41] {
        let steps = json!([click("Cart"), step("Order", sent("POST", "/api/orders", 201))]);
        let case = app.recorded_case(&runner, "Order", steps).await;
        let mut result = regressed();
        result["observed"]["outcome"]["requests"][0]["duration_ms"] = duration.into();
        let run = app.replay(&runner, &case, &[passed(0), result]).await;
        agent.call("accept_outcome", json!({"run_id": run, "reason": "Sold out"})).await;
    }
    assert_eq!(items(&browser, &list).await, 1);

    for body in ["one", "all"] {
        let case = passing_case(&app, &runner, body).await;
        let action = json!({"action": "request", "method": "POST", "value": "/api/purge", "body": body});
        let edits = json!([{"op": "insert", "step": 1, "action": action}]);
        agent.call("update_case", json!({"case_id": case, "revision": 1, "edits": edits})).await;
    }
    assert_eq!(items(&browser, &list).await, 3);
}
