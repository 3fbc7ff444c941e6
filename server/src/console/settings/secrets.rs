//! An environment's secrets, which can be set and replaced, and never read.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::post;
use cuecast_protocol::PlainSecret;
use maud::{Markup, html};

use super::environments;
use crate::assets::Environment;
use crate::assets::secrets::{Owner, SecretDraft, SecretLabel};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Viewer};
use crate::ids::EnvironmentId;
use crate::text::{t, text};
use crate::{Error, Result, Server};

type Named = Path<(EnvironmentId, String)>;

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/environments/{environment}/secrets", post(add))
        .route("/environments/{environment}/secrets/{name}/value", post(replace))
        .route("/environments/{environment}/secrets/{name}/origins", post(set_origins))
        .route("/environments/{environment}/secrets/{name}/delete", post(delete))
}

pub(super) async fn card(viewer: &Viewer, environment: &Environment) -> Result<Markup> {
    let secrets =
        viewer.server.list_secrets(&viewer.caller, &Owner::Environment(environment.id.clone())).await?;
    let form = viewer.blank_form(&format!("/environments/{}/secrets", environment.id));
    let title = t!(form, "environment-secret-add");
    let controls = html! {
        (form.control("name", t!(form, "name")).required().placeholder("admin_password"))
        (value_control(&form))
        (form.control("origin", t!(form, "environment-secret-origin")).hint(t!(form, "environment-secret-origin-hint")))
    };
    let add = html! {
        button type="button" data-opens="new-secret" { (Icon::PLUS) (title) }
        (ui::dialog("new-secret", &title, &form, controls, &t!(form, "save")))
    };
    let body = html! {
        @if secrets.is_empty() { p.body.muted { (t!(form, "environment-secrets-empty")) } }
        @else { ul.rows { @for (index, secret) in secrets.iter().enumerate() { (row(viewer, form.action(), index, secret)) } } }
    };
    Ok(ui::card(&t!(form, "environment-secrets"), &t!(form, "environment-secrets-hint"), add, body))
}

fn value_control(form: &Form) -> ui::Control<'_> {
    form.control("value", t!(form, "value")).kind("password").autocomplete("new-password").required()
}

fn row(viewer: &Viewer, base: &str, index: usize, SecretLabel { name, origins }: &SecretLabel) -> Markup {
    let path = format!("{base}/{}", ui::segment(name));
    let (value_id, origins_id) = (format!("value-{index}"), format!("origins-{index}"));
    let value_form = viewer.blank_form(&format!("{path}/value"));
    let origins_form = viewer.form(&format!("{path}/origins"), [("origins", origins.join("\n"))]);
    let origins_control = origins_form
        .control("origins", t!(viewer, "environment-secret-origins"))
        .hint(t!(viewer, "one-a-line"));
    let question = t!(viewer, "environment-secret-delete-question", name = name);
    let items = html! {
        button type="button" data-opens=(value_id) { (t!(viewer, "environment-secret-replace")) }
        @if viewer.is_admin() { button type="button" data-opens=(origins_id) { (t!(viewer, "environment-secret-origins")) } }
        (ui::post_button(&format!("{path}/delete"), "danger", html! { (t!(viewer, "delete")) }, Some(question)))
    };
    html! {
        li {
            div { code { "{{secret:" (name) "}}" } p.hint { (origins.join(", ")) } }
            (ui::menu(&t!(viewer, "actions-for", name = name), items))
            (ui::dialog(&value_id, name, &value_form, html! { (value_control(&value_form)) }, &t!(viewer, "save")))
            (ui::dialog(&origins_id, name, &origins_form, origins_control.area(4), &t!(viewer, "save")))
        }
    }
}

async fn add(viewer: Viewer, Path(id): Path<EnvironmentId>, form: Form) -> Result<Response> {
    let (owner, name) = (Owner::Environment(id.clone()), form.text("name").trim());
    let outcome =
        if viewer.server.list_secrets(&viewer.caller, &owner).await?.iter().any(|each| each.name == name) {
            Err(Error::invalid("name", text!("name-taken")))
        } else {
            viewer.server.set_secret(&viewer.caller, &owner, name, draft(&form)).await
        };
    answer(viewer, id, form, outcome).await
}

async fn replace(viewer: Viewer, Path((id, name)): Named, form: Form) -> Result<Response> {
    let outcome =
        viewer.server.set_secret(&viewer.caller, &Owner::Environment(id.clone()), &name, draft(&form)).await;
    answer(viewer, id, form, outcome).await
}

async fn set_origins(viewer: Viewer, Path((id, name)): Named, form: Form) -> Result<Response> {
    let origins: Vec<_> = form.text("origins").split_whitespace().map(str::to_owned).collect();
    let outcome = viewer
        .server
        .set_secret_origins(&viewer.caller, &Owner::Environment(id.clone()), &name, &origins)
        .await;
    answer(viewer, id, form, outcome).await
}

async fn delete(viewer: Viewer, Path((id, name)): Named) -> Result<Response> {
    viewer.server.delete_secret(&viewer.caller, &Owner::Environment(id.clone()), &name).await?;
    Ok(viewer.done(&format!("/environments/{id}"), "saved"))
}

fn draft(form: &Form) -> SecretDraft {
    SecretDraft {
        value: PlainSecret::new(form.text("value")),
        origin: form.filled("origin").map(str::to_owned),
    }
}

async fn answer(viewer: Viewer, id: EnvironmentId, form: Form, outcome: Result<()>) -> Result<Response> {
    match outcome {
        Ok(()) => Ok(viewer.done(&format!("/environments/{id}"), "saved")),
        Err(error) => environments::show(viewer.refused(form, error), Path(id)).await,
    }
}
