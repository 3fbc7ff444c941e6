//! After a repair the app's writes are held, and only the recorded one is sent.

use cuecast_protocol::Step;

use super::app::{App, Run};
use super::markup::assert_matches;
use super::steps::*;

/// A ticket whose button, by the given name, posts to `path`, or else opens a dialog that does.
fn serve_ticket(app: &App, name: &str, path: &'static str, asks_first: bool) {
    let html = format!(
        "<h1>Ticket 7</h1><div><a href=/list>List</a><button>{name}</button></div>
         <dialog aria-label=Sure?><button>Yes</button></dialog>"
    );
    app.serve("/", &html, move |page| {
        if asks_first {
            page.on("click", "div button", |page| page.set_attribute("dialog", "modal", ""));
        }
        page.on("click", if asks_first { "dialog button" } else { "div button" }, move |page| {
            page.fetch("POST", path, |_, _| {})
        });
    });
}

/// Records "Resolve", which closes the ticket, and replays on another button. Gives the writes that arrived then.
fn replay_changed(name: &str, path: &'static str, asks_first: bool) -> (Run, Vec<String>) {
    let app = App::showing("");
    app.respond("*", 200, "Done");
    serve_ticket(&app, "Resolve", "/tickets/7/close", asks_first);
    let confirmation: Option<Step> = asks_first.then(|| click(button("Yes")));
    let steps = app.record([click(button("Resolve"))].into_iter().chain(confirmation));
    serve_ticket(&app, name, path, asks_first);
    let run = app.replay(&steps);
    (run, app.take_requests().into_iter().filter(|request| request.starts_with("POST")).collect())
}

#[test]
fn another_request_is_stopped_and_its_repair_is_not_offered() {
    let (run, arrived) = replay_changed("Tidy away", "/tickets/7/purge", false);
    assert_eq!(
        run.message(),
        "The nearest button now sends POST /tickets/7/purge, not …/close. That request was not sent."
    );
    assert_eq!((run.failed_step(), run.healed(), arrived), (Some(1), 0, vec![]));
}

#[test]
fn a_button_that_opens_a_dialog_is_proved_by_the_write_that_the_dialog_sends() {
    let (run, arrived) = replay_changed("Wrap it up", "/tickets/7/close", true);
    run.assert_passed();
    assert_eq!((run.healed(), arrived), (1, vec!["POST /tickets/7/close".to_owned()]));
    assert_matches(&run.steps[0].repairs[0].reason, "proved by the same request$");
}

#[test]
fn the_hold_lasts_through_the_dialog() {
    let (run, arrived) = replay_changed("Tidy away", "/tickets/7/purge", true);
    assert_matches(run.message(), "^After the repair of step 1, this step sends POST /tickets/7/purge");
    assert_eq!((run.failed_step(), run.healed(), arrived), (Some(2), 0, vec![]));
}
