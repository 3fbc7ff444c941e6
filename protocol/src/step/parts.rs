//! An action as loose parts, so that whatever reads or shows one needs the table of kinds and no list of its own.

use std::collections::BTreeMap;

use super::{InvalidStep, StepArgument, StepKind};
use crate::{Action, Check, ExpectedValue, HttpRequest, Target, Template, UploadFile, text};

/// A kind uses the parts that its row in the table names, and ignores the rest.
#[derive(Clone, Debug, Default)]
pub struct ActionParts {
    pub target: Option<Target>,
    pub text: String,
    pub number: u32,
    pub to: Option<Target>,
    pub keys: bool,
    pub pattern: Option<String>,
    pub files: Vec<UploadFile>,
    pub method: Option<String>,
    pub headers: Pairs,
    pub body: Option<String>,
    pub signed: bool,
    pub status: Option<u32>,
    pub expect: Pairs,
    pub with: Pairs,
    pub captures: Pairs,
    pub name: Option<String>,
    pub min_bytes: Option<u32>,
    pub max_bytes: Option<u32>,
    // Only a recording or an import gives these.
    pub held: Option<Template>,
    pub at: Option<[u16; 2]>,
    pub command: String,
}

pub type Pairs = BTreeMap<String, String>;

/// Where an argument is kept. Forms know these shapes, and not each argument.
pub enum ArgumentMut<'a> {
    Target(&'a mut Option<Target>),
    Flag(&'a mut bool),
    Text(&'a mut Option<String>),
    Number(&'a mut Option<u32>),
    Pairs(&'a mut Pairs),
    Files(&'a mut Vec<UploadFile>),
}

impl ActionParts {
    pub fn argument_mut(&mut self, argument: StepArgument) -> ArgumentMut<'_> {
        match argument {
            StepArgument::To => ArgumentMut::Target(&mut self.to),
            StepArgument::Keys => ArgumentMut::Flag(&mut self.keys),
            StepArgument::Pattern => ArgumentMut::Text(&mut self.pattern),
            StepArgument::Files => ArgumentMut::Files(&mut self.files),
            StepArgument::Method => ArgumentMut::Text(&mut self.method),
            StepArgument::Headers => ArgumentMut::Pairs(&mut self.headers),
            StepArgument::Body => ArgumentMut::Text(&mut self.body),
            StepArgument::Signed => ArgumentMut::Flag(&mut self.signed),
            StepArgument::Status => ArgumentMut::Number(&mut self.status),
            StepArgument::Expect => ArgumentMut::Pairs(&mut self.expect),
            StepArgument::With => ArgumentMut::Pairs(&mut self.with),
            StepArgument::Captures => ArgumentMut::Pairs(&mut self.captures),
            StepArgument::Name => ArgumentMut::Text(&mut self.name),
            StepArgument::MinBytes => ArgumentMut::Number(&mut self.min_bytes),
            StepArgument::MaxBytes => ArgumentMut::Number(&mut self.max_bytes),
        }
    }

    pub fn into_action(self, kind: StepKind) -> Result<Action, InvalidStep> {
        let Self { target, text, number, to, keys, pattern, files, held, at, command, .. } = self;
        let Self {
            headers, body, signed, status, expect, with, captures, name, min_bytes, max_bytes, ..
        } = self;
        let method = self.method.map(|method| method.trim().to_ascii_uppercase());
        let missing = |field| InvalidStep::new(field, text!("is-required"));
        let required = || target.clone().ok_or_else(|| missing("target"));
        let assert = |check| Action::Assert { target: target.clone(), check };
        Ok(match kind {
            StepKind::Click => Action::Click { target: required()? },
            StepKind::Fill => Action::Fill { target: required()?, value: Template::new(text), keys, held },
            StepKind::Select => Action::Select { target: required()?, option: Template::new(text) },
            StepKind::Check => Action::Check { target: required()? },
            StepKind::Uncheck => Action::Uncheck { target: required()? },
            StepKind::Press => Action::Press { target, key: text },
            StepKind::Navigate => Action::Navigate { url: Template::new(text) },
            StepKind::Hover => Action::Hover { target: required()? },
            StepKind::DoubleClick => Action::DoubleClick { target: required()? },
            StepKind::RightClick => Action::RightClick { target: required()? },
            StepKind::Scroll => Action::Scroll { target, top: number },
            StepKind::Drag => Action::Drag { target: required()?, to: to.ok_or_else(|| missing("to"))?, at },
            StepKind::Capture => Action::Capture { target, variable: text, pattern },
            StepKind::Upload => Action::Upload { target: required()?, files },
            StepKind::Request => Action::Request(Box::new(HttpRequest {
                method: method.unwrap_or_else(|| "GET".into()),
                url: Template::new(text),
                headers: templates(headers),
                body: body.map(Template::new),
                signed,
                status,
                expect: (templates(expect).into_iter())
                    .map(|(path, value)| ExpectedValue { path: Template::new(path), value })
                    .collect(),
                captures: templates(captures),
            })),
            StepKind::Call => Action::Call { flow: text, with: templates(with), captures },
            StepKind::Unsupported => Action::Unsupported { command, details: Template::new(text) },
            StepKind::TextContains => assert(Check::TextContains(Template::new(text))),
            StepKind::TextEquals => assert(Check::TextEquals(Template::new(text))),
            StepKind::TextLacks => assert(Check::TextLacks(Template::new(text))),
            StepKind::TextMatches => assert(Check::TextMatches(Template::new(text))),
            StepKind::Value => assert(Check::Value(Template::new(text))),
            StepKind::Visible => assert(Check::Visible),
            StepKind::Hidden => assert(Check::Hidden),
            StepKind::Checked => assert(Check::Checked(true)),
            StepKind::Unchecked => assert(Check::Checked(false)),
            StepKind::Enabled => assert(Check::Enabled(true)),
            StepKind::Disabled => assert(Check::Enabled(false)),
            StepKind::Count => assert(Check::Count(number)),
            StepKind::Url => assert(Check::Url(Template::new(text))),
            StepKind::Download => {
                let (text, name) = (Template::new(text), name.map(Template::new));
                assert(Check::Download { text, name, min_bytes, max_bytes })
            }
            StepKind::Sent => assert(Check::Sent { url: Template::new(text), method, status }),
            StepKind::Title => assert(Check::Title(Template::new(text))),
        })
    }

    fn on(target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..Self::default() }
    }

    fn with_value(self, value: Template) -> Self {
        Self { text: source(value), ..self }
    }
}

fn templates(pairs: Pairs) -> BTreeMap<String, Template> {
    pairs.into_iter().map(|(name, value)| (name, Template::new(value))).collect()
}

fn sources(pairs: impl IntoIterator<Item = (String, Template)>) -> Pairs {
    pairs.into_iter().map(|(name, value)| (name, source(value))).collect()
}

fn source(template: Template) -> String {
    template.source().to_owned()
}

impl From<HttpRequest> for ActionParts {
    fn from(request: HttpRequest) -> Self {
        let HttpRequest { method, url, headers, body, signed, status, expect, captures } = request;
        Self {
            text: source(url),
            method: Some(method),
            headers: sources(headers),
            body: body.map(source),
            signed,
            status,
            expect: sources(expect.into_iter().map(|ExpectedValue { path, value }| (source(path), value))),
            captures: sources(captures),
            ..Self::default()
        }
    }
}

impl From<Action> for ActionParts {
    fn from(action: Action) -> Self {
        match action {
            Action::Click { target }
            | Action::DoubleClick { target }
            | Action::RightClick { target }
            | Action::Hover { target }
            | Action::Check { target }
            | Action::Uncheck { target } => Self::on(target),
            Action::Fill { target, value, keys, held } => {
                Self { keys, held, ..Self::on(target) }.with_value(value)
            }
            Action::Select { target, option } => Self::on(target).with_value(option),
            Action::Press { target, key } => Self { text: key, ..Self::on(target) },
            Action::Navigate { url } => Self::default().with_value(url),
            Action::Scroll { target, top } => Self { number: top, ..Self::on(target) },
            Action::Drag { target, to, at } => Self { to: Some(to), at, ..Self::on(target) },
            Action::Capture { target, variable, pattern } => {
                Self { text: variable, pattern, ..Self::on(target) }
            }
            Action::Upload { target, files } => Self { files, ..Self::on(target) },
            Action::Request(request) => (*request).into(),
            Action::Call { flow, with, captures } => {
                Self { text: flow, with: sources(with), captures, ..Self::default() }
            }
            Action::Unsupported { command, details } => {
                Self { command, ..Self::default() }.with_value(details)
            }
            Action::Assert { target, check } => match check {
                Check::TextContains(value)
                | Check::TextEquals(value)
                | Check::TextLacks(value)
                | Check::TextMatches(value)
                | Check::Value(value)
                | Check::Url(value)
                | Check::Title(value) => Self::on(target).with_value(value),
                Check::Download { text, name, min_bytes, max_bytes } => {
                    Self { name: name.map(source), min_bytes, max_bytes, ..Self::on(target) }.with_value(text)
                }
                Check::Sent { url, method, status } => {
                    Self { method, status, ..Self::on(target) }.with_value(url)
                }
                Check::Count(number) => Self { number, ..Self::on(target) },
                Check::Visible | Check::Hidden | Check::Checked(_) | Check::Enabled(_) => Self::on(target),
            },
        }
    }
}
