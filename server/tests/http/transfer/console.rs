//! The console's page for importing and exporting.

use reqwest::Method;
use reqwest::header::{CONTENT_DISPOSITION, CONTENT_TYPE, ORIGIN};
use serde_json::json;

use super::{Project, recording};
use crate::support::{App, Browser, OWNERS_PASSWORD, assert_says};

async fn upload(browser: &Browser, project: &Project, file: &str) -> (u16, String) {
    post_form(browser, project, form_with(file)).await
}

pub fn form_with(file: &str) -> String {
    format!("--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\n{file}\r\n--b--\r\n")
}

pub async fn post_form(browser: &Browser, project: &Project, body: String) -> (u16, String) {
    let request =
        browser.request(Method::POST, &format!("{}/import", project.path)).header(ORIGIN, &browser.origin);
    let response =
        browser.send(request.header(CONTENT_TYPE, "multipart/form-data; boundary=b").body(body)).await;
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn the_result_keeps_names_as_text_and_offers_origins_only_to_an_admin() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    project.agent.colleague("lin@example.test", "member").await;
    // Past the limit that forms usually have.
    let padding = " ".repeat(3 << 20);
    let steps =
        json!([{"type": "navigate", "url": "https://shop.example/"}, {"type": "customStep", "name": "a"}]);
    let file = format!("{}{padding}", recording("<img src=x> \"a\"", steps));

    let (status, page) =
        upload(&app.browser_of("lin@example.test", OWNERS_PASSWORD).await, &project, &file).await;
    assert!(
        status == 200 && !page.contains("<img src=x>") && !page.contains("name=\"origins\""),
        "{status} {page}"
    );
    for part in ["&lt;img src=x&gt; &quot;a&quot;", "(no. 3 in the file)", "until an admin allows them"] {
        assert_says(&page, part);
    }
    let owner = app.browser().await;
    let (_, page) = upload(&owner, &project, &file).await;
    assert!(
        page.contains("Unchanged") && page.contains("name=\"origins\" value=\"https://shop.example\""),
        "{page}"
    );

    let (status, page) = upload(&owner, &project, &file[..30]).await;
    assert_eq!(status, 400);
    assert_says(page, "Nothing was imported. The file ends at line 1, column 30");

    let download = owner.get(&format!("{}/export", project.path)).await;
    assert_eq!(download.headers()[CONTENT_DISPOSITION], "attachment; filename*=UTF-8''Shop.cuecast.json");
    assert_eq!(download.text().await.unwrap(), project.export().await);
}
