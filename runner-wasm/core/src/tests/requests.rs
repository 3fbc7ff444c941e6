//! Request steps, and the check that the page has sent a request.

use cuecast_protocol::{Check, FailureKind, MASK, Step, Template};
use serde_json::{Value, json};

use super::app::{App, attention};
use super::steps::*;
use crate::replay::SetupValues;

fn request(line: &str, mut fields: Value) -> Step {
    let (method, url) = line.split_once(' ').unwrap();
    (fields["action"], fields["method"], fields["url"]) = (json!("request"), json!(method), json!(url));
    serde_json::from_value(fields).unwrap()
}

fn sent(method: &str, url: &str, status: Option<u32>) -> Step {
    briefly(assert_that(None, Check::Sent { url: Template::new(url), method: Some(method.into()), status }))
}

fn app() -> App {
    App::new("<h1>Orders</h1>", |_| {})
}

fn lines(app: &App) -> Vec<String> {
    app.take_sent().iter().map(|each| format!("{} {}", each.method, each.url)).collect()
}

fn header(app: &App, wanted: &str) -> Vec<Option<String>> {
    let of =
        |headers: Vec<(String, String)>| headers.into_iter().find(|(name, _)| name == wanted).map(|it| it.1);
    app.take_sent().into_iter().map(|each| of(each.headers)).collect()
}

#[test]
fn a_plans_clean_up_gets_what_its_set_up_captured_and_no_stand_in_for_the_rest() {
    let app = app();
    app.respond("/customers", 201, r#"{"id": 17}"#);
    app.respond("/orders/1", 500, "");
    app.respond("/customers/17", 204, "");
    let case = |steps: &[Step]| {
        let mut case = app.case(steps);
        case.variables = ["customer", "order"].map(|name| (name.to_owned(), "1".to_owned())).into();
        case
    };
    let setup = case(&[
        request("POST /customers", json!({"captures": {"customer": "$.id"}})),
        request("POST /orders/{{order}}", json!({"captures": {"order": "$.id"}})),
    ]);
    let mut values = SetupValues::default();
    values.keep(&setup, &app.replay_case(&setup).captured);
    app.take_sent();

    let deleting = |path: &str| case(&[request(&format!("DELETE {path}"), json!({}))]);
    let mut cleanup = deleting("/customers/{{customer}}");
    let mut elsewhere = cleanup.clone();
    assert!(values.supply(&mut cleanup).is_none());
    app.replay_case(&cleanup).assert_passed();
    assert_eq!(lines(&app), ["DELETE https://app.test/customers/17"]);

    let reason = values.supply(&mut deleting("/orders/{{order}}")).unwrap();
    assert_eq!(reason.to_string(), "It needs {{order}}, which the plan's set-up did not capture.");
    elsewhere.setting = 1;
    assert!(values.supply(&mut elsewhere).is_none());
    assert_eq!(elsewhere.variables["customer"], "1");
}

#[test]
fn a_captured_value_goes_into_the_next_request_as_text() {
    let app = app();
    app.respond("/orders", 201, r#"{"data": {"id": 17, "name": "a/\"b", "total": 88.5}}"#);
    app.respond("/orders/17", 204, "");
    let expect = json!([{"path": "$.data.total", "value": "88.50"}]);
    let steps = app.record([
        request(
            "POST /orders",
            json!({"expect": expect, "captures": {"id": "$.data.id", "name": "$.data.name"}}),
        ),
        request("PUT /orders/{{id}}?name={{name}}", json!({"body": r#"{"id": {{id}}, "name": "{{name}}"}"#})),
    ]);
    app.take_sent();
    let run = app.replay(&steps);
    run.assert_passed();
    let sent = app.take_sent();
    assert_eq!((sent.len(), sent[1].url.as_str()), (2, "https://app.test/orders/17?name=a%2F%22b"));
    assert_eq!(sent[1].body.as_deref(), Some(r#"{"id": 17, "name": "a/\"b"}"#));
    assert!(sent[1].headers.contains(&("content-type".into(), "application/json".into())));
    assert_eq!(run.steps[0].request.as_ref().unwrap().status, Some(201));
}

#[test]
fn a_reply_that_is_not_as_expected_fails_the_step() {
    let (app, id) = (app(), json!({"captures": {"id": "$..id"}}));
    let version = json!({"expect": [{"path": "$.version", "value": "1.10"}]});
    for (status, body, fields, ending) in [
        (500, "{}", json!({}), "answered 500."),
        (200, "{}", json!({"status": 201}), "answered 200."),
        (200, r#"{"code": 500, "msg": "库存不足"}"#, json!({}), "but its reply says that it failed."),
        (200, r#"{"version": "1.1"}"#, version, "has another value at $.version."),
        (200, r#"{"id": null}"#, id.clone(), "has no value at $..id."),
        (200, r#"[{"id": 1}, {"id": 2}]"#, id, "has 2 values at $..id, where one is needed."),
    ] {
        app.respond("/orders", status, body);
        let message = app.replay(&[request("POST /orders", fields)]).message();
        assert!(message.starts_with("POST /orders answered") && message.ends_with(ending), "{message}");
    }
}

#[test]
fn a_step_may_expect_an_error() {
    let app = app();
    app.respond("/orders", 200, r#"{"code": 500, "msg": "库存不足"}"#);
    let refusal = request("POST /orders", json!({"expect": [{"path": "$.msg", "value": "库存不足"}]}));
    app.replay(&[refusal, request("GET /orders/1", json!({"status": 404}))]).assert_passed();
}

#[test]
fn no_hop_goes_to_an_origin_that_is_not_allowed_or_to_the_runners_server() {
    let app = app();
    for origin in ["https://other.test", "https://cuecast.test"] {
        app.redirect("/orders", 307, &format!("{origin}/orders"));
        for (url, expected) in [(origin, &[][..]), ("", &["POST https://app.test/orders"][..])] {
            let run = app.replay(&[request(&format!("POST {url}/orders"), json!({}))]);
            assert_eq!(run.failure().kind, FailureKind::NotAllowed);
            assert_eq!(lines(&app), expected);
        }
    }
}

#[test]
fn a_redirect_is_followed_unless_it_is_expected_and_one_to_the_sign_in_page_fails() {
    let app = app();
    app.redirect("/add", 302, "/orders/23/change");
    app.respond("/orders/23/change", 200, "<h1>Order</h1>");
    app.replay(&[request("POST /add", json!({"body": "a=1"}))]).assert_passed();
    assert_eq!(lines(&app), ["POST https://app.test/add", "GET https://app.test/orders/23/change"]);

    let expecting = [request("POST /add", json!({"status": 302, "captures": {"id": r"/orders/(\d+)/"}}))];
    assert!(app.replay(&expecting).log().contains(r#"Captured "23" as id"#));
    app.redirect("/add", 302, "/admin/login/?next=/add");
    assert!(app.replay(&expecting).message().contains("was redirected to the sign-in page"));
    app.redirect("/add", 307, "/add");
    assert!(app.replay(&[request("GET /add", json!({}))]).message().ends_with("more than 10 times."));
}

#[test]
fn a_write_with_no_reply_is_in_doubt_and_is_not_sent_again() {
    let app = app();
    app.delay("/orders", 60_000);
    let run = app.replay(&[request("POST /orders", json!({}))]);
    assert_eq!((run.failure().kind, lines(&app).len()), (FailureKind::OutcomeUnknown, 1));
}

#[test]
fn a_signed_request_has_the_pages_credentials_and_nothing_keeps_them() {
    let mut app = App::new("<h1>Orders</h1>", |page| {
        page.add_header("Authorization", "Bearer plum-tiger-token");
        page.add_header("X-HTTP-Method-Override", "DELETE");
        page.fetch("GET", "/me", |_, _| {});
    });
    app.settings.allowed_origins.push("https://files.test".into());
    app.set_cookie("csrftoken", "plum-csrf-cookie");
    app.respond("/me", 200, "{}");
    app.respond(
        "/echo",
        200,
        r#"{"id": 1, "you": "plum-tiger-token plum-csrf-cookie", "refreshToken": "plum"}"#,
    );
    let recorded = app.try_record([request("POST /echo", json!({"signed": true}))]);
    let headers = app.take_sent().remove(0).headers;
    assert_eq!(
        Vec::from_iter(headers.iter().map(|it| &it.0)),
        ["authorization", "x-csrftoken", "accept", "referer", "origin", "x-cuecast-server"]
    );
    assert!(recorded.requests[0].reply.contains(MASK));
    let run = app.replay(&recorded.steps);
    let kept = serde_json::to_string(&(&recorded, &run.steps)).unwrap();
    assert!(!kept.contains("plum"), "{kept}");

    app.take_sent();
    app.redirect("/moved", 307, "https://files.test/me");
    app.replay(&[request("POST /moved", json!({"signed": true})), request("GET /me", json!({}))])
        .assert_passed();
    assert_eq!(header(&app, "authorization"), [Some("Bearer plum-tiger-token".into()), None, None]);
    let run = app.replay(&[request("GET https://app.test/me", json!({"signed": true}))]);
    assert!(run.log().contains("Signed it with authorization, x-csrftoken"));
}

#[test]
fn a_request_that_nothing_can_sign_is_not_sent() {
    let app = app();
    let run = app.replay(&[briefly(request("POST /orders", json!({"signed": true})))]);
    assert!(run.message().contains("has sent no bearer or CSRF header to https://app.test"));
    assert!(lines(&app).is_empty());
}

#[test]
fn a_recording_makes_secrets_of_credentials_and_they_keep_to_their_origin() {
    let mut app = app();
    app.settings.allowed_origins.push("https://files.test".into());
    app.respond("/users", 200, r#"{"id": 1, "said": "fig-\"Harbour"}"#);
    app.redirect("/moved", 307, "https://files.test/users");
    let login = json!({"headers": {"Authorization": "Bearer fig-token-1"}, "body": r#"{"password":"fig-\"Harbour"}"#});
    for stray in ["POST https://files.test/users", "POST /moved"] {
        let reply = app.try_record([
            request("POST /users", login.clone()),
            request(stray, json!({"body": "a={{secret:2}}"})),
        ]);
        let kept = serde_json::to_string(&(&reply.steps, &reply.requests, &reply.outcome)).unwrap();
        assert!(!kept.contains("fig-") && kept.contains("Bearer {{secret:1}}"), "{kept}");
        assert_eq!(reply.secrets[1].value.expose(), "fig-\"Harbour");
        let (completed, failure) = attention(reply.outcome);
        assert_eq!((completed, failure.kind), (1, FailureKind::NotAllowed));
        let sent = app.take_sent();
        assert_eq!(sent[0].body.as_deref(), login["body"].as_str());
        assert!(sent.iter().all(|each| each.url.starts_with("https://app.test")));
    }
}

#[test]
fn a_late_error_fails_its_own_step_before_a_request_is_sent() {
    let app = App::new("<button>Order</button>", |page| {
        page.on("click", "button", |page| page.fetch("POST", "/orders", |_, _| {}));
    });
    app.respond("/orders", 201, "{}");
    app.respond("/mail", 200, "{}");
    let steps = app.record([click(button("Order")), request("POST /mail", json!({}))]);
    app.replay(&steps).assert_passed();
    app.take_sent();
    app.respond("/orders", 500, "{}");
    assert_eq!(app.replay(&steps).failed_step(), Some(1));
    assert!(lines(&app).is_empty());
}

#[test]
fn sent_holds_only_for_such_a_request_since_the_last_input() {
    let app = App::new("<button>Pay</button><a href=#>Help</a>", |page| {
        page.on("click", "button", |page| page.fetch("POST", "/orders/17/pay", |_, _| {}));
    });
    app.respond("/orders/17/pay", 201, r#"{"code": 0, "msg": "ok"}"#);
    let pay = Step { ignore_outcome: true, ..click(button("Pay")) };
    let steps =
        app.record([pay.clone(), sent("POST", "/orders/*/pay", Some(201)), sent("POST", "/orders/17", None)]);
    app.replay(&steps).assert_passed();
    for (later, finding) in [
        (vec![sent("GET", "/pay", None)], "no such request"),
        (vec![sent("POST", "/orders/1", None)], "no such request"),
        (vec![sent("POST", "/pay", Some(200))], "answered 201"),
        (vec![click(text("Help")), sent("POST", "/pay", None)], "no such request"),
    ] {
        let message = app.replay(&[vec![pay.clone()], later].concat()).message();
        assert!(message.contains(finding), "{message}");
    }
    app.respond("/orders/17/pay", 201, r#"{"code": 500, "msg": "余额不足"}"#);
    assert!(app.replay(&steps).message().contains("says that it failed"));
}

#[test]
fn clean_up_gets_an_id_from_a_failed_request_only_if_that_made_the_record() {
    let app = app();
    app.respond("/orders/7", 204, "");
    let expecting = |path: &str, value: &str| json!({"expect": [{"path": path, "value": value}]});
    let order = r#"{"id": 7, "name": "Old", "state": "paid"}"#;
    for (method, status, body, mut fields, is_deleted) in [
        ("POST", 200, order, expecting("$.state", "new"), true),
        ("POST", 201, order, expecting("$.name", "{{$unique}}"), true),
        ("POST", 201, order, json!({"status": 200}), true),
        ("POST", 200, order, json!({"status": 201}), false),
        ("POST", 200, order, expecting("$.name", "{{$unique}}"), false),
        ("GET", 200, order, expecting("$.name", "Tea"), false),
        ("POST", 200, r#"{"code": 500, "msg": "名称已存在", "id": 7}"#, json!({}), false),
        ("POST", 409, order, json!({}), false),
    ] {
        app.respond("/orders", status, body);
        fields["captures"] = json!({"id": "$.id"});
        let first = request(&format!("{method} /orders"), fields.clone());
        let run = app.replay(&[first, request("DELETE /orders/{{id}}", json!({"section": "cleanup"}))]);
        assert_eq!(run.failed_step(), Some(1));
        assert_eq!(lines(&app).len(), 1 + usize::from(is_deleted), "{method} {status} {body} {fields}");
    }
}
