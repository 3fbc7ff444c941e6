use cuecast_protocol::runner::{PREFIX, SERVER_HEADER};
use serde_json::json;

use crate::support::{App, assert_says};

#[tokio::test]
async fn a_missing_wrong_or_misplaced_token_gets_401() {
    let app = App::start().await;
    let doors =
        [("/mcp".to_owned(), &app.setup.runner_token), (format!("{PREFIX}/claim"), &app.setup.api_token)];
    for (path, other_kind) in doors {
        let request = || app.http.post(format!("{}{path}", app.url));
        for request in [request(), request().bearer_auth("wrong"), request().bearer_auth(other_kind.expose())]
        {
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), 401, "{path}");
            assert_eq!(response.headers()["www-authenticate"], "Bearer");
        }
    }
}

#[tokio::test]
async fn an_expired_or_revoked_token_is_told_which() {
    let app = App::start().await;
    let runner = app.runner("laptop").await;
    for (change, word) in
        [("UPDATE tokens SET expires_at = 1", "expired"), ("UPDATE tokens SET revoked_at = 1", "revoked")]
    {
        app.sql(change).await;
        let response = app.send(app.request("tools/list", json!({}))).await;
        assert_eq!(response.status(), 401);
        assert_says(response.text().await.unwrap(), word);
        assert_eq!(runner.post("/claim", json!({})).await.0, 401);
    }
}

#[tokio::test]
async fn a_runner_gets_nothing_of_another_organisation() {
    let (app, runner, case) = App::with_case().await;
    let (_, lease) = app.open_recording(&runner).await;
    app.submit(&case, 60).await;
    let other = app.other_organisation().await;
    assert_eq!(other.runners().await, json!([]));

    let mut stranger = other.runner("laptop").await;
    assert_ne!(stranger.id, runner.id);
    assert!(stranger.poll("a", 0).await.is_none());
    assert_eq!(stranger.post(&format!("/leases/{}/finish", lease.id), json!({})).await.0, 409);
    stranger.id = runner.id.clone();
    assert_eq!(
        stranger.post("/claim", json!({"runner_id": stranger.id, "claim_id": "a", "wait_ms": 0})).await.0,
        404
    );
}

#[tokio::test]
async fn every_response_names_the_server() {
    let app = App::start().await;
    for path in ["/", "/healthz", "/mcp", "/nowhere", "/reports/x", "/api/v1/runner/claim"] {
        assert!(app.visitor().get(path).await.headers().contains_key(SERVER_HEADER), "{path}");
    }
}
