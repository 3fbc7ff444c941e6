//! The runner's life: register, claim a job, hold its lease while it runs, give it back.

mod control;
mod renewal;

use cuecast_protocol::runner::{Claim, Claimed, Finish, Lease, MAX_WAIT_MS, Pairing, Register, Registered};
use cuecast_protocol::{Failure, FailureKind, LeaseId, PROTOCOL_VERSION, Text, Work, text};
use futures::FutureExt;
use futures::future::{join, join3};

pub use self::control::{JobLabel, RunnerControl, RunnerState};
use crate::executor::Permit;
use crate::host::{CallError, Device, Host, Memory, Millis, alongside, post, race, within};
use crate::job::{self, LeaseClient, Outbox};
use crate::urls::OwnServer;

const UNREACHABLE_PAUSE: Millis = 1_000;
/// Shorter than the time for which registering counts as being online.
const PRESENCE_PAUSE: Millis = 2_000;
const REFUSED_PAUSE: Millis = 15_000;

/// How long to keep trying to report a job that an earlier worker left unfinished.
const REPORTING_TIME: Millis = 30_000;

struct Runner<'a, H> {
    host: &'a H,
    pairing: &'a Pairing,
    control: &'a RunnerControl,
    complain: fn(&str),
}

/// Takes jobs for as long as the worker lives. `control` shows why it cannot, and `complain` hears of faults.
pub async fn run_forever(host: &impl Host, pairing: &Pairing, control: &RunnerControl, complain: fn(&str)) {
    let runner = Runner { host, pairing, control, complain };
    control.show(RunnerState::Connecting);
    runner.report_interrupted_job().await;
    runner.tidy_up().await;
    loop {
        let retry = control.retry.raised();
        let (state, pause) = match runner.take_jobs().await {
            CallError::Unreachable => (RunnerState::Unreachable, UNREACHABLE_PAUSE),
            CallError::Refused { outdated: Some(side), .. } => (side.into(), REFUSED_PAUSE),
            CallError::Refused { status: 404 | 409, .. } => (RunnerState::Connecting, UNREACHABLE_PAUSE),
            CallError::Refused { status: 401, .. } if pairing.by_sign_in => {
                (RunnerState::SignedOut, REFUSED_PAUSE)
            }
            CallError::Refused { status: 403, .. } if pairing.by_sign_in => {
                (RunnerState::Revoked, REFUSED_PAUSE)
            }
            CallError::Refused { message, .. } => {
                complain(&message.to_string());
                (RunnerState::Refused { message }, REFUSED_PAUSE)
            }
        };
        control.show(state);
        within(host, pause, retry).await;
    }
}

/// How this browser introduces itself to its server.
pub async fn describe_device(device: &impl Device, name: String, ephemeral: bool) -> Register {
    Register {
        device_id: recall_or_make(device, Memory::DeviceId).await,
        name,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        protocol: PROTOCOL_VERSION,
        ephemeral,
        reserved: false,
    }
}

async fn recall_or_make(device: &impl Device, memory: Memory) -> String {
    if let Some(id) = device.recall(memory).await {
        return id;
    }
    let id = device.random_id();
    device.remember(memory, Some(&id)).await;
    id
}

fn state_of(lease: &Lease) -> RunnerState {
    let job = JobLabel { name: lease.name.clone(), requester: lease.requester.clone() };
    match lease.job.work {
        Work::Run(_) => RunnerState::Running { job },
        Work::Recording(_) => RunnerState::Recording { job: Some(job) },
    }
}

impl<H: Host> Runner<'_, H> {
    /// Returns only with the reason to register again.
    async fn take_jobs(&self) -> CallError {
        let registered = match self.register().await {
            Ok(registered) => registered,
            Err(error) => return error,
        };
        self.control.set_standing(registered.standing.clone());
        loop {
            self.control.show(RunnerState::Idle);
            if let Err(error) = self.wait_for_browser().await {
                return error;
            }
            // Reading the id from storage each time also tells Chrome that this worker is in use.
            let claim_id = recall_or_make(self.host, Memory::ClaimId).await;
            let claim = Claim { runner_id: registered.runner_id.clone(), claim_id, wait_ms: MAX_WAIT_MS };
            let browser_taken =
                self.control.browser_lock.until_free_is(false).map(|()| Ok(Claimed { lease: None }));
            match race(browser_taken, post(self.host, "/claim", &claim, None)).await {
                Ok(Claimed { lease: Some(lease) }) => self.hold(lease, &registered).await,
                Ok(Claimed { lease: None }) => {}
                Err(error) => return error,
            }
        }
    }

    /// While its user records manually, the runner stays online and jobs wait in the queue.
    async fn wait_for_browser(&self) -> Result<(), CallError> {
        while !self.control.browser_lock.is_free() {
            self.register().await?;
            within(self.host, PRESENCE_PAUSE, self.control.browser_lock.until_free_is(true)).await;
        }
        Ok(())
    }

    async fn register(&self) -> Result<Registered, CallError> {
        let mut device =
            describe_device(self.host, self.pairing.name.clone(), self.pairing.throwaway_profile).await;
        if let Some(id) = &self.pairing.device_id {
            device = Register { device_id: id.clone(), reserved: self.pairing.reserved, ..device };
        }
        post(self.host, "/register", &device, None).await
    }

    async fn hold(&self, lease: Lease, registered: &Registered) {
        let host = self.host;
        let permit = Permit::new(host.now(), lease.ttl_ms.into(), lease.job.time_left_ms);
        let _guard = self.control.browser_lock.lock_for_job();
        let stop_pressed = self.control.browser_lock.stop_requested();
        self.control.show(state_of(&lease));
        let client = LeaseClient::new(host, &lease.id, &permit);
        // In this order, a worker that is stopped in between can never be given the same job again.
        let note_lease = async {
            host.remember(Memory::LeaseId, Some(lease.id.as_str())).await;
            host.remember(Memory::ClaimId, None).await;
        };
        alongside(join(note_lease, renewal::confirm(&client)), permit.watch_for_freezes(host)).await;

        let outbox = Outbox::default();
        let own_server = OwnServer { url: self.pairing.server_url.clone(), id: registered.server_id.clone() };
        let work = async {
            let failure =
                Box::pin(job::run(&client, &outbox, &self.control.browser_lock, own_server, lease.job))
                    .await
                    .err();
            outbox.emptied().await;
            client.send("finish", &Finish { failure }).await.ok();
        };
        let obey_stop = async {
            stop_pressed.await;
            outbox.push_stop();
            permit.revoke(text!("stopped-in-panel"));
        };
        let keep_lease = join(renewal::keep_renewing(&client), permit.watch_for_freezes(host));
        alongside(work, join3(keep_lease, outbox.deliver(&client), obey_stop)).await;
        self.tidy_up().await;
    }

    /// A job is never resumed: its last input may or may not have arrived.
    async fn report_interrupted_job(&self) {
        let Some(lease) = self.host.recall(Memory::LeaseId).await.map(LeaseId::from) else { return };
        self.host.remember(Memory::ClaimId, None).await;
        self.host.close_tabs().await;
        let permit = Permit::new(self.host.now(), REPORTING_TIME, 0);
        let failure = Failure::new(FailureKind::OutcomeUnknown, text!("stopped-worker"));
        let client = LeaseClient::new(self.host, &lease, &permit);
        client.send("finish", &Finish { failure: Some(failure) }).await.ok();
    }

    async fn tidy_up(&self) {
        self.host.close_tabs().await;
        // No job is claimed until the profile is empty, since it would start signed in as the last one ended.
        while self.pairing.throwaway_profile
            && let Err(error) = self.host.clear_profile().await
        {
            (self.complain)(&format!("The profile could not be cleared: {}", Text::from(error)));
            self.host.sleep(UNREACHABLE_PAUSE).await;
        }
        self.host.remember(Memory::LeaseId, None).await;
    }
}
