//! A project's environments: their list, and the form of one.

use std::collections::BTreeMap;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};

use super::{Tab, page};
use crate::accounts::Scope;
use crate::cases::secrets::Owner;
use crate::console::form::Values;
use crate::console::merging::{merged, opened_on};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Section, Viewer, login, secrets};
use crate::ids::{EnvironmentId, ProjectId};
use crate::projects::environments::EnvironmentDraft;
use crate::projects::{Environment, SaveAs};
use crate::services::Services;
use crate::text::{Reads, t, text};
use crate::{Error, Result};

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/environments", get(list))
        .route("/projects/{project}/environments/new", get(show_new).post(create))
        .route("/environments/{environment}", get(show).post(save))
        .route("/environments/{environment}/delete", post(delete))
}

async fn list(viewer: Viewer, Path(project): Path<ProjectId>) -> Result<Response> {
    let environments = viewer.services.projects.list_environments(&viewer.caller, &project).await?;
    let new = html! { a.button.primary href={ "/projects/" (project) "/environments/new" } { (Icon::PLUS) (t!(viewer, "environment-new")) } };
    let hint = t!(viewer, "environments-hint");
    let content = if environments.is_empty() {
        html! { div.card { (ui::empty(Icon::SETTINGS, &t!(viewer, "environments-empty"), &hint, new)) } }
    } else {
        ui::card(&t!(viewer, "environments"), &hint, new, table(&viewer, &environments))
    };
    page(&viewer, Some(&project), Tab::Environments, content).await
}

fn table(viewer: &Viewer, environments: &[Environment]) -> Markup {
    html! {
        table {
            thead { tr {
                th { (t!(viewer, "name")) } th { (t!(viewer, "environment-base-url")) }
                th.wide { (t!(viewer, "variables")) } th.wide { (t!(viewer, "login")) }
            } }
            tbody { @for each in environments { tr {
                td { a href={ "/environments/" (each.id) } { (each.name) } }
                td { @match &each.base_url { Some(url) => code { (url) }, None => span.muted { (t!(viewer, "environment-no-base-url")) } } }
                td.wide { (each.variables.0.len()) }
                td.wide { (t!(viewer, if each.login.is_some() { "login-on" } else { "login-off" })) }
            } } }
        }
    }
}

async fn show_new(viewer: Viewer, Path(project): Path<ProjectId>) -> Result<Response> {
    viewer.services.projects.project(&viewer.caller, Scope::TestWrite, &project).await?;
    let form = viewer.form(&format!("/projects/{project}/environments/new"), login::values(None));
    let content = editor(&viewer, &project, &form).await?;
    editor_page(&viewer, &project, &t!(viewer, "environment-new"), html! {}, content).await
}

fn values(Environment { name, base_url, variables, login, .. }: &Environment) -> Values {
    let mut values = vec![("name", name.clone()), ("base_url", base_url.clone().unwrap_or_default())];
    values.extend(
        variables.0.iter().flat_map(|(name, value)| [("variable", name.clone()), ("value", value.clone())]),
    );
    values.extend(login::values(login.as_ref().map(|login| &login.0)));
    values
}

pub(in crate::console) async fn show(viewer: Viewer, Path(id): Path<EnvironmentId>) -> Result<Response> {
    let environment = viewer.services.projects.environment(&viewer.caller, Scope::TestRead, &id).await?;
    let Environment { project_id, name, .. } = &environment;
    let form = viewer.form(&format!("/environments/{id}"), opened_on(&environment, values(&environment)));
    let content = html! { (editor(&viewer, project_id, &form).await?) (secrets_card(&viewer, &id).await?) };
    let question = t!(viewer, "environment-delete-question", name = name);
    let delete = ui::post_button(
        &format!("/environments/{id}/delete"),
        "danger",
        t!(viewer, "delete"),
        Some(question),
    );
    editor_page(&viewer, project_id, name, delete, content).await
}

async fn secrets_card(viewer: &Viewer, id: &EnvironmentId) -> Result<Markup> {
    let owner = Owner::Environment(id.clone());
    let all = viewer.services.cases.list_secrets(&viewer.caller, &owner).await?;
    let awaited = secrets::awaited(viewer, &owner).await?;
    let body = html! {
        (awaited)
        @if all.is_empty() { p.body.muted { (t!(viewer, "environment-secrets-empty")) } }
        @else { ul.rows { @for secret in &all {
            @let deletion = t!(viewer, "environment-secret-delete-question", name = &secret.name);
            li { div { (secrets::label(secret)) } (secrets::actions(viewer, &owner, secret, Some(deletion))) }
        } } }
    };
    Ok(ui::card(&t!(viewer, "secrets"), &t!(viewer, "secrets-about"), secrets::adding(viewer, &owner), body))
}

async fn editor_page(
    viewer: &Viewer,
    project: &ProjectId,
    title: &str,
    actions: Markup,
    content: Markup,
) -> Result<Response> {
    let trail = [(format!("/projects/{project}/environments"), t!(viewer, "environments"))];
    let content = ui::settings(viewer.language(), html! { (ui::heading(&trail, title, actions)) (content) });
    viewer.page(Some(project), Section::Settings, title, content).await
}

async fn editor(viewer: &Viewer, project: &ProjectId, form: &Form) -> Result<Markup> {
    let controls = html! {
        div.fields {
            (form.control("name", t!(form, "name")).required())
            (form.control("base_url", t!(form, "environment-base-url")).placeholder("http://localhost:3000")
                .hint(t!(form, "environment-base-url-hint")))
        }
        (variables(form))
        (login::controls(viewer, project, form, &t!(form, "login-hint-environment")).await?)
        div.actions { button.primary { (t!(form, "save")) } }
    };
    Ok(html! { div.card { div.body { (form.around(controls)) } } })
}

fn variables(form: &Form) -> Markup {
    let problem = form.problem_with("variables");
    let row = |name: &str, value: &str| {
        html! {
            li {
                input name="variable" value=(name) aria-label=(t!(form, "name")) placeholder=(t!(form, "name")) aria-invalid=[problem.as_ref().map(|_| "true")];
                textarea name="value" rows="1" aria-label=(t!(form, "value")) placeholder=(t!(form, "value")) { "\n" (value) }
                button.plain.square type="button" data-removes aria-label=(t!(form, "remove")) { (Icon::CLOSE) }
            }
        }
    };
    html! {
        fieldset.field data-list {
            legend { (t!(form, "variables")) }
            p.hint { (t!(form, "variables-hint")) }
            ul.variables { @for (name, value) in form.all("variable").zip(form.all("value")) { (row(name, value)) } }
            template { (row("", "")) }
            @if let Some(problem) = &problem { p.problem { (problem) } }
            div.actions { button type="button" data-adds { (Icon::PLUS) (t!(form, "variable-add")) } }
        }
        (ui::script("lists.js"))
    }
}

fn draft(form: &Form) -> Result<EnvironmentDraft> {
    let mut variables = BTreeMap::new();
    for (name, value) in
        form.all("variable").map(str::trim).zip(form.all("value")).filter(|row| *row != ("", ""))
    {
        if variables.insert(name.to_owned(), value.to_owned()).is_some() {
            return Err(Error::invalid("variables", text!("variable-twice", name = name)));
        }
    }
    let base_url = form.filled("base_url").map(str::to_owned);
    Ok(EnvironmentDraft { name: form.text("name").into(), base_url, variables, login: login::read(form)? })
}

async fn create(viewer: Viewer, Path(project): Path<ProjectId>, form: Form) -> Result<Response> {
    let saving = async {
        viewer.services.projects.save_environment(&viewer.caller, SaveAs::New(&project), draft(&form)?).await
    };
    match saving.await {
        Ok(environment) => Ok(viewer.done(&format!("/environments/{}", environment.id), "saved")),
        Err(error) => show_new(viewer.refused(form, error), Path(project)).await,
    }
}

async fn save(viewer: Viewer, Path(id): Path<EnvironmentId>, mut form: Form) -> Result<Response> {
    let present = viewer.services.projects.environment(&viewer.caller, Scope::TestWrite, &id).await?;
    let saving = async {
        let edited = draft(&form)?;
        let draft = merged(&viewer, &mut form, &present, edited).await?;
        viewer
            .services
            .projects
            .save_environment(&viewer.caller, SaveAs::Existing(&id, Some(&present)), draft)
            .await
    };
    match saving.await {
        Ok(_) => Ok(viewer.done(&format!("/environments/{id}"), "saved")),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}

async fn delete(viewer: Viewer, Path(id): Path<EnvironmentId>) -> Result<Response> {
    let project =
        viewer.services.projects.environment(&viewer.caller, Scope::TestWrite, &id).await?.project_id;
    viewer.services.projects.delete_environment(&viewer.caller, &id).await?;
    Ok(viewer.done(&format!("/projects/{project}/environments"), "environment-deleted"))
}
