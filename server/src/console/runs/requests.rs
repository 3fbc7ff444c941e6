//! The requests of a step, and of the start URL, beside the recording's.

use cuecast_protocol::request::SentRequest;
use cuecast_protocol::{Effects, FailedRequest, RequestOutcome, StepResult};
use maud::{Markup, html};
use url::Url;

use super::report::Sheet;
use crate::console::outcomes;
use crate::runs::StepReport;
use crate::text::t;

pub(super) fn of_step(sheet: Sheet<'_>, step: &StepReport) -> Markup {
    let only_reads = !step.step.action.sends_input();
    let observed = step.result.as_ref().map(|result| result.observed.clone()).unwrap_or_default();
    html! {
        @if let Some(sent) = step.result.as_ref().and_then(|result| result.request.as_ref()) { (of_request_step(sheet, sent)) }
        @if !only_reads && !step.step.disabled { (section(sheet, "outcome-title", [&step.step.effects, &observed])) }
    }
}

fn of_request_step(sheet: Sheet<'_>, sent: &SentRequest) -> Markup {
    let status =
        sent.status.map_or_else(|| t!(sheet, "report-request-unanswered"), |status| status.to_string());
    html! {
        section {
            h4 { (t!(sheet, "report-request")) }
            ul.log {
                li { (sent.method) " " (sent.url) " → " (status) }
                @if !sent.reply.is_empty() { li { (sent.reply) } }
            }
        }
    }
}

pub(super) fn of_opening(sheet: Sheet<'_>) -> Markup {
    let [recorded, observed] = sheet.reading.case().openings();
    html! {
        @if recorded.outcome.is_some() || observed.outcome.is_some() { (section(sheet, "outcome-opening", [&recorded, &observed])) }
    }
}

fn section(sheet: Sheet<'_>, title: &'static str, sides: [&Effects; 2]) -> Markup {
    let [recorded, observed] = sides.map(|effects| effects.outcome.as_deref());
    html! {
        section.requests {
            h4 { (t!(sheet, title)) }
            @if recorded.or(observed).is_some() { (outcomes::table(sheet.language, [recorded, observed])) }
            @if recorded.is_none() { p.hint { (t!(sheet, "outcome-not-learnt")) } }
        }
    }
}

/// The failed requests that the step's tables do not show, such as those during an assertion.
pub(super) fn unlisted(result: &StepResult) -> impl Iterator<Item = &FailedRequest> {
    let outcomes = || result.observed.outcome.iter().chain(&result.opening.outcome);
    let listed = move || outcomes().flat_map(|outcome| &outcome.requests).filter(|it| it.problem.is_some());
    result.failed_requests.iter().filter(move |failed| !listed().any(|request| is_of(request, failed)))
}

fn is_of(request: &RequestOutcome, failed: &FailedRequest) -> bool {
    let Ok(url) = Url::parse(&failed.url) else { return false };
    let (patterns, segments) = (request.path.split('/'), url.path().split('/'));
    request.method == failed.method
        && patterns.clone().count() == segments.clone().count()
        && patterns.zip(segments).all(|(pattern, segment)| pattern == "*" || pattern == segment)
}
