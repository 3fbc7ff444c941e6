//! The report page: the verdict, then the failure, then every step.

use axum::extract::{Path, Query};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use cuecast_protocol::Language::English;
use cuecast_protocol::{Failure, PictureId, Verdict};
use maud::{Markup, html};
use serde::Deserialize;

use super::Visitor;
use super::step::{self, Pictures, counted};
use super::ui::{duration, status_icon, status_name, tone};
use crate::ids::JobId;
use crate::runs::{CaseReport, Cause, Report};
use crate::{Result, Server};

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    pass: String,
}

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/reports/{run}", get(linked))
        .route("/reports/{run}/pictures/{picture}", get(picture))
}

async fn linked(
    Extension(visitor): Extension<Visitor>,
    Path(run): Path<JobId>,
    Query(Link { pass }): Query<Link>,
) -> Result<Response> {
    let report = &visitor.server.load_report(visitor.server.linked_run(&run, &pass).await?).await?;
    let pictures = Pictures { run: &report.job.id, pass: &pass };
    let title = format!("{}: {}", status_name(English, Some(report.job.status)), report.job.name);
    let content = html! {
        main {
            (summary(report))
            @if let Some(cause) = report.cause() { (failure(report, &cause, &pictures)) }
            @for case in report.login.iter().chain(&report.cases) { (steps(report, case, &pictures)) }
        }
    };
    Ok(visitor.document(&title, content))
}

async fn picture(
    Extension(Visitor { server, .. }): Extension<Visitor>,
    Path((run, id)): Path<(JobId, PictureId)>,
    Query(Link { pass }): Query<Link>,
) -> Result<impl IntoResponse> {
    let run = server.linked_run(&run, &pass).await?;
    Ok(([(CONTENT_TYPE, "image/jpeg")], server.picture(&run, &id).await?))
}

fn summary(report: &Report) -> Markup {
    let (job, status) = (&report.job, Some(report.job.status));
    let passed = report.steps().filter(|step| step.passed());
    let started = job.started_at.and_then(|time| chrono::DateTime::from_timestamp_millis(time.0));
    html! {
        section.summary {
            p.verdict.(tone(status)) { span aria-hidden="true" { (status_icon(English, status)) } (status_name(English, status)) }
            h1 { (job.name) }
            dl.facts {
                div { dt { "Steps passed" } dd { (passed.count()) " of " (report.steps().count()) } }
                @if let Some(millis) = report.duration_ms() { div { dt { "Duration" } dd { (duration(English, millis)) } } }
                @if report.repairs() > 0 { div { dt { "Healed" } dd { (counted(report.repairs(), "target")) } } }
                @if let Some(time) = started { div { dt { "Started" } dd { (time.format("%Y-%m-%d %H:%M:%S UTC")) } } }
                div { dt { "Source" } dd { (job.source.to_string().to_uppercase()) } }
                div { dt { "Asked by" } dd { (job.requester_name) } }
                div { dt { "Run" } dd { code { (job.id) } } }
            }
            @if !job.status.is_final() { p.muted { "This run has not ended. Reload the page to see more." } }
        }
    }
}

fn failure(report: &Report, cause: &Cause<'_>, pictures: &Pictures<'_>) -> Markup {
    let result = cause.step.and_then(|step| Some((step.number, step.result.as_ref()?)));
    html! {
        section.failure.(tone(Some(report.job.status))) {
            div {
                @match cause.step {
                    Some(step) => {
                        p.eyebrow { "Stopped at step " (step.number) " of " (cause.case.steps.len()) }
                        h2 { (step.sentence) }
                    },
                    None => h2 { "The run stopped outside its steps" },
                }
                p.message { (cause.failure.message) }
                (comparison(&cause.failure))
                @if let Some((_, result)) = result { (step::evidence(result)) }
            }
            @if let Some((number, result)) = result { (pictures.of(number, result)) }
        }
    }
}

fn comparison(failure: &Failure) -> Markup {
    html! {
        @if failure.expected.is_some() || failure.actual.is_some() {
            dl.pair {
                @if let Some(text) = &failure.expected { dt { "Expected" } dd.good { (text) } }
                @if let Some(text) = &failure.actual { dt { "Actual" } dd.bad { (text) } }
            }
        }
        @if !failure.candidates.is_empty() {
            h3 { "Candidates considered" }
            ol.candidates {
                @for candidate in &failure.candidates {
                    li { (candidate.description) @if let Some(why) = &candidate.rejected { span.muted { " — " (why) } } }
                }
            }
        }
    }
}

fn steps(report: &Report, case: &CaseReport, pictures: &Pictures<'_>) -> Markup {
    html! {
        section.case {
            header {
                h2 {
                    @if report.cases.len() == 1 && report.login.is_none() { "Steps" } @else {
                        (status_icon(English, report.status_of(case)))
                        @if case.is_login() { "Login preparation: " }
                        (case.name)
                    }
                }
                p.muted { (case.base_url) " · revision " (case.revision) }
            }
            @if let Some(Verdict::Skipped { reason }) = &case.verdict { p.muted { "Skipped. " (reason) } }
            ol.steps { @for each in &case.steps { (step::row(each, pictures)) } }
        }
    }
}
