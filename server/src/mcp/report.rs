//! A report, cut to size for a model.

use cuecast_protocol::{Diagnostics, RequestOutcome, Text};
use serde_json::{Value, json};

use super::budget::{clip, fitting, size};
use super::matching::fit_watched;
use super::views::{PAGE_CONTENT, without_nulls};
use crate::runs::RunWarning;
use crate::runs::cleanup::CleanupView;
use crate::runs::summary::{CaseView, CauseView, ReportView, RequestsView, StepView};

/// Leaves room for the rest of an 8 KB reply.
const SUMMARY_BYTES: usize = 7300;
const DETAIL_BYTES: usize = 30_000;
const STEPS_BYTES: usize = 24_000;
const WARNINGS_BYTES: usize = 1500;
/// What the warnings leave for the first case.
const CASE_BYTES: usize = 500;
/// The most for a failure's diagnostics, which get what its message and the watched lines leave.
const DIAGNOSTICS_BYTES: usize = 4000;
const CHANGED_LINES_BYTES: usize = 400;
/// For a step's requests, for its recorded ones, and for its warnings.
const LIST_BYTES: usize = 3000;
/// For a case's soft failures in a summary.
const BRIEF_LIST_BYTES: usize = 1500;

/// Lists as many cases as fit, after the first `skip`. Where not all do, those that went wrong come first.
pub(super) fn fitted(mut report: ReportView, skip: usize, from_step: u32) -> Value {
    let has_detail = report.cases.iter().any(|case| case.steps.is_some());
    let watched_bytes = if has_detail {
        12_000
    } else if report.failure.is_some() {
        700
    } else {
        3_500
    };
    report.watched.iter_mut().for_each(|watched| fit_watched(watched, watched_bytes));
    clip(&mut report.reason, 600);
    report.failure.iter_mut().for_each(clip_cause);
    report.login.iter_mut().chain(&mut report.cases).for_each(clip_case);
    let mut cases: Vec<_> = report.cases.drain(..).map(|case| with_steps_from(case, from_step)).collect();
    // The login case's steps come only when it is asked for by its id.
    report.login.iter_mut().for_each(|login| (login.opening, login.steps) = (None, None));
    let warnings = std::mem::take(&mut report.warnings);
    let budget = if has_detail { DETAIL_BYTES } else { SUMMARY_BYTES };
    let diagnostics = report.failure.as_mut().map(|cause| std::mem::take(&mut cause.diagnostics));
    let room =
        budget.saturating_sub(size(&report) + size(&cases.first()).min(LIST_BYTES) + PAGE_CONTENT.len());
    if let Some((cause, mut diagnostics)) = report.failure.as_mut().zip(diagnostics) {
        fit_diagnostics(&mut diagnostics, room.min(DIAGNOSTICS_BYTES));
        cause.diagnostics = diagnostics;
    }
    let mut reply = without_nulls(json!(report));
    reply["notice"] = PAGE_CONTENT.into();

    let room = budget.saturating_sub(size(&reply) + CASE_BYTES).min(WARNINGS_BYTES);
    reply["warnings"] = json!(fitting(warnings.into_iter().map(clipped_warning), room));

    let room = budget.saturating_sub(size(&reply));
    if size(&cases) > room {
        let rank = |case: &Value| match case["status"].as_str() {
            _ if case["cleanup"].get("reason").is_some() => 0,
            Some("passed") if case.get("healed").is_some() => 1,
            Some("unknown") => 1,
            Some("skipped" | "queued") => 2,
            Some("passed") => 3,
            _ => 0,
        };
        cases.sort_by_key(rank);
    }
    let total = cases.len();
    let shown = fitting(cases.into_iter().skip(skip), room);
    if skip + shown.len() < total {
        reply["next_cursor"] = (skip + shown.len()).to_string().into();
    }
    reply["cases"] = shown.into();
    reply
}

/// Keeps as many steps as fit.
fn with_steps_from(mut case: CaseView, from_step: u32) -> Value {
    let mut next_step = None;
    case.opening.take_if(|_| from_step > 1);
    case.opening.iter_mut().for_each(fit_requests);
    if let Some(steps) = &mut case.steps {
        steps.retain(|each| each.result.index + 1 >= from_step);
        steps.iter_mut().for_each(fit_step);
        let shown = fitting(steps.iter(), STEPS_BYTES.saturating_sub(size(&case.opening))).len();
        next_step = steps.get(shown).map(|next| next.result.index + 1);
        steps.truncate(shown);
    }
    let mut case = json!(case);
    case["next_step"] = next_step.into();
    without_nulls(case)
}

fn fit_step(step: &mut StepView) {
    let warnings = &mut step.result.warnings;
    clip(warnings.iter_mut().map(|warning| warning.message.flatten()), 300);
    warnings.truncate(fitting(warnings.iter(), LIST_BYTES).len());
    fit_requests(&mut step.requests);
    let diagnostics = step.result.failure.iter_mut().flat_map(|failure| &mut failure.diagnostics);
    diagnostics.for_each(|diagnostics| fit_diagnostics(diagnostics, LIST_BYTES));
}

/// The snapshot gives way first, then the ends of the lists. The first exception and its source always stay.
pub(super) fn fit_diagnostics(diagnostics: &mut Diagnostics, max_bytes: usize) {
    /// The snapshot keeps this many lines until each list is down to one entry.
    const FEW_LINES: usize = 12;
    fn shorten<T>(list: &mut Vec<T>, least: usize) -> bool {
        list.len() > least && list.pop().is_some()
    }
    clip(diagnostics.texts_mut(), 220);
    for (lines, entries) in [(FEW_LINES, usize::MAX), (FEW_LINES, 1), (0, 1), (0, 0)] {
        while size(diagnostics) > max_bytes {
            let Diagnostics { exceptions, failed_requests, error_notices, invalid_fields, snapshot } =
                diagnostics;
            let has_shortened = shorten(snapshot, lines)
                || exceptions.iter_mut().any(|exception| shorten(&mut exception.called_from, entries))
                || (shorten(failed_requests, entries)
                    | shorten(error_notices, entries)
                    | shorten(invalid_fields, entries)
                    | shorten(exceptions, entries.max(1)));
            if !has_shortened {
                break;
            }
        }
    }
}

/// Where not all fit, the step's own come first, and among them those that went wrong.
fn fit_requests(view: &mut RequestsView) {
    let mut left_out = 0;
    for requests in view.requests.iter_mut().chain(&mut view.recorded_requests) {
        for RequestOutcome { path, message, choices, .. } in requests.iter_mut() {
            choices.clear();
            clip(message.iter_mut().chain([path]), 300);
        }
        if size(requests) > LIST_BYTES {
            requests.sort_by_key(|request| (!request.role.is_the_steps_own(), request.problem.is_none()));
            let shown = fitting(requests.iter(), LIST_BYTES).len();
            left_out += requests.split_off(shown).len();
        }
    }
    view.requests_left_out = Some(left_out).filter(|&count| count > 0);
}

fn clipped_warning(mut warning: RunWarning) -> RunWarning {
    clip([&mut warning.case_name], 60);
    clip([warning.message.flatten()], 220);
    warning
}

fn clip_cause(cause: &mut CauseView) {
    clip([&mut cause.message], 900);
    clip(cause.expected.iter_mut().chain(&mut cause.actual), 600);
    clip(&mut cause.sentence, 450);
    clip(cause.flow.iter_mut().map(|place| &mut place.flow.name), 120);
    for file in &mut cause.changed_lines {
        clip([&mut file.path], 200);
        clip(file.ran.iter_mut().chain(&mut file.threw), 80);
    }
    cause.changed_lines.truncate(fitting(cause.changed_lines.iter(), CHANGED_LINES_BYTES).len());
    for candidate in &mut cause.candidates {
        clip(candidate.rejected.iter_mut().chain([&mut candidate.description]).map(Text::flatten), 170);
    }
}

fn clip_case(case: &mut CaseView) {
    // A row's name comes last.
    let name_bytes = if case.row.is_some() { 300 } else { 120 };
    clip([&mut case.name], name_bytes);
    clip(&mut case.reason, if case.steps.is_some() { 900 } else { 200 });
    let bytes = if case.steps.is_some() { LIST_BYTES } else { BRIEF_LIST_BYTES };
    for failure in &mut case.soft_failures {
        failure.sentence = None;
        clip(failure.expected.iter_mut().chain(&mut failure.actual).chain([&mut failure.message]), 160);
    }
    // The case's reason names every soft check that failed, and its steps have the rest.
    case.soft_failures.truncate(fitting(case.soft_failures.iter(), bytes).len());
    if let Some(CleanupView { reason, writes, .. }) = &mut case.cleanup {
        clip(reason.iter_mut().chain(writes.iter_mut()), 300);
        let left_out = writes.split_off(fitting(writes.iter(), bytes / 2).len()).len();
        writes.extend((left_out > 0).then(|| format!("{left_out} more on the report's page")));
    }
}
