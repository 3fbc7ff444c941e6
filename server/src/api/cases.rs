//! Cases and their revisions.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use cuecast_protocol::{CaseId, ScreenshotId};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Api, LargePayload, Path, Payload, Query};
use super::openapi::{Reply, Routes, jpeg, no_content};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::listing::{BulkChange, CaseSetting};
use crate::cases::store::CaseSummary;
use crate::cases::store::revisions::{Content, Revision};
use crate::cases::{Case, CaseEdit, CaseFilter};
use crate::ids::{GroupId, ProjectId};
use crate::page::Page;
use crate::scrubbing::{SecretMark, SecretPlace};
use crate::transfer::playwright::PlaywrightTest;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_cases))
        .routes(routes!(get_case))
        .routes(routes!(export_to_playwright))
        .routes(routes!(edit_case))
        .routes(routes!(move_case))
        .routes(routes!(delete_case))
        .routes(routes!(restore_case))
        .routes(routes!(list_revisions))
        .routes(routes!(get_revision))
        .routes(routes!(restore_revision))
        .routes(routes!(list_secret_places))
        .routes(routes!(mark_secret))
        .routes(routes!(read_case_settings))
        .routes(routes!(move_cases))
        .routes(routes!(delete_cases))
        .routes(routes!(restore_cases))
        .routes(routes!(get_recorded_screenshot))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GroupChoice {
    group_id: Option<GroupId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Selection {
    /// Up to 500.
    #[schema(value_type = Vec<String>)]
    case_ids: Vec<CaseId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SelectionToMove {
    /// Up to 500.
    #[schema(value_type = Vec<String>)]
    case_ids: Vec<CaseId>,
    group_id: Option<GroupId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LatestRevision {
    /// The case's latest revision, as it was read.
    revision: u32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EnvironmentChoice {
    /// Its name or id. By default, the case's own.
    environment: Option<String>,
}

/// List a project's cases by name.
#[utoipa::path(
    get, path = "/projects/{project_id}/cases", params(CaseFilter),
    responses((status = 200, body = Page<CaseSummary>))
)]
async fn list_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<CaseFilter>,
) -> Reply<Page<CaseSummary>> {
    services.cases.list_cases(&caller, Some(&project), &query).await.map(Json)
}

/// Read a case at its latest revision.
#[utoipa::path(get, path = "/cases/{case_id}", responses((status = 200, body = Case)))]
async fn get_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Case> {
    services.cases.case(&caller, Scope::TestRead, &case).await.map(Json)
}

/// Write a case as a Playwright test.
#[utoipa::path(
    get, path = "/cases/{case_id}/playwright", params(EnvironmentChoice),
    responses((status = 200, body = PlaywrightTest))
)]
async fn export_to_playwright(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Query(query): Query<EnvironmentChoice>,
) -> Reply<PlaywrightTest> {
    services.transfer.playwright_test(&caller, &case, query.environment.as_deref()).await.map(Json)
}

/// Edit a case, which makes a revision.
#[utoipa::path(
    patch, path = "/cases/{case_id}", request_body = CaseEdit,
    responses((status = 200, body = Case))
)]
async fn edit_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    LargePayload(body): LargePayload<CaseEdit>,
) -> Reply<Case> {
    services.cases.edit_case(&caller, &case, body).await.map(Json)
}

/// Move a case into a group, or out of all.
#[utoipa::path(put, path = "/cases/{case_id}/group", request_body = GroupChoice, responses((status = 204)))]
async fn move_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<GroupChoice>,
) -> Result<StatusCode> {
    services.cases.move_case(&caller, &case, body.group_id.as_ref()).await.map(no_content)
}

/// Delete a case. Its reports stay.
#[utoipa::path(delete, path = "/cases/{case_id}", responses((status = 204)))]
async fn delete_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Result<StatusCode> {
    services.cases.set_case_deleted(&caller, &case, true).await.map(no_content)
}

/// Restore a deleted case.
#[utoipa::path(post, path = "/cases/{case_id}/restore", responses((status = 204)))]
async fn restore_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Result<StatusCode> {
    services.cases.set_case_deleted(&caller, &case, false).await.map(no_content)
}

/// List a case's revisions, newest first.
#[utoipa::path(get, path = "/cases/{case_id}/revisions", responses((status = 200, body = Vec<Revision>)))]
async fn list_revisions(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Vec<Revision>> {
    services.cases.revisions(&caller, &case).await.map(Json)
}

/// Read one revision.
#[utoipa::path(get, path = "/cases/{case_id}/revisions/{revision}", responses((status = 200, body = Content)))]
async fn get_revision(
    Api(services, caller): Api,
    Path((case, revision)): Path<(CaseId, u32)>,
) -> Reply<Content> {
    services.cases.revision(&caller, &case, revision).await.map(Json)
}

/// Read the screenshot that a step was recorded with.
#[utoipa::path(
    get, path = "/cases/{case_id}/pictures/{picture_id}",
    responses((status = 200, content_type = "image/jpeg"))
)]
async fn get_recorded_screenshot(
    Api(services, caller): Api,
    Path((case, screenshot)): Path<(CaseId, ScreenshotId)>,
) -> Result<Response> {
    services.cases.recorded_screenshot(&caller, &case, &screenshot).await.map(jpeg)
}

/// Make a copy of a revision the latest.
#[utoipa::path(
    post, path = "/cases/{case_id}/revisions/{revision}/restore", request_body = LatestRevision,
    responses((status = 200, body = Case))
)]
async fn restore_revision(
    Api(services, caller): Api,
    Path((case, wanted)): Path<(CaseId, u32)>,
    Payload(body): Payload<LatestRevision>,
) -> Reply<Case> {
    services.cases.restore_revision(&caller, &case, wanted, body.revision).await.map(Json)
}

/// List the places in the project that hold a step's value, to choose from when marking it secret.
#[utoipa::path(
    get, path = "/cases/{case_id}/steps/{step}/secret", responses((status = 200, body = Vec<SecretPlace>))
)]
async fn list_secret_places(
    Api(services, caller): Api,
    Path((case, step)): Path<(CaseId, u32)>,
) -> Reply<Vec<SecretPlace>> {
    services.scrubbing.secret_places(&caller, &case, step as usize).await.map(Json)
}

/// Make a secret of a step's value, and remove it from the chosen places and from their cases' screenshots.
#[utoipa::path(
    post, path = "/cases/{case_id}/steps/{step}/secret", request_body = SecretMark,
    responses((status = 200, body = Case))
)]
async fn mark_secret(
    Api(services, caller): Api,
    Path((case, step)): Path<(CaseId, u32)>,
    Payload(body): Payload<SecretMark>,
) -> Reply<Case> {
    services.scrubbing.mark_secret(&caller, &case, step as usize, body).await.map(Json)
}

/// Read where several cases run, which decides whether they can share a run.
#[utoipa::path(
    post, path = "/projects/{project_id}/cases/settings", request_body = Selection,
    responses((status = 200, body = Vec<CaseSetting>))
)]
async fn read_case_settings(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Reply<Vec<CaseSetting>> {
    services.cases.case_settings(&caller, &project, &body.case_ids).await.map(Json)
}

/// Move several cases into a group, or out of all.
#[utoipa::path(
    post, path = "/projects/{project_id}/cases/move", request_body = SelectionToMove,
    responses((status = 204))
)]
async fn move_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<SelectionToMove>,
) -> Result<StatusCode> {
    services
        .cases
        .change_cases(&caller, &project, &body.case_ids, &BulkChange::Move(body.group_id))
        .await
        .map(no_content)
}

/// Delete several cases. Their reports stay.
#[utoipa::path(
    post, path = "/projects/{project_id}/cases/delete", request_body = Selection,
    responses((status = 204))
)]
async fn delete_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Result<StatusCode> {
    services.cases.change_cases(&caller, &project, &body.case_ids, &BulkChange::Delete).await.map(no_content)
}

/// Restore several deleted cases.
#[utoipa::path(
    post, path = "/projects/{project_id}/cases/restore", request_body = Selection,
    responses((status = 204))
)]
async fn restore_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Result<StatusCode> {
    services.cases.change_cases(&caller, &project, &body.case_ids, &BulkChange::Restore).await.map(no_content)
}
