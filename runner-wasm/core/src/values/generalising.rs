//! Puts references back into text from the page, wherever it shows a value that the case has used.

use std::ops::Range;

use cuecast_protocol::{Day, Locator, Scope, ScopeKind, Template};

use super::Values;

/// A shorter number is too likely to stand in a page by chance.
const ID_CHARS: usize = 4;

impl Values {
    /// A template for text from the page, with a reference wherever it shows a value that the case has used. The
    /// row that a case made with a unique name is then found again under the next run's name. A value that could
    /// stand there by chance counts only if its reference is among those `named` by the step.
    pub fn generalise(&self, text: &str, named: &[String]) -> Template {
        let is_meant = |(reference, value): &(&String, &String)| {
            let looks_like_an_id =
                value.chars().count() >= ID_CHARS && value.contains(|c: char| c.is_ascii_digit());
            let is_telling = is_generated(reference) || (looks_like_an_id && !is_date(reference));
            !value.is_empty() && (is_telling || named.contains(reference))
        };
        let mut longest_first: Vec<_> = self.used.iter().filter(is_meant).collect();
        longest_first.sort_by_key(|(_, value)| usize::MAX - value.len());
        longest_first.into_iter().fold(Template::literal(text), |template, (reference, value)| {
            template.map_text(|piece| {
                let stands_alone = |range: &Range<usize>| {
                    let neighbours =
                        [piece[..range.start].chars().next_back(), piece[range.end..].chars().next()];
                    is_generated(reference)
                        || !neighbours.into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
                };
                let ranges = piece.match_indices(value.as_str()).map(|(at, _)| at..at + value.len());
                Template::spliced(piece, ranges.filter(stands_alone).map(|range| (range, reference.clone())))
            })
        })
    }

    /// A calendar's day or month that a step names by a date moves with that date, and so does the month or year
    /// around it.
    fn generalise_day(
        &self,
        Locator { element, .. }: &mut Locator,
        seen: (Option<String>, Option<Day>),
        named: &[String],
    ) {
        let (Some(today), (Some(shown), seen_day)) = (self.today, seen) else { return };
        for day in named.iter().filter_map(|reference| Some(Day::in_value(&Template::new(reference))?.0)) {
            let Some(date) = day.on(today).filter(|date| date.to_string().starts_with(&shown)) else {
                continue;
            };
            if !shown.contains('-') {
                let year = element.scopes.iter_mut().filter(|scope| scope.kind == ScopeKind::Month);
                year.for_each(|scope| scope.key = vec![day.written("YYYY").source().to_owned().into()]);
            } else if seen_day.is_none_or(|own| own == Day::Fixed(date)) {
                element.set_day(day);
            }
        }
    }

    pub fn generalise_locator(&self, locator: &mut Locator, named: &[String]) {
        let (seen_month, seen_day) =
            (locator.element.scope(ScopeKind::Month).map(Scope::label), locator.element.day());
        for text in locator.texts_mut() {
            *text = self.generalise(text, named).source().to_owned();
        }
        self.generalise_day(locator, (seen_month, seen_day), named);
    }
}

/// No page shows its value by chance.
pub(super) fn is_generated(reference: &str) -> bool {
    reference.starts_with("{{$") && !is_date(reference)
}

fn is_date(reference: &str) -> bool {
    reference.starts_with("{{$today")
}
