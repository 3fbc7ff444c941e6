//! Projects, with their groups, plans and environments.

use axum::Json;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::{Reply, Routes, no_content};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::Plan;
use crate::cases::plans::PlanDraft;
use crate::ids::{EnvironmentId, GroupId, PlanId, ProjectId};
use crate::page::Page;
use crate::projects::environments::EnvironmentDraft;
use crate::projects::groups::GroupDraft;
use crate::projects::settings::ProjectEdit;
use crate::projects::{Environment, Group, Project};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects))
        .routes(routes!(create_project))
        .routes(routes!(get_project))
        .routes(routes!(edit_project))
        .routes(routes!(set_allowed_origins))
        .routes(routes!(list_groups))
        .routes(routes!(create_group))
        .routes(routes!(get_group))
        .routes(routes!(replace_group))
        .routes(routes!(delete_group))
        .routes(routes!(list_plans))
        .routes(routes!(create_plan))
        .routes(routes!(get_plan))
        .routes(routes!(replace_plan))
        .routes(routes!(delete_plan))
        .routes(routes!(list_environments))
        .routes(routes!(create_environment))
        .routes(routes!(get_environment))
        .routes(routes!(replace_environment))
        .routes(routes!(delete_environment))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewProject {
    name: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AllowedOrigins {
    origins: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    cursor: Option<String>,
}

/// List the projects that the caller reaches.
#[utoipa::path(get, path = "/projects", responses((status = 200, body = Vec<Project>)))]
async fn list_projects(Api(services, caller): Api) -> Reply<Vec<Project>> {
    services.projects.projects(&caller, Scope::TestRead).await.map(Json)
}

/// Make a project.
#[utoipa::path(
    post, path = "/projects", request_body = NewProject,
    responses((status = 200, body = Project))
)]
async fn create_project(Api(services, caller): Api, Payload(body): Payload<NewProject>) -> Reply<Project> {
    services.projects.create_project(&caller, &body.name).await.map(Json)
}

/// Read a project.
#[utoipa::path(get, path = "/projects/{project_id}", responses((status = 200, body = Project)))]
async fn get_project(Api(services, caller): Api, Path(project): Path<ProjectId>) -> Reply<Project> {
    services.projects.project(&caller, Scope::TestRead, &project).await.map(Json)
}

/// Change a project's name or settings.
#[utoipa::path(
    patch, path = "/projects/{project_id}", request_body = ProjectEdit,
    responses((status = 200, body = Project))
)]
async fn edit_project(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<ProjectEdit>,
) -> Reply<Project> {
    services.projects.edit_project(&caller, &project, body, None).await.map(Json)
}

/// Set the origins that jobs may use besides loopback.
#[utoipa::path(
    put, path = "/projects/{project_id}/allowed-origins", request_body = AllowedOrigins,
    responses((status = 200, body = Project))
)]
async fn set_allowed_origins(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<AllowedOrigins>,
) -> Reply<Project> {
    services.projects.set_allowed_origins(&caller, &project, &body.origins).await.map(Json)
}

/// List a project's groups.
#[utoipa::path(
    get, path = "/projects/{project_id}/groups", params(Paging),
    responses((status = 200, body = Page<Group>))
)]
async fn list_groups(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Paging>,
) -> Reply<Page<Group>> {
    services.projects.list_groups(&caller, Some(&project), query.cursor.as_deref()).await.map(Json)
}

/// Make a group.
#[utoipa::path(
    post, path = "/projects/{project_id}/groups", request_body = GroupDraft,
    responses((status = 200, body = Group))
)]
async fn create_group(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<GroupDraft>,
) -> Reply<Group> {
    services.projects.create_group(&caller, &project, body).await.map(Json)
}

/// Read a group.
#[utoipa::path(get, path = "/groups/{group_id}", responses((status = 200, body = Group)))]
async fn get_group(Api(services, caller): Api, Path(group): Path<GroupId>) -> Reply<Group> {
    services.projects.group(&caller, Scope::TestRead, &group).await.map(Json)
}

/// Rename or move a group.
#[utoipa::path(
    put, path = "/groups/{group_id}", request_body = GroupDraft,
    responses((status = 200, body = Group))
)]
async fn replace_group(
    Api(services, caller): Api,
    Path(group): Path<GroupId>,
    Payload(body): Payload<GroupDraft>,
) -> Reply<Group> {
    services.projects.replace_group(&caller, &group, body, None).await.map(Json)
}

/// Delete an empty group.
#[utoipa::path(delete, path = "/groups/{group_id}", responses((status = 204)))]
async fn delete_group(Api(services, caller): Api, Path(group): Path<GroupId>) -> Result<StatusCode> {
    services.projects.delete_group(&caller, &group).await.map(no_content)
}

/// List a project's plans.
#[utoipa::path(
    get, path = "/projects/{project_id}/plans", params(Paging),
    responses((status = 200, body = Page<Plan>))
)]
async fn list_plans(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Paging>,
) -> Reply<Page<Plan>> {
    services.cases.list_plans(&caller, Some(&project), query.cursor.as_deref()).await.map(Json)
}

/// Make a plan.
#[utoipa::path(
    post, path = "/projects/{project_id}/plans", request_body = PlanDraft,
    responses((status = 200, body = Plan))
)]
async fn create_plan(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<PlanDraft>,
) -> Reply<Plan> {
    services.cases.create_plan(&caller, &project, body).await.map(Json)
}

/// Read a plan.
#[utoipa::path(get, path = "/plans/{plan_id}", responses((status = 200, body = Plan)))]
async fn get_plan(Api(services, caller): Api, Path(plan): Path<PlanId>) -> Reply<Plan> {
    services.cases.plan(&caller, Scope::TestRead, &plan).await.map(Json)
}

/// Replace a plan.
#[utoipa::path(
    put, path = "/plans/{plan_id}", request_body = PlanDraft,
    responses((status = 200, body = Plan))
)]
async fn replace_plan(
    Api(services, caller): Api,
    Path(plan): Path<PlanId>,
    Payload(body): Payload<PlanDraft>,
) -> Reply<Plan> {
    services.cases.replace_plan(&caller, &plan, body, None).await.map(Json)
}

/// Delete a plan.
#[utoipa::path(delete, path = "/plans/{plan_id}", responses((status = 204)))]
async fn delete_plan(Api(services, caller): Api, Path(plan): Path<PlanId>) -> Result<StatusCode> {
    services.cases.delete_plan(&caller, &plan).await.map(no_content)
}

/// List a project's environments.
#[utoipa::path(
    get, path = "/projects/{project_id}/environments",
    responses((status = 200, body = Vec<Environment>))
)]
async fn list_environments(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
) -> Reply<Vec<Environment>> {
    services.projects.list_environments(&caller, &project).await.map(Json)
}

/// Make an environment.
#[utoipa::path(
    post, path = "/projects/{project_id}/environments", request_body = EnvironmentDraft,
    responses((status = 200, body = Environment))
)]
async fn create_environment(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<EnvironmentDraft>,
) -> Reply<Environment> {
    services.projects.create_environment(&caller, &project, body).await.map(Json)
}

/// Read an environment.
#[utoipa::path(get, path = "/environments/{environment_id}", responses((status = 200, body = Environment)))]
async fn get_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Reply<Environment> {
    services.projects.environment(&caller, Scope::TestRead, &environment).await.map(Json)
}

/// Replace an environment.
#[utoipa::path(
    put, path = "/environments/{environment_id}", request_body = EnvironmentDraft,
    responses((status = 200, body = Environment))
)]
async fn replace_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
    Payload(body): Payload<EnvironmentDraft>,
) -> Reply<Environment> {
    services.projects.replace_environment(&caller, &environment, body, None).await.map(Json)
}

/// Delete an environment.
#[utoipa::path(delete, path = "/environments/{environment_id}", responses((status = 204)))]
async fn delete_environment(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Result<StatusCode> {
    services.projects.delete_environment(&caller, &environment).await.map(no_content)
}
