//! Fields that do not simply take their text.

use cuecast_protocol::{FailureKind, Language};

use super::app::{App, attention};
use super::markup::{assert_matches, handlers_of};
use super::steps::*;
use crate::fake::FakePage;

#[test]
fn a_field_that_ignores_inserted_text_says_to_type_it_by_keys() {
    let app = App::new("<input aria-label=Code value=9>", |page| {
        page.on("beforeinput", "input", FakePage::prevent_default)
    });
    let (completed, failure) = attention(app.try_record([fill(label("Code"), "a7b")]).outcome);
    assert_eq!(completed, 0);
    assert_matches(failure.message, "did not keep it.*keys: true");
}

#[test]
fn emptying_an_empty_field_sends_no_key() {
    let app = App::new("<input aria-label=Tags>", |page| {
        page.on("keydown", "input", |page| page.saw("last tag removed"))
    });
    let steps = app.record([fill(label("Tags"), "")]);
    app.assert_saw(&[]);
    app.replay(&steps).assert_passed();
    app.assert_saw(&[]);
}

#[test]
fn a_field_that_the_page_draws_anew_must_still_hold_the_text() {
    let form = "<form><input aria-label=Town></form>";
    let redraws_with = |kept: &'static str| {
        move |page: &FakePage| {
            page.on("input", "form", move |page| {
                page.set_html("form", &format!("<input aria-label=Town value={kept}>"))
            })
        }
    };
    let app = App::new(form, redraws_with("Bern"));
    let steps = app.record([fill(label("Town"), "Bern")]);
    app.serve("/", form, redraws_with("Basel"));
    let run = app.replay(&steps);
    assert_eq!((run.failure().kind, run.expected_and_actual().1.as_str()), (FailureKind::Assertion, "Basel"));
}

#[test]
fn select_on_a_widget_is_recorded_as_the_two_clicks_that_a_person_makes() {
    let html = r#"<p>Teal</p><div role=combobox aria-label=Colour aria-controls=list>Choose</div>
        <ul id=list role=listbox hidden><li role=option onclick="saw('Red')">Red<li role=option onclick="saw('Teal')">Teal</ul>"#;
    let app = App::new(html, move |page| {
        handlers_of(html)(page);
        page.on("click", "[role=combobox]", |page| page.remove_attribute("#list", "hidden"));
    });
    let steps = app.record([select(label("Colour"), "Teal")]);
    app.assert_saw(&["Teal"]);
    assert_matches(steps[0].action.sentence(Language::English), r#"^Click the field "Colour""#);
    assert_matches(steps[1].action.sentence(Language::English), r#"^Click the option "Teal""#);
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(run.healed(), 0);
    app.assert_saw(&["Teal"]);
}

#[test]
fn a_password_cannot_be_recorded_as_single_presses() {
    let app = App::showing("<input aria-label=Password type=password>");
    let (_, failure) = attention(app.try_record([press(label("Password"), "k")]).outcome);
    assert_matches(failure.message, "Use a fill with keys: true");
    app.record([press(label("Password"), "Enter")]);
}
