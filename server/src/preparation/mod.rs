//! What a run or a recording takes place in: an environment, and a prepared login.

mod calls;
mod lineup;
pub(crate) mod store;
mod work;

use std::sync::Arc;

use cuecast_protocol::{Action, Step};

pub(crate) use self::calls::check_calls;
pub(crate) use self::lineup::Overrides;
use self::store::{LOGIN_POSITION, NewItem};
use crate::accounts::Caller;
use crate::cases::flows::Freezer;
use crate::cases::{Case, Cases};
use crate::context::service;
use crate::db::Tx;
use crate::ids::TaskId;
use crate::projects::login::Login;
use crate::projects::references::Given;
use crate::projects::{self, Environment, Project, Projects};
use crate::tasks::Options;
use crate::text::text;
use crate::{Error, Result};

service!(Preparation { projects: Arc<Projects>, cases: Arc<Cases>,  });

pub(crate) struct Setting {
    pub project: Project,
    pub environment: Option<Environment>,
    /// Replaces each case's own.
    pub base_url: Option<String>,
    pub login: Option<(Login, Case)>,
}

impl Preparation {
    /// `login` replaces the environment's.
    pub(crate) async fn setting(
        &self,
        caller: &Caller,
        project: Project,
        environment: Option<&str>,
        login: Option<Login>,
    ) -> Result<Setting> {
        let environment = self.projects.environment_in(&project.id, environment).await?;
        let login = match login.or_else(|| Some(environment.as_ref()?.login.clone()?.0)) {
            Some(login) => {
                let case = self.cases.case_in(caller, &project.id, "login.case_id", &login.case_id).await?;
                Some((login, case))
            }
            None => None,
        };
        let base_url = environment.as_ref().and_then(|environment| environment.base_url.clone());
        Ok(Setting { project, environment, base_url, login })
    }

    /// Checks where the login case and `cases` would run, and says whether any of that is loopback.
    pub(crate) fn check_addresses(&self, caller: &Caller, setting: &Setting, cases: &[Case]) -> Result<bool> {
        let mut on_loopback = false;
        for case in setting.login.iter().map(|(_, case)| case).chain(cases) {
            let base_url = setting.base_url.as_ref().unwrap_or(&case.script.0.base_url);
            on_loopback |= projects::urls::is_loopback(&self.projects.checked_url(
                caller,
                &setting.project.settings.0,
                "base_url",
                base_url,
            )?);
        }
        Ok(on_loopback)
    }
}

impl Setting {
    pub fn options(&self) -> Options {
        let environment = self.environment.as_ref();
        Options {
            base_url: self.base_url.clone(),
            environment: environment.map(|environment| environment.id.clone()),
            variables: environment.map(|environment| environment.variables.0.clone()).unwrap_or_default(),
            login: self.login.as_ref().map(|(login, _)| login.clone()),
            ..Options::default()
        }
    }

    /// Refuses the names that the login case or its check uses and nothing defines, and imported steps that have no
    /// equivalent.
    pub async fn check_login(&self, tx: &mut Tx) -> Result<()> {
        if let Some((login, case)) = &self.login {
            self.check_steps(tx, case, (&case.script.0.steps, Vec::new()), &case.name).await?;
            self.check_steps(tx, case, (&[login.check_step()?], Vec::new()), "the signed-in check").await?;
            self.check_calls(tx, &[case]).await?;
        }
        Ok(())
    }

    async fn check_calls(&self, tx: &mut Tx, cases: &[&Case]) -> Result<()> {
        let callers: Vec<_> =
            cases.iter().map(|case| (case.name.as_str(), case.script.0.steps.as_slice())).collect();
        check_calls(tx, &self.project.id, self.environment.as_slice(), &callers).await.map(drop)
    }

    async fn check_steps(
        &self,
        tx: &mut Tx,
        case: &Case,
        (steps, setup_variables): (&[Step], Vec<String>),
        title: &str,
    ) -> Result<()> {
        refuse_unsupported(steps, title)?;
        if Given::default().first_unknown(steps).is_none() {
            return Ok(());
        }
        let given = Given::to(tx, case.id.as_str(), self.environment.as_slice())
            .await?
            .with_columns(&case.row_table.0)
            .and(setup_variables);
        given.first_unknown(steps).map_or(Ok(()), |(index, name)| {
            Err(Error::Conflict(text!("run-unknown-name", step = index + 1, title = title, name = name)))
        })
    }

    /// Ties a new task to the present revision of its login case.
    pub async fn attach(&self, tx: &mut Tx, caller: &Caller, task: &TaskId) -> Result<()> {
        if let Some((_, case)) = &self.login {
            let steps = Freezer::default().freeze(tx, (&caller.org, task), case).await?;
            store::insert_item(tx, &caller.org, task, LOGIN_POSITION, &NewItem::login(case), steps).await?;
        }
        Ok(())
    }
}

pub(crate) fn refuse_unsupported(steps: &[Step], title: &str) -> Result<()> {
    let enabled = (1_usize..).zip(steps).filter(|(_, step)| !step.disabled);
    let mut refusals = enabled.filter_map(|(number, step)| match &step.action {
        Action::Unsupported { command, .. } => {
            Some(text!("run-unsupported-step", step = number, title = title, command = command))
        }
        _ => None,
    });
    refusals.next().map_or(Ok(()), |refusal| Err(Error::Conflict(refusal)))
}
