//! Times and durations, as people read them.

use chrono::{DateTime, SecondsFormat};
use cuecast_protocol::Language;
use maud::{Markup, html};

use crate::Timestamp;
use crate::text::t;

pub(crate) fn duration(language: Language, millis: u64) -> String {
    match millis {
        0..1000 => t!(language, "duration-millis", millis = millis),
        1000..60_000 => {
            t!(language, "duration-seconds", seconds = format!("{}.{}", millis / 1000, millis % 1000 / 100))
        }
        _ => t!(language, "duration-minutes", minutes = millis / 60_000, seconds = millis / 1000 % 60),
    }
}

/// A date and time in UTC, which `console.js` puts into the reader's own zone.
pub(crate) fn moment(time: Timestamp) -> Markup {
    let time = DateTime::from_timestamp_millis(time.0).unwrap_or_default();
    html! { time datetime=(machine_readable(time)) data-local { (time.format("%Y-%m-%d %H:%M UTC")) } }
}

/// "5 min ago", or the date if it is over a week ago.
pub(crate) fn ago(language: Language, time: Timestamp, now: Timestamp) -> Markup {
    let text = match now.millis_since(time) / 60_000 {
        0 => t!(language, "ago-now"),
        minutes @ 1..60 => t!(language, "ago-minutes", count = minutes),
        minutes @ 60..1440 => t!(language, "ago-hours", count = minutes / 60),
        minutes @ 1440..10_080 => t!(language, "ago-days", count = minutes / 1440),
        _ => return moment(time),
    };
    html! { time datetime=(machine_readable(DateTime::from_timestamp_millis(time.0).unwrap_or_default())) { (text) } }
}

fn machine_readable(time: DateTime<chrono::Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_takes_the_unit_that_suits_its_size() {
        let said = [999, 1000, 59_999, 61_000].map(|millis| duration(Language::English, millis));
        assert_eq!(said, ["999 ms", "1.0 s", "59.9 s", "1 min 1 s"]);
    }
}
