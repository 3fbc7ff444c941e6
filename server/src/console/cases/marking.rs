//! Marking a step's value secret: its form leads to a page of the places that hold the value, to choose from.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, PlainSecret, Step, Template};
use maud::{Markup, html};

use super::frame::{Frame, Tab};
use super::steps::{self, Panel, StepsPage};
use super::{LOCK, hidden, step_values};
use crate::cases::credentials::plain_value;
use crate::console::{Form, Viewer, ui};
use crate::scrubbing::{PlaceKind, SecretMark, SecretPlace};
use crate::text::{t, text};
use crate::{Error, Result};

type StepPath = Path<(CaseId, usize)>;

/// For a step's form, which it sends along, so that a value which is not saved yet is the one that becomes the secret.
pub(super) fn button(page: &StepsPage<'_>, number: usize, step: &Step) -> Markup {
    let (viewer, path) = (page.frame.viewer, &page.frame.path);
    let has_secret =
        step.templates().iter().flat_map(Template::references).any(|it| matches!(it, Reference::Secret(_)));
    html! {
        @if plain_value(step).is_some() {
            button formaction={ (path) "/steps/" (number) "/secret/places" } { (LOCK) (t!(viewer, "case-secret-mark")) }
        } @else if has_secret {
            a.button href={ (path) "/secrets" } { (LOCK) (t!(viewer, "case-secret-replace-link")) }
        }
    }
}

pub(super) async fn choose(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    let seen = form.number("revision")?;
    let read = async {
        let base = viewer.services.cases.revision(&viewer.caller, &id, seen).await?;
        let value = unsaved_value(&form, &base.script.0.steps, number)?;
        unchanged_revision(&viewer, &id, number, seen).await?;
        Ok((value, viewer.services.scrubbing.secret_places(&viewer.caller, &id, number).await?))
    };
    match read.await {
        Ok((value, places)) => {
            let ticked =
                places.iter().filter(|place| place.suggested).map(|place| ("places", place.id.clone()));
            let values = [("revision", seen.to_string()), ("new_value", value.unwrap_or_default())];
            let form =
                viewer.form(&format!("/cases/{id}/steps/{number}/secret"), values.into_iter().chain(ticked));
            page(&viewer, (&id, number), &form, &places).await
        }
        Err(error) => {
            let own = viewer.form(
                &format!("/cases/{id}/steps/{number}"),
                form.pairs().map(|(name, value)| (name, value.into())),
            );
            steps::draw(&viewer.refused(own, error), &id, Some(seen), Panel::Step(number)).await
        }
    }
}

/// The form's value, if that is not the saved one. Marking saves nothing else, so any other edit is refused.
fn unsaved_value(form: &Form, steps: &[Step], number: usize) -> Result<Option<String>> {
    let saved = steps.get(number.wrapping_sub(1)).ok_or_else(|| Error::NotFound(text!("case-lacks-step")))?;
    let edited = step_values::read(form, steps, Some(saved))?;
    let (Some(old), Some(new)) = (plain_value(saved), plain_value(&edited)) else {
        return Err(Error::Conflict(text!("case-no-plain-value")));
    };
    let is_answer = saved.dialog.as_ref().is_some_and(|dialog| dialog.text == Some(Template::literal(&old)));
    let others = |step: &Step| {
        let mut values = step_values::values(step, number);
        values.retain(|(name, _)| *name != if is_answer { "answer_text" } else { "value" });
        values
    };
    if others(saved) != others(&edited) {
        return Err(Error::Conflict(text!("case-secret-save-first")));
    }
    Ok(Some(new).filter(|new| *new != old))
}

/// Edits to other steps do not stand in the way.
async fn unchanged_revision(viewer: &Viewer, id: &CaseId, number: usize, seen: u32) -> Result<u32> {
    let (services, caller) = (&viewer.services, &viewer.caller);
    let (base, latest) =
        (services.cases.revision(caller, id, seen).await?, services.cases.editable_case(caller, id).await?);
    let [was, is] = [&base.script.0, &latest.script.0].map(|script| script.steps.get(number.wrapping_sub(1)));
    if was != is {
        services.cases.ensure_unedited_since(&latest, seen).await?;
    }
    Ok(latest.revision)
}

pub(super) async fn mark(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    let (services, caller, seen) = (&viewer.services, &viewer.caller, form.number("revision")?);
    let marked = async {
        let [name, origin] = ["name", "origin"].map(|name| form.filled(name).map(Into::into));
        let mark = SecretMark {
            revision: unchanged_revision(&viewer, &id, number, seen).await?,
            name,
            origin,
            value: Some(form.text("new_value")).filter(|value| !value.is_empty()).map(PlainSecret::new),
            places: Some(form.all("places").map(Into::into).collect()),
        };
        services.scrubbing.mark_secret(caller, &id, number, mark).await
    };
    match marked.await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}?step={number}#step-{number}"), "case-secret-marked")),
        Err(error) => {
            let (places, action) =
                (services.scrubbing.secret_places(caller, &id, number).await?, form.action().to_owned());
            let viewer = viewer.refused(form, error);
            page(&viewer, (&id, number), &viewer.blank_form(&action), &places).await
        }
    }
}

async fn page(
    viewer: &Viewer,
    (id, number): (&CaseId, usize),
    form: &Form,
    places: &[SecretPlace],
) -> Result<Response> {
    let frame = Frame::load(viewer, id).await?;
    let controls = html! {
        (hidden("revision", form.text("revision"))) (hidden("new_value", form.text("new_value")))
        @if !form.text("new_value").is_empty() { p.callout { (t!(viewer, "case-secret-mark-new-value")) } }
        @for own in places.chunk_by(|one, next| one.owner_id == next.owner_id) { (choices(&frame, form, own)) }
        (form.control("name", t!(viewer, "case-secret-optional-name")).placeholder("password"))
        (form.control("origin", t!(viewer, "secret-optional-origin")).hint(t!(viewer, "case-secret-mark-origin-hint")))
        p.callout.warn { (t!(viewer, "case-secret-mark-warning")) }
        div.actions {
            button.primary { (LOCK) (t!(viewer, "case-secret-mark-submit")) }
            a.button href={ (frame.path) "?step=" (number) "#step-" (number) } { (t!(viewer, "cancel")) }
        }
    };
    let title = t!(viewer, "case-secret-mark-title", number = number);
    frame
        .page(
            Tab::Steps,
            ui::card(
                &title,
                &t!(viewer, "case-secret-mark-effect"),
                html! {},
                html! { div.body { (form.around(controls)) } },
            ),
        )
        .await
}

/// The places of one case or environment.
fn choices(frame: &Frame<'_>, form: &Form, places: &[SecretPlace]) -> Markup {
    let (viewer, marked) = (frame.viewer, &frame.case.id);
    let SecretPlace { kind, owner_id, owner_name, .. } = &places[0];
    let legend = match kind {
        PlaceKind::Variable => t!(viewer, "case-secret-in-environment", name = owner_name),
        _ if owner_id == marked.as_str() => t!(viewer, "case-secret-in-this-case"),
        _ => t!(viewer, "case-secret-in-case", name = owner_name),
    };
    html! {
        fieldset.field {
            legend { strong { (legend) } }
            @for place in places {
                @let is_ticked = place.required || form.all("places").any(|id| id == place.id);
                label.choice {
                    input type="checkbox" name="places" value=(place.id) checked[is_ticked] disabled[place.required];
                    span { (label(frame, place)) }
                }
            }
        }
    }
}

fn label(frame: &Frame<'_>, place: &SecretPlace) -> Markup {
    let (viewer, number) = (frame.viewer, place.step.unwrap_or_default());
    let sentence = place.at.as_ref().map(|step| frame.sentence(step));
    let (what, particulars) = match place.kind {
        PlaceKind::Name => (t!(viewer, "case-secret-place-name"), place.text.clone()),
        PlaceKind::StartUrl => (t!(viewer, "case-secret-place-start"), place.text.clone()),
        PlaceKind::Value => {
            (t!(viewer, "case-secret-place-value", number = number), sentence.unwrap_or_default())
        }
        PlaceKind::Details => (t!(viewer, "case-secret-place-details", number = number), place.text.clone()),
        PlaceKind::Default => {
            let name = place.input.as_deref().unwrap_or_default();
            (t!(viewer, "case-secret-place-default", name = name), place.text.clone())
        }
        PlaceKind::Reports => (t!(viewer, "case-secret-place-reports"), String::new()),
        PlaceKind::Variable => {
            let name = place.variable.as_deref().unwrap_or_default();
            (
                t!(viewer, "case-secret-place-variable", name = name),
                t!(viewer, "case-secret-place-variable-effect"),
            )
        }
    };
    html! {
        (what)
        @if place.proposed { " " (t!(viewer, "case-secret-place-proposed")) }
        @if let Some(revision) = place.earlier_revision { " " (t!(viewer, "case-secret-place-earlier", revision = revision)) }
        (ui::note(Some(particulars.as_str()).filter(|text| !text.is_empty())))
    }
}
