//! The server's own reasons for ending a job. They are stored beside its reason, so that a shared report can leave out
//! who ended it.

use serde::{Deserialize, Serialize};

use super::Status;
use crate::text::{Text, text};

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub(crate) enum Ending {
    CancelledInQueue { by: String },
    CancelledUnderWay { by: String },
    RunnerRevoked { by: String },
    Unpaired,
    TokenEnded,
    NotTaken { seconds: u32 },
    RunTooLong { seconds: u32 },
    RecordingTooLong { seconds: u32 },
    LeaseExpired,
    Restored,
    ServerAway,
    RunnersGone,
    RunnersOutdated,
    Unreadable { problem: Text },
}

impl Ending {
    pub fn status(&self) -> Status {
        match self {
            Self::CancelledInQueue { .. }
            | Self::CancelledUnderWay { .. }
            | Self::RunnerRevoked { .. }
            | Self::Unpaired
            | Self::TokenEnded => Status::Cancelled,
            Self::NotTaken { .. } | Self::RunTooLong { .. } | Self::RecordingTooLong { .. } => {
                Status::TimedOut
            }
            Self::LeaseExpired | Self::ServerAway | Self::Restored => Status::Lost,
            Self::RunnersGone | Self::RunnersOutdated | Self::Unreadable { .. } => Status::Error,
        }
    }

    /// Whether the runner is still trusted with the app, and so may undo what the job did there.
    pub fn allows_cleanup(&self) -> bool {
        matches!(self, Self::CancelledUnderWay { .. } | Self::RunTooLong { .. })
    }

    /// Whether no runner was ever given the job.
    pub fn precedes_every_step(&self) -> bool {
        matches!(
            self,
            Self::CancelledInQueue { .. }
                | Self::NotTaken { .. }
                | Self::RunnersGone
                | Self::RunnersOutdated
                | Self::Unreadable { .. }
        )
    }

    /// With another name for whoever ended the job.
    pub fn renaming(mut self, rename: impl FnOnce(&str) -> String) -> Self {
        if let Self::CancelledInQueue { by } | Self::CancelledUnderWay { by } | Self::RunnerRevoked { by } =
            &mut self
        {
            *by = rename(by);
        }
        self
    }

    pub fn text(&self) -> Text {
        match self {
            Self::CancelledInQueue { by } => text!("ending-cancelled-in-queue", by = by),
            Self::CancelledUnderWay { by } => text!("ending-cancelled-under-way", by = by),
            Self::RunnerRevoked { by } => text!("ending-runner-revoked", by = by),
            Self::Unpaired => text!("ending-unpaired"),
            Self::TokenEnded => text!("ending-token-ended"),
            Self::NotTaken { seconds } => text!("ending-not-taken", seconds = *seconds),
            Self::RunTooLong { seconds } => text!("ending-run-too-long", seconds = *seconds),
            Self::RecordingTooLong { seconds } => text!("ending-recording-too-long", seconds = *seconds),
            Self::LeaseExpired => text!("ending-lease-expired"),
            Self::Restored => text!("ending-restored"),
            Self::ServerAway => text!("ending-server-away"),
            Self::RunnersGone => text!("ending-runners-gone"),
            Self::RunnersOutdated => text!("ending-runners-outdated"),
            Self::Unreadable { problem } => text!("ending-unreadable", problem = problem),
        }
    }
}
