//! Tells an ordinary word from the echo of a secret.
//!
//! A password such as `admin` is also a user's name, a link and an id. To mask those would give it away, and would break
//! the case once it is replaced. So a secret that could be a word, and was there before it was typed, is masked only in
//! its own field.

use std::collections::BTreeSet;

use crate::redact::Redactor;
use crate::{Action, PlainSecret, Step, credential};

/// Default passwords that any app says, whether or not it has said them yet.
#[rustfmt::skip]
const EVERYDAY_WORDS: [&str; 20] = [
    "admin", "administrator", "default", "demo", "false", "guest", "login", "manager", "none", "operator", "pass",
    "password", "root", "secret", "system", "test", "token", "true", "user", "welcome",
];

const MAX_LETTERS: usize = 12;
const MAX_DIGITS: usize = 4;

/// What a flow has said so far.
#[derive(Clone, Default)]
pub struct Vocabulary {
    words: BTreeSet<String>,
    user_names: BTreeSet<String>,
}

/// A word, a short number or both, such as `tulip`, `2024` or `Admin123`, or a number that anyone would make up. Any
/// other secret is one wherever it stands.
pub fn could_be_a_word(plain: &str) -> bool {
    let letters = plain.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_spelt_as_one =
        letters.chars().all(char::is_alphabetic) && letters.chars().skip(1).all(char::is_lowercase);
    let count = letters.chars().count();
    is_everyday(plain)
        || is_made_up_number(plain)
        || (is_spelt_as_one
            && count <= MAX_LETTERS
            && count != 1
            && plain.len() - letters.len() <= MAX_DIGITS)
}

/// Such as `123456` or `888888`, which testers use for passwords and for data alike.
fn is_made_up_number(plain: &str) -> bool {
    ["01234567890", "9876543210"].iter().any(|run| run.contains(plain))
        || ('0'..='9').any(|digit| plain.chars().all(|each| each == digit))
}

pub(crate) fn is_everyday(plain: &str) -> bool {
    plain.trim().chars().count() <= 1 || EVERYDAY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(plain))
}

impl Vocabulary {
    /// What a case says before it types into the element of the step at `index`.
    pub fn before(start_url: &str, steps: &[Step], index: usize) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.note(start_url);
        for (place, step) in steps.iter().enumerate().take(index + 1) {
            vocabulary.note_surroundings(step);
            if place < index {
                vocabulary.note_values(step);
            }
        }
        vocabulary
    }

    pub fn note(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_numeric() && !c.is_lowercase() && !c.is_uppercase());
        self.words.extend(words.map(str::to_lowercase).filter(|word| could_be_a_word(word)));
    }

    /// `field_names` are those of the field that took it.
    pub fn note_typed(&mut self, field_names: &[String], text: &str) {
        self.note(text);
        if field_names.iter().any(|name| credential::names_user(name)) {
            self.user_names.insert(text.to_owned());
        }
    }

    /// The step's element and page.
    pub fn note_surroundings(&mut self, step: &Step) {
        for target in step.action.targets() {
            target.clone().texts_mut().into_iter().for_each(|text| self.note(text));
        }
        self.note(&step.context.url);
        self.note(&step.context.title);
    }

    /// What the step types or expects, unless that is a credential.
    pub fn note_values(&mut self, step: &Step) {
        match &step.action {
            Action::Fill { target, .. } if target.names_credential() => {}
            Action::Fill { target, value, .. } => self.note_typed(&target.field_names(), &value.to_string()),
            other => other.value().into_iter().for_each(|value| self.note(&value.to_string())),
        }
    }

    /// Whether a secret that is typed now merely equals something that was there already.
    pub fn has(&self, plain: &str) -> bool {
        is_everyday(plain)
            || self.user_names.iter().any(|name| Redactor::new([&PlainSecret::new(plain)]).holds_secret(name))
            || (could_be_a_word(plain) && self.words.contains(&plain.to_lowercase()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Query, Selector, Target, Template};

    fn fill(label: &str, value: &str) -> Step {
        let target =
            Target::Query(Query { selector: Selector::Label(label.into()), has_text: None, within: None });
        Action::Fill { target, value: Template::new(value), keys: false, held: None }.into()
    }

    #[test]
    fn a_word_that_was_there_before_the_secret_was_typed_is_ordinary() {
        let steps = [
            fill("Note", "Tulip 2024, code X7K2P9 or 482913, order 123456"),
            fill("Word", "orchid"),
            fill("Later", "fern"),
        ];
        let before = Vocabulary::before("/shop", &steps, 1);
        for ordinary in ["tulip", "2024", "123456", "shop", "word", "password", "Admin", "1"] {
            assert!(before.has(ordinary), "{ordinary}");
        }
        for secret in ["orchid", "fern", "X7K2P9", "482913", "42"] {
            assert!(!before.has(secret), "{secret}");
        }
    }

    #[test]
    fn a_users_name_stays_one_when_the_password_is_the_same() {
        let has = |label| {
            Vocabulary::before("/", &[fill(label, "li.wei_07"), fill("Password", "")], 1).has("li.wei_07")
        };
        assert_eq!(["User name", "账号", "Note", "User password"].map(has), [true, true, false, false]);
    }
}
