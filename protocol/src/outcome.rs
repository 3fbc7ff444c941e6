//! How a step turned out. A case keeps the recording's outcome, and replay is judged against it.
//!
//! No reply's body is kept: only its status, the code that states its verdict, and a short error message.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Text, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct StepOutcome {
    /// In the order in which they began. Scripts and assets are listed only when they failed.
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<RequestOutcome>,
    /// The error notices and invalid fields that appeared.
    #[serde(skip_serializing_if = "is_default")]
    pub errors: Vec<PageError>,
    /// The other notices that appeared, such as "Saved".
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
    /// The first line of each uncaught exception.
    #[serde(skip_serializing_if = "is_default")]
    pub exceptions: Vec<String>,
    /// Absent for an ordinary page.
    #[serde(skip_serializing_if = "is_default")]
    pub page: Option<PageKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub download: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub bypass: Option<Bypass>,
}

/// A WebSocket or a service worker, through which a page can write where the runner cannot hold the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Bypass {
    /// The page has one.
    Open,
    /// The step sent something through it.
    Used,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RequestOutcome {
    pub method: String,
    /// Where that is not the page's own.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<String>,
    /// The URL's path, with `*` for each segment that looks like an id.
    pub path: String,
    /// What the request names as its operation, where one path serves many, as in GraphQL.
    #[serde(skip_serializing_if = "is_default")]
    pub operation: Option<String>,
    /// For a write: a digest of each field. The upper half is of its name, and the lower of its value if that says
    /// what is to be done, as in `status=closed`.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<u32>,
    /// For a write: how many more like it the step sent, as for several records.
    #[serde(skip_serializing_if = "is_default")]
    pub more: u16,
    pub role: RequestRole,
    /// A timer sent it, as after a debounce, so it may come much later in another run.
    #[serde(skip_serializing_if = "is_default")]
    pub delayed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<u16>,
    /// Absent when it succeeded.
    #[serde(skip_serializing_if = "is_default")]
    pub problem: Option<RequestProblem>,
    /// The code by which the reply states its own verdict, such as the `0` of `{"code": 0, "msg": "ok"}`.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<String>,
    /// The reply's error message, or Chrome's name for a network error.
    #[serde(skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// The reply was HTML.
    #[serde(skip_serializing_if = "is_default")]
    pub html: bool,
    /// Until its reply or its failure.
    #[serde(skip_serializing_if = "is_default")]
    pub duration_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RequestRole {
    /// It may change data. A form that is posted is one too.
    Write,
    /// It loads the document of a tab or a frame.
    Page,
    #[default]
    Read,
    /// One of the app's own scripts.
    Script,
    /// The page repeats it by itself. This and the next two never fail a step.
    Poll,
    /// Analytics, a beacon, or another call that is not the step's doing.
    Beacon,
    /// An image, a font, a style sheet, or another site's script.
    Asset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RequestProblem {
    /// The connection failed or was dropped.
    Network,
    /// The status is 400 or more.
    Status,
    /// The status is a success, and the body says otherwise.
    Body,
    /// The app gave it up, or left the page.
    Aborted,
    /// No reply had come when the step ended.
    Unanswered,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PageError {
    /// The label of the field that is invalid. Absent for a notice.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// Empty for a field that shows none.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PageKind {
    Blank,
    Error,
    SignIn,
}

/// Something that differs from the recording, and does not fail the step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub message: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    /// A request failed, was aborted, or got no reply in time.
    FailedRequest,
    /// A request of the recording was not made, as when a read is now cached.
    MissingRequest,
    /// A notice is new, or has other words.
    Notice,
    Exception,
    /// It would have failed the step, had the step not opted out.
    OptedOut,
    /// A banner or dialog covered the step's element, and was dismissed.
    Interruption,
}

impl StepOutcome {
    /// Every piece of text that came from a page.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { requests, errors, notices, exceptions, page: _, download: _, bypass: _ } = self;
        let of_requests = requests.iter_mut().flat_map(RequestOutcome::texts_mut);
        let of_errors =
            errors.iter_mut().flat_map(|PageError { field, message }| field.iter_mut().chain([message]));
        of_requests.chain(of_errors).chain(notices).chain(exceptions)
    }
}

impl RequestOutcome {
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self {
            origin,
            path,
            operation,
            code,
            message,
            method: _,
            choices: _,
            more: _,
            role: _,
            delayed: _,
            status: _,
            problem: _,
            html: _,
            duration_ms: _,
        } = self;
        [origin, operation, code, message].into_iter().flatten().chain([path])
    }

    /// Whether both ask the same of the app, whatever their ids and wherever the app is served.
    pub fn is_same_call(&self, other: &Self) -> bool {
        self.method == other.method && self.path == other.path && self.operation == other.operation
    }

    /// An aborted or unanswered request has not: nothing is known of how it went.
    pub fn has_failed(&self) -> bool {
        matches!(self.problem, Some(RequestProblem::Network | RequestProblem::Status | RequestProblem::Body))
    }
}

/// As in `POST /graphql (addOrder)`.
impl fmt::Display for RequestOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}{}", self.method, self.origin.as_deref().unwrap_or_default(), self.path)?;
        self.operation.iter().try_for_each(|operation| write!(out, " ({operation})"))
    }
}

impl From<&RequestOutcome> for Text {
    fn from(request: &RequestOutcome) -> Self {
        request.to_string().into()
    }
}

impl RequestRole {
    /// The step set it off, so its failure is the step's.
    pub fn is_the_steps_own(self) -> bool {
        matches!(self, Self::Write | Self::Page | Self::Read | Self::Script)
    }
}
