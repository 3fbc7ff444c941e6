//! Dates and times in a text.

use super::has_digit;
use super::lexicon::List;
use super::terms::{singular, tokens};

/// Counted from 1.
pub fn month_named(word: &str) -> Option<usize> {
    List::Months
        .words()
        .position(|month| word.len() >= 3 && word.is_ascii() && month.starts_with(word))
        .map(|index| index % 12 + 1)
}

/// Whether the whole text is a date, a time or a duration.
pub fn is_time(text: &str) -> bool {
    let words = tokens(text);
    let letters = || {
        let runs = words.iter().flat_map(|word| word.split(|character: char| character.is_ascii_digit()));
        runs.filter(|run| !run.is_empty())
    };
    let is_time_word = |word| List::Times.has(&singular(word)) || month_named(word).is_some();
    if words.is_empty() || !letters().all(is_time_word) {
        return false;
    }
    if !has_digit(text) {
        return letters().any(|word| List::RelativeTimes.has(word));
    }
    let lengths: Vec<_> =
        text.split(|each: char| !each.is_ascii_digit()).map(str::len).filter(|length| *length > 0).collect();
    let is_numeric_date = matches!(lengths[..], [4, 1 | 2, 1 | 2, ..] | [1 | 2, 1 | 2, 4, ..])
        || (matches!(lengths[..], [1 | 2, 1 | 2, ..]) && text.contains([':', '/']));
    // A letter or two with a number, such as `A12`, is a code.
    is_numeric_date || letters().any(|word| word.len() > 2 && word != "号")
}

/// The tokens of a text that are part of a date, and the others.
pub fn split_dates(text: &str) -> (Vec<String>, Vec<String>) {
    let (mut dates, mut rest) = (Vec::new(), Vec::new());
    for run in tokens(text).chunk_by(|one, other| may_be_in_date(one) == may_be_in_date(other)) {
        let lengths: Vec<_> = run.iter().filter(|word| has_digit(word)).map(String::len).collect();
        let names_month = run.iter().any(|word| word == "月" || month_named(word).is_some());
        let is_numeric = lengths.len() >= 3 && lengths.contains(&4);
        let is_date = may_be_in_date(&run[0]) && (is_numeric || (names_month && !lengths.is_empty()));
        if is_date { &mut dates } else { &mut rest }.extend_from_slice(run);
    }
    (dates, rest)
}

fn may_be_in_date(word: &str) -> bool {
    let ending = word.trim_start_matches(|each: char| each.is_ascii_digit());
    match word[..word.len() - ending.len()].parse::<u16>() {
        Ok(number) => {
            (number < 60 || (1900..2200).contains(&number)) && (ending.is_empty() || List::Times.has(ending))
        }
        Err(_) => {
            let is_weekday = word.len() >= 3 && List::Weekdays.words().any(|day| day.starts_with(word));
            is_weekday || month_named(word).is_some() || matches!(word, "年" | "月" | "日" | "周")
        }
    }
}

/// Whether two texts say the same but for their dates, as one that shows today's does from day to day.
pub fn is_redated(old: &str, new: &str) -> bool {
    let ((old_dates, old_rest), (new_dates, new_rest)) = (split_dates(old), split_dates(new));
    !old_dates.is_empty() && !new_dates.is_empty() && old_dates != new_dates && old_rest == new_rest
}

pub fn mentions(text: &str, [year, month, day]: [u16; 3]) -> bool {
    let (dates, _) = split_dates(text);
    let number = |word: &String| {
        word.trim_end_matches(char::is_alphabetic).parse().ok().or_else(|| Some(month_named(word)? as u16))
    };
    let numbers: Vec<u16> = dates.iter().filter_map(number).collect();
    let has_day = numbers.windows(2).any(|pair| *pair == [month, day] || *pair == [day, month]);
    has_day && (numbers.contains(&year) || numbers.iter().all(|number| *number < 1900))
}

/// The month that a calendar's caption names, counted from the start of year 0.
pub fn month_in(caption: &str) -> Option<i32> {
    let numbers =
        || caption.split(|each: char| !each.is_ascii_digit()).filter_map(|run| run.parse::<i32>().ok());
    let year = numbers().find(|number| (1000..3000).contains(number))?;
    let named = tokens(caption).iter().find_map(|word| month_named(word));
    // 十二月 holds 二月, and comes after it.
    let spelt = || List::Months.words().enumerate().filter(|(_, month)| caption.contains(month)).last();
    let month = named.or_else(|| spelt().map(|(index, _)| index % 12 + 1)).map(|month| month as i32);
    Some(year * 12 + month.or_else(|| numbers().find(|number| (1..=12).contains(number)))? - 1)
}
