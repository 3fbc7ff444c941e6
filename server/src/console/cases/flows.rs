//! A project's flows, and the page of a flow's inputs and callers. Its other pages are those of a case.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::{CaseId, Template};
use maud::{Markup, html};

use super::frame::{Frame, Tab};
use super::{calls, hidden};
use crate::cases::CaseEdit;
use crate::cases::flows::{FlowFilter, FlowSummary, Input, Signature};
use crate::console::form::Params;
use crate::console::ui::{self, Icon};
use crate::console::{Form, Section, Viewer};
use crate::ids::ProjectId;
use crate::services::Services;
use crate::text::{t, text};
use crate::{Error, Result};

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/flows", get(list))
        .route("/cases/{case}/inputs", get(show_inputs).post(save_inputs))
        .route("/cases/{case}/flows", post(calls::extract))
        .route("/cases/{case}/steps/{step}/inline", post(calls::inline))
}

async fn list(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filter): Params<FlowFilter>,
) -> Result<Response> {
    let flows = viewer.services.cases.list_flows(&viewer.caller, Some(&project), &filter).await?;
    let (here, deleted) = (format!("/projects/{project}/flows"), filter.deleted.to_string());
    let title = t!(viewer, if filter.deleted { "flows-deleted" } else { "nav-flows" });
    let trail = Vec::from_iter(filter.deleted.then(|| (here.clone(), t!(viewer, "nav-flows"))));
    let to_cases = html! { a.button href={ "/projects/" (project) "/cases" } { (t!(viewer, "nav-cases")) } };
    let content = html! {
        (ui::heading(&trail, &title, html! {
            @if !filter.deleted { a.button.plain href={ (here) "?deleted=true" } { (t!(viewer, "flows-deleted")) } }
        }))
        div.card {
            @if flows.items.is_empty() && filter.deleted { p.body.muted { (t!(viewer, "flows-none-deleted")) } }
            @else if flows.items.is_empty() {
                (ui::empty(Icon::FLOWS, &t!(viewer, "flows-empty"), &t!(viewer, "flows-empty-advice"), to_cases))
            } @else { table {
                thead { tr {
                    th { (t!(viewer, "name")) } th.wide { (t!(viewer, "flow-inputs")) } th.wide { (t!(viewer, "flow-outputs")) }
                    th { (t!(viewer, "case-steps")) } th { (t!(viewer, "flow-callers")) }
                } }
                tbody { @for flow in &flows.items { (row(flow)) } }
            } }
        }
        @if let Some(cursor) = &flows.next_cursor {
            div.actions.end {
                a.button href=(ui::address(&here, [("cursor", cursor.as_str()), ("deleted", deleted.as_str())])) { (t!(viewer, "flows-more")) }
            }
        }
    };
    viewer.page(Some(&project), Section::Flows, &title, content).await
}

fn row(flow: &FlowSummary) -> Markup {
    html! {
        tr {
            td { a href={ "/cases/" (flow.id) } { (flow.name) } }
            td.wide { (names(flow.inputs.iter().map(|input| input.name.as_str()))) }
            td.wide { (names(flow.outputs.iter().map(String::as_str))) }
            td { (flow.step_count) }
            td { a href={ "/cases/" (flow.id) "/inputs" } { (flow.caller_count) } }
        }
    }
}

pub(super) fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty()).unwrap_or_else(|| "—".into())
}

/// One on each line, as the form takes them.
pub(super) fn input_lines(inputs: &[Input]) -> String {
    let line = |input: &Input| match &input.default {
        Some(default) => format!("{} = {}", input.name, default.source()),
        None => input.name.clone(),
    };
    inputs.iter().map(line).collect::<Vec<_>>().join("\n")
}

async fn show_inputs(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let frame = Frame::load(&viewer, &id).await?;
    let script = &frame.case.script.0;
    if script.flow.is_none() {
        return Err(Error::NotFound(text!("error-bad-address")));
    }
    let callers = viewer.services.cases.flow_callers(&viewer.caller, &id).await?;
    let values = [("revision", frame.case.revision.to_string()), ("inputs", input_lines(script.inputs()))];
    let form = viewer.form(&format!("{}/inputs", frame.path), values);
    let controls = html! {
        (hidden("revision", form.text("revision")))
        (form.control("inputs", t!(viewer, "flow-inputs")).hint(t!(viewer, "flow-inputs-hint")).area(4))
        div.field {
            strong { (t!(viewer, "flow-outputs")) }
            p { (names(script.outputs().into_iter())) }
            p.hint { (t!(viewer, "flow-outputs-hint")) }
        }
        @if frame.is_editable() { div.actions { button.primary { (t!(viewer, "save")) } } }
    };
    let content = html! {
        div.card.case-settings { div.body { (form.around(controls)) } }
        section.card.case-settings {
            header { h2 { (t!(viewer, "flow-callers")) } p { (t!(viewer, "flow-callers-hint")) } }
            @if callers.is_empty() { p.body.muted { (t!(viewer, "flow-no-callers")) } } @else {
                table { tbody { @for caller in &callers { tr { td {
                    a href={ "/cases/" (caller.id) } { (caller.name) }
                    @if caller.is_flow { " " span.mark.quiet { (t!(viewer, "flow-mark")) } }
                } } } } }
            }
        }
    };
    frame.page(Tab::Inputs, content).await
}

async fn save_inputs(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let old = viewer.services.cases.editable_case(&viewer.caller, &id).await?.script.0;
    let text = form.text("inputs").replace("\r\n", "\n");
    let input = |line: &str| match line.split_once('=') {
        Some((name, default)) => {
            Input { name: name.trim().into(), default: Some(Template::new(default.trim())) }
        }
        None => Input { name: line.trim().into(), default: None },
    };
    // A default may hold spaces or lines that the form cannot.
    let inputs = match text.trim() == input_lines(old.inputs()).trim() {
        true => old.inputs().to_vec(),
        false => text.lines().filter(|line| !line.trim().is_empty()).map(input).collect(),
    };
    let edit = CaseEdit {
        revision: form.number("revision")?,
        flow: Some(Signature { inputs }),
        ..CaseEdit::default()
    };
    match viewer.services.cases.edit_case(&viewer.caller, &id, edit).await {
        Ok(_) => Ok(viewer.done(&format!("/cases/{id}/inputs"), "saved")),
        Err(error) => {
            let error = super::step_edits::for_a_person(&viewer, error, false);
            show_inputs(viewer.refused(form, error), Path(id)).await
        }
    }
}
