//! What the page showed and did around a failure.

use cuecast_protocol::Failure;
use maud::{Markup, html};

use super::report::Sheet;
use super::watched::numbered;
use crate::changes::ChangedLines;
use crate::text::t;

pub(super) fn of_failure(sheet: Sheet<'_>, failure: &Failure) -> Markup {
    let Some(diagnostics) = failure.diagnostics.as_deref() else { return html! {} };
    let cause = sheet.reading.cause().filter(|cause| cause.failure.diagnostics == failure.diagnostics);
    let changed = cause.map(|cause| sheet.reading.report.changed_lines(&cause)).unwrap_or_default();
    let lists = [
        ("diagnostics-exceptions", diagnostics.exceptions.iter().map(ToString::to_string).collect()),
        ("diagnostics-changed-lines", changed.iter().map(|file| changed_lines(sheet, file)).collect()),
        ("report-failed-requests", diagnostics.request_lines()),
        ("diagnostics-error-notices", diagnostics.error_notices.clone()),
        ("diagnostics-invalid-fields", diagnostics.field_lines()),
    ];
    html! {
        @for (title, lines) in lists.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            section.diagnostics { h4 { (t!(sheet, title)) } ul.log { @for line in lines { li { (line) } } } }
        }
        @if !diagnostics.snapshot.is_empty() {
            details { summary { (t!(sheet, "diagnostics-snapshot")) } p.log { (diagnostics.snapshot.join("\n")) } }
        }
    }
}

fn changed_lines(sheet: Sheet<'_>, ChangedLines { path, ran, threw }: &ChangedLines) -> String {
    let threw = threw.as_ref().map(|lines| t!(sheet, "diagnostics-threw", lines = &numbered(sheet, lines)));
    let ran = ran.as_ref().map(|lines| t!(sheet, "diagnostics-ran", lines = &numbered(sheet, lines)));
    [Some(path.clone()), threw, ran].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
