//! A failure says what the page showed and did, in its step and in the input before it.

use cuecast_protocol::{Check, Diagnostics, MASK, Secret, Template};

use super::app::{App, Run};
use super::steps::*;
use crate::fake::FakePage;

const FORM: &str = "<h1>Order</h1><label>Key <input></label><button id=open>Open</button><button id=save>Save</button><p id=out></p>";

fn replay(app: &App) -> Run {
    let saved = assert_that(None, Check::TextContains(Template::new("Saved")));
    let typed = if app.secrets.is_empty() { "plain" } else { "{{secret:key}}" };
    app.replay(&[fill(label("Key"), typed), click(button("Open")), click(button("Save")), briefly(saved)])
}

fn diagnostics(run: &Run) -> &Diagnostics {
    run.failure().diagnostics.as_deref().unwrap()
}

#[test]
fn a_failed_check_carries_what_the_click_before_it_caused_and_nothing_earlier() {
    let app = App::new(FORM, |page: &FakePage| {
        page.on("click", "#open", |page| page.throw("Uncaught Error: earlier"));
        page.on("click", "#save", |page| {
            page.fetch("POST", "/api/orders", |_, _| {});
            page.throw(
                "Uncaught TypeError: no total
    at get (https://app.test/node_modules/form.js:9:1)
    at track (https://ads.test/ad.js:1:1)
    at save (https://app.test/app.js?v=2:17:5)",
            );
        });
    });
    app.respond("/api/orders", 422, r#"{"message":"库存不足"}"#);
    let run = replay(&app);
    let found = diagnostics(&run);
    assert_eq!(run.failed_step(), Some(4));
    let exceptions: Vec<_> = found.exceptions.iter().map(ToString::to_string).collect();
    assert_eq!(exceptions, ["Uncaught TypeError: no total (/app.js:17:5)"]);
    assert_eq!(found.request_lines(), ["POST /api/orders → 422 库存不足"]);
    assert!(found.snapshot.iter().any(|line| line.trim().starts_with("button \"Save\"")), "{found:?}");
    assert!(!found.snapshot.concat().contains("[f"), "a run's refs could not be used: {found:?}");
    assert_eq!(run.steps[3].failure.as_ref(), Some(run.failure()));
}

#[test]
fn a_secret_is_masked_in_all_of_it() {
    const KEY: &str = "quince-Lantern-47";
    let mut app = App::new(FORM, |page: &FakePage| {
        page.on("click", "#save", |page| {
            page.set_html("#out", &format!("<b role=alert class=error>Bad key {KEY}</b>"));
            page.throw(&format!("Uncaught Error: bad key {KEY}"));
        });
    });
    let secret = serde_json::json!({"name": "key", "value": KEY, "origins": ["https://app.test"]});
    app.secrets = vec![serde_json::from_value::<Secret>(secret).unwrap()];
    let run = replay(&app);
    let found = diagnostics(&run);
    assert_eq!(found.error_notices, [format!("Bad key {MASK}")]);
    assert_eq!(found.exceptions[0].message, format!("Uncaught Error: bad key {MASK}"));
    assert!(!found.snapshot.is_empty() && !format!("{:?}", (&run.verdict, &run.steps)).contains("Lantern"));
}
