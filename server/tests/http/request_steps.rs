//! What the server does about request steps: it checks them, keeps their credentials secret, and takes none itself.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{App, assert_says, text};

fn edit(mut request: Value) -> Value {
    (request["action"], request["method"]) = (json!("request"), json!("post"));
    json!({"revision": 1, "steps": [{"new": request}]})
}

#[tokio::test]
async fn the_credentials_of_a_saved_request_become_secrets_and_stay_out_of_its_export() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, path) = (app.owner().await, format!("/cases/{}", text(&case)));
    let request = json!({
        "value": "/admin/users",
        "headers": {"Authorization": "Bearer quince-token-7"},
        "body": {"password": "quince \"Harbour\"", "user": "{{$unique}}"},
        "captures": {"id": "$.rows[?@.user == '{{$unique}}'].id"},
    });
    let step = owner.ok(&format!("PATCH {path}"), edit(request)).await["steps"][0].take();
    assert_eq!(step["headers"]["Authorization"], "Bearer {{secret:2}}");
    assert_eq!(step["body"], r#"{"password":"{{secret:3}}","user":"{{$unique}}"}"#);
    assert!(!app.holds("quince").await);

    let exported = owner.read(&format!("{path}/playwright")).await;
    assert_eq!(
        [&exported["needs"], &exported["unsupported"]],
        [&json!(["SECRET_2", "SECRET_3"]), &json!([])]
    );
    assert_says(text(&exported["code"]), "${inJsonString(secret3)}");
}

#[tokio::test]
async fn a_request_is_refused_at_save_where_it_could_not_be_sent() {
    let (app, _runner, case) = App::with_case().await;
    let (owner, route) = (app.owner().await, format!("PATCH /cases/{}", text(&case)));
    for (request, problem) in [
        (json!({"value": "https://other.test/orders"}), "https://other.test"),
        (json!({"value": "/orders/{{id}}"}), "{{id}}"),
        (json!({"value": "/orders", "captures": {"id": "data.id"}}), "must be a JSONPath"),
        (json!({"value": "/orders", "headers": {"Cookie": "a=b"}}), "the browser writes itself"),
    ] {
        assert_says(owner.refused(&route, edit(request)).await, problem);
    }
}

#[tokio::test]
async fn the_server_refuses_a_request_step_of_its_own_runner() {
    let app = App::start().await;
    let browser = app.browser().await;
    let own = browser.get("/healthz").await.headers()["x-cuecast-server"].to_str().unwrap().to_owned();
    for (named, status) in [(own.as_str(), 403), ("another", 200)] {
        let request = browser.request(Method::GET, "/healthz").header("x-cuecast-server", named);
        assert_eq!(browser.send(request).await.status(), status);
    }
}
