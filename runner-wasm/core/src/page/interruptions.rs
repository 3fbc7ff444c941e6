//! Failures that come of the runner itself being stopped, which would otherwise be laid on its tab or on the app.

use cuecast_protocol::{Failure, FailureKind};

use super::Session;
use crate::host::{Host, Millis};

const QUITTING: &str =
    "The runner was stopped: its Chrome was closed, or `cuecast runner` was ended or killed.";

impl<H: Host> Session<'_, H> {
    /// The true cause of a `failure` of work that began at `began_at`.
    pub async fn root_cause(&self, failure: Failure, began_at: Millis) -> Failure {
        // Chrome closes every tab before it quits.
        if failure.kind == FailureKind::Browser && self.host.is_quitting().await {
            self.permit.revoke(QUITTING);
            return Failure::new(FailureKind::Browser, QUITTING);
        }
        match self.permit.freeze_since(began_at, self.host.now()) {
            // Every wait runs out during a freeze, whatever the app would have done.
            Some(freeze) if !failure.kind.blames_the_runner() => {
                let message = format!("{freeze}, so this may not be the app's fault: {}", failure.message);
                Failure { kind: FailureKind::Browser, message, ..failure }
            }
            _ => failure,
        }
    }
}
