//! Importing into a project, and exporting it.

use axum::Json;
use axum::body::Body;
use futures::TryStreamExt;

use super::extract::{Api, Path, Query};
use super::openapi::Routes;
use super::reply::{JsonFile, Reply};
use crate::accounts::Scope;
use crate::ids::ProjectId;
use crate::transfer::{ImportOptions, ImportReport, receive};
use crate::{Error, Result};

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "POST /projects/{project_id}/import",
        import_file,
        "Import a Chrome DevTools Recorder file, a Selenium IDE project or an export, all or nothing. \
         The body is the file.",
    );
    api.add(
        "GET /projects/{project_id}/export",
        export_project,
        "Export a project, as `/api/v1/export.schema.json` describes it.",
    );
}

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

async fn export_project(Api(services, caller): Api, Path(project): Path<ProjectId>) -> Result<JsonFile> {
    Ok(JsonFile(services.transfer.export(&caller, &project).await?.into()))
}
