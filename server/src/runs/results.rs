//! A run as its runner sees it: the work that goes out, and the results that come back.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{CaseJob, LeaseId, LoginPreparation, RunJob, Secret, Slot, StepResult, StepStatus};

use super::repairs;
use super::store::{self, LOGIN_POSITION, Replayed, RunCase};
use crate::accounts::RunnerCaller;
use crate::assets::scrub::Scrubber;
use crate::db::Tx;
use crate::jobs::JobRow;
use crate::{Error, Result, Server};

impl Server {
    pub(crate) async fn run_work(&self, job: &JobRow) -> Result<RunJob> {
        let mut cases = Vec::new();
        for case in store::cases_to_replay(self.db().reader(), &job.id, false).await? {
            cases.push(self.case_work(job, case).await?);
        }
        Ok(RunJob { cases, stop_on_failure: job.options.0.stop_on_failure, map: job.options.0.map })
    }

    pub(crate) async fn login_work(&self, job: &JobRow) -> Result<Option<LoginPreparation>> {
        let Some(preparation) = &job.options.0.login else { return Ok(None) };
        let case = store::cases_to_replay(self.db().reader(), &job.id, true).await?.pop();
        let case = case.ok_or_else(|| Error::unknown("login case"))?;
        // However it was recorded, it has to sign in the session that the other cases share.
        let login = CaseJob { incognito: false, ..self.case_work(job, case).await? };
        let check = CaseJob {
            start_url: preparation.path.clone(),
            steps: vec![preparation.check_step()?],
            rejected_repairs: Vec::new(),
            ..login.clone()
        };
        Ok(Some(LoginPreparation { check, login }))
    }

    async fn case_work(&self, job: &JobRow, case: Replayed) -> Result<CaseJob> {
        let (db, options) = (self.db().reader(), &job.options.0);
        let (script, mut secrets, mut rejected_repairs) = (case.script.0, Vec::new(), Vec::new());
        if case.has_secrets {
            secrets = self.open_secrets(db, case.case_id.as_str()).await?;
        }
        if case.has_rejections {
            rejected_repairs = repairs::rejections(db, &case.case_id, &script.steps).await?;
        }
        secrets.extend(self.environment_secrets(job).await?);
        Ok(CaseJob {
            rejected_repairs,
            case_id: case.case_id,
            base_url: options.base_url.clone().unwrap_or(script.base_url),
            start_url: script.start_url,
            incognito: script.incognito || options.incognito,
            steps: script.steps,
            variables: options.variables.clone(),
            secrets,
        })
    }

    pub(crate) async fn environment_secrets(&self, job: &JobRow) -> Result<Vec<Secret>> {
        match &job.options.0.environment {
            Some(environment) => self.open_secrets(self.db().reader(), environment.as_str()).await,
            None => Ok(Vec::new()),
        }
    }

    pub(crate) async fn save_results(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        outcomes: &[Outcome],
    ) -> Result<()> {
        let (mut tx, job) = self.begin_results(caller, lease, outcomes).await?;
        let cases = store::cases_at(&mut *tx, &job.id, &positions_in(outcomes)).await?;
        let mut has_scrubbed = false;
        let mut new_steps = BTreeMap::<u32, u32>::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Step { slot, result } => {
                    let case = case_at(&cases, *slot, Some(result.index))?;
                    if store::insert_result(&mut tx, &job, case.position, result).await? {
                        *new_steps.entry(case.position).or_default() += 1;
                        self.note_repairs(&mut tx, &job, case, result).await?;
                    } else if case.verdict.is_none() {
                        self.replace_result(&mut tx, &job, case, result).await?;
                    }
                }
                Outcome::Footprint { slot, footprint } => {
                    let case = case_at(&cases, *slot, None)?;
                    self.save_footprint(&mut tx, &job, (&case.case_id, case.revision), footprint).await?;
                }
                Outcome::Password { slot, step, origin } => {
                    let case = case_at(&cases, *slot, Some(*step))?;
                    has_scrubbed |= self.conceal_password(&mut tx, &job, case, (*step, origin)).await?;
                }
                Outcome::Learnt { slot, steps } => {
                    self.keep_learnt(&mut tx, &job, case_at(&cases, *slot, None)?, steps).await?;
                }
                Outcome::Case { slot, verdict, duration_ms } => {
                    let case = case_at(&cases, *slot, None)?;
                    if store::set_verdict(&mut tx, &job.id, case.position, verdict, Some(*duration_ms))
                        .await?
                    {
                        self.note_verdict(&mut tx, &job, case, verdict).await?;
                    }
                }
            }
        }
        for (position, steps) in new_steps {
            store::add_steps_done(&mut tx, &job.id, position, steps).await?;
        }
        self.commit_job(tx, &job.id).await?;
        if has_scrubbed { self.erase_scrubbed().await } else { Ok(()) }
    }

    /// What a step set off may end, or fail it, after its first result was sent.
    async fn replace_result(
        &self,
        tx: &mut Tx,
        job: &JobRow,
        case: &RunCase,
        later: &StepResult,
    ) -> Result<()> {
        let earlier = store::result(&mut **tx, &job.id, case.position, later.index).await?;
        // A batch that was repeated may arrive after the one that followed it.
        let is_outdated = earlier.status == StepStatus::Failed && later.status != StepStatus::Failed;
        if is_outdated || earlier == *later {
            return Ok(());
        }
        // A step's repairs come once, with its first result or when a request has proved them.
        let mut result = later.clone();
        if earlier.repairs.is_empty() {
            self.note_repairs(tx, job, case, later).await?;
        } else {
            result.repairs = earlier.repairs;
        }
        // The earlier result may have been scrubbed of a password that the runner found only afterwards.
        Scrubber::of_distinctive(&self.open_secrets(&mut **tx, case.case_id.as_str()).await?)
            .result(&mut result);
        store::replace_result(tx, &job.id, case.position, &result).await.map(drop)
    }

    /// Locks as much as the outcomes reach: their job, their cases too, or everything.
    async fn begin_results(
        &self,
        caller: &RunnerCaller,
        lease: &LeaseId,
        outcomes: &[Outcome],
    ) -> Result<(Tx, JobRow)> {
        if outcomes.iter().any(reaches_past_its_run) {
            let mut tx = self.db().begin().await?;
            let job = self.leased(&mut *tx, caller, lease).await?;
            return Ok((tx, job));
        }
        let (mut tx, job) = self.edit_leased(caller, lease).await?;
        if !outcomes.iter().all(|it| matches!(it, Outcome::Step { result, .. } if result.repairs.is_empty()))
        {
            store::lock_cases(&mut tx, &job.id, &positions_in(outcomes)).await?;
        }
        Ok((tx, job))
    }
}

/// Whether it changes a project's sources, a case's steps or the history of either.
fn reaches_past_its_run(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Step { .. } | Outcome::Case { .. } => false,
        Outcome::Footprint { footprint, .. } => footprint.code.is_some(),
        Outcome::Password { .. } | Outcome::Learnt { .. } => true,
    }
}

/// From the first case that the outcomes are about to the last, so that a report costs the same in a plan of any size.
fn positions_in(outcomes: &[Outcome]) -> RangeInclusive<u32> {
    let positions = outcomes.iter().map(|outcome| match outcome {
        Outcome::Step { slot, .. }
        | Outcome::Footprint { slot, .. }
        | Outcome::Password { slot, .. }
        | Outcome::Learnt { slot, .. }
        | Outcome::Case { slot, .. } => position_of(*slot),
    });
    positions.clone().min().unwrap_or_default()..=positions.max().unwrap_or_default()
}

fn position_of(slot: Slot) -> u32 {
    match slot {
        Slot::Login => LOGIN_POSITION,
        Slot::Case(index) => index.saturating_add(1),
    }
}

fn case_at(cases: &[RunCase], slot: Slot, step: Option<u32>) -> Result<&RunCase> {
    let position = position_of(slot);
    let case = cases
        .iter()
        .find(|case| case.position == position && step.is_none_or(|index| index < case.step_count));
    case.ok_or_else(|| Error::invalid("results", "name a case or step that this job lacks"))
}
