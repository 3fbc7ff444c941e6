//! The open case of a report: its filmstrip, its list of steps, and the step that is open.

use cuecast_protocol::{StepResult, Verdict};
use maud::{Markup, html};

use super::access::Access;
use super::report::Sheet;
use super::{accepting, calls, cases, cleanup, requests, step};
use crate::console::ui::{self, Icon};
use crate::runs::StepReport;
use crate::status::Status;
use crate::text::t;

const BACK: Icon = Icon("M10 3.5L5.5 8l4.5 4.5");
const FORWARD: Icon = Icon("M6 3.5L10.5 8 6 12.5");

pub(super) fn explorer(sheet: Sheet<'_>, access: &Access, open: &StepReport) -> Markup {
    let case = sheet.reading.case();
    let current = |step: &StepReport| (step.number == open.number).then_some("step");
    let link = |step: &StepReport| sheet.link(case.position, Some(step.number));
    let steps: Vec<_> = case.steps.iter().zip(statuses(sheet)).collect();
    let item = |step: &StepReport| {
        html! {
            (section_heading(sheet, step))
            a.step-line href=(link(step)) data-step=(step.number) aria-current=[current(step)]
                tabindex=(if current(step).is_some() { 0 } else { -1 }) { (line(sheet, step, steps[step.number as usize - 1].1)) }
        }
    };
    let is_shown = |step: &StepReport| current(step).is_some() || step.is_notable();
    html! {
        section.card.explorer id={ "case-" (case.position) } aria-labelledby="case-title" data-steps=(access.address("/step", &[])) {
            (case_header(sheet, Some("case-title")))
            (outside_steps(sheet))
            // It repeats the list, which is what the keyboard and screen readers use.
            div #film aria-hidden="true" tabindex="-1" {
                @for (step, status) in steps.iter().filter(|_| !sheet.task().pictures_expired) {
                    @if let Some(screenshot) = step.result.as_ref().and_then(|result| result.screenshot.as_ref()) {
                        a.(ui::tone(*status)) href=(link(step)) data-step=(step.number) tabindex="-1" aria-current=[current(step)] {
                            img loading="lazy" src=[sheet.screenshot_source(&screenshot.id)] alt="";
                            span { (step.label()) }
                        }
                    }
                }
            }
            div #panes {
                nav.scroller aria-label=(t!(sheet, "report-steps")) {
                    (calls::folded(sheet, &case.steps, &item, &is_shown))
                }
                (open_step(sheet, open))
            }
        }
    }
}

pub(super) fn section_heading(sheet: Sheet<'_>, step: &StepReport) -> Markup {
    let previous = sheet.reading.case().steps[..step.number as usize - 1].last().map(|it| it.step.section);
    let heading = ui::section_heading(sheet.language, previous, step.step.section);
    html! { @if let Some(heading) = heading { p.section-heading { (heading) } } }
}

pub(super) fn case_header(sheet: Sheet<'_>, id: Option<&str>) -> Markup {
    let case = sheet.reading.case();
    html! {
        header {
            h2 id=[id] { @if sheet.reading.all().count() > 1 { (cases::name(sheet, case)) } @else { (t!(sheet, "report-steps")) } }
            div.actions {
                p {
                    (case.base_url) " · " (t!(sheet, "report-revision", revision = sheet.task().options.0.shown_revision(case.revision)))
                    @if let Some(proposal) = sheet.task().proposal() {
                        " · "
                        @if sheet.is_for_member() { a href={ "/proposals/" (proposal) } { (t!(sheet, "report-with-proposal")) } }
                        @else { (t!(sheet, "report-with-proposal")) }
                    }
                    @if sheet.is_for_member() { " · " a href={ "/cases/" (case.case_id) } { (t!(sheet, "report-open-case")) } }
                }
                (accepting::of_pass(sheet))
            }
        }
        @if !sheet.reading.cells.is_empty() {
            dl.body.facts.row-cells { @for (column, cell) in &sheet.reading.cells { div { dt { (column) } dd { (cell) } } } }
        }
    }
}

/// Why the case was skipped or is unknown, or how it failed before its first step or after its last.
pub(super) fn outside_steps(sheet: Sheet<'_>) -> Markup {
    let case = sheet.reading.case();
    let said = match (&case.verdict, sheet.reading.cause()) {
        (Some(Verdict::Skipped { .. }), _) => {
            html! { p.callout.quiet { (cases::note(sheet, case).unwrap_or_default()) } }
        }
        (None, _) if sheet.reading.report.is_unknown(case) => {
            html! { p.callout.warn { (t!(sheet, "report-case-unknown")) } }
        }
        (Some(Verdict::Failed { .. }), Some(cause)) if cause.step.is_none() => {
            html! { (step::failure(sheet, &cause.failure)) @if step::has_opening_failed(sheet) { (requests::of_opening(sheet)) } }
        }
        _ => return cleanup::callout(sheet),
    };
    html! { div.body.stack.outside-steps { (said) } (cleanup::callout(sheet)) }
}

/// Each step's status. The one under way, or that the run stopped at, has its case's.
pub(super) fn statuses(sheet: Sheet<'_>) -> impl Iterator<Item = Option<Status>> {
    let (reading, case) = (sheet.reading, sheet.reading.case());
    let of_case = reading.report.status_of(case);
    let under_way = case.steps.iter().find(|step| step.result.is_none() && of_case == Some(Status::Running));
    let reached = reading.cause().and_then(|cause| cause.step).or(under_way);
    let reached = reached.filter(|step| !step.is_cleanup()).map(|step| step.number);
    let own = case.steps.iter().map(|step| match &step.result {
        _ if reached == Some(step.number) => of_case,
        Some(_) if step.passed() => Some(Status::Passed),
        Some(StepResult { failure: Some(failure), .. }) => Some(Status::after(failure.kind)),
        _ => None,
    });
    let mut statuses: Vec<_> = own.collect();
    calls::fold_statuses(&case.steps, &mut statuses);
    statuses.into_iter()
}

fn status_name(sheet: Sheet<'_>, step: &StepReport, status: Option<Status>) -> String {
    match status {
        None if step.step.disabled || step.skipped() => t!(sheet, "report-skipped"),
        _ => ui::status_name(sheet.language, status),
    }
}

pub(super) fn line(sheet: Sheet<'_>, step: &StepReport, status: Option<Status>) -> Markup {
    let result = step.result.as_ref().filter(|_| !step.step.disabled);
    html! {
        (ui::named_status_icon(status, &status_name(sheet, step, status)))
        span.step-number { (step.label()) }
        span.muted[status.is_none()] {
            (step.step.action.sentence(sheet.language))
            @if step.step.soft { " " span.mark.quiet { (t!(sheet, "step-soft-mark")) } }
            @if step.step.disabled || step.skipped() { " " span.mark.quiet { (t!(sheet, "report-skipped")) } }
            @if let Some(result) = result { (marks(sheet, result)) }
        }
        @if let Some(result) = result { span.step-time { (ui::duration(sheet.language, result.duration_ms.into())) } }
    }
}

fn marks(sheet: Sheet<'_>, result: &StepResult) -> Markup {
    let counts = [
        ("report-error-count", result.console_errors.len()),
        ("report-request-count", requests::unlisted(result).count()),
        ("warning-count", result.warnings.len()),
    ];
    html! {
        @if !result.repairs.is_empty() { " " span.mark.active { (t!(sheet, "report-healed")) } }
        @for (key, count) in counts { @if count > 0 { " " span.mark.warn { (t!(sheet, key, count = count)) } } }
    }
}

pub(super) fn open_step(sheet: Sheet<'_>, step: &StepReport) -> Markup {
    let case = sheet.reading.case();
    let status = statuses(sheet).nth(step.number as usize - 1).flatten();
    let neighbour = |number: u32, rel: &str, key: &'static str, icon: Icon| {
        let exists = (1..=case.steps.len()).contains(&(number as usize));
        html! {
            @if exists {
                a.button.plain.square href=(sheet.link(case.position, Some(number))) rel=(rel) data-step=(number)
                    aria-label=(t!(sheet, key)) title=(t!(sheet, key)) { (icon) }
            } @else { span.button.plain.square.spent { (icon) } }
        }
    };
    html! {
        article #step .stack aria-labelledby="step-title" {
            header {
                div {
                    p.step-place {
                        (ui::named_status(status, &status_name(sheet, step, status)))
                        span { (t!(sheet, "report-step-of", step = step.label(), total = case.steps.last().map_or(0, StepReport::case_step))) }
                    }
                    h3 #step-title { (step.step.action.sentence(sheet.language)) }
                }
                (neighbour(step.number - 1, "prev", "report-previous-step", BACK))
                (neighbour(step.number + 1, "next", "report-next-step", FORWARD))
            }
            (step::evidence(sheet, step, status))
        }
    }
}
