//! A case's rows.

use axum::Json;
use axum::body::Body;
use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::Reply;
use crate::cases::Case;
use crate::cases::rows::{MAX_FILE_BYTES, Sheet, SheetImport};
use crate::http::read_body;

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "PUT /cases/{case_id}/rows",
        upload_rows,
        "Set a case's rows from a CSV or XLSX file, whose first line names the columns. The body is the file.",
    );
    api.add(
        "POST /cases/{case_id}/columns/{column}/secret",
        mark_column_secret,
        "Make a column secret, and remove its values from the case's revisions, reports and screenshots.",
    );
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Upload {
    /// The revision that the rows were read in. By default, the latest.
    revision: Option<u32>,
    /// Adds to the present rows, in place of replacing them.
    #[serde(default)]
    append: bool,
    /// Names with commas between them. A column whose name says that it holds a credential is secret anyway.
    #[serde(default)]
    secret_columns: String,
    /// Which sheet of a workbook, from 1. Needed if several have tables.
    sheet: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ColumnMark {
    /// The case's latest revision, as it was read.
    revision: u32,
}

async fn upload_rows(
    Api(services, caller): Api,
    Path(id): Path<CaseId>,
    Query(Upload { revision, append, secret_columns, sheet }): Query<Upload>,
    body: Body,
) -> Reply<Case> {
    // Asked first, so that only someone who may edit can have the server hold a large file.
    let case = services.cases.editable_case(&caller, &id).await?;
    let sheet = Sheet::File(read_body(body, MAX_FILE_BYTES).await?, sheet.map(|number| number as usize));
    let import = SheetImport { sheet, revision: revision.unwrap_or(case.revision), append, secret_columns };
    services.cases.import_rows(&caller, case, import).await.map(Json)
}

async fn mark_column_secret(
    Api(services, caller): Api,
    Path((case, column)): Path<(CaseId, String)>,
    Payload(body): Payload<ColumnMark>,
) -> Reply<Case> {
    services.scrubbing.mark_column(&caller, &case, &column, body.revision).await.map(Json)
}
