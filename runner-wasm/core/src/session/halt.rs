//! Why an attempt at a step did not go through.

use cuecast_elements::Answer;
use cuecast_protocol::{Failure, FailureKind};

use crate::host::BrowserError;

#[derive(Debug)]
pub enum Halt {
    /// Worth trying again. The message completes "Waited 10 s for X, but ...".
    Wait(Failure),
    Fail(Failure),
}

impl Halt {
    pub fn wait(kind: FailureKind, finding: impl Into<String>) -> Self {
        Self::Wait(Failure::new(kind, finding))
    }

    pub fn not_actionable(finding: impl Into<String>) -> Self {
        Self::wait(FailureKind::NotActionable, finding)
    }

    pub fn replaced() -> Self {
        Self::wait(FailureKind::NotFound, "the page kept replacing it")
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Fail(Failure::new(FailureKind::InvalidStep, message))
    }

    /// For where there is no trying again.
    pub fn into_failure(self) -> Failure {
        match self {
            Self::Wait(failure) => {
                Failure { message: format!("The step could not go on: {}.", failure.message), ..failure }
            }
            Self::Fail(failure) => failure,
        }
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Fail(failure)
    }
}

impl From<BrowserError> for Halt {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Gone => Self::wait(FailureKind::Navigation, "the page was not ready to be read"),
            error => Self::Fail(error.into()),
        }
    }
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Unresponsive => Self::new(
                FailureKind::NotActionable,
                "The page stopped responding. A script in it may be stuck in a loop.",
            ),
            error => Self::new(FailureKind::Browser, format!("The browser could not go on: {error}.")),
        }
    }
}

/// For an answer of another kind than the question calls for.
impl From<Answer> for Halt {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Gone => Self::replaced(),
            Answer::Unreadable(cause) => BrowserError::Failed(cause).into(),
            _ => BrowserError::Failed("the page's answer does not fit the question".into()).into(),
        }
    }
}
