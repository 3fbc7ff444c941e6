//! A case's rows: the grid, and filling it from a spreadsheet.

pub(super) mod changes;
mod grid;
mod sheets;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path};
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::CaseId;
use maud::{Markup, html};
use serde::Deserialize;

use self::grid::Grid;
use super::frame::{Frame, Tab};
use crate::Result;
use crate::cases::rows::{MAX_FILE_BYTES, RowTable};
use crate::console::form::Params;
use crate::console::{Form, Viewer, ui};
use crate::services::Services;
use crate::text::t;

const PAGE_ROWS: usize = 50;

pub(super) fn routes() -> Router<Services> {
    let limit = DefaultBodyLimit::max(MAX_FILE_BYTES);
    Router::new()
        .route("/cases/{case}/rows", get(show).post(save))
        .route("/cases/{case}/rows/paste", post(sheets::paste))
        .route("/cases/{case}/rows/upload", post(sheets::upload).layer(limit))
        .route("/cases/{case}/columns/{name}/secret", post(mark_secret))
}

#[derive(Deserialize)]
struct Place {
    /// Any row of the page, from 1.
    row: Option<usize>,
}

async fn show(viewer: Viewer, Path(id): Path<CaseId>, Params(place): Params<Place>) -> Result<Response> {
    draw(&viewer, &id, place.row.unwrap_or(1).saturating_sub(1)).await
}

async fn draw(viewer: &Viewer, id: &CaseId, index: usize) -> Result<Response> {
    let frame = Frame::load(viewer, id).await?;
    let (table, address) = (&frame.case.row_table.0, format!("{}/rows", frame.path));
    let first = index.min(table.rows.len().saturating_sub(1)) / PAGE_ROWS * PAGE_ROWS;
    let form =
        viewer.form(&address, Grid::values(&frame.case, first..table.rows.len().min(first + PAGE_ROWS)));
    let title = match table.is_empty() {
        true => t!(viewer, "rows-none"),
        false => t!(viewer, "rows-count", count = table.rows.len()),
    };
    let about = t!(viewer, if table.is_empty() { "rows-advice" } else { "rows-about" });
    let actions = html! { @if frame.is_editable() { (sheets::buttons(&frame)) } };
    let content = html! {
        (cautions(&frame))
        (ui::card(&title, &about, actions, html! { div.body { (grid::draw(&frame, &form)?) } }))
        (pager(viewer, &address, table, first))
        (ui::script("rows.js"))
    };
    frame.page(Tab::Rows, content).await
}

/// What would keep a row from doing what its author means.
fn cautions(frame: &Frame<'_>) -> Markup {
    let (viewer, table, script) = (frame.viewer, &frame.case.row_table.0, &frame.case.script.0);
    let unused = table.unused_columns(script).join(", ");
    html! {
        @for number in table.steps_on_one_record(&script.steps) {
            p.callout.warn { a href={ (frame.path) "?step=" (number) } { (t!(viewer, "rows-one-record", step = number)) } }
        }
        @if let Some(problem) = table.all_unused(script) {
            p.callout.warn { (t!(viewer, "rows-in-case", name = &frame.case.name, problem = problem)) }
        } @else if !unused.is_empty() { p.callout.quiet { (t!(viewer, "rows-unused", columns = &unused)) } }
    }
}

fn pager(viewer: &Viewer, address: &str, table: &RowTable, first: usize) -> Markup {
    html! {
        @if table.rows.len() > PAGE_ROWS {
            nav.actions.row-pages aria-label=(t!(viewer, "history-pages")) {
                @for start in (0..table.rows.len()).step_by(PAGE_ROWS) {
                    a.button.plain href={ (address) "?row=" (start + 1) } aria-current=[(start == first).then_some("page")] {
                        (start + 1) "–" (table.rows.len().min(start + PAGE_ROWS))
                    }
                }
            }
        }
    }
}

async fn save(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let (cases, revision) = (&viewer.services.cases, form.number("revision")?);
    let first: usize = form.number("first").unwrap_or_default();
    let saving = async {
        let case = cases.editable_case(&viewer.caller, &id).await?;
        cases.change_rows(&viewer.caller, case, revision, |old| Grid::read(&form, old)?.applied(old)).await
    };
    match saving.await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}/rows?row={}", first + 1), "saved")),
        Err(error) => draw(&viewer.refused(form, error), &id, first).await,
    }
}

async fn mark_secret(
    viewer: Viewer,
    Path((id, column)): Path<(CaseId, String)>,
    form: Form,
) -> Result<Response> {
    viewer.services.scrubbing.mark_column(&viewer.caller, &id, &column, form.number("revision")?).await?;
    Ok(viewer.done(&format!("/cases/{id}/rows"), "saved"))
}
