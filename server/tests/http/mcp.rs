use serde_json::json;

use crate::support::{App, assert_says, messages};

#[tokio::test]
async fn a_client_of_the_2025_revision_can_initialise() {
    let app = App::start().await;
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let reply = app.rpc("initialize", hello).await;
    assert_eq!(reply["protocolVersion"], "2025-11-25");
    assert_eq!(reply["serverInfo"]["name"], "cuecast");
}

#[tokio::test]
async fn a_client_of_the_stateless_revision_can_call_a_tool() {
    let app = App::start().await;
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": {"name": "t", "version": "1"},
    });
    let request = app
        .request("tools/call", json!({"name": "list_runners", "_meta": meta}))
        .header("mcp-protocol-version", "2026-07-28")
        .header("mcp-method", "tools/call")
        .header("mcp-name", "list_runners");
    let result = messages(app.send(request).await).await.remove(0)["result"].take();
    assert_eq!(result["structuredContent"], json!({"runners": []}));
    assert_eq!(result["content"][0]["text"], r#"{"runners":[]}"#);
}

#[tokio::test]
async fn a_request_from_a_web_page_is_refused() {
    let app = App::start().await;
    let request = app.request("tools/list", json!({})).header("origin", "http://localhost:3000");
    assert_eq!(app.send(request).await.status(), 403);
}

#[tokio::test]
async fn every_schema_keeps_to_what_clients_accept() {
    let app = App::start().await;
    for tool in app.rpc("tools/list", json!({})).await["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), tool["inputSchema"].to_string());
        assert!(schema.len() < 5000, "{name} has {} bytes", schema.len());
        assert!(["$ref", "oneOf", "anyOf", "\"null\""].iter().all(|word| !schema.contains(word)), "{name}");
        for (argument, form) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(form["type"].is_string(), "{name}.{argument}");
        }
        let only_reads = name.starts_with("get_") || name.starts_with("list_") || name == "match_cases";
        assert_eq!(tool["annotations"]["readOnlyHint"], only_reads, "{name}");
    }
}

#[tokio::test]
async fn malformed_arguments_name_the_field() {
    let app = App::start().await;
    assert_eq!(app.refusal("get_case", json!({})).await, "case_id: is required");
    assert_eq!(app.refusal("run_case", json!({})).await, "case_id: is required, unless proposal_id is given");
    assert_eq!(
        app.refusal("run_case", json!({"case_id": "a", "wait": 3})).await,
        "wait: must be true or false"
    );
    assert_says(
        app.refusal("get_run", json!({"run_id": "a", "wait": 1})).await,
        "wait: is not expected here",
    );
    let files = json!({"files": [{"path": "a.js"}, {"path": "b.js", "status": "hush"}]});
    assert_eq!(
        app.refusal("match_cases", files).await,
        "files[1].status: must be one of modified, added, deleted, renamed, binary"
    );
    let reserved = json!({"case_id": "a", "reservation": "b"});
    assert_says(app.refusal("run_case", reserved).await, "reservation: is not expected here");
}

#[tokio::test]
async fn arguments_that_can_mean_only_one_thing_are_accepted() {
    let (app, runner, case) = App::with_case().await;
    let arguments = json!({
        "case_id": case, "wait": "false", "healing": "false", "timeout_seconds": "60", "idempotency_key": 7,
        "environment": "", "runner_id": null, "watch_files": [{"path": "a.js", "lines": 3, "status": ""}],
    });
    assert_eq!(app.call("run_case", arguments).await["status"], "queued");
    assert_eq!(runner.claim().await.job["settings"]["healing"], false);
}

#[tokio::test]
async fn a_waiting_run_sends_progress_to_a_client_that_asks() {
    let (app, runner, case) = App::with_case().await;
    let params = json!({"name": "run_case", "arguments": {"case_id": case}, "_meta": {"progressToken": "p"}});
    let mut response = app.send(app.request("tools/call", params)).await;
    let mut stream = String::new();
    let mut read_until = async |text: &str| {
        while !stream.contains(text) {
            stream += str::from_utf8(&response.chunk().await.unwrap().expect(text)).unwrap();
        }
    };
    read_until("0 of 3 steps done").await;
    let lease = runner.claim().await;
    lease.step(crate::support::passed(0)).await;
    read_until("1 of 3 steps done").await;
    lease.pass().await;
    read_until(r#""status":"passed""#).await;
}
