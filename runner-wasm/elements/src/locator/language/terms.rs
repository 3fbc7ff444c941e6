//! Cuts a text into terms, each with the meaning that the lexicon knows for it.

use super::lexicon::{Class, List, Meaning};
use super::{has_digit, is_han};
use crate::text::normalise;

/// The most words, or Chinese characters, in a phrase of the lexicon.
const LONGEST_PHRASE: usize = 4;

/// Two are equal if they are synonyms.
#[derive(Clone, Debug)]
pub struct Term {
    pub meaning: Meaning,
    pub word: String,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        use Meaning::{Figure, Noun, Undoing, Unknown};
        self.meaning == other.meaning
            && (self.word == other.word || !matches!(self.meaning, Noun | Undoing | Figure | Unknown))
    }
}

impl Term {
    pub fn class(&self) -> Class {
        self.meaning.class()
    }

    /// It is no word that any application might use, and so may be a record's name or number.
    pub fn is_particular(&self) -> bool {
        matches!(self.meaning, Meaning::Unknown | Meaning::Figure)
    }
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
        let letter = is_letter.then(|| (1, Term { meaning: Meaning::Figure, word: word.clone() }));
        let (length, term) = letter.or(known).unwrap_or_else(|| (1, unknown_term(word)));
        if term.meaning != Meaning::Filler {
            terms.push(term);
        }
        rest = &rest[length..];
    }
    terms
}

fn known_term(phrase: &str) -> Option<Term> {
    let look_up = |word: String| Some(Term { meaning: Meaning::of(&word)?, word });
    look_up(phrase.into()).or_else(|| look_up(singular(phrase)).filter(|term| term.class() == Class::Common))
}

fn unknown_term(word: &str) -> Term {
    let undone = List::UndoingPrefixes.words().find_map(|prefix| Meaning::of(word.strip_prefix(prefix)?));
    let meaning = match undone.map(Meaning::class) {
        _ if has_digit(word) => Meaning::Figure,
        Some(Class::Action | Class::Consequential | Class::Neutral) => Meaning::Undoing,
        _ => Meaning::Unknown,
    };
    Term { meaning, word: word.into() }
}

pub fn singular(word: &str) -> String {
    match word.strip_suffix('s') {
        Some(stem) if stem.len() > 2 && !stem.ends_with('s') => {
            stem.strip_suffix("ie").map_or_else(|| stem.to_owned(), |stem| format!("{stem}y"))
        }
        _ => word.to_owned(),
    }
}

/// Whether any term of a text has such a meaning.
pub fn says(text: &str, test: impl Fn(Meaning) -> bool) -> bool {
    terms(text).iter().any(|term| test(term.meaning))
}

pub fn says_only(text: &str, meanings: &[Meaning]) -> bool {
    let terms = terms(text);
    !terms.is_empty() && terms.iter().all(|term| meanings.contains(&term.meaning))
}

pub fn is_consequential(text: &str) -> bool {
    says(text, |meaning| meaning.class() == Class::Consequential)
}

/// [`is_consequential`] for a sentence, whose verb may be inflected: "Borax will be deleted."
pub fn mentions_consequential(text: &str) -> bool {
    let is_inflected = |word: &String| {
        let stems = List::Inflections.words().chain(["s"]).filter_map(|ending| word.strip_suffix(ending));
        let mut meanings = stems.flat_map(|stem| {
            Meaning::of(stem)
                .or_else(|| Meaning::of(&format!("{stem}e")))
                .or_else(|| Meaning::of(stem.get(..stem.len().checked_sub(1)?)?))
        });
        meanings.any(|meaning| meaning.class() == Class::Consequential)
    };
    is_consequential(text) || tokens(text).iter().any(is_inflected)
}

/// Whether a control of this name does something to the record beside it.
pub fn acts_on_record(name: &str) -> bool {
    says(name, Meaning::acts_on_record)
}

pub fn is_action(name: &str) -> bool {
    says(name, |meaning| meaning.is_verb() || meaning.class() == Class::Neutral)
}

/// Whether a text begins with a verb, as the names of buttons do.
pub fn is_command(text: &str) -> bool {
    terms(text).first().is_some_and(|term| {
        term.meaning.is_verb()
            || term.class() == Class::Neutral
            || matches!(term.meaning, Meaning::Detail | Meaning::More)
    })
}

/// Whether every word is one that any application might use.
pub fn is_common(text: &str) -> bool {
    !terms(text).iter().any(Term::is_particular)
}
