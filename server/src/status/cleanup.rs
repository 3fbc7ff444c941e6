//! How a clean-up stands, which says nothing of its case.

use crate::db::text_enum;

text_enum!(CleanupStatus {
    /// It is under way, or still to come.
    Pending = "pending",
    Passed = "passed",
    /// A step was skipped, because the case never got a value that it needs.
    Skipped = "skipped",
    Failed = "failed",
    /// It could not run, or could not finish.
    NotRun = "not_run",
});

impl CleanupStatus {
    /// What the case made may still be in the app.
    pub fn needs_attention(self) -> bool {
        matches!(self, Self::Failed | Self::NotRun)
    }
}
