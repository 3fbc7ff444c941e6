//! Asking for a run: where and on which runner, when there is a choice.

use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::ui::{self, Icon};
use super::{Form, Viewer};
use crate::accounts::Scope;
use crate::cases::subject::Subject;
use crate::ids::{ProjectId, new_id};
use crate::projects::Environment;
use crate::queue::store::runners::Runner;
use crate::runs::RunRequest;
use crate::text::{t, text};
use crate::{Error, Result};

pub(super) struct RunChoices {
    environments: Vec<Environment>,
    /// Those that are online, reach the project and take the viewer's jobs.
    runners: Vec<Runner>,
    /// A loopback address is a different app on each machine, so only a person's own browser goes without saying.
    needs_a_runner: bool,
}

impl RunChoices {
    pub async fn load(viewer: &Viewer, project: &ProjectId) -> Result<Self> {
        let project = viewer.services.projects.project(&viewer.caller, Scope::RunCreate, project).await?;
        let mut runners = viewer.services.queue.list_runners(&viewer.caller).await?;
        runners.retain(|it| {
            it.online
                && it.accepts(&viewer.caller)
                && it.project_ids.as_ref().is_none_or(|range| range.0.contains(&project.id))
        });
        let own = runners.iter().filter(|it| it.owner.as_ref() == Some(&viewer.person.email)).count();
        Ok(Self {
            environments: viewer.services.projects.list_environments(&viewer.caller, &project.id).await?,
            needs_a_runner: runners.len() > 1 && own != 1 && project.settings.0.allowed_origins.is_empty(),
            runners,
        })
    }

    /// Runs at once, or asks in the dialog `id` if there is something to choose or to tell.
    pub fn button(&self, id: &str, title: &str, form: &Form, class: &str) -> Markup {
        let label = t!(form, "case-run");
        html! {
            @if self.environments.is_empty() && self.runners.len() == 1 && form.error().is_none() {
                form.inline method="post" action=(form.action()) { (self.controls(form)) button.(class) { (Icon::PLAY) (label) } }
            } @else {
                button.(class) type="button" data-opens=(id) { (Icon::PLAY) (label) }
                (ui::dialog(id, title, form, self.controls(form), &label))
            }
        }
    }

    pub fn controls(&self, form: &Form) -> Markup {
        let usual = (String::new(), t!(form, "cases-run-usual-environment"));
        let environments = self.environments.iter().map(|it| (it.id.to_string(), it.name.clone()));
        let any = if self.needs_a_runner { "cases-run-choose-runner" } else { "cases-run-any-runner" };
        let runners = self.runners.iter().map(|runner| {
            let busy = || t!(form, "cases-run-busy-runner", name = &runner.name);
            (runner.id.to_string(), if runner.busy { busy() } else { runner.name.clone() })
        });
        html! {
            // A form that is sent twice makes one run.
            input type="hidden" name="idempotency_key" value=(new_id::<String>("form")) data-confirm-unsaved=(t!(form, "form-run-unsaved"));
            @if !self.environments.is_empty() {
                (form.control("environment", t!(form, "case-environment")).select([usual].into_iter().chain(environments)))
            }
            @if self.runners.len() > 1 {
                (form.control("runner_id", t!(form, "cases-run-runner")).hint(t!(form, "cases-run-runner-hint"))
                    .select([(String::new(), t!(form, any))].into_iter().chain(runners)))
            }
            @if self.runners.is_empty() && form.error().is_none() { p.callout.warn { (t!(form, "cases-run-no-runner")) } }
        }
    }
}

/// Leads to the run's page.
pub(super) async fn start(
    viewer: &Viewer,
    project: &ProjectId,
    subject: &Subject,
    form: &Form,
) -> Result<Response> {
    start_with(viewer, project, subject, form, RunRequest::default()).await
}

/// `request` has what the form does not ask.
pub(super) async fn start_with(
    viewer: &Viewer,
    project: &ProjectId,
    subject: &Subject,
    form: &Form,
    request: RunRequest,
) -> Result<Response> {
    let choices = RunChoices::load(viewer, project).await?;
    let runner_id = form.filled("runner_id").map(Into::into);
    if choices.runners.is_empty() {
        return Err(Error::Conflict(text!("cases-run-no-runner")));
    }
    if choices.needs_a_runner && runner_id.is_none() {
        return Err(Error::invalid("runner_id", text!("must-be-offered")));
    }
    let [environment, idempotency_key] =
        ["environment", "idempotency_key"].map(|name| form.filled(name).map(Into::into));
    let request = RunRequest { environment, runner_id, idempotency_key, ..request };
    let run = viewer.services.runs.start_run(&viewer.caller, subject, request).await?;
    Ok(Redirect::to(&format!("/runs/{}", run.id)).into_response())
}
