//! Chrome's DevTools protocol over `--remote-debugging-pipe`: JSON messages, each ended by a zero byte.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::os::Pipe;

pub struct DevTools {
    pipe: BufReader<Pipe>,
    last_id: u32,
    /// The start of a message, if a read was cancelled in the middle of it.
    unread: Vec<u8>,
}

#[derive(Deserialize)]
pub struct Refusal {
    pub message: String,
}

/// A reply, or an event.
#[derive(Deserialize)]
pub struct Message {
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    id: Option<u32>,
    error: Option<Refusal>,
    #[serde(default)]
    result: Value,
}

impl DevTools {
    pub fn new(pipe: Pipe) -> Self {
        Self { pipe: BufReader::new(pipe), last_id: 0, unread: Vec::new() }
    }

    /// The outer error means that Chrome has gone.
    pub async fn call(&mut self, method: &str, params: Value) -> io::Result<Result<Value, Refusal>> {
        self.send(json!({ "method": method, "params": params })).await
    }

    /// Chrome's name for what keeps it from loading `url`, such as `net::ERR_CERT_DATE_INVALID`. No window shows the try.
    pub async fn load_error(&mut self, url: &str) -> Option<String> {
        let hidden = json!({ "url": "about:blank", "hidden": true, "background": true });
        let tab = self.call("Target.createTarget", hidden).await.ok()?.ok()?;
        let attachment = json!({ "targetId": tab["targetId"], "flatten": true });
        let session = self.call("Target.attachToTarget", attachment).await.ok()?.ok()?;
        let load =
            json!({ "sessionId": session["sessionId"], "method": "Page.navigate", "params": { "url": url } });
        let loaded = self.send(load).await;
        self.call("Target.closeTarget", tab).await.ok();
        Some(loaded.ok()?.ok()?["errorText"].as_str()?.to_owned())
    }

    async fn send(&mut self, command: Value) -> io::Result<Result<Value, Refusal>> {
        self.post(command).await?;
        loop {
            let message = self.next_message().await?;
            if message.id == Some(self.last_id) {
                return Ok(message.error.map_or(Ok(message.result), Err));
            }
        }
    }

    /// Sends a command without waiting for its reply.
    pub async fn post(&mut self, mut command: Value) -> io::Result<()> {
        self.last_id += 1;
        command["id"] = self.last_id.into();
        self.pipe.write_all(format!("{command}\0").as_bytes()).await?;
        self.pipe.flush().await
    }

    pub async fn next_message(&mut self) -> io::Result<Message> {
        self.pipe.read_until(0, &mut self.unread).await?;
        let bytes = std::mem::take(&mut self.unread);
        Ok(serde_json::from_slice(bytes.strip_suffix(&[0]).ok_or(io::ErrorKind::UnexpectedEof)?)?)
    }
}
