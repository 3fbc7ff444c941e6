//! Plans: cases in order, with a policy and perhaps login preparation.

use std::collections::{BTreeMap, BTreeSet};

use cuecast_protocol::{CaseId, Section};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::check_selection;
use super::store::plans as store;
use super::{Case, Cases, Plan, Script, flows};
use crate::accounts::{Caller, Scope};
use crate::db::{Json, Tx, commit, text_enum};
use crate::error::checked_name;
use crate::ids::{EnvironmentId, PlanId, ProjectId, new_id};
use crate::page::Page;
use crate::projects::login::Login;
use crate::projects::{SaveAs, ensure_unchanged};
use crate::text::text;
use crate::{Error, Result};

pub(crate) const MAX_CASES: usize = 500;
/// In a plan's set-up, and in its clean-up.
const MAX_SECTION_CASES: usize = 50;

text_enum!(Policy { RunAll = "run_all", StopOnFirstFailure = "stop_on_first_failure" });

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlanDraft {
    pub name: String,
    /// In the order in which they run.
    pub case_ids: Vec<CaseId>,
    /// They run first. If one fails, `case_ids` are skipped.
    #[serde(default)]
    pub setup_case_ids: Vec<CaseId>,
    /// They run last, even after a failure, a time-out or a cancel.
    #[serde(default)]
    pub cleanup_case_ids: Vec<CaseId>,
    /// `run_all` by default.
    pub policy: Option<Policy>,
    /// Replaces the environment's.
    pub login: Option<Login>,
    /// For each run that names none.
    pub environment_id: Option<EnvironmentId>,
}

impl Cases {
    pub(crate) async fn plan(&self, caller: &Caller, scope: Scope, id: &PlanId) -> Result<Plan> {
        let plan =
            store::plan(self.db().reader(), &caller.org, id).await?.ok_or_else(|| Error::unknown("plan"))?;
        caller.authorise(scope, Some(&plan.project_id))?;
        Ok(plan)
    }

    pub(crate) async fn cases_in(
        &self,
        caller: &Caller,
        project: &ProjectId,
        ids: &[CaseId],
    ) -> Result<Vec<Case>> {
        self.cases_of_list(caller, project, "case_ids", ids).await
    }

    /// Every case that the plan runs, in order.
    pub(crate) async fn cases_of_plan(&self, caller: &Caller, plan: &Plan) -> Result<Vec<(Section, Case)>> {
        let lists = [
            ("setup_case_ids", &plan.setup_case_ids),
            ("case_ids", &plan.case_ids),
            ("cleanup_case_ids", &plan.cleanup_case_ids),
        ];
        let mut cases = Vec::new();
        for (section, (field, ids)) in Section::ALL.into_iter().zip(lists) {
            let listed = self.cases_of_list(caller, &plan.project_id, field, &ids.0).await?;
            cases.extend(listed.into_iter().map(|case| (section, case)));
        }
        Ok(cases)
    }

    async fn cases_of_list(
        &self,
        caller: &Caller,
        project: &ProjectId,
        field: &str,
        ids: &[CaseId],
    ) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            cases.push(self.case_in(caller, project, &format!("{field}[{index}]"), id).await?);
        }
        Ok(cases)
    }

    pub(crate) async fn list_plans(
        &self,
        caller: &Caller,
        project: Option<&ProjectId>,
        cursor: Option<&str>,
    ) -> Result<Page<Plan>> {
        let project = self.projects.meant_project(caller, Scope::TestRead, project).await?;
        Page::within(store::plans(self.db().reader(), &project.id).await?, cursor, |plan| plan.id.as_str())
    }

    /// All of a project's, for a list to choose from.
    pub(crate) async fn plan_names(
        &self,
        caller: &Caller,
        project: &ProjectId,
    ) -> Result<Vec<(PlanId, String)>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        Ok(store::plans(self.db().reader(), project)
            .await?
            .into_iter()
            .map(|plan| (plan.id, plan.name))
            .collect())
    }

    pub(crate) async fn save_plan(
        &self,
        caller: &Caller,
        to: SaveAs<'_, PlanId, Plan>,
        draft: PlanDraft,
    ) -> Result<Plan> {
        let (project_id, id, seen) = match to {
            SaveAs::New(project) => {
                (self.projects.project(caller, Scope::TestWrite, project).await?.id, new_id("plan"), None)
            }
            SaveAs::Existing(id, seen) => {
                (self.plan(caller, Scope::TestWrite, id).await?.project_id, id.clone(), seen)
            }
        };
        check_selection(&draft.case_ids)?;
        let mut cases = self.cases_in(caller, &project_id, &draft.case_ids).await?;
        for (field, ids) in
            [("setup_case_ids", &draft.setup_case_ids), ("cleanup_case_ids", &draft.cleanup_case_ids)]
        {
            check_section_size(field, ids.len())?;
            cases.extend(self.cases_of_list(caller, &project_id, field, ids).await?);
        }
        let environment = self
            .projects
            .environment_in(&project_id, draft.environment_id.as_ref().map(|id| id.as_str()))
            .await?;
        if let Some(login) = &draft.login {
            login.check_step()?;
            self.case_in(caller, &project_id, "login.case_id", &login.case_id).await?;
        }
        if draft.login.is_some()
            || environment.as_ref().is_some_and(|environment| environment.login.is_some())
        {
            refuse_incognito(&cases)?;
        }
        let plan = Plan {
            id,
            project_id,
            name: checked_name("name", &draft.name)?,
            case_ids: Json(draft.case_ids),
            setup_case_ids: Json(draft.setup_case_ids),
            cleanup_case_ids: Json(draft.cleanup_case_ids),
            policy: draft.policy.unwrap_or(Policy::RunAll),
            login: draft.login.map(Json),
            environment_id: environment.map(|environment| environment.id),
        };
        let mut tx = self.db().begin().await?;
        ensure_unchanged(seen, store::plan(&mut *tx, &caller.org, &plan.id).await?.as_ref())?;
        store::put_plan(&mut tx, &caller.org, &plan).await?;
        tx.commit().await?;
        Ok(plan)
    }

    /// Its cases and its reports stay.
    pub(crate) async fn delete_plan(&self, caller: &Caller, id: &PlanId) -> Result<()> {
        self.plan(caller, Scope::TestWrite, id).await?;
        commit!(self.db(), |tx| store::delete_plan(tx, id))
    }
}

impl Script {
    /// What it captures for a plan whose set-up it is in.
    pub(crate) fn setup_variables(&self) -> BTreeSet<&str> {
        let steps = self.steps[..Section::cleanup_start(&self.steps)].iter().filter(|step| !step.disabled);
        steps.flat_map(|step| step.action.captured()).collect()
    }
}

/// For each case in the set-up or the clean-up of a plan, the variables that a set-up case captures before it.
pub(crate) async fn setup_variables(
    tx: &mut Tx,
    project: &ProjectId,
) -> Result<BTreeMap<CaseId, Vec<String>>> {
    let mut given = BTreeMap::<CaseId, Vec<String>>::new();
    for plan in store::plans(&mut **tx, project).await? {
        let mut names = Vec::new();
        for id in plan.setup_case_ids.0 {
            let case = flows::store::latest(&mut **tx, project, &id).await?;
            given.entry(id).or_default().extend_from_slice(&names);
            names.extend(case.iter().flat_map(|case| case.script.0.setup_variables()).map(str::to_owned));
        }
        for id in plan.cleanup_case_ids.0 {
            given.entry(id).or_default().extend_from_slice(&names);
        }
    }
    Ok(given)
}

pub(crate) fn check_section_size(field: &str, count: usize) -> Result<()> {
    if count > MAX_SECTION_CASES {
        return Err(Error::invalid(field, text!("must-hold-few-cases", most = MAX_SECTION_CASES)));
    }
    Ok(())
}

pub(crate) fn refuse_incognito(cases: &[Case]) -> Result<()> {
    let incognito = cases.iter().find(|case| case.script.0.incognito);
    incognito.map_or(Ok(()), |case| Err(cannot_reuse_login(&case.name)))
}

pub(crate) fn cannot_reuse_login(name: &str) -> Error {
    Error::Conflict(text!("incognito-with-login", name = name))
}
