//! A job's calls to the server.

use std::cell::Cell;

use cuecast_protocol::LeaseId;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::executor::Permit;
use crate::host::{CallError, Clock, Millis, Network, post, retry_while, upload};

const SCREENSHOT_REST: Millis = 60_000;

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

    /// If the server renews the lease but keeps refusing a screenshot, its screenshot store is down. Results must not
    /// wait for that, so this screenshot is dropped, and so are all for [`SCREENSHOT_REST`].
    pub async fn upload(&self, route: &str, bytes: &[u8]) -> Result<(), CallError> {
        let (path, began_at) = (self.path(route), self.host.now());
        if began_at < self.screenshots_resume_at.get() {
            return Err(CallError::Unreachable);
        }
        let attempt = async || {
            let is_server_there = self.permit.was_renewed_after(began_at);
            match upload(self.host, &path, bytes).await {
                Err(CallError::Unreachable) if is_server_there => {
                    self.screenshots_resume_at.set(self.host.now() + SCREENSHOT_REST);
                    Ok(Err(CallError::Unreachable))
                }
                outcome => outcome.map(Ok),
            }
        };
        self.persist(attempt).await?
    }

    pub async fn persist<R>(&self, attempt: impl AsyncFn() -> Result<R, CallError>) -> Result<R, CallError> {
        retry_while(self.host, |now| !self.permit.has_lapsed(now), attempt).await
    }
}
