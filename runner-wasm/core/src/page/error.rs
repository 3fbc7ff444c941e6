//! Why an attempt at a step did not go through.

use cuecast_elements::Answer;
use cuecast_protocol::{Candidate, Failure, FailureKind, Text, text};

use crate::host::BrowserError;

#[derive(Debug)]
pub enum AttemptError {
    /// Worth trying again. The message completes "Waited 10 s for X, but ...".
    Retry(Failure),
    Fatal(Failure),
}

impl AttemptError {
    pub fn retry(kind: FailureKind, finding: Text) -> Self {
        Self::Retry(Failure::new(kind, finding))
    }

    pub fn retry_among(candidates: Vec<Candidate>, kind: FailureKind, finding: Text) -> Self {
        Self::Retry(Failure { candidates, ..Failure::new(kind, finding) })
    }

    pub fn not_actionable(finding: Text) -> Self {
        Self::retry(FailureKind::NotActionable, finding)
    }

    pub fn replaced() -> Self {
        Self::retry(FailureKind::NotFound, text!("found-replaced"))
    }

    pub fn invalid(message: Text) -> Self {
        Self::Fatal(Failure::new(FailureKind::InvalidStep, message))
    }

    /// For where there is no trying again.
    pub fn into_failure(self) -> Failure {
        match self {
            Self::Retry(failure) => {
                Failure { message: text!("failed-midway", finding = failure.message), ..failure }
            }
            Self::Fatal(failure) => failure,
        }
    }
}

/// `None` where another attempt would have been worth making.
pub fn unless_gone<T>(attempt: Result<T, AttemptError>) -> Result<Option<T>, Failure> {
    match attempt {
        Ok(value) => Ok(Some(value)),
        Err(AttemptError::Retry(_)) => Ok(None),
        Err(AttemptError::Fatal(failure)) => Err(failure),
    }
}

impl From<Failure> for AttemptError {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

impl From<BrowserError> for AttemptError {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Gone => Self::retry(FailureKind::Navigation, text!("found-not-ready")),
            error => Self::Fatal(error.into()),
        }
    }
}

impl From<BrowserError> for Failure {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Unresponsive => Self::new(FailureKind::NotActionable, text!("browser-page-stuck")),
            error => Self::new(FailureKind::Browser, text!("browser-failed", cause = error)),
        }
    }
}

/// For an answer of another kind than the question calls for.
impl From<Answer> for AttemptError {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Gone => Self::replaced(),
            Answer::Unreadable(cause) => BrowserError::Failed(cause.into()).into(),
            _ => BrowserError::Failed(text!("browser-wrong-answer")).into(),
        }
    }
}
