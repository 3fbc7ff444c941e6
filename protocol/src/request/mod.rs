//! An HTTP request that a step sends, and what it expects of the reply.

mod escape;
mod reply_path;
#[cfg(test)]
mod tests;
mod validate;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::escape::{Escape, Syntax};
pub use self::reply_path::ReplyPath;
use crate::{Template, is_default};

/// The largest reply that a request step reads.
pub const MAX_BODY_BYTES: usize = 5 << 20;
/// The statuses of a reply whose `Location` is to be followed.
pub const REDIRECTS: [u16; 5] = [301, 302, 303, 307, 308];
pub const MAX_REDIRECTS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HttpRequest {
    /// In capitals.
    pub method: String,
    /// A path when it lies under the case's base URL, or else a whole URL.
    pub url: Template,
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, Template>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Template>,
    /// It also carries the credential headers that the page adds to its own requests to that origin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub signed: bool,
    /// The status to expect. By default any success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Vec<ExpectedValue>,
    /// For each variable, where its value is in the reply: a JSONPath, or a regular expression with a group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub captures: BTreeMap<String, Template>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExpectedValue {
    /// A JSONPath into the reply, or a regular expression with a group.
    pub path: Template,
    pub value: Template,
}

/// A request that a step sent, and the last reply to it. Its texts are masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SentRequest {
    pub method: String,
    pub url: String,
    /// Absent if no reply came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The start of the reply's body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply: String,
}

impl HttpRequest {
    pub fn header(&self, wanted: &str) -> Option<&Template> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    }

    pub fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    /// A step that expects a redirect is about that reply, and not about where it leads.
    pub fn follows_redirects(&self) -> bool {
        !self.status.is_some_and(|status| (300..400).contains(&status))
    }

    /// What the body is written in, by its `Content-Type` or else by its look.
    pub fn body_syntax(&self) -> Syntax {
        let Some(declared) = self.header("content-type").map(|it| it.source().to_ascii_lowercase()) else {
            return self.body.as_ref().map_or(Syntax::Text, Syntax::of_body);
        };
        let known = [
            ("multipart/", Syntax::Multipart),
            ("json", Syntax::Json),
            ("urlencoded", Syntax::Form),
            ("xml", Syntax::Xml),
        ];
        known.into_iter().find(|(mark, _)| declared.contains(mark)).map_or(Syntax::Text, |(_, syntax)| syntax)
    }

    /// The `Content-Type` for a body whose step gives none.
    pub fn implied_content_type(&self) -> Option<&'static str> {
        self.body.as_ref().filter(|_| self.header("content-type").is_none())?;
        Some(match self.body_syntax() {
            Syntax::Json => "application/json",
            Syntax::Form => "application/x-www-form-urlencoded",
            Syntax::Xml => "application/xml",
            _ => "text/plain;charset=UTF-8",
        })
    }
}
