//! What a step does.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Locator, Query, Selectors, Template, is_default};

/// The browser acts on none of its own shortcuts when the debugger sends them, so the runner does on this one.
pub const CLOSE_TAB: &str = "Control+w";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// `url` is a path when it lies under the case's base URL.
    Navigate {
        url: Template,
    },
    Click {
        target: Target,
    },
    DoubleClick {
        target: Target,
    },
    RightClick {
        target: Target,
    },
    Hover {
        target: Target,
    },
    Check {
        target: Target,
    },
    Uncheck {
        target: Target,
    },
    Fill {
        target: Target,
        value: Template,
        /// Type key by key, for fields that listen to keys rather than to input.
        #[serde(default, skip_serializing_if = "is_default")]
        keys: bool,
        /// What the field held afterwards at recording, where it reformatted the value.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        held: Option<Template>,
    },
    Select {
        target: Target,
        option: Template,
    },
    /// Without a target, the key goes to whatever has the focus.
    Press {
        target: Option<Target>,
        key: String,
    },
    /// Without a target, the page scrolls.
    Scroll {
        target: Option<Target>,
        top: u32,
    },
    Drag {
        target: Target,
        to: Target,
        /// Where to let go, in thousandths of that element's width and height, as for a slider. By default its middle.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        at: Option<[u16; 2]>,
    },
    Upload {
        target: Target,
        files: Vec<UploadFile>,
    },
    /// Without a target, the check is about the page.
    Assert {
        target: Option<Target>,
        check: Check,
    },
    Capture {
        target: Option<Target>,
        variable: String,
        /// A regular expression. Its first group is captured, or the whole match if it has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
    },
    /// An imported step that has no equivalent, such as a script or a loop. Its case does not run while it is enabled.
    Unsupported {
        /// What the other tool calls it.
        command: String,
        /// Its arguments, for whoever replaces it. They are only ever shown.
        #[serde(default, skip_serializing_if = "is_default")]
        details: Template,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Check {
    TextContains(Template),
    TextEquals(Template),
    TextLacks(Template),
    TextMatches(Template),
    Value(Template),
    Visible,
    Hidden,
    Checked(bool),
    Enabled(bool),
    Count(u32),
    Url(Template),
    /// The whole title of the page.
    Title(Template),
}

/// The text in any kind of target is template source: it may hold `{{name}}` references.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Evidence about the one element that was recorded.
    Locator(Box<Locator>),
    /// An agent's words. A stored step keeps them only where there is no one element to describe, as when it
    /// counts matches or expects none.
    Query(Query),
    /// Another tool's selectors, until a passing replay puts evidence in their place.
    Selectors(Selectors),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct UploadFile {
    pub name: String,
    pub base64: String,
}

/// The targets of an `&Action` or an `&mut Action`, borrowed as it is.
macro_rules! targets_of {
    ($action:expr) => {
        match $action {
            Action::Navigate { .. } | Action::Unsupported { .. } => vec![],
            Action::Drag { target, to, .. } => vec![target, to],
            Action::Click { target }
            | Action::DoubleClick { target }
            | Action::RightClick { target }
            | Action::Hover { target }
            | Action::Check { target }
            | Action::Uncheck { target }
            | Action::Fill { target, .. }
            | Action::Select { target, .. }
            | Action::Upload { target, .. } => vec![target],
            Action::Press { target, .. }
            | Action::Scroll { target, .. }
            | Action::Assert { target, .. }
            | Action::Capture { target, .. } => target.into_iter().collect(),
        }
    };
}

impl Action {
    /// The element acted on, then a drag's destination.
    pub fn targets(&self) -> Vec<&Target> {
        targets_of!(self)
    }

    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        targets_of!(self)
    }

    /// The values that the action types, chooses, opens or expects.
    pub fn values_mut(&mut self) -> Vec<&mut Template> {
        match self {
            Self::Navigate { url: value }
            | Self::Select { option: value, .. }
            | Self::Unsupported { details: value, .. } => vec![value],
            Self::Fill { value, held, .. } => std::iter::once(value).chain(held).collect(),
            Self::Assert {
                check:
                    Check::TextContains(value)
                    | Check::TextEquals(value)
                    | Check::TextLacks(value)
                    | Check::TextMatches(value)
                    | Check::Value(value)
                    | Check::Url(value)
                    | Check::Title(value),
                ..
            } => vec![value],
            _ => vec![],
        }
    }
}

impl Target {
    /// Every piece of text that came from a page or from an agent.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Locator(locator) => locator.texts_mut(),
            Self::Query(query) => query.texts_mut(),
            Self::Selectors(selectors) => selectors.texts_mut(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phrase = match self {
            Self::Locator(locator) => locator.to_string(),
            Self::Query(query) => query.to_string(),
            Self::Selectors(selectors) => selectors.to_string(),
        };
        Template::new(phrase).fmt(formatter)
    }
}

/// The action as an English sentence, with secrets masked.
impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Navigate { url } => write!(out, "Go to {url}"),
            Self::Click { target } => write!(out, "Click {target}"),
            Self::DoubleClick { target } => write!(out, "Double-click {target}"),
            Self::RightClick { target } => write!(out, "Right-click {target}"),
            Self::Hover { target } => write!(out, "Hover over {target}"),
            Self::Check { target } => write!(out, "Check {target}"),
            Self::Uncheck { target } => write!(out, "Uncheck {target}"),
            Self::Fill { target, value, .. } => write!(out, "Fill {target} with \"{value}\""),
            Self::Select { target, option } => write!(out, "Select \"{option}\" in {target}"),
            Self::Press { target: Some(target), key } => write!(out, "Press {key} in {target}"),
            Self::Press { target: None, key } => write!(out, "Press {key}"),
            Self::Scroll { target, top } => write!(out, "Scroll {} to {top} px", or_page(target)),
            Self::Drag { target, to, .. } => write!(out, "Drag {target} onto {to}"),
            Self::Upload { target, files } => {
                let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
                write!(out, "Upload {} through {target}", names.join(", "))
            }
            Self::Assert { target, check } => write!(out, "Expect {} {check}", or_page(target)),
            Self::Capture { target, variable, .. } => {
                write!(out, "Capture the text of {} as {{{{{variable}}}}}", or_page(target))
            }
            Self::Unsupported { command, .. } => {
                write!(out, "The imported `{command}`, which has no equivalent")
            }
        }
    }
}

/// What is expected, as the end of "Expect the button ...".
impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let not = |expected: &bool| if *expected { "" } else { "not " };
        match self {
            Self::TextContains(text) => write!(out, "to contain \"{text}\""),
            Self::TextEquals(text) => write!(out, "to read \"{text}\""),
            Self::TextLacks(text) => write!(out, "not to contain \"{text}\""),
            Self::TextMatches(pattern) => write!(out, "to match /{pattern}/"),
            Self::Value(value) => write!(out, "to have the value \"{value}\""),
            Self::Visible => write!(out, "to be visible"),
            Self::Hidden => write!(out, "to be hidden"),
            Self::Checked(expected) => write!(out, "{}to be checked", not(expected)),
            Self::Enabled(expected) => write!(out, "{}to be enabled", not(expected)),
            Self::Count(1) => write!(out, "to appear once"),
            Self::Count(count) => write!(out, "to appear {count} times"),
            Self::Url(url) => write!(out, "to be at {url}"),
            Self::Title(title) => write!(out, "to have the title \"{title}\""),
        }
    }
}

fn or_page(target: &Option<Target>) -> String {
    target.as_ref().map_or_else(|| "the page".to_owned(), Target::to_string)
}
