//! The report page: the verdict, a plan's cases, and one case's steps, open at the one that matters most.

use std::collections::HashMap;

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use cuecast_protocol::{Language, ScreenshotId};
use maud::{Markup, html};
use serde::Deserialize;

use super::access::Access;
use super::{cases, run_button, steps, summary, warnings, watched};
use crate::cases::repairs::RepairState;
use crate::cases::subject::Subject;
use crate::console::form::Params;
use crate::console::ui::{self, Icon};
use crate::console::{Section, Viewer, assets, live};
use crate::db::wakeups::Topic;
use crate::runs::{Reading, StepReport};
use crate::services::Services;
use crate::status::Status;
use crate::tasks::TaskRow;
use crate::text::{Reads, t, text};
use crate::{Error, Result};

const DOWNLOAD: Icon = Icon("M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10");

/// What every part of a report is drawn from.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub language: Language,
    pub reading: &'a Reading,
    pub medium: Medium<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Medium<'a> {
    Page(&'a Access),
    /// With the screenshots that there is room for, as `data:` URLs.
    File(&'a HashMap<ScreenshotId, String>),
}

#[derive(Deserialize)]
pub(super) struct Place {
    case: Option<u32>,
    step: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Named {
    screenshot: ScreenshotId,
}

impl Sheet<'_> {
    pub fn task(&self) -> &TaskRow {
        &self.reading.report.task
    }

    /// Whether the reader can change things, and follow links into the console.
    pub fn is_for_member(&self) -> bool {
        matches!(self.medium, Medium::Page(access) if access.is_member())
    }

    /// A member's or a token's name. A shared page and a file go to people who are not to learn members' addresses.
    pub fn person(&self, name: &str) -> String {
        if self.is_for_member() { name.to_owned() } else { t!(self.language, "report-a-member") }
    }

    pub fn screenshot_source(&self, id: &ScreenshotId) -> Option<String> {
        match self.medium {
            Medium::Page(access) => {
                Some(access.address(&format!("/pictures/{}", ui::segment(id.as_str())), &[]))
            }
            Medium::File(screenshots) => screenshots.get(id).cloned(),
        }
    }

    pub fn link(&self, case: u32, step: Option<u32>) -> String {
        match self.medium {
            Medium::Page(access) => {
                let step = step.map(|number| number.to_string()).unwrap_or_default();
                access.address("", &[("case", &case.to_string()), ("step", &step)])
            }
            Medium::File(_) => format!("#case-{case}"),
        }
    }

    pub fn title(&self) -> String {
        format!("{} · {}", ui::status_name(self.language, Some(self.task().status)), self.task().name)
    }

    /// The one asked for, or else the failure, the latest of a run under way, a repair, or the first.
    fn chosen_step(&self, number: Option<u32>) -> Result<&StepReport> {
        let (reading, steps) = (self.reading, &self.reading.case().steps);
        let is_running = reading.report.status_of(reading.case()) == Some(Status::Running);
        let latest = steps.iter().rfind(|step| is_running && step.result.is_some());
        let repair =
            reading.sightings.iter().min_by_key(|it| (it.item.state != RepairState::Waiting, it.step));
        let telling = reading.cause().and_then(|cause| cause.step).or(latest).map(|step| step.number);
        let number = number.or(telling).or(repair.map(|it| it.step + 1)).unwrap_or(1);
        let step = steps.iter().find(|step| step.number == number);
        step.ok_or_else(|| Error::NotFound(text!("error-bad-address")))
    }
}

impl Reads for Sheet<'_> {
    fn language(&self) -> Language {
        self.language
    }
}

/// The version, and whether it can still change.
async fn version(services: &Services, task: &TaskRow) -> Result<(u64, bool)> {
    let results = services.runs.results_so_far(task).await?;
    Ok((live::version((task.status.to_string(), results)), results.is_some()))
}

pub(super) async fn page(access: Access, Params(place): Params<Place>) -> Result<Response> {
    let (services, (task, viewer)) = (&access.visitor.services, access.open().await?);
    let (version, is_live) = version(services, &task).await?;
    let reading = &services.runs.reading(task, place.case).await?;
    let sheet = Sheet { language: access.language(), reading, medium: Medium::Page(&access) };
    let report = html! {
        (heading(sheet, &access))
        (summary::facts(sheet))
        (summary::ending(sheet))
        (watched::warning(sheet))
        (watched::table(sheet))
        (cases::table(sheet))
        (warnings::of_run(sheet))
        (steps::explorer(sheet, &access, sheet.chosen_step(place.step)?))
    };
    let events = is_live.then(|| access.address("/events", &[]));
    let content = html! { (live::region(events.as_deref(), version, report)) (ui::script("report.js")) };
    let Some(viewer) = viewer else {
        return Ok(access
            .visitor
            .document(&sheet.title(), html! { (link_bar(sheet, &access)) main { (content) } }));
    };
    let content = html! { (content) (share_dialog(sheet, &viewer)?) };
    viewer.page(Some(&sheet.task().project_id), Section::History, &sheet.title(), content).await
}

/// What `report.js` puts in place of the open step.
pub(super) async fn step_alone(access: Access, Params(place): Params<Place>) -> Result<Markup> {
    let reading = &access.visitor.services.runs.reading(access.open().await?.0, place.case).await?;
    let sheet = Sheet { language: access.language(), reading, medium: Medium::Page(&access) };
    Ok(steps::open_step(sheet, sheet.chosen_step(place.step)?))
}

pub(super) async fn events(access: Access) -> Result<Response> {
    let (visitor, (task, _)) = (access.visitor.clone(), access.open().await?);
    let cases = visitor.services.runs.progress_of(&task).await?.cases_total;
    Ok(live::events(&visitor, Topic::Task(task.id), cases, move || {
        let access = access.clone();
        async move { Ok(version(&access.visitor.services, &access.open().await?.0).await?.0) }
    }))
}

pub(super) async fn screenshot(access: Access, Path(Named { screenshot }): Path<Named>) -> Result<Response> {
    let jpeg = access.visitor.services.runs.report_screenshot(&access.open().await?.0, &screenshot).await?;
    Ok(([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, no-cache")], jpeg).into_response())
}

fn heading(sheet: Sheet<'_>, access: &Access) -> Markup {
    let task = sheet.task();
    let download = html! { a.button href=(access.address("/download", &[])) download { (DOWNLOAD) (t!(sheet, "report-download")) } };
    if !sheet.is_for_member() {
        return ui::heading(&[], &task.name, download);
    }
    let (history, case) = (format!("/projects/{}/runs", task.project_id), &sheet.reading.case().case_id);
    let more = html! {
        button type="button" data-opens="share" { (t!(sheet, "report-share")) }
        a href=(ui::address(&history, [("case", case.as_str())])) { (t!(sheet, "report-runs-of-case")) }
        @if let Some(Subject::Plan(plan)) = task.options.0.asked.as_ref().map(|asked| &asked.subject) {
            a href=(ui::address(&history, [("plan", plan.as_str())])) { (t!(sheet, "report-runs-of-plan")) }
            a href={ "/plans/" (plan) } { (t!(sheet, "report-open-plan")) }
        }
    };
    let actions = html! { (run_button(sheet.language, task, "")) (download) (ui::menu(&t!(sheet, "report-more"), more)) };
    ui::heading(&[(history, t!(sheet, "nav-history"))], &task.name, actions)
}

fn share_dialog(sheet: Sheet<'_>, viewer: &Viewer) -> Result<Markup> {
    let url = viewer.services.runs.report_links(&viewer.caller, sheet.task())?.url;
    let withdraw = format!("/runs/{}/links/withdraw", sheet.task().id);
    Ok(html! {
        dialog #share aria-labelledby="share-title" {
            h2 #share-title { (t!(sheet, "report-share")) }
            div.stack {
                p { (t!(sheet, "report-share-advice")) }
                (ui::copyable(sheet.language, &url))
                div.actions.end {
                    (ui::post_button(&withdraw, "danger", html! { (t!(sheet, "report-withdraw-links")) }, None))
                    button type="button" data-closes { (t!(sheet, "report-share-close")) }
                }
            }
        }
    })
}

/// In place of the navigation, for someone who came by a link.
fn link_bar(sheet: Sheet<'_>, access: &Access) -> Markup {
    html! {
        header.report-bar {
            img src=(assets::url("icon.svg")) alt="" width="20" height="20";
            strong { "CueCast" }
            span.mark.quiet { (t!(sheet, "report-read-only")) }
            a href={ (access.visitor.console) "runs/" (sheet.task().id) } { (t!(sheet, "report-open-in-console")) }
        }
    }
}
