//! Compares the dialogs that opened with those that the step expects. They have been answered already.

use cuecast_protocol::{Action, DialogKind, Failure, FailureKind, Text, text};

use super::{InputState, StepRun};
use crate::host::Host;
use crate::page::Dialog;

impl<H: Host> StepRun<'_, H> {
    pub(super) fn review_dialogs(&self) -> Result<(), Failure> {
        let dialogs = std::mem::take(&mut self.page.activity().step.dialogs);
        self.executor.dialogs.plan.borrow_mut().refusal.take().map_or(Ok(()), Err)?;
        dialogs.iter().try_for_each(|dialog| self.review_dialog(dialog))
    }

    fn review_dialog(&self, dialog: &Dialog) -> Result<(), Failure> {
        let mut message = dialog.shown();
        message.texts_mut().into_iter().for_each(|text| *text = self.excerpt(text));
        self.log(text!("log-dialog", message = &message));
        self.trace().notes.dialogs.push(message.clone());
        let is_own = self.trace().began;
        match dialog.kind {
            DialogKind::BeforeUnload if !dialog.answered => return Ok(()),
            DialogKind::Alert if !is_own => self.trace().notes.late_alerts += 1,
            _ if is_own => self.trace().effects.dialogs.push(dialog.kind),
            _ => {}
        }
        match dialog.kind {
            DialogKind::Alert if is_own && self.has_too_many_alerts() => {
                let message = text!("failed-new-alert", message = message);
                Err(Failure::new(FailureKind::Dialog, message))
            }
            DialogKind::Confirm | DialogKind::Prompt if !dialog.answered => {
                Err(self.unanswered(message, is_own))
            }
            _ => Ok(()),
        }
    }

    fn has_too_many_alerts(&self) -> bool {
        let alerts = |kinds: &[DialogKind]| kinds.iter().filter(|kind| **kind == DialogKind::Alert).count();
        let recorded = &self.step.effects.dialogs;
        let is_unrecorded = recorded.is_empty() && self.step.dialog.is_some();
        let is_page_load = matches!(self.step.action, Action::Navigate { .. });
        self.recording().is_none()
            && !is_unrecorded
            && !is_page_load
            && alerts(&self.trace().effects.dialogs) > alerts(recorded)
    }

    fn unanswered(&self, question: Text, is_own: bool) -> Failure {
        let mut message = text!("failed-unanswered", question = question);
        if self.recording().is_none() || !is_own || self.step.dialog.is_some() {
            return Failure::new(FailureKind::Dialog, message);
        }
        // A question that follows a write, such as "Print a receipt?", comes too late to undo it.
        if self.page.activity().requests.any_writes() {
            self.trace().notes.dismissed = true;
        } else {
            self.trace().input = InputState::Miscarried;
            message = text!("agent-action-unrecorded", failure = message);
        }
        Failure::new(FailureKind::Dialog, message)
    }

    /// The step has an answer, and what it is for has not opened yet.
    pub(super) fn awaits_dialog(&self) -> bool {
        let is_for_a_question = self.step.effects.dialogs.iter().any(|kind| *kind != DialogKind::Alert);
        let counts = |kind: &DialogKind| !is_for_a_question || *kind != DialogKind::Alert;
        self.step.dialog.is_some() && !self.trace().effects.dialogs.iter().any(counts)
    }
}
