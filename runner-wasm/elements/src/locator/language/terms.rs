//! Cuts a text into terms, each with the meaning that the lexicon knows for it.

use super::lexicon::{self, Class};
use super::{among, has_digit, is_han};
use crate::text::normalise;

/// The most words, or Chinese characters, in a phrase of the lexicon.
const LONGEST_PHRASE: usize = 4;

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
    let undone =
        ["un", "de", "dis", "re"].iter().find_map(|prefix| lexicon::look_up(word.strip_prefix(prefix)?));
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
