//! The page that asks which later steps mean a value that was edited.

use axum::response::Response;
use cuecast_protocol::edit::Dependency;
use cuecast_protocol::{CaseId, Step};
use maud::html;

use super::frame::{Frame, Tab};
use super::hidden;
use crate::cases::editing::Doubts;
use crate::console::{Form, Viewer, ui};
use crate::text::{Reads, t, text};
use crate::{Error, Result};

/// The numbers of the ticked steps, once the page has been answered on `revision`. In another they would be other steps.
pub(super) fn chosen(form: &Form) -> Option<(u32, Vec<usize>)> {
    Some((form.number("carry_on").ok()?, form.all("carry").filter_map(|it| it.parse().ok()).collect()))
}

/// `steps` are those of `revision`, with the form's edit.
pub(super) async fn page(
    viewer: Viewer,
    form: Form,
    (id, revision): (&CaseId, u32),
    steps: &[Step],
    doubts: &Doubts,
) -> Result<Response> {
    let viewer = viewer.refused(form.clone(), Error::Conflict(text!("carry-title")));
    let frame = Frame::load(&viewer, id).await?;
    let with = |wanted: Dependency| -> Vec<_> {
        let own = doubts.steps.iter().filter(|(_, dependency)| **dependency == wanted);
        own.map(|(index, _)| (index + 1, frame.sentence(&steps[*index]))).collect()
    };
    let (doubtful, manual) = (with(Dependency::Doubtful), with(Dependency::Manual));
    let body = html! {
        div.body {
            form.form method="post" action=(form.action()) data-unsaved {
                @for (name, value) in form.pairs().filter(|(name, _)| !name.starts_with("carry")) { (hidden(name, value)) }
                (hidden("carry_on", revision))
                @if !doubtful.is_empty() {
                    fieldset.field {
                        legend { strong { (t!(viewer, "carry-doubtful")) } }
                        @for (number, sentence) in &doubtful {
                            label.choice {
                                input type="checkbox" name="carry" value=(number);
                                span { (t!(viewer, "carry-step", number = *number, sentence = sentence)) }
                            }
                        }
                    }
                }
                @if !manual.is_empty() {
                    p.callout.warn { (t!(viewer, "carry-manual")) }
                    ul { @for (number, sentence) in &manual { li { (t!(viewer, "carry-step", number = *number, sentence = sentence)) } } }
                }
                @if !doubts.callers.is_empty() {
                    p.callout.warn { (t!(viewer, "carry-callers")) }
                    ul { @for step in &doubts.callers { li { (step.say(viewer.language())) } } }
                }
                div.actions {
                    button.primary { (t!(viewer, "save")) }
                    a.button href=(frame.path) { (t!(viewer, "cancel")) }
                }
            }
        }
    };
    frame
        .page(Tab::Steps, ui::card(&t!(viewer, "carry-title"), &t!(viewer, "carry-hint"), html! {}, body))
        .await
}
