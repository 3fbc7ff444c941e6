//! Calls to the server's runner routes.

use std::cell::Cell;

use cuecast_protocol::LeaseId;
use cuecast_protocol::runner::{ErrorReply, MAX_WAIT_MS, Outdated, PREFIX};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Permit;
use crate::host::{Body, Clock, Millis, Network};

/// Longer than any poll, and short of the 30 s at which Chrome ends a worker.
const CALL_LIMIT: Millis = MAX_WAIT_MS as Millis + 5_000;
const RETRY_PAUSE: Millis = 500;
const SCREENSHOT_REST: Millis = 60_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CallError {
    /// Worth trying again.
    #[error("the server could not be reached")]
    Unreachable,
    #[error("{message}")]
    Refused { status: u16, message: String, outdated: Option<Outdated> },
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

pub async fn put_jpeg(network: &impl Network, path: &str, jpeg: &[u8]) -> Result<(), CallError> {
    call::<IgnoredAny>(network, path, Body::Jpeg(jpeg), CALL_LIMIT).await.map(drop)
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
        200..300 => serde_json::from_str(&response.body).map_err(|_| {
            refused("The runner cannot read the server's reply. Update the extension.".into(), None)
        }),
        408 | 429 | 500.. => Err(CallError::Unreachable),
        status => Err(match serde_json::from_str(&response.body) {
            Ok(ErrorReply { error }) => refused(error.message.clone(), error.outdated()),
            Err(_) => refused(format!("the server answered {status}"), None),
        }),
    }
}

/// Calls about one lease. Each can be repeated without harm, so it is tried until the lease runs out.
pub struct LeaseClient<'a, H> {
    pub host: &'a H,
    pub lease: &'a LeaseId,
    pub permit: &'a Permit,
    screenshots_resume_at: Cell<Millis>,
}

impl<'a, H: Clock + Network> LeaseClient<'a, H> {
    pub fn new(host: &'a H, lease: &'a LeaseId, permit: &'a Permit) -> Self {
        Self { host, lease, permit, screenshots_resume_at: Cell::default() }
    }

    pub fn path(&self, route: &str) -> String {
        format!("/leases/{}/{route}", self.lease)
    }

    pub async fn post<R: DeserializeOwned>(
        &self,
        route: &str,
        body: &impl Serialize,
    ) -> Result<R, CallError> {
        let path = self.path(route);
        self.persist(async || post(self.host, &path, body, None).await).await
    }

    pub async fn send(&self, route: &str, body: &impl Serialize) -> Result<(), CallError> {
        self.post::<IgnoredAny>(route, body).await.map(drop)
    }

    /// A server that renews the lease and still takes no screenshot has lost its screenshot store. The results must not wait
    /// for that, so this screenshot is given up, and so are those of the next while.
    pub async fn put_jpeg(&self, route: &str, jpeg: &[u8]) -> Result<(), CallError> {
        let (path, began_at) = (self.path(route), self.host.now());
        if began_at < self.screenshots_resume_at.get() {
            return Err(CallError::Unreachable);
        }
        let attempt = async || {
            let is_server_there = self.permit.was_renewed_after(began_at);
            match put_jpeg(self.host, &path, jpeg).await {
                Err(CallError::Unreachable) if is_server_there => {
                    self.screenshots_resume_at.set(self.host.now() + SCREENSHOT_REST);
                    Ok(Err(CallError::Unreachable))
                }
                outcome => outcome.map(Ok),
            }
        };
        self.persist(attempt).await?
    }

    pub(super) async fn persist<R>(
        &self,
        attempt: impl AsyncFn() -> Result<R, CallError>,
    ) -> Result<R, CallError> {
        loop {
            match attempt().await {
                Err(CallError::Unreachable) if !self.permit.has_lapsed(self.host.now()) => {
                    self.host.sleep(RETRY_PAUSE).await;
                }
                result => return result,
            }
        }
    }
}
