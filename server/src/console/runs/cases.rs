//! The cases of a plan's or a group's run, summed up.

use cuecast_protocol::{Section, Verdict};
use maud::{Markup, html};

use super::cleanup;
use super::report::{Medium, Sheet};
use super::summary::headline;
use crate::console::ui;
use crate::runs::CaseReport;
use crate::status::{CleanupStatus, Status};
use crate::text::t;

/// Nothing for a lone case. Once the run has ended, those that went wrong come first.
pub(super) fn table(sheet: Sheet<'_>) -> Markup {
    let report = &sheet.reading.report;
    let mut cases: Vec<_> = sheet.reading.all().map(|case| (case, report.status_of(case))).collect();
    if cases.len() == 1 {
        return html! {};
    }
    if report.task.status.is_final() {
        cases.sort_by_key(|(case, status)| {
            matches!(status, None | Some(Status::Passed))
                && !report.is_unknown(case)
                && !report.cleanup_of(case).is_some_and(CleanupStatus::needs_attention)
        });
    }
    let mut counts: Vec<((&str, String), u32)> = Vec::new();
    for (case, status) in cases.iter().filter(|(case, _)| !case.is_login()) {
        let mark = mark(sheet, case, *status);
        match counts.iter_mut().find(|(counted, _)| *counted == mark) {
            Some((_, count)) => *count += 1,
            None => counts.push((mark, 1)),
        }
    }
    html! {
        section #cases .card.run-cases aria-labelledby="cases-title" {
            header {
                h2 #cases-title { (title(sheet)) }
                ul.actions { @for ((tone, name), count) in counts { li.mark.(tone) { (name) " " (count) } } }
            }
            div.scroller {
                table {
                    thead.unseen { tr {
                        @for key in ["run-status", "report-case", "report-note", "run-duration"] { th scope="col" { (t!(sheet, key)) } }
                    } }
                    tbody { @for (case, status) in cases { (row(sheet, case, status)) } }
                }
            }
        }
    }
}

fn title(sheet: Sheet<'_>) -> String {
    let items = Vec::from_iter(sheet.reading.report.cases.iter().filter(|case| !case.is_login()));
    match items.iter().all(|item| item.row.is_some() && item.case_id == items[0].case_id) {
        true => t!(sheet, "rows-count", count = items.len()),
        false => t!(sheet, "report-cases", count = items.len()),
    }
}

/// The tone and the name that a case is counted under.
fn mark(sheet: Sheet<'_>, case: &CaseReport, status: Option<Status>) -> (&'static str, String) {
    match status {
        Some(_) => (ui::tone(status), ui::status_name(sheet.language, status)),
        None if sheet.reading.report.is_unknown(case) => ("warn", t!(sheet, "status-unknown")),
        None => (ui::tone(status), t!(sheet, "report-not-run")),
    }
}

pub(super) fn name(sheet: Sheet<'_>, case: &CaseReport) -> String {
    if case.is_login() { t!(sheet, "report-login", name = &case.name) } else { case.name.clone() }
}

fn row(sheet: Sheet<'_>, case: &CaseReport, status: Option<Status>) -> Markup {
    let is_open = matches!(sheet.medium, Medium::Page(_)) && case.position == sheet.reading.case().position;
    html! {
        tr id={ "row-" (case.position) } aria-current=[is_open.then_some("true")] {
            td.fit {
                @if sheet.reading.report.is_unknown(case) { (ui::unknown_icon(sheet.language)) }
                @else { (ui::status_icon(sheet.language, status)) }
            }
            td {
                a href=(sheet.link(case.position, None)) { (name(sheet, case)) }
                (ui::section_mark(sheet.language, sheet.reading.report.section_of(case)))
                (cleanup::mark(sheet, case))
                @if sheet.reading.healed.contains_key(&case.position) { " " span.mark.active { (t!(sheet, "report-healed")) } }
            }
            td.muted.wide { (note(sheet, case).unwrap_or_default()) }
            td.fit.numeric.muted {
                @if let Some(millis) = case.duration_ms.filter(|_| status.is_some()) { (ui::duration(sheet.language, millis.into())) }
            }
        }
    }
}

/// Why it failed or was skipped. The runner says the latter in English, and the rest of the run says it as well.
pub(super) fn note(sheet: Sheet<'_>, case: &CaseReport) -> Option<String> {
    let report = &sheet.reading.report;
    let has_failed = |case: &CaseReport| matches!(case.verdict, Some(Verdict::Failed { .. }));
    if report.is_unknown(case) {
        return Some(t!(sheet, "report-case-unknown"));
    }
    Some(match case.verdict.as_ref()? {
        Verdict::Passed => return None,
        Verdict::Failed { step: Some(index), failure } => {
            t!(
                sheet,
                "report-at-step",
                step = case.failed_path.clone().unwrap_or_else(|| index.saturating_add(1).to_string()),
                what = headline(sheet.language, failure)
            )
        }
        Verdict::Failed { step: None, failure } => headline(sheet.language, failure),
        Verdict::Skipped { .. } if case.is_login() => t!(sheet, "report-signed-in-already"),
        Verdict::Skipped { .. }
            if sheet
                .reading
                .all()
                .any(|login| login.is_login() && login.setting == case.setting && has_failed(login)) =>
        {
            t!(sheet, "report-login-failed")
        }
        Verdict::Skipped { reason } if report.section_of(case) == Section::Cleanup => {
            reason.say(sheet.language)
        }
        Verdict::Skipped { .. }
            if report.cases.iter().take(report.task.options.0.setup_items as usize).any(has_failed) =>
        {
            t!(sheet, "skipped-after-setup")
        }
        Verdict::Skipped { reason } if report.section_of(case) == Section::Setup => {
            reason.say(sheet.language)
        }
        Verdict::Skipped { .. }
            if report.task.options.0.stop_on_failure && report.cases.iter().any(has_failed) =>
        {
            t!(sheet, "report-earlier-case-failed")
        }
        Verdict::Skipped { .. } => t!(sheet, "report-stopped-before"),
    })
}
