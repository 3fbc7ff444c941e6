//! A case's steps, each beside its screenshot, with a panel for the one that is chosen.

use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::date::Date;
use cuecast_protocol::{Action, CaseId, ScreenshotId, Section, Step};
use maud::{Markup, html};
use serde::Deserialize;

use super::changes::particulars;
use super::frame::{Frame, Tab};
use super::varying;
use super::{calls, hidden, imported, step_form};
use crate::Result;
use crate::cases::Script;
use crate::cases::flows::{FlowSummary, called};
use crate::console::form::Params;
use crate::console::ui::{self, Icon};
use crate::console::{Viewer, record};
use crate::text::{Reads, t};

#[derive(Deserialize)]
pub(super) struct Chosen {
    step: Option<usize>,
    /// Keeps a narrow screen on the list.
    #[serde(default)]
    list: bool,
}

#[derive(Deserialize)]
pub(super) struct Addition {
    /// The number of the step that it follows.
    after: usize,
    #[serde(default)]
    assertion: bool,
}

/// The numbers count from 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Panel {
    /// Shown only where there is room beside the list.
    Beside(usize),
    Step(usize),
    New {
        after: usize,
        assertion: bool,
    },
}

impl Panel {
    pub fn is_asked(self) -> bool {
        !matches!(self, Self::Beside(_))
    }
}

pub(super) struct StepsPage<'a> {
    pub frame: Frame<'a>,
    /// The latest, or the one that a refused form was opened on.
    pub revision: u32,
    pub script: Script,
    /// Of the chosen step, if it types or picks a day.
    pub recorded_on: Option<Date>,
    /// Those that can be called, if the panel may need them.
    pub flows: Vec<FlowSummary>,
    panel: Panel,
}

pub(super) async fn show(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    Params(chosen): Params<Chosen>,
) -> Result<Response> {
    let panel = match chosen.step {
        Some(number) if !chosen.list => Panel::Step(number),
        number => Panel::Beside(number.unwrap_or(1)),
    };
    draw(&viewer, &id, None, panel).await
}

pub(super) async fn show_new(
    viewer: Viewer,
    Path(id): Path<CaseId>,
    Params(Addition { after, assertion }): Params<Addition>,
) -> Result<Response> {
    draw(&viewer, &id, None, Panel::New { after, assertion }).await
}

pub(super) async fn screenshot(
    viewer: Viewer,
    Path((case, id)): Path<(CaseId, ScreenshotId)>,
) -> Result<Response> {
    let jpeg = viewer.services.cases.recorded_screenshot(&viewer.caller, &case, &id).await?;
    Ok(([(CONTENT_TYPE, "image/jpeg")], jpeg).into_response())
}

pub(super) async fn draw_latest(viewer: &Viewer, id: &CaseId) -> Result<Response> {
    draw(viewer, id, None, Panel::Beside(1)).await
}

pub(super) async fn draw(
    viewer: &Viewer,
    id: &CaseId,
    revision: Option<u32>,
    panel: Panel,
) -> Result<Response> {
    let frame = Frame::load(viewer, id).await?;
    let script = match revision {
        Some(revision) => viewer.services.cases.revision(&viewer.caller, id, revision).await?.script.0,
        None => frame.case.script.0.clone(),
    };
    let panel = match panel {
        Panel::Step(number) => Panel::Step(number.clamp(1, script.steps.len())),
        Panel::New { after, assertion } => Panel::New { after: after.min(script.steps.len()), assertion },
        Panel::Beside(number) => Panel::Beside(number.clamp(1, script.steps.len())),
    };
    let recorded_on = match panel {
        Panel::Step(number) | Panel::Beside(number) => {
            varying::recording_day(&frame, &script.steps[number - 1]).await?
        }
        Panel::New { .. } => None,
    };
    let may_call = match panel {
        Panel::Step(number) | Panel::Beside(number) => called(&script.steps[number - 1]).is_some(),
        Panel::New { assertion, .. } => !assertion,
    };
    let flows =
        if may_call { viewer.services.cases.callable_flows(&frame.project.id).await? } else { Vec::new() };
    let page = StepsPage {
        recorded_on,
        flows,
        revision: revision.unwrap_or(frame.case.revision),
        frame,
        script,
        panel,
    };
    let content = html! {
        (page.refusal_of_a_button())
        (imported::blockers(&page))
        div.step-editor.asked[panel.is_asked()] data-revision=(page.revision) {
            (page.list())
            section.card #step-panel aria-label=(t!(viewer, "step-panel")) {
                @match panel {
                    Panel::New { after, assertion } => (step_form::adding(&page, after, assertion)),
                    Panel::Step(number) | Panel::Beside(number) => (step_form::editing(&page, number)),
                }
            }
        }
        @if page.frame.is_editable() { (calls::extraction_dialog(&page)) }
        (ui::script("case-steps.js"))
    };
    page.frame.page(Tab::Steps, content).await
}

impl StepsPage<'_> {
    pub fn screenshot(&self, step: &Step, description: &str) -> Option<Markup> {
        let screenshot = step.screenshot.as_ref()?;
        Some(ui::screenshot(screenshot, &self.screenshot_address(&screenshot.id), description))
    }

    pub fn screenshot_address(&self, id: &ScreenshotId) -> String {
        format!("{}/pictures/{}", self.frame.path, ui::segment(id.as_str()))
    }

    /// A menu's button has no form on the page to show it in.
    fn refusal_of_a_button(&self) -> Markup {
        let viewer = self.frame.viewer;
        let path = viewer.uri.path();
        let is_button = ["/switch", "/delete", "/restore", "/inline"].iter().any(|end| path.ends_with(end))
            || (path.ends_with("/move") && path.contains("/steps/"));
        html! { @if is_button { (viewer.blank_form(path).alert()) } }
    }

    fn list(&self) -> Markup {
        // The buttons add a step after the last that is not clean-up.
        let (viewer, count) = (self.frame.viewer, Section::cleanup_start(&self.script.steps));
        html! {
            div.stack.step-list {
                div.card {
                    (self.start())
                    (self.place_of_new(0))
                    ol { @for (number, step) in (1..).zip(&self.script.steps) { (self.row(number, step)) } }
                }
                @if self.frame.is_editable() {
                    form #step-actions method="post" hidden { (hidden("revision", self.revision)) button name="to" {} }
                    div.actions {
                        a.button href=(self.address_of_new(count, true)) { (Icon::CHECK) (t!(viewer, "step-add-assertion")) }
                        a.button href=(self.address_of_new(count, false)) { (Icon::PLUS) (t!(viewer, "step-add-action")) }
                        button type="button" data-opens="make-flow" { (Icon::FLOWS) (t!(viewer, "flow-make")) }
                    }
                    p.hint.wide { (t!(viewer, "step-keys-hint")) }
                }
            }
        }
    }

    fn start(&self) -> Markup {
        let (frame, script) = (&self.frame, &self.script);
        if script.flow.is_some() {
            return html! { p.step-start { (t!(frame.viewer, "flow-starts")) } };
        }
        let environment =
            frame.environments.iter().find(|it| Some(&it.id) == frame.case.environment_id.as_ref());
        let moved = environment.and_then(|it| it.base_url.as_ref()).filter(|_| !frame.case.keeps_base_url);
        let base =
            if script.start_url.starts_with('/') { moved.unwrap_or(&script.base_url).as_str() } else { "" };
        html! {
            p.step-start {
                span { (t!(frame.viewer, "case-starts-at")) " " code { (base) (script.start_url) } }
                @if let Some(environment) = environment { span.mark.quiet { (environment.name) } }
            }
        }
    }

    fn row(&self, number: usize, step: &Step) -> Markup {
        let (viewer, is_editable) = (self.frame.viewer, self.frame.is_editable());
        let is_current = [Panel::Step(number), Panel::Beside(number)].contains(&self.panel);
        let previous = self.script.steps[..number - 1].last().map(|step| step.section);
        let heading = ui::section_heading(viewer.language(), previous, step.section);
        // The heading above says it.
        let unsectioned = Step { section: Section::Main, ..step.clone() };
        let is_check = matches!(step.action, Action::Assert { .. });
        html! {
            li data-number=(number) data-moves=[is_editable.then(|| format!("{}/steps/{number}/move", self.frame.path))] {
                @if let Some(heading) = heading { p.section-heading { (heading) } }
                div.step-row.off[step.disabled] {
                    a id={ "step-" (number) } href={ (self.frame.path) "?step=" (number) "#step-" (number) }
                        aria-current=[is_current.then_some("step")] {
                        span.step-index.checks[is_check] { (number) }
                        span.step-words {
                            span { (self.frame.sentence(step)) }
                            @for particular in particulars(viewer.language(), &unsectioned) { " " span.mark.quiet { (particular) } }
                        }
                        span.step-thumb { @if let Some(screenshot) = self.screenshot(step, "") { (screenshot) } }
                    }
                    @if is_editable { (ui::menu(&t!(viewer, "step-menu", number = number), self.menu(number, step))) }
                }
                (self.place_of_new(number))
            }
        }
    }

    fn menu(&self, number: usize, step: &Step) -> Markup {
        let viewer = self.frame.viewer;
        let action = |verb| format!("{}/steps/{number}/{verb}", self.frame.path);
        html! {
            a href=(self.address_of_new(number, true)) { (t!(viewer, "step-add-assertion-after")) }
            a href=(self.address_of_new(number, false)) { (t!(viewer, "step-add-action-after")) }
            a href=(self.address_of_new(number - 1, false)) { (t!(viewer, "step-add-action-before")) }
            hr;
            a href=(record::rerecord_address(&self.frame.case.id, number + 1, false)) { (t!(viewer, "rerecord-title-continue")) }
            @if !step.action.clone().targets_mut().is_empty() {
                a href=(record::rerecord_address(&self.frame.case.id, number, true)) { (t!(viewer, "rerecord-title-retarget")) }
            }
            @if matches!(step.action, Action::Click { .. }) {
                a href={ "/projects/" (self.frame.project.id) "/interruptions?case=" (self.frame.case.id) "&step=" (number) } {
                    (t!(viewer, "step-make-interruption"))
                }
            }
            (calls::menu_items(self, number, step))
            hr;
            @if number > 1 { button form="step-actions" formaction=(action("move")) name="to" value=(number - 1) { (t!(viewer, "move-up")) } }
            @if number < self.script.steps.len() {
                button form="step-actions" formaction=(action("move")) name="to" value=(number + 1) { (t!(viewer, "move-down")) }
            }
            button form="step-actions" formaction=(action("switch")) { (t!(viewer, if step.disabled { "step-enable" } else { "step-disable" })) }
            button.danger form="step-actions" formaction=(action("delete")) data-confirm=(t!(viewer, "step-delete-question", number = number)) {
                (t!(viewer, "delete"))
            }
        }
    }

    fn address_of_new(&self, after: usize, assertion: bool) -> String {
        format!("{}/steps?after={after}&assertion={assertion}#new-step", self.frame.path)
    }

    fn place_of_new(&self, number: usize) -> Markup {
        let is_here = matches!(self.panel, Panel::New { after, .. } if after == number);
        html! { @if is_here { p #new-step { (Icon::PLUS) (t!(self.frame.viewer, "step-goes-here")) } } }
    }
}
