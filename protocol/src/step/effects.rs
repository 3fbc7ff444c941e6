//! What a step, or opening a case's start URL, was seen to set off.

use serde::{Deserialize, Serialize};

use super::InvalidStep;
use super::validate::validate_evidence_size;
use crate::{StepOutcome, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

/// Replay waits for what the recording saw before it goes on, and expects its outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Effects {
    /// The tab loaded another document.
    #[serde(skip_serializing_if = "is_default")]
    pub navigates: bool,
    /// The page's address changed with no new document, as under a client-side router.
    #[serde(skip_serializing_if = "is_default")]
    pub routes: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub opens_tab: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub closes_tab: bool,
    /// Something slid, grew or faded.
    #[serde(skip_serializing_if = "is_default")]
    pub animates: bool,
    /// The page acted on the press, so that the release met another element and made no click.
    #[serde(skip_serializing_if = "is_default")]
    pub press_only: bool,
    /// An HTML drag ended with no `drop` event, as in a list that sorts itself during the drag.
    #[serde(skip_serializing_if = "is_default")]
    pub drop_ignored: bool,
    /// The dialogs that opened, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub dialogs: Vec<DialogKind>,
    #[serde(skip_serializing_if = "is_default")]
    pub requests: Vec<RequestEffect>,
    /// Absent until the step has been recorded or has passed, and for a step that only reads the page.
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Option<Box<StepOutcome>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RequestEffect {
    pub method: String,
    /// The URL's path, with `*` for each segment that looks like an id.
    pub path: String,
    /// How long after the input it began.
    pub after_ms: u32,
    /// False for a stream or a long poll, which replay does not wait for.
    pub finishes: bool,
    /// The page acts on the headers and leaves the body unread, so replay waits only for those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub headers_only: bool,
    /// The page also polls this path, so replay cannot tell when this request has begun, and waits until it is due.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among_polls: bool,
}

impl Effects {
    /// The step took the flow to another address or tab.
    pub fn moves(&self) -> bool {
        self.navigates || self.routes || self.opens_tab || self.closes_tab
    }

    /// The part that a case keeps of what opening its start URL set off. That it loads a page goes without saying.
    pub fn into_opening(self) -> Self {
        Self { requests: self.requests, outcome: self.outcome, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    /// For a case's opening. A step's effects count towards the step's size.
    pub fn validate_size(&self) -> Result<(), InvalidStep> {
        validate_evidence_size(self)
    }

    /// Takes an outcome, if it lacks one, from a passing replay. What the recording saw stays.
    pub fn learn(&mut self, seen: &Self) {
        if self.outcome.is_some() || seen.outcome.is_none() {
            return;
        }
        self.outcome.clone_from(&seen.outcome);
        if self.requests.is_empty() {
            self.requests.clone_from(&seen.requests);
        }
        self.navigates |= seen.navigates;
        self.routes |= seen.routes;
        self.opens_tab |= seen.opens_tab;
        self.closes_tab |= seen.closes_tab;
        self.animates |= seen.animates;
    }

    /// Expects, and waits for, what a replay saw in place of what the recording did.
    pub fn refresh(&mut self, seen: &Self) {
        if seen.outcome.is_some() {
            let Self { navigates, routes, opens_tab, closes_tab, requests, outcome, .. } = seen.clone();
            // A replay looks for an animation only where the recording saw one.
            let animates = self.animates || seen.animates;
            let kept = std::mem::take(self);
            *self = Self { navigates, routes, opens_tab, closes_tab, animates, requests, outcome, ..kept };
        }
    }

    /// Every piece of text that came from a page.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let Self {
            requests,
            outcome,
            navigates: _,
            routes: _,
            opens_tab: _,
            closes_tab: _,
            animates: _,
            press_only: _,
            drop_ignored: _,
            dialogs: _,
        } = self;
        let paths = requests.iter_mut().map(
            |RequestEffect { path, method: _, after_ms: _, finishes: _, headers_only: _, among_polls: _ }| {
                path
            },
        );
        paths.chain(outcome.iter_mut().flat_map(|outcome| outcome.texts_mut()))
    }
}
