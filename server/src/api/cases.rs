//! Cases and their revisions.

use axum::Json;
use axum::response::NoContent;
use cuecast_protocol::{CaseId, ScreenshotId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Api, LargePayload, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::{Jpeg, Reply, no_content};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::listing::{CaseChange, CaseFilter, CaseSetting, Selection};
use crate::cases::store::listing::CaseSummary;
use crate::cases::store::revisions::{Content, Revision};
use crate::cases::{Case, CaseEdit};
use crate::ids::{GroupId, ProjectId};
use crate::page::Page;
use crate::scrubbing::{SecretMark, SecretPlace};
use crate::transfer::playwright::{PlaywrightRequest, PlaywrightTest};

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /projects/{project_id}/cases", list_cases, "List a project's cases by name.");
    api.add("GET /cases/{case_id}", get_case, "Read a case at its latest revision.");
    api.add("GET /cases/{case_id}/playwright", export_to_playwright, "Write a case as a Playwright test.");
    api.add("PATCH /cases/{case_id}", edit_case, "Edit a case, which makes a revision.");
    api.add("POST /cases/{case_id}/duplicate", duplicate_case, "Copy a case, with its rows and secrets.");
    api.add("PUT /cases/{case_id}/group", move_case, "Move a case into a group, or out of all.");
    api.add("PUT /cases/{case_id}/tags", set_tags, "Replace a case's tags.");
    api.add("DELETE /cases/{case_id}", delete_case, "Delete a case. Its reports stay.");
    api.add("POST /cases/{case_id}/restore", restore_case, "Restore a deleted case.");
    api.add("GET /cases/{case_id}/revisions", list_revisions, "List a case's revisions, newest first.");
    api.add("GET /cases/{case_id}/revisions/{revision}", get_revision, "Read one revision.");
    api.add(
        "GET /cases/{case_id}/pictures/{picture_id}",
        get_recorded_screenshot,
        "Read the screenshot that a step was recorded with.",
    );
    api.add(
        "POST /cases/{case_id}/revisions/{revision}/restore",
        restore_revision,
        "Make a copy of a revision the latest.",
    );
    api.add(
        "GET /cases/{case_id}/steps/{step}/secret",
        list_secret_places,
        "List the places in the project that hold a step's value, to choose from when marking it secret.",
    );
    api.add(
        "POST /cases/{case_id}/steps/{step}/secret",
        mark_secret,
        "Make a secret of a step's value, and remove it from the chosen places and from their cases' \
         screenshots.",
    );
    api.add(
        "POST /projects/{project_id}/cases/settings",
        read_case_settings,
        "Read where several cases run, which decides whether they can share a run.",
    );
    api.add(
        "POST /projects/{project_id}/cases/move",
        move_cases,
        "Move several cases into a group, or out of all.",
    );
    api.add(
        "POST /projects/{project_id}/cases/delete",
        delete_cases,
        "Delete several cases. Their reports stay.",
    );
    api.add("POST /projects/{project_id}/cases/restore", restore_cases, "Restore several deleted cases.");
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Duplication {
    /// By default, the case's name and "(copy)".
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GroupChoice {
    group_id: Option<GroupId>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tags {
    /// Up to 20, of up to 40 characters each.
    tags: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SelectionToMove {
    /// Up to 500.
    case_ids: Vec<CaseId>,
    group_id: Option<GroupId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LatestRevision {
    /// The case's latest revision, as it was read.
    pub revision: u32,
}

async fn list_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<CaseFilter>,
) -> Reply<Page<CaseSummary>> {
    services.cases.list_cases(&caller, Some(&project), &query).await.map(Json)
}

async fn get_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Case> {
    services.cases.case(&caller, Scope::TestRead, &case).await.map(Json)
}

async fn export_to_playwright(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Query(query): Query<PlaywrightRequest>,
) -> Reply<PlaywrightTest> {
    services.transfer.playwright_test(&caller, &case, query.environment.as_deref()).await.map(Json)
}

async fn edit_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    LargePayload(body): LargePayload<CaseEdit>,
) -> Reply<Case> {
    services.cases.edit_case(&caller, &case, body).await.map(Json)
}

async fn duplicate_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<Duplication>,
) -> Reply<Case> {
    services.cases.duplicate_case(&caller, &case, body.name.as_deref()).await.map(Json)
}

async fn move_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<GroupChoice>,
) -> Result<NoContent> {
    services.cases.organise_case(&caller, case, CaseChange::Move(body.group_id)).await.map(no_content)
}

async fn set_tags(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<Tags>,
) -> Reply<Tags> {
    Ok(Json(Tags { tags: services.cases.set_tags(&caller, &case, &body.tags).await? }))
}

async fn delete_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Result<NoContent> {
    services.cases.organise_case(&caller, case, CaseChange::Delete).await.map(no_content)
}

async fn restore_case(Api(services, caller): Api, Path(case): Path<CaseId>) -> Result<NoContent> {
    services.cases.organise_case(&caller, case, CaseChange::Restore).await.map(no_content)
}

async fn list_revisions(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Vec<Revision>> {
    services.cases.revisions(&caller, &case).await.map(Json)
}

async fn get_revision(
    Api(services, caller): Api,
    Path((case, revision)): Path<(CaseId, u32)>,
) -> Reply<Content> {
    services.cases.revision(&caller, &case, revision).await.map(Json)
}

async fn get_recorded_screenshot(
    Api(services, caller): Api,
    Path((case, screenshot)): Path<(CaseId, ScreenshotId)>,
) -> Result<Jpeg> {
    services.cases.recorded_screenshot(&caller, &case, &screenshot).await.map(Jpeg)
}

async fn restore_revision(
    Api(services, caller): Api,
    Path((case, wanted)): Path<(CaseId, u32)>,
    Payload(body): Payload<LatestRevision>,
) -> Reply<Case> {
    services.cases.restore_revision(&caller, &case, wanted, body.revision).await.map(Json)
}

async fn list_secret_places(
    Api(services, caller): Api,
    Path((case, step)): Path<(CaseId, u32)>,
) -> Reply<Vec<SecretPlace>> {
    services.scrubbing.secret_places(&caller, &case, step as usize).await.map(Json)
}

async fn mark_secret(
    Api(services, caller): Api,
    Path((case, step)): Path<(CaseId, u32)>,
    Payload(body): Payload<SecretMark>,
) -> Reply<Case> {
    services.scrubbing.mark_secret(&caller, &case, step as usize, body).await.map(Json)
}

async fn read_case_settings(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Reply<Vec<CaseSetting>> {
    services.cases.case_settings(&caller, &project, &body.case_ids).await.map(Json)
}

async fn move_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<SelectionToMove>,
) -> Result<NoContent> {
    services
        .cases
        .change_cases(&caller, &project, &body.case_ids, &CaseChange::Move(body.group_id))
        .await
        .map(no_content)
}

async fn delete_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Result<NoContent> {
    services.cases.change_cases(&caller, &project, &body.case_ids, &CaseChange::Delete).await.map(no_content)
}

async fn restore_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<Selection>,
) -> Result<NoContent> {
    services.cases.change_cases(&caller, &project, &body.case_ids, &CaseChange::Restore).await.map(no_content)
}
