//! Words for people, kept as a value until the reader's language is known.

mod catalogue;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

pub use catalogue::{Language, is_message_key};
use serde::{Deserialize, Serialize};
use serde_json::Number;

/// `Display` gives the English.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Text {
    /// The same in every language: what a user or a page wrote, what only programs are told, or a sentence that an
    /// earlier release stored.
    Plain(String),
    /// Boxed, since a failure holds several texts and is passed up through every call of a step.
    Message(Box<Message>),
}

/// A message of the catalogues in `locales/`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub key: Cow<'static, str>,
    #[serde(default, rename = "with", skip_serializing_if = "BTreeMap::is_empty")]
    arguments: BTreeMap<Cow<'static, str>, Argument>,
}

/// A number is kept apart from text, since it chooses between plural forms.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Argument {
    Number(Number),
    Text(Text),
}

/// `text!("cases-moved", count = 3)`. The key may be computed, as `format!("status-{status}")`.
///
/// Pass users' text whole and leave quotation marks to the catalogue: a secret that was cut or escaped is no longer
/// found by those who mask it.
#[macro_export]
macro_rules! text {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Text::message($key.into(), vec![$((stringify!($name), $crate::Argument::from($value))),*])
    };
}

impl Text {
    #[doc(hidden)]
    pub fn message(key: Cow<'static, str>, arguments: Vec<(&'static str, Argument)>) -> Self {
        let arguments = arguments.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self::Message(Box::new(Message { key, arguments }))
    }

    /// `key` names a message of `$first` and `$second`, such as `join-comma`.
    pub fn join(key: &'static str, parts: impl IntoIterator<Item: Into<Self>>) -> Self {
        // By halves, as JSON readers refuse deep nesting.
        fn halves(key: &'static str, mut parts: Vec<Text>) -> Text {
            if parts.len() < 2 {
                return parts.pop().unwrap_or_default();
            }
            let second = parts.split_off(parts.len() / 2);
            text!(key, first = halves(key, parts), second = halves(key, second))
        }
        halves(key, parts.into_iter().map(Into::into).collect())
    }

    pub fn say(&self, language: Language) -> String {
        match self {
            Self::Plain(text) => text.clone(),
            Self::Message(message) => catalogue::format(language, &message.key, &message.arguments),
        }
    }

    /// Becomes its English, which is what programs are given.
    pub fn flatten(&mut self) -> &mut String {
        *self = Self::Plain(self.to_string());
        self.texts_mut().remove(0)
    }

    /// Everything in it that a user or a page may have written, and so all that can hold a secret.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Plain(text) => vec![text],
            Self::Message(message) => (message.arguments.values_mut())
                .flat_map(|argument| match argument {
                    Argument::Text(text) => text.texts_mut(),
                    Argument::Number(_) => Vec::new(),
                })
                .collect(),
        }
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::Plain(String::new())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.say(Language::English))
    }
}

impl<T: Into<Text>> From<T> for Argument {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

macro_rules! convert {
    ($($from:ty),+ => $to:ty: |$value:ident| $body:expr) => {$(
        impl From<$from> for $to {
            fn from($value: $from) -> Self {
                $body
            }
        }
    )+};
}

convert!(&str, &String => Text: |text| Self::Plain(text.to_owned()));
convert!(String => Text: |text| Self::Plain(text));
convert!(&Text => Text: |text| text.clone());
convert!(u16, i32, u32, i64, u64, usize => Argument: |number| Self::Number(number.into()));
convert!(f64 => Argument: |number| Self::Number(Number::from_f64(number).unwrap_or(0.into())));
