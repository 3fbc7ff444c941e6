//! A project's front page: how its results are going, and what needs someone's attention.

mod chart;
mod checklist;
mod lists;
mod trends;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};

use self::checklist::checklist;
use super::form::Params;
use super::ui::{self, Icon};
use super::{Section, Viewer, live};
use crate::Result;
use crate::ids::ProjectId;
use crate::runs::overview::Span;
use crate::services::Services;
use crate::text::{Reads, t};

const SPANS: [u32; 3] = [7, 30, 90];

pub(super) fn routes() -> Router<Services> {
    Router::new().route("/projects/{project}", get(page))
}

async fn page(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(span): Params<Span>,
) -> Result<Response> {
    let (services, caller, language) = (&viewer.services, &viewer.caller, viewer.language());
    let span = Span { utc_offset_minutes: viewer.utc_offset_minutes(), ..span };
    let version = live::project_version(&viewer, &project).await?;
    let overview = services.runs.overview(caller, &project, span).await?;
    let mut runners = services.queue.list_runners(caller).await?;
    runners.retain(|runner| runner.project_ids.as_ref().is_none_or(|range| range.0.contains(&project)));
    let lists = lists::Lists { language, project: &project, span, now: services.now(), overview: &overview };
    let waiting = services.cases.review_items(caller, &project).await?;
    let checklist = checklist(&viewer, &project).await?;
    let body = html! {
        @if let Some(checklist) = &checklist { div #checklist { (checklist) } }
        @if overview.days.iter().any(|day| day.results > 0) { (trends::trends(language, &overview.days, span)) }
        @else if checklist.is_none() { (no_results(&viewer, &project, span)) }
        div #lists .overview-pair { (lists.failing()) (lists.flaky()) (lists.review(&viewer, &waiting)) (lists.runners(&runners)) }
    };
    let title = t!(viewer, "nav-overview");
    let content = html! {
        (ui::heading(&[], &title, spans(&viewer, span)))
        (live::project_region(&viewer, &project, version, body))
    };
    viewer.page(Some(&project), Section::Overview, &title, content).await
}

fn spans(viewer: &Viewer, chosen: Span) -> Markup {
    html! {
        nav.spans aria-label=(t!(viewer, "overview-span")) {
            @for days in SPANS {
                a href={ "?days=" (days) } aria-current=[(days == chosen.days).then_some("true")] { (t!(viewer, "overview-days", days = days)) }
            }
        }
    }
}

fn no_results(viewer: &Viewer, project: &ProjectId, span: Span) -> Markup {
    let title = t!(viewer, "overview-no-results", days = span.days);
    let action =
        html! { a.button href={ "/projects/" (project) "/cases" } { (t!(viewer, "history-go-to-cases")) } };
    html! { div #no-results .card { (ui::empty(Icon::OVERVIEW, &title, &t!(viewer, "overview-no-results-advice"), action)) } }
}
