//! Pass rate and duration by day: two charts, and the same as a table.

use chrono::{DateTime, Datelike};
use cuecast_protocol::Language;
use maud::{Markup, html};

use super::chart::{Chart, Point, round_top};
use crate::console::ui;
use crate::runs::overview::{Day, Span};
use crate::text::t;

const NOTHING: &str = "–";
/// Where nothing has passed, the scale would be in fractions of a millisecond.
const LEAST_TOP_MS: f64 = 1000.0;

pub(super) fn trends(language: Language, days: &[Day], span: Span) -> Markup {
    let total = |of: fn(&Day) -> u64| days.iter().map(of).sum();
    let whole = Day {
        results: total(|day| day.results),
        passed: total(|day| day.passed),
        passed_ms: total(|day| day.passed_ms),
        ..days[0]
    };
    let points = |value: fn(&Day) -> Option<f64>, said: &dyn Fn(&Day) -> String| -> Vec<_> {
        days.iter()
            .map(|day| Point { day: date(language, day, span), value: value(day), said: said(day) })
            .collect()
    };
    let passes = |day: &Day| t!(language, "overview-passes", passed = day.passed, results = day.results);
    let rates = Chart {
        description: t!(language, "overview-rate-chart", days = span.days, rate = rate_text(&whole)),
        points: points(rate, &|day| format!("{} · {}", rate_text(day), passes(day))),
        top: 100.0,
        label: &|value| format!("{value}%"),
    };
    let durations = Chart {
        description: t!(
            language,
            "overview-duration-chart",
            days = span.days,
            duration = mean_text(language, &whole)
        ),
        points: points(mean_ms, &|day| mean_text(language, day)),
        top: round_top(days.iter().filter_map(mean_ms).fold(LEAST_TOP_MS, f64::max)),
        label: &|millis| t!(language, "duration-seconds", seconds = millis / 1000.0),
    };
    let card = |key: &'static str, figure: String, note: String, chart: Markup| {
        html! { section.card.trend-card { h2 { (t!(language, key)) } p { strong { (figure) } " " span.muted { (note) } } (chart) } }
    };
    html! {
        div #trends .overview-pair {
            (card("overview-rate", rate_text(&whole), passes(&whole), rates.line()))
            (card("overview-duration", mean_text(language, &whole), t!(language, "overview-duration-note"), durations.bars()))
        }
        (table(language, days, span))
    }
}

fn table(language: Language, days: &[Day], span: Span) -> Markup {
    html! {
        details #days {
            summary { (t!(language, "overview-as-table")) }
            div.card {
                table {
                    thead { tr {
                        th scope="col" { (t!(language, "overview-day")) }
                        @for key in ["overview-results", "status-passed", "overview-rate", "overview-duration"] {
                            th.numeric scope="col" { (t!(language, key)) }
                        }
                    } }
                    tbody {
                        @for day in days.iter().rev().filter(|day| day.results > 0) {
                            tr {
                                th scope="row" { (date(language, day, span)) }
                                td.numeric { (day.results) } td.numeric { (day.passed) }
                                td.numeric { (rate_text(day)) } td.numeric { (mean_text(language, day)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn date(language: Language, day: &Day, span: Span) -> String {
    let local = day.begins_at.0 + i64::from(span.utc_offset_minutes) * 60_000;
    let date = DateTime::from_timestamp_millis(local).unwrap_or_default();
    t!(language, "overview-date", month = date.month(), day = date.day())
}

/// Rounded down, so that 100% means that nothing failed.
fn rate(day: &Day) -> Option<f64> {
    (day.passed * 1000).checked_div(day.results).map(|thousandths| thousandths as f64 / 10.0)
}

fn rate_text(day: &Day) -> String {
    rate(day).map_or(NOTHING.into(), |rate| format!("{rate}%"))
}

fn mean_ms(day: &Day) -> Option<f64> {
    day.passed_ms.checked_div(day.passed).map(|millis| millis as f64)
}

fn mean_text(language: Language, day: &Day) -> String {
    mean_ms(day).map_or(NOTHING.into(), |millis| ui::duration(language, millis as u64))
}
