//! A case's revisions: comparing two, and restoring one.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::{Markup, html};
use serde::Deserialize;

use super::frame::{Frame, Tab};
use super::step_edits::for_a_person;
use super::{changes, hidden};
use crate::Result;
use crate::cases::editing::Note;
use crate::cases::store::revisions::Revision;
use crate::console::form::Params;
use crate::console::{Form, Viewer, ui};
use crate::text::{Reads, t};

#[derive(Deserialize)]
pub(super) struct Span {
    /// By default, the one before `to`.
    from: Option<u32>,
    /// By default, the latest.
    to: Option<u32>,
}

pub(super) async fn show(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    Params(span): Params<Span>,
) -> Result<Response> {
    draw(&viewer, &id, span).await
}

async fn draw(viewer: &Viewer, id: &CaseId, span: Span) -> Result<Response> {
    let (services, caller, frame) = (&viewer.services, &viewer.caller, Frame::load(viewer, id).await?);
    let (revisions, to) =
        (services.cases.revisions(caller, id).await?, span.to.unwrap_or(frame.case.revision));
    let new = services.cases.revision(caller, id, to).await?;
    let from = span.from.or((to > 1).then(|| to - 1));
    let difference = match from {
        Some(from) => changes::between(&frame, &services.cases.revision(caller, id, from).await?, &new),
        None => changes::whole(viewer.language(), &frame.with_flow_names(&new.script.0.steps)),
    };
    let restoring = viewer.blank_form(&format!("{}/revisions/{to}/restore", frame.path));
    let content = html! {
        (restoring.alert())
        div.case-revisions {
            nav.card aria-label=(t!(viewer, "case-revisions")) { ol { @for each in &revisions { (entry(&frame, each, to)) } } }
            section.card {
                header {
                    h2 { (t!(viewer, "revision-number", number = to)) }
                    div.actions {
                        @if revisions.len() > 1 { (comparer(&frame, &revisions, from, to)) }
                        @if to != frame.case.revision && frame.is_editable() {
                            form.inline method="post" action=(restoring.action()) data-confirm=(t!(viewer, "revision-restore-question", number = to)) {
                                (hidden("revision", frame.case.revision))
                                button { (t!(viewer, "revision-restore")) }
                            }
                        }
                    }
                }
                (difference)
            }
        }
    };
    frame.page(Tab::Revisions, content).await
}

fn entry(frame: &Frame<'_>, revision: &Revision, current: u32) -> Markup {
    let (viewer, number) = (frame.viewer, revision.revision);
    let note = match revision.note.as_ref().map(|note| &note.0) {
        Some(Note::Restored(source)) => Some(t!(viewer, "revision-restored-from", number = *source)),
        Some(Note::Secret(name)) => Some(t!(viewer, "revision-made-secret", name = name)),
        Some(Note::Repaired(step)) => Some(t!(viewer, "revision-repaired", step = *step)),
        Some(Note::Imported) => Some(t!(viewer, "revision-imported")),
        Some(Note::Learnt) => Some(t!(viewer, "revision-learnt")),
        Some(Note::Expected { step: Some(step), .. }) => Some(t!(viewer, "revision-expected", step = *step)),
        Some(Note::Expected { step: None, .. }) => Some(t!(viewer, "revision-expected-opening")),
        Some(Note::Refreshed { .. }) => Some(t!(viewer, "revision-refreshed")),
        Some(Note::Proposed { by, .. }) => Some(t!(viewer, "revision-proposed", by = by)),
        None => (number == 1).then(|| t!(viewer, "revision-recorded")),
    };
    html! {
        li { a href={ (frame.path) "/revisions?to=" (number) } aria-current=[(number == current).then_some("true")] {
            span {
                strong { (t!(viewer, "revision-number", number = number)) }
                @if number == frame.case.revision { " " span.mark.active { (t!(viewer, "revision-latest")) } }
            }
            span.hint { (ui::ago(viewer.language(), revision.created_at, viewer.services.now())) }
            span.hint { (revision.author_name) @if let Some(note) = note { " · " (note) } }
        } }
    }
}

fn comparer(frame: &Frame<'_>, revisions: &[Revision], from: Option<u32>, to: u32) -> Markup {
    let viewer = frame.viewer;
    html! {
        form.actions action={ (frame.path) "/revisions" } {
            (hidden("to", to))
            select name="from" aria-label=(t!(viewer, "revision-compare-with")) {
                @if from.is_none() { option value="" { (t!(viewer, "revision-compare-with")) } }
                @for number in revisions.iter().map(|each| each.revision).filter(|&number| number != to) {
                    option value=(number) selected[from == Some(number)] { (t!(viewer, "revision-against", number = number)) }
                }
            }
            button { (t!(viewer, "revision-compare")) }
        }
    }
}

pub(super) async fn restore(
    viewer: Viewer,
    Path((id, wanted)): Path<(CaseId, u32)>,
    form: Form,
) -> Result<Response> {
    match viewer.services.cases.restore_revision(&viewer.caller, &id, wanted, form.number("revision")?).await
    {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}"), "revision-restored")),
        Err(error) => {
            let error = for_a_person(&viewer, error, false);
            draw(&viewer.refused(form, error), &id, Span { from: None, to: Some(wanted) }).await
        }
    }
}
