//! The tools that look up what a team has.

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::Effect::Reads;
use super::{Call, InProject, Tool, views};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::flows::FlowFilter;
use crate::cases::listing::CaseFilter;
use crate::cases::secrets::Owner;
use crate::ids::{PlanId, ProjectId};
use crate::page::{Page, Paging, offset_in};
use crate::runs::RunFilter;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            list_projects,
            Reads,
            "List the projects that this token reaches, each with its environments and allowed origins.",
        ),
        Tool::new(list_groups, Reads, "List a project's groups: the nested folders that hold its cases."),
        Tool::new(
            list_cases,
            Reads,
            "Find saved test cases by name, group, tag or last status. Look here before recording a new one.",
        ),
        Tool::new(
            list_flows,
            Reads,
            "List a project's flows: named steps with inputs and outputs, which the action call replays. Call one \
             rather than record its steps again. get_case reads one.",
        ),
        Tool::new(
            list_plans,
            Reads,
            "List a project's plans: saved, ordered suites of cases, such as a smoke test.",
        ),
        Tool::new(
            list_runs,
            Reads,
            "List past and present runs, newest first, with who asked for each. Use it to find a run_id.",
        ),
        Tool::new(
            list_runners,
            Reads,
            "List the browsers that can record and replay, which are online, and whose jobs each takes.",
        ),
        Tool::new(
            get_case,
            Reads,
            "Read a saved case's steps, with secrets masked, and whether a replay has verified it. Each step \
             is an action that update_case takes back. Runs nothing.",
        ),
        Tool::new(
            get_plan,
            Reads,
            "Read a plan's cases in order, its policy on failure and its login preparation. Runs nothing.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct OnlyProject {
    /// Only this one.
    project_id: Option<ProjectId>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfCase {
    /// From list_cases or finish_recording.
    pub case_id: CaseId,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct OfPlan {
    /// From list_plans.
    pub plan_id: PlanId,
}

async fn list_runners(Call { services, caller, .. }: Call, (): ()) -> Result<Value> {
    Ok(json!({"runners": services.queue.list_runners(&caller).await?}))
}

async fn list_projects(
    Call { services, caller, .. }: Call,
    (only, paging): (OnlyProject, Paging),
) -> Result<Value> {
    let projects = match only.project_id {
        Some(id) => vec![services.projects.project(&caller, Scope::TestRead, &id).await?],
        None => services.projects.projects(&caller, Scope::TestRead).await?,
    };
    let Page { items, next_cursor } =
        Page::within(projects, paging.cursor.as_deref(), |project| project.id.as_str())?;
    let mut projects = Vec::new();
    for project in items {
        let mut environments = Vec::new();
        for each in services.projects.list_environments(&caller, &project.id).await? {
            let secrets = services.cases.list_secrets(&caller, &Owner::Environment(each.id)).await?;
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

async fn list_groups(
    Call { services, caller, .. }: Call,
    (project, paging): (InProject, Paging),
) -> Result<Value> {
    let page = services.projects.list_groups(&caller, project.id(), paging.cursor.as_deref()).await?;
    Ok(listed(
        "groups",
        page,
        |group| json!({"id": group.id, "name": group.name, "parent_id": group.parent_id}),
    ))
}

async fn list_cases(
    Call { services, caller, .. }: Call,
    (project, filter): (InProject, CaseFilter),
) -> Result<Value> {
    Ok(listed("cases", services.cases.list_cases(&caller, project.id(), &filter).await?, |case| {
        json!({
            "id": case.id,
            "name": case.name,
            "group_id": case.group_id,
            "tags": Some(&case.tags.0).filter(|tags| !tags.is_empty()),
            "verified": case.verified_at.is_some(),
            "last_status": case.last_status,
            "last_run_id": case.last_run_id,
        })
    }))
}

async fn list_flows(
    Call { services, caller, .. }: Call,
    (project, filter): (InProject, FlowFilter),
) -> Result<Value> {
    Ok(listed("flows", services.cases.list_flows(&caller, project.id(), &filter).await?, |flow| {
        json!({
            "id": flow.id,
            "name": flow.name,
            "inputs": views::inputs(&flow.inputs),
            "outputs": flow.outputs,
            "caller_count": flow.caller_count,
        })
    }))
}

async fn list_plans(
    Call { services, caller, .. }: Call,
    (project, paging): (InProject, Paging),
) -> Result<Value> {
    let page = services.cases.list_plans(&caller, project.id(), paging.cursor.as_deref()).await?;
    Ok(listed(
        "plans",
        page,
        |plan| json!({"id": plan.id, "name": plan.name, "case_count": plan.case_ids.0.len()}),
    ))
}

async fn list_runs(
    Call { services, caller, .. }: Call,
    (project, filter): (InProject, RunFilter),
) -> Result<Value> {
    Ok(listed("runs", services.runs.list_runs(&caller, project.id(), &filter).await?, |run| {
        json!({
            "id": run.id,
            "name": run.name,
            "status": run.status,
            "source": run.source,
            "requester_name": run.requester_name,
            "created_at": run.created_at,
        })
    }))
}

async fn get_case(Call { services, caller, .. }: Call, (of, paging): (OfCase, Paging)) -> Result<Value> {
    let mut case = services.cases.case(&caller, Scope::TestRead, &of.case_id).await?;
    services.cases.show_flow_names(&case.project_id, &mut case.script.0.steps).await?;
    Ok(views::case(&case, offset_in(paging.cursor.as_deref())?))
}

async fn get_plan(Call { services, caller, .. }: Call, (of, paging): (OfPlan, Paging)) -> Result<Value> {
    let plan = services.cases.plan(&caller, Scope::TestRead, &of.plan_id).await?;
    let page = Page::within(plan.case_ids.0, paging.cursor.as_deref(), |id| id.as_str())?;
    let [setup, cleanup] =
        [plan.setup_case_ids.0, plan.cleanup_case_ids.0].map(|ids| Some(ids).filter(|ids| !ids.is_empty()));
    let mut cases = Vec::new();
    for id in &page.items {
        let case = services.cases.case(&caller, Scope::TestRead, id).await?;
        let deleted = case.deleted_at.map(|_| true);
        cases.push(json!({"id": id, "name": case.name, "last_status": case.last_status, "deleted": deleted}));
    }
    Ok(json!({
        "plan_id": plan.id,
        "project_id": plan.project_id,
        "name": plan.name,
        "policy": plan.policy,
        "environment": plan.environment_id,
        "login": plan.login,
        "setup_case_ids": setup,
        "cleanup_case_ids": cleanup,
        "cases": cases,
        "next_cursor": page.next_cursor,
    }))
}

fn listed<T>(name: &str, page: Page<T>, view: impl Fn(T) -> Value) -> Value {
    json!({name: page.items.into_iter().map(view).collect::<Vec<_>>(), "next_cursor": page.next_cursor})
}
