//! Importing into a project, and exporting it.

use axum::Json;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use futures::TryStreamExt;
use utoipa_axum::routes;

use super::extract::{Api, Path, Query};
use super::openapi::{Reply, Routes};
use crate::accounts::Scope;
use crate::ids::ProjectId;
use crate::transfer::{ImportOptions, ImportReport, receive};
use crate::{Error, Result};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_file)).routes(routes!(export_project))
}

/// Import a Chrome DevTools Recorder file, a Selenium IDE project or an export, all or nothing. The body is the file.
#[utoipa::path(
    post, path = "/projects/{project_id}/import", params(ImportOptions), request_body = Object,
    responses((status = 200, body = ImportReport))
)]
async fn import_file(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(options): Query<ImportOptions>,
    body: Body,
) -> Reply<ImportReport> {
    // Asked first, so that only someone who may import can have the server hold a large file.
    services.projects.project(&caller, Scope::TestWrite, &project).await?;
    let file = receive(body.into_data_stream().map_err(|_| Error::invalid("body", "was cut short"))).await?;
    services.transfer.import(&caller, &project, file, options).await.map(Json)
}

/// Export a project, as `/api/v1/export.schema.json` describes it.
#[utoipa::path(get, path = "/projects/{project_id}/export", responses((status = 200, body = Object)))]
async fn export_project(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
) -> Result<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "application/json")], services.transfer.export(&caller, &project).await?))
}
