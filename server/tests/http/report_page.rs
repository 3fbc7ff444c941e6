use cuecast_protocol::Locator;
use serde_json::{Value, json};

use crate::support::{App, JPEG, PICTURE, assert_says, passed};

const MARKUP: &str = "<img src=x onerror=alert(1)>";

fn locator(name: &str) -> Value {
    let mut locator = Locator::default();
    (locator.element.role, locator.element.name) = ("button".into(), name.into());
    json!(locator)
}

/// A run that healed its second step and failed at its third, with the link to its report.
async fn failed_run() -> (App, Value, String) {
    let (app, runner, case) = App::with_case().await;
    let run = app.submit(&case, 60).await;
    let lease = runner.claim().await;
    lease.put_picture(PICTURE, JPEG).await;
    lease.step(passed(0)).await;
    let mut healed = passed(1);
    healed["repairs"] =
        json!([{"old": locator("Sign in"), "new": locator("Log in"), "reason": "The only submit button."}]);
    healed["console_errors"] = json!([MARKUP]);
    healed["failed_requests"] = json!([{"method": "GET", "url": "/api/cart", "problem": "500"}]);
    lease.step(healed).await;
    lease.fail(2, json!({"kind": "assertion", "message": "The text never came.", "expected": "欢迎", "actual": MARKUP})).await;
    let report = app.ended(&run).await["report"].take();
    assert_eq!(report["healed"], 1);
    (app, case, report["url"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn the_page_leads_with_the_failure_and_shows_each_steps_evidence_as_text() {
    let (app, _, url) = failed_run().await;
    let response = app.get(&url).await;
    assert_says(response.headers()["content-security-policy"].to_str().unwrap(), "default-src 'none'");
    let page = response.text().await.unwrap();
    assert!(page.find("The text never came.").unwrap() < page.find("••••••").unwrap());
    for part in [
        "Stopped at step 3 of 3",
        "Healed",
        "Log in",
        "GET /api/cart → 500",
        "to be stable",
        "<rect x=\"440\"",
    ] {
        assert_says(&page, part);
    }
    assert!(page.contains("&lt;img src=x") && !page.contains(MARKUP));
}

#[tokio::test]
async fn a_link_opens_one_run_and_its_pictures_until_it_expires() {
    let (app, case, url) = failed_run().await;
    let (page, pass) = url.split_once('?').unwrap();
    let picture = format!("{page}/pictures/{PICTURE}?{pass}");
    assert_eq!(app.get(&picture).await.bytes().await.unwrap(), JPEG);

    let other_run = app.submit(&case, 60).await;
    let other_page = format!("{}/reports/{}?{pass}", app.url, other_run.as_str().unwrap());
    for refused in
        [page, &format!("{page}/pictures/{PICTURE}"), &url.replace("pass=1", "pass=2"), &other_page]
    {
        assert_eq!(app.get(refused).await.status(), 403, "{refused}");
    }
    app.advance(24 * 60 * 60);
    assert_eq!(app.get(&picture).await.status(), 403);
    assert_says(app.get(&url).await.text().await.unwrap(), "This link has expired");
}
