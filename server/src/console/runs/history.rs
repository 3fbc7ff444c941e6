//! A project's runs, newest first.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::Language;
use maud::{Markup, html};

use super::filters::Filters;
use super::{progress_bar, run_button};
use crate::console::form::Params;
use crate::console::ui::{self, Icon};
use crate::console::{Section, Viewer, live};
use crate::ids::ProjectId;
use crate::runs::{ListedRun, Progress};
use crate::text::{Reads, t};
use crate::{Result, Timestamp};

pub(super) async fn page(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filters): Params<Filters>,
) -> Result<Response> {
    let (language, now, title) = (viewer.language(), viewer.services.now(), t!(viewer, "nav-history"));
    let version = live::project_version(&viewer, &project).await?;
    let runs = viewer.services.runs.history(&viewer.caller, &project, &filters.for_service(&viewer)?).await?;
    let suggestions = filters.suggestions(&viewer, &project).await?;
    let form = filters.form(&viewer, &project).await?;
    let list = html! {
        (suggestions)
        div #runs .card {
            @if runs.items.is_empty() { (nothing(language, &project, &filters)) } @else { (table(language, &runs.items, now)) }
        }
        (ui::pager(language, filters.cursor.as_deref(), runs.next_cursor.as_deref(), |cursor| filters.address(&project, cursor)))
    };
    let content = html! {
        (ui::heading(&[], &title, html! {}))
        (form)
        (live::project_region(&viewer, &project, version, list))
        (ui::script("history.js"))
    };
    viewer.page(Some(&project), Section::History, &title, content).await
}

fn nothing(language: Language, project: &ProjectId, filters: &Filters) -> Markup {
    let (title, advice, path, action) = if filters.is_empty() {
        ("history-none", "history-none-advice", "cases", "history-go-to-cases")
    } else {
        ("history-no-match", "history-no-match-advice", "runs", "history-clear")
    };
    let action = html! { a.button href={ "/projects/" (project) "/" (path) } { (t!(language, action)) } };
    ui::empty(Icon::HISTORY, &t!(language, title), &t!(language, advice), action)
}

fn table(language: Language, runs: &[(ListedRun, Option<Progress>)], now: Timestamp) -> Markup {
    html! {
        table.runs {
            thead { tr {
                th scope="col" { span.label { (t!(language, "run-status")) } }
                th scope="col" { (t!(language, "history-run")) }
                th.wide scope="col" { (t!(language, "run-source")) }
                th.wide.numeric scope="col" { (t!(language, "run-duration")) }
                th.numeric scope="col" { (t!(language, "run-time")) }
                th scope="col" { span.unseen { (t!(language, "history-actions")) } }
            } }
            tbody { @for (run, progress) in runs { (row(language, run, *progress, now)) } }
        }
    }
}

fn row(language: Language, run: &ListedRun, progress: Option<Progress>, now: Timestamp) -> Markup {
    let ListedRun { task, cases, failed_cases } = run;
    let duration = task.finished_at.zip(task.started_at).map(|(end, start)| end.millis_since(start));
    html! {
        tr id=(task.id) {
            td.fit { (ui::status(language, Some(task.status))) }
            td {
                a href={ "/runs/" (task.id) } { (task.name) }
                @if task.proposal().is_some() { " " span.mark.active { (t!(language, "review-as-proposed")) } }
                @if *cases > 1 {
                    " " span.muted.nowrap {
                        @if *failed_cases == 0 { (t!(language, "report-cases", count = *cases)) }
                        @else { (t!(language, "history-cases-failed", failed = *failed_cases, total = *cases)) }
                    }
                }
                @if let Some(progress) = progress { " " (progress_bar(language, progress)) }
            }
            td.wide.muted { span.mark.quiet { (t!(language, format!("run-source-{}", task.source))) } " " (task.requester_name) }
            td.wide.fit.numeric.muted { @if let Some(millis) = duration { (ui::duration(language, millis)) } }
            td.fit.numeric.muted { (ui::ago(language, task.created_at, now)) }
            td.fit { div.actions { (run_button(language, task, "plain")) } }
        }
    }
}
