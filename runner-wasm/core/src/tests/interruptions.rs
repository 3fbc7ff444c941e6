//! Optional steps, and the banners and dialogs that a project dismisses.

use cuecast_protocol::{
    AgentAction, Check, CommandOutcome, Dismissal, FailureKind, Interruption, Step, StepStatus, Template,
    WarningKind,
};

use super::app::{App, Run, attention};
use super::markup::{assert_matches, handlers_of, says};
use super::steps::*;
use crate::fake::FakePage;

fn optional(step: Step) -> Step {
    Step { optional: true, ..step }
}

fn statuses(run: &Run) -> Vec<StepStatus> {
    run.steps.iter().map(|step| step.status).collect()
}

#[test]
fn an_optional_step_is_skipped_soon_and_is_never_healed() {
    let pay = says("Pay", "");
    let app = App::showing(&format!("{}{pay}", says("Close tour", "id=tour")));
    let steps = app.record([optional(click(button("Close tour"))), click(button("Pay"))]);
    app.replay(&steps).assert_passed();
    app.assert_saw(&["Close tour", "Pay"]);

    app.show(&format!("{}{pay}", says("Close the tour", "id=tour")));
    assert_eq!(app.replay(&[Step { optional: false, ..steps[0].clone() }]).healed(), 1);
    let run = app.replay(&steps);
    run.assert_passed();
    app.assert_saw(&["Pay"]);
    assert_eq!(statuses(&run), [StepStatus::Skipped, StepStatus::Passed]);
    assert!(run.steps[0].duration_ms < 1_000, "{}", run.steps[0].duration_ms);
    assert_matches(run.steps[0].skip_reason.as_ref().unwrap(), r#""Close tour" was not there"#);
}

#[test]
fn an_optional_step_waits_for_a_request_that_may_bring_its_element() {
    let (open, later) = (says("Open", "id=open"), says("Later", ""));
    let app = App::showing(&format!("{open}{later}"));
    let steps = app.record([click(button("Open")), optional(click(button("Later")))]);
    app.respond("/tips", 200, "{}");
    app.delay("/tips", 1_500);
    app.serve("/", &open, move |page| {
        let later = later.clone();
        page.once("click", "#open", |page| {
            page.after(200, |page| {
                page.fetch("GET", "/tips", move |page, _| {
                    page.append("body", &later);
                    handlers_of(&later)(page);
                })
            })
        });
    });
    app.replay(&steps).assert_passed();
    app.assert_saw(&["Later"]);
}

#[test]
fn an_element_that_is_covered_or_has_a_twin_is_not_absent() {
    let app = App::showing("");
    let reply = app.try_record([optional(briefly(click(button("Close"))))]);
    let CommandOutcome::Ok { warnings, .. } = &reply.outcome else { panic!("{:?}", reply.outcome) };
    assert_matches(&warnings[0], "^Step 1 was recorded without being carried out");

    app.show(&says("Close", ""));
    app.replay(&reply.steps).assert_passed();
    app.assert_saw(&["Close"]);
    app.show(&says("Close", "").repeat(2));
    assert_eq!(app.replay(&reply.steps).failure().kind, FailureKind::Ambiguous);
    app.serve("/", &says("Close", ""), |page| page.cover("Offer"));
    assert_eq!(app.replay(&reply.steps).failure().kind, FailureKind::NotActionable);
}

#[test]
fn a_credential_is_not_recorded_without_its_field() {
    let app = App::showing("<p>Welcome");
    for (field, sensitive) in [("Password", false), ("Voucher", true)] {
        let action = AgentAction {
            step: optional(briefly(fill(label(field), "fig-Harbour-12"))),
            sensitive,
            call: None,
        };
        let reply = app.with_agent(async |agent, _| agent.act(&[action]).await);
        assert!(reply.steps.is_empty());
        assert_eq!(attention(reply.outcome).1.kind, FailureKind::NotFound);
    }
}

#[test]
fn a_skipped_step_leaves_no_step_to_act_on_the_wrong_page() {
    let (next, delete) = ("<button id=next>Continue</button>", says("Delete", ""));
    let app = App::new(next, |page| page.on("click", "#next", |page| page.go_to("/drafts")));
    app.serve("/drafts", &delete, handlers_of(&delete));
    let steps = app.record([optional(click(button("Continue"))), briefly(click(button("Delete")))]);
    let with_added_step = [steps[0].clone(), briefly(click(button("Delete"))), steps[1].clone()];

    app.show(&delete);
    for steps in [&steps[..], &with_added_step[..]] {
        let run = app.replay(steps);
        assert_eq!((run.failed_step(), run.failure().kind), (Some(2), FailureKind::Navigation));
        assert_matches(run.message(), "step 1, which led there, was skipped");
        assert_matches(run.message(), "/drafts");
        app.assert_saw(&[]);
    }

    // The page in between no longer shows, and the one after it has a button of the same name.
    let both = format!("{}{delete}", says("Continue", "id=next"));
    app.serve("/", &both, |page| page.push_state("/drafts"));
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(statuses(&run), [StepStatus::Skipped, StepStatus::Passed]);
}

const SHOP: &str =
    r#"<button id=save onclick="saw('Save')">Save</button><button onclick="saw('Pay')">Pay</button>"#;

fn shop() -> App {
    let mut app = App::showing(SHOP);
    let rule = Interruption { text: "system NOTICE".into(), click: Dismissal::Name("OK".into()) };
    app.settings.interruptions = vec![rule];
    app
}

/// Covers the page with a dialog, whose button runs `on_ok`.
fn interrupt(page: &FakePage, html: &str, on_ok: impl FnOnce(&FakePage) + 'static) {
    let place = "at='0 0' style='position: fixed; width: 1280px; height: 720px'";
    page.append("body", &format!("<div id=notice role=dialog {place}>{html}<button id=ok>OK</button></div>"));
    page.once("click", "#ok", |page| {
        page.saw("OK");
        on_ok(page);
    });
}

fn close(page: &FakePage) {
    page.remove("#notice");
}

fn serve_interrupted(app: &App, html: &'static str, on_ok: fn(&FakePage)) {
    app.serve("/", SHOP, move |page| {
        handlers_of(SHOP)(page);
        interrupt(page, html, on_ok);
    });
}

const NOTICE: &str = "<h2>System notice</h2>";

#[test]
fn an_interruption_is_dismissed_reported_and_kept_out_of_the_recording() {
    let app = shop();
    app.respond("/seen", 200, "{}");
    serve_interrupted(&app, NOTICE, |page| page.fetch("POST", "/seen", |page, _| close(page)));
    let reply = app.try_record([click(button("Save")), click(button("Pay"))]);
    let CommandOutcome::Ok { warnings, .. } = &reply.outcome else { panic!("{:?}", reply.outcome) };
    assert_matches(&warnings[0], r#"was in the way, so the button "OK""#);
    app.assert_saw(&["OK", "Save", "Pay"]);
    assert!(!serde_json::to_string(&(&reply.steps, &reply.opening)).unwrap().contains("/seen"));

    let run = app.replay(&reply.steps);
    run.assert_passed();
    app.assert_saw(&["OK", "Save", "Pay"]);
    let kinds: Vec<_> = run.steps[0].warnings.iter().map(|warning| warning.kind).collect();
    assert_eq!(kinds, [WarningKind::Interruption]);

    app.show(SHOP);
    let run = app.replay(&reply.steps);
    run.assert_passed();
    assert!(run.steps.iter().all(|step| step.warnings.is_empty()));
}

#[test]
fn one_that_opens_between_aiming_and_clicking_is_dismissed_too() {
    let app = shop();
    let steps = app.record([click(button("Save"))]);
    app.serve("/", SHOP, |page| {
        handlers_of(SHOP)(page);
        page.once("pointerover", "#save", |page| interrupt(page, NOTICE, close));
    });
    app.replay(&steps).assert_passed();
    app.assert_saw(&["OK", "Save"]);
}

#[test]
fn another_dialog_an_error_or_what_the_case_checks_is_left_alone() {
    let app = shop();
    let save = app.record([briefly(click(button("Save")))]).remove(0);
    let lacks = assert_that(None, Check::TextLacks(Template::new("Trial ends")));
    let cases = [
        ("<h2>Delete every order?</h2>", vec![], "covered by"),
        ("<h2>System notice</h2><button>OK</button>", vec![], "several elements fit"),
        ("<h2>System notice</h2><p>Trial ends today</p>", vec![lacks], "is about it"),
        (NOTICE, vec![assert_that(Some(role("dialog", "")), Check::Hidden)], "is about it"),
    ];
    for (html, checks, reason) in cases {
        serve_interrupted(&app, html, close);
        let run = app.replay(&[vec![save.clone()], checks].concat());
        assert_eq!(run.failure().kind, FailureKind::NotActionable, "{html}");
        assert_matches(run.log(), reason);
        app.assert_saw(&[]);
    }

    app.show(SHOP);
    let steps = app.record([click(button("Save")), briefly(click(button("Pay")))]);
    app.serve("/", SHOP, |page| {
        let error = "<h2>System notice</h2><p role=alert class=error>Saving failed</p>";
        page.once("click", "#save", move |page| interrupt(page, error, close));
    });
    assert_eq!(app.replay(&steps).failed_step(), Some(1));
    app.assert_saw(&[]);
    let run = app.replay(&[Step { ignore_outcome: true, ..steps[0].clone() }, steps[1].clone()]);
    assert_matches(run.log(), "it shows an error");
    app.assert_saw(&[]);
}

#[test]
fn a_dismissal_that_does_nothing_fails_or_leaves_the_page_stops_the_step() {
    let app = shop();
    let steps = app.record([briefly(click(button("Save")))]);
    app.serve("/terms", SHOP, handlers_of(SHOP));
    app.respond("/seen", 500, "{}");
    let endings: [(fn(&FakePage), _); 3] = [
        (|page| page.on("click", "#ok", |page| page.saw("again")), FailureKind::NotActionable),
        (|page| page.fetch("POST", "/seen", |page, _| close(page)), FailureKind::Regression),
        (|page| page.go_to("/terms"), FailureKind::Navigation),
    ];
    for (on_ok, kind) in endings {
        serve_interrupted(&app, NOTICE, on_ok);
        assert_eq!(app.replay(&steps).failure().kind, kind);
        app.assert_saw(&["OK"]);
    }
}

#[test]
fn a_case_is_interrupted_only_so_often() {
    let app = shop();
    let save = app.record([briefly(click(button("Save")))]).remove(0);
    app.serve("/", SHOP, |page| page.on("click", "#save", |page| interrupt(page, NOTICE, close)));
    let run = app.replay(&vec![save; Interruption::MAX_PER_CASE + 2]);
    assert_eq!(run.failed_step(), Some(Interruption::MAX_PER_CASE as u32 + 2));
    assert_eq!(app.take_seen().len(), Interruption::MAX_PER_CASE);
}
