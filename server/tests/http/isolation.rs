//! What the table of permissions cannot show: ids inside bodies, and what outlives a change of role.

use serde_json::{Value, json};

use crate::support::{App, OWNERS_PASSWORD, SHOP, assert_says, text};

#[tokio::test]
async fn a_body_cannot_name_what_belongs_to_another_project() {
    let (app, runner, case) = App::with_case().await;
    let owner = app.owner().await;
    let group = owner.make("groups", json!({"name": "Ours"})).await;
    let environment = owner.make("environments", json!({"name": "dev"})).await;
    let second = owner.ok("POST /projects", json!({"name": "Second"})).await["id"].take();
    let mut neighbour = owner.clone();
    neighbour.setup.project_id = text(&second).into();
    let foreigner = app.other_organisation().await.signed_in("other@example.test", OWNERS_PASSWORD).await;
    let foreign_runner = foreigner.runner("laptop").await;

    for (agent, runner) in [(&neighbour, &runner), (&foreigner, &foreign_runner)] {
        let project = &agent.setup.project_id;
        let own = agent.save_case(runner, json!({"name": "Own", "project_id": project}), json!({})).await;
        let login = json!({"case_id": case, "path": "/", "check": {"action": "assert_text", "value": "a"}});
        let make = |kind: &str| format!("POST /projects/{project}/{kind}");
        for (route, body, field) in [
            (make("groups"), json!({"name": "a", "parent_id": group}), "parent_id"),
            (make("plans"), json!({"name": "a", "case_ids": [case]}), "case_ids[0]"),
            (make("plans"), json!({"name": "a", "case_ids": [own], "login": login}), "login.case_id"),
            (
                make("plans"),
                json!({"name": "a", "case_ids": [own], "environment_id": environment}),
                "environment",
            ),
            (make("environments"), json!({"name": "a", "login": login}), "login.case_id"),
            (format!("PUT /cases/{own}/group"), json!({"group_id": group}), "group_id"),
            (
                format!("PATCH /cases/{own}"),
                json!({"revision": 1, "environment": environment}),
                "environment",
            ),
            (format!("POST /cases/{own}/runs"), json!({"environment": environment}), "environment"),
        ] {
            assert_says(agent.refused(&route, body).await, &format!("400 {field}: is not"));
        }
    }
    let elsewhere = json!({"name": "a", "start_url": SHOP, "runner_id": runner.id, "wait_seconds": 0});
    assert_says(foreigner.refusal("start_recording", elsewhere).await, "is not registered");
}

#[tokio::test]
async fn a_repeated_call_never_reaches_into_the_users_other_organisation() {
    let app = App::start().await;
    let (owner, other) = (app.owner().await, app.other_organisation().await);
    app.runner("laptop").await;
    other.runner("laptop").await;
    let host = other.signed_in("other@example.test", OWNERS_PASSWORD).await;
    let (guest, _) = host.colleague("owner@example.test", "member").await;
    for (name, key) in [("Keyed", json!("k")), ("Unkeyed", Value::Null)] {
        let start = json!({"name": name, "start_url": SHOP, "idempotency_key": key, "wait_seconds": 0});
        let first = owner.call("start_recording", start.clone()).await;
        assert_ne!(guest.call("start_recording", start).await["recording_id"], first["recording_id"]);
    }
}

#[tokio::test]
async fn a_runner_is_listed_without_the_projects_that_the_token_does_not_reach() {
    let app = App::start().await;
    let (owner, ours) = (app.owner().await, &app.setup.project_id);
    let theirs = owner.ok("POST /projects", json!({"name": "Second"})).await["id"].take();
    for (name, range) in [("shared", json!([ours, theirs])), ("theirs", json!([theirs]))] {
        let mut agent = owner.clone();
        let token = owner.token(json!({"kind": "runner", "project_ids": range})).await;
        agent.setup.runner_token = serde_json::from_value(token["secret"].clone()).unwrap();
        agent.runner(name).await;
    }
    let runners = app.with(&owner.token(json!({"project_ids": [ours]})).await["secret"]).runners().await;
    assert_eq!((&runners[0]["project_ids"], &runners[1]), (&json!([ours]), &Value::Null));
}

#[tokio::test]
async fn an_admin_neither_withdraws_nor_replaces_the_invitation_of_an_owner() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (admin, _) = owner.colleague("admin@example.test", "admin").await;
    let invitation = |role: &str| json!({"email": "new@example.test", "role": role});
    let id = text(&owner.ok("POST /invitations", invitation("owner")).await["id"]);
    assert_says(admin.refused(&format!("DELETE /invitations/{id}"), Value::Null).await, "403 Only an owner");
    assert_says(admin.refused("POST /invitations", invitation("member")).await, "403 Only an owner");
}

#[tokio::test]
async fn a_token_names_the_admin_who_last_saw_its_text() {
    let app = App::start().await;
    let owner = app.owner().await;
    let (admin, admin_id) = owner.colleague("admin@example.test", "admin").await;
    let id = text(&owner.token(json!({})).await["id"]);
    admin.ok(&format!("POST /tokens/{id}/rotate"), Value::Null).await;
    let tokens = owner.read("/tokens").await;
    assert_eq!(
        tokens.as_array().unwrap().iter().find(|token| token["id"] == id).unwrap()["created_by"],
        admin_id
    );
}
