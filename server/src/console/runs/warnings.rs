//! What differed from the recording and failed nothing: of a whole run, and of one step.

use cuecast_protocol::{Warning, WarningKind};
use maud::{Markup, html};

use super::report::Sheet;
use crate::text::{lang_of, t};

/// The others are at their steps.
const MAX_LISTED: usize = 100;

pub(super) fn of_run(sheet: Sheet<'_>) -> Markup {
    let (warnings, has_several_cases) = (&sheet.reading.report.warnings, sheet.reading.all().count() > 1);
    html! {
        @if !warnings.is_empty() {
            section #warnings .card.run-cases aria-labelledby="warnings-title" {
                header {
                    h2 #warnings-title { (t!(sheet, "warning-count", count = warnings.len())) }
                    p { (t!(sheet, "warning-advice")) }
                }
                div.scroller { table { tbody {
                    @for warning in warnings.iter().take(MAX_LISTED) {
                        tr {
                            td.fit { (kind(sheet, warning.kind)) }
                            td lang=[lang_of(&warning.message)] {
                                (warning.message.say(sheet.language))
                                @if warning.times > 1 { span.muted { " ×" (warning.times) } }
                            }
                            td.place { a href=(sheet.link(warning.position, Some(warning.index + 1))) {
                                @if has_several_cases { (warning.case_name) " · " }
                                (t!(sheet, "step-title", number = warning.path.clone().unwrap_or_else(|| warning.step.to_string())))
                            } }
                        }
                    }
                    @if warnings.len() > MAX_LISTED {
                        tr { td.muted colspan="3" { (t!(sheet, "warning-more", count = warnings.len() - MAX_LISTED)) } }
                    }
                } } }
            }
        }
    }
}

pub(super) fn of_step(sheet: Sheet<'_>, warnings: &[Warning]) -> Markup {
    html! {
        @if !warnings.is_empty() {
            ul.callout.warn.warnings {
                @for Warning { kind: its_kind, message } in warnings {
                    li { (kind(sheet, *its_kind)) " " span lang=[lang_of(message)] { (message.say(sheet.language)) } }
                }
            }
        }
    }
}

fn kind(sheet: Sheet<'_>, kind: WarningKind) -> Markup {
    let kind = serde_json::json!(kind);
    html! { span.mark.warn { (t!(sheet, format!("warning-kind-{}", kind.as_str().unwrap_or_default()))) } }
}
