//! What a step is run with, and what it gives back.

use cuecast_elements::Handle;
use cuecast_elements::text::normalise;
use cuecast_protocol::request::SentRequest;
use cuecast_protocol::{Effects, HttpRequest, RejectedRepair, Repair, Template, Text, Warning};

use super::{FailedFile, StepScreenshot, TargetEvidence};
use crate::host::{Document, Millis, ProbeEvent};
use crate::oracle::{Change, Expectation};
use crate::page::Frame;

/// An element, across frames.
pub type ElementId = (Document, Handle);

pub enum Mode {
    Replay(Box<Replaying>),
    Record(Recording),
}

#[derive(Clone, Default)]
pub struct Replaying {
    /// An earlier step of the case was healed, so the page is known to have changed.
    pub healed_before: bool,
    /// The last step should have left this document and did not. Its elements up to this handle are off limits.
    pub left_behind: Option<ElementId>,
    /// The index of a disabled or skipped step that would have left its page, and that page's recorded URL.
    pub skipped_move: Option<(usize, String)>,
    /// An optional step was skipped. This is the recorded URL of the next step that has one.
    pub after_skip: Option<String>,
    /// The repairs of this step that a user has rejected.
    pub rejected: Vec<RejectedRepair>,
    pub expected: Expectation,
    /// The step has no recorded outcome, so it waits and observes as a recording does.
    pub learns: bool,
}

#[derive(Clone, Default)]
pub struct Recording {
    /// The index that the step will have. The opening has none.
    pub index: Option<usize>,
    /// No other action of the agent's call follows it.
    pub is_last: bool,
    pub sensitive: bool,
    /// Matches that do not count, since they were there before the popup that holds the target opened.
    pub except: Vec<ElementId>,
    /// It cannot be recorded without its element, even if it is optional.
    pub needs_element: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputState {
    #[default]
    Unsent,
    /// Sent, with no word yet of where it landed.
    Sent,
    Arrived,
    /// It reached the page, but did not do what the step means. A recording does not keep it.
    Miscarried,
}

/// What a step did and saw, whether or not it passed.
#[derive(Default)]
pub struct Trace {
    pub log: Vec<Text>,
    /// Why the step did nothing. Unless it also fails, it ends as skipped.
    pub skip_reason: Option<Text>,
    pub screenshot: Option<StepScreenshot>,
    pub file: Option<FailedFile>,
    /// How many screenshots were ordered before it was known that the target could be hit.
    pub(super) early_screenshots: u8,
    /// For each target, in order.
    pub repairs: [Option<Repair>; 2],
    /// For each target: its repair stands only if the step then sends the recorded request.
    pub(super) needs_proof: [bool; 2],
    pub input: InputState,
    pub request: Option<SentRequest>,
    /// The frame that got the input, and the newest handle that it had then.
    pub acted_in: Option<ElementId>,
    pub effects: Effects,
    /// The step has begun its input, so what the tab does is attributed to it.
    pub began: bool,
    /// The step typed a secret key by key, so the page may have logged any part of it.
    pub spelt_secret: bool,
    /// Since when an optional step has had nothing to act on, in the page's time.
    pub(super) absent_since: Option<Millis>,
    /// What covered the element in the last attempt.
    pub(super) cover: Option<(Frame, Handle)>,
    /// The indexes of the project's interruptions that it has dismissed. None is clicked twice for one step.
    pub(super) dismissed: Vec<usize>,
    /// What the report says of those.
    pub interruptions: Vec<Warning>,
    pub notes: Notes,
}

impl Trace {
    /// The noun for the element that the step was healed to, and how far that is from the recorded one.
    pub(super) fn repair(&self) -> Option<(Text, Change)> {
        let Repair { old, new, .. } = self.repairs.iter().flatten().next()?;
        let change = match () {
            () if self.needs_proof.contains(&true) => Change::OnTrial,
            () if normalise(&old.element.name) == normalise(&new.element.name) => Change::SameName,
            () => Change::Renamed,
        };
        Some((new.element.noun(), change))
    }
}

/// What the executor tells the recorder.
#[derive(Default)]
pub struct Notes {
    /// Each target, as it was just before the input.
    pub targets: [Option<TargetEvidence>; 2],
    /// What the probes saw of the input.
    pub seen: Vec<ProbeEvent>,
    /// The step's value, once it has turned out to be a secret.
    pub secret_value: Option<Template>,
    /// The same for what it answered a prompt with.
    pub secret_answer: Option<Template>,
    /// The step's request, with secrets in place of the credentials that it spelt out.
    pub request: Option<Box<HttpRequest>>,
    pub held: Option<Template>,
    /// A `select` met a widget, and only opened it. These matches of the option's text were there before.
    pub opened_widget: Option<Vec<ElementId>>,
    /// The state in which a click left a checkbox, once the page had settled.
    pub checked_after: Option<bool>,
    /// A question had no answer, and came too late for the action to be taken back.
    pub dismissed: bool,
    /// What each alert, confirm and prompt said.
    pub dialogs: Vec<Text>,
    /// Alerts that the step before raised after it had seemed to be over.
    pub late_alerts: usize,
    /// An imported fill met a native select, and chose the option with this label.
    pub option: Option<Template>,
    /// A replayed step gave plain text to a credential's field or prompt of this origin.
    pub password_origin: Option<String>,
}
