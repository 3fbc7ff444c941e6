//! The tools that look up what a team has.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Call, views};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::CaseFilter;
use crate::cases::secrets::Owner;
use crate::fields::{Field, Fields};
use crate::ids::ProjectId;
use crate::page::Page;
use crate::runs::RunFilter;

impl Call<'_> {
    pub(super) async fn list_runners(&self, arguments: Fields) -> Result<Value> {
        arguments.finish()?;
        Ok(json!({"runners": self.services.queue.list_runners(self.caller).await?}))
    }

    pub(super) async fn list_projects(&self, mut arguments: Fields) -> Result<Value> {
        let (only, cursor) = place(&mut arguments)?;
        arguments.finish()?;
        let projects = match only {
            Some(id) => vec![self.services.projects.project(self.caller, Scope::TestRead, &id).await?],
            None => self.services.projects.projects(self.caller, Scope::TestRead).await?,
        };
        let Page { items, next_cursor } =
            Page::within(projects, cursor.as_deref(), |project| project.id.as_str())?;
        let mut projects = Vec::new();
        for project in items {
            let mut environments = Vec::new();
            for each in self.services.projects.list_environments(self.caller, &project.id).await? {
                let secrets =
                    self.services.cases.list_secrets(self.caller, &Owner::Environment(each.id)).await?;
                environments.push(json!({
                    "name": each.name,
                    "base_url": each.base_url,
                    "variables": each.variables.0.keys().collect::<Vec<_>>(),
                    "secrets": secrets.iter().map(|secret| &secret.name).collect::<Vec<_>>(),
                    "prepares_login": each.login.is_some(),
                }));
            }
            projects.push(json!({
                "id": project.id,
                "name": project.name,
                "allowed_origins": project.settings.0.allowed_origins,
                "environments": environments,
            }));
        }
        Ok(json!({"projects": projects, "next_cursor": next_cursor}))
    }

    pub(super) async fn list_groups(&self, mut arguments: Fields) -> Result<Value> {
        let (project, cursor) = place(&mut arguments)?;
        arguments.finish()?;
        let page =
            self.services.projects.list_groups(self.caller, project.as_ref(), cursor.as_deref()).await?;
        Ok(listed(
            "groups",
            page,
            |group| json!({"id": group.id, "name": group.name, "parent_id": group.parent_id}),
        ))
    }

    pub(super) async fn list_cases(&self, mut arguments: Fields) -> Result<Value> {
        let (project, cursor) = place(&mut arguments)?;
        let filter = CaseFilter {
            group_id: arguments.optional("group_id", Field::id)?,
            search: arguments.optional("search", Field::text)?,
            last_status: arguments.optional("last_status", Field::choice)?,
            deleted: false,
            cursor,
        };
        arguments.finish()?;
        Ok(listed(
            "cases",
            self.services.cases.list_cases(self.caller, project.as_ref(), &filter).await?,
            |case| {
                json!({
                    "id": case.id,
                    "name": case.name,
                    "group_id": case.group_id,
                    "verified": case.verified_at.is_some(),
                    "last_status": case.last_status,
                    "last_run_id": case.last_run_id,
                })
            },
        ))
    }

    pub(super) async fn list_plans(&self, mut arguments: Fields) -> Result<Value> {
        let (project, cursor) = place(&mut arguments)?;
        arguments.finish()?;
        let page = self.services.cases.list_plans(self.caller, project.as_ref(), cursor.as_deref()).await?;
        Ok(listed(
            "plans",
            page,
            |plan| json!({"id": plan.id, "name": plan.name, "case_count": plan.case_ids.0.len()}),
        ))
    }

    pub(super) async fn list_runs(&self, mut arguments: Fields) -> Result<Value> {
        let (project, cursor) = place(&mut arguments)?;
        let filter = RunFilter {
            status: arguments.optional("status", Field::choice)?,
            source: arguments.optional("source", Field::choice)?,
            case_id: arguments.optional("case_id", Field::id)?,
            plan_id: arguments.optional("plan_id", Field::id)?,
            cursor,
            ..RunFilter::default()
        };
        arguments.finish()?;
        Ok(listed(
            "runs",
            self.services.runs.list_runs(self.caller, project.as_ref(), &filter).await?,
            |run| {
                json!({
                    "id": run.id,
                    "name": run.name,
                    "status": run.status,
                    "source": run.source,
                    "requester_name": run.requester_name,
                    "created_at": run.created_at,
                })
            },
        ))
    }

    pub(super) async fn get_case(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("case_id", Field::id)?;
        let skip = arguments.optional("cursor", Field::number)?.unwrap_or(0);
        arguments.finish()?;
        Ok(views::case(&self.services.cases.case(self.caller, Scope::TestRead, &id).await?, skip as usize))
    }

    pub(super) async fn get_plan(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("plan_id", Field::id)?;
        let cursor: Option<String> = arguments.optional("cursor", Field::id)?;
        arguments.finish()?;
        let plan = self.services.cases.plan(self.caller, Scope::TestRead, &id).await?;
        let page = Page::within(plan.case_ids.0, cursor.as_deref(), |id| id.as_str())?;
        let mut cases = Vec::new();
        for id in &page.items {
            let case = self.services.cases.case(self.caller, Scope::TestRead, id).await?;
            let deleted = case.deleted_at.map(|_| true);
            cases.push(
                json!({"id": id, "name": case.name, "last_status": case.last_status, "deleted": deleted}),
            );
        }
        Ok(json!({
            "plan_id": plan.id,
            "project_id": plan.project_id,
            "name": plan.name,
            "policy": plan.policy,
            "environment": plan.environment_id,
            "login": plan.login,
            "cases": cases,
            "next_cursor": page.next_cursor,
        }))
    }
}

fn place(arguments: &mut Fields) -> Result<(Option<ProjectId>, Option<String>)> {
    Ok((arguments.optional("project_id", Field::id)?, arguments.optional("cursor", Field::id)?))
}

fn listed<T, V: Serialize>(name: &str, page: Page<T>, view: impl Fn(T) -> V) -> Value {
    json!({name: page.items.into_iter().map(view).collect::<Vec<_>>(), "next_cursor": page.next_cursor})
}
