//! Recording on from a step, or picking another element for one. The earlier steps really run, so it asks first.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use cuecast_protocol::CaseId;
use maud::html;
use serde::Deserialize;

use super::{layout, start_button};
use crate::console::form::Params;
use crate::console::{Form, Section, Viewer};
use crate::recordings::RerecordRequest;
use crate::text::{Reads, t, text};
use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct Place {
    /// From 1: the first step that is not replayed.
    step: u32,
    #[serde(default)]
    retarget: bool,
}

pub(in crate::console) fn address(case: &CaseId, step: usize, retarget: bool) -> String {
    format!("/cases/{case}/rerecord?step={step}&retarget={retarget}")
}

pub(super) async fn show(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    Params(place): Params<Place>,
) -> Result<Response> {
    let mut case = viewer.services.cases.editable_case(&viewer.caller, &id).await?;
    viewer.services.cases.show_flow_names(&case.project_id, &mut case.script.0.steps).await?;
    let (steps, number) = (&case.script.0.steps, place.step as usize);
    if !(1..=steps.len() + usize::from(!place.retarget)).contains(&number) {
        return Err(Error::NotFound(text!("error-bad-address")));
    }
    let kind = if place.retarget { "retarget" } else { "continue" };
    let form = viewer.blank_form(&address(&id, number, place.retarget));
    let replayed: Vec<_> = (1..number).zip(steps).filter(|(_, step)| !step.disabled).collect();
    let controls = html! {
        input type="hidden" name="revision" value=(case.revision);
        @if replayed.is_empty() { p { (t!(form, "rerecord-opens")) } } @else {
            p { (t!(form, "rerecord-replays")) }
            ol.replayed tabindex="0" {
                @for (number, step) in replayed { li value=(number) { (step.action.sentence(viewer.language())) } }
            }
        }
        @if place.retarget {
            p { (t!(form, "rerecord-then-retarget", number = number, step = steps[number - 1].action.sentence(viewer.language()))) }
        } @else { p { (t!(form, "rerecord-then-continue", number = number - 1)) } }
        div.actions {
            (start_button(&t!(form, format!("rerecord-start-{kind}"))))
            a.button href={ "/cases/" (id) } { (t!(form, "cancel")) }
        }
    };
    let title = t!(viewer, format!("rerecord-title-{kind}"));
    let content = layout(&viewer, (format!("/cases/{id}"), case.name.clone()), &title, form.around(controls));
    viewer.page(Some(&case.project_id), Section::Cases, &title, content).await
}

pub(super) async fn submit(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    Params(place): Params<Place>,
    form: Form,
) -> Result<Response> {
    let start = async {
        // Only the steps that the viewer was shown may be replayed.
        let case = viewer.services.cases.editable_case(&viewer.caller, &id).await?;
        if viewer.services.cases.is_edited_since(&case, form.number("revision")?).await? {
            return Err(Error::Conflict(text!("rerecord-overtaken")));
        }
        let request = RerecordRequest { step: place.step, retarget: place.retarget };
        viewer.services.recordings.rerecord(&viewer.caller, &id, request).await
    };
    match start.await {
        Ok(recording) => Ok(Redirect::to(&format!("/recordings/{recording}")).into_response()),
        Err(error) => show(viewer.refused(form, error), Path(id), Params(place)).await,
    }
}
