//! What a runner reports. Every text here is redacted before it leaves the browser.

use serde::{Deserialize, Serialize};

use crate::request::SentRequest;
use crate::{
    Diagnostics, Effects, KeptFile, Locator, Screenshot, StepContext, Template, Text, Warning, is_default,
};

/// Which case of a job a result belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Login,
    /// An index into the job's cases.
    Case(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepResult {
    /// An index into the case's steps. People are shown it counted from 1.
    pub index: u32,
    pub status: StepStatus,
    /// Why it was skipped, unless it is disabled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<Text>,
    pub duration_ms: u32,
    pub url: String,
    #[serde(default, rename = "picture", skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<Screenshot>,
    /// The download that the step's check failed on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<KeptFile>,
    /// What a request step sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<SentRequest>,
    /// What the step waited for and did, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub console_errors: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed_requests: Vec<FailedRequest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// One for each target that was healed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repairs: Vec<Repair>,
    /// What the step set off in this run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed: Effects,
    /// In the first step's result, even if that step is disabled: what opening the start URL set off in this run.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<Warning>,
    /// Which copy of the core gave the step's last answer about the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<Host>,
}

/// What a passing replay found out about a step that has selectors, awaits evidence, or has no outcome yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearntStep {
    /// An index into the case's steps.
    pub index: u32,
    /// For each target, in order. `None` keeps its selectors.
    pub targets: Vec<Option<Locator>>,
    /// The step fills a native select, and this is the label of the option that has its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<Template>,
    /// For [`Effects::learn`].
    pub effects: Effects,
    /// Empty unless a target was learnt.
    pub context: StepContext,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Passed,
    Failed,
    /// The step is disabled, or its result says why it did not run.
    #[default]
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    ContentScript,
    Worker,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedRequest {
    pub method: String,
    pub url: String,
    /// An HTTP status such as `500`, or Chrome's name for a network error.
    pub problem: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub old: Locator,
    pub new: Locator,
    /// Why the new element is taken to be the old one.
    pub reason: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// What was waited for and what was found, in plain words.
    pub message: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<Text>,
    /// Up to five, best first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub candidates: Vec<Candidate>,
    /// For a [`FailureKind::Regression`] before the first step: what opening the start URL set off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening: Option<Box<Effects>>,
    /// Only in a run, and where the app may be to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<Box<Diagnostics>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    NotFound,
    Ambiguous,
    /// Only a repair would find the element, and a person has rejected that repair.
    RepairRejected,
    /// The element is there, but is covered, disabled, moving or of the wrong kind.
    NotActionable,
    Assertion,
    /// The step was carried out, and turned out worse than at recording. The message names the step.
    Regression,
    /// A page did not load.
    Navigation,
    /// An origin is not allowed, or a secret was not saved for it.
    NotAllowed,
    /// A dialog that the step does not expect opened, or the one it expects did not.
    Dialog,
    /// The step itself cannot be carried out as written.
    InvalidStep,
    /// Input was sent, and whether the page received it is unknown. It is not sent again.
    OutcomeUnknown,
    /// The server stopped the job, its time ran out, or its lease could not be renewed.
    Stopped,
    /// The browser or the runner broke. A newer runner's kinds read as this one.
    #[serde(other)]
    Browser,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub description: Text,
    /// While recording: a ref that names this element as a target.
    #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// Why it was not taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Text>,
}

/// How a case, or login preparation, ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// `step` is the index of the step that failed, and is absent when the case failed before its first.
    Failed {
        step: Option<u32>,
        failure: Failure,
    },
    Skipped {
        reason: Text,
    },
}

/// What the runner says, and the plain texts that it copied from the page.
type Contents<'a> = (Vec<&'a mut Text>, Vec<&'a mut String>);

fn texts_in((messages, copied): Contents<'_>) -> Vec<&mut String> {
    messages.into_iter().flat_map(Text::texts_mut).chain(copied).collect()
}

impl StepResult {
    /// What the runner says in it, as opposed to what it copied from the page.
    pub fn messages_mut(&mut self) -> Vec<&mut Text> {
        self.contents_mut().0
    }

    /// Every text that may hold a secret, except those of its repairs' locators, which are template source.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        texts_in(self.contents_mut())
    }

    /// No pattern here has `..`, so a new field does not compile until someone has said what it holds.
    fn contents_mut(&mut self) -> Contents<'_> {
        let Self {
            index: _,
            status: _,
            duration_ms: _,
            screenshot: _,
            answered_by: _,
            file,
            skip_reason,
            url,
            log,
            request,
            console_errors,
            failed_requests,
            failure,
            repairs,
            observed,
            opening,
            warnings,
        } = self;
        let (mut messages, mut copied) = failure.as_mut().map(Failure::contents_mut).unwrap_or_default();
        messages.extend(log.iter_mut().chain(skip_reason));
        messages.extend(repairs.iter_mut().map(|Repair { reason, old: _, new: _ }| reason));
        messages.extend(warnings.iter_mut().map(|Warning { message, kind: _ }| message));
        copied.extend(console_errors.iter_mut().chain([url]));
        copied.extend(failed_requests.iter_mut().map(|FailedRequest { url, method: _, problem: _ }| url));
        copied.extend(file.iter_mut().map(|KeptFile { name, id: _, bytes: _ }| name));
        copied.extend(
            request.iter_mut().flat_map(|SentRequest { url, reply, method: _, status: _ }| [url, reply]),
        );
        copied.extend(observed.texts_mut().chain(opening.texts_mut()));
        (messages, copied)
    }
}

impl Verdict {
    /// Every text that may hold a secret.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Passed => Vec::new(),
            Self::Failed { failure, .. } => failure.texts_mut(),
            Self::Skipped { reason } => reason.texts_mut(),
        }
    }
}

impl Failure {
    pub fn new(kind: FailureKind, message: Text) -> Self {
        Self {
            kind,
            message,
            expected: None,
            actual: None,
            candidates: Vec::new(),
            opening: None,
            diagnostics: None,
        }
    }

    /// A snapshot shortens texts, so like a screenshot it cannot be scrubbed of a secret that is found later.
    pub fn drop_snapshot(&mut self) {
        self.diagnostics.iter_mut().for_each(|diagnostics| diagnostics.snapshot.clear());
    }

    pub fn with_values(self, expected: impl Into<Text>, actual: impl Into<Text>) -> Self {
        Self { expected: Some(expected.into()), actual: Some(actual.into()), ..self }
    }

    pub fn messages_mut(&mut self) -> Vec<&mut Text> {
        self.contents_mut().0
    }

    /// Every text that may hold a secret.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        texts_in(self.contents_mut())
    }

    fn contents_mut(&mut self) -> Contents<'_> {
        let Self { kind: _, message, expected, actual, candidates, opening, diagnostics } = self;
        let mut messages: Vec<_> = [message].into_iter().chain(expected).chain(actual).collect();
        for Candidate { description, rejected, reference: _ } in candidates {
            messages.extend(rejected.iter_mut().chain([description]));
        }
        let diagnostics = diagnostics.iter_mut().flat_map(|diagnostics| diagnostics.texts_mut());
        (messages, opening.iter_mut().flat_map(|opening| opening.texts_mut()).chain(diagnostics).collect())
    }
}

impl Candidate {
    pub fn new(description: Text, rejected: Option<Text>) -> Self {
        Self { description, reference: None, rejected }
    }
}

impl FailureKind {
    /// True where the run's status is `error`, not `failed`: the app under test is not to blame.
    pub fn blames_the_runner(self) -> bool {
        matches!(self, Self::OutcomeUnknown | Self::Stopped | Self::Browser)
    }
}
