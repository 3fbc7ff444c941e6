//! One step of a stored case.

mod effects;
mod kind;
mod nesting;
mod parts;
mod section;
#[cfg(test)]
pub(crate) mod tests;
mod texts;
mod validate;

pub use effects::{DialogKind, Effects, RequestEffect};
pub use kind::{Category, KindSpec, StepArgument, StepKind, TargetUse, ValueKind, WrittenBy};
pub use nesting::Nesting;
pub use parts::{ActionParts, ArgumentMut, Pairs};
pub use section::{CLEANUP_LIMIT_MS, Section};
use serde::{Deserialize, Serialize};
pub use texts::{TextKind, Texts};
pub use validate::{
    InvalidStep, MAX_STEP_TIMEOUT_MS, MAX_STEPS, MAX_UPLOAD_BYTES, Rules, validate_stored_url,
};

use crate::template::{self, Reference};
use crate::{Action, Check, ScreenshotId, StepId, Target, Template, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    /// The server gives one to each step that it saves. Keep it when editing the step. An export leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<StepId>,
    #[serde(flatten)]
    pub action: Action,
    /// The answer to the alert, confirm or prompt that the action raises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog: Option<DialogAnswer>,
    /// What that dialog must say. One that says anything else is dismissed, and fails the step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog_says: Option<Template>,
    /// What the step set off at recording, which replay waits for, and its `outcome`, which replay expects.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effects: Effects,
    /// It fails if the tab stays where it is, as its imported file asserts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub must_move: bool,
    /// The step that opened its page was moved or deleted, so replay first waits for the tab to be on that page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut_off: bool,
    /// An agent wrote its target in an edit, so the next passing run puts evidence in place of the query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub awaits_evidence: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub context: StepContext,
    /// The `id` and size of the screenshot that it was recorded with. An export leaves it out.
    #[serde(default, rename = "picture", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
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
    #[serde(default, skip_serializing_if = "is_default")]
    pub section: Section,
    /// It is skipped if its target is not there once the page is at rest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// A check that fails the case and lets it go on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub soft: bool,
    /// Never stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub nesting: Option<Box<Nesting>>,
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

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self {
            id: None,
            action,
            dialog: None,
            dialog_says: None,
            effects: Effects::default(),
            must_move: false,
            cut_off: false,
            awaits_evidence: false,
            context: StepContext::default(),
            screenshot: None,
            timeout_ms: None,
            healing: None,
            ignore_outcome: false,
            disabled: false,
            section: Section::Main,
            optional: false,
            soft: false,
            nesting: None,
        }
    }
}

impl Step {
    /// Whether it has a part that only an import makes, and no recording does.
    pub fn is_imported(&self) -> bool {
        matches!(self.action, Action::Unsupported { .. } | Action::Assert { check: Check::Title(_), .. })
            || self.dialog_says.is_some()
            || self.must_move
            || self.action.targets().iter().any(|target| matches!(target, Target::Selectors(_)))
    }

    /// Whether it names one element by a query, for which evidence could stand.
    pub fn has_learnable_query(&self) -> bool {
        self.action.kind().spec().target != TargetUse::AsWritten
            && self.action.targets().iter().any(|target| matches!(target, Target::Query(_)))
    }

    /// Whether a passing run puts evidence in place of `target`, which is one of its own.
    pub fn learns(&self, target: &Target) -> bool {
        match target {
            Target::Selectors(_) => true,
            Target::Query(_) => self.awaits_evidence,
            Target::Locator(_) => false,
        }
    }

    /// Where this step is in another revision of its case.
    pub fn index_in(&self, steps: &[Step]) -> Option<usize> {
        steps.iter().position(|other| other.id.is_some() && other.id == self.id)
    }

    /// What its author or its recording says, without its id and what runs and other edits change in it.
    pub fn content(&self) -> impl PartialEq + Serialize {
        let Self {
            action,
            dialog,
            dialog_says,
            must_move,
            context,
            screenshot,
            timeout_ms,
            healing,
            ignore_outcome,
            disabled,
            section,
            optional,
            soft,
            id: _,
            effects: _,
            cut_off: _,
            awaits_evidence: _,
            nesting: _,
        } = self;
        let options = (timeout_ms, healing, ignore_outcome, disabled, section, optional, soft);
        (action, dialog, dialog_says, must_move, context, screenshot, options)
    }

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
            captured.extend(step.action.captured());
        }
        None
    }
}
