//! The form that records a new case.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use super::{cases_link, layout, start_button};
use crate::accounts::Scope;
use crate::console::cases::group_options;
use crate::console::form::Params;
use crate::console::{Form, Section, Viewer};
use crate::ids::{ProjectId, TaskId};
use crate::projects::Project;
use crate::projects::urls::is_loopback;
use crate::recordings::ManualRequest;
use crate::text::{t, text};
use crate::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Preset {
    group_id: String,
}

pub(super) async fn show(
    viewer: Viewer,
    Path(id): Path<ProjectId>,
    Params(preset): Params<Preset>,
) -> Result<Response> {
    let (services, caller) = (&viewer.services, &viewer.caller);
    let project = services.projects.project(caller, Scope::TestWrite, &id).await?;
    let groups =
        group_options(&services.cases.group_tree(caller, &id).await?, t!(viewer, "cases-ungrouped"), None);
    let mut environments = vec![(String::new(), t!(viewer, "record-no-environment"))];
    environments.extend(
        services
            .projects
            .list_environments(caller, &id)
            .await?
            .into_iter()
            .map(|it| (it.id.to_string(), it.name)),
    );
    let form = viewer.form(&format!("/projects/{id}/record"), [("group_id", preset.group_id)]);
    let start_url =
        form.control("start_url", t!(form, "record-start-url")).hint(t!(form, "record-start-url-hint"));
    let controls = html! {
        (start_url.placeholder("http://localhost:3000/").required().focused())
        (form.control("name", t!(form, "name")).hint(t!(form, "record-name-hint")))
        @if groups.len() > 1 || environments.len() > 1 {
            div.fields {
                @if groups.len() > 1 { (form.control("group_id", t!(form, "record-group")).select(groups)) }
                @if environments.len() > 1 {
                    (form.control("environment", t!(form, "record-environment")).hint(t!(form, "record-environment-hint")).select(environments))
                }
            }
        }
        (form.control("incognito", t!(form, "record-incognito")).hint(t!(form, "record-incognito-hint")).checkbox())
        div.actions { (start_button(&t!(form, "record-start"))) (offer_to_allow(&viewer, &project, &form)) }
    };
    let title = t!(viewer, "record-title");
    let content = layout(&viewer, cases_link(&viewer, &id), &title, form.around(controls));
    viewer.page(Some(&id), Section::Cases, &title, content).await
}

/// It follows the usual button, so that Enter never allows an origin.
fn offer_to_allow(viewer: &Viewer, project: &Project, form: &Form) -> Markup {
    html! {
        @if let Some(origin) = unlisted_origin(viewer, project, form).filter(|_| viewer.is_admin()) {
            button.wraps name="allow" value=(origin) data-opens-panel data-needs-extension {
                (t!(form, "record-allow", origin = &origin))
            }
        }
    }
}

pub(super) async fn submit(viewer: Viewer, Path(id): Path<ProjectId>, form: Form) -> Result<Response> {
    match start(&viewer, &id, &form).await {
        Ok(recording) => Ok(Redirect::to(&format!("/recordings/{recording}")).into_response()),
        Err(error) => show(viewer.refused(form, error), Path(id), Params(Preset::default())).await,
    }
}

async fn start(viewer: &Viewer, id: &ProjectId, form: &Form) -> Result<TaskId> {
    let (services, caller) = (&viewer.services, &viewer.caller);
    let project = services.projects.project(caller, Scope::TestWrite, id).await?;
    if let Some(origin) = unlisted_origin(viewer, &project, form) {
        // The address may have been edited since the button named its origin.
        if form.text("allow") != origin {
            let who = if viewer.is_admin() { "admin" } else { "member" };
            return Err(Error::invalid(
                "start_url",
                text!(format!("record-unlisted-{who}"), origin = origin),
            ));
        }
        services.projects.add_allowed_origin(caller, id, &origin).await?;
    }
    let request = ManualRequest {
        start_url: with_scheme(form.text("start_url")),
        name: form.filled("name").map(Into::into),
        group_id: form.filled("group_id").map(Into::into),
        environment: form.filled("environment").map(Into::into),
        incognito: form.is_ticked("incognito"),
    };
    services.recordings.record_manually(caller, id, request).await
}

/// The start URL's origin, if allowing it is what the recording needs.
fn unlisted_origin(viewer: &Viewer, project: &Project, form: &Form) -> Option<String> {
    let url = Url::parse(&with_scheme(form.text("start_url"))).ok()?;
    let origin = url.origin().ascii_serialization();
    let is_foreign = matches!(url.scheme(), "http" | "https") && url.origin() != viewer.console.origin();
    (is_foreign && !is_loopback(&url) && !project.settings.0.allowed_origins.contains(&origin))
        .then_some(origin)
}

/// People leave the scheme out, as a browser lets them.
fn with_scheme(typed: &str) -> String {
    let typed = typed.trim();
    let has_scheme = typed.split_once("://").is_some_and(|(before, _)| !before.contains(['/', '?', '#']));
    match Url::parse(&format!("http://{typed}")) {
        Ok(url) if !has_scheme && !typed.starts_with('/') => {
            format!("{}://{typed}", if is_loopback(&url) { "http" } else { "https" })
        }
        _ => typed.to_owned(),
    }
}
