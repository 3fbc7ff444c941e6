//! Calls to the server's runner routes.

use cuecast_protocol::runner::{ErrorReply, MAX_WAIT_MS, Outdated, PREFIX};
use cuecast_protocol::{Text, text};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Body, Clock, Millis, Network};

/// Longer than any poll, and short of the 30 s at which Chrome ends a worker.
const CALL_LIMIT: Millis = MAX_WAIT_MS as Millis + 5_000;
const RETRY_PAUSE: Millis = 500;

#[derive(Clone, Debug, PartialEq)]
pub enum CallError {
    /// Worth trying again.
    Unreachable,

    Refused {
        status: u16,
        message: Text,
        outdated: Option<Outdated>,
    },
}

impl From<CallError> for Text {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Unreachable => text!("server-unreachable"),
            CallError::Refused { message, .. } => message,
        }
    }
}

pub async fn post<R: DeserializeOwned>(
    network: &impl Network,
    path: &str,
    body: &impl Serialize,
    limit: Option<Millis>,
) -> Result<R, CallError> {
    let json = serde_json::to_string(body).expect("protocol types serialise");
    call(network, path, Body::Json(&json), limit.unwrap_or(CALL_LIMIT)).await
}

pub async fn put<R: DeserializeOwned>(
    network: &impl Network,
    path: &str,
    bytes: &[u8],
) -> Result<R, CallError> {
    call(network, path, Body::Bytes(bytes), CALL_LIMIT).await
}

pub async fn upload(network: &impl Network, path: &str, bytes: &[u8]) -> Result<(), CallError> {
    put::<IgnoredAny>(network, path, bytes).await.map(drop)
}

async fn call<R: DeserializeOwned>(
    network: &impl Network,
    path: &str,
    body: Body<'_>,
    limit: Millis,
) -> Result<R, CallError> {
    let response = network.call_server(&format!("{PREFIX}{path}"), body, limit).await;
    let response = response.ok_or(CallError::Unreachable)?;
    let refused = |message, outdated| CallError::Refused { status: response.status, message, outdated };
    match response.status {
        200..300 => {
            serde_json::from_str(&response.body).map_err(|_| refused(text!("server-reply-unreadable"), None))
        }
        408 | 429 | 500.. => Err(CallError::Unreachable),
        status => Err(match serde_json::from_str(&response.body) {
            Ok(ErrorReply { error }) => refused(Text::from(&error.message), error.outdated()),
            Err(_) => refused(text!("server-answered", status = status), None),
        }),
    }
}

/// Repeats a call that did not reach the server, for as long as `has_time` holds for the present moment.
pub async fn retry_while<R>(
    clock: &impl Clock,
    has_time: impl Fn(Millis) -> bool,
    attempt: impl AsyncFn() -> Result<R, CallError>,
) -> Result<R, CallError> {
    loop {
        match attempt().await {
            Err(CallError::Unreachable) if has_time(clock.now()) => clock.sleep(RETRY_PAUSE).await,
            result => return result,
        }
    }
}
