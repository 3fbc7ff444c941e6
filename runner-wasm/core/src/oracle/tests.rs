//! Whole steps: recorded from one script of events, and replayed from another.

use cuecast_elements::Handle;
use cuecast_protocol::{Action, Settings, Step, StepOutcome, Target, Template};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::notices::{Candidate, Field};
use super::*;
use crate::host::{Millis, NewRequest, Process, Reply, RequestKind, TabId, Timers};

/// Plays one step. Each line is `error TEXT`, `invalid LABEL`, `notice TEXT`, `throws TEXT`, or a request:
/// `[HOW] METHOD URL STATUS [BODY]`, where HOW is `page`, `timeout`, `chained` or `interval`, and STATUS may be
/// `drop`, `abort` or `hang`.
fn play(observer: &mut Observer, script: &str) {
    observer.begin_step();
    let mut candidates = Vec::new();
    for (number, line) in (1..).zip(script.split(';').map(str::trim).filter(|line| !line.is_empty())) {
        let (word, rest) = line.split_once(' ').unwrap();
        // A field stays the same element, and a notice is a new one each time.
        let handle = Handle(if word == "invalid" { number } else { script.len() as u32 * 100 + number });
        let notice = |mark: &str| Candidate { marks: vec![mark.into()], ..Candidate::alert(handle, rest) };
        match word {
            "error" => candidates.push(notice("error")),
            "throws" => observer.note_exception(Millis::from(number) * 100, "http://shop.test", rest),
            "notice" => candidates.push(notice("success")),
            "invalid" => {
                let field = Some(Field { handle, label: rest.into(), is_invalid: true });
                candidates.push(Candidate {
                    handle,
                    text: "Too short".into(),
                    field,
                    ..Candidate::default()
                });
            }
            _ if word.starts_with(char::is_lowercase) => request(observer, number.into(), word, rest),
            _ => request(observer, number.into(), "", line),
        }
    }
    observer.take_in(0, Some(vec![("page".into(), Look { candidates, page: None })]), Vec::new());
    observer.stop_listening();
}

fn request(observer: &mut Observer, number: Millis, how: &str, line: &str) {
    let (at, id, traffic) = (number * 100, number.to_string(), &mut observer.traffic);
    let parts: Vec<_> = line.splitn(4, ' ').collect();
    let url = url::Url::parse("http://shop.test").unwrap().join(parts[1]).unwrap();
    let timeouts = [("timeout", 1), ("chained", 1 + number as u8)].into_iter().find(|(name, _)| *name == how);
    let request = NewRequest {
        method: parts[0].into(),
        kind: if how == "page" { RequestKind::Document } else { RequestKind::Fetch },
        page: "http://shop.test/".into(),
        timers: Timers { timeouts: timeouts.map_or(0, |(_, count)| count), has_interval: how == "interval" },
        ..NewRequest::get(url.as_str())
    };
    traffic.started(at, TabId(1), &id, &request, number == 1 && how.is_empty());
    let Ok(status) = parts[2].parse() else {
        if parts[2] != "hang" {
            traffic.ended(at + 10, &id, (parts[2] == "drop").then_some("net::ERR_EMPTY_RESPONSE"));
        }
        return;
    };
    let (process, body) = (Process { tab: TabId(1), session: None }, parts.get(3).copied().unwrap_or("{}"));
    let media_type = if body.starts_with('<') { "text/html" } else { "application/json" }.into();
    traffic.answered(
        at + 10,
        &id,
        &Reply { is_from_service_worker: false, status, media_type, length: None, process, document: None },
    );
    traffic.ended(at + 10, &id, None);
    traffic.read(at + 10, &id, body);
}

fn observe(observer: &Observer, expected: &Expectation) -> Observation {
    let reader = Reader {
        admits: &|url| url.starts_with("http://shop.test"),
        redact: &|text| text.replace("fig-Harbour-12", "••••••"),
    };
    observer.observe(expected, reader, false, "http://shop.test".into())
}

/// Steps are separated by `|`.
fn record(script: &str) -> Vec<Step> {
    let mut observer = Observer::default();
    let step = |script| {
        play(&mut observer, script);
        let mut step = Step::from(Action::Navigate { url: Template::default() });
        step.effects.outcome = Some(Box::new(observe(&observer, &Expectation::default()).outcome));
        step
    };
    script.split('|').map(step).collect()
}

/// The failure once all patience has run out, or else the warnings.
fn replay_with(steps: &[Step], script: &str, settings: &Settings) -> Result<Vec<String>, String> {
    let (mut observer, mut oracle, mut all) =
        (Observer::default(), Oracle::new(&Default::default(), steps, settings), Vec::new());
    for (index, script) in script.split('|').enumerate() {
        play(&mut observer, script);
        let expected = oracle.complete(Expectation::of_replay(&Default::default(), steps, Some(index)));
        let seen = observe(&observer, &expected);
        let times = Times { now: 60_000, input_at: 0, last_change: 0, judged_from: 0, wait: 10_000 };
        findings(&seen, &expected, times)
            .into_iter()
            .find_map(|finding| finding.failure)
            .map_or(Ok(()), |failure| Err(failure.to_string()))?;
        all.extend(warnings(&seen, &expected).into_iter().map(|warning| warning.message.to_string()));
        oracle.close(&expected, &seen.outcome);
    }
    Ok(all)
}

fn replay(recorded: &str, now: &str) -> Result<Vec<String>, String> {
    replay_with(&record(recorded), now, &Settings::default())
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| line.contains("=>")).map(|line| line.split("=>").map(str::trim).collect())
}

#[test]
fn a_step_that_turns_out_worse_fails_and_says_how() {
    for row in rows(
        r#"
        POST /api/orders 201 => POST /api/orders 500 {"message":"库存不足"} => Step 1 sent POST /api/orders, which answered 500 "库存不足". At recording it answered 201.
        POST /orders/7 200 => POST /orders/8 drop => Step 1 sent POST /orders/*, which lost its connection (net::ERR_EMPTY_RESPONSE). At recording it answered 200.
        POST /a 200 {"code":0} => POST /a 200 {"code":7,"msg":"已冻结"} => Step 1 sent POST /a, which answered 200 with the error code 7 "已冻结". At recording it answered 200 with the code 0.
        GET /a 200 => GET /a 200 <!doctype html> => Step 1 sent GET /a, which answered with a web page. At recording it answered 200 with data.
        POST /v1/a 200 => POST /v2/b 404 => Step 1 sent POST /v2/b, which answered 404. At recording it sent POST /v1/a, which answered 200.
        POST /a 200 => POST /a 200; GET /b 500 => Step 1 sent GET /b, which answered 500. The recording made no such request.
        POST https://api.test/a 200 => POST https://api.test/a 502 => Step 1 sent POST https://api.test/a, which answered 502.
        POST /a 200 => POST /a hang => Step 1 sent POST /a, which got no reply in time.
        DELETE /a/1 204; DELETE /a/2 204 => DELETE /a/1 500; DELETE /a/2 204 => Step 1 sent DELETE /a/*, which answered 500.
        timeout POST /a 200 => timeout POST /a 503; chained POST /a 503; chained POST /a 503; chained POST /a 503 => Step 1 sent POST /a, which answered 503.
        GET /a 200 | POST /b 200; timeout GET /a 200 => GET /a 200 | POST /b 200; timeout GET /a 500 => Step 2 sent GET /a, which answered 500.
        POST /a 422 => POST /a 500 => Step 1 sent POST /a, which answered 500. At recording it answered 422.
        POST /a 200 {"code":-1,"msg":"名称已存在"} => POST /a 200 {"code":500,"msg":"请联系管理员"} => Step 1 sent POST /a, which answered 200 with the error code 500
        POST /a 200 {"code":500,"msg":"名称已存在"} => POST /a 200 {"code":500,"msg":"系统异常"} => Step 1 sent POST /a, which answered 200 with the error code 500 "系统异常".
        POST /a 422 | POST /a 201 => POST /a 422 | POST /a 422 => Step 2 sent POST /a, which answered 422. At recording it answered 201.
        POST /a 200; POST /a/list 200 => POST /a/list 200; POST /collect 200 => Step 1 sent nothing that could change data. At recording it sent POST /a, which answered 200.
        POST /check 200; POST /a 200 => POST /check 200; throws Oh no; POST /crashes 200 => Step 1 threw "Oh no", and did not send POST /a. At recording that answered 200.
        POST /api/events 201 => POST /api/events 500 => Step 1 sent POST /api/events, which answered 500.
        POST /a 200; POST /api/log 200 => POST /api/log 200 => Step 1 sent nothing that could change data.
        POST /a 200 => invalid Name; invalid City => Step 1 left 2 fields invalid: "Name" (Too short), "City" (Too short). At recording there was no error.
        notice Saved => error No stock => Step 1 showed the error "No stock". At recording there was no error.
        error Wrong code | POST /a 200 => error Wrong code | POST /a 200; error Wrong code => Step 2 showed the error "Wrong code".
        POST /a 403 => POST /a 201 => Step 1 sent POST /a, which answered 201. At recording the app refused it: it answered 403.
        POST /a 200 {"code":1001,"msg":"请换一个"} => POST /a 200 {"code":0} => Step 1 sent POST /a, which answered 200 with the code 0. At recording the app refused it
        page GET /admin 403 => page GET /admin 200 => Step 1 sent GET /admin, which answered 200. At recording the app refused it
        page POST /a 200; invalid Name => page POST /a 302 => Step 1 sent POST /a, which answered 302. At recording the app refused it: it left a field invalid: "Name" (Too short).
        invalid Name | => | POST /a 201 => Step 2 sent POST /a, which answered 201. At recording the app refused it
        error No stock => notice Saved => Step 1 showed "Saved". At recording the app refused it: it showed the error "No stock"."#,
    ) {
        let failure = replay(row[0], row[1]).expect_err(row[1]);
        assert!(failure.starts_with(row[2]), "{failure}");
    }
}

#[test]
fn noise_never_fails_a_step_and_what_is_new_of_it_is_a_warning() {
    for row in rows(
        r#"
        POST /v1/a/41 200 => PUT /v2/b/9f2c1e77 201 =>
        POST /a 200; POST /b 200 => POST /a 200 => POST /b was sent at recording, and not now.
        GET /a 200 => => GET /a was sent at recording, and not now.
        POST /a 200 => POST /a?t=old 401; POST /refresh 200; POST /a?t=new 200 =>
        GET /a 401; POST /token/refresh 200; GET /a 200 => GET /a 200 => POST /token/refresh was sent at recording, and not now.
        GET /a 200 => GET /a 503; timeout GET /a 200 => GET /a answered 503.
        GET /a 200 => GET /a abort => GET /a was aborted.
        POST /a 200; GET /tips 500 => POST /a 200; GET /tips 502 =>
        POST /a 200; GET /tips 500 | => POST /a 200 | GET /tips 500 =>
        POST /a 500; error Down => POST /a 201 =>
        POST /a 422; invalid Name => POST /v2/a 400; error Too short a name =>
        POST /a 200; POST /track 200 => POST /a 200; POST /track 500 => POST /track answered 500.
        POST /track 200 => =>
        POST /a 200; POST /api/log 200 => POST /a 200; POST /api/log 500 => POST /api/log answered 500.
        POST /a 200 => POST /b 200; throws Oh no => Oh no
        GET /a 401; POST /oauth/token 200; GET /a 200 => GET /a 200 => POST /oauth/token was sent at recording, and not now.
        => GET https://weather.example/now drop => GET https://weather.example/now lost its connection (net::ERR_EMPTY_RESPONSE).
        => interval POST /unread 503 => POST /unread answered 503.
        interval POST /beat 200 => =>
        interval GET /unread 200 => interval GET /unread 503; interval GET /unread 503 => GET /unread answered 503.
        GET /x 200; GET /n 200; chained GET /n 200; chained GET /n 200 => GET /x 200; GET /n 503 => GET /n answered 503.
        | timeout POST /draft 200 => timeout POST /draft 200 | =>
        error No stock | => | error No stock =>
        | invalid Name => invalid Name | =>
        error 3 overdue | POST /a 200; error 3 overdue => | POST /a 200 =>
        notice Order 17 saved => notice Order 2041 saved =>
        notice 保存成功 => notice 已保存，0 条失败 => A notice said "已保存，0 条失败". At recording it said "保存成功"."#,
    ) {
        assert_eq!(
            replay(row[0], row[1]).map(|warnings| warnings.join(" ")).as_deref(),
            Ok(row[2]),
            "{row:?}"
        );
    }
}

#[test]
fn an_app_may_fetch_its_own_page_to_look_for_an_update() {
    replay("page GET / 200", "page GET / 200; GET / 200 <!doctype html>").unwrap();
}

#[test]
fn a_step_with_no_outcome_fails_only_when_its_write_or_page_is_down() {
    let steps = [Step::from(Action::Navigate { url: Template::default() })];
    let fails = |script| replay_with(&steps, script, &Settings::default()).is_err();
    assert!(fails("POST /a 500") && fails("POST /a drop") && fails("page GET /a 502"));
    assert!(
        !fails("POST /a 422")
            && !fails("GET /a 500")
            && !fails("error No stock")
            && !fails("POST /track 500")
    );
}

#[test]
fn a_field_that_turns_invalid_as_it_is_typed_fails_the_step_that_sends_its_form() {
    let mut steps = record("| | POST /a 200");
    let (target, value) = (Target::Locator(Box::default()), Template::default());
    steps[0].action = Action::Fill { target, value, keys: false, held: None };
    steps[1].action = steps[0].action.clone();
    let failure = replay_with(&steps, "invalid Name | invalid Name | invalid Name", &Settings::default());
    assert!(failure.unwrap_err().starts_with(r#"Step 3 left a field invalid: "Name" (Too short)."#));
    assert_eq!(replay_with(&steps, "invalid Name | | POST /a 200", &Settings::default()), Ok(vec![]));
}

#[test]
fn what_a_project_ignores_neither_fails_nor_warns() {
    let settings = Settings {
        ignored_addresses: vec!["/audit".into()],
        ignored_messages: vec!["licence".into()],
        ..Settings::default()
    };
    let steps = record("POST /audit 200 | GET /a 200");
    assert_eq!(
        replay_with(&steps, r#"| GET /a 402 {"msg":"Licence due"}; error Licence due"#, &settings),
        Ok(vec![])
    );
    assert_eq!(replay_with(&steps, "POST /audit 500 | GET /a 200", &settings), Ok(vec![]));
}

#[test]
fn an_outcome_keeps_no_body_and_no_secret() {
    let steps = record(
        r#"POST /a?key=k 200 {"code":0,"data":{"card":"4111"}}; POST /b 400 {"msg":"No fig-Harbour-12 or eyJhbGciOiJIUzI1NiJ9xx"}; throws SyntaxError: "fig-Harbou"... is not JSON"#,
    );
    let kept = serde_json::to_string::<StepOutcome>(steps[0].effects.outcome.as_ref().unwrap()).unwrap();
    assert!(
        kept.contains("No ••••••") && !["4111", "key=", "fig-", "eyJ"].iter().any(|text| kept.contains(text)),
        "{kept}"
    );
}

fn any_line() -> impl Strategy<Value = String> {
    let how = prop::sample::select(&["", "", "page ", "timeout ", "chained ", "interval "][..]);
    let call =
        prop::sample::select(&["GET /a", "GET /b/1", "GET /b/2", "POST /a", "PUT /c", "POST /track"][..]);
    let reply = prop::sample::select(
        &[
            "200",
            "201",
            "403",
            "422",
            "500",
            "drop",
            "abort",
            r#"200 {"code":7,"msg":"No"}"#,
            r#"200 {"success":false}"#,
        ][..],
    );
    let shown = prop::sample::select(&["error No", "error Down", "invalid Name", "notice Saved"][..]);
    prop_oneof![3 => (how, call, reply).prop_map(|(how, call, reply)| format!("{how}{call} {reply}")), 1 => shown.prop_map(str::to_owned)]
}

fn any_case() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(prop::collection::vec(any_line(), 0..5).prop_map(|lines| lines.join(";")), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, cases: 1_000, ..ProptestConfig::default() })]

    #[test]
    fn an_app_that_does_as_it_did_passes_however_broken_it_was(steps in any_case()) {
        let script = steps.join("|");
        prop_assert_eq!(replay(&script, &script).err(), None);
    }

    #[test]
    fn a_write_that_comes_to_fail_fails_its_step_whatever_goes_on_around_it(
        steps in any_case(),
        place in any::<prop::sample::Index>(),
        fault in prop::sample::select(&["500", "409", "drop", r#"200 {"code":500,"msg":"异常"}"#][..]),
    ) {
        let index = place.index(steps.len());
        let with = |reply: &str| {
            let mut steps = steps.clone();
            steps[index] = format!("POST /orders {reply};{}", steps[index]);
            steps.join("|")
        };
        let failure = replay(&with("201"), &with(fault)).unwrap_err();
        let expected = format!("Step {} sent POST /orders,", index + 1);
        prop_assert!(failure.starts_with(&expected), "{}", failure);
    }
}
