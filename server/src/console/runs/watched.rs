//! The changed lines that a run watched.

use maud::{Markup, html};

use super::report::Sheet;
use crate::changes::{Build, Served, stale_warning};
use crate::console::ui;
use crate::status::Status;
use crate::text::t;

/// It stands above the steps, since it takes away what a pass seems to prove.
pub(super) fn warning(sheet: Sheet<'_>) -> Markup {
    let warning = sheet.reading.report.watch.as_ref().and_then(|watch| stale_warning(&watch.view().files));
    html! {
        @if let Some(warning) = warning { p #stale .callout.(ui::tone(Some(Status::Error))) { (warning.say(sheet.language)) } }
    }
}

/// A bare number would read as a count, as those above the table are.
pub(super) fn numbered(sheet: Sheet<'_>, lines: &str) -> String {
    if lines.contains([',', '-']) {
        t!(sheet, "watched-lines", lines = &lines.replace(',', ", "))
    } else {
        t!(sheet, "watched-line", line = lines)
    }
}

pub(super) fn table(sheet: Sheet<'_>) -> Markup {
    let Some(watched) = sheet.reading.report.watch.as_ref().map(|watch| watch.view()) else {
        return html! {};
    };
    let has_thrown = watched.counts.threw > 0;
    let threw = has_thrown.then(|| (t!(sheet, "watched-threw"), watched.counts.threw, Some(Status::Failed)));
    let others = [
        (t!(sheet, "watched-ran"), watched.counts.ran, Some(Status::Passed)),
        (t!(sheet, "watched-never-ran"), watched.counts.never_ran, Some(Status::Failed)),
        (t!(sheet, "watched-not-observable"), watched.counts.not_observable, None),
    ];
    let columns: Vec<_> = threw.into_iter().chain(others).collect();
    html! {
        section #watched .card.run-watched aria-labelledby="watched-title" {
            header {
                h2 #watched-title { (t!(sheet, "watched-title")) }
                ul.actions { @for (name, count, status) in &columns { li.mark.(ui::tone(*status)) { (name) " " (count) } } }
            }
            table {
                thead { tr {
                    th scope="col" { (t!(sheet, "watched-file")) }
                    @for (name, ..) in &columns { th scope="col" { (name) } }
                } }
                tbody { @for file in &watched.files { tr {
                    td {
                        code { (file.path) }
                        @if let Some(why) = &file.why { p.stale[file.source == Served::Stale] { (why.say(sheet.language)) } }
                    }
                    @for lines in has_thrown.then_some(&file.threw).into_iter().chain([&file.ran, &file.never_ran, &file.not_observable]) {
                        td { (lines.as_deref().map_or_else(|| "–".to_owned(), |lines| numbered(sheet, lines))) }
                    }
                } } }
            }
            p {
                (t!(sheet, "watched-note"))
                @if watched.build == Build::Unverified { " " (t!(sheet, "watched-build-unverified")) }
            }
        }
    }
}
