//! Statuses, durations and counts, as people read them.

use maud::{Markup, html};

use crate::jobs::Status;

/// Each status has a shape of its own, so that colour is never the only sign. `None` is "not run".
pub(super) fn status_icon(status: Option<Status>) -> Markup {
    let shape = match status {
        Some(Status::Passed) => "M5 8.2l2.1 2.1L11 6",
        Some(Status::Failed) => "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6",
        Some(Status::Error) => "M8 4.6v4m0 2.6v.1",
        Some(Status::TimedOut) => "M8 4.6V8l2.3 1.5",
        Some(Status::Lost) => "M6.3 6.3a1.7 1.7 0 1 1 2.4 1.6C8.2 8.2 8 8.4 8 9m0 2.3v.1",
        Some(Status::Cancelled) => "M6 6h4v4H6z",
        Some(Status::Running) => "M6.7 5.5v5L10.6 8z",
        Some(Status::Queued) => "M5 8h.1M8 8h.1M11 8h.1",
        None => "M5.5 8h5",
    };
    html! {
        svg.icon.(tone(status)) viewBox="0 0 16 16" role="img" aria-label=(status_name(status)) {
            circle cx="8" cy="8" r="7.2" {}
            path d=(shape) {}
        }
    }
}

pub(super) fn status_name(status: Option<Status>) -> &'static str {
    match status {
        Some(Status::Queued) => "Queued",
        Some(Status::Running) => "Running",
        Some(Status::Passed) => "Passed",
        Some(Status::Failed) => "Failed",
        Some(Status::Error) => "Runner error",
        Some(Status::Cancelled) => "Cancelled",
        Some(Status::TimedOut) => "Timed out",
        Some(Status::Lost) => "Runner lost",
        None => "No result",
    }
}

/// The class that colours a status.
pub(super) fn tone(status: Option<Status>) -> &'static str {
    match status {
        Some(Status::Passed) => "good",
        Some(Status::Failed) => "bad",
        Some(Status::Error | Status::TimedOut | Status::Lost) => "warn",
        Some(Status::Queued | Status::Running) => "active",
        Some(Status::Cancelled) | None => "quiet",
    }
}

pub(super) fn duration(millis: u64) -> String {
    match millis {
        0..1000 => format!("{millis} ms"),
        1000..60_000 => format!("{}.{} s", millis / 1000, millis % 1000 / 100),
        _ => format!("{} min {} s", millis / 60_000, millis / 1000 % 60),
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_takes_the_unit_that_suits_its_size() {
        assert_eq!([999, 1000, 59_999, 61_000].map(duration), ["999 ms", "1.0 s", "59.9 s", "1 min 1 s"]);
    }
}
