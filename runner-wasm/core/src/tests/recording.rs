//! What an agent is told when an action cannot be recorded, or will not replay, what its actions caused, and how it
//! goes on.

use cuecast_protocol::{Caused, Check, CommandOutcome, FailureKind, SnapshotRequest, Step, Template};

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

#[track_caller]
fn caused(outcome: CommandOutcome) -> Caused {
    let CommandOutcome::Ok { caused: Some(caused), .. } = outcome else { panic!("{outcome:?}") };
    *caused
}

#[test]
fn an_agent_is_told_what_appeared_and_what_went_and_can_use_the_refs() {
    let app = App::new("<h1>Invoices</h1><button id=void>Void</button><div id=layer></div>", |page| {
        page.on("click", "#void", |page| {
            page.set_html("#layer", "<div role=dialog aria-label=Sure><button id=yes>Yes</button></div>")
        });
        page.on("click", "#yes", |page| {
            page.saw("voided");
            page.set_html("#layer", "");
        });
    });
    let reply = app.with_agent(async |agent, _| {
        let opened = caused(agent.act(&actions([click(button("Void"))])).await);
        assert_matches(&opened.appeared, r#"^dialog "Sure" \S+\n button "Yes" \S+$"#);
        let (_, yes) = opened.appeared.trim_end_matches(']').rsplit_once('[').unwrap();
        agent.act(&actions([click(by_ref(yes))])).await
    });
    let closed = caused(reply.outcome);
    assert_eq!((closed.appeared.as_str(), closed.url.as_str()), ("", "https://app.test/"));
    assert_eq!(closed.gone, [r#"dialog "Sure""#]);
    app.assert_saw(&["voided"]);
}

#[test]
fn what_actions_caused_has_their_failed_requests_and_no_secret() {
    let html = "<label>Password <input type=password></label><button>Save</button><p id=echo></p>";
    let app = App::new(html, |page| {
        page.on("click", "button", |page| {
            page.set_html("#echo", &format!("Refused {}", page.value("input")));
            page.fetch("POST", "/save", |_, _| {});
        });
    });
    app.respond("/save", 500, "");
    let reply = app.try_record([fill(label("Password"), "quince-Lantern-47"), click(button("Save"))]);
    let caused = caused(reply.outcome);
    assert_matches(&caused.appeared, "Refused ••••••");
    assert_eq!(caused.failed_requests, ["POST /save 500"]);
    assert!(!format!("{caused:?}").contains("quince"));
}

#[test]
fn the_first_snapshot_waits_for_the_app_or_says_that_it_is_loading() {
    for (delay, is_late) in [(4_000, false), (20_000, true)] {
        let app = App::new("<div id=root></div>", move |page| {
            page.after(delay, |page| page.set_html("#root", "<button>Open</button>"))
        });
        let reply = app.with_agent(async |agent, first| {
            assert_eq!((first.loading, first.outline.is_empty()), (is_late, is_late));
            agent.look(&SnapshotRequest { wait_ms: Some(30_000), ..Default::default() }).await
        });
        let CommandOutcome::Ok { snapshot: Some(last), .. } = reply.outcome else { panic!("{reply:?}") };
        assert!(!last.loading && last.outline.contains("Open"), "{last:?}");
    }
}

#[test]
fn a_snapshot_waits_for_a_target_and_says_when_that_never_came() {
    let app = App::new("<p>Report</p>", |page| page.after(6_000, |page| page.set_html("p", "Ready")));
    let awaiting = |words| SnapshotRequest { wait_for: Some(Box::new(text(words))), ..Default::default() };
    let reply = app.with_agent(async |agent, _| {
        assert_matches(format!("{:?}", agent.look(&awaiting("Ready")).await), "^Ok.*Ready");
        agent.look(&awaiting("Sent")).await
    });
    assert_eq!(attention(reply.outcome).1.kind, FailureKind::NotFound);
}

#[test]
fn a_recording_goes_on_from_replayed_steps_and_gives_only_its_own() {
    let app = App::showing(INVOICES);
    let void = |id| click(in_row(id, button("Void")));
    let first: Vec<Step> = app.record([void("INV-7")]);
    app.take_seen();
    let reply =
        app.with_agent_after(Some(&first), async |agent, _| agent.act(&actions([void("INV-8")])).await);
    app.assert_saw(&["INV-7", "INV-8"]);
    assert_eq!((reply.first_step, reply.steps.len()), (0, 1));
    assert!(reply.steps[0].effects.outcome.is_some());
    app.replay(&[first.clone(), reply.steps].concat()).assert_passed();
    app.assert_saw(&["INV-7", "INV-8"]);

    app.show("<p>No invoices</p>");
    let reply = app.with_agent_after(Some(&first), async |_, _| panic!("the replay passed"));
    let CommandOutcome::ReplayFailed { step: Some(1), failure } = reply.outcome else { panic!("{reply:?}") };
    assert_matches(failure.diagnostics.unwrap().snapshot.concat(), "No invoices");
}
