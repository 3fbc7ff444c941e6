//! Environments: where a project's cases run, and with which values.

use std::collections::BTreeMap;

use cuecast_protocol::CaseId;
use cuecast_protocol::template::is_name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::login::Login;
use super::store::suites as store;
use super::{Environment, Projects, SaveAs};
use crate::accounts::{Caller, Scope};
use crate::db::Json;
use crate::error::checked_name;
use crate::ids::{EnvironmentId, ProjectId, new_id};
use crate::text::text;
use crate::{Error, Result};

const MAX_VARIABLES: usize = 200;
const MAX_VALUE_BYTES: usize = 8192;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct EnvironmentDraft {
    pub name: String,
    /// Replaces each case's own.
    pub base_url: Option<String>,
    /// Steps refer to one as `{{name}}`. They are not secret.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    pub login: Option<Login>,
}

impl Projects {
    pub(crate) async fn environment(
        &self,
        caller: &Caller,
        scope: Scope,
        id: &EnvironmentId,
    ) -> Result<Environment> {
        let environment = store::environment(self.db().reader(), &caller.org, id).await?;
        let environment = environment.ok_or_else(|| Error::unknown("environment"))?;
        caller.authorise(scope, Some(&environment.project_id))?;
        Ok(environment)
    }

    /// By its name or its id, in a project that the caller is known to reach.
    pub(crate) async fn environment_in(
        &self,
        project: &ProjectId,
        wanted: Option<&str>,
    ) -> Result<Option<Environment>> {
        let Some(wanted) = wanted else { return Ok(None) };
        let mut all = store::environments(self.db().reader(), project).await?;
        if let Some(index) = all.iter().position(|each| each.id.as_str() == wanted || each.name == wanted) {
            return Ok(Some(all.swap_remove(index)));
        }
        let names: Vec<_> = all.iter().map(|each| format!("\"{}\"", each.name)).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Err(Error::invalid("environment", text!("environment-is-foreign", names = names)))
    }

    pub(crate) async fn list_environments(
        &self,
        caller: &Caller,
        project: &ProjectId,
    ) -> Result<Vec<Environment>> {
        self.project(caller, Scope::TestRead, project).await?;
        store::environments(self.db().reader(), project).await
    }

    pub(crate) async fn save_environment(
        &self,
        caller: &Caller,
        to: SaveAs<'_, EnvironmentId, Environment>,
        draft: EnvironmentDraft,
    ) -> Result<Environment> {
        let (project_id, id, seen) = match to {
            SaveAs::New(project) => {
                (self.project(caller, Scope::TestWrite, project).await?.id, new_id("env"), None)
            }
            SaveAs::Existing(id, seen) => {
                (self.environment(caller, Scope::TestWrite, id).await?.project_id, id.clone(), seen)
            }
        };
        let project = self.project(caller, Scope::TestWrite, &project_id).await?;
        check_variables(&draft.variables)?;
        if let Some(login) = &draft.login {
            login.check_step()?;
            self.check_login_case(&project.id, &login.case_id).await?;
        }
        let environment = Environment {
            id,
            name: checked_name("name", &draft.name)?,
            base_url: draft
                .base_url
                .map(|url| self.checked_base_url(caller, &project.settings.0, &url))
                .transpose()?,
            project_id,
            variables: Json(draft.variables),
            login: draft.login.map(Json),
        };
        let mut tx = self.db().begin().await?;
        let others = store::environments(&mut *tx, &environment.project_id).await?;
        super::ensure_unchanged(seen, others.iter().find(|each| each.id == environment.id))?;
        if others.iter().any(|other| other.name == environment.name && other.id != environment.id) {
            return Err(Error::Conflict(text!("environment-name-taken")));
        }
        store::put_environment(&mut tx, &caller.org, &environment).await?;
        tx.commit().await?;
        Ok(environment)
    }

    async fn check_login_case(&self, project: &ProjectId, id: &CaseId) -> Result<()> {
        match store::login_case(self.db().reader(), project, id).await? {
            None => Err(Error::invalid("login.case_id", text!("case-is-foreign"))),
            Some(case) if case.deleted_at.is_some() => {
                Err(Error::Conflict(text!("case-is-deleted", name = case.name, id = id.as_str())))
            }
            Some(_) => Ok(()),
        }
    }

    pub(crate) async fn delete_environment(&self, caller: &Caller, id: &EnvironmentId) -> Result<()> {
        self.environment(caller, Scope::TestWrite, id).await?;
        let mut tx = self.db().begin().await?;
        if let Some(plan) = store::plan_using(&mut *tx, id).await? {
            return Err(Error::Conflict(text!("environment-in-use", plan = plan)));
        }
        self.delete_secrets(&mut tx, caller, id.as_str()).await?;
        store::delete_environment(&mut tx, id).await?;
        Ok(tx.commit().await?)
    }
}

pub(crate) fn check_variables(variables: &BTreeMap<String, String>) -> Result<()> {
    let problem = if variables.len() > MAX_VARIABLES {
        text!("must-be-at-most", most = MAX_VARIABLES)
    } else if !variables.keys().all(|name| is_name(name)) {
        text!("must-have-plain-names")
    } else if variables.values().any(|value| value.len() > MAX_VALUE_BYTES) {
        text!("must-each-be-at-most-bytes", most = MAX_VALUE_BYTES)
    } else {
        return Ok(());
    };
    Err(Error::invalid("variables", problem))
}
