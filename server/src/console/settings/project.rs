//! A project: making one, how its cases run, and where they may go.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::{MAX_STEP_TIMEOUT_MS, Viewport};
use maud::{Markup, html};
use url::Url;

use super::{Tab, members, page};
use crate::accounts::{Role, Scope};
use crate::console::form::Values;
use crate::console::merging::{merged, opened_on};
use crate::console::{Form, Section, Viewer, ui};
use crate::ids::ProjectId;
use crate::projects::Project;
use crate::projects::settings::ProjectEdit;
use crate::services::Services;
use crate::text::{t, text};
use crate::{Error, Result};

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/new", get(show_new).post(create))
        .route("/projects/{project}/settings", get(show).post(save))
        .route("/projects/{project}/origins", post(add_origin))
        .route("/projects/{project}/origins/remove", post(remove_origin))
}

async fn show_new(viewer: Viewer) -> Result<Response> {
    viewer.caller.authorise(Role::Admin, None)?;
    let (form, title) = (viewer.blank_form("/projects/new"), t!(viewer, "project-new"));
    let trail = [(members::HERE.into(), viewer.organisation_name().await?)];
    let controls = html! {
        (form.control("name", t!(form, "name")).required().focused().hint(t!(form, "project-hint")))
        div.actions { button.primary { (t!(form, "create")) } }
    };
    let content = html! { (ui::heading(&trail, &title, html! {})) div.narrow { (form.around(controls)) } };
    viewer.page(None, Section::Other, &title, content).await
}

async fn create(viewer: Viewer, form: Form) -> Result<Response> {
    match viewer.services.projects.create_project(&viewer.caller, form.text("name")).await {
        Ok(project) => Ok(viewer.done(&format!("/projects/{}", project.id), "project-created")),
        Err(error) => show_new(viewer.refused(form, error)).await,
    }
}

async fn show(viewer: Viewer, Path(id): Path<ProjectId>) -> Result<Response> {
    let project = viewer.services.projects.project(&viewer.caller, Scope::TestRead, &id).await?;
    page(
        &viewer,
        Some(&id),
        Tab::Project,
        html! { (running(&viewer, &project)) (origins(&viewer, &project)) },
    )
    .await
}

fn values(Project { name, settings, .. }: &Project) -> Values {
    let settings = &settings.0;
    vec![
        ("name", name.clone()),
        ("window", if settings.maximised { "maximised" } else { "viewport" }.into()),
        ("viewport.width", settings.viewport.width.to_string()),
        ("viewport.height", settings.viewport.height.to_string()),
        ("wait", (f64::from(settings.step_timeout_ms) / 1000.0).to_string()),
        ("healing", if settings.healing { "on" } else { "" }.into()),
        ("time_zone", settings.time_zone.clone().unwrap_or_default()),
        ("ignored_addresses", settings.ignored_addresses.join("\n")),
        ("ignored_messages", settings.ignored_messages.join("\n")),
    ]
}

fn running(viewer: &Viewer, project: &Project) -> Markup {
    let form = viewer
        .form(&format!("/projects/{}/settings", project.id), opened_on(&stored(project), values(project)));
    let windows = ["viewport", "maximised"]
        .map(|kind| (kind.to_owned(), html! { (t!(form, format!("window-{kind}"))) }));
    let controls = html! {
        (form.control("name", t!(form, "name")).required())
        (form.control("window", t!(form, "window")).choices(windows))
        div.fields {
            (form.control("viewport.width", t!(form, "viewport-width")).required())
            (form.control("viewport.height", t!(form, "viewport-height")).required())
        }
        (form.control("wait", t!(form, "project-wait")).required().hint(t!(form, "project-wait-hint")))
        (form.control("healing", t!(form, "project-healing")).hint(t!(form, "project-healing-hint")).checkbox())
        (form.control("time_zone", t!(form, "project-time-zone")).placeholder("Asia/Shanghai").hint(t!(form, "project-time-zone-hint")))
        (form.control("ignored_addresses", t!(form, "project-ignored-addresses")).placeholder("/api/recommendations/*")
            .hint(t!(form, "project-ignored-addresses-hint")).area(3))
        (form.control("ignored_messages", t!(form, "project-ignored-messages"))
            .hint(t!(form, "project-ignored-messages-hint")).area(3))
        div.actions { button.primary { (t!(form, "save")) } }
    };
    ui::form_card(&t!(form, "project-running"), &t!(form, "project-running-hint"), &form, controls)
}

async fn save(viewer: Viewer, Path(id): Path<ProjectId>, mut form: Form) -> Result<Response> {
    let present = viewer.services.projects.project(&viewer.caller, Scope::TestWrite, &id).await?;
    let saving = async {
        let edited = edit(&form)?;
        let edit = merged(&viewer, &mut form, &stored(&present), edited).await?;
        viewer.services.projects.edit_project(&viewer.caller, &id, edit, Some(&present)).await
    };
    match saving.await {
        Ok(_) => Ok(viewer.done(&format!("/projects/{id}/settings"), "saved")),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}

fn stored(Project { name, settings, .. }: &Project) -> ProjectEdit {
    let settings = &settings.0;
    ProjectEdit {
        name: Some(name.clone()),
        viewport: Some(settings.viewport),
        maximised: Some(settings.maximised),
        step_timeout_ms: Some(settings.step_timeout_ms),
        healing: Some(settings.healing),
        time_zone: Some(settings.time_zone.clone().unwrap_or_default()),
        ignored_addresses: Some(settings.ignored_addresses.clone()),
        ignored_messages: Some(settings.ignored_messages.clone()),
        interruptions: None,
    }
}

fn edit(form: &Form) -> Result<ProjectEdit> {
    let most = f64::from(MAX_STEP_TIMEOUT_MS) / 1000.0;
    let wait = form.number::<f64>("wait").ok().filter(|seconds| (0.001..=most).contains(seconds));
    let wait = wait.ok_or_else(|| Error::invalid("wait", text!("must-be-seconds", most = most)))?;
    let lines =
        |name| form.text(name).lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect();
    Ok(ProjectEdit {
        name: Some(form.text("name").into()),
        viewport: Some(Viewport {
            width: form.number("viewport.width")?,
            height: form.number("viewport.height")?,
        }),
        maximised: Some(form.text("window") == "maximised"),
        step_timeout_ms: Some((wait * 1000.0).round() as u32),
        healing: Some(form.is_ticked("healing")),
        time_zone: Some(form.text("time_zone").into()),
        ignored_addresses: Some(lines("ignored_addresses")),
        ignored_messages: Some(lines("ignored_messages")),
        interruptions: None,
    })
}

fn origins(viewer: &Viewer, project: &Project) -> Markup {
    let form = viewer.blank_form(&format!("/projects/{}/origins", project.id));
    let adding = html! {
        (form.control("origins", t!(form, "origin")).required().placeholder("https://staging.example.com"))
        div.actions { button { (t!(form, "origin-allow")) } }
    };
    let body = html! {
        ul.rows {
            li { code { "localhost, 127.0.0.1" } span.hint { (t!(form, "origin-always")) } }
            @for origin in &project.settings.0.allowed_origins {
                li {
                    code { (origin) }
                    @if viewer.is_admin() {
                        form method="post" action={ (form.action()) "/remove" } {
                            button.plain.danger name="origin" value=(origin) { (t!(form, "remove")) span.unseen { " " (origin) } }
                        }
                    }
                }
            }
        }
        div.body #origins { @if viewer.is_admin() { div.narrow { (form.around(adding)) } } @else { p.muted { (t!(form, "origins-ask-admin")) } } }
    };
    ui::card(&t!(form, "origins"), &t!(form, "origins-hint"), html! {}, body)
}

async fn add_origin(viewer: Viewer, Path(id): Path<ProjectId>, form: Form) -> Result<Response> {
    // People paste the address of a page.
    let typed = form.text("origins").trim();
    let origin =
        Url::parse(typed).map_or_else(|_| typed.to_owned(), |url| url.origin().ascii_serialization());
    match viewer
        .services
        .projects
        .change_allowed_origins(&viewer.caller, &id, |origins| origins.push(origin))
        .await
    {
        Ok(_) => Ok(viewer.done(&format!("/projects/{id}/settings#origins"), "origins-saved")),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}

async fn remove_origin(viewer: Viewer, Path(id): Path<ProjectId>, form: Form) -> Result<Response> {
    let remove = |origins: &mut Vec<String>| origins.retain(|each| each != form.text("origin"));
    viewer.services.projects.change_allowed_origins(&viewer.caller, &id, remove).await?;
    Ok(viewer.done(&format!("/projects/{id}/settings#origins"), "origins-saved"))
}
