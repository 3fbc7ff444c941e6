//! A project's interruptions, in REST, the console and the Playwright export.

use serde_json::json;

use crate::support::{App, assert_says, text};

#[tokio::test]
async fn interruptions_are_checked_and_kept_by_rest_and_the_console_alike() {
    let (app, _, _) = App::with_case().await;
    let (project, browser) = (format!("/projects/{}", app.setup.project_id), app.browser().await);
    let cookies = json!({"text": "We use <cookies>", "click": {"name": "Accept"}});
    let route = format!("PATCH {project}");
    app.owner().await.ok(&route, json!({"interruptions": [cookies, cookies]})).await;
    for (list, refusal) in [
        (json!([{"text": " ", "click": {"css": ".x"}}]), "400 interruptions[0].text: must be one line"),
        (json!([{"text": "a", "click": {"css": ""}}]), "400 interruptions[0].click: must be one line"),
        (json!(vec![cookies.clone(); 21]), "at most 20 interruptions"),
    ] {
        assert_says(app.owner().await.refused(&route, json!({"interruptions": list})).await, refusal);
    }

    let path = format!("{project}/interruptions");
    let notice = [("text", "系统公告"), ("by", "css"), ("click", ".close")];
    browser.submit(&path, &notice).await;
    assert_says(browser.refused(&path, &notice[1..]).await, "Must be one line");
    assert_says(browser.page(&path).await, "We use &lt;cookies&gt;");
    let stored = async || app.read(&project).await["settings"]["interruptions"].clone();
    assert_eq!(stored().await, json!([cookies, {"text": "系统公告", "click": {"css": ".close"}}]));
    browser.submit(&format!("{path}/remove"), &notice).await;
    app.owner().await.ok(&route, json!({"healing": false})).await;
    assert_eq!(stored().await, json!([cookies]));
}

#[tokio::test]
async fn a_step_fills_in_the_form_and_the_export_leaves_its_dialog_to_it() {
    let (app, _, case) = App::with_case().await;
    let (project, path) = (format!("/projects/{}", app.setup.project_id), format!("/cases/{}", text(&case)));
    let scopes = json!([{"kind": "dialog", "key": [{"text": "Take the tour"}]}]);
    let later = json!({"tag": "button", "role": "button", "name": "Later", "scopes": scopes});
    let step = json!({"action": "click", "target": {"locator": {"element": later}}, "optional": true});
    app.owner().await.ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": [step]})).await;
    let browser = app.browser().await;
    assert_says(browser.page(&path).await, &format!("{project}/interruptions?case="));
    let form = browser.page(&format!("{project}/interruptions?case={}&step=1", text(&case))).await;
    assert_says(&form, r#"name="text" value="Take the tour""#);
    assert_says(&form, r#"name="click" value="Later""#);

    let rules = json!([
        {"text": "Take the tour", "click": {"name": "Later"}},
        {"text": "It's {{new}}", "click": {"css": ".close"}},
    ]);
    app.owner().await.ok(&format!("PATCH {project}"), json!({"interruptions": rules})).await;
    let test = app.read(&format!("{path}/playwright")).await;
    assert_says(text(&test["code"]), r"await dismissWhenShown(page, 'It\'s {{new}}', page.locator('.close')");
    assert_says(text(&test["code"]), "if (await appears(");
    assert_says(text(&test["cautions"][0]), "\"Take the tour\" is not dismissed");
}
