//! A step waits for its element, and says what it found when the wait runs out.

use cuecast_protocol::FailureKind;

use super::app::App;
use super::markup::{assert_matches, handlers_of, says};
use super::steps::*;
use crate::fake::FakePage;

#[test]
fn a_button_that_is_drawn_anew_all_the_time_is_clicked_once() {
    fn draw(page: &FakePage) {
        if !page.exists("[data-pressed]") {
            page.set_html("#bar", "<button>Refresh</button>");
            page.after(300, draw);
        }
    }
    let app = App::new("<div id=bar></div>", |page| {
        page.after(300, draw);
        page.on("pointerdown", "#bar", |page| page.set_attribute("#bar", "data-pressed", ""));
        page.on("pointerdown", "button", |page| page.saw("pressed"));
    });
    let steps = app.record([click(button("Refresh"))]);
    app.assert_saw(&["pressed"]);
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(run.healed(), 0);
    app.assert_saw(&["pressed"]);
}

#[test]
fn a_failure_names_what_covers_the_element() {
    let app = App::showing(&says("Pay", ""));
    let steps = app.record([briefly(click(button("Pay")))]);
    app.assert_saw(&["Pay"]);
    app.serve("/", &says("Pay", ""), |page| {
        page.cover("Cookies");
        page.on("click", "body", |page| page.saw("a click"));
    });
    let run = app.replay(&steps);
    assert_eq!((run.failure().kind, run.healed()), (FailureKind::NotActionable, 0));
    assert_matches(run.message(), r#"^Waited 1.5 s for the button "Pay", but it is covered by .*"Cookies""#);
    app.assert_saw(&[]);
}

#[test]
fn a_failure_says_that_the_element_is_disabled() {
    let app = App::showing("<button>Pay</button>");
    let steps = app.record([briefly(click(button("Pay")))]);
    app.show("<button disabled>Pay</button>");
    let run = app.replay(&steps);
    assert_eq!(run.message(), r#"Waited 1.5 s for the button "Pay", but it is disabled."#);
    assert_eq!(run.healed(), 0);
}

#[test]
fn when_a_step_no_longer_leads_anywhere_the_look_alike_on_its_page_is_left_alone() {
    let old = r#"<button id=go>Go on</button><button onclick="saw('old page')">Accept</button>"#;
    let new = r#"<button onclick="saw('new page')">Accept</button>"#;
    let app = App::new(old, move |page| {
        handlers_of(old)(page);
        page.on("click", "#go", |page| page.go_to("/next"));
    });
    app.serve("/next", new, handlers_of(new));
    let steps = app.record([click(button("Go on")), click(button("Accept"))]);
    app.assert_saw(&["new page"]);
    app.show(old);
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), run.healed()), (Some(2), 0));
    app.assert_saw(&[]);
}
