//! Words for people, from the Fluent catalogues in `locales/`: one folder a language, and one file an area.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use cuecast_protocol::Language;
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use include_dir::{Dir, include_dir};

type Catalogue = FluentBundle<FluentResource>;

static LOCALES: Dir = include_dir!("$CARGO_MANIFEST_DIR/locales");
static ENGLISH: LazyLock<Catalogue> = LazyLock::new(|| load(Language::English));
static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| load(Language::Chinese));

/// Something to say, before it is known to whom. `Display` gives the English.
#[derive(Clone, Debug)]
pub enum Text {
    /// English, for what only programs and agents are told.
    Plain(String),
    Message {
        key: Cow<'static, str>,
        arguments: Vec<(&'static str, Argument)>,
    },
}

/// A number is kept apart from text, since it chooses between plural forms.
#[derive(Clone, Debug)]
pub enum Argument {
    Text(String),
    Number(f64),
}

/// `text!("cases-moved", count = 3)`. The key may be computed, as `format!("status-{status}")`.
macro_rules! text {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::text::Text::Message {
            key: $key.into(),
            arguments: vec![$((stringify!($name), $crate::text::Argument::from($value))),*],
        }
    };
}
pub(crate) use text;

/// `t!(reader, "cases-moved", count = 3)`: a message in the language of anything that [`Reads`].
macro_rules! t {
    ($reader:expr, $($message:tt)+) => {{
        use $crate::text::Reads as _;
        $crate::text::text!($($message)+).say($reader.language())
    }};
}
pub(crate) use t;

pub(crate) trait Reads {
    fn language(&self) -> Language;
}

impl Reads for Language {
    fn language(&self) -> Language {
        *self
    }
}

impl Text {
    pub fn say(&self, language: Language) -> String {
        let (key, arguments) = match self {
            Self::Plain(english) => return english.clone(),
            Self::Message { key, arguments } => (key, arguments),
        };
        let catalogue = catalogue(language);
        let Some(pattern) = catalogue.get_message(key).and_then(|message| message.value()) else {
            tracing::error!("The catalogue lacks the message {key}");
            return key.to_string();
        };
        let arguments: FluentArgs =
            arguments.iter().map(|(name, value)| (*name, value.for_fluent())).collect();
        catalogue.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned()
    }
}

pub(crate) fn is_key(key: &str) -> bool {
    ENGLISH.has_message(key)
}

fn catalogue(language: Language) -> &'static Catalogue {
    match language {
        Language::English => &ENGLISH,
        Language::Chinese => &CHINESE,
    }
}

fn sources(language: Language) -> impl Iterator<Item = &'static str> {
    LOCALES.get_dir(language.tag()).into_iter().flat_map(Dir::files).filter_map(|file| file.contents_utf8())
}

fn load(language: Language) -> Catalogue {
    let mut catalogue = Catalogue::new_concurrent(language.tag().parse().into_iter().collect());
    // Both languages run left to right, and the isolating marks would end up in titles and API replies.
    catalogue.set_use_isolating(false);
    for source in sources(language) {
        let resource = FluentResource::try_new(source.to_owned()).unwrap_or_else(|(readable, _)| readable);
        catalogue.add_resource_overriding(resource);
    }
    catalogue
}

impl Argument {
    fn for_fluent(&self) -> FluentValue<'_> {
        match self {
            Self::Text(text) => text.as_str().into(),
            Self::Number(number) => (*number).into(),
        }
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

convert!(&str => Text: |english| Self::Plain(english.to_owned()));
convert!(String => Text: |english| Self::Plain(english));
convert!(&str, &String => Argument: |text| Self::Text(text.to_owned()));
convert!(String => Argument: |text| Self::Text(text));
convert!(f64 => Argument: |number| Self::Number(number));
convert!(i32, u32 => Argument: |number| Self::Number(number.into()));
convert!(i64, u64, usize => Argument: |number| Self::Number(number as f64));

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.say(Language::English))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};
    use std::path::Path;

    use fluent_syntax::{ast, parser, serializer};
    use regex_lite::Regex;

    use super::*;

    /// Each key, with the arguments that its message uses.
    fn messages(language: Language) -> BTreeMap<String, BTreeSet<String>> {
        let (argument, mut messages) = (Regex::new(r"\$\w+").unwrap(), BTreeMap::new());
        for entry in sources(language).flat_map(|source| parser::parse(source).unwrap().body) {
            let ast::Entry::Message(message) = &entry else { continue };
            let key = message.id.name.to_owned();
            let written = serializer::serialize(&ast::Resource { body: vec![entry] });
            let arguments = argument.find_iter(&written).map(|name| name.as_str().to_owned()).collect();
            assert!(messages.insert(key.clone(), arguments).is_none(), "{key} is defined twice");
        }
        messages
    }

    fn code_under(path: &Path) -> String {
        match std::fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| code_under(&entry.unwrap().path())).collect(),
            Err(_) if path.ends_with("src/text.rs") => String::new(),
            Err(_) => std::fs::read_to_string(path).unwrap(),
        }
    }

    fn code() -> String {
        code_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
    }

    #[test]
    fn neither_catalogue_lacks_a_key_or_an_argument_of_the_other() {
        let [english, chinese] = Language::ALL.map(messages);
        let keys = english.keys().chain(chinese.keys());
        let differing: BTreeSet<_> = keys.filter(|key| english.get(*key) != chinese.get(*key)).collect();
        assert!(differing.is_empty(), "{differing:?}");
    }

    #[test]
    fn every_key_in_the_code_has_a_message() {
        let (code, call) =
            (code(), Regex::new(r#"\b(?:t!\([^,"]+,|text!\(|done\([^"]*?,)\s*"([\w-]+)""#).unwrap());
        let keys: Vec<_> = call.captures_iter(&code).map(|call| call[1].to_owned()).collect();
        let missing: Vec<_> = keys.iter().filter(|key| !is_key(key)).collect();
        assert!(!keys.is_empty() && missing.is_empty(), "{missing:?}");
    }

    #[test]
    fn every_message_is_used() {
        let code = code();
        let is_computed =
            |key: &str| key.match_indices('-').any(|(at, _)| code.contains(&format!("\"{}-{{", &key[..at])));
        let mut unused = messages(Language::English);
        let is_quoted =
            |key: &str| sources(Language::English).any(|source| source.contains(&format!("{{ {key} }}")));
        unused.retain(|key, _| !code.contains(&format!("\"{key}\"")) && !is_computed(key) && !is_quoted(key));
        assert!(unused.is_empty(), "{:?}", unused.keys());
    }
}
