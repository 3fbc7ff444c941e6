//! The rules for a request that go beyond the sizes of its parts.

use serde::de::IgnoredAny;

use super::escape::with_samples;
use super::{HttpRequest, ReplyPath, Syntax};
use crate::{Template, Text, text};

/// The browser writes these itself, whatever a request says.
const BROWSERS_HEADERS: [&str; 9] = [
    "accept-encoding",
    "connection",
    "content-length",
    "cookie",
    "host",
    "keep-alive",
    "te",
    "transfer-encoding",
    "upgrade",
];

impl HttpRequest {
    /// The error has the name of the field that is wrong.
    pub(crate) fn validate(&self) -> Result<(), (&'static str, Text)> {
        let at = |field: &'static str| move |problem| (field, problem);
        self.headers
            .iter()
            .try_for_each(|(name, value)| validate_header(name, value))
            .map_err(at("headers"))?;
        self.validate_body().map_err(at("body"))?;
        self.expect.iter().try_for_each(|each| validate_path(&each.path)).map_err(at("expect"))?;
        self.captures.values().try_for_each(validate_path).map_err(at("captures"))
    }

    /// A body that a step declares to be JSON may be malformed on purpose.
    fn validate_body(&self) -> Result<(), Text> {
        let Some(body) = &self.body else { return Ok(()) };
        if matches!(self.method.as_str(), "GET" | "HEAD") {
            return Err(text!("must-lack-body", method = &self.method));
        }
        if self.body_syntax() != Syntax::Json || self.header("content-type").is_some() {
            return Ok(());
        }
        let parsed = serde_json::from_str::<IgnoredAny>(&with_samples(body));
        parsed.map(drop).map_err(|error| text!("must-be-json-body", line = error.line()))
    }
}

fn validate_header(name: &str, value: &Template) -> Result<(), Text> {
    let lower = name.to_ascii_lowercase();
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte)) {
        Err(text!("must-be-header-names"))
    } else if BROWSERS_HEADERS.contains(&lower.as_str())
        || lower.starts_with("sec-")
        || lower.starts_with("proxy-")
    {
        Err(text!("must-lack-browser-header", name = name))
    } else if value.source().contains(char::is_control) {
        Err(text!("must-be-header-lines"))
    } else {
        Ok(())
    }
}

fn validate_path(path: &Template) -> Result<(), Text> {
    ReplyPath::parse(&with_samples(path)).map(drop)
}
