//! A step that turns out worse than at recording fails, with no assertion, before a later step acts.

use cuecast_protocol::{DialogKind, FailureKind, Step};

use super::app::{App, Run};
use super::markup::assert_matches;
use super::steps::*;
use crate::fake::FakePage;

const FORM: &str = "<h1>Order</h1><button id=save>Save</button><button id=publish>Publish</button>";

fn saving_by(save: fn(&FakePage)) -> impl Fn(&FakePage) {
    move |page| {
        page.on("click", "#save", save);
        page.on("click", "#publish", |page| page.saw("published"));
    }
}

fn post(page: &FakePage) {
    page.fetch("POST", "/save.json", |_, _| {});
}

fn order_form(script: impl Fn(&FakePage) + 'static) -> App {
    let app = App::new(FORM, script);
    app.respond("/save.json", 200, "{}");
    app
}

#[track_caller]
fn record_save_and_publish(app: &App) -> Vec<Step> {
    let steps = app.record([click(button("Save")), click(button("Publish"))]);
    app.assert_saw(&["published"]);
    steps
}

/// The replay must fail as a regression of `step`, with nothing published. Returns the message.
#[track_caller]
fn regression_at(step: Option<u32>, app: &App, steps: &[Step]) -> String {
    let run = app.replay(steps);
    assert_eq!((run.failure().kind, run.failed_step(), run.healed()), (FailureKind::Regression, step, 0));
    app.assert_saw(&[]);
    run.message()
}

#[track_caller]
fn assert_passed_with_warning(run: &Run, pattern: &str) {
    run.assert_passed();
    let warnings = run.steps.iter().flat_map(|step| &step.warnings);
    let lines: String = warnings.map(|warning| format!("{}\n", warning.message)).collect();
    assert_matches(lines, &format!("(?m){pattern}"));
    assert_eq!(run.healed(), 0);
}

#[test]
fn a_save_that_fails_stops_the_case_before_it_publishes() {
    let app = order_form(saving_by(|page| page.fetch("POST", "/api/orders", |_, _| {})));
    app.respond("/api/orders", 201, "");
    app.delay("/api/orders", 100);
    let steps = record_save_and_publish(&app);
    app.respond("/api/orders", 500, r#"{"message":"库存不足"}"#);
    assert_eq!(
        regression_at(Some(1), &app, &steps),
        r#"Step 1 sent POST /api/orders, which answered 500 "库存不足". At recording it answered 201."#
    );
}

#[test]
fn a_start_page_whose_data_fails_to_load_fails_before_the_first_step() {
    let app = order_form(|page| {
        saving_by(post)(page);
        page.fetch("GET", "/orders.json", |_, _| {});
    });
    app.respond("/orders.json", 200, "[]");
    let steps = app.record([click(button("Publish"))]);
    app.assert_saw(&["published"]);
    app.respond("/orders.json", 500, "");
    let message = regression_at(None, &app, &steps);
    assert_matches(message, "^Opening the start page sent GET /orders.json, which answered 500");
}

#[test]
fn a_handler_that_throws_before_it_sends_anything_fails_its_step() {
    let app = order_form(saving_by(post));
    let steps = record_save_and_publish(&app);
    app.serve("/", FORM, saving_by(|page| page.throw("Uncaught TypeError: total is null")));
    assert_eq!(
        regression_at(Some(1), &app, &steps),
        "Step 1 threw \"Uncaught TypeError: total is null\", and did not send POST /save.json. \
         At recording that answered 200."
    );
}

#[test]
fn an_alert_that_says_it_failed_is_an_error() {
    let app = order_form(saving_by(|page| page.dialog(DialogKind::Alert, "保存成功", |_, _| {})));
    let steps = record_save_and_publish(&app);
    app.serve("/", FORM, saving_by(|page| page.dialog(DialogKind::Alert, "保存失败", |_, _| {})));
    assert_matches(regression_at(Some(1), &app, &steps), r#"showed the error "保存失败""#);
}

#[test]
fn a_last_step_that_lands_on_an_error_page_fails() {
    let app = App::showing("<a href=/report>Report</a>");
    app.respond("/report", 200, "<h1>Report</h1>");
    let steps = app.record([click(role("link", "Report"))]);
    for (status, html, message) in [
        (200, "<h1>Something went wrong</h1>", "led to an error page"),
        (404, "Sorry", "sent GET /report, which answered 404"),
    ] {
        app.respond("/report", status, html);
        assert_matches(regression_at(Some(1), &app, &steps), message);
    }
}

#[test]
fn a_retry_that_makes_a_failure_good_passes_with_a_warning() {
    fn save(page: &FakePage) {
        page.fetch("POST", "/save.json", |page, reply| {
            if reply == "{}" {
                return page.saw("saved");
            }
            page.respond("/save.json", 200, "{}");
            page.after(700, save);
        });
    }
    let app = order_form(saving_by(save));
    let steps = app.record([click(button("Save")), click(button("Publish"))]);
    app.assert_saw(&["saved", "published"]);
    app.respond("/save.json", 503, "");
    assert_passed_with_warning(&app.replay(&steps), "^POST /save.json answered 503");
    app.assert_saw(&["saved", "published"]);
}

#[test]
fn a_step_that_opts_out_passes_and_warns_of_what_would_have_failed_it() {
    let app = order_form(saving_by(post));
    let steps =
        app.record([Step { ignore_outcome: true, ..click(button("Save")) }, click(button("Publish"))]);
    app.assert_saw(&["published"]);
    app.respond("/save.json", 500, "");
    assert_passed_with_warning(&app.replay(&steps), "^Step 1 sent POST /save.json, which answered 500");
    app.assert_saw(&["published"]);
}
