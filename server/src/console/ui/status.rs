//! A status, told by shape as well as by colour.

use cuecast_protocol::Language;
use maud::{Markup, html};

use crate::status::Status;
use crate::text::t;

const QUESTION_MARK: &str = "M6.3 6.3a1.7 1.7 0 1 1 2.4 1.6C8.2 8.2 8 8.4 8 9m0 2.3v.1";

/// Each status has a shape of its own, so that colour is never the only sign. `None` is "not run".
pub(crate) fn status_icon(language: Language, status: Option<Status>) -> Markup {
    named_status_icon(status, &status_name(language, status))
}

pub(crate) fn named_status_icon(status: Option<Status>, name: &str) -> Markup {
    let shape = match status {
        Some(Status::Passed) => "M5 8.2l2.1 2.1L11 6",
        Some(Status::Failed) => "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6",
        Some(Status::Error) => "M8 4.6v4m0 2.6v.1",
        Some(Status::TimedOut) => "M8 4.6V8l2.3 1.5",
        Some(Status::Lost) => QUESTION_MARK,
        Some(Status::Cancelled) => "M6 6h4v4H6z",
        Some(Status::Running) => "M6.7 5.5v5L10.6 8z",
        Some(Status::Queued) => "M5 8h.1M8 8h.1M11 8h.1",
        None => "M5.5 8h5",
    };
    html! {
        svg.icon.(tone(status)) viewBox="0 0 16 16" role="img" aria-label=(name) {
            circle cx="8" cy="8" r="7.2" {}
            path d=(shape) {}
        }
    }
}

/// For a case that may or may not have run. It has no ring, which tells it from one that was lost.
pub(crate) fn unknown_icon(language: Language) -> Markup {
    html! {
        svg.icon.warn viewBox="2 2 12 12" role="img" aria-label=(t!(language, "status-unknown")) { path d=(QUESTION_MARK) {} }
    }
}

/// The icon with its name.
pub(crate) fn status(language: Language, status: Option<Status>) -> Markup {
    named_status(status, &status_name(language, status))
}

pub(crate) fn named_status(status: Option<Status>, name: &str) -> Markup {
    html! {
        span.status.(tone(status)) { span aria-hidden="true" { (named_status_icon(status, name)) } (name) }
    }
}

pub(crate) fn status_name(language: Language, status: Option<Status>) -> String {
    status.map_or_else(|| t!(language, "status-none"), |status| t!(language, format!("status-{status}")))
}

/// The class that colours a status.
pub(crate) fn tone(status: Option<Status>) -> &'static str {
    match status {
        Some(Status::Passed) => "good",
        Some(Status::Failed) => "bad",
        Some(Status::Error | Status::TimedOut | Status::Lost) => "warn",
        Some(Status::Queued | Status::Running) => "active",
        Some(Status::Cancelled) | None => "quiet",
    }
}
