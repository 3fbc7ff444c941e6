//! What a runner is given to start a job with.

use cuecast_protocol::{CaseJob, Effects, Job, LoginPreparation, Secret, Work};

use super::Preparation;
use super::store::{self, LOGIN_POSITION, Replayed};
use crate::cases::repairs;
use crate::queue::{Assignment, JobRow};
use crate::tasks::TaskRow;
use crate::{Error, Result, projects};

impl Preparation {
    /// `work` with the project's settings and the login that goes before it.
    pub(crate) async fn assignment(&self, task: &TaskRow, job: &JobRow, work: Work) -> Result<Assignment> {
        let project = projects::store::project(self.db().reader(), &task.org_id, &task.project_id).await?;
        let mut settings = project.ok_or_else(|| Error::unknown("project"))?.settings.0;
        settings.healing &= task.options.0.healing.unwrap_or(true);
        let login = self.login_work(task).await?.map(Box::new);
        let job = Job { time_left_ms: job.deadline_at.millis_since(self.now()), settings, login, work };
        Ok(Assignment { name: task.name.clone(), requester: task.requester_name.clone(), job })
    }

    pub(crate) async fn cases_to_replay(&self, task: &TaskRow, job: &JobRow) -> Result<Vec<CaseJob>> {
        let mut cases = Vec::new();
        for case in
            store::cases_to_replay(self.db().reader(), &task.id, job.first_item..=job.last_item).await?
        {
            cases.push(self.case_work(task, case).await?);
        }
        Ok(cases)
    }

    async fn login_work(&self, task: &TaskRow) -> Result<Option<LoginPreparation>> {
        let Some(preparation) = &task.options.0.login else { return Ok(None) };
        let case = store::cases_to_replay(self.db().reader(), &task.id, LOGIN_POSITION..=LOGIN_POSITION)
            .await?
            .pop();
        let case = case.ok_or_else(|| Error::unknown("login case"))?;
        // However it was recorded, it has to sign in the session that the other cases share.
        let login = CaseJob { incognito: false, ..self.case_work(task, case).await? };
        let check = CaseJob {
            start_url: preparation.path.clone(),
            opening: Effects::default(),
            steps: vec![preparation.check_step()?],
            rejected_repairs: Vec::new(),
            ..login.clone()
        };
        Ok(Some(LoginPreparation { check, login }))
    }

    async fn case_work(&self, task: &TaskRow, case: Replayed) -> Result<CaseJob> {
        let (db, options) = (self.db().reader(), &task.options.0);
        let (script, mut secrets, mut rejected_repairs) = (case.script.0, Vec::new(), Vec::new());
        if case.has_secrets {
            secrets = self.projects.open_secrets(db, case.case_id.as_str()).await?;
        }
        if case.has_rejections {
            rejected_repairs = repairs::rejections(db, &case.case_id, &script.steps).await?;
        }
        secrets.extend(self.environment_secrets(task).await?);
        Ok(CaseJob {
            rejected_repairs,
            case_id: case.case_id,
            base_url: options.base_url.clone().unwrap_or(script.base_url),
            start_url: script.start_url,
            incognito: script.incognito || options.incognito,
            opening: script.opening,
            steps: script.steps,
            variables: options.variables.clone(),
            secrets,
        })
    }

    pub(crate) async fn environment_secrets(&self, task: &TaskRow) -> Result<Vec<Secret>> {
        match &task.options.0.environment {
            Some(environment) => self.projects.open_secrets(self.db().reader(), environment.as_str()).await,
            None => Ok(Vec::new()),
        }
    }
}
