//! A value for each day, as SVG. Places across are percentages, so a chart stretches and its text does not.

use maud::{Markup, html};

const HEIGHT: f64 = 132.0;
/// At most this many days are named under a chart.
const DAY_LABELS: usize = 4;

pub(super) struct Point {
    pub day: String,
    /// `None` for a day with no results.
    pub value: Option<f64>,
    /// What pointing at the day shows.
    pub said: String,
}

pub(super) struct Chart<'a> {
    pub description: String,
    pub points: Vec<Point>,
    /// The value at the top of the scale.
    pub top: f64,
    pub label: &'a dyn Fn(f64) -> String,
}

impl Chart<'_> {
    /// Days without results are bridged.
    pub fn line(&self) -> Markup {
        let known: Vec<_> = self.known().collect();
        self.around(html! {
            @for pair in known.windows(2) {
                line.trend x1=(self.x(pair[0].0 + 0.5)) y1=(pair[0].1) x2=(self.x(pair[1].0 + 0.5)) y2=(pair[1].1) {}
            }
            @for (index, y) in &known { circle cx=(self.x(index + 0.5)) cy=(y) r=(if known.len() > 31 { 1.5 } else { 2.5 }) {} }
        })
    }

    pub fn bars(&self) -> Markup {
        self.around(html! {
            @for (index, y) in self.known() {
                @let y = y.min(HEIGHT - 1.0);
                rect.bar x=(self.x(index + 0.2)) y=(y) width=(self.x(0.6)) height=(HEIGHT - y) rx="1.5" {}
            }
        })
    }

    /// The index and the height on the page of each day that has a value.
    fn known(&self) -> impl Iterator<Item = (f64, f64)> {
        let y = |value: f64| (HEIGHT * (1.0 - value / self.top)).round();
        self.points.iter().enumerate().filter_map(move |(index, point)| Some((index as f64, y(point.value?))))
    }

    fn x(&self, days: f64) -> String {
        format!("{:.2}%", 100.0 * days / self.points.len() as f64)
    }

    fn around(&self, marks: Markup) -> Markup {
        let named = self.points.iter().enumerate().rev().step_by(self.points.len().div_ceil(DAY_LABELS));
        html! {
            div.chart {
                svg height=(HEIGHT) role="img" aria-label=(self.description) {
                    @for share in [0.0, 0.5, 1.0] {
                        @let y = HEIGHT * (1.0 - share);
                        line.rule x1="0" x2="100%" y1=(y) y2=(y) {}
                        text x="-8" y=(y + 4.0) text-anchor="end" { ((self.label)(self.top * share)) }
                    }
                    @for (index, point) in named {
                        text x=(self.x(index as f64 + 0.5)) y=(HEIGHT + 18.0) text-anchor="middle" { (point.day) }
                    }
                    (marks)
                    @for (index, point) in self.points.iter().enumerate() {
                        rect.day x=(self.x(index as f64)) width=(self.x(1.0)) height=(HEIGHT) { title { (point.day) " · " (point.said) } }
                    }
                }
            }
        }
    }
}

/// The least of 1, 2, 4, 6, 10, 20, ... that is not below `value`. Each has a round half.
pub(super) fn round_top(value: f64) -> f64 {
    let magnitude = 10f64.powf(value.max(1.0).log10().floor());
    let steps = [1.0, 2.0, 4.0, 6.0].map(|step| step * magnitude);
    steps.into_iter().find(|step| *step >= value).unwrap_or(10.0 * magnitude)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_ends_at_a_round_number_that_holds_its_largest_value() {
        assert_eq!([0.0, 1.0, 380.0, 4001.0, 61_000.0].map(round_top), [1.0, 1.0, 400.0, 6000.0, 100_000.0]);
    }
}
