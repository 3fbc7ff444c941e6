//! What an agent is told when an action cannot be recorded, or will not replay, and how it goes on.

use cuecast_protocol::{Check, CommandOutcome, FailureKind, Template};

use super::app::{App, attention};
use super::markup::{assert_matches, handlers_of};
use super::steps::*;

const INVOICES: &str = r#"<table><tr><td>INV-7<td><button onclick="saw('INV-7')">Void</button>
    <tr><td>INV-8<td><button onclick="saw('INV-8')">Void</button></table>"#;

#[test]
fn an_ambiguous_target_needs_attention_and_the_recording_goes_on_with_a_candidate() {
    let app = App::showing(INVOICES);
    let reply = app.with_agent(async |agent, _| {
        let shown = assert_that(None, Check::TextContains(Template::new("INV-7")));
        let outcome =
            agent.act(&actions([shown, briefly(click(button("Void"))), click(text("INV-8"))])).await;
        let CommandOutcome::NeedsAttention { completed: 1, failure, snapshot: Some(snapshot) } = outcome
        else {
            panic!("{outcome:?}")
        };
        assert_eq!(
            failure.message.to_string(),
            r#"Waited 1.5 s for the button "Void", but 2 elements match."#
        );
        assert_matches(snapshot.outline, "INV-8");
        app.assert_saw(&[]);
        agent.act(&actions([click(by_ref(failure.candidates[1].reference.as_ref().unwrap()))])).await
    });
    assert!(matches!(reply.outcome, CommandOutcome::Ok { .. }), "{:?}", reply.outcome);
    app.assert_saw(&["INV-8"]);
    app.replay(&reply.steps).assert_passed();
    app.assert_saw(&["INV-8"]);
}

#[test]
fn a_ref_from_an_earlier_page_finds_nothing_on_the_next() {
    let app = App::showing(INVOICES);
    let reply = app.with_agent(async |agent, snapshot| {
        let old = regex_lite::Regex::new(r"f\d+e\d+").unwrap().find_iter(&snapshot.outline).last().unwrap();
        agent.act(&actions([navigate("/?again"), click(by_ref(old.as_str()))])).await
    });
    assert_matches(attention(reply.outcome).1.message, "is gone or hidden");
    app.assert_saw(&[]);
}

#[test]
fn an_agent_is_told_when_only_order_could_find_a_record_again() {
    let app = App::showing(&format!(
        "<ul>{}</ul>",
        "<li><canvas height=20></canvas><button>Remove</button>".repeat(2)
    ));
    let outcome = app.try_record([click(css("li:nth-child(2) button"))]).outcome;
    let CommandOutcome::Ok { warnings, .. } = outcome else { panic!("{outcome:?}") };
    assert_matches(&warnings[0], "^Step 1 will stop at replay: .* is one of several alike");
}

#[test]
fn a_page_on_an_origin_that_is_not_allowed_is_neither_read_nor_acted_on() {
    let away = r#"Private<button onclick="saw('order')">Order</button>"#;
    let app = App::showing("<a href='https://unlisted.test/away'>Away</a>");
    app.serve("/away", away, handlers_of(away));
    let reply = app.with_agent(async |agent, _| {
        let left = agent.act(&actions([click(role("link", "Away"))])).await;
        let stuck = agent.act(&actions([click(button("Order"))])).await;
        assert!(!format!("{left:?} {stuck:?}").contains("Private"));
        let (completed, failure) = attention(left);
        assert_eq!(completed, 1);
        assert_matches(failure.message, "not one of the project's allowed origins");
        assert_eq!(attention(stuck).1.kind, FailureKind::NotAllowed);
        agent.act(&actions([navigate("/")])).await
    });
    assert!(matches!(reply.outcome, CommandOutcome::Ok { .. }), "{:?}", reply.outcome);
    app.assert_saw(&[]);
}

#[test]
fn links_that_differ_only_in_a_business_code_are_told_apart() {
    let link = |code| {
        format!(r#"<a href="/order?code=ORD-20270107-{code}" onclick="saw('{code}')"><img alt=Open></a> "#)
    };
    let app = App::showing(&(link("0001") + &link("0002")));
    app.respond("/order", 200, "Order");
    let steps = app.record([click(css(r#"a[href$="0001"]"#))]);
    app.show(&(link("0002") + &link("0001")));
    app.replay(&steps).assert_passed();
    app.assert_saw(&["0001"]);
}
