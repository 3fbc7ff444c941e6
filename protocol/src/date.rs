//! Dates that count from the day of the run, as in `{{$today+7:YYYY年M月D日}}`.

use std::fmt;

pub use chrono::NaiveDate as Date;
use chrono::{Datelike, Months, TimeDelta};

pub const GENERATOR: &str = "today";
pub const DEFAULT_FORMAT: &str = "YYYY-MM-DD";
/// How far a date may lie from the day of the run: about a hundred years.
pub const MAX_DAYS: i32 = 36_600;
const MAX_MONTHS: i32 = 1200;

/// The ways in which apps commonly write a day. Where two give the same text, the first is assumed.
#[rustfmt::skip]
pub(crate) const COMMON_FORMATS: [&str; 15] = [
    DEFAULT_FORMAT, "YYYY-M-D", "YYYY/MM/DD", "YYYY/M/D", "YYYY.MM.DD", "YYYY年M月D日", "YYYY年MM月DD日", "MM/DD/YYYY",
    "DD/MM/YYYY", "M/D/YYYY", "DD.MM.YYYY", "MMM D, YYYY", "MMMM D, YYYY", "D MMM YYYY", "D MMMM YYYY",
];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const CHINESE_WEEKDAYS: [&str; 7] = ["一", "二", "三", "四", "五", "六", "日"];

/// From the day of the run. The months are added first, and a day that the month lacks becomes its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    pub months: i32,
    pub days: i32,
}

/// What follows the `$` of a date reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelativeDate<'a> {
    pub offset: Offset,
    pub format: &'a str,
}

impl Offset {
    pub fn days(days: i32) -> Option<Self> {
        (-MAX_DAYS..=MAX_DAYS).contains(&days).then_some(Self { months: 0, days })
    }

    pub fn between(today: Date, date: Date) -> Option<Self> {
        Self::days((date - today).num_days().try_into().ok()?)
    }

    /// Any number of terms such as `+7`, `-2w`, `+1m` and `+1y`.
    fn parse(text: &str) -> Option<Self> {
        let text: String = text.split_whitespace().collect();
        let (mut rest, mut months, mut days) = (text.as_str(), 0, 0);
        while !rest.is_empty() {
            let length = rest.strip_prefix(['+', '-'])?.find(['+', '-']).map_or(rest.len(), |at| at + 1);
            let number = rest[..length].trim_end_matches(char::is_alphabetic);
            let count = number.parse::<i32>().ok().filter(|count| (-MAX_DAYS..=MAX_DAYS).contains(count))?;
            match &rest[number.len()..length] {
                "" | "d" => days += count,
                "w" => days += 7 * count,
                "m" | "M" => months += count,
                "y" => months += 12 * count,
                _ => return None,
            }
            rest = &rest[length..];
        }
        Some(Self { months, ..Self::days(days)? }).filter(|_| months.abs() <= MAX_MONTHS)
    }

    pub fn after(self, today: Date) -> Option<Date> {
        let months = Months::new(self.months.unsigned_abs());
        let moved =
            if self.months < 0 { today.checked_sub_months(months) } else { today.checked_add_months(months) };
        moved?.checked_add_signed(TimeDelta::days(self.days.into()))
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = [(self.months, "m"), (self.days, "")].into_iter().filter(|(count, _)| *count != 0);
        terms.try_for_each(|(count, unit)| write!(out, "{count:+}{unit}"))
    }
}

impl<'a> RelativeDate<'a> {
    pub fn parse(spec: &'a str) -> Option<Self> {
        let rest = spec.strip_prefix(GENERATOR)?;
        let (offset, format) = rest.split_once(':').unwrap_or((rest, DEFAULT_FORMAT));
        let format = format.trim();
        formatted(Date::default(), format).filter(|text| !text.is_empty())?;
        Some(Self { offset: Offset::parse(offset)?, format })
    }

    pub fn text(self, today: Date) -> Option<String> {
        formatted(self.offset.after(today)?, self.format)
    }
}

/// `None` if `format` has Latin letters that are neither a token nor in square brackets.
pub fn formatted(date: Date, format: &str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), format);
    while let Some(first) = rest.chars().next() {
        let (part, after) = rest.split_at(rest.len() - rest.trim_start_matches(first).len());
        rest = match first {
            '[' => {
                let (literal, after) = rest[1..].split_once(']')?;
                text += literal;
                after
            }
            _ => {
                text += &if first.is_ascii_alphabetic() { token(date, part)? } else { part.to_owned() };
                after
            }
        };
    }
    Some(text)
}

/// Day.js's, which most date pickers use, with Java's spelling of the year and the day.
fn token(date: Date, token: &str) -> Option<String> {
    let (month, weekday) = (MONTHS[date.month0() as usize], date.weekday().num_days_from_monday() as usize);
    Some(match token {
        "YYYY" | "yyyy" => format!("{:04}", date.year()),
        "YY" | "yy" => format!("{:02}", date.year() % 100),
        "MMMM" => month.into(),
        "MMM" => month[..3].into(),
        "MM" => format!("{:02}", date.month()),
        "M" => date.month().to_string(),
        "DD" | "dd" => format!("{:02}", date.day()),
        "D" | "d" => date.day().to_string(),
        "dddd" => WEEKDAYS[weekday].into(),
        "ddd" => WEEKDAYS[weekday][..3].into(),
        "W" => CHINESE_WEEKDAYS[weekday].into(),
        _ => return None,
    })
}

/// The runs of digits in `text`.
pub fn numbers_in(text: &str) -> Vec<u32> {
    text.split(|each: char| !each.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect()
}

/// A date in figures, and its format. There is none where the day and the month could be either way round.
pub fn recognised(text: &str) -> Option<(Date, &'static str)> {
    let [first, second, third] = numbers_in(text)[..] else { return None };
    let reading = |format: &'static str| {
        let (year, month, day) = match format.as_bytes()[0] {
            b'Y' => (first, second, third),
            b'M' => (third, first, second),
            _ => (third, second, first),
        };
        let date = Date::from_ymd_opt(year.try_into().ok()?, month, day)?;
        (formatted(date, format)? == text).then_some((date, format))
    };
    let mut readings = COMMON_FORMATS.into_iter().filter_map(reading);
    let (date, format) = readings.next()?;
    readings.all(|(_, other)| other[..1] == format[..1]).then_some((date, format))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn date(text: &str) -> Date {
        recognised(text).unwrap().0
    }

    #[test]
    fn a_date_takes_offsets_and_formats() {
        for (spec, expected) in [
            ("today", "2027-01-31"),
            ("today+7", "2027-02-07"),
            ("today - 31", "2026-12-31"),
            ("today+1m", "2027-02-28"),
            ("today+1y+1m-2w", "2028-02-15"),
            ("today+1:YYYY年M月D日 星期W", "2027年2月1日 星期一"),
            ("today:yyyy/MM/dd 00:00", "2027/01/31 00:00"),
            ("today:ddd, MMM D [at] YY", "Sun, Jan 31 at 27"),
            ("today:YYYYMMDD", "20270131"),
        ] {
            let text = RelativeDate::parse(spec).and_then(|it| it.text(date("2027-01-31")));
            assert_eq!(text.as_deref(), Some(expected), "{spec}");
        }
    }

    #[test]
    fn a_mistaken_date_is_refused() {
        for spec in
            ["today+N", "today7", "today+", "today+1h", "today+99999", "today:", "today:YYYY-mm", "today:[a"]
        {
            assert_eq!(RelativeDate::parse(spec), None, "{spec}");
        }
    }

    #[test]
    fn a_date_that_reads_two_ways_is_not_recognised() {
        assert_eq!(recognised("13/02/2027"), Some((date("2027-02-13"), "DD/MM/YYYY")));
        assert_eq!(["03/02/2027", "02/02/2027", "2027-02-30", "1.2.3"].map(recognised), [None; 4]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_spec_panics(rest in "[-+:0-9dmwYMD年 \\[\\]]{0,12}") {
            let spec = format!("today{rest}");
            prop_assert!(RelativeDate::parse(&spec).is_none_or(|it| it.text(date("2027-01-31")).is_some()));
        }
    }
}
