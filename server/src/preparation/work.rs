//! What a runner is given to start a job with.

use cuecast_protocol::{CaseJob, Effects, Expanded, Job, LoginPreparation, Row, Secret, Work};

use super::Preparation;
use super::store::{self, LOGIN_POSITION, Replayed};
use crate::cases::flows::{Frozen, called};
use crate::cases::{self, proposals, repairs};
use crate::ids::EnvironmentId;
use crate::projects::login::Login;
use crate::queue::{Assignment, JobRow};
use crate::tasks::TaskRow;
use crate::{Error, Result, projects};

impl Preparation {
    /// `work` with the project's settings and the login that goes before it.
    pub(crate) async fn assignment(&self, task: &TaskRow, job: &JobRow, work: Work) -> Result<Assignment> {
        let project = projects::store::project(self.db().reader(), &task.org_id, &task.project_id).await?;
        let mut settings = project.ok_or_else(|| Error::unknown("project"))?.settings.0;
        settings.healing &= task.options.0.healing.unwrap_or(true);
        settings.step_timeout_ms = task.options.0.step_timeout_ms.unwrap_or(settings.step_timeout_ms);
        let login = self.login_work(task).await?.map(Box::new);
        let job = Job { time_left_ms: job.deadline_at.millis_since(self.now()), settings, login, work };
        Ok(Assignment { name: task.name.clone(), requester: task.requester_name.clone(), job })
    }

    /// A case's rows share one copy of its steps.
    pub(crate) async fn cases_to_replay(&self, task: &TaskRow, job: &JobRow) -> Result<Vec<CaseJob>> {
        let items =
            store::cases_to_replay(self.db().reader(), &task.id, job.first_item..=job.last_item).await?;
        let (mut items, mut cases) = (items.into_iter().peekable(), Vec::new());
        while let Some(first) = items.next() {
            let further = std::iter::from_fn(|| items.next_if(|item| item.script.is_none())).count() as u32;
            let login = task.options.0.setting(first.setting).login.filter(|_| first.signs_in);
            let case = self.case_work(task, first, further).await?;
            cases.push(match login {
                Some(login) => {
                    let LoginPreparation { check, login } = signing_in(case, &login)?;
                    CaseJob { signed_in_check: Some(Box::new(check)), ..login }
                }
                None => case,
            });
        }
        Ok(cases)
    }

    async fn login_work(&self, task: &TaskRow) -> Result<Option<LoginPreparation>> {
        let Some(preparation) = &task.options.0.login else { return Ok(None) };
        let case = store::cases_to_replay(self.db().reader(), &task.id, LOGIN_POSITION..=LOGIN_POSITION)
            .await?
            .pop();
        let case = case.ok_or_else(|| Error::unknown("login case"))?;
        signing_in(self.case_work(task, case, 0).await?, preparation).map(Some)
    }

    async fn case_work(&self, task: &TaskRow, mut case: Replayed, further_rows: u32) -> Result<CaseJob> {
        let (db, options) = (self.db().reader(), &task.options.0);
        let setting = options.setting(case.setting);
        let script = case.script.take().ok_or_else(|| Error::unknown("case"))?.0;
        let (mut secrets, mut rejected_repairs) = (Vec::new(), Vec::new());
        if case.has_secrets {
            secrets = self.projects.open_secrets(db, case.case_id.as_str()).await?;
            let proposed = proposals::store::proposed_secrets(db, &case.case_id).await?;
            secrets.retain(|secret| !proposed.contains(&secret.name) || script.uses_secret(&secret.name));
        }
        if case.has_rejections {
            rejected_repairs = repairs::rejections(db, &case.case_id, &script.steps).await?;
        }
        secrets.extend(self.secrets_of(setting.environment.as_ref()).await?);
        let Expanded { steps, secrets: of_flows, rejected_repairs } =
            if script.steps.iter().any(|step| called(step).is_some()) {
                let flows = Frozen::read(db, &task.id, &case.case_id, case.revision).await?.flows;
                let environment = (setting.environment.as_ref(), &setting.variables);
                let (own, mut db) = ((script.steps, rejected_repairs), db.acquire().await?);
                self.cases.expand_for_job(&mut db, &flows, own, environment).await?
            } else {
                Expanded { steps: script.steps, secrets: Vec::new(), rejected_repairs }
            };
        secrets.extend(of_flows);
        let rows = self.rows_from(&case, further_rows).await?;
        Ok(CaseJob {
            rejected_repairs,
            case_id: case.case_id,
            base_url: setting.base_url.unwrap_or(script.base_url),
            start_url: script.start_url,
            incognito: script.incognito || options.incognito,
            opening: script.opening,
            steps,
            variables: setting.variables,
            secrets,
            rows,
            setting: case.setting.unwrap_or_default(),
            signed_in_check: None,
        })
    }

    async fn rows_from(&self, item: &Replayed, further: u32) -> Result<Vec<Row>> {
        let (db, Some(first)) = (self.db().reader(), item.table_row) else { return Ok(Vec::new()) };
        let table = cases::store::row_table(db, &item.case_id, item.revision).await?;
        let columns = self.cases.secret_columns(db, item.case_id.as_str()).await?;
        (first..=first + further).map(|number| columns.row(&table, number)).collect()
    }

    pub(crate) async fn environment_secrets(&self, task: &TaskRow) -> Result<Vec<Secret>> {
        self.secrets_of(task.options.0.environment.as_ref()).await
    }

    async fn secrets_of(&self, environment: Option<&EnvironmentId>) -> Result<Vec<Secret>> {
        match environment {
            Some(environment) => self.projects.open_secrets(self.db().reader(), environment.as_str()).await,
            None => Ok(Vec::new()),
        }
    }
}

fn signing_in(mut login: CaseJob, preparation: &Login) -> Result<LoginPreparation> {
    // However it was recorded, it has to sign in the session that the other cases share.
    login.incognito = false;
    login.rows.pop().unwrap_or_default().add_to(&mut login.variables, &mut login.secrets);
    let check = CaseJob {
        start_url: preparation.path.clone(),
        opening: Effects::default(),
        steps: vec![preparation.check_step()?],
        rejected_repairs: Vec::new(),
        ..login.clone()
    };
    Ok(LoginPreparation { check, login })
}
