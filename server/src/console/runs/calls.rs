//! A flow's steps, folded under their call.

use maud::{Markup, html};

use super::report::Sheet;
use crate::runs::StepReport;
use crate::status::Status;
use crate::text::t;

/// `steps` as a list. `item` draws one of them, and a fold is open if any step in it `is_shown`.
pub(super) fn folded(
    sheet: Sheet<'_>,
    steps: &[StepReport],
    item: &dyn Fn(&StepReport) -> Markup,
    is_shown: &dyn Fn(&StepReport) -> bool,
) -> Markup {
    let mut rest = steps;
    let groups = std::iter::from_fn(|| {
        let (step, later) = rest.split_first()?;
        let under;
        (under, rest) = later.split_at(step.count_under(later));
        Some((step, under))
    });
    html! {
        ol {
            @for (step, under) in groups {
                li {
                    (item(step))
                    @if let Some(flow) = under.first().and_then(|first| first.flow.as_ref()) {
                        details.flow-steps open[under.iter().any(is_shown)] {
                            summary { (t!(sheet, "flow-folded-steps", count = under.len(), revision = flow.revision)) }
                            (folded(sheet, under, item, is_shown))
                        }
                    }
                }
            }
        }
    }
}

/// Gives each call the status of the first step inside it that has not passed, if there is one.
pub(super) fn fold_statuses(steps: &[StepReport], statuses: &mut [Option<Status>]) {
    for (index, step) in steps.iter().enumerate() {
        let under = &statuses[index + 1..=index + step.count_under(&steps[index + 1..])];
        if let Some(&status) = under.iter().flatten().find(|status| **status != Status::Passed) {
            statuses[index] = Some(status);
        }
    }
}

/// The flow that a step is in.
pub(super) fn place(sheet: Sheet<'_>, step: &StepReport) -> Markup {
    let Some(place) = step.in_flow() else { return html! {} };
    let words = t!(
        sheet,
        "flow-step-place",
        flow = &place.flow.name,
        step = place.step,
        revision = place.flow.revision
    );
    html! {
        p.hint {
            @if sheet.is_for_member() { a href={ "/cases/" (place.flow.id) "?step=" (place.step) } { (words) } } @else { (words) }
        }
    }
}
