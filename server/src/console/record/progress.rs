//! A recording's job, from when it is asked for until its page is handed to the viewer.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::cases_link;
use crate::accounts::Scope;
use crate::console::{Section, Viewer, Visitor, live, ui};
use crate::db::wakeups::Topic;
use crate::ids::TaskId;
use crate::status::Status;
use crate::tasks::{TaskKind, TaskRow};
use crate::text::{Reads, t};
use crate::{Error, Result};

async fn task(viewer: &Viewer, id: &TaskId) -> Result<TaskRow> {
    let task = viewer.services.tasks.task(&viewer.caller, Scope::RunRead, TaskKind::Recording, id).await?;
    let is_own = task.options.0.manual.is_some() && task.requester == viewer.caller.requester;
    is_own.then_some(task).ok_or_else(|| Error::unknown("recording"))
}

fn version(task: &TaskRow) -> u64 {
    live::version(task.status.to_string())
}

pub(super) async fn show(viewer: Viewer, Path(id): Path<TaskId>) -> Result<Response> {
    let task = task(&viewer, &id).await?;
    let events = (!task.status.is_final()).then(|| format!("/recordings/{id}/events"));
    let content = html! {
        (ui::heading(&[cases_link(&viewer, &task.project_id)], &task.name, html! {}))
        div.guide role="status" { (live::region(events.as_deref(), version(&task), standing(&viewer, &task))) }
    };
    viewer.page(Some(&task.project_id), Section::Cases, &task.name, content).await
}

fn standing(viewer: &Viewer, task: &TaskRow) -> Markup {
    let (tone, stage) = match task.status {
        Status::Queued => ("quiet", "queued"),
        Status::Running => ("active", "preparing"),
        Status::Passed => ("good", "ready"),
        _ => ("bad", "ended"),
    };
    let rerecorded = task.options.0.manual.as_ref().and_then(|destination| destination.rerecording.as_ref());
    let (back, back_name) = match rerecorded {
        Some(edit) => (format!("/cases/{}", edit.case_id), t!(viewer, "recording-back-to-case")),
        None => (cases_link(viewer, &task.project_id).0, t!(viewer, "recording-back-to-cases")),
    };
    html! {
        div.stack {
            div.callout.stack.(tone) {
                h2 { (t!(viewer, format!("recording-is-{stage}"))) }
                @if stage == "ended" && let Some(reason) = &task.reason { p { (reason.say(viewer.language())) } }
                p { (t!(viewer, format!("recording-advice-{stage}"))) }
            }
            div.actions {
                @if stage != "ended" { button data-opens-panel { (t!(viewer, "extension-open-panel")) } }
                @if task.status.is_final() { a.button href=(back) { (back_name) } } @else {
                    (ui::post_button(&format!("/recordings/{}/cancel", task.id), "", html! { (t!(viewer, "cancel")) }, None))
                }
            }
        }
    }
}

pub(super) async fn events(viewer: Viewer, Path(id): Path<TaskId>) -> Result<Response> {
    task(&viewer, &id).await?;
    let visitor = Visitor::clone(&viewer);
    Ok(live::events(&viewer, Topic::Task(id.clone()), 0, move || {
        let (visitor, id) = (visitor.clone(), id.clone());
        async move { Ok(version(&task(&visitor.signed_in().await?, &id).await?)) }
    }))
}

pub(super) async fn cancel(viewer: Viewer, Path(id): Path<TaskId>) -> Result<Response> {
    if !task(&viewer, &id).await?.status.is_final() {
        viewer.services.recordings.cancel_recording(&viewer.caller, &id).await?;
    }
    Ok(Redirect::to(&format!("/recordings/{id}")).into_response())
}
