use serde_json::json;

use crate::support::{App, OWNERS_PASSWORD, assert_says, text};

#[tokio::test]
async fn an_app_under_the_consoles_host_name_is_refused_with_the_reason() {
    let (app, _runner, case) = App::with_case().await;
    let path = format!("/projects/{}/origins", app.setup.project_id);
    let page = app.browser().await.refused(&path, &[("origins", "http://cuecast.localhost:3000")]).await;
    assert_says(page, "would be sent its cookies");
    let run = json!({"case_id": case, "base_url": "http://cuecast.localhost:3000"});
    assert_says(app.refusal("run_case", run).await, "would be sent its cookies");
}

#[tokio::test]
async fn a_login_check_that_the_form_cannot_write_survives_a_save() {
    let (app, _runner, case) = App::with_case().await;
    let check =
        json!({"action": "assert", "check": "visible", "target": {"role": "link", "name": "Sign out"}});
    let login = json!({"case_id": case, "path": "/home", "check": check});
    let owner = app.owner().await;
    let plan = owner.make("plans", json!({"name": "Smoke", "case_ids": [case], "login": login})).await;
    let (browser, path, case) = (app.browser().await, format!("/plans/{plan}"), text(&case));
    assert_says(browser.page(&path).await, "selected>Expect the link &quot;Sign out&quot; to be visible");
    let fields = [
        ("name", "Nightly"),
        ("policy", "run_all"),
        ("case_ids", &case),
        ("prepares", "on"),
        ("login.case_id", &case),
        ("login.path", "/home"),
        ("check", "kept"),
        ("kept", &check.to_string()),
    ];
    browser.submit(&path, &fields).await;
    assert_eq!(owner.read(&path).await["login"], login);
}

#[tokio::test]
async fn a_viewport_out_of_range_marks_its_side_and_changes_nothing() {
    let app = App::start().await;
    let (browser, path) = (app.browser().await, format!("/projects/{}", app.setup.project_id));
    let fields = |height| {
        [
            ("name", "Store"),
            ("window", "viewport"),
            ("viewport.width", "1440"),
            ("viewport.height", height),
            ("wait", "2.5"),
        ]
    };
    assert_says(
        browser.refused(&format!("{path}/settings"), &fields("90")).await,
        "Must be from 200 to 4096",
    );
    assert_eq!(app.read(&path).await["name"], "Shop");
    browser.submit(&format!("{path}/settings"), &fields("900")).await;
    let settings = app.read(&path).await["settings"].take();
    assert_eq!(settings["viewport"], json!({"width": 1440, "height": 900}));
    assert_eq!((&settings["step_timeout_ms"], &settings["healing"]), (&json!(2500), &json!(false)));
}

#[tokio::test]
async fn someone_removed_from_their_organisation_is_told_so() {
    let app = App::start().await;
    let (_, user) = app.owner().await.colleague("lin@example.test", "member").await;
    let member = app.browser_of("lin@example.test", OWNERS_PASSWORD).await;
    app.browser().await.submit(&format!("/members/{user}/remove"), &[]).await;
    assert_eq!(member.get("/settings/members").await.status(), 403);
    assert_says(member.page("/").await, "no longer in the organisation");
}
