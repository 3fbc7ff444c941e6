//! Keeps a variable's value text, wherever a request puts it.

use std::convert::Infallible;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::Template;
use crate::template::Reference;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// What a template is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Text,
    Header,
    Url,
    Form,
    Json,
    Xml,
    Multipart,
    JsonPath,
    Pattern,
}

/// What one reference needs, by its place in a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    None,
    /// Refuses control characters, for which a header has no escape.
    Line,
    Percent,
    /// Also refuses what would make the path another one: `DELETE /orders/{{id}}` must not become `DELETE /orders/`.
    PathSegment,
    DoubleQuoted,
    SingleQuoted,
    /// A number, `true`, `false` and `null` stay bare, and anything else becomes a string.
    JsonValue,
    Xml,
    /// Refuses a line that could be a boundary.
    Part,
    Pattern,
}

impl Syntax {
    pub(super) fn of_body(body: &Template) -> Self {
        let sample = with_samples(body);
        let is_field_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
        match sample.trim_start().chars().next() {
            Some('{' | '[') => Self::Json,
            Some('<') => Self::Xml,
            _ if sample.split_once('=').is_some_and(|(name, _)| is_field_name(name)) => Self::Form,
            _ => Self::Text,
        }
    }

    /// One for each reference of `template`, in order.
    pub fn escapes(self, template: &Template) -> Vec<Escape> {
        let mut texts = Vec::new();
        template.map_text(|text| {
            texts.push(text.to_owned());
            Template::default()
        });
        let (mut url, mut quote) = (UrlPart::Start, None);
        let escape_between = |pair: &[String]| match self {
            Self::Text => Escape::None,
            Self::Header => Escape::Line,
            Self::Url => url.escape_between(&pair[0], &pair[1]),
            Self::Form => Escape::Percent,
            Self::Json | Self::JsonPath => {
                quote = open_quote(quote, &pair[0], self == Self::JsonPath);
                match quote {
                    Some('"') => Escape::DoubleQuoted,
                    Some(_) => Escape::SingleQuoted,
                    None => Escape::JsonValue,
                }
            }
            Self::Xml => Escape::Xml,
            Self::Multipart => Escape::Part,
            Self::Pattern => Escape::Pattern,
        };
        // A body that is nothing but a variable is that variable's text.
        if texts == ["", ""] && self != Self::Header {
            return vec![Escape::None];
        }
        texts.windows(2).map(escape_between).collect()
    }

    /// Expands `template`. `unfit` makes the error for a reference whose value cannot stand where it is.
    pub fn fill<E>(
        self,
        template: &Template,
        mut look_up: impl FnMut(Reference<'_>) -> Result<String, E>,
        unfit: impl Fn(Reference<'_>) -> E,
    ) -> Result<String, E> {
        let mut escapes = self.escapes(template).into_iter();
        template.expand(|reference| {
            let escape = escapes.next().expect("each reference has an escape");
            escape.apply(&look_up(reference)?).ok_or_else(|| unfit(reference))
        })
    }
}

/// The template with `0` for each reference, which fits wherever one may stand.
pub(super) fn with_samples(template: &Template) -> String {
    let Ok(text) = template.expand(|_| Ok::<_, Infallible>("0".into()));
    text
}

/// The quotation mark that is open after `text`.
fn open_quote(mut open: Option<char>, text: &str, has_single_quotes: bool) -> Option<char> {
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match open {
            Some(_) if letter == '\\' => drop(letters.next()),
            Some(mark) if letter == mark => open = None,
            None if letter == '"' || (letter == '\'' && has_single_quotes) => open = Some(letter),
            _ => {}
        }
    }
    open
}

/// How far into a URL its template has come.
#[derive(Clone, Copy, PartialEq)]
enum UrlPart {
    Start,
    Origin,
    Path,
    Query,
}

impl UrlPart {
    /// A variable at the start may be a whole URL or an origin. Where it leads is checked before it is sent.
    fn escape_between(&mut self, before: &str, after: &str) -> Escape {
        let (is_in_origin, rest) = match (*self, before.split_once("://")) {
            (Self::Start, Some((_, rest))) => (true, rest),
            (Self::Start, None) => (before.is_empty(), before),
            (part, _) => (part == Self::Origin, before),
        };
        *self = match () {
            () if *self == Self::Query || before.contains(['?', '#']) => Self::Query,
            () if is_in_origin && !rest.contains('/') => Self::Origin,
            () => Self::Path,
        };
        let is_segment = before.ends_with('/') && (after.is_empty() || after.starts_with(['/', '?', '#']));
        match self {
            Self::Start | Self::Origin => Escape::None,
            Self::Path if is_segment => Escape::PathSegment,
            Self::Path | Self::Query => Escape::Percent,
        }
    }
}

impl Escape {
    /// `None` if `value` cannot stand there.
    pub fn apply(self, value: &str) -> Option<String> {
        let quoted = || Value::from(value).to_string();
        let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let is_bare = || {
            let parsed = serde_json::from_str::<Value>(value).ok().filter(|_| value.trim() == value);
            matches!(parsed, Some(Value::Number(_) | Value::Bool(_) | Value::Null))
        };
        Some(match self {
            Self::Line if value.contains(char::is_control) => return None,
            Self::PathSegment if matches!(value, "" | "." | "..") => return None,
            Self::Part if value.starts_with("--") || value.contains("\n--") => return None,
            Self::None | Self::Line | Self::Part => value.to_owned(),
            Self::Percent | Self::PathSegment => utf8_percent_encode(value, RESERVED).to_string(),
            Self::DoubleQuoted => unquoted(quoted()),
            Self::SingleQuoted => unquoted(quoted()).replace("\\\"", "\"").replace('\'', "\\'"),
            Self::JsonValue if is_bare() => value.to_owned(),
            Self::JsonValue => quoted(),
            Self::Xml => (value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
                .replace('"', "&quot;")
                .replace('\'', "&apos;"),
            Self::Pattern => regex_lite::escape(value),
        })
    }
}
