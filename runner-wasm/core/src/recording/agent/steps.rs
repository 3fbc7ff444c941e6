//! The steps of an agent's recording. The agent says what it did, and the gesture that the page saw refines that.

use cuecast_elements::Subject;
use cuecast_protocol::{
    Action, DialogAnswer, DialogKind, Effects, Locator, Query, Screenshot, Step, StepContext, StepOutcome,
    Target, Template, Text, TextKind, text,
};

use crate::executor::{Executor, Notes, Review, TargetEvidence, Trace};
use crate::host::{Host, ProbeEvent};
use crate::page::Page;
use crate::recording::{Gesture, GestureKind, Gestures, InputResolver};
use crate::urls;
use crate::values::Values;

#[derive(Default)]
pub struct RecordedSteps {
    /// How many of a case's steps were replayed before these. They count in every index, but are not sent.
    pub replayed: usize,
    steps: Vec<Step>,
    /// The first step that the server has not got as it now is.
    first_unsent: usize,
    /// What opening the start URL set off.
    opening: Effects,
    /// What the agent has not been told yet about steps that will not replay.
    pub warnings: Vec<Text>,
}

impl RecordedSteps {
    pub fn opened(&mut self, effects: Effects) {
        self.opening = effects;
    }

    /// Not yet redacted.
    pub fn opening(&self) -> Effects {
        self.opening.clone().into_opening()
    }

    /// The steps that the server lacks, and the index of the first.
    pub fn take_unsent(&mut self) -> (u32, Vec<Step>) {
        let first = std::mem::replace(&mut self.first_unsent, self.steps.len());
        (first as u32, self.steps[first..].to_vec())
    }

    pub fn next_index(&self) -> usize {
        self.replayed + self.steps.len()
    }

    /// The outcomes of the steps from `index` on.
    pub fn outcomes_from(&self, index: usize) -> impl Iterator<Item = &StepOutcome> {
        self.steps[index - self.replayed..].iter().filter_map(|step| step.effects.outcome.as_deref())
    }

    /// Gives a step, or the opening, its outcome and what it set off after it had seemed to be over.
    pub fn revise(&mut self, review: &Review) {
        match review.index {
            Some(index) => self.change(index, |effects| *effects = review.added_to(effects.clone())),
            None => self.opening = review.added_to(self.opening.clone()),
        }
    }

    /// They opened after the last step had seemed to be over.
    pub fn add_late_alerts(&mut self, count: usize) {
        if let Some(last) = self.steps.iter().rposition(|step| step.action.sends_input()) {
            self.change(self.replayed + last, |effects| {
                effects.dialogs.extend(std::iter::repeat_n(DialogKind::Alert, count))
            });
        }
    }

    fn change(&mut self, index: usize, change: impl FnOnce(&mut Effects)) {
        let Some(index) = index.checked_sub(self.replayed) else { return };
        let Some(step) = self.steps.get_mut(index) else { return };
        let before = step.effects.clone();
        change(&mut step.effects);
        if step.effects != before {
            self.first_unsent = self.first_unsent.min(index);
        }
    }

    /// Adds the step that an agent's action, `intended`, came to.
    pub fn record<H: Host>(
        &mut self,
        executor: &Executor<'_, H>,
        intended: &Step,
        trace: Trace,
        screenshot: Option<Screenshot>,
        context: StepContext,
    ) {
        let page = &executor.page;
        let Trace { notes, effects, .. } = trace;
        let gesture = gesture_in(page, &notes);
        let mut action = performed(&intended.action, gesture.as_ref(), &notes, &page.values.borrow());
        let seen_subjects = [gesture.map(|gesture| gesture.element.subject), None];
        for ((target, noted), seen) in action.targets_mut().into_iter().zip(&notes.targets).zip(seen_subjects)
        {
            let row_cells = page.values.borrow().row_cells.clone();
            if let Some(mut locator) =
                noted.as_ref().and_then(|noted| locator_for(target, noted, seen, &row_cells))
            {
                page.generalise(&mut locator, intended);
                *target = Target::Locator(Box::new(locator));
                if noted.as_ref().is_some_and(|noted| noted.lacks_identity) {
                    let step = self.next_index() + 1;
                    self.warnings.push(text!("agent-no-identity", target = &*target, step = step));
                }
            }
        }
        for (_, url) in action.texts_mut().into_iter().filter(|(kind, _)| *kind == TextKind::Url) {
            let base_url = executor.base_url.borrow();
            let relative = Template::new(urls::relative(&base_url, url));
            *url = page.values.borrow_mut().learn_secrets_in_url(&relative, &base_url).source().to_owned();
        }
        let [first_target, _] = notes.targets;
        // A request belongs to no page, so the step after it is the one that checks where the tab is.
        let context = if matches!(action, Action::Request(_)) { StepContext::default() } else { context };
        let mut step = Step {
            action,
            dialog: intended
                .dialog
                .clone()
                .or(notes.dismissed.then_some(DialogAnswer { accept: false, text: None })),
            effects,
            context: first_target.map_or(context, |noted| noted.context),
            screenshot,
            ..intended.clone()
        };
        if let Some((dialog, secret)) = step.dialog.as_mut().zip(notes.secret_answer) {
            dialog.text = Some(secret);
        }
        let mut values = page.values.borrow_mut();
        values.conceal_step(&mut step);
        values.vocabulary.note_surroundings(&step);
        values.vocabulary.note_values(&step);
        self.steps.push(step);
    }

    /// Takes every secret known by now out of every step, since one may have shown before it was known.
    pub fn conceal_secrets<H: Host>(&mut self, page: &Page<'_, H>) {
        let (values, texts) = (page.values.borrow(), page.screenshots.texts.borrow());
        for (index, step) in self.steps.iter_mut().enumerate() {
            let before = step.clone();
            values.conceal_step(step);
            step.screenshot
                .take_if(|screenshot| texts.shows_secret(screenshot, values.redactor()) != Some(false));
            if *step != before {
                self.first_unsent = self.first_unsent.min(index);
            }
        }
    }
}

/// The one gesture that the probes saw, with the element that the page itself says it went to.
fn gesture_in<H: Host>(page: &Page<'_, H>, notes: &Notes) -> Option<Gesture> {
    let (mut resolver, mut gestures) = (InputResolver::default(), Gestures::default());
    for event in &notes.seen {
        if let ProbeEvent::Input(seen) = event {
            gestures.observe(resolver.resolve("", seen, page.values.borrow().plain_secrets()));
        }
    }
    if let Some(checked) = notes.checked_after {
        gestures.confirm_toggle(gestures.open().last()?.id, checked);
    }
    gestures.open().last().filter(|gesture| gesture.element.is_sound).cloned()
}

/// The action as the page took it. A click on a checkbox is a check, and a key has the element that got it.
fn performed(intended: &Action, gesture: Option<&Gesture>, notes: &Notes, values: &Values) -> Action {
    let is_toggle = |gesture: &Gesture| {
        notes.checked_after.is_some() && matches!(gesture.kind, GestureKind::Toggle { .. })
    };
    let mut action = match (intended.clone(), gesture) {
        (Action::Select { target, .. }, _) if notes.opened_widget.is_some() => Action::Click { target },
        (Action::Click { target }, Some(gesture)) if is_toggle(gesture) => {
            gesture.action(|_| target.clone(), values, true).unwrap_or(Action::Click { target })
        }
        (Action::Press { target: None, key }, Some(gesture)) => {
            gesture.key_press(key, Target::Locator(Box::default()))
        }
        (Action::Fill { target, value, keys, .. }, _) => {
            Action::Fill { target, value, keys, held: notes.held.clone() }
        }
        (Action::Request(written), _) => Action::Request(notes.request.clone().unwrap_or(written)),
        (action, _) => action,
    };
    let value = action.texts_mut().into_iter().find(|(kind, _)| kind.is_value());
    if let Some(((_, value), secret)) = value.zip(notes.secret_value.as_ref()) {
        *value = secret.source().to_owned();
    }
    action
}

/// The element that the probe saw, widened to the one that the agent named where a press fell on a part of that.
/// `None` keeps the agent's own words, where no evidence would find the element again.
fn locator_for(
    target: &Target,
    noted: &TargetEvidence,
    seen: Option<Subject>,
    row_cells: &[String],
) -> Option<Locator> {
    let named = noted.subject.clone();
    let is_named =
        |seen: &Subject| named.as_ref().is_none_or(|named| named.control.handle == seen.control.handle);
    // A query that only counts rows would act on whichever record is in that position at replay.
    let is_fleeting = |query: &Query| query.has_ref() || (noted.lacks_identity && query.goes_by_order());
    let is_fleeting = matches!(target, Target::Query(query) if is_fleeting(query));
    let subject = match seen {
        Some(seen) if is_named(&seen) || !noted.is_sound => seen,
        _ => named.filter(|_| noted.is_sound || is_fleeting)?,
    };
    Some(Locator { frames: noted.frames.clone(), element: subject.evidence_keyed_by(row_cells) })
}
