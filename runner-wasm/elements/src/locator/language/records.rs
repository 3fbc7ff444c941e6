//! Whether a heading names one record, as "Edit customer Alder" does, and whether another heading names the same.

use super::cells::is_time;
use super::counts::without_counts;
use super::lexicon::{CREATED, Class};
use super::meaning::has;
use super::terms::{Term, is_command, is_common, terms, tokens};
use super::{among, fold, same};

/// A greeting names whoever is signed in, not what the page is about.
const GREETINGS: [&str; 7] = ["welcome", "hello", "hi,", "good", "欢迎", "你好", "您好"];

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
        let is_about_nothing = is_time(text) || GREETINGS.iter().any(|word| folded.starts_with(word));
        let text = if is_about_nothing { "" } else { text };
        let changes =
            |word: &&str| (word.len() > 4 && is_time(word)) || word.contains(['$', '€', '£', '¥', '￥', '%']);
        let words: Vec<_> = text.split_whitespace().filter(|word| !changes(word)).collect();
        let text = words.join(" ");
        let (particular, frame) = (terms(&without_counts(&text)).into_iter())
            .partition(|term| matches!(term.class, Class::Unknown | Class::Number));
        Self { particular, frame, marked: marked_name(&text) }
    }

    /// It leaves no doubt that the page is about one record.
    pub fn is_explicit(&self) -> bool {
        let handles_one = self.frame.iter().any(|term| among("edit delete", &term.meaning));
        let is_step = self.frame.iter().any(|term| term.meaning == "step");
        (has(&self.particular, Class::Number) && !is_step) || (handles_one && !self.marked.is_empty())
    }

    pub fn may_name_a_record(&self) -> bool {
        !self.particular.is_empty() || !self.marked.is_empty()
    }

    pub fn names_same(&self, other: &Self) -> bool {
        let numbers = |title: &Self| -> Vec<Term> {
            title.particular.iter().filter(|term| term.class == Class::Number).cloned().collect()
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
            title.particular.iter().filter(|term| term.class != Class::Number).cloned().collect()
        };
        self.is_explicit() && other.is_explicit() && self.frame == other.frame && words(self) == words(other)
    }

    /// The other says the same about something else.
    pub fn names_another(&self, other: &Self) -> bool {
        let is_set_off = |title: &Self| !title.marked.is_empty() || has(&title.particular, Class::Number);
        self.may_name_a_record()
            && other.may_name_a_record()
            && !self.names_same(other)
            && (self.frame == other.frame || (is_set_off(self) && is_set_off(other)))
    }
}

/// "Order 1043 was created" does. A state or a caption does not: "Created", "Created by Kim", "Not created".
pub fn announces_creation(text: &str) -> bool {
    let words = tokens(text);
    let ends_clause =
        |at: usize| words.get(at + 1).is_none_or(|next| among("successfully thank thanks", next));
    let says = |word: &str| match word.is_ascii() {
        true => words.iter().position(|each| each == word).is_some_and(|at| at > 0 && ends_clause(at)),
        false => text.contains(word) && fold(text) != word || word.ends_with("成功") && text.contains(word),
    };
    CREATED.split(' ').any(says) && !words.iter().any(|word| among("not no never recently last 未", word))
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
    let is_only_first = matches!(names[..], [(0, _)]);
    names.into_iter().filter(|_| !is_only_first).map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
}
