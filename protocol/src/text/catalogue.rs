//! The Fluent catalogues in `locales/`: one folder a language, and one file an area.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::Argument;

type Catalogue = FluentBundle<FluentResource>;

/// The extension's wasm goes without the server's messages, which are most of them.
static FOLDERS: &[Dir] = &[
    include_dir!("$CARGO_MANIFEST_DIR/../locales/runner"),
    #[cfg(not(target_family = "wasm"))]
    include_dir!("$CARGO_MANIFEST_DIR/../locales/server"),
];
static ENGLISH: LazyLock<Catalogue> = LazyLock::new(|| load(Language::English));
static CHINESE: LazyLock<Catalogue> = LazyLock::new(|| load(Language::Chinese));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN")]
    Chinese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Chinese];

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        }
    }

    /// The language that serves a tag such as `en-GB` or `zh_TW` best, if either does.
    pub fn for_tag(tag: &str) -> Option<Self> {
        let primary = |tag: &str| tag.split(['-', '_']).next().map(str::to_ascii_lowercase);
        Self::ALL.into_iter().find(|language| primary(language.tag()) == primary(tag))
    }
}

pub fn is_message_key(key: &str) -> bool {
    ENGLISH.has_message(key)
}

pub(super) fn format(language: Language, key: &str, arguments: &BTreeMap<Cow<str>, Argument>) -> String {
    let catalogue = match language {
        Language::English => &ENGLISH,
        Language::Chinese => &CHINESE,
    };
    let Some(pattern) = catalogue.get_message(key).and_then(|message| message.value()) else {
        // A newer runner's message. Its key and arguments still tell something.
        let details = arguments.iter().map(|(name, argument)| match argument {
            Argument::Text(text) => format!(" {name}={}", text.say(language)),
            Argument::Number(number) => format!(" {name}={number}"),
        });
        return details.fold(key.to_owned(), |all, detail| all + &detail);
    };
    let values = arguments.iter().map(|(name, argument)| match argument {
        Argument::Text(text) => (&**name, FluentValue::from(text.say(language))),
        Argument::Number(number) => (&**name, number.as_f64().into()),
    });
    catalogue.format_pattern(pattern, Some(&values.collect::<FluentArgs>()), &mut Vec::new()).into_owned()
}

pub(super) fn sources(language: Language) -> impl Iterator<Item = &'static str> {
    let folders = FOLDERS.iter().filter_map(move |folder| folder.get_dir(language.tag()));
    folders.flat_map(Dir::files).filter_map(|file| file.contents_utf8())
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
