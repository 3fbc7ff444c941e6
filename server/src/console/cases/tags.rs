//! A case's tags: showing them, and editing them.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::{Markup, html};

use super::frame::Frame;
use super::list::Filter;
use super::{hidden, steps};
use crate::Result;
use crate::console::{Form, Viewer, ui};
use crate::ids::ProjectId;
use crate::text::t;

pub(super) const DIALOG: &str = "case-tags";

/// Each leads to the cases that have it.
pub(super) fn links(project: &ProjectId, tags: &[String]) -> Markup {
    html! {
        @for tag in tags { a.tag href=(Filter { tag: tag.clone(), ..Filter::default() }.address(project)) { (tag) } }
    }
}

pub(super) fn dialog(frame: &Frame<'_>) -> Markup {
    let (viewer, tags) = (frame.viewer, frame.case.tags.0.join(", "));
    let form = viewer.form(&format!("{}/tags", frame.path), [("tags", tags.clone()), ("shown", tags)]);
    let controls = html! {
        (hidden("shown", form.text("shown")))
        (form.control("tags", t!(viewer, "case-tags")).hint(t!(viewer, "case-tags-hint")))
    };
    ui::dialog(DIALOG, &t!(viewer, "case-edit-tags"), &form, controls, &t!(viewer, "save"))
}

fn listed(text: &str) -> Vec<String> {
    text.split([',', '，']).map(str::trim).filter(|tag| !tag.is_empty()).map(Into::into).collect()
}

/// What someone else has added or removed since the page was drawn stays so.
pub(super) async fn save(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let (cases, caller) = (&viewer.services.cases, &viewer.caller);
    let present = cases.editable_case(caller, &id).await?.tags.0;
    let (shown, mut tags) = (listed(form.text("shown")), listed(form.text("tags")));
    tags.retain(|tag| present.contains(tag) || !shown.contains(tag));
    tags.extend(present.into_iter().filter(|tag| !shown.contains(tag)));
    match cases.set_tags(caller, &id, &tags).await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}"), "saved")),
        Err(error) => steps::draw_latest(&viewer.refused(form, error), &id).await,
    }
}
