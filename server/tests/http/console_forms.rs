//! What holds for the console's forms, whichever page they are on.

use reqwest::Method;
use serde_json::json;

use crate::support::{App, assert_says, text};

fn version_in(page: &str) -> &str {
    page.split_once(r#"name="version" value=""#).unwrap().1.split('"').next().unwrap()
}

#[tokio::test]
async fn a_stale_form_replaces_nobodys_work_until_it_is_sent_again() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, browser) = (app.owner().await, app.browser().await);
    let plan = owner.make("plans", json!({"name": "Smoke", "case_ids": [case]})).await;
    let environment = owner.make("environments", json!({"name": "Staging"})).await;
    let case = text(&case);
    for (path, end) in [
        (format!("/plans/{plan}"), ""),
        (format!("/environments/{environment}"), ""),
        (format!("/projects/{}", app.setup.project_id), "/settings"),
    ] {
        let action = format!("{path}{end}");
        let form = |name, version| {
            let project = [("viewport.width", "900"), ("viewport.height", "900"), ("wait", "5")];
            [
                &[("name", name), ("version", version), ("policy", "run_all"), ("case_ids", &*case)],
                &project[..],
            ]
            .concat()
        };
        let opened = browser.page(&action).await;
        browser.submit(&action, &form("Theirs", version_in(&opened))).await;
        let told = browser.refused(&action, &form("Ours", version_in(&opened))).await;
        ["Someone changed this", r#"value="Ours""#].into_iter().for_each(|part| assert_says(&told, part));
        assert_eq!(owner.read(&path).await["name"], "Theirs");
        browser.submit(&action, &form("Ours", version_in(&told))).await;
        assert_eq!(owner.read(&path).await["name"], "Ours");
    }
}

#[tokio::test]
async fn a_name_that_is_taken_marks_its_field() {
    let app = App::start().await;
    let browser = app.browser().await;
    for end in ["groups", "environments/new"] {
        let action = format!("/projects/{}/{end}", app.setup.project_id);
        browser.submit(&action, &[("name", "Twin")]).await;
        assert_says(browser.refused(&action, &[("name", "Twin")]).await, r#"aria-invalid="true""#);
    }
}

#[tokio::test]
async fn the_address_of_a_refused_form_leads_back_to_a_page() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, case) = (app.browser().await, format!("/cases/{}", text(&case)));
    for (path, page) in [(format!("{case}/steps/1"), &*case), ("/settings/organisation".into(), "/")] {
        assert_eq!(browser.get(&path).await.headers()["location"], page);
    }
}

#[tokio::test]
async fn a_secret_that_was_deleted_is_not_made_again_by_replacing_it() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, secrets) = (app.browser().await, format!("/cases/{}/secrets", text(&case)));
    browser.submit(&secrets, &[("name", "pin"), ("value", "first")]).await;
    browser.submit(&format!("{secrets}/pin/delete"), &[]).await;
    assert_says(browser.refused(&format!("{secrets}/pin/value"), &[("value", "a")]).await, "no such secret");
}

#[tokio::test]
async fn a_run_is_refused_in_the_readers_language() {
    let (app, runner, case) = App::with_case().await;
    let (run, browser) = (text(&app.submit(&case, 60).await), app.browser().await);
    runner.claim().await.pass().await;
    let refusal = async || {
        let request = browser.request(Method::POST, &format!("/runs/{run}/again"));
        let request = request.header("origin", &browser.origin).header("accept-language", "zh-CN");
        browser.send(request).await.text().await.unwrap()
    };
    app.advance(3600);
    assert_says(refusal().await, "此项目没有在线的执行器");
    let _other = app.runner("desktop").await;
    assert_says(refusal().await, "该执行器已离线");
    app.sql("DELETE FROM secrets").await;
    assert_says(refusal().await, "第 1 步用到了未定义的 {{secret:1}}");
}
