//! What holds for the console's forms, whichever page they are on.

use reqwest::Method;
use serde_json::json;

use crate::support::{App, OWNERS_PASSWORD, assert_says, text};

/// The value of the first control of this name.
fn value_in(page: &str, name: &str) -> String {
    let rest =
        page.split_once(&format!(r#"name="{name}" value=""#)).unwrap_or_else(|| panic!("{name}: {page}")).1;
    rest.split('"').next().unwrap().replace("&quot;", "\"")
}

#[tokio::test]
async fn a_clashing_form_is_refused_until_a_side_is_chosen_for_the_value_that_is_there() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, browser) = (app.owner().await, app.browser().await);
    let plan = owner.make("plans", json!({"name": "Smoke", "case_ids": [case]})).await;
    let environment = owner.make("environments", json!({"name": "Staging"})).await;
    let group = owner.make("groups", json!({"name": "Orders"})).await;
    let (case, project) = (text(&case), format!("/projects/{}", app.setup.project_id));
    for (path, page) in [
        (format!("/plans/{plan}"), format!("/plans/{plan}")),
        (format!("/environments/{environment}"), format!("/environments/{environment}")),
        (format!("/groups/{group}"), format!("{project}/cases?group={group}")),
        (project.clone(), format!("{project}/settings")),
    ] {
        let action = if path == project { &page } else { &path };
        let send = async |name: &str, opened: &str, keep: &str| {
            let project = [("viewport.width", "900"), ("viewport.height", "900"), ("wait", "5")];
            let own = [
                ("name", name),
                ("opened", opened),
                ("keep.name", keep),
                ("policy", "run_all"),
                ("case_ids", &case),
            ];
            let response = browser.post(action, &[&own[..], &project].concat()).await;
            (response.status().as_u16(), response.text().await.unwrap())
        };
        let opened = async || value_in(&browser.page(&page).await, "opened");
        let mine = |told: &str| value_in(told, "keep.name").replace("theirs", "ours");
        let stale = opened().await;
        assert_eq!(send("Theirs", &stale, "").await.0, 303);
        let (_, told) = send("Ours", &stale, "").await;
        ["clashes with yours", r#"value="Ours""#, ">Theirs<"]
            .into_iter()
            .for_each(|part| assert_says(&told, part));
        assert_eq!(send("Ours", &value_in(&told, "opened"), "").await.0, 409, "{path}");

        assert_eq!(send("Theirs again", &opened().await, "").await.0, 303);
        let (status, told) = send("Ours", &stale, &mine(&told)).await;
        assert_eq!(status, 409, "the choice was about another value");
        assert_eq!(send("Ours", &stale, &mine(&told)).await.0, 303);
        assert_says(browser.page(&page).await, r#"value="Ours""#);
    }
}

#[tokio::test]
async fn every_form_is_refused_once_its_browser_is_signed_in_as_someone_else() {
    let (app, _runner, case) = App::with_case().await;
    let (browser, project) = (app.browser().await, format!("/projects/{}", app.setup.project_id));
    app.owner().await.colleague("lin@example.test", "owner").await;
    let mut acting = String::new();
    let settings =
        ["members", "tokens", "tokens/new", "runners", "account"].map(|tab| format!("/settings/{tab}"));
    for path in settings.into_iter().chain([format!("{project}/cases"), format!("/cases/{}", text(&case))]) {
        let page = browser.page(&path).await;
        let content = page.split_once("<main").unwrap().1;
        assert_eq!(
            content.matches(r#"method="post""#).count(),
            content.matches(r#"name="acting""#).count(),
            "{path}"
        );
        acting = value_in(content, "acting");
    }
    browser.submit("/sign-in", &[("email", "lin@example.test"), ("password", OWNERS_PASSWORD)]).await;
    let told = browser.refused("/projects/new", &[("name", "Stray"), ("acting", &acting)]).await;
    assert_says(told, "now signed in as lin@example.test");
    assert!(!app.holds("Stray").await);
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
