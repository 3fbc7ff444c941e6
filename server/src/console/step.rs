//! One step of a report, with its evidence.

use cuecast_protocol::Language::English;
use cuecast_protocol::{Repair, StepResult, Template};
use maud::{Markup, html};

use super::ui::{self, duration, status_icon};
use crate::ids::JobId;
use crate::jobs::Status;
use crate::runs::StepReport;

/// Shows a run's pictures under the same signature as its page.
pub(super) struct Pictures<'a> {
    pub run: &'a JobId,
    pub pass: &'a str,
}

impl Pictures<'_> {
    pub fn of(&self, number: u32, result: &StepResult) -> Markup {
        let Some(picture) = &result.picture else { return html! {} };
        let source =
            format!("/reports/{}/pictures/{}?pass={}", self.run, ui::segment(picture.id.as_str()), self.pass);
        ui::picture(picture, &source, &format!("The page at step {number}"))
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn row(step: &StepReport, pictures: &Pictures<'_>) -> Markup {
    let Some(result) = step.result.as_ref().filter(|_| !step.skipped()) else {
        return html! {
            li { div.line.muted { (status_icon(English, None)) span.number { (step.number) } span.sentence { (step.sentence) } } }
        };
    };
    let status = if step.passed() { Status::Passed } else { Status::Failed };
    html! {
        li {
            details open[!result.repairs.is_empty()] {
                summary.line {
                    (status_icon(English, Some(status)))
                    span.number { (step.number) }
                    span.sentence { (step.sentence) (marks(result)) }
                    span.time { (duration(English, result.duration_ms.into())) }
                    span.thumb { (pictures.of(step.number, result)) }
                }
                div.detail {
                    div {
                        @if let Some(failure) = &result.failure { p.message { (failure.message) } }
                        @for each in &result.repairs { (repair(each)) }
                        (evidence(result))
                    }
                    (pictures.of(step.number, result))
                }
            }
        }
    }
}

fn marks(result: &StepResult) -> Markup {
    html! {
        @if !result.repairs.is_empty() { " " span.mark.active { "Healed" } }
        @for (count, noun) in [(result.console_errors.len(), "console error"), (result.failed_requests.len(), "failed request")] {
            @if count > 0 { " " span.mark.warn { (counted(count, noun)) } }
        }
    }
}

fn repair(repair: &Repair) -> Markup {
    // A locator's text is template source, which shows a secret as a mask.
    let [old, new] = [&repair.old, &repair.new].map(|locator| Template::new(locator.to_string()));
    html! {
        h3 { "Healed" }
        dl.pair { dt { "Recorded" } dd.quiet { (old) } dt { "Used" } dd.active { (new) } }
        p.muted { (repair.reason) }
    }
}

pub(super) fn evidence(result: &StepResult) -> Markup {
    let requests =
        result.failed_requests.iter().map(|it| format!("{} {} → {}", it.method, it.url, it.problem));
    html! {
        (lines("Wait log", &result.log))
        (lines("Console errors", &result.console_errors))
        (lines("Failed requests", &requests.collect::<Vec<_>>()))
        @if !result.url.is_empty() { h3 { "Page" } p { code { (result.url) } } }
    }
}

fn lines(title: &str, lines: &[String]) -> Markup {
    html! {
        @if !lines.is_empty() {
            h3 { (title) }
            ul.log { @for line in lines { li { (line) } } }
        }
    }
}
