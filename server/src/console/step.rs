//! One step of a report, with its evidence.

use cuecast_protocol::{Repair, StepResult, Template};
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::format::{counted, duration, status_icon};
use crate::ids::JobId;
use crate::jobs::Status;
use crate::runs::StepReport;

/// Shows a run's pictures under the same signature as its page.
pub(super) struct Pictures<'a> {
    pub run: &'a JobId,
    pub pass: &'a str,
}

impl Pictures<'_> {
    /// The target's box is SVG because its place is then an attribute, and the policy forbids inline styles.
    pub fn of(&self, number: u32, result: &StepResult) -> Markup {
        let Some(picture) = &result.picture else { return html! {} };
        let id = utf8_percent_encode(picture.id.as_str(), NON_ALPHANUMERIC);
        let source = format!("/reports/{}/pictures/{id}?pass={}", self.run, self.pass);
        html! {
            span.shot {
                img src=(source) alt={ "The page at step " (number) } width=(picture.width) height=(picture.height) loading="lazy";
                @if let Some(target) = picture.target {
                    svg viewBox={ "0 0 " (picture.width) " " (picture.height) } preserveAspectRatio="none" aria-hidden="true" {
                        rect x=(target.x) y=(target.y) width=(target.width) height=(target.height) rx="4" {}
                    }
                }
            }
        }
    }
}

pub(super) fn row(step: &StepReport, pictures: &Pictures<'_>) -> Markup {
    let Some(result) = &step.result else {
        return html! {
            li { div.line.muted { (status_icon(None)) span.number { (step.number) } span.sentence { (step.sentence) } } }
        };
    };
    let status = if step.passed() { Status::Passed } else { Status::Failed };
    html! {
        li {
            details open[!result.repairs.is_empty()] {
                summary.line {
                    (status_icon(Some(status)))
                    span.number { (step.number) }
                    span.sentence { (step.sentence) (marks(result)) }
                    span.time { (duration(result.duration_ms.into())) }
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
