//! Reading the JSON that clients send, and describing what they may send.
//!
//! A refusal names the field by its whole path, and never quotes a value, which could be a password.

mod reader;
pub(crate) mod schema;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_path_to_error::Segment;

use self::reader::{Mode, Problem, Reader};
use crate::{Error, Result};

/// serde_json's own limit.
const MAX_DEPTH: usize = 127;
const MAX_QUOTED_NAME_CHARS: usize = 40;

/// `root` begins the path in a refusal. It is empty for a request's body.
pub(crate) fn parse<'a, T: Deserialize<'a>>(root: &str, json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|_| refusal::<T>(root, json))
}

pub(crate) fn read<T: DeserializeOwned>(root: &str, value: &serde_json::Value) -> Result<T> {
    T::deserialize(value).map_err(|_| refusal::<T>(root, value.to_string().as_bytes()))
}

/// For what a model wrote, and for a URL's query. It also accepts what can only mean one thing: null or `""` for an
/// absent field, `"5"` for `5` and the reverse, and `"true"` for `true`.
/// In the fields that `may_be_empty`, `""` is a value.
pub(crate) fn read_leniently<T: DeserializeOwned>(
    root: &str,
    value: &impl Serialize,
    may_be_empty: &'static [&'static str],
) -> Result<T> {
    deserialize(root, &to_raw_value(value)?, Mode::Lenient { may_be_empty })
}

/// Why serde_json could not read `json` as a `T`. Its own error is only an English sentence, which quotes the value.
pub(crate) fn refusal<'a, T: Deserialize<'a>>(root: &str, json: &'a [u8]) -> Error {
    let problem = match serde_json::from_slice::<&RawValue>(json) {
        _ if text::too_deep_at(json, MAX_DEPTH).is_some() => {
            crate::text::text!("is-nested-too-deeply", most = MAX_DEPTH)
        }
        Err(error) => crate::text::text!("is-not-json", line = error.line(), column = error.column()),
        Ok(raw) => match deserialize::<T>(root, raw, Mode::Strict) {
            Err(refusal) => return refusal,
            Ok(_) => Problem::other().text,
        },
    };
    Error::invalid(path(root, []), problem)
}

pub(crate) fn unknown_field(name: &str, known: &[&str]) -> Error {
    Error::invalid(path("", [&Segment::Map { key: name.into() }]), Problem::unknown(known).text)
}

fn deserialize<'a, T: Deserialize<'a>>(root: &str, raw: &'a RawValue, mode: Mode) -> Result<T> {
    serde_path_to_error::deserialize(Reader { raw, mode }).map_err(|error| {
        let field = error.inner().field.map(|name| Segment::Map { key: name.into() });
        Error::invalid(path(root, error.path().iter().chain(&field)), error.inner().text.clone())
    })
}

fn path<'a>(root: &str, segments: impl IntoIterator<Item = &'a Segment>) -> String {
    let path = segments.into_iter().fold(root.to_owned(), |path, segment| match segment {
        Segment::Seq { index } => format!("{path}[{index}]"),
        Segment::Map { key: name } | Segment::Enum { variant: name } => {
            let separator = if path.is_empty() { "" } else { "." };
            format!("{path}{separator}{name:.MAX_QUOTED_NAME_CHARS$}")
        }
        Segment::Unknown => path,
    });
    if path.is_empty() { "body".to_owned() } else { path }
}
