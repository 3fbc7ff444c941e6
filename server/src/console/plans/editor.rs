//! The form of a plan: its cases in order, its policy, its environment and its login preparation.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};

use super::running;
use crate::Result;
use crate::accounts::Scope;
use crate::cases::Plan;
use crate::cases::plans::{PlanDraft, Policy};
use crate::console::form::Values;
use crate::console::merging::{merged, opened_on};
use crate::console::run::RunChoices;
use crate::console::{Form, Section, Viewer, login, picker, ui};
use crate::ids::{PlanId, ProjectId};
use crate::projects::SaveAs;
use crate::text::{Reads, t};

pub(super) async fn show_new(viewer: Viewer, Path(project): Path<ProjectId>) -> Result<Response> {
    let values = login::values(None).into_iter().chain([("policy", Policy::RunAll.to_string())]);
    let form = viewer.form(&format!("/projects/{project}/plans/new"), values);
    page(&viewer, &project, &t!(viewer, "plan-new"), html! {}, &form).await
}

fn values(plan: &Plan) -> Values {
    let mut values = vec![("name", plan.name.clone()), ("policy", plan.policy.to_string())];
    values.extend(plan.environment_id.iter().map(|id| ("environment", id.to_string())));
    values.extend(plan.case_ids.0.iter().map(|id| ("case_ids", id.to_string())));
    values.extend(plan.setup_case_ids.0.iter().map(|id| ("setup_case_ids", id.to_string())));
    values.extend(plan.cleanup_case_ids.0.iter().map(|id| ("cleanup_case_ids", id.to_string())));
    values.extend(login::values(plan.login.as_ref().map(|login| &login.0)));
    values
}

pub(super) async fn show(viewer: Viewer, Path(id): Path<PlanId>) -> Result<Response> {
    let plan = viewer.services.cases.plan(&viewer.caller, Scope::TestRead, &id).await?;
    let choices = RunChoices::load(&viewer, &plan.project_id).await?;
    let question = t!(viewer, "plan-delete-question", name = &plan.name);
    let delete =
        ui::post_button(&format!("/plans/{id}/delete"), "plain danger", t!(viewer, "delete"), Some(question));
    let form = viewer.form(&format!("/plans/{id}"), opened_on(&plan, values(&plan)));
    page(&viewer, &plan.project_id, &plan.name, html! { (delete) (running(&viewer, &plan, &choices)) }, &form)
        .await
}

async fn page(
    viewer: &Viewer,
    project: &ProjectId,
    title: &str,
    actions: Markup,
    form: &Form,
) -> Result<Response> {
    let environments = viewer.services.projects.list_environments(&viewer.caller, project).await?;
    let environments = environments.into_iter().map(|each| (each.id.to_string(), each.name));
    let environments = [(String::new(), t!(form, "plan-no-environment"))].into_iter().chain(environments);
    let policies = [Policy::RunAll, Policy::StopOnFirstFailure]
        .map(|each| (each.to_string(), t!(form, format!("policy-{each}"))));
    let controls = html! {
        (form.control("name", t!(form, "name")).required())
        (picker::field(viewer, project, form, "case_ids", &t!(form, "plan-cases"), picker::Picks::Several).await?)
        div.fields {
            (form.control("policy", t!(form, "plan-policy")).select(policies))
            (form.control("environment", t!(form, "plan-environment")).select(environments))
        }
        (sections(viewer, project, form).await?)
        (login::controls(viewer, project, form, &t!(form, "login-hint-plan")).await?)
        div.actions { button.primary { (t!(form, "save")) } }
    };
    let trail = [(format!("/projects/{project}/plans"), t!(form, "nav-plans"))];
    let content =
        html! { (ui::heading(&trail, title, actions)) div.card { div.body { (form.around(controls)) } } };
    viewer.page(Some(project), Section::Plans, title, ui::settings(viewer.language(), content)).await
}

async fn sections(viewer: &Viewer, project: &ProjectId, form: &Form) -> Result<Markup> {
    let lists = [("setup_case_ids", t!(form, "plan-setup")), ("cleanup_case_ids", t!(form, "plan-cleanup"))];
    Ok(html! {
        details #plan-sections open[lists.iter().any(|(name, _)| form.filled(name).is_some())] {
            summary { (t!(form, "plan-sections")) }
            div.form {
                p.hint { (t!(form, "plan-sections-hint")) }
                @for (name, legend) in &lists {
                    (picker::field(viewer, project, form, name, legend, picker::Picks::Several).await?)
                }
            }
        }
    })
}

fn draft(form: &Form) -> Result<PlanDraft> {
    Ok(PlanDraft {
        name: form.text("name").into(),
        case_ids: form.all("case_ids").map(Into::into).collect(),
        setup_case_ids: form.all("setup_case_ids").map(Into::into).collect(),
        cleanup_case_ids: form.all("cleanup_case_ids").map(Into::into).collect(),
        policy: Some(form.choice("policy")?),
        login: login::read(form)?,
        environment_id: form.filled("environment").map(Into::into),
    })
}

pub(super) async fn create(viewer: Viewer, Path(project): Path<ProjectId>, form: Form) -> Result<Response> {
    let saving =
        async { viewer.services.cases.save_plan(&viewer.caller, SaveAs::New(&project), draft(&form)?).await };
    match saving.await {
        Ok(plan) => Ok(viewer.done(&format!("/plans/{}", plan.id), "saved")),
        Err(error) => show_new(viewer.refused(form, error), Path(project)).await,
    }
}

pub(super) async fn save(viewer: Viewer, Path(id): Path<PlanId>, mut form: Form) -> Result<Response> {
    let present = viewer.services.cases.plan(&viewer.caller, Scope::TestWrite, &id).await?;
    let saving = async {
        let edited = draft(&form)?;
        let draft = merged(&viewer, &mut form, &present, edited).await?;
        viewer.services.cases.save_plan(&viewer.caller, SaveAs::Existing(&id, Some(&present)), draft).await
    };
    match saving.await {
        Ok(_) => Ok(viewer.done(&format!("/plans/{id}"), "saved")),
        Err(error) => show(viewer.refused(form, error), Path(id)).await,
    }
}

pub(super) async fn delete(viewer: Viewer, Path(id): Path<PlanId>) -> Result<Response> {
    let project = viewer.services.cases.plan(&viewer.caller, Scope::TestWrite, &id).await?.project_id;
    viewer.services.cases.delete_plan(&viewer.caller, &id).await?;
    Ok(viewer.done(&format!("/projects/{project}/plans"), "plan-deleted"))
}
