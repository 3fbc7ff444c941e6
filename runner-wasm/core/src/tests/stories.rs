//! Short flows through forms, requests, dialogs and navigations.

use cuecast_protocol::{DialogAnswer, DialogKind, FailureKind, Step};

use super::app::App;
use super::steps::*;

#[test]
fn a_form_is_filled_in_and_sent_as_it_was_recorded() {
    let form = "<input id=name aria-label=Name value=old><label><input type=checkbox> Gift</label>
        <select aria-label=Size><option>Small<option>Large</select><p><button>Order</button>";
    let app = App::new(form, |page| {
        page.on("click", "button", |page| {
            let (is_gift, size) = (page.exists("[checked]"), page.value("[selected]"));
            page.saw(format!("{} {is_gift} {size}", page.value("#name")));
            page.fetch("POST", "/orders", |page, _| page.go_to("/thanks"));
        });
    });
    app.respond("/orders", 201, "{}");
    app.respond("/thanks", 200, "<h1>Thank you</h1>");
    let actions = [
        fill(label("Name"), "Ann"),
        check(label("Gift")),
        select(label("Size"), "Large"),
        click(button("Order")),
    ];
    let steps = app.record(actions);

    app.delay("/orders", 4_000);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["Ann true Large"]);
    assert_eq!(app.take_requests(), ["GET /", "POST /orders", "GET /thanks"]);

    app.respond("/orders", 500, "{}");
    assert_eq!(app.replay(&steps).failure().kind, FailureKind::Regression);
}

#[test]
fn a_question_gets_its_recorded_answer() {
    let app = App::new("<button>Archive</button>", |page| {
        page.on("click", "button", |page| {
            page.dialog(DialogKind::Confirm, "Sure?", |page, answer| page.saw(answer.is_some().to_string()));
        });
    });
    let dialog = Some(DialogAnswer { accept: true, text: None });
    let steps = app.record([Step { dialog, ..click(button("Archive")) }]);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["true"]);
}

#[test]
fn a_repaired_step_may_not_send_a_write_that_the_recording_did_not() {
    let posts = |path: &'static str| {
        move |page: &crate::fake::FakePage| {
            page.on("click", "button", move |page| page.fetch("POST", path, |_, _| {}))
        }
    };
    let app = App::new("<h1>Profile</h1><button id=save>Save</button>", posts("/profile"));
    app.respond("*", 200, "{}");
    let steps = app.record([click(button("Save"))]);

    app.serve("/", "<h1>Profile</h1><button id=save>Save changes</button>", posts("/erase"));
    assert_eq!(app.replay(&steps).failure().kind, FailureKind::NotFound);
    assert_eq!(app.take_requests(), ["GET /"]);

    app.serve("/", "<h1>Profile</h1><button id=save>Save changes</button>", posts("/profile"));
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_requests(), ["GET /", "POST /profile"]);
}

#[test]
fn an_empty_value_does_not_name_whichever_row_is_there() {
    let mut app = App::new("<table><tr><td>Fig<td><button>Delete</button></table>", |page| {
        page.on("click", "button", |page| page.saw("deleted"));
    });
    app.secrets = serde_json::from_value(
        serde_json::json!([{"name": "a", "value": "", "origins": [super::app::BASE_URL]}]),
    )
    .unwrap();
    let within = serde_json::json!({"selector": {"css": "tr"}, "has_text": "{{secret:a}}"});
    let query = serde_json::json!({"selector": {"css": "button"}, "within": within});
    let step: Step =
        serde_json::from_value(serde_json::json!({"action": "click", "target": {"query": query}})).unwrap();
    assert_eq!(app.replay(&[step]).failure().kind, FailureKind::InvalidStep);
    assert!(app.take_seen().is_empty());
}
