//! What results amount to: each case's last status, and their job's.

use cuecast_protocol::{Failure, FailureKind, Section, Step, StepStatus, Text, Verdict, text};

use super::store::{self, RunCase};
use super::{Runs, cleanup};
use crate::Result;
use crate::cases::proposals;
use crate::cases::store::note_outcome;
use crate::db::Tx;
use crate::queue::JobRow;
use crate::status::Status;
use crate::tasks::{self, TaskRow};

impl Runs {
    pub(super) async fn note_verdict(
        &self,
        tx: &mut Tx,
        (task, job): (&TaskRow, &JobRow),
        case: &RunCase,
        verdict: &Verdict,
    ) -> Result<()> {
        let says_nothing_of_the_case = match verdict {
            Verdict::Passed => false,
            Verdict::Failed { failure, .. } => failure.kind == FailureKind::Stopped && job.status.is_final(),
            Verdict::Skipped { .. } => true,
        };
        if matches!(verdict, Verdict::Skipped { .. }) && case.cleanup.is_some() {
            store::set_cleanup(tx, &task.id, case.position, None).await?;
        }
        if !says_nothing_of_the_case {
            let status =
                fault(tx, task, case, Some(verdict)).await?.map_or(Status::Passed, |(status, _)| status);
            self.note_status(tx, task, case, status).await?;
        }
        Ok(())
    }

    /// A case with rows takes the status of the first that does not pass, and passes only with the last of them all.
    async fn note_status(&self, tx: &mut Tx, task: &TaskRow, case: &RunCase, status: Status) -> Result<()> {
        let is_row = case.table_row.is_some();
        let mut decides =
            !is_row || !store::is_overruled(&mut **tx, &task.id, case, status == Status::Passed).await?;
        if is_row && decides {
            let others = store::other_rows(&mut **tx, &task.id, case).await?;
            decides =
                others.unpassed == 0 && (status != Status::Passed || others.passed + 1 == case.table_rows);
        }
        if decides && task.proposal().is_none() {
            note_outcome(tx, &case.case_id, &task.id, status, self.now()).await?;
        }
        self.tally(tx, task, case, status).await
    }

    /// The case that was under way when its job ended takes the job's status as its last.
    pub(super) async fn note_end_of_job(&self, tx: &mut Tx, job: &JobRow) -> Result<()> {
        let task = tasks::store::lock(tx, &job.task_id).await?;
        if job.started_at.is_some() && job.status != Status::Passed {
            let cases = store::cases_at(&mut **tx, &task.id, &job.items()).await?;
            let under_way = cases.iter().find(|case| case.verdict.is_none());
            if let Some(case) =
                under_way.filter(|case| !case.is_login() && !may_be_signing_in(&task, job, case))
            {
                self.note_status(tx, &task, case, job.status).await?;
            }
        }
        if let Some(status) = self.tasks.settle(tx, &task).await? {
            store::set_final_status(tx, &task.id, status).await?;
            if let Some(proposal) = task.proposal() {
                proposals::store::note_run(tx, proposal, &task.id, status).await?;
            }
        }
        Ok(())
    }

    /// Derives the status of a job whose runner has finished, from its first case that did not pass.
    pub(super) async fn conclude_job(
        &self,
        tx: &mut Tx,
        job: &JobRow,
        mut early_end: Option<Failure>,
    ) -> Result<(Status, Text)> {
        let task = &tasks::store::lock(tx, &job.task_id).await?;
        let cases = store::cases_at(&mut **tx, &task.id, &job.items()).await?;
        if cases.iter().any(|case| case.verdict.is_none()) {
            store::lock_cases(tx, &task.id, &job.items()).await?;
        }
        let (mut first_fault, mut cleanup_fault) = (None, None);
        for case in &cases {
            let mut verdict = case.verdict.clone().map(|verdict| verdict.0);
            if let Some(failure) = early_end.take_if(|_| verdict.is_none()) {
                let failed = verdict.insert(Verdict::Failed { step: None, failure });
                store::set_verdict(tx, &task.id, case.position, failed, None).await?;
                if !may_be_signing_in(task, job, case) {
                    self.note_verdict(tx, (task, job), case, failed).await?;
                }
            }
            let placed = |why: Text| match case.is_login() {
                true => text!("failed-login", failure = why),
                _ if cases.len() > 1 || task.cases_total > 1 => {
                    text!("reason-case", position = case.position, name = &case.name, reason = why)
                }
                _ => why,
            };
            if cleanup_fault.is_none() {
                cleanup_fault =
                    cleanup::fault(tx, task, case).await?.map(|(status, why)| (status, placed(why)));
            }
            if first_fault.is_none() {
                first_fault =
                    fault(tx, task, case, verdict.as_ref()).await?.map(|(status, why)| (status, placed(why)));
            }
        }
        let fault =
            first_fault.or_else(|| early_end.map(|failure| (Status::after(failure.kind), failure.message)));
        Ok(match (fault, cleanup_fault) {
            (Some((status, why)), Some((_, cleanup))) => {
                (status, text!("reason-with-cleanup", reason = why, cleanup = cleanup))
            }
            (fault, cleanup) => fault.or(cleanup).unwrap_or_else(|| (Status::Passed, text!("reason-passed"))),
        })
    }
}

/// A later job has no item for its login, so only a result shows that it has come to its first case.
fn may_be_signing_in(task: &TaskRow, job: &JobRow, case: &RunCase) -> bool {
    task.options.0.login.is_some()
        && !job.has_login_item()
        && case.position == job.first_item
        && case.steps_done == 0
}

/// Why the case does not count as passed. A pass needs a passing result for every enabled step before its
/// clean-up, whatever the verdict says.
pub(super) async fn fault(
    tx: &mut Tx,
    task: &TaskRow,
    case: &RunCase,
    verdict: Option<&Verdict>,
) -> Result<Option<(Status, Text)>> {
    let unreported = (Status::Error, text!("reason-unreported"));
    Ok(match verdict {
        // Its results were checked when it was tallied.
        Some(Verdict::Passed) if case.outcome == Some(Status::Passed) => None,
        Some(Verdict::Passed) => {
            let results = store::results(&mut **tx, &task.id, case.position).await?;
            let passed = results.iter().filter(|result| result.status == StepStatus::Passed).count();
            if passed == case.step_count as usize {
                return Ok(None);
            }
            let steps = steps_of(tx, task, case).await?;
            let own = &steps[..Section::cleanup_start(&steps)];
            let accounted = results.iter().filter(|result| {
                own.get(result.index as usize).is_some_and(|step| match result.status {
                    StepStatus::Passed => true,
                    StepStatus::Skipped => step.disabled || step.optional,
                    StepStatus::Failed => false,
                })
            });
            (accounted.count() != own.len()).then_some(unreported)
        }
        Some(Verdict::Failed { step, failure }) => {
            let reason = match step {
                Some(index) => case.frozen(&mut **tx, &task.id).await?.failure_at(*index, failure)?,
                None => failure.message.clone(),
            };
            Some((Status::after(failure.kind), reason))
        }
        Some(Verdict::Skipped { .. }) if case.is_login() => None,
        Some(Verdict::Skipped { reason }) => Some((Status::Error, text!("reason-skipped", reason = reason))),
        None => Some(unreported),
    })
}

/// The steps that the item's results are indexed by.
pub(super) async fn steps_of(tx: &mut Tx, task: &TaskRow, case: &RunCase) -> Result<Vec<Step>> {
    Ok(case.frozen(&mut **tx, &task.id).await?.into_script()?.steps)
}
