//! A case's secrets, and marking a step's value as one.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, Step, Template};
use maud::{Markup, html};

use super::frame::{Frame, Tab};
use super::steps::{self, Panel, StepsPage};
use super::{LOCK, hidden};
use crate::Result;
use crate::assets::scrub::{SecretMark, plain_value};
use crate::assets::secrets::{Owner, SecretLabel};
use crate::console::{Form, Viewer, secrets, ui};
use crate::text::t;

/// For a step's form: a button, and the dialog that it opens, which cannot lie inside that form.
pub(super) fn marking(page: &StepsPage<'_>, number: usize, step: &Step) -> (Markup, Markup) {
    let (viewer, path) = (page.frame.viewer, &page.frame.path);
    let form = viewer.blank_form(&format!("{path}/steps/{number}/secret"));
    if plain_value(step).is_none() {
        let link =
            html! { a.button href={ (path) "/secrets" } { (LOCK) (t!(viewer, "case-secret-replace-link")) } };
        return (html! { @if uses(step, |_| true) { (link) } }, form.alert());
    }
    let title = t!(viewer, "case-secret-mark");
    let controls = html! {
        (hidden("revision", page.revision))
        p { (t!(viewer, "case-secret-mark-effect")) }
        p.callout.warn { (t!(viewer, "case-secret-mark-warning")) }
        (form.control("name", t!(viewer, "case-secret-optional-name")).placeholder("password"))
        (form.control("origin", t!(viewer, "secret-optional-origin")).hint(t!(viewer, "case-secret-mark-origin-hint")))
    };
    let button = html! { button type="button" data-opens="mark-secret" { (LOCK) (title) } };
    (button, ui::dialog("mark-secret", &title, &form, controls, &t!(viewer, "case-secret-mark-submit")))
}

fn uses(step: &Step, is_meant: impl Fn(&str) -> bool) -> bool {
    let templates = step.templates();
    templates
        .iter()
        .flat_map(Template::references)
        .any(|it| matches!(it, Reference::Secret(name) if is_meant(name)))
}

pub(super) async fn mark(
    viewer: Viewer,
    Path((id, number)): Path<(CaseId, usize)>,
    form: Form,
) -> Result<Response> {
    let (server, caller, seen) = (&viewer.server, &viewer.caller, form.number("revision")?);
    let (base, latest) =
        (server.revision(caller, &id, seen).await?, server.editable_case(caller, &id).await?);
    // Edits to other steps do not stand in the way.
    let [was, is] = [&base.script.0, &latest.script.0].map(|script| script.steps.get(number.wrapping_sub(1)));
    let [name, origin] = ["name", "origin"].map(|name| form.filled(name).map(Into::into));
    let mark = SecretMark { revision: if was == is { latest.revision } else { seen }, name, origin };
    match server.mark_secret(caller, &id, number, mark).await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}?step={number}#step-{number}"), "case-secret-marked")),
        Err(error) => steps::draw(&viewer.refused(form, error), &id, Some(seen), Panel::Step(number)).await,
    }
}

pub(in crate::console) async fn show(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let (frame, owner) = (Frame::load(&viewer, &id).await?, Owner::Case(id));
    let all = viewer.server.list_secrets(&viewer.caller, &owner).await?;
    let add = html! { @if frame.is_editable() { (secrets::adding(&viewer, &owner)) } };
    let awaited = secrets::awaited(&viewer, &owner).await?;
    let content = html! {
        section.card {
            (awaited)
            @if all.is_empty() { (ui::empty(LOCK, &t!(viewer, "case-secrets-none"), &t!(viewer, "case-secrets-advice"), add)) }
            @else {
                header { p { (t!(viewer, "secrets-about")) } div.actions { (add) } }
                table {
                    thead { tr { th { (t!(viewer, "name")) } th { (t!(viewer, "case-steps")) } td {} } }
                    tbody { @for secret in &all { (row(&frame, &owner, secret)) } }
                }
            }
        }
    };
    frame.page(Tab::Secrets, content).await
}

fn row(frame: &Frame<'_>, owner: &Owner, secret: &SecretLabel) -> Markup {
    let (viewer, steps) = (frame.viewer, (1..).zip(&frame.case.script.0.steps));
    let users: Vec<usize> =
        steps.filter(|(_, step)| uses(step, |name| name == secret.name)).map(|(number, _)| number).collect();
    let deletion = users.is_empty().then(|| t!(viewer, "case-secret-delete-question", name = &secret.name));
    html! {
        tr {
            td { (secrets::label(secret)) }
            td {
                @for number in &users { a.secret-user href={ (frame.path) "?step=" (number) "#step-" (number) } { (number) } }
                @if users.is_empty() { span.muted { (t!(viewer, "case-secret-unused")) } }
            }
            td.fit { @if frame.is_editable() { (secrets::actions(viewer, owner, secret, deletion)) } }
        }
    }
}
