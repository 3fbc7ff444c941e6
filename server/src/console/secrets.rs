//! The secrets of a case or an environment, which can be made and replaced but never read.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::post;
use cuecast_protocol::PlainSecret;
use cuecast_protocol::template::Reference;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::merging::{merged, opened_on};
use super::ui::{self, Icon};
use super::{Form, Viewer, cases, settings};
use crate::cases::secrets::{Owner, SecretDraft, SecretLabel};
use crate::projects::secrets::column_of;
use crate::services::Services;
use crate::text::{t, text};
use crate::{Error, Result};

pub(super) fn routes() -> Router<Services> {
    routes_of("/cases/{case}", |id| Owner::Case(id.into()))
        .merge(routes_of("/environments/{environment}", |id| Owner::Environment(id.into())))
}

fn routes_of(root: &str, owner: fn(String) -> Owner) -> Router<Services> {
    let changing = |change: Change| {
        post(move |viewer: Viewer, Path((id, name)): Path<(String, String)>, form: Form| {
            submit(viewer, owner(id), name, change, form)
        })
    };
    let adding = post(move |viewer: Viewer, Path(id): Path<String>, form: Form| {
        submit(viewer, owner(id), form.text("name").trim().to_owned(), Change::Add, form)
    });
    Router::new()
        .route(&format!("{root}/secrets"), adding)
        .route(&format!("{root}/secrets/{{name}}/value"), changing(Change::Replace))
        .route(&format!("{root}/secrets/{{name}}/origins"), changing(Change::Place))
        .route(&format!("{root}/secrets/{{name}}/delete"), changing(Change::Delete))
}

#[derive(Clone, Copy)]
enum Change {
    Add,
    Replace,
    Place,
    Delete,
}

#[derive(Serialize, Deserialize)]
struct Placement {
    origins: Vec<String>,
}

fn address(owner: &Owner) -> String {
    match owner {
        Owner::Case(id) => format!("/cases/{id}/secrets"),
        Owner::Environment(id) => format!("/environments/{id}/secrets"),
    }
}

/// A button, with its dialog.
pub(super) fn adding(viewer: &Viewer, owner: &Owner) -> Markup {
    let (form, title) = (viewer.blank_form(&address(owner)), t!(viewer, "secret-add"));
    let controls = html! {
        (form.control("name", t!(form, "name")).hint(t!(form, "secret-name-hint")).required())
        (value_control(&form))
        (form.control("origin", t!(form, "secret-optional-origin")).hint(t!(form, "secret-origin-hint")))
    };
    html! {
        button type="button" data-opens="add-secret" { (Icon::PLUS) (title) }
        (ui::dialog("add-secret", &title, &form, controls, &t!(form, "save")))
    }
}

fn value_control(form: &Form) -> Markup {
    html! { (form.control("value", t!(form, "value")).kind("password").autocomplete("new-password").required()) }
}

pub(super) fn label(secret: &SecretLabel) -> Markup {
    html! {
        code { (Reference::Secret(column_of(&secret.name).unwrap_or(&secret.name))) }
        p.hint { (secret.origins.join(", ")) }
    }
}

/// It can be deleted if there is a `deletion` to ask about.
pub(super) fn actions(
    viewer: &Viewer,
    owner: &Owner,
    secret: &SecretLabel,
    deletion: Option<String>,
) -> Markup {
    let (name, segment) = (&secret.name, ui::segment(&secret.name));
    let path = format!("{}/{segment}", address(owner));
    let replacing = viewer.blank_form(&format!("{path}/value"));
    let placing = viewer
        .form(&format!("{path}/origins"), opened_on(secret, vec![("origins", secret.origins.join("\n"))]));
    let origins = placing
        .control("origins", t!(viewer, "secret-origins"))
        .hint(t!(viewer, "secret-origins-hint"))
        .area(4);
    let (replace_id, place_id) = (format!("replace-{segment}"), format!("origins-{segment}"));
    let (place, save) = (t!(viewer, "secret-edit-origins"), t!(viewer, "save"));
    let has_menu = viewer.is_admin() || deletion.is_some();
    let items = html! {
        @if viewer.is_admin() { button type="button" data-opens=(place_id) { (place) } }
        @if deletion.is_some() { (ui::post_button(&format!("{path}/delete"), "danger", t!(viewer, "delete"), deletion)) }
    };
    html! {
        div.actions {
            @if column_of(name).is_none() { button type="button" data-opens=(replace_id) { (t!(viewer, "secret-replace")) } }
            @if has_menu { (ui::menu(&t!(viewer, "actions-for", name = name), items)) }
        }
        (ui::dialog(&replace_id, &t!(viewer, "secret-replace-title", name = name), &replacing, value_control(&replacing), &save))
        (ui::dialog(&place_id, &place, &placing, origins, &save))
    }
}

/// Says which secrets an import has left to be set.
pub(super) async fn awaited(viewer: &Viewer, owner: &Owner) -> Result<Markup> {
    let names = viewer.services.cases.awaited_secrets(&viewer.caller, owner).await?.join(", ");
    let advice = t!(viewer, "secrets-awaited", names = &names);
    Ok(html! { @if !names.is_empty() { div.body { p.callout.warn { (advice) } } } })
}

async fn submit(
    viewer: Viewer,
    owner: Owner,
    name: String,
    change: Change,
    mut form: Form,
) -> Result<Response> {
    let (services, caller) = (&viewer.services, &viewer.caller);
    let present =
        services.cases.list_secrets(caller, &owner).await?.into_iter().find(|secret| secret.name == name);
    let outcome = match (change, present) {
        (Change::Add, Some(_)) => Err(Error::invalid("name", text!("name-taken"))),
        (Change::Add, None) | (Change::Replace, Some(_)) => {
            let (value, origin) =
                (PlainSecret::new(form.text("value")), form.filled("origin").map(Into::into));
            services.cases.set_secret(caller, &owner, &name, SecretDraft { value, origin }).await
        }
        // Someone deleted it, and with it the form that could show a refusal.
        (_, None) => return Err(Error::unknown("secret")),
        (Change::Place, Some(present)) => {
            let origins: Vec<_> = form.text("origins").split_whitespace().map(str::to_owned).collect();
            match merged(&viewer, &mut form, &present, Placement { origins }).await {
                Ok(Placement { origins }) => {
                    services.cases.set_secret_origins(caller, &owner, &name, &origins).await
                }
                Err(clash) => Err(clash),
            }
        }
        (Change::Delete, Some(_)) => Ok(services.cases.delete_secret(caller, &owner, &name).await?),
    };
    match (outcome, owner) {
        (Ok(()), Owner::Environment(id)) => Ok(viewer.done(&format!("/environments/{id}"), "secrets-saved")),
        (Ok(()), owner) => Ok(viewer.done(&address(&owner), "saved")),
        (Err(error), Owner::Case(id)) => cases::secrets::show(viewer.refused(form, error), Path(id)).await,
        (Err(error), Owner::Environment(id)) => {
            settings::environments::show(viewer.refused(form, error), Path(id)).await
        }
    }
}
