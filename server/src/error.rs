//! Why an operation did not happen. Each message is one line for the person or agent who asked.

use cuecast_protocol::Language;

use crate::ids::TaskId;
use crate::text::{Text, text};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unauthenticated(Text),
    #[error("{0}")]
    Forbidden(Text),
    #[error("{0}")]
    NotFound(Text),
    #[error("{field}: {problem}")]
    Invalid { field: String, problem: Text },
    /// The request is well formed, but the state of things does not allow it.
    #[error("{0}")]
    Conflict(Text),
    /// The runner that asks speaks a protocol version below the minimum.
    #[error("{0}")]
    RunnerOutdated(Text),
    #[error("{0}")]
    TooManyAttempts(Text),
    #[error("{}", self.public_message())]
    TooManyRequests { retry_seconds: u64 },
    /// The data folder, the key or the database cannot be used.
    #[error("{0}")]
    Storage(String),
    #[error("{}", text!("error-disk-full"))]
    DiskFull,
    /// The database is out of reach for now, so the same request may work a moment later.
    #[error("{0}")]
    Unreachable(String),
    /// `cause` came after a run was started, or left that in doubt. A caller who was not told would start another.
    #[error("{}", self.public_message())]
    AfterRun { run_id: String, is_certain: bool, cause: Box<Error> },
}

impl Error {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl Into<Text>) -> Self {
        Self::Invalid { field: field.into(), problem: problem.into() }
    }

    /// Also the answer for another organisation's ids, so that they cannot be told from unknown ones.
    pub(crate) fn unknown(what: &str) -> Self {
        Self::NotFound(text!("error-unknown", what = what))
    }

    pub(crate) fn naming_run(self, run: &TaskId, is_certain: bool) -> Self {
        Self::AfterRun { run_id: run.to_string(), is_certain, cause: Box::new(self) }
    }

    pub(crate) fn key_reused() -> Self {
        Self::invalid(
            "idempotency_key",
            "was already used with other arguments. Use a new key for a new request",
        )
    }

    /// What a client is told. The details of a storage fault go to the log instead.
    pub(crate) fn public_message(&self) -> String {
        self.message_in(Language::English)
    }

    pub(crate) fn message_in(&self, language: Language) -> String {
        self.text().say(language)
    }

    pub(crate) fn text(&self) -> Text {
        match self {
            Self::Unauthenticated(text)
            | Self::Forbidden(text)
            | Self::NotFound(text)
            | Self::Conflict(text)
            | Self::RunnerOutdated(text)
            | Self::TooManyAttempts(text) => text.clone(),
            Self::TooManyRequests { retry_seconds } => text!("too-many-requests", seconds = *retry_seconds),
            Self::Invalid { field, problem } => text!("error-in-field", field = field, problem = problem),
            Self::DiskFull => text!("error-disk-full"),
            Self::Storage(details) | Self::Unreachable(details) => {
                tracing::error!("{details}");
                text!("error-storage")
            }
            Self::AfterRun { run_id, is_certain, cause } => {
                let key = if *is_certain { "error-run-started" } else { "error-run-in-doubt" };
                text!(key, run = run_id, cause = cause.text())
            }
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Storage(format!("A file could not be read or written: {error}"))
    }
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        Self::Storage(format!("The screenshot store failed: {error}"))
    }
}

/// Leaves out serde's own message, which can quote decrypted text.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Storage(format!("Stored JSON is not in the expected form, at column {}.", error.column()))
    }
}

/// Checks that a name is neither blank nor too long to show, and trims it.
pub(crate) fn checked_name(field: &str, name: &str) -> Result<String> {
    const MAX_CHARS: usize = 200;
    let name = name.trim();
    if !(1..=MAX_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Error::invalid(field, text!("must-be-name", most = MAX_CHARS)));
    }
    Ok(name.to_owned())
}
