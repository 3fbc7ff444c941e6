//! Keeps many calls about one large run from each holding a copy of it.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::{Report, RunState, StepsOf};
use crate::Result;
use crate::coalesce::Coalescer;
use crate::ids::TaskId;

const SUBMISSIONS_AT_ONCE: usize = 2;

pub(crate) struct Traffic {
    pub(super) states: Coalescer<TaskId, Result<RunState>>,
    pub(super) reports: Coalescer<(TaskId, StepsOf), Result<Arc<Report>>>,
    /// For submitting several cases, which holds the steps of them all.
    pub(super) submissions: Semaphore,
}

impl Default for Traffic {
    fn default() -> Self {
        Self {
            states: Coalescer::default(),
            reports: Coalescer::default(),
            submissions: Semaphore::new(SUBMISSIONS_AT_ONCE),
        }
    }
}
