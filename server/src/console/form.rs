//! A form's values: read from a request, and drawn again when they are refused.
//!
//! A control is marked when its name is the field of an [`Error::Invalid`], so name controls as services name fields.

use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{FromRequest, Request};
use cuecast_protocol::Language;
use maud::{Markup, html};

use super::Visitor;
use super::ui::Control;
use crate::services::Services;
use crate::text::{Reads, Text, t, text};
use crate::{Error, Result, http};

#[derive(Clone)]
pub(super) struct Form {
    action: String,
    language: Language,
    values: Vec<(String, String)>,
    error: Option<Error>,
    /// Further controls, which its refusal asks to be filled in.
    questions: Markup,
    /// Whether a control has shown the error, so that the form need not.
    is_marked: Arc<AtomicBool>,
}

/// What a form starts with: each control's name and value.
pub(super) type Values = Vec<(&'static str, String)>;

/// The hidden control that says what the form was opened on: see `merging`.
pub(super) const OPENED: &str = "opened";
/// The conflicts that another name would settle.
const NAME_CLASHES: [&str; 4] =
    ["flow-name-taken", "environment-name-taken", "group-name-taken", "secret-name-taken"];

/// A query string, in which an empty value counts as none and a name may repeat.
pub(super) struct Params<T>(pub T);

impl Form {
    pub fn new<'a>(
        action: &str,
        language: Language,
        values: impl IntoIterator<Item = (&'a str, String)>,
    ) -> Self {
        let values = values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let (action, questions) = (action.to_owned(), Markup::default());
        Self { action, language, values, error: None, questions, is_marked: Arc::default() }
    }

    /// As it was typed, or empty.
    pub fn text(&self, name: &str) -> &str {
        self.values.iter().find(|(each, _)| each == name).map_or("", |(_, value)| value)
    }

    /// Trimmed, and `None` if that leaves nothing.
    pub fn filled(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        self.filled(name).is_some()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<T> {
        self.text(name).trim().parse().map_err(|_| Error::invalid(name, text!("must-be-number")))
    }

    /// One of the words of an enum.
    pub fn choice<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_value(self.text(name).into())
            .map_err(|_| Error::invalid(name, text!("must-be-offered")))
    }

    pub fn ask(&mut self, questions: Markup) {
        self.questions = questions;
    }

    pub fn with_error(self, error: Error) -> Self {
        Self { error: Some(error), ..self }
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub fn action(&self) -> &str {
        &self.action
    }

    pub fn posts_to(&self, action: &str) -> bool {
        action.split(['?', '#']).next() == Some(&self.action)
    }

    /// `form.control("email", label).kind("email").required()`, and so on.
    pub fn control<'a>(&'a self, name: &'a str, label: impl Into<String>) -> Control<'a> {
        Control::new(self, name, label.into())
    }

    /// What is wrong with the control of this name, or with a part of it such as `origins[2]`.
    pub fn problem_with(&self, name: &str) -> Option<String> {
        let (field, problem) = match self.error.as_ref()? {
            Error::Invalid { field, problem } => (field.as_str(), problem),
            Error::Conflict(problem @ Text::Message(message)) if NAME_CLASHES.contains(&&*message.key) => {
                ("name", problem)
            }
            _ => return None,
        };
        let rest = field.strip_prefix(name)?;
        (rest.is_empty() || rest.starts_with(['[', '.'])).then(|| {
            self.is_marked.store(true, Ordering::Relaxed);
            capitalised(&problem.say(self.language))
        })
    }

    /// The form around `controls`, which must be drawn first for it to know whether one of them is marked.
    pub fn around(&self, controls: Markup) -> Markup {
        html! {
            // After Back, a browser would put old values into the new page by position, and so into other rows.
            form.form method="post" action=(self.action) autocomplete="off" data-unsaved[self.error.is_some()] {
                (self.alert())
                (self.questions)
                @if let Some(opened) = self.filled(OPENED) { input type="hidden" name=(OPENED) value=(opened); }
                (controls)
            }
        }
    }

    pub fn alert(&self) -> Markup {
        html! {
            @if let Some(error) = &self.error {
                p.callout.bad role="alert" {
                    @if self.is_marked.load(Ordering::Relaxed) { (t!(self, "form-marked")) }
                    @else { (error.message_in(self.language)) }
                }
            }
        }
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Reads for Form {
    fn language(&self) -> Language {
        self.language
    }
}

impl FromRequest<Services> for Form {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let language = Visitor::new(services.clone(), &parts)?.language();
        let body = http::read_body(body, http::USUAL_BODY_BYTES).await?;
        // A browser sends each line break of a text area as two characters.
        let values = url::form_urlencoded::parse(&body)
            .map(|(name, value)| (name.into(), value.replace("\r\n", "\n")));
        Ok(Self { values: values.collect(), ..Self::new(parts.uri.path(), language, []) })
    }
}

impl<T: serde::de::DeserializeOwned> axum::extract::FromRequestParts<Services> for Params<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut axum::http::request::Parts, _: &Services) -> Result<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let filled: Vec<_> =
            pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty())).collect();
        let params = serde_html_form::from_str(&filled.join("&"));
        params.map(Self).map_err(|_| Error::NotFound(text!("error-bad-address")))
    }
}
