//! Cuts a text into terms, each with the meaning that the lexicon knows for it.

use super::lexicon::{self, Class};
use super::{among, has_digit, is_han};
use crate::text::normalise;

/// The most words, or Chinese characters, in a phrase of the lexicon.
const LONGEST_PHRASE: usize = 4;
/// A count has no more digits than this. A longer number is a year or an id.
const MAX_COUNT_DIGITS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub meaning: String,
    pub class: Class,
}

/// Words and numbers in lower case, and Chinese characters one by one.
pub fn tokens(text: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let mut in_word = false;
    for character in normalise(text).chars().filter(|&character| character != '\'') {
        let is_letter = character.is_alphanumeric() && !is_han(character);
        match tokens.last_mut() {
            Some(word) if in_word && is_letter => word.push(character),
            _ if character.is_alphanumeric() => tokens.push(character.into()),
            _ if character == '&' => tokens.push("and".into()),
            _ => {}
        }
        in_word = is_letter;
    }
    tokens
}

/// The terms of a text, without fillers.
pub fn terms(text: &str) -> Vec<Term> {
    let tokens = tokens(text);
    let mut terms = Vec::new();
    let mut rest = &tokens[..];
    while let Some(word) = rest.first() {
        let mut lengths = (1..=rest.len().min(LONGEST_PHRASE)).rev();
        let known = lengths.find_map(|length| Some((length, known_term(&rest[..length].concat())?)));
        // A letter at the end numbers a thing, as in "Plan A".
        let is_letter = rest.len() == 1 && tokens.len() > 1 && word.len() == 1;
        let letter = is_letter.then(|| (1, Term { meaning: word.clone(), class: Class::Number }));
        let (length, term) = letter.or(known).unwrap_or_else(|| (1, unknown_term(word)));
        if term.class != Class::Filler {
            terms.push(term);
        }
        rest = &rest[length..];
    }
    terms
}

fn known_term(phrase: &str) -> Option<Term> {
    let plural = || lexicon::look_up(&singular(phrase)).filter(|(_, class)| *class == Class::Common);
    let (meaning, class) = lexicon::look_up(phrase).or_else(plural)?;
    Some(Term { meaning: meaning.into(), class })
}

fn unknown_term(word: &str) -> Term {
    let undone = ["un", "de", "dis"].iter().find_map(|prefix| lexicon::look_up(word.strip_prefix(prefix)?));
    match undone {
        _ if has_digit(word) => Term { meaning: word.into(), class: Class::Number },
        Some((_, Class::Action | Class::Grave | Class::Neutral)) => {
            Term { meaning: word.into(), class: Class::Grave }
        }
        _ => Term { meaning: word.into(), class: Class::Unknown },
    }
}

pub fn singular(word: &str) -> String {
    match word.strip_suffix('s') {
        Some(stem) if stem.len() > 2 && !stem.ends_with('s') => {
            stem.strip_suffix("ie").map_or_else(|| stem.to_owned(), |stem| format!("{stem}y"))
        }
        _ => word.to_owned(),
    }
}

pub fn is_grave(text: &str) -> bool {
    terms(text).iter().any(|term| term.class == Class::Grave)
}

/// Whether a control of this name does something to the record beside it.
pub fn acts_on_record(name: &str) -> bool {
    terms(name).iter().any(|term| match term.class {
        Class::Grave => !among(lexicon::PAGE_ACTIONS, &term.meaning),
        _ => among(lexicon::RECORD_ACTIONS, &term.meaning),
    })
}

/// Whether a text begins with a verb, as the names of buttons do.
pub fn is_command(text: &str) -> bool {
    terms(text).first().is_some_and(|term| {
        matches!(term.class, Class::Action | Class::Grave | Class::Neutral)
            || among("detail more", &term.meaning)
    })
}

/// Whether every word is one that any application might use.
pub fn is_common(text: &str) -> bool {
    terms(text).iter().all(|term| !matches!(term.class, Class::Unknown | Class::Number))
}

/// A text without the numbers that count things, as in `Inbox (3)` and `3 results`, but with those that identify.
pub fn without_counts(text: &str) -> String {
    let text = normalise(text);
    let mut kept = String::new();
    let mut rest = text.as_str();
    while let Some(start) = rest.find(|character: char| character.is_ascii_digit()) {
        let (before, tail) = rest.split_at(start);
        let (number, after) = tail.split_at(tail.bytes().take_while(u8::is_ascii_digit).count());
        kept.push_str(before);
        rest = after;
        if number.len() <= MAX_COUNT_DIGITS && is_count(&kept, after.trim_start_matches('+')) {
            rest = after.trim_start_matches('+');
        } else {
            kept.push_str(number);
        }
    }
    (kept + rest).replace("()", "").replace("[]", "")
}

fn is_count(before: &str, after: &str) -> bool {
    let is_bracketed = before.ends_with(['(', '[']) && after.starts_with([')', ']']);
    let stands_alone =
        !before.ends_with(|last: char| last.is_ascii_alphanumeric() || "#$€£¥.,-第".contains(last));
    let is_unit = |word: &String| {
        among(lexicon::UNITS, word) || singular(word) != *word || among("item result row record", word)
    };
    // In `Room 3 settings` the number belongs to the word before it.
    let follows_noun = || {
        let last = terms(before).pop().filter(|_| before.ends_with(' '));
        last.is_some_and(|term| matches!(term.class, Class::Common | Class::Unknown))
    };
    let is_measured = || {
        after.starts_with(|next| next == ' ' || is_han(next))
            && tokens(after).first().is_some_and(is_unit)
            && !follows_noun()
    };
    let fills_tray =
        || after.is_empty() && terms(before).last().is_some_and(|term| among(lexicon::TRAYS, &term.meaning));
    is_bracketed || fills_tray() || (stands_alone && (before.ends_with(" of ") || is_measured()))
}
