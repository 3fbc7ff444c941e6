//! The day that a step types or picks in a calendar: a fixed date, or one that counts from the day of the run.

use chrono::Datelike;

use crate::date::{DEFAULT_FORMAT, Date, GENERATOR, Offset, formatted, numbers_in, recognised};
use crate::template::Reference;
use crate::{Action, Evidence, Query, Scope, ScopeKind, Selector, Step, Target, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    Fixed(Date),
    Relative(Offset),
}

impl Day {
    pub fn written(self, format: &str) -> Template {
        match self {
            Self::Fixed(date) => Template::literal(&formatted(date, format).unwrap_or_default()),
            Self::Relative(offset) if format == DEFAULT_FORMAT => {
                Reference::Generated(&format!("{GENERATOR}{offset}")).into()
            }
            Self::Relative(offset) => Reference::Generated(&format!("{GENERATOR}{offset}:{format}")).into(),
        }
    }

    pub fn on(self, today: Date) -> Option<Date> {
        match self {
            Self::Fixed(date) => Some(date),
            Self::Relative(offset) => offset.after(today),
        }
    }

    /// The day that `value` is, with its format and the time that follows it, if any.
    pub fn in_value(value: &Template) -> Option<(Self, &str, &str)> {
        let source = value.source();
        let (day, format, length) = match value.references().next() {
            Some(reference) => {
                let date = reference.date().filter(|_| source.starts_with("{{$"))?;
                (Self::Relative(date.offset), date.format, source.find("}}")? + 2)
            }
            None => {
                let length = source.find([' ', 'T']).unwrap_or(source.len());
                let (date, format) = recognised(&source[..length])?;
                (Self::Fixed(date), format, length)
            }
        };
        let time = &source[length..];
        time.chars().all(|each| each.is_ascii_digit() || " T:".contains(each)).then_some((day, format, time))
    }

    /// The day that a step types, or clicks in a calendar.
    pub fn of_step(step: &Step) -> Option<Self> {
        match &step.action {
            Action::Fill { value, .. } => Some(Self::in_value(value)?.0),
            Action::Click { target: Target::Locator(locator) } => locator.element.day(),
            Action::Click { target: Target::Query(query) } => query.day(),
            _ => None,
        }
    }

    /// For a step that has a day.
    pub fn put_in(self, step: &mut Step) {
        if Self::of_step(step).is_none_or(|own| own == self) {
            return;
        }
        match &mut step.action {
            Action::Fill { value, .. } => {
                let Some((_, format, time)) = Self::in_value(value) else { return };
                let new = Template::new(format!("{}{time}", self.written(format).source()));
                step.retype(new);
            }
            Action::Click { target: Target::Locator(locator) } => locator.element.set_day(self),
            Action::Click { target: Target::Query(query) } => {
                query.selector = Selector::Text(self.written(DEFAULT_FORMAT).source().into());
            }
            _ => {}
        }
    }
}

impl Query {
    /// A click on a text that is just a date, with no format of its own, means that day of a calendar.
    pub fn day(&self) -> Option<Day> {
        let Self { selector: Selector::Text(text), has_text: None, within: None } = self else { return None };
        match Day::in_value(&Template::new(text))? {
            (day @ Day::Relative(_), _, "") if !text.contains(':') => Some(day),
            _ => None,
        }
    }
}

impl Evidence {
    /// For a day of a calendar.
    pub fn day(&self) -> Option<Day> {
        if let Some(date) = self.scope(ScopeKind::Date) {
            return Some(Day::in_value(&Template::new(date.label()))?.0);
        }
        let (first, _) = recognised(&format!("{}-01", self.scope(ScopeKind::Month)?.label()))?;
        // Its name may be the whole date.
        let mut numbers = numbers_in(&self.name);
        numbers.retain(|number| *number <= 31);
        match numbers[..] {
            [day] => first.with_day(day),
            [month, day] | [day, month] if month == first.month() => first.with_day(day),
            _ => None,
        }
        .map(Day::Fixed)
    }

    /// Its name, classes and neighbours were those of another day, so only its dialog or popup stays.
    pub fn set_day(&mut self, day: Day) {
        let date = Scope::new(ScopeKind::Date, vec![day.written(DEFAULT_FORMAT).source().to_owned().into()]);
        let Self { kind, tag, mut scopes, language, .. } = std::mem::take(self);
        scopes.retain(|scope| matches!(scope.kind, ScopeKind::Dialog | ScopeKind::Popup));
        scopes.insert(0, date);
        *self = Self { kind, tag, scopes, language, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::date::COMMON_FORMATS;

    fn date(text: &str) -> Date {
        recognised(text).unwrap().0
    }

    #[test]
    fn a_typed_day_keeps_its_format_and_its_time() {
        let target = json!({"locator": {"element": {}}});
        let written = json!({"action": "fill", "target": target, "value": "2027年1月7日 09:30"});
        let mut step: Step = serde_json::from_value(written).unwrap();
        Day::Relative(Offset { months: 0, days: -3 }).put_in(&mut step);
        assert_eq!(step.action.value().unwrap().source(), "{{$today-3:YYYY年M月D日}} 09:30");
        Day::Fixed(date("2028-02-29")).put_in(&mut step);
        assert_eq!(step.action.value().unwrap().source(), "2028年2月29日 09:30");
    }

    #[test]
    fn a_calendars_day_is_read_from_its_month_and_its_name() {
        for name in ["7", "2027年3月7日", "Choose Sunday, March 7th, 2027", "07/03/2027"] {
            let scopes = vec![Scope::new(ScopeKind::Month, vec!["2027-03".to_owned().into()])];
            let evidence = Evidence { name: name.into(), scopes, ..Evidence::default() };
            assert_eq!(evidence.day(), Some(Day::Fixed(date("2027-03-07"))), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_relative_day_reads_back_as_it_was_written(months in -30..30, days in -900..900, format in 0..COMMON_FORMATS.len()) {
            let (day, format) = (Day::Relative(Offset { months, days }), COMMON_FORMATS[format]);
            let written = day.written(format);
            prop_assert_eq!(Day::in_value(&written), Some((day, format, "")));
        }
    }
}
