//! Whether a heading names one record, as "Edit customer Alder" does, and whether another heading names the same.

use super::counts::without_counts;
use super::dates::{is_redated, is_time, split_dates};
use super::lexicon::{Class, List, Meaning};
use super::meaning::{Difference, has};
use super::terms::{Term, is_command, is_common, mentions_consequential, terms, tokens};
use super::{fold, is_han, same};

/// A name in a sentence is no longer than this, in words or Chinese characters.
const MAX_NAME_TOKENS: usize = 12;

pub struct Title {
    /// What is left once the words that any application uses are taken away.
    particular: Vec<Term>,
    frame: Vec<Term>,
    /// What quotes, a colon or capitals set off as a name.
    marked: String,
}

impl Title {
    pub fn new(text: &str) -> Self {
        let folded = fold(text);
        // A greeting names whoever is signed in, not what the page is about.
        let is_about_nothing = is_time(text) || List::Greetings.words().any(|word| folded.starts_with(word));
        let text = if is_about_nothing { "" } else { text };
        let changes =
            |word: &&str| (word.len() > 4 && is_time(word)) || word.contains(['$', '€', '£', '¥', '￥', '%']);
        let words: Vec<_> = text.split_whitespace().filter(|word| !changes(word)).collect();
        let text = words.join(" ");
        let (dates, _) = split_dates(&text);
        let undated = terms(&without_counts(&text)).into_iter().filter(|term| !dates.contains(&term.word));
        let (particular, frame) = undated.partition(Term::is_particular);
        let marked = Some(marked_name(&text))
            .filter(|name| split_dates(name).0.is_empty() && !dates.contains(&fold(name)));
        Self { particular, frame, marked: marked.unwrap_or_default() }
    }

    pub fn sets_off_a_name(&self) -> bool {
        !self.marked.is_empty() || has(&self.particular, Class::Number)
    }

    /// It leaves no doubt that the page is about one record.
    pub fn is_explicit(&self) -> bool {
        let handles_one =
            self.frame.iter().any(|term| matches!(term.meaning, Meaning::Edit | Meaning::Delete));
        let is_step = self.frame.iter().any(|term| term.word == "step");
        (has(&self.particular, Class::Number) && !is_step) || (handles_one && !self.marked.is_empty())
    }

    pub fn may_name_a_record(&self) -> bool {
        !self.particular.is_empty() || !self.marked.is_empty()
    }

    pub fn names_same(&self, other: &Self) -> bool {
        let numbers = |title: &Self| -> Vec<Term> {
            title.particular.iter().filter(|term| term.class() == Class::Number).cloned().collect()
        };
        if numbers(self) != numbers(other) {
            false
        } else if !self.marked.is_empty() && !other.marked.is_empty() {
            same(&self.marked, &other.marked)
        } else {
            self.particular == other.particular || (self.marked.is_empty() && !numbers(self).is_empty())
        }
    }

    /// The other says the same but for its number.
    pub fn is_renumbered(&self, other: &Self) -> bool {
        let words = |title: &Self| -> Vec<Term> {
            title.particular.iter().filter(|term| term.class() != Class::Number).cloned().collect()
        };
        self.is_explicit() && other.is_explicit() && self.frame == other.frame && words(self) == words(other)
    }

    /// The other says the same about something else.
    pub fn names_another(&self, other: &Self) -> bool {
        self.may_name_a_record()
            && other.may_name_a_record()
            && !self.names_same(other)
            && (self.frame == other.frame || (self.sets_off_a_name() && other.sets_off_a_name()))
    }
}

/// "Order 1043 was created" does. A state or a caption does not: "Created", "Created by Kim", "Not created".
pub fn announces_creation(text: &str) -> bool {
    let words = tokens(text);
    let ends_clause = |at: usize| words.get(at + 1).is_none_or(|next| List::AfterCreated.has(next));
    let says = |word: &str| match word.is_ascii() {
        true => words.iter().position(|each| each == word).is_some_and(|at| at > 0 && ends_clause(at)),
        false => text.contains(word) && fold(text) != word || word.ends_with("成功") && text.contains(word),
    };
    List::Created.words().any(says) && !words.iter().any(|word| List::NotCreated.has(word))
}

/// Whether `new` is the sentence `old` with another record in it: "Boreal will be deleted."
pub fn states_another(old: &str, new: &str) -> bool {
    let sentences = |text: &'_ str| -> Vec<String> {
        text.split(['。', '？', '！', '?', '!'])
            .flat_map(|part| part.split(". "))
            .map(str::to_owned)
            .collect()
    };
    let (before, now) = (sentences(old), sentences(new));
    let mut changed = before.iter().filter(|old| !now.iter().any(|new| same(old, new)));
    let reports_success =
        List::Successes.words().any(|word| fold(old).contains(word)) || announces_creation(old);
    !reports_success && changed.any(|old| now.iter().any(|new| swaps_record(old, new)))
}

fn swaps_record(old: &str, new: &str) -> bool {
    let (before, now) = (tokens(old), tokens(new));
    let start = before.iter().zip(&now).take_while(|(one, other)| one == other).count();
    let ends = before[start..].iter().rev().zip(now[start..].iter().rev());
    let end = ends.take_while(|(one, other)| one == other).count();
    let (lost, gained) = (&before[start..before.len() - end], &now[start..now.len() - end]);
    // A name may gain or lose a word, but a sentence that only goes on says the same.
    let is_in_place = start + end >= 2
        && lost.len().max(gained.len()) <= MAX_NAME_TOKENS
        && (end > 0 || !(lost.is_empty() || gained.is_empty()));
    let words = Difference::of(&lost.join(" "), &gained.join(" "));
    let is_name =
        |term: &Term| term.meaning == Meaning::Unknown && is_written_as_name(&term.word, [old, new]);
    let is_number = |term: &Term| term.meaning == Meaning::Figure && term.word.len() > 3;
    let is_other = match mentions_consequential(old) {
        true => words.changed().any(Term::is_particular) || (words.is_swap() && words.touches(Class::Common)),
        false => !is_redated(old, new) && words.changed().any(|term| is_name(term) || is_number(term)),
    };
    is_in_place && is_other
}

/// Capitals, an address or quotes show a name. Chinese has no capitals, so any word there may be one.
fn is_written_as_name(word: &str, texts: [&str; 2]) -> bool {
    let is_set_off = |written: &str| {
        let is_joined = written.trim_end_matches(['.', ',']).contains(['@', '_', '.', '"', '“']);
        tokens(written).iter().any(|each| each == word)
            && (is_joined || written.starts_with(char::is_uppercase))
    };
    word.contains(is_han) || texts.iter().flat_map(|text| text.split_whitespace()).any(is_set_off)
}

fn marked_name(text: &str) -> String {
    if let Some(quoted) = text.split(['"', '“', '”', '「', '」', '《', '》', '【', '】']).nth(1) {
        return quoted.to_owned();
    }
    if let Some((_, after)) = text.split_once([':', '：']) {
        return after.trim().to_owned();
    }
    let sentence = text.split_terminator(['?', '!']).next().unwrap_or_default();
    let words: Vec<_> = sentence.split(". ").next().unwrap_or_default().split_whitespace().collect();
    // A capital marks nothing at the start or in Title Case, unless the word is no common one.
    let is_sentence_case = words.iter().any(|word| word.starts_with(char::is_lowercase) && word.len() > 3);
    let follows_verb = words.first().is_some_and(|word| is_command(word));
    let is_name = |&(index, word): &(usize, &&str)| {
        word.starts_with(char::is_uppercase)
            && if is_common(word) { index > 0 && is_sentence_case } else { is_sentence_case || follows_verb }
    };
    let names: Vec<_> = words.iter().enumerate().filter(is_name).collect();
    // "Borax will be deleted" begins with its name.
    let is_subject = words.get(1).is_some_and(|next| Meaning::of(next) == Some(Meaning::Filler))
        && mentions_consequential(text);
    let is_only_first = matches!(names[..], [(0, _)]) && !is_subject;
    names.into_iter().filter(|_| !is_only_first).map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
}
