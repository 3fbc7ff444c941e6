//! What a report says of clean-up, whose verdict stands beside the case's.

use maud::{Markup, html};

use super::report::Sheet;
use crate::runs::CaseReport;
use crate::status::{CleanupStatus, Status};
use crate::text::t;

fn tone(status: CleanupStatus) -> &'static str {
    match status {
        CleanupStatus::Passed => "good",
        CleanupStatus::Failed => "bad",
        CleanupStatus::NotRun | CleanupStatus::Skipped => "warn",
        CleanupStatus::Pending => "quiet",
    }
}

/// For the run as a whole.
pub(super) fn fact(sheet: Sheet<'_>) -> Markup {
    let Some(status) = sheet.reading.report.cleanup() else { return html! {} };
    html! {
        div #cleanup-status {
            dt { (t!(sheet, "section-cleanup")) }
            dd { span.mark.(tone(status)) { (t!(sheet, format!("cleanup-{status}"))) } }
        }
    }
}

/// Beside a case's name, only where its clean-up went wrong.
pub(super) fn mark(sheet: Sheet<'_>, case: &CaseReport) -> Markup {
    let status = sheet.reading.report.cleanup_of(case).filter(|status| status.needs_attention());
    html! {
        @if let Some(status) = status { " " span.mark.(tone(status)) { (t!(sheet, format!("cleanup-mark-{status}"))) } }
    }
}

/// Why the open case's clean-up went wrong, and what may need undoing by hand.
pub(super) fn callout(sheet: Sheet<'_>) -> Markup {
    let (report, case) = (&sheet.reading.report, sheet.reading.case());
    let Some((status, reason)) = report.cleanup_of(case).zip(report.cleanup_reason(case)) else {
        return html! {};
    };
    let writes = report.writes_of(case);
    html! {
        div.body.outside-steps {
            div.callout.failure.cleanup.(tone(status)) {
                strong { (t!(sheet, "cleanup-data-may-remain")) }
                @if report.status_of(case) == Some(Status::Passed) { p { (t!(sheet, "cleanup-case-passed")) } }
                p { (reason.say(sheet.language)) }
                p { (t!(sheet, if writes.is_empty() { "cleanup-no-writes" } else { "cleanup-writes" })) }
                @if !writes.is_empty() { ul { @for write in &writes { li { (write.say(sheet.language)) } } } }
            }
        }
    }
}
