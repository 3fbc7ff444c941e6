//! Calls among a case's steps: choosing a flow, making one of some steps, and inlining one.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, CaseId, Step};
use maud::{Markup, html};

use super::flows::names;
use super::hidden;
use super::step_edits::for_a_person;
use super::steps::{self, Panel, StepsPage};

use crate::cases::flows::{Extraction, FlowSummary, called};
use crate::console::{Form, Viewer, ui};
use crate::text::t;
use crate::{Error, Result};

const MAX_OPTION_CHARS: usize = 60;

/// What a call gives and takes.
pub(super) fn particulars(step: &Step) -> Vec<String> {
    let Action::Call { with, captures, .. } = &step.action else { return Vec::new() };
    let inputs = with.iter().map(|(name, value)| format!("{name} = {value}"));
    let outputs =
        captures.iter().map(|(variable, output)| format!("{output} → {}", Reference::Variable(variable)));
    inputs.chain(outputs).collect()
}

/// The step form's choice of flow. `step-form.js` shows the chosen one's note, and offers its lines.
pub(super) fn chooser(page: &StepsPage<'_>, form: &Form) -> Markup {
    let flows: Vec<_> = page.flows.iter().filter(|flow| flow.id != page.frame.case.id).collect();
    let options = flows.iter().map(|flow| (flow.id.to_string(), flow.name.clone()));
    let none = t!(form, if flows.is_empty() { "flows-empty" } else { "flow-choose" });
    html! {
        (form.control("value", t!(form, "step-value-flow")).select([(String::new(), none)].into_iter().chain(options)))
        @for flow in &flows { (note(form, flow)) }
    }
}

fn note(form: &Form, flow: &FlowSummary) -> Markup {
    let required = flow.inputs.iter().filter(|input| input.default.is_none());
    let with: String = required.map(|input| format!("{} = \n", input.name)).collect();
    let captures: String = flow.outputs.iter().map(|name| format!("{name} = {name}\n")).collect();
    let inputs = flow.inputs.iter().map(|input| match &input.default {
        Some(default) => format!("{} = {default}", input.name),
        None => input.name.clone(),
    });
    let inputs: Vec<_> = inputs.collect();
    html! {
        p.hint hidden data-flow=(flow.id) data-with=(with) data-captures=(captures) {
            (t!(form, "flow-signature", inputs = names(inputs.iter().map(String::as_str)), outputs = names(flow.outputs.iter().map(String::as_str))))
            " " a href={ "/cases/" (flow.id) } { (t!(form, "flow-open")) }
        }
    }
}

pub(super) fn menu_items(page: &StepsPage<'_>, number: usize, step: &Step) -> Markup {
    let viewer = page.frame.viewer;
    html! {
        button type="button" data-opens="make-flow" data-first-step=(number) { (t!(viewer, "flow-make-from-here")) }
        @if let Some(flow) = called(step) {
            a href={ "/cases/" (ui::segment(flow.as_str())) } { (t!(viewer, "flow-open")) }
            button form="step-actions" formaction={ (page.frame.path) "/steps/" (number) "/inline" } { (t!(viewer, "flow-inline")) }
        }
    }
}

pub(super) fn extraction_dialog(page: &StepsPage<'_>) -> Markup {
    let (viewer, steps) = (page.frame.viewer, &page.script.steps);
    let values = [("first_step", "1".to_owned()), ("last_step", steps.len().to_string())];
    let form = viewer.form(&format!("{}/flows", page.frame.path), values);
    let option = |(number, step): (usize, &Step)| {
        let sentence: String = page.frame.sentence(step).chars().take(MAX_OPTION_CHARS).collect();
        (number.to_string(), format!("{number}. {sentence}"))
    };
    let options: Vec<_> = (1..).zip(steps).map(option).collect();
    let controls = html! {
        (hidden("revision", page.revision))
        (form.control("name", t!(viewer, "name")).required())
        (form.control("first_step", t!(viewer, "flow-first-step")).select(options.clone()))
        (form.control("last_step", t!(viewer, "flow-last-step")).hint(t!(viewer, "flow-make-hint")).select(options))
    };
    let title = t!(viewer, "flow-make");
    ui::dialog("make-flow", &title, &form, controls, &title)
}

pub(super) async fn extract(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    viewer.services.cases.editable_case(&viewer.caller, &id).await?;
    let [revision, first_step, last_step] =
        ["revision", "first_step", "last_step"].map(|name| form.number::<u32>(name));
    let (revision, first_step) = (revision?, first_step?);
    let wish = Extraction { revision, name: form.text("name").to_owned(), first_step, last_step: last_step? };
    match viewer.services.cases.extract_flow(&viewer.caller, &id, wish).await {
        Ok(_) => Ok(viewer
            .done(&format!("/cases/{id}?step={first_step}&list=true#step-{first_step}"), "flow-was-made")),
        Err(error) => refuse(viewer, form, error, &id, first_step as usize).await,
    }
}

pub(super) async fn inline(
    viewer: Viewer,
    Path((id, number)): Path<(CaseId, usize)>,
    form: Form,
) -> Result<Response> {
    match viewer.services.cases.inline_flow(&viewer.caller, &id, number, form.number("revision")?).await {
        Ok(_) => {
            Ok(viewer.done(&format!("/cases/{id}?step={number}&list=true#step-{number}"), "flow-was-inlined"))
        }
        Err(error) => refuse(viewer, form, error, &id, number).await,
    }
}

async fn refuse(viewer: Viewer, form: Form, error: Error, id: &CaseId, step: usize) -> Result<Response> {
    let error = for_a_person(&viewer, error, false);
    steps::draw(&viewer.refused(form, error), id, None, Panel::Beside(step)).await
}
