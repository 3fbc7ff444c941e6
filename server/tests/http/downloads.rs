//! Reading a runner's downloads, and keeping the one that a check failed on.

use std::num::NonZeroU16;

use cuecast_protocol::MAX_FILE_BYTES;
use serde_json::{Value, json};

use crate::support::{App, Runner, assert_says, click, eventually, passed, text};

const FILE: &str = "ffffffffffffffffffffffffffffffff";
const CONTENTS: &str = "<script>Birch,188.50</script>";

/// Returns the run's path.
async fn fail_on_a_file(app: &App, runner: &Runner, case: &Value) -> String {
    let run = app.submit(case, 60).await;
    let lease = runner.claim().await;
    assert_eq!(runner.put(&format!("/leases/{}/files/{FILE}", lease.id), CONTENTS.into()).await.0, 200);
    let (mut result, failure) = (passed(0), json!({"kind": "assertion", "message": "It lacks the total."}));
    (result["status"], result["failure"]) = ("failed".into(), failure.clone());
    result["file"] = json!({"id": FILE, "name": "\"><b>订单.html", "bytes": CONTENTS.len()});
    lease.step(result).await;
    lease.verdict(json!({"verdict": "failed", "step": 0, "failure": failure})).await;
    lease.finish().await;
    format!("/runs/{}", text(&run))
}

#[tokio::test]
async fn a_runners_file_is_read_without_being_stored_up_to_the_limit() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let (_, reply) = runner.put("/files/csv", b"\xd0\xd5\xc3\xfb;88,50".into()).await;
    assert_eq!(reply, json!({"read": {"text": "姓名\t88,50", "is_workbook": false}}));
    let (_, reply) = runner.put("/files/text", b"PK\x03\x04 cut short".into()).await;
    assert_eq!(reply["unreadable"]["key"], "spreadsheet-damaged");
    let (status, reply) = runner.put("/files/text", vec![b'a'; MAX_FILE_BYTES + 1]).await;
    assert_eq!(status, 400);
    assert_says(reply, "32");
    assert_eq!(app.picture_files(), 0);
}

#[tokio::test]
async fn a_failed_checks_file_is_an_attachment_of_the_report_until_its_screenshots_expire() {
    let app = App::start_with(|config| config.retention.screenshots = NonZeroU16::new(1)).await;
    let runner = app.runner("laptop").await;
    let case = app.recorded_case(&runner, "Export", json!([click("Export")])).await;
    let run = fail_on_a_file(&app, &runner, &case).await;
    let (browser, path) = (app.browser().await, format!("{run}/files/{FILE}"));
    let link = format!(r#"<a href="{path}" download="&quot;&gt;&lt;b&gt;订单.html">"#);
    assert_says(browser.page(&run).await, &link);
    assert_says(browser.page(&format!("{run}/download")).await, "only in the report on the server");
    for response in
        [browser.get(&path).await, app.send(app.http.get(format!("{}/api/v1{path}", app.url))).await]
    {
        let headers = ["content-type", "content-disposition"].map(|name| response.headers()[name].clone());
        assert_eq!(headers, ["application/octet-stream", "attachment"]);
        assert_eq!(response.text().await.unwrap(), CONTENTS);
    }

    // A case's latest run never expires.
    app.submit(&case, 60).await;
    runner.claim().await.pass().await;
    app.advance(2 * 24 * 60 * 60);
    eventually("the file is gone", async || app.picture_files() == 0).await;
    assert_says(app.browser().await.page(&run).await, "It was deleted with the run");
}

#[tokio::test]
async fn marking_a_secret_deletes_the_cases_kept_files() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    let mut fill = click("Key");
    (fill["action"], fill["value"]) = ("fill".into(), "X7K2P9-quince".into());
    let case = app.recorded_case(&runner, "Key", json!([fill])).await;
    let run = fail_on_a_file(&app, &runner, &case).await;
    assert!(app.holds(CONTENTS).await);

    app.owner()
        .await
        .ok(&format!("POST /cases/{}/steps/1/secret", text(&case)), json!({"revision": 1}))
        .await;
    assert!(!app.holds(CONTENTS).await);
    assert!(!app.browser().await.page(&run).await.contains("/files/"));
}
