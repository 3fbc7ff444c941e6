//! What the page showed and did around a failure.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{PageError, RequestOutcome, is_default};

/// Of the step that failed and of the input before it, since a check fails after the click that broke the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Diagnostics {
    /// Those that the recording did not see come first.
    #[serde(skip_serializing_if = "is_default")]
    pub exceptions: Vec<PageException>,
    #[serde(skip_serializing_if = "is_default")]
    pub failed_requests: Vec<RequestOutcome>,
    #[serde(skip_serializing_if = "is_default")]
    pub error_notices: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub invalid_fields: Vec<PageError>,
    /// An outline of what was in view, dialogs first.
    #[serde(skip_serializing_if = "is_default", serialize_with = "join", deserialize_with = "split")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub snapshot: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PageException {
    /// It begins with `Uncaught` unless the app or its framework caught the error and logged it.
    pub message: String,
    /// The topmost frame in the app's own code: `src/x.tsx:17`, or `/assets/app.js:1:2345` without a source map.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// The app's frames below that one.
    #[serde(skip_serializing_if = "is_default")]
    pub called_from: Vec<String>,
}

fn join<S: Serializer>(lines: &[String], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&lines.join("\n"))
}

fn split<'de, D: Deserializer<'de>>(text: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(text)?.lines().map(str::to_owned).collect())
}

impl Diagnostics {
    /// Every text that may hold a secret.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let Self { exceptions, failed_requests, error_notices, invalid_fields, snapshot } = self;
        let mut texts: Vec<_> = error_notices.iter_mut().chain(snapshot).collect();
        for PageException { message, source, called_from } in exceptions {
            texts.extend(source.iter_mut().chain(called_from).chain([message]));
        }
        for PageError { field, message } in invalid_fields {
            texts.extend(field.iter_mut().chain([message]));
        }
        texts.extend(failed_requests.iter_mut().flat_map(RequestOutcome::texts_mut));
        texts
    }

    /// As in `POST /api/orders → 500 Out of stock`.
    pub fn request_lines(&self) -> Vec<String> {
        let line = |request: &RequestOutcome| {
            let result =
                [request.status.map(|it| it.to_string()), request.code.clone(), request.message.clone()];
            format!("{request} → {}", result.into_iter().flatten().collect::<Vec<_>>().join(" "))
        };
        self.failed_requests.iter().map(line).collect()
    }

    /// As in `Email: Required`.
    pub fn field_lines(&self) -> Vec<String> {
        let line = |PageError { field, message }: &PageError| {
            let parts = field.iter().chain([message]).filter(|part| !part.is_empty());
            parts.cloned().collect::<Vec<_>>().join(": ")
        };
        self.invalid_fields.iter().map(line).collect()
    }
}

impl PageException {
    /// Topmost first.
    pub fn frames(&self) -> impl Iterator<Item = &String> {
        self.source.iter().chain(&self.called_from)
    }
}

/// As in `TypeError: a is null (src/a.ts:3 ← src/b.ts:9)`.
impl fmt::Display for PageException {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.frames().cloned().collect::<Vec<_>>().join(" ← ").as_str() {
            "" => out.write_str(&self.message),
            frames => write!(out, "{} ({frames})", self.message),
        }
    }
}
