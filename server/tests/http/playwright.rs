//! What an exported test says. That it passes is for `tests/playwright.test.mjs`.

use serde_json::{Value, json};

use crate::support::{App, PASSWORD, assert_says, text};

async fn exported(steps: Value) -> Value {
    let (app, _, case) = App::with_case().await;
    let path = format!("/cases/{}", text(&case));
    app.owner().await.ok(&format!("PATCH {path}"), json!({"revision": 1, "steps": steps})).await;
    app.read(&format!("{path}/playwright")).await
}

#[tokio::test]
async fn the_console_offers_the_file_that_the_api_gives_and_neither_holds_a_secret() {
    let (app, _, case) = App::with_case().await;
    let (path, browser) = (format!("/cases/{}", text(&case)), app.browser().await);
    app.owner().await.ok(&format!("PATCH {path}"), json!({"revision": 1, "name": "../登录\"; 'A'"})).await;
    let test = app.read(&format!("{path}/playwright")).await;
    assert_eq!((&test["file_name"], &test["needs"]), (&json!("登录-a.spec.ts"), &json!(["SECRET_1"])));
    assert_says(text(&test["code"]), r#"test('../登录"; \'A\'', async"#);
    assert!(!test.to_string().contains(PASSWORD));

    assert_says(browser.page(&path).await, &format!("href=\"{path}/playwright\""));
    let download = browser.get(&format!("{path}/playwright")).await;
    let name = "attachment; filename*=UTF-8''%E7%99%BB%E5%BD%95-a%2Espec%2Ets";
    assert_eq!(download.headers()["content-disposition"], name);
    assert_eq!(download.text().await.unwrap(), text(&test["code"]));
    assert_says(app.refused(&format!("GET {path}/playwright?environment=live"), Value::Null).await, "400");
}

#[tokio::test]
async fn imported_selectors_keep_their_frame_their_tab_and_their_dialog() {
    let alternatives = json!([[{"css": "div > button"}], [{"id": "pay"}]]);
    let target =
        json!({"selectors": {"opened_tabs": 1, "frames": [{"index": 2}], "alternatives": alternatives}});
    let test = exported(json!([{"action": "click", "target": target, "dialog_says": "Paid"}])).await;
    let code = text(&test["code"]);
    assert_says(&code, "const tab = page.context().pages()[1];");
    assert_says(&code, "tab.locator('iframe, frame').nth(2).contentFrame().locator('#pay')");
    assert_says(&code, "expect(opened.message()).toBe('Paid');");
    assert_eq!(test["unsupported"], json!([]));
}

#[tokio::test]
async fn what_cannot_be_written_or_only_in_part_is_listed_with_its_step() {
    let framed = json!({"frames": [{"url": "http://localhost:3000/pay"}], "alternatives": [[{"id": "pay"}]]});
    let day = json!({"tag": "td", "name": "14", "scopes": [{"kind": "month", "key": [{"text": "2031-05"}]}]});
    let test = exported(json!([
        {"new": {"action": "assert", "check": "text_matches", "value": "\\Atotal"}},
        {"action": "click", "target": {"selectors": framed}},
        {"action": "click", "target": {"locator": {"element": day}}},
        {"action": "click", "target": {"locator": {"element": {"tag": "h3", "path": "main/div2/h32"}}}},
    ]))
    .await;
    let notes: Vec<_> =
        ["unsupported", "cautions"].iter().flat_map(|list| test[list].as_array().unwrap()).collect();
    assert_eq!(notes.len(), 4, "{notes:?}");
    for (number, (note, cause)) in
        (1..).zip(notes.iter().zip([r"no \A", "frame", "shows 2031-05", "its place"]))
    {
        assert!(text(note).starts_with(&format!("Step {number} ")), "{note}");
        assert_says(text(note), cause);
    }
    assert_says(text(&test["code"]), "'main:nth-of-type(1) > div:nth-of-type(2) > h3:nth-of-type(2)'");
}
