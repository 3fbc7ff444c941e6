//! Sends a runner's downloads to a folder of its own, with no prompt.
//!
//! Preferences are not enough: Chrome always asks where to save in incognito, and holds back an XLSX file from a plain
//! `http` site. An extension may not use the command that ends both.

use std::collections::HashSet;
use std::convert::Infallible;
use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::devtools::{DevTools, Message};

pub struct DownloadFolder {
    path: PathBuf,
    is_watching: bool,
    /// The profile's own browser context, and each incognito session's.
    contexts: HashSet<String>,
}

impl DownloadFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, is_watching: false, contexts: HashSet::new() }
    }

    /// Returns only when Chrome has gone. It may be cancelled, and called again.
    pub async fn keep_applying(&mut self, devtools: &mut DevTools) -> io::Result<Infallible> {
        if !std::mem::replace(&mut self.is_watching, true) {
            let params = json!({ "discover": true, "filter": [{ "type": "page" }] });
            devtools.post(json!({ "method": "Target.setDiscoverTargets", "params": params })).await?;
        }
        loop {
            if let Some(command) = self.answer(devtools.next_message().await?) {
                devtools.post(command).await?;
            }
        }
    }

    /// The setting holds for a whole context, for as long as the tab that it was made in. That is the context's first,
    /// which closes last. `Browser.setDownloadBehavior` cannot name an incognito session.
    fn answer(&mut self, Message { method, params, .. }: Message) -> Option<Value> {
        let target = &params["targetInfo"];
        match method?.as_str() {
            "Target.targetCreated" if self.contexts.insert(target["browserContextId"].to_string()) => {
                Some(json!({
                    "method": "Target.attachToTarget",
                    "params": { "targetId": target["targetId"], "flatten": true },
                }))
            }
            "Target.attachedToTarget" => Some(json!({
                "sessionId": params["sessionId"],
                "method": "Page.setDownloadBehavior",
                "params": { "behavior": "allow", "downloadPath": self.path.to_string_lossy() },
            })),
            _ => None,
        }
    }
}
