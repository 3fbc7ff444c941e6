//! A runner that goes away and comes back.

use serde_json::{Value, json};

use crate::support::{App, eventually, text};

#[tokio::test]
async fn one_that_was_forgotten_comes_back_with_its_id_which_no_other_organisation_gets() {
    let app = App::start().await;
    let first = app.runner("ci").await;
    app.advance(120);
    eventually("it is forgotten", async || app.runners().await == json!([])).await;
    assert_eq!(app.runner("ci").await.id, first.id);
    assert_ne!(app.other_organisation().await.runner("ci").await.id, first.id);
}

#[tokio::test]
async fn one_that_is_a_tokens_default_or_has_a_given_name_is_not_forgotten() {
    let app = App::start().await;
    let (owner, ci) = (app.owner().await, app.runner("ci").await);
    owner.token(json!({"default_runner_id": ci.id})).await;
    let (named, _other) = (app.runner("named").await, app.runner("other").await);
    owner.ok(&format!("PATCH /runners/{}", text(&named.id)), json!({"name": "Desk"})).await;
    app.sql("UPDATE runners SET ephemeral = 1").await;
    app.advance(120);
    eventually("the other is forgotten", async || !app.runners().await.to_string().contains("other")).await;
    assert_eq!(app.runners().await.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_check_registers_nothing_and_tells_a_revoked_device() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    app.owner().await.ok(&format!("DELETE /runners/{}", text(&runner.id)), Value::Null).await;
    assert_eq!(runner.post("/check", json!({"device_id": "laptop"})).await.0, 403);
    assert_eq!(runner.post("/check", json!({"device_id": "new"})).await.0, 200);
    assert_eq!(app.runners().await, json!([]));
}
