//! What the runner is doing, for its owner to see, and the two ways in which they can step in.

use std::cell::RefCell;

use cuecast_protocol::Text;
use cuecast_protocol::runner::{Outdated, Standing};
use serde::Serialize;

use crate::host::Signal;
use crate::recording::manual::BrowserLock;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Activity {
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

impl From<Outdated> for Activity {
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
pub struct Station {
    activity: RefCell<Activity>,
    standing: RefCell<Option<Standing>>,
    pub(super) retry: Signal,
    pub browser_lock: BrowserLock,
    change: Signal,
}

impl Station {
    /// For a host on which nobody records manually, so that no recording can have been left open.
    pub fn unattended() -> Self {
        let station = Self::default();
        station.browser_lock.end_recording();
        station
    }

    pub fn activity(&self) -> Activity {
        self.activity.borrow().clone()
    }

    pub fn standing(&self) -> Option<Standing> {
        self.standing.borrow().clone()
    }

    pub fn has_job(&self) -> bool {
        matches!(*self.activity.borrow(), Activity::Running { .. } | Activity::Recording { .. })
    }

    pub fn show(&self, activity: Activity) {
        if matches!(
            activity,
            Activity::NoServer
                | Activity::SignedOut
                | Activity::Revoked
                | Activity::Outdated
                | Activity::ServerOutdated
                | Activity::Refused { .. }
        ) {
            self.standing.take();
        }
        self.activity.replace(activity);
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

    /// Cuts short the pause after a refusal, since the credential is new.
    pub fn retry_now(&self) {
        self.retry.raise();
    }
}
