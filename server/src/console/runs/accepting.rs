//! The buttons that make what a run saw the thing that its case expects.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::post;
use cuecast_protocol::{Failure, FailureKind};
use maud::{Markup, html};

use super::report::Sheet;
use crate::Result;
use crate::console::{Viewer, ui};
use crate::ids::TaskId;
use crate::runs::Item;
use crate::services::Services;
use crate::status::Status;
use crate::text::t;

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/runs/{run}/items/{position}/accept", post(accept))
        .route("/runs/{run}/items/{position}/refresh", post(refresh))
}

async fn accept(viewer: Viewer, Path((run, position)): Path<(TaskId, u32)>) -> Result<Response> {
    viewer.services.runs.accept_regression(&viewer.caller, &run, &Item::Position(position)).await?;
    Ok(viewer.done(&viewer.here(), "outcome-done-accepted"))
}

async fn refresh(viewer: Viewer, Path((run, position)): Path<(TaskId, u32)>) -> Result<Response> {
    viewer.services.runs.refresh_case(&viewer.caller, &run, &Item::Position(position)).await?;
    Ok(viewer.done(&viewer.here(), "outcome-done-refreshed"))
}

/// "This is expected", under the regression that failed the open case.
pub(super) fn of_failure(sheet: Sheet<'_>, failure: &Failure) -> Markup {
    let is_the_verdict = sheet.reading.cause().is_some_and(|cause| cause.failure.message == failure.message);
    html! {
        @if failure.kind == FailureKind::Regression && is_the_verdict && sheet.task().proposal().is_none() {
            @if let Some(revision) = sheet.reading.accepted_in {
                p.muted { (t!(sheet, "outcome-accepted-as", revision = revision)) }
            } @else if sheet.is_for_member() {
                div.actions {
                    (button(sheet, "accept", "outcome-accept", "outcome-accept-question"))
                    p.muted { (t!(sheet, "outcome-accept-advice")) }
                }
            }
        }
    }
}

/// For the open case, if it passed and its runner said what it saw.
pub(super) fn of_pass(sheet: Sheet<'_>) -> Markup {
    let (reading, case) = (sheet.reading, sheet.reading.case());
    let mut results = case.steps.iter().flat_map(|step| &step.result);
    let has_outcomes = results.any(|it| it.observed.outcome.is_some() || it.opening.outcome.is_some());
    html! {
        @if sheet.is_for_member() && sheet.task().proposal().is_none() && has_outcomes && reading.report.status_of(case) == Some(Status::Passed) {
            @match reading.accepted_in {
                Some(revision) => p { (t!(sheet, "outcome-refreshed-as", revision = revision)) },
                None => (button(sheet, "refresh", "outcome-refresh", "outcome-refresh-question")),
            }
        }
    }
}

fn button(sheet: Sheet<'_>, action: &str, label: &'static str, question: &'static str) -> Markup {
    let action = format!("/runs/{}/items/{}/{action}", sheet.task().id, sheet.reading.case().position);
    ui::post_button(&action, "", html! { (t!(sheet, label)) }, Some(t!(sheet, question)))
}
