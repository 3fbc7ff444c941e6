//! The evidence about one step.

use cuecast_protocol::{Failure, FailureKind, Screenshot, StepResult};
use maud::{Markup, html};

use super::report::{Medium, Sheet};
use super::summary::headline;
use super::{accepting, calls, diagnostics, file, repairs, requests, warnings};
use crate::console::ui;
use crate::runs::StepReport;
use crate::status::Status;
use crate::text::{lang_of, t};

pub(super) fn evidence(sheet: Sheet<'_>, step: &StepReport, status: Option<Status>) -> Markup {
    let result = step.result.as_ref().filter(|_| !step.step.disabled);
    let failed = result.and_then(|result| result.failure.as_ref());
    // The requests are then what explains the failure, so they come before the screenshots.
    let is_regression = failed.is_some_and(|failed| failed.kind == FailureKind::Regression);
    html! {
        (calls::place(sheet, step))
        @if let Some(failed) = failed { (failure(sheet, failed)) }
        @if let Some(kept) = result.and_then(|result| result.file.as_ref()) { (file::of_step(sheet, kept)) }
        @if let Some(reason) = result.and_then(|it| it.skip_reason.as_ref()) { p.callout.quiet { (reason.say(sheet.language)) } }
        @if result.is_none() { p.callout.(ui::tone(status)) { (t!(sheet, why_no_result(sheet, step, status))) } }
        @if let Some(number) = failed_before(sheet, step) { p.callout.quiet { (t!(sheet, "report-step-after-failure", step = sheet.reading.case().steps[number as usize - 1].label())) } }
        @if let Some(result) = result { (warnings::of_step(sheet, &result.warnings)) }
        @for (index, repair) in (0..).zip(result.iter().flat_map(|result| &result.repairs)) {
            @let filed = sheet.reading.sightings.iter().find(|it| (it.step + 1, it.repair) == (step.number, index));
            (repairs::in_report(sheet, repair, filed.map(|it| &it.item)))
        }
        @if is_regression { (requests::of_step(sheet, step)) }
        div.screenshots {
            (figure(sheet, "report-recorded", step.step.screenshot.as_ref(), false))
            (figure(sheet, "report-replayed", result.and_then(|it| it.screenshot.as_ref()), sheet.task().pictures_expired))
        }
        @if let Some(failed) = failed { (candidates(sheet, failed)) }
        @if !is_regression { (requests::of_step(sheet, step)) }
        @if step.number == 1 && !has_opening_failed(sheet) { (requests::of_opening(sheet)) }
        @if let Some(result) = result { (logs(sheet, result)) }
    }
}

/// The number of an earlier step that failed only after this one had been reported.
fn failed_before(sheet: Sheet<'_>, step: &StepReport) -> Option<u32> {
    let cause = sheet.reading.cause().filter(|cause| cause.failure.kind == FailureKind::Regression)?;
    Some(cause.step?.number).filter(|&number| {
        number < step.number && step.result.is_some() && !step.skipped() && !step.is_cleanup()
    })
}

/// The start URL's requests are then shown with the failure, above the steps.
pub(super) fn has_opening_failed(sheet: Sheet<'_>) -> bool {
    sheet.reading.cause().is_some_and(|cause| cause.failure.opening.is_some())
}

fn why_no_result(sheet: Sheet<'_>, step: &StepReport, status: Option<Status>) -> &'static str {
    match status {
        Some(Status::Running) => "report-step-under-way",
        _ if step.step.disabled => "report-step-disabled",
        Some(_) => "report-step-unknown",
        None if !sheet.task().status.is_final() => "report-step-ahead",
        None if step.is_cleanup() && sheet.reading.report.is_cleaning_up => "report-step-ahead",
        None if step.is_cleanup() && sheet.reading.report.cleanup_of(sheet.reading.case()).is_some() => {
            "report-step-unknown"
        }
        None if sheet.reading.report.is_unreported(sheet.reading.case()) => "report-step-unknown",
        None => "report-step-not-reached",
    }
}

pub(super) fn failure(sheet: Sheet<'_>, failure: &Failure) -> Markup {
    let [expected, actual] =
        [&failure.expected, &failure.actual].map(|text| text.as_ref().map(|text| text.say(sheet.language)));
    let (expected, actual) = (expected.as_deref(), actual.as_deref());
    html! {
        div.callout.failure.(ui::tone(Some(Status::after(failure.kind)))) {
            strong { (headline(sheet.language, failure)) }
            p lang=[lang_of(&failure.message)] { (failure.message.say(sheet.language)) }
            @if failure.kind == FailureKind::RepairRejected && sheet.is_for_member() {
                a href={ "/projects/" (sheet.task().project_id) "/review?state=rejected" } { (t!(sheet, "report-see-rejected")) }
            }
            (accepting::of_failure(sheet, failure))
        }
        @if expected.is_some() || actual.is_some() {
            dl.pair {
                @if let Some(text) = expected { dt { (t!(sheet, "report-expected")) } dd.good { (compared(sheet, text, actual)) } }
                @if let Some(text) = actual { dt { (t!(sheet, "report-actual")) } dd.bad { (compared(sheet, text, expected)) } }
            }
        }
        (diagnostics::of_failure(sheet, failure))
    }
}

fn compared(sheet: Sheet<'_>, text: &str, other: Option<&str>) -> Markup {
    match other.and_then(|other| difference(text, other)) {
        _ if text.is_empty() => html! { i.muted { (t!(sheet, "report-empty-text")) } },
        Some([before, own, after]) => html! { (before) @if !own.is_empty() { mark { (own) } } (after) },
        None => html! { (text) },
    }
}

/// `text` around the stretch in which it differs from `other`, if the two have enough in common for that to help.
fn difference<'a>(text: &'a str, other: &str) -> Option<[&'a str; 3]> {
    fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
        one.zip(other).take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
    }
    let head = shared(text.chars(), other.chars());
    let tail = shared(text[head..].chars().rev(), other[head..].chars().rev());
    // A number or a word is marked whole.
    let in_word = |letter: char| letter.is_ascii_alphanumeric();
    let before = text[..head].trim_end_matches(in_word);
    let after = text[text.len() - tail..].trim_start_matches(in_word);
    let own = &text[before.len()..text.len() - after.len()];
    (text != other && 3 * (head + tail) >= text.len().min(other.len())).then_some([before, own, after])
}

fn figure(sheet: Sheet<'_>, key: &'static str, screenshot: Option<&Screenshot>, has_expired: bool) -> Markup {
    let shown =
        screenshot.and_then(|screenshot| Some((screenshot, sheet.screenshot_source(&screenshot.id)?)));
    let description = t!(sheet, "report-screenshot", which = t!(sheet, key));
    html! {
        figure {
            figcaption { (t!(sheet, key)) }
            @match (shown, sheet.medium) {
                _ if has_expired && screenshot.is_some() => p.no-screenshot { (t!(sheet, "screenshot-expired")) },
                (Some((screenshot, source)), Medium::Page(_)) => {
                    a href=(source) target="_blank" { (ui::screenshot(screenshot, &source, &description)) }
                },
                (Some((screenshot, source)), Medium::File(_)) => (ui::screenshot(screenshot, &source, &description)),
                (None, _) if screenshot.is_some() => p.no-screenshot { (t!(sheet, "report-screenshot-left-out")) },
                (None, _) => p.no-screenshot { (t!(sheet, "report-no-screenshot")) },
            }
        }
    }
}

fn candidates(sheet: Sheet<'_>, failure: &Failure) -> Markup {
    html! {
        @if !failure.candidates.is_empty() {
            section {
                h4 { (t!(sheet, "report-candidates")) }
                ol.candidates {
                    @for candidate in &failure.candidates {
                        li {
                            (candidate.description.say(sheet.language))
                            @if let Some(why) = &candidate.rejected { span.muted { " — " (why.say(sheet.language)) } }
                        }
                    }
                }
            }
        }
    }
}

fn logs(sheet: Sheet<'_>, result: &StepResult) -> Markup {
    let requests: Vec<_> =
        requests::unlisted(result).map(|it| format!("{} {} → {}", it.method, it.url, it.problem)).collect();
    let log: Vec<_> = result.log.iter().map(|line| line.say(sheet.language)).collect();
    let lines = |key: &'static str, lines: &[String]| {
        html! {
            @if !lines.is_empty() { section { h4 { (t!(sheet, key)) } ul.log { @for line in lines { li { (line) } } } } }
        }
    };
    html! {
        (lines("report-console-errors", &result.console_errors))
        (lines("report-failed-requests", &requests))
        (lines("report-wait-log", &log))
        @if !result.url.is_empty() { section { h4 { (t!(sheet, "report-address")) } p.log { (result.url) } } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_texts_that_are_alike_have_their_difference_marked() {
        assert_eq!(difference("合计 ¥42.00", "合计 ¥47.00"), Some(["合计 ¥", "42", ".00"]));
        assert_eq!(difference("aa", "aaa"), Some(["", "aa", ""]));
        assert_eq!(difference("Saved", "Something broke"), None);
    }
}
