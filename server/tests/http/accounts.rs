use serde_json::{Value, json};

use crate::support::{App, OWNERS_PASSWORD, assert_says, text};

#[tokio::test]
async fn wrong_passwords_are_limited_for_a_while_and_reveal_no_account() {
    let app = App::start().await;
    let attempt = |email: &str, password: &str| {
        app.refused("POST /session", json!({"email": email, "password": password}))
    };
    let unknown = attempt("nobody@example.test", "guess").await;
    for _ in 0..10 {
        assert_eq!(attempt("owner@example.test", "guess").await, unknown);
    }
    assert_says(attempt("Owner@example.test", OWNERS_PASSWORD).await, "429 Too many wrong passwords");
    app.advance(300);
    let owner = app.owner().await;
    app.advance(14 * 24 * 3600);
    assert_says(owner.refused("GET /session", Value::Null).await, "401 This session has ended");
}

#[tokio::test]
async fn a_new_password_ends_the_other_sessions() {
    let app = App::start().await;
    let (here, there) = (app.owner().await, app.owner().await);
    let change = |current| json!({"current_password": current, "new_password": "a better one"});
    assert_says(here.refused("PUT /session/password", change("guess")).await, "400 current_password");
    here.ok("PUT /session/password", change(OWNERS_PASSWORD)).await;
    assert_eq!(there.rest("GET /projects", Value::Null).await.0, 401);
    here.read("/projects").await;
    app.signed_in("owner@example.test", "a better one").await;
}

#[tokio::test]
async fn a_user_joins_a_second_organisation_and_loses_it_on_removal() {
    let app = App::start().await;
    let (owner, other) = (app.owner().await, app.other_organisation().await);
    let code =
        owner.ok("POST /invitations", json!({"email": "other@example.test", "role": "admin"})).await["code"]
            .take();
    assert_says(app.refused("POST /join", json!({"code": code, "password": "not theirs"})).await, "401");
    let joined = app.ok("POST /join", json!({"code": code, "password": OWNERS_PASSWORD})).await;
    assert_says(
        app.refused("POST /join", json!({"code": code, "password": OWNERS_PASSWORD})).await,
        "was used",
    );
    let guest = app.with(&joined["secret"]);
    assert_eq!(guest.read("/projects").await[0]["id"], json!(app.setup.project_id));

    guest.ok("POST /invitations", json!({"email": "back@example.test", "role": "admin"})).await;
    owner.ok(&format!("DELETE /members/{}", text(&joined["user_id"])), Value::Null).await;
    assert_eq!(owner.read("/invitations").await, json!([]));
    assert_says(guest.refused("GET /projects", Value::Null).await, "403 You are not a member");
    let home = guest.read("/session").await["organisations"][0]["id"].take();
    guest.ok("PUT /session/organisation", json!({"organisation_id": home})).await;
    assert_eq!(guest.read("/projects").await[0]["id"], json!(other.setup.project_id));
}

#[tokio::test]
async fn an_invitation_link_opens_a_page_that_makes_the_account() {
    let app = App::start().await;
    let owner = app.owner().await;
    let guest = app.visitor();
    let invite = async |email| {
        let url =
            text(&owner.ok("POST /invitations", json!({"email": email, "role": "member"})).await["url"]);
        url.strip_prefix(&guest.origin).unwrap().to_owned()
    };
    let (link, late) = (invite("new@example.test").await, invite("late@example.test").await);
    assert_says(guest.page(&link).await, "new@example.test is invited");
    guest.submit("/join", &[("code", link.split_once('=').unwrap().1), ("password", "long enough")]).await;
    app.signed_in("new@example.test", "long enough").await;
    app.advance(7 * 24 * 3600);
    assert_eq!(guest.get(&late).await.status(), 404);
}

#[tokio::test]
async fn only_an_owner_makes_or_unmakes_an_owner_and_one_always_stays() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (admin, admin_id) = owner.colleague("admin@example.test", "admin").await;
    let leave = format!("DELETE /members/{}", text(&owner.read("/session").await["user_id"]));
    let promote = format!("PUT /members/{admin_id}");
    let as_owner = json!({"email": "a@example.test", "role": "owner"});
    for (route, body) in
        [(&*leave, Value::Null), (&promote, json!({"role": "owner"})), ("POST /invitations", as_owner)]
    {
        assert_says(admin.refused(route, body).await, "403 Only an owner");
    }
    assert_says(owner.refused(&leave, Value::Null).await, "409 An organisation needs an owner");
    owner.ok(&promote, json!({"role": "owner"})).await;
    owner.ok(&leave, Value::Null).await;
}

#[tokio::test]
async fn a_token_is_shown_once_and_says_when_it_was_rotated_has_expired_or_was_revoked() {
    let app = App::start().await;
    let owner = app.owner().await;
    let token = owner.token(json!({"expires_at": "2027-01-15T09:00:00Z"})).await;
    assert_eq!(token["scopes"], json!(["test:read", "run:create", "run:read", "report:read"]));
    let first = app.with(&token["secret"]);
    first.read("/projects").await;
    let listed = owner.read("/tokens").await;
    let own = listed.as_array().unwrap().iter().find(|each| each["id"] == token["id"]).unwrap();
    assert_eq!(own["last_used_at"], "2027-01-15T08:00:00.000Z");
    assert!(!listed.to_string().contains("cuecast_") && own.get("hash").is_none());

    let path = format!("/tokens/{}", text(&token["id"]));
    let second = app.with(&owner.ok(&format!("POST {path}/rotate"), Value::Null).await["secret"]);
    assert_says(first.refused("GET /projects", Value::Null).await, "401 This token was rotated");
    second.read("/projects").await;
    app.advance(3600);
    assert_says(second.refused("GET /projects", Value::Null).await, "401 This token has expired");
    owner.ok(&format!("DELETE {path}"), Value::Null).await;
    assert_says(second.refused("GET /projects", Value::Null).await, "401 This token was revoked");
}

#[tokio::test]
async fn a_malformed_body_names_its_field_and_quotes_no_value() {
    let app = App::start().await;
    let refusal =
        app.refused("POST /session", json!({"email": "a@example.test", "password": 73915264})).await;
    assert_eq!(refusal, "400 password: must be a string");
    assert_eq!(app.refused("POST /session", json!({"email": "a"})).await, "400 password: is required");
}

#[tokio::test]
async fn every_reference_in_the_openapi_document_resolves() {
    let document = App::start().await.read("/openapi.json").await;
    let text = document.to_string();
    let references: Vec<_> =
        text.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(references.len() > 100);
    assert!(document["paths"]["/api/v1/session"]["post"]["responses"]["200"]["description"].is_string());
    for reference in references {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn the_openapi_document_describes_every_field_of_settings_steps_and_actions() {
    let (app, _runner, case) = App::with_case().await;
    let document = app.read("/openapi.json").await;
    let project = app.read(&format!("/projects/{}", app.setup.project_id)).await;
    let steps = app.read(&format!("/cases/{}", case.as_str().unwrap())).await["steps"].take();
    for (owner, field, sample) in [
        ("Project", "settings", &project["settings"]),
        ("ProjectEdit", "viewport/anyOf/0", &project["settings"]["viewport"]),
        ("Case", "steps/items", &steps[0]),
        ("CaseEdit", "steps/items/oneOf/0", &steps[2]),
        ("Login", "check", &crate::support::sign_in()[0]),
    ] {
        assert_eq!(document["components"]["schemas"][owner]["type"], "object", "{owner}");
        let reference =
            document.pointer(&format!("/components/schemas/{owner}/properties/{field}/$ref")).unwrap();
        let schema = document.pointer(&reference.as_str().unwrap()[1..]).unwrap();
        for name in sample.as_object().unwrap().keys() {
            let mut forms = schema["oneOf"].as_array().into_iter().flatten().chain([schema]);
            assert!(forms.any(|form| form["properties"][name].is_object()), "{owner}.{field}.{name}");
        }
    }
}

#[tokio::test]
async fn removing_a_member_names_their_tokens_and_revokes_all_but_those_that_are_kept() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (admin, id) = owner.colleague("lin@example.test", "admin").await;
    let (own, shared) = (admin.token(json!({})).await, admin.token(json!({})).await);
    let status = async |token: &Value| owner.with(&token["secret"]).rest("GET /token", Value::Null).await.0;
    let removal = |kept: &str| format!("DELETE /members/{id}?keep_tokens={kept}");

    assert_says(owner.refused(&removal("tok_mistyped"), Value::Null).await, "tok_mistyped is not a token");
    assert_eq!(status(&own).await, 200);
    let reply = owner.ok(&removal(&text(&shared["id"])), Value::Null).await;
    assert_eq!(
        (&reply["revoked_tokens"][0]["id"], &reply["kept_tokens"][0]["id"]),
        (&own["id"], &shared["id"])
    );
    assert_eq!((status(&own).await, status(&shared).await), (401, 200));
    assert_eq!(app.rest("GET /token", Value::Null).await.0, 200, "the owner's token is not theirs");
    let tokens = owner.read("/tokens").await;
    let kept = tokens.as_array().unwrap().iter().find(|token| token["id"] == shared["id"]).unwrap();
    assert_eq!(kept["created_by_email"], "lin@example.test");
    assert_says(owner.read("/audit-events").await.to_string(), "token_revoked");
}

#[tokio::test]
async fn a_former_admin_who_leaves_cannot_keep_a_token() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (colleague, id) = owner.colleague("lin@example.test", "admin").await;
    let token = colleague.token(json!({})).await;
    owner.ok(&format!("PUT /members/{id}"), json!({"role": "member"})).await;
    let leave = format!("DELETE /members/{id}");
    let keeping = format!("{leave}?keep_tokens={}", text(&token["id"]));
    assert_eq!(colleague.rest(&keeping, Value::Null).await.0, 403);
    colleague.ok(&leave, Value::Null).await;
    assert_says(owner.with(&token["secret"]).refused("GET /token", Value::Null).await, "was revoked");
}
