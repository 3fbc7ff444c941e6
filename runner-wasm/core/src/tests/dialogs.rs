//! Dialogs that the recording did not meet.

use cuecast_protocol::{DialogAnswer, DialogKind, FailureKind, Step};

use super::app::{App, attention};
use super::markup::assert_matches;
use super::steps::*;
use crate::fake::FakePage;

const PAGE: &str = "<button>Publish</button>";

fn on_click(listener: fn(&FakePage)) -> impl Fn(&FakePage) {
    move |page| page.on("click", "button", listener)
}

fn ask_to_overwrite(page: &FakePage) {
    page.dialog(DialogKind::Confirm, "Overwrite the live site?", |page, answer| {
        answer.into_iter().for_each(|_| page.saw("overwritten"))
    });
}

fn publish_and_accept() -> Step {
    Step { dialog: Some(DialogAnswer { accept: true, text: None }), ..click(button("Publish")) }
}

#[test]
fn a_question_that_the_recording_never_met_is_dismissed_and_fails_the_step() {
    let app = App::new(PAGE, on_click(|page| page.saw("published")));
    let steps = app.record([click(button("Publish"))]);
    app.assert_saw(&["published"]);
    app.serve("/", PAGE, on_click(ask_to_overwrite));
    let run = app.replay(&steps);
    assert_eq!(run.failure().kind, FailureKind::Dialog);
    assert_matches(run.message(), r#""Overwrite the live site\?".*dismissed"#);
    app.assert_saw(&[]);
}

#[test]
fn an_alert_at_recording_is_no_yes_to_a_question_at_replay() {
    let app = App::new(
        PAGE,
        on_click(|page| page.dialog(DialogKind::Alert, "Synced", |page, _| page.saw("synced"))),
    );
    let steps = app.record([publish_and_accept()]);
    app.assert_saw(&["synced"]);
    app.serve("/", PAGE, on_click(ask_to_overwrite));
    assert_eq!(app.replay(&steps).failure().kind, FailureKind::Dialog);
    app.assert_saw(&[]);
}

#[test]
fn an_alert_that_the_recording_never_saw_fails_the_step() {
    let app = App::new(PAGE, on_click(|page| page.dialog(DialogKind::Confirm, "Sure?", |_, _| {})));
    let steps = app.record([publish_and_accept()]);
    let alerts_too = |page: &FakePage| {
        page.dialog(DialogKind::Confirm, "Sure?", |page, _| {
            page.dialog(DialogKind::Alert, "Disk full", |_, _| {})
        })
    };
    app.serve("/", PAGE, on_click(alerts_too));
    assert_matches(app.replay(&steps).message(), r#"an alert that it did not at recording: "Disk full""#);
}

#[test]
fn a_click_that_wrote_something_before_it_asked_is_recorded_and_not_to_be_repeated() {
    let writes_and_asks = |page: &FakePage| {
        page.fetch("POST", "/orders", |_, _| {});
        page.dialog(DialogKind::Confirm, "Print a receipt?", |_, _| {});
    };
    let app = App::new(PAGE, on_click(writes_and_asks));
    app.respond("/orders", 201, "{}");
    let (completed, failure) = attention(app.try_record([click(button("Publish"))]).outcome);
    assert_eq!(completed, 1);
    assert_matches(failure.message, "do not repeat it");
    assert_eq!(app.take_requests(), ["GET /", "POST /orders"]);
}
