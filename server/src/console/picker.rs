//! Choosing cases in a form, from a project that may hold thousands. `lists.js` searches, adds and reorders.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use cuecast_protocol::CaseId;
use maud::{Markup, html};
use serde::Deserialize;

use super::form::Params;
use super::ui::{self, Icon};
use super::{Form, Viewer};
use crate::Result;
use crate::cases::store::choices::CaseChoice;
use crate::ids::ProjectId;
use crate::services::Services;
use crate::text::t;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Picks {
    One,
    /// They are sent in the order shown.
    Several,
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    text: String,
}

pub(super) fn routes() -> Router<Services> {
    Router::new().route("/projects/{project}/case-choices", get(matches))
}

async fn matches(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(search): Params<Search>,
) -> Result<Markup> {
    let cases = viewer.services.cases.case_choices(&viewer.caller, &project, search.text.trim()).await?;
    Ok(html! {
        @for case in &cases { li { button.plain type="button" data-picks=(case.id) { (Icon::PLUS) span.case { (label(&viewer, case)) } } } }
        @if cases.is_empty() { li.hint { (t!(viewer, "picker-none")) } }
    })
}

fn label(viewer: &Viewer, case: &CaseChoice) -> Markup {
    html! {
        (case.name)
        @if let Some(group) = &case.group_name { " " span.hint { (group) } }
        @if case.deleted_at.is_some() { " " span.mark.bad { (t!(viewer, "picker-deleted")) } }
    }
}

pub(super) async fn field(
    viewer: &Viewer,
    project: &ProjectId,
    form: &Form,
    name: &str,
    legend: &str,
    picks: Picks,
) -> Result<Markup> {
    let is_ordered = picks == Picks::Several;
    let ids: Vec<CaseId> = form.all(name).map(Into::into).collect();
    let chosen = viewer.services.cases.chosen_cases(&viewer.caller, project, &ids).await?;
    let problem = form.problem_with(name);
    let button = |icon: Icon, key: &'static str| html! { (icon) span.unseen { (t!(form, key)) } };
    let row = |id: &str, label: Markup| {
        html! {
            li {
                input type="hidden" name=(name) value=(id);
                span.case { (label) }
                @if is_ordered {
                    button.plain.square type="button" data-moves="up" { (button(Icon::UP, "move-up")) }
                    button.plain.square type="button" data-moves="down" { (button(Icon::DOWN, "move-down")) }
                }
                button.plain.square type="button" data-removes { (button(Icon::CLOSE, "remove")) }
            }
        }
    };
    Ok(html! {
        fieldset.field.picker data-list data-single[!is_ordered] data-source={ "/projects/" (project) "/case-choices" } {
            legend { (legend) }
            ol.picked { @for case in &chosen { (row(case.id.as_str(), label(viewer, case))) } }
            template { (row("", html! {})) }
            input type="search" placeholder=(t!(form, "picker-search")) aria-label=(t!(form, "picker-search"))
                aria-invalid=[problem.as_ref().map(|_| "true")] autofocus[problem.is_some()];
            ul.matches {}
            @if let Some(problem) = &problem { p.problem { (problem) } }
        }
        (ui::script("lists.js"))
    })
}
