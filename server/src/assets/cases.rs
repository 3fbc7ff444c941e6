//! Cases: finding, editing, moving, deleting and restoring them.

use cuecast_protocol::{Action, CaseId, Step};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::references::{BRACES_HINT, Given};
use super::store::cases::{self as store, CaseSummary, Revision};
use super::store::suites;
use super::{Case, addresses, steps};
use crate::accounts::{Caller, Scope};
use crate::db::{Json, commit};
use crate::error::checked_name;
use crate::fields::Field;
use crate::ids::{EnvironmentId, GroupId, ProjectId};
use crate::jobs::Status;
use crate::page::{Page, unknown_cursor};
use crate::recordings::semantic;
use crate::{Error, Result, Server};

/// No name is longer.
const MAX_SEARCH_BYTES: usize = 800;

/// What one revision of a case does. A revision never changes, so a run can refer to it.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Script {
    pub base_url: String,
    /// A path under `base_url`.
    pub start_url: String,
    #[serde(default)]
    pub incognito: bool,
    #[schema(value_type = Vec<Object>)]
    pub steps: Vec<Step>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseEdit {
    /// The revision that the edit was made on.
    revision: u32,
    name: Option<String>,
    base_url: Option<String>,
    start_url: Option<String>,
    incognito: Option<bool>,
    /// The name or id of the environment for each run that names none, or `""` for none.
    environment: Option<String>,
    /// All of the steps. Each is a stored step, or `{"new": ACTION}` with an action as an agent writes it.
    #[schema(value_type = Option<Vec<Object>>)]
    steps: Option<Vec<Value>>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct CaseFilter {
    /// Only the cases directly in this group.
    #[param(value_type = Option<String>)]
    pub group_id: Option<GroupId>,
    /// Part of the name.
    pub search: Option<String>,
    #[param(inline)]
    pub last_status: Option<Status>,
    /// Lists the deleted cases instead.
    #[serde(default)]
    pub deleted: bool,
    pub cursor: Option<String>,
}

impl CaseEdit {
    /// Of the environment and the base URL, the one that was set last says where the case runs.
    fn keeps_base_url(&self, case: &Case) -> bool {
        let is_moved = self.base_url.as_ref().is_some_and(|url| *url != case.script.0.base_url);
        is_moved || (case.keeps_base_url && self.environment.is_none())
    }
}

impl Case {
    pub fn ensure_not_deleted(&self) -> Result<()> {
        match self.deleted_at {
            Some(_) => Err(Error::Conflict(
                format!("The case \"{}\" ({}) was deleted. Restore it, or leave it out.", self.name, self.id)
                    .into(),
            )),
            None => Ok(()),
        }
    }
}

impl Server {
    /// Finds a deleted case too.
    pub(crate) async fn case(&self, caller: &Caller, scope: Scope, id: &CaseId) -> Result<Case> {
        let case =
            store::case(self.db().reader(), &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        caller.authorise(scope, Some(&case.project_id))?;
        Ok(case)
    }

    /// A case that `field` refers to, in a project that the caller is known to reach.
    pub(crate) async fn case_in(
        &self,
        caller: &Caller,
        project: &ProjectId,
        field: &str,
        id: &CaseId,
    ) -> Result<Case> {
        let case = store::case(self.db().reader(), &caller.org, id)
            .await?
            .filter(|case| case.project_id == *project);
        let case = case.ok_or_else(|| Error::invalid(field, "is not a case of this project"))?;
        case.ensure_not_deleted().map(|()| case)
    }

    pub(crate) async fn list_cases(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        filter: &CaseFilter,
    ) -> Result<Page<CaseSummary>> {
        let project = self.meant_project(caller, Scope::TestRead, project).await?.id;
        self.check_group(caller, &project, filter.group_id.as_ref()).await?;
        if filter.search.as_ref().is_some_and(|search| search.len() > MAX_SEARCH_BYTES) {
            return Err(Error::invalid("search", format!("must be at most {MAX_SEARCH_BYTES} bytes long")));
        }
        let db = self.db().reader();
        let after = match &filter.cursor {
            Some(id) => store::name(db, &project, id).await?.ok_or_else(unknown_cursor)?,
            None => String::new(),
        };
        Ok(Page::first_of(store::page(db, &project, filter, &after).await?, |case| case.id.as_str()))
    }

    pub(crate) async fn revisions(&self, caller: &Caller, id: &CaseId) -> Result<Vec<Revision>> {
        self.case(caller, Scope::TestRead, id).await?;
        store::revisions(self.db().reader(), id).await
    }

    pub(crate) async fn revision(&self, caller: &Caller, id: &CaseId, revision: u32) -> Result<Script> {
        if !(1..=self.case(caller, Scope::TestRead, id).await?.revision).contains(&revision) {
            return Err(Error::NotFound("The case has no such revision.".into()));
        }
        store::script(self.db().reader(), id, revision).await
    }

    pub(crate) async fn edit_case(&self, caller: &Caller, id: &CaseId, edit: CaseEdit) -> Result<Case> {
        let case = self.case(caller, Scope::TestWrite, id).await?;
        case.ensure_not_deleted()?;
        let overtaken = || {
            let revision = edit.revision;
            Error::Conflict(format!(
                "The case is no longer at revision {revision}, so nothing was saved. Read it again, and repeat the edit on that."
            ).into())
        };
        if case.revision != edit.revision {
            return Err(overtaken());
        }
        let name = edit.name.as_ref().map_or(Ok(case.name.clone()), |name| checked_name("name", name))?;
        let script = self.edited_script(caller, &case, &edit).await?;
        let environment_id = self.edited_environment(&case, &edit).await?;
        let keeps_base_url = edit.keeps_base_url(&case);
        let runs_in_the_same_place =
            environment_id == case.environment_id && keeps_base_url == case.keeps_base_url;
        if name == case.name && script == case.script.0 && runs_in_the_same_place {
            return Ok(case);
        }
        let mut tx = self.db().begin().await?;
        if edit.steps.is_some() {
            let environments = suites::environments(&mut *tx, &case.project_id).await?;
            let given = Given::to(&mut tx, id.as_str(), &environments).await?;
            if let Some((index, name)) = given.first_unknown(&script.steps) {
                let problem = format!("uses {name}, which nothing defines. {BRACES_HINT}");
                return Err(Error::invalid(format!("steps[{index}]"), problem));
            }
        }
        let case = Case {
            name,
            environment_id,
            keeps_base_url,
            script: Json(script),
            revision: case.revision + 1,
            ..case
        };
        if !store::revise(&mut tx, caller, &case, self.now()).await? {
            return Err(overtaken());
        }
        tx.commit().await?;
        Ok(case)
    }

    async fn edited_environment(&self, case: &Case, edit: &CaseEdit) -> Result<Option<EnvironmentId>> {
        let Some(wanted) = edit.environment.as_deref() else { return Ok(case.environment_id.clone()) };
        let found = self.environment_in(&case.project_id, (!wanted.is_empty()).then_some(wanted)).await?;
        Ok(found.map(|environment| environment.id))
    }

    async fn edited_script(&self, caller: &Caller, case: &Case, edit: &CaseEdit) -> Result<Script> {
        let mut script = case.script.0.clone();
        let settings = self.project(caller, Scope::TestWrite, &case.project_id).await?.settings.0;
        if let Some(url) = &edit.base_url {
            script.base_url = self.checked_base_url(caller, &settings, url)?;
        }
        if let Some(url) = &edit.start_url {
            let url = semantic::address(Field::new("start_url", url.as_str().into()))?;
            self.check_destination(caller, &settings, "start_url", &url)?;
            let path = addresses::path_under(&script.base_url, url.source());
            script.start_url = path.unwrap_or_else(|| url.source().to_owned());
        }
        if let Some(written) = &edit.steps {
            script.steps = steps::read(written, &script)?;
        }
        for (index, step) in script.steps.iter().enumerate() {
            if let Action::Navigate { url } = &step.action
                && !case.script.0.steps.contains(step)
            {
                self.check_destination(caller, &settings, &format!("steps[{index}]"), url)?;
            }
        }
        script.incognito = edit.incognito.unwrap_or(script.incognito);
        Ok(script)
    }

    pub(crate) async fn move_case(
        &self,
        caller: &Caller,
        id: &CaseId,
        group: Option<&GroupId>,
    ) -> Result<()> {
        let case = self.case(caller, Scope::TestWrite, id).await?;
        self.check_group(caller, &case.project_id, group).await?;
        commit!(self.db(), |tx| store::set_group(tx, id, group))
    }

    /// A deleted case keeps its revisions, secrets and reports, so that it can be restored.
    pub(crate) async fn set_case_deleted(&self, caller: &Caller, id: &CaseId, deleted: bool) -> Result<()> {
        self.case(caller, Scope::TestWrite, id).await?;
        commit!(self.db(), |tx| store::set_deleted(tx, id, deleted.then(|| self.now())))
    }
}
