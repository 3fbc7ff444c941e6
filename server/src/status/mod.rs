//! How a task, a job or a case stands.

mod cleanup;
mod ending;

use cuecast_protocol::FailureKind;
use cuecast_protocol::runner::StopReason;

pub use self::cleanup::CleanupStatus;
pub(crate) use self::ending::Ending;
use crate::db::text_enum;

text_enum!(Status {
    Queued = "queued",
    Running = "running",
    /// For a recording: it was saved.
    Passed = "passed",
    Failed = "failed",
    Error = "error",
    Cancelled = "cancelled",
    TimedOut = "timed_out",
    Lost = "lost",
});

impl Status {
    pub fn after(failure: FailureKind) -> Self {
        if failure.blames_the_runner() { Self::Error } else { Self::Failed }
    }

    pub fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }

    /// What to tell a runner that still holds the job.
    pub fn stop_reason(self) -> Option<StopReason> {
        match self {
            Self::Queued | Self::Running => None,
            Self::Passed => Some(StopReason::Finished),
            Self::TimedOut => Some(StopReason::TimedOut),
            Self::Failed | Self::Error | Self::Cancelled | Self::Lost => Some(StopReason::Cancelled),
        }
    }
}
