use cuecast_protocol::{Effects, StepContext, StepOutcome};
use url::Url;

use super::*;
use crate::oracle::purpose::Request;
use crate::urls::path_pattern;

/// `line` is a method, a path and perhaps a body.
fn held(line: &str) -> Held {
    let parts: Vec<_> = line.splitn(3, ' ').collect();
    let url = Url::parse("http://shop.example/").unwrap().join(parts[1]).unwrap();
    let request = Request::new(parts[0], &url, parts.get(2).unwrap_or(&""));
    let (purpose, choices) = (request.purpose(false), request.choices());
    let outcome = RequestOutcome {
        method: parts[0].into(),
        path: path_pattern(url.as_str()).unwrap(),
        operation: request.operation(),
        choices: choices.iter().map(Choice::digest).collect(),
        role: purpose.role,
        ..RequestOutcome::default()
    };
    let shown = format!("{} {}", parts[0], url.path());
    Held {
        page: "http://shop.example/t/wmtrxa".into(),
        is_immediate: false,
        outcome,
        shown,
        choices,
        identity: request.identity(),
        may_be_analytics: purpose.may_be_analytics,
    }
}

/// A click for each list of requests.
fn case(steps: &[&[&str]]) -> Vec<Step> {
    let step = |requests: &&[&str]| {
        let outcome = StepOutcome {
            requests: requests.iter().map(|line| held(line).outcome).collect(),
            ..Default::default()
        };
        let effects = Effects { outcome: Some(Box::new(outcome)), ..Effects::default() };
        let context = StepContext { url: "http://shop.example/t/kqzvbn".into(), ..Default::default() };
        Step { effects, context, ..Action::Click { target: Target::Locator(Box::default()) }.into() }
    };
    steps.iter().map(step).collect()
}

fn on_trial(steps: &[Step]) -> RequestHold {
    let mut hold = RequestHold::new(&Effects::default(), steps, 0, "button".into()).unwrap();
    hold.add_repair(0, Change::OnTrial);
    hold
}

#[test]
fn a_write_is_sent_only_if_it_is_the_recorded_one_but_for_its_ids_and_data() {
    for (recorded, sent, is_same) in [
        ("POST /t/7/close", "POST /t/8/close", true),
        (r#"POST /t {"id":7,"note":"a"}"#, r#"POST /t {"id":8,"note":"b","new":1}"#, true),
        ("POST /t/7/close", "POST /t/7/purge", false),
        ("POST /t/7", "DELETE /t/7", false),
        ("POST /t/kqzvbn/close", "POST /t/wmtrxa/close", true),
        ("PUT /t/7/status/2", "PUT /t/8/status/5", false),
        (r#"PATCH /t/7 {"assignee":3}"#, r#"PATCH /t/7 {"priority":3}"#, false),
        (r#"PATCH /t/7 {"status_id":3}"#, r#"PATCH /t/7 {"status_id":6}"#, false),
        ("POST /t/7/close {}", r#"POST /t/7/close {"purge":true}"#, false),
        (
            r#"POST /gql {"operationName":"Act","query":"mutation Act($id: ID) { result: close(id: $id) { id } }"}"#,
            r#"POST /gql {"operationName":"Act","query":"mutation Act($id: ID) { result: purge(id: $id) { id } }"}"#,
            false,
        ),
        ("POST /t/7/close", "GET /t/7/purge", false),
        (r#"POST /api {"action":"close"}"#, r#"POST /api {"action":"purge"}"#, false),
        (r#"POST /api {"action":"办结"}"#, r#"POST /api {"action":"作废"}"#, false),
        (
            r#"POST /gql {"query":"mutation { close(id: 7) }"}"#,
            r#"POST /gql {"query":"mutation { purge(id: 7) }"}"#,
            false,
        ),
        (r#"PATCH /t/7 {"ticket":{"status":2}}"#, r#"PATCH /t/7 {"ticket":{"status":3}}"#, false),
        (r#"PATCH /t/7 {"isPublic":false}"#, r#"PATCH /t/7 {"isPublic":true}"#, false),
        ("POST /t/7 name=a&_save=Save", "POST /t/7 name=a&_save=Keep", true),
        ("POST /t/7 name=a&_save=Save", "POST /t/7 name=a&_saveasnew=Keep", false),
        ("POST /t/7 _method=patch", "POST /t/7 _method=delete", false),
    ] {
        let mut hold = on_trial(&case(&[&[recorded]]));
        assert_eq!(hold.admits(0, &held(sent)), is_same, "{sent}");
        assert_eq!(
            hold.ruling(Some(0)),
            Some(if is_same { Ruling::Proved } else { Ruling::Refuted }),
            "{sent}"
        );
    }
}

#[test]
fn the_write_of_a_later_step_may_not_come_early() {
    let mut hold =
        RequestHold::new(&Effects::default(), &case(&[&[], &["POST /orders"]]), 0, "button".into()).unwrap();
    assert!(!hold.admits(0, &held("POST /orders")));
    assert!(hold.refusal.unwrap().to_string().contains("sent nothing until POST /orders in step 2"));
}

#[test]
fn a_button_on_trial_may_retry_but_not_write_for_more_records() {
    let mut hold = on_trial(&case(&[&["POST /t/7/close"]]));
    assert!(hold.admits(0, &held("POST /t/7/close")) && hold.admits(0, &held("POST /t/7/close")));
    assert!(hold.admits(0, &held("GET /t/7/history")));
    assert!(!hold.admits(0, &held("POST /t/8/close")));
}

#[test]
fn after_a_refusal_not_even_the_recorded_write_is_sent() {
    let mut hold = on_trial(&case(&[&["POST /t/7/close"]]));
    assert!(!hold.admits(0, &held("POST /t/7/purge")) && !hold.admits(0, &held("POST /t/7/close")));
}

#[test]
fn an_ordinary_repair_is_free_once_its_write_is_sent_and_may_not_write_where_the_recording_did_not() {
    let mut hold =
        RequestHold::new(&Effects::default(), &case(&[&["POST /t/7/close"]]), 0, "button".into()).unwrap();
    assert!(
        ["GET /new", "POST /t/7/close", "POST /t/7/audit"].iter().all(|line| hold.admits(0, &held(line)))
    );
    let mut hold = RequestHold::new(&Effects::default(), &case(&[&[]]), 0, "button".into()).unwrap();
    assert!(!hold.admits(0, &held("POST /t/7/purge")));
}

#[test]
fn new_analytics_is_dropped_and_refutes_nothing() {
    let mut hold = on_trial(&case(&[&["POST /t/7/close"]]));
    assert!(!hold.admits(0, &held("POST /g/collect")) && !hold.admits(0, &held("POST /api/events {}")));
    assert_eq!(hold.ruling(Some(0)), Some(Ruling::Unproved));
}

#[test]
fn only_a_write_that_the_step_sends_or_leads_to_can_prove_it() {
    assert!(can_prove(&case(&[&["POST /t"]]), 0, None));
    assert!(!can_prove(&case(&[&["POST /t"]]), 0, Some(Bypass::Open)));
    assert!(!can_prove(&case(&[&["GET /t"]]), 0, None));
    let mut steps = case(&[&[], &["POST /t"]]);
    assert!(!can_prove(&steps, 0, None));
    steps[0].effects.navigates = true;
    assert!(can_prove(&steps, 0, None));
    steps[0].effects.outcome = None;
    assert!(
        !can_prove(&steps, 0, None)
            && RequestHold::new(&Effects::default(), &steps, 0, "button".into()).is_none()
    );
}

#[test]
fn a_repair_by_words_may_renew_its_session_and_may_not_do_more_in_the_same_click() {
    let mut hold =
        RequestHold::new(&Effects::default(), &case(&[&["POST /v1/t/7/close"]]), 0, "button".into()).unwrap();
    assert!(hold.admits(0, &held("POST /oauth/token")) && hold.admits(0, &held("POST /v2/t/7/close")));
    assert!(!hold.admits(0, &Held { is_immediate: true, ..held("POST /v2/t/7/purge") }));
}

#[test]
fn a_get_may_not_stand_for_the_recorded_one() {
    let mut hold =
        RequestHold::new(&Effects::default(), &case(&[&["GET /t/7/close"]]), 0, "link".into()).unwrap();
    assert!(hold.admits(0, &held("GET /menu")) && !hold.admits(0, &held("GET /t/7/purge")));
}

#[test]
fn a_trial_needs_every_recorded_write() {
    let mut hold = on_trial(&case(&[&["POST /audit/add", "POST /t/7/close"]]));
    assert!(hold.admits(0, &held("POST /audit/add")));
    assert_eq!(hold.ruling(Some(0)), Some(Ruling::Unproved));
}

#[test]
fn a_link_that_keeps_its_name_may_become_a_form_with_the_same_path() {
    for (change, recorded, sent, is_admitted) in [
        (Change::SameName, "GET /logout/", "POST /logout/", true),
        (Change::Renamed, "GET /logout/", "POST /logout/", false),
        (Change::SameName, "GET /t/7", "POST /t/7", false),
    ] {
        let mut hold =
            RequestHold::new(&Effects::default(), &case(&[&[recorded]]), 0, "button".into()).unwrap();
        hold.add_repair(0, change);
        assert_eq!(hold.admits(0, &held(sent)), is_admitted, "{change:?} {sent}");
    }
}
