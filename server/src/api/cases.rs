//! Cases and their revisions.

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use cuecast_protocol::{CaseId, PictureId};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Api, LargePayload, Path, Payload, Query};
use super::openapi::{Reply, Routes, jpeg, no_content};
use crate::Result;
use crate::accounts::Scope;
use crate::assets::cases::{CaseEdit, CaseFilter};
use crate::assets::store::cases::{CaseSummary, Revision};
use crate::assets::{Case, Script};
use crate::ids::{GroupId, ProjectId};
use crate::page::Page;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_cases))
        .routes(routes!(get_case))
        .routes(routes!(edit_case))
        .routes(routes!(move_case))
        .routes(routes!(delete_case))
        .routes(routes!(restore_case))
        .routes(routes!(list_revisions))
        .routes(routes!(get_revision))
        .routes(routes!(get_recorded_picture))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GroupChoice {
    group_id: Option<GroupId>,
}

/// List a project's cases by name.
#[utoipa::path(
    get, path = "/projects/{project_id}/cases", params(CaseFilter),
    responses((status = 200, body = Page<CaseSummary>))
)]
async fn list_cases(
    Api(server, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<CaseFilter>,
) -> Reply<Page<CaseSummary>> {
    server.list_cases(&caller, Some(&project), &query).await.map(Json)
}

/// Read a case at its latest revision.
#[utoipa::path(get, path = "/cases/{case_id}", responses((status = 200, body = Case)))]
async fn get_case(Api(server, caller): Api, Path(case): Path<CaseId>) -> Reply<Case> {
    server.case(&caller, Scope::TestRead, &case).await.map(Json)
}

/// Edit a case, which makes a revision.
#[utoipa::path(
    patch, path = "/cases/{case_id}", request_body = CaseEdit,
    responses((status = 200, body = Case))
)]
async fn edit_case(
    Api(server, caller): Api,
    Path(case): Path<CaseId>,
    LargePayload(body): LargePayload<CaseEdit>,
) -> Reply<Case> {
    server.edit_case(&caller, &case, body).await.map(Json)
}

/// Move a case into a group, or out of all.
#[utoipa::path(put, path = "/cases/{case_id}/group", request_body = GroupChoice, responses((status = 204)))]
async fn move_case(
    Api(server, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<GroupChoice>,
) -> Result<StatusCode> {
    server.move_case(&caller, &case, body.group_id.as_ref()).await.map(no_content)
}

/// Delete a case. Its reports stay.
#[utoipa::path(delete, path = "/cases/{case_id}", responses((status = 204)))]
async fn delete_case(Api(server, caller): Api, Path(case): Path<CaseId>) -> Result<StatusCode> {
    server.set_case_deleted(&caller, &case, true).await.map(no_content)
}

/// Restore a deleted case.
#[utoipa::path(post, path = "/cases/{case_id}/restore", responses((status = 204)))]
async fn restore_case(Api(server, caller): Api, Path(case): Path<CaseId>) -> Result<StatusCode> {
    server.set_case_deleted(&caller, &case, false).await.map(no_content)
}

/// List a case's revisions, newest first.
#[utoipa::path(get, path = "/cases/{case_id}/revisions", responses((status = 200, body = Vec<Revision>)))]
async fn list_revisions(Api(server, caller): Api, Path(case): Path<CaseId>) -> Reply<Vec<Revision>> {
    server.revisions(&caller, &case).await.map(Json)
}

/// Read one revision.
#[utoipa::path(get, path = "/cases/{case_id}/revisions/{revision}", responses((status = 200, body = Script)))]
async fn get_revision(
    Api(server, caller): Api,
    Path((case, revision)): Path<(CaseId, u32)>,
) -> Reply<Script> {
    server.revision(&caller, &case, revision).await.map(Json)
}

/// Read the picture that a step was recorded with.
#[utoipa::path(
    get, path = "/cases/{case_id}/pictures/{picture_id}",
    responses((status = 200, content_type = "image/jpeg"))
)]
async fn get_recorded_picture(
    Api(server, caller): Api,
    Path((case, picture)): Path<(CaseId, PictureId)>,
) -> Result<Response> {
    server.recorded_picture(&caller, &case, &picture).await.map(jpeg)
}
