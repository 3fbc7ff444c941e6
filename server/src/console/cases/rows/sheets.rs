//! Pasting cells, and uploading a file.

use axum::body::Bytes;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::extract::{Multipart, Path};
use axum::http::StatusCode;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::{Markup, html};

use crate::cases::Case;
use crate::cases::rows::{MAX_FILE_BYTES, Sheet, SheetImport};
use crate::console::cases::frame::Frame;
use crate::console::cases::hidden;
use crate::console::form::Values;
use crate::console::{Form, Viewer, ui};
use crate::text::{Reads, t, text};
use crate::{Error, Result};

/// With their dialogs.
pub(super) fn buttons(frame: &Frame<'_>) -> Markup {
    let viewer = frame.viewer;
    let [pasting, uploading] =
        ["paste", "upload"].map(|it| viewer.blank_form(&format!("{}/rows/{it}", frame.path)));
    let (paste, upload, save) = (t!(viewer, "rows-paste"), t!(viewer, "rows-upload"), t!(viewer, "save"));
    let cells = pasting
        .control("rows", t!(viewer, "rows-cells"))
        .hint(t!(viewer, "rows-cells-hint"))
        .required()
        .area(10);
    let file = html! {
        (uploading.control("rows", t!(viewer, "rows-file")).kind("file").hint(t!(viewer, "rows-file-hint")).required())
        (uploading.control("sheet", t!(viewer, "rows-sheet")).hint(t!(viewer, "rows-sheet-hint")))
        (options(frame, &uploading))
        div.actions.end {
            button type="button" data-closes { (t!(viewer, "cancel")) }
            button.primary formenctype="multipart/form-data" { (save) }
        }
    };
    html! {
        button type="button" data-opens="paste-rows" { (paste) }
        button type="button" data-opens="upload-rows" { (upload) }
        (ui::dialog("paste-rows", &paste, &pasting, html! { (cells) (options(frame, &pasting)) }, &save))
        dialog #upload-rows aria-label=(upload) data-open[uploading.error().is_some()] { h2 { (upload) } (uploading.around(file)) }
    }
}

fn options(frame: &Frame<'_>, form: &Form) -> Markup {
    html! {
        (hidden("revision", frame.case.revision))
        (form.control("secret_columns", t!(form, "rows-secret-columns")).hint(t!(form, "rows-secret-columns-hint")))
        @if !frame.case.row_table.0.is_empty() {
            (form.control("append", t!(form, "rows-append")).hint(t!(form, "rows-append-hint")).checkbox())
        }
    }
}

pub(super) async fn paste(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let sheet = Sheet::Pasted(form.text("rows").to_owned());
    let case = viewer.services.cases.editable_case(&viewer.caller, &id).await?;
    import(viewer, case, form, Ok(sheet)).await
}

pub(super) async fn upload(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    upload: Result<Multipart, MultipartRejection>,
) -> Result<Response> {
    let case = viewer.services.cases.editable_case(&viewer.caller, &id).await?;
    let mut values = Values::new();
    let file = match upload {
        Ok(upload) => read_upload(upload, &mut values).await.map_err(unreadable),
        Err(_) => Ok(Bytes::new()),
    };
    let form = Form::new(&format!("/cases/{id}/rows/upload"), viewer.language(), values);
    let number = form.filled("sheet").map(|_| form.number("sheet")).transpose();
    import(viewer, case, form, file.and_then(|file| Ok(Sheet::File(file, number?)))).await
}

async fn read_upload(mut upload: Multipart, values: &mut Values) -> Result<Bytes, MultipartError> {
    let mut file = Bytes::new();
    while let Some(field) = upload.next_field().await? {
        let names = ["rows", "revision", "sheet", "secret_columns", "append"];
        match names.into_iter().find(|name| field.name() == Some(name)) {
            Some("rows") => file = field.bytes().await?,
            Some(name) => values.push((name, field.text().await?)),
            None => {}
        }
    }
    Ok(file)
}

fn unreadable(error: MultipartError) -> Error {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Error::invalid("rows", text!("rows-file-too-large", most = MAX_FILE_BYTES >> 20))
        }
        _ => Error::invalid("rows", text!("transfer-upload-broken")),
    }
}

async fn import(viewer: Viewer, case: Case, form: Form, sheet: Result<Sheet>) -> Result<Response> {
    let id = case.id.clone();
    let importing = async {
        let (append, secret_columns) = (form.is_ticked("append"), form.text("secret_columns").to_owned());
        let import =
            SheetImport { sheet: sheet?, revision: form.number("revision")?, append, secret_columns };
        viewer.services.cases.import_rows(&viewer.caller, case, import).await
    };
    match importing.await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}/rows"), "saved")),
        Err(error) => super::draw(&viewer.refused(form, error), &id, 0).await,
    }
}
