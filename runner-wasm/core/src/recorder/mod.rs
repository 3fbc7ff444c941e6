//! Turns the input that the probes saw, and what the executor tells of the rest, into a case's steps.

mod gestures;
mod sight;
#[cfg(test)]
mod tests;
mod typing;

use cuecast_elements::Subject;
use cuecast_protocol::{
    Action, Check, DialogAnswer, DialogKind, Effects, Locator, Picture, Step, StepContext, Target, Template,
};

pub use self::gestures::{Gesture, GestureKind, Gestures};
pub use self::sight::{Element, Eye, Scene};
use crate::address;
use crate::executor::{Noted, Notes, Trace};
use crate::host::{Host, ProbeEvent};
use crate::session::Session;
use crate::values::Values;

#[derive(Default)]
pub struct Recorder {
    steps: Vec<Step>,
    /// The first step that the server has not got as it now is.
    first_unsent: usize,
    /// What opening the start URL set off, until there is a first step to keep it.
    opening: Effects,
    /// Whether the tab's activity is still the last step's.
    last_step_is_open: bool,
}

impl Recorder {
    pub fn opened(&mut self, effects: Effects) {
        self.opening = effects;
    }

    /// The steps that the server lacks, and the index of the first.
    pub fn take_unsent(&mut self) -> (u32, Vec<Step>) {
        let first = std::mem::replace(&mut self.first_unsent, self.steps.len());
        (first as u32, self.steps[first..].to_vec())
    }

    /// Gives the last step what it set off after it had seemed to be over. Called for every action, kept or not.
    pub fn close_last_step(&mut self, notes: &Notes) {
        let was_open = std::mem::take(&mut self.last_step_is_open);
        let Some(last) = self.steps.last_mut().filter(|_| was_open) else { return };
        let before = last.clone();
        if let Some(Effects { navigates, routes, opens_tab, closes_tab, .. }) = notes.late_effects {
            last.effects = Effects { navigates, routes, opens_tab, closes_tab, ..before.effects.clone() };
        }
        last.effects.dialogs.extend(std::iter::repeat_n(DialogKind::Alert, notes.late_alerts));
        if *last != before {
            self.first_unsent = self.first_unsent.min(self.steps.len() - 1);
        }
    }

    /// Adds the step that an agent's action, `intended`, came to.
    pub fn record<H: Host>(
        &mut self,
        session: &Session<'_, H>,
        intended: &Step,
        trace: Trace,
        picture: Option<Picture>,
        context: StepContext,
    ) {
        let Trace { notes, effects, .. } = trace;
        let gesture = gesture_in(session, &notes);
        let mut action = performed(&intended.action, gesture.as_ref(), &notes);
        let seen_subjects = [gesture.map(|gesture| gesture.element.subject), None];
        for ((target, noted), seen) in action.targets_mut().into_iter().zip(&notes.targets).zip(seen_subjects)
        {
            if let Some(mut locator) = noted.as_ref().and_then(|noted| locator_for(target, noted, seen)) {
                session.generalise(&mut locator, intended);
                *target = Target::Locator(Box::new(locator));
            }
        }
        if let Action::Navigate { url } | Action::Assert { check: Check::Url(url), .. } = &mut action {
            *url = Template::new(address::relative(&session.base_url.borrow(), url.source()));
        }
        self.last_step_is_open = !matches!(action, Action::Assert { .. } | Action::Capture { .. });
        let opening_requests = std::mem::take(&mut self.opening.requests);
        let [first_target, _] = notes.targets;
        let mut step = Step {
            action,
            dialog: intended
                .dialog
                .clone()
                .or(notes.dismissed.then_some(DialogAnswer { accept: false, text: None })),
            effects: Effects { opening_requests, ..effects },
            context: first_target.map_or(context, |noted| noted.context),
            picture,
            ..intended.clone()
        };
        conceal(&session.values.borrow(), &mut step);
        self.steps.push(step);
    }

    /// Takes every secret known by now out of every step, since one may have shown before it was known.
    pub fn conceal_secrets<H: Host>(&mut self, session: &Session<'_, H>) {
        for (index, step) in self.steps.iter_mut().enumerate() {
            let before = step.clone();
            conceal(&session.values.borrow(), step);
            if *step != before {
                // Its picture was masked before the secret was known.
                step.picture = None;
                self.first_unsent = self.first_unsent.min(index);
            }
        }
    }
}

/// The one gesture that the probes saw, with the element that the page itself says it went to.
fn gesture_in<H: Host>(session: &Session<'_, H>, notes: &Notes) -> Option<Gesture> {
    let (mut eye, mut gestures) = (Eye::default(), Gestures::default());
    for event in &notes.seen {
        if let ProbeEvent::Input(seen) = event {
            gestures.observe(eye.sight("", seen, session.values.borrow().plain_secrets()));
        }
    }
    gestures.open().last().filter(|gesture| gesture.element.is_sound).cloned()
}

/// The action as the page took it. A click on a checkbox is a check, and a key has the element that got it.
fn performed(intended: &Action, gesture: Option<&Gesture>, notes: &Notes) -> Action {
    let mut action = match (intended.clone(), gesture.map(|gesture| &gesture.kind)) {
        (Action::Select { target, .. }, _) if notes.opened_widget.is_some() => Action::Click { target },
        (Action::Click { target }, Some(GestureKind::Toggle { checked }))
            if notes.checked_after == Some(*checked) =>
        {
            if *checked {
                Action::Check { target }
            } else {
                Action::Uncheck { target }
            }
        }
        (Action::Press { target: None, key }, Some(_))
            if gesture.is_some_and(|gesture| takes_keys(&gesture.element.subject)) =>
        {
            Action::Press { target: Some(Target::Locator(Box::default())), key }
        }
        (Action::Fill { target, value, keys, .. }, _) => {
            Action::Fill { target, value, keys, held: notes.held.clone() }
        }
        (action, _) => action,
    };
    if let Some((value, secret)) = action.values_mut().into_iter().next().zip(notes.secret_value.clone()) {
        *value = secret;
    }
    action
}

/// Enter on a button or in a field acts on that element, so replay must make sure that it is the same one.
pub fn takes_keys(subject: &Subject) -> bool {
    subject.control.field.is_some()
        || matches!(subject.evidence.role.as_str(), "button" | "link" | "menuitem" | "tab" | "option")
}

/// The element that the probe saw, widened to the one that the agent named where a press fell on a part of that.
/// `None` keeps the agent's own words, where no evidence would find the element again.
fn locator_for(target: &Target, noted: &Noted, seen: Option<Subject>) -> Option<Locator> {
    let named = noted.subject.clone();
    let is_named =
        |seen: &Subject| named.as_ref().is_none_or(|named| named.control.handle == seen.control.handle);
    let has_ref = matches!(target, Target::Query(query) if query.has_ref());
    let subject = match seen {
        Some(seen) if is_named(&seen) || !noted.is_sound => seen,
        _ => named.filter(|_| noted.is_sound || has_ref)?,
    };
    Some(Locator { frames: noted.frames.clone(), element: subject.evidence })
}

/// Takes every known secret out of a step.
pub fn conceal(values: &Values, step: &mut Step) {
    let dialog_text = step.dialog.iter_mut().filter_map(|dialog| dialog.text.as_mut());
    for value in step.action.values_mut().into_iter().chain(dialog_text) {
        *value = values.conceal(value);
    }
    for target in step.action.targets_mut() {
        // Evidence is compared with the masked page, and a query with the page as it is.
        let is_evidence = matches!(target, Target::Locator(_));
        for text in target.texts_mut() {
            let template = Template::new(text.as_str());
            let masked = || template.map_text(|part| Template::literal(&values.redactor().redact(part)));
            *text = if is_evidence { masked() } else { values.conceal(&template) }.source().to_owned();
        }
    }
    let requests = step.effects.requests.iter_mut().chain(&mut step.effects.opening_requests);
    for text in
        requests.map(|request| &mut request.path).chain([&mut step.context.url, &mut step.context.title])
    {
        values.redactor().redact_in_place(text);
    }
}
