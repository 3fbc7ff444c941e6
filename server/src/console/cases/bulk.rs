//! What is done to the ticked cases of a list.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::CaseId;
use maud::{Markup, html};

use super::list::{self, Filter, ListPage, Place};
use super::{BIN, FOLDER, group_options};
use crate::cases::listing::CaseChange;
use crate::cases::subject::Subject;
use crate::console::form::Params;
use crate::console::ui::Icon;
use crate::console::{Form, Viewer, run};
use crate::ids::ProjectId;
use crate::text::{t, text};
use crate::{Error, Result};

/// It lies inside the list's form, and so do its dialogs.
pub(super) fn bar(page: &ListPage<'_>, form: &Form) -> Markup {
    let viewer = page.viewer;
    let count = html! { strong data-count=(t!(viewer, "cases-selected", number = "#")) {} };
    let groups = group_options(&page.tree, t!(viewer, "cases-ungrouped"), None);
    let destination = form.control("group_id", t!(viewer, "case-group")).select(groups);
    let running = html! { p.muted { (t!(viewer, "cases-run-selected-hint")) } (page.choices.controls(form)) };
    html! {
        // Enter on a checkbox presses a form's first button.
        button disabled hidden {}
        @if !["run", "move"].contains(&form.text("do")) { (form.alert()) }
        div.bulk-bar role="group" aria-label=(t!(viewer, "cases-selection")) {
            span role="status" { (count) }
            @if page.place == Place::Deleted {
                button.primary name="do" value="restore" { (t!(viewer, "case-restore")) }
            } @else {
                button.primary type="button" data-opens="bulk-run" { (Icon::PLAY) (t!(viewer, "case-run")) }
                button type="button" data-opens="bulk-move" { (FOLDER) (t!(viewer, "case-move")) }
                button.danger name="do" value="delete" data-confirm=(t!(viewer, "cases-delete-question")) { (BIN) (t!(viewer, "delete")) }
            }
        }
        (dialog(form, "run", &count, running))
        (dialog(form, "move", &count, destination))
    }
}

fn dialog(form: &Form, verb: &str, count: &Markup, controls: Markup) -> Markup {
    let (title, is_refused) = (t!(form, format!("cases-bulk-{verb}")), form.text("do") == verb);
    html! {
        dialog id={ "bulk-" (verb) } aria-label=(title) data-open[is_refused] {
            h2 { (title) }
            div.form {
                @if is_refused { (form.alert()) }
                (count) (controls)
                div.actions.end {
                    button type="button" data-closes { (t!(form, "cancel")) }
                    button.primary name="do" value=(verb) { (t!(form, if verb == "run" { "case-run" } else { "case-move" })) }
                }
            }
        }
    }
}

pub(super) async fn apply(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filter): Params<Filter>,
    form: Form,
) -> Result<Response> {
    match attempt(&viewer, &project, &filter, &form).await {
        Err(error) => list::draw(&viewer.refused(form, error), &project, &filter).await,
        done => done,
    }
}

async fn attempt(viewer: &Viewer, project: &ProjectId, filter: &Filter, form: &Form) -> Result<Response> {
    let ids: Vec<CaseId> = form.all("case_ids").map(Into::into).collect();
    if ids.is_empty() {
        return Err(Error::Conflict(text!("cases-none-selected")));
    }
    let (change, notice) = match form.text("do") {
        "move" => (CaseChange::Move(form.filled("group_id").map(Into::into)), "cases-were-moved"),
        "delete" => (CaseChange::Delete, "cases-were-deleted"),
        "restore" => (CaseChange::Restore, "cases-were-restored"),
        "run" => {
            let subject = match &ids[..] {
                [only] => Subject::Case(only.clone()),
                _ => Subject::Cases(project.clone(), ids),
            };
            return run::start(viewer, project, &subject, form).await;
        }
        _ => return Err(Error::invalid("do", text!("must-be-offered"))),
    };
    viewer.services.cases.change_cases(&viewer.caller, project, &ids, &change).await?;
    Ok(viewer.done(&filter.address(project), notice))
}
