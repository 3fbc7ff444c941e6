//! The results that a runner sends.

use std::collections::BTreeMap;

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{Failure, LeaseId, Scrubber, Slot, StepResult, StepStatus, Verdict, text};

use super::items::Span;
use super::store::{self, RunCase};
use super::{Runs, cleanup};
use crate::accounts::RunnerCaller;
use crate::db::Tx;
use crate::queue::JobRow;
use crate::status::CleanupStatus;
use crate::tasks::{self, TaskRow};
use crate::{Error, Result};

/// Keeps what a runner discovers beside its results: the code that a case ran, and the passwords that it types.
pub(crate) trait Discoveries {
    /// Says whether it removed a secret, whose remnants are to be erased once `tx` has committed.
    async fn keep(&self, tx: &mut Tx, task: &TaskRow, case: &RunCase, outcome: &Outcome) -> Result<bool>;

    async fn erase_remnants(&self) -> Result<()>;
}

impl Runs {
    pub(crate) async fn save_results(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        outcomes: &[Outcome],
        discoveries: &impl Discoveries,
    ) -> Result<()> {
        let (mut tx, job, task) = self.begin_results(caller, lease, outcomes).await?;
        let cases = store::cases_at(&mut *tx, &task.id, &span_of(&job, outcomes)).await?;
        let mut has_scrubbed = false;
        let mut new_steps = BTreeMap::<u32, u32>::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Step { slot: Slot::Login, .. } if !job.has_login_item() => {}
                Outcome::Case { slot: Slot::Login, verdict, duration_ms } if !job.has_login_item() => {
                    keep_failed_login(&mut tx, &job, verdict, *duration_ms).await?;
                }
                Outcome::Step { slot, result } => {
                    let case = case_at(&cases, job.position_of(*slot), Some(result.index))?;
                    if store::insert_result(&mut tx, &task, case.position, result).await? {
                        *new_steps.entry(case.position).or_default() += 1;
                        self.note_repairs(&mut tx, &task, case, result).await?;
                    } else if case.verdict.is_none() || case.cleanup == Some(CleanupStatus::Pending) {
                        self.replace_result(&mut tx, &task, case, result).await?;
                    }
                }
                Outcome::Cleanup { slot } => {
                    cleanup::conclude(&mut tx, &task, case_at(&cases, job.position_of(*slot), None)?).await?;
                }
                Outcome::Footprint { slot, .. } => {
                    discoveries
                        .keep(&mut tx, &task, case_at(&cases, job.position_of(*slot), None)?, outcome)
                        .await?;
                }
                Outcome::Password { slot, step, .. } => {
                    let case = case_at(&cases, job.position_of(*slot), Some(*step))?;
                    has_scrubbed |= discoveries.keep(&mut tx, &task, case, outcome).await?;
                }
                Outcome::Learnt { slot, opening, steps } => {
                    self.keep_learnt(
                        &mut tx,
                        &task,
                        case_at(&cases, job.position_of(*slot), None)?,
                        (opening, steps),
                    )
                    .await?;
                }
                Outcome::Case { slot, verdict, duration_ms } => {
                    let case = case_at(&cases, job.position_of(*slot), None)?;
                    if store::set_verdict(&mut tx, &task.id, case.position, verdict, Some(*duration_ms))
                        .await?
                    {
                        self.note_verdict(&mut tx, (&task, &job), case, verdict).await?;
                    }
                }
            }
        }
        for (position, steps) in new_steps {
            store::add_steps_done(&mut tx, &task.id, position, steps).await?;
        }
        self.tasks.commit(tx, &task.id).await?;
        if has_scrubbed { discoveries.erase_remnants().await } else { Ok(()) }
    }

    /// What a step set off may end, or fail it, after its first result was sent.
    async fn replace_result(
        &self,
        tx: &mut Tx,
        task: &TaskRow,
        case: &RunCase,
        later: &StepResult,
    ) -> Result<()> {
        let earlier = store::result(&mut **tx, &task.id, case.position, later.index).await?;
        // A batch that was repeated may arrive after the one that followed it.
        let is_outdated = earlier.status == StepStatus::Failed && later.status != StepStatus::Failed;
        if is_outdated || earlier == *later {
            return Ok(());
        }
        // A step's repairs come once, with its first result or when a request has proved them.
        let mut result = later.clone();
        if earlier.repairs.is_empty() {
            self.note_repairs(tx, task, case, later).await?;
        } else {
            result.repairs = earlier.repairs;
        }
        // The earlier result may have been scrubbed of a password that the runner found only afterwards.
        Scrubber::of_distinctive(&self.projects.open_secrets(&mut **tx, case.case_id.as_str()).await?)
            .result(&mut result);
        store::replace_result(tx, &task.id, case.position, &result).await.map(drop)
    }

    /// Locks as much as the outcomes reach: their job and run, their cases too, or everything.
    async fn begin_results(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        outcomes: &[Outcome],
    ) -> Result<(Tx, JobRow, TaskRow)> {
        if outcomes.iter().any(reaches_past_its_run) {
            let mut tx = self.db().begin().await?;
            let job = self.queue.leased(&mut *tx, caller, lease).await?;
            let task = tasks::store::reload(&mut *tx, &job.task_id).await?;
            return Ok((tx, job, task));
        }
        let (mut tx, job, task) = self.tasks.edit_leased(caller, lease).await?;
        if !outcomes.iter().all(|it| matches!(it, Outcome::Step { result, .. } if result.repairs.is_empty()))
        {
            store::lock_cases(&mut tx, &task.id, &span_of(&job, outcomes)).await?;
        }
        Ok((tx, job, task))
    }
}

/// Whether it changes a project's sources, a case's steps or the history of either.
fn reaches_past_its_run(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Step { .. } | Outcome::Case { .. } | Outcome::Cleanup { .. } => false,
        Outcome::Footprint { footprint, .. } => footprint.code.is_some(),
        Outcome::Password { .. } | Outcome::Learnt { .. } => true,
    }
}

/// A job without a login item shows a failed login on its first case, whose own record is left alone.
async fn keep_failed_login(tx: &mut Tx, job: &JobRow, login: &Verdict, duration_ms: u32) -> Result<()> {
    let Verdict::Failed { failure, .. } = login else { return Ok(()) };
    let failure = Failure::new(failure.kind, text!("failed-login", failure = &failure.message));
    let verdict = Verdict::Failed { step: None, failure };
    store::set_verdict(tx, &job.task_id, job.first_item, &verdict, Some(duration_ms)).await.map(drop)
}

/// From the first case that the outcomes are about to the last, so that a report costs the same in a plan of any size.
fn span_of(job: &JobRow, outcomes: &[Outcome]) -> Span {
    let slots = outcomes.iter().map(|outcome| match outcome {
        Outcome::Step { slot, .. }
        | Outcome::Footprint { slot, .. }
        | Outcome::Password { slot, .. }
        | Outcome::Learnt { slot, .. }
        | Outcome::Cleanup { slot }
        | Outcome::Case { slot, .. } => *slot,
    });
    let positions =
        slots.clone().filter(|slot| *slot != Slot::Login).filter_map(|slot| job.position_of(slot));
    Span {
        has_login: slots.clone().any(|slot| slot == Slot::Login),
        cases: positions.clone().min().unwrap_or(1)..=positions.max().unwrap_or(0),
    }
}

fn case_at(cases: &[RunCase], position: Option<u32>, step: Option<u32>) -> Result<&RunCase> {
    let case = cases
        .iter()
        .find(|case| Some(case.position) == position && step.is_none_or(|index| index < case.step_count));
    case.ok_or_else(|| Error::invalid("results", "name a case or step that this job lacks"))
}
