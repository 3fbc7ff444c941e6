//! The demo's part as an agent: it records and replays through the server's MCP endpoint.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::flow;
use super::mcp::Client;

const RUNNER_TIMEOUT: Duration = Duration::from_secs(60);
const RUNNER_POLL: Duration = Duration::from_millis(100);

pub async fn wait_for_runner(mcp: &Client) -> Result<()> {
    let started = Instant::now();
    loop {
        let listed = mcp.call("list_runners", json!({})).await?;
        if listed["runners"].as_array().into_iter().flatten().any(|runner| runner["online"] == true) {
            return Ok(());
        }
        ensure!(
            started.elapsed() < RUNNER_TIMEOUT,
            "Chrome started, but its extension did not reach the server in {} s",
            RUNNER_TIMEOUT.as_secs()
        );
        tokio::time::sleep(RUNNER_POLL).await;
    }
}

/// Returns the case's id.
pub async fn record(mcp: &Client, project_id: &str, start_url: &str) -> Result<String> {
    println!("\nRecording \"{}\"", flow::CASE_NAME);
    let start = json!({ "project_id": project_id, "name": flow::CASE_NAME, "start_url": start_url });
    let recording_id = text(&mcp.call("start_recording", start).await?["recording_id"])?;
    for (title, actions) in flow::stages() {
        let done =
            mcp.call("record_actions", json!({ "recording_id": recording_id, "actions": actions })).await?;
        ensure!(done["status"] == "ok", "the recording stopped at \"{title}\": {done}");
        println!("  {title} ({} actions)", actions.len());
    }
    text(&mcp.call("finish_recording", json!({ "recording_id": recording_id })).await?["case_id"])
}

/// Prints the result and the link to its report, and returns whether the case passed.
pub async fn replay(mcp: &Client, case_id: &str) -> Result<bool> {
    println!("\nReplaying it");
    let started = Instant::now();
    let run = mcp.call("run_case", json!({ "case_id": case_id })).await?;
    let (status, report) = (text(&run["status"])?, &run["report"]);
    println!("  {status} in {:.1} s", started.elapsed().as_secs_f32());
    if !report["failure"].is_null() {
        println!("  {}", report["failure"]);
    }
    println!("\nReport: {}", text(&report["url"])?);
    Ok(status == "passed")
}

fn text(value: &Value) -> Result<String> {
    value.as_str().map(str::to_owned).with_context(|| format!("the server sent {value} where text belongs"))
}
