//! One step of a stored case.

mod kind;
mod parts;
#[cfg(test)]
mod tests;
mod texts;
mod validate;

pub use kind::{Category, KindSpec, StepArgument, StepKind, TargetUse, ValueKind, WrittenBy};
pub use parts::ActionParts;
use serde::{Deserialize, Serialize};
pub use texts::{TextKind, Texts};
pub use validate::{InvalidStep, MAX_STEP_TIMEOUT_MS, Rules, validate_stored_url};

use crate::template::{self, Reference};
use crate::{Action, ScreenshotId, StepOutcome, Template, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// The answer to the alert, confirm or prompt that the action raises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog: Option<DialogAnswer>,
    /// What that dialog must say. One that says anything else is dismissed, and fails the step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog_says: Option<Template>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effects: Effects,
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: StepContext,
    #[serde(default, rename = "picture", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub screenshot: Option<Screenshot>,
    /// Replaces the project's wait for this step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u32>,
    /// `Some(false)` forbids healing this step. It never allows what the project or the run forbids.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub healing: Option<bool>,
    /// Replay does not fail it for turning out otherwise than at recording.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignore_outcome: bool,
    /// Replay reports it as skipped. It keeps its number, and captures nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DialogAnswer {
    pub accept: bool,
    /// What to type into a prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Template>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

/// What the step set off at recording, and so what replay waits for before the next one.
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
    /// On a case's first step: the requests that the start URL made before it.
    #[serde(skip_serializing_if = "is_default")]
    pub opening_requests: Vec<RequestEffect>,
    /// Absent until the step has been recorded or has passed, and for a step that only reads the page.
    #[serde(skip_serializing_if = "is_default")]
    pub outcome: Option<Box<StepOutcome>>,
    /// On a case's first step: how opening the start URL turned out.
    #[serde(skip_serializing_if = "is_default")]
    pub opening_outcome: Option<Box<StepOutcome>>,
    /// An edit parted it from the step that led to its page, so replay first waits for the tab to be on that page.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_off: bool,
    /// Its imported file asserts that it navigates, so it fails if the tab stays where it is.
    #[serde(skip_serializing_if = "is_default")]
    pub must_move: bool,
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

/// The page on which the step was recorded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct StepContext {
    pub url: String,
    pub title: String,
}

/// A JPEG of the viewport, with secrets already masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screenshot {
    pub id: ScreenshotId,
    /// The viewport's size in CSS pixels, which `target` is measured against.
    pub width: u32,
    pub height: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Rect>,
}

/// A box in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Effects {
    /// The step took the flow to another address or tab.
    pub fn moves(&self) -> bool {
        self.navigates || self.routes || self.opens_tab || self.closes_tab
    }

    /// What opening the start URL set off, given the effects of a case's first step.
    pub fn opening(&self) -> Self {
        Self {
            requests: self.opening_requests.clone(),
            outcome: self.opening_outcome.clone(),
            ..Self::default()
        }
    }

    /// The reverse of [`Self::opening`].
    pub fn set_opening(&mut self, opening: Self) {
        (self.opening_requests, self.opening_outcome) = (opening.requests, opening.outcome);
    }

    /// Takes the outcomes that it lacks from a passing replay. What the recording saw stays.
    pub fn learn(&mut self, seen: &Self) {
        if self.opening_outcome.is_none() && seen.opening_outcome.is_some() {
            self.set_opening(seen.opening());
        }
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
        if seen.opening_outcome.is_some() {
            self.set_opening(seen.opening());
        }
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
        let paths =
            self.requests.iter_mut().chain(&mut self.opening_requests).map(|request| &mut request.path);
        let outcomes = self.outcome.iter_mut().chain(&mut self.opening_outcome);
        paths.chain(outcomes.flat_map(|outcome| outcome.texts_mut()))
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self {
            action,
            dialog: None,
            dialog_says: None,
            effects: Effects::default(),
            context: StepContext::default(),
            screenshot: None,
            timeout_ms: None,
            healing: None,
            ignore_outcome: false,
            disabled: false,
        }
    }
}

impl Step {
    /// The first reference in `steps` that nothing defines, with its step's index. `is_given` says whether a
    /// variable or a secret comes from outside; generated values and earlier captures are known already.
    pub fn first_unknown_reference<'a>(
        steps: impl IntoIterator<Item = &'a Step>,
        is_given: impl Fn(Reference<'_>) -> bool,
    ) -> Option<(usize, String)> {
        let mut captured = Vec::new();
        for (index, step) in steps.into_iter().enumerate().filter(|(_, step)| !step.disabled) {
            let is_known = |reference: &Reference<'_>| match *reference {
                Reference::Generated(spec) => template::generator(spec).is_some(),
                Reference::Variable(name) if captured.contains(&name) => true,
                reference => is_given(reference),
            };
            let templates = step.templates();
            if let Some(unknown) =
                templates.iter().flat_map(Template::references).find(|each| !is_known(each))
            {
                return Some((index, unknown.to_string()));
            }
            if let Action::Capture { variable, .. } = &step.action {
                captured.push(variable.as_str());
            }
        }
        None
    }
}
