//! What a report says of its run as a whole.

use cuecast_protocol::{Failure, FailureKind, Language};
use maud::{Markup, html};

use super::report::Sheet;
use super::{cleanup, progress_bar};
use crate::console::ui;
use crate::status::Status;
use crate::text::{lang_of, t};

pub(super) fn facts(sheet: Sheet<'_>) -> Markup {
    let (language, reading, task) = (sheet.language, sheet.reading, sheet.task());
    let fact = |key: &'static str, value: Markup| html! { div { dt { (t!(sheet, key)) } dd { (value) } } };
    let (repairs, is_for_member) = (reading.healed.values().sum::<u32>(), sheet.is_for_member());
    html! {
        dl.facts.run-facts {
            (fact("run-status", html! { span role="status" { (ui::status(language, Some(task.status))) } }))
            @if task.status == Status::Running {
                (fact("report-progress", progress_bar(language, reading.progress)))
            } @else if let [case] = &reading.report.cases[..] && !case.steps.is_empty() {
                @let passed = case.steps.iter().filter(|step| step.passed()).count();
                (fact("report-steps-passed", html! { (passed) " / " (case.steps.iter().filter(|step| !step.step.disabled).count()) }))
            }
            (cleanup::fact(sheet))
            @if let Some(millis) = reading.report.duration_ms() { (fact("run-duration", html! { (ui::duration(language, millis)) })) }
            @if repairs > 0 { (fact("report-repairs", html! { (repairs) })) }
            (fact("run-time", ui::moment(task.created_at)))
            (fact("run-source", html! { (t!(sheet, format!("run-source-{}", task.source))) @if is_for_member { " · " (task.requester_name) } }))
            @if let Some(name) = &reading.environment { (fact("report-environment", html! { (name) })) }
            // A paired browser is named for its owner's address.
            @if is_for_member && let Some(name) = &reading.runner { (fact("report-runner", html! { (name) })) }
        }
        @if let Some(proposal) = task.proposal() {
            p #proposal-note .callout.active.review-note {
                span { strong { (t!(sheet, "review-as-proposed")) } " · " (t!(sheet, "review-run-of-proposal")) }
                @if is_for_member { a.button href={ "/proposals/" (proposal) } { (t!(sheet, "review-open")) } }
            }
        }
    }
}

/// Why the run is waiting, or why it ended where that is no case's failure.
pub(super) fn ending(sheet: Sheet<'_>) -> Markup {
    let task = sheet.task();
    let has_failure = task.status == Status::Failed
        || sheet.reading.report.cause().is_some_and(|cause| cause.failure.kind != FailureKind::Stopped);
    let said = match (&task.ending, &task.reason) {
        (Some(ending), _) => {
            html! { (ending.0.clone().renaming(|by| sheet.person(by)).text().say(sheet.language)) }
        }
        (None, Some(reason)) if task.status != Status::Passed && !has_failure => {
            html! { (t!(sheet, "report-runner-stopped")) " " span lang=[lang_of(reason)] { (reason.say(sheet.language)) } }
        }
        _ if task.status == Status::Queued => html! { (t!(sheet, "report-queued")) },
        _ => return html! {},
    };
    html! {
        p #ending .callout.(ui::tone(Some(task.status))) { (said) }
        @if sheet.reading.report.is_cleaning_up { p #cleaning-up .callout.active { (t!(sheet, "run-cleaning-up")) } }
        @else if sheet.reading.report.may_act_until.is_some() { p #may-act .callout.warn { (t!(sheet, "run-may-act")) } }
    }
}

/// What kind of thing went wrong,  in a few words.
pub(super) fn headline(language: Language, failure: &Failure) -> String {
    let kind = serde_json::json!(failure.kind);
    t!(language, format!("failure-{}", kind.as_str().unwrap_or_default()))
}
