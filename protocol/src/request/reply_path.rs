//! Picks values out of a reply: from JSON by a JSONPath, and from any other text by a regular expression.

use regex_lite::Regex;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::Syntax;
use crate::{Template, Text, text};

/// The parser backtracks, so its time grows steeply with the depth of brackets.
const MAX_DEPTH: usize = 5;

pub enum ReplyPath {
    Json(JsonPath),
    /// Its first group is the value.
    Pattern(Regex),
}

impl ReplyPath {
    pub fn syntax_of(path: &Template) -> Syntax {
        if path.source().starts_with('$') { Syntax::JsonPath } else { Syntax::Pattern }
    }

    /// The error does not quote `path`, which may hold a secret.
    pub fn parse(path: &str) -> Result<Self, Text> {
        if !path.starts_with('$') {
            let pattern = Regex::new(path).ok().filter(|pattern| pattern.captures_len() > 1);
            return pattern.map(Self::Pattern).ok_or_else(|| text!("must-be-reply-path"));
        }
        if depth_of(path) > MAX_DEPTH {
            return Err(text!("must-be-shallow-path", most = MAX_DEPTH));
        }
        let parsed = JsonPath::parse(path);
        parsed.map(Self::Json).map_err(|error| text!("must-be-json-path", position = error.position()))
    }

    /// The values that it picks, in order. One that repeats the value before it is left out, as when a page links to
    /// a record twice.
    pub fn pick(&self, body: &str, json: Option<&Value>) -> Vec<Value> {
        let mut values: Vec<Value> = match self {
            Self::Json(path) => json.iter().flat_map(|json| path.query(json).all()).cloned().collect(),
            Self::Pattern(pattern) => (pattern.captures_iter(body))
                .filter_map(|groups| Some(groups.get(1)?.as_str().into()))
                .collect(),
        };
        values.dedup();
        values
    }
}

/// How deep the brackets outside quoted text go.
fn depth_of(path: &str) -> usize {
    let (mut depth, mut deepest, mut quote) = (0_usize, 0, None);
    let mut letters = path.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(_), '\\') => drop(letters.next()),
            (Some(mark), _) if letter == mark => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '[' | '(') => depth += 1,
            (None, ']' | ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
