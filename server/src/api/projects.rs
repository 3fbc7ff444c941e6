//! Projects, with their groups, plans and environments.

use axum::Json;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::{Reply, no_content};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::Plan;
use crate::cases::plans::PlanDraft;
use crate::ids::{EnvironmentId, GroupId, PlanId, ProjectId};
use crate::page::{Page, Paging};
use crate::projects::environments::EnvironmentDraft;
use crate::projects::groups::GroupDraft;
use crate::projects::settings::ProjectEdit;
use crate::projects::{Environment, Group, Project, SaveAs};

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /projects", list_projects, "List the projects that the caller reaches.");
    api.add("POST /projects", create_project, "Make a project.");
    api.add("GET /projects/{project_id}", get_project, "Read a project.");
    api.add("PATCH /projects/{project_id}", edit_project, "Change a project's name or settings.");
    api.add(
        "PUT /projects/{project_id}/allowed-origins",
        set_allowed_origins,
        "Set the origins that jobs may use besides loopback.",
    );
    api.add("GET /projects/{project_id}/groups", list_groups, "List a project's groups.");
    api.add("POST /projects/{project_id}/groups", create_group, "Make a group.");
    api.add("GET /groups/{group_id}", get_group, "Read a group.");
    api.add("PUT /groups/{group_id}", replace_group, "Rename or move a group.");
    api.add("DELETE /groups/{group_id}", delete_group, "Delete an empty group.");
    api.add("GET /projects/{project_id}/plans", list_plans, "List a project's plans.");
    api.add("POST /projects/{project_id}/plans", create_plan, "Make a plan.");
    api.add("GET /plans/{plan_id}", get_plan, "Read a plan.");
    api.add("PUT /plans/{plan_id}", replace_plan, "Replace a plan.");
    api.add("DELETE /plans/{plan_id}", delete_plan, "Delete a plan.");
    api.add("GET /projects/{project_id}/environments", list_environments, "List a project's environments.");
    api.add("POST /projects/{project_id}/environments", create_environment, "Make an environment.");
    api.add("GET /environments/{environment_id}", get_environment, "Read an environment.");
    api.add("PUT /environments/{environment_id}", replace_environment, "Replace an environment.");
    api.add("DELETE /environments/{environment_id}", delete_environment, "Delete an environment.");
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Name {
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Origins {
    pub origins: Vec<String>,
}

async fn list_projects(Api(services, caller): Api) -> Reply<Vec<Project>> {
    services.projects.projects(&caller, Scope::TestRead).await.map(Json)
}

async fn create_project(Api(services, caller): Api, Payload(body): Payload<Name>) -> Reply<Project> {
    services.projects.create_project(&caller, &body.name).await.map(Json)
}

async fn get_project(Api(services, caller): Api, Path(project): Path<ProjectId>) -> Reply<Project> {
    services.projects.project(&caller, Scope::TestRead, &project).await.map(Json)
}

async fn edit_project(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<ProjectEdit>,
) -> Reply<Project> {
    services.projects.edit_project(&caller, &project, body, None).await.map(Json)
}

async fn set_allowed_origins(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Origins>,
) -> Reply<Project> {
    services
        .projects
        .change_allowed_origins(&caller, &project, |origins| *origins = body.origins)
        .await
        .map(Json)
}

async fn list_groups(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Paging>,
) -> Reply<Page<Group>> {
    services.projects.list_groups(&caller, Some(&project), query.cursor.as_deref()).await.map(Json)
}

async fn create_group(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<GroupDraft>,
) -> Reply<Group> {
    services.projects.save_group(&caller, SaveAs::New(&project), body).await.map(Json)
}

async fn get_group(Api(services, caller): Api, Path(group): Path<GroupId>) -> Reply<Group> {
    services.projects.group(&caller, Scope::TestRead, &group).await.map(Json)
}

async fn replace_group(
    Api(services, caller): Api,
    Path(group): Path<GroupId>,
    Payload(body): Payload<GroupDraft>,
) -> Reply<Group> {
    services.projects.save_group(&caller, SaveAs::Existing(&group, None), body).await.map(Json)
}

async fn delete_group(Api(services, caller): Api, Path(group): Path<GroupId>) -> Result<NoContent> {
    services.projects.delete_group(&caller, &group).await.map(no_content)
}

async fn list_plans(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Paging>,
) -> Reply<Page<Plan>> {
    services.cases.list_plans(&caller, Some(&project), query.cursor.as_deref()).await.map(Json)
}

async fn create_plan(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<PlanDraft>,
) -> Reply<Plan> {
    services.cases.save_plan(&caller, SaveAs::New(&project), body).await.map(Json)
}

async fn get_plan(Api(services, caller): Api, Path(plan): Path<PlanId>) -> Reply<Plan> {
    services.cases.plan(&caller, Scope::TestRead, &plan).await.map(Json)
}

async fn replace_plan(
    Api(services, caller): Api,
    Path(plan): Path<PlanId>,
    Payload(body): Payload<PlanDraft>,
) -> Reply<Plan> {
    services.cases.save_plan(&caller, SaveAs::Existing(&plan, None), body).await.map(Json)
}

async fn delete_plan(Api(services, caller): Api, Path(plan): Path<PlanId>) -> Result<NoContent> {
    services.cases.delete_plan(&caller, &plan).await.map(no_content)
}

async fn list_environments(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
) -> Reply<Vec<Environment>> {
    services.projects.list_environments(&caller, &project).await.map(Json)
}

async fn create_environment(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<EnvironmentDraft>,
) -> Reply<Environment> {
    services.projects.save_environment(&caller, SaveAs::New(&project), body).await.map(Json)
}

async fn get_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Reply<Environment> {
    services.projects.environment(&caller, Scope::TestRead, &environment).await.map(Json)
}

async fn replace_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
    Payload(body): Payload<EnvironmentDraft>,
) -> Reply<Environment> {
    services.projects.save_environment(&caller, SaveAs::Existing(&environment, None), body).await.map(Json)
}

async fn delete_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Result<NoContent> {
    services.projects.delete_environment(&caller, &environment).await.map(no_content)
}
