//! What must hold of each run, whatever went wrong. An error names the rule that was broken.

use std::collections::BTreeSet;

use cuecast_protocol::{CLEANUP_LIMIT_MS, LeaseId, RunnerId, Text};

use super::site::CLEANUP_STEP;
use crate::Timestamp;
use crate::ids::TaskId;
use crate::queue::JobRow;
use crate::runs::Report;
use crate::status::{CleanupStatus, Ending, Status};
use crate::tasks::TaskRow;

pub type Verdict = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    holds.then_some(()).ok_or(otherwise)
}

/// What has been seen of one run.
pub struct Run {
    pub id: TaskId,
    pub lease: Option<LeaseId>,
    /// The steps whose results the server has said that it has.
    pub acknowledged: BTreeSet<u32>,
    /// The first final status, with its reason.
    pub ending: Option<(Status, Option<Text>)>,
    /// Those of its main steps.
    orders: usize,
    pub has_cleaned_up: bool,
}

impl Run {
    pub fn new(id: TaskId) -> Self {
        Self {
            id,
            lease: None,
            acknowledged: BTreeSet::new(),
            ending: None,
            orders: 0,
            has_cleaned_up: false,
        }
    }

    pub fn leased(&mut self, lease: LeaseId) -> Verdict {
        require(*self.lease.get_or_insert(lease.clone()) == lease, "a run was leased twice")
    }

    /// Someone who is told that a run is lost may start it again, so by then it must have stopped acting.
    pub fn ordered(
        &mut self,
        step: usize,
        runner: Option<&RunnerId>,
        job: &JobRow,
        now: Timestamp,
    ) -> Verdict {
        require(!self.has_cleaned_up, "a step acted after its clean-up, or that acted twice")?;
        if step == CLEANUP_STEP {
            self.has_cleaned_up = true;
            let is_in_time = |ended_at: Timestamp| now.millis_since(ended_at) <= u64::from(CLEANUP_LIMIT_MS);
            require(job.finished_at.is_none_or(is_in_time), "clean-up acted after its limit")?;
        } else {
            require(step >= self.orders, "a step acted twice")?;
            require(step == self.orders, "a step was left out")?;
            self.orders += 1;
        }
        require(job.runner_id.as_ref() == runner, "a step acted on a runner that the run was not given to")?;
        require(
            job.status != Status::Lost && job.lease_expires_at > Some(now),
            "a step acted without a lease",
        )
    }

    pub fn seen(&mut self, task: &TaskRow, job: &JobRow) -> Verdict {
        self.ending = task.status.is_final().then(|| (task.status, task.reason.clone()));
        require(task.status == job.status, "a run and its only job disagree")
    }

    pub fn swept(&self, job: &JobRow, now: Timestamp) -> Verdict {
        let is_overdue = job.deadline_at <= now || job.lease_expires_at.is_some_and(|expiry| expiry <= now);
        require(job.status.is_final() || !is_overdue, "a run outlived its limit or its lease")
    }

    pub fn reported(&self, report: &Report) -> Verdict {
        let Report { task, cases, .. } = report;
        let steps = &cases[0].steps;
        require(
            self.ending == Some((task.status, task.reason.clone())),
            "a final status or its reason changed",
        )?;
        require(
            task.reason.as_ref().is_some_and(|reason| !reason.to_string().is_empty()),
            "a run ended with no reason",
        )?;
        let is_kept = |step: &u32| steps[*step as usize].result.is_some();
        require(self.acknowledged.iter().all(is_kept), "an acknowledged result was lost")?;
        require(self.has_cleaned_up || !steps[CLEANUP_STEP].passed(), "clean-up passed without acting")?;
        let is_said = report
            .cleanup()
            .is_some_and(|status| status.needs_attention() || status == CleanupStatus::Pending);
        require(
            self.orders == 0 || self.has_cleaned_up || is_said,
            "a report hides that clean-up did not run",
        )?;
        require(
            !steps[self.orders..CLEANUP_STEP].iter().any(|step| step.passed()),
            "a step passed without acting",
        )?;
        let says_nothing_acted = matches!(
            task.ending.as_ref().map(|ending| &ending.0),
            Some(Ending::NotTaken { .. } | Ending::CancelledInQueue { .. } | Ending::RunnersGone)
        );
        require(!says_nothing_acted || self.orders == 0, "a run that acted is said not to have")?;
        let is_whole = self.orders == CLEANUP_STEP && self.has_cleaned_up;
        require(task.status != Status::Passed || is_whole, "a run passed without acting")?;
        require(task.status != Status::Failed, "the app was blamed for a fault that was not its own")
    }
}
