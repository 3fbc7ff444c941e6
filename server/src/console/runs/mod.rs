//! A project's history, and a run's report.

mod accepting;
mod access;
mod calls;
mod cases;
mod cleanup;
mod diagnostics;
mod file;
mod filters;
mod history;
mod offline;
pub(super) mod repairs;
mod report;
mod requests;
mod step;
mod steps;
mod summary;
mod warnings;
mod watched;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::Language;
use maud::{Markup, html};

use super::Viewer;
use super::ui::{self, Icon};
use crate::Result;
use crate::ids::TaskId;
use crate::runs::Progress;
use crate::services::Services;
use crate::status::Status;
use crate::tasks::{Cancellation, TaskRow};
use crate::text::t;

const AGAIN: Icon = Icon("M13.4 6A5.7 5.7 0 1 0 13.5 9.5M13.7 2.8V6h-3.2");

pub(super) fn routes() -> Router<Services> {
    let report = |root: &str| {
        Router::new()
            .route(root, get(report::page))
            .route(&format!("{root}/step"), get(report::step_alone))
            .route(&format!("{root}/events"), get(report::events))
            .route(&format!("{root}/download"), get(offline::download))
            .route(&format!("{root}/files/{{file}}"), get(file::download))
            .route(&format!("{root}/pictures/{{screenshot}}"), get(report::screenshot))
    };
    Router::new()
        .route("/projects/{project}/runs", get(history::page))
        .route("/runs/{run}/cancel", post(cancel))
        .route("/runs/{run}/links/withdraw", post(withdraw_links))
        .route("/runs/{run}/again", post(run_again))
        .merge(report("/runs/{run}"))
        .merge(report("/reports/{run}"))
        .merge(accepting::routes())
        .merge(repairs::routes())
}

async fn cancel(viewer: Viewer, Path(run): Path<TaskId>) -> Result<Response> {
    viewer.services.runs.cancel_run(&viewer.caller, &run).await?;
    let notice = match viewer.services.runs.await_stop(&run).await? {
        Cancellation { cleaning_up: true, .. } => "run-cleaning-up",
        Cancellation { may_act_until: Some(_), .. } => "run-may-act",
        Cancellation { status: Status::Cancelled, .. } => "run-cancelled",
        _ => "run-had-ended",
    };
    Ok(viewer.done(&viewer.here(), notice))
}

async fn run_again(viewer: Viewer, Path(run): Path<TaskId>) -> Result<Response> {
    let again = viewer.services.runs.run_again(&viewer.caller, &run).await?;
    Ok(viewer.done(&format!("/runs/{}", again.id), "run-asked-again"))
}

async fn withdraw_links(viewer: Viewer, Path(run): Path<TaskId>) -> Result<Response> {
    viewer.services.runs.withdraw_links(&viewer.caller, &run).await?;
    Ok(viewer.done(&viewer.here(), "report-links-withdrawn"))
}

/// Cancel, or Run again. Both ask first, since on a live page one may take the other's place under the pointer.
fn run_button(language: Language, task: &TaskRow, class: &str) -> Markup {
    let (action, icon, label, question) = if task.status.is_final() {
        ("again", AGAIN, t!(language, "run-again"), t!(language, "run-again-question", name = &task.name))
    } else {
        let question = t!(language, "run-cancel-question", name = &task.name);
        ("cancel", Icon::CLOSE, t!(language, "run-cancel"), question)
    };
    let label = html! { (icon) span.label { (label) } };
    ui::post_button(&format!("/runs/{}/{action}", task.id), class, label, Some(question))
}

fn progress_bar(language: Language, progress: Progress) -> Markup {
    let Progress { steps_done, steps_total, .. } = progress;
    let said = t!(language, "run-progress", done = steps_done, total = steps_total);
    html! { span.run-progress { progress value=(steps_done) max=(steps_total) aria-label=(said) {} span aria-hidden="true" { (said) } } }
}
