//! The runner's life: register, claim a job, hold its lease while it runs, give it back.

mod client;
mod outbox;
mod permit;

use cuecast_protocol::runner::{Claim, Claimed, Finish, Lease, MAX_WAIT_MS, Pairing, Register, Registered};
use cuecast_protocol::{Failure, FailureKind, LeaseId, PROTOCOL_VERSION};
use futures::future::join;

use self::client::CallError;
pub use self::client::LeaseClient;
pub use self::outbox::{Outbox, RawPicture};
pub use self::permit::Permit;
use crate::address::OwnServer;
use crate::host::{Host, Memory, Millis};
use crate::job;
use crate::signal::alongside;

const UNREACHABLE_PAUSE: Millis = 1_000;
const REFUSED_PAUSE: Millis = 15_000;

/// How long to keep trying to report a job that an earlier worker left unfinished.
const REPORTING_TIME: Millis = 30_000;

struct Runner<'a, H> {
    host: &'a H,
    pairing: &'a Pairing,
    complain: fn(&str),
}

/// Takes jobs for as long as the worker lives. `complain` hears why it cannot.
pub async fn run_forever(host: &impl Host, pairing: &Pairing, complain: fn(&str)) {
    let runner = Runner { host, pairing, complain };
    runner.report_interrupted_job().await;
    runner.tidy_up().await;
    loop {
        let pause = match runner.take_jobs().await {
            CallError::Unreachable | CallError::Refused { status: 404 | 409, .. } => UNREACHABLE_PAUSE,
            refusal => {
                complain(&refusal.to_string());
                REFUSED_PAUSE
            }
        };
        host.sleep(pause).await;
    }
}

impl<H: Host> Runner<'_, H> {
    /// Returns only with the reason to register again.
    async fn take_jobs(&self) -> CallError {
        let registered = match self.register().await {
            Ok(registered) => registered,
            Err(error) => return error,
        };
        loop {
            // Reading the id from storage each time also tells Chrome that this worker is in use.
            let claim_id = self.recall_or_make(Memory::ClaimId).await;
            let claim = Claim { runner_id: registered.runner_id.clone(), claim_id, wait_ms: MAX_WAIT_MS };
            match client::post(self.host, "/claim", &claim, None).await {
                Ok(Claimed { lease: Some(lease) }) => self.hold(lease, &registered).await,
                Ok(Claimed { lease: None }) => {}
                Err(error) => return error,
            }
        }
    }

    async fn register(&self) -> Result<Registered, CallError> {
        let register = Register {
            device_id: self.recall_or_make(Memory::DeviceId).await,
            name: self.pairing.name.clone(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            protocol: PROTOCOL_VERSION,
            ephemeral: self.pairing.throwaway_profile,
        };
        client::post(self.host, "/register", &register, None).await
    }

    async fn recall_or_make(&self, memory: Memory) -> String {
        if let Some(id) = self.host.recall(memory).await {
            return id;
        }
        let id = self.host.random_id();
        self.host.remember(memory, Some(&id)).await;
        id
    }

    async fn hold(&self, lease: Lease, registered: &Registered) {
        let host = self.host;
        let permit = Permit::new(host.now(), lease.ttl_ms.into(), lease.job.time_left_ms);
        // In this order, a worker that is stopped in between can never be given the same job again.
        host.remember(Memory::LeaseId, Some(lease.id.as_str())).await;
        host.remember(Memory::ClaimId, None).await;

        let client = LeaseClient { host, lease: &lease.id, permit: &permit };
        let outbox = Outbox::default();
        let own_server = OwnServer { url: self.pairing.server_url.clone(), id: registered.server_id.clone() };
        let work = async {
            let failure = Box::pin(job::run(&client, &outbox, own_server, lease.job)).await.err();
            outbox.emptied().await;
            client.send("finish", &Finish { failure }).await.ok();
        };
        alongside(work, join(permit::keep_renewing(&client), outbox.deliver(&client))).await;
        self.tidy_up().await;
    }

    /// A job is never resumed: its last input may or may not have arrived.
    async fn report_interrupted_job(&self) {
        let Some(lease) = self.host.recall(Memory::LeaseId).await.map(LeaseId::from) else { return };
        self.host.remember(Memory::ClaimId, None).await;
        self.host.close_tabs().await;
        let permit = Permit::new(self.host.now(), REPORTING_TIME, 0);
        let failure = Failure::new(
            FailureKind::OutcomeUnknown,
            "Chrome stopped the extension's service worker during the job. Whether the step under way reached \
             the page is unknown, and it was not sent again.",
        );
        let client = LeaseClient { host: self.host, lease: &lease, permit: &permit };
        client.send("finish", &Finish { failure: Some(failure) }).await.ok();
    }

    async fn tidy_up(&self) {
        self.host.close_tabs().await;
        // No job is claimed until the profile is empty, since it would start signed in as the last one ended.
        while self.pairing.throwaway_profile
            && let Err(error) = self.host.clear_profile().await
        {
            (self.complain)(&format!("The profile could not be cleared: {error}"));
            self.host.sleep(UNREACHABLE_PAUSE).await;
        }
        self.host.remember(Memory::LeaseId, None).await;
    }
}
