//! A run as its runner sees it: the work that goes out, and the results that come back.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{CaseJob, LeaseId, LoginPreparation, RunJob, Secret, Slot};

use super::repairs;
use super::store::{self, LOGIN_POSITION, RunCase};
use crate::accounts::RunnerCaller;
use crate::jobs::JobRow;
use crate::{Error, Result, Server, assets};

impl Server {
    pub(crate) async fn run_work(&self, job: &JobRow) -> Result<RunJob> {
        let mut cases = Vec::new();
        for case in store::cases(self.db().reader(), &job.id).await? {
            if case.position != LOGIN_POSITION {
                cases.push(self.case_work(job, case).await?);
            }
        }
        Ok(RunJob { cases, stop_on_failure: job.options.0.stop_on_failure, map: job.options.0.map })
    }

    pub(crate) async fn login_work(&self, job: &JobRow) -> Result<Option<LoginPreparation>> {
        let Some(preparation) = &job.options.0.login else { return Ok(None) };
        let case = store::cases(self.db().reader(), &job.id).await?.into_iter().next();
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

    async fn case_work(&self, job: &JobRow, case: RunCase) -> Result<CaseJob> {
        let (db, options) = (self.db().reader(), &job.options.0);
        let script = assets::store::cases::script(db, &case.case_id, case.revision).await?;
        let mut secrets = self.open_secrets(db, case.case_id.as_str()).await?;
        secrets.extend(self.environment_secrets(job).await?);
        Ok(CaseJob {
            rejected_repairs: repairs::rejections(db, &case.case_id, &script.steps).await?,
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
        let mut tx = self.db().begin().await?;
        let job = self.leased(&mut *tx, caller, lease).await?;
        let cases = store::cases(&mut *tx, &job.id).await?;
        let mut has_scrubbed = false;
        for outcome in outcomes {
            match outcome {
                Outcome::Step { slot, result } => {
                    let case = case_at(&cases, *slot, Some(result.index))?;
                    if store::insert_result(&mut tx, &job, case.position, result).await? {
                        self.note_repairs(&mut tx, &job, case, result).await?;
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
        self.commit_job(tx, &job.id).await?;
        if has_scrubbed { self.erase_scrubbed().await } else { Ok(()) }
    }
}

fn case_at(cases: &[RunCase], slot: Slot, step: Option<u32>) -> Result<&RunCase> {
    let position = match slot {
        Slot::Login => LOGIN_POSITION,
        Slot::Case(index) => index.saturating_add(1),
    };
    let case = cases
        .iter()
        .find(|case| case.position == position && step.is_none_or(|index| index < case.step_count));
    case.ok_or_else(|| Error::invalid("results", "name a case or step that this job lacks"))
}
