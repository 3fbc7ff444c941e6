//! What a step does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{HttpRequest, Locator, Query, Selectors, Template, is_default};

/// The browser acts on none of its own shortcuts when the debugger sends them, so the runner does on this one.
pub const CLOSE_TAB: &str = "Control+w";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Navigate {
        /// A path when it lies under the case's base URL, or else a whole URL.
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
        /// The text to type.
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
        /// The option's label.
        option: Template,
    },
    /// Without a target, the key goes to whatever has the focus.
    Press {
        target: Option<Target>,
        /// Such as `Enter` or `Control+A`.
        key: String,
    },
    /// Without a target, the page scrolls.
    Scroll {
        target: Option<Target>,
        /// The scroll top, in pixels.
        top: u32,
    },
    Drag {
        target: Target,
        /// The destination.
        to: Target,
        /// Where to let go, in thousandths of that element's width and height, as for a slider. By default its middle.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        at: Option<[u16; 2]>,
    },
    Upload {
        target: Target,
        /// At most 10 MB in all.
        files: Vec<UploadFile>,
    },
    /// Without a target, the check is about the page.
    Assert {
        target: Option<Target>,
        /// `visible`, `hidden` or `{CHECK: expected}`.
        check: Check,
    },
    Capture {
        target: Option<Target>,
        /// The variable's name.
        variable: String,
        /// A regular expression. Its first group is captured, or the whole match if it has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pattern: Option<String>,
    },
    Request(Box<HttpRequest>),
    /// Runs a flow's steps.
    Call {
        /// The flow's id. Whoever writes the step may give its name instead.
        flow: String,
        /// For each input, its value.
        #[serde(default, skip_serializing_if = "is_default")]
        with: BTreeMap<String, Template>,
        /// For each variable of the caller, the output that it gets.
        #[serde(default, skip_serializing_if = "is_default")]
        captures: BTreeMap<String, String>,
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
    /// The newest file that the case has downloaded.
    Download {
        /// Text that the file holds.
        #[serde(default, skip_serializing_if = "is_default")]
        text: Template,
        /// A pattern for its name.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<Template>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min_bytes: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max_bytes: Option<u32>,
    },
    /// The page has sent such a request since the last input began.
    Sent {
        /// A part of its URL.
        url: Template,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        method: Option<String>,
        /// The status to expect. By default any success.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        status: Option<u32>,
    },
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
            Action::Navigate { .. }
            | Action::Request(_)
            | Action::Call { .. }
            | Action::Unsupported { .. } => {
                vec![]
            }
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

    /// The URL that it opens, or sends a request to.
    pub fn destination(&self) -> Option<&Template> {
        match self {
            Self::Navigate { url } => Some(url),
            Self::Request(request) => Some(&request.url),
            _ => None,
        }
    }

    pub fn destination_mut(&mut self) -> Option<&mut Template> {
        match self {
            Self::Navigate { url } => Some(url),
            Self::Request(request) => Some(&mut request.url),
            _ => None,
        }
    }

    /// The variables that it defines for later steps.
    pub fn captured(&self) -> Vec<&str> {
        match self {
            Self::Capture { variable, .. } => vec![variable],
            Self::Request(request) => request.captures.keys().map(String::as_str).collect(),
            Self::Call { captures, .. } => captures.keys().map(String::as_str).collect(),
            _ => Vec::new(),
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
