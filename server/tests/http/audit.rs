//! The audit log.

use serde_json::{Value, json};

use crate::pairing::pair;
use crate::support::{Agent, App, OWNERS_PASSWORD, PASSWORD, SHOP, assert_says, text};
use crate::transfer::{Project, side, side_test};

async fn events(admin: &Agent) -> Vec<Value> {
    admin.read("/audit-events").await["items"].as_array().unwrap().clone()
}

/// Oldest first, without the three that `init` leaves.
async fn lines(admin: &Agent) -> Vec<String> {
    let line = |event: &Value| {
        let who = event["actor_name"].as_str().unwrap_or("operator");
        format!("{who}: {} {}", text(&event["action"]), text(&event["subject_name"]))
            .replace("@example.test", "")
    };
    events(admin).await.iter().rev().skip(3).map(line).collect()
}

#[tokio::test]
async fn each_change_to_a_token_or_a_runner_is_logged_once_and_a_refused_one_is_not() {
    let app = App::start().await;
    let (owner, runner) = (app.owner().await, app.runner("laptop").await);
    let token = owner.token(json!({"scopes": ["test:read"], "project_ids": [app.setup.project_id]})).await;
    let made = events(&owner).await.remove(0);
    assert_eq!(made["details"], json!({"scopes": ["test:read"], "project_ids": [app.setup.project_id]}));
    assert_eq!((&made["subject_id"], &made["actor_id"]), (&token["id"], &token["created_by"]));
    assert_eq!(made["happened_at"], token["created_at"]);

    let path = format!("/tokens/{}", text(&token["id"]));
    let rotated = owner.ok(&format!("POST {path}/rotate"), Value::Null).await;
    owner.ok(&format!("PUT {path}/default-runner"), json!({"runner_id": runner.id})).await;
    for _ in 0..2 {
        owner.ok(&format!("DELETE {path}"), Value::Null).await;
    }
    owner.refused(&format!("POST {path}/rotate"), Value::Null).await;
    owner.ok(&format!("DELETE /runners/{}", text(&runner.id)), Value::Null).await;
    pair(&app, &app.browser().await, "desk").await;
    assert_eq!(
        lines(&owner).await,
        [
            "owner: api_token_created A token",
            "owner: token_rotated A token",
            "owner: default_runner_set A token",
            "owner: token_revoked A token",
            "owner: runner_revoked laptop",
            "owner: browser_paired Chrome, Linux",
        ]
    );
    for issued in [token, rotated] {
        assert!(!app.holds(&text(&issued["secret"])).await);
    }
}

#[tokio::test]
async fn the_page_says_how_far_a_new_token_reaches_and_for_how_long() {
    let app = App::start().await;
    let limits = json!({"project_ids": [app.setup.project_id], "expires_at": "2099-03-04T05:06:00Z"});
    app.owner().await.token(limits).await;
    let page = app.browser().await.page("/settings/audit").await;
    assert_says(&page, "Project range · Shop");
    assert_says(&page, "2099-03-04 05:06 UTC");
}

#[tokio::test]
async fn each_change_to_a_member_is_logged() {
    let app = App::start().await;
    let owner = app.owner().await;
    let invitation =
        owner.ok("POST /invitations", json!({"email": "wu@example.test", "role": "admin"})).await;
    owner.ok(&format!("DELETE /invitations/{}", text(&invitation["id"])), Value::Null).await;
    let (lin, id) = owner.colleague("lin@example.test", "member").await;
    for _ in 0..2 {
        owner.ok(&format!("PUT /members/{id}"), json!({"role": "admin"})).await;
    }
    assert_eq!(events(&owner).await[0]["details"], json!({"previous_role": "member", "role": "admin"}));
    lin.ok("PUT /session/password", json!({"current_password": OWNERS_PASSWORD, "new_password": PASSWORD}))
        .await;
    app.server().reset_password("lin@example.test", &PASSWORD.into()).await.unwrap();
    owner.ok(&format!("DELETE /members/{id}"), Value::Null).await;
    assert_eq!(
        lines(&owner).await,
        [
            "owner: member_invited wu",
            "owner: invitation_withdrawn wu",
            "owner: member_invited lin",
            "lin: member_joined lin",
            "owner: role_changed lin",
            "lin: password_changed lin",
            "operator: password_changed lin",
            "owner: member_removed lin",
        ]
    );
}

#[tokio::test]
async fn each_change_to_a_secret_is_logged_without_its_value() {
    let (app, _, case) = App::with_case().await;
    let owner = app.owner().await;
    let recorded = events(&owner).await.remove(0);
    assert_eq!((&recorded["subject_id"], &recorded["owner_name"]), (&case, &json!("Sign in")));
    assert_eq!(recorded["details"], json!({"origins": [SHOP]}));

    let environment = owner.make("environments", json!({"name": "预发", "base_url": SHOP})).await;
    let secrets = format!("/environments/{environment}/secrets");
    for name in ["pin", "key"] {
        owner.ok(&format!("PUT {secrets}/{name}"), json!({"value": PASSWORD})).await;
    }
    owner.ok(&format!("PUT {secrets}/pin/origins"), json!({"origins": ["https://shop.example"]})).await;
    owner.ok(&format!("DELETE {secrets}/pin"), Value::Null).await;
    owner.ok(&format!("DELETE /environments/{environment}"), Value::Null).await;
    app.allow_remote_shop().await;
    owner.ok(&format!("PATCH /projects/{}", app.setup.project_id), json!({"healing": false})).await;
    assert_eq!(
        lines(&owner).await,
        [
            "First token: secret_set 1",
            "owner: secret_set pin",
            "owner: secret_set key",
            "owner: secret_origins_set pin",
            "owner: secret_deleted pin",
            "owner: secret_deleted key",
            "owner: allowed_origins_set Shop",
        ]
    );
    assert!(!app.holds(PASSWORD).await);
}

#[tokio::test]
async fn a_secret_that_an_import_makes_is_logged_once_and_not_in_a_dry_run() {
    let app = App::start().await;
    let project = Project::first_of(&app).await;
    let file = side(vec![side_test("Sign in", &format!("open | /\ntype | id=password | {PASSWORD}"))]);
    for query in ["dry_run=true", "", "on_conflict=replace"] {
        project.import_with(&file, query).await;
    }
    assert_eq!(lines(&project.agent).await, ["owner: secret_set 1"]);
    assert_eq!(events(&project.agent).await[0]["owner_name"], "Sign in");
}

#[tokio::test]
async fn the_log_comes_in_pages_and_only_to_its_own_organisation() {
    let app = App::start().await;
    let owner = app.owner().await;
    for number in 0..50 {
        owner.ok("POST /tokens", json!({"name": format!("<b>{number}")})).await;
    }
    let first = owner.read("/audit-events").await;
    assert_eq!(
        (&first["items"][0]["subject_name"], &first["items"][49]["subject_name"]),
        (&json!("<b>49"), &json!("<b>0"))
    );
    let next = format!("?cursor={}", text(&first["next_cursor"]));
    let last = owner.read(&format!("/audit-events{next}")).await;
    let actions: Vec<_> =
        last["items"].as_array().unwrap().iter().map(|event| text(&event["action"])).collect();
    assert_eq!(actions, ["runner_token_created", "api_token_created", "member_joined"]);
    assert_eq!(last["next_cursor"], Value::Null);

    let browser = app.browser().await;
    let page = browser.page("/settings/audit").await;
    assert_says(&page, "Made the API token &quot;&lt;b&gt;49&quot;");
    assert_says(&page, &format!("/settings/audit{next}"));
    assert_says(browser.page(&format!("/settings/audit{next}")).await, "A command on the server");

    app.other_organisation().await;
    let other = app.signed_in("other@example.test", OWNERS_PASSWORD).await;
    assert_eq!(events(&other).await.len(), 3);
    assert_says(other.refused(&format!("GET /audit-events{next}"), Value::Null).await, "400 cursor");
}
