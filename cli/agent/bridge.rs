//! `cuecast mcp`: carries MCP between standard input and output and the server's endpoint.
//!
//! Messages pass as they are, so the client and the server agree on a revision between themselves. Each is posted
//! once: a call that may have arrived is never sent again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::StreamExt;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{RequestBuilder, Response};
use rmcp::model::ErrorCode;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_MCP_METHOD, HEADER_MCP_NAME, HEADER_MCP_PROTOCOL_VERSION, JSON_MIME_TYPE,
};
use serde_json::{Value, json};
use sse_stream::SseStream;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::{AbortHandle, JoinSet};

use crate::client::connection::Connection;
use crate::client::{self, http};
use crate::config::UrlArg;

/// How long calls may take to finish once the input has ended. A run that they started goes on regardless.
const EXIT_GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    url: UrlArg,
}

struct Bridge {
    http: reqwest::Client,
    connection: Connection,
    output: UnboundedSender<Value>,
    /// What `initialize` agreed on. From 2026-07-28 on there is no such call, and each request names its revision.
    revision: Mutex<Value>,
}

pub async fn run(args: Args) -> Result<()> {
    let connection = args.url.connection()?;
    let (output, messages) = mpsc::unbounded_channel();
    let bridge =
        Bridge { http: http::client(&connection.url)?, connection, output, revision: Mutex::default() };
    tokio::try_join!(read_input(Arc::new(bridge)), write_output(messages))?;
    Ok(())
}

async fn read_input(bridge: Arc<Bridge>) -> Result<()> {
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    let (mut calls, mut by_id) = (JoinSet::new(), HashMap::<String, AbortHandle>::new());
    while let Some(line) = lines.next_segment().await? {
        while calls.try_join_next().is_some() {}
        by_id.retain(|_, call| !call.is_finished());
        match serde_json::from_slice::<Value>(&line) {
            _ if line.trim_ascii().is_empty() => {}
            Err(_) => bridge.fail(&Value::Null, ErrorCode::PARSE_ERROR, "The line is not JSON."),
            Ok(message) if !message.is_object() => {
                bridge.fail(
                    &Value::Null,
                    ErrorCode::INVALID_REQUEST,
                    "Send one JSON-RPC object on each line.",
                );
            }
            // The server keeps no session in which to look a call up. It takes a closed connection as cancelling.
            Ok(message) if message["method"] == "notifications/cancelled" => {
                by_id.remove(&message["params"]["requestId"].to_string()).inspect(|call| call.abort());
            }
            Ok(message) => {
                let id = request_id(&message).map(Value::to_string);
                let call = calls.spawn(bridge.clone().forward(message));
                by_id.extend(id.map(|id| (id, call)));
            }
        }
    }
    tokio::time::timeout(EXIT_GRACE, calls.join_all()).await.ok();
    Ok(())
}

/// The only writer, so that a cancelled call cannot leave half a line.
async fn write_output(mut messages: UnboundedReceiver<Value>) -> Result<()> {
    let mut stdout = tokio::io::stdout();
    while let Some(message) = messages.recv().await {
        stdout.write_all(format!("{message}\n").as_bytes()).await?;
        stdout.flush().await?;
    }
    Ok(())
}

fn request_id(message: &Value) -> Option<&Value> {
    message.get("method").and(message.get("id"))
}

impl Bridge {
    async fn forward(self: Arc<Self>, message: Value) {
        let Err(error) = self.exchange(&message).await else { return };
        // Some clients show only the log of a server that does not start.
        eprintln!("error: {error:#}");
        if let Some(id) = request_id(&message) {
            self.fail(id, ErrorCode::INTERNAL_ERROR, &format!("{error:#}"));
        }
    }

    async fn exchange(&self, message: &Value) -> Result<()> {
        let reply = client::send(&self.connection.url, self.request(message)).await?;
        let Some(id) = request_id(message) else { return Ok(reply.error_for_status().map(drop)?) };
        let mut answer = self.answer(reply).await?;
        if message["method"] == "initialize" {
            *self.revision.lock().unwrap() = answer["result"]["protocolVersion"].clone();
        }
        // A refusal of the whole request may lack its id.
        answer["id"] = id.clone();
        self.output.send(answer).ok();
        Ok(())
    }

    fn request(&self, message: &Value) -> RequestBuilder {
        let (Connection { url, token }, params) = (&self.connection, &message["params"]);
        let agreed = self.revision.lock().unwrap().clone();
        let revision = params["_meta"].get("io.modelcontextprotocol/protocolVersion").unwrap_or(&agreed);
        let headers = [
            (HEADER_MCP_PROTOCOL_VERSION, revision),
            (HEADER_MCP_METHOD, &message["method"]),
            (HEADER_MCP_NAME, params.get("name").unwrap_or(&params["uri"])),
        ];
        let mut request = self.http.post(format!("{url}/mcp")).bearer_auth(token.expose()).json(message);
        for (name, value) in headers {
            if let Some(value) = value.as_str().and_then(|text| HeaderValue::from_str(text).ok()) {
                request = request.header(name, value);
            }
        }
        request.header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"))
    }

    /// The response to a request. What comes before it, such as progress, is passed on.
    async fn answer(&self, reply: Response) -> Result<Value> {
        let (status, kind) = (reply.status(), reply.headers().get(CONTENT_TYPE));
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM_MIME_TYPE.as_bytes())) {
            let text = reply.text().await?;
            let body: Value = serde_json::from_str(&text).unwrap_or_default();
            if body.get("jsonrpc").is_none() {
                bail!("the server answered {status}: {}", body["error"]["message"].as_str().unwrap_or(&text));
            }
            return Ok(body);
        }
        let mut events = SseStream::from_bytes_stream(reply.bytes_stream());
        while let Some(Ok(event)) = events.next().await {
            let Some(data) = event.data.filter(|data| !data.is_empty()) else { continue };
            let message: serde_json::Map<_, _> =
                serde_json::from_str(&data).context("the server sent no JSON")?;
            if !message.contains_key("method") {
                return Ok(message.into());
            }
            self.output.send(message.into()).ok();
        }
        bail!(
            "the connection to the server broke. What the call started may be going on: \
             repeat it with the same idempotency_key, or look in list_runs"
        )
    }

    fn fail(&self, id: &Value, code: ErrorCode, message: &str) {
        self.output
            .send(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
            .ok();
    }
}
