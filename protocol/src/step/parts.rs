//! An action as loose parts, so that whatever reads or shows one needs the table of kinds and no list of its own.

use super::{InvalidStep, StepKind};
use crate::{Action, Check, Target, Template, UploadFile, text};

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
    // Only a recording or an import gives these.
    pub held: Option<Template>,
    pub at: Option<[u16; 2]>,
    pub command: String,
}

impl ActionParts {
    pub fn into_action(self, kind: StepKind) -> Result<Action, InvalidStep> {
        let Self { target, text, number, to, keys, pattern, files, held, at, command } = self;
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
            StepKind::Title => assert(Check::Title(Template::new(text))),
        })
    }

    fn on(target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..Self::default() }
    }

    fn with_value(self, value: Template) -> Self {
        Self { text: value.source().to_owned(), ..self }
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
                Check::Count(number) => Self { number, ..Self::on(target) },
                Check::Visible | Check::Hidden | Check::Checked(_) | Check::Enabled(_) => Self::on(target),
            },
        }
    }
}
