//! Assertions and variables.

use std::cell::RefCell;
use std::rc::Rc;

use cuecast_protocol::{Action, Check, CommandOutcome, FailureKind, Query, Step, Target, Template};

use super::app::App;
use super::markup::handlers_of;
use super::steps::*;

#[test]
fn every_check_fails_while_it_does_not_hold_and_says_what_it_found() {
    let app = App::showing(
        "<h1 style='text-transform: uppercase'>Backup</h1><p role=status>Working</p><progress></progress><ul></ul>
         <input aria-label=Size><input type=checkbox aria-label=Kept><button disabled>Download</button>
         <p hidden>✓ Verified</p>",
    );
    let (status, working) = (|| Some(role("status", "")), Some(r#"it reads "Working"."#));
    let checks: [(Option<Query>, Check, Option<&str>); 12] = [
        (status(), Check::TextLacks(Template::new("Working")), working),
        (status(), Check::TextEquals(Template::new("Finished in 12 s")), working),
        (status(), Check::TextMatches(Template::new(r"^Finished in \d+ s$")), working),
        (None, Check::TextContains(Template::new("BACKUP")), None),
        (Some(role("heading", "")), Check::TextContains(Template::new("Backup")), None),
        (Some(role("progressbar", "")), Check::Hidden, Some("1 is visible.")),
        (Some(role("listitem", "")), Check::Count(2), Some("0 are visible.")),
        (Some(label("Size")), Check::Value(Template::new("4 MB")), Some(r#"it holds ""."#)),
        (Some(label("Kept")), Check::Checked(true), Some("it is unchecked.")),
        (Some(button("Download")), Check::Enabled(true), Some("it is disabled.")),
        (Some(text("✓ Verified")), Check::Visible, Some("nothing visible matches.")),
        (None, Check::Url(Template::new("/done")), Some(r#"it is at "https://app.test/"."#)),
    ];
    for (target, check, finding) in checks {
        let message = match app.try_record([briefly(assert_that(target, check))]).outcome {
            CommandOutcome::NeedsAttention { failure, .. } => Some(failure.message.to_string()),
            _ => None,
        };
        assert_eq!(message.as_deref().map(|message| message.rsplit(", but ").next().unwrap()), finding);
    }
}

#[test]
fn an_asserted_element_is_found_by_what_it_is_not_by_the_value_that_is_expected() {
    let balances = |mine: u8, theirs: u8| {
        format!(
            "<table><tr><th>Account<th>Balance<tr><td>Savings<td id=c{mine}>{mine}<tr><td>Current<td>{theirs}</table>"
        )
    };
    let app = App::showing(&balances(120, 75));
    let steps = app.record([assert_that(Some(css("#c120")), Check::TextContains(Template::new("120")))]);
    app.show(&balances(75, 120));
    let run = app.replay(&steps);
    assert_eq!((run.failure().kind, run.healed()), (FailureKind::Assertion, 0));
    assert_eq!(run.expected_and_actual(), ("120".into(), "75".into()));
}

#[test]
fn a_captured_text_is_used_in_later_steps_and_braces_can_stay_literal() {
    let app = App::showing("");
    let serve_ticket = |number: u8| {
        let html = format!(
            "<p role=status>Ticket T-{number} is open</p><input aria-label=Reply><button>Send</button>"
        );
        app.serve("/", &html, |page| page.on("click", "button", |page| page.saw(page.value("input"))));
        app.serve(&format!("/tickets/{number}"), "<p>Thread", move |page| page.saw(format!("page {number}")));
    };
    let (target, pattern) = (Some(Target::Query(role("status", ""))), Some(r"T-(\d+)".into()));
    serve_ticket(31);
    let steps = app.record([
        Step::from(Action::Capture { target, variable: "编号".into(), pattern }),
        fill(label("Reply"), "{{{{name}} {{编号}}"),
        click(button("Send")),
        navigate("/tickets/{{编号}}"),
    ]);
    app.assert_saw(&["{{name}} 31", "page 31"]);
    serve_ticket(58);
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(run.healed(), 0);
    app.assert_saw(&["{{name}} 58", "page 58"]);
}

#[test]
fn a_row_made_with_a_unique_value_is_found_again_under_the_next_one() {
    let names = Rc::new(RefCell::new(vec!["Sample".to_owned()]));
    let stored = names.clone();
    let app = App::new("<input aria-label=Name><button id=add>Add</button><div></div>", move |page| {
        let stored = stored.clone();
        page.on("click", "#add", move |page| {
            stored.borrow_mut().push(page.value("input"));
            let row =
                |name: &String| format!(r#"<tr><td>{name}<td><button onclick="saw('{name}')">Edit</button>"#);
            let rows: String = stored.borrow().iter().map(row).collect();
            page.set_html("div", &format!("<table>{rows}</table>"));
            handlers_of(&rows)(page);
        });
    });
    let team = "Team {{$unique}}";
    let steps =
        app.record([fill(label("Name"), team), click(button("Add")), click(in_row(team, button("Edit")))]);
    app.assert_saw(&[&names.borrow()[1]]);
    app.replay(&steps).assert_passed();
    app.assert_saw(&[&names.borrow()[2]]);
    assert_ne!(names.borrow()[1], names.borrow()[2]);
}

#[test]
fn a_number_is_matched_whole_but_is_not_absent_while_a_part_of_it_shows() {
    let app = App::showing("<table><tr><td>Order 123<td>188.50<tr><td>Order 12<td>100.00</table>");
    let row = |text: &str| Some(Query { has_text: Some(text.into()), ..role("row", "") });
    let checks = [
        (None, Check::TextContains(Template::new("188.50")), true),
        (None, Check::TextContains(Template::new("88.50")), false),
        (None, Check::TextLacks(Template::new("100")), false),
        (row("Order 12"), Check::Count(1), true),
        (row("Order 1"), Check::Visible, false),
        (row("100"), Check::Hidden, false),
    ];
    for (target, check, holds) in checks {
        let outcome = app.try_record([briefly(assert_that(target, check.clone()))]).outcome;
        assert_eq!(matches!(outcome, CommandOutcome::Ok { .. }), holds, "{check:?}");
    }
}
