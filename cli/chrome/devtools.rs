//! Chrome's DevTools protocol over `--remote-debugging-pipe`: JSON messages, each ended by a zero byte.

use std::io;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::os::Pipe;

pub struct DevTools {
    pipe: BufReader<Pipe>,
    last_id: u32,
}

#[derive(Deserialize)]
pub struct Refusal {
    pub message: String,
}

#[derive(Deserialize)]
struct Message {
    id: Option<u32>,
    error: Option<Refusal>,
}

impl DevTools {
    pub fn new(pipe: Pipe) -> Self {
        Self { pipe: BufReader::new(pipe), last_id: 0 }
    }

    /// The outer error means that Chrome has gone.
    pub async fn call(&mut self, method: &str, params: Value) -> io::Result<Result<(), Refusal>> {
        self.last_id += 1;
        let command = json!({ "id": self.last_id, "method": method, "params": params });
        self.pipe.write_all(format!("{command}\0").as_bytes()).await?;
        self.pipe.flush().await?;
        loop {
            let mut bytes = vec![];
            self.pipe.read_until(0, &mut bytes).await?;
            let text = bytes.strip_suffix(&[0]).ok_or(io::ErrorKind::UnexpectedEof)?;
            let message: Message = serde_json::from_slice(text)?;
            if message.id == Some(self.last_id) {
                return Ok(message.error.map_or(Ok(()), Err));
            }
        }
    }
}
