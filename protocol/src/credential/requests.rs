//! Finds the credentials that a request's headers and body spell out, by what they are called.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;

use super::is_named;
use crate::request::Syntax;
use crate::{HttpRequest, MASK, Template};

/// Each may be any part of a header's name, as in `X-CSRFToken`.
const HEADER_MARKS: [&str; 9] =
    ["token", "csrf", "xsrf", "session", "jwt", "secret", "apikey", "authoriz", "authentic"];
/// A field called `pass` or `pin` that holds less is a flag.
const LEAST_CHARS: usize = 3;

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

// In each, the first group is a field's name, and the one other group that matches is its value.
static JSON_FIELD: LazyLock<Regex> =
    LazyLock::new(|| regex(r#""([^"\\]+)"\s*:\s*(?:"((?:[^"\\]|\\.)*)|(\d+))"#));
static FORM_FIELD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:^|&)([^&=]+)=([^&]*)"));
static XML_FIELD: LazyLock<Regex> = LazyLock::new(|| regex(r"<([\w:.-]+)[^<>]*>([^<]*)"));
static PART: LazyLock<Regex> = LazyLock::new(|| regex(r#"; name="([^"]+)"\r?\n\r?\n([^\r\n]*)"#));

pub fn is_credential_header(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let joined = lower.replace(['-', '_'], "");
    HEADER_MARKS.iter().any(|mark| joined.contains(mark))
        || lower.split(['-', '_']).any(|word| word == "auth")
        || is_named(name)
}

/// A header's value without its scheme, such as `Bearer`.
pub fn header_credential(value: &str) -> &str {
    let is_scheme = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    value.split_once(' ').filter(|(word, _)| is_scheme(word)).map_or(value, |(_, rest)| rest)
}

/// For a reply, which may give out a token that no secret of the case is.
pub fn mask_credential_fields(text: &str) -> String {
    let syntax = if text.trim_start().starts_with('<') { Syntax::Xml } else { Syntax::Json };
    let found = in_body(text, syntax, false).into_iter();
    crate::redact::splice(text, found.map(|(range, _)| (range, MASK)))
}

impl HttpRequest {
    /// Puts what `stand_in` gives in place of each credential that its headers, body and expected values spell out. With
    /// `is_sensitive`, every value that it sends is one, except the media types.
    pub fn conceal(&mut self, is_sensitive: bool, mut stand_in: impl FnMut(&str) -> Template) {
        let mut replace = |text: &str, found: Vec<(Range<usize>, String)>| {
            let replacements =
                found.into_iter().map(|(range, plain)| (range, stand_in(&plain).source().into()));
            Template::spliced(text, replacements)
        };
        let syntax = self.body_syntax();
        for (name, value) in &mut self.headers {
            let is_media_type = ["content-type", "accept"].iter().any(|it| name.eq_ignore_ascii_case(it));
            if is_credential_header(name)
                || value.source().starts_with("Bearer ")
                || (is_sensitive && !is_media_type)
            {
                *value = value.map_text(|text| replace(text, in_header(text)));
            }
        }
        if let Some(body) = &mut self.body {
            *body = body.map_text(|text| replace(text, in_body(text, syntax, is_sensitive)));
        }
        for expected in self.expect.iter_mut().filter(|expected| names_credential(&expected.path)) {
            expected.value = expected.value.map_text(|text| replace(text, in_whole(text)));
        }
    }

    /// Those that [`Self::conceal`] would replace.
    pub fn credentials(&self) -> Vec<String> {
        let mut found = Vec::new();
        self.clone().conceal(false, |plain| {
            found.push(plain.to_owned());
            Template::default()
        });
        found
    }
}

/// By the field that a JSONPath ends in.
fn names_credential(path: &Template) -> bool {
    path.source().starts_with('$') && path.source().rsplit('.').next().is_some_and(is_named)
}

fn in_whole(text: &str) -> Vec<(Range<usize>, String)> {
    Vec::from_iter(is_long_enough(text).then(|| (0..text.len(), text.to_owned())))
}

fn in_header(text: &str) -> Vec<(Range<usize>, String)> {
    let plain = header_credential(text);
    let range = text.len() - plain.len()..text.len();
    Vec::from_iter(is_long_enough(plain).then(|| (range, plain.to_owned())))
}

/// Where each stands, and its text without the body's escapes.
fn in_body(text: &str, syntax: Syntax, is_sensitive: bool) -> Vec<(Range<usize>, String)> {
    let fields = match syntax {
        Syntax::Json => &JSON_FIELD,
        Syntax::Form => &FORM_FIELD,
        Syntax::Xml => &XML_FIELD,
        Syntax::Multipart => &PART,
        _ if is_sensitive => return in_whole(text),
        // An older API may take JSON that is declared as plain text.
        _ => &JSON_FIELD,
    };
    let credential_in = |groups: regex_lite::Captures<'_>| {
        let (name, value) = (unescaped(&groups[1], syntax), groups.get(2).or(groups.get(3))?);
        let plain = unescaped(value.as_str(), syntax);
        let is_one = is_sensitive
            || is_named(&name)
            || name.eq_ignore_ascii_case("authorization")
            || plain.starts_with("Bearer ");
        (is_one && is_long_enough(&plain)).then(|| (value.range(), plain))
    };
    fields.captures_iter(text).filter_map(credential_in).collect()
}

fn is_long_enough(plain: &str) -> bool {
    plain.trim().chars().count() >= LEAST_CHARS && !matches!(plain, "true" | "false" | "Bearer " | MASK)
}

fn unescaped(text: &str, syntax: Syntax) -> String {
    match syntax {
        Syntax::Json => serde_json::from_str(&format!("\"{text}\"")).unwrap_or_else(|_| text.to_owned()),
        Syntax::Form => percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned(),
        Syntax::Xml => (text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\""))
            .replace("&apos;", "'")
            .replace("&amp;", "&"),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_are_taken_out_of_headers_and_bodies_and_nothing_else_is() {
        let headers = json!({"Authorization": "Bearer tk-1", "X-Api-Key": "k-22", "X-Token": "Bearer {{t}}", "X-Author": "Ann"});
        for (body, plain, concealed) in [
            (
                r#"{"user":"p\"w","password":"p\"w","pass":1}"#,
                "p\"w",
                r#"{"user":"p\"w","password":"*","pass":1}"#,
            ),
            ("user={{u}}&user%5Bpassword%5D=p%40+w&a=1", "p@ w", "user={{u}}&user%5Bpassword%5D=*&a=1"),
            ("<a><Password>p&amp;w</Password></a>", "p&w", "<a><Password>*</Password></a>"),
        ] {
            let mut request = serde_json::from_value::<HttpRequest>(
                json!({"method": "POST", "url": "/", "headers": headers, "body": body}),
            )
            .unwrap();
            assert_eq!(request.credentials(), ["tk-1", "k-22", plain]);
            request.conceal(false, |_| Template::new("*"));
            assert_eq!(request.body.unwrap().source(), concealed);
            assert_eq!(request.headers["Authorization"].source(), "Bearer *");
        }
    }

    #[test]
    fn an_expected_credential_is_one_too() {
        let expect =
            json!([{"path": "$.data.apiKey", "value": "k-22"}, {"path": "$.token.name", "value": "Deploy"}]);
        let request = json!({"method": "GET", "url": "/", "expect": expect});
        assert_eq!(serde_json::from_value::<HttpRequest>(request).unwrap().credentials(), ["k-22"]);
    }

    #[test]
    fn a_token_that_a_reply_gives_out_is_masked_even_where_it_is_cut_off() {
        let masked = mask_credential_fields(r#"{"id":7,"accessToken":"abc","refresh_token":"de-f"#);
        assert_eq!(masked, format!(r#"{{"id":7,"accessToken":"{MASK}","refresh_token":"{MASK}"#));
    }
}
