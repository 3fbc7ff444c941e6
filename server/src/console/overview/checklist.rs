//! What a new project still needs before its first case has passed.

use maud::{Markup, html};

use crate::Result;
use crate::console::{Viewer, ui};
use crate::ids::ProjectId;
use crate::status::Status;
use crate::text::{Reads, t};

/// Nothing, once a case of the project has passed.
pub(super) async fn checklist(viewer: &Viewer, project: &ProjectId) -> Result<Option<Markup>> {
    let progress = viewer.services.runs.first_steps(&viewer.caller, project).await?;
    if progress.has_pass {
        return Ok(None);
    }
    let steps = [
        (
            "install",
            !viewer.services.queue.list_runners(&viewer.caller).await?.is_empty(),
            "/extension".to_owned(),
        ),
        ("record", progress.a_case.is_some(), format!("/projects/{project}/record")),
        (
            "run",
            false,
            progress
                .a_case
                .map_or_else(|| format!("/projects/{project}/cases"), |case| format!("/cases/{case}")),
        ),
    ];
    let next = steps.iter().position(|(_, is_done, _)| !is_done);
    let list = html! {
        ol.rows.checklist {
            @for (index, (step, is_done, href)) in steps.iter().enumerate() {
                li {
                    div {
                        span aria-hidden="true" { (ui::status_icon(viewer.language(), is_done.then_some(Status::Passed))) }
                        div { strong { (t!(viewer, format!("first-{step}"))) } p.hint { (t!(viewer, format!("first-hint-{step}"))) } }
                    }
                    @if *is_done { span.mark.good { (t!(viewer, "first-done")) } }
                    @else { a.button.primary[Some(index) == next] href=(href) { (t!(viewer, format!("first-action-{step}"))) } }
                }
            }
        }
    };
    let agent = html! { a.button href="/agent" { (t!(viewer, "first-agent")) } };
    Ok(Some(ui::card(&t!(viewer, "first-title"), &t!(viewer, "first-intro"), agent, list)))
}
