//! Keeps a lease with heartbeats, and ends its permit when the server says so.

use cuecast_protocol::runner::{Heartbeat, Wait};
use cuecast_protocol::text;

use crate::host::{CallError, Clock, Millis, Network, post};
use crate::job::LeaseClient;

const RETRY_PAUSE: Millis = 500;

async fn renew<H: Clock + Network>(client: &LeaseClient<'_, H>, wait: Millis) -> Result<(), CallError> {
    let (host, permit, sent_at) = (client.host, client.permit, client.host.now());
    let wait = Wait { wait_ms: wait as u32 };
    match post(host, &client.path("heartbeat"), &wait, Some(permit.ttl / 3)).await? {
        Heartbeat { stop: None, .. } => permit.renew(sent_at),
        Heartbeat { stop: Some(reason), cleanup_ms } => {
            let cleanup_until = (cleanup_ms > 0).then(|| sent_at + Millis::from(cleanup_ms));
            permit.stop(reason, cleanup_until);
            // It counts as a renewal only for clean-up, so that results which the server keeps failing on are given up.
            if cleanup_until.is_some() && permit.is_cleaning_up() {
                permit.renew(sent_at);
            }
        }
    }
    Ok(())
}

/// Comes before the first step. The claim's reply may have been so long on its way that the lease is over.
pub async fn confirm<H: Clock + Network>(client: &LeaseClient<'_, H>) {
    if let Err(error) = client.persist(async || renew(client, 0).await).await {
        client.permit.revoke(text!("stopped-unconfirmed", cause = error));
    }
}

/// Renews the lease until the server refuses. It goes on after a stop, while the last results are sent.
pub async fn keep_renewing<H: Clock + Network>(client: &LeaseClient<'_, H>) {
    let (host, permit) = (client.host, client.permit);
    loop {
        let sent_at = host.now();
        if let Err(refusal @ CallError::Refused { .. }) = renew(client, permit.ttl / 6).await {
            return permit.revoke(text!("stopped-lease-ended", cause = refusal));
        }
        host.sleep((sent_at + RETRY_PAUSE).saturating_sub(host.now())).await;
    }
}
