//! Whether a server accepts the runner that this binary holds.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, bail};
use cuecast_protocol::PROTOCOL_VERSION;
use cuecast_protocol::runner::{Outdated, PREFIX, Versions};
use reqwest::StatusCode;
use serde_json::json;

use super::{http, send};

const TIMEOUT: Duration = Duration::from_secs(5);
const WATCH_INTERVAL: Duration = Duration::from_secs(30);
/// What a server accepts that has no route to say so.
const FIRST_ONLY: Versions = Versions { min: 1, max: 1 };

/// Fails only on a mismatch. A server that does not answer is left for the caller's other requests to report.
pub async fn check(url: &str) -> Result<()> {
    match accepted(url).await.map(|versions| versions.check(PROTOCOL_VERSION)) {
        Ok(Err(Outdated::Runner)) => bail!(
            "this cuecast is outdated: {url} gives its runner no jobs. Install the same release as the server, \
             and start the runner again"
        ),
        Ok(Err(Outdated::Server)) => bail!(
            "the server at {url} is outdated: it gives this cuecast's runner no jobs. Upgrade the server, or \
             install the same release as the server"
        ),
        Ok(Ok(())) | Err(_) => Ok(()),
    }
}

/// Warns when the server is replaced under a runner, whose side panel nobody may be looking at.
pub async fn watch(url: &str) -> Infallible {
    let mut has_warned = false;
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        let mismatch = check(url).await.err();
        if let (Some(mismatch), false) = (&mismatch, has_warned) {
            eprintln!("warning: {mismatch}");
        }
        has_warned = mismatch.is_some();
    }
}

async fn accepted(url: &str) -> Result<Versions> {
    let request = http::client(url)?.post(format!("{url}{PREFIX}/versions")).timeout(TIMEOUT);
    let reply = send(url, request.json(&json!({}))).await?;
    if reply.status() == StatusCode::NOT_FOUND {
        return Ok(FIRST_ONLY);
    }
    Ok(reply.error_for_status()?.json().await?)
}
