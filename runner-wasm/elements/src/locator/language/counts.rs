//! Tells the numbers that count things, and may change, from those that identify.

use super::cells::{CellKind, cell_kind_of_text, has_aspect};
use super::lexicon::{Class, List, Meaning};
use super::terms::{is_common, says_only, singular, terms, tokens};
use super::{has_digit, is_han};
use crate::text::normalise;

/// A count has no more digits than this. A longer number is a year or an id.
const MAX_COUNT_DIGITS: usize = 3;

/// A text without the numbers that count things, as in `Inbox (3)` and `3 results`, but with those that identify.
pub fn without_counts(text: &str) -> String {
    let text = normalise(text);
    let mut kept = String::new();
    let mut rest = without_running_figures(&text);
    while let Some(start) = rest.find(|character: char| character.is_ascii_digit()) {
        let (before, tail) = rest.split_at(start);
        kept.push_str(before);
        if let Some(after) = after_range(tail).or_else(|| after_total(&kept, tail)) {
            rest = after;
            continue;
        }
        let (number, after) = tail.split_at(tail.bytes().take_while(u8::is_ascii_digit).count());
        rest = after;
        if number.len() <= MAX_COUNT_DIGITS && is_count(&kept, number, after.trim_start_matches('+')) {
            rest = after.trim_start_matches('+');
        } else {
            kept.push_str(number);
        }
    }
    (kept + rest).replace("()", "").replace("[]", "")
}

fn after_figure(text: &str) -> &str {
    text.trim_start_matches(|each: char| each.is_ascii_digit() || each == ',')
}

/// What follows the items that a list shows, as in `1-20 of 53`.
fn after_range(text: &str) -> Option<&str> {
    let rest = after_figure(text).trim_start();
    let end = ["-", "–", "~", "to"].iter().find_map(|dash| rest.strip_prefix(dash))?.trim_start();
    let after = after_figure(end);
    let next = tokens(after).into_iter().next()?;
    let counts = List::Totals.has(&next) || List::Counted.has(&singular(&next)) || next == "条";
    (counts && after.len() < end.len()).then_some(after)
}

/// What follows the number of all items. In `Report of 2031` there is none.
fn after_total<'t>(before: &str, text: &'t str) -> Option<&'t str> {
    let after = after_figure(text);
    let is_large = text[..text.len() - after.len()].trim_end_matches(',').contains(',');
    let follows_range = before.trim_start() == "of " || before.ends_with("  of ") || before.ends_with('共');
    let is_total = tokens(before).last().is_some_and(|word| List::Totals.has(word));
    (is_total && (follows_range || is_large)).then_some(after)
}

fn is_count(before: &str, number: &str, after: &str) -> bool {
    let is_bracketed =
        before.ends_with(['(', '[']) && after.starts_with([')', ']']) && !after[1..].starts_with('.');
    let stands_alone =
        !before.ends_with(|last: char| last.is_ascii_alphanumeric() || "#$€£¥.,-第".contains(last));
    let is_unit = |word: &String| List::Units.has(word) || singular(word) != *word;
    // In `Room 3 settings` the number belongs to the word before it.
    let follows_noun = || {
        let last = terms(before).pop().filter(|_| before.ends_with(' '));
        last.is_some_and(|term| matches!(term.class(), Class::Common | Class::Unknown))
    };
    let is_measured = || {
        after.starts_with(|next| next == ' ' || is_han(next))
            && tokens(after).first().is_some_and(|word| {
                List::Counted.has(word)
                    || List::Counted.has(&singular(word))
                    || (is_unit(word) && !follows_noun())
            })
    };
    let fills_tray = || after.is_empty() && is_tray(before);
    let is_single =
        || before.is_empty() && number == "1" && after.starts_with(' ') && tokens(after).len() == 1;
    is_bracketed
        || fills_tray()
        || is_single()
        || (stands_alone && (before.ends_with(" of ") || is_measured()))
}

/// `Approvals 3` without its number. Only for the name of a control: as data, `Windows 11` is not `Windows 10`.
pub fn without_trailing_count(text: &str) -> &str {
    let Some((words, number)) = text.rsplit_once(' ') else { return text };
    let words = words.trim_end_matches([' ', '·', '•', ':']);
    let is_plural = singular(words) != words
        && !["as", "is", "os", "us", "series"].iter().any(|end| words.ends_with(end));
    let is_count = number.len() <= MAX_COUNT_DIGITS && number.parse::<u16>().is_ok();
    if is_plural && is_count { words } else { text }
}

/// Whether the text ends in the name of something that holds things, or of the things that it holds.
fn is_tray(text: &str) -> bool {
    let text = text.trim_end_matches([' ', '·', '•', ':']);
    let word = text.rsplit(' ').next().unwrap_or_default();
    let is_plural = singular(word) != word && is_common(word);
    is_plural
        || cell_kind_of_text(text) == CellKind::State && has_aspect(text)
        || List::Trays.words().any(|tray| text.ends_with(tray) && !tray.is_ascii())
        || terms(text)
            .last()
            .is_some_and(|term| List::Trays.words().any(|tray| Meaning::of(tray) == Some(term.meaning)))
}

/// Drops a closing bracket of figures that change by themselves: `(1,204)`, `(2.5k)`, `(3 min ago)`, a cart's sum.
fn without_running_figures(text: &str) -> &str {
    let Some((name, inside)) = text.strip_suffix(')').and_then(|open| open.rsplit_once('(')) else {
        return text;
    };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = inside.split_once(',').is_some_and(|(head, rest)| {
        is_digits(head) && rest.split(',').all(|group| group.len() == 3 && is_digits(group))
    });
    let is_rounded = inside.strip_suffix(['k', '万']).is_some_and(|figure| figure.split('.').all(is_digits));
    let is_age = inside.ends_with(" ago") || inside.ends_with('前');
    let is_sum = inside.contains(['$', '€', '£', '¥']) && says_only(name, &[Meaning::Cart]);
    if is_grouped || is_rounded || is_age || is_sum { name } else { text }
}

/// The numbers that say how much of something is chosen, as in `10 GB` and `30 days`.
pub fn quantities(text: &str) -> Vec<String> {
    let words = tokens(without_running_figures(&normalise(text)));
    let is_measure = |word: &str| List::Measures.has(&singular(word));
    let measured = words.windows(2).filter(|pair| has_digit(&pair[0]) && is_measure(&pair[1]));
    measured.map(|pair| pair[0].clone()).collect()
}
