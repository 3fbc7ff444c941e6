//! A case's secrets, which can be made and replaced but never read.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{CaseId, MASK, PlainSecret, Step, Template};
use maud::{Markup, html};

use super::frame::{Frame, Tab};
use super::steps::{self, Panel, StepsPage};
use super::{LOCK, hidden};
use crate::assets::scrub::{SecretMark, plain_value};
use crate::assets::secrets::{Owner, SecretDraft, SecretLabel};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Viewer};
use crate::text::{t, text};
use crate::{Error, Result};

type SecretPath = Path<(CaseId, String)>;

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
        (form.control("origin", t!(viewer, "case-secret-optional-origin")).hint(t!(viewer, "case-secret-mark-origin-hint")))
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

pub(super) async fn show(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let frame = Frame::load(&viewer, &id).await?;
    let secrets = viewer.server.list_secrets(&viewer.caller, &Owner::Case(id)).await?;
    let (adding, title) =
        (viewer.blank_form(&format!("{}/secrets", frame.path)), t!(viewer, "case-secret-add"));
    let controls = html! {
        (adding.control("name", t!(viewer, "case-name")).hint(t!(viewer, "case-secret-name-hint")).required())
        (value_control(&adding))
        (adding.control("origin", t!(viewer, "case-secret-optional-origin")).hint(t!(viewer, "case-secret-origin-hint")))
    };
    let add = html! { @if frame.is_editable() { button type="button" data-opens="add-secret" { (Icon::PLUS) (title) } } };
    let content = html! {
        section.card {
            @if secrets.is_empty() { (ui::empty(LOCK, &t!(viewer, "case-secrets-none"), &t!(viewer, "case-secrets-advice"), add)) }
            @else {
                header { p { (t!(viewer, "case-secrets-about")) } (add) }
                table {
                    thead { tr {
                        th { (t!(viewer, "case-name")) } th.wide { (t!(viewer, "case-secret-value")) }
                        th { (t!(viewer, "case-steps")) } th.wide { (t!(viewer, "case-secret-origins")) } td {}
                    } }
                    tbody { @for (index, secret) in secrets.iter().enumerate() { (row(&frame, index, secret)) } }
                }
            }
        }
        (ui::dialog("add-secret", &title, &adding, controls, &t!(viewer, "case-save")))
    };
    frame.page(Tab::Secrets, content).await
}

fn value_control(form: &Form) -> Markup {
    html! { (form.control("value", t!(form, "case-secret-value")).kind("password").autocomplete("new-password").required()) }
}

fn row(frame: &Frame<'_>, index: usize, secret: &SecretLabel) -> Markup {
    let steps = (1..).zip(&frame.case.script.0.steps);
    let users: Vec<usize> =
        steps.filter(|(_, step)| uses(step, |name| name == secret.name)).map(|(number, _)| number).collect();
    html! {
        tr {
            td { code { (Reference::Secret(&secret.name)) } }
            td.wide.muted { (MASK) }
            td {
                @for number in &users { a.secret-user href={ (frame.path) "?step=" (number) "#step-" (number) } { (number) } }
                @if users.is_empty() { span.muted { (t!(frame.viewer, "case-secret-unused")) } }
            }
            td.wide { @for origin in &secret.origins { div { (origin) } } }
            td.fit { @if frame.is_editable() { (row_actions(frame, index, secret, users.is_empty())) } }
        }
    }
}

fn row_actions(frame: &Frame<'_>, index: usize, secret: &SecretLabel, is_unused: bool) -> Markup {
    let (viewer, path) = (frame.viewer, format!("{}/secrets/{}", frame.path, ui::segment(&secret.name)));
    let replacing = viewer.blank_form(&format!("{path}/value"));
    let placing = viewer.form(&format!("{path}/origins"), [("origins", secret.origins.join("\n"))]);
    let origins = placing
        .control("origins", t!(viewer, "case-secret-origins"))
        .hint(t!(viewer, "case-secret-origins-hint"))
        .area(4);
    let (replace_id, origins_id, save) =
        (format!("replace-{index}"), format!("origins-{index}"), t!(viewer, "case-save"));
    let question = t!(viewer, "case-secret-delete-question", name = &secret.name);
    html! {
        div.actions {
            button type="button" data-opens=(replace_id) { (t!(viewer, "case-secret-replace")) }
            @if viewer.is_admin() || is_unused {
                (ui::menu(&t!(viewer, "case-secret-menu", name = &secret.name), html! {
                    @if viewer.is_admin() { button type="button" data-opens=(origins_id) { (t!(viewer, "case-secret-edit-origins")) } }
                    @if is_unused { (ui::post_button(&format!("{path}/delete"), "danger", html! { (t!(viewer, "case-delete")) }, Some(question))) }
                }))
            }
        }
        (ui::dialog(&replace_id, &t!(viewer, "case-secret-replace-title", name = &secret.name), &replacing, value_control(&replacing), &save))
        (ui::dialog(&origins_id, &t!(viewer, "case-secret-edit-origins"), &placing, origins, &save))
    }
}

async fn answer(viewer: Viewer, id: CaseId, form: Form, outcome: Result<()>) -> Result<Response> {
    match outcome {
        Ok(()) => Ok(viewer.done(&format!("/cases/{id}/secrets"), "case-saved")),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}

fn draft(form: &Form) -> SecretDraft {
    SecretDraft { value: PlainSecret::new(form.text("value")), origin: form.filled("origin").map(Into::into) }
}

pub(super) async fn add(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let (server, caller, owner) = (&viewer.server, &viewer.caller, Owner::Case(id.clone()));
    let name = form.text("name").trim();
    let outcome = match server.list_secrets(caller, &owner).await?.iter().any(|secret| secret.name == name) {
        true => Err(Error::invalid("name", text!("case-secret-name-taken"))),
        false => server.set_secret(caller, &owner, name, draft(&form)).await,
    };
    answer(viewer, id, form, outcome).await
}

pub(super) async fn replace(viewer: Viewer, Path((id, name)): SecretPath, form: Form) -> Result<Response> {
    let outcome =
        viewer.server.set_secret(&viewer.caller, &Owner::Case(id.clone()), &name, draft(&form)).await;
    answer(viewer, id, form, outcome).await
}

pub(super) async fn set_origins(
    viewer: Viewer,
    Path((id, name)): SecretPath,
    form: Form,
) -> Result<Response> {
    let origins: Vec<_> = form.text("origins").split_whitespace().map(str::to_owned).collect();
    let outcome =
        viewer.server.set_secret_origins(&viewer.caller, &Owner::Case(id.clone()), &name, &origins).await;
    answer(viewer, id, form, outcome).await
}

pub(super) async fn delete(viewer: Viewer, Path((id, name)): SecretPath) -> Result<Response> {
    viewer.server.delete_secret(&viewer.caller, &Owner::Case(id.clone()), &name).await?;
    Ok(viewer.done(&format!("/cases/{id}/secrets"), "case-secret-deleted"))
}
