//! Plans: their list, and the form of one.

mod editor;

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};
use serde::Deserialize;

use super::form::Params;
use super::run::{self, RunChoices};
use super::ui::{self, Icon};
use super::{Form, Section, Viewer};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::Plan;
use crate::cases::subject::Subject;
use crate::ids::{PlanId, ProjectId};
use crate::projects::Environment;
use crate::services::Services;
use crate::text::t;

#[derive(Deserialize)]
struct Place {
    cursor: Option<String>,
}

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/plans", get(list))
        .route("/projects/{project}/plans/new", get(editor::show_new).post(editor::create))
        .route("/plans/{plan}", get(editor::show).post(editor::save))
        .route("/plans/{plan}/run", post(run))
        .route("/plans/{plan}/delete", post(editor::delete))
}

async fn list(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(place): Params<Place>,
) -> Result<Response> {
    let plans =
        viewer.services.cases.list_plans(&viewer.caller, Some(&project), place.cursor.as_deref()).await?;
    let environments = viewer.services.projects.list_environments(&viewer.caller, &project).await?;
    let choices = RunChoices::load(&viewer, &project).await?;
    let (title, here) = (t!(viewer, "nav-plans"), format!("/projects/{project}/plans"));
    let new = html! { a.button.primary href={ (here) "/new" } { (Icon::PLUS) (t!(viewer, "plan-new")) } };
    let content = html! {
        @if plans.items.is_empty() {
            (ui::heading(&[], &title, html! {}))
            div.card { (ui::empty(Icon::PLANS, &t!(viewer, "plans-empty"), &t!(viewer, "plans-empty-advice"), new)) }
        } @else {
            (ui::heading(&[], &title, new))
            div.card { table {
                thead { tr {
                    th { (t!(viewer, "name")) } th { (t!(viewer, "nav-cases")) } th.wide { (t!(viewer, "plan-policy")) }
                    th.wide { (t!(viewer, "plan-environment")) } th.wide { (t!(viewer, "login")) } th { span.unseen { (t!(viewer, "actions")) } }
                } }
                tbody { @for plan in &plans.items { (row(&viewer, plan, &environments, &choices)) } }
            } }
        }
        @if let Some(cursor) = &plans.next_cursor {
            div.actions.end { a.button href=(ui::address(&here, [("cursor", cursor.as_str())])) { (t!(viewer, "plans-more")) } }
        }
    };
    viewer.page(Some(&project), Section::Plans, &title, content).await
}

fn row(viewer: &Viewer, plan: &Plan, environments: &[Environment], choices: &RunChoices) -> Markup {
    let environment = environments.iter().find(|each| Some(&each.id) == plan.environment_id.as_ref());
    let prepares_login = plan.login.is_some() || environment.is_some_and(|each| each.login.is_some());
    html! {
        tr {
            td { a href={ "/plans/" (plan.id) } { (plan.name) } }
            td { (plan.case_ids.0.len()) }
            td.wide { (t!(viewer, format!("policy-{}", plan.policy))) }
            td.wide { (environment.map_or("—", |each| &each.name)) }
            td.wide { (t!(viewer, if prepares_login { "login-on" } else { "login-off" })) }
            td.fit { div.actions { (running(viewer, plan, choices)) } }
        }
    }
}

fn running(viewer: &Viewer, plan: &Plan, choices: &RunChoices) -> Markup {
    let form = viewer.blank_form(&format!("/plans/{}/run", plan.id));
    html! {
        a.button.plain href={ "/projects/" (plan.project_id) "/runs?plan=" (plan.id) } { (t!(viewer, "nav-history")) }
        (choices.button(plan.id.as_str(), &plan.name, &form, ""))
    }
}

async fn run(viewer: Viewer, Path(id): Path<PlanId>, form: Form) -> Result<Response> {
    let plan = viewer.services.cases.plan(&viewer.caller, Scope::RunCreate, &id).await?;
    match run::start(&viewer, &plan.project_id, &Subject::Plan(plan.id), &form).await {
        Err(error) => editor::show(viewer.refused(form, error), Path(id)).await,
        started => started,
    }
}
