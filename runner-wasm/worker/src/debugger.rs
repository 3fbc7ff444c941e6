//! Commands to `chrome.debugger`.

use cuecast_core::host::{BrowserResult, TabId};
use futures::FutureExt;
use futures::future::try_join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api;

/// A method and its parameters.
pub type Command = (&'static str, Value);

/// A tab, or one of its frames in another process.
pub fn debuggee(tab: TabId, session: Option<&str>) -> Value {
    match session {
        Some(session) => json!({ "tabId": tab.0, "sessionId": session }),
        None => json!({ "tabId": tab.0 }),
    }
}

pub fn send<T: DeserializeOwned>(
    debuggee: &Value,
    method: &str,
    parameters: Value,
) -> impl Future<Output = BrowserResult<T>> + use<T> {
    api::call("debugger.sendCommand", &[debuggee.clone(), json!(method), parameters])
}

/// Sends every command before it waits for any.
pub fn send_all(
    debuggee: &Value,
    commands: Vec<(&str, Value)>,
) -> impl Future<Output = BrowserResult<()>> + use<> {
    let sent: Vec<_> = commands
        .into_iter()
        .map(|(method, parameters)| send::<Value>(debuggee, method, parameters))
        .collect();
    try_join_all(sent).map(|results| results.map(drop))
}

/// Makes each request say whether a timer sent it. A new process forgets this, and so does `Debugger.disable`.
pub fn keep_async_stacks() -> Command {
    ("Debugger.setAsyncCallStackDepth", json!({ "maxDepth": 32 }))
}
