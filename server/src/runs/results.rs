//! A run as its runner sees it: the work that goes out, and the results that come back.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{CaseJob, Failure, LeaseId, RunJob, Slot, StepStatus, Verdict};

use super::store::{self, RunCase};
use crate::accounts::RunnerCaller;
use crate::db::{Json, Tx};
use crate::jobs::{JobRow, Status};
use crate::{Error, Result, Server, assets};

impl Server {
    pub(crate) async fn run_work(&self, job: &JobRow) -> Result<RunJob> {
        let db = self.db().reader();
        let mut cases = Vec::new();
        for case in store::cases(db, &job.id).await? {
            let script = assets::store::script(db, &case.case_id, case.revision).await?;
            cases.push(CaseJob {
                secrets: self.open_secrets(db, case.case_id.as_str()).await?,
                case_id: case.case_id,
                base_url: job.options.0.base_url.clone().unwrap_or(script.base_url),
                start_url: script.start_url,
                incognito: script.incognito,
                steps: script.steps,
                variables: Default::default(),
            });
        }
        Ok(RunJob { cases, stop_on_failure: false })
    }

    pub(crate) async fn save_results(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        outcomes: &[Outcome],
    ) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let job = self.leased(&mut *tx, caller, lease).await?;
        let cases = store::cases(&mut *tx, &job.id).await?;
        for outcome in outcomes {
            match outcome {
                Outcome::Step { slot, result } => {
                    let position = position_of(&cases, *slot, Some(result.index))?;
                    store::insert_result(&mut tx, &job, position, result).await?;
                }
                Outcome::Case { slot, verdict, duration_ms } => {
                    let position = position_of(&cases, *slot, None)?;
                    store::set_verdict(&mut tx, &job.id, position, verdict, Some(*duration_ms)).await?;
                }
            }
        }
        self.commit_job(tx, &job.id).await
    }

    /// Derives the status of a run whose runner has finished, and verifies each case that passed.
    pub(crate) async fn conclude_run(
        &self,
        tx: &mut Tx,
        job: &JobRow,
        mut early_end: Option<Failure>,
    ) -> Result<(Status, String)> {
        let mut first_fault = None;
        for mut case in store::cases(&mut **tx, &job.id).await? {
            if let Some(failure) = early_end.take_if(|_| case.verdict.is_none()) {
                let verdict = Verdict::Failed { step: None, failure };
                store::set_verdict(tx, &job.id, case.position, &verdict, None).await?;
                case.verdict = Some(Json(verdict));
            }
            match fault(tx, job, &case).await? {
                Some(fault) => first_fault = first_fault.or(Some(fault)),
                None => drop(assets::store::mark_verified(tx, &case.case_id, self.now()).await?),
            }
        }
        let fault =
            first_fault.or_else(|| early_end.map(|failure| (Status::after(failure.kind), failure.message)));
        Ok(fault.unwrap_or_else(|| (Status::Passed, "Every step passed.".to_owned())))
    }
}

/// Why the case does not count as passed. A pass needs a passing result for every step, whatever the verdict says.
async fn fault(tx: &mut Tx, job: &JobRow, case: &RunCase) -> Result<Option<(Status, String)>> {
    let unreported =
        (Status::Error, "The runner ended without reporting every step. Check its log.".to_owned());
    Ok(match case.verdict.as_ref().map(|verdict| &verdict.0) {
        Some(Verdict::Passed) => {
            let results = store::results(&mut **tx, &job.id, case.position).await?;
            let passed = results.iter().filter(|result| result.status == StepStatus::Passed).count();
            (passed != case.step_count as usize).then_some(unreported)
        }
        Some(Verdict::Failed { step, failure }) => {
            let place =
                step.map_or_else(String::new, |index| format!("Step {} failed: ", u64::from(index) + 1));
            Some((Status::after(failure.kind), place + &failure.message))
        }
        Some(Verdict::Skipped { reason }) => Some((Status::Error, format!("A case was skipped: {reason}"))),
        None => Some(unreported),
    })
}

fn position_of(cases: &[RunCase], slot: Slot, step: Option<u32>) -> Result<u32> {
    let case = cases.iter().find(|case| slot == Slot::Case(case.position));
    let case = case.filter(|case| step.is_none_or(|index| index < case.step_count));
    case.map(|case| case.position)
        .ok_or_else(|| Error::invalid("results", "name a case or step that this job lacks"))
}
