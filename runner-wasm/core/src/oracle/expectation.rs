//! What the recording of a whole case says about each of its steps.
//!
//! Replay is faster than a recording, so something that one step set off may show in its neighbour. What was recorded
//! and has not come yet, and what has come early, is therefore carried from step to step.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cuecast_protocol::{
    Action, Argument, Effects, PageError, RequestOutcome, RequestRole, Settings, Step, StepOutcome,
};

use super::ignored::Ignored;
use super::wording::reads_alike;

const MAX_CARRIED: usize = 40;

/// What the recording saw in any of its steps.
#[derive(Default)]
pub(super) struct Baseline {
    pub ignored: Ignored,
    polls: HashSet<String>,
    beacons: HashSet<String>,
    own: HashSet<String>,
    failed: HashSet<String>,
    pub success_codes: HashSet<String>,
    /// With the number of steps in which each appeared.
    errors: HashMap<PageErrorKey, usize>,
    pub notices: Vec<String>,
    exceptions: Vec<String>,
}

type PageErrorKey = (Option<String>, String);

#[derive(Clone, Default)]
pub(super) struct Carried {
    /// Recorded in earlier steps, and not seen in this run.
    pub owed_errors: Vec<PageError>,
    /// Seen in the step before, and not recorded there.
    pub early_errors: Vec<PageError>,
    pub early_writes: Vec<RequestOutcome>,
    /// They became invalid while a form was being filled in.
    pub invalid_fields: Vec<PageError>,
}

#[derive(Clone, Default)]
pub struct Expectation {
    /// The step's index. The opening has none.
    pub index: Option<usize>,
    /// What people call the step, where that is not its index plus one.
    pub(super) number: Option<Argument>,
    /// Absent while recording, and for a step that has yet to learn it.
    pub recorded: Option<StepOutcome>,
    pub is_replay: bool,
    pub is_opted_out: bool,
    /// It is the click that dismisses an interruption before the step at `index`, and is no part of its outcome.
    pub is_interruption: bool,
    /// No later step sends input.
    pub is_last: bool,
    /// It fills in a part of a form, whose fields may be invalid until the rest is filled in.
    pub(super) is_mid_form: bool,
    pub(super) next_errors: Vec<PageError>,
    pub(super) baseline: Rc<Baseline>,
    pub(super) carried: Carried,
}

/// One case's recording, as its replay goes through it.
#[derive(Default)]
pub struct Oracle {
    baseline: Rc<Baseline>,
    carried: Carried,
}

impl Expectation {
    /// Of a step that is being recorded, of which nothing is expected.
    pub fn of_recording(index: Option<usize>) -> Self {
        Self { index, ..Self::default() }
    }

    /// Dismissing an interruption must cause no error and no failed request.
    pub fn of_interruption(index: Option<usize>) -> Self {
        let recorded = Some(StepOutcome::default());
        Self { index, recorded, is_replay: true, is_interruption: true, ..Self::default() }
    }

    /// For the step at `index` of `steps`, or for the `opening`.
    pub fn of_replay(opening: &Effects, steps: &[Step], index: Option<usize>) -> Self {
        let step = index.map(|index| &steps[index]);
        let recorded = step.map_or(opening, |step| &step.effects).outcome.as_deref();
        let has_write = recorded.is_some_and(|outcome| writes(outcome).next().is_some());
        let later = &steps[index.map_or(0, |index| index + 1)..];
        let next = later.iter().find(|step| !step.disabled && step.action.sends_input());
        Self {
            index,
            number: step.zip(index).map(|(step, index)| step.number(index)),
            recorded: recorded.cloned(),
            is_replay: true,
            is_opted_out: step.is_some_and(|step| step.ignore_outcome),
            is_last: next.is_none(),
            is_mid_form: step.is_some_and(|step| only_edits(&step.action)) && next.is_some() && !has_write,
            next_errors: next
                .and_then(|next| Some(next.effects.outcome.as_ref()?.errors.clone()))
                .unwrap_or_default(),
            ..Self::default()
        }
    }
}

impl Oracle {
    pub fn new(opening: &Effects, steps: &[Step], settings: &Settings) -> Self {
        let mut baseline = Baseline { ignored: Ignored::new(settings), ..Baseline::default() };
        let outcomes = opening.outcome.iter().chain(steps.iter().flat_map(|step| &step.effects.outcome));
        outcomes.for_each(|outcome| baseline.add(outcome));
        Self { baseline: Rc::new(baseline), carried: Carried::default() }
    }

    pub(super) fn success_codes(&self) -> &HashSet<String> {
        &self.baseline.success_codes
    }

    /// Adds what the case as a whole, and the run so far, say about a step that is about to send its input.
    pub fn complete(&self, expectation: Expectation) -> Expectation {
        Expectation { baseline: self.baseline.clone(), carried: self.carried.clone(), ..expectation }
    }

    /// The step is over, and `seen` is all that it set off.
    pub fn close(&mut self, expectation: &Expectation, seen: &StepOutcome) {
        let recorded = expectation.recorded.as_ref().unwrap_or(seen);
        let Carried { owed_errors, early_errors, early_writes, invalid_fields } = &mut self.carried;
        owed_errors.extend(recorded.errors.iter().filter(|error| !is_among(error, early_errors)).cloned());
        owed_errors.retain(|error| !is_among(error, &seen.errors));
        if seen.errors.iter().any(|error| !is_among(error, &recorded.errors)) || !seen.notices.is_empty() {
            // An expected error is no longer awaited once another has appeared, or once its step has passed.
            owed_errors.retain(|error| error.field.is_some() && seen.errors.is_empty());
        }
        owed_errors.truncate(MAX_CARRIED);
        *early_errors =
            seen.errors.iter().filter(|error| !is_among(error, &recorded.errors)).cloned().collect();

        invalid_fields.retain(|_| expectation.is_mid_form);
        let is_left_invalid = expectation.is_mid_form && !expectation.is_opted_out;
        invalid_fields
            .extend(early_errors.iter().filter(|error| is_left_invalid && error.field.is_some()).cloned());

        let was_recorded =
            |write: &RequestOutcome| recorded.requests.iter().any(|each| each.is_same_call(write));
        // A timer may send its write several steps early.
        early_writes.retain(|write| write.delayed && !was_recorded(write));
        early_writes.extend(writes(seen).filter(|write| !was_recorded(write)).cloned());
        early_writes.truncate(MAX_CARRIED);
    }
}

impl Baseline {
    fn add(&mut self, outcome: &StepOutcome) {
        for request in &outcome.requests {
            self.polls.extend((request.role == RequestRole::Poll).then(|| key(request)));
            self.beacons.extend((request.role == RequestRole::Beacon).then(|| key(request)));
            self.own.extend(request.role.is_the_steps_own().then(|| key(request)));
            self.failed.extend(request.has_failed().then(|| key(request)));
            self.success_codes.extend(success_code(request).map(str::to_owned));
        }
        for error in &outcome.errors {
            *self.errors.entry((error.field.clone(), error.message.clone())).or_default() += 1;
        }
        for (known, texts) in
            [(&mut self.notices, &outcome.notices), (&mut self.exceptions, &outcome.exceptions)]
        {
            let new: Vec<_> = texts.iter().filter(|text| !known.contains(text)).cloned().collect();
            known.extend(new);
        }
    }

    pub fn is_polled(&self, request: &RequestOutcome) -> bool {
        self.polls.contains(&key(request))
    }

    pub fn is_beacon(&self, request: &RequestOutcome) -> bool {
        self.beacons.contains(&key(request))
    }

    pub fn is_new_exception(&self, text: &str) -> bool {
        !self.exceptions.iter().any(|known| reads_alike(known, text))
    }

    pub fn is_some_steps_own(&self, request: &RequestOutcome) -> bool {
        self.own.contains(&key(request))
    }

    pub fn has_failed(&self, request: &RequestOutcome) -> bool {
        self.failed.contains(&key(request))
    }

    /// A notice that came with several steps is a standing banner, and no answer to one of them.
    pub fn is_banner(&self, error: &PageError) -> bool {
        error.field.is_none()
            && self.errors.get(&(None, error.message.clone())).is_some_and(|&steps| steps > 1)
    }

    /// An app may come to show a field's error as it is typed, and no longer only on submitting.
    pub fn has_field_error(&self, error: &PageError) -> bool {
        error.field.is_some() && self.errors.contains_key(&(error.field.clone(), error.message.clone()))
    }
}

fn only_edits(action: &Action) -> bool {
    use Action::*;
    match action {
        Fill { .. } | Select { .. } | Check { .. } | Uncheck { .. } | Hover { .. } | Scroll { .. } => true,
        Press { key, .. } => key.ends_with("Tab"),
        Click { .. }
        | DoubleClick { .. }
        | RightClick { .. }
        | Drag { .. }
        | Upload { .. }
        | Navigate { .. } => false,
        Assert { .. } | Capture { .. } | Request(_) | Call { .. } | Unsupported { .. } => false,
    }
}

fn key(request: &RequestOutcome) -> String {
    format!("{} {} {}", request.method, request.path, request.operation.as_deref().unwrap_or_default())
}

/// A code that was kept with a message is not known to be a success.
pub(super) fn success_code(request: &RequestOutcome) -> Option<&str> {
    request.code.as_deref().filter(|_| request.problem.is_none() && request.message.is_none())
}

pub(super) fn writes(outcome: &StepOutcome) -> impl Iterator<Item = &RequestOutcome> {
    outcome.requests.iter().filter(|request| request.role == RequestRole::Write)
}

/// A field is known by its label, and a notice by its words.
pub(super) fn is_among(error: &PageError, others: &[PageError]) -> bool {
    others.iter().any(|other| match (&error.field, &other.field) {
        (Some(field), Some(other_field)) => field == other_field,
        _ => reads_alike(&error.message, &other.message),
    })
}
