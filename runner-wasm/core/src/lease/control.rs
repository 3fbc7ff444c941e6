//! What the runner is doing, and how its owner can stop a job or make it reconnect.

use std::cell::RefCell;

use cuecast_protocol::Text;
use cuecast_protocol::runner::{Outdated, Standing};
use serde::Serialize;

use crate::host::Signal;
use crate::recording::manual::BrowserLock;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum RunnerState {
    NoServer,
    SignedOut,
    Revoked,
    #[default]
    Connecting,
    Unreachable,
    /// The server does not accept this runner's protocol version any more.
    Outdated,
    /// The server does not know this runner's protocol version yet.
    ServerOutdated,
    /// In the server's own words.
    Refused {
        message: Text,
    },
    Idle,
    Running {
        job: JobLabel,
    },
    /// Without a job, the user is recording manually.
    Recording {
        job: Option<JobLabel>,
    },
}

impl From<Outdated> for RunnerState {
    fn from(side: Outdated) -> Self {
        match side {
            Outdated::Runner => Self::Outdated,
            Outdated::Server => Self::ServerOutdated,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JobLabel {
    pub name: String,
    pub requester: String,
}

#[derive(Default)]
pub struct RunnerControl {
    state: RefCell<RunnerState>,
    standing: RefCell<Option<Standing>>,
    pub(super) retry: Signal,
    pub browser_lock: BrowserLock,
    change: Signal,
}

impl RunnerControl {
    /// For a host on which nobody records manually, so that no recording can have been left open.
    pub fn unattended() -> Self {
        let control = Self::default();
        control.browser_lock.end_recording();
        control
    }

    pub fn state(&self) -> RunnerState {
        self.state.borrow().clone()
    }

    pub fn standing(&self) -> Option<Standing> {
        self.standing.borrow().clone()
    }

    pub fn has_job(&self) -> bool {
        matches!(*self.state.borrow(), RunnerState::Running { .. } | RunnerState::Recording { .. })
    }

    pub fn show(&self, state: RunnerState) {
        if matches!(
            state,
            RunnerState::NoServer
                | RunnerState::SignedOut
                | RunnerState::Revoked
                | RunnerState::Outdated
                | RunnerState::ServerOutdated
                | RunnerState::Refused { .. }
        ) {
            self.standing.take();
        }
        self.state.replace(state);
        self.change.raise();
    }

    pub fn set_standing(&self, standing: Standing) {
        self.standing.replace(Some(standing));
        self.change.raise();
    }

    /// Counts from this call.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        self.change.raised()
    }

    /// Ends the pause after a refusal. Call it when the credential has changed.
    pub fn retry_now(&self) {
        self.retry.raise();
    }
}
