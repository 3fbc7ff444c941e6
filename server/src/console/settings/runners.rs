//! The organisation's runners.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::RunnerId;
use maud::{Markup, html};

use super::{Tab, page};
use crate::Result;
use crate::accounts::Role;
use crate::console::ui::{self, Icon};
use crate::console::{Form, Viewer};
use crate::queue::store::runners::Runner;
use crate::services::Services;
use crate::text::t;

const HERE: &str = "/settings/runners";

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route(HERE, get(show))
        .route("/runners/{runner}/name", post(rename))
        .route("/runners/{runner}/revoke", post(revoke))
}

async fn show(viewer: Viewer) -> Result<Response> {
    let runners = viewer.services.queue.list_runners(&viewer.caller).await?;
    let add = html! {
        @if viewer.is_admin() { a.button href="/settings/tokens/new?kind=runner" { (t!(viewer, "token-new-runner")) } }
        a.button.primary href="/extension" { (t!(viewer, "runners-install")) }
    };
    let hint = t!(viewer, "runners-hint");
    let content = if runners.is_empty() {
        html! { div.card { (ui::empty(Icon::PLAY, &t!(viewer, "runners-empty"), &hint, add)) } }
    } else {
        ui::card(
            &t!(viewer, "runners"),
            &hint,
            add,
            html! { ul.rows { @for runner in &runners { (row(&viewer, runner)) } } },
        )
    };
    page(&viewer, None, Tab::Runners, content).await
}

fn row(viewer: &Viewer, runner: &Runner) -> Markup {
    let Runner { id, name, .. } = runner;
    let (tone, state) = match (runner.online, runner.busy) {
        _ if runner.outdated => ("warn", "runner-is-outdated"),
        (false, _) => ("quiet", "runner-is-offline"),
        (true, false) => ("good", "runner-is-idle"),
        (true, true) => ("active", "runner-is-busy"),
    };
    let advice = if runner.owner.is_some() { "extension-advice-outdated" } else { "runner-advice-outdated" };
    let form = viewer.form(&format!("/runners/{id}/name"), [("name", name.clone())]);
    let question = t!(viewer, "runner-revoke-question", name = name);
    let items = html! {
        button type="button" data-opens=(id) { (t!(viewer, "rename")) }
        (ui::post_button(&format!("/runners/{id}/revoke"), "danger", t!(viewer, "revoke"), Some(question)))
    };
    html! {
        li {
            div {
                (name) p.hint { code { (id) } }
                @if runner.outdated { p.hint { (t!(viewer, advice)) } }
            }
            span.mark.(tone) { (t!(viewer, state)) }
            @if viewer.is_admin() {
                (ui::menu(&t!(viewer, "actions-for", name = name), items))
                (ui::dialog(id.as_str(), &t!(viewer, "rename"), &form, html! { (form.control("name", t!(form, "name")).required()) }, &t!(form, "save")))
            }
        }
    }
}

async fn rename(viewer: Viewer, Path(id): Path<RunnerId>, form: Form) -> Result<Response> {
    viewer.services.queue.runner(&viewer.caller, Role::Admin, &id).await?;
    match viewer.services.queue.rename_runner(&viewer.caller, &id, form.text("name")).await {
        Ok(_) => Ok(viewer.done(HERE, "saved")),
        Err(error) => show(viewer.refused(form, error)).await,
    }
}

async fn revoke(viewer: Viewer, Path(id): Path<RunnerId>) -> Result<Response> {
    viewer.services.queue.revoke_runner(&viewer.caller, &id).await?;
    Ok(viewer.done(HERE, "revoked"))
}
