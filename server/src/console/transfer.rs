//! Importing a file, with what came of it, and downloading the project.

use axum::Router;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::extract::{DefaultBodyLimit, Multipart, Path};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::TryStreamExt;
use maud::{Markup, html};

use super::ui::{self, Icon};
use super::{Form, Section, Viewer};
use crate::accounts::Scope;
use crate::ids::ProjectId;
use crate::services::Services;
use crate::text::{Reads, t, text};
use crate::transfer::{
    Fate, ImportOptions, ImportReport, Item, Kind, MAX_FILE_BYTES, OnConflict, Remark, receive, too_large,
};
use crate::{Error, Result};

const DOWNLOAD: Icon = Icon("M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M2.5 13.5h11");
const FORM_OVERHEAD_BYTES: usize = 16 << 10;
const MAX_FIELD_BYTES: usize = 20;

pub(super) fn routes() -> Router<Services> {
    let limit = DefaultBodyLimit::max(MAX_FILE_BYTES + FORM_OVERHEAD_BYTES);
    Router::new()
        .route("/projects/{project}/import", get(show).post(import).layer(limit))
        .route("/projects/{project}/export", get(download))
}

/// The way here from the list of cases.
pub(super) fn link(viewer: &Viewer, project: &ProjectId) -> Markup {
    html! { a.button href=(address(project)) { (t!(viewer, "transfer-title")) } }
}

fn address(project: &ProjectId) -> String {
    format!("/projects/{project}/import")
}

async fn show(viewer: Viewer, Path(project): Path<ProjectId>) -> Result<Response> {
    draw(&viewer, &project, None).await
}

async fn download(viewer: Viewer, Path(id): Path<ProjectId>) -> Result<impl IntoResponse> {
    let name = viewer.services.projects.project(&viewer.caller, Scope::TestRead, &id).await?.name;
    let disposition = format!("attachment; filename*=UTF-8''{}.cuecast.json", ui::segment(&name));
    let headers = [(CONTENT_TYPE, "application/json".to_owned()), (CONTENT_DISPOSITION, disposition)];
    Ok((headers, viewer.services.transfer.export(&viewer.caller, &id).await?))
}

async fn import(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    upload: Result<Multipart, MultipartRejection>,
) -> Result<Response> {
    viewer.services.projects.project(&viewer.caller, Scope::TestWrite, &project).await?;
    let mut values = vec![("on_conflict", OnConflict::Keep.to_string())];
    let file = match upload {
        Ok(upload) => read_upload(upload, &mut values).await,
        Err(_) => Ok(Vec::new()),
    };
    let form = Form::new(&address(&project), viewer.language(), values);
    let report = async {
        let options = ImportOptions {
            on_conflict: Some(form.choice("on_conflict")?),
            dry_run: form.is_ticked("dry_run"),
        };
        viewer.services.transfer.import(&viewer.caller, &project, file?, options).await
    };
    match report.await {
        Ok(report) => draw(&viewer, &project, Some((&report, &form))).await,
        Err(error) => draw(&viewer.refused(form, error), &project, None).await,
    }
}

async fn read_upload(mut upload: Multipart, values: &mut Vec<(&'static str, String)>) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    while let Some(field) = upload.next_field().await.map_err(unreadable)? {
        let name = ["file", "on_conflict", "dry_run"].into_iter().find(|name| field.name() == Some(name));
        let Some(name) = name else { continue };
        let bytes = receive(field.map_err(unreadable)).await?;
        if name == "file" {
            file = bytes;
        } else {
            values.retain(|(other, _)| *other != name);
            values.push((
                name,
                String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_FIELD_BYTES)]).into_owned(),
            ));
        }
    }
    Ok(file)
}

fn unreadable(error: MultipartError) -> Error {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        _ => Error::invalid("file", text!("transfer-upload-broken")),
    }
}

async fn draw(viewer: &Viewer, id: &ProjectId, done: Option<(&ImportReport, &Form)>) -> Result<Response> {
    viewer.services.projects.project(&viewer.caller, Scope::TestRead, id).await?;
    let blank = || viewer.form(&address(id), [("on_conflict", OnConflict::Keep.to_string())]);
    let form = done.map_or_else(blank, |(_, form)| form.clone());
    let title = t!(viewer, "transfer-title");
    let download = html! { a.button href={ "/projects/" (id) "/export" } { (DOWNLOAD) (t!(viewer, "transfer-download")) } };
    let about_export = html! { div.body { p.muted { (t!(viewer, "transfer-export-about")) } } };
    let content = html! {
        (ui::heading(&[(format!("/projects/{id}/cases"), t!(viewer, "nav-cases"))], &title, html! {}))
        @if let Some((report, _)) = done { (result(viewer, id, report)) }
        (ui::card(&t!(viewer, "transfer-import"), &t!(viewer, "transfer-import-hint"), html! {}, chooser(&form)))
        (ui::card(&t!(viewer, "transfer-export"), &t!(viewer, "transfer-export-hint"), download, about_export))
    };
    viewer.page(Some(id), Section::Cases, &title, content).await
}

fn chooser(form: &Form) -> Markup {
    let choices = [OnConflict::Keep, OnConflict::Replace, OnConflict::Copy].map(|choice| {
        let hint = t!(form, format!("transfer-conflict-{choice}-hint"));
        (
            choice.to_string(),
            html! { (t!(form, format!("transfer-conflict-{choice}"))) (ui::note(Some(&hint))) },
        )
    });
    let refusal = form.error().map(|error| match error {
        Error::Invalid { field, problem } => {
            match field.strip_prefix("file").unwrap_or(field).trim_start_matches(['.', ' ']) {
                "" => t!(form, "transfer-refused", problem = problem.say(form.language())),
                place => {
                    t!(form, "transfer-refused-at", place = place, problem = problem.say(form.language()))
                }
            }
        }
        other => other.message_in(form.language()),
    });
    html! {
        div.body { div.narrow {
            form.form method="post" action=(form.action()) enctype="multipart/form-data" {
                @if let Some(refusal) = refusal { p.callout.bad role="alert" { (refusal) } }
                div.field {
                    label for="import-file" { (t!(form, "transfer-file")) }
                    input #import-file type="file" name="file" accept=".json,.side" required aria-describedby="import-file-notes";
                    p.hint #import-file-notes { (t!(form, "transfer-file-hint", most = MAX_FILE_BYTES >> 20)) }
                }
                (form.control("on_conflict", t!(form, "transfer-conflict")).choices(choices))
                div.actions {
                    button.primary { (t!(form, "transfer-import")) }
                    button name="dry_run" value="on" { (t!(form, "transfer-preview")) }
                }
            }
        } }
    }
}

fn result(viewer: &Viewer, project: &ProjectId, report: &ImportReport) -> Markup {
    let mut items: Vec<_> = report.items.iter().collect();
    items.sort_by_key(|item| (!item.is_blocked(), item.outcome != Fate::Differs));
    let blocked = items.iter().filter(|item| item.is_blocked()).count();
    let counts =
        Fate::ALL.into_iter().map(|fate| (fate, items.iter().filter(|item| item.outcome == fate).count()));
    let counts = counts.filter(|(_, count)| *count > 0);
    let summary: Vec<_> =
        counts.map(|(fate, count)| format!("{} {count}", fate_name(viewer, fate))).collect();
    let body = html! {
        @if blocked > 0 || !report.origins_to_allow.is_empty() || items.iter().any(|item| item.outcome == Fate::Differs) {
            div.body.stack {
                @if blocked > 0 { p.callout.warn { (t!(viewer, "transfer-blocked", count = blocked)) } }
                @if items.iter().any(|item| item.outcome == Fate::Differs) { p.callout.warn { (t!(viewer, "transfer-differing")) } }
                @if !report.origins_to_allow.is_empty() { (origins(viewer, project, &report.origins_to_allow)) }
            }
        }
        ul.imported { @for item in items { (row(viewer, item)) } }
    };
    let title = t!(viewer, if report.dry_run { "transfer-previewed" } else { "transfer-imported" });
    ui::card(&title, &summary.join(" · "), html! {}, body)
}

fn origins(viewer: &Viewer, project: &ProjectId, origins: &[String]) -> Markup {
    html! {
        div.callout.warn.stack {
            p { (t!(viewer, if viewer.is_admin() { "transfer-origins" } else { "transfer-origins-ask-admin" })) }
            @for origin in origins {
                // In another tab, since this page cannot be drawn again.
                form.actions method="post" action={ "/projects/" (project) "/origins" } target="_blank" {
                    code { (origin) }
                    @if viewer.is_admin() {
                        button name="origins" value=(origin) { (t!(viewer, "origin-allow")) span.unseen { " " (origin) } }
                    }
                }
            }
        }
    }
}

fn fate_name(viewer: &Viewer, fate: Fate) -> String {
    t!(viewer, format!("transfer-fate-{fate}"))
}

fn row(viewer: &Viewer, item: &Item) -> Markup {
    let page = item.id.as_ref().map(|id| match item.kind {
        Kind::Settings => format!("/projects/{id}/settings"),
        Kind::Flow => format!("/cases/{id}"),
        kind => format!("/{kind}s/{id}"),
    });
    let tone = match item.outcome {
        Fate::Created | Fate::Replaced | Fate::Copied => "good",
        Fate::Differs => "warn",
        Fate::Unchanged | Fate::Skipped => "quiet",
    };
    let (blocking, others): (Vec<_>, Vec<_>) = item.remarks.iter().partition(|remark| remark.blocks);
    let list = |remarks: &[&Remark]| html! { ul { @for each in remarks { (remark(viewer, page.as_deref(), each)) } } };
    html! {
        li {
            div.actions {
                span.muted { (t!(viewer, format!("transfer-kind-{}", item.kind))) }
                @if let Some(page) = &page { a.name href=(page) { (item.name) } } @else { strong { (item.name) } }
                span.mark.(tone) { (fate_name(viewer, item.outcome)) }
                @if item.is_blocked() { span.mark.bad { (t!(viewer, "transfer-needs-attention")) } }
            }
            @if !blocking.is_empty() { (list(&blocking)) }
            @if !others.is_empty() { details { summary { (t!(viewer, "transfer-remarks", count = others.len())) } (list(&others)) } }
        }
    }
}

fn remark(viewer: &Viewer, page: Option<&str>, remark: &Remark) -> Markup {
    html! {
        li {
            @if let Some(step) = remark.step {
                @let name = t!(viewer, "step-title", number = step);
                @if let Some(page) = page { a href={ (page) "?step=" (step) "#step-" (step) } { (name) } } @else { (name) } " "
            }
            @if let Some(position) = remark.position { span.muted { (t!(viewer, "transfer-position", position = position)) } " " }
            (ui::with_code(&remark.message.say(viewer.language())))
        }
    }
}
