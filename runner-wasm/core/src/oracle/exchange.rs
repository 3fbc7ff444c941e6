//! One request with its reply.

use cuecast_protocol::{RequestOutcome, RequestProblem};
use url::Url;

use super::choices::Choice;
use super::envelope::Envelope;
use crate::host::{Millis, Process, RequestKind, TabId, Timers};

/// A request, or the attempts that the app made at one.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub(super) id: String,
    pub(super) tab: TabId,
    /// Its role goes by its kind and name alone, and the reply's own verdict is not in it yet.
    pub outcome: RequestOutcome,
    pub envelope: Option<Envelope>,
    pub choices: Vec<Choice>,
    pub url: Url,
    /// The URL of the document that made it.
    pub page: String,
    pub(super) kind: RequestKind,
    pub timers: Timers,
    /// It began before the input had been handled.
    pub immediate: bool,
    /// It began after the recording had stopped listening.
    pub late: bool,
    /// It is a poll's repeat.
    pub repeats: bool,
    /// It is analytics if the step has another write.
    pub may_be_analytics: bool,
    pub is_named_like_a_poll: bool,
    /// What its attempts have in common.
    pub identity: u64,
    pub started_at: Millis,
    /// When its reply began, or it failed.
    pub answered_at: Option<Millis>,
    pub(super) body: Body,
    pub(super) bytes: usize,
    pub(super) has_ended: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Body {
    Unwanted,
    Unread(Process),
}

impl Exchange {
    pub fn is_fetch(&self) -> bool {
        self.kind == RequestKind::Fetch
    }

    pub fn is_document(&self) -> bool {
        self.kind == RequestKind::Document
    }

    /// Scripts, styles and images are of interest only when they fail.
    pub fn is_of_interest(&self) -> bool {
        self.kind.is_data() || self.outcome.has_failed()
    }

    pub(super) fn answer(&mut self, at: Millis, status: u16) {
        self.outcome.status = Some(status);
        self.settle(at, (status >= 400).then_some(RequestProblem::Status));
    }

    /// With neither an error nor a reply, the request was aborted.
    pub(super) fn end(&mut self, at: Millis, error: Option<&str>) {
        self.has_ended = true;
        match error {
            // A script with an error status also ends with a network error.
            Some(error) if !self.outcome.has_failed() => {
                self.settle(at, Some(RequestProblem::Network));
                (self.outcome.message, self.body) = (Some(error.to_owned()), Body::Unwanted);
            }
            None if self.answered_at.is_none() => self.settle(at, Some(RequestProblem::Aborted)),
            _ => {}
        }
    }

    fn settle(&mut self, at: Millis, problem: Option<RequestProblem>) {
        (self.outcome.problem, self.answered_at) = (problem, Some(at));
        self.outcome.duration_ms = Some(at.saturating_sub(self.started_at) as u32);
    }
}
