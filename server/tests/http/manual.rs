//! The server's side of recording by hand: preparing a window, and saving a browser's draft.

use serde_json::{Value, json};

use crate::pairing::pair;
use crate::support::{App, OWNERS_PASSWORD, Runner, SCREENSHOT, SHOP, assert_says, text};

async fn with_browser() -> (App, Runner) {
    let app = App::start().await;
    let browser = pair(&app, &app.browser().await, "laptop").await;
    (app, browser)
}

fn draft(app: &App, steps: Value) -> Value {
    let secrets = [("1", "fig-Harbour-12"), ("2", "deleted-since")];
    let base_url = SHOP.trim_end_matches('/');
    let secrets = secrets.map(|(name, value)| json!({"name": name, "value": value, "origins": [base_url]}));
    json!({
        "destination": {"project": app.setup.project_id, "name": "Sign in"},
        "base_url": base_url, "start_url": "/", "incognito": false, "steps": steps, "secrets": secrets,
    })
}

fn fill(value: &str) -> Value {
    let screenshot = json!({"id": SCREENSHOT, "width": 1, "height": 1});
    json!({"action": "fill", "target": {"locator": {"element": {"name": value.len().to_string()}}}, "value": value, "picture": screenshot})
}

async fn save(browser: &Runner, id: &str, draft: &Value) -> String {
    let (status, saved) = browser.post(&format!("/manual/drafts/{id}"), draft.clone()).await;
    assert_eq!(status, 200, "{saved}");
    text(&saved["case_id"])
}

#[tokio::test]
async fn a_draft_is_one_case_however_often_it_is_saved_and_keeps_only_the_secrets_that_it_uses() {
    let (app, browser) = with_browser().await;
    let first = draft(&app, json!([fill("{{secret:1}}")]));
    let (case, twin) = tokio::join!(save(&browser, "a", &first), save(&browser, "a", &first));
    assert_eq!([&twin, &save(&browser, "a", &first).await], [&case, &case]);
    assert_eq!(app.read(&format!("/cases/{case}")).await["revision"], 1);
    let secrets = app.read(&format!("/cases/{case}/secrets")).await.to_string();
    assert!(secrets.contains(r#""name":"1""#) && !secrets.contains(r#""name":"2""#), "{secrets}");

    // The reply was lost, and the person went on recording.
    assert_eq!(save(&browser, "a", &draft(&app, json!([fill("{{secret:1}}"), fill("more")]))).await, case);
    assert_eq!(app.read(&format!("/cases/{case}")).await["revision"], 2);
}

#[tokio::test]
async fn a_draft_that_could_not_replay_is_refused_and_leaves_nothing() {
    let (app, browser) = with_browser().await;
    let good = draft(&app, json!([fill("a")]));
    for (field, value, refusal) in [
        ("/steps", json!([]), "steps"),
        ("/steps", json!([fill("{{order}}")]), "{{order}}"),
        ("/steps", json!([{"action": "navigate", "url": "https://elsewhere.test/"}]), "not allowed"),
        ("/base_url", json!("https://elsewhere.test"), "not allowed"),
        ("/start_url", json!("https://elsewhere.test/"), "start_url"),
        ("/destination/name", json!(" "), "name"),
        ("/destination/project", json!("proj_other"), "no such project"),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(field).unwrap() = value;
        assert_says(&browser.post("/manual/drafts/a", bad).await.1["error"]["message"], refusal);
    }
    assert_eq!(app.read(&format!("/projects/{}/cases", app.setup.project_id)).await["items"], json!([]));
}

#[tokio::test]
async fn only_a_signed_in_browser_records_and_only_an_admins_allows_an_origin() {
    let (app, owners) = with_browser().await;
    assert_eq!(app.runner("ci").await.post("/manual/workspace", json!({})).await.0, 403);
    app.owner().await.colleague("lin@example.test", "member").await;
    let members = pair(&app, &app.browser_of("lin@example.test", OWNERS_PASSWORD).await, "desk").await;
    assert_eq!(members.post("/manual/workspace", json!({})).await.1["may_allow_origins"], false);
    let wish = json!({"project": app.setup.project_id, "origin": "https://shop.test"});
    assert_eq!(members.post("/manual/origins", wish.clone()).await.0, 403);
    assert_eq!(
        owners.post("/manual/origins", wish).await.1["projects"][0]["allowed_origins"],
        json!(["https://shop.test"])
    );
}

#[tokio::test]
async fn rerecording_goes_to_the_callers_own_browser_and_saves_only_on_the_revision_that_it_replayed() {
    let (app, browser) = with_browser().await;
    let case =
        save(&browser, "a", &draft(&app, json!([fill("{{secret:1}}"), {"action": "press", "key": "a"}])))
            .await;
    let (owner, route) = (app.owner().await, format!("POST /cases/{case}/mend"));
    assert_says(owner.refused(&route, json!({"step": 4})).await, "from 1 to 3");
    assert_says(owner.refused(&route, json!({"step": 2, "retarget": true})).await, "no element");
    let job = owner.ok(&route, json!({"step": 2})).await;
    assert_eq!(owner.ok(&route, json!({"step": 2})).await, job);
    assert!(app.runner("ci").await.poll("other", 0).await.is_none());

    let lease = browser.claim().await;
    let work = lease.job["work"]["recording"].clone();
    assert_eq!(work["secrets"][0]["value"], "fig-Harbour-12");
    assert_eq!(work["handover"]["destination"]["mends"]["replayed"], 1);
    lease.finish().await;
    let mut rerecorded = draft(&app, json!([fill("{{secret:1}}"), fill("new")]));
    (rerecorded["destination"], rerecorded["secrets"]) = (work["handover"]["destination"].clone(), json!([]));
    assert_eq!(save(&browser, "b", &rerecorded).await, case);
    assert_eq!(browser.post("/manual/drafts/c", rerecorded).await.0, 409);
    assert_eq!(app.read(&format!("/cases/{case}")).await["revision"], 2);
}
